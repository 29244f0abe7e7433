//! Which kustomizations a set of changed paths reaches.

use std::path::{Path, PathBuf};

use super::survey::Survey;
use crate::kustomize::Snapshot;
use crate::kustomize::engine::plan::Link;
use crate::system::files::View;
use crate::system::git::Unseen;
use crate::util::paths::Paths;

#[derive(Default)]
pub(crate) struct Change {
    pub(crate) paths: Paths,
    pub(crate) unseen: Vec<Unseen>,
}

impl Change {
    /// A change, if there is one, and some more paths that count as changed.
    pub(crate) fn with(change: Option<&Change>, mut paths: Vec<PathBuf>) -> Change {
        let mut unseen = Vec::new();
        if let Some(change) = change {
            paths.extend(change.paths.iter().cloned());
            unseen.clone_from(&change.unseen);
        }
        Change { paths: paths.into_iter().collect(), unseen }
    }
}

/// What a path that the user typed may mean: the file, and if that is a link, what it leads to. It need not exist.
pub(crate) fn meanings(view: &View, typed: &Path) -> Vec<PathBuf> {
    let path = view.place(typed);
    match path.parent() {
        Some(parent) => view.route(&path, parent),
        None => vec![path],
    }
}

/// For each unit of a survey, whether it or anything that it includes reads a changed path.
pub(super) fn reached(survey: &Survey, changed: &Paths) -> Vec<bool> {
    let inputs = survey.inputs();
    let mut includers = vec![Vec::new(); inputs.len()];
    for (id, unit) in survey.outline.units.iter().enumerate() {
        for included in unit.links().filter_map(Link::unit) {
            includers[included].push(id);
        }
    }
    let mut is_reached = vec![false; inputs.len()];
    let reads_change = |&id: &usize| inputs[id].iter().any(|input| changed.touches(&input.path));
    let mut pending = Vec::from_iter((0..inputs.len()).filter(reads_change));
    while let Some(id) = pending.pop() {
        if !is_reached[id] {
            is_reached[id] = true;
            pending.extend(&includers[id]);
        }
    }
    is_reached
}

/// Those of some roots whose build may be another once the paths have changed.
pub(crate) fn touched_among<'a>(snapshot: &Snapshot, folders: &'a [PathBuf], changed: &Paths) -> Vec<&'a PathBuf> {
    if changed.is_empty() {
        return Vec::new();
    }
    let survey = Survey::new(&snapshot.loader, folders);
    let is_reached = reached(&survey, changed);
    let mut touched = Vec::new();
    for (folder, unit) in folders.iter().zip(&survey.outline.roots) {
        if changed.covers(folder) || unit.as_ref().ok().is_none_or(|&id| is_reached[id]) {
            touched.push(folder);
        }
    }
    touched
}
