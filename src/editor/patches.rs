//! From a patch to the objects that it changes, and back. Each step of a trail names its entry.

use std::path::PathBuf;

use foldhash::HashMap;

use super::cursor::Cursor;
use super::place::Place;
use super::readers::Readers;
use super::route::{self, Turn};
use crate::diagnostic::source::{SourceName, Span};
use crate::kustomize::resource::{Resource, Step};
use crate::session::Workspace;
use crate::util::paths::clean;
use crate::yaml::{Node, parse_stream_in_order};

const LISTS: [&str; 3] = ["patches", "patchesStrategicMerge", "patchesJson6902"];

fn entries_of(resource: &Resource) -> impl Iterator<Item = Span> {
    let is_patch = |step: &Step| matches!(step, Step::Transformer(kind) if kind.starts_with("Patch"));
    resource.trail.versions().iter().filter(move |version| is_patch(&version.step)).map(|version| version.entry)
}

/// The patches that change an object: each one's file, or else its entry.
pub(super) fn of(resource: &Resource, workspace: &Workspace) -> Vec<Place> {
    let place = |entry| file_of(entry, workspace).map(|file| Place::top_of(&file));
    entries_of(resource).filter_map(|entry| place(entry).or_else(|| Place::of_span(entry, workspace))).collect()
}

/// The objects that the patch at the cursor changes. That is a patch's file, or its entry in a list.
pub(super) fn targets<'r>(readers: &'r Readers, cursor: &Cursor) -> Vec<&'r Resource> {
    let entry_line = line_of_entry(cursor);
    let mut known = HashMap::default();
    let mut is_at_cursor = |entry: Span| {
        *known.entry(entry).or_insert_with(|| {
            let place = Place::of_span(entry, readers.workspace);
            place.is_some_and(|place| place.file == cursor.file && Some(place.line + 1) == entry_line)
                || file_of(entry, readers.workspace).is_some_and(|file| file == cursor.file)
        })
    };
    let mut targets = Vec::new();
    for resource in readers.targets.iter().flat_map(|reader| &reader.output.resources) {
        if entries_of(resource).any(&mut is_at_cursor) {
            targets.push(resource);
        }
    }
    // A file may hold patches for several objects.
    if let Some(patch) = cursor.field.as_ref().map(|field| &field.document) {
        let (kind, name) = (patch.text_at(&["kind"]), patch.text_at(&["metadata", "name"]));
        let is_named = |resource: &&Resource| resource.identities().any(|id| id.kind == kind && id.name == name);
        if entry_line.is_none() && targets.iter().any(is_named) {
            targets.retain(is_named);
        }
    }
    targets
}

/// Where the entry of a list of patches starts, if the cursor is in one.
fn line_of_entry(cursor: &Cursor) -> Option<usize> {
    let field = cursor.field.as_ref()?;
    let list = field.route.iter().position(|turn| LISTS.contains(&turn.key()))?;
    field.line_at(field.route.get(..list + 2)?)
}

/// The file that an entry names. `None` for an inline patch.
fn file_of(entry: Span, workspace: &Workspace) -> Option<PathBuf> {
    let (source, _) = workspace.snapshot.sources().find(entry)?;
    let SourceName::File(kustomization) = &source.name else { return None };
    let mut path = None;
    for document in &parse_stream_in_order(&source).ok()?.documents {
        route::walk(document, &mut |route: &[Turn], _, node: &Node| {
            if node.span == entry && matches!(route.last(), Some(Turn::Item(_))) {
                path = node.get("path").unwrap_or(node).as_scalar().cloned();
            }
        });
    }
    let file = clean(&kustomization.with_file_name("").join(path?.as_str()));
    workspace.view().is_file(&file).then(|| workspace.view().destination(&file))
}
