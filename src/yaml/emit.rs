//! Printing a resource as kustomize does: sorted keys, block style, and quotes chosen afresh.

use super::quote::{ScannedText, UNLIMITED, Writer};
use super::typed::{Typed, refused};
use super::{Entry, Map, Node, Style, Value, order, scalar};
use crate::diagnostic::source::Span;
use crate::diagnostic::{Diagnostic, Result};
use crate::util::limits;

pub(crate) const WIDTH: usize = 80;
/// Longer keys take the `? ` form.
pub(crate) const LONGEST_SIMPLE_KEY: usize = 128;

/// Prints one document. What kustomize could not print goes to `findings`.
pub(crate) fn document(node: &Node, findings: &mut Vec<Diagnostic>) -> Result<String> {
    let mut emitter = Emitter { writer: Writer::default(), sorted: Vec::with_capacity(32), findings };
    emitter.writer.out.reserve(512);
    emitter.inline(node, 0, false)?;
    emitter.writer.start_line(0);
    Ok(emitter.writer.out)
}

pub(crate) fn too_much_output() -> Diagnostic {
    Diagnostic::error(format_args!("the output is larger than the limit of {} MiB", limits::OUTPUT_BYTES >> 20))
}

struct Emitter<'a, 'f> {
    writer: Writer,
    /// The entries of every open map, each map's in printing order.
    sorted: Vec<&'a Entry>,
    findings: &'f mut Vec<Diagnostic>,
}

impl<'a> Emitter<'a, '_> {
    /// Writes a node that starts where the cursor is, at column `indent`: at the top, or after `- `.
    fn inline(&mut self, node: &'a Node, indent: usize, in_flow: bool) -> Result<()> {
        if self.writer.out.len() > limits::OUTPUT_BYTES {
            return Err(too_much_output().at(node.span));
        }
        let inner_flow = in_flow || node.style == Style::Flow;
        match &node.value {
            Value::Scalar(_) => return self.scalar(node, indent, in_flow),
            Value::Map(map) if map.is_empty() => self.writer.out.push_str("{}"),
            Value::Map(map) => return self.map(map, indent, inner_flow),
            Value::List(items) if items.is_empty() => self.writer.out.push_str("[]"),
            Value::List(items) => {
                for (index, item) in items.iter().enumerate() {
                    if index > 0 {
                        self.writer.start_line(indent);
                    }
                    self.writer.out.push_str("- ");
                    self.inline(item, indent + 2, inner_flow)?;
                }
            }
        }
        Ok(())
    }

    fn map(&mut self, map: &'a Map, indent: usize, in_flow: bool) -> Result<()> {
        let first = self.sorted.len();
        self.sorted.extend(map.entries());
        order::sort(&mut self.sorted[first..], order::natural)?;
        for index in first..first + map.len() {
            if index > first {
                self.writer.start_line(indent);
            }
            self.entry(self.sorted[index], indent, in_flow)?;
        }
        self.sorted.truncate(first);
        Ok(())
    }

    fn entry(&mut self, Entry { key, value }: &'a Entry, indent: usize, in_flow: bool) -> Result<()> {
        let scanned = ScannedText::of(&key.text);
        let is_bare_word = scanned.is_bare_word();
        if indent > 0 && !is_bare_word {
            self.findings.extend(key.refusal());
        }
        if key.text.len() > LONGEST_SIMPLE_KEY || scanned.is_multiline() {
            self.writer.out.push_str("? ");
            self.string(&key.text, key.span, indent + 2)?;
            self.writer.start_line(indent);
            self.writer.out.push_str(": ");
            return self.inline(value, indent + 2, in_flow);
        }
        if is_bare_word {
            self.writer.out.push_str(&key.text);
        } else {
            self.writer.scalar(scanned, scanned.style(), indent, UNLIMITED);
        }
        self.writer.out.push(':');
        let inner = match &value.value {
            Value::Map(map) if !map.is_empty() => indent + 2,
            Value::List(items) if !items.is_empty() => indent,
            _ => {
                self.writer.out.push(' ');
                return self.inline(value, indent + 2, in_flow);
            }
        };
        self.writer.start_line(inner);
        self.inline(value, inner, in_flow)
    }

    fn scalar(&mut self, node: &Node, indent: usize, in_flow: bool) -> Result<()> {
        let out = &mut self.writer.out;
        match node.typed(in_flow)? {
            Typed::Null => out.push_str("null"),
            Typed::Bool(boolean) => out.push_str(if boolean { "true" } else { "false" }),
            Typed::Int(integer) => out.push_str(itoa::Buffer::new().format(integer)),
            Typed::Float(float) => out.push_str(&scalar::printed_float(float)),
            Typed::Str(text) => {
                if text.starts_with('\t') && !in_flow {
                    self.findings.extend(leading_tab(node));
                }
                self.string(&text, node.span, indent)?;
            }
        }
        Ok(())
    }

    fn string(&mut self, text: &str, span: Span, indent: usize) -> Result<()> {
        let scanned = ScannedText::of(text);
        if scanned.has_raw_control() {
            return self.string(&fold_next_lines(text, span)?, span, indent);
        }
        self.writer.scalar(scanned, scanned.style(), indent, WIDTH);
        Ok(())
    }
}

/// kustomize prints such text as a block that it cannot read back.
fn leading_tab(node: &Node) -> Option<Diagnostic> {
    let as_block =
        matches!(node.style, Style::Literal | Style::Folded) || (!node.style.is_quoted() && node.text().contains('\n'));
    (as_block && ScannedText::of(node.text()).fits_block_with_tabs()).then(|| {
        refused("text of several lines that starts with a tab")
            .at(node.span)
            .hint("start it with a blank line or a comment")
    })
}

/// kustomize reads its own JSON as YAML, where U+0085 is a line break and other raw control characters are refused.
fn fold_next_lines(text: &str, span: Span) -> Result<String> {
    let mut folded = String::new();
    let mut pieces = text.split('\u{85}').peekable();
    let mut breaks = 0;
    while let Some(mut piece) = pieces.next() {
        let is_last = pieces.peek().is_none();
        if breaks > 0 {
            piece = piece.trim_start_matches(' ');
            if piece.is_empty() && !is_last {
                breaks += 1;
                continue;
            }
            folded.push_str(&if breaks == 1 { " ".to_owned() } else { "\n".repeat(breaks - 1) });
        }
        folded.push_str(if is_last { piece } else { piece.trim_end_matches(' ') });
        breaks = 1;
    }
    if ScannedText::of(&folded).has_raw_control() {
        let error = Diagnostic::error("this text holds a control character that YAML cannot carry").at(span);
        return Err(error.hint("remove the character, or store the file in a Secret, which encodes it"));
    }
    Ok(folded)
}
