//! Arithmetic on paths. Nothing here asks the file system.

use std::collections::BTreeSet;
use std::ops::Bound;
use std::path::{Component, Path, PathBuf};

/// Cancels `.` and `..` without asking the file system.
pub(crate) fn clean(path: &Path) -> PathBuf {
    join_cleanly(Path::new(""), path)
}

/// Follows `path` from a folder whose own path is clean.
pub(crate) fn join_cleanly(folder: &Path, path: &Path) -> PathBuf {
    let mut joined = PathBuf::with_capacity(folder.as_os_str().len() + path.as_os_str().len() + 1);
    joined.push(folder);
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => match joined.components().next_back() {
                Some(Component::RootDir) => {}
                Some(Component::Normal(_)) => drop(joined.pop()),
                _ => joined.push(part),
            },
            _ => joined.push(part),
        }
    }
    joined
}

/// [`Path::starts_with`] for clean paths. Comparing bytes saves 4% of a build that has many small files.
pub(crate) fn lies_in(path: &Path, folder: &Path) -> bool {
    let is_separator = |byte: &u8| std::path::is_separator(char::from(*byte));
    let (path, folder) = (path.as_os_str().as_encoded_bytes(), folder.as_os_str().as_encoded_bytes());
    path.strip_prefix(folder)
        .is_some_and(|rest| rest.first().is_none_or(is_separator) || folder.last().is_some_and(is_separator))
}

/// Where an absolute path lies if `top` stands for the top of the file system.
pub(crate) fn under(top: &Path, path: &Path) -> PathBuf {
    top.components().chain(path.components().filter(|part| matches!(part, Component::Normal(_)))).collect()
}

/// The way from `base` to `path`, both absolute.
pub(crate) fn relative_path(path: &Path, base: &Path) -> PathBuf {
    let shared = path.components().zip(base.components()).take_while(|(a, b)| a == b).count();
    let climb = base.components().skip(shared).map(|_| Component::ParentDir);
    let relative: PathBuf = climb.chain(path.components().skip(shared)).collect();
    if relative.as_os_str().is_empty() { PathBuf::from(".") } else { relative }
}

/// Whether a path under `top` starts with a dot, or lies in a folder below `top` that does.
pub(crate) fn is_hidden_under(path: &Path, top: &Path) -> bool {
    path.iter().skip(top.iter().count()).any(|name| name.as_encoded_bytes().starts_with(b"."))
}

/// A path as git and kustomizations spell it on every system.
pub(crate) fn with_slashes(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// Absolute paths, each of which stands for all that is under it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Paths(BTreeSet<PathBuf>);

impl Paths {
    /// Whether `path` is one of these, lies under one, or holds one.
    pub(crate) fn touches(&self, path: &Path) -> bool {
        let next = self.0.range::<Path, _>((Bound::Included(path), Bound::Unbounded)).next();
        next.is_some_and(|next| next.starts_with(path)) || self.covers(path)
    }

    /// Whether `path` is one of these, or lies under one.
    pub(crate) fn covers(&self, path: &Path) -> bool {
        path.ancestors().any(|folder| self.0.contains(folder))
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &PathBuf> {
        self.0.iter()
    }
}

impl FromIterator<PathBuf> for Paths {
    fn from_iter<T: IntoIterator<Item = PathBuf>>(paths: T) -> Self {
        Paths(paths.into_iter().collect())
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
