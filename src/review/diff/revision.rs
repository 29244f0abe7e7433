//! Rendering the roots that a change reaches, as they were and as they are.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::links::{self, Suspect};
use super::{Diff, Root, Status};
use crate::diagnostic::{Result, code};
use crate::kustomize::Snapshot;
use crate::review::compare::{Rules, compare};
use crate::session::checkout::Change;
use crate::session::{Query, Renderer, Target, is_kustomization, select};

/// Compares two snapshots, which differ only in the query's change.
pub(super) fn compare_roots([old, new]: [&Snapshot; 2], query: Query, rules: Rules) -> Result<Diff> {
    let (targets, unread) = reached([old, new], query)?;
    let before = Renderer::new(old, &targets)?;
    let roots = Renderer::new(new, &targets)?.each(|index, after| {
        let target = &targets[index];
        let after = if target.exists(new.view()) { after.map(Some) } else { Ok(None) };
        let before = if target.exists(old.view()) { before.output(index).map(Some) } else { Ok(None) };
        let status = match (&before, &after) {
            (Err(_), Err(error)) => Status::StillBroken(new.report(error.clone())),
            (_, Err(error)) => Status::Broken(new.report(error.clone())),
            (Err(error), _) => Status::WasBroken(old.report(error.clone())),
            (Ok(None), _) => Status::Added,
            (_, Ok(None)) => Status::Removed,
            _ => Status::Compared,
        };
        let changes = match (&before, &after) {
            (Ok(before), Ok(after)) => compare(before.as_ref(), after.as_ref(), rules)?,
            _ => Vec::new(),
        };
        let suspect = match (&before, &after) {
            (Ok(before), Ok(Some(after))) if new.policy.wants(code::BROKEN_REFERENCE) => {
                Suspect::new(before.as_ref().map_or(&[], |before| &before.resources), &after.resources, &changes)?
            }
            _ => Suspect::default(),
        };
        let findings = after.ok().flatten().map(|after| after.reports).unwrap_or_default();
        Ok((Root::new(target.name.clone(), status, changes, findings), suspect))
    });
    let (mut roots, suspects): (Vec<Root>, Vec<Suspect>) = roots.into_iter().collect::<Result<_>>()?;
    for (root, hazards) in roots.iter_mut().zip(links::hazards(&suspects)) {
        root.hazards = hazards;
    }
    Ok(Diff { roots, unread })
}

/// The targets of either side that the change reaches, and the changed paths that neither side reads.
fn reached([old, new]: [&Snapshot; 2], query: Query) -> Result<(Vec<Target>, Vec<PathBuf>)> {
    let nothing = Change::default();
    let changed = &query.change.unwrap_or(&nothing).paths;
    if query.filter.is_closed {
        return Ok((Vec::new(), changed.iter().filter(|path| !query.filter.deployed.touches(path)).cloned().collect()));
    }
    // A folder that the change deletes may be named too.
    let is_deleted = |tree: &PathBuf| !new.view().exists(tree) && old.view().is_folder(tree);
    let present: Vec<PathBuf> = query.trees.iter().filter(|tree| !is_deleted(tree)).cloned().collect();
    let now = select(new, Query { trees: &present, ..query })?;

    // A kustomization that reads no changed path today read the same files then, so only these can differ.
    let edited = changed.iter().filter(|path| is_kustomization(path)).filter_map(|path| path.parent());
    let folders: BTreeSet<&Path> = now.reached_folders().chain(edited).collect();
    let folders: Vec<PathBuf> = folders.into_iter().map(Path::to_owned).collect();
    let then = select(old, Query { among: Some(&folders), ..query })?;

    let unread_then: BTreeSet<PathBuf> = then.unread(changed).into_iter().collect();
    let unread = now.unread(changed).into_iter().filter(|path| unread_then.contains(path)).collect();
    let targets: BTreeSet<&Target> = now.targets.iter().chain(&then.targets).collect();
    Ok((targets.into_iter().cloned().collect(), unread))
}
