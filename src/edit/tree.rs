//! Reading and changing a kustomization's fields, whose names match in any letter case.
//!
//! What stays keeps its span, by which `yaml::splice` knows it.

use crate::diagnostic::source::Span;
use crate::yaml::{Key, Node, Style, Value, splice};

pub(crate) fn string(text: &str) -> Node {
    Node::string(text, Span::NONE)
}

pub(crate) fn yes() -> Node {
    Node::plain("true", Span::NONE)
}

/// A map of the texts that are not empty.
pub(crate) fn texts<'a>(fields: impl IntoIterator<Item = (&'a str, &'a str)>) -> Node {
    let mut map = Node::empty_map(Span::NONE);
    fields.into_iter().for_each(|(name, text)| set_text(&mut map, name, text));
    map
}

/// Of several keys with one name the last counts.
fn position(map: &Node, name: &str) -> Option<usize> {
    map.entries().iter().rposition(|entry| entry.key.text.eq_ignore_ascii_case(name))
}

pub(crate) fn field<'a>(map: &'a Node, name: &str) -> Option<&'a Node> {
    position(map, name).map(|at| &map.entries()[at].value).filter(|value| !value.is_null())
}

pub(crate) fn text<'a>(map: &'a Node, name: &str) -> &'a str {
    field(map, name).map_or("", Node::text)
}

pub(crate) fn items<'a>(map: &'a Node, name: &str) -> &'a [Node] {
    field(map, name).map_or(&[], Node::items)
}

pub(crate) fn is_on(map: &Node, name: &str) -> bool {
    crate::yaml::scalar::resolve_v11(text(map, name)) == crate::yaml::scalar::Resolved::Bool(true)
}

/// Changes a map's entries. Anything else counts as an empty map.
pub(crate) fn with_entries(map: &mut Node, change: impl FnOnce(&mut Vec<(Key, Node)>)) {
    let mut entries = map.entries().iter().map(|entry| (entry.key.clone(), entry.value.clone())).collect();
    change(&mut entries);
    *map = Node::map(entries.into_iter().collect(), map.span).with_style(style_to_keep(map));
}

/// `[]` and `{}` grow into block form.
fn style_to_keep(collection: &Node) -> Style {
    if collection.is_null_or_empty() { Style::Plain } else { collection.style }
}

pub(crate) fn set(map: &mut Node, name: &str, value: Node) {
    let at = position(map, name);
    with_entries(map, |entries| match at {
        Some(at) => entries[at].1 = value,
        None => entries.push((Key::new(name, Span::NONE), value)),
    });
}

/// An empty text removes the field.
pub(crate) fn set_text(map: &mut Node, name: &str, text: &str) {
    match text {
        "" if self::text(map, name).is_empty() => {}
        "" => remove(map, name),
        _ => set(map, name, string(text)),
    }
}

/// Changes a list's item in its place.
pub(crate) fn replace_text(item: &mut Node, text: &str) {
    if item.text() != text {
        *item = Node::string(text, item.span);
    }
}

pub(crate) fn remove(map: &mut Node, name: &str) {
    if position(map, name).is_some() {
        with_entries(map, |entries| entries.retain(|(key, _)| !key.text.eq_ignore_ascii_case(name)));
    }
}

/// Gives a field another name, in its place.
pub(crate) fn rename(map: &mut Node, old: &str, new: &str) {
    if position(map, old).is_none() {
        return;
    }
    remove(map, new);
    let at = position(map, old);
    with_entries(map, |entries| at.into_iter().for_each(|at| entries[at].0.rename(new)));
    remove(map, old);
}

/// Changes a field, which is null if it is missing. One that is left with nothing goes, unless it is the only one.
pub(crate) fn with_field<T>(map: &mut Node, name: &str, change: impl FnOnce(&mut Node) -> T) -> T {
    let old = field(map, name).cloned().unwrap_or_default();
    let mut new = old.clone();
    let outcome = change(&mut new);
    if splice::same(&old, &new) || (old.is_null_or_empty() && new.is_null_or_empty()) {
    } else if new.is_null_or_empty() && map.entries().len() > 1 {
        remove(map, name);
    } else {
        set(map, name, new);
    }
    outcome
}

pub(crate) fn with_list<T>(map: &mut Node, name: &str, change: impl FnOnce(&mut Vec<Node>) -> T) -> T {
    with_field(map, name, |list| {
        let mut items = list.items().to_vec();
        let outcome = change(&mut items);
        *list = Node::list(items, list.span).with_style(style_to_keep(list));
        outcome
    })
}

/// Moves a field's items to the end of another field.
pub(crate) fn merge_lists(map: &mut Node, from: &str, to: &str) {
    let moved = items(map, from).to_vec();
    if field(map, to).is_none() && matches!(field(map, from), Some(Node { value: Value::List(_), .. })) {
        rename(map, from, to);
    } else {
        with_list(map, to, |list| list.extend(moved));
        remove(map, from);
    }
}
