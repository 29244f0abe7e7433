//! `|` and `>` scalars.

use super::{END, Parser};
use crate::diagnostic::Result;
use crate::yaml::lexical::{fold_lines, is_break};
use crate::yaml::{Node, Style, Tag};

impl<'a> Parser<'a> {
    /// Leaves the cursor at the first character of the line after the scalar.
    pub(super) fn block_scalar(&mut self, parent: isize) -> Result<Node> {
        let span = self.span();
        let style = if self.peek() == b'|' { Style::Literal } else { Style::Folded };
        let (chomping, increment) = self.block_header()?;
        let mut indent = increment.map(|increment| parent.max(0) as usize + increment);
        // Each line's text, and the break that ends it.
        let mut lines: Vec<(&'a str, &'a str)> = Vec::new();
        let mut deepest_blank = 0;
        while let Some(previous_break) = self.break_at(self.pos) {
            self.enter_line(self.pos + previous_break.len());
            let spaces = self.pos - self.line_start;
            if self.peek() == b'\t' && indent.is_none_or(|indent| spaces < indent) {
                let tab = self.pos;
                self.skip_blanks();
                if !matches!(self.peek(), b'\n' | END) {
                    return Err(self.tab_error(tab));
                }
                self.warn_of_blank_tab(tab);
            }
            let next_break = self.break_at(self.pos);
            if (next_break.is_some() || self.peek() == END) && indent.is_none_or(|indent| spaces <= indent) {
                deepest_blank = deepest_blank.max(spaces);
                lines.extend(next_break.map(|end| ("", end)));
                continue;
            }
            let indent = *indent.get_or_insert(spaces.max(deepest_blank).max((parent + 1).max(1) as usize));
            if spaces < indent {
                break;
            }
            self.pos = self.block_line_end();
            lines.push((&self.text[self.line_start + indent..self.pos], self.break_at(self.pos).unwrap_or("")));
        }
        let content = lines.iter().rposition(|(line, _)| !line.is_empty()).map_or(0, |last| last + 1);
        let last_break = lines[..content].last().map_or("", |&(_, end)| end);
        let mut text = if style == Style::Literal {
            let mut text = lines[..content].iter().flat_map(|&(line, end)| [line, end]).collect::<Vec<_>>().concat();
            text.truncate(text.len() - last_break.len());
            text
        } else {
            fold_lines(lines[..content].iter().copied())
        };
        if chomping != Some(b'-') {
            text.push_str(last_break);
        }
        if chomping == Some(b'+') {
            text.extend(lines[content..].iter().map(|&(_, end)| end));
        }
        Ok(Node::scalar(text, Tag::Str, style, span))
    }

    fn break_at(&self, pos: usize) -> Option<&'a str> {
        match self.byte(pos) {
            b'\n' => Some("\n"),
            _ if self.has_separators => {
                self.text.get(pos..pos + '\u{2028}'.len_utf8()).filter(|mark| mark.starts_with(is_break))
            }
            _ => None,
        }
    }

    fn block_line_end(&self) -> usize {
        if !self.has_separators {
            return self.line_end(self.pos);
        }
        self.text[self.pos..].find(is_break).map_or(self.text.len(), |length| self.pos + length)
    }

    fn block_header(&mut self) -> Result<(Option<u8>, Option<usize>)> {
        let (mut chomping, mut increment) = (None, None);
        loop {
            self.pos += 1;
            match self.peek() {
                sign @ (b'+' | b'-') if chomping.is_none() => chomping = Some(sign),
                digit @ b'1'..=b'9' if increment.is_none() => increment = Some(usize::from(digit - b'0')),
                _ => break,
            }
        }
        self.skip_blanks();
        match self.peek() {
            b'#' => self.skip_comment(),
            b'\n' | END => {}
            _ => {
                let error = self.error("text cannot follow `|` or `>` on the same line");
                return Err(error.hint("start it on the next line, or put the whole value in quotes"));
            }
        }
        Ok((chomping, increment))
    }
}
