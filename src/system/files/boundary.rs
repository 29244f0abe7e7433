//! What the content of a repository may make a command read.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

use super::{IgnoredFiles, Spellings};
use crate::util::paths::lies_in;

/// All paths are absolute and free of links.
#[derive(Clone, Debug, Default)]
pub(crate) struct Boundary {
    /// What may be read, apart from any `.git` in it.
    pub(crate) folders: Vec<PathBuf>,
    /// What may not, though it lies in one of those.
    pub(crate) closed: Vec<PathBuf>,
    /// Those that the user has named. A repository in one of them may be cloned.
    pub(crate) named: Vec<PathBuf>,
    /// Of the disk. A commit that has a file at such a path is still read.
    pub(super) ignored: Arc<IgnoredFiles>,
    /// Of the disk, in the same way.
    pub(super) spellings: Arc<Spellings>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum OutOfBounds {
    Outside,
    InGit,
    Ignored,
}

impl Boundary {
    pub(crate) fn around(folder: &Path) -> Self {
        Boundary { folders: vec![folder.to_owned()], ..Boundary::default() }
    }

    pub(super) fn check_repository(&self, path: &Path) -> Result<(), OutOfBounds> {
        if self.named.iter().any(|folder| lies_in(path, folder)) {
            return Ok(());
        }
        self.check(path).and(Err(OutOfBounds::InGit))
    }

    pub(super) fn check(&self, path: &Path) -> Result<(), OutOfBounds> {
        let holders = self.folders.iter().filter(|folder| lies_in(path, folder));
        let nearest = holders.max_by_key(|folder| folder.as_os_str().len()).ok_or(OutOfBounds::Outside)?;
        if self.closed.iter().any(|closed| lies_in(path, closed) && !lies_in(nearest, closed)) {
            return Err(OutOfBounds::Outside);
        }
        let inner = &path.as_os_str().as_encoded_bytes()[nearest.as_os_str().len()..];
        let mut names = inner.split(|&byte| std::path::is_separator(char::from(byte)));
        if names.any(is_git_folder) { Err(OutOfBounds::InGit) } else { Ok(()) }
    }
}

/// File systems that ignore case, and Windows' short names, give `.git` other spellings.
pub(super) fn is_git_folder(name: &[u8]) -> bool {
    name.eq_ignore_ascii_case(b".git") || name.eq_ignore_ascii_case(b"git~1")
}

impl OutOfBounds {
    pub(crate) fn of(error: &io::Error) -> Option<Self> {
        error.get_ref()?.downcast_ref().copied()
    }
}

impl fmt::Display for OutOfBounds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Outside => "it lies outside the repository",
            Self::InGit => "it lies in `.git`, which can hold credentials",
            Self::Ignored => "git ignores it",
        })
    }
}

impl std::error::Error for OutOfBounds {}

impl From<OutOfBounds> for io::Error {
    fn from(refusal: OutOfBounds) -> Self {
        io::Error::new(io::ErrorKind::PermissionDenied, refusal)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_nearest_folder_decides() {
        let folders = ["/r", "/r/cache/open", "/lib"].map(PathBuf::from).to_vec();
        let boundary = Boundary { folders, closed: vec!["/r/cache".into()], ..Boundary::default() };
        for (path, expected) in [
            ("/r", Ok(())),
            ("/r/.gitignore", Ok(())),
            ("/r/cache/open/a", Ok(())),
            ("/lib/a", Ok(())),
            ("/rr/a", Err(OutOfBounds::Outside)),
            ("/r/cache/a", Err(OutOfBounds::Outside)),
            ("/r/.git", Err(OutOfBounds::InGit)),
            ("/r/module/.GIT/config", Err(OutOfBounds::InGit)),
        ] {
            assert_eq!(boundary.check(Path::new(path)), expected, "{path}");
        }
    }
}
