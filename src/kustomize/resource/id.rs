//! What names a resource.

use std::fmt;

use smol_str::SmolStr;

use crate::kustomize::schema::{self, Schema};
use crate::yaml::Node;

/// The effective namespace of a cluster-scoped resource. Selectors can see this spelling, so it is kustomize's.
pub(crate) const CLUSTER: &str = "_non_namespaceable_";

#[derive(Clone, Debug, Default)]
pub(crate) struct Id {
    pub(crate) api_version: SmolStr,
    pub(crate) kind: SmolStr,
    pub(crate) name: SmolStr,
    /// As written, so perhaps empty.
    pub(crate) namespace: SmolStr,
    pub(crate) cluster_scoped: bool,
}

/// The part of an id that has a history. The namespace is the effective one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Identity<'a> {
    pub(crate) kind: &'a str,
    pub(crate) name: &'a str,
    pub(crate) namespace: &'a str,
}

/// A group, a version and a kind. As a filter, an empty part matches anything.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Gvk<'a> {
    pub(crate) group: &'a str,
    pub(crate) version: &'a str,
    pub(crate) kind: &'a str,
}

impl Gvk<'_> {
    #[inline]
    pub(crate) fn admits(self, other: Gvk) -> bool {
        let fits = |filter: &str, value: &str| filter.is_empty() || filter == value;
        fits(self.kind, other.kind) && fits(self.group, other.group) && fits(self.version, other.version)
    }

    /// The text by which kustomize sorts kinds of equal rank. `~` puts a missing part last.
    pub(crate) fn sort_text(self) -> String {
        let or = |part, missing| if str::is_empty(part) { missing } else { part };
        [or(self.group, "~G"), or(self.version, "~V"), or(self.kind, "~K")].join("_")
    }
}

/// kustomize's default order of kinds. All others come between the two lists.
pub(crate) mod kind_order {
    pub(crate) const FIRST: [&str; 22] = [
        "Namespace",
        "ResourceQuota",
        "StorageClass",
        "CustomResourceDefinition",
        "ServiceAccount",
        "PodSecurityPolicy",
        "Role",
        "ClusterRole",
        "RoleBinding",
        "ClusterRoleBinding",
        "ConfigMap",
        "Secret",
        "Endpoints",
        "Service",
        "LimitRange",
        "PriorityClass",
        "PersistentVolume",
        "PersistentVolumeClaim",
        "Deployment",
        "StatefulSet",
        "CronJob",
        "PodDisruptionBudget",
    ];
    pub(crate) const LAST: [&str; 2] = ["MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"];

    pub(crate) fn rank(kind: &str, first: &[&str], last: &[&str]) -> isize {
        let position =
            |list: &[&str]| list.iter().rposition(|listed| *listed == kind).map(|position| position as isize);
        position(last)
            .map(|position| position + 1)
            .or(position(first).map(|position| position - first.len() as isize))
            .unwrap_or(0)
    }
}

#[inline]
pub(crate) fn split_api_version(api_version: &str) -> (&str, &str) {
    let slash = api_version.bytes().position(|byte| byte == b'/');
    slash.map_or(("", api_version), |slash| (&api_version[..slash], &api_version[slash + 1..]))
}

#[inline]
pub(crate) fn effective_namespace(namespace: &str) -> &str {
    if namespace.is_empty() { "default" } else { namespace }
}

/// `apiVersion`, `kind`, name and namespace.
fn parts<'a>(node: &'a Node) -> [&'a SmolStr; 4] {
    static EMPTY: SmolStr = SmolStr::new_inline("");
    let metadata = node.get("metadata");
    let [name, namespace] = metadata.map_or([None; 2], |metadata| [metadata.get("name"), metadata.get("namespace")]);
    let text = |value: Option<&'a Node>| value.and_then(Node::as_scalar).unwrap_or(&EMPTY);
    let unless_null = |value: Option<&'a Node>| text(value.filter(|value| !value.is_null()));
    [text(node.get("apiVersion")), text(node.get("kind")), unless_null(name), unless_null(namespace)]
}

impl Id {
    pub(crate) fn of(node: &Node) -> Self {
        let [api_version, kind, name, namespace] = parts(node).map(SmolStr::clone);
        Id {
            cluster_scoped: schema::is_builtin_cluster_scoped(&api_version, &kind),
            api_version,
            kind,
            name,
            namespace,
        }
    }

    pub(super) fn refresh(&mut self, node: &Node, schema: &Schema) -> bool {
        let update = |old: &mut SmolStr, new: &SmolStr| (old != new).then(|| *old = new.clone()).is_some();
        let [api_version, kind, name, namespace] = parts(node);
        let retyped = update(&mut self.api_version, api_version) | update(&mut self.kind, kind);
        if retyped {
            self.cluster_scoped = schema.is_cluster_scoped(api_version, kind);
        }
        retyped | update(&mut self.name, name) | update(&mut self.namespace, namespace)
    }

    #[inline]
    pub(crate) fn gvk(&self) -> Gvk<'_> {
        let (group, version) = split_api_version(&self.api_version);
        Gvk { group, version, kind: &self.kind }
    }

    #[inline]
    pub(crate) fn effective_namespace(&self) -> &str {
        if self.cluster_scoped { CLUSTER } else { effective_namespace(&self.namespace) }
    }

    #[inline]
    pub(crate) fn identity(&self) -> Identity<'_> {
        Identity { kind: &self.kind, name: &self.name, namespace: self.effective_namespace() }
    }

    /// Two resources with equal keys cannot stand in one build.
    pub(crate) fn key(&self) -> (&str, Identity<'_>) {
        (&self.api_version, self.identity())
    }
}

/// ``Deployment `web` in `shop` ``, for messages.
impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} `{}`", self.kind, self.name)?;
        if self.namespace.is_empty() || self.cluster_scoped { Ok(()) } else { write!(f, " in `{}`", self.namespace) }
    }
}
