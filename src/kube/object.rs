//! An object of the Kubernetes API, and what tells it from the others in a cluster.

use std::fmt;

use smol_str::SmolStr;

use super::apis::group_of;
use super::types;
use crate::diagnostic::source::Span;
use crate::yaml::Node;

/// A whole manifest. A part that it lacks reads as empty.
#[derive(Clone, Copy)]
pub(crate) struct Object<'a>(pub(crate) &'a Node);

/// Two manifests with one key are the same object to a cluster, whatever their versions.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct ObjectKey {
    pub(crate) group: SmolStr,
    pub(crate) kind: SmolStr,
    /// Empty if the object has none.
    pub(crate) namespace: SmolStr,
    pub(crate) name: SmolStr,
}

impl<'a> Object<'a> {
    pub(crate) fn api_version(self) -> &'a str {
        self.0.text_at(&["apiVersion"])
    }

    /// Empty for the core group.
    pub(crate) fn group(self) -> &'a str {
        group_of(self.api_version())
    }

    pub(crate) fn kind(self) -> &'a str {
        self.0.text_at(&["kind"])
    }

    pub(crate) fn group_and_kind(self) -> (&'a str, &'a str) {
        (self.group(), self.kind())
    }

    pub(crate) fn namespace(self) -> &'a str {
        self.0.text_at(&["metadata", "namespace"])
    }

    pub(crate) fn name(self) -> &'a str {
        self.0.text_at(&["metadata", "name"])
    }

    /// Where to point at the object as a whole.
    pub(crate) fn name_span(self) -> Span {
        self.0.at(&["metadata", "name"]).unwrap_or(self.0).span
    }

    pub(crate) fn key(self) -> ObjectKey {
        ObjectKey { group: self.group().into(), ..self.key_without_group() }
    }

    /// The key that a reference to the object gives.
    pub(crate) fn key_without_group(self) -> ObjectKey {
        ObjectKey::named(self.kind(), self.namespace(), self.name())
    }

    /// What the cluster loses with the object, if that is more than a manifest can bring back.
    pub(crate) fn loss(self) -> Option<&'static str> {
        let claim_policy = || self.0.text_at(&["spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted"]);
        match self.group_and_kind() {
            ("", "Namespace") => Some("everything in it"),
            ("", "PersistentVolumeClaim") => Some("the data on its volume"),
            ("apiextensions.k8s.io", "CustomResourceDefinition") => Some("every object of its kind"),
            ("apps", "StatefulSet") if claim_policy() == "Delete" && self.has_claims() => Some("its claims"),
            _ => None,
        }
    }

    fn has_claims(self) -> bool {
        self.0.at(&["spec", "volumeClaimTemplates"]).is_some_and(|templates| !templates.items().is_empty())
    }

    /// What the tables know of its kind.
    pub(crate) fn built_in(self) -> Option<&'static types::BuiltInKind> {
        types::kind(self.api_version(), self.kind())
    }
}

impl ObjectKey {
    /// The key that a reference gives, which names no group.
    pub(crate) fn named(kind: &str, namespace: &str, name: &str) -> Self {
        ObjectKey { group: SmolStr::default(), kind: kind.into(), namespace: namespace.into(), name: name.into() }
    }
}

impl fmt::Display for ObjectKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} `{}`", self.kind, self.name)?;
        if self.namespace.is_empty() { Ok(()) } else { write!(f, " in `{}`", self.namespace) }
    }
}
