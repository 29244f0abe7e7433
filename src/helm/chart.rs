//! Handing a chart over. helm follows links, and a template can print any file of its chart, so none may lead astray.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::hash::{BuildHasher, Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::quality::FixedState;

use crate::diagnostic::source::display_path;
use crate::diagnostic::{Diagnostic, Kind as ErrorKind, Result};
use crate::fetch::archive;
use crate::system::files::{Found, Kind, OutOfBounds, View};
use crate::util::limits;

/// A chart's files, by their paths within it.
type FilesByPath = BTreeMap<PathBuf, Vec<u8>>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Chart {
    /// On the disk, and read only when it is needed. Caches know it by its path, so it suits a single build.
    Folder(PathBuf),
    /// Read through a view. Caches know it by its files, so they stay true when those change.
    Content(Arc<ChartContent>),
}

impl Chart {
    /// `is_on_disk` says whether helm would find just these files in the folder.
    pub(crate) fn of_files(folder: &Path, files: FilesByPath, is_on_disk: bool) -> Self {
        let digest = FixedState::default().hash_one((folder, &files));
        Chart::Content(Arc::new(ChartContent {
            folder: folder.to_owned(),
            files,
            is_on_disk,
            packed_order: None,
            digest,
        }))
    }

    /// `place` is only for messages.
    pub(crate) fn of_archive(place: &Path, bytes: &[u8]) -> Result<Self> {
        let unreadable = |error| Diagnostic::error(format_args!("cannot unpack `{}`: {error}", display_path(place)));
        let files = archive::read_whole(bytes).map_err(unreadable)?;
        let packed_order = Some(files.iter().map(|file| file.name.clone()).collect());
        let files = FilesByPath::from_iter(files.into_iter().map(|file| (file.name.into(), file.bytes)));
        let digest = FixedState::default().hash_one((place, bytes));
        let content = ChartContent { folder: place.to_owned(), files, is_on_disk: false, packed_order, digest };
        Ok(Chart::Content(Arc::new(content)))
    }

    /// Reads the chart in a folder of `view`.
    pub(crate) fn read(view: &View, folder: &Path) -> Result<Self> {
        let walk = ChartWalk::through(view, folder)?;
        if let Some(subchart) = walk.ignored_subchart() {
            return Err(unreadable(&folder.join(subchart), &OutOfBounds::Ignored.into()));
        }
        Ok(Chart::of_files(folder, walk.read()?, walk.is_on_disk))
    }

    /// The files of the chart in a folder of `view`, and whether helm would find just those on the disk.
    pub(crate) fn files(view: &View, folder: &Path) -> Result<(FilesByPath, bool)> {
        let walk = ChartWalk::through(view, folder)?;
        Ok((walk.read()?, walk.is_on_disk))
    }

    /// The same chart, with one file added or replaced.
    pub(crate) fn with_file(&self, name: &str, content: Vec<u8>) -> Result<Self> {
        let mut files = self.all_files()?.into_owned();
        files.insert(name.into(), content);
        Ok(Chart::of_files(self.folder(), files, false))
    }

    pub(crate) fn folder(&self) -> &Path {
        match self {
            Chart::Folder(folder) => folder,
            Chart::Content(content) => &content.folder,
        }
    }

    /// Also those that `.helmignore` names.
    pub(super) fn all_files(&self) -> Result<Cow<'_, FilesByPath>> {
        match self {
            Chart::Folder(folder) => Ok(Cow::Owned(Chart::files(&View::disk(), folder)?.0)),
            Chart::Content(content) => Ok(Cow::Borrowed(&content.files)),
        }
    }
}

#[derive(Debug)]
pub(crate) struct ChartContent {
    /// Messages name the files by it, and helm a release that has no name.
    pub(super) folder: PathBuf,
    pub(super) files: FilesByPath,
    /// Whether helm can be handed the folder itself. Its output is the same either way.
    pub(super) is_on_disk: bool,
    /// Of an archive, its files in their order, which is that in which helm prints CRDs.
    pub(super) packed_order: Option<Vec<String>>,
    /// Every render hashes its request, so the files are hashed once, here.
    digest: u64,
}

impl PartialEq for ChartContent {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
            || (self.digest == other.digest && self.folder == other.folder && self.files == other.files)
    }
}

impl Eq for ChartContent {}

impl Hash for ChartContent {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.digest.hash(state);
    }
}

struct ChartWalk<'a> {
    view: &'a View,
    folder: &'a Path,
    /// Each file's path within the chart, and where it is.
    files: Vec<(PathBuf, PathBuf)>,
    /// What git ignores, by its path within the chart.
    ignored: Vec<PathBuf>,
    visits: usize,
    is_on_disk: bool,
}

impl<'a> ChartWalk<'a> {
    fn through(view: &'a View, folder: &'a Path) -> Result<Self> {
        let mut walk = ChartWalk {
            view,
            folder,
            files: Vec::new(),
            ignored: Vec::new(),
            visits: 0,
            is_on_disk: view.is_on_disk(folder),
        };
        walk.visit(Path::new(""), folder, &mut Vec::new()).map(|()| walk)
    }

    /// What `helm dependency build` has left. Without it the chart would fail with a message that hides the cause.
    fn ignored_subchart(&self) -> Option<&Path> {
        let is_subchart = |path: &&Path| {
            *path == Path::new("charts")
                || (path.starts_with("charts") && path.extension().is_some_and(|it| it == "tgz"))
        };
        self.ignored.iter().map(PathBuf::as_path).find(is_subchart)
    }

    fn read(&self) -> Result<FilesByPath> {
        let (mut files, mut bytes) = (BTreeMap::new(), 0);
        for (name, real) in &self.files {
            let content = self.view.read(real).map_err(|error| unreadable(&self.folder.join(name), &error))?;
            bytes += content.len();
            if bytes as u64 > limits::CHART_BYTES {
                return Err(too_large(self.folder, "100 MiB"));
            }
            files.insert(name.clone(), content);
        }
        Ok(files)
    }

    /// `open` holds the folders on the way here.
    fn visit(&mut self, name: &Path, path: &Path, open: &mut Vec<PathBuf>) -> Result<()> {
        let stops = self.view.route(path, Path::new(""));
        self.is_on_disk &= stops.iter().all(|stop| self.view.is_on_disk(stop));
        match self.view.find(path).map_err(|error| unreadable(&self.folder.join(name), &error))? {
            Found::File(real, _) => self.files.push((name.to_owned(), real)),
            Found::Folder(real) if open.contains(&real) => {
                return Err(unreadable(&self.folder.join(name), &io::Error::other("its links lead in a circle")));
            }
            Found::Folder(real) => {
                open.push(real.clone());
                for ignored in self.view.ignored_in(&real) {
                    self.ignored.push(name.join(ignored));
                    self.is_on_disk = false;
                }
                for (inner, kind) in self.view.list_found(&real).map_err(|error| unreadable(&real, &error))? {
                    self.visits += 1;
                    let (name, path) = (name.join(&inner), real.join(&inner));
                    match kind {
                        _ if self.visits > limits::CHART_FILES => return Err(too_large(self.folder, "50,000 files")),
                        // A chart at the top of its repository goes without `.git`.
                        _ if self.view.admit(&path).is_err() => self.is_on_disk = false,
                        Kind::File => self.files.push((name, path)),
                        _ => self.visit(&name, &path, open)?,
                    }
                }
                open.pop();
            }
            Found::Special => {}
        }
        Ok(())
    }
}

fn unreadable(path: &Path, error: &io::Error) -> Diagnostic {
    let failure = Diagnostic::error(format_args!("cannot read `{}` of this chart: {error}", display_path(path)));
    match OutOfBounds::of(error) {
        Some(_) => failure
            .of_kind(ErrorKind::NotAllowed)
            .hint("if the change can be trusted with it, pass `--allow-read FOLDER`"),
        None => failure,
    }
}

fn too_large(folder: &Path, limit: &str) -> Diagnostic {
    Diagnostic::error(format_args!("the chart `{}` is larger than the limit of {limit}", display_path(folder)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chart(values: &str, is_on_disk: bool) -> Chart {
        Chart::of_files(Path::new("/web"), BTreeMap::from([("values.yaml".into(), values.into())]), is_on_disk)
    }

    #[test]
    fn a_cache_knows_a_chart_by_its_files_wherever_they_were_read() {
        let cache = std::collections::HashSet::from([chart("a: 1", true)]);
        assert!(cache.contains(&chart("a: 1", false)));
        assert!(!cache.contains(&chart("a: 2", true)));
        assert!(cache.contains(&chart("a: 2", true).with_file("values.yaml", "a: 1".into()).unwrap()));
    }
}
