//! Handing a chart over. helm follows links, and a template can print any file of its chart, so none may lead astray.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::diagnostic::source::display_path;
use crate::diagnostic::{Diagnostic, Kind as ErrorKind, Result};
use crate::system::files::{Found, Kind, OutOfBounds, View};
use crate::util::limits;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Chart {
    /// On the disk, and safe to read as it is.
    Folder(PathBuf),
    /// The same, and its links are known to stay within a boundary.
    Contained(PathBuf),
    /// The files of a folder that the disk does not have in this form, by their paths within it.
    Files { folder: PathBuf, files: Arc<BTreeMap<PathBuf, Vec<u8>>> },
}

impl Chart {
    pub(super) fn folder(&self) -> &Path {
        let (Chart::Folder(folder) | Chart::Contained(folder) | Chart::Files { folder, .. }) = self;
        folder
    }

    /// The chart in a folder of `view`.
    pub(crate) fn at(view: &View, folder: &Path) -> Result<Self> {
        if !view.is_contained() && view.is_on_disk(folder) {
            return Ok(Chart::Folder(folder.to_owned()));
        }
        let walk = Walk::through(view, folder)?;
        if let Some(subchart) = walk.ignored_subchart() {
            return Err(unreadable(&folder.join(subchart), &OutOfBounds::Ignored.into()));
        }
        if walk.is_on_disk {
            return Ok(Chart::Contained(folder.to_owned()));
        }
        Ok(Chart::Files { folder: folder.to_owned(), files: Arc::new(walk.read()?) })
    }

    /// The files of the chart in a folder of `view`, and whether helm would find just those on the disk.
    pub(crate) fn files(view: &View, folder: &Path) -> Result<(BTreeMap<PathBuf, Vec<u8>>, bool)> {
        let walk = Walk::through(view, folder)?;
        Ok((walk.read()?, walk.is_on_disk))
    }
}

struct Walk<'a> {
    view: &'a View,
    folder: &'a Path,
    /// Each file's path within the chart, and where it is.
    files: Vec<(PathBuf, PathBuf)>,
    /// What git ignores, by its path within the chart.
    ignored: Vec<PathBuf>,
    visits: usize,
    is_on_disk: bool,
}

impl<'a> Walk<'a> {
    fn through(view: &'a View, folder: &'a Path) -> Result<Self> {
        let mut walk = Walk {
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

    fn read(&self) -> Result<BTreeMap<PathBuf, Vec<u8>>> {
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
