//! Which Flux a cluster runs, and the releases at which a rule changed.

use super::spec::HOME;
use crate::targets::planning::Planning;
use crate::targets::version::{ControllerVersion, VersionClue, Weight};
use crate::yaml::Node;

/// helm-controller embeds helm 4, and applies only CRDs from a chart's `crds` folder.
pub(super) const FLUX_2_8: ControllerVersion = ControllerVersion::new(2, 8);
/// An unset variable fails its app, images merge, and post-renderers see hooks.
pub(super) const FLUX_2_9: ControllerVersion = ControllerVersion::new(2, 9);

/// `flux bootstrap` labels its namespace, and the community's chart only its Deployments.
pub(super) fn clue(object: &Node) -> Option<VersionClue> {
    let label = |name| object.text_at(&["metadata", "labels", name]);
    let is_labelled = match object.text_at(&["kind"]) {
        "FluxInstance" => {
            return VersionClue::of(object.text_at(&["spec", "distribution", "version"]), Weight::Operator);
        }
        "Namespace" => object.text_at(&["metadata", "name"]) == HOME,
        "Deployment" => label("app.kubernetes.io/part-of") == "flux",
        _ => false,
    };
    if !is_labelled {
        return None;
    }
    // The operator and other add-ons carry versions of their own.
    VersionClue::of(label("app.kubernetes.io/version"), Weight::Label).filter(|clue| clue.version.major >= 2)
}

/// `None` if the version is not known.
pub(super) fn is_from_2_9(planning: &mut Planning) -> Option<bool> {
    planning.controller_version().map(|version| version >= FLUX_2_9)
}
