//! The way from the top of a document to one of its fields.

use smol_str::SmolStr;

use crate::diagnostic::source::Span;
use crate::yaml::{Key, Node};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Turn {
    Key(SmolStr),
    Item(usize),
}

pub(super) type Route = Vec<Turn>;

impl Turn {
    /// Empty for an item.
    pub(super) fn key(&self) -> &str {
        match self {
            Turn::Key(key) => key,
            Turn::Item(_) => "",
        }
    }

    pub(super) fn take<'a>(&self, node: &'a Node) -> Option<&'a Node> {
        match self {
            Turn::Key(key) => node.get(key),
            Turn::Item(index) => node.items().get(*index),
        }
    }
}

pub(super) fn follow<'a>(node: &'a Node, route: &[Turn]) -> Option<&'a Node> {
    route.iter().try_fold(node, |node, turn| turn.take(node))
}

/// The keys of a route, without its items.
pub(super) fn keys(route: &[Turn]) -> Vec<&str> {
    route.iter().map(Turn::key).filter(|key| !key.is_empty()).collect()
}

/// Visits each node below `top`, with its route and the span of its key.
pub(super) fn walk<'a>(top: &'a Node, visit: &mut dyn FnMut(&[Turn], Span, &'a Node)) {
    walk_from(top, &mut Route::new(), visit);
}

fn walk_from<'a>(node: &'a Node, route: &mut Route, visit: &mut dyn FnMut(&[Turn], Span, &'a Node)) {
    let entries = node.entries().iter().map(|entry| (Turn::Key(entry.key.text.clone()), entry.key.span, &entry.value));
    let items = node.items().iter().enumerate().map(|(index, item)| (Turn::Item(index), Span::NONE, item));
    for (turn, key, child) in entries.chain(items) {
        route.push(turn);
        visit(route, key, child);
        walk_from(child, route, visit);
        route.pop();
    }
}

/// A document that has nothing but `leaf`, at the end of a route.
pub(super) fn around(route: &[Turn], leaf: Node) -> Node {
    let mut node = leaf;
    for turn in route.iter().rev() {
        node = match turn {
            Turn::Key(key) => Node::map([(Key::new(key.clone(), Span::NONE), node)].into_iter().collect(), Span::NONE),
            Turn::Item(_) => Node::list(vec![node], Span::NONE),
        };
    }
    node
}

/// A route through an earlier state of an object, as `explain` takes it for a later one. Patches move list items.
pub(super) fn as_field_path(route: &[Turn], earlier: &Node, later: &Node) -> Vec<String> {
    let mut path = Vec::new();
    let mut then = Some(earlier);
    let mut now = Some(later);
    for turn in route {
        then = then.and_then(|node| turn.take(node));
        let Turn::Item(index) = turn else {
            now = now.and_then(|node| turn.take(node));
            path.push(turn.key().to_owned());
            continue;
        };
        let items = now.map_or(&[][..], Node::items);
        let name = then.map_or("", |item| item.text_at(&["name"]));
        let is_in_same_place = |item: &Node| then.is_some_and(|old| old.span == item.span);
        let has_same_name = |item: &Node| !name.is_empty() && item.text_at(&["name"]) == name;
        let position = Some(*index).filter(|&index| items.get(index).is_some_and(is_in_same_place));
        let position = position.or_else(|| items.iter().position(is_in_same_place));
        let position = position.or_else(|| items.iter().position(has_same_name));
        if position.is_none() && !name.is_empty() {
            now = None;
            path.push(format!("[name={name}]"));
        } else {
            now = items.get(position.unwrap_or(*index));
            path.push(position.unwrap_or(*index).to_string());
        }
    }
    path
}
