//! From a URL and a revision to the tree that they mean.

use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Result};
use crate::targets::sources::{Origin, Site, Tree, newest_tag};
use crate::util::version::{self, Range};

pub(super) fn origin(site: &Site, url: &str, revision: &str) -> Result<Origin> {
    let is_own = site.is_checkout(url);
    if is_own && (matches!(revision, "" | "HEAD") || site.deploys(revision.trim_start_matches("refs/heads/"))) {
        return Ok(Origin::Checkout);
    }
    let is_range = revision.contains(['*', '^', '~', '<', '>', '=', '|', ' ']) || revision.ends_with(".x");
    let tags = match site.repository.as_ref().filter(|_| is_own) {
        _ if !is_range || version::is_exact(revision) || Range::parse(revision).is_none() => None,
        Some(repository) => Some(repository.tags()?),
        None => Some(site.base.services.fetcher.tags(&site.git_url(url, "", true)?)?),
    };
    let revision = tags.as_ref().map_or(Ok(revision), |tags| newest_tag(tags, revision))?;
    // Anything else would be one of git's own expressions, which no server resolves.
    if is_own && revision.chars().all(|c| c.is_alphanumeric() || "-_./+".contains(c)) {
        let commit = site.commit(&format!("refs/remotes/origin/{revision}")).or_else(|| site.commit(revision));
        if let Some(commit) = commit {
            return Ok(Origin::Pinned { commit, name: revision.to_owned() });
        }
        if site.remote_urls().is_empty() {
            let error = Diagnostic::error(format_args!("this repository has no revision `{revision}`"));
            return Err(error.hint("if that is the branch that is checked out for review, pass `--branch`"));
        }
    }
    site.fetch(&site.git_url(url, if revision == "HEAD" { "" } else { revision }, true)?)
}

/// A tree to read files from, where no kustomization is built.
pub(super) fn plain(site: &Site, origin: &Origin) -> Result<Arc<Tree>> {
    site.tree(origin, "", |view, _, _| view)
}
