//! `list`: the roots and apps of some trees, or those that a change reaches.

use std::path::PathBuf;

use crate::diagnostic::Result;
use crate::session::{Request, Revisions, select};
use crate::targets::TargetId;

pub(crate) struct Listed {
    pub(crate) names: Vec<String>,
    /// The changed files that no target reads.
    pub(crate) unread: Vec<PathBuf>,
}

/// With `files` or a change, only the targets that read one of them.
pub(crate) fn list(revisions: &Revisions, trees: &[PathBuf], files: &[PathBuf]) -> Result<Listed> {
    let workspace = &revisions.new;
    // Half a list is worse than none.
    workspace.require_entries()?;
    let selection = select(revisions, Request { touched: files, within: trees, ..Request::default() })?;
    let targets = selection.new_targets();
    let roots = targets.iter().filter(|id| id.folder().is_some());
    let mut names = Vec::from_iter(roots.map(|id| workspace.name_of(id)));
    for cluster in selection.clusters() {
        let apps = targets.iter().filter(|id| matches!(id, TargetId::App(own, _) if own == cluster));
        let mut apps = Vec::from_iter(apps.map(|id| workspace.name_of(id)));
        apps.sort();
        // Where a change reaches only the entry, or only removes an app, the cluster stands for that.
        if apps.is_empty() {
            names.push(cluster.to_string());
        }
        names.extend(apps);
    }
    Ok(Listed { names, unread: selection.unread })
}
