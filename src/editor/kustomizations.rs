//! What a kustomization can say at a place, and which kustomizations name a file.
//!
//! The answers come from the reader of kustomizations itself, which is given a document with that one field.

use std::path::{Path, PathBuf};

use super::cursor::MARK;
use super::route::{self, Turn};
use crate::diagnostic::source::{Location, SourceName, Sources, Span, decode};
use crate::kustomize::file::references::Role;
use crate::kustomize::file::{FILE_NAMES, Kustomization, is_deprecated};
use crate::session::Workspace;
use crate::system::files::View;
use crate::system::git::Repository;
use crate::util::paths::clean;
use crate::yaml::{Node, parse_config};

/// The keys of the map at a route.
pub(super) fn keys_at(route: &[Turn]) -> Vec<&'static str> {
    let unknown = route::around(&[Turn::Key(MARK.into())], Node::string(MARK, Span::NONE));
    let refusal = Kustomization::read(&route::around(route, unknown), Span::NONE, &mut Vec::new()).err();
    let keys = refusal.map_or(&[][..], |refusal| refusal.choices);
    keys.iter().copied().filter(|key| !route.is_empty() || !is_deprecated(key)).collect()
}

/// What the text at a route names, if it is a path.
pub(super) fn role_at(route: &[Turn]) -> Option<Role> {
    let document = route::around(route, Node::string(MARK, Span::NONE));
    let kustomization = Kustomization::read(&document, Span::NONE, &mut Vec::new()).ok()?;
    kustomization.references().first().map(|reference| reference.role)
}

/// The file that a path leads to. A folder stands for its kustomization or its `Chart.yaml`.
pub(super) fn file_at(path: &Path, view: &View) -> Option<PathBuf> {
    let path = clean(path);
    if view.is_file(&path) {
        return Some(view.destination(&path));
    }
    let mut files = FILE_NAMES.iter().chain(&["Chart.yaml"]).map(|name| path.join(name));
    files.find(|file| view.is_file(file)).map(|file| view.destination(&file))
}

/// The top of the checkout.
pub(super) fn top(view: &View) -> PathBuf {
    Repository::top_around(&view.here)
}

/// An entry that names a file, or the folder of a kustomization.
pub(super) struct Naming {
    pub(super) folder: PathBuf,
    pub(super) kustomization: Kustomization,
    pub(super) entries: Vec<Location>,
}

/// One for each kustomization of the checkout that names the file.
pub(super) fn naming(file: &Path, workspace: &Workspace) -> Vec<Naming> {
    let view = workspace.view();
    let Ok(listing) = workspace.listings.of(view, &top(view)) else { return Vec::new() };
    let mut namings = Vec::new();
    for folder in &listing.folders {
        let sources = Sources::default();
        let Some(kustomization) = read(folder, view, &sources) else { continue };
        let mut entries = Vec::new();
        for reference in kustomization.references() {
            let path = clean(&folder.join(reference.file().unwrap_or(&reference.entry)));
            if file.starts_with(&path) && file_at(&path, view).is_some_and(|named| named == file) {
                entries.extend(sources.locate(reference.entry.span));
            }
        }
        if !entries.is_empty() {
            namings.push(Naming { folder: folder.clone(), kustomization, entries });
        }
    }
    namings
}

pub(super) fn read(folder: &Path, view: &View, sources: &Sources) -> Option<Kustomization> {
    let file = file_at(folder, view)?;
    let source = sources.add(SourceName::File(file.clone()), decode(view.read(&file).ok()?).0).ok()?;
    let document = parse_config(&source, &mut Vec::new()).ok()?;
    Kustomization::read(&document, source.span(0), &mut Vec::new()).ok()
}
