//! The answer of `diff`.

use std::path::PathBuf;
use std::sync::Arc;

use crate::diagnostic::secrets::Finder;
use crate::diagnostic::source::Sources;
use crate::diagnostic::{Policy, Report, code};
use crate::review::compare::Change;
use crate::review::plan::Fate;
use crate::session::checkout::Base;
use crate::util::Sides;
use crate::util::paths::Paths;

#[derive(Default)]
pub(crate) struct Diff {
    pub(crate) targets: Vec<TargetDiff>,
    /// The changed files that no target reads, or read before.
    pub(crate) unread: Vec<PathBuf>,
    /// What the change accepts, and what it does to the settings of its own review.
    pub(crate) remarks: Vec<Report>,
    pub(crate) base: Option<Base>,
    /// What the spans of the edits point into. Only a format that shows their places pays for looking them up.
    pub(super) sources: Sides<Arc<Sources>>,
    pub(super) changed: Paths,
}

/// What becomes of one target.
pub(crate) struct TargetDiff {
    pub(crate) name: String,
    pub(crate) status: Status,
    pub(crate) changes: Vec<Change>,
    /// What a reviewer must not miss.
    pub(crate) hazards: Vec<Report>,
    pub(crate) cautions: Vec<Report>,
    /// Of the new side.
    pub(crate) findings: Vec<Report>,
    /// Present if it is an app, or a cluster's entry.
    pub(crate) app: Option<AppPlace>,
}

pub(crate) struct AppPlace {
    pub(crate) cluster: String,
    /// `None` for the entry.
    pub(crate) id: Option<String>,
    /// `None` for the cluster that runs the controller.
    pub(crate) destination: Option<String>,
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

impl Diff {
    /// Of two things in one state of the files.
    pub(super) fn within(sources: &Arc<Sources>, targets: Vec<TargetDiff>) -> Self {
        Diff { targets, sources: Sides { old: sources.clone(), new: sources.clone() }, ..Diff::default() }
    }

    /// It knows the secrets of both sides.
    pub(crate) fn finder(&self) -> Arc<Finder> {
        self.sources.new.secrets.finder()
    }

    pub(crate) fn differs(&self) -> bool {
        self.targets.iter().any(TargetDiff::differs)
    }
}

impl TargetDiff {
    pub(super) fn new(name: String, app: Option<AppPlace>) -> Self {
        TargetDiff {
            name,
            status: Status::Compared,
            changes: Vec::new(),
            hazards: Vec::new(),
            cautions: Vec::new(),
            findings: Vec::new(),
            app,
        }
    }

    pub(crate) fn differs(&self) -> bool {
        !self.changes.is_empty() || !matches!(self.status, Status::Compared)
    }

    pub(crate) fn error(&self) -> Option<&Report> {
        match &self.status {
            Status::Broken(error) | Status::StillBroken(error) => Some(error),
            _ => None,
        }
    }

    /// What kept the target from being compared, unless the user has accepted that.
    pub(crate) fn unaccepted_skip(&self, policy: &Policy) -> Option<&Report> {
        let skip = self.hazards.iter().find(|hazard| hazard.diagnostic().code == Some(code::SKIPPED_APP));
        skip.filter(|skip| policy.fails_on(skip))
    }

    pub(crate) fn destroys_or_fails(&self) -> bool {
        self.changes.iter().filter_map(Change::fate).any(|fate| fate.destroys() || fate == Fate::Refused)
    }

    /// What is special about the target as a whole.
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
}
