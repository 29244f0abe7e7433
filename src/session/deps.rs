//! What some roots read: their files, or the graph of their kustomizations.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use indexmap::{IndexMap, IndexSet};

use super::clusters::{Reached, name_of};
use super::reach;
use super::survey::is_component;
use crate::diagnostic::source::display_path;
use crate::diagnostic::{Kind, Result, secrets};
use crate::fetch::{GitUrl, is_http};
use crate::kustomize::Snapshot;
use crate::kustomize::engine::plan::{Link, Plan, Target, Unit, UnitId};
use crate::kustomize::inputs;
use crate::kustomize::load::unreadable;
use crate::kustomize::steps::plugin::plugin_home;
use crate::targets::{App, AppId};
use crate::util::paths::relative_path;

/// The roots' outline, and all the units that they include. Half a list is worse than none, so all have to be readable.
fn outline(snapshot: &Snapshot, roots: &[PathBuf]) -> Result<(Plan, Vec<UnitId>)> {
    let outline = Plan::outline(&snapshot.loader, roots);
    let units = inputs::included(&outline, outline.roots.iter().cloned().collect::<Result<Vec<_>>>()?);
    for unit in units.iter().map(|&id| &outline.units[id]) {
        unit.content.as_ref().map_err(Clone::clone)?;
        if let Some(refusal) =
            unit.links().filter_map(|it| it.target.as_ref().err()).find(|it| it.kind == Kind::NotAllowed)
        {
            return Err(refusal.clone());
        }
    }
    Ok((outline, units))
}

/// The inputs that exist, from the working directory, without those that a program only may read.
pub(crate) fn files(snapshot: &Snapshot, roots: &[PathBuf]) -> Result<BTreeSet<String>> {
    let ((outline, units), view) = (outline(snapshot, roots)?, snapshot.view());
    let all = inputs::of_units(&snapshot.loader, &outline);
    let local = units.iter().filter(|&&id| outline.units[id].folder.checkout().is_none());
    let own = local.flat_map(|&id| &all[id]).filter(|input| input.is_certain).map(|input| &input.path);
    let (shared, programs) = (reach::read_by_all(snapshot), plugin_home().map(|home| view.destination(&home)));
    let mut files = BTreeSet::new();
    for path in BTreeSet::from_iter(own.chain(shared.iter())) {
        let end = view.destination(path);
        if let Some(refusal) =
            view.admit(&end).err().filter(|_| !programs.as_ref().is_some_and(|it| end.starts_with(it)))
        {
            return Err(unreadable(view, path, &display_path(path), &refusal));
        }
        let found = view.files_under(path).into_iter().filter(|(file, _)| view.is_file(file));
        files.extend(found.map(|(file, _)| relative_path(&file, &view.here).display().to_string()));
    }
    Ok(files)
}

/// The files that some apps read, and those that define them.
pub(crate) fn files_of_apps(all: &[Reached]) -> Result<BTreeSet<String>> {
    let mut files = BTreeSet::new();
    for reached in all {
        let (snapshot, view) = (reached.now.snapshot(), reached.now.snapshot().view());
        if let Some(error) = reached.now.apps.values().next().and_then(App::error) {
            return Err(error.clone());
        }
        let terms = lineage(reached).into_iter().flat_map(App::terms);
        let defining = terms.filter_map(|span| Some(view.absolute(snapshot.sources().locate(span)?.file.as_ref())));
        let given = reached.now.cluster().files.iter().map(|file| view.absolute(file));
        let inputs = reached.apps().flat_map(|app| app.inputs.paths.iter().cloned()).chain(defining).chain(given);
        for path in BTreeSet::from_iter(inputs.chain(reach::read_by_all(snapshot).iter().cloned())) {
            let found = view.files_under(&path).into_iter().filter(|(file, _)| view.is_file(file));
            files.extend(found.map(|(file, _)| relative_path(&file, &view.here).display().to_string()));
        }
    }
    Ok(files)
}

/// The apps in question, and those that define them, up to the entry.
fn lineage(reached: &Reached) -> Vec<&App> {
    let mut seen = BTreeSet::new();
    let mut all = Vec::new();
    for app in reached.apps() {
        let ancestors = std::iter::successors(Some(app), |app| reached.now.apps.get(&app.parent));
        all.extend(ancestors.take_while(|app| seen.insert(&app.id)));
    }
    all
}

/// Which apps define which, and which supply which.
pub(crate) fn graph_of_apps(all: &[Reached]) -> Graph {
    let mut graph = Graph::default();
    for (reached, app) in all.iter().flat_map(|reached| reached.apps().map(move |app| (reached, app))) {
        let mut node = |id: &AppId| {
            graph.node((
                name_of(&reached.now, id),
                if id.kind == "HelmRelease" { Shape::Component } else { Shape::Kustomization },
            ))
        };
        let (own, parent) = (node(&app.id), node(&app.parent));
        let suppliers = Vec::from_iter(app.suppliers().filter(|it| **it != app.parent && !it.is_entry()).map(node));
        graph.edges.extend((own != parent).then_some((parent, own, None)));
        graph.edges.extend(suppliers.into_iter().filter(|&it| it != own).map(|it| (it, own, Some("supplies"))));
    }
    graph
}

pub(crate) fn graph(snapshot: &Snapshot, roots: &[PathBuf]) -> Result<Graph> {
    let (outline, units) = outline(snapshot, roots)?;
    Ok(Graph::new(&outline, &units, &snapshot.view().here))
}

#[derive(Clone, Copy)]
pub(crate) enum Shape {
    Kustomization,
    Component,
    Remote,
}

#[derive(Default)]
pub(crate) struct Graph {
    pub(crate) nodes: IndexMap<String, Shape>,
    /// With the field that makes the edge, unless that is `resources`.
    pub(crate) edges: IndexSet<(usize, usize, Option<&'static str>)>,
}

impl Graph {
    fn new(outline: &Plan, units: &[UnitId], here: &Path) -> Self {
        let local = |unit: &Unit| {
            let name = relative_path(&unit.folder.path, here).display().to_string();
            (name, if is_component(unit) { Shape::Component } else { Shape::Kustomization })
        };
        let target = |link: &Link| match link.target {
            Ok(Target::Unit(id)) => Some(local(&outline.units[id])),
            Ok(Target::Unread) if is_http(&link.entry) || GitUrl::parse(&link.entry).is_some() => {
                Some((secrets::mask_urls(&link.entry).into_owned(), Shape::Remote))
            }
            _ => None,
        };
        let mut graph = Graph::default();
        for unit in units.iter().map(|&id| &outline.units[id]) {
            let Ok(content) = &unit.content else { continue };
            let from = graph.node(local(unit));
            let fields = [
                (None, &content.resources),
                (Some("component"), &content.components),
                (Some("generator"), &content.generators),
                (Some("transformer"), &content.transformers),
                (Some("validator"), &content.validators),
            ];
            for (field, links) in fields {
                for node in links.iter().filter_map(target) {
                    let to = graph.node(node);
                    graph.edges.insert((from, to, field));
                }
            }
        }
        graph
    }

    fn node(&mut self, (name, shape): (String, Shape)) -> usize {
        self.nodes.insert_full(name, shape).0
    }
}
