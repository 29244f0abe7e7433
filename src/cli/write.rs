//! Writing output whole or not at all.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use crate::diagnostic::{Diagnostic, Result};

const BUFFER_BYTES: usize = 64 << 10;

fn write_all<'a>(sink: impl Write, pieces: impl IntoIterator<Item = &'a str>) -> io::Result<()> {
    let mut sink = BufWriter::with_capacity(BUFFER_BYTES, sink);
    pieces.into_iter().try_for_each(|piece| sink.write_all(piece.as_bytes()))?;
    sink.flush()
}

/// A reader that has gone, as `head` does, is no error.
pub(super) fn to_stdout<'a>(pieces: impl IntoIterator<Item = &'a str>) -> Result<()> {
    match write_all(io::stdout().lock(), pieces) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Diagnostic::error(format_args!("cannot write the output: {error}")))
        }
        _ => Ok(()),
    }
}

/// New content, written beside the file that it is for. Dropping it leaves that file as it was.
pub(super) struct Staged {
    temporary: tempfile::TempPath,
    destination: PathBuf,
}

impl Staged {
    /// The new file gets the permissions of the one that it replaces, or else the usual ones.
    pub(super) fn new<'a>(destination: PathBuf, pieces: impl IntoIterator<Item = &'a str>) -> Result<Self> {
        Self::filled_by(destination, |file| write_all(file, pieces))
    }

    pub(super) fn of_bytes(destination: PathBuf, content: &[u8]) -> Result<Self> {
        Self::filled_by(destination, |mut file| file.write_all(content))
    }

    fn filled_by(destination: PathBuf, fill: impl FnOnce(&fs::File) -> io::Result<()>) -> Result<Self> {
        let stage = || {
            let folder = destination.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
            let temporary =
                tempfile::Builder::new().prefix(".krender-").make_in(folder, |path| fs::File::create_new(path))?;
            if let Some(old) = fs::symlink_metadata(&destination).ok().filter(fs::Metadata::is_file) {
                temporary.as_file().set_permissions(old.permissions())?;
            }
            fill(temporary.as_file())?;
            Ok(temporary.into_temp_path())
        };
        Ok(Staged { temporary: stage().map_err(|error| Diagnostic::cannot_write(&destination, &error))?, destination })
    }

    pub(super) fn commit(self) -> Result<()> {
        self.temporary
            .persist(&self.destination)
            .map_err(|failure| Diagnostic::cannot_write(&self.destination, &failure.error))
    }
}

/// Replaces a file that the user named, through any link. A device or a pipe is written in place.
pub(super) fn to_file<'a>(path: &Path, pieces: impl IntoIterator<Item = &'a str>) -> Result<()> {
    if fs::metadata(path).is_ok_and(|metadata| !metadata.is_file()) {
        return fs::File::create(path)
            .and_then(|file| write_all(file, pieces))
            .map_err(|error| Diagnostic::cannot_write(path, &error));
    }
    Staged::new(fs::canonicalize(path).unwrap_or_else(|_| path.to_owned()), pieces)?.commit()
}
