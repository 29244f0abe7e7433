//! What a tree becomes when kustomize passes it through JSON: spellings, quotes and brackets are forgotten.

use smol_str::{SmolStr, ToSmolStr};

use super::quote::ScannedText;
use super::repeats::duplicate_key;
use super::scalar::{self, Resolved};
use super::typed::Typed;
use super::{Key, Map, Node, Style, Tag, Value};
use crate::diagnostic::{Diagnostic, Result};

/// A resource as a JSON patch leaves it: every number has been a float. Untouched subtrees stay shared.
pub(crate) fn through_json_patch(node: &Node, findings: &mut Vec<Diagnostic>) -> Result<Node> {
    Ok(retype(node, false, true, findings)?.unwrap_or_else(|| node.clone()))
}

/// The changed node, or `None` if the trip changes nothing.
fn retype(node: &Node, in_flow: bool, is_root: bool, findings: &mut Vec<Diagnostic>) -> Result<Option<Node>> {
    let inner_flow = in_flow || node.style == Style::Flow;
    let style = if node.is_null_or_empty() { Style::Flow } else { Style::Plain };
    let mut changed = None;
    match &node.value {
        Value::Scalar(_) if node.tag == Tag::Str && node.link == 0 && keeps_style(node) => return Ok(None),
        Value::Scalar(_) => {
            let retyped = from_typed(node.typed(in_flow)?, node);
            return Ok((node.link != 0 || !retyped.is_identical(node)).then_some(retyped));
        }
        Value::List(items) => {
            for (index, item) in items.iter().enumerate() {
                if let Some(item) = retype(item, inner_flow, false, findings)?
                    && let Some(items) = changed.get_or_insert_with(|| node.clone()).as_list_mut()
                {
                    items[index] = item;
                }
            }
        }
        Value::Map(map) if map.survives_json() => {}
        Value::Map(map) => {
            let known_findings = findings.len();
            for (index, entry) in map.entries().iter().enumerate() {
                let first = map.first_like(index);
                if first != index {
                    return Err(duplicate_key(&map.entries()[first].key, &entry.key));
                }
                findings.extend(entry.key.refusal().filter(|_| !is_root));
                if let Some(value) = retype(&entry.value, inner_flow, false, findings)?
                    && let Some(map) = changed.get_or_insert_with(|| node.clone()).as_map_mut()
                {
                    *map.value_mut(index) = value;
                }
            }
            if findings.len() == known_findings {
                changed.as_ref().and_then(Node::as_map).unwrap_or(map).mark_survives_json();
            }
        }
    }
    Ok(changed.or_else(|| (node.style != style).then(|| node.clone())).map(|node| node.with_style(style)))
}

/// A shortcut for most strings. Only whether one has quotes can show later, not which.
fn keeps_style(node: &Node) -> bool {
    matches!(node.style, Style::Plain | Style::Single | Style::Double | Style::Literal)
        && (node.style == Style::Plain) == (ScannedText::of(node.text()).style() == Style::Plain)
}

fn from_typed(typed: Typed, old: &Node) -> Node {
    let float = |float: f64| Node::plain(scalar::yaml_float(float), old.span);
    match typed {
        Typed::Null => Node::plain("null", old.span),
        Typed::Bool(boolean) => Node::plain(boolean.to_smolstr(), old.span),
        Typed::Int(small) if small.abs() < 1_000_000 => Node::plain(small.to_smolstr(), old.span),
        Typed::Int(integer) => float(integer as f64),
        Typed::Float(value) => float(value),
        Typed::Str(text) => {
            let style = ScannedText::of(&text).style();
            let text = old.as_scalar().filter(|old| **old == *text).cloned().unwrap_or_else(|| SmolStr::new(&text));
            Node::scalar(text, Tag::Str, style, old.span)
        }
    }
}

/// The value of a JSON patch operation, which is read as YAML 1.1, in the form that it takes in a resource.
pub(crate) fn from_v11(node: &Node) -> Result<Node> {
    let collection = match &node.value {
        Value::Scalar(_) => return Ok(from_typed(node.typed_v11()?, node)),
        Value::List(items) => Node::list(items.iter().map(from_v11).collect::<Result<_>>()?, node.span),
        Value::Map(map) => {
            let mut converted = Map::default();
            for entry in map.entries() {
                converted.insert(Key::quoted(key_v11(&entry.key), entry.key.span), from_v11(&entry.value)?);
            }
            Node::map(converted, node.span)
        }
    };
    Ok(if node.is_null_or_empty() { collection.with_style(Style::Flow) } else { collection })
}

/// A key as YAML 1.1 and JSON leave it: `on` becomes `true`, and `010` becomes `8`.
pub(crate) fn key_v11(key: &Key) -> SmolStr {
    match scalar::resolve_v11(&key.text) {
        _ if key.quoted => key.text.clone(),
        Resolved::Bool(boolean) => boolean.to_smolstr(),
        Resolved::Int(integer) => integer.to_smolstr(),
        Resolved::Float(float) => scalar::narrow_float(float).into(),
        _ => key.text.clone(),
    }
}

/// An item of a `List` kind, which kustomize reads back from JSON: all in brackets, and every string in quotes.
pub(crate) fn through_list(node: &Node, findings: &mut Vec<Diagnostic>) -> Result<Node> {
    let collection = match &node.value {
        // No printing comes first on this route, so a `>` block is spared.
        Value::Scalar(_) if node.style == Style::Folded => return Ok(node.clone().with_style(Style::Double)),
        Value::Scalar(_) => return Ok(from_exact(node.typed(false)?, node)),
        Value::List(items) => {
            Node::list(items.iter().map(|item| through_list(item, findings)).collect::<Result<_>>()?, node.span)
        }
        Value::Map(map) => {
            let mut converted = Map::default();
            for entry in map.entries() {
                if let Some(first) = converted.entry(&entry.key.text) {
                    return Err(duplicate_key(&first.key, &entry.key));
                }
                findings.extend(entry.key.refusal());
                converted
                    .push(Key::quoted(entry.key.text.clone(), entry.key.span), through_list(&entry.value, findings)?);
            }
            Node::map(converted, node.span)
        }
    };
    Ok(collection.with_style(Style::Flow))
}

fn from_exact(typed: Typed, old: &Node) -> Node {
    match typed {
        Typed::Int(integer) => Node::plain(integer.to_smolstr(), old.span),
        Typed::Float(float) => Node::plain(scalar::json_float(float), old.span),
        Typed::Str(text) => Node::scalar(&*text, Tag::Str, Style::Double, old.span),
        other => from_typed(other, old),
    }
}
