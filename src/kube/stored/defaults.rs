//! The values that the API server gives to the fields of one struct that are not set.

use std::sync::LazyLock;

use foldhash::HashMap;

use crate::kube::base64;
use crate::kube::printed::{self, from_json};
use crate::kube::types::{FieldType, Struct};
use crate::yaml::{Key, Node};

/// Each field's name and its default as JSON, by the group and the name of its struct.
type DefaultsTable = HashMap<(&'static str, &'static str), Vec<(&'static str, &'static str)>>;

/// The table is ours and a test reads all of it, so a fault in it is a bug and not an input error.
static TABLE: LazyLock<DefaultsTable> = LazyLock::new(|| {
    let mut table = DefaultsTable::default();
    for row in include_str!("defaults.txt").lines().filter(|row| !row.starts_with('#')) {
        let (structure, default) = row.split_once(' ').expect("a struct");
        let family = structure.split_once('/').expect("a group and a name");
        table.entry(family).or_default().push(default.split_once(' ').expect("a field and a value"));
    }
    table
});

pub(super) fn fill(node: &mut Node, structure: &Struct) {
    for &(name, json) in TABLE.get(&structure.family()).into_iter().flatten() {
        set_json(node, name, json);
    }
    for field in &structure.fields {
        if let Some(json) = field.default
            && !matches!(field.ty, FieldType::Struct(_))
        {
            set_json(node, field.name, json);
        }
    }
    match structure.family() {
        ("apiextensions", "CustomResourceDefinitionNames") => crd_names(node),
        ("apps", "DeploymentStrategy" | "DaemonSetUpdateStrategy") if node.text_at(&["type"]) == "RollingUpdate" => {
            set_json(node, "rollingUpdate", "{}");
        }
        ("apps", "StatefulSetUpdateStrategy") if node.get("type").is_none() => {
            set_text(node, "type", "RollingUpdate");
            set_json(node, "rollingUpdate", "{}");
        }
        ("batch", "Job") => within(node, "spec", job),
        ("core", "Container") => pull_policy(node, "image", "imagePullPolicy"),
        ("core", "ImageVolumeSource") => pull_policy(node, "reference", "pullPolicy"),
        // Among a StatefulSet's templates, the server passes over what these two say.
        ("core", "PersistentVolumeClaim") => {
            for (name, text) in [("apiVersion", "v1"), ("kind", "PersistentVolumeClaim")] {
                remove(node, name);
                set_text(node, name, text);
            }
        }
        ("core", "Pod") => within(node, "spec", pod),
        ("core", "PodSpec") => service_account(node),
        ("core", "ReplicationControllerSpec") => copy(node, &["template", "metadata", "labels"], "selector"),
        ("core", "Secret") => string_data(node),
        ("core", "ServicePort") => copy(node, &["port"], "targetPort"),
        ("core", "ServiceSpec") => service(node),
        ("core", "Volume") if node.entries().len() == 1 => set_json(node, "emptyDir", "{}"),
        ("networking", "NetworkPolicySpec") if node.get("egress").is_some() => {
            set_json(node, "policyTypes", r#"["Ingress","Egress"]"#);
        }
        ("networking", "NetworkPolicySpec") => set_json(node, "policyTypes", r#"["Ingress"]"#),
        ("rbac", "Subject") if matches!(node.text_at(&["kind"]), "User" | "Group") => {
            set_text(node, "apiGroup", "rbac.authorization.k8s.io");
        }
        ("resource", _) if structure.field("allocationMode").is_some() => device_request(node),
        _ => {}
    }
}

fn crd_names(names: &mut Node) {
    let kind = names.text_at(&["kind"]).to_owned();
    set_text(names, "singular", &kind.to_lowercase());
    set_text(names, "listKind", &format!("{kind}List"));
}

fn device_request(request: &mut Node) {
    set_text(request, "allocationMode", "ExactCount");
    if request.text_at(&["allocationMode"]) == "ExactCount" {
        set_json(request, "count", "1");
    }
}

/// A CronJob's template gets none of these.
fn job(spec: &mut Node) {
    if !has(spec, "parallelism") {
        set_json(spec, "completions", "1");
    }
    set_json(spec, "parallelism", "1");
    let backoff_limit = if has(spec, "backoffLimitPerIndex") { "2147483647" } else { "6" };
    set_json(spec, "backoffLimit", backoff_limit);
    let replacement = if has(spec, "podFailurePolicy") { "Failed" } else { "TerminatingOrFailed" };
    set_text(spec, "podReplacementPolicy", replacement);
    set_text(spec, "completionMode", "NonIndexed");
    set_json(spec, "manualSelector", "false");
    set_json(spec, "suspend", "false");
}

fn pull_policy(node: &mut Node, image_field: &str, policy_field: &str) {
    let image = node.text_at(&[image_field]);
    let (name, has_digest) = image.split_once('@').map_or((image, false), |(name, _)| (name, true));
    let last_part = name.rsplit('/').next().unwrap_or(name);
    let is_latest = match last_part.split_once(':') {
        Some((_, tag)) => tag == "latest",
        None => !has_digest && !image.is_empty(),
    };
    set_text(node, policy_field, if is_latest { "Always" } else { "IfNotPresent" });
}

/// A pod template gets none of these.
fn pod(spec: &mut Node) {
    set_json(spec, "enableServiceLinks", "true");
    let is_on_host = spec.text_at(&["hostNetwork"]) == "true";
    for list in ["containers", "initContainers"] {
        for container in items_mut(spec, list) {
            within(container, "resources", requests_from_limits);
            if is_on_host {
                for port in items_mut(container, "ports") {
                    copy(port, &["containerPort"], "hostPort");
                }
            }
        }
    }
}

fn requests_from_limits(resources: &mut Node) {
    let Some(limits) = resources.get("limits").cloned() else { return };
    resources.ensure_map("requests");
    for limit in limits.entries() {
        within(resources, "requests", |requests| set(requests, &limit.key.text, limit.value.clone()));
    }
}

/// `serviceAccount` is the older name of the same field, and the server returns both.
fn service_account(spec: &mut Node) {
    copy(spec, &["serviceAccount"], "serviceAccountName");
    remove(spec, "serviceAccount");
    copy(spec, &["serviceAccountName"], "serviceAccount");
}

fn service(spec: &mut Node) {
    let service_type = spec.text_at(&["type"]).to_owned();
    if matches!(service_type.as_str(), "NodePort" | "LoadBalancer")
        || (service_type == "ClusterIP" && has(spec, "externalIPs"))
    {
        set_text(spec, "externalTrafficPolicy", "Cluster");
    }
    if service_type != "ExternalName" {
        set_text(spec, "internalTrafficPolicy", "Cluster");
    }
    if service_type == "LoadBalancer" {
        set_json(spec, "allocateLoadBalancerNodePorts", "true");
    }
    if spec.text_at(&["sessionAffinity"]) == "ClientIP" {
        set_json(spec, "sessionAffinityConfig", r#"{"clientIP":{"timeoutSeconds":10800}}"#);
    } else {
        remove(spec, "sessionAffinityConfig");
    }
}

/// The server moves `stringData` into `data`, where it wins a clash.
fn string_data(secret: &mut Node) {
    let Some(texts) = secret.as_map_mut().and_then(|map| map.remove("stringData")) else { return };
    let Some(data) = secret.ensure_map("data") else { return };
    for entry in texts.entries().iter().filter(|entry| !entry.value.is_null()) {
        let text = entry.value.text();
        // A value that is not known yet has to stay recognisable as such.
        let encoded = if printed::is_placeholder(text) { text.to_owned() } else { base64::encode(text.as_bytes()) };
        data.insert(entry.key.clone(), printed::string(encoded, entry.value.span));
    }
}

fn has(node: &Node, name: &str) -> bool {
    printed::present(node, name).is_some()
}

fn within(node: &mut Node, name: &str, fill: impl FnOnce(&mut Node)) {
    if let Some(inner) = node.get_mut(name) {
        fill(inner);
    }
}

fn items_mut<'a>(node: &'a mut Node, name: &str) -> &'a mut [Node] {
    node.get_mut(name).and_then(Node::as_list_mut).map_or(&mut [], Vec::as_mut_slice)
}

fn remove(node: &mut Node, name: &str) {
    if let Some(map) = node.as_map_mut() {
        map.remove(name);
    }
}

/// Gives a field a value, unless it has one.
fn set(node: &mut Node, name: &str, value: Node) {
    if !has(node, name)
        && let Some(map) = node.as_map_mut()
    {
        map.insert(Key::quoted(name, value.span), value);
    }
}

fn set_json(node: &mut Node, name: &str, json: &str) {
    if !has(node, name) {
        set(node, name, from_json(json, node.span));
    }
}

fn set_text(node: &mut Node, name: &str, text: &str) {
    set(node, name, printed::string(text, node.span));
}

fn copy(node: &mut Node, from: &[&str], to: &str) {
    if let Some(value) = node.at(from).cloned() {
        set(node, to, value);
    }
}

#[cfg(test)]
mod tests {
    use crate::kube::types;

    #[test]
    fn every_row_names_a_field_and_holds_json() {
        for ((group, name), defaults) in super::TABLE.iter() {
            let structure = types::named(&format!("{group}/v1.{name}"));
            for (field, json) in defaults {
                assert!(structure.field(field).is_some(), "{name}.{field}");
                assert!(serde_json::from_str::<serde_json::Value>(json).is_ok(), "{json}");
            }
        }
    }
}
