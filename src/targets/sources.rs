//! The trees that apps are built from: the checkout, one of its commits, or a repository in the cache.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use foldhash::HashMap;

use super::recipe::Mentions;
use super::{Cluster, chart, skip};
use crate::diagnostic::{Diagnostic, Result};
use crate::fetch::GitUrl;
use crate::kube::Release;
use crate::kustomize::Snapshot;
use crate::kustomize::load::unreadable;
use crate::options::Options;
use crate::system::files::{Boundary, Found, Revision, View};
use crate::system::git::{Repository, Version};
use crate::util::once::OnceMap;
use crate::util::paths::{clean, under};
use crate::util::{lock, version};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Origin {
    Checkout,
    /// A commit of this repository, and the name that it was asked for by.
    Pinned {
        commit: String,
        name: String,
    },
    /// A folder of the cache.
    Cached(PathBuf),
}

pub(super) struct Tree {
    pub(super) origin: Origin,
    /// Nothing outside it can be read.
    pub(super) top: PathBuf,
    pub(super) snapshot: Snapshot,
    pub(super) charts: OnceMap<PathBuf, Arc<chart::Prepared>>,
    /// Of each input that has been looked through.
    pub(super) mentions: Mutex<HashMap<PathBuf, Mentions>>,
}

impl Tree {
    pub(super) fn view(&self) -> &View {
        self.snapshot.view()
    }

    /// A path from the top, above which `..` does not lead.
    pub(super) fn place(&self, path: &str) -> PathBuf {
        under(&self.top, &clean(&Path::new("/").join(path)))
    }

    /// `written` is the path as the user wrote it.
    pub(super) fn folder(&self, path: &Path, written: &str) -> Result<PathBuf> {
        match self.view().find(path).map_err(|error| unreadable(self.view(), path, written, &error))? {
            Found::Folder(folder) => Ok(folder),
            _ => Err(Diagnostic::error(format_args!("`{written}` is not a folder"))),
        }
    }

    pub(super) fn read(&self, path: &Path, written: &str) -> Result<Vec<u8>> {
        self.view().read(path).map_err(|error| unreadable(self.view(), path, written, &error))
    }
}

/// All that the apps of one cluster are read from.
pub(super) struct Site {
    pub(super) cluster: Cluster,
    /// With the cluster's own release.
    pub(super) base: Snapshot,
    /// The top of the checkout.
    pub(super) top: PathBuf,
    pub(super) repository: Option<Repository>,
    remote_urls: OnceLock<Vec<String>>,
    branches: OnceLock<Vec<String>>,
    commits: OnceMap<String, Option<String>>,
    trees: Mutex<HashMap<(Origin, String), Arc<Tree>>>,
}

/// Whether two URLs name one repository, over whatever protocol.
pub(crate) fn same_repository(one: &str, other: &str) -> bool {
    fn bare(url: &str) -> String {
        let url = url.trim().to_lowercase();
        let (rest, has_scheme) = url.split_once("://").map_or((&*url, false), |(_, rest)| (rest, true));
        let (host, path) = rest.split_once(|c| c == '/' || (c == ':' && !has_scheme)).unwrap_or((rest, ""));
        let host = host.rsplit('@').next().and_then(|host| host.split(':').next()).unwrap_or_default();
        format!("{host}/{}", path.trim_matches('/').trim_end_matches(".git"))
    }
    bare(one) == bare(other)
}

/// The newest of some tags, one a line, that a range admits.
pub(super) fn newest_tag<'a>(tags: &'a str, range: &str) -> Result<&'a str> {
    let admitted = version::Range::parse(range);
    let versions = tags.lines().filter_map(|tag| Some((version::parse(tag)?, tag)));
    let newest = versions.filter(|(version, _)| admitted.as_ref().is_some_and(|it| it.admits(version))).max();
    newest.map(|(_, tag)| tag).ok_or_else(|| Diagnostic::error(format_args!("no tag is in the range `{range}`")))
}

impl Site {
    pub(super) fn new(snapshot: &Snapshot, cluster: Cluster) -> Result<Self> {
        let view = snapshot.view();
        let services = match cluster.kube_version.as_deref() {
            Some(version) => snapshot.services.for_release(Release::resolve(version, snapshot.options.most_jobs())?),
            None => snapshot.services.clone(),
        };
        let entry = view.absolute(&cluster.entry);
        let repository = Repository::around(&view.destination(&entry)).filter(|it| view.admit(&it.top).is_ok());
        let top = repository.as_ref().map_or(&view.here, |repository| &repository.top).clone();
        let (remote_urls, branches, commits, trees) = Default::default();
        let mut base = snapshot.part(view.again(), snapshot.options.clone(), services);
        base.options.feature_gates.extend(cluster.feature_gates.clone());
        Ok(Site { cluster, base, top, repository, remote_urls, branches, commits, trees })
    }

    pub(super) fn remote_urls(&self) -> &[String] {
        self.remote_urls.get_or_init(|| self.repository.iter().flat_map(Repository::remote_urls).collect())
    }

    pub(super) fn is_checkout(&self, url: &str) -> bool {
        let is_among = |urls: &[String]| urls.iter().any(|own| same_repository(own, url));
        is_among(&self.cluster.repo_urls) || is_among(self.remote_urls())
    }

    /// Whether a branch is one that the checkout stands for.
    pub(super) fn deploys(&self, branch: &str) -> bool {
        let branches = self.branches.get_or_init(|| match &self.cluster.branches[..] {
            [] => match self.repository.as_ref().and_then(Repository::default_branch) {
                Some(branch) => vec![branch],
                // A clone in CI seldom knows which is the default.
                None => vec!["main".to_owned(), "master".to_owned()],
            },
            given => given.to_vec(),
        });
        branches.iter().any(|own| own == branch)
    }

    /// The commit that a revision names in this clone, if it has it.
    pub(super) fn commit(&self, revision: &str) -> Option<String> {
        self.commits.get_or_compute(revision.to_owned(), || self.repository.as_ref()?.commit(revision).ok())
    }

    pub(super) fn git_url(&self, url: &str, reference: &str, submodules: bool) -> Result<GitUrl> {
        let git = GitUrl::of(url, reference, submodules);
        let git =
            git.ok_or_else(|| skip(format_args!("`{url}` is no URL of a git repository that krender can fetch")))?;
        if let Some(path) = git.local_path() {
            let view = self.base.view();
            view.admit_repository(&path).map_err(|error| unreadable(view, &path, url, &error))?;
        }
        Ok(git)
    }

    pub(super) fn fetch(&self, url: &GitUrl) -> Result<Origin> {
        let hint = "if that is this repository, name it with `--repo-url`";
        self.base.services.fetcher.checkout(url).map(Origin::Cached).map_err(|error| error.hint(hint))
    }

    /// `prepare` sets how kustomize builds there, and may hide files. `variant` tells its results apart.
    pub(super) fn tree(
        &self,
        origin: &Origin,
        variant: &str,
        prepare: impl FnOnce(View, &Path, &mut Options) -> View,
    ) -> Result<Arc<Tree>> {
        let key = (origin.clone(), variant.to_owned());
        if let Some(known) = lock(&self.trees).get(&key) {
            return Ok(known.clone());
        }
        // Made outside the lock: asking git uses other threads, and a job that waits for a lock can deadlock rayon.
        let checkout = self.base.view().narrowed_to(&self.top);
        let (view, top) = match (origin, &self.repository) {
            (Origin::Cached(top), _) => (View::disk().within(Boundary::around(top)), top),
            (Origin::Pinned { commit, .. }, Some(repository)) => {
                let entries = repository.difference(Version::Commit(commit))?.entries;
                (checkout.of(Arc::new(Revision::new(entries, None))), &self.top)
            }
            _ => (checkout, &self.top),
        };
        let mut options = self.base.options.clone();
        let view = prepare(view, top, &mut options);
        let snapshot = self.base.part(view, options, self.base.services.clone());
        let (charts, mentions) = Default::default();
        let tree = Tree { origin: origin.clone(), top: top.clone(), snapshot, charts, mentions };
        Ok(lock(&self.trees).entry(key).or_insert(Arc::new(tree)).clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_repository_is_the_same_over_any_protocol() {
        for url in [
            "git@Host.example:acme/gitops.git",
            "ssh://git@host.example:22/acme/gitops",
            "https://u:p@host.example/acme/gitops.git/",
        ] {
            assert!(same_repository(url, "https://host.example/acme/gitops"), "{url}");
            assert!(!same_repository(url, "https://host.example/acme/gitops2"), "{url}");
        }
    }
}
