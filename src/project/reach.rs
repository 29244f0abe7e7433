//! Which kustomizations a set of changed paths reaches.

use std::collections::BTreeSet;
use std::ops::Bound;
use std::path::{Path, PathBuf};

use super::inputs::{self, Input};
use crate::diagnostic::Result;
use crate::kustomize::engine::Session;
use crate::kustomize::engine::plan::{Link, Plan};
use crate::kustomize::load::clean;

/// Absolute paths, each of which stands for all that is under it.
#[derive(Default)]
pub(crate) struct Paths(BTreeSet<PathBuf>);

impl Paths {
    /// Whether `path` is one of these, lies under one, or holds one.
    pub(crate) fn touches(&self, path: &Path) -> bool {
        let next = self.0.range::<Path, _>((Bound::Included(path), Bound::Unbounded)).next();
        next.is_some_and(|next| next.starts_with(path)) || self.covers(path)
    }

    /// Whether `path` is one of these, or lies under one.
    pub(crate) fn covers(&self, path: &Path) -> bool {
        path.ancestors().any(|folder| self.0.contains(folder))
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &PathBuf> {
        self.0.iter()
    }
}

impl FromIterator<PathBuf> for Paths {
    fn from_iter<T: IntoIterator<Item = PathBuf>>(paths: T) -> Self {
        Paths(paths.into_iter().collect())
    }
}

/// What a path that the user typed may mean: the file, and if that is a link, what it leads to. It need not exist.
pub(crate) fn meanings(session: &Session, typed: &Path) -> Result<Vec<PathBuf>> {
    let here = session.loader.root(Path::new("."))?;
    let path = clean(&here.join(typed));
    let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else { return Ok(vec![path]) };
    let parent = inputs::route(parent, &here).pop().unwrap_or_default();
    Ok(inputs::route(&parent.join(name), &parent))
}

/// For each unit of an outline, whether it or anything that it includes reads a changed path.
pub(crate) fn reached(session: &Session, outline: &Plan, inputs: &[Vec<Input>], changed: &Paths) -> Vec<bool> {
    let mut crds = session.options.crds.iter().flat_map(|path| meanings(session, path).unwrap_or_default());
    if crds.any(|path| changed.touches(&path)) {
        return vec![true; inputs.len()];
    }
    let mut includers = vec![Vec::new(); inputs.len()];
    for (id, unit) in outline.units.iter().enumerate() {
        unit.links().filter_map(Link::unit).for_each(|included| includers[included].push(id));
    }
    let mut is_reached = vec![false; inputs.len()];
    let mut pending: Vec<usize> =
        (0..inputs.len()).filter(|&id| inputs[id].iter().any(|input| changed.touches(&input.path))).collect();
    while let Some(id) = pending.pop() {
        if !std::mem::replace(&mut is_reached[id], true) {
            pending.extend(&includers[id]);
        }
    }
    is_reached
}
