//! The fields that can never be updated, and the few rules of kinds that have no file of their own.

use std::collections::BTreeSet;

use super::fields::FieldPair;
use super::refusal::Refusals;
use crate::kube::Object;
use crate::kube::printed::is_placeholder;
use crate::yaml::Node;

pub(super) fn check(object: Object, fields: &FieldPair, refusals: &mut Refusals) {
    for path in immutable_fields(object) {
        refusals.keep(&fields.at(path));
    }
    for path in ["metadata.deletionTimestamp", "metadata.deletionGracePeriodSeconds"] {
        refusals.keep(&fields.at(path));
    }
    match object.group_and_kind() {
        ("", "ConfigMap" | "Secret") => frozen_data(fields, refusals),
        ("", "Node") => {
            for path in ["spec.podCIDR", "spec.providerID"] {
                refusals.keep_once_set(&fields.at(path));
            }
        }
        ("", "ResourceQuota") => quota_scopes(&fields.at("spec.scopes"), refusals),
        ("apiextensions.k8s.io", "CustomResourceDefinition") => stored_version(&fields.at("spec.versions"), refusals),
        _ => {}
    }
}

fn immutable_fields(object: Object) -> &'static [&'static str] {
    match object.group_and_kind() {
        ("", "Secret") => &["type"],
        ("apiextensions.k8s.io", "CustomResourceDefinition") => &["spec.scope", "spec.names.kind"],
        ("apps", "ControllerRevision") => &["data"],
        ("apps", "DaemonSet" | "Deployment" | "ReplicaSet") => &["spec.selector"],
        ("apps", "StatefulSet") => {
            &["spec.selector", "spec.serviceName", "spec.volumeClaimTemplates", "spec.podManagementPolicy"]
        }
        ("batch", "Job") => &[
            "spec.selector",
            "spec.completionMode",
            "spec.podFailurePolicy",
            "spec.backoffLimitPerIndex",
            "spec.managedBy",
            "spec.successPolicy",
        ],
        ("certificates.k8s.io", "ClusterTrustBundle") => &["spec.signerName"],
        ("discovery.k8s.io", "EndpointSlice") => &["addressType"],
        ("networking.k8s.io", "IPAddress") => &["spec.parentRef"],
        ("networking.k8s.io", "IngressClass") => &["spec.controller"],
        ("node.k8s.io", "RuntimeClass") => &["handler"],
        ("rbac.authorization.k8s.io", "ClusterRoleBinding" | "RoleBinding") => &["roleRef"],
        ("resource.k8s.io", "ResourceClaim" | "ResourceClaimTemplate") => &["spec"],
        ("resource.k8s.io", "ResourceSlice") => &["spec.driver", "spec.nodeName", "spec.pool.name"],
        ("scheduling.k8s.io", "PriorityClass") => &["value", "preemptionPolicy"],
        ("storage.k8s.io", "CSIDriver") => &["spec.attachRequired", "spec.volumeLifecycleModes"],
        ("storage.k8s.io", "CSIStorageCapacity") => &["nodeTopology", "storageClassName"],
        ("storage.k8s.io", "StorageClass") => &["provisioner", "parameters", "reclaimPolicy", "volumeBindingMode"],
        ("storage.k8s.io", "VolumeAttachment") => &["spec"],
        ("storage.k8s.io", "VolumeAttributesClass") => &["driverName", "parameters"],
        _ => &[],
    }
}

fn frozen_data(fields: &FieldPair, refusals: &mut Refusals) {
    if fields.child("immutable").old_text() == "true" {
        for name in ["data", "binaryData", "immutable"] {
            refusals.keep(&fields.child(name));
        }
    }
}

/// The order of scopes does not count.
fn quota_scopes(scopes: &FieldPair, refusals: &mut Refusals) {
    let old: BTreeSet<&str> = scopes.old_items().iter().map(Node::text).collect();
    let new: BTreeSet<&str> = scopes.new_items().iter().map(Node::text).collect();
    if old != new {
        refusals.keep(scopes);
    }
}

/// A version stays in `status.storedVersions` from the moment that it is the one for storage.
fn stored_version(versions: &FieldPair, refusals: &mut Refusals) {
    let stored = versions.old_items().iter().find(|version| version.text_at(&["storage"]) == "true");
    let Some(stored) = stored.map(|version| version.text_at(&["name"])) else { return };
    let mut names = versions.new_items().iter().map(|version| version.text_at(&["name"]));
    if !is_placeholder(stored) && !names.any(|name| name == stored || is_placeholder(name)) {
        let hint =
            "keep it with `served: false` until its objects are migrated and it has left `status.storedVersions`";
        refusals.refuse(versions, format_args!("drops `{stored}`, in which its objects are stored"), hint);
    }
}
