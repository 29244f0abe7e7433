//! The fields that a replacement's path selects. Here `*` is every item, and a condition is a regular expression.

use super::Step;
use crate::diagnostic::source::Span;
use crate::diagnostic::{Diagnostic, Result};
use crate::go::pattern::Search;
use crate::yaml::{Key, Node, Value, preserve};

/// What to do at the end of a path, and where it runs into text.
pub(crate) trait Visitor {
    /// An empty node of the kind to make where the field is missing, if missing fields are to be made.
    fn blank(&self) -> Option<Node>;
    fn field(&mut self, target: &mut Node) -> Result<()>;
    /// The path goes on inside this scalar. Returns the number of fields that it selects there.
    fn inside_text(&mut self, scalar: &Node, rest: &[String]) -> Result<usize>;
}

/// Visits every selected field, and counts them.
pub(crate) fn visit(node: &mut Node, path: &[String], visitor: &mut impl Visitor) -> Result<usize> {
    let Some((part, rest)) = path.split_first() else {
        return visitor.field(node).map(|()| 1);
    };
    let step = Step::parse(part)?;
    if node.is_null() {
        return Ok(0);
    }
    match step {
        Step::Field(key) => {
            let Some(map) = node.as_map_mut() else { return Ok(0) };
            if map.get(key).is_none()
                && let Some(blank) = blank_for(rest, visitor)
            {
                map.push(Key::new(key, blank.span), blank);
            }
            match map.get_mut(key) {
                Some(child) if child.as_scalar().is_some() && !rest.is_empty() => visitor.inside_text(child, rest),
                Some(child) => visit(child, rest, visitor),
                None => Ok(0),
            }
        }
        Step::Index(index) => {
            let Some(items) = node.as_list_mut() else { return Ok(0) };
            if index == items.len() {
                items.extend(blank_for(rest, visitor));
            }
            let too_short = || Diagnostic::error(format_args!("a list on the field path has no item {index}"));
            let item = items.get_mut(index).ok_or_else(too_short)?;
            visit(item, rest, visitor)
        }
        Step::Every => node.as_list_mut().into_iter().flatten().map(|item| visit(item, rest, visitor)).sum(),
        Step::Where(key, value) => {
            node.as_list_mut().map_or(Ok(0), |items| visit_where(items, key, value, rest, visitor))
        }
    }
}

fn visit_where(
    items: &mut Vec<Node>,
    key: &str,
    value: &str,
    rest: &[String],
    visitor: &mut impl Visitor,
) -> Result<usize> {
    let search = Search::new(value)?;
    let is_selected = |item: &Node| {
        // kustomize searches the value as it would be printed, quotes and all.
        let field = if key.is_empty() { Some(item) } else { item.get(key) };
        field.is_some_and(|field| match &field.value {
            Value::Scalar(text) if !field.style.is_quoted() => search.is_in(text),
            _ => search.is_in(preserve::print(field).trim()),
        })
    };
    let rest = if key.is_empty() { &[] } else { rest };
    let count: usize =
        items.iter_mut().filter(|item| is_selected(item)).map(|item| visit(item, rest, visitor)).sum::<Result<_>>()?;
    let Some(blank) = visitor.blank().filter(|_| count == 0) else { return Ok(count) };
    let mut item = Node::untyped(value, blank.span);
    if !key.is_empty() {
        item = Node::map([(Key::new(key, blank.span), item)].into_iter().collect(), blank.span);
    }
    let count = if is_selected(&item) { visit(&mut item, rest, visitor)? } else { 0 };
    items.push(item);
    Ok(count)
}

/// The empty node that can hold the rest of a path.
fn blank_for(rest: &[String], visitor: &impl Visitor) -> Option<Node> {
    let last = visitor.blank()?;
    Some(match rest.first().filter(|part| !part.is_empty()) {
        None => last,
        Some(part) => container_for(part, last.span),
    })
}

pub(crate) fn container_for(part: &str, span: Span) -> Node {
    match Step::parse(part) {
        Ok(Step::Field(_) | Step::Every) => Node::empty_map(span),
        _ => Node::list(Vec::new(), span),
    }
}
