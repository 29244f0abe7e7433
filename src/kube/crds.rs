//! The schemas of custom resources, from CRDs in the build and under `--crds`.

use foldhash::{HashMap, HashSet};

use crate::kube::Object;
use crate::yaml::{Node, Tag};

pub(crate) const EMBEDDED: &str = "x-kubernetes-embedded-resource";
pub(crate) const INT_OR_STRING: &str = "x-kubernetes-int-or-string";
pub(crate) const PRESERVES_UNKNOWN: &str = "x-kubernetes-preserve-unknown-fields";
pub(crate) const RULES: &str = "x-kubernetes-validations";

/// CRDs by group and kind.
#[derive(Clone, Debug, Default)]
pub(crate) struct Crds(HashMap<(String, String), Node>);

/// A node of a CRD's `openAPIV3Schema`.
#[derive(Clone, Copy)]
pub(crate) struct OpenApiSchema<'a>(pub(crate) &'a Node);

#[derive(Clone, Copy)]
pub(crate) struct Crd<'a>(pub(crate) &'a Node);

pub(crate) struct CustomKind<'a> {
    pub(crate) schema: OpenApiSchema<'a>,
    /// The server ignores `status` in a manifest.
    pub(crate) has_status_subresource: bool,
    /// The schema is a JSON Schema of its own, and no part of a CRD.
    pub(crate) is_json_schema: bool,
    /// The cluster may run a newer release, with more fields and choices.
    pub(crate) may_be_outdated: bool,
}

pub(crate) fn is_crd(resource: &Node) -> bool {
    Object(resource).kind() == "CustomResourceDefinition" && Object(resource).api_version() == "apiextensions.k8s.io/v1"
}

/// The group and the kind that a CRD defines.
pub(crate) fn defined_kind(crd: &Node) -> (&str, &str) {
    (crd.text_at(&["spec", "group"]), crd.text_at(&["spec", "names", "kind"]))
}

/// Each `group/version` and `group/version/Kind` that a CRD adds to a cluster's discovery.
pub(crate) fn served_apis(crd: &Node) -> Vec<String> {
    let (group, kind) = defined_kind(crd);
    let mut apis = Vec::new();
    for version in Crd(crd).served_versions() {
        apis.extend([format!("{group}/{version}"), format!("{group}/{version}/{kind}")]);
    }
    apis
}

pub(crate) fn is_true(node: &Node, key: &str) -> bool {
    node.get(key).is_some_and(|value| value.tag == Tag::Bool && value.text().eq_ignore_ascii_case("true"))
}

impl Crds {
    /// Adds those of `resources` that are CRDs. A later one replaces an earlier one of the same kind.
    pub(crate) fn extend<'a>(&mut self, resources: impl IntoIterator<Item = &'a Node>) {
        for crd in resources.into_iter().filter(|resource| is_crd(resource)) {
            let (group, kind) = defined_kind(crd);
            self.0.insert((group.to_owned(), kind.to_owned()), crd.clone());
        }
    }

    /// Whether both give `resource` the same schema.
    pub(crate) fn agree_on(&self, other: &Crds, resource: &Node) -> bool {
        match (self.kind_of(resource), other.kind_of(resource)) {
            (Some(ours), Some(theirs)) => ours.schema.0.same_content(theirs.schema.0),
            (ours, theirs) => ours.is_none() && theirs.is_none(),
        }
    }

    /// The groups and kinds that only one of the two has, or that they define in different ways.
    pub(crate) fn differing_kinds<'a>(
        &'a self,
        other: &'a Crds,
        is_same: impl Fn(&Node, &Node) -> bool,
    ) -> HashSet<(&'a str, &'a str)> {
        let mut kinds = HashSet::default();
        for key @ (group, kind) in self.0.keys().chain(other.0.keys()) {
            if !self.0.get(key).zip(other.0.get(key)).is_some_and(|(ours, theirs)| is_same(ours, theirs)) {
                kinds.insert((group.as_str(), kind.as_str()));
            }
        }
        kinds
    }

    pub(crate) fn of(&self, resource: &Node) -> Option<Crd<'_>> {
        let (group, kind) = Object(resource).group_and_kind();
        self.0.get(&(group.to_owned(), kind.to_owned())).map(Crd)
    }

    pub(crate) fn kind_of(&self, resource: &Node) -> Option<CustomKind<'_>> {
        self.of(resource)?.kind_of(resource)
    }
}

impl<'a> CustomKind<'a> {
    /// Such a schema does not say whether the server ignores `status`, so that is not judged.
    pub(crate) fn of_json_schema(schema: &'a Node) -> Self {
        CustomKind {
            schema: OpenApiSchema(schema),
            has_status_subresource: true,
            is_json_schema: true,
            may_be_outdated: false,
        }
    }
}

impl<'a> Crd<'a> {
    pub(crate) fn kind_of(self, resource: &Node) -> Option<CustomKind<'a>> {
        let (_, name) = Object(resource).api_version().split_once('/')?;
        let version = self.versions().iter().find(|version| version.text_at(&["name"]) == name)?;
        Some(CustomKind {
            schema: OpenApiSchema(version.at(&["schema", "openAPIV3Schema"])?),
            has_status_subresource: version.at(&["subresources", "status"]).is_some_and(|status| !status.is_null()),
            is_json_schema: false,
            may_be_outdated: false,
        })
    }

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

impl<'a> OpenApiSchema<'a> {
    pub(crate) fn properties(self) -> impl Iterator<Item = (&'a str, OpenApiSchema<'a>)> {
        let entries = self.0.get("properties").map_or([].as_slice(), Node::entries);
        entries.iter().map(|entry| (entry.key.text.as_str(), OpenApiSchema(&entry.value)))
    }

    /// The schema of the value under `key`.
    pub(crate) fn child(self, key: &str) -> Option<OpenApiSchema<'a>> {
        let others = || self.0.get("additionalProperties").filter(|others| others.as_map().is_some());
        self.0.at(&["properties", key]).or_else(others).map(OpenApiSchema)
    }

    pub(crate) fn item(self) -> Option<OpenApiSchema<'a>> {
        self.0.get("items").map(OpenApiSchema)
    }

    /// The part of this document that a `$ref` such as `#/definitions/spec` names.
    pub(crate) fn resolve(self, reference: &str) -> Option<OpenApiSchema<'a>> {
        let mut parts = reference.strip_prefix('#')?.split('/');
        parts.next().filter(|anchor| anchor.is_empty())?;
        let step = |node: &'a Node, part: &str| {
            node.get(&part.replace("~1", "/").replace("~0", "~"))
                .or_else(|| node.items().get(part.parse::<usize>().ok()?))
        };
        parts.try_fold(self.0, step).map(OpenApiSchema)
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
