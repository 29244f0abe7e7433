//! What git ignores is no part of the repository, so a gate does not read it.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use foldhash::HashSet;

/// All paths are absolute and free of links.
#[derive(Debug, Default)]
pub(crate) struct IgnoredFiles {
    /// Files, and folders with all that is in them.
    paths: HashSet<PathBuf>,
    /// The folders that directly hold one of `paths`.
    parents: HashSet<PathBuf>,
    /// What the user has named, and so may be read all the same.
    let_in: Vec<PathBuf>,
}

/// The usual file systems of macOS and Windows find a file by its name in any case.
fn folded(path: &Path) -> Cow<'_, Path> {
    if cfg!(any(target_os = "macos", windows)) {
        Cow::Owned(path.to_string_lossy().to_lowercase().into())
    } else {
        Cow::Borrowed(path)
    }
}

impl IgnoredFiles {
    pub(crate) fn new(paths: &[PathBuf], let_in: Vec<PathBuf>) -> Self {
        let paths: HashSet<PathBuf> = paths.iter().map(|path| folded(path).into_owned()).collect();
        let parents = paths.iter().filter_map(|path| path.parent()).map(Path::to_owned).collect();
        IgnoredFiles { paths, parents, let_in }
    }

    pub(super) fn cover(&self, path: &Path) -> bool {
        let is_let_in = || self.let_in.iter().any(|named| path.starts_with(named) || named.starts_with(path));
        !self.paths.is_empty() && folded(path).ancestors().any(|outer| self.paths.contains(outer)) && !is_let_in()
    }

    /// Whether a folder may directly hold something that is covered.
    pub(super) fn may_be_in(&self, folder: &Path) -> bool {
        let folder = folded(folder);
        self.parents.contains(&*folder) || folder.ancestors().any(|outer| self.paths.contains(outer))
    }
}
