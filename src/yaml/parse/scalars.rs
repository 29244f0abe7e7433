//! Plain and quoted scalars.

use smol_str::SmolStr;

use super::{END, Parser};
use crate::diagnostic::{Diagnostic, Result};
use crate::yaml::lexical::ESCAPES;
use crate::yaml::typed::refused;
use crate::yaml::{Key, Node, Style, Tag};

impl<'a> Parser<'a> {
    /// The usual key: one word and a colon. The cursor moves only if it is one.
    #[inline(always)]
    pub(super) fn word_key(&mut self) -> Option<Key> {
        let rest = &self.text.as_bytes()[self.pos..];
        let length = word_length(rest)?;
        if !rest[0].is_ascii_alphanumeric() || rest[length] != b':' || !self.is_blank(self.pos + length + 1) {
            return None;
        }
        let key = Key::new(&self.text[self.pos..self.pos + length], self.span());
        self.pos += length;
        Some(key)
    }

    /// Leaves the cursor at a colon, a comment, or the first token of a later line.
    #[inline]
    pub(super) fn block_plain(&mut self, parent: Option<isize>) -> Result<Node> {
        self.check_plain_start()?;
        let span = self.span();
        let first = self.block_plain_line();
        let mut joined = String::new();
        while let Some(parent) = parent
            && self.peek() == b'\n'
        {
            let breaks = self.skip_breaks(parent)?;
            if self.column() <= parent || self.peek() == b'#' || self.at_indicator(b':') || self.at_document_end() {
                break;
            }
            if joined.is_empty() {
                joined.reserve(first.len() * 4);
                joined.push_str(first);
            }
            push_folded(&mut joined, breaks);
            joined.push_str(self.block_plain_line());
        }
        Ok(Node::plain(self.finish(if joined.is_empty() { first } else { &joined }), span))
    }

    #[inline]
    fn block_plain_line(&mut self) -> &'a str {
        let (start, bytes) = (self.pos, self.text.as_bytes());
        loop {
            self.pos =
                memchr::memchr3(b'\n', b':', b'#', &bytes[self.pos..]).map_or(bytes.len(), |length| self.pos + length);
            match self.peek() {
                b':' if !self.is_blank(self.pos + 1) => self.pos += 1,
                b'#' if !self.is_blank(self.pos - 1) => self.pos += 1,
                _ => return self.text[start..self.pos].trim_ascii_end(),
            }
        }
    }

    pub(super) fn flow_plain(&mut self) -> Result<Node> {
        self.check_plain_start()?;
        let span = self.span();
        let first = self.flow_plain_line();
        let mut joined = String::new();
        while self.peek() == b'\n' {
            let breaks = self.skip_breaks(-1)?;
            if self.ends_flow_plain() || self.at_document_end() || self.at_indicator(b'?') {
                break;
            }
            if joined.is_empty() {
                joined.push_str(first);
            }
            push_folded(&mut joined, breaks);
            joined.push_str(self.flow_plain_line());
        }
        let text = if joined.is_empty() { first } else { &joined };
        if text.contains('?') {
            self.findings
                .push(refused("a `?` in unquoted text within brackets").at(span).hint("put the text in quotes"));
        }
        Ok(Node::plain(self.finish(text), span))
    }

    fn flow_plain_line(&mut self) -> &'a str {
        let start = self.pos;
        while !self.ends_flow_plain() {
            self.pos += 1;
        }
        self.text[start..self.pos].trim_ascii_end()
    }

    #[inline]
    fn ends_flow_plain(&self) -> bool {
        match self.peek() {
            b',' | b'[' | b']' | b'{' | b'}' | b'\n' | END => true,
            b':' => self.is_blank(self.pos + 1),
            b'#' => self.is_blank(self.pos - 1),
            _ => false,
        }
    }

    #[inline]
    fn check_plain_start(&self) -> Result<()> {
        match self.peek() {
            b'-' | b'?' | b':' if !self.is_blank(self.pos + 1) => Ok(()),
            first @ (b'-' | b'?' | b':' | b',' | b']' | b'}' | b'|' | b'>' | b'%' | b'@' | b'`' | b'*') => Err(self
                .error(format_args!("unquoted text cannot start with `{}` here", char::from(first)))
                .hint("put it in quotes")),
            b'\n' | b'#' | END => Err(self.error("expected `key: value` on this line")),
            _ => Ok(()),
        }
    }

    /// Passes line ends and leading blanks within a scalar, and counts the line ends.
    #[inline]
    fn skip_breaks(&mut self, parent: isize) -> Result<usize> {
        let mut breaks = 0;
        while self.peek() == b'\n' {
            self.enter_line(self.pos + 1);
            breaks += 1;
            if self.peek() == b'\t' {
                if self.column() <= parent {
                    self.skip_misplaced_tab(false)?;
                }
                self.skip_blanks();
                self.line_content = self.pos;
            }
        }
        Ok(breaks)
    }

    /// White space around U+2028 and U+2029 goes, as it does around any line break.
    #[inline]
    fn finish(&self, text: &str) -> SmolStr {
        if self.has_separators { trim_around_separators(text).into() } else { text.into() }
    }

    pub(super) fn quoted(&mut self) -> Result<Node> {
        let (open, quote) = (self.pos, self.peek());
        let (style, escape) = if quote == b'"' { (Style::Double, b'\\') } else { (Style::Single, quote) };
        let mut text = String::new();
        self.pos += 1;
        loop {
            let Some(length) = memchr::memchr3(quote, escape, b'\n', &self.text.as_bytes()[self.pos..]) else {
                return Err(self.unclosed_quote(open));
            };
            let mut run = &self.text[self.pos..self.pos + length];
            let is_whole = self.pos == open + 1;
            self.pos += length;
            let trimmed;
            if self.has_separators {
                trimmed = trim_around_separators(run);
                run = &trimmed;
            }
            match self.peek() {
                b'\n' => {
                    text.push_str(run.trim_ascii_end());
                    let breaks = self.skip_breaks(-1)?;
                    if self.at_document_end() {
                        return Err(self.unclosed_quote(open));
                    }
                    push_folded(&mut text, breaks);
                }
                b'\\' => {
                    text.push_str(run);
                    self.escape(&mut text, open)?;
                }
                b'\'' if self.byte(self.pos + 1) == b'\'' => {
                    text.push_str(run);
                    text.push('\'');
                    self.pos += 2;
                }
                _ => {
                    self.pos += 1;
                    let text = if is_whole { SmolStr::new(run) } else { (text + run).into() };
                    return Ok(Node::scalar(text, Tag::Str, style, self.source.span(open)));
                }
            }
        }
    }

    fn escape(&mut self, text: &mut String, open: usize) -> Result<()> {
        let (start, letter) = (self.pos, self.byte(self.pos + 1));
        if letter == END {
            return Err(self.unclosed_quote(open));
        }
        if letter == b'\n' {
            self.pos += 1;
            let breaks = self.skip_breaks(-1)?;
            text.extend(std::iter::repeat_n('\n', breaks - 1));
            return Ok(());
        }
        let (meaning, length) = match letter {
            b'x' => (self.hex(start + 2, 2).and_then(char::from_u32), 4),
            b'U' => (self.hex(start + 2, 8).and_then(char::from_u32), 10),
            b'u' => match self.surrogate_pair(start) {
                Some(c) => (Some(c), 12),
                None => (self.hex(start + 2, 4).and_then(char::from_u32), 6),
            },
            b'/' => (Some('/'), 2),
            _ => (ESCAPES.iter().find(|&&(name, _)| name == letter).map(|&(_, meaning)| meaning), 2),
        };
        let Some(meaning) = meaning else {
            let error = self.error_at(start, "this is not an escape that YAML knows");
            return Err(error.hint("double the backslash, or use single quotes"));
        };
        if letter == b'/' || length == 12 {
            let finding = refused("this JSON escape").at(self.source.span(start));
            self.findings.push(finding.hint("write the character itself"));
        }
        text.push(meaning);
        self.pos += length;
        Ok(())
    }

    fn hex(&self, start: usize, length: usize) -> Option<u32> {
        let digits = self.text.get(start..start + length).filter(|digits| !digits.starts_with('+'))?;
        u32::from_str_radix(digits, 16).ok()
    }

    fn surrogate_pair(&self, start: usize) -> Option<char> {
        let high = self.hex(start + 2, 4).filter(|high| (0xd800..0xdc00).contains(high))?;
        let low = self.hex(start + 8, 4).filter(|_| self.text.get(start + 6..start + 8) == Some("\\u"))?;
        char::decode_utf16([high as u16, low as u16]).next()?.ok()
    }

    #[cold]
    fn unclosed_quote(&self, open: usize) -> Diagnostic {
        self.error_at(open, "this quote is never closed").hint("add the closing quote")
    }
}

/// The bytes before the first colon or white space. Taking eight at a time saves 3% of Argo CD's instructions.
#[inline]
fn word_length(bytes: &[u8]) -> Option<usize> {
    let each = |byte| u64::from_le_bytes([byte; 8]);
    let below = |word: u64, limit| word.wrapping_sub(each(limit)) & !word & each(0x80);
    let (words, rest) = bytes.as_chunks::<8>();
    for (index, word) in words.iter().map(|word| u64::from_le_bytes(*word)).enumerate() {
        let ends = below(word, b' ' + 1) | below(word ^ each(b':'), 1);
        if ends != 0 {
            return Some(index * 8 + ends.trailing_zeros() as usize / 8);
        }
    }
    Some(words.len() * 8 + rest.iter().position(|&byte| byte == b':' || byte <= b' ')?)
}

/// One line end reads as a space, and each further one as itself.
#[inline]
fn push_folded(text: &mut String, breaks: usize) {
    if breaks == 1 { text.push(' ') } else { text.extend(std::iter::repeat_n('\n', breaks - 1)) }
}

#[cold]
fn trim_around_separators(text: &str) -> String {
    let mut trimmed = String::new();
    for piece in text.split_inclusive(['\u{2028}', '\u{2029}']) {
        let piece = if !trimmed.is_empty() { piece.trim_start_matches([' ', '\t']) } else { piece };
        let words = piece.trim_end_matches(['\u{2028}', '\u{2029}']);
        trimmed.push_str(if words.len() < piece.len() { words.trim_end_matches([' ', '\t']) } else { words });
        trimmed.push_str(&piece[words.len()..]);
    }
    trimmed
}
