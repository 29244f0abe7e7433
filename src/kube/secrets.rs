//! Where objects keep secret values, and trees without them.

mod releases;

use std::borrow::Cow;

pub(crate) use releases::{learn_chart_values, learn_values_file};

use crate::diagnostic::secrets::{Finder, Secrets};
use crate::diagnostic::source_line::mask_manifests;
use crate::kube::Object;
use crate::yaml::{Key, Node, Style, Tag, Value};

const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// Notes the values of an object, if it is a Secret, and its credentials if it defines a release.
pub(crate) fn learn(object: &Node, secrets: &Secrets) {
    if Object(object).kind() != "Secret" {
        return releases::learn_release(object, secrets);
    }
    for (section, is_base64) in [("data", true), ("stringData", false)] {
        for entry in object.get(section).map_or(&[][..], Node::entries) {
            entry.value.as_scalar().into_iter().for_each(|text| secrets.add(&entry.key.text, text, is_base64));
        }
    }
}

/// Notes a value that has been taken from a Secret, to be put somewhere else.
pub(crate) fn learn_copied(value: &Node, secrets: &Secrets) {
    secrets.add_credential(value.text());
    value.items().iter().chain(value.entries().iter().map(|it| &it.value)).for_each(|it| learn_copied(it, secrets));
}

/// Notes each value of a tree that a Secret holds as text.
pub(crate) fn learn_values(values: &Node, secrets: &Secrets) {
    for (key, value) in
        values.items().iter().map(|it| ("", it)).chain(values.entries().iter().map(|it| (&*it.key.text, &it.value)))
    {
        value.as_scalar().map_or_else(|| learn_values(value, secrets), |text| secrets.add_copy(key, text));
    }
}

/// A tree without known secrets, in values or keys, and without the values of Secrets that it holds as text.
pub(crate) fn without_copies(node: &Node, finder: &Finder, mask: &str) -> Node {
    let text = |text: &str| mask_manifests(&finder.mask_value(text, mask), false, mask).into_owned();
    match &node.value {
        Value::Scalar(real) => match text(real) {
            shown if shown == *real => node.clone(),
            shown => Node::scalar(shown, Tag::Str, Style::Double, node.span),
        },
        Value::List(_) => map_children(node, &|_, item| without_copies(item, finder, mask)),
        Value::Map(map) => {
            let entries = map.entries().iter().enumerate().map(|(index, entry)| {
                let key = match finder.mask_text(&entry.key.text, mask) {
                    Cow::Borrowed(_) => entry.key.clone(),
                    // Keys have to stay apart.
                    Cow::Owned(shown) => Key::quoted(format!("{shown} {index}"), entry.key.span),
                };
                (key, without_copies(&entry.value, finder, mask))
            });
            Node::map(entries.collect(), node.span).with_style(node.style)
        }
    }
}

/// The same shape of tree, with `mask` for each value of a Secret, even of one that another resource holds.
pub(crate) fn masked(node: &Node, mask: &str) -> Node {
    let is_secret = Object(node).kind() == "Secret";
    let patches_secret = node.text_at(&["target", "kind"]) == "Secret";
    map_children(node, &|key, child| match key {
        "patch" if patches_secret => match child.as_scalar() {
            Some(text) => Node::scalar(mask_manifests(text, true, mask), Tag::Str, Style::Double, child.span),
            None => map_children(child, &|_, operation| {
                map_children(operation, &|key, it| if key == "value" { hidden(it, mask) } else { it.clone() })
            }),
        },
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
