//! Manifests that lie beside a kustomization, and that nothing includes.

use std::path::Path;

use crate::diagnostic::source::display_path;
use crate::diagnostic::{Diagnostic, code};
use crate::kustomize::load::Loader;
use crate::system::files::Found;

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
