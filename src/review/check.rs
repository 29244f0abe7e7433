//! `check`: every finding of the targets in question, each once.

mod idle;
mod novelty;
mod redirected;
mod retired;

use std::collections::BTreeSet;
use std::path::PathBuf;

use foldhash::HashSet;

use super::causes::{self, Cause};
use super::{acceptances, plan};
use crate::diagnostic::{Diagnostic, Report, Result, code};
use crate::session::checkout::Base;
use crate::session::{self, Reach, Request, Revisions, Selected, Selection, Workspace, select};
use crate::targets::root::strays;
use crate::targets::{Status, TargetId};
use crate::util::{Sides, parallel};

#[derive(Default)]
pub(crate) struct Checked {
    pub(crate) targets: Vec<CheckedTarget>,
    /// Errors come last, where a terminal leaves them in sight.
    pub(crate) findings: Vec<Cause>,
    /// Those that the other revision has too, if only new ones are wanted.
    pub(crate) known: Vec<Cause>,
    /// The targets that the change touches, and that stop as they did at the other revision.
    pub(crate) unchecked: BTreeSet<String>,
    /// What the change accepts, and what it does to the settings of its own review.
    pub(crate) remarks: Vec<Report>,
    /// The kinds for which there was no schema.
    pub(crate) unvalidated: BTreeSet<String>,
    /// The changed files that nothing reads.
    pub(crate) unread: Vec<PathBuf>,
    /// Where the readers of a file were looked for, if no repository told where they could be.
    pub(crate) guessed_tree: Option<PathBuf>,
    pub(crate) base: Option<Base>,
    pub(crate) fails: bool,
}

pub(crate) struct CheckedTarget {
    pub(crate) id: TargetId,
    pub(crate) name: String,
    pub(crate) status: Status,
    /// Why all or a part of it was not looked at, whether or not that is accepted.
    pub(crate) skipped_for: Option<Report>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Novelty {
    All,
    /// Only the findings that the other revision lacks.
    NewOnly,
}

/// `paths` are files and folders, as the user typed them.
pub(crate) fn check(revisions: &Revisions, paths: &[PathBuf], novelty: Novelty) -> Result<Checked> {
    let workspace = &*revisions.new;
    let here = [PathBuf::from(".")];
    let starts_here = paths.is_empty() && revisions.change.is_none() && workspace.settings.roots.is_some();
    let named = if starts_here { &here } else { paths };
    let mut selection = select(revisions, Request { named, ..Request::default() })?;
    retired::add(revisions, &mut selection)?;
    add_users_of_changed_crds(revisions, &mut selection)?;

    workspace.snapshot.policy.ignores.start_run();
    let mut checked = check_side(revisions, workspace, &selection)?;
    if revisions.change.is_none() && holds_whole_repository(workspace, named) {
        finish_whole_run(workspace, &mut checked)?;
    }
    if novelty == Novelty::NewOnly {
        leave_out_known(revisions, &selection, &mut checked)?;
    }
    add_hazards(revisions, &selection, &mut checked)?;
    let policy = &workspace.snapshot.policy;
    checked.fails |= checked.findings.iter().any(|finding| policy.fails_on(&finding.report));
    checked.remarks = acceptances::of_change(revisions, &selection.unread)?;
    checked.base.clone_from(&revisions.base);
    checked.unread = selection.unread;
    checked.guessed_tree = selection.guessed_tree;
    Ok(checked)
}

/// The findings of all that is under the working directory, and the hazards of the change, if there is one.
pub(crate) fn check_with_hazards(revisions: &Revisions) -> Result<(Checked, Vec<Cause>)> {
    let workspace = &*revisions.new;
    let present = Revisions::of(revisions.new.clone());
    workspace.snapshot.policy.ignores.start_run();
    let find_across_apps = || workspace.clusters.keys().for_each(|it| drop(session::cluster_findings(workspace, it)));
    let mut of_change = Checked::default();
    let select_and_plan = || {
        if !revisions.changed().is_empty() {
            add_hazards(revisions, &select(revisions, Request::default())?, &mut of_change)?;
        }
        select(&present, Request::default())
    };
    // After an edit these two take most of the time. The workspace keeps what the first finds.
    let ((), everything) = parallel::join(true, find_across_apps, select_and_plan);
    let mut checked = check_side(&present, workspace, &everything?)?;
    if !checked.targets.is_empty() && holds_whole_repository(workspace, &[PathBuf::from(".")]) {
        finish_whole_run(workspace, &mut checked)?;
    }
    Ok((checked, of_change.findings))
}

/// What the change does to the cluster is new, whatever the other revision has.
fn add_hazards(revisions: &Revisions, selection: &Selection, checked: &mut Checked) -> Result<()> {
    let Some(old) = &revisions.old else { return Ok(()) };
    let workspace = &*revisions.new;
    let roots = plan::of_selected_roots(Sides { old, new: workspace }, selection)?;
    let mut reports = Vec::new();
    for (id, mut plan) in plan::of_change(revisions, selection, roots)? {
        // The rules have found these already, each under its own code.
        plan.hazards.retain(|hazard| ![code::REFUSED_OBJECT, code::REFUSED_LATER].map(Some).contains(&hazard.code));
        for report in workspace.snapshot_of(&id).reports(plan.hazards, &workspace.name_for_ignores(&id)) {
            reports.push((Some(workspace.name_of(&id)), report));
        }
    }
    checked.findings.extend(causes::group(reports));
    checked.findings.sort_by_key(|finding| finding.report.level());
    Ok(())
}

/// An object that has no CRD in its own root or cluster is held to one from elsewhere in the repository. So an edit of
/// that CRD reaches it, though its target reads no changed file.
fn add_users_of_changed_crds(revisions: &Revisions, selection: &mut Selection) -> Result<()> {
    let Some(old) = &revisions.old else { return Ok(()) };
    let workspaces = Sides { old, new: &*revisions.new };
    let mut roots = selection.new_targets();
    roots.retain(|id| id.folder().is_some());
    let kinds = session::changed_crd_kinds(workspaces, revisions.changed(), &roots)?;
    if kinds.is_empty() {
        return Ok(());
    }
    let present = Revisions::of(revisions.new.clone());
    let everything = select(&present, Request { within: &selection.trees, ..Request::default() })?;
    let mut others = everything.new_targets();
    others.retain(|id| !selection.targets.contains_key(*id));
    for id in session::users_of_kinds(workspaces.new, &others, &kinds)? {
        let is_in = Sides { old: old.has(id), new: true };
        selection.targets.insert(id.clone(), Selected { reach: Reach::Direct, is_in });
    }
    Ok(())
}

/// Checks the selected targets in one of the two states.
fn check_side(revisions: &Revisions, workspace: &Workspace, selection: &Selection) -> Result<Checked> {
    let is_new = std::ptr::eq(workspace, &*revisions.new);
    let targets = if is_new { selection.new_targets() } else { selection.old_targets() };
    let mut checked = Checked::default();
    let mut reports: Vec<(Option<String>, Report)> = Vec::new();
    let mut stopping = HashSet::default();
    for (&id, verdict) in targets.iter().zip(session::judge(workspace, &targets, &selection.trees)?) {
        let name = workspace.name_of(id);
        for report in verdict.reports {
            if verdict.status != Status::Rendered || report.diagnostic().code == Some(code::SKIPPED_APP) {
                stopping.insert(report.cause());
            }
            reports.push((Some(name.clone()), report));
        }
        checked.unvalidated.extend(verdict.unvalidated);
        let target = CheckedTarget { id: id.clone(), name, status: verdict.status, skipped_for: verdict.skipped_for };
        checked.targets.push(target);
    }
    // What a change takes from one app may be missed in another.
    let wants_all_apps = revisions.change.is_some() && workspace.settings.apps.is_empty();
    for cluster in selection.clusters() {
        for (id, found) in session::cluster_findings(workspace, cluster) {
            if wants_all_apps || selection.targets.contains_key(&id) {
                let name = workspace.name_of(&id);
                reports.extend(found.into_iter().map(|report| (Some(name.clone()), report)));
            }
        }
    }
    let strays = if is_new { &selection.strays.new } else { &selection.strays.old };
    let strays = strays.iter().filter_map(|path| strays::finding(&workspace.snapshot.loader, path)).collect();
    reports.extend(workspace.snapshot.reports(strays, "").into_iter().map(|report| (None, report)));
    let of_policies = session::rulebooks::faults_of_given(&workspace.snapshot)?;
    reports.extend(workspace.snapshot.reports(of_policies, "").into_iter().map(|report| (None, report)));

    checked.findings = causes::group(reports);
    for finding in &mut checked.findings {
        finding.stops = stopping.contains(&finding.report.cause());
    }
    checked.findings.sort_by_key(|finding| finding.report.level());
    Ok(checked)
}

fn holds_whole_repository(workspace: &Workspace, named: &[PathBuf]) -> bool {
    let top = workspace.settings.file.with_file_name("");
    named.iter().any(|path| top.starts_with(workspace.view().absolute(path)))
}

/// Only a run over everything can tell that a setting matches nothing.
fn finish_whole_run(workspace: &Workspace, checked: &mut Checked) -> Result<()> {
    if checked.targets.is_empty() {
        let error = Diagnostic::error("there is nothing to check: no root or cluster is left");
        return Err(error.hint("check `roots` and `exclude` in krender.toml, and `--include` and `--exclude`"));
    }
    if workspace.settings.is_narrowed() {
        return Ok(());
    }
    let mut findings = idle::root_globs(workspace)?;
    // What stopped may well have had the findings that seem to be gone.
    if checked.findings.iter().all(|finding| !finding.stops) {
        findings.extend(idle::acceptances(workspace));
    }
    let reports = workspace.snapshot.reports(findings, "");
    checked.findings.splice(0..0, causes::group(reports.into_iter().map(|report| (None::<&str>, report))));
    checked.findings.sort_by_key(|finding| finding.report.level());
    Ok(())
}

fn leave_out_known(revisions: &Revisions, selection: &Selection, checked: &mut Checked) -> Result<()> {
    let Some(old) = &revisions.old else {
        return Err(Diagnostic::error("`--new-only` needs another revision").hint("pass `--since REV` or `--staged`"));
    };
    let before = check_side(revisions, old, selection)?;
    let findings = std::mem::take(&mut checked.findings);
    (checked.known, checked.findings) = novelty::partition(findings, &before.findings, revisions.changed());
    redirected::add(Sides { old, new: &revisions.new }, selection, &mut checked.findings);

    // What stopped a target before keeps the change to it from being checked now, so that is never left out.
    let touched = selection.targets.iter().filter(|(_, selected)| selected.reach == Reach::Direct);
    let touched: HashSet<String> = touched.map(|(id, _)| revisions.new.name_of(id)).collect();
    for finding in checked.known.iter().filter(|finding| finding.stops) {
        for name in finding.roots.iter().filter(|name| touched.contains(*name)) {
            checked.unchecked.insert(name.clone());
            checked.fails |= revisions.new.snapshot.policy.fails_on(&finding.report);
        }
    }
    Ok(())
}
