//! Manifests that lie beside a kustomization, and that nothing includes.

use std::path::{Path, PathBuf};

use foldhash::HashSet;

use super::Selection;
use crate::diagnostic::source::display_path;
use crate::diagnostic::{Diagnostic, code};
use crate::kustomize::file::FILE_NAMES;
use crate::kustomize::load::Loader;
use crate::system::files::Found;
use crate::util::paths::Paths;

impl Selection<'_> {
    /// The YAML and JSON files beside the searched kustomizations that none reads.
    ///
    /// A stray is a change's doing only if the change touches it, or the list that should name it.
    pub(crate) fn strays(&self, changed: Option<&Paths>) -> Vec<PathBuf> {
        // What a broken kustomization names is unknown.
        let readable = self.survey.outline.units.iter().filter(|unit| unit.content.is_ok());
        let folders: HashSet<&Path> = readable.map(|unit| unit.folder.path.as_path()).collect();
        let is_candidate = |file: &&PathBuf| {
            let Some(folder) = file.parent().filter(|folder| folders.contains(folder)) else { return false };
            let is_edited = |changed: &Paths| FILE_NAMES.iter().any(|name| changed.covers(&folder.join(name)));
            changed.is_none_or(|changed| changed.touches(folder) && (changed.covers(file) || is_edited(changed)))
        };
        let mut candidates: Vec<PathBuf> = self.manifests.iter().filter(is_candidate).cloned().collect();
        if !candidates.is_empty() {
            let read = self.read_by_any();
            candidates.retain(|file| {
                !read.covers(file)
                    && !self.filter.deployed.covers(file)
                    && file.parent().is_some_and(|folder| self.keeps(folder))
            });
        }
        candidates
    }
}

/// The finding for an unread file, if it holds a resource.
pub(crate) fn finding(loader: &Loader, path: &Path) -> Option<Diagnostic> {
    let Ok(Found::File(real, length)) = loader.view.find(path) else { return None };
    let file = loader.yaml_at(&loader.folder(path.parent()?.to_owned()), real, length).ok()?;
    let resources = file.resources(&mut Vec::new()).ok()?;
    let resource = resources.iter().find(|resource| !resource.id().api_version.is_empty())?;
    let finding = Diagnostic::finding(code::STRAY_MANIFEST, format_args!("nothing includes `{}`", display_path(path)));
    let kind = resource.node.get("kind").map_or(resource.span(), |kind| kind.span);
    Some(finding.at(kind).hint("list it in the kustomization beside it, or delete it"))
}
