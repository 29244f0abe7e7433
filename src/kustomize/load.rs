//! Finding and reading the files that a kustomization names, within its load restrictions.

mod file;
pub(crate) mod ignored;
mod missing;
mod remote;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use foldhash::HashMap;
use smol_str::SmolStr;

use crate::diagnostic::source::{SourceName, Sources, Span, display_path};
use crate::diagnostic::{Diagnostic, Policy, Result, code};
use crate::fetch::{Fetcher, is_http};
use crate::helm::Chart;
use crate::kustomize::file::FILE_NAMES;
use crate::options::{LoadRestrictor, Options};
use crate::system::files::{Found, OutOfBounds, View};
use crate::util::lock;
use crate::util::once::OnceMap;
use crate::util::paths;
use crate::yaml::de::Text;
pub(crate) use file::YamlFile;
pub(crate) use missing::unreadable;
pub(crate) use remote::Fetched;

/// The folder of one kustomization.
pub(crate) struct Folder {
    /// Absolute, and free of links.
    pub(crate) path: PathBuf,
    checkout: Option<Arc<remote::RemoteCheckout>>,
    /// By the text of the entry. An overlay may name one patch file fifty times: a fifth of such a build's look-ups.
    yaml_files: Mutex<HashMap<SmolStr, Arc<YamlFile>>>,
}

type CachedFile = Arc<OnceLock<Result<Arc<YamlFile>>>>;

pub(crate) struct Loader {
    pub(crate) view: View,
    pub(crate) sources: Arc<Sources>,
    fetcher: Arc<Fetcher>,
    /// By the top of the work tree.
    checkouts: Mutex<HashMap<PathBuf, Arc<remote::RemoteCheckout>>>,
    charts: OnceMap<PathBuf, Result<Chart>>,
    restricted: bool,
    finds_repeated_keys: bool,
    /// Shared with the loaders that see a part of the same files.
    files: Arc<Mutex<HashMap<std::ffi::OsString, CachedFile>>>,
}

impl Loader {
    pub(crate) fn new(
        view: View,
        sources: Arc<Sources>,
        options: &Options,
        policy: &Policy,
        fetcher: Arc<Fetcher>,
    ) -> Self {
        let restricted = options.load_restrictor == LoadRestrictor::RootOnly;
        let finds_repeated_keys = policy.wants(code::DUPLICATE_KEY);
        Loader {
            view,
            sources,
            fetcher,
            checkouts: Mutex::default(),
            charts: OnceMap::default(),
            restricted,
            finds_repeated_keys,
            files: Arc::default(),
        }
    }

    /// Reads each file once together with a loader of the same files.
    pub(super) fn share_files(&mut self, other: &Loader) {
        self.files = other.files.clone();
    }

    /// Starts with what a loader of another state has read, but for the paths in which the two differ.
    pub(crate) fn take_over(&mut self, other: &Loader, changed: &paths::Paths) {
        let mut files = lock(&other.files).clone();
        files.retain(|path, cell| !changed.covers(Path::new(path)) && cell.get().is_some_and(Result::is_ok));
        self.files = Arc::new(Mutex::new(files));
    }

    /// The folder that the user named.
    pub(crate) fn root(&self, path: &Path) -> Result<PathBuf> {
        if let Some(remote) = self.remote_root(path) {
            return remote;
        }
        let absolute = self.view.absolute(path);
        let unreadable = |error| missing::unreadable(&self.view, &absolute, &display_path(&absolute), &error);
        match self.view.find(&absolute).map_err(unreadable)? {
            Found::Folder(folder) => Ok(folder),
            _ => Err(Diagnostic::error(format_args!("`{}` is not a folder", path.display()))
                .hint("name the folder that holds the kustomization")),
        }
    }

    /// What an entry names. Like kustomize, it cancels `..` before it follows links.
    pub(crate) fn find(&self, folder: &Folder, entry: &Text) -> Result<Found> {
        if entry.is_empty() {
            return Err(Diagnostic::error("this entry is empty").at(entry.span).hint("remove it, or name a file"));
        }
        let written = paths::join_cleanly(&folder.path, Path::new(&**entry));
        let view = self.view_of(folder);
        let unreadable = |error| match folder.checkout().and(OutOfBounds::of(&error)) {
            Some(_) => remote::outside_repository(entry),
            None => missing::unreadable(view, &written, entry, &error),
        };
        match view.resolve(&written, &folder.path).map_err(|error| unreadable(error).at(entry.span))? {
            Found::File(path, _) if self.restricts(folder) && !paths::lies_in(&path, &folder.path) => {
                Err(outside_folder(entry, &path, &written))
            }
            Found::Special => Err(special_file(entry).at(entry.span)),
            found => Ok(found),
        }
    }

    fn find_file(&self, folder: &Folder, entry: &Text) -> Result<(PathBuf, u64)> {
        match self.find(folder, entry)? {
            Found::File(path, length) => Ok((path, length)),
            _ => Err(Diagnostic::error(format_args!("`{entry}` is a folder, where a file is needed"))
                .at(entry.span)
                .hint("name each file in it")),
        }
    }

    /// A file's path and content.
    pub(crate) fn bytes(&self, folder: &Folder, entry: &Text) -> Result<(PathBuf, Vec<u8>)> {
        if is_http(entry) {
            return self.download(entry);
        }
        let (path, length) = self.find_file(folder, entry)?;
        let bytes = read(self.view_of(folder), &path, length).map_err(|error| error.at(entry.span))?;
        Ok((path, bytes))
    }

    pub(crate) fn yaml(&self, folder: &Folder, entry: &Text) -> Result<Arc<YamlFile>> {
        if is_http(entry) {
            return self.download_yaml(entry).map_err(|error| error.at(entry.span));
        }
        if let Some(known) = lock(&folder.yaml_files).get(&entry.value) {
            return Ok(known.clone());
        }
        let (path, length) = self.find_file(folder, entry)?;
        let file = self.yaml_at(folder, path, length).map_err(|error| error.at(entry.span))?;
        lock(&folder.yaml_files).insert(entry.value.clone(), file.clone());
        Ok(file)
    }

    /// Reads a file that [`Loader::find`] has found. Each is read once in a run.
    pub(crate) fn yaml_at(&self, folder: &Folder, path: PathBuf, length: u64) -> Result<Arc<YamlFile>> {
        let cell = lock(&self.files).entry(path.as_os_str().to_owned()).or_default().clone();
        let (bytes, name) = (|| read(self.view_of(folder), &path, length), || folder.source_name(&path));
        let load = || YamlFile::decode(bytes()?, name(), &self.sources, self.finds_repeated_keys).map(Arc::new);
        cell.get_or_init(load).clone()
    }

    /// The chart in a folder of `view`. A plain build leaves the reading to helm, and any other reads it once.
    pub(crate) fn chart(&self, view: &View, folder: &Path) -> Result<Chart> {
        if !self.view.is_contained() && !view.is_contained() && view.is_on_disk(folder) {
            return Ok(Chart::Folder(folder.to_owned()));
        }
        self.charts.get_or_compute(folder.to_owned(), || Chart::read(view, folder))
    }

    /// YAML that is written in a kustomization's own field.
    pub(crate) fn inline(&self, text: &str, span: Span) -> Result<Arc<YamlFile>> {
        Ok(Arc::new(YamlFile::new(
            self.sources.add(SourceName::Embedded(span), text.to_owned())?,
            self.finds_repeated_keys,
        )))
    }

    /// The name and content of a folder's kustomization file.
    pub(crate) fn kustomization(&self, folder: &Folder) -> Result<(&'static str, Arc<YamlFile>)> {
        let mut present = Vec::new();
        for name in FILE_NAMES {
            let path = folder.path.join(name);
            match self.view_of(folder).resolve(&path, &folder.path) {
                Ok(Found::File(real, length)) if !self.restricts(folder) || paths::lies_in(&real, &folder.path) => {
                    present.push((name, real, length));
                }
                _ => {}
            }
        }
        match &present[..] {
            [] => Err(missing::no_kustomization(self.view_of(folder), &folder.path)),
            [(name, path, length)] => Ok((name, self.yaml_at(folder, path.clone(), *length)?)),
            [(first, ..), (second, path, length), ..] => {
                let message = format!("`{}` has both `{first}` and `{second}`", display_path(&folder.path));
                let start = self.yaml_at(folder, path.clone(), *length).map_or(Span::NONE, |file| file.source.span(0));
                Err(Diagnostic::error(message).at(start).hint("keep only one"))
            }
        }
    }
}

fn read(view: &View, path: &Path, length: u64) -> Result<Vec<u8>> {
    view.read_found(path, length).map_err(|error| missing::unreadable(view, path, &display_path(path), &error))
}

fn outside_folder(entry: &Text, real: &Path, written: &Path) -> Diagnostic {
    let error = Diagnostic::error(format_args!("`{entry}` is outside this kustomization's folder")).at(entry.span);
    let error =
        if real == written { error } else { error.note(format_args!("a link leads to `{}`", display_path(real))) };
    error.hint("move it here, include its folder as a base, or pass `--load-restrictor LoadRestrictionsNone`")
}

fn special_file(entry: &Text) -> Diagnostic {
    Diagnostic::error(format_args!("`{entry}` is a pipe, a socket or a device, not a file"))
        .hint("save its content to a file first")
}
