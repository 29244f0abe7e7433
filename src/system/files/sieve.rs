//! Files with some left out, as an archive of them would have it.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Files, Kind, Stat, View};

struct Sieve<F> {
    files: Arc<dyn Files>,
    /// Gives the reason to leave out a path of some kind.
    hides: F,
}

impl View {
    pub(crate) fn without(&self, hides: impl Fn(&Path, Kind) -> Option<&'static str> + Send + Sync + 'static) -> Self {
        self.of(Arc::new(Sieve { files: self.files.clone(), hides }))
    }
}

impl<F: Fn(&Path, Kind) -> Option<&'static str> + Send + Sync> Files for Sieve<F> {
    fn stat(&self, path: &Path) -> io::Result<Stat> {
        let stat = self.files.stat(path)?;
        if let Some(reason) = (self.hides)(path, stat.kind) {
            return Err(io::Error::other(reason));
        }
        Ok(stat)
    }

    fn read(&self, path: &Path, length: u64) -> io::Result<Vec<u8>> {
        self.files.read(path, length)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<(OsString, Kind)>> {
        let mut entries = self.files.list(folder)?;
        entries.retain(|(name, kind)| (self.hides)(&folder.join(name), *kind).is_none());
        Ok(entries)
    }

    fn read_link(&self, path: &Path) -> io::Result<PathBuf> {
        self.files.read_link(path)
    }

    fn is_on_disk(&self, path: &Path) -> bool {
        let is_whole = |(name, kind): (OsString, Kind)| {
            let inner = path.join(name);
            (self.hides)(&inner, kind).is_none() && (kind != Kind::Folder || self.is_on_disk(&inner))
        };
        self.files.is_on_disk(path) && self.files.list(path).unwrap_or_default().into_iter().all(is_whole)
    }
}
