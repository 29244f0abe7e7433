//! Small operations on the trees of definitions and values.

use serde::de::DeserializeOwned;

use crate::diagnostic::Result;
use crate::diagnostic::source::{SourceName, Sources, Span};
use crate::kube::printed::{as_written, string};
use crate::yaml::de::{self, Rules};
use crate::yaml::{Key, Node, Value, parse_config};

/// The `spec` of a definition. The server has dropped the fields that it does not know.
pub(super) fn spec<T: DeserializeOwned + Default>(object: &Node) -> Result<T> {
    object.get("spec").filter(|spec| !spec.is_null()).map_or_else(|| Ok(T::default()), typed)
}

pub(super) fn typed<T: DeserializeOwned>(node: &Node) -> Result<T> {
    de::from_node(node, Rules::Lenient, &mut Vec::new())
}

pub(super) fn items_at<'a>(node: &'a Node, path: &[&str]) -> &'a [Node] {
    node.at(path).map_or(&[], Node::items)
}

pub(super) fn map_of<'a>(fields: impl IntoIterator<Item = (&'a str, Node)>, span: Span) -> Node {
    Node::map(fields.into_iter().map(|(key, value)| (Key::quoted(key, span), value)).collect(), span)
}

/// The first document of a text, as a controller reads it.
pub(super) fn parse(name: SourceName, text: String, sources: &Sources) -> Result<Node> {
    as_written(&parse_config(&*sources.add(name, text)?, &mut Vec::new())?)
}

/// What a `null` in the upper tree does.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Null {
    Stays,
    Deletes,
    IsIgnored,
}

/// Maps merge, and anything else replaces what was there.
pub(super) fn lay_over(lower: &mut Node, upper: &Node, null: Null) {
    let Some(entries) = upper.as_map() else { return *lower = upper.clone() };
    if lower.as_map().is_none() {
        *lower = Node::empty_map(upper.span);
    }
    let Some(map) = lower.as_map_mut() else { return };
    for entry in entries.entries() {
        match null {
            Null::Deletes if entry.value.is_null() => drop(map.remove(&entry.key.text)),
            Null::IsIgnored if entry.value.is_null() => {}
            _ => {
                let place = map.get_or_insert_with(|| entry.key.clone(), &entry.key.text, Node::default);
                lay_over(place, &entry.value, null);
            }
        }
    }
}

/// Gives `span` to all that has no place yet.
pub(super) fn placed(node: &Node, span: Span) -> Node {
    let value = match &node.value {
        Value::Scalar(_) => node.clone(),
        Value::List(items) => Node::list(items.iter().map(|item| placed(item, span)).collect(), span),
        Value::Map(map) => {
            let entries = map.entries().iter().map(|entry| {
                let mut key = entry.key.clone();
                key.span = key.span.or(span);
                (key, placed(&entry.value, span))
            });
            Node::map(entries.collect(), span)
        }
    };
    Node { value: value.value, span: node.span.or(span), ..node.clone() }
}

/// The same tree, with each string that `change` has another for replaced.
pub(super) fn with_strings(node: &Node, change: &impl Fn(&str) -> Option<String>) -> Node {
    match &node.value {
        Value::Scalar(text) => change(text).map_or_else(|| node.clone(), |text| string(text, node.span)),
        Value::List(items) => Node::list(items.iter().map(|item| with_strings(item, change)).collect(), node.span),
        Value::Map(map) => {
            let entries = map.entries().iter().map(|entry| (entry.key.clone(), with_strings(&entry.value, change)));
            Node::map(entries.collect(), node.span)
        }
    }
}

/// Whether any key or scalar passes the test.
pub(super) fn has_text(node: &Node, test: &mut impl FnMut(&str) -> bool) -> bool {
    test(node.text())
        || node.items().iter().any(|item| has_text(item, test))
        || node.entries().iter().any(|entry| test(&entry.key.text) || has_text(&entry.value, test))
}

pub(super) fn without_places(node: &Node) -> Node {
    match &node.value {
        Value::Scalar(_) => Node { span: Span::NONE, ..node.clone() },
        Value::List(items) => Node::list(items.iter().map(without_places).collect(), Span::NONE),
        Value::Map(map) => {
            map_of(map.entries().iter().map(|it| (&*it.key.text, without_places(&it.value))), Span::NONE)
        }
    }
}
