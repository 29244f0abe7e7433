//! Files that are asked about each path once. Many clusters read the same folders, and probe for the same names.

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use foldhash::HashMap;

use super::{Files, Kind, Stat, View};
use crate::util::lock;

struct Remembered {
    files: Arc<dyn Files>,
    /// `None` where the system says that nothing is there.
    stats: Mutex<HashMap<OsString, Option<Stat>>>,
    listings: Mutex<HashMap<OsString, Vec<(OsString, Kind)>>>,
}

impl View {
    /// For one run, during which the files are taken to stand still.
    pub(crate) fn remembering(&self) -> Self {
        self.of(Arc::new(Remembered { files: self.files.clone(), stats: Mutex::default(), listings: Mutex::default() }))
    }
}

impl Remembered {
    fn known(&self, path: &OsStr) -> Option<Option<Stat>> {
        lock(&self.stats).get(path).copied()
    }
}

impl Files for Remembered {
    fn stat(&self, path: &Path) -> io::Result<Stat> {
        if let Some(known) = self.known(path.as_os_str()) {
            return known.ok_or_else(|| io::ErrorKind::NotFound.into());
        }
        let stat = self.files.stat(path);
        // An error with words of its own has to be made again, for the message.
        let is_plainly_absent =
            |error: &io::Error| error.kind() == io::ErrorKind::NotFound && error.get_ref().is_none();
        if stat.as_ref().err().is_none_or(is_plainly_absent) {
            lock(&self.stats).insert(path.into(), stat.as_ref().ok().copied());
        }
        stat.map_err(|error| if is_plainly_absent(&error) { io::ErrorKind::NotFound.into() } else { error })
    }

    fn read(&self, path: &Path, length: u64) -> io::Result<Vec<u8>> {
        self.files.read(path, length)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<(OsString, Kind)>> {
        if let Some(known) = lock(&self.listings).get(folder.as_os_str()) {
            return Ok(known.clone());
        }
        let entries = self.files.list(folder)?;
        lock(&self.listings).insert(folder.into(), entries.clone());
        Ok(entries)
    }

    fn read_link(&self, path: &Path) -> io::Result<PathBuf> {
        match self.stat(path)?.kind {
            Kind::Link => self.files.read_link(path),
            _ => Err(io::ErrorKind::InvalidInput.into()),
        }
    }

    fn is_on_disk(&self, path: &Path) -> bool {
        self.files.is_on_disk(path)
    }
}
