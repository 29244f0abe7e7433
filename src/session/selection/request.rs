//! What a command asks for, and what it gets.

use std::path::PathBuf;

use indexmap::{IndexMap, IndexSet};

use crate::targets::{ClusterId, TargetId};
use crate::util::Sides;

/// Paths are as the user typed them. The targets that a change reaches always count. Without one, and with neither
/// `named` nor `touched`, all do.
#[derive(Clone, Copy, Default)]
pub(crate) struct Request<'a> {
    /// A folder stands for the targets under it. A file, or a folder that has none, stands for those that read it.
    pub(crate) named: &'a [PathBuf],
    /// Files that count as changed. They need not exist.
    pub(crate) touched: &'a [PathBuf],
    /// Leaves out the targets that are outside these folders.
    pub(crate) within: &'a [PathBuf],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reach {
    /// Only something that bears on every target has changed, such as `krender.toml`.
    Settings,
    /// The user asked for the target, or the change touches what it is made from.
    Direct,
}

#[derive(Clone, Copy)]
pub(crate) struct Selected {
    pub(crate) reach: Reach,
    /// In which states it is a target. A kustomization may be a root in one, and a base in the other.
    pub(crate) is_in: Sides<bool>,
}

#[derive(Default)]
pub(crate) struct Selection {
    /// The roots by name, and then each cluster with its apps in their order.
    pub(crate) targets: IndexMap<TargetId, Selected>,
    /// The manifests beside a kustomization that nothing includes.
    pub(crate) strays: Sides<Vec<PathBuf>>,
    /// The changed files that no target reads, or read before.
    pub(crate) unread: Vec<PathBuf>,
    /// The repositories of the paths.
    pub(crate) trees: Vec<PathBuf>,
    /// Where the readers of a file were looked for, if no repository told where they could be.
    pub(crate) guessed_tree: Option<PathBuf>,
}

impl Selection {
    /// The targets of the present files.
    pub(crate) fn new_targets(&self) -> Vec<&TargetId> {
        self.targets.iter().filter(|(_, selected)| selected.is_in.new).map(|(id, _)| id).collect()
    }

    pub(crate) fn old_targets(&self) -> Vec<&TargetId> {
        self.targets.iter().filter(|(_, selected)| selected.is_in.old).map(|(id, _)| id).collect()
    }

    /// Those that have any of the targets.
    pub(crate) fn clusters(&self) -> Vec<&ClusterId> {
        IndexSet::<&ClusterId>::from_iter(self.targets.keys().filter_map(TargetId::cluster)).into_iter().collect()
    }
}
