//! Writing output into a folder: one file for each root, or one for each resource.

use std::path::{Component, Path, PathBuf};

use indexmap::IndexMap;

use super::{Format, Output, Renderer, Target};
use crate::diagnostic::{Diagnostic, Policy, Report, Result};
use crate::kustomize::Snapshot;
use crate::kustomize::resource::CLUSTER;
use crate::system::files::View;
use crate::system::write::{Folders, Staged};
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

/// Writes each target to a file of its own below `out`. One that fails does not stop the others.
pub(crate) fn write_all(
    snapshot: &Snapshot,
    targets: &[Target],
    out: &Path,
    on_each: impl Fn() + Sync,
) -> Result<Vec<Written>> {
    let (places, targets): (Vec<PathBuf>, Vec<Target>) = places(snapshot.view(), targets)?.into_iter().unzip();
    let folders = Folders::create(out)?;
    let write = |index: usize, output: Result<Output>, findings: &mut Vec<Report>| {
        let mut output = output?;
        *findings = std::mem::take(&mut output.reports);
        if findings.iter().any(|finding| snapshot.policy.fails_on(finding)) {
            return Err(Policy::strict_failure("the warnings above"));
        }
        Staged::new(folders.make(&places[index])?.join(FILE_NAME), output.stream())?.commit()
    };
    Ok(Renderer::new(snapshot, &targets)?.each(|index, output| {
        let mut findings = Vec::new();
        let error = write(index, output, &mut findings).err().map(|error| snapshot.report(error));
        on_each();
        Written { name: targets[index].name.clone(), findings, error }
    }))
}

/// Each target's folder below OUT. A path that starts above the working directory loses its `/` or its `..`.
fn places(view: &View, targets: &[Target]) -> Result<IndexMap<PathBuf, Target>> {
    let mut places: IndexMap<PathBuf, Target> = IndexMap::new();
    for target in targets {
        let absolute = view.absolute(&target.folder);
        let path = absolute.strip_prefix(&view.here).map_or_else(|_| clean(Path::new(&target.name)), Path::to_owned);
        let place: PathBuf = path.components().filter(|part| matches!(part, Component::Normal(_))).collect();
        let first = places.entry(place).or_insert_with(|| target.clone());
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
