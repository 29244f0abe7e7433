//! The lists of a custom resource whose items have to differ.

use foldhash::HashMap;

use crate::checks::faults::{Faults, invalid};
use crate::checks::read::is_placeholder;
use crate::diagnostic::{Diagnostic, suggest};
use crate::kube::crds::OpenApiSchema;
use crate::yaml::{Node, json};

pub(super) fn check_distinct(list: &Node, schema: OpenApiSchema, faults: &mut Faults) {
    let keys = match schema.text("x-kubernetes-list-type") {
        _ if list.items().len() < 2 => return,
        "map" => schema.list("x-kubernetes-list-map-keys"),
        list_type if list_type == "set" || schema.has("uniqueItems") => &[],
        _ => return,
    };
    let mut firsts: HashMap<Vec<Option<String>>, &Node> = HashMap::default();
    for item in list.items() {
        let parts = identifying_parts(item, keys);
        let Some(&place) = parts.iter().flatten().next() else { continue };
        if parts.iter().flatten().any(|part| is_placeholder(part.text())) {
            continue;
        }
        let identity = parts.iter().map(|part| json::compact((*part)?).ok()).collect();
        let first = *firsts.entry(identity).or_insert(place);
        if !std::ptr::eq(first, place) {
            faults.add(place, repeated(place, first, keys));
        }
    }
}

/// The value under each key, or in a set the item itself.
fn identifying_parts<'a>(item: &'a Node, keys: &[Node]) -> Vec<Option<&'a Node>> {
    if keys.is_empty() {
        return vec![Some(item)];
    }
    keys.iter().map(|key| item.get(key.text())).collect()
}

fn repeated(place: &Node, first: &Node, keys: &[Node]) -> Diagnostic {
    let finding = invalid("is the same as in an earlier item").at(place.span).related(first.span, "the earlier one");
    if keys.is_empty() {
        return finding;
    }
    finding.note(format_args!("items differ by {}", suggest::list(keys.iter().map(Node::text), 5)))
}
