//! Files with some left out, as an archive of them would have it.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Files, Kind, Stat, View};

struct Sieve<F> {
    files: Arc<dyn Files>,
    /// Takes a path, and whether that is a folder.
    hides: F,
}

impl View {
    pub(crate) fn without(&self, hides: impl Fn(&Path, bool) -> bool + Send + Sync + 'static) -> Self {
        self.of(Arc::new(Sieve { files: self.files.clone(), hides }))
    }
}

impl<F: Fn(&Path, bool) -> bool + Send + Sync> Files for Sieve<F> {
    fn stat(&self, path: &Path) -> io::Result<Stat> {
        let stat = self.files.stat(path)?;
        if (self.hides)(path, stat.kind == Kind::Folder) {
            return Err(io::Error::other("the ignore rules of its source leave it out"));
        }
        Ok(stat)
    }

    fn read(&self, path: &Path, length: u64) -> io::Result<Vec<u8>> {
        self.files.read(path, length)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<(OsString, Kind)>> {
        let mut entries = self.files.list(folder)?;
        entries.retain(|(name, kind)| !(self.hides)(&folder.join(name), *kind == Kind::Folder));
        Ok(entries)
    }

    fn read_link(&self, path: &Path) -> io::Result<PathBuf> {
        self.files.read_link(path)
    }

    fn is_on_disk(&self, path: &Path) -> bool {
        let is_whole = |(name, kind): (OsString, Kind)| match kind {
            Kind::Folder => !(self.hides)(&path.join(&name), true) && self.is_on_disk(&path.join(name)),
            _ => !(self.hides)(&path.join(name), false),
        };
        self.files.is_on_disk(path) && self.files.list(path).unwrap_or_default().into_iter().all(is_whole)
    }
}
