//! Where an object keeps its pods, and the kinds that select pods or Services by their labels.

use crate::kube::Object;
use crate::kube::crds::is_true;
use crate::kube::printed::present;
use crate::yaml::Node;

/// Custom workloads, such as a Rollout, keep their template where the built-in ones do.
const TEMPLATES: [&[&str]; 3] = [&["spec", "template"], &["spec", "jobTemplate", "spec", "template"], &["template"]];

/// The map with a pod's `metadata` and `spec`.
pub(crate) fn template(object: &Node) -> Option<&Node> {
    let own = Some(object).filter(|_| Object(object).kind() == "Pod");
    let mut places = own.into_iter().chain(TEMPLATES.iter().filter_map(|path| object.at(path)));
    places.find(|template| template.at(&["spec", "containers"]).is_some_and(|list| list.as_list().is_some()))
}

pub(crate) fn containers(spec: &Node) -> impl Iterator<Item = &Node> + Clone {
    ["initContainers", "containers"].into_iter().filter_map(|key| spec.get(key)).flat_map(Node::items)
}

/// Whether a controller, or the application itself, puts this label on pods while they run.
pub(crate) fn is_added_at_run_time(label: &str) -> bool {
    const ENDINGS: [&str; 11] = [
        "pod-name",
        "-index",
        "-hash",
        "job-name",
        "controller-uid",
        "role",
        "leader",
        "active",
        "primary",
        "master",
        "tlsMode",
    ];
    ENDINGS.iter().any(|ending| label.ends_with(ending))
}

/// The ports of the containers that service meshes inject.
pub(crate) const INJECTED_PORTS: [&str; 3] = ["http-envoy-prom", "linkerd-admin", "linkerd-proxy"];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum SelectedKind {
    Pods,
    Services,
}

pub(crate) struct LabelSelection<'a> {
    pub(crate) of: SelectedKind,
    pub(crate) selector: &'a Node,
    /// The selector is a plain map of labels, without `matchLabels`.
    pub(crate) is_plain: bool,
    /// An empty one is any.
    pub(crate) namespaces: Vec<&'a str>,
    /// The ports that it expects of what it selects, by name or by number.
    pub(crate) ports: Vec<&'a Node>,
}

pub(crate) fn selection(object: &Node) -> Option<LabelSelection<'_>> {
    let spec = object.get("spec")?;
    let (of, list, key) = match Object(object).group_and_kind() {
        ("", "Service") if spec.text_at(&["type"]) != "ExternalName" => (SelectedKind::Pods, "ports", "targetPort"),
        ("policy", "PodDisruptionBudget") => (SelectedKind::Pods, "", ""),
        ("monitoring.coreos.com", "PodMonitor") | ("operator.victoriametrics.com", "VMPodScrape") => {
            (SelectedKind::Pods, "podMetricsEndpoints", "port")
        }
        ("monitoring.coreos.com", "ServiceMonitor") | ("operator.victoriametrics.com", "VMServiceScrape") => {
            (SelectedKind::Services, "endpoints", "port")
        }
        _ => return None,
    };
    let namespaces = match present(spec, "namespaceSelector") {
        Some(wider) if is_true(wider, "any") => vec![""],
        Some(wider) if !wider.get("matchNames").is_none_or(Node::is_null_or_empty) => {
            wider.get("matchNames")?.items().iter().map(Node::text).collect()
        }
        _ => vec![Object(object).namespace()],
    };
    let ports = spec.get(list).map_or([].as_slice(), Node::items).iter().filter_map(|port| port.get(key)).collect();
    Some(LabelSelection { of, selector: present(spec, "selector")?, is_plain: list == "ports", namespaces, ports })
}
