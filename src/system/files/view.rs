//! Reading [`Files`] as a program would, through links, but never past a boundary.

mod mirror;

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex};

use foldhash::HashSet;

use self::mirror::Mirror;
use super::boundary::is_git_folder;
use super::{Boundary, Disk, Files, IgnoredFiles, Kind, OutOfBounds, Spellings, Stat};
use crate::util::paths::{clean, join_cleanly, lies_in};
use crate::util::{limits, lock, parallel};

/// Links followed in one path, as on Linux.
const MOST_LINKS: usize = 40;

/// What a path leads to. The paths in it are free of links.
pub(crate) enum Found {
    /// With its length, if that is known.
    File(PathBuf, u64),
    Folder(PathBuf),
    Special,
}

pub(crate) struct View {
    pub(super) files: Arc<dyn Files>,
    /// The working directory, where relative paths start.
    pub(crate) here: PathBuf,
    boundary: Option<Boundary>,
    /// Folders known to have no link in their path.
    real_folders: Mutex<HashSet<OsString>>,
    mirror: Mutex<Option<Mirror>>,
}

impl View {
    pub(crate) fn new(files: Arc<dyn Files>, here: PathBuf, boundary: Option<Boundary>) -> Self {
        View { files, here, boundary, real_folders: Mutex::default(), mirror: Mutex::default() }
    }

    /// The whole disk. Without a working directory, only absolute paths lead anywhere.
    pub(crate) fn disk() -> Self {
        View::new(Arc::new(Disk), std::env::current_dir().unwrap_or_default(), None)
    }

    /// Other files, within the same boundary.
    pub(crate) fn of(&self, files: Arc<dyn Files>) -> Self {
        View::new(files, self.here.clone(), self.boundary.clone())
    }

    pub(crate) fn within(self, boundary: Boundary) -> Self {
        View { boundary: Some(boundary), ..self }
    }

    /// The same files within the same boundary, but for those that git ignores.
    pub(crate) fn ignoring(mut self, ignored: IgnoredFiles) -> Self {
        if let Some(boundary) = &mut self.boundary {
            boundary.ignored = Arc::new(ignored);
        }
        self
    }

    /// The same files within the same boundary, each under the name that git has for it and under no other.
    pub(crate) fn spelling(mut self, spellings: Spellings) -> Self {
        self.here = spellings.correct(&self.here);
        if let Some(boundary) = &mut self.boundary {
            boundary.spellings = Arc::new(spellings);
        }
        self
    }

    /// Whether the disk would find this path, though git has it only in another letter case.
    pub(crate) fn misspells(&self, real: &Path) -> bool {
        self.boundary.as_ref().is_some_and(|boundary| boundary.spellings.is_wrong(real)) && self.files.is_on_disk(real)
    }

    fn stat_as_spelled(&self, real: &Path) -> io::Result<Stat> {
        if self.misspells(real) { Err(io::ErrorKind::NotFound.into()) } else { self.files.stat(real) }
    }

    fn list_as_spelled(&self, real: &Path) -> io::Result<Vec<(OsString, Kind)>> {
        let listed = self.files.list(real)?;
        let Some(boundary) = self.boundary.as_ref().filter(|boundary| !boundary.spellings.is_empty()) else {
            return Ok(listed);
        };
        let mut entries = BTreeSet::new();
        for (name, kind) in listed {
            let path = real.join(&name);
            let Some(known) = boundary.spellings.of(&path).filter(|_| self.files.is_on_disk(&path)) else {
                entries.insert((name, kind));
                continue;
            };
            for spelled in known.iter().filter(|spelled| spelled.parent() == Some(real)) {
                entries.insert((spelled.file_name().unwrap_or_default().to_owned(), kind));
            }
        }
        Ok(entries.into_iter().collect())
    }

    fn ignores(&self, real: &Path) -> bool {
        self.boundary.as_ref().is_some_and(|boundary| boundary.ignored.cover(real)) && self.files.is_on_disk(real)
    }

    /// Reads a file that is refused only because git ignores it. The caller must let none of its values out.
    pub(crate) fn read_ignored(&self, real: &Path) -> Option<Vec<u8>> {
        self.admit(real).err().filter(|error| OutOfBounds::of(error) == Some(OutOfBounds::Ignored))?;
        let is_real = real.parent().is_some_and(|folder| self.is_real_folder(folder, Path::new("")));
        let stat = self.files.stat(real).ok().filter(|stat| is_real && stat.kind == Kind::File)?;
        self.files.read(real, stat.length).ok()
    }

    /// The names that a listing of the folder leaves out, since git ignores them.
    pub(crate) fn ignored_in(&self, real: &Path) -> Vec<OsString> {
        if !self.boundary.as_ref().is_some_and(|boundary| boundary.ignored.may_be_in(real)) {
            return Vec::new();
        }
        let names = self.files.list(real).into_iter().flatten().map(|(name, _)| name);
        names.filter(|name| self.ignores(&real.join(name))).collect()
    }

    /// The same files and boundary, with nothing found yet.
    pub(crate) fn again(&self) -> Self {
        self.of(self.files.clone())
    }

    /// The same files, of which only those in a folder may be read.
    pub(crate) fn narrowed_to(&self, folder: &Path) -> Self {
        let folders = vec![folder.to_owned()];
        self.again().within(Boundary { folders, ..self.boundary.clone().unwrap_or_default() })
    }

    pub(crate) fn is_contained(&self) -> bool {
        self.boundary.is_some()
    }

    /// Like kustomize, it cancels `..` before it follows links.
    pub(crate) fn absolute(&self, path: &Path) -> PathBuf {
        join_cleanly(&self.here, path)
    }

    /// Fails for a path, free of links, that lies past the boundary.
    pub(crate) fn admit(&self, real: &Path) -> io::Result<()> {
        let Some(boundary) = &self.boundary else { return Ok(()) };
        boundary.check(real)?;
        if self.ignores(real) { Err(OutOfBounds::Ignored.into()) } else { Ok(()) }
    }

    /// Fails for a git repository that the user has not let in by name.
    pub(crate) fn admit_repository(&self, path: &Path) -> io::Result<()> {
        Ok(self.boundary.as_ref().map_or(Ok(()), |boundary| boundary.check_repository(&self.destination(path)))?)
    }

    pub(crate) fn find(&self, path: &Path) -> io::Result<Found> {
        self.resolve(&self.absolute(path), Path::new(""))
    }

    /// `path` is absolute and clean, and `near` is a folder with no link in its path. Most files take one system call.
    pub(crate) fn resolve(&self, path: &Path, near: &Path) -> io::Result<Found> {
        let (path, stat) = self.follow(path, near)?;
        Ok(match stat.kind {
            Kind::File => Found::File(path, stat.length),
            Kind::Folder => {
                lock(&self.real_folders).insert(path.as_os_str().to_owned());
                Found::Folder(path)
            }
            Kind::Link => return Err(io::Error::other("its links lead in a circle")),
            Kind::Special => Found::Special,
        })
    }

    /// What lies past the boundary is refused whether or not it exists, so that nothing is learnt of it.
    fn follow(&self, path: &Path, near: &Path) -> io::Result<(PathBuf, Stat)> {
        if path.parent().is_none_or(|parent| self.is_real_folder(parent, near)) {
            let stat = self.stat_as_spelled(path);
            if !stat.as_ref().is_ok_and(|stat| stat.kind == Kind::Link) {
                self.admit(path)?;
                return Ok((path.to_owned(), stat?));
            }
        }
        let end = self.destination(path);
        self.admit(&end)?;
        // After too many links, the rest of the path is not resolved, and must not be left to the system.
        if end.ancestors().skip(1).any(|folder| self.files.read_link(folder).is_ok()) {
            return Ok((end, Stat::of(Kind::Link)));
        }
        self.stat_as_spelled(&end).map(|stat| (end, stat))
    }

    fn is_real_folder(&self, folder: &Path, near: &Path) -> bool {
        if folder.as_os_str() == near.as_os_str() || lock(&self.real_folders).contains(folder.as_os_str()) {
            return true;
        }
        let is_real = lies_in(near, folder)
            || (folder.parent().is_none_or(|parent| self.is_real_folder(parent, near))
                && self.files.stat(folder).is_ok_and(|stat| stat.kind == Kind::Folder));
        if is_real {
            lock(&self.real_folders).insert(folder.as_os_str().to_owned());
        }
        is_real
    }

    /// Each link on the way to an absolute path, and then where it ends. It need not exist.
    pub(crate) fn route(&self, path: &Path, near: &Path) -> Vec<PathBuf> {
        let (mut stops, mut real, mut rest) = (Vec::new(), PathBuf::new(), path.to_owned());
        if let (Some(parent), Some(name)) = (path.parent(), path.file_name())
            && !parent.components().any(|part| part == Component::ParentDir)
            && self.is_real_folder(parent, near)
        {
            (real, rest) = (parent.to_owned(), name.into());
        }
        'path: loop {
            let mut parts = rest.components();
            while let Some(part) = parts.next() {
                real.push(part);
                if part == Component::ParentDir {
                    real = clean(&real);
                } else if stops.len() < MOST_LINKS
                    && let Ok(target) = self.files.read_link(&real)
                {
                    stops.push(real.clone());
                    real.pop();
                    rest = target.join(parts.as_path());
                    continue 'path;
                }
            }
            stops.push(real.components().collect());
            return stops;
        }
    }

    /// Where a path ends, after all its links. It need not exist.
    pub(crate) fn destination(&self, path: &Path) -> PathBuf {
        self.route(&self.absolute(path), Path::new("")).pop().unwrap_or_default()
    }

    /// Where a path itself is: the links above it are followed, and one at its end is not.
    pub(crate) fn place(&self, path: &Path) -> PathBuf {
        let path = self.absolute(path);
        match (path.parent(), path.file_name()) {
            (Some(parent), Some(name)) => self.destination(parent).join(name),
            _ => path,
        }
    }

    /// What is at a path itself: a link there is not followed.
    pub(crate) fn kind(&self, path: &Path) -> Option<Kind> {
        let place = self.place(path);
        self.admit(&place).and_then(|()| self.stat_as_spelled(&place)).ok().map(|stat| stat.kind)
    }

    /// Of what a path leads to.
    pub(crate) fn stat(&self, path: &Path) -> io::Result<Stat> {
        self.follow(&self.absolute(path), Path::new("")).map(|(_, stat)| stat)
    }

    pub(crate) fn exists(&self, path: &Path) -> bool {
        self.find(path).is_ok()
    }

    pub(crate) fn is_file(&self, path: &Path) -> bool {
        matches!(self.find(path), Ok(Found::File(..)))
    }

    pub(crate) fn is_folder(&self, path: &Path) -> bool {
        matches!(self.find(path), Ok(Found::Folder(_)))
    }

    pub(crate) fn is_on_disk(&self, real: &Path) -> bool {
        self.files.is_on_disk(real)
    }

    pub(crate) fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        match self.find(path)? {
            Found::File(real, length) => self.read_found(&real, length),
            _ => Err(io::Error::other("it is not a file")),
        }
    }

    /// Reads a file that [`View::resolve`] has found.
    pub(crate) fn read_found(&self, real: &Path, length: u64) -> io::Result<Vec<u8>> {
        self.admit(real)?;
        parallel::expect_input(length as usize);
        self.files.read(real, length).map_err(|error| match error.kind() {
            io::ErrorKind::FileTooLarge => {
                io::Error::new(error.kind(), format!("it is larger than the limit of {} MiB", limits::FILE_BYTES >> 20))
            }
            _ => error,
        })
    }

    /// Reads a file that a flag names. That may be a pipe, as in `<(command)`, but not by a link in the repository.
    pub(crate) fn read_given(&self, path: &Path) -> io::Result<Vec<u8>> {
        let absolute = self.absolute(path);
        let may_be_pipe = !self.is_contained() || ["/dev", "/proc"].iter().any(|folder| absolute.starts_with(folder));
        if may_be_pipe && let Some(content) = Disk::read_pipe(path) {
            return content;
        }
        self.read(path)
    }

    /// The names in a folder, sorted.
    pub(crate) fn list(&self, folder: &Path) -> io::Result<Vec<(OsString, Kind)>> {
        match self.find(folder)? {
            Found::Folder(real) => self.list_found(&real),
            _ => Err(io::ErrorKind::NotADirectory.into()),
        }
    }

    /// The same for a folder with no link in its path.
    pub(crate) fn list_found(&self, real: &Path) -> io::Result<Vec<(OsString, Kind)>> {
        self.admit(real)?;
        let mut entries = self.list_as_spelled(real)?;
        if self.boundary.as_ref().is_some_and(|boundary| boundary.ignored.may_be_in(real)) {
            entries.retain(|(name, _)| !self.ignores(&real.join(name)));
        }
        entries.sort();
        Ok(entries)
    }

    /// The names in a folder as text, for a suggestion.
    pub(crate) fn names_in(&self, folder: &Path) -> Vec<String> {
        /// Each is compared with a misspelt name.
        const MOST: usize = 2_000;
        self.list(folder).into_iter().flatten().take(MOST).map(|(name, _)| name.to_string_lossy().into()).collect()
    }

    /// All that can be read at or under a path, sorted, but for folders and git's own files. Links are not followed.
    pub(crate) fn files_under(&self, real: &Path) -> Vec<(PathBuf, Kind)> {
        let mut found = Vec::new();
        let mut pending = Vec::from_iter(self.kind(real).map(|kind| (real.to_owned(), kind)));
        while let Some((path, kind)) = pending.pop() {
            if kind != Kind::Folder {
                found.push((path, kind));
                continue;
            }
            let entries = self.list_found(&path).unwrap_or_default().into_iter().rev();
            let kept = entries.filter(|(name, _)| !is_git_folder(name.as_encoded_bytes()));
            pending.extend(kept.map(|(name, kind)| (path.join(name), kind)));
        }
        found
    }
}
