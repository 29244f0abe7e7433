//! Maps and lists laid out by indentation. Each function leaves the cursor at the next token.

use super::properties::Properties;
use super::{END, Parser};
use crate::diagnostic::source::Span;
use crate::diagnostic::{Diagnostic, Result};
use crate::yaml::{Entry, Key, Node, Style};

/// What stands before a node.
#[derive(Clone, Copy, PartialEq)]
enum Preceding {
    /// `key:`, or the start of the document. A collection cannot start on the same line.
    Key,
    Dash,
    /// `?`, or the `:` that answers it.
    Explicit,
}

impl<'a> Parser<'a> {
    pub(super) fn root(&mut self) -> Result<Node> {
        let start = self.span();
        self.skip_to_token(true)?;
        let column = self.column();
        let node = self.node_at_token(-1, Preceding::Key, start, Properties::default())?;
        if node.as_list().is_some() && node.style != Style::Flow && self.column() == column && !self.at_document_end() {
            return Err(self
                .error("expected another `- ` item of the list")
                .hint("indent the line if it belongs to the item above"));
        }
        Ok(node)
    }

    /// Reads what follows the one-character indicator at the cursor.
    fn node_after_indicator(&mut self, parent: isize, preceding: Preceding) -> Result<Node> {
        let indicator = self.span();
        self.pos += 1;
        self.skip_to_token(preceding == Preceding::Key)?;
        self.node_at_token(parent, preceding, indicator, Properties::default())
    }

    /// `outer` holds an anchor or a tag from an earlier line, and `absent` is where to place an empty value.
    fn node_at_token(
        &mut self,
        parent: isize,
        preceding: Preceding,
        absent: Span,
        outer: Properties<'a>,
    ) -> Result<Node> {
        let column = self.column();
        let starts_line = self.starts_line();
        if starts_line || self.peek() == END {
            // A list may stand at its key's column, and go-yaml allows a block scalar's header there too.
            let may_align =
                (preceding != Preceding::Dash && self.at_indicator(b'-')) || matches!(self.peek(), b'|' | b'>');
            if column < parent || (column == parent && !may_align) || self.at_document_end() {
                return Ok(self.apply(outer, Node::absent(absent)));
            }
        }
        let may_open = starts_line || preceding != Preceding::Key;
        if may_open && let Some(key) = self.word_key() {
            let map = self.block_map(column, Some(key))?;
            return Ok(self.apply(outer, map));
        }
        let node = match self.peek() {
            b'-' | b'?' | b':' if self.is_blank(self.pos + 1) => {
                if !may_open {
                    let error = self.error(format_args!("a value cannot start with `{} `", char::from(self.peek())));
                    return Err(error.hint("start a list on the next line, or put the text in quotes"));
                }
                if self.peek() == b'-' { self.block_list(column)? } else { self.block_map(column, None)? }
            }
            _ => {
                let line = self.line_start;
                let own = self.properties()?;
                if own.is_some() && matches!(self.peek(), b'\n' | b'#' | END) {
                    let both = self.combine(outer, own)?;
                    self.skip_to_token(true)?;
                    return self.node_at_token(parent, preceding, absent, both);
                }
                if matches!(self.peek(), b'|' | b'>') {
                    let node = self.block_scalar(parent)?;
                    let node = self.apply(own, node);
                    self.skip_to_token(false)?;
                    return Ok(self.apply(outer, node));
                }
                let node = self.single_node(Some(parent), own)?;
                if self.at_indicator(b':') && !self.starts_line() {
                    if !may_open || self.line_start != line {
                        return Err(self.misplaced_colon(&node, line));
                    }
                    let key = self.key_from(node)?;
                    self.block_map(column, Some(key))?
                } else {
                    self.skip_to_token(true)?;
                    node
                }
            }
        };
        Ok(self.apply(outer, node))
    }

    /// An alias, a scalar or a bracketed collection. Plain text continues on lines indented past `parent`, if given.
    #[inline]
    fn single_node(&mut self, parent: Option<isize>, own: Properties<'a>) -> Result<Node> {
        let node = match self.peek() {
            b'"' | b'\'' => self.quoted()?,
            b'[' | b'{' => self.flow_collection()?,
            b'*' if !own.is_some() => self.alias()?,
            b':' if own.is_some() && self.is_blank(self.pos + 1) => Node::absent(self.span()),
            _ => {
                let node = self.block_plain(parent)?;
                return Ok(self.apply(own, node));
            }
        };
        self.skip_blanks();
        Ok(self.apply(own, node))
    }

    fn block_list(&mut self, column: isize) -> Result<Node> {
        self.descend()?;
        let (span, first) = (self.span(), self.items.len());
        loop {
            let item = self.node_after_indicator(column, Preceding::Dash)?;
            self.items.push(item);
            if !(self.continues(column, span)? && self.at_indicator(b'-')) {
                break;
            }
        }
        self.depth -= 1;
        Ok(Node::list(self.close_list(first), span))
    }

    /// `first_key` has been read already, and the cursor is at its colon.
    fn block_map(&mut self, column: isize, mut first_key: Option<Key>) -> Result<Node> {
        self.descend()?;
        let (span, first) = (first_key.as_ref().map_or(self.span(), |key| key.span), self.entries.len());
        loop {
            let entry = if first_key.is_none() && self.at_indicator(b'?') {
                self.explicit_entry(column)?
            } else {
                let mut key = match first_key.take() {
                    Some(key) => key,
                    None => self.simple_key(span)?,
                };
                self.pos += 1;
                self.skip_to_token(true)?;
                key.commented = std::mem::take(&mut self.saw_json_comment);
                let value = match self.peek().is_ascii_alphanumeric() && !self.starts_line() {
                    true => self.plain_value(column)?,
                    false => self.node_at_token(column, Preceding::Key, key.span, Properties::default())?,
                };
                Entry { key, value }
            };
            self.entries.push(entry);
            if !self.continues(column, span)? {
                break;
            }
        }
        self.depth -= 1;
        self.close_map(first, span)
    }

    /// The usual value: unquoted text on the line of its key.
    #[inline(always)]
    fn plain_value(&mut self, parent: isize) -> Result<Node> {
        let line = self.line_start;
        let node = self.block_plain(Some(parent))?;
        if self.at_indicator(b':') && !self.starts_line() {
            return Err(self.misplaced_colon(&node, line));
        }
        self.skip_to_token(true)?;
        Ok(node)
    }

    fn explicit_entry(&mut self, column: isize) -> Result<Entry> {
        let key = self.node_after_indicator(column, Preceding::Explicit)?;
        let key = self.key_from(key)?;
        let has_value = self.column() == column && self.at_indicator(b':');
        let value =
            if has_value { self.node_after_indicator(column, Preceding::Explicit)? } else { Node::absent(key.span) };
        Ok(Entry { key, value })
    }

    /// Reads a key on one line, up to its colon.
    #[inline]
    fn simple_key(&mut self, map: Span) -> Result<Key> {
        if let Some(key) = self.word_key() {
            return Ok(key);
        }
        let (start, line) = (self.pos, self.line_start);
        if self.at_indicator(b'-') {
            let error =
                self.error("a list item cannot stand among the keys of a map").related(map, "the map starts here");
            return Err(error.hint("put it under a key that has no other value, or fix the indentation"));
        }
        let own = self.properties()?;
        let node = self.single_node(None, own)?;
        if !self.at_indicator(b':') || self.line_start != line {
            let error = self.error_at(start, "expected `key: value` on this line");
            return Err(error.hint(match node.text().contains(':') {
                true => "put a space after the colon",
                false => "add the colon, or indent the line if it continues the value above",
            }));
        }
        self.key_from(node)
    }

    /// Whether the next token belongs to the collection at `column`.
    #[inline(always)]
    fn continues(&self, column: isize, collection: Span) -> Result<bool> {
        if self.peek() == END || (self.starts_line() && (self.column() < column || self.at_document_end())) {
            return Ok(false);
        }
        if self.starts_line() && self.column() == column {
            return Ok(true);
        }
        Err(self.out_of_line(column, collection))
    }

    #[cold]
    fn out_of_line(&self, column: isize, collection: Span) -> Diagnostic {
        if self.starts_line() {
            self.error("this line's indentation matches nothing above it")
                .label(format_args!("indented by {}", self.column()))
                .related(collection, format_args!("the enclosing block is indented by {column}"))
                .hint("line it up with its siblings")
        } else {
            self.error("unexpected text after a value").hint("put the whole value in quotes")
        }
    }

    #[cold]
    fn misplaced_colon(&self, value: &Node, value_line: usize) -> Diagnostic {
        if self.line_start == value_line {
            return self.error("a value cannot hold `: ` without quotes").hint("put the whole value in quotes");
        }
        let error = self.error_at(self.line_content, "this key is indented under something that already has a value");
        error.related(value.span, "the value starts here").hint(match value.style {
            Style::Plain => "line the key up with its siblings, or add a missing `:` on the line above",
            _ => "check for a missing closing quote or bracket",
        })
    }
}
