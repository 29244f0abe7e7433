//! The files of this machine, as they are now.

use std::ffi::OsString;
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::{Files, Kind, Stat};
use crate::system::process::read_at_most;
use crate::util::limits::FILE_BYTES;

pub(crate) struct Disk;

impl Disk {
    /// The content of a pipe, such as a shell's `<(command)`. `None` if the path leads to anything else.
    pub(super) fn read_pipe(path: &Path) -> Option<io::Result<Vec<u8>>> {
        let is_pipe = fs::metadata(path).is_ok_and(|metadata| kind_of(metadata.file_type()) == Kind::Special);
        is_pipe.then(|| read_at_most(fs::File::open(path)?, FILE_BYTES >> 20))
    }
}

impl Files for Disk {
    fn stat(&self, path: &Path) -> io::Result<Stat> {
        let metadata = fs::symlink_metadata(path)?;
        #[cfg(unix)]
        let is_executable = std::os::unix::fs::MetadataExt::mode(&metadata) & 0o111 != 0;
        #[cfg(not(unix))]
        let is_executable = true;
        Ok(Stat { kind: kind_of(metadata.file_type()), length: metadata.len(), is_executable })
    }

    fn read(&self, path: &Path, length: u64) -> io::Result<Vec<u8>> {
        if length > FILE_BYTES {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let mut file = fs::File::open(path)?;
        let mut bytes = vec![0; length as usize + 1];
        let count = file.read(&mut bytes)?;
        bytes.truncate(count);
        // Getting just what was expected, with room for more, shows the end without another call.
        if count as u64 != length {
            file.take(FILE_BYTES).read_to_end(&mut bytes)?;
        }
        if bytes.len() as u64 > FILE_BYTES { Err(io::ErrorKind::FileTooLarge.into()) } else { Ok(bytes) }
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<(OsString, Kind)>> {
        let describe = |entry: fs::DirEntry| Ok((entry.file_name(), kind_of(entry.file_type()?)));
        fs::read_dir(folder)?.map(|entry| describe(entry?)).collect()
    }

    fn read_link(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(dunce::simplified(&fs::read_link(path)?).to_owned())
    }

    fn is_on_disk(&self, _: &Path) -> bool {
        true
    }
}

fn kind_of(file_type: fs::FileType) -> Kind {
    match file_type {
        _ if file_type.is_file() => Kind::File,
        _ if file_type.is_dir() => Kind::Folder,
        _ if file_type.is_symlink() => Kind::Link,
        _ => Kind::Special,
    }
}
