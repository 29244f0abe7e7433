//! Reading the fields of a finished object, some of whose values may be filled in only later.

pub(super) use crate::kube::printed::is_placeholder;
use crate::kube::printed::{as_quantity_text, as_str, present};
use crate::kube::quantity;
use crate::yaml::{Entry, Node, Tag};

/// A string that is no placeholder.
pub(super) fn known(node: &Node) -> Option<&str> {
    as_str(node).filter(|text| !is_placeholder(text))
}

/// The string under `key`: empty if there is none, and `None` if it cannot be known.
pub(super) fn text<'a>(node: &'a Node, key: &str) -> Option<&'a str> {
    present(node, key).map_or(Some(""), known)
}

/// The same, with `default` for the empty string.
pub(super) fn text_or<'a>(node: &'a Node, key: &str, default: &'a str) -> Option<&'a str> {
    text(node, key).map(|text| if text.is_empty() { default } else { text })
}

/// The string under `key` with its node, if it is known and not empty.
pub(super) fn word<'a>(node: &'a Node, key: &str) -> Option<(&'a Node, &'a str)> {
    let value = node.get(key)?;
    Some((value, known(value).filter(|text| !text.is_empty())?))
}

pub(super) fn integer(node: &Node) -> Option<i64> {
    if node.tag == Tag::Int { node.text().parse().ok() } else { None }
}

/// The integer under `key`, or `default` if there is none. `None` if it cannot be known.
pub(super) fn integer_or(node: &Node, key: &str, default: i64) -> Option<i64> {
    present(node, key).map_or(Some(default), integer)
}

/// A quantity in billionths.
pub(super) fn amount(node: &Node) -> Option<i128> {
    quantity::nanos(&as_quantity_text(node)?)
}

pub(super) fn items<'a>(node: &'a Node, key: &str) -> &'a [Node] {
    node.get(key).map_or(&[], Node::items)
}

/// The entries of the map under `key`, less the nulls that apply drops.
pub(super) fn entries<'a>(node: &'a Node, key: &str) -> impl Iterator<Item = &'a Entry> + Clone + use<'a> {
    node.get(key).map_or([].as_slice(), Node::entries).iter().filter(|entry| !entry.value.is_null())
}
