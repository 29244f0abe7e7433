//! Going to what a line names, and to what names it.

use std::path::PathBuf;
use std::sync::Arc;

use foldhash::HashMap;
use indexmap::IndexSet;

use super::cursor::Cursor;
use super::links::{self, Named};
use super::place::Place;
use super::readers::{self, Neighbour, Reader, Readers};
use super::{charts, kustomizations, patches, route, variables};
use crate::diagnostic::Result;
use crate::diagnostic::source::Span;
use crate::kube::crds::is_crd;
use crate::kustomize::file::references::Role;
use crate::kustomize::resource::{Resource, Step};
use crate::session::Workspace;
use crate::system::files::View;
use crate::targets::root::is_kustomization;
use crate::util::paths::under;

/// The objects that a line names or defines, in the cluster or the root of one reader.
struct Subjects<'r> {
    neighbours: Vec<Neighbour<'r>>,
    named: IndexSet<Named>,
    defined: IndexSet<Named>,
}

pub(crate) fn definitions(workspace: &Arc<Workspace>, cursor: &Cursor) -> Result<Vec<Place>> {
    if let Some(file) = named_file(cursor, workspace.view()) {
        return Ok(vec![Place::top_of(&file)]);
    }
    let readers = Readers::of(workspace, &cursor.file)?;
    let places_of = |spans: Vec<Span>| {
        let places = spans.into_iter().filter_map(|span| Place::of_span(span, workspace));
        distinct(places.filter(|place| place.file != cursor.file || place.line + 1 != cursor.line))
    };
    let variables = places_of(variables::at(&readers, cursor).into_iter().map(|(_, span)| span).collect());
    if !variables.is_empty() {
        return Ok(variables);
    }
    let is_on_key = cursor.field.as_ref().is_some_and(|field| field.innermost().is_key);
    let values = charts::values_at(&readers, cursor);
    if values.is_empty() || !(is_on_key || cursor.is_in_template) {
        let objects = places_of(subjects(&readers, cursor).iter().flat_map(Subjects::definitions).collect());
        if !objects.is_empty() {
            return Ok(objects);
        }
    }
    if !values.is_empty() {
        let defaults = places_of(values.iter().filter_map(|value| Some(value.default.as_ref()?.0)).collect());
        let reads = || places_of(values.iter().flat_map(|value| value.reads.clone()).collect());
        return Ok(if defaults.is_empty() { reads() } else { defaults });
    }
    Ok(places_of(patches::targets(&readers, cursor).into_iter().map(first_name).collect()))
}

pub(crate) fn references(workspace: &Arc<Workspace>, cursor: &Cursor) -> Result<Vec<Place>> {
    let entries_naming = |file: &PathBuf| {
        let namings = kustomizations::naming(file, workspace);
        distinct(namings.iter().flat_map(|naming| &naming.entries).filter_map(Place::of))
    };
    if let Some(file) = named_file(cursor, workspace.view()).filter(|_| is_kustomization(&cursor.file)) {
        return Ok(entries_naming(&file));
    }
    let readers = Readers::of(workspace, &cursor.file)?;
    let mut places = variables::places_of_use(&variables::at(&readers, cursor), workspace);
    if places.is_empty() {
        for value in charts::values_at(&readers, cursor) {
            places.extend(value.reads.iter().filter_map(|span| Place::of_span(*span, workspace)));
        }
        for subjects in subjects(&readers, cursor) {
            places.extend(subjects.references(workspace));
        }
    }
    Ok(if places.is_empty() { entries_naming(&cursor.file) } else { distinct(places) })
}

fn distinct(places: impl IntoIterator<Item = Place>) -> Vec<Place> {
    let mut places = Vec::from_iter(places);
    places.sort_by(|one, other| (&one.file, one.line).cmp(&(&other.file, other.line)));
    places.dedup_by(|one, other| one.file == other.file && one.line == other.line);
    places
}

/// The file that the cursor's text names: from a kustomization's folder, or for an app from the top of the checkout.
fn named_file(cursor: &Cursor, view: &View) -> Option<PathBuf> {
    let field = cursor.field.as_ref().filter(|field| !field.is_key && !field.text.is_empty())?;
    if is_kustomization(&cursor.file) {
        let path = match kustomizations::role_at(&field.route)? {
            Role::KeyedFile => field.text.split_once('=').map_or(&*field.text, |(_, path)| path),
            _ => &field.text,
        };
        return kustomizations::file_at(&cursor.folder().join(path), view);
    }
    let top = kustomizations::top(view);
    let from_top = |path: &str| under(&top, path.as_ref());
    let path = match (field.kind(), &route::keys(&field.route)[..]) {
        ("Kustomization", ["spec", "path"])
        | ("HelmRelease", ["spec", "chart", "spec", "chart" | "valuesFiles"])
        | ("Application" | "ApplicationSet", [.., "source" | "sources", "path"]) => from_top(&field.text),
        ("Kustomization", ["spec", "components"]) => {
            from_top(field.document.text_at(&["spec", "path"])).join(&field.text)
        }
        (_, [.., "helm", "valueFiles"]) => match field.text.strip_prefix('$') {
            Some(of_source) => from_top(of_source.split_once('/')?.1),
            None if field.text.starts_with('/') => from_top(&field.text),
            None => {
                let source = route::follow(&field.document, &field.route[..field.route.len().checked_sub(3)?])?;
                from_top(source.text_at(&["path"])).join(&field.text)
            }
        },
        _ => return None,
    };
    let first_manifest = || view.names_in(&path).into_iter().min().map(|name| path.join(name));
    kustomizations::file_at(&path, view).or_else(|| kustomizations::file_at(&first_manifest()?, view))
}

fn subjects<'r>(readers: &'r Readers, cursor: &Cursor) -> Vec<Subjects<'r>> {
    let mut all: HashMap<String, Subjects> = HashMap::default();
    let start = |reader: &'r Reader| Subjects {
        neighbours: readers.neighbours(reader),
        named: IndexSet::new(),
        defined: IndexSet::new(),
    };
    for field in readers.written_by(cursor) {
        let subjects = all.entry(readers.neighbourhood(field.reader)).or_insert_with(|| start(field.reader));
        let object = readers.object(&field);
        if field.path == ["metadata", "name"] {
            subjects.defined.extend(Named::all_of(object));
        }
        let node = &object.resource.node;
        for link in links::of(node, object.namespace) {
            if route::as_field_path(&link.route, node, node) == field.path {
                subjects.named.insert(link.target);
            }
        }
    }
    all.into_values().collect()
}

/// Where an object is first given a name.
fn first_name(resource: &Resource) -> Span {
    let first = resource.trail.versions().first().map_or(&resource.node, |version| &version.node);
    first.at(&["metadata", "name"]).map_or(first.span, |name| name.span.or(first.span))
}

fn answers_to(object: Neighbour, names: &IndexSet<Named>) -> bool {
    !names.is_empty() && Named::all_of(object).iter().any(|own| names.iter().any(|name| name.may_be(own)))
}

impl Subjects<'_> {
    fn definitions(&self) -> Vec<Span> {
        let objects = self.neighbours.iter().filter(|object| answers_to(**object, &self.named));
        objects.map(|object| first_name(object.resource)).collect()
    }

    /// The names that lead to the same objects, and the patches of those that the line defines.
    fn references(&self, workspace: &Workspace) -> Vec<Place> {
        let wanted = Vec::from_iter(self.named.iter().chain(&self.defined));
        let mut places = Vec::new();
        for object in self.neighbours.iter().filter(|object| !wanted.is_empty() && !is_crd(&object.resource.node)) {
            if answers_to(*object, &self.defined) {
                places.extend(patches::of(object.resource, workspace));
            }
            let node = &object.resource.node;
            for link in links::of(node, object.namespace) {
                if wanted.iter().any(|name| name.may_be(&link.target)) {
                    let path = route::as_field_path(&link.route, node, node);
                    places.extend(Place::of_span(as_typed(object.resource, &path, workspace), workspace));
                }
            }
        }
        places
    }
}

/// Where the name in a field was typed. Later steps only follow a renamed object, or fill in a variable.
fn as_typed(resource: &Resource, path: &[String], workspace: &Workspace) -> Span {
    let states = readers::states(resource, path, workspace.snapshot.sources());
    let mut span = Span::NONE;
    let mut earlier = None;
    for (state, version) in states.into_iter().zip(resource.trail.versions()) {
        let only_follows = matches!(version.step, Step::Reference | Step::Var | Step::Controller("postBuild"));
        if let Some(name) = state.filter(|name| !only_follows && earlier != Some(name.text())) {
            span = name.span;
        }
        earlier = state.map(|name| name.text());
    }
    span
}
