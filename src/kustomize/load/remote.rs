//! Entries that are URLs: a file on a web server, or a folder in a git repository.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;

use super::{Folder, Loader, YamlFile, missing, outside_folder};
use crate::diagnostic::source::SourceName;
use crate::diagnostic::{Diagnostic, Result, secrets};
use crate::fetch::{GitUrl, Ref, is_http};
use crate::system::files::{Found, OutOfBounds, View};
use crate::util::lock;
use crate::util::parallel;
use crate::util::paths::with_slashes;
use crate::yaml::de::Text;

/// A repository's work tree, in the cache.
pub(super) struct RemoteCheckout {
    /// It is on the disk whatever the snapshot is, and nothing outside it may be read.
    view: View,
    top: PathBuf,
    url: GitUrl,
}

pub(crate) enum Fetched {
    File(Arc<YamlFile>),
    Folder(PathBuf),
}

impl Folder {
    /// The top of the work tree, if this is a remote base. Nothing outside it may be read.
    pub(crate) fn checkout(&self) -> Option<&Path> {
        self.checkout.as_ref().map(|checkout| checkout.top.as_path())
    }

    /// What messages call a file. One in a remote base goes by its URL, since the cache is no place to edit it.
    pub(super) fn source_name(&self, path: &Path) -> SourceName {
        let Some(checkout) = &self.checkout else { return SourceName::File(path.to_owned()) };
        let inner = with_slashes(path.strip_prefix(&checkout.top).unwrap_or(path));
        SourceName::Label(format!("{}//{inner}", secrets::mask_urls(&checkout.url.repository)))
    }
}

impl Loader {
    pub(crate) fn folder(&self, path: PathBuf) -> Folder {
        Folder { checkout: self.checkout_holding(&path), path, yaml_files: Mutex::default() }
    }

    fn checkout_holding(&self, path: &Path) -> Option<Arc<RemoteCheckout>> {
        let checkouts = lock(&self.checkouts);
        if checkouts.is_empty() { None } else { path.ancestors().find_map(|top| checkouts.get(top).cloned()) }
    }

    /// What a kustomization's entries lead into.
    pub(crate) fn view_of<'a>(&'a self, folder: &'a Folder) -> &'a View {
        folder.checkout.as_ref().map_or(&self.view, |checkout| &checkout.view)
    }

    /// A remote base is restricted whatever the options say.
    pub(super) fn restricts(&self, folder: &Folder) -> bool {
        self.restricted || folder.checkout.is_some()
    }

    /// Applies the load restrictions to a file that need not exist.
    pub(crate) fn check_within(&self, folder: &Folder, entry: &Text, path: &Path) -> Result<()> {
        if self.restricts(folder) && !path.starts_with(&folder.path) {
            Err(outside_folder(entry, path, path))
        } else {
            Ok(())
        }
    }

    pub(super) fn download(&self, entry: &Text) -> Result<(PathBuf, Vec<u8>)> {
        let bytes = self.fetcher.file(entry).map_err(|error| error.diagnostic.at(entry.span))?;
        Ok((secrets::mask_urls(entry).as_ref().into(), bytes))
    }

    pub(super) fn download_yaml(&self, entry: &Text) -> Result<Arc<YamlFile>> {
        let cell = lock(&self.files).entry(entry.to_string().into()).or_default().clone();
        let name = || SourceName::Answer(secrets::mask_urls(entry).into_owned());
        let load = || {
            YamlFile::decode(self.fetcher.file(entry)?, name(), &self.sources, self.finds_repeated_keys).map(Arc::new)
        };
        cell.get_or_init(load).clone()
    }

    /// The folder that the user named, if that is a URL.
    pub(super) fn remote_root(&self, path: &Path) -> Option<Result<PathBuf>> {
        Some(self.check_out(&GitUrl::parse(path.to_str()?)?))
    }

    /// A `file://` URL reads a folder's `.git`, so a boundary has to let in more than that folder's work tree.
    fn admit(&self, url: &GitUrl) -> Result<()> {
        let Some(path) = url.local_path() else { return Ok(()) };
        self.view
            .admit_repository(&path)
            .map_err(|error| missing::unreadable(&self.view, &path, &url.repository, &error))
    }

    fn check_out(&self, url: &GitUrl) -> Result<PathBuf> {
        self.admit(url)?;
        let pin = self.fetcher.resolve(Ref::Git(url))?;
        let top = pin.top().to_owned();
        let view = pin.open();
        let folder = match view.find(&top.join(&url.directory)) {
            Ok(Found::Folder(folder)) => folder,
            Err(error) if OutOfBounds::of(&error).is_some() => return Err(outside_repository(&url.directory)),
            _ => {
                return Err(Diagnostic::error(format_args!("{} has no directory `{}`", url.describe(), url.directory)));
            }
        };
        lock(&self.checkouts)
            .entry(top.clone())
            .or_insert_with(|| Arc::new(RemoteCheckout { view, top, url: url.clone() }));
        Ok(folder)
    }

    /// The repository that an entry may name. A local file of that name comes first.
    fn git_url(&self, folder: &Folder, entry: &Text) -> Option<GitUrl> {
        GitUrl::parse(entry).filter(|_| is_http(entry) || !matches!(self.find(folder, entry), Ok(Found::File(..))))
    }

    pub(crate) fn is_remote(&self, folder: &Folder, entry: &Text) -> bool {
        is_http(entry) || self.git_url(folder, entry).is_some()
    }

    /// What an entry of `resources` or the like names, unless it is local.
    pub(crate) fn fetch(&self, folder: &Folder, entry: &Text) -> Option<Result<Fetched>> {
        let as_file = || {
            let file = self.download_yaml(entry)?;
            file.resources(&mut Vec::new())?;
            Ok(Fetched::File(file))
        };
        let Some(url) = self.git_url(folder, entry) else { return is_http(entry).then(as_file) };
        let as_repository = || self.check_out(&url).map(Fetched::Folder);
        if !is_http(entry) {
            return Some(as_repository());
        }
        // It may be either. The likelier goes first, which spares a pinned commit any request.
        if self.fetcher.is_likely_repository(&url) {
            return Some(as_repository().or_else(|error| as_file().map_err(|_| error)));
        }
        Some(as_file().or_else(|not_file: Diagnostic| {
            as_repository().map_err(|mut not_repository| {
                if url.names_manifest() || not_file.message == not_repository.message {
                    return not_file;
                }
                // A fault with a place is in the server's answer, and its message may quote that.
                let why = if not_file.span.is_none() { format!(": {not_file}") } else { String::new() };
                not_repository.notes.push(format!("it is no file of resources either{why}"));
                not_repository
            })
        }))
    }

    /// Starts all the fetches of one list at once. Threads of their own let more wait than there are cores.
    pub(crate) fn prefetch(&self, folder: &Folder, entries: &[Text]) {
        let remote = entries.iter().map(|entry| (entry, self.git_url(folder, entry)));
        let remote: Vec<_> = remote.filter(|(entry, url)| url.is_some() || is_http(entry)).collect();
        let threads = remote.len().min(self.fetcher.jobs.permits);
        if threads < 2 {
            return;
        }
        parallel::start_all();
        let next = AtomicUsize::new(0);
        // The fetcher remembers each outcome, faults included, for when the entry's turn comes.
        let work = || {
            while let Some((entry, url)) = remote.get(next.fetch_add(1, Ordering::Relaxed)) {
                match url.as_ref().filter(|url| !is_http(entry) || self.fetcher.is_likely_repository(url)) {
                    Some(url) if self.admit(url).is_err() => {}
                    Some(url) => drop(self.fetcher.resolve(Ref::Git(url))),
                    None => drop(self.fetcher.resolve(Ref::Http(entry))),
                }
            }
        };
        thread::scope(|scope| {
            for _ in 0..threads {
                let _ = thread::Builder::new().spawn_scoped(scope, work);
            }
        });
    }
}

pub(super) fn outside_repository(path: &str) -> Diagnostic {
    Diagnostic::error(format_args!("`{path}` leads outside the repository of this remote base"))
}
