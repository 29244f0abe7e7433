//! Files that exist only in memory, for tests of whatever reads a tree.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Files, Kind, Stat, View};
use crate::util::paths::{Paths, join_cleanly};

#[derive(Clone, Default)]
pub(crate) struct Memory(BTreeMap<PathBuf, Vec<u8>>);

impl Memory {
    /// The working directory of a view of these files.
    pub(crate) const TOP: &str = if cfg!(windows) { r"C:\memory" } else { "/memory" };

    /// Paths start at [`Self::TOP`].
    pub(crate) fn of<P: AsRef<Path>, C: AsRef<[u8]>>(files: impl IntoIterator<Item = (P, C)>) -> Self {
        files.into_iter().fold(Memory::default(), |memory, (path, content)| memory.with(path, content))
    }

    pub(crate) fn with(mut self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> Self {
        self.0.insert(join_cleanly(Self::TOP.as_ref(), path.as_ref()), content.as_ref().to_vec());
        self
    }

    pub(crate) fn without(mut self, path: impl AsRef<Path>) -> Self {
        self.0.remove(&join_cleanly(Self::TOP.as_ref(), path.as_ref()));
        self
    }

    pub(crate) fn differences(&self, other: &Memory) -> Paths {
        self.0.keys().chain(other.0.keys()).filter(|path| self.0.get(*path) != other.0.get(*path)).cloned().collect()
    }

    pub(crate) fn view(&self) -> View {
        View::new(Arc::new(self.clone()), Self::TOP.into(), None)
    }

    fn below<'a>(&'a self, folder: &'a Path) -> impl Iterator<Item = &'a Path> {
        self.0.range(folder.to_owned()..).map_while(move |(path, _)| path.strip_prefix(folder).ok())
    }
}

impl Files for Memory {
    fn stat(&self, path: &Path) -> io::Result<Stat> {
        let first = self.below(path).next().ok_or(io::ErrorKind::NotFound)?;
        Ok(Stat::of(if first.as_os_str().is_empty() { Kind::File } else { Kind::Folder }))
    }

    fn read(&self, path: &Path, _: u64) -> io::Result<Vec<u8>> {
        Ok(self.0.get(path).ok_or(io::ErrorKind::NotFound)?.clone())
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<(OsString, Kind)>> {
        let names: BTreeSet<_> = self.below(folder).filter_map(|inner| inner.iter().next()).collect();
        names.into_iter().map(|name| Ok((name.to_owned(), self.stat(&folder.join(name))?.kind))).collect()
    }

    fn read_link(&self, _: &Path) -> io::Result<PathBuf> {
        Err(io::ErrorKind::InvalidInput.into())
    }

    fn is_on_disk(&self, _: &Path) -> bool {
        false
    }
}
