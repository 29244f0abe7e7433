//! What some roots read: their files, or the graph of their kustomizations.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use indexmap::{IndexMap, IndexSet};

use crate::diagnostic::source::display_path;
use crate::diagnostic::{Kind, Result, secrets};
use crate::fetch::{GitUrl, is_http};
use crate::kustomize::Snapshot;
use crate::kustomize::engine::plan::{Link, Plan, Target, Unit, UnitId};
use crate::kustomize::inputs;
use crate::kustomize::load::unreadable;
use crate::kustomize::steps::plugin::plugin_home;
use crate::session::{Selection, Workspace};
use crate::system::files::View;
use crate::targets::root::is_component;
use crate::targets::{App, AppId, AppKind, TargetId};
use crate::util::paths::{Paths, relative_path, with_slashes};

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
pub(crate) fn files(snapshot: &Snapshot, roots: &[PathBuf], shared: &Paths) -> Result<BTreeSet<String>> {
    let view = snapshot.view();
    let (outline, units) = outline(snapshot, roots)?;
    let all = inputs::of_units(&snapshot.loader, &outline);
    let local = units.iter().filter(|&&id| outline.units[id].folder.checkout().is_none());
    let own = local.flat_map(|&id| &all[id]).filter(|input| input.is_certain).map(|input| &input.path);
    let programs = plugin_home().map(|home| view.destination(&home));
    let mut files = BTreeSet::new();
    for path in BTreeSet::from_iter(own.chain(shared.iter())) {
        let end = view.destination(path);
        if let Some(refusal) =
            view.admit(&end).err().filter(|_| !programs.as_ref().is_some_and(|it| end.starts_with(it)))
        {
            return Err(unreadable(view, path, &display_path(path), &refusal));
        }
        add_files(view, path, &mut files);
    }
    Ok(files)
}

fn add_files(view: &View, path: &Path, files: &mut BTreeSet<String>) {
    for (file, _) in view.files_under(path).into_iter().filter(|(file, _)| view.is_file(file)) {
        files.insert(with_slashes(&relative_path(&file, &view.here)));
    }
}

/// The files that some apps read, and those that define them.
pub(crate) fn files_of_apps(workspace: &Workspace, selection: &Selection) -> Result<BTreeSet<String>> {
    workspace.require_entries()?;
    let view = workspace.view();
    let mut paths = BTreeSet::from_iter(workspace.settings.shared_inputs(view).iter().cloned());
    paths.extend(workspace.settings.clusters.iter().flat_map(|cluster| &cluster.files).map(|file| view.absolute(file)));
    let mut seen = foldhash::HashSet::default();
    for id in selection.targets.keys() {
        let (Some(cluster), Some((installation, app))) = (id.cluster(), workspace.app(id)) else { continue };
        paths.extend(app.inputs().paths.iter().cloned());
        let lineage = std::iter::successors(Some(app), |app| installation.expansion.apps.get(&app.parent));
        for span in lineage.take_while(|app| seen.insert((cluster, &app.id))).flat_map(App::terms) {
            paths.extend(workspace.snapshot.sources().locate(span).map(|place| view.absolute(place.file.as_ref())));
        }
    }
    let mut files = BTreeSet::new();
    for path in paths {
        add_files(view, &path, &mut files);
    }
    Ok(files)
}

/// Which apps define which, and which supply which.
pub(crate) fn graph_of_apps(workspace: &Workspace, selection: &Selection) -> Graph {
    let mut graph = Graph::default();
    for id in selection.targets.keys() {
        let (Some(cluster), Some((_, app))) = (id.cluster(), workspace.app(id)) else { continue };
        let node = |id: &AppId| {
            let shape = if id.kind == AppKind::HelmRelease { Shape::Component } else { Shape::Kustomization };
            (workspace.name_of(&TargetId::in_cluster(cluster, id)), shape)
        };
        let own = graph.node(node(&app.id));
        let parent = graph.node(node(&app.parent));
        if own != parent {
            graph.edges.insert((parent, own, None));
        }
        for supplier in app.suppliers().filter(|other| ![&app.parent, &app.id].contains(other) && !other.is_entry()) {
            let supplier = graph.node(node(supplier));
            graph.edges.insert((supplier, own, Some("supplies")));
        }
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
            let name = with_slashes(&relative_path(&unit.folder.path, here));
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
