//! Asking git each question once, however many clusters and revisions have it.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::{Blob, Repository, Version};
use crate::diagnostic::Result;
use crate::util::once::{OnceMap, SharedMap};

/// It holds until the work tree or the refs change.
#[derive(Default)]
pub(crate) struct Repositories(OnceMap<PathBuf, Arc<KnownRepository>>);

impl Repositories {
    /// The one whose work tree holds an absolute path.
    pub(crate) fn around(&self, path: &Path) -> Option<Arc<KnownRepository>> {
        let repository = Repository::around(path)?;
        Some(self.0.get_or_compute(repository.top.clone(), || Arc::new(KnownRepository::new(repository))))
    }
}

/// What a commit has where the disk has something else.
type CommitEntries = Vec<(PathBuf, Option<Blob>)>;

pub(crate) struct KnownRepository {
    repository: Repository,
    remote_urls: OnceLock<Vec<String>>,
    default_branch: OnceLock<Option<String>>,
    checked_out_branches: OnceLock<Vec<String>>,
    tags: OnceLock<Result<String>>,
    commits: OnceMap<String, Option<String>>,
    entries: SharedMap<String, Result<CommitEntries>>,
}

impl KnownRepository {
    fn new(repository: Repository) -> Self {
        KnownRepository {
            repository,
            remote_urls: OnceLock::new(),
            default_branch: OnceLock::new(),
            checked_out_branches: OnceLock::new(),
            tags: OnceLock::new(),
            commits: OnceMap::default(),
            entries: SharedMap::default(),
        }
    }

    pub(crate) fn top(&self) -> &PathBuf {
        &self.repository.top
    }

    pub(crate) fn remote_urls(&self) -> &[String] {
        self.remote_urls.get_or_init(|| self.repository.remote_urls())
    }

    pub(crate) fn default_branch(&self) -> Option<&str> {
        self.default_branch.get_or_init(|| self.repository.default_branch()).as_deref()
    }

    pub(crate) fn has_checked_out(&self, branch: &str) -> bool {
        self.checked_out_branches.get_or_init(|| self.repository.checked_out_branches()).iter().any(|own| own == branch)
    }

    /// Their names, one a line.
    pub(crate) fn tags(&self) -> Result<String> {
        self.tags.get_or_init(|| self.repository.tags()).clone()
    }

    /// The commit that a revision names, if this clone has it.
    pub(crate) fn commit(&self, revision: &str) -> Option<String> {
        self.commits.get_or_compute(revision.to_owned(), || self.repository.find_commit(revision).ok()?.ok())
    }

    pub(crate) fn entries_at(&self, commit: &str) -> Result<CommitEntries> {
        let ask = || Ok(self.repository.difference(Version::Commit(commit))?.entries);
        self.entries.get_or_compute(commit.to_owned(), ask)
    }
}
