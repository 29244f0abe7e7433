//! A resource as kubectl reads it from our output, where a scalar's tag alone gives its type.

use smol_str::ToSmolStr;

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
    format!("{} `{}`", resource.text_at(&["kind"]), resource.text_at(&["metadata", "name"]))
}

/// What a finding on a field of a resource is about.
pub(crate) fn subject(resource: &Node, field: impl std::fmt::Display) -> Subject {
    let [kind, namespace, name] = [&["kind"][..], &["metadata", "namespace"], &["metadata", "name"]]
        .map(|path| resource.text_at(path).to_owned());
    Subject { kind, namespace, name, field: field.to_string() }
}
