//! The schemas of custom resources, from CRDs in the build and under `--crds`.

use foldhash::HashMap;

use super::apis::group_of;
use crate::yaml::{Node, Tag};

/// CRDs by group and kind.
#[derive(Clone, Debug, Default)]
pub(crate) struct Crds(HashMap<(String, String), Node>);

/// A node of a CRD's `openAPIV3Schema`.
#[derive(Clone, Copy)]
pub(crate) struct Schema<'a>(pub(crate) &'a Node);

#[derive(Clone, Copy)]
pub(crate) struct Crd<'a>(&'a Node);

pub(crate) struct CustomKind<'a> {
    pub(crate) schema: Schema<'a>,
    /// The server ignores `status` in a manifest.
    pub(crate) has_status_subresource: bool,
}

pub(crate) fn is_crd(resource: &Node) -> bool {
    resource.text_at(&["kind"]) == "CustomResourceDefinition"
        && resource.text_at(&["apiVersion"]) == "apiextensions.k8s.io/v1"
}

pub(crate) fn is_true(node: &Node, key: &str) -> bool {
    node.get(key).is_some_and(|value| value.tag == Tag::Bool && value.text().eq_ignore_ascii_case("true"))
}

impl Crds {
    /// Adds those of `resources` that are CRDs. A later one replaces an earlier one of the same kind.
    pub(crate) fn extend<'a>(&mut self, resources: impl IntoIterator<Item = &'a Node>) {
        for crd in resources.into_iter().filter(|resource| is_crd(resource)) {
            let key = (crd.text_at(&["spec", "group"]).to_owned(), crd.text_at(&["spec", "names", "kind"]).to_owned());
            self.0.insert(key, crd.clone());
        }
    }

    /// Whether both give `resource` the same schema.
    pub(crate) fn agree_on(&self, other: &Crds, resource: &Node) -> bool {
        match (self.kind_of(resource), other.kind_of(resource)) {
            (Some(ours), Some(theirs)) => ours.schema.0.same_content(theirs.schema.0),
            (ours, theirs) => ours.is_none() && theirs.is_none(),
        }
    }

    pub(crate) fn of(&self, resource: &Node) -> Option<Crd<'_>> {
        let group = group_of(resource.text_at(&["apiVersion"]));
        self.0.get(&(group.to_owned(), resource.text_at(&["kind"]).to_owned())).map(Crd)
    }

    pub(crate) fn kind_of(&self, resource: &Node) -> Option<CustomKind<'_>> {
        let (_, name) = resource.text_at(&["apiVersion"]).split_once('/')?;
        let version = self.of(resource)?.versions().iter().find(|version| version.text_at(&["name"]) == name)?;
        Some(CustomKind {
            schema: Schema(version.at(&["schema", "openAPIV3Schema"])?),
            has_status_subresource: version.at(&["subresources", "status"]).is_some_and(|status| !status.is_null()),
        })
    }
}

impl<'a> Crd<'a> {
    fn versions(self) -> &'a [Node] {
        self.0.at(&["spec", "versions"]).map_or(&[], Node::items)
    }

    pub(crate) fn served_versions(self) -> impl Iterator<Item = &'a str> {
        self.versions().iter().filter(|version| is_true(version, "served")).map(|version| version.text_at(&["name"]))
    }

    pub(crate) fn is_namespaced(self) -> bool {
        self.0.text_at(&["spec", "scope"]) != "Cluster"
    }
}

impl<'a> Schema<'a> {
    pub(crate) fn properties(self) -> impl Iterator<Item = (&'a str, Schema<'a>)> {
        let entries = self.0.get("properties").map_or([].as_slice(), Node::entries);
        entries.iter().map(|entry| (entry.key.text.as_str(), Schema(&entry.value)))
    }

    /// The schema of the value under `key`.
    pub(crate) fn child(self, key: &str) -> Option<Schema<'a>> {
        let others = || self.0.get("additionalProperties").filter(|others| others.as_map().is_some());
        self.0.at(&["properties", key]).or_else(others).map(Schema)
    }

    pub(crate) fn item(self) -> Option<Schema<'a>> {
        self.0.get("items").map(Schema)
    }

    pub(crate) fn default(self) -> Option<&'a Node> {
        self.0.get("default").filter(|default| !default.is_null())
    }

    /// The items of a keyword such as `required` or `enum`.
    pub(crate) fn list(self, keyword: &str) -> &'a [Node] {
        self.0.get(keyword).map_or(&[], Node::items)
    }

    pub(crate) fn has(self, flag: &str) -> bool {
        is_true(self.0, flag)
    }

    pub(crate) fn text(self, keyword: &str) -> &'a str {
        self.0.text_at(&[keyword])
    }
}
