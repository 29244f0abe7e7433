//! The states of the files that one run looks at.

use std::sync::Arc;

use super::checkout::Base;
use super::workspace::Workspace;
use crate::diagnostic::Diagnostic;
use crate::system::git::Repository;
use crate::targets::root::{Change, Filter};
use crate::util::paths::Paths;

pub(crate) struct Revisions {
    pub(crate) new: Arc<Workspace>,
    /// Present in a comparison, as `change` is.
    pub(crate) old: Option<Workspace>,
    pub(crate) change: Option<Change>,
    pub(crate) base: Option<Base>,
    /// The repository that the run is about.
    pub(crate) repository: Option<Repository>,
    /// `new` is what would be committed, and not the work tree.
    pub(crate) is_staged: bool,
    /// The roots that the other revision's settings keep, where those differ.
    pub(crate) former_filter: Option<Filter>,
    /// What the change does to the settings of its own review.
    pub(crate) remarks: Vec<Diagnostic>,
}

impl Revisions {
    /// One state, with nothing to compare it with.
    pub(crate) fn of(new: Arc<Workspace>) -> Self {
        Revisions {
            new,
            old: None,
            change: None,
            base: None,
            repository: None,
            is_staged: false,
            former_filter: None,
            remarks: Vec::new(),
        }
    }

    /// The new state first.
    pub(crate) fn workspaces(&self) -> impl Iterator<Item = &Workspace> {
        std::iter::once(&*self.new).chain(&self.old)
    }

    pub(crate) fn changed(&self) -> &Paths {
        self.change.as_ref().map_or(Paths::NONE, |change| &change.paths)
    }
}
