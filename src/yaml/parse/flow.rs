//! Maps and lists in brackets, where indentation means nothing.

use super::Parser;
use crate::diagnostic::source::Span;
use crate::diagnostic::{Diagnostic, Result};
use crate::yaml::{Entry, Node, Style};

impl Parser<'_> {
    pub(super) fn flow_collection(&mut self) -> Result<Node> {
        self.descend()?;
        let (open, is_map) = (self.span(), self.peek() == b'{');
        let close = if is_map { b'}' } else { b']' };
        let (first_entry, first_item) = (self.entries.len(), self.items.len());
        self.pos += 1;
        loop {
            self.skip_flow_space();
            if self.peek() == close {
                break;
            }
            if self.at_document_end() {
                return Err(self.unclosed(open, close));
            }
            self.flow_member(is_map)?;
            match self.peek() {
                b',' => self.pos += 1,
                byte if byte == close => break,
                _ => return Err(self.unclosed(open, close)),
            }
        }
        self.pos += 1;
        self.depth -= 1;
        let node = match is_map {
            true => self.close_map(first_entry, open)?,
            false => Node::list(self.close_list(first_item), open),
        };
        Ok(node.with_style(Style::Flow))
    }

    fn flow_member(&mut self, is_map: bool) -> Result<()> {
        let is_explicit = self.peek() == b'?';
        if is_explicit {
            self.pos += 1;
            self.skip_flow_space();
        } else if matches!(self.peek(), b',' | b':' | b']' | b'}') {
            return Err(self.error(format_args!("expected a value before `{}`", char::from(self.peek()))));
        }
        let first = self.flow_node()?;
        if !is_map && !is_explicit && self.peek() != b':' {
            self.items.push(first);
            return Ok(());
        }
        let key = self.key_from(first)?;
        let value = if self.peek() == b':' {
            self.pos += 1;
            self.skip_flow_space();
            self.flow_node()?
        } else {
            Node::absent(key.span)
        };
        let span = key.span;
        self.entries.push(Entry { key, value });
        if !is_map {
            let pair = self.close_map(self.entries.len() - 1, span)?;
            self.items.push(pair.with_style(Style::Flow));
        }
        Ok(())
    }

    /// Reads a node and the space after it.
    fn flow_node(&mut self) -> Result<Node> {
        let own = self.properties()?;
        self.skip_flow_space();
        let node = match self.peek() {
            b'"' | b'\'' => self.quoted()?,
            b'[' | b'{' => self.flow_collection()?,
            b'*' if !own.is_some() => self.alias()?,
            b',' | b':' | b']' | b'}' | super::END => Node::absent(self.span()),
            _ => self.flow_plain()?,
        };
        self.skip_flow_space();
        Ok(self.apply(own, node))
    }

    fn skip_flow_space(&mut self) {
        loop {
            match self.peek() {
                b' ' | b'\t' => self.pos += 1,
                b'\n' => self.enter_line(self.pos + 1),
                b'#' => self.skip_comment(),
                _ => return,
            }
        }
    }

    #[cold]
    fn unclosed(&self, open: Span, close: u8) -> Diagnostic {
        let close = char::from(close);
        if self.at_document_end() {
            return Diagnostic::error("this bracket is never closed").at(open).hint(format_args!("add the `{close}`"));
        }
        self.error(format_args!("expected `,` or `{close}`"))
            .related(open, "inside the brackets that open here")
            .hint("add what is missing, or put a value that holds `,`, `: ` or brackets in quotes")
    }
}
