//! Updates of claims and volumes. A claim is taken to be bound, to a volume of the size that it asked for.

use super::fields::FieldPair;
use super::refusal::Refusals;
use crate::checks::admission::Destination;
use crate::checks::read::{amount, known};
use crate::kube::Object;
use crate::yaml::Node;

const CLASS_ANNOTATION: &str = "volume.beta.kubernetes.io/storage-class";
const DEFAULT_CLASS_ANNOTATION: &str = "storageclass.kubernetes.io/is-default-class";

pub(super) fn claim(fields: &FieldPair, destination: &Destination, refusals: &mut Refusals) {
    let spec = fields.child("spec");
    let annotation = fields.at("metadata.annotations").child(CLASS_ANNOTATION);
    for name in spec.keys() {
        let field = spec.child(name);
        match name {
            "resources" => refusals.keep_except(&field, |change| change.is_within(&field, "requests.storage")),
            "volumeAttributesClassName" => attributes_class(&field, refusals),
            "storageClassName" => {}
            _ => refusals.keep(&field),
        }
    }
    let class = spec.child("storageClassName");
    class_name(&class, &annotation, refusals);
    if class.old.is_none()
        && annotation.old.is_none()
        && let Some(name) = class.new.and_then(known)
        && let Some(default) = default_class(destination)
        && default.name() != name
    {
        let fault = format!("cannot change from the default class `{}`, which the claim was given", default.name());
        refusals.refuse(&class, fault, "keep the class, or copy the data to a new claim");
    }

    let size = spec.at("resources.requests.storage");
    let (Some(old), Some(new)) = (size.old.and_then(amount), size.new.and_then(amount)) else { return };
    if new < old && size.has_changed() {
        let fault = format!("cannot shrink from `{}` to `{}`", size.old_text(), size.new_text());
        refusals.refuse(&size, fault, "keep the size, or copy the data to a new claim");
    } else if new > old
        && let Some(why) = why_not_expandable(annotation.old.or(class.old), destination)
    {
        let hint = "a claim grows only if its StorageClass has `allowVolumeExpansion: true`";
        refusals.refuse(&size, format_args!("cannot grow, since {why}"), hint);
    }
}

/// A claim with no class may be given one, and the class may move from the old annotation into the field.
fn class_name(class: &FieldPair, annotation: &FieldPair, refusals: &mut Refusals) {
    let takes_over = class.old.is_none() && class.new.is_some() && class.new_text() == annotation.old_text();
    if !takes_over || annotation.new.is_some() {
        refusals.keep(annotation);
    }
    if class.old.is_some() || (annotation.old.is_some() && !takes_over) {
        refusals.keep(class);
    }
}

fn classes<'a>(destination: &Destination<'a>) -> impl Iterator<Item = Object<'a>> + use<'a> {
    let objects = destination.storage_classes.iter().map(Object);
    objects.filter(|object| object.group_and_kind() == ("storage.k8s.io", "StorageClass"))
}

/// The class that a claim gets if it names none. `None` unless just one is known to be that.
fn default_class<'a>(destination: &Destination<'a>) -> Option<Object<'a>> {
    let is_default = |class: &Object| class.0.text_at(&["metadata", "annotations", DEFAULT_CLASS_ANNOTATION]) == "true";
    let mut defaults = classes(destination).filter(is_default);
    let first = defaults.next()?;
    defaults.all(|other| other.name() == first.name()).then_some(first)
}

/// `None` also if the class is not known.
fn why_not_expandable(class: Option<&Node>, destination: &Destination) -> Option<String> {
    let class = match class.map(Node::text) {
        Some("") => return Some("the claim has no StorageClass".to_owned()),
        Some(name) => classes(destination).find(|class| class.name() == name)?,
        None => default_class(destination)?,
    };
    let allows = class.0.get("allowVolumeExpansion").map_or("", Node::text_unless_null);
    matches!(allows, "" | "false").then(|| format!("the StorageClass `{}` does not allow it", class.name()))
}

fn attributes_class(class: &FieldPair, refusals: &mut Refusals) {
    if !class.old_text().is_empty() && class.new_text().is_empty() {
        refusals.refuse(class, "cannot be unset", "keep it, or name another class");
    }
}

pub(super) fn volume(fields: &FieldPair, refusals: &mut Refusals) {
    let spec = fields.child("spec");
    for name in spec.keys() {
        let field = spec.child(name);
        match name {
            "accessModes" | "capacity" | "claimRef" | "mountOptions" => {}
            "persistentVolumeReclaimPolicy" | "storageClassName" => {}
            "volumeAttributesClassName" => attributes_class(&field, refusals),
            "nodeAffinity" if field.old.is_none() => {}
            "nodeAffinity" => refusals.keep_except(&field, leaves_beta_label),
            "csi" if field.old.is_some() && field.child("controllerExpandSecretRef").old.is_none() => {
                refusals.keep_except(&field, |change| change.is_within(&field, "controllerExpandSecretRef"));
            }
            // `volumeMode`, and each source of the volume.
            _ => refusals.keep(&field),
        }
    }
}

/// Whether a key of a node selector moves from a deprecated label to its successor.
fn leaves_beta_label(change: &FieldPair) -> bool {
    const SUCCESSORS: [(&str, &str); 5] = [
        ("beta.kubernetes.io/arch", "kubernetes.io/arch"),
        ("beta.kubernetes.io/instance-type", "node.kubernetes.io/instance-type"),
        ("beta.kubernetes.io/os", "kubernetes.io/os"),
        ("failure-domain.beta.kubernetes.io/region", "topology.kubernetes.io/region"),
        ("failure-domain.beta.kubernetes.io/zone", "topology.kubernetes.io/zone"),
    ];
    SUCCESSORS.contains(&(change.old_text(), change.new_text()))
}
