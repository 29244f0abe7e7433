//! The entries and apps that a request is about.

use std::path::PathBuf;

use foldhash::{HashMap, HashSet};
use indexmap::{IndexMap, IndexSet};

use super::request::{Reach, Request, Selected};
use crate::diagnostic::{Diagnostic, Result};
use crate::go::glob::Glob;
use crate::session::revisions::Revisions;
use crate::session::workspace::Workspace;
use crate::system::files::View;
use crate::targets::root::meanings;
use crate::targets::{App, AppId, ClusterId, Expansion, TargetId};
use crate::util::Sides;
use crate::util::paths::Paths;

/// A request, in absolute paths.
struct Wanted {
    is_everything: bool,
    named: Paths,
    within: Paths,
    /// Something that bears on every target has changed.
    are_settings_touched: bool,
    /// `--app`.
    patterns: Vec<AppPattern>,
}

pub(super) fn select(revisions: &Revisions, request: Request) -> Result<IndexMap<TargetId, Selected>> {
    let wanted = Wanted::new(revisions, request);
    require_named_apps(revisions, &wanted.patterns)?;
    require_sight(revisions)?;
    let mut targets = IndexMap::new();
    for cluster in revisions.new.clusters.keys() {
        for (id, reach) in select_in(revisions, cluster, &wanted) {
            let id = TargetId::in_cluster(cluster, id);
            let is_in =
                Sides { old: revisions.old.as_ref().is_some_and(|old| old.has(&id)), new: revisions.new.has(&id) };
            if is_in.old || is_in.new {
                targets.insert(id, Selected { reach, is_in });
            }
        }
    }
    Ok(targets)
}

impl Wanted {
    fn new(revisions: &Revisions, request: Request) -> Self {
        let workspace = &revisions.new;
        let view = workspace.view();
        let changed = revisions.changed();
        // The change tells exactly what its own files do.
        let typed = request.named.iter().chain(request.touched);
        let named = Paths::from_iter(typed.flat_map(|path| meanings(view, path)).filter(|path| !changed.covers(path)));
        let shared = workspace.settings.shared_inputs(view);
        let is_everything = revisions.change.is_none() && request.named.is_empty() && request.touched.is_empty();
        let mut within = Vec::from_iter(request.within.iter().flat_map(|path| meanings(view, path)));
        // Told nothing, a command looks at what is under the working directory, unless flags name the clusters.
        if is_everything && within.is_empty() && workspace.settings.roots.is_some() {
            within.push(view.here.clone());
        }
        Wanted {
            is_everything,
            within: within.into_iter().collect(),
            are_settings_touched: shared.iter().any(|path| changed.touches(path) || named.touches(path)),
            named,
            patterns: workspace.settings.apps.iter().map(|given| AppPattern::new(given)).collect(),
        }
    }
}

fn expansion_in<'a>(workspace: &'a Workspace, cluster: &ClusterId) -> Option<&'a Expansion> {
    Some(&workspace.clusters.get(cluster)?.installation.expansion)
}

/// In the order of the new state, and then what only the old one has.
fn select_in<'a>(revisions: &'a Revisions, cluster: &ClusterId, wanted: &Wanted) -> Vec<(&'a AppId, Reach)> {
    let view = revisions.new.view();
    let new = &revisions.new.clusters[cluster].installation;
    let old = revisions.old.as_ref().and_then(|old| old.clusters.get(cluster)).map(|old| &old.installation);
    let expansions = Vec::from_iter(revisions.workspaces().filter_map(|workspace| expansion_in(workspace, cluster)));

    let named = could_reach(&new.expansion, &wanted.named, view);
    let inside: HashSet<&AppId> = expansions.iter().flat_map(|it| could_reach(it, &wanted.within, view)).collect();
    let settings = new.expansion.cluster();
    let mut given = settings.files.iter().flat_map(|file| meanings(view, file));
    let is_given_touched = given.any(|path| revisions.changed().touches(&path) || wanted.named.touches(&path));
    // A cluster that the settings no longer have is looked at only where the change touches it.
    let reaches_all = (wanted.are_settings_touched || is_given_touched) && !settings.is_borrowed;

    let mut selected = Vec::new();
    for id in IndexSet::<&AppId>::from_iter(expansions.iter().flat_map(|expansion| expansion.apps.keys())) {
        let is_left_out = (!wanted.within.is_empty() && !inside.contains(id))
            || (!wanted.patterns.is_empty() && !wanted.patterns.iter().any(|pattern| pattern.matches(id)));
        if is_left_out {
            continue;
        }
        if wanted.is_everything || named.contains(id) || old.is_some_and(|old| !new.agrees_on(old, id)) {
            selected.push((id, Reach::Direct));
        } else if reaches_all {
            selected.push((id, Reach::Settings));
        }
    }
    selected
}

/// The apps that read one of the paths, and those that such an app defines or supplies.
fn could_reach<'a>(expansion: &'a Expansion, paths: &Paths, view: &View) -> HashSet<&'a AppId> {
    if paths.is_empty() {
        return HashSet::default();
    }
    if paths.covers(&view.absolute(&expansion.cluster().entry)) {
        return expansion.apps.keys().collect();
    }
    let mut dependents: HashMap<&AppId, Vec<&AppId>> = HashMap::default();
    for app in expansion.apps.values().skip(1) {
        for source in app.suppliers().chain([&app.parent]) {
            dependents.entry(source).or_default().push(&app.id);
        }
    }
    let readers = expansion.apps.values().filter(|app| app.inputs().are_touched(paths, view));
    let mut pending = Vec::from_iter(readers.map(|app| &app.id));
    let mut reached = HashSet::default();
    while let Some(id) = pending.pop() {
        if reached.insert(id) {
            pending.extend(dependents.get(id).into_iter().flatten());
        }
    }
    reached
}

fn all_apps(revisions: &Revisions) -> impl Iterator<Item = &App> {
    let clusters = revisions.workspaces().flat_map(|workspace| workspace.clusters.values());
    clusters.flat_map(|cluster| cluster.installation.expansion.apps.values())
}

fn require_named_apps(revisions: &Revisions, patterns: &[AppPattern]) -> Result<()> {
    for pattern in patterns {
        if all_apps(revisions).any(|app| pattern.matches(&app.id)) {
            continue;
        }
        revisions.new.require_entries()?;
        let names = all_apps(revisions).map(|app| app.id.name.as_str());
        return Err(
            Diagnostic::error(format_args!("there is no app `{}`", pattern.given)).suggest(&pattern.given, names)
        );
    }
    Ok(())
}

/// Fails if an app reads a folder that has changed out of sight.
fn require_sight(revisions: &Revisions) -> Result<()> {
    for unseen in revisions.change.iter().flat_map(|change| &change.unseen) {
        let folder = Paths::from_iter([unseen.folder.clone()]);
        if all_apps(revisions).any(|app| app.inputs().paths.iter().any(|path| folder.touches(path))) {
            return Err(unseen.why.clone());
        }
    }
    Ok(())
}

/// Those of some changed paths that no generator matches either.
pub(super) fn unread(revisions: &Revisions, mut paths: Vec<PathBuf>) -> Vec<PathBuf> {
    let candidates = Paths::from_iter(paths.iter().cloned());
    if candidates.is_empty() {
        return paths;
    }
    let mut matched = HashSet::default();
    for (workspace, other) in revisions.workspaces().zip(revisions.old.iter().chain([&*revisions.new])) {
        for cluster in workspace.clusters.values() {
            for app in cluster.installation.expansion.apps.values() {
                matched.extend(app.inputs().matching(&candidates, other.view()));
            }
        }
    }
    paths.retain(|path| !matched.contains(path));
    paths
}

/// `NAME`, `NAMESPACE/NAME`, `KIND/NAME` or `KIND/NAMESPACE/NAME`, with `*` for any text.
pub(crate) struct AppPattern {
    given: String,
    glob: Option<Glob>,
}

impl AppPattern {
    pub(crate) fn new(given: &str) -> Self {
        AppPattern { given: given.to_owned(), glob: Glob::plain(&given.to_lowercase()).map(Glob::across_slashes) }
    }

    pub(crate) fn matches(&self, id: &AppId) -> bool {
        let Some(glob) = self.glob.as_ref().filter(|_| !id.is_entry()) else { return false };
        let AppId { kind, namespace, name, .. } = id;
        let spellings = [name.clone(), format!("{namespace}/{name}"), format!("{kind}/{name}"), id.to_string()];
        spellings.iter().any(|spelling| glob.matches(&spelling.to_lowercase()))
    }
}
