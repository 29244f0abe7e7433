//! Clusters as targets: their apps, and which of those a change reaches.

use std::path::PathBuf;

use foldhash::HashSet;

use super::{Filter, Project, meanings, reach};
use crate::diagnostic::{Diagnostic, Result};
use crate::kustomize::Snapshot;
use crate::targets::{App, AppId, Depth, Expansion, Inputs};
use crate::util::glob::Glob;
use crate::util::parallel;
use crate::util::paths::Paths;

/// Which apps are in question. With nothing set, all are.
#[derive(Clone, Copy, Default)]
pub(crate) struct AppQuery<'a> {
    /// The files as they were before the project's change. With it, the apps that the change reaches.
    pub(crate) before: Option<&'a Snapshot>,
    /// The apps that these files and folders could reach, as the user typed them.
    pub(crate) named: &'a [PathBuf],
    /// Of those, only the ones that something in these folders could reach.
    pub(crate) within: &'a [PathBuf],
}

/// One cluster, and the apps of it that are in question.
pub(crate) struct Reached {
    pub(crate) now: Expansion,
    /// Present if there is a change.
    pub(crate) before: Option<Expansion>,
    pub(crate) ids: HashSet<AppId>,
}

/// `prod:Kustomization/flux-system/apps`, or `prod` for the entry.
pub(crate) fn name_of(expansion: &Expansion, id: &AppId) -> String {
    let cluster = &expansion.cluster().name;
    if id.is_entry() { cluster.clone() } else { format!("{cluster}:{id}") }
}

/// `NAME`, `NAMESPACE/NAME`, `KIND/NAME` or `KIND/NAMESPACE/NAME`, with `*` for any text.
fn is_called(id: &AppId, given: &str) -> bool {
    let AppId { kind, namespace, name, .. } = id;
    let spellings = [name.clone(), format!("{namespace}/{name}"), format!("{kind}/{name}"), id.to_string()];
    let glob = Glob::plain(&given.to_lowercase()).map(Glob::across_slashes);
    !id.is_entry() && glob.is_some_and(|glob| spellings.iter().any(|it| glob.matches(&it.to_lowercase())))
}

impl Reached {
    pub(crate) fn apps(&self) -> impl Iterator<Item = &App> {
        self.now.apps.values().filter(|app| self.ids.contains(&app.id))
    }

    /// Renders the apps in question.
    pub(crate) fn render(&mut self) {
        self.now.render(|app| self.ids.contains(&app.id));
    }

    pub(crate) fn sides(&self) -> impl Iterator<Item = &Expansion> {
        [&self.now].into_iter().chain(&self.before)
    }
}

/// `renders_all` spares the search for the apps that others depend on, where all will be rendered anyway.
pub(crate) fn reach(
    snapshot: &Snapshot,
    project: &Project,
    query: AppQuery,
    renders_all: bool,
) -> Result<Vec<Reached>> {
    let view = snapshot.view();
    let paths = |typed: &[PathBuf]| Paths::from_iter(typed.iter().flat_map(|path| meanings(view, path)));
    let (nothing, within) = (Paths::default(), paths(query.within));
    let changed = project.checkout.change.as_ref().map_or(&nothing, |change| &change.paths);
    // The change tells exactly what its own files do.
    let named = Paths::from_iter(paths(query.named).iter().filter(|path| !changed.covers(path)).cloned());
    let is_everything = query.before.is_none() && query.named.is_empty();
    let of_cluster = |cluster: &crate::targets::Cluster| {
        let is_whole = query.before.is_none()
            && project.apps.is_empty()
            && (is_everything || named.covers(&view.absolute(&cluster.entry)));
        let now = Expansion::new(
            snapshot,
            cluster,
            if renders_all && is_whole { Depth::Everything } else { Depth::Structure },
        )?;
        let before = query.before.map(|old| Expansion::new(old, cluster, Depth::Beside(&now, changed))).transpose()?;
        let mut reached = Reached { now, before, ids: HashSet::default() };
        let given = paths(&cluster.files);
        let is_touched = |path: &PathBuf| changed.touches(path) || named.touches(path);
        let is_all = is_everything || reach::read_by_all(snapshot).iter().chain(given.iter()).any(is_touched);
        let mut ids = could_reach(&reached.now, &named);
        for app in reached.sides().flat_map(|side| side.apps.values()) {
            ids.extend(
                (is_all || reached.before.as_ref().is_some_and(|old| differs([old, &reached.now], &app.id, changed)))
                    .then(|| app.id.clone()),
            );
        }
        if !query.within.is_empty() {
            let inside: HashSet<AppId> = reached.sides().flat_map(|side| could_reach(side, &within)).collect();
            ids.retain(|id| inside.contains(id));
        }
        ids.retain(|id| project.apps.is_empty() || project.apps.iter().any(|given| is_called(id, given)));
        reached.ids = ids;
        Ok(reached)
    };
    let all: Vec<Reached> = parallel::map(&project.clusters, true, of_cluster).into_iter().collect::<Result<_>>()?;
    let ids = || all.iter().flat_map(Reached::sides).flat_map(|side| side.apps.keys());
    if let Some(unknown) = project.apps.iter().find(|given| !ids().any(|id| is_called(id, given))) {
        let mut entries = all.iter().filter_map(|reached| reached.now.apps.values().next()?.error());
        let error = Diagnostic::error(format_args!("there is no app `{unknown}`"))
            .suggest(unknown, ids().map(|id| id.name.as_str()));
        return Err(entries.next().cloned().unwrap_or(error));
    }
    for unseen in project.checkout.change.iter().flat_map(|change| &change.unseen) {
        if Paths::from_iter(read_by(&all)).touches(&unseen.folder) {
            return Err(unseen.why.clone());
        }
    }
    Ok(all)
}

fn differs([old, new]: [&Expansion; 2], id: &AppId, changed: &Paths) -> bool {
    let (Some(then), Some(now)) = (old.apps.get(id), new.apps.get(id)) else { return true };
    let is_touched = |app: &App, side: &Expansion| app.inputs.are_touched(changed, side.snapshot().view());
    !now.has_terms_of(then)
        || now.conduct.destination != then.conduct.destination
        || (!then.shares_inputs_with(now) && (is_touched(now, new) || is_touched(then, old)))
}

/// The apps that read one of the paths, and those that such an app defines or supplies.
fn could_reach(expansion: &Expansion, paths: &Paths) -> HashSet<AppId> {
    if paths.iter().next().is_none() {
        return HashSet::default();
    }
    let mut dependents: foldhash::HashMap<&AppId, Vec<&AppId>> = Default::default();
    for app in expansion.apps.values().skip(1) {
        app.suppliers().chain([&app.parent]).for_each(|source| dependents.entry(source).or_default().push(&app.id));
    }
    let readers = expansion.apps.values().filter(|app| app.inputs.are_touched(paths, expansion.snapshot().view()));
    let (mut pending, mut ids) = (Vec::from_iter(readers.map(|app| &app.id)), HashSet::default());
    while let Some(id) = pending.pop() {
        if ids.insert(id.clone()) {
            pending.extend(dependents.get(id).into_iter().flatten());
        }
    }
    ids
}

/// The inputs of all apps, before and after the change.
fn inputs(all: &[Reached]) -> impl Iterator<Item = &Inputs> {
    all.iter().flat_map(|Reached { now, before, .. }| {
        let earlier = before.iter().flat_map(|before| before.apps.values());
        let other = earlier.filter(|then| !now.apps.get(&then.id).is_some_and(|app| then.shares_inputs_with(app)));
        now.apps.values().chain(other).map(|app| &*app.inputs)
    })
}

/// All that any app reads, or read before the change.
fn read_by(all: &[Reached]) -> impl Iterator<Item = PathBuf> {
    let sides = all.iter().map(|reached| &reached.now);
    let given = sides.flat_map(|side| side.cluster().files.iter().map(|file| side.snapshot().view().absolute(file)));
    inputs(all).flat_map(|inputs| inputs.paths.iter().cloned()).chain(given)
}

/// The project's filter, without the roots that apps deploy, at any revision.
pub(crate) fn filter_beside(project: &Project, all: &[Reached]) -> Filter {
    let pinned = inputs(all).flat_map(|inputs| &inputs.pinned).map(|(_, path)| path.clone());
    let mut filter = project.filter.clone();
    filter.deployed = read_by(all).chain(pinned).collect();
    filter
}

/// Those of some changed paths that no generator matches either.
pub(crate) fn unmatched(mut unread: Vec<PathBuf>, all: &[Reached]) -> Vec<PathBuf> {
    for side in all.iter().flat_map(Reached::sides) {
        unread.retain(|path| !side.apps.values().any(|app| app.inputs.matches_pattern(path, side.snapshot().view())));
    }
    unread
}
