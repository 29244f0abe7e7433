//! Printing what a text does not have yet, in that text's habits. A node that moved brings its comments along.

use std::cell::RefCell;
use std::ops::Range;

use foldhash::HashSet;

use super::layout::TextLayout;
use super::{SplicedMember, members};
use crate::diagnostic::source::Span;
use crate::yaml::{Key, Node, Style, Tag, preserve};

pub(super) struct Fresh<'a> {
    layout: &'a TextLayout<'a>,
    /// How far a list and a map stand in from their key.
    list_indent: usize,
    map_indent: usize,
    is_json: bool,
    /// A block scalar can swallow the comments and blank lines below it.
    avoids_block_scalars: bool,
    moved_comments: RefCell<HashSet<usize>>,
}

impl<'a> Fresh<'a> {
    pub(super) fn new(layout: &'a TextLayout<'a>, root: &Node, avoids_block_scalars: bool) -> Self {
        let column = |span| layout.offset(span).map(|at| layout.column(at));
        let indent_of = |is_list: bool| {
            let fields = root.entries().iter().filter(|field| field.value.is_block());
            let mut fields = fields.filter(|field| field.value.as_list().is_some() == is_list);
            fields.find_map(|field| column(field.value.span)?.checked_sub(column(field.key.span)?))
        };
        Fresh {
            layout,
            list_indent: indent_of(true).unwrap_or(0),
            map_indent: indent_of(false).filter(|&indent| indent > 0).unwrap_or(2),
            is_json: root.style == Style::Flow && root.entries().first().is_some_and(|field| field.key.quoted),
            avoids_block_scalars,
            moved_comments: RefCell::default(),
        }
    }

    /// A collection in block form, for a cursor that is at `column`.
    pub(super) fn block(&self, node: &Node, column: usize) -> String {
        let lines: Vec<_> = members(node).into_iter().map(|member| self.member(member, column)).collect();
        if lines.is_empty() { self.inline(node, column, false) } else { lines.join(&new_line(column)) }
    }

    pub(super) fn member(&self, (key, value): SplicedMember, column: usize) -> String {
        let origin = self.layout.offset(key.map_or(value.span, |key| key.span));
        let above = origin.map(|at| self.comments_above(at, column)).unwrap_or_default();
        let head = key.map_or("-".to_owned(), |key| self.key(key, false));
        let value = self.value((key, value), column);
        above + &head + &origin.map_or(value.clone(), |at| self.with_comment_of(at, value))
    }

    pub(super) fn flow_member(&self, (key, value): SplicedMember) -> String {
        key.map(|key| self.key(key, true) + " ").unwrap_or_default() + &self.inline(value, 0, true)
    }

    /// With its colon.
    pub(super) fn key(&self, key: &Key, in_flow: bool) -> String {
        let node = Node::string(key.text.clone(), Span::NONE);
        let needs_quotes = key.text == "<<" || key.text.contains('\n');
        self.inline(&if needs_quotes { node.with_style(Style::Double) } else { node }, 0, in_flow) + ":"
    }

    /// What follows the colon or the dash of a member at `column`.
    pub(super) fn value(&self, (key, value): SplicedMember, column: usize) -> String {
        match key {
            _ if !value.is_block() => format!(" {}", self.inline(value, column, false)),
            None => format!(" {}", self.block(value, column + 2)),
            Some(_) => {
                let inner = column + if value.as_list().is_some() { self.list_indent } else { self.map_indent };
                new_line(inner) + &self.block(value, inner)
            }
        }
    }

    /// A scalar, or a collection in brackets.
    pub(super) fn inline(&self, node: &Node, column: usize, in_flow: bool) -> String {
        if node.as_scalar().is_none() {
            let inner: Vec<_> = members(node).into_iter().map(|member| self.flow_member(member)).collect();
            let (open, close) = if node.as_list().is_some() { ('[', ']') } else { ('{', '}') };
            return format!("{open}{}{close}", inner.join(", "));
        }
        let text = node.text();
        let fits_block = !(self.avoids_block_scalars || in_flow || text.ends_with("\n\n") || text.trim().is_empty());
        let node = match node.clone() {
            node if node.is_null() => Node::default(),
            node if text.contains('\n') => node.with_style(if fits_block { Style::Literal } else { Style::Double }),
            node if self.is_json && node.tag == Tag::Str && !node.is_ambiguous() => node.with_style(Style::Double),
            node => node,
        };
        if in_flow {
            let printed = preserve::print(&Node::list(vec![node], Span::NONE).with_style(Style::Flow));
            return printed[1..printed.len() - "]\n".len()].to_owned();
        }
        let printed = preserve::print(&node);
        let indent = |(number, line): (usize, &str)| match number == 0 || line.is_empty() {
            true => line.to_owned(),
            false => " ".repeat(column) + line,
        };
        printed.lines().enumerate().map(indent).collect::<Vec<_>>().join("\n")
    }

    /// Ends the first line of `text` with the comment that follows `origin` on its line.
    pub(super) fn with_comment_of(&self, origin: usize, mut text: String) -> String {
        let line_end = self.layout.line_end(origin);
        if let Some(&comment) = self.layout.comments_in(origin..line_end).first()
            && self.moved_comments.borrow_mut().insert(comment)
        {
            let with_blanks = &self.layout.text[self.layout.text[..comment].trim_end().len()..line_end];
            text.insert_str(text.find('\n').unwrap_or(text.len()), with_blanks);
        }
        text
    }

    fn comments_above(&self, origin: usize, column: usize) -> String {
        let line = self.layout.line_start(origin);
        if !self.layout.text[line..origin].bytes().all(|byte| matches!(byte, b' ' | b'-')) {
            return String::new();
        }
        let comments = self.comments_left_in(self.layout.content_end(line)..line);
        comments.into_iter().map(|comment| comment.trim_start().to_owned() + &new_line(column)).collect()
    }

    /// The lines in a range that hold only a comment, unless that has been written elsewhere.
    pub(super) fn comments_left_in(&self, range: Range<usize>) -> Vec<&'a str> {
        let layout = self.layout;
        let is_left = |&&at: &&usize| layout.starts_line(at) && self.moved_comments.borrow_mut().insert(at);
        let line = |&at: &usize| &layout.text[layout.line_start(at)..layout.line_end(at)];
        layout.comments_in(range).iter().filter(is_left).map(line).collect()
    }
}

fn new_line(column: usize) -> String {
    format!("\n{:column$}", "")
}
