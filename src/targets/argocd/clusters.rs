//! The clusters that Argo CD deploys to: its own, and one for each cluster Secret.

use crate::targets::world::{self, ClusterAddress, World};
use crate::yaml::Node;

/// Where Argo CD is usually installed.
pub(super) const HOME: &str = "argocd";
const OWN_NAME: &str = "in-cluster";
pub(super) const OWN_SERVER: &str = "https://kubernetes.default.svc";

/// The cluster that runs Argo CD.
pub(super) fn own() -> ClusterAddress {
    ClusterAddress { name: OWN_NAME.to_owned(), server: OWN_SERVER.to_owned() }
}

pub(super) fn described_by(object: &Node) -> Option<ClusterAddress> {
    let is_cluster = object.text_at(&["kind"]) == "Secret"
        && object.text_at(&["metadata", "labels", "argocd.argoproj.io/secret-type"]) == "cluster";
    is_cluster.then(|| address(object))
}

pub(super) fn address(secret: &Node) -> ClusterAddress {
    let text = |key| world::datum(secret, key).map(|datum| datum.text).unwrap_or_default();
    ClusterAddress { name: text("name"), server: text("server") }
}

/// An Application's cluster, as far as it is known.
pub(super) fn destination(application: &Node, world: &World) -> ClusterAddress {
    let given = |key| application.text_at(&["spec", "destination", key]).trim_end_matches('/');
    let name = given("name");
    let server = given("server");
    match world.cluster(name, server) {
        Some(known) => known.clone(),
        None if name == OWN_NAME || server == OWN_SERVER => own(),
        None => ClusterAddress { name: name.to_owned(), server: server.to_owned() },
    }
}

/// Empty for the cluster that runs Argo CD.
pub(super) fn name_of(cluster: ClusterAddress) -> String {
    if cluster.server == OWN_SERVER {
        return String::new();
    }
    if cluster.name.is_empty() { cluster.server } else { cluster.name }
}
