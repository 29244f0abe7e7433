//! Writing output into a folder: one file for each root, or one for each resource.

use std::path::{Component, Path, PathBuf};

use indexmap::IndexMap;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::{Format, Output, Renderer, Target, ledger};
use crate::apps::{AppId, Expansion};
use crate::diagnostic::{Diagnostic, Report, Result};
use crate::kustomize::Snapshot;
use crate::kustomize::resource::CLUSTER;
use crate::system::files::View;
use crate::system::write::{Folders, Staged};
use crate::util::parallel;
use crate::util::paths::clean;
use crate::yaml::{emit, retype};

const FILE_NAME: &str = "rendered.yaml";

/// What became of one target.
pub(crate) struct Written {
    pub(crate) name: String,
    pub(crate) findings: Vec<Report>,
    /// Why its old file was left alone.
    pub(crate) error: Option<Report>,
}

/// Which of the files that krender once wrote to remove.
#[derive(Clone, Copy)]
pub(crate) enum Prune<'a> {
    Nothing,
    /// Those of roots that no longer exist, or that lie in these folders and are no longer roots.
    Gone(&'a [PathBuf]),
}

/// Writes each target to a file of its own below `out`. One that fails does not stop the others.
///
/// Also returns the files that were pruned.
pub(crate) fn write_all(
    snapshot: &Snapshot,
    targets: &[Target],
    (out, prune): (&Path, Prune),
    on_each: impl Fn() + Sync,
) -> Result<(Vec<Written>, Vec<PathBuf>)> {
    let view = snapshot.view();
    let by_place = places(view, targets)?;
    let (places, targets): (Vec<&PathBuf>, Vec<Target>) =
        by_place.iter().map(|(place, it)| (place, it.clone())).unzip();
    let folders = Folders::create(out)?;
    let write = |index: usize, output: Result<Output>, findings: &mut Vec<Report>| {
        let mut output = output?;
        *findings = std::mem::take(&mut output.reports);
        if let Some(refusal) = snapshot.policy.refusal(findings) {
            return Err(refusal);
        }
        write_one(&folders, &places[index].join(FILE_NAME), &output)
    };
    let outcomes = Renderer::new(snapshot, &targets)?.each(|index, output| {
        let mut findings = Vec::new();
        let file = write(index, output, &mut findings);
        on_each();
        let error = file.as_ref().err().map(|error| snapshot.report(error.clone()));
        (Written { name: targets[index].name.clone(), findings, error }, file.ok())
    });
    let (written, files): (Vec<_>, Vec<_>) = outcomes.into_iter().unzip();
    let is_gone = |file: &Path| {
        let (Prune::Gone(searched), Some(place)) = (prune, file.parent().filter(|_| file.ends_with(FILE_NAME))) else {
            return false;
        };
        let is_searched = searched.iter().any(|tree| place.starts_with(place_of(view, &Target::typed(tree))));
        // A root above the working directory has lost the start of its path.
        let may_exist = || view.here.ancestors().any(|base| super::has_kustomization(&base.join(place), view));
        !by_place.contains_key(place) && (is_searched || !may_exist())
    };
    let is_gone = matches!(prune, Prune::Gone(_)).then_some(&is_gone as &dyn Fn(&Path) -> bool);
    Ok((written, ledger::update(snapshot, out, files.into_iter().flatten().collect(), is_gone)?))
}

fn write_one(folders: &Folders, file: &Path, output: &Output) -> Result<(PathBuf, String)> {
    let folder = folders.make(file.parent().unwrap_or(Path::new("")))?;
    Staged::new(folder.join(file.file_name().unwrap_or_default()), output.stream())?.commit()?;
    Ok((file.to_owned(), ledger::mark(output.stream().map(str::as_bytes))))
}

/// `KIND/NAMESPACE/NAME.yaml`, in which no name can lead elsewhere.
fn file_of(id: &AppId) -> PathBuf {
    const UNSAFE: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'@');
    let safe = |name: &str| utf8_percent_encode(name, UNSAFE).to_string();
    let name = if id.home.is_empty() { id.name.clone() } else { format!("{}@{}", id.name, id.home) };
    [id.kind, &safe(&id.namespace).replace('.', "%2E"), &format!("{}.yaml", safe(&name))].iter().collect()
}

/// Writes a file for each app that has an output. With `prunes`, removes those of apps that the cluster no longer has.
pub(crate) fn write_apps(
    expansion: &Expansion,
    outputs: &[(&AppId, &Output)],
    out: &Path,
    prunes: bool,
) -> Result<Vec<PathBuf>> {
    let folders = Folders::create(out)?;
    let files = parallel::map(outputs, true, |(id, output)| write_one(&folders, &file_of(id), output));
    let present: foldhash::HashSet<PathBuf> = expansion.apps.keys().map(file_of).collect();
    // What fails or is skipped may define the apps that seem to be gone.
    let is_known = !expansion.may_lack_apps();
    let is_gone = |file: &Path| {
        is_known
            && !present.contains(file)
            && expansion.cluster().tool.app_kinds().iter().any(|it| file.starts_with(it))
    };
    ledger::update(expansion.snapshot(), out, files.into_iter().collect::<Result<_>>()?, prunes.then_some(&is_gone))
}

fn place_of(view: &View, target: &Target) -> PathBuf {
    let path = view.absolute(&target.folder);
    let path = path.strip_prefix(&view.here).map_or_else(|_| clean(Path::new(&target.name)), Path::to_owned);
    path.components().filter(|part| matches!(part, Component::Normal(_))).collect()
}

/// Each target's folder below OUT. A path that starts above the working directory loses its `/` or its `..`.
fn places(view: &View, targets: &[Target]) -> Result<IndexMap<PathBuf, Target>> {
    let mut places: IndexMap<PathBuf, Target> = IndexMap::new();
    for target in targets {
        let absolute = view.absolute(&target.folder);
        let first = places.entry(place_of(view, target)).or_insert_with(|| target.clone());
        if view.absolute(&first.folder) != absolute {
            let message = format!("`{}` and `{}` would be written to the same file", first.name, target.name);
            return Err(Diagnostic::error(message).hint("run from a folder that holds both"));
        }
    }
    Ok(places)
}

/// One file per resource, under kustomize's names. All are written before any replaces an old one.
pub(crate) fn write_each(output: &Output, folder: &Path, format: Format) -> Result<()> {
    let mut namespaces = output
        .resources
        .iter()
        .map(|resource| resource.id().effective_namespace())
        .filter(|&namespace| namespace != CLUSTER);
    let has_several = namespaces.next().is_some_and(|first| namespaces.any(|other| other != first));
    let mut lines = if format == Format::Json { output.json_lines()? } else { Vec::new() }.into_iter();
    let mut staged = Vec::new();
    for resource in &output.resources {
        let (id, gvk) = (resource.id(), resource.gvk());
        let namespace = if has_several && !id.cluster_scoped { id.effective_namespace() } else { "" };
        let parts: Vec<&str> = [namespace, gvk.group, gvk.version, gvk.kind, &id.name]
            .into_iter()
            .filter(|part| !part.is_empty())
            .collect();
        let name = parts.join("_").to_lowercase() + if format == Format::Json { ".json" } else { ".yaml" };
        if name.contains(std::path::is_separator) {
            let error = Diagnostic::error(format_args!("{resource} cannot be written to a file called `{name}`"))
                .at(resource.span());
            return Err(error.hint("rename it, or give `-o` a file"));
        }
        let document = match format {
            Format::Json => lines.next().unwrap_or_default(),
            // On this route kustomize goes straight to JSON, as it does for the items of a list.
            Format::Yaml => emit::document(&retype::through_list(&resource.node, &mut Vec::new())?, &mut Vec::new())?,
        };
        staged.push(Staged::new(folder.join(name), [document.as_str()])?);
    }
    staged.into_iter().try_for_each(Staged::commit)
}
