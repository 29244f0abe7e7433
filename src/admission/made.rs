//! The objects that Kubernetes' controllers make from a workload's templates. Each passes admission by itself.
//!
//! A random part of a name stands as `xxxxx`, which it could be. What a controller adds has no place in any file.

use super::nodes::{append, entries, items, map_of, set, set_if_missing, unwritten};
use super::truth::NEEDS_CLUSTER;
use crate::diagnostic::source::Span;
use crate::kube::Object;
use crate::kube::cel::unknown_value;
use crate::kube::printed::{from_json, present, string};
use crate::yaml::Node;

pub(super) const RANDOM: &str = "xxxxx";
const HASH: &str = "xxxxxxxxxx";
/// A CronJob names each Job after the minute of its start.
const MINUTE: &str = "29000000";

pub(super) struct Offspring {
    pub(super) node: Node,
    /// What a message calls all of them, such as "pods".
    pub(super) noun: &'static str,
    /// The field of the workload that holds the template.
    pub(super) template: String,
    /// How many are sure to be there at once, for as long as the workload is.
    pub(super) lasting: i128,
}

pub(super) fn of(workload: Object) -> Vec<Offspring> {
    let Some(spec) = workload.0.get("spec") else { return Vec::new() };
    let name = workload.name();
    let replicas = present(spec, "replicas").map_or(1, |count| count.text().parse().unwrap_or(0));
    let mut made = Vec::new();
    let (pod, lasting) = match workload.group_and_kind() {
        ("apps", "Deployment") => (of_replica_set(workload, "pod-template-hash"), replicas),
        ("argoproj.io", "Rollout") => (of_replica_set(workload, "rollouts-pod-template-hash"), replicas),
        ("apps", "ReplicaSet") | ("", "ReplicationController") => (pod_of(workload, workload.kind(), name), replicas),
        ("apps", "DaemonSet") => (of_daemon_set(workload), 1),
        ("apps", "StatefulSet") => {
            for (index, template) in items(spec, &["volumeClaimTemplates"]).iter().enumerate() {
                let template_path = format!("spec.volumeClaimTemplates[{index}]");
                let node = claim_of(workload, template);
                made.push(Offspring { node, noun: "claims", template: template_path, lasting: replicas });
            }
            (of_stateful_set(workload), replicas)
        }
        ("batch", "Job") => (of_job(workload), 0),
        ("batch", "CronJob") => return of_cron_job(workload),
        _ => return made,
    };
    if let Some(node) = pod {
        made.push(Offspring { node, noun: "pods", template: "spec.template".to_owned(), lasting });
    }
    made
}

/// An object with a template's labels, annotations and `spec`.
fn from_template(template: &Node, api_version: &str, kind: &str, name: &str, workload: Object) -> Node {
    let span = template.get("metadata").unwrap_or(template).span;
    let mut metadata = map_of(span, [("name", string(name, workload.name_span()))]);
    if let Some(namespace) = workload.0.at(&["metadata", "namespace"]) {
        set(&mut metadata, &["namespace"], namespace.clone());
    }
    for part in ["labels", "annotations", "finalizers"] {
        if let Some(value) = template.at(&["metadata", part]) {
            set(&mut metadata, &[part], value.clone());
        }
    }
    let spec = present(template, "spec").cloned().unwrap_or(Node::empty_map(template.span));
    let header = [("apiVersion", unwritten(api_version)), ("kind", unwritten(kind))];
    map_of(template.span, header.into_iter().chain([("metadata", metadata), ("spec", spec)]))
}

fn set_owner(object: &mut Node, kind: &str, name: &str) {
    let api_version = match kind {
        "ReplicationController" => "v1",
        "Job" | "CronJob" => "batch/v1",
        _ => "apps/v1",
    };
    let yes = Node::plain("true", Span::NONE);
    let owner = [
        ("apiVersion", unwritten(api_version)),
        ("kind", unwritten(kind)),
        ("name", unwritten(name)),
        ("uid", unknown_value(NEEDS_CLUSTER)),
        ("controller", yes.clone()),
        ("blockOwnerDeletion", yes),
    ];
    set(object, &["metadata", "ownerReferences"], Node::list(vec![map_of(Span::NONE, owner)], Span::NONE));
}

fn add_label(object: &mut Node, key: &str, value: Node) {
    set_if_missing(object, &["metadata", "labels", key], value);
}

fn pod_of(workload: Object, owner_kind: &str, owner_name: &str) -> Option<Node> {
    let template = workload.0.at(&["spec", "template"]).filter(|it| !items(it, &["spec", "containers"]).is_empty())?;
    let mut pod = from_template(template, "v1", "Pod", &format!("{owner_name}-{RANDOM}"), workload);
    set(&mut pod, &["metadata", "generateName"], unwritten(&format!("{owner_name}-")));
    set_owner(&mut pod, owner_kind, owner_name);
    Some(pod)
}

fn of_replica_set(workload: Object, hash_label: &str) -> Option<Node> {
    let mut pod = pod_of(workload, "ReplicaSet", &format!("{}-{HASH}", workload.name()))?;
    add_label(&mut pod, hash_label, unwritten(HASH));
    Some(pod)
}

fn of_daemon_set(workload: Object) -> Option<Node> {
    const TOLERATED: [(&str, &str); 7] = [
        ("not-ready", "NoExecute"),
        ("unreachable", "NoExecute"),
        ("disk-pressure", "NoSchedule"),
        ("memory-pressure", "NoSchedule"),
        ("pid-pressure", "NoSchedule"),
        ("unschedulable", "NoSchedule"),
        ("network-unavailable", "NoSchedule"),
    ];
    const ON_ITS_NODE: &str = r#"{"nodeSelectorTerms": [
        {"matchFields": [{"key": "metadata.name", "operator": "In", "values": ["${node}"]}]}]}"#;
    let mut pod = pod_of(workload, "DaemonSet", workload.name())?;
    add_label(&mut pod, "controller-revision-hash", unwritten(HASH));
    add_label(&mut pod, "pod-template-generation", unknown_value(NEEDS_CLUSTER));
    let spec = pod.get_mut("spec")?;
    let is_on_host = spec.text_at(&["hostNetwork"]) == "true";
    for (taint, effect) in TOLERATED.into_iter().filter(|(taint, _)| is_on_host || *taint != "network-unavailable") {
        let key = unwritten(&format!("node.kubernetes.io/{taint}"));
        let toleration = [("key", key), ("operator", unwritten("Exists")), ("effect", unwritten(effect))];
        append(spec, "tolerations", map_of(Span::NONE, toleration));
    }
    set_if_missing(spec, &["affinity"], Node::empty_map(Span::NONE));
    let required = ["affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution"];
    set(spec, &required, from_json(ON_ITS_NODE, Span::NONE));
    Some(pod)
}

fn first_pod_name(stateful_set: Object<'_>) -> (String, &str) {
    let ordinal = stateful_set.0.at(&["spec", "ordinals", "start"]).map_or("0", Node::text);
    (format!("{}-{ordinal}", stateful_set.name()), ordinal)
}

fn claim_name(stateful_set: Object, template: &Node) -> String {
    format!("{}-{}", Object(template).name(), first_pod_name(stateful_set).0)
}

fn of_stateful_set(workload: Object) -> Option<Node> {
    let mut pod = pod_of(workload, "StatefulSet", workload.name())?;
    let (name, ordinal) = first_pod_name(workload);
    set(&mut pod, &["metadata", "name"], string(name.as_str(), workload.name_span()));
    add_label(&mut pod, "controller-revision-hash", unwritten(&format!("{}-{HASH}", workload.name())));
    add_label(&mut pod, "statefulset.kubernetes.io/pod-name", unwritten(&name));
    add_label(&mut pod, "apps.kubernetes.io/pod-index", unwritten(ordinal));
    let spec = pod.get_mut("spec")?;
    set(spec, &["hostname"], unwritten(&name));
    set(spec, &["subdomain"], unwritten(workload.0.text_at(&["spec", "serviceName"])));
    for template in items(workload.0, &["spec", "volumeClaimTemplates"]) {
        let volume = Object(template).name();
        // A claim takes the place of a volume of its name.
        if let Some(volumes) = spec.get_mut("volumes").and_then(Node::as_list_mut) {
            volumes.retain(|written| written.text_at(&["name"]) != volume);
        }
        let claim = map_of(template.span, [("claimName", string(claim_name(workload, template), template.span))]);
        let fields = [("name", string(volume, template.span)), ("persistentVolumeClaim", claim)];
        append(spec, "volumes", map_of(template.span, fields));
    }
    Some(pod)
}

fn claim_of(workload: Object, template: &Node) -> Node {
    let mut claim = from_template(template, "v1", "PersistentVolumeClaim", &claim_name(workload, template), workload);
    for label in entries(workload.0, &["spec", "selector", "matchLabels"]) {
        set(&mut claim, &["metadata", "labels", &label.key.text], label.value.clone());
    }
    claim
}

/// The server labels a Job's template, unless the Job has a selector of its own.
pub(super) fn add_job_labels(template: &mut Node, job: Object) {
    if job.0.text_at(&["spec", "manualSelector"]) == "true" {
        return;
    }
    for prefix in ["", "batch.kubernetes.io/"] {
        add_label(template, &format!("{prefix}job-name"), unwritten(job.name()));
        add_label(template, &format!("{prefix}controller-uid"), unknown_value(NEEDS_CLUSTER));
    }
}

fn of_job(job: Object) -> Option<Node> {
    let mut pod = pod_of(job, "Job", job.name())?;
    add_job_labels(&mut pod, job);
    append(pod.get_mut("metadata")?, "finalizers", unwritten("batch.kubernetes.io/job-tracking"));
    Some(pod)
}

fn of_cron_job(workload: Object) -> Vec<Offspring> {
    let Some(template) = workload.0.at(&["spec", "jobTemplate"]) else { return Vec::new() };
    let mut job = from_template(template, "batch/v1", "Job", &format!("{}-{MINUTE}", workload.name()), workload);
    set_owner(&mut job, "CronJob", workload.name());
    let scheduled = ["metadata", "annotations", "batch.kubernetes.io/cronjob-scheduled-timestamp"];
    set(&mut job, &scheduled, unknown_value(NEEDS_CLUSTER));
    let pod = of_job(Object(&job));
    let mut made = vec![Offspring { node: job, noun: "Jobs", template: "spec.jobTemplate".to_owned(), lasting: 0 }];
    if let Some(node) = pod {
        made.push(Offspring { node, noun: "pods", template: "spec.jobTemplate.spec.template".to_owned(), lasting: 0 });
    }
    made
}
