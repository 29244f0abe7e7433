//! Writing out the defaults that kubectl would otherwise take for a difference.

use crate::apply::normalize::Normalization;
use crate::kube::printed::{self, from_json, present};
use crate::kube::types::{Struct, StructField};
use crate::yaml::{Key, Node};

/// What the server returns for a field that is left out, as JSON, where that matters.
pub(super) fn of(field: &StructField, atomic: bool, pass: &Normalization) -> Option<&'static str> {
    if atomic && pass.has_null_timestamps && field.name == "creationTimestamp" { Some("null") } else { field.default }
}

/// The defaults that depend on other fields, and so are not in the table.
pub(super) fn fill_dependent(node: &mut Node, structure: &Struct, pass: &mut Normalization) {
    match structure.family() {
        ("rbac", "Subject") if matches!(node.text_at(&["kind"]), "User" | "Group") => {
            set_text(node, "apiGroup", "rbac.authorization.k8s.io", pass);
        }
        ("core", "LimitRangeItem") if node.text_at(&["type"]) == "Container" => {
            for (from, to) in [("max", "default"), ("default", "defaultRequest"), ("min", "defaultRequest")] {
                copy_missing(node, from, to, pass);
            }
        }
        ("resource", _) if structure.field("count").is_some() && node.text_at(&["allocationMode"]) == "ExactCount" => {
            set(node, "count", Node::plain("1", node.span), pass);
        }
        // kubectl clears the keys of these two that the manifest lacks, so each has to have all that the server adds.
        ("core", "Volume") if node.entries().iter().all(|entry| entry.key.text == "name") => {
            set(node, "emptyDir", Node::empty_map(node.span), pass);
        }
        _ if structure.name == "apps/v1.DeploymentStrategy" && !node.entries().is_empty() => {
            set_text(node, "type", "RollingUpdate", pass);
            if node.text_at(&["type"]) == "RollingUpdate" {
                set(node, "rollingUpdate", from_json(r#"{"maxSurge":"25%","maxUnavailable":"25%"}"#, node.span), pass);
            }
        }
        _ => {}
    }
}

/// Adds a field, unless it is there.
pub(super) fn set(node: &mut Node, name: &str, value: Node, pass: &mut Normalization) {
    let span = node.span;
    if let Some(map) = node.as_map_mut().filter(|map| map.get(name).is_none()) {
        map.push(Key::quoted(name, span), value);
        pass.filled(span, name);
    }
}

fn set_text(node: &mut Node, name: &str, text: &str, pass: &mut Normalization) {
    set(node, name, printed::string(text, node.span), pass);
}

fn copy_missing(node: &mut Node, from: &str, to: &str, pass: &mut Normalization) {
    let Some(source) = present(node, from).cloned() else { return };
    for entry in source.entries() {
        if let Some(target) = node.ensure_map(to).filter(|target| target.get(&entry.key.text).is_none()) {
            target.push(entry.key.clone(), entry.value.clone());
            pass.add(entry.key.span, format!("the server copies this to `{to}`"));
        }
    }
}
