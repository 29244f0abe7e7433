//! An Application's sources, and the tree that a URL and a revision mean.

use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Result};
use crate::go::version::{self, Range};
use crate::targets::sources::{ClusterSources, Origin, Tree, newest_tag};
use crate::targets::tree::items_at;
use crate::yaml::Node;

/// Whether a URL and a revision mean the files that are checked out.
pub(super) fn is_checked_out(cluster: &ClusterSources, url: &str, revision: &str) -> bool {
    cluster.is_checkout(url)
        && (matches!(revision, "" | "HEAD") || cluster.deploys(revision.trim_start_matches("refs/heads/")))
}

pub(super) fn origin(cluster: &ClusterSources, url: &str, revision: &str) -> Result<Origin> {
    if is_checked_out(cluster, url, revision) {
        return Ok(Origin::Checkout);
    }
    let is_own = cluster.is_checkout(url);
    let is_range = revision.contains(['*', '^', '~', '<', '>', '=', '|', ' ']) || revision.ends_with(".x");
    let tags = match cluster.repository.as_ref().filter(|_| is_own) {
        _ if !is_range || version::is_exact(revision) || Range::parse(revision).is_none() => None,
        Some(repository) => Some(repository.tags()?),
        None => Some(cluster.snapshot.services.fetcher.tags(&cluster.git_url(url, "", true)?)?),
    };
    let revision = tags.as_ref().map_or(Ok(revision), |tags| newest_tag(tags, revision))?;
    // Anything else would be one of git's own expressions, which no server resolves.
    if is_own && revision.chars().all(|c| c.is_alphanumeric() || "-_./+".contains(c)) {
        let commit = cluster.commit(&format!("refs/remotes/origin/{revision}")).or_else(|| cluster.commit(revision));
        if let Some(commit) = commit {
            return Ok(Origin::Pinned { commit, name: revision.to_owned() });
        }
        if cluster.remote_urls().is_empty() {
            let error = Diagnostic::error(format_args!("this repository has no revision `{revision}`"));
            return Err(error.hint("if that is the branch that is checked out for review, pass `--branch`"));
        }
    }
    cluster.fetch(&cluster.git_url(url, if revision == "HEAD" { "" } else { revision }, true)?)
}

/// A tree to read files from, where no kustomization is built.
pub(super) fn plain(cluster: &ClusterSources, origin: &Origin) -> Result<Arc<Tree>> {
    cluster.tree(origin, "", |view, _, _| view)
}

pub(super) fn all_of(application: &Node) -> &[Node] {
    let one = application.at(&["spec", "sourceHydrator", "drySource"]).or(application.at(&["spec", "source"]));
    match items_at(application, &["spec", "sources"]) {
        [] => one.filter(|source| !source.is_null()).map_or(&[], std::slice::from_ref),
        several => several,
    }
}
