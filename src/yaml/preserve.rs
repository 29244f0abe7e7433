//! Printing a tree in its own order and styles: for plugins, and for YAML that is embedded in a string.

use super::quote::{ScannedText, UNLIMITED, Writer};
use super::scalar::{self, Resolved};
use super::{Key, Node, Style, Tag, Value};
use crate::diagnostic::source::{Source, Span};

pub(crate) fn print(node: &Node) -> String {
    PreservingPrinter { writer: Writer::default(), source: None, comments: &[] }.document(node)
}

/// Prints a tree that `parse_fragment` read from `source`, with its comments back in their places.
pub(crate) fn print_with_comments(node: &Node, source: &Source, comments: &[usize]) -> String {
    PreservingPrinter { writer: Writer::default(), source: Some(source), comments }.document(node)
}

struct PreservingPrinter<'a> {
    writer: Writer,
    source: Option<&'a Source>,
    /// The offsets of the comments not yet printed.
    comments: &'a [usize],
}

impl<'a> PreservingPrinter<'a> {
    fn document(mut self, node: &Node) -> String {
        self.comments_before(self.offset(node.span), 0);
        self.inline(node, 0);
        self.writer.start_line(0);
        self.comments_before(Some(usize::MAX), 0);
        self.writer.out
    }

    /// Writes a node that starts at the cursor, which is at column `indent`.
    fn inline(&mut self, node: &Node, indent: usize) {
        if !node.is_block() {
            self.flow(node, indent, false);
            return self.line_comment(node.span);
        }
        for (index, item) in node.items().iter().enumerate() {
            self.next_member(index, item.span, indent);
            self.writer.out.push('-');
            self.value_after_indicator(item, indent + 2);
        }
        for (index, entry) in node.entries().iter().enumerate() {
            self.next_member(index, entry.key.span, indent);
            self.key(&entry.key, false);
            if entry.value.is_block() {
                self.line_comment(entry.key.span);
                let inner = if entry.value.as_list().is_some() { indent } else { indent + 2 };
                self.next_member(1, entry.value.span, inner);
                self.inline(&entry.value, inner);
            } else {
                self.value_after_indicator(&entry.value, indent + 2);
            }
        }
    }

    fn value_after_indicator(&mut self, value: &Node, indent: usize) {
        if value.as_scalar().is_none() || !value.text().is_empty() || scalar_style(value, false) != Style::Plain {
            self.writer.out.push(' ');
        }
        self.inline(value, indent);
    }

    fn next_member(&mut self, index: usize, span: Span, indent: usize) {
        if index > 0 {
            self.writer.start_line(0);
            self.comments_before(self.offset(span), indent);
            self.writer.start_line(indent);
        }
    }

    fn key(&mut self, key: &Key, in_flow: bool) {
        let quote = self.source.zip(self.offset(key.span)).map(|(source, offset)| source.text.as_bytes()[offset]);
        let style = match (key.quoted, quote) {
            (true, Some(b'\'')) => Style::Single,
            (true, Some(_)) => Style::Double,
            _ => Style::Plain,
        };
        let node = Node::scalar(key.text.clone(), if key.quoted { Tag::Str } else { Tag::Untyped }, style, key.span);
        let scanned = ScannedText::of(&key.text);
        let style =
            if scanned.is_multiline() || key.text.is_empty() { Style::Double } else { scalar_style(&node, in_flow) };
        self.writer.scalar(scanned, style, 0, UNLIMITED);
        self.writer.out.push(':');
    }

    fn flow(&mut self, node: &Node, indent: usize, in_flow: bool) {
        let (open, close) = match &node.value {
            Value::Scalar(text) => {
                self.writer.out.push_str(written_tag(node));
                return self.writer.scalar(
                    ScannedText::of(text),
                    scalar_style(node, in_flow),
                    indent.max(2),
                    UNLIMITED,
                );
            }
            Value::List(_) => ('[', ']'),
            Value::Map(_) => ('{', '}'),
        };
        self.writer.out.push(open);
        let entries = node.entries().iter().map(|entry| (Some(&entry.key), &entry.value));
        for (index, (key, value)) in entries.chain(node.items().iter().map(|item| (None, item))).enumerate() {
            self.writer.out.push_str(if index > 0 { ", " } else { "" });
            if let Some(key) = key {
                self.key(key, true);
                self.writer.out.push(' ');
            }
            self.flow(value, indent, true);
        }
        self.writer.out.push(close);
    }

    fn offset(&self, span: Span) -> Option<usize> {
        self.source?.offset(span)
    }

    fn next_comment(&self) -> Option<(usize, &'a str, &'a str)> {
        let offset = *self.comments.first()?;
        let (comment, after) =
            self.source?.text[offset..].split_once('\n').unwrap_or((&self.source?.text[offset..], ""));
        Some((offset, comment, after))
    }

    /// Writes the comment that stood on the same line as `span`, if any.
    fn line_comment(&mut self, span: Span) {
        if let (Some(source), Some(start), Some((offset, comment, _))) =
            (self.source, self.offset(span), self.next_comment())
            && source.text.get(start..offset).is_some_and(|between| !between.contains('\n'))
            && self.writer.column() > 0
        {
            self.writer.out.push(' ');
            self.writer.out.push_str(comment);
            self.comments = &self.comments[1..];
        }
    }

    /// Writes the comments that stood before `end`, each on its own line. A blank line after one stays.
    fn comments_before(&mut self, end: Option<usize>, indent: usize) {
        while let Some((_, comment, after)) = self.next_comment().filter(|&(offset, ..)| Some(offset) < end) {
            self.writer.start_line(indent);
            self.writer.out.push_str(comment);
            self.writer.line_break('\n');
            if after.trim_start_matches(' ').starts_with('\n') {
                self.writer.line_break('\n');
            }
            self.comments = &self.comments[1..];
        }
    }
}

/// A tag has to be written where the text alone would give another type.
fn written_tag(node: &Node) -> &'static str {
    let is_implied = node.style != Style::Tagged && scalar::resolve(node.text()).tag() == node.tag;
    match node.tag {
        Tag::Untyped | Tag::Str | Tag::Custom => "",
        _ if is_implied => "",
        Tag::Int => "!!int ",
        Tag::Float => "!!float ",
        Tag::Bool => "!!bool ",
        Tag::Null => "!!null ",
        Tag::Timestamp => "!!timestamp ",
        Tag::Binary => "!!binary ",
    }
}

/// The scalar's own style if that can hold its text, or else the next stronger one.
fn scalar_style(node: &Node, in_flow: bool) -> Style {
    let text = node.text();
    let scanned = ScannedText::of(text);
    let wanted = match node.style {
        style if style.is_quoted() => style,
        _ if text.contains('\n') => Style::Literal,
        _ if matches!(node.tag, Tag::Str | Tag::Custom) && scalar::resolve(text) != Resolved::Str => Style::Double,
        _ => Style::Plain,
    };
    let fits_plain = match in_flow {
        true => scanned.fits_plain() && !text.contains([',', '?', '[', ']', '{', '}', ':']),
        false => scanned.fits_plain() || text.is_empty(),
    };
    match wanted {
        Style::Plain if fits_plain => Style::Plain,
        Style::Plain | Style::Single if scanned.fits_single() => Style::Single,
        Style::Literal | Style::Folded if !in_flow && scanned.fits_block_with_tabs() && !text.starts_with('\t') => {
            wanted
        }
        _ => Style::Double,
    }
}
