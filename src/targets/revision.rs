//! From a repository's URL and a revision of it to the files that it means: the checkout, a commit, or a fetch.

use super::sources::{ClusterSources, Origin};
use crate::diagnostic::{Diagnostic, Result};
use crate::go::version::{self, Short};

/// A repository as an app names it.
#[derive(Clone, Copy)]
pub(super) struct GitSource<'a> {
    pub(super) cluster: &'a ClusterSources,
    pub(super) url: &'a str,
    pub(super) submodules: bool,
}

impl GitSource<'_> {
    /// `revision` is a commit, or a branch or a tag with or without `refs/`. Empty is the default branch.
    pub(super) fn at(self, revision: &str) -> Result<Origin> {
        let GitSource { cluster, url, submodules } = self;
        if cluster.is_checked_out(url, revision) {
            return Ok(Origin::Checkout);
        }
        // Anything else would be one of git's own expressions, which no server resolves.
        if cluster.is_checkout(url) && revision.chars().all(|c| c.is_alphanumeric() || "-_./+".contains(c)) {
            let name = revision.trim_start_matches("refs/heads/").trim_start_matches("refs/tags/");
            // The server's branch is what the cluster gets, and a local one may be behind or ahead.
            let is_tag = revision.starts_with("refs/tags/");
            let of_server = if is_tag { None } else { cluster.commit(&format!("refs/remotes/origin/{name}")) };
            if let Some(commit) = of_server.or_else(|| cluster.commit(revision)) {
                return Ok(Origin::Pinned { commit, name: name.to_owned() });
            }
            if cluster.remote_urls().is_empty() {
                let error = Diagnostic::error(format_args!("this repository has no revision `{name}`"));
                return Err(error.hint("if that is the branch that is checked out for review, pass `--branch`"));
            }
        }
        cluster.fetch(&cluster.git_url(url, if revision == "HEAD" { "" } else { revision }, submodules)?)
    }

    /// The newest tag that a range admits.
    pub(super) fn newest_tag(self, range: &str, short: Short) -> Result<String> {
        let GitSource { cluster, url, submodules } = self;
        let newest = |tags: &str| version::newest(tags.lines(), range, short).map(str::to_owned);
        let none = || Diagnostic::error(format_args!("no tag is in the range `{range}`"));
        if let Some(repository) = cluster.repository.as_ref().filter(|_| cluster.is_checkout(url)) {
            let found = newest(&repository.tags()?);
            // A shallow clone has no tags, so there the server is asked.
            if found.is_some() || cluster.remote_urls().is_empty() {
                return found.ok_or_else(none);
            }
        }
        newest(&cluster.snapshot.services.fetcher.tags(&cluster.git_url(url, "", submodules)?)?).ok_or_else(none)
    }
}
