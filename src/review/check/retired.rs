//! A folder that an app used to render, and that none does now, has become a root. `diff` has no use for it, since
//! nothing applies it, but the next whole `check` will build it.

use std::path::PathBuf;

use crate::diagnostic::Result;
use crate::session::{Reach, Request, Revisions, Selected, Selection, Workspace, select};
use crate::util::Sides;
use crate::util::paths::Paths;

/// Adds those that the change edits too.
pub(super) fn add(revisions: &Revisions, selection: &mut Selection) -> Result<()> {
    let Some(old) = &revisions.old else { return Ok(()) };
    if !has_retired_any(Sides { old, new: &revisions.new }) {
        return Ok(());
    }
    let changed = Vec::from_iter(revisions.changed().iter().cloned());
    let readers = select(&Revisions::of(revisions.new.clone()), Request { touched: &changed, ..Request::default() })?;
    for (id, selected) in readers.targets {
        if id.folder().is_some() && selected.reach == Reach::Direct {
            selection.targets.entry(id).or_insert(Selected { is_in: Sides { old: false, new: true }, ..selected });
        }
    }
    Ok(())
}

fn has_retired_any(workspaces: Sides<&Workspace>) -> bool {
    let read = workspaces.map(read_by_clusters);
    let is_retired =
        |path: &PathBuf| !read.new.iter().any(|now| now.covers(path)) && workspaces.new.view().exists(path);
    let mut changed = read.old.iter().filter(|then| !read.new.iter().any(|now| std::ptr::eq(**then, *now)));
    changed.any(|then| then.iter().any(is_retired))
}

fn read_by_clusters(workspace: &Workspace) -> Vec<&Paths> {
    workspace.clusters.values().map(|cluster| cluster.installation.expansion.read()).collect()
}
