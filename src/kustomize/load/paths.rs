//! Resolving links, with one system call for most files.

use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use std::sync::Mutex;
use std::{fs, io};

use foldhash::HashSet;

use crate::util::lock;

/// What a path leads to. The paths in it are free of links.
pub(crate) enum Found {
    /// With its length.
    File(PathBuf, u64),
    Folder(PathBuf),
    Special,
}

/// Cancels `.` and `..` without asking the file system.
pub(crate) fn clean(path: &Path) -> PathBuf {
    join_cleanly(Path::new(""), path)
}

/// Follows `path` from a folder whose own path is clean.
pub(super) fn join_cleanly(folder: &Path, path: &Path) -> PathBuf {
    let mut joined = PathBuf::with_capacity(folder.as_os_str().len() + path.as_os_str().len() + 1);
    joined.push(folder);
    for part in path.components() {
        match (part, (part == Component::ParentDir).then(|| joined.components().next_back()).flatten()) {
            (Component::CurDir, _) | (Component::ParentDir, Some(Component::RootDir)) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => drop(joined.pop()),
            _ => joined.push(part),
        }
    }
    joined
}

/// [`Path::starts_with`] for clean paths. Comparing bytes saves 4% of a build that has many small files.
pub(super) fn lies_in(path: &Path, folder: &Path) -> bool {
    let is_separator = |byte: &u8| std::path::is_separator(char::from(*byte));
    let (path, folder) = (path.as_os_str().as_encoded_bytes(), folder.as_os_str().as_encoded_bytes());
    path.strip_prefix(folder)
        .is_some_and(|rest| rest.first().is_none_or(is_separator) || folder.last().is_some_and(is_separator))
}

/// Where an absolute path lies if `top` stands for the top of the file system.
pub(crate) fn under(top: &Path, path: &Path) -> PathBuf {
    top.components().chain(path.components().filter(|part| matches!(part, Component::Normal(_)))).collect()
}

#[derive(Default)]
pub(super) struct Resolver {
    /// Folders known to have no link in their path.
    real_folders: Mutex<HashSet<OsString>>,
}

impl Resolver {
    /// `path` is absolute and clean, and `near` is a folder with no link in its path.
    pub(super) fn resolve(&self, path: &Path, near: &Path) -> io::Result<Found> {
        let metadata = fs::symlink_metadata(path)?;
        let is_real = !metadata.is_symlink() && path.parent().is_none_or(|parent| self.is_real_folder(parent, near));
        let (path, metadata) =
            if is_real { (path.to_owned(), metadata) } else { (dunce::canonicalize(path)?, fs::metadata(path)?) };
        Ok(match metadata.file_type() {
            kind if kind.is_file() => Found::File(path, metadata.len()),
            kind if kind.is_dir() => {
                lock(&self.real_folders).insert(path.as_os_str().to_owned());
                Found::Folder(path)
            }
            _ => Found::Special,
        })
    }

    fn is_real_folder(&self, folder: &Path, near: &Path) -> bool {
        if folder.as_os_str() == near.as_os_str() || lock(&self.real_folders).contains(folder.as_os_str()) {
            return true;
        }
        let is_real = lies_in(near, folder)
            || (fs::symlink_metadata(folder).is_ok_and(|metadata| metadata.is_dir())
                && folder.parent().is_none_or(|parent| self.is_real_folder(parent, near)));
        if is_real {
            lock(&self.real_folders).insert(folder.as_os_str().to_owned());
        }
        is_real
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_lies_in_a_folder_only_by_whole_names() {
        let paths = ["/", "/a", "/a/b", "/a/b/c", "/a/bc", "/ab"].map(Path::new);
        for (path, folder) in paths.iter().flat_map(|path| paths.map(|folder| (path, folder))) {
            assert_eq!(lies_in(path, folder), path.starts_with(folder), "{path:?} in {folder:?}");
        }
    }
}
