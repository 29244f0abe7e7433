//! Masking the values of Secrets in a tree.

use crate::yaml::{Node, Style, Tag, Value};

const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// The same shape of tree, with `mask` for each value of a Secret, even of one that another resource holds.
pub(crate) fn masked(node: &Node, mask: &str) -> Node {
    let is_secret = node.text_at(&["kind"]) == "Secret";
    map_children(node, &|key, child| match key {
        "apiVersion" | "kind" | "type" | "immutable" | "name" | "namespace" if is_secret => child.clone(),
        "metadata" if is_secret => map_children(child, &|_, field| {
            map_children(field, &|key, value| if key == LAST_APPLIED { hidden(value, mask) } else { value.clone() })
        }),
        // A misspelt `stringData` is no less secret. A mere reference to a Secret has no `metadata`.
        _ if is_secret && (matches!(key, "data" | "stringData") || node.get("metadata").is_some()) => {
            hidden(child, mask)
        }
        _ => masked(child, mask),
    })
}

fn hidden(node: &Node, mask: &str) -> Node {
    match node.value {
        Value::Scalar(_) => Node::scalar(mask, Tag::Str, Style::Double, node.span),
        _ => map_children(node, &|_, child| hidden(child, mask)),
    }
}

/// An item of a list has the key "".
fn map_children(node: &Node, change: &dyn Fn(&str, &Node) -> Node) -> Node {
    let changed = match &node.value {
        Value::Scalar(_) => return node.clone(),
        Value::List(items) => Node::list(items.iter().map(|item| change("", item)).collect(), node.span),
        Value::Map(map) => {
            let entries = map.entries().iter().map(|entry| (entry.key.clone(), change(&entry.key.text, &entry.value)));
            Node::map(entries.collect(), node.span)
        }
    };
    changed.with_style(node.style)
}
