//! Temporary files and folders. They may hold secrets, so none outlives the command, even if a signal ends it.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError, RwLock, RwLockReadGuard};

use super::readers::{Readers, open_up};
use crate::diagnostic::{Diagnostic, Result};
use crate::util::lock;

static LIVE: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
/// Held for reading by whatever makes a file, so that none appears after the last has been removed.
static MAKING: RwLock<()> = RwLock::new(());
static WANTS_WATCH: AtomicBool = AtomicBool::new(false);

/// A file, or a folder with all that is in it, which is removed when this is dropped.
#[derive(Debug)]
pub(crate) struct Temporary(PathBuf);

impl Temporary {
    /// A folder that only this user can enter. Its path is free of links.
    pub(crate) fn folder() -> Result<Self> {
        dunce::canonicalize(std::env::temp_dir()).and_then(|parent| Self::folder_in(&parent, "krender-")).map_err(
            |error| {
                Diagnostic::error(format!("cannot create a temporary directory: {error}"))
                    .hint("set `TMPDIR` to a writable directory")
            },
        )
    }

    pub(crate) fn folder_in(parent: &Path, prefix: &str) -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let _making = making();
        Ok(Self::register(builder.prefix(prefix).rand_bytes(16).tempdir_in(parent)?.keep()))
    }

    /// An empty file with the usual permissions.
    pub(super) fn file_in(parent: &Path) -> io::Result<(Self, File)> {
        let _making = making();
        let file = tempfile::Builder::new().prefix(".krender-").make_in(parent, |path| File::create_new(path))?;
        let (file, path) = file.keep()?;
        Ok((Self::register(path), file))
    }

    /// An empty file that no other user can open, not even before it is filled.
    pub(super) fn private_file_in(parent: &Path) -> io::Result<(Self, File)> {
        let _making = making();
        let (file, path) = tempfile::Builder::new().prefix(".krender-").tempfile_in(parent)?.keep()?;
        Ok((Self::register(path), file))
    }

    fn register(path: PathBuf) -> Self {
        lock(&LIVE).insert(path.clone());
        Temporary(path)
    }

    pub(crate) fn path(&self) -> &Path {
        &self.0
    }

    /// Writes a file in this folder, with the folders on its way, and returns its path.
    pub(crate) fn write(&self, name: &Path, content: &[u8]) -> io::Result<PathBuf> {
        self.write_with_mode(name, content, false)
    }

    /// The same, for a file that will be moved out.
    pub(crate) fn write_for(&self, name: &Path, content: &[u8], readers: Readers) -> io::Result<()> {
        let path = self.write(name, content)?;
        if readers == Readers::Anyone {
            return Ok(());
        }
        let file = File::open(path)?;
        open_up(&file, Some(&file.metadata()?), readers)
    }

    pub(super) fn write_with_mode(&self, name: &Path, content: &[u8], is_executable: bool) -> io::Result<PathBuf> {
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, if is_executable { 0o777 } else { 0o666 });
        #[cfg(not(unix))]
        let _ = is_executable;
        self.make(name, |path| options.write(true).create(true).truncate(true).open(path)?.write_all(content))
    }

    pub(crate) fn make_folder(&self, name: &Path) -> io::Result<PathBuf> {
        self.make(name, |path| fs::create_dir(path))
    }

    pub(super) fn link(&self, name: &Path, target: &Path, _leads_to_folder: bool) -> io::Result<()> {
        #[cfg(unix)]
        let link = |path: &Path| std::os::unix::fs::symlink(target, path);
        #[cfg(windows)]
        let link = |path: &Path| match _leads_to_folder {
            true => std::os::windows::fs::symlink_dir(target, path),
            false => std::os::windows::fs::symlink_file(target, path),
        };
        self.make(name, link).map(drop)
    }

    fn make(&self, name: &Path, make: impl FnOnce(&Path) -> io::Result<()>) -> io::Result<PathBuf> {
        if !name.components().all(|part| matches!(part, std::path::Component::Normal(_))) {
            return Err(io::Error::other("the name leads out of its folder"));
        }
        let (path, _making) = (self.0.join(name), making());
        fs::create_dir_all(path.parent().unwrap_or(&self.0))?;
        make(&path).map(|()| path)
    }

    /// Removes something from this folder, if it is there.
    pub(crate) fn remove(&self, name: &Path) -> io::Result<()> {
        remove(&self.0.join(name))
    }

    /// Gives a part of this folder a lasting name.
    pub(crate) fn move_out(&self, name: &Path, destination: &Path) -> io::Result<()> {
        fs::rename(self.0.join(name), destination)
    }

    /// Gives this file a lasting name.
    pub(super) fn keep_as(self, destination: &Path) -> io::Result<()> {
        fs::rename(&self.0, destination)?;
        lock(&LIVE).remove(&self.0);
        Ok(())
    }
}

impl Drop for Temporary {
    fn drop(&mut self) {
        let _making = making();
        if lock(&LIVE).remove(&self.0) {
            let _ = remove(&self.0);
        }
    }
}

pub(super) fn remove(path: &Path) -> io::Result<()> {
    match fs::symlink_metadata(path) {
        Ok(metadata) if metadata.is_dir() => fs::remove_dir_all(path),
        Ok(_) => fs::remove_file(path),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        Err(error) => Err(error),
    }
}

fn making() -> RwLockReadGuard<'static, ()> {
    if WANTS_WATCH.swap(false, Ordering::Relaxed) {
        watch_signals();
    }
    MAKING.read().unwrap_or_else(PoisonError::into_inner)
}

/// Has SIGINT and SIGTERM remove all temporary files, from the first that is made. A library leaves signals alone.
pub(crate) fn remove_on_signals() {
    WANTS_WATCH.store(true, Ordering::Relaxed);
}

#[cfg(unix)]
fn watch_signals() {
    use signal_hook::consts::{SIGINT, SIGTERM};
    let (sender, receiver) = std::sync::mpsc::channel();
    // The handlers are set on the new thread: without that thread, they would only swallow the signals.
    let _ = std::thread::Builder::new().spawn(move || {
        let signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM]);
        let _ = sender.send(());
        if let Some(signal) = signals.ok().and_then(|mut signals| signals.forever().next()) {
            remove_all_and(|| drop(signal_hook::low_level::emulate_default_handler(signal)));
        }
    });
    let _ = receiver.recv();
}

#[cfg(not(unix))]
fn watch_signals() {}

/// For the end of the process, which drops none of what it has built.
pub(crate) fn remove_all() {
    remove_all_and(|| ());
}

fn remove_all_and<T>(end: impl FnOnce() -> T) -> T {
    let _no_more = MAKING.write().unwrap_or_else(PoisonError::into_inner);
    for path in lock(&LIVE).iter() {
        // A program that is still running may add a file just before its folder goes.
        let _ = remove(path).or_else(|_| remove(path));
    }
    end()
}
