//! `diff`: what a change does to the rendered resources, or how two overlays differ.

mod apps;
mod links;
pub(crate) mod noise;
mod revision;
pub(crate) mod sections;

use std::path::{Path, PathBuf};

use super::compare::{Action, Change, Hazard, Rules, compare};
use crate::diagnostic::ignore::Occasion;
use crate::diagnostic::secrets::MASK;
use crate::diagnostic::{Report, Result, Subject, code};
use crate::kustomize::Snapshot;
use crate::session::clusters::{self, AppQuery};
use crate::session::{Project, Query, render_one};

#[derive(Default)]
pub(crate) struct Diff {
    pub(crate) roots: Vec<Root>,
    /// The changed files that no root reads, or read before.
    pub(crate) unread: Vec<std::path::PathBuf>,
}

/// What becomes of one root.
pub(crate) struct Root {
    pub(crate) name: String,
    pub(crate) status: Status,
    pub(crate) changes: Vec<Change>,
    /// What a reviewer must not miss.
    pub(crate) hazards: Vec<Hazard>,
    /// Of the new side.
    pub(crate) findings: Vec<Report>,
    /// Present if it is an app, or a cluster's entry.
    pub(crate) app: Option<AppPlace>,
}

pub(crate) struct AppPlace {
    pub(crate) cluster: String,
    /// Empty for the entry.
    pub(crate) id: String,
    /// Empty for the cluster that runs the controller.
    pub(crate) destination: String,
}

pub(crate) enum Status {
    Compared,
    Added,
    Removed,
    /// It built before, or is new.
    Broken(Report),
    StillBroken(Report),
    /// It failed before, with this error, so there is nothing to compare with.
    WasBroken(Report),
    /// An app that cannot be rendered here, on one side or on both.
    Skipped(Report),
}

impl Root {
    pub(crate) fn differs(&self) -> bool {
        !self.changes.is_empty() || !matches!(self.status, Status::Compared)
    }

    pub(crate) fn error(&self) -> Option<&Report> {
        match &self.status {
            Status::Broken(error) | Status::StillBroken(error) => Some(error),
            _ => None,
        }
    }

    pub(crate) fn count(&self, action: Action) -> usize {
        self.changes.iter().filter(|change| change.action == action).count()
    }

    /// What is special about the root as a whole.
    pub(crate) fn remark(&self) -> Option<&'static str> {
        match self.status {
            Status::Compared => None,
            Status::Added => Some(if self.app.is_some() { "new app" } else { "new root" }),
            Status::Removed => Some(if self.app.is_some() { "app removed" } else { "root removed" }),
            Status::Skipped(_) => Some("skipped"),
            Status::Broken(_) => Some("fails now"),
            Status::StillBroken(_) => Some("still fails"),
            Status::WasBroken(_) => Some("failed before"),
        }
    }

    fn new(name: String, status: Status, changes: Vec<Change>, findings: Vec<Report>) -> Self {
        Root { name, status, changes, hazards: Vec::new(), findings, app: None }
    }

    fn own_hazard(&self) -> Option<Hazard> {
        let (code, lead, error) = match &self.status {
            Status::Broken(error) => (code::BROKEN_ROOT, "this change breaks the build", error),
            Status::StillBroken(error) => (code::NOT_COMPARED, "the build still fails", error),
            Status::WasBroken(error) => (code::NOT_COMPARED, "nothing to compare with", error),
            Status::Skipped(reason) => (code::SKIPPED_APP, "not compared", reason),
            _ => return None,
        };
        Some(Hazard { code, message: format!("{lead}: {}", error.message()) })
    }
}

impl Diff {
    /// Masks secrets and gathers the hazards. It comes last, since any root may bring a secret to light.
    fn finish(mut self, snapshot: &Snapshot, rules: Rules) -> Self {
        let finder = snapshot.sources().secrets.finder();
        for root in &mut self.roots {
            let ignores = &snapshot.policy.ignores;
            let name = root
                .app
                .as_ref()
                .map_or_else(|| ignores.name_of(&snapshot.view().absolute(root.name.as_ref())), |_| root.name.clone());
            let is_wanted = |hazard: &Hazard, subject: Option<&Subject>| {
                snapshot.policy.wants(hazard.code)
                    && !ignores.cover(&Occasion { code: hazard.code, places: Vec::new(), root: &name, subject })
            };
            let of_root = std::mem::take(&mut root.hazards);
            root.hazards.extend(root.own_hazard().filter(|it| is_wanted(it, None)));
            for Change { id, hazards, .. } in &mut root.changes {
                let [kind, namespace, name] = [&id.kind, &id.namespace, &id.name].map(ToString::to_string);
                let subject = Subject { kind, namespace, name, field: String::new() };
                root.hazards.extend(hazards.drain(..).filter(|it| is_wanted(it, Some(&subject))));
            }
            root.hazards.extend(of_root.into_iter().filter(|it| is_wanted(it, None)));
            if !rules.shows_secrets {
                root.changes.iter_mut().for_each(|change| change.mask(&finder));
                root.hazards.iter_mut().for_each(|it| it.message = finder.mask_text(&it.message, MASK).into_owned());
            }
        }
        self
    }
}

/// Compares two snapshots, which differ only in the project's change. `typed` are the folders that the user named.
pub(crate) fn of_change(
    [old, new]: [&Snapshot; 2],
    project: &Project,
    typed: &[PathBuf],
    shows_secrets: bool,
) -> Result<Diff> {
    let rules = Rules { shows_secrets, between_overlays: false };
    let trees = project.checkout.trees(new.view(), typed)?;
    let mut reached = clusters::reach(new, project, AppQuery { before: Some(old), named: &[], within: typed }, false)?;
    let filter = clusters::filter_beside(project, &reached);
    let change = project.checkout.change.as_ref();
    let mut diff = revision::compare_roots(
        [old, new],
        Query { are_named: !typed.is_empty(), change, ..Query::of(&trees, &filter) },
        rules,
    )?;
    for (reached, change) in reached.iter_mut().zip(change.into_iter().cycle()) {
        diff.roots.extend(apps::compare_cluster(reached, &change.paths, rules)?);
    }
    diff.unread = clusters::unmatched(diff.unread, &reached);
    Ok(diff.finish(new, rules))
}

pub(crate) fn of_overlays(snapshot: &Snapshot, old: &Path, new: &Path, shows_secrets: bool) -> Result<Diff> {
    let rules = Rules { shows_secrets, between_overlays: true };
    let (before, after) = (render_one(snapshot, old)?, render_one(snapshot, new)?);
    let changes = compare(Some(&before), Some(&after), rules)?;
    let name = format!("{} -> {}", old.display(), new.display());
    let roots = vec![Root::new(name, Status::Compared, changes, [before.reports, after.reports].concat())];
    Ok(Diff { roots, unread: Vec::new() }.finish(snapshot, rules))
}
