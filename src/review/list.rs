//! `list`: the roots of some trees, or those that a change reaches.

use std::path::PathBuf;

use crate::diagnostic::Result;
use crate::kustomize::Snapshot;
use crate::project::checkout::{Change, Checkout};
use crate::project::{self, Filter, Query, Target, select};
use crate::system::git::Repository;

/// With `files` or a change, only the roots that read one of them, and the changed paths that none reads.
pub(crate) fn list(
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
    let named: Vec<PathBuf> = files.iter().flat_map(|file| project::meanings(snapshot.view(), file)).collect();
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
