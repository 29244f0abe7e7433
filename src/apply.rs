//! The opt-in rewrites for `kubectl apply`: `--normalize` and `--save-config`. A plain build runs neither.

pub(crate) mod normalize;
pub(crate) mod save_config;

use self::save_config::LastApplied;
use crate::diagnostic::{Diagnostic, Result};
use crate::kube::Object;
use crate::kube::Release;
use crate::kube::crds::Crds;
use crate::options::Options;
use crate::yaml::Node;

/// Whether SOPS has encrypted an object. Its values are not yet those that get applied, and any edit would break its
/// checksum.
pub(crate) fn is_encrypted(object: &Node) -> bool {
    object.at(&["sops", "mac"]).is_some()
}

/// A kind that nobody has defined is taken to have a namespace.
pub(crate) fn is_namespaced(object: &Node, crds: &Crds) -> bool {
    let built_in = Object(object).built_in();
    built_in.map(|kind| kind.namespaced).or(crds.of(object).map(|crd| crd.is_namespaced())).unwrap_or(true)
}

/// An object in its printed form, as the options ask for it. `None` if it has to stay as it is.
pub(crate) fn rewrite(
    object: &Node,
    crds: &Crds,
    release: Option<&Release>,
    options: &Options,
    findings: &mut Vec<Diagnostic>,
) -> Result<Option<Node>> {
    if is_encrypted(object) {
        return Ok(None);
    }
    let mut rewritten = object.clone();
    if options.normalize {
        let built_in = Object(object).built_in();
        normalize::normalize(&mut rewritten, built_in, crds.kind_of(object).as_ref(), release);
    }
    if options.save_config {
        findings.extend(LastApplied::of(&rewritten, is_namespaced(object, crds))?.write(&mut rewritten));
    }
    Ok(Some(rewritten))
}
