//! Arithmetic on paths. Nothing here asks the file system.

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

/// Absolute, clean paths, each of which stands for all that is under it.
///
/// They are sorted by their bytes, which compare many times faster than their components.
#[derive(Clone, Debug, Default)]
pub(crate) struct Paths(Vec<PathBuf>);

/// Up to this many paths, to compare with each is faster than to look up every folder above.
const FEW_PATHS: usize = 8;

/// Without the separator that ends the name of a folder.
fn bytes_of(path: &Path) -> &[u8] {
    match path.as_os_str().as_encoded_bytes() {
        [start @ .., last] if !start.is_empty() && std::path::is_separator(char::from(*last)) => start,
        whole => whole,
    }
}

impl Paths {
    pub(crate) const NONE: &Paths = &Paths(Vec::new());

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn contains(&self, path: &Path) -> bool {
        self.0.binary_search_by(|own| bytes_of(own).cmp(bytes_of(path))).is_ok()
    }

    /// Whether `path` is one of these, lies under one, or holds one.
    pub(crate) fn touches(&self, path: &Path) -> bool {
        self.covers(path) || self.under(path).next().is_some()
    }

    /// Whether `path` is one of these, or lies under one.
    pub(crate) fn covers(&self, path: &Path) -> bool {
        if self.0.len() <= FEW_PATHS {
            return self.0.iter().any(|own| lies_in(path, own) || bytes_of(own) == bytes_of(path));
        }
        path.ancestors().any(|folder| self.contains(folder))
    }

    /// Those that lie under a folder.
    pub(crate) fn under<'a>(&'a self, folder: &Path) -> impl Iterator<Item = &'a PathBuf> + use<'a> {
        let separator = std::path::MAIN_SEPARATOR as u8;
        let name = bytes_of(folder).strip_suffix(&[separator]).unwrap_or(bytes_of(folder));
        let order = |own: &PathBuf| match bytes_of(own).strip_prefix(name) {
            Some(rest) => rest.first().cmp(&Some(&separator)),
            None => bytes_of(own).cmp(name),
        };
        let start = self.0.partition_point(|own| order(own).is_lt());
        let count = self.0[start..].partition_point(|own| order(own).is_eq());
        self.0[start..start + count].iter()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &PathBuf> {
        self.0.iter()
    }
}

impl FromIterator<PathBuf> for Paths {
    fn from_iter<T: IntoIterator<Item = PathBuf>>(paths: T) -> Self {
        let mut paths = Vec::from_iter(paths);
        paths.sort_unstable_by(|one, other| bytes_of(one).cmp(bytes_of(other)));
        paths.dedup_by(|one, other| bytes_of(one) == bytes_of(other));
        Paths(paths)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_set_of_paths_answers_as_a_comparison_of_components_does() {
        let all = ["/", "/a", "/a-b", "/a.b/c", "/a/b", "/a/b/", "/a/b/c", "/a/bc", "/a0", "/ab", "/b/c/d"];
        let all = all.map(|path| path.replace('/', std::path::MAIN_SEPARATOR_STR));
        let all = all.each_ref().map(Path::new);
        for chosen in 0..1_u32 << all.len() {
            let own = Vec::from_iter((0..all.len()).filter(|bit| chosen >> bit & 1 == 1).map(|bit| all[bit]));
            let paths = Paths::from_iter(own.iter().map(|path| path.to_path_buf()));
            for path in all {
                let is_covered = own.iter().any(|own| path.starts_with(own));
                let is_touched = is_covered || own.iter().any(|own| own.starts_with(path));
                assert_eq!((paths.covers(path), paths.touches(path)), (is_covered, is_touched), "{path:?} in {own:?}");
            }
        }
    }

    #[test]
    fn a_path_lies_in_a_folder_only_by_whole_names() {
        let paths = ["/", "/a", "/a/b", "/a/b/c", "/a/bc", "/ab"].map(Path::new);
        for (path, folder) in paths.iter().flat_map(|path| paths.map(|folder| (path, folder))) {
            assert_eq!(lies_in(path, folder), path.starts_with(folder), "{path:?} in {folder:?}");
        }
    }
}
