//! Which tool renders a source: the one that it names, or else the one that its folder calls for.

use std::path::Path;

use super::settings;
use crate::diagnostic::{Diagnostic, Result};
use crate::kube::printed::present;
use crate::kustomize::file::FILE_NAMES;
use crate::system::files::Kind;
use crate::targets::planning::Planning;
use crate::targets::sources::Tree;
use crate::yaml::Node;

/// The sections of a source, one for each tool.
pub(super) const SECTIONS: [&str; 4] = ["kustomize", "helm", "directory", "plugin"];
const CHART_FILE: &str = "Chart.yaml";

pub(super) fn choose(planning: &mut Planning, source: &Node, tree: &Tree, folder: &Path) -> Result<&'static str> {
    match Vec::from_iter(SECTIONS.into_iter().filter(|tool| present(source, tool).is_some()))[..] {
        [tool] if settings::enables(planning, tool) => Ok(tool),
        [_] => Ok("directory"),
        [first, second, ..] => {
            Err(Diagnostic::error(format_args!("a source cannot have both `{first}` and `{second}`")))
        }
        [] => discover(planning, tree, folder),
    }
}

/// Of the files that call for a tool, the last by name decides. Any name that ends as a chart's does calls for helm.
fn discover(planning: &mut Planning, tree: &Tree, folder: &Path) -> Result<&'static str> {
    planning.reads_stops(tree, FILE_NAMES.into_iter().chain([CHART_FILE]).map(|name| folder.join(name)));
    planning.reads_files(tree, folder, "?*Chart.yaml");
    let mut calls = Vec::new();
    for (name, kind) in tree.view().list_found(folder).into_iter().flatten() {
        let name = name.to_string_lossy().into_owned();
        let tool = if name.ends_with(CHART_FILE) { "helm" } else { "kustomize" };
        if kind != Kind::Folder && (tool == "helm" || FILE_NAMES.contains(&&*name)) && settings::enables(planning, tool)
        {
            calls.push((name, tool));
        }
    }
    match calls.into_iter().max() {
        Some((name, "helm")) if !tree.view().is_file(&folder.join(CHART_FILE)) => {
            let error = Diagnostic::error(format_args!("`{name}` makes Argo CD take this folder for a chart"));
            Err(error.hint("rename that file, or give the source `directory: {recurse: true}`"))
        }
        Some((_, tool)) => Ok(tool),
        None => Ok("directory"),
    }
}
