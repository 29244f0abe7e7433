//! Small reads and writes of objects in their printed form.

use crate::diagnostic::source::Span;
use crate::kube::printed::{present, string};
use crate::yaml::{Entry, Key, Node};

pub(super) fn items<'a>(node: &'a Node, path: &[&str]) -> &'a [Node] {
    node.at(path).map_or(&[], Node::items)
}

pub(super) fn entries<'a>(node: &'a Node, path: &[&str]) -> &'a [Entry] {
    node.at(path).map_or(&[], Node::entries)
}

pub(super) fn texts(node: &Node, path: &[&str]) -> Vec<String> {
    items(node, path).iter().map(|item| item.text().to_owned()).collect()
}

pub(super) fn lists(node: &Node, key: &str, word: &str) -> bool {
    items(node, &[key]).iter().any(|item| item.text() == word)
}

pub(super) fn items_mut<'a>(node: &'a mut Node, key: &str) -> &'a mut [Node] {
    node.get_mut(key).and_then(Node::as_list_mut).map_or(&mut [], Vec::as_mut_slice)
}

pub(super) fn map_of<'k>(span: Span, fields: impl IntoIterator<Item = (&'k str, Node)>) -> Node {
    Node::map(fields.into_iter().map(|(key, value)| (Key::quoted(key, span), value)).collect(), span)
}

/// A string that no manifest has written.
pub(super) fn unwritten(text: &str) -> Node {
    string(text, Span::NONE)
}

/// Sets a field, and makes the maps on the way to it.
pub(super) fn set(node: &mut Node, path: &[&str], value: Node) {
    match path {
        [] => *node = value,
        [key] => {
            if let Some(map) = node.as_map_mut() {
                map.insert(Key::quoted(*key, value.span), value);
            }
        }
        [key, rest @ ..] => {
            node.ensure_map(key);
            if let Some(inner) = node.get_mut(key) {
                set(inner, rest, value);
            }
        }
    }
}

pub(super) fn set_if_missing(node: &mut Node, path: &[&str], value: Node) {
    if node.at(path).is_none_or(Node::is_null) {
        set(node, path, value);
    }
}

pub(super) fn append(node: &mut Node, key: &str, item: Node) {
    if present(node, key).is_none() {
        set(node, &[key], Node::list(Vec::new(), item.span));
    }
    if let Some(list) = node.get_mut(key).and_then(Node::as_list_mut) {
        list.push(item);
    }
}

/// Calls `visit` with every key and every scalar's text.
pub(super) fn each_text(node: &Node, visit: &mut impl FnMut(&str)) {
    visit(node.text());
    for item in node.items() {
        each_text(item, visit);
    }
    for entry in node.entries() {
        visit(&entry.key.text);
        each_text(&entry.value, visit);
    }
}
