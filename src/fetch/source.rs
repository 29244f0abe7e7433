//! The seam of this room: a [`Ref`] is resolved to a [`Pin`], and a pin is opened as files.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::charts::Pull;
use super::mirrors::Mirrored;
use super::oci::Artifact;
use super::{FetchError, Fetcher, GitUrl};
use crate::diagnostic::Diagnostic;
use crate::system::files::{Boundary, Disk, Files, Kind, Stat, View};
use crate::system::git::Repository;

/// Where the view of a download has its one file.
const DOWNLOAD: &str = "/download";

/// A source as a user names it. What it stands for may change: a branch moves, and a range admits a new version.
#[derive(Clone, Copy)]
pub(crate) enum Ref<'a> {
    Git(&'a GitUrl),
    /// The URL of one file.
    Http(&'a str),
    /// In a repository of charts, or in a registry.
    Chart(Pull<'a>),
    /// A chart or other files in a registry.
    Artifact(Artifact<'a>),
    /// A packed chart that is already at hand.
    Archive {
        name: &'a str,
        bytes: &'a [u8],
    },
}

/// What a [`Ref`] stood for when it was resolved. Its files are on this machine, and never change.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Pin {
    /// A folder of the cache or of a mirror's checkout, whose path is free of links.
    Tree(PathBuf),
    Download(Arc<[u8]>),
}

impl Fetcher {
    /// Fetches what the cache lacks. One ref gives one pin for as long as this fetcher lives.
    pub(crate) fn resolve(&self, source: Ref) -> Result<Pin, FetchError> {
        Ok(match source {
            Ref::Git(url) => Pin::Tree(self.mirrored_checkout(url)?),
            Ref::Http(url) => Pin::Download(match self.mirrors.of(url)? {
                Mirrored::Url(url) => self.current_body(&url)?,
                Mirrored::Local(file) => View::disk().read(&file).map_err(|error| unreadable(url, &error))?.into(),
            }),
            Ref::Chart(pull) => Pin::Tree(self.mirrored_chart(pull)?),
            Ref::Artifact(artifact) => Pin::Tree(match self.mirrors.of(artifact.url)? {
                Mirrored::Url(url) => self.pull_artifact(Artifact { url: &url, ..artifact })?,
                Mirrored::Local(folder) => folder,
            }),
            Ref::Archive { name, bytes } => Pin::Tree(self.unpack(name, bytes)?),
        })
    }

    /// The content of the file at a URL.
    pub(crate) fn file(&self, url: &str) -> Result<Vec<u8>, FetchError> {
        let pin = self.resolve(Ref::Http(url))?;
        let content = pin.open().read_found(pin.top(), 0);
        Ok(content.map_err(|error| unreadable(url, &error))?)
    }

    /// The names of a repository's tags, one a line.
    pub(crate) fn tags(&self, url: &GitUrl) -> Result<String, Diagnostic> {
        match self.mirrors.of_repository(&url.repository)? {
            Mirrored::Url(repository) => self.list_tags(&GitUrl { repository, ..url.clone() }),
            Mirrored::Local(folder) => Repository::at(&folder).map_or(Ok(String::new()), |it| it.tags()),
        }
    }

    /// A mirror's checkout stands for every branch, as it is on the disk. A tag or a commit is read from its git.
    fn mirrored_checkout(&self, url: &GitUrl) -> Result<PathBuf, Diagnostic> {
        let folder = match self.mirrors.of_repository(&url.repository)? {
            Mirrored::Url(repository) => return self.checkout(&GitUrl { repository, ..url.clone() }),
            Mirrored::Local(folder) => folder,
        };
        url.check()?;
        let Some(repository) = Repository::at(&folder) else { return Ok(folder) };
        let is_tag =
            url.reference.starts_with("refs/tags/") || repository.tags()?.lines().any(|tag| tag == url.reference);
        match url::Url::from_file_path(&folder) {
            Ok(local) if is_tag || url.is_pinned() => {
                self.checkout(&GitUrl { repository: local.into(), ..url.clone() })
            }
            _ => Ok(folder),
        }
    }

    /// A mirror may be of a whole repository of charts or of one chart. In a checkout, a chart is the folder of its name.
    fn mirrored_chart(&self, pull: Pull) -> Result<PathBuf, Diagnostic> {
        let address = format!("{}/{}", pull.repo.trim_end_matches('/'), pull.name);
        match self.mirrors.of(&address)? {
            Mirrored::Local(folder) => Ok(folder),
            Mirrored::Url(url) if url == address => self.pull(pull),
            Mirrored::Url(url) => {
                let parts = url.strip_suffix(&format!("/{}", pull.name)).map(|repo| (repo, pull.name));
                let (repo, name) = parts.or(url.rsplit_once('/')).unwrap_or_default();
                self.pull(Pull { repo, name, ..pull })
            }
        }
    }
}

fn unreadable(url: &str, error: &io::Error) -> Diagnostic {
    Diagnostic::error(format_args!("cannot read `{url}`: {error}"))
}

impl Pin {
    /// The path of the folder or the file, in the view that [`Pin::open`] gives.
    pub(crate) fn top(&self) -> &Path {
        match self {
            Pin::Tree(top) => top,
            Pin::Download(_) => Path::new(DOWNLOAD),
        }
    }

    /// Nothing outside the source can be read through it, wherever a link leads.
    pub(crate) fn open(&self) -> View {
        let files: Arc<dyn Files> = match self {
            Pin::Tree(_) => Arc::new(Disk),
            Pin::Download(body) => Arc::new(OneFile(body.clone())),
        };
        View::disk().of(files).within(Boundary::around(self.top()))
    }
}

struct OneFile(Arc<[u8]>);

impl Files for OneFile {
    fn stat(&self, path: &Path) -> io::Result<Stat> {
        if path != Path::new(DOWNLOAD) {
            return Err(io::ErrorKind::NotFound.into());
        }
        Ok(Stat { kind: Kind::File, length: self.0.len() as u64, is_executable: false })
    }

    fn read(&self, path: &Path, _: u64) -> io::Result<Vec<u8>> {
        self.stat(path)?;
        Ok(self.0.to_vec())
    }

    fn list(&self, _: &Path) -> io::Result<Vec<(OsString, Kind)>> {
        Err(io::ErrorKind::NotADirectory.into())
    }

    fn read_link(&self, _: &Path) -> io::Result<PathBuf> {
        Err(io::ErrorKind::InvalidInput.into())
    }

    fn is_on_disk(&self, _: &Path) -> bool {
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::system::temporary::Temporary;

    #[test]
    fn a_pin_opens_its_own_files_and_no_others() {
        let folder = Temporary::folder().unwrap();
        let inside = folder.write(Path::new("tree/a"), b"inside").unwrap();
        let outside = folder.write(Path::new("b"), b"outside").unwrap();
        let tree = Pin::Tree(folder.path().join("tree"));
        assert_eq!(tree.open().read(&inside).unwrap(), b"inside");
        assert!(tree.open().read(&outside).is_err());

        let download = Pin::Download(b"body".as_slice().into());
        assert_eq!(download.open().read_found(download.top(), 0).unwrap(), b"body");
        assert!(download.open().read(&inside).is_err());
    }
}
