//! The lists of a custom resource whose items have to differ.

use foldhash::HashMap;

use crate::checks::faults::{Faults, invalid};
use crate::checks::read::is_placeholder;
use crate::diagnostic::suggest;
use crate::kube::crds::Schema;
use crate::yaml::{Node, json};

pub(super) fn check_distinct(list: &Node, schema: Schema, faults: &mut Faults) {
    let keys = match schema.text("x-kubernetes-list-type") {
        _ if list.items().len() < 2 => return,
        "map" => schema.list("x-kubernetes-list-map-keys"),
        list_type if list_type == "set" || schema.has("uniqueItems") => &[],
        _ => return,
    };
    let mut firsts: HashMap<Vec<Option<String>>, &Node> = HashMap::default();
    for item in list.items() {
        let parts: Vec<Option<&Node>> =
            if keys.is_empty() { vec![Some(item)] } else { keys.iter().map(|key| item.get(key.text())).collect() };
        let identity: Vec<_> = parts.iter().map(|part| part.and_then(|part| json::compact(part).ok())).collect();
        let is_unknown = parts.iter().flatten().any(|part| is_placeholder(part.text()));
        let Some(place) = parts.into_iter().flatten().next().filter(|_| !is_unknown) else { continue };
        let first = *firsts.entry(identity).or_insert(place);
        if !std::ptr::eq(first, place) {
            let finding =
                invalid("is the same as in an earlier item").at(place.span).related(first.span, "the earlier one");
            let keys = suggest::list(keys.iter().map(Node::text), 5);
            faults.add(
                place,
                if keys.is_empty() { finding } else { finding.note(format_args!("items differ by {keys}")) },
            );
        }
    }
}
