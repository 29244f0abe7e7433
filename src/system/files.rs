//! Where a snapshot's files come from: the disk, a git revision or memory. All reading goes through a [`View`].

mod boundary;
mod disk;
mod ignored;
#[cfg(test)]
mod memory;
mod overlay;
mod recorder;
mod remembered;
mod revision;
mod sieve;
mod spelling;
mod view;

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

pub(crate) use boundary::{Boundary, OutOfBounds};
pub(crate) use disk::Disk;
pub(crate) use ignored::IgnoredFiles;
#[cfg(test)]
pub(crate) use memory::Memory;
pub(crate) use overlay::Overlay;
pub(crate) use recorder::ReadFiles;
pub(crate) use revision::Revision;
pub(crate) use spelling::Spellings;
pub(crate) use view::{Found, View};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kind {
    File,
    Folder,
    Link,
    /// A pipe, a socket or a device.
    Special,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Stat {
    pub(crate) kind: Kind,
    /// Zero where finding it out would cost as much as reading the file.
    pub(crate) length: u64,
    pub(crate) is_executable: bool,
}

impl Stat {
    fn of(kind: Kind) -> Self {
        Stat { kind, length: 0, is_executable: false }
    }
}

/// Paths are absolute, and have no link before their last part. Nothing here follows a link.
pub(crate) trait Files: Send + Sync {
    fn stat(&self, path: &Path) -> io::Result<Stat>;

    /// `length` is what `stat` said. Past the limit for one file, it fails with [`io::ErrorKind::FileTooLarge`].
    fn read(&self, path: &Path, length: u64) -> io::Result<Vec<u8>>;

    /// In no order.
    fn list(&self, folder: &Path) -> io::Result<Vec<(OsString, Kind)>>;

    fn read_link(&self, path: &Path) -> io::Result<PathBuf>;

    /// Whether another program would find all that is at or under this path on the disk.
    fn is_on_disk(&self, path: &Path) -> bool;
}
