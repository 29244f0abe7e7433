//! The targets that read a file, and the fields of their objects that a line of it wrote.

use std::path::Path;
use std::sync::Arc;

use foldhash::HashSet;

use super::cursor::Cursor;
use super::footprint::Footprint;
use super::route::{self, Turn};
use crate::diagnostic::Result;
use crate::diagnostic::source::{SourceName, Sources, Span};
use crate::kustomize::resource::Resource;
use crate::review::blame::Blame;
use crate::session::{Output, Renderer, Request, Revisions, Workspace, select};
use crate::targets::root::is_kustomization;
use crate::targets::{App, TargetId};
use crate::util::parallel;
use crate::yaml::Node;

pub(super) struct Readers<'w> {
    pub(super) workspace: &'w Workspace,
    /// With the apps that those define or supply.
    pub(super) targets: Vec<Reader>,
}

pub(super) struct Reader {
    pub(super) id: TargetId,
    pub(super) name: String,
    /// Empty if the target cannot be rendered.
    pub(super) output: Output,
}

/// A field of a rendered object that the cursor's key or value has written, whatever became of it later.
pub(super) struct Written<'r> {
    pub(super) reader: &'r Reader,
    /// Into the reader's resources.
    pub(super) index: usize,
    /// In the final object, as `explain` takes it.
    pub(super) path: Vec<String>,
}

/// An object that another one can name.
#[derive(Clone, Copy)]
pub(super) struct Neighbour<'r> {
    pub(super) resource: &'r Resource,
    /// Empty if it is not known.
    pub(super) namespace: &'r str,
}

pub(super) fn ids_of_readers(workspace: &Arc<Workspace>, file: &Path) -> Result<Vec<TargetId>> {
    let request = Request { touched: &[file.to_owned()], ..Request::default() };
    Ok(select(&Revisions::of(workspace.clone()), request)?.targets.into_keys().collect())
}

impl<'w> Readers<'w> {
    pub(super) fn of(workspace: &'w Arc<Workspace>, file: &Path) -> Result<Self> {
        let ids = ids_of_readers(workspace, file)?;
        let renderer = Renderer::new(workspace, &ids)?;
        let targets = parallel::map(&ids, true, |id| Reader {
            id: id.clone(),
            name: workspace.name_of(id),
            output: renderer.output(id).into_rendered().unwrap_or_default(),
        });
        Ok(Readers { workspace, targets })
    }

    pub(super) fn sources(&self) -> &'w Arc<Sources> {
        &self.workspace.snapshot.loader.sources
    }

    pub(super) fn apps(&self) -> impl Iterator<Item = &'w App> {
        self.targets.iter().filter_map(|reader| Some(self.workspace.app(&reader.id)?.1))
    }

    pub(super) fn written_by(&self, cursor: &Cursor) -> Vec<Written<'_>> {
        let written = self.written_at(&cursor.file, cursor.line, cursor.start());
        // What an entry such as one of `images` writes has the place of the entry as a whole.
        let field = cursor.field.as_ref().filter(|field| field.inner.is_none() && is_kustomization(&cursor.file));
        match field.and_then(|field| field.line_at(field.route.get(..2)?)) {
            Some(entry) if written.is_empty() => self.written_at(&cursor.file, entry, 0),
            _ => written,
        }
    }

    fn written_at(&self, file: &Path, line: usize, start: usize) -> Vec<Written<'_>> {
        let footprint = Footprint::of(self.sources(), file, line..line + 1);
        let mut candidates = Vec::new();
        for reader in &self.targets {
            for (index, resource) in reader.output.resources.iter().enumerate() {
                for (span, path) in fields_in(resource, &footprint) {
                    candidates.push((self.byte_in(span, file), Written { reader, index, path }));
                }
            }
        }
        // A line may hold several fields. A key that a patch repeats leaves no trace, so its value stands for it.
        let bytes = candidates.iter().filter_map(|(byte, _)| *byte);
        let nearest = bytes.filter(|byte| *byte >= start).min();
        let mut seen = HashSet::default();
        let mut written = Vec::new();
        for (byte, field) in candidates {
            if (byte.is_none() || byte == nearest) && seen.insert((&field.reader.id, field.index, field.path.clone())) {
                written.push(field);
            }
        }
        written
    }

    /// `None` for a span in what a chart has printed.
    fn byte_in(&self, span: Span, file: &Path) -> Option<usize> {
        let place = self.sources().locate(span)?;
        matches!(&place.source.name, SourceName::File(path) if path == file).then_some(place.byte)
    }

    /// All that lands in the same cluster as a target's objects. Of a root, only its own are known.
    pub(super) fn neighbours<'r>(&'r self, reader: &'r Reader) -> Vec<Neighbour<'r>> {
        let Some((installation, own)) = self.workspace.app(&reader.id) else {
            return reader.output.resources.iter().map(|resource| Neighbour::new(resource, "")).collect();
        };
        let mut neighbours = Vec::new();
        for app in installation.expansion.apps.values().filter(|app| app.apply.destination == own.apply.destination) {
            neighbours.extend(app.resources().iter().map(|resource| Neighbour::new(resource, &app.apply.namespace)));
        }
        neighbours
    }

    /// Readers with the same key have the same neighbours.
    pub(super) fn neighbourhood(&self, reader: &Reader) -> String {
        match (reader.id.cluster(), self.workspace.app(&reader.id)) {
            (Some(cluster), Some((_, app))) => format!("{cluster}:{}", app.apply.destination),
            _ => reader.name.clone(),
        }
    }

    /// A written field's object, with the namespace that it lands in.
    pub(super) fn object<'r>(&'r self, field: &Written<'r>) -> Neighbour<'r> {
        let namespace = self.workspace.app(&field.reader.id).map_or("", |(_, app)| &app.apply.namespace);
        Neighbour::new(field.resource(), namespace)
    }
}

/// The fields that have had a key or a value from a footprint, in any state of a resource.
fn fields_in(resource: &Resource, footprint: &Footprint) -> Vec<(Span, Vec<String>)> {
    let mut seen = HashSet::default();
    let mut fields = Vec::new();
    for state in resource.trail.versions().iter().map(|version| &version.node).chain([&resource.node]) {
        route::walk(state, &mut |route: &[Turn], key, node| {
            // A key that a step makes on its way borrows the place of the value at its end.
            let is_scalar = node.as_scalar().is_some();
            let own_key = Some(key).filter(|key| is_scalar || *key != node.span);
            for span in own_key.into_iter().chain(is_scalar.then_some(node.span)) {
                if footprint.contains(span) && seen.insert((span, route.to_vec())) {
                    fields.push((span, route::as_field_path(route, state, &resource.node)));
                }
            }
        });
    }
    fields
}

impl<'r> Written<'r> {
    pub(super) fn resource(&self) -> &'r Resource {
        &self.reader.output.resources[self.index]
    }
}

impl<'r> Neighbour<'r> {
    fn new(resource: &'r Resource, default_namespace: &'r str) -> Self {
        let own = resource.id().namespace.as_str();
        Neighbour { resource, namespace: if own.is_empty() { default_namespace } else { own } }
    }
}

/// A field in each state of a resource.
pub(super) fn states<'r>(resource: &'r Resource, path: &[String], sources: &'r Sources) -> Vec<Option<&'r Node>> {
    Blame { sources, resources: &[], versions: resource.trail.versions() }.states(path).unwrap_or_default()
}
