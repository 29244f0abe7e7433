//! Flux's variables: where one is set, and where it is used.

use super::cursor::Cursor;
use super::footprint::Footprint;
use super::place::Place;
use super::readers::Readers;
use super::route;
use crate::diagnostic::source::Span;
use crate::session::Workspace;
use crate::targets::App;

/// Each `${NAME` of a text, with the offset of the name.
fn uses_in(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.match_indices("${").map(|(at, _)| {
        let rest = &text[at + 2..];
        (at + 2, rest.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next().unwrap_or_default())
    })
}

/// The variable that the cursor uses or sets, with each place that sets it.
pub(super) fn at(readers: &Readers, cursor: &Cursor) -> Vec<(String, Span)> {
    let is_at_cursor = |(start, name): &(usize, &str)| (start - 2..=start + name.len()).contains(&cursor.byte);
    let used = uses_in(&cursor.line_text).find(is_at_cursor).map(|(_, name)| name);
    let line = Footprint::of(readers.sources(), &cursor.file, cursor.line..cursor.line + 1);
    let mut found = Vec::new();
    for app in readers.apps() {
        let is_used_here =
            used.is_some() && uses(app, used.unwrap_or_default()).iter().any(|span| line.contains(*span));
        for (name, span) in app.variables() {
            let is_set_here = line.contains(span) && cursor.line_text.contains(&name);
            if is_set_here || (is_used_here && used == Some(&name)) {
                found.push((name, span));
            }
        }
    }
    found
}

/// The scalars of an app's objects that have named a variable.
fn uses(app: &App, name: &str) -> Vec<Span> {
    let mut spans = Vec::new();
    for version in app.resources().iter().flat_map(|resource| resource.trail.versions()) {
        route::walk(&version.node, &mut |_, _, node| {
            if uses_in(node.text()).any(|(_, used)| used == name) {
                spans.push(node.span);
            }
        });
    }
    spans
}

/// Where the apps that take a variable from one of these places use it.
pub(super) fn places_of_use(variables: &[(String, Span)], workspace: &Workspace) -> Vec<Place> {
    let mut places = Vec::new();
    for app in workspace.clusters.values().flat_map(|cluster| cluster.installation.expansion.apps.values()) {
        for variable in app.variables().iter().filter(|variable| variables.contains(variable)) {
            places.extend(uses(app, &variable.0).into_iter().filter_map(|span| Place::of_span(span, workspace)));
        }
    }
    places
}
