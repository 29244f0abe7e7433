//! Files that note which of them are read.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use super::{Files, Kind, Stat, View};
use crate::util::lock;

#[derive(Clone, Default)]
pub(crate) struct ReadFiles(Arc<Mutex<BTreeSet<PathBuf>>>);

impl ReadFiles {
    pub(crate) fn paths(&self) -> Vec<PathBuf> {
        lock(&self.0).iter().cloned().collect()
    }
}

struct Recorder {
    files: Arc<dyn Files>,
    read: ReadFiles,
}

impl View {
    pub(crate) fn recording(&self, read: &ReadFiles) -> Self {
        self.of(Arc::new(Recorder { files: self.files.clone(), read: read.clone() }))
    }
}

impl Files for Recorder {
    fn stat(&self, path: &Path) -> io::Result<Stat> {
        self.files.stat(path)
    }

    fn read(&self, path: &Path, length: u64) -> io::Result<Vec<u8>> {
        lock(&self.read.0).insert(path.to_owned());
        self.files.read(path, length)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<(OsString, Kind)>> {
        self.files.list(folder)
    }

    fn read_link(&self, path: &Path) -> io::Result<PathBuf> {
        self.files.read_link(path)
    }

    fn is_on_disk(&self, path: &Path) -> bool {
        self.files.is_on_disk(path)
    }
}
