//! Respelling a built-in object by the Go types of its fields. A value of the wrong type is left for validation.

mod defaults;

use super::{ApplyProblem, Normalization};
use crate::kube::base64;
use crate::kube::printed::{self, as_str, from_json, is_unset, present};
use crate::kube::quantity;
use crate::kube::types::{FieldType, Struct, StructField};
use crate::yaml::{Key, Node};

pub(super) fn structure(node: &mut Node, structure: &Struct, atomic: bool, pass: &mut Normalization) {
    if structure.family() == ("core", "Secret") {
        encode_string_data(node, pass);
    }
    let is_aggregated = present(node, "aggregationRule").is_some();
    let Some(map) = node.as_map_mut() else { return };
    map.retain(|entry| {
        let Some(field) = structure.field(&entry.key.text) else { return true };
        value(&mut entry.value, &field.ty, atomic || is_atomic_list(field), pass);
        if !is_unset(&entry.value, field) {
            return true;
        }
        // An empty value stays only if the server returns that very value.
        let is_returned = match defaults::of(field, atomic, pass) {
            Some(default) if atomic || !entry.value.is_null() => {
                from_json(default, entry.key.span).same_content(&entry.value)
            }
            _ => field.always_returned && entry.value.as_scalar().is_some() && !entry.value.is_null(),
        };
        if is_returned {
            return true;
        }
        let problem = problem(structure, field, &entry.value, is_aggregated);
        let is_servers = field.name == "creationTimestamp"
            || matches!(problem, Some(ApplyProblem::WipesCaBundle | ApplyProblem::WipesAggregatedRules));
        let may_clear = !atomic && !is_servers;
        pass.not_returned(&entry.key, problem, may_clear);
        may_clear
    });
    if atomic {
        fill_from_table(node, structure, pass);
    }
    defaults::fill_dependent(node, structure, pass);
}

/// An atomic list is compared whole, so each struct in it needs all its defaults.
fn fill_from_table(node: &mut Node, structure: &Struct, pass: &mut Normalization) {
    for field in &structure.fields {
        if !field.required
            && node.get(field.name).is_none()
            && let Some(default) = defaults::of(field, true, pass)
        {
            let mut default = from_json(default, node.span);
            value(&mut default, &field.ty, true, &mut Normalization::default());
            defaults::set(node, field.name, default, pass);
        }
    }
}

fn is_atomic_list(field: &StructField) -> bool {
    matches!(field.ty, FieldType::List(_)) && field.merge_key.is_none()
}

fn value(node: &mut Node, ty: &FieldType, atomic: bool, pass: &mut Normalization) {
    match ty {
        FieldType::Struct(id) | FieldType::StructOrOther(id) => structure(node, id.get(), atomic, pass),
        FieldType::List(item) => {
            node.as_list_mut().into_iter().flatten().for_each(|node| value(node, item, atomic, pass))
        }
        FieldType::Map(inner) => {
            let Some(map) = node.as_map_mut() else { return };
            map.retain(|entry| {
                if entry.value.is_null() {
                    pass.not_returned(&entry.key, None, !atomic);
                }
                value(&mut entry.value, inner, atomic, pass);
                !(atomic && entry.value.is_null())
            });
        }
        FieldType::Quantity { milli } => {
            let returned = printed::as_quantity_text(node).and_then(|text| quantity::as_returned(&text, *milli));
            if let Some(returned) = returned.filter(|returned| as_str(node) != Some(returned)) {
                pass.add(node.span, format!("the server returns this as the string `{returned}`"));
                *node = printed::string(returned, node.span);
            }
        }
        FieldType::Bytes => {
            let returned = as_str(node).and_then(base64::decode).map(|bytes| base64::encode(&bytes));
            if let Some(returned) = returned.filter(|returned| returned != node.text()) {
                pass.add(node.span, "the server returns this base64 encoded afresh, on one line".to_owned());
                *node = printed::string(returned, node.span);
            }
        }
        _ => {}
    }
}

fn problem(structure: &Struct, field: &StructField, value: &Node, is_aggregated: bool) -> Option<ApplyProblem> {
    match (structure.family(), field.name) {
        (_, "caBundle") => Some(ApplyProblem::WipesCaBundle),
        (("rbac", "ClusterRole"), "rules") if is_aggregated => Some(ApplyProblem::WipesAggregatedRules),
        ((_, "NetworkPolicySpec"), "ingress" | "egress") if !value.is_null() => Some(ApplyProblem::WritesEveryTime),
        _ => None,
    }
}

/// The server moves `stringData` into `data`, where it wins a clash.
fn encode_string_data(secret: &mut Node, pass: &mut Normalization) {
    let Some(entry) = secret.as_map().and_then(|map| map.entry("stringData")).cloned() else { return };
    let texts = entry.value.entries().iter().filter(|entry| !entry.value.is_null());
    if entry.value.entries().is_empty() || texts.clone().any(|entry| as_str(&entry.value).is_none()) {
        return;
    }
    let Some(data) = secret.ensure_map("data") else { return };
    for text in texts {
        let encoded = printed::string(base64::encode(text.value.text().as_bytes()), text.value.span);
        data.insert(Key::clone(&text.key), encoded);
    }
    // Nulls alone leave a `data` that nobody wrote.
    let drops_data = data.is_empty();
    if let Some(map) = secret.as_map_mut() {
        map.retain(|entry| entry.key.text != "stringData" && !(drops_data && entry.key.text == "data"));
    }
    pass.add(entry.key.span, "the server returns this as `data`, and never prunes a key removed from it".to_owned());
}
