//! Which kustomizations a set of changed paths reaches.

use std::path::{Path, PathBuf};

use super::survey::Survey;
use crate::kube::crd_files;
use crate::kustomize::Snapshot;
use crate::kustomize::engine::plan::Link;
use crate::system::files::View;
use crate::util::paths::Paths;

/// What a path that the user typed may mean: the file, and if that is a link, what it leads to. It need not exist.
pub(crate) fn meanings(view: &View, typed: &Path) -> Vec<PathBuf> {
    let path = view.absolute(typed);
    let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else { return vec![path] };
    let parent = view.destination(parent);
    view.route(&parent.join(name), &parent)
}

/// What has a bearing on every root.
pub(super) fn read_by_all(snapshot: &Snapshot) -> Paths {
    let view = snapshot.view();
    let crds = snapshot.options.crds.iter().filter_map(|given| crd_files::on_disk(given));
    crds.chain(snapshot.options.config_file.clone())
        .flat_map(|path| view.route(&view.absolute(&path), Path::new("")))
        .collect()
}

/// For each unit of a survey, whether it or anything that it includes reads a changed path.
pub(super) fn reached(snapshot: &Snapshot, survey: &Survey, changed: &Paths) -> Vec<bool> {
    let (outline, inputs) = (&survey.outline, survey.inputs());
    if read_by_all(snapshot).iter().any(|path| changed.touches(path)) {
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
