//! Files as they would be once some edits are saved.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Files, Kind, Stat, View};

/// Unsaved texts, by paths that are absolute and free of links. Neither a file nor its folder has to exist.
#[derive(Clone, Default)]
pub(crate) struct Overlay(BTreeMap<PathBuf, Arc<[u8]>>);

impl Overlay {
    pub(crate) fn of(contents: &[(PathBuf, Vec<u8>)]) -> Self {
        Overlay(contents.iter().map(|(path, content)| (path.clone(), content.as_slice().into())).collect())
    }

    pub(crate) fn set(&mut self, path: PathBuf, content: Option<Vec<u8>>) {
        match content {
            Some(content) => self.0.insert(path, content.into()),
            None => self.0.remove(&path),
        };
    }

    pub(crate) fn has(&self, path: &Path) -> bool {
        self.0.contains_key(path)
    }

    pub(crate) fn paths(&self) -> Vec<PathBuf> {
        self.0.keys().cloned().collect()
    }

    /// The paths from a folder to the texts at or under it.
    fn below<'a>(&'a self, folder: &'a Path) -> impl Iterator<Item = &'a Path> {
        self.0.range(folder.to_owned()..).map_while(move |(path, _)| path.strip_prefix(folder).ok())
    }
}

struct Overlaid {
    files: Arc<dyn Files>,
    overlay: Overlay,
}

impl View {
    pub(crate) fn overlaid(&self, overlay: &Overlay) -> Self {
        if overlay.0.is_empty() {
            return self.again();
        }
        self.of(Arc::new(Overlaid { files: self.files.clone(), overlay: overlay.clone() }))
    }
}

impl Files for Overlaid {
    fn stat(&self, path: &Path) -> io::Result<Stat> {
        let saved = self.files.stat(path);
        if let Some(content) = self.overlay.0.get(path) {
            let is_executable = saved.is_ok_and(|stat| stat.is_executable);
            return Ok(Stat { kind: Kind::File, length: content.len() as u64, is_executable });
        }
        if saved.is_err() && self.overlay.below(path).next().is_some() {
            return Ok(Stat::of(Kind::Folder));
        }
        saved
    }

    fn read(&self, path: &Path, length: u64) -> io::Result<Vec<u8>> {
        match self.overlay.0.get(path) {
            Some(content) => Ok(content.to_vec()),
            None => self.files.read(path, length),
        }
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<(OsString, Kind)>> {
        let mut unsaved = BTreeMap::new();
        for inner in self.overlay.below(folder) {
            let mut names = inner.iter();
            let Some(name) = names.next() else { continue };
            unsaved.insert(name.to_owned(), if names.next().is_some() { Kind::Folder } else { Kind::File });
        }
        if unsaved.is_empty() {
            return self.files.list(folder);
        }
        let mut entries = self.files.list(folder).unwrap_or_default();
        entries.retain(|(name, _)| !unsaved.contains_key(name));
        entries.extend(unsaved);
        Ok(entries)
    }

    fn read_link(&self, path: &Path) -> io::Result<PathBuf> {
        if self.overlay.has(path) { Err(io::ErrorKind::InvalidInput.into()) } else { self.files.read_link(path) }
    }

    fn is_on_disk(&self, path: &Path) -> bool {
        self.files.is_on_disk(path) && self.overlay.below(path).next().is_none()
    }
}
