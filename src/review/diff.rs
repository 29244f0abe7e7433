//! `diff`: what a change does to the rendered resources, or how two overlays differ.

mod links;
mod revision;
pub(crate) mod sections;

use std::path::Path;

pub(crate) use revision::of_change;

use super::compare::{Action, Change, Hazard, Rules, compare};
use crate::diagnostic::secrets::MASK;
use crate::diagnostic::{Report, Result, code};
use crate::kustomize::Snapshot;
use crate::project::render_one;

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
            Status::Added => Some("new root"),
            Status::Removed => Some("root removed"),
            Status::Broken(_) => Some("fails now"),
            Status::StillBroken(_) => Some("still fails"),
            Status::WasBroken(_) => Some("failed before"),
        }
    }

    fn new(name: String, status: Status, changes: Vec<Change>, findings: Vec<Report>) -> Self {
        Root { name, status, changes, hazards: Vec::new(), findings }
    }

    fn own_hazard(&self) -> Option<Hazard> {
        let (code, lead, error) = match &self.status {
            Status::Broken(error) => (code::BROKEN_ROOT, "this change breaks the build", error),
            Status::StillBroken(error) => (code::NOT_COMPARED, "the build still fails", error),
            Status::WasBroken(error) => (code::NOT_COMPARED, "nothing to compare with", error),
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
            let of_changes =
                root.changes.iter_mut().flat_map(|change| std::mem::take(&mut change.hazards)).collect::<Vec<_>>();
            let of_links = std::mem::take(&mut root.hazards);
            root.hazards = root
                .own_hazard()
                .into_iter()
                .chain(of_changes)
                .chain(of_links)
                .filter(|it| snapshot.policy.wants(it.code))
                .collect();
            if !rules.shows_secrets {
                root.changes.iter_mut().for_each(|change| change.mask(&finder));
                root.hazards.iter_mut().for_each(|it| it.message = finder.mask_text(&it.message, MASK).into_owned());
            }
        }
        self
    }
}

pub(crate) fn of_overlays(snapshot: &Snapshot, old: &Path, new: &Path, shows_secrets: bool) -> Result<Diff> {
    let rules = Rules { shows_secrets, between_overlays: true };
    let (before, after) = (render_one(snapshot, old)?, render_one(snapshot, new)?);
    let changes = compare(Some(&before), Some(&after), rules)?;
    let name = format!("{} -> {}", old.display(), new.display());
    let roots = vec![Root::new(name, Status::Compared, changes, [before.reports, after.reports].concat())];
    Ok(Diff { roots, unread: Vec::new() }.finish(snapshot, rules))
}
