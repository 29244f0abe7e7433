//! Names as git spells them, for a disk that finds a file by its name in any letter case.
//!
//! The usual disks of macOS and Windows do. A controller checks the commit out on Linux, where only git's spelling works.

use std::path::{Path, PathBuf};

use foldhash::HashMap;

/// By a path in lower case, each way in which git spells it. All paths are absolute. On most Linux disks it is empty.
#[derive(Debug, Default)]
pub(crate) struct Spellings(HashMap<String, Vec<PathBuf>>);

fn folded(path: &Path) -> String {
    path.to_string_lossy().to_lowercase()
}

impl Spellings {
    pub(crate) fn new(tracked: &[PathBuf], untracked: &[PathBuf]) -> Self {
        let mut spellings = Spellings::default();
        for path in tracked {
            spellings.add(path);
        }
        for path in untracked {
            spellings.add(&spellings.correct(path));
        }
        spellings
    }

    fn add(&mut self, path: &Path) {
        for outer in path.ancestors() {
            let known = self.0.entry(folded(outer)).or_default();
            if known.iter().any(|spelled| spelled == outer) {
                return;
            }
            known.push(outer.to_owned());
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// `None` for a path that git has in no spelling.
    pub(super) fn of(&self, path: &Path) -> Option<&[PathBuf]> {
        if self.is_empty() { None } else { self.0.get(&folded(path)).map(Vec::as_slice) }
    }

    pub(super) fn is_wrong(&self, path: &Path) -> bool {
        self.of(path).is_some_and(|known| known.iter().all(|spelled| spelled != path))
    }

    /// The path that `git add` would record: a folder that git has already keeps its spelling.
    pub(super) fn correct(&self, path: &Path) -> PathBuf {
        let mut corrected = PathBuf::new();
        for part in path.components() {
            corrected.push(part);
            if let Some([first, ..]) = self.of(&corrected).filter(|known| !known.contains(&corrected)) {
                corrected.clone_from(first);
            }
        }
        corrected
    }
}

#[cfg(test)]
mod tests {
    use std::ffi::OsString;
    use std::io;
    use std::sync::Arc;

    use super::*;
    use crate::system::files::{Boundary, Files, Kind, Memory, Stat, View};

    /// A disk whose names are all in lower case, and that finds them in any.
    struct Folding(Memory);

    impl Files for Folding {
        fn stat(&self, path: &Path) -> io::Result<Stat> {
            self.0.stat(folded(path).as_ref())
        }

        fn read(&self, path: &Path, length: u64) -> io::Result<Vec<u8>> {
            self.0.read(folded(path).as_ref(), length)
        }

        fn list(&self, folder: &Path) -> io::Result<Vec<(OsString, Kind)>> {
            self.0.list(folded(folder).as_ref())
        }

        fn read_link(&self, path: &Path) -> io::Result<PathBuf> {
            self.0.read_link(path)
        }

        fn is_on_disk(&self, _: &Path) -> bool {
            true
        }
    }

    fn view(tracked: &[&str], untracked: &[&str]) -> View {
        let files = Memory::of(tracked.iter().chain(untracked).map(|name| (name.to_lowercase(), "")));
        let disk = files.view().of(Arc::new(Folding(files)));
        let placed = |names: &[&str]| Vec::from_iter(names.iter().map(|name| disk.absolute(name.as_ref())));
        let spellings = Spellings::new(&placed(tracked), &placed(untracked));
        let boundary = Boundary::around(&disk.here);
        disk.within(boundary).spelling(spellings)
    }

    #[test]
    fn a_file_exists_only_as_git_spells_it() {
        let view = view(&["Apps/Web.yaml", "Über.yaml"], &["apps/New.yaml"]);
        for path in ["Apps", "Apps/Web.yaml", "Apps/New.yaml", "Über.yaml"] {
            assert!(view.exists(path.as_ref()) && view.kind(path.as_ref()).is_some(), "{path}");
        }
        for path in ["apps", "Apps/web.yaml", "apps/Web.yaml", "apps/New.yaml", "Apps/new.yaml", "über.yaml"] {
            assert!(!view.exists(path.as_ref()) && view.kind(path.as_ref()).is_none(), "{path}");
        }
        assert_eq!(view.names_in("Apps".as_ref()), ["New.yaml", "Web.yaml"]);
    }

    #[test]
    fn two_folders_of_git_stay_apart_though_the_disk_has_one() {
        let view = view(&["Apps/a.yaml", "apps/b.yaml"], &[]);
        assert_eq!(view.names_in(".".as_ref()), ["Apps", "apps"]);
        assert_eq!(view.names_in("Apps".as_ref()), ["a.yaml"]);
        assert_eq!(view.names_in("apps".as_ref()), ["b.yaml"]);
    }
}
