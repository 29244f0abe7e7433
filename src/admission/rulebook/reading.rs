//! Finding the rules among a destination's objects.

use foldhash::HashMap;

use super::Rulebook;
use crate::admission::holdings::{Holdings, Sight};
use crate::admission::mutators::PolicySet;
use crate::admission::namespaces::Home;
use crate::admission::native::{self, ParamSource};
use crate::admission::seen::ClusterDefaults;
use crate::admission::{gatekeeper, kyverno, pod_security};
use crate::kube::Object;
use crate::yaml::Node;

/// Whether an object can refuse others.
fn governs(object: Object) -> bool {
    match object.kind() {
        "Namespace" => object.0.at(&["metadata", "labels"]).is_some_and(pod_security::is_chosen_by),
        "LimitRange" | "ResourceQuota" | "ValidatingAdmissionPolicy" => true,
        _ => matches!(object.group(), "kyverno.io" | "policies.kyverno.io" | "constraints.gatekeeper.sh"),
    }
}

/// Whether it has a say in what those refuse.
fn takes_part(object: Object) -> bool {
    match object.group_and_kind() {
        ("", "Namespace" | "LimitRange" | "ResourceQuota" | "ServiceAccount") => true,
        (_, "PriorityClass" | "StorageClass" | "IngressClass" | "VerticalPodAutoscaler") => true,
        (group, _) => group == native::GROUP || group.ends_with("kyverno.io") || group.ends_with(".gatekeeper.sh"),
    }
}

impl Rulebook {
    pub(crate) fn read(holdings: &Holdings) -> Self {
        let created = &holdings.created_namespaces;
        let has_labels = |it: &Node| it.at(&["metadata", "labels"]).is_some_and(pod_security::is_chosen_by);
        if !created.iter().any(has_labels) && holdings.objects(&governs).is_empty() {
            return Rulebook::default();
        }
        let objects = holdings.objects(&takes_part);
        let cluster = ClusterDefaults {
            crds: holdings.crds.clone(),
            priority_class: default_class(&objects, "PriorityClass", &["globalDefault"]),
            storage_class: default_class(
                &objects,
                "StorageClass",
                &annotation("storageclass.kubernetes.io/is-default-class"),
            ),
            ingress_class: default_class(
                &objects,
                "IngressClass",
                &annotation("ingressclass.kubernetes.io/is-default-class"),
            ),
        };
        let mut set = PolicySet::default();
        let mut params = ParamSource::new(holdings, &cluster);
        native::read(&objects, holdings, &mut params, &mut set);
        kyverno::read(&objects, holdings, &mut params, &mut set);
        gatekeeper::read(&objects, &mut set);

        // An app that could not be rendered may have the Namespace that another only makes if it is missing.
        let is_known = |namespace: &&Node| holdings.sight != Sight::LacksApps || has_labels(namespace);
        let homes = homes(&objects, created.iter().filter(is_known));
        let sources = [objects, created.clone(), params.into_objects(), kyverno::configs(holdings)].concat();
        Rulebook {
            homes,
            rules: set.rules,
            mutators: set.mutators,
            minor: holdings.minor,
            sight: holdings.sight,
            sources,
            cluster,
            ..Rulebook::default()
        }
    }
}

fn annotation(key: &str) -> [&str; 3] {
    ["metadata", "annotations", key]
}

fn default_class(objects: &[Node], kind: &str, mark: &[&str]) -> Option<Node> {
    let class = objects.iter().find(|object| Object(object).kind() == kind && object.text_at(mark) == "true")?;
    class.at(&["metadata", "name"]).cloned()
}

fn homes<'a>(objects: &[Node], created_namespaces: impl Iterator<Item = &'a Node>) -> HashMap<String, Home> {
    let mut homes: HashMap<String, Home> = HashMap::default();
    for node in objects.iter().filter(|node| Object(node).group().is_empty()) {
        let object = Object(node);
        let namespace = if object.kind() == "Namespace" { object.name() } else { object.namespace() };
        let home = homes.entry(namespace.to_owned()).or_default();
        match object.kind() {
            "Namespace" => home.add_namespace(node),
            "LimitRange" => home.limit_ranges.push(node.clone()),
            "ResourceQuota" => home.quotas.push(node.clone()),
            "ServiceAccount" => _ = home.service_accounts.insert(object.name().to_owned(), node.clone()),
            _ => {}
        }
    }
    for namespace in created_namespaces {
        homes.entry(Object(namespace).name().to_owned()).or_default().add_namespace(namespace);
    }
    homes
}
