//! A generated Application as Argo CD stores it: without the fields that it does not know, and without empty ones.

use std::sync::LazyLock;

use foldhash::HashMap;

use crate::diagnostic::{Diagnostic, Result};
use crate::kube::printed::{present, string};
use crate::yaml::{Key, Map, Node, Tag};

struct Field {
    name: &'static str,
    ty: &'static str,
    keeps_empty: bool,
    is_always_there: bool,
}

static STRUCTS: LazyLock<HashMap<&str, Vec<Field>>> = LazyLock::new(|| {
    let field = |word: &'static str| {
        let bare = word.trim_end_matches(['*', '!']);
        let (name, ty) = bare.split_once(':').unwrap_or((bare, ""));
        Field { name, ty, keeps_empty: bare != word, is_always_there: word.ends_with('!') }
    };
    let rows =
        include_str!("shape.txt").lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once(' '));
    rows.map(|(name, fields)| (name, fields.split(' ').map(field).collect())).collect()
});

pub(super) fn of_template(template: &Node) -> Result<Node> {
    shaped(template, "Template")
}

fn shaped(node: &Node, ty: &str) -> Result<Node> {
    let inner = |open: char| ty.strip_prefix(open).map(|rest| &rest[..rest.len() - 1]);
    let wanted = match (STRUCTS.get(ty), inner('['), inner('{')) {
        (Some(fields), ..) if node.is_null() || node.as_map().is_some() => return with_fields(node, fields),
        (_, Some(ty), _) if node.as_list().is_some() => {
            return Ok(Node::list(node.items().iter().map(|item| shaped(item, ty)).collect::<Result<_>>()?, node.span));
        }
        (.., Some(ty)) if node.as_map().is_some() => {
            let entries = node.entries().iter().map(|entry| Ok((entry.key.clone(), shaped(&entry.value, ty)?)));
            return Ok(Node::map(entries.collect::<Result<_>>()?, node.span));
        }
        (_, Some(_), _) => "a list",
        (Some(_), ..) | (.., Some(_)) => "a map",
        _ => match (ty, node.tag) {
            ("any", _) | ("", Tag::Str) | ("bool", Tag::Bool) | ("int", Tag::Int) => return Ok(node.clone()),
            ("", Tag::Null) => return Ok(string("", node.span)),
            ("", _) => "a string",
            ("bool", _) => "a boolean",
            _ => "an integer",
        },
    };
    let error = Diagnostic::error(format_args!("in an Application this has to be {wanted}, not {}", node.describe()));
    Err(match node.text().contains("{{") {
        true => error.at(node.span).hint("only strings are rendered; `templatePatch` can set any other field"),
        false => error.at(node.span),
    })
}

fn with_fields(node: &Node, fields: &[Field]) -> Result<Node> {
    let mut map = Map::default();
    for field in fields {
        let value = match present(node, field.name) {
            Some(value) => shaped(value, field.ty)?,
            None if field.is_always_there => shaped(&Node::absent(node.span), field.ty)?,
            None => continue,
        };
        let is_empty = match value.tag {
            Tag::Str => value.text().is_empty(),
            _ => value.is_null_or_empty() || matches!(value.text(), "false" | "0"),
        };
        if !is_empty || field.keeps_empty || field.ty == "any" || STRUCTS.contains_key(field.ty) {
            let span = node.as_map().and_then(|map| map.entry(field.name)).map_or(node.span, |entry| entry.key.span);
            map.push(Key::new(field.name, span), value);
        }
    }
    Ok(Node::map(map, node.span))
}
