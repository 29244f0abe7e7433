//! The chart that some values are for, and what it says of one of them.

use std::path::Path;

use smol_str::SmolStr;

use super::cursor::{Cursor, Field};
use super::footprint::Footprint;
use super::kustomizations;
use super::readers::Readers;
use super::route::{self, Route, Turn};
use super::shapes::Shape;
use crate::diagnostic::source::{Sources, Span};
use crate::helm::{Chart, Guide};
use crate::kustomize::file::Kustomization;
use crate::kustomize::file::helm::Release;
use crate::kustomize::steps::charts::chart_of;
use crate::targets::App;
use crate::targets::root::is_kustomization;
use crate::util::paths::{Paths, clean};
use crate::yaml::{Node, emit};

/// One value of one chart.
pub(super) struct ChartValue {
    /// With its version.
    pub(super) chart: String,
    pub(super) path: Vec<SmolStr>,
    /// With the span of its key.
    pub(super) default: Option<(Span, Node)>,
    pub(super) description: Option<String>,
    /// Where templates read it, a part of it, or all of a map around it.
    pub(super) reads: Vec<Span>,
}

impl ChartValue {
    pub(super) fn shown_default(&self) -> Option<String> {
        emit::document(&self.default.as_ref()?.1, &mut Vec::new()).ok()
    }
}

/// The route from the top of a release's values to the cursor, if that may stand in any.
pub(super) fn route_in_values(cursor: &Cursor) -> Option<Route> {
    let outer = cursor.field.as_ref().filter(|_| !cursor.is_in_template)?;
    let field = outer.innermost();
    let start = match field.route.iter().position(|turn| matches!(turn.key(), "valuesObject" | "valuesInline")) {
        Some(key) => key + 1,
        None if field.kind() == "HelmRelease" && route::keys(&field.route).starts_with(&["spec", "values"]) => 2,
        None if is_whole_values(field, outer, &cursor.file) => 0,
        None => return None,
    };
    Some(field.route[start..].to_vec())
}

fn is_whole_values(field: &Field, outer: &Field, file: &Path) -> bool {
    if outer.inner.is_some() {
        return outer.kind() == "ConfigMap" || route::keys(&outer.route).ends_with(&["helm", "values"]);
    }
    let is_manifest = field.document.get("apiVersion").is_some() || is_kustomization(file);
    !is_manifest && field.document.as_map().is_some()
}

/// Of each chart that the cursor's values or template may belong to.
pub(super) fn guides(readers: &Readers, cursor: &Cursor) -> Vec<Guide> {
    let snapshot = &readers.workspace.snapshot;
    let mut charts = if is_kustomization(&cursor.file) { of_entry(readers, cursor) } else { of_apps(readers, cursor) };
    let own_folder = cursor.file.ancestors().find(|folder| snapshot.view().is_file(&folder.join("Chart.yaml")));
    if let Some(own) = own_folder {
        // A subchart's values start at its own top.
        charts.retain(|chart| chart.folder() == own || !own.starts_with(chart.folder()));
    }
    if charts.is_empty() {
        charts = of_values_file(readers, &cursor.file);
    }
    if charts.is_empty() {
        charts.extend(own_folder.and_then(|folder| Chart::read(snapshot.view(), folder).ok()));
    }
    let charts = indexmap::IndexSet::<Chart>::from_iter(charts);
    charts.iter().filter_map(|chart| snapshot.services.helm.guide(chart, snapshot.sources()).ok()).collect()
}

fn releases(kustomization: &Kustomization) -> Vec<Release> {
    let Kustomization { helm_globals, helm_charts, helm_chart_inflation_generator: old, namespace, .. } = kustomization;
    Release::listed(helm_globals.as_ref(), helm_charts, old, namespace)
}

/// The chart of the entry of `helmCharts` that holds the cursor.
fn of_entry(readers: &Readers, cursor: &Cursor) -> Vec<Chart> {
    let snapshot = &readers.workspace.snapshot;
    let Some([Turn::Key(key), Turn::Item(index), ..]) = cursor.field.as_ref().map(|field| &field.route[..]) else {
        return Vec::new();
    };
    if key != "helmCharts" {
        return of_apps(readers, cursor);
    }
    let kustomization = kustomizations::read(cursor.folder(), snapshot.view(), &Sources::default());
    let release = kustomization.and_then(|kustomization| releases(&kustomization).into_iter().nth(*index));
    Vec::from_iter(release.and_then(|release| chart_of(&release, cursor.folder(), snapshot).ok()))
}

/// The charts of the kustomizations that take values from a file.
fn of_values_file(readers: &Readers, file: &Path) -> Vec<Chart> {
    let mut charts = Vec::new();
    for naming in kustomizations::naming(file, readers.workspace) {
        for release in releases(&naming.kustomization) {
            let mut files = release.chart.additional_values_files.iter().chain([&release.chart.values_file]);
            if files.any(|named| clean(&naming.folder.join(&**named)) == file) {
                charts.extend(chart_of(&release, &naming.folder, &readers.workspace.snapshot).ok());
            }
        }
    }
    charts
}

/// The charts of the apps that the cursor's document defines, patches or gives values to.
fn of_apps(readers: &Readers, cursor: &Cursor) -> Vec<Chart> {
    let footprint = Footprint::of(readers.sources(), &cursor.file, cursor.document_lines.clone());
    let file = Paths::from_iter([cursor.file.clone()]);
    let reads_file = |app: &App| app.inputs().are_touched(&file, readers.workspace.view());
    let direct = Vec::from_iter(readers.apps().filter(|app| reads_file(app)).map(|app| &app.id));
    let is_values_file = cursor.field.as_ref().is_none_or(|field| field.document.get("apiVersion").is_none());
    // A generator has put the file into a ConfigMap, which keeps no span of it.
    let is_supplied = |app: &App| {
        app.definition().at(&["spec", "valuesFrom"]).is_some() && app.suppliers().any(|id| direct.contains(&id))
    };
    let mut charts = Vec::new();
    for app in readers.apps().filter(|app| !app.charts().is_empty()) {
        let is_written_here = footprint.is_in(app.definition()) || app.terms().any(|span| footprint.contains(span));
        if is_written_here || (is_values_file && (direct.contains(&&app.id) || is_supplied(app))) {
            charts.extend(app.charts().iter().map(|used| used.chart.clone()));
        }
    }
    charts
}

/// What describes the top of a chart's values, and those of its subcharts under their names.
pub(super) fn shapes_of(guide: &Guide) -> Vec<Shape> {
    let mut shapes = Vec::new();
    for member in &guide.members {
        let mut own = Vec::from_iter(member.schema.iter().map(Shape::of_schema));
        own.push(Shape::Example(member.defaults.clone()));
        for name in member.prefix.iter().rev() {
            own = vec![Shape::Under(name.clone(), own)];
        }
        shapes.extend(own);
    }
    shapes
}

/// The value that the cursor sets, or that a template reads there, in each chart that knows it.
pub(super) fn values_at(readers: &Readers, cursor: &Cursor) -> Vec<ChartValue> {
    let route = route_in_values(cursor);
    if route.is_none() && !cursor.is_in_template {
        return Vec::new();
    }
    let mut values = Vec::new();
    for guide in guides(readers, cursor) {
        let path = match &route {
            // What is in a list has no default of its own.
            Some(route) => route.iter().map(Turn::key).take_while(|key| !key.is_empty()).map(SmolStr::new).collect(),
            None => path_read_at(&guide, readers, cursor),
        };
        if !path.is_empty() {
            values.push(value_of(&guide, path));
        }
    }
    values.retain(|value| value.default.is_some() || value.description.is_some() || !value.reads.is_empty());
    values
}

/// The value that the last operand before the cursor reads.
fn path_read_at(guide: &Guide, readers: &Readers, cursor: &Cursor) -> Vec<SmolStr> {
    let before = &cursor.line_text[..cursor.byte];
    if before.rfind("{{") <= before.rfind("}}") {
        return Vec::new();
    }
    let footprint = Footprint::of(readers.sources(), &cursor.file, cursor.line..cursor.line + 1);
    let mut nearest = None;
    for read in guide.reads.iter().filter(|read| footprint.contains(read.span)) {
        let byte = readers.sources().locate(read.span).map_or(0, |place| place.byte);
        if byte <= cursor.byte {
            nearest = nearest.max(Some((byte, read.path.len(), &read.path)));
        }
    }
    nearest.map(|(_, _, path)| path.clone()).unwrap_or_default()
}

fn value_of(guide: &Guide, path: Vec<SmolStr>) -> ChartValue {
    let route = Route::from_iter(path.iter().cloned().map(Turn::Key));
    let mut default = None;
    for member in guide.members.iter().filter(|member| path.starts_with(&member.prefix)) {
        if let Some((last, above)) = route[member.prefix.len()..].split_last() {
            let entry = route::follow(&member.defaults, above).and_then(|map| map.as_map()?.entry(last.key()));
            default = default.or(entry.map(|entry| (entry.key.span, entry.value.clone())));
        }
    }
    let mut reads = Vec::new();
    for read in &guide.reads {
        if read.path.starts_with(&path) || (read.is_whole && !read.path.is_empty() && path.starts_with(&read.path)) {
            reads.push(read.span);
        }
    }
    let description = Shape::along(shapes_of(guide), &route).iter().find_map(Shape::description);
    ChartValue { chart: guide.title.clone(), path, default, description, reads }
}
