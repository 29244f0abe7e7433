//! Changes that destroy data, or that the API server refuses.

use crate::diagnostic::{Diagnostic, code};
use crate::kube::printed::subject;
use crate::kustomize::resource::Id;
use crate::yaml::Node;

const RBAC: &str = "rbac.authorization.k8s.io";
const CRD: &str = "CustomResourceDefinition";

/// A group, its kinds, and their fields that cannot be updated. What follows `=` is the server's default.
const IMMUTABLE: &[(&str, &[&str], &[&str])] = &[
    ("apps", &["DaemonSet", "Deployment", "ReplicaSet", "StatefulSet"], &["spec.selector"]),
    (
        "apps",
        &["StatefulSet"],
        &["spec.serviceName", "spec.volumeClaimTemplates", "spec.podManagementPolicy=OrderedReady"],
    ),
    ("batch", &["Job"], &["spec.selector", "spec.template", "spec.completionMode=NonIndexed"]),
    ("", &["Service"], &["spec.clusterIP"]),
    ("", &["Secret"], &["type=Opaque"]),
    ("", &["PersistentVolumeClaim"], &["spec.accessModes", "spec.storageClassName", "spec.volumeName"]),
    ("", &["PersistentVolumeClaim"], &["spec.selector", "spec.dataSource", "spec.volumeMode=Filesystem"]),
    (RBAC, &["ClusterRoleBinding", "RoleBinding"], &["roleRef.kind", "roleRef.name"]),
    ("storage.k8s.io", &["StorageClass"], &["provisioner", "parameters", "reclaimPolicy=Delete"]),
    ("storage.k8s.io", &["StorageClass"], &["volumeBindingMode=Immediate"]),
    ("apiextensions.k8s.io", &[CRD], &["spec.scope", "spec.names.kind"]),
    ("scheduling.k8s.io", &["PriorityClass"], &["value=0", "preemptionPolicy=PreemptLowerPriority"]),
    ("networking.k8s.io", &["IngressClass"], &["spec.controller"]),
    ("node.k8s.io", &["RuntimeClass"], &["handler"]),
];
/// What `immutable: true` freezes in a ConfigMap or a Secret.
const FROZEN: &[&str] = &["data", "binaryData", "stringData", "immutable"];

pub(super) fn of_removal(id: &Id, object: &Node) -> Option<Diagnostic> {
    let loss = match (id.gvk().group, id.kind.as_str()) {
        ("", "Namespace") => "everything in it",
        ("", "PersistentVolumeClaim") => "the data on its volume, unless that is retained",
        ("apiextensions.k8s.io", CRD) => "every object of its kind",
        _ => return None,
    };
    let hazard =
        Diagnostic::finding(code::DESTRUCTIVE_REMOVAL, format_args!("{id} is removed: pruning it deletes {loss}"));
    Some(hazard.at(object.at(&["metadata", "name"]).unwrap_or(object).span).about(subject(object, "")))
}

pub(super) fn of_update(id: &Id, old: &Node, new: &Node) -> Vec<Diagnostic> {
    let (group, kind) = (id.gvk().group, id.kind.as_str());
    let listed = IMMUTABLE.iter().filter(|(of, kinds, _)| *of == group && kinds.contains(&kind));
    let is_frozen = group.is_empty() && old.text_at(&["immutable"]) == "true";
    let fields = listed.flat_map(|(.., fields)| *fields).chain(FROZEN.iter().filter(|_| is_frozen));
    let changed = fields.map(|field| field.split_once('=').unwrap_or((field, ""))).filter(|(field, default)| {
        let path: Vec<&str> = field.split('.').collect();
        match [old, new].map(|node| node.at(&path).filter(|value| !value.is_null_or_empty())) {
            [Some(old), Some(new)] => !old.same_content(new),
            [Some(only), None] | [None, Some(only)] => only.as_scalar().is_none_or(|text| text != default),
            [None, None] => false,
        }
    });
    let hazard = |(field, _): (&str, &str)| {
        let message = format!("`{field}` of {id} is immutable: apply fails until the object is deleted");
        let place = new.at(&Vec::from_iter(field.split('.'))).unwrap_or(new).span;
        Diagnostic::finding(code::IMMUTABLE_FIELD, message).at(place).about(subject(new, field))
    };
    changed.map(hazard).collect()
}
