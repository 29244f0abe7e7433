//! `diff`: what a change does to the rendered objects, or how two overlays, apps or clusters differ.

mod fates;
mod links;
mod model;
mod moves;
mod origins;
mod pinned;
mod promotion;
mod suspect;
mod target;

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
pub(crate) use model::{AppPlace, Diff, Status, TargetDiff};
pub(crate) use origins::{EditOrigin, OriginFinder};

use super::compare::{Comparing, Pairing, compare};
use super::{acceptances, plan};
use crate::diagnostic::{Diagnostic, Result, code};
use crate::kustomize::Snapshot;
use crate::session::{Reach, Renderer, Request, Revisions, Selection, Workspace, render_one, select};
use crate::targets::TargetId;
use crate::util::paths::with_slashes;
use crate::util::{Sides, parallel};
use target::Compared;

/// `within` holds the folders that the user named.
pub(crate) fn of_change(revisions: &Revisions, within: &[PathBuf], shows_secrets: bool) -> Result<Diff> {
    let Some(old) = &revisions.old else {
        return Err(Diagnostic::error("there is nothing to compare with").hint("pass `--base REV`"));
    };
    let workspaces = Sides { old, new: &*revisions.new };
    let comparing = Comparing { shows_secrets, pairing: Pairing::Revisions };
    require_one_repository(revisions, within)?;
    let selection = select(revisions, Request { within, ..Request::default() })?;

    let mut all = compare_targets(workspaces, &selection, comparing)?;
    moves::find(workspaces, &mut all, comparing)?;
    let roots = all.iter_mut().filter_map(|(id, it)| Some((id.folder()?.clone(), it.root_plan.take()?))).collect();
    fates::add(workspaces, &plan::of_change(revisions, &selection, roots)?, &mut all);
    if workspaces.new.snapshot.policy.wants(code::BROKEN_REFERENCE) {
        for (id, hazard) in links::broken(workspaces, &selection, &all) {
            // An app that the change does not reach may have a hazard all the same.
            all.entry(id).or_insert_with_key(|id| Compared::untouched(workspaces.new, id)).hazards.push(hazard);
        }
    }
    for (id, hazard) in pinned::edits(workspaces.new, revisions.changed()) {
        all.entry(id).or_insert_with_key(|id| Compared::untouched(workspaces.new, id)).hazards.push(hazard);
    }

    let mut targets = Vec::new();
    for (id, compared) in all {
        let target = compared.finish(workspaces.new.snapshot_of(&id), &workspaces.new.name_for_ignores(&id));
        // An entry that apps cover, or that has not changed, is not worth a line.
        if !matches!(id, TargetId::Entry(_)) || target.differs() || !target.hazards.is_empty() {
            targets.push(target);
        }
    }
    let remarks = acceptances::of_change(revisions, &selection.unread)?;
    let diff = Diff {
        targets,
        unread: selection.unread,
        remarks,
        base: revisions.base.clone(),
        sources: workspaces.map(|workspace| workspace.snapshot.loader.sources.clone()),
        changed: revisions.changed().clone(),
    };
    Ok(masked(diff, &workspaces.new.snapshot, comparing))
}

pub(crate) fn of_overlays(snapshot: &Snapshot, folders: Sides<&Path>, shows_secrets: bool) -> Result<Diff> {
    let comparing = Comparing { shows_secrets, pairing: Pairing::Overlays };
    let old = render_one(snapshot, folders.old)?;
    let new = render_one(snapshot, folders.new)?;
    let mut target = TargetDiff::new(format!("{} -> {}", with_slashes(folders.old), with_slashes(folders.new)), None);
    target.changes = compare(Sides { old: Some(&old), new: Some(&new) }, comparing)?;
    target.findings = [old.reports, new.reports].concat();
    Ok(masked(Diff::within(&snapshot.loader.sources, vec![target]), snapshot, comparing))
}

/// Each word names a cluster, an app, or the values file of an environment.
pub(crate) fn of_promotion(workspace: &Workspace, words: Sides<&str>, shows_secrets: bool) -> Result<Diff> {
    let comparing = Comparing { shows_secrets, pairing: Pairing::Overlays };
    let targets = promotion::targets(workspace, words, comparing)?;
    Ok(masked(Diff::within(&workspace.snapshot.loader.sources, targets), &workspace.snapshot, comparing))
}

fn require_one_repository(revisions: &Revisions, folders: &[PathBuf]) -> Result<()> {
    let Some(repository) = &revisions.repository else { return Ok(()) };
    for folder in folders.iter().map(|folder| revisions.new.view().destination(folder)) {
        if !folder.starts_with(&repository.top) {
            let message = format!("`{}` is not in the repository `{}`", folder.display(), repository.top.display());
            return Err(Diagnostic::error(message).hint("compare one repository at a time"));
        }
    }
    Ok(())
}

fn compare_targets(
    workspaces: Sides<&Workspace>,
    selection: &Selection,
    comparing: Comparing,
) -> Result<IndexMap<TargetId, Compared>> {
    let old = Renderer::new(workspaces.old, selection.targets.keys())?;
    let new = Renderer::new(workspaces.new, selection.targets.keys())?;
    let targets = Vec::from_iter(&selection.targets);
    let compared =
        parallel::map(&targets, true, |(id, _)| target::compare_one(Sides { old: &old, new: &new }, id, comparing));
    let mut all = IndexMap::new();
    for ((id, selected), compared) in targets.into_iter().zip(compared) {
        let compared = compared?;
        // An edit of the settings is not to blame for a target that could not be rendered before it either.
        if selected.reach == Reach::Direct || !compared.stops_on_both_sides {
            all.insert(id.clone(), compared);
        }
    }
    Ok(all)
}

/// Masking comes last, since any target may bring a secret to light.
fn masked(mut diff: Diff, snapshot: &Snapshot, comparing: Comparing) -> Diff {
    if !comparing.shows_secrets {
        let finder = snapshot.sources().secrets.finder();
        for change in diff.targets.iter_mut().flat_map(|target| &mut target.changes) {
            change.mask(&finder);
        }
    }
    diff
}
