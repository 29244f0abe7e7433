//! Writing output whole or not at all.

use std::ffi::OsString;
use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use foldhash::HashSet;

use super::readers::{Readers, open_up};
use super::temporary::Temporary;
use crate::diagnostic::{Diagnostic, Result};
use crate::util::lock;

const BUFFER_BYTES: usize = 64 << 10;

fn write_all<'a>(sink: impl Write, pieces: impl IntoIterator<Item = &'a str>) -> io::Result<()> {
    let mut sink = BufWriter::with_capacity(BUFFER_BYTES, sink);
    pieces.into_iter().try_for_each(|piece| sink.write_all(piece.as_bytes()))?;
    sink.flush()
}

/// A reader that has gone, as `head` does, is no error.
pub(crate) fn to_stdout<'a>(pieces: impl IntoIterator<Item = &'a str>) -> Result<()> {
    match write_all(io::stdout().lock(), pieces) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Diagnostic::error(format_args!("cannot write the output: {error}")))
        }
        _ => Ok(()),
    }
}

/// New content, written beside the file that it is for. Dropping it leaves that file as it was.
pub(crate) struct Staged {
    temporary: Temporary,
    destination: PathBuf,
}

impl Staged {
    /// The new file gets the permissions of the one that it replaces, or else the usual ones.
    pub(crate) fn new<'a>(destination: PathBuf, pieces: impl IntoIterator<Item = &'a str>) -> Result<Self> {
        Self::for_readers(destination, pieces, Readers::Anyone)
    }

    /// The same, but none but `readers` may read it.
    pub(crate) fn for_readers<'a>(
        destination: PathBuf,
        pieces: impl IntoIterator<Item = &'a str>,
        readers: Readers,
    ) -> Result<Self> {
        Self::filled_by(destination, readers, |file| write_all(file, pieces))
    }

    pub(crate) fn of_bytes(destination: PathBuf, content: &[u8]) -> Result<Self> {
        Self::filled_by(destination, Readers::Anyone, |mut file| file.write_all(content))
    }

    fn filled_by(
        destination: PathBuf,
        readers: Readers,
        fill: impl FnOnce(&fs::File) -> io::Result<()>,
    ) -> Result<Self> {
        let stage = || {
            let folder = destination.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
            let old = fs::symlink_metadata(&destination).ok().filter(fs::Metadata::is_file);
            if old.is_none() && readers == Readers::Anyone {
                let (temporary, file) = Temporary::file_in(folder)?;
                return fill(&file).map(|()| temporary);
            }
            let (temporary, file) = Temporary::private_file_in(folder)?;
            open_up(&file, old.as_ref(), readers)?;
            fill(&file).map(|()| temporary)
        };
        Ok(Staged { temporary: stage().map_err(|error| Diagnostic::cannot_write(&destination, &error))?, destination })
    }

    pub(crate) fn commit(self) -> Result<()> {
        self.temporary.keep_as(&self.destination).map_err(|error| Diagnostic::cannot_write(&self.destination, &error))
    }
}

/// Replaces a file that the user named, through any link. A device or a pipe is written in place.
pub(crate) fn to_file<'a>(path: &Path, pieces: impl IntoIterator<Item = &'a str>, readers: Readers) -> Result<()> {
    if fs::metadata(path).is_ok_and(|metadata| !metadata.is_file()) {
        return fs::File::create(path)
            .and_then(|file| write_all(file, pieces))
            .map_err(|error| Diagnostic::cannot_write(path, &error));
    }
    Staged::for_readers(fs::canonicalize(path).unwrap_or_else(|_| path.to_owned()), pieces, readers)?.commit()
}

/// An output folder, and those below it. None may be a link, which could lead out of it.
pub(crate) struct Folders<'a> {
    out: &'a Path,
    made: Mutex<HashSet<OsString>>,
}

impl<'a> Folders<'a> {
    pub(crate) fn create(out: &'a Path) -> Result<Self> {
        fs::create_dir_all(out).map_err(|error| Diagnostic::cannot_write(out, &error))?;
        Ok(Folders { out, made: Mutex::default() })
    }

    /// Makes the folders of a file whose name, with slashes, comes from a chart. Returns the file's path.
    pub(crate) fn make_for(&self, name: &str) -> Result<PathBuf> {
        let place = Path::new(name);
        let is_plain = place.components().all(|part| matches!(part, std::path::Component::Normal(_)));
        if !is_plain || (cfg!(windows) && name.contains(':')) {
            return Err(Diagnostic::error(format_args!("`{name}` leads out of `{}`", self.out.display())));
        }
        self.make(place.parent().unwrap_or(Path::new("")))?;
        Ok(self.out.join(place))
    }

    pub(crate) fn make(&self, place: &Path) -> Result<PathBuf> {
        let path = self.out.join(place);
        let Some(parent) = place.parent().filter(|_| !lock(&self.made).contains(place.as_os_str())) else {
            return Ok(path);
        };
        self.make(parent)?;
        match fs::create_dir(&path) {
            Err(error) if error.kind() != io::ErrorKind::AlreadyExists => {
                return Err(Diagnostic::cannot_write(&path, &error));
            }
            Err(_) if !fs::symlink_metadata(&path).is_ok_and(|metadata| metadata.is_dir()) => {
                return Err(Diagnostic::error(format_args!(
                    "`{}` is a link or a file, where a folder is needed",
                    path.display()
                ))
                .hint("remove it"));
            }
            _ => lock(&self.made).insert(place.as_os_str().to_owned()),
        };
        Ok(path)
    }
}

/// Takes the place of whatever is there, and so never writes through a link.
pub(crate) fn to_new_file(path: &Path, content: &[u8]) -> Result<()> {
    Staged::of_bytes(path.to_owned(), content)?.commit()
}

/// Removes a file of an output folder, and the folders that that leaves empty.
pub(crate) fn remove_below(out: &Path, place: &Path) -> Result<()> {
    let path = out.join(place);
    fs::remove_file(&path)
        .map_err(|error| Diagnostic::error(format_args!("cannot remove `{}`: {error}", path.display())))?;
    let mut folders = place.ancestors().skip(1).filter(|folder| folder.file_name().is_some());
    folders.all(|folder| fs::remove_dir(out.join(folder)).is_ok());
    Ok(())
}
