//! A recursive-descent YAML reader that accepts what go-yaml accepts. This file is the cursor that its parts share.
//!
//! The usual key and value have short cuts, and `inline(always)` with `cold` keeps the rare cases out of their way.
//! Together these save a sixth of the instructions of Argo CD's build.

mod block;
mod block_scalar;
mod flow;
mod properties;
mod scalars;

use super::lexical::is_break;
use super::typed::refused;
use super::{Entry, Node};
use crate::diagnostic::source::{Source, Span};
use crate::diagnostic::{Diagnostic, Result};
use crate::util::limits;

/// kustomize reads resources and its own files with libraries that differ on `<<`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum YamlDialect {
    Resource,
    Config,
}

pub(super) struct Parser<'a> {
    source: &'a Source,
    /// The source up to the end of the piece being read.
    text: &'a str,
    dialect: YamlDialect,
    pos: usize,
    line_start: usize,
    /// The first character of this line that is not a space.
    line_content: usize,
    depth: usize,
    /// The members of every open collection, so that each is allocated once, at its final size.
    entries: Vec<Entry>,
    items: Vec<Node>,
    anchors: properties::Anchors<'a>,
    /// A comment that starts like JSON has been passed since the last key.
    saw_json_comment: bool,
    /// The text has a U+2028 or U+2029, which YAML 1.1 counts as line breaks.
    has_separators: bool,
    /// The offset of each comment, when asked for.
    pub(super) comments: Option<Vec<usize>>,
    pub(super) findings: Vec<Diagnostic>,
}

/// What follows a document.
#[derive(PartialEq)]
pub(super) enum After {
    Nothing,
    /// `---`, or `...` and more.
    Document,
    /// Content that belongs to no document.
    Stray,
}

impl<'a> Parser<'a> {
    /// Reads a range that starts at the start of a line.
    pub(super) fn new(source: &'a Source, range: std::ops::Range<usize>, dialect: YamlDialect) -> Result<Self> {
        let mut parser = Parser {
            source,
            text: &source.text[..range.end],
            dialect,
            pos: range.start,
            line_start: range.start,
            line_content: range.start,
            depth: 0,
            entries: Vec::with_capacity(32),
            items: Vec::new(),
            anchors: properties::Anchors::new(range.len()),
            saw_json_comment: false,
            has_separators: false,
            comments: None,
            findings: Vec::new(),
        };
        parser.check_characters()?;
        if parser.text[range.start..].starts_with('\u{feff}') {
            parser.pos += '\u{feff}'.len_utf8();
        }
        parser.enter_line(parser.pos);
        Ok(parser)
    }

    fn check_characters(&mut self) -> Result<()> {
        let piece = &self.text[self.pos..];
        // Without branches, so that the compiler vectorises it.
        let is_unusual = |byte: u8| ((byte < b' ') & (byte != b'\n') & (byte != b'\t')) | (byte > b'~');
        for (number, chunk) in piece.as_bytes().chunks(256).enumerate() {
            if !chunk.iter().fold(false, |any, &byte| any | is_unusual(byte)) {
                continue;
            }
            let offsets = (number * 256..).zip(chunk).filter(|&(_, &byte)| is_unusual(byte));
            for (offset, c) in offsets.filter_map(|(offset, _)| Some((offset, piece.get(offset..)?.chars().next()?))) {
                self.has_separators |= is_break(c);
                if c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') {
                    let message = format!("YAML does not allow the control character U+{:04X}", u32::from(c));
                    return Err(self
                        .error_at(self.pos + offset, message)
                        .hint("remove it, and check that this is a text file"));
                }
            }
        }
        Ok(())
    }

    /// Passes any `%` lines, and returns the place of the first.
    pub(super) fn directives(&mut self) -> Result<Option<Span>> {
        let mut first = None;
        self.skip_to_token(false)?;
        while self.peek() == b'%' && self.pos == self.line_start {
            if !["%YAML", "%TAG"].iter().any(|name| self.text[self.pos..].starts_with(name)) {
                return Err(self.error("a line cannot start with `%`").hint("put the text in quotes"));
            }
            first.get_or_insert(self.span());
            self.pos = self.line_end(self.pos);
            self.skip_to_token(false)?;
        }
        Ok(first)
    }

    /// Reads the next document. An empty one is null.
    pub(super) fn document(&mut self) -> Result<(Node, After)> {
        self.directives()?;
        self.anchors.clear();
        if self.at_marker("---") {
            self.pos += 3;
        }
        let node = self.root()?;
        let mut ended = false;
        while self.at_marker("...") {
            self.pos += 3;
            self.skip_to_token(true)?;
            if !self.starts_line() && self.peek() != END {
                return Err(self
                    .error("`...` ends a document, and nothing can follow it on its line")
                    .hint("indent the line if it is part of a value"));
            }
            ended = true;
        }
        let after = match self.peek() {
            END => After::Nothing,
            _ if ended || self.at_marker("---") => After::Document,
            _ => After::Stray,
        };
        Ok((node, after))
    }

    /// The bytes that aliases have stood for so far.
    pub(super) fn expansion(&self) -> usize {
        self.anchors.expansion
    }

    #[inline]
    fn byte(&self, pos: usize) -> u8 {
        self.text.as_bytes().get(pos).copied().unwrap_or(END)
    }

    #[inline]
    fn peek(&self) -> u8 {
        self.byte(self.pos)
    }

    #[inline]
    fn is_blank(&self, pos: usize) -> bool {
        matches!(self.byte(pos), b' ' | b'\t' | b'\n' | END)
    }

    /// Whether the cursor is at this character with white space after it.
    #[inline]
    fn at_indicator(&self, indicator: u8) -> bool {
        self.peek() == indicator && self.is_blank(self.pos + 1)
    }

    fn at_marker(&self, marker: &str) -> bool {
        self.pos == self.line_start && self.text[self.pos..].starts_with(marker) && self.is_blank(self.pos + 3)
    }

    #[inline]
    fn at_document_end(&self) -> bool {
        match self.peek() {
            END => true,
            b'-' => self.at_marker("---"),
            b'.' => self.at_marker("..."),
            _ => false,
        }
    }

    #[inline]
    fn column(&self) -> isize {
        (self.pos - self.line_start) as isize
    }

    #[inline]
    fn starts_line(&self) -> bool {
        self.pos == self.line_content
    }

    #[inline]
    pub(super) fn span(&self) -> Span {
        self.source.span(self.pos)
    }

    #[inline]
    fn line_end(&self, from: usize) -> usize {
        memchr::memchr(b'\n', &self.text.as_bytes()[from..]).map_or(self.text.len(), |length| from + length)
    }

    /// Moves past the indentation of the line that starts at `start`.
    #[inline]
    fn enter_line(&mut self, start: usize) {
        self.line_start = start;
        self.pos = start + count_spaces(&self.text.as_bytes()[start..]);
        self.line_content = self.pos;
    }

    #[inline]
    fn skip_blanks(&mut self) {
        while matches!(self.peek(), b' ' | b'\t') {
            self.pos += 1;
        }
    }

    /// Passes white space and comments in block context. Tabs may follow a value or a colon, but never indent.
    #[inline(always)]
    fn skip_to_token(&mut self, tabs_allowed: bool) -> Result<()> {
        match self.peek() {
            b' ' if !self.starts_line() => self.pos += 1,
            b'\n' => self.enter_line(self.pos + 1),
            _ => {}
        }
        if matches!(self.peek(), b' ' | b'\n' | b'#' | b'\t') { self.skip_more(tabs_allowed) } else { Ok(()) }
    }

    fn skip_more(&mut self, tabs_allowed: bool) -> Result<()> {
        let mut tabs_allowed = tabs_allowed && !self.starts_line();
        let mut after_comment = false;
        loop {
            match self.peek() {
                b' ' => self.pos += 1,
                b'\n' => {
                    self.enter_line(self.pos + 1);
                    tabs_allowed = false;
                }
                b'#' => {
                    after_comment = self.starts_line() || after_comment;
                    self.skip_comment();
                }
                b'\t' if tabs_allowed => self.pos += 1,
                b'\t' => self.skip_misplaced_tab(after_comment)?,
                _ => return Ok(()),
            }
        }
    }

    fn skip_comment(&mut self) {
        let end = self.line_end(self.pos);
        self.saw_json_comment |= self.text[self.pos..end].trim_start_matches(['#', ' ']).starts_with("{\"");
        if let Some(comments) = &mut self.comments {
            comments.push(self.pos);
        }
        self.pos = end;
    }

    #[cold]
    fn skip_misplaced_tab(&mut self, after_comment: bool) -> Result<()> {
        let tab = self.pos;
        let indents = self.starts_line();
        self.skip_blanks();
        if !matches!(self.peek(), b'\n' | b'#' | END) {
            return Err(self.tab_error(tab));
        }
        // go-yaml lets tabs pass on the way to a comment, if it was already reading comments or a line's end.
        let comment_follows =
            || self.text[self.pos..].bytes().take(512).find(|byte| !byte.is_ascii_whitespace()) == Some(b'#');
        if !((after_comment || !indents) && comment_follows()) {
            self.warn_of_blank_tab(tab);
        }
        Ok(())
    }

    fn warn_of_blank_tab(&mut self, tab: usize) {
        self.findings
            .push(refused("a tab on an otherwise blank line").at(self.source.span(tab)).hint("remove the tab"));
    }

    fn tab_error(&self, tab: usize) -> Diagnostic {
        self.error_at(tab, "YAML does not allow a tab as indentation").hint("indent with spaces")
    }

    /// The open items from `first` on. A long list keeps the buffer, since a copy would add a fifth to its memory.
    fn close_list(&mut self, first: usize) -> Vec<Node> {
        const LONG: usize = 1 << 12;
        if self.items.len() - first < LONG.max(first) {
            return self.items.drain(first..).collect();
        }
        let outer = self.items.drain(..first).collect();
        std::mem::replace(&mut self.items, outer)
    }

    fn descend(&mut self) -> Result<()> {
        self.depth += 1;
        if self.depth > limits::NESTING { Err(too_deep().at(self.span())) } else { Ok(()) }
    }

    #[cold]
    fn error(&self, message: impl std::fmt::Display) -> Diagnostic {
        self.error_at(self.pos, message)
    }

    #[cold]
    fn error_at(&self, pos: usize, message: impl std::fmt::Display) -> Diagnostic {
        let error = Diagnostic::error(message).at(self.source.span(pos));
        let line_start = self.text[..pos].rfind('\n').map_or(0, |end| end + 1);
        let line = &self.text[line_start..self.line_end(pos)];
        if ["<<<<<<<", "=======", ">>>>>>>"].iter().any(|marker| line.starts_with(marker)) {
            error.note("this looks like an unresolved merge conflict")
        } else if line.starts_with("```") {
            error.note("this looks like a Markdown code fence: remove the line")
        } else if line.contains(is_break) {
            error.note("this line has an invisible U+2028 or U+2029, which YAML takes for a line break")
        } else if line.contains("{{") {
            error.note("this looks like a template, and kustomize does not fill templates in")
        } else {
            error
        }
    }
}

/// Stands for the end of the text, which cannot hold a NUL.
const END: u8 = 0;

/// Eight bytes at a time: indentation is over half of a typical CRD.
#[inline]
fn count_spaces(bytes: &[u8]) -> usize {
    let (words, rest) = bytes.as_chunks::<8>();
    for (index, word) in words.iter().enumerate() {
        let others = u64::from_le_bytes(*word) ^ u64::from_le_bytes([b' '; 8]);
        if others != 0 {
            return index * 8 + others.trailing_zeros() as usize / 8;
        }
    }
    words.len() * 8 + rest.iter().take_while(|&&byte| byte == b' ').count()
}

pub(crate) fn too_deep() -> Diagnostic {
    Diagnostic::error(format_args!("maps and lists are nested deeper than the limit of {} levels", limits::NESTING))
}

pub(crate) fn too_much_expansion(what: &str) -> Diagnostic {
    Diagnostic::error(format_args!("{what} expand to more than the limit of {} MiB", limits::EXPANSION_BYTES >> 20))
}
