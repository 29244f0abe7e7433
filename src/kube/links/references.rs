//! The fields that name another object. `references.txt` opens with its syntax.

use std::sync::LazyLock;

use super::pods;
use crate::kube::Object;
use crate::kube::crds::is_true;
use crate::kube::printed::{as_str, present};
use crate::kube::route::FieldRoute;
use crate::kube::sections::{Sections, setting};
use crate::yaml::Node;

/// The kinds that references are followed to, each with its group. Others come from too many places.
const TARGETS: [(&str, &str); 32] = [
    ("", "ConfigMap"),
    ("", "Secret"),
    ("", "Service"),
    ("", "ServiceAccount"),
    ("", "PersistentVolumeClaim"),
    ("", "ReplicationController"),
    ("rbac.authorization.k8s.io", "Role"),
    ("rbac.authorization.k8s.io", "ClusterRole"),
    ("apps", "Deployment"),
    ("apps", "StatefulSet"),
    ("apps", "DaemonSet"),
    ("apps", "ReplicaSet"),
    ("argoproj.io", "Rollout"),
    ("storage.k8s.io", "StorageClass"),
    ("networking.k8s.io", "IngressClass"),
    ("scheduling.k8s.io", "PriorityClass"),
    ("gateway.networking.k8s.io", "Gateway"),
    ("gateway.networking.k8s.io", "GatewayClass"),
    ("cert-manager.io", "Issuer"),
    ("cert-manager.io", "ClusterIssuer"),
    ("external-secrets.io", "SecretStore"),
    ("external-secrets.io", "ClusterSecretStore"),
    ("kustomize.toolkit.fluxcd.io", "Kustomization"),
    ("helm.toolkit.fluxcd.io", "HelmRelease"),
    ("source.toolkit.fluxcd.io", "GitRepository"),
    ("source.toolkit.fluxcd.io", "OCIRepository"),
    ("source.toolkit.fluxcd.io", "HelmRepository"),
    ("source.toolkit.fluxcd.io", "Bucket"),
    ("image.toolkit.fluxcd.io", "ImageRepository"),
    ("image.toolkit.fluxcd.io", "ImagePolicy"),
    ("notification.toolkit.fluxcd.io", "Provider"),
    ("apiextensions.k8s.io", "CustomResourceDefinition"),
];

/// For a kind that references are followed to.
pub(crate) fn is_custom(kind: &str) -> bool {
    TARGETS
        .iter()
        .any(|(group, own)| *own == kind && crate::kube::operators::project_of(group).is_some() && kind != "Rollout")
}

/// For a kind that references are followed to.
pub(crate) fn is_cluster_scoped(kind: &str) -> bool {
    kind.starts_with("Cluster") || kind.ends_with("Class") || kind == "CustomResourceDefinition"
}

pub(crate) struct ObjectReference<'a> {
    pub(crate) kind: &'static str,
    pub(crate) name: &'a Node,
    /// Empty if it may be any.
    pub(crate) namespace: &'a str,
    /// The keys or the port that it needs, each with the node that asks for it.
    pub(crate) parts: Vec<(&'a Node, &'a str)>,
    /// Only the field's name suggests that it is a reference, and its namespace is a guess.
    pub(crate) is_by_convention: bool,
    /// Clusters often have such an object without being given it, so only a near miss is a mistake.
    pub(crate) is_often_given: bool,
}

struct ReferenceRow {
    /// As written, which for a convention is one key.
    text: &'static str,
    path: FieldRoute,
    kind: &'static str,
    name: FieldRoute,
    part: FieldRoute,
    default: Option<&'static str>,
    unless: FieldRoute,
    is_often_given: bool,
    is_anywhere: bool,
}

static TABLE: LazyLock<Sections<ReferenceRow>> =
    LazyLock::new(|| Sections::read(include_str!("references.txt"), read_row));

fn read_row(words: &[&'static str]) -> Option<ReferenceRow> {
    let [text, kind, ref settings @ ..] = *words else { return None };
    let name = FieldRoute::new(setting(settings, "name").unwrap_or("name"));
    let part = setting(settings, "key").or(setting(settings, "port")).map(FieldRoute::new).unwrap_or_default();
    Some(ReferenceRow {
        text,
        path: FieldRoute::new(text),
        kind,
        name,
        part,
        default: setting(settings, "default"),
        unless: setting(settings, "unless").map(FieldRoute::new).unwrap_or_default(),
        is_often_given: settings.contains(&"often-given"),
        is_anywhere: settings.contains(&"in=*"),
    })
}

/// Its kind, if references are followed to objects of that kind.
pub(crate) fn as_target(object: &Node) -> Option<&'static str> {
    let wanted = Object(object).group_and_kind();
    TARGETS.iter().find(|target| **target == wanted).map(|(_, kind)| *kind)
}

/// Those that are marked `optional` are left out.
pub(crate) fn of(object: &Node) -> Vec<ObjectReference<'_>> {
    let (mut found, namespace) = (Vec::new(), Object(object).namespace());
    let mut follow = |rows: &mut dyn Iterator<Item = &ReferenceRow>, from| {
        for row in rows.filter(|row| row.unless.first(object).is_none()) {
            found.extend(row.path.all(from).into_iter().filter_map(|node| row.reference(node, namespace)));
        }
    };
    follow(&mut TABLE.of(object), object);
    if let Some(spec) = pods::template(object).and_then(|template| template.get("spec")) {
        follow(&mut TABLE.named("", "PodSpec"), spec);
        pods::containers(spec).for_each(|container| follow(&mut TABLE.named("", "Container"), container));
    } else if Object(object).built_in().is_none()
        && let Some(spec) = object.get("spec")
    {
        by_convention(spec, namespace, &mut found);
    }
    found
}

fn by_convention<'a>(node: &'a Node, namespace: &'a str, found: &mut Vec<ObjectReference<'a>>) {
    node.items().iter().for_each(|item| by_convention(item, namespace, found));
    for entry in node.entries() {
        let row = TABLE.named("", "Convention").find(|row| entry.key.is(row.text));
        match row.filter(|_| !is_true(node, "optional")) {
            Some(row) => {
                let reference = row.reference(&entry.value, namespace);
                found.extend(reference.map(|reference| ObjectReference { is_by_convention: true, ..reference }));
            }
            None => by_convention(&entry.value, namespace, found),
        }
    }
}

impl ReferenceRow {
    fn reference<'a>(&self, node: &'a Node, own_namespace: &'a str) -> Option<ObjectReference<'a>> {
        let name = if node.as_map().is_some() { self.name.first(node)? } else { node };
        as_str(name).filter(|name| !matches!(*name, "" | "*") && !is_true(node, "optional"))?;
        let given = |key| Some(node.text_at(&[key])).filter(|text| !text.is_empty());
        let &(group, kind) = TARGETS.iter().find(|(_, kind)| *kind == given("kind").unwrap_or(self.kind))?;
        if given("group").is_some_and(|given| given != group && given != "core") {
            return None;
        }
        if given("apiVersion").is_some_and(|given| !group.is_empty() && !given.starts_with(group) && group != "apps") {
            return None;
        }
        let own_namespace = if self.is_anywhere { "" } else { own_namespace };
        let mut parts: Vec<_> = self.part.all(node).into_iter().map(|part| (part, part.text())).collect();
        parts.extend(self.default.filter(|_| parts.is_empty()).map(|default| (name, default)));
        let namespace = present(node, "namespace").map(Node::text).filter(|it| !it.is_empty()).unwrap_or(own_namespace);
        let namespace = if is_cluster_scoped(kind) { "" } else { namespace };
        Some(ObjectReference {
            kind,
            name,
            namespace,
            parts,
            is_by_convention: false,
            is_often_given: self.is_often_given,
        })
    }
}
