//! Manifests that lie beside a kustomization or in a folder of it, and that nothing includes.

use std::path::{Path, PathBuf};

use foldhash::HashSet;

use super::deployed::Deployed;
use super::folder::is_kustomization;
use super::survey::Survey;
use crate::diagnostic::source::display_path;
use crate::diagnostic::{Diagnostic, code};
use crate::kustomize::file::FILE_NAMES;
use crate::kustomize::load::Loader;
use crate::system::files::{Found, View};
use crate::util::paths::Paths;

const APP_KINDS: [&[u8]; 3] = [b"kind: Kustomization", b"kind: HelmRelease", b"kind: Application"];

/// The files that may be strays, unless a kustomization reads them. A folder that no list names stands by its own
/// kustomization file, or by the definition of an app.
///
/// A stray is a change's doing only if the change touches it, or the list that should name it.
pub(super) fn candidates(
    survey: &Survey,
    manifests: &[PathBuf],
    changed: Option<&Paths>,
    deployed: &Deployed,
    view: &View,
) -> Vec<PathBuf> {
    // What a broken kustomization names is unknown.
    let readable = survey.outline.units.iter().filter(|unit| unit.content.is_ok());
    let listing: HashSet<_> = readable.map(|unit| unit.folder.path.as_os_str()).collect();
    let is_edited = |file: &Path, list: &Path| {
        changed.is_none_or(|changed| {
            changed.touches(list)
                && (changed.covers(file) || FILE_NAMES.iter().any(|name| changed.covers(&list.join(name))))
        })
    };
    let is_deployed_list =
        |folder: &Path| listing.contains(folder.as_os_str()) && deployed.reads(&folder.join(FILE_NAMES[0]));
    let in_deployed_list = |file: &Path| {
        let list = file.parent().and_then(Path::parent);
        list.is_some_and(|list| is_edited(file, list) && is_deployed_list(list)) && !deployed.reads(file)
    };

    let mut candidates = Vec::new();
    for file in manifests {
        let is_candidate = match file.parent().filter(|folder| listing.contains(folder.as_os_str())) {
            Some(folder) => is_edited(file, folder) && !deployed.reads(file),
            None => in_deployed_list(file) && defines_app(file, view),
        };
        if is_candidate {
            candidates.push(file.clone());
        }
    }
    let is_included = survey.included();
    for unit in survey.buildable().filter(|&unit| !is_included[unit]) {
        let file = survey.outline.units[unit].folder.path.join(FILE_NAMES[0]);
        if in_deployed_list(&file) {
            candidates.push(file);
        }
    }
    candidates
}

fn defines_app(file: &Path, view: &View) -> bool {
    view.read(file).is_ok_and(|bytes| {
        bytes.split(|&byte| byte == b'\n').any(|line| APP_KINDS.iter().any(|kind| line.starts_with(kind)))
    })
}

/// The finding for an unread file, if it holds a resource.
pub(crate) fn finding(loader: &Loader, path: &Path) -> Option<Diagnostic> {
    let Ok(Found::File(real, length)) = loader.view.find(path) else { return None };
    let file = loader.yaml_at(&loader.folder(path.parent()?.to_owned()), real, length).ok()?;
    if is_kustomization(path) {
        let message = format!("nothing includes `{}`", display_path(path.parent()?));
        let finding = Diagnostic::finding(code::STRAY_MANIFEST, message).at(file.config(&mut Vec::new()).ok()?.span);
        return Some(finding.hint("list it in the kustomization above it, or delete it"));
    }
    let resources = file.resources(&mut Vec::new()).ok()?;
    let resource = resources.iter().find(|resource| !resource.id().api_version.is_empty())?;
    let finding = Diagnostic::finding(code::STRAY_MANIFEST, format_args!("nothing includes `{}`", display_path(path)));
    let kind = resource.node.get("kind").map_or(resource.span(), |kind| kind.span);
    Some(finding.at(kind).hint("list it in the nearest kustomization, or delete it"))
}
