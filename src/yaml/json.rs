//! Writing a tree as Go's `encoding/json` would: keys in byte order, and `<`, `>` and `&` escaped.

use std::fmt::Write;

use super::typed::Typed;
use super::{Entry, Node, Style, Value, order, scalar};
use crate::diagnostic::Result;
use crate::util::limits;

pub(crate) fn compact(node: &Node) -> Result<String> {
    print(node, None, Integers::Exact)
}

/// Indented by two spaces, with no final line end.
pub(crate) fn pretty(node: &Node) -> Result<String> {
    print(node, Some(0), Integers::Exact)
}

/// Compact, as Go writes JSON that it has read without a type: every number has been a float.
pub(crate) fn reread(node: &Node) -> Result<String> {
    print(node, None, Integers::AsFloats)
}

#[derive(Clone, Copy, PartialEq)]
enum Integers {
    Exact,
    AsFloats,
}

fn print(node: &Node, depth: Option<usize>, integers: Integers) -> Result<String> {
    let mut out = String::new();
    write(&mut out, node, depth, false, integers)?;
    Ok(out)
}

fn write(out: &mut String, node: &Node, depth: Option<usize>, in_flow: bool, integers: Integers) -> Result<()> {
    if out.len() > limits::OUTPUT_BYTES {
        return Err(super::emit::too_much_output().at(node.span));
    }
    let inner_flow = in_flow || node.style == Style::Flow;
    let inner_depth = depth.map(|depth| depth + 1);
    let (open, close) = if node.as_map().is_some() { ('{', '}') } else { ('[', ']') };
    let separate = |out: &mut String, index: usize| {
        out.push(if index == 0 { open } else { ',' });
        new_line(out, inner_depth);
    };
    match &node.value {
        Value::Scalar(_) => {
            match node.typed(in_flow)? {
                Typed::Null => out.push_str("null"),
                Typed::Bool(boolean) => drop(write!(out, "{boolean}")),
                Typed::Int(integer) if integers == Integers::AsFloats => {
                    out.push_str(&scalar::json_float(integer as f64))
                }
                Typed::Int(integer) => out.push_str(itoa::Buffer::new().format(integer)),
                Typed::Float(float) => out.push_str(&scalar::json_float(float)),
                Typed::Str(text) => string(out, &text),
            }
            return Ok(());
        }
        Value::List(items) => {
            for (index, item) in items.iter().enumerate() {
                separate(out, index);
                write(out, item, inner_depth, inner_flow, integers)?;
            }
        }
        Value::Map(map) => {
            let mut entries: Vec<&Entry> = map.entries().iter().collect();
            order::sort(&mut entries, str::cmp)?;
            for (index, entry) in entries.iter().enumerate() {
                separate(out, index);
                string(out, &entry.key.text);
                out.push_str(if depth.is_some() { ": " } else { ":" });
                write(out, &entry.value, inner_depth, inner_flow, integers)?;
            }
        }
    }
    if node.is_null_or_empty() {
        out.push(open);
    } else {
        new_line(out, depth);
    }
    out.push(close);
    Ok(())
}

fn new_line(out: &mut String, depth: Option<usize>) {
    if let Some(depth) = depth {
        out.push('\n');
        out.extend(std::iter::repeat_n("  ", depth));
    }
}

pub(crate) fn string(out: &mut String, text: &str) {
    out.push('"');
    let mut written = 0;
    for (at, c) in text.char_indices() {
        if !matches!(c, '\0'..' ' | '"' | '\\' | '<' | '>' | '&' | '\u{2028}' | '\u{2029}') {
            continue;
        }
        out.push_str(&text[written..at]);
        written = at + c.len_utf8();
        match c {
            '"' => out.push_str("\\\""),
            '\\' => out.push_str("\\\\"),
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            '\t' => out.push_str("\\t"),
            '\u{8}' => out.push_str("\\b"),
            '\u{c}' => out.push_str("\\f"),
            _ => drop(write!(out, "\\u{:04x}", u32::from(c))),
        }
    }
    out.push_str(&text[written..]);
    out.push('"');
}
