//! What an app reads of the checkout, or would if it were there.

use std::path::{Path, PathBuf};

use crate::go::glob::Glob;
use crate::system::files::{Kind, View};
use crate::util::paths::{Paths, lies_in, with_slashes};

#[derive(Default)]
pub(crate) struct Inputs {
    /// Files, links, and folders with all that is in them.
    pub(crate) paths: Vec<PathBuf>,
    /// Folders that have to exist. What is read in them is noted by itself.
    pub(super) folders: Vec<PathBuf>,
    pub(super) patterns: Vec<Pattern>,
    /// What the app reads at a tag or a commit, so that an edit changes nothing.
    pub(crate) pinned: Vec<PinnedInput>,
}

pub(crate) struct PinnedInput {
    /// As the app's definition has it.
    pub(crate) revision: String,
    pub(crate) path: PathBuf,
}

/// The files, or the folders, that a glob matches.
pub(super) struct Pattern {
    /// Where the glob's text starts.
    pub(super) top: PathBuf,
    /// The folder that holds all that the glob can match.
    pub(super) start: PathBuf,
    pub(super) glob: Glob,
    /// For a glob of folders, those that it matched.
    pub(super) matched_folders: Option<Paths>,
}

impl Inputs {
    /// `view` is the other state of the files, which differs from the app's own in the `changed` paths.
    pub(crate) fn are_touched(&self, changed: &Paths, view: &View) -> bool {
        let is_gone = |folder: &PathBuf| changed.touches(folder) && view.kind(folder) != Some(Kind::Folder);
        !changed.is_empty()
            && (self.paths.iter().any(|path| changed.touches(path))
                || self.folders.iter().any(is_gone)
                || self.patterns.iter().any(|pattern| pattern.is_touched(changed, view)))
    }

    /// Those of the changed paths that a glob has or had among its matches.
    pub(crate) fn matching<'a>(&self, changed: &'a Paths, view: &View) -> Vec<&'a PathBuf> {
        let mut matching = Vec::new();
        for pattern in &self.patterns {
            matching.extend(changed.under(&pattern.start).filter(|path| pattern.has_to_do_with(path, view)));
        }
        matching
    }
}

impl Pattern {
    fn is_touched(&self, changed: &Paths, view: &View) -> bool {
        changed.covers(&self.start) || changed.under(&self.start).any(|path| self.has_to_do_with(path, view))
    }

    fn matches(&self, path: &Path) -> bool {
        path.strip_prefix(&self.top).is_ok_and(|inner| self.glob.matches(&with_slashes(inner)))
    }

    fn has_to_do_with(&self, path: &Path, view: &View) -> bool {
        // A changed folder stands for all that is in it.
        if view.kind(path) == Some(Kind::Folder) {
            return true;
        }
        let Some(matched) = &self.matched_folders else { return self.matches(path) };
        if matched.contains(path) || matched.under(path).next().is_some() {
            return true;
        }
        // A file adds or removes a match only by being the first or the last in its folder.
        let mut folders = path.ancestors().skip(1).take_while(|folder| lies_in(folder, &self.start));
        folders.any(|folder| self.matches(folder) && matched.contains(folder) != has_file(view, folder))
    }
}

/// Whether git would have the folder, since it has none that is empty.
pub(super) fn has_file(view: &View, folder: &Path) -> bool {
    if view.kind(folder) != Some(Kind::Folder) {
        return false;
    }
    let entries = view.list_found(folder).unwrap_or_default();
    entries.iter().any(|(_, kind)| *kind != Kind::Folder)
        || entries.iter().any(|(name, _)| has_file(view, &folder.join(name)))
}
