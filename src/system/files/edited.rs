//! Files as they would be after an edit that has not been saved.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Files, Kind, Stat, View};

struct Edited {
    files: Arc<dyn Files>,
    contents: BTreeMap<PathBuf, Vec<u8>>,
}

impl View {
    /// The paths are those of existing files, and free of links.
    pub(crate) fn edited(&self, contents: &[(PathBuf, Vec<u8>)]) -> Self {
        self.of(Arc::new(Edited { files: self.files.clone(), contents: contents.iter().cloned().collect() }))
    }
}

impl Files for Edited {
    fn stat(&self, path: &Path) -> io::Result<Stat> {
        let stat = self.files.stat(path)?;
        Ok(Stat { length: self.contents.get(path).map_or(stat.length, |content| content.len() as u64), ..stat })
    }

    fn read(&self, path: &Path, length: u64) -> io::Result<Vec<u8>> {
        self.contents.get(path).cloned().map_or_else(|| self.files.read(path, length), Ok)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<(OsString, Kind)>> {
        self.files.list(folder)
    }

    fn read_link(&self, path: &Path) -> io::Result<PathBuf> {
        self.files.read_link(path)
    }

    fn is_on_disk(&self, path: &Path) -> bool {
        self.files.is_on_disk(path) && !self.contents.keys().any(|edited| edited.starts_with(path))
    }
}
