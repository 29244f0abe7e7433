//! Writing output into a folder: one file for each root, or one for each resource.

use std::path::{Component, Path, PathBuf};

use indexmap::IndexMap;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::ledger::{self, Ledger, Record, Writer};
use super::provenance::Provenance;
use crate::diagnostic::{Diagnostic, Report, Result};
use crate::kustomize::Snapshot;
use crate::kustomize::resource::CLUSTER;
use crate::session::{Format, Output, RootRenderer};
use crate::system::files::View;
use crate::system::readers::Readers;
use crate::system::write::{Folders, Staged};
use crate::targets::root::{Filter, Root, has_kustomization};
use crate::targets::{AppId, Expansion};
use crate::util::parallel;
use crate::util::paths::{clean, join_cleanly};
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
    /// Those of the roots that were in these named folders or below them, and have no kustomization now.
    Deleted(&'a [PathBuf]),
    /// Those of what a search of these folders would find, and no longer finds as a root.
    Unlisted(&'a [PathBuf], &'a Filter),
}

impl Prune<'_> {
    /// Whether this covers a place below the output folder at which the run has no target.
    fn covers(self, view: &View, place: &Path) -> bool {
        let (Prune::Deleted(trees) | Prune::Unlisted(trees, _)) = self else { return false };
        trees.iter().any(|tree| {
            let Ok(inner) = place.strip_prefix(place_of(view, &Root::typed(tree))) else { return false };
            let tree = view.destination(tree);
            let folder = join_cleanly(&tree, inner);
            // A root above the working directory has lost the start of its path, and may have this place too.
            let is_elsewhere = |base: &Path| base.join(place) != folder && has_kustomization(&base.join(place), view);
            let is_gone = match self {
                Prune::Unlisted(_, filter) => filter.keeps(&folder, &[&tree, &view.here]),
                _ => !has_kustomization(&folder, view),
            };
            is_gone && !view.here.ancestors().any(is_elsewhere)
        })
    }
}

/// Writes each target to a file of its own below `out`. One that fails does not stop the others.
///
/// Also returns the files that were pruned.
pub(crate) fn write_all(
    snapshot: &Snapshot,
    targets: &[Root],
    (out, prune): (&Path, Prune),
    on_each: impl Fn() + Sync,
) -> Result<(Vec<Written>, Vec<PathBuf>)> {
    let view = snapshot.view();
    let by_place = places(view, targets)?;
    let (places, targets): (Vec<&PathBuf>, Vec<Root>) = by_place.iter().map(|(place, it)| (place, it.clone())).unzip();
    let provenance = Provenance::of_roots(snapshot, &targets, out);
    let folders = Folders::create(out)?;
    let ledger = Ledger::new(snapshot, out, Writer::Roots(&view.here), &provenance);
    let claims = ledger.claims();
    let write = |index: usize, output: Result<Output>, findings: &mut Vec<Report>| {
        let mut output = output?;
        *findings = std::mem::take(&mut output.reports);
        if let Some(refusal) = snapshot.policy.refusal(findings) {
            return Err(refusal);
        }
        let place = places[index].join(FILE_NAME);
        provenance.spare(&out.join(&place))?;
        claims.spare(&place, &output)?;
        write_one(&folders, place, &output, provenance.readers(index, &output))
    };
    let outcomes = RootRenderer::new(snapshot, &targets)?.each(|index, output| {
        let mut findings = Vec::new();
        let file = write(index, output, &mut findings);
        on_each();
        let error = file.as_ref().err().map(|error| snapshot.report(error.clone()));
        (Written { name: targets[index].name.clone(), findings, error }, file.ok())
    });
    let (written, files): (Vec<_>, Vec<_>) = outcomes.into_iter().unzip();
    let is_gone = |file: &Path| {
        let place = file.parent().filter(|_| file.ends_with(FILE_NAME));
        place.is_some_and(|place| !by_place.contains_key(place) && prune.covers(view, place))
    };
    let is_gone = (!matches!(prune, Prune::Nothing)).then_some(&is_gone as &dyn Fn(&Path) -> bool);
    Ok((written, ledger.update(files.into_iter().flatten().collect(), is_gone)?))
}

fn write_one(folders: &Folders, place: PathBuf, output: &Output, readers: Readers) -> Result<Record> {
    let folder = folders.make(place.parent().unwrap_or(Path::new("")))?;
    Staged::for_readers(folder.join(place.file_name().unwrap_or_default()), output.stream(), readers)?.commit()?;
    Ok(Record { place, mark: ledger::mark(output.stream().map(str::as_bytes)), readers })
}

/// `KIND/NAMESPACE/NAME.yaml`, in which no name can lead elsewhere.
fn file_of(id: &AppId) -> PathBuf {
    const UNSAFE: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'@');
    let safe = |name: &str| utf8_percent_encode(name, UNSAFE).to_string();
    let name = if id.home.is_empty() { id.name.clone() } else { format!("{}@{}", id.name, id.home) };
    [id.kind.word(), &safe(&id.namespace).replace('.', "%2E"), &format!("{}.yaml", safe(&name))].iter().collect()
}

/// Writes a file for each app that has an output. With `prunes`, removes those of apps that the cluster no longer has.
pub(crate) fn write_apps(
    snapshot: &Snapshot,
    expansion: &Expansion,
    outputs: &[(&AppId, &Output)],
    (out, prunes): (&Path, bool),
    provenance: &Provenance,
) -> Result<Vec<PathBuf>> {
    let cluster = expansion.cluster();
    let ledger = Ledger::new(snapshot, out, Writer::Cluster(cluster), provenance);
    let claims = ledger.claims();
    for (id, output) in outputs {
        provenance.spare(&out.join(file_of(id)))?;
        claims.spare(&file_of(id), output)?;
    }
    let folders = Folders::create(out)?;
    let write =
        |(id, output): &(&AppId, &Output)| write_one(&folders, file_of(id), output, provenance.readers(0, output));
    let files = parallel::map(outputs, true, write).into_iter().collect::<Result<_>>()?;
    let present: foldhash::HashSet<PathBuf> = expansion.apps.keys().map(file_of).collect();
    let is_gone =
        |file: &Path| !present.contains(file) && cluster.tool.app_kinds().iter().any(|it| file.starts_with(it.word()));
    ledger.update(files, prunes.then_some(&is_gone))
}

fn place_of(view: &View, target: &Root) -> PathBuf {
    let path = view.absolute(&target.folder);
    let path = path.strip_prefix(&view.here).map_or_else(|_| clean(Path::new(&target.name)), Path::to_owned);
    path.components().filter(|part| matches!(part, Component::Normal(_))).collect()
}

/// Each target's folder below OUT. A path that starts above the working directory loses its `/` or its `..`.
fn places(view: &View, targets: &[Root]) -> Result<IndexMap<PathBuf, Root>> {
    let mut places: IndexMap<PathBuf, Root> = IndexMap::new();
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
pub(crate) fn write_each(output: &Output, folder: &Path, format: Format, provenance: &Provenance) -> Result<()> {
    let mut namespaces = output
        .resources
        .iter()
        .map(|resource| resource.id().effective_namespace())
        .filter(|&namespace| namespace != CLUSTER);
    let has_several = namespaces.next().is_some_and(|first| namespaces.any(|other| other != first));
    let mut lines = if format == Format::Json { output.json_lines()? } else { Vec::new() }.into_iter();
    let readers = provenance.readers(0, output);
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
        let file = folder.join(name);
        provenance.spare(&file)?;
        staged.push(Staged::for_readers(file, [document.as_str()], readers)?);
    }
    staged.into_iter().try_for_each(Staged::commit)
}
