//! Which Argo CD a cluster runs.

use crate::targets::tree::items_at;
use crate::targets::version::{ControllerVersion, VersionClue, Weight};
use crate::yaml::Node;

/// The first release whose image has helm 4.
pub(super) const ARGO_CD_3_5: ControllerVersion = ControllerVersion::new(3, 5);

/// The repo-server is what renders. Argo CD's chart also labels `argocd-cm`.
pub(super) fn clue(object: &Node) -> Option<VersionClue> {
    let name = object.text_at(&["metadata", "name"]);
    match object.text_at(&["kind"]) {
        "ArgoCD" => VersionClue::of(object.text_at(&["spec", "version"]), Weight::Operator),
        "ConfigMap" if name == "argocd-cm" => {
            VersionClue::of(object.text_at(&["metadata", "labels", "app.kubernetes.io/version"]), Weight::Label)
        }
        "Deployment" if name.ends_with("repo-server") => {
            items_at(object, &["spec", "template", "spec", "containers"]).iter().find_map(|container| {
                let (_, tag) = container.text_at(&["image"]).split_once("/argocd:")?;
                VersionClue::of(tag, Weight::Image)
            })
        }
        _ => None,
    }
}
