//! `|` and `>` scalars.

use super::{END, Parser};
use crate::diagnostic::Result;
use crate::yaml::{Node, Style, Tag};

impl<'a> Parser<'a> {
    /// Leaves the cursor at the first character of the line after the scalar.
    pub(super) fn block_scalar(&mut self, parent: isize) -> Result<Node> {
        let span = self.span();
        let style = if self.peek() == b'|' { Style::Literal } else { Style::Folded };
        let (chomping, increment) = self.block_header()?;
        let mut indent = increment.map(|increment| parent.max(0) as usize + increment);
        let mut lines: Vec<&'a str> = Vec::new();
        let mut deepest_blank = 0;
        let mut last_line_ended = true;
        while self.peek() == b'\n' {
            self.enter_line(self.pos + 1);
            let spaces = self.pos - self.line_start;
            if self.peek() == b'\t' && indent.is_none_or(|indent| spaces < indent) {
                let tab = self.pos;
                self.skip_blanks();
                if !matches!(self.peek(), b'\n' | END) {
                    return Err(self.tab_error(tab));
                }
                self.warn_of_blank_tab(tab);
            }
            if matches!(self.peek(), b'\n' | END) && indent.is_none_or(|indent| spaces <= indent) {
                deepest_blank = deepest_blank.max(spaces);
                lines.extend((self.peek() == b'\n').then_some(""));
                continue;
            }
            let indent = *indent.get_or_insert(spaces.max(deepest_blank).max((parent + 1).max(1) as usize));
            if spaces < indent {
                break;
            }
            self.pos = self.line_end(self.pos);
            lines.push(&self.text[self.line_start + indent..self.pos]);
            last_line_ended = self.peek() == b'\n';
        }
        let content = lines.iter().rposition(|line| !line.is_empty()).map_or(0, |last| last + 1);
        let mut text = if style == Style::Literal {
            lines[..content].join("\n")
        } else {
            fold_lines(lines[..content].iter().copied())
        };
        let final_break = usize::from(content > 0 && last_line_ended);
        let breaks = match chomping {
            Some(b'-') => 0,
            Some(_) => final_break + lines.len() - content,
            None => final_break,
        };
        text.extend(std::iter::repeat_n('\n', breaks));
        if self.has_separators {
            // These start a new line, whose indentation is no part of the text.
            let padding = " ".repeat(indent.unwrap_or(0));
            for separator in ["\u{2028}", "\u{2029}"] {
                text = text.replace(&format!("{separator}{padding}"), separator);
            }
        }
        Ok(Node::scalar(text, Tag::Str, style, span))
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

/// Joins the lines of a `>` block, without the breaks after its last text.
pub(in crate::yaml) fn fold_lines<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    let mut text = String::new();
    let mut blank_lines = 0;
    let mut previous_folds = None;
    for line in lines {
        if line.is_empty() {
            blank_lines += 1;
            continue;
        }
        let folds = !line.starts_with([' ', '\t']);
        match previous_folds {
            Some(true) if folds && blank_lines == 0 => text.push(' '),
            Some(previous) if !(previous && folds) => text.push('\n'),
            _ => {}
        }
        text.extend(std::iter::repeat_n('\n', blank_lines));
        text.push_str(line);
        (blank_lines, previous_folds) = (0, Some(folds));
    }
    text
}
