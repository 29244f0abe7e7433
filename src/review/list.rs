//! `list`: the roots and apps of some trees, or those that a change reaches.

use std::path::PathBuf;

use crate::diagnostic::Result;
use crate::kustomize::Snapshot;
use crate::session::checkout::{Change, Checkout};
use crate::session::clusters::{self, AppQuery, name_of};
use crate::session::{self, Filter, Project, Query, Target, select};
use crate::system::git::Repository;

/// With `files` or a change, only the targets that read one of them, and the changed paths that none reads.
pub(crate) fn list(
    snapshot: &Snapshot,
    project: &Project,
    trees: &[PathBuf],
    files: &[PathBuf],
) -> Result<(Vec<String>, Vec<PathBuf>)> {
    let (checkout, here) = (&project.checkout, [PathBuf::from(".")]);
    let old = checkout
        .change
        .as_ref()
        .filter(|_| !project.clusters.is_empty())
        .map(|_| checkout.before(snapshot.view(), &snapshot.options));
    let old = old.transpose()?.map(|view| snapshot.beside(view, snapshot.policy.without_checks()));
    let is_plain = trees.is_empty() && files.is_empty() && old.is_none() && !project.filter.is_closed;
    let query = AppQuery { before: old.as_ref(), named: files, within: if is_plain { &here } else { trees } };
    let reached = clusters::reach(snapshot, project, query, false)?;
    let (targets, unread) = roots(snapshot, checkout, trees, files, &clusters::filter_beside(project, &reached))?;
    let mut names = Vec::from_iter(targets.into_iter().map(|target| target.name));
    for reached in &reached {
        // Half a list is worse than none.
        if let Some(error) = reached.now.apps.values().next().and_then(|entry| entry.error()) {
            return Err(error.clone());
        }
        let mut apps =
            Vec::from_iter(reached.apps().filter(|app| !app.id.is_entry()).map(|app| name_of(&reached.now, &app.id)));
        apps.sort();
        // Where a change reaches only the entry, or only removes an app, the cluster stands for that.
        let is_rest = apps.is_empty() && !reached.ids.is_empty();
        names.extend(apps.into_iter().chain(is_rest.then(|| reached.now.cluster().name.clone())));
    }
    Ok((names, clusters::unmatched(unread, &reached)))
}

fn roots(
    snapshot: &Snapshot,
    checkout: &Checkout,
    trees: &[PathBuf],
    files: &[PathBuf],
    filter: &Filter,
) -> Result<(Vec<Target>, Vec<PathBuf>)> {
    let here = [PathBuf::from(".")];
    if files.is_empty() && checkout.change.is_none() {
        return Ok((
            select(snapshot, Query::of(if trees.is_empty() { &here } else { trees }, filter))?.targets,
            Vec::new(),
        ));
    }
    let named: Vec<PathBuf> = files.iter().flat_map(|file| session::meanings(snapshot.view(), file)).collect();
    let repositories = named.iter().filter_map(|path| Repository::around(path)).chain(checkout.repository.clone());
    let mut around: Vec<PathBuf> =
        repositories.map(|it| it.top).filter(|top| snapshot.view().admit(top).is_ok()).collect();
    around.sort();
    around.dedup();
    let change = Change::with(checkout.change.as_ref(), named);
    let searched = [trees, &around].into_iter().find(|trees| !trees.is_empty()).unwrap_or(&here);
    let query = Query { are_named: !trees.is_empty(), change: Some(&change), ..Query::of(searched, filter) };
    let selection = select(snapshot, query)?;
    Ok((selection.targets.clone(), selection.unread(&change.paths)))
}
