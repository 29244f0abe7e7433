//! An Application's sources, and the tree that a URL and a revision mean.

use std::sync::Arc;

use crate::diagnostic::Result;
use crate::fetch::Ref;
use crate::fetch::oci::{Artifact, Content, Logins, TagRule, Wanted};
use crate::go::version::{self, Range, Short};
use crate::targets::revision::GitSource;
use crate::targets::sources::{ClusterSources, Origin, Tree};
use crate::targets::tree::items_at;
use crate::yaml::Node;

pub(super) fn origin(cluster: &ClusterSources, url: &str, revision: &str) -> Result<Origin> {
    if url.starts_with("oci://") {
        return of_registry(cluster, url, revision);
    }
    let source = GitSource { cluster, url, submodules: true };
    let is_range = revision.contains(['*', '^', '~', '<', '>', '=', '|', ' ']) || revision.ends_with(".x");
    if !is_range
        || version::is_exact(revision)
        || Range::parse(revision).is_none()
        || cluster.is_checked_out(url, revision)
    {
        return source.at(revision);
    }
    source.at(&source.newest_tag(revision, Short::Counts)?)
}

/// An artifact that is made of this repository is the checkout at any tag.
fn of_registry(cluster: &ClusterSources, url: &str, revision: &str) -> Result<Origin> {
    if cluster.is_checkout(url) {
        return Ok(Origin::Checkout);
    }
    let wanted = Wanted::of_version(revision, TagRule::ArgoCd);
    let artifact =
        Artifact { url, wanted, content: Content::ChartOrFiles, is_plain_http: false, logins: &Logins::OfUser };
    Ok(Origin::Cached(cluster.snapshot.services.fetcher.resolve(Ref::Artifact(artifact))?))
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
