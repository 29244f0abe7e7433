//! An object as validating admission sees it: with its defaults, and with what the server's own plugins add.

use std::sync::LazyLock;

use super::made::{RANDOM, add_job_labels};
use super::namespaces::{Home, NAME_LABEL};
use super::nodes::{append, items, items_mut, set, set_if_missing, unwritten};
use super::truth::{NEEDS_CLUSTER, NEEDS_NAMESPACE, NEEDS_VALUE};
use crate::checks::as_stored;
use crate::diagnostic::source::Span;
use crate::kube::cel::{unknown_field, unknown_value};
use crate::kube::crds::Crds;
use crate::kube::printed::{as_quantity_text, from_json, present, string};
use crate::kube::types::{FieldType, Struct};
use crate::kube::{Object, quantity, stored};
use crate::targets::ApplyMethod;
use crate::yaml::{Key, Node, Value};

const TOKEN_PATH: &str = "/var/run/secrets/kubernetes.io/serviceaccount";

/// What a cluster fills in for objects of any namespace.
#[derive(Default)]
pub(super) struct ClusterDefaults {
    pub(super) crds: Crds,
    /// Each is the `metadata.name` of the class that is the default.
    pub(super) priority_class: Option<Node>,
    pub(super) storage_class: Option<Node>,
    pub(super) ingress_class: Option<Node>,
}

/// A manifest with the labels and annotations that come on its way to the server, which selectors see.
pub(super) fn as_sent(manifest: &Node, method: ApplyMethod) -> Node {
    let mut sent = manifest.clone();
    let object = Object(manifest);
    if let Some(prefix) = manifest.at(&["metadata", "generateName"]).filter(|_| object.name().is_empty()) {
        set(&mut sent, &["metadata", "name"], string([prefix.text(), RANDOM].concat(), prefix.span));
    }
    match method {
        ApplyMethod::Kubectl | ApplyMethod::ClientSide => {
            let path = ["metadata", "annotations", "kubectl.kubernetes.io/last-applied-configuration"];
            set(&mut sent, &path, unknown_value(NEEDS_CLUSTER));
        }
        ApplyMethod::Helm if manifest.at(&["metadata", "annotations", "helm.sh/hook"]).is_none() => {
            set(&mut sent, &["metadata", "labels", "app.kubernetes.io/managed-by"], unwritten("Helm"));
            for key in ["meta.helm.sh/release-name", "meta.helm.sh/release-namespace"] {
                set(&mut sent, &["metadata", "annotations", key], unknown_value(NEEDS_VALUE));
            }
        }
        _ => {}
    }
    match object.group_and_kind() {
        ("", "Namespace") => set(&mut sent, &["metadata", "labels", NAME_LABEL], unwritten(object.name())),
        ("batch", "Job") | ("", "ReplicationController") => inherit_labels(&mut sent),
        _ => {}
    }
    sent
}

/// One of these two kinds that has no labels gets those of its pods.
pub(super) fn inherit_labels(workload: &mut Node) {
    let has_labels = workload.at(&["metadata", "labels"]).is_some_and(|labels| !labels.is_null_or_empty());
    let written = workload.clone();
    let Some(template) = workload.get_mut("spec").and_then(|spec| spec.get_mut("template")) else { return };
    if Object(&written).kind() == "Job" {
        add_job_labels(template, Object(&written));
    }
    if let Some(labels) = template.at(&["metadata", "labels"]).filter(|_| !has_labels).cloned() {
        set(workload, &["metadata", "labels"], labels);
    }
}

pub(super) fn as_seen(sent: &Node, is_namespaced: bool, home: &Home, cluster: &ClusterDefaults) -> Node {
    static LIVE: LazyLock<Node> = LazyLock::new(|| unknown_value(NEEDS_CLUSTER));
    let object = Object(sent);
    let mut seen;
    if let Some(kind) = object.built_in() {
        seen = stored::built_in(sent, kind.root());
        serialize(&mut seen, Some(sent), kind.root());
        add_by_kind(&mut seen, object, home, cluster);
        if kind.root().field("status").is_some() {
            set(&mut seen, &["status"], LIVE.clone());
        }
    } else {
        seen = cluster.crds.kind_of(sent).map_or_else(|| without_nulls(sent), |kind| as_stored(sent, &kind));
        stored::complete_metadata(&mut seen);
    }
    for field in ["uid", "creationTimestamp", "generation", "managedFields"] {
        set(&mut seen, &["metadata", field], LIVE.clone());
    }
    if is_namespaced && object.namespace().is_empty() {
        set(&mut seen, &["metadata", "namespace"], unknown_value(NEEDS_NAMESPACE));
    }
    seen
}

fn without_nulls(node: &Node) -> Node {
    match &node.value {
        Value::Map(map) => {
            let kept = map.entries().iter().filter(|entry| !entry.value.is_null());
            Node::map(kept.map(|entry| (entry.key.clone(), without_nulls(&entry.value))).collect(), node.span)
        }
        Value::List(items) => Node::list(items.iter().map(without_nulls).collect(), node.span),
        Value::Scalar(_) => node.clone(),
    }
}

/// Go writes out some fields even if they are empty, spells quantities its own way, and has no field that it does
/// not know. `written` is the same part of the manifest.
fn serialize(node: &mut Node, written: Option<&Node>, structure: &Struct) {
    let span = node.span;
    let Some(map) = node.as_map_mut() else { return };
    let own = |name: &str| written?.get(name);
    for field in &structure.fields {
        let is_always_there = field.always_returned || (!field.pointer && matches!(field.ty, FieldType::Struct(_)));
        // Without a field that it requires, the server asks no policy.
        if !is_always_there
            || (field.required && !matches!(field.ty, FieldType::Struct(_)))
            || map.get(field.name).is_some()
        {
            continue;
        }
        let zero = match field.ty {
            _ if field.pointer => Node::plain("null", span),
            FieldType::Struct(_) => Node::empty_map(span),
            FieldType::String => string("", span),
            FieldType::Bool => Node::plain("false", span),
            FieldType::Int32 | FieldType::Int64 => Node::plain("0", span),
            FieldType::List(_) | FieldType::Map(_) => own(field.name).cloned().unwrap_or(Node::plain("null", span)),
            _ => continue,
        };
        map.push(Key::quoted(field.name, span), zero);
    }
    map.retain(|entry| {
        let Some(field) = structure.field(&entry.key.text) else { return false };
        if entry.value.as_scalar().is_none() || matches!(field.ty, FieldType::Quantity { .. }) {
            serialize_value(&mut entry.value, own(field.name), &field.ty);
        }
        true
    });
}

fn serialize_value(node: &mut Node, written: Option<&Node>, ty: &FieldType) {
    match ty {
        FieldType::Struct(id) => serialize(node, written, id.get()),
        FieldType::List(item_type) if **item_type != FieldType::String => {
            for (index, item) in node.as_list_mut().into_iter().flatten().enumerate() {
                serialize_value(item, written.and_then(|list| list.items().get(index)), item_type);
            }
        }
        FieldType::Map(value_type) if **value_type != FieldType::String => {
            let Some(map) = node.as_map_mut() else { return };
            for position in 0..map.len() {
                serialize_value(map.value_mut(position), None, value_type);
            }
        }
        FieldType::Quantity { milli } => respell(node, *milli),
        _ => {}
    }
}

fn respell(quantity: &mut Node, milli: bool) {
    if let Some(spelled) = as_quantity_text(quantity).and_then(|text| quantity::as_returned(&text, milli)) {
        *quantity = string(spelled, quantity.span);
    }
}

fn add_by_kind(seen: &mut Node, sent: Object, home: &Home, cluster: &ClusterDefaults) {
    let Some(spec) = seen.get_mut("spec") else { return };
    let class = |default: &Option<Node>| default.clone().unwrap_or_else(|| unknown_field(NEEDS_CLUSTER));
    match sent.group_and_kind() {
        ("", "Pod") => {
            add_limit_defaults(spec, home);
            add_service_account(spec, home);
            add_scheduling(spec, cluster);
        }
        ("", "Service") => add_addresses(spec),
        ("", "PersistentVolumeClaim") => {
            set_if_missing(spec, &["storageClassName"], class(&cluster.storage_class));
            set_if_missing(spec, &["volumeMode"], string("Filesystem", spec.span));
        }
        ("", "Namespace") => append(spec, "finalizers", unwritten("kubernetes")),
        ("batch", "Job") => set_if_missing(spec, &["selector"], unknown_value(NEEDS_CLUSTER)),
        ("networking.k8s.io", "Ingress") => {
            let has_older_class = sent.0.at(&["metadata", "annotations", "kubernetes.io/ingress.class"]).is_some();
            if let Some(default) = cluster.ingress_class.as_ref().filter(|_| !has_older_class) {
                set_if_missing(spec, &["ingressClassName"], default.clone());
            }
        }
        _ => {}
    }
}

/// The server allocates these before it asks the policies.
fn add_addresses(spec: &mut Node) {
    let service_type = spec.text_at(&["type"]).to_owned();
    if service_type == "ExternalName" {
        return;
    }
    for field in ["clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy"] {
        set_if_missing(spec, &[field], unknown_value(NEEDS_CLUSTER));
    }
    if service_type == "NodePort" || spec.text_at(&["allocateLoadBalancerNodePorts"]) == "true" {
        for port in items_mut(spec, "ports") {
            set_if_missing(port, &["nodePort"], unknown_value(NEEDS_CLUSTER));
        }
    }
}

fn add_limit_defaults(spec: &mut Node, home: &Home) {
    let mut defaults = Node::empty_map(Span::NONE);
    for limit in home.limit_ranges.iter().flat_map(|range| items(range, &["spec", "limits"])) {
        if limit.text_at(&["type"]) == "Container" {
            gather_defaults(&mut defaults, "limits", limit, &["default", "max"]);
            gather_defaults(&mut defaults, "requests", limit, &["defaultRequest", "default", "max", "min"]);
        }
    }
    for side in defaults.entries() {
        for list in ["initContainers", "containers"] {
            for container in items_mut(spec, list) {
                for default in side.value.entries() {
                    set_if_missing(container, &["resources", &side.key.text, &default.key.text], default.value.clone());
                }
            }
        }
    }
}

/// Of `sources`, the first that names a resource counts. Of two ranges that differ, the server may take either.
fn gather_defaults(defaults: &mut Node, side: &str, limit: &Node, sources: &[&str]) {
    let mut own = Node::empty_map(Span::NONE);
    for entry in sources.iter().filter_map(|source| limit.get(source)).flat_map(Node::entries) {
        let mut value = entry.value.clone();
        respell(&mut value, true);
        set_if_missing(&mut own, &[&entry.key.text], value);
    }
    for entry in own.entries() {
        let path = [side, entry.key.text.as_str()];
        let differs = defaults.at(&path).is_some_and(|known| known.text() != entry.value.text());
        set(defaults, &path, if differs { unknown_value(NEEDS_CLUSTER) } else { entry.value.clone() });
    }
}

fn add_service_account(spec: &mut Node, home: &Home) {
    static TOKEN: LazyLock<[Node; 2]> = LazyLock::new(|| {
        let name = format!("kube-api-access-{RANDOM}");
        let volume = format!(
            r#"{{"name": "{name}", "projected": {{"defaultMode": 420, "sources": [
                {{"serviceAccountToken": {{"expirationSeconds": 3607, "path": "token"}}}},
                {{"configMap": {{"name": "kube-root-ca.crt", "items": [{{"key": "ca.crt", "path": "ca.crt"}}]}}}},
                {{"downwardAPI": {{"items": [
                    {{"path": "namespace",
                     "fieldRef": {{"apiVersion": "v1", "fieldPath": "metadata.namespace"}}}}]}}}}]}}}}"#
        );
        let mount = format!(r#"{{"name": "{name}", "readOnly": true, "mountPath": "{TOKEN_PATH}"}}"#);
        [volume, mount].map(|json| from_json(&json, Span::NONE))
    });
    for field in ["serviceAccountName", "serviceAccount"] {
        set_if_missing(spec, &[field], string("default", spec.span));
    }
    let account = home.service_accounts.get(spec.text_at(&["serviceAccountName"]));
    if let Some(secrets) = account.and_then(|account| present(account, "imagePullSecrets")) {
        set_if_missing(spec, &["imagePullSecrets"], secrets.clone());
    }
    let choice =
        present(spec, "automountServiceAccountToken").or_else(|| present(account?, "automountServiceAccountToken"));
    if choice.is_some_and(|choice| choice.text() == "false") {
        return;
    }
    let [volume, mount] = &*TOKEN;
    let mut is_mounted = false;
    for list in ["initContainers", "containers"] {
        for container in items_mut(spec, list) {
            if !items(container, &["volumeMounts"]).iter().any(|own| own.text_at(&["mountPath"]) == TOKEN_PATH) {
                append(container, "volumeMounts", mount.clone());
                is_mounted = true;
            }
        }
    }
    if is_mounted {
        append(spec, "volumes", volume.clone());
    }
}

fn add_scheduling(spec: &mut Node, cluster: &ClusterDefaults) {
    static TOLERATIONS: LazyLock<[Node; 2]> = LazyLock::new(|| {
        ["not-ready", "unreachable"].map(|taint| {
            let rest = r#""operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300"#;
            from_json(&format!(r#"{{"key": "node.kubernetes.io/{taint}", {rest}}}"#), Span::NONE)
        })
    });
    for default in &*TOLERATIONS {
        let covers = |own: &Node| {
            [("key", default.text_at(&["key"])), ("effect", "NoExecute")]
                .iter()
                .all(|&(field, wanted)| own.get(field).is_none_or(|value| value.text() == wanted))
        };
        if !items(spec, &["tolerations"]).iter().any(covers) {
            append(spec, "tolerations", default.clone());
        }
    }
    if let Some(class) = &cluster.priority_class {
        set_if_missing(spec, &["priorityClassName"], class.clone());
    }
    for field in ["priority", "preemptionPolicy"] {
        set_if_missing(spec, &[field], unknown_value(NEEDS_CLUSTER));
    }
    if spec.get("runtimeClassName").is_some() {
        for field in ["overhead", "nodeSelector"] {
            set_if_missing(spec, &[field], unknown_field(NEEDS_CLUSTER));
        }
    }
}
