//! Reading each chart once, without the files that `.helmignore` names.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::chart::Chart;
use super::ignore::HelmIgnore;
use crate::diagnostic::source::{Sources, display_path};
use crate::fetch::archive::{ChartFile, Room};
use crate::helm;
use crate::options::HelmVersion;
use crate::system::files::{Found, Kind, View};
use crate::template::{Error, Result};
use crate::util::once::OnceMap;

const IGNORE_FILE: &str = ".helmignore";

#[derive(Default)]
pub(in crate::helm) struct ChartCache(OnceMap<(helm::Chart, HelmVersion), Result<Arc<Chart>>>);

impl ChartCache {
    pub(in crate::helm) fn chart(
        &self,
        wanted: &helm::Chart,
        version: HelmVersion,
        sources: &Sources,
    ) -> Result<Arc<Chart>> {
        self.0.get_or_compute((wanted.clone(), version), || {
            let mut room = Room::default();
            let files = match wanted {
                helm::Chart::Folder(folder) => from_disk(folder, &mut room)?,
                helm::Chart::Content(content) => match &content.packed_order {
                    Some(order) => from_archive(&content.files, order, &mut room)?,
                    None => from_memory(&content.files, &mut room)?,
                },
            };
            Chart::load(wanted.folder(), files, room, version, sources).map(Arc::new)
        })
    }

    /// For a chart that the user has named: as in helm, its links may lead out of its folder.
    pub(in crate::helm) fn with_any_links(
        &self,
        wanted: &helm::Chart,
        version: HelmVersion,
        sources: &Sources,
    ) -> Result<Arc<Chart>> {
        match (self.chart(wanted, version, sources), wanted) {
            (Err(Error::Unsupported(_)), helm::Chart::Folder(folder)) => {
                self.chart(&helm::Chart::read(&View::disk(), folder)?, version, sources)
            }
            (loaded, _) => loaded,
        }
    }
}

pub(super) fn from_memory(files: &BTreeMap<PathBuf, Vec<u8>>, room: &mut Room) -> Result<Vec<ChartFile>> {
    let ignore = HelmIgnore::parse(files.get(Path::new(IGNORE_FILE)).map_or(&[], Vec::as_slice))?;
    let mut kept = Vec::new();
    for (path, bytes) in files {
        let name = path.iter().map(|part| part.to_str()).collect::<Option<Vec<_>>>().ok_or_else(odd_name)?.join("/");
        if !name.match_indices('/').any(|(end, _)| ignore.covers(&name[..end], true)) && !ignore.covers(&name, false) {
            room.take(&name, bytes.len() as u64).map_err(Error::failed)?;
            kept.push(ChartFile { name, bytes: bytes.clone() });
        }
    }
    Ok(kept)
}

/// `.helmignore` has done its work when the chart was packed.
fn from_archive(files: &BTreeMap<PathBuf, Vec<u8>>, order: &[String], room: &mut Room) -> Result<Vec<ChartFile>> {
    let mut kept = Vec::new();
    for name in order {
        let Some(bytes) = files.get(Path::new(name)) else { continue };
        room.take(name, bytes.len() as u64).map_err(Error::failed)?;
        kept.push(ChartFile { name: name.clone(), bytes: bytes.clone() });
    }
    Ok(kept)
}

fn from_disk(folder: &Path, room: &mut Room) -> Result<Vec<ChartFile>> {
    let view = View::disk();
    let top = view.destination(folder);
    let mut walk = DiskWalk { view, folder, top: &top, open: vec![top.clone()], files: Vec::new(), room };
    let rules = match walk.view.kind(&top.join(IGNORE_FILE)) {
        Some(_) => walk.find(IGNORE_FILE, &top).and_then(|found| walk.read(IGNORE_FILE, found))?,
        None => Vec::new(),
    };
    walk.folder("", &top, &HelmIgnore::parse(&rules)?)?;
    Ok(walk.files)
}

struct DiskWalk<'a> {
    view: View,
    /// The chart as the caller named it, and without links.
    folder: &'a Path,
    top: &'a Path,
    /// The folders on the way here.
    open: Vec<PathBuf>,
    files: Vec<ChartFile>,
    room: &'a mut Room,
}

impl DiskWalk<'_> {
    fn folder(&mut self, prefix: &str, real: &Path, ignore: &HelmIgnore) -> Result<()> {
        for (last, kind) in self.view.list_found(real).map_err(|error| self.unreadable(prefix, &error))? {
            let name = format!("{prefix}{}", last.to_str().ok_or_else(odd_name)?);
            if kind != Kind::Link && ignore.covers(&name, kind == Kind::Folder) {
                continue;
            }
            match self.find(&name, real)? {
                found if kind == Kind::Link && ignore.covers(&name, matches!(found, Found::Folder(_))) => {}
                Found::Folder(inner) if self.open.contains(&inner) => {
                    return Err(self.unreadable(&name, &io::Error::other("its links lead in a circle")));
                }
                Found::Folder(inner) => {
                    self.admit(&name, &inner, 0)?;
                    self.open.push(inner.clone());
                    self.folder(&format!("{name}/"), &inner, ignore)?;
                    self.open.pop();
                }
                found => {
                    let bytes = self.read(&name, found)?;
                    self.files.push(ChartFile { name, bytes });
                }
            }
        }
        Ok(())
    }

    fn find(&self, name: &str, parent: &Path) -> Result<Found> {
        let path = parent.join(name.rsplit('/').next().unwrap_or(name));
        self.view.resolve(&path, parent).map_err(|error| self.unreadable(name, &error))
    }

    fn read(&mut self, name: &str, found: Found) -> Result<Vec<u8>> {
        let Found::File(real, length) = found else {
            return Err(self.unreadable(name, &io::Error::other("it is not a file")));
        };
        self.admit(name, &real, length)?;
        self.view.read_found(&real, length).map_err(|error| self.unreadable(name, &error))
    }

    fn admit(&mut self, name: &str, real: &Path, length: u64) -> Result<()> {
        if !real.starts_with(self.top) {
            return Err(Error::unsupported(format_args!("the link `{name}`, which leads out of the chart")));
        }
        self.room.take(name, length).map_err(Error::failed)
    }

    fn unreadable(&self, name: &str, error: &io::Error) -> Error {
        Error::failed(format_args!("cannot read `{}` of this chart: {error}", display_path(&self.folder.join(name))))
    }
}

fn odd_name() -> Error {
    Error::unsupported("a file name that is not UTF-8")
}
