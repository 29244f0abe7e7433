//! Checking a custom resource against the structure that its CRD declares.

use super::{Path, Validator, is_placeholder};
use crate::diagnostic::suggest;
use crate::kube::crds::{CustomKind, Schema};
use crate::kube::printed::present;
use crate::yaml::{Node, Tag};

const OBJECT_FIELDS: [&str; 3] = ["apiVersion", "kind", "metadata"];

impl Validator<'_> {
    pub(super) fn custom_resource(&mut self, kind: &CustomKind) {
        let mut resource = self.resource.clone();
        if let Some(map) = resource.as_map_mut().filter(|_| kind.has_status_subresource) {
            map.remove("status");
        }
        self.custom_map(&resource, kind.schema, true, Path::Root);
    }

    fn custom_map(&mut self, node: &Node, schema: Schema, is_object: bool, path: Path) {
        let takes_any = schema.has("x-kubernetes-preserve-unknown-fields") || schema.has("additionalProperties");
        for entry in node.entries().iter().filter(|entry| !entry.value.is_null()) {
            let (name, path) = (entry.key.text.as_str(), Path::Key(&path, &entry.key.text));
            match schema.child(name) {
                _ if is_object && OBJECT_FIELDS.contains(&name) => {}
                Some(child) => self.custom_value(&entry.value, child, path),
                None if takes_any => {}
                None => self.unknown_field(&entry.key, path, schema.properties().map(|(name, _)| name)),
            }
        }
        for name in schema.list("required").iter().map(Node::text) {
            if present(node, name).is_none() && schema.child(name).and_then(Schema::default).is_none() {
                self.missing_field(node.span, Path::Key(&path, name));
            }
        }
    }

    fn custom_value(&mut self, node: &Node, schema: Schema, path: Path) {
        if node.is_null() || is_placeholder(node.text()) {
            return;
        }
        let (fits, wanted) = match schema.text("type") {
            _ if schema.has("x-kubernetes-int-or-string") => {
                (matches!(node.tag, Tag::Int | Tag::Str), "an integer or a string")
            }
            "object" => (node.as_map().is_some(), "a map"),
            "array" => (node.as_list().is_some(), "a list"),
            "string" => (node.tag == Tag::Str, "a string"),
            "boolean" => (node.tag == Tag::Bool, "a boolean"),
            "integer" => (node.tag == Tag::Int, "an integer"),
            "number" => (matches!(node.tag, Tag::Int | Tag::Float), "a number"),
            _ => (true, ""),
        };
        let choices = schema.list("enum");
        if !fits {
            self.wrong_type(node, path, wanted);
        } else if node.as_map().is_some() {
            self.custom_map(node, schema, schema.has("x-kubernetes-embedded-resource"), path);
        } else if let (Some(items), Some(item_schema)) = (node.as_list(), schema.item()) {
            items
                .iter()
                .enumerate()
                .for_each(|(index, item)| self.custom_value(item, item_schema, Path::Index(&path, index)));
        } else if !choices.is_empty() && !choices.iter().any(|choice| choice.same_content(node)) {
            let hint = format!("use one of {}", suggest::list(choices.iter().map(Node::text), 12));
            self.invalid_value(node, path, "a value that its CRD allows", hint);
        }
    }
}
