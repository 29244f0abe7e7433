//! A commit or the index, in the place of the work tree.
//!
//! Only what differs is read from git. The rest is read from the disk, which is faster, and has been through git's
//! filters already.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};

use super::{Disk, Files, Kind, Stat};
use crate::system::git::{Blob, path_of};

pub(crate) struct Revision {
    /// What the revision has where the disk has something else. `None` hides the path, and all under it.
    entries: HashMap<OsString, Option<Blob>>,
    /// The folders above those paths.
    folders: HashMap<OsString, RevisionFolder>,
    /// Why a file on the disk may be missing here.
    absence: Option<&'static str>,
}

#[derive(Default)]
struct RevisionFolder {
    /// The names in it that are entries, or folders above one.
    names: HashSet<OsString>,
    holds_blob: bool,
}

impl Revision {
    pub(crate) fn new(differing: Vec<(PathBuf, Option<Blob>)>, absence: Option<&'static str>) -> Self {
        let mut revision = Revision { entries: HashMap::default(), folders: HashMap::default(), absence };
        for (path, blob) in differing {
            for (inner, outer) in path.ancestors().zip(path.ancestors().skip(1)) {
                let folder = revision.folders.entry(outer.into()).or_default();
                folder.names.extend(inner.file_name().map(Into::into));
                folder.holds_blob |= blob.is_some();
            }
            // A file that git no longer tracks is listed twice: as deleted, and as new.
            let entry = revision.entries.entry(path.into()).or_default();
            *entry = entry.take().or(blob);
        }
        revision
    }

    fn blob(&self, path: &Path) -> Option<&Blob> {
        self.entries.get(path.as_os_str())?.as_ref()
    }

    fn hides(&self, path: &Path) -> bool {
        path.ancestors().any(|outer| self.entries.contains_key(outer.as_os_str()))
    }

    fn absent(&self, path: &Path) -> io::Error {
        match self.absence.filter(|_| Disk.stat(path).is_ok()) {
            Some(why) => io::Error::new(io::ErrorKind::NotFound, why),
            None => io::ErrorKind::NotFound.into(),
        }
    }
}

impl Files for Revision {
    fn stat(&self, path: &Path) -> io::Result<Stat> {
        if let Some(blob) = self.blob(path) {
            let kind = if blob.is_link() { Kind::Link } else { Kind::File };
            return Ok(Stat { is_executable: blob.is_executable(), ..Stat::of(kind) });
        }
        match self.folders.get(path.as_os_str()) {
            Some(folder) if folder.holds_blob => Ok(Stat::of(Kind::Folder)),
            _ if self.hides(path) => Err(self.absent(path)),
            // git has no empty folders.
            Some(_) if self.list(path)?.is_empty() => Err(self.absent(path)),
            _ => Disk.stat(path),
        }
    }

    fn read(&self, path: &Path, length: u64) -> io::Result<Vec<u8>> {
        self.blob(path).map_or_else(|| Disk.read(path, length), Blob::read)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<(OsString, Kind)>> {
        let Some(RevisionFolder { names, .. }) = self.folders.get(folder.as_os_str()) else { return Disk.list(folder) };
        let mut entries = match Disk.list(folder) {
            _ if self.hides(folder) => Vec::new(),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
            entries => entries?,
        };
        entries.retain(|(name, _)| !names.contains(name));
        entries.extend(names.iter().filter_map(|name| Some((name.clone(), self.stat(&folder.join(name)).ok()?.kind))));
        Ok(entries)
    }

    fn read_link(&self, path: &Path) -> io::Result<PathBuf> {
        match self.blob(path) {
            Some(blob) if blob.is_link() => Ok(path_of(&blob.read()?)),
            _ if self.hides(path) => Err(io::ErrorKind::InvalidInput.into()),
            _ => Disk.read_link(path),
        }
    }

    fn is_on_disk(&self, path: &Path) -> bool {
        !self.folders.contains_key(path.as_os_str()) && !self.hides(path)
    }
}
