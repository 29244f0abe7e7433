//! Schemas that users write: an OpenAPI v2 document, or JSON in a comment beside a list.

use foldhash::HashMap;
use smol_str::SmolStr;

use super::Shape;
use crate::diagnostic::source::{SourceName, Sources};
use crate::yaml::{self, Key, Node};

const KIND_EXTENSION: &str = "x-kubernetes-group-version-kind";

#[derive(Debug, Default)]
pub(crate) struct OpenApi {
    /// By definition name, and by `apiVersion/Kind`.
    shapes: HashMap<String, Shape>,
    namespaced: HashMap<String, bool>,
}

impl OpenApi {
    pub(crate) fn new(document: &Node) -> Self {
        let mut api = OpenApi::default();
        for definition in document.get("definitions").map_or(&[][..], Node::entries) {
            for kind in definition.value.get(KIND_EXTENSION).map_or(&[][..], Node::items) {
                let reference = Shape { reference: Some(definition.key.text.clone()), ..Shape::default() };
                api.shapes.insert(kind_name(kind), reference);
            }
            api.shapes.insert(definition.key.text.to_string(), shape(&definition.value));
        }
        for path in document.get("paths").map_or(&[][..], Node::entries) {
            if let Some(kind) = path.value.at(&["get", KIND_EXTENSION]) {
                *api.namespaced.entry(kind_name(kind)).or_default() |= path.key.text.contains("namespaces/{namespace}");
            }
        }
        api
    }

    pub(super) fn shape(&self, name: &str) -> Option<&Shape> {
        self.shapes.get(name)
    }

    pub(super) fn is_cluster_scoped(&self, api_version: &str, kind: &str) -> bool {
        self.namespaced.get(&format!("{api_version}/{kind}")) == Some(&false)
    }
}

fn kind_name(kind: &Node) -> String {
    let [group, version, kind] = ["group", "version", "kind"].map(|field| kind.text_at(&[field]));
    if group.is_empty() { format!("{version}/{kind}") } else { format!("{group}/{version}/{kind}") }
}

/// `x-kubernetes-list-type` alone does not make kustomize merge a list.
fn shape(schema: &Node) -> Shape {
    let nested = |field: &str| {
        schema.get(field).filter(|nested| nested.as_map().is_some()).map(|nested| Box::new(shape(nested)))
    };
    let merges = schema.text_at(&["x-kubernetes-patch-strategy"]).split(',').any(|strategy| strategy == "merge");
    let keys = match schema.get("x-kubernetes-list-map-keys") {
        Some(keys) => keys.items(),
        None => schema.get("x-kubernetes-patch-merge-key").map_or(&[][..], std::slice::from_ref),
    };
    let reference = schema.text_at(&["$ref"]);
    let properties = schema.get("properties").map_or(&[][..], Node::entries);
    Shape {
        reference: (!reference.is_empty()).then(|| SmolStr::new(reference.trim_start_matches("#/definitions/"))),
        fields: properties.iter().map(|property| (property.key.text.clone(), shape(&property.value))).collect(),
        other_fields: nested("additionalProperties"),
        items: nested("items").filter(|_| schema.text_at(&["type"]) == "array"),
        merge_keys: merges.then(|| keys.iter().map(|key| key.text().into()).collect()),
    }
}

/// The schema in the comment on a key's line or on the line above, as in `items: # {"type": "array", ...}`.
pub(crate) fn shape_from_comment(key: &Key, sources: &Sources) -> Option<Shape> {
    let (source, offset) = sources.find(key.span)?;
    let (before, after) = source.text.split_at(offset);
    let beside = after.split('\n').next()?.split_once('#').map(|(_, comment)| comment);
    let above = || before.rsplit('\n').nth(1)?.trim_start().strip_prefix('#');
    let comment = beside.or_else(above)?.trim_start_matches('#');
    serde_json::from_str::<serde::de::IgnoredAny>(comment).ok()?;
    let comment = sources.add(SourceName::Embedded(key.span), comment.to_owned()).ok()?;
    let schema = yaml::parse_config(&comment, &mut Vec::new()).ok()?;
    (!schema.entries().is_empty()).then(|| shape(&schema))
}
