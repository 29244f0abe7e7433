//! A resource as kubectl reads it from our output, where a scalar's tag alone gives its type.

use smol_str::ToSmolStr;

use super::Object;
use super::types::{FieldType, StructField};
use crate::diagnostic::source::Span;
use crate::diagnostic::{Result, Subject};
use crate::yaml::typed::Typed;
use crate::yaml::{Key, Map, Node, Style, Tag, Value, retype, scalar};

/// The same resource, which prints the same, with spans kept and every tag one of JSON's types.
pub(crate) fn as_printed(node: &Node) -> Result<Node> {
    convert(node, false)
}

fn convert(node: &Node, in_flow: bool) -> Result<Node> {
    let inner_flow = in_flow || node.style == Style::Flow;
    Ok(match &node.value {
        Value::List(items) => {
            Node::list(items.iter().map(|item| convert(item, inner_flow)).collect::<Result<_>>()?, node.span)
        }
        Value::Map(map) => {
            let entries = map.entries().iter().map(|entry| Ok((entry.key.clone(), convert(&entry.value, inner_flow)?)));
            Node::map(entries.collect::<Result<_>>()?, node.span)
        }
        Value::Scalar(written) => of_type(node.typed(in_flow)?, written, node.span),
    })
}

/// A document in the same form, as a controller reads it without kustomize: `yes` is true, and a later key wins.
pub(crate) fn as_written(node: &Node) -> Result<Node> {
    Ok(match &node.value {
        Value::List(items) => Node::list(items.iter().map(as_written).collect::<Result<_>>()?, node.span),
        Value::Map(map) => {
            let mut read = Map::with_capacity(map.len());
            for entry in map.entries() {
                read.insert(Key::quoted(retype::key_v11(&entry.key), entry.key.span), as_written(&entry.value)?);
            }
            Node::map(read, node.span)
        }
        Value::Scalar(written) => of_type(node.typed_v11()?, written, node.span),
    })
}

fn of_type(typed: Typed, written: &smol_str::SmolStr, span: Span) -> Node {
    match typed {
        Typed::Null => Node::plain("null", span),
        Typed::Bool(boolean) => Node::plain(boolean.to_smolstr(), span),
        Typed::Int(integer) => Node::plain(integer.to_smolstr(), span),
        Typed::Float(float) => Node::plain(scalar::printed_float(float), span),
        Typed::Str(text) if text == written.as_str() => string(written.clone(), span),
        Typed::Str(text) => string(text, span),
    }
}

pub(crate) fn string(text: impl Into<smol_str::SmolStr>, span: Span) -> Node {
    Node::scalar(text, Tag::Str, Style::Double, span)
}

pub(crate) fn as_str(node: &Node) -> Option<&str> {
    (node.tag == Tag::Str).then(|| node.text())
}

/// A string, or a number as the server receives it.
pub(crate) fn as_quantity_text(node: &Node) -> Option<String> {
    match node.tag {
        Tag::Str | Tag::Int => Some(node.text().to_owned()),
        Tag::Float => node.text().parse().ok().map(scalar::json_float),
        _ => None,
    }
}

/// The value under `key`, unless it is null, which apply drops.
pub(crate) fn present<'a>(node: &'a Node, key: &str) -> Option<&'a Node> {
    node.get(key).filter(|value| !value.is_null())
}

/// How messages name a resource: ``Deployment `shop` ``.
pub(crate) fn title(resource: &Node) -> String {
    format!("{} `{}`", Object(resource).kind(), Object(resource).name())
}

/// What a finding on a field of a resource is about.
pub(crate) fn subject(resource: &Node, field: impl std::fmt::Display) -> Subject {
    let object = Object(resource);
    Subject {
        kind: object.kind().to_owned(),
        namespace: object.namespace().to_owned(),
        name: object.name().to_owned(),
        field: field.to_string(),
    }
}

/// Whether the server cannot tell this value from none.
pub(crate) fn is_unset(node: &Node, field: &StructField) -> bool {
    let is = |tag, text| node.tag == tag && node.text() == text;
    node.is_null()
        || match field.ty {
            FieldType::List(_) => node.as_list().is_some_and(<[Node]>::is_empty),
            FieldType::Map(_) => node.as_map().is_some_and(|map| map.is_empty()),
            _ if field.pointer => false,
            FieldType::String | FieldType::Bytes => is(Tag::Str, ""),
            FieldType::Bool => is(Tag::Bool, "false"),
            FieldType::Int32 | FieldType::Int64 | FieldType::Float => is(Tag::Int, "0"),
            // Only `targetPort`, which then becomes the port.
            FieldType::IntOrString if !field.always_returned => is(Tag::Int, "0") || is(Tag::Str, ""),
            _ => false,
        }
}

/// Flux, clusterctl and envsubst fill in variables after the build, and SOPS decrypts, so such text says nothing yet.
pub(crate) fn is_placeholder(text: &str) -> bool {
    text.contains("${") || text.starts_with("ENC[") || crate::diagnostic::secrets::has_placeholder(text)
}

/// A copy of a default that points at the object which left the field out.
pub(crate) fn written_at(node: &Node, span: Span) -> Node {
    match &node.value {
        Value::Scalar(_) => Node { span, ..node.clone() },
        Value::List(items) => Node::list(items.iter().map(|item| written_at(item, span)).collect(), span),
        Value::Map(map) => {
            let entries = map.entries().iter();
            Node::map(
                entries.map(|it| (Key::quoted(it.key.text.clone(), span), written_at(&it.value, span))).collect(),
                span,
            )
        }
    }
}

/// A default from one of our tables.
pub(crate) fn from_json(text: &str, span: Span) -> Node {
    of_json(&serde_json::from_str(text).expect("a test reads every default"), span)
}

pub(crate) fn of_json(value: &serde_json::Value, span: Span) -> Node {
    match value {
        serde_json::Value::String(text) => string(text.as_str(), span),
        serde_json::Value::Array(items) => Node::list(items.iter().map(|item| of_json(item, span)).collect(), span),
        serde_json::Value::Object(fields) => {
            let mut map = Map::with_capacity(fields.len());
            for (key, value) in fields {
                map.push(Key::quoted(key.as_str(), span), of_json(value, span));
            }
            Node::map(map, span)
        }
        other => Node::plain(other.to_string(), span),
    }
}
