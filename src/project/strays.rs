//! Manifests that lie beside a kustomization, and that nothing includes.

use std::fs;
use std::path::{Path, PathBuf};

use super::inputs::Input;
use super::reach::Paths;
use crate::diagnostic::source::{display_path, has_manifest_extension};
use crate::diagnostic::{Diagnostic, code};
use crate::kustomize::engine::plan::Unit;
use crate::kustomize::file::FILE_NAMES;
use crate::kustomize::load::Loader;
use crate::project::discover;

/// All that the units read, or may.
pub(crate) fn read_paths(inputs: &[Vec<Input>]) -> Paths {
    inputs.iter().flatten().map(|input| input.path.clone()).collect()
}

/// The YAML and JSON files beside a kustomization that are not in `read`, and that git does not ignore.
pub(crate) fn unread_beside(unit: &Unit, read: &Paths) -> Vec<PathBuf> {
    let is_unread = |path: &PathBuf| has_manifest_name(path) && !read.covers(path);
    let mut files = fs::read_dir(&unit.folder.path).into_iter().flatten().flatten().map(|entry| entry.path());
    // What a broken kustomization names is unknown. Reading every `.gitignore` above is slow, so it comes last.
    if unit.content.is_err() || !files.any(|path| is_unread(&path)) {
        return Vec::new();
    }
    let kept = discover::walk(&unit.folder.path).max_depth(Some(1)).build().flatten();
    kept.map(ignore::DirEntry::into_path).filter(is_unread).collect()
}

fn has_manifest_name(path: &Path) -> bool {
    has_manifest_extension(path) && !FILE_NAMES.iter().any(|name| path.ends_with(name))
}

/// The finding for an unread file, if it holds a resource.
pub(crate) fn finding(loader: &Loader, path: &Path) -> Option<Diagnostic> {
    let length = fs::metadata(path).ok().filter(fs::Metadata::is_file)?.len();
    let file = loader.yaml_at(path.to_owned(), length).ok()?;
    let resources = file.resources(&mut Vec::new()).ok()?;
    let resource = resources.iter().find(|resource| !resource.id().api_version.is_empty())?;
    let finding = Diagnostic::finding(code::STRAY_MANIFEST, format_args!("nothing includes `{}`", display_path(path)));
    let kind = resource.node.get("kind").map_or(resource.span(), |kind| kind.span);
    Some(finding.at(kind).hint("list it in the kustomization beside it, or delete it"))
}
