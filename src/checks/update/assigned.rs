//! What a running cluster adds to an object beyond its defaults, and what the server carries over in an update.

use super::fields::ASSIGNED;
use crate::kube::Object;
use crate::kube::printed::string;
use crate::yaml::{Key, Node};

/// `manifest` is what `live` was made from.
pub(super) fn on_creation(live: &mut Node, manifest: Object) {
    if let Some(metadata) = live.get_mut("metadata") {
        remove(metadata, &["deletionGracePeriodSeconds", "deletionTimestamp"]);
    }
    let Some(spec) = live.get_mut("spec") else { return };
    match manifest.group_and_kind() {
        ("", "PersistentVolumeClaim") => {
            set(spec, &["volumeName"], ASSIGNED);
            mirror_data_source(spec);
        }
        ("", "Pod") => admit_pod(spec),
        ("", "Service") => allocate_addresses(spec),
        ("batch", "Job") if spec.text_at(&["manualSelector"]) != "true" => generate_selector(spec, manifest.name()),
        ("apps" | "extensions", "DaemonSet" | "Deployment" | "ReplicaSet" | "StatefulSet") => select_own_pods(spec),
        _ => {}
    }
}

pub(super) fn on_update(updated: &mut Node, live: Object) {
    let (Some(spec), Some(live_spec)) = (updated.get_mut("spec"), live.0.get("spec")) else { return };
    match live.group_and_kind() {
        ("", "PersistentVolumeClaim") => mirror_data_source(spec),
        ("", "Service") => {
            drop_fields_of_other_types(spec);
            keep_addresses(spec, live_spec);
        }
        _ => {}
    }
}

/// What the admission plugins and the scheduler write.
fn admit_pod(spec: &mut Node) {
    set(spec, &["serviceAccountName"], "default");
    set(spec, &["serviceAccount"], "default");
    for field in ["nodeName", "preemptionPolicy", "priority"] {
        set(spec, &[field], ASSIGNED);
    }
}

fn generate_selector(spec: &mut Node, name: &str) {
    set(spec, &["selector", "matchLabels", "batch.kubernetes.io/controller-uid"], ASSIGNED);
    for prefix in ["", "batch.kubernetes.io/"] {
        set(spec, &["template", "metadata", "labels", &format!("{prefix}controller-uid")], ASSIGNED);
        set(spec, &["template", "metadata", "labels", &format!("{prefix}job-name")], name);
    }
}

/// The beta versions of these kinds took the labels of the template for a missing selector.
fn select_own_pods(spec: &mut Node) {
    if spec.get("selector").is_none()
        && let Some(labels) = spec.at(&["template", "metadata", "labels"]).cloned()
        && let Some(selector) = spec.ensure_map("selector")
    {
        selector.push(Key::quoted("matchLabels", labels.span), labels);
    }
}

/// The server keeps `dataSource` and `dataSourceRef` alike, and drops a `dataSource` of a kind that it cannot fill from.
fn mirror_data_source(spec: &mut Node) {
    let source = spec.get("dataSource").cloned();
    let reference = spec.get("dataSourceRef").cloned();
    let Some(map) = spec.as_map_mut() else { return };
    match (source, reference) {
        (Some(source), None) => match (source.text_at(&["apiGroup"]), source.text_at(&["kind"])) {
            ("", "PersistentVolumeClaim") | ("snapshot.storage.k8s.io", "VolumeSnapshot") => {
                map.push(Key::quoted("dataSourceRef", source.span), source);
            }
            _ => drop(map.remove("dataSource")),
        },
        (None, Some(reference)) if reference.get("namespace").is_none() => {
            map.push(Key::quoted("dataSource", reference.span), reference);
        }
        _ => {}
    }
}

fn allocate_addresses(spec: &mut Node) {
    if spec.text_at(&["type"]) == "ExternalName" {
        return;
    }
    set(spec, &["clusterIP"], ASSIGNED);
    // A list of one only repeats `clusterIP`, and the server keeps the two in step.
    if spec.get("clusterIPs").is_some_and(|addresses| addresses.items().len() == 1) {
        remove(spec, &["clusterIPs"]);
    }
}

/// An address that the manifest no longer names stays, and so does `None`.
fn keep_addresses(spec: &mut Node, live_spec: &Node) {
    if spec.text_at(&["type"]) == "ExternalName" {
        return;
    }
    if let Some(address) = live_spec.get("clusterIP") {
        set(spec, &["clusterIP"], address.text());
    }
    allocate_addresses(spec);
}

/// When a Service changes its type, the server clears what only the old type has.
fn drop_fields_of_other_types(spec: &mut Node) {
    let service_type = spec.text_at(&["type"]).to_owned();
    if service_type != "LoadBalancer" {
        remove(spec, &["allocateLoadBalancerNodePorts"]);
    }
    if service_type == "ExternalName" {
        remove(spec, &["clusterIP", "externalTrafficPolicy", "internalTrafficPolicy"]);
    }
    if service_type == "ClusterIP" && spec.get("externalIPs").is_none() {
        remove(spec, &["externalTrafficPolicy"]);
    }
}

fn remove(node: &mut Node, names: &[&str]) {
    if let Some(map) = node.as_map_mut() {
        map.retain(|entry| !names.contains(&entry.key.text.as_str()));
    }
}

/// Writes a text at a path, unless a value is there.
fn set(node: &mut Node, path: &[&str], text: &str) {
    let span = node.span;
    let (Some((name, rest)), Some(map)) = (path.split_first(), node.as_map_mut()) else { return };
    if map.get(name).is_none() {
        map.push(Key::quoted(*name, span), if rest.is_empty() { string(text, span) } else { Node::empty_map(span) });
    }
    if let Some(inner) = map.get_mut(name) {
        set(inner, rest, text);
    }
}
