//! Choosing a string's quotes, and writing it folded at go-yaml's width.

use std::fmt::Write;

use super::Style;
use super::lexical::{ESCAPES, is_break};
use super::scalar::{self, Resolved};

const NEWLINE: u8 = 1;
const TAB: u8 = 2;
/// A character that only an escape can hold.
const UNPRINTABLE: u8 = 4;
const WIDE: u8 = 8;
const COLON_OR_HASH: u8 = 16;
const SPACE: u8 = 32;
/// U+2028 or U+2029, which YAML 1.1 counts as line breaks.
const SEPARATOR: u8 = 64;
/// A character that JSON leaves raw and YAML then refuses or folds.
const RAW_CONTROL: u8 = 128;

#[inline]
const fn class_of(byte: u8) -> u8 {
    let (is_newline, is_tab, is_delete) = (byte == b'\n', byte == b'\t', byte == 0x7f);
    (is_newline as u8 * NEWLINE)
        | (is_tab as u8 * TAB)
        | (((byte < b' ') & !is_newline & !is_tab) as u8 * UNPRINTABLE)
        | (is_delete as u8 * (UNPRINTABLE | RAW_CONTROL))
        | ((byte == b' ') as u8 * SPACE)
        | (((byte == b':') | (byte == b'#')) as u8 * COLON_OR_HASH)
        | ((byte > 0x7f) as u8 * WIDE)
}

const CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 256 {
        classes[byte] = class_of(byte as u8);
        byte += 1;
    }
    classes
};

fn is_printable(c: char) -> bool {
    matches!(c, '\n' | ' '..='~' | '\u{a0}'..='\u{d7ff}' | '\u{e000}'..='\u{fffd}') && c != '\u{feff}'
}

/// What in a string limits the styles that can hold it.
#[derive(Clone, Copy)]
pub(crate) struct ScannedText<'a> {
    text: &'a str,
    classes: u8,
}

impl<'a> ScannedText<'a> {
    #[inline]
    pub(crate) fn of(text: &'a str) -> Self {
        // The compiler vectorises the comparisons, which beats the table on long text.
        let (chunks, rest) = text.as_bytes().as_chunks::<16>();
        let classes = chunks.as_flattened().iter().fold(0, |classes, &byte| classes | class_of(byte));
        let mut classes = rest.iter().fold(classes, |classes, &byte| classes | CLASSES[byte as usize]);
        if classes & WIDE != 0 {
            classes |= text.chars().filter(|c| !c.is_ascii()).fold(0, |classes, c| match c {
                '\u{2028}' | '\u{2029}' => classes | SEPARATOR,
                '\u{80}'..='\u{9f}' | '\u{fffe}' | '\u{ffff}' => classes | UNPRINTABLE | RAW_CONTROL,
                _ if is_printable(c) => classes,
                _ => classes | UNPRINTABLE,
            });
        }
        ScannedText { text, classes }
    }

    fn has(self, classes: u8) -> bool {
        self.classes & classes != 0
    }

    pub(crate) fn has_raw_control(self) -> bool {
        self.has(RAW_CONTROL)
    }

    pub(crate) fn is_multiline(self) -> bool {
        self.has(NEWLINE | SEPARATOR)
    }

    fn has_space_before_break(self) -> bool {
        let text = self.text;
        (self.has(NEWLINE) && memchr::memchr_iter(b'\n', text.as_bytes()).any(|at| text[..at].ends_with(' ')))
            || (self.has(SEPARATOR) && (text.contains(" \u{2028}") || text.contains(" \u{2029}")))
    }

    pub(crate) fn fits_block_with_tabs(self) -> bool {
        !self.text.is_empty() && !self.has(UNPRINTABLE) && !self.text.ends_with(' ') && !self.has_space_before_break()
    }

    pub(super) fn fits_single(self) -> bool {
        let space_after_break = || self.text.split(is_break).skip(1).any(|line| line.starts_with(' '));
        !self.has(UNPRINTABLE | TAB) && !(self.is_multiline() && (self.has_space_before_break() || space_after_break()))
    }

    #[inline]
    pub(super) fn fits_plain(self) -> bool {
        let bytes = self.text.as_bytes();
        let starts_badly = match bytes {
            []
            | [b'-' | b'?' | b':']
            | [b'-' | b'?' | b':', b' ', ..]
            | [b'-', b'-', b'-', ..]
            | [b'.', b'.', b'.', ..] => true,
            [first, ..] => matches!(
                first,
                b' ' | b'#'
                    | b','
                    | b'['
                    | b']'
                    | b'{'
                    | b'}'
                    | b'&'
                    | b'*'
                    | b'!'
                    | b'|'
                    | b'>'
                    | b'\''
                    | b'"'
                    | b'%'
                    | b'@'
                    | b'`'
            ),
        };
        let is_indicator = |at: usize| match bytes[at] {
            b':' => bytes.get(at + 1).is_none_or(|&next| next == b' '),
            _ => bytes[..at].ends_with(b" "),
        };
        !(starts_badly
            || self.has(NEWLINE | TAB | UNPRINTABLE | SEPARATOR)
            || bytes.ends_with(b" ")
            || (self.has(COLON_OR_HASH) && memchr::memchr2_iter(b':', b'#', bytes).any(is_indicator)))
    }

    /// The style in which kustomize prints this string.
    #[inline]
    pub(crate) fn style(self) -> Style {
        if self.is_bare_word() { Style::Plain } else { self.careful_style() }
    }

    /// Most strings are one word that needs neither quotes nor folding.
    #[inline]
    pub(super) fn is_bare_word(self) -> bool {
        let is_text = || self.text.len() > "false".len() || matches!(scalar::resolve_v11(self.text), Resolved::Str);
        self.classes == 0 && self.text.as_bytes().first().is_some_and(u8::is_ascii_alphabetic) && is_text()
    }

    fn careful_style(self) -> Style {
        if self.has(NEWLINE) {
            if self.fits_block_with_tabs() && !self.has(TAB) { Style::Literal } else { Style::Double }
        } else if scalar::resolve_v11(self.text) != Resolved::Str
            || (self.has(COLON_OR_HASH) && scalar::is_sexagesimal(self.text))
        {
            Style::Double
        } else if self.fits_plain() {
            Style::Plain
        } else if self.fits_single() {
            Style::Single
        } else {
            Style::Double
        }
    }
}

/// Text output that knows its column.
#[derive(Default)]
pub(crate) struct Writer {
    pub(crate) out: String,
    /// Where the line would start if every character on it took one byte.
    line_start: usize,
}

/// A width that never folds.
pub(crate) const UNLIMITED: usize = usize::MAX / 2;

impl Writer {
    pub(super) fn column(&self) -> usize {
        self.out.len() - self.line_start
    }

    /// Moves to `indent` on a line of its own.
    #[inline]
    pub(crate) fn start_line(&mut self, indent: usize) {
        if self.column() > 0 {
            self.line_break('\n');
        }
        self.pad(indent);
    }

    #[inline]
    pub(super) fn line_break(&mut self, line_break: char) {
        self.out.push(line_break);
        self.line_start = self.out.len();
    }

    #[inline]
    fn pad(&mut self, mut spaces: usize) {
        const SPACES: &str = "                                                                ";
        while spaces > 0 {
            let run = spaces.min(SPACES.len());
            self.out.push_str(&SPACES[..run]);
            spaces -= run;
        }
    }

    fn push(&mut self, c: char) {
        self.out.push(c);
        self.line_start += c.len_utf8() - 1;
    }

    /// Writes a string in a style that can hold it. A space past `width` becomes a line break and `indent`.
    #[inline]
    pub(crate) fn scalar(&mut self, scanned: ScannedText, style: Style, indent: usize, width: usize) {
        match style {
            Style::Literal | Style::Folded => self.block(scanned, style, indent),
            Style::Double => self.double_quoted(scanned.text, indent, width),
            Style::Single => {
                self.out.push('\'');
                let escaped = scanned.text.replace('\'', "''");
                self.words(ScannedText { text: &escaped, ..scanned }, indent, width);
                self.push('\'');
            }
            _ => self.words(scanned, indent, width),
        }
    }

    #[inline]
    fn words(&mut self, scanned: ScannedText, indent: usize, width: usize) {
        let text = scanned.text;
        if scanned.has(WIDE | NEWLINE) {
            return self.wide_words(text, indent, width);
        }
        let mut written = 0;
        while scanned.has(SPACE) && self.column() + text.len() - written > width {
            let earliest = written + (width + 1).saturating_sub(self.column());
            let tail = text.as_bytes().get(earliest..).unwrap_or_default();
            let spaces = tail.iter().zip(earliest..).filter(|&(&byte, _)| byte == b' ');
            let Some(space) = spaces.map(|(_, at)| at).find(|&at| is_lone_space(text, at)) else { break };
            self.out.push_str(&text[written..space]);
            self.start_line(indent);
            written = space + 1;
        }
        self.out.push_str(&text[written..]);
    }

    fn wide_words(&mut self, text: &str, indent: usize, width: usize) {
        let mut after_break = false;
        for (at, c) in text.char_indices() {
            if is_break(c) {
                if c == '\n' && !after_break {
                    self.line_break('\n');
                }
                self.line_break(c);
            } else if self.column() > width && is_lone_space(text, at) {
                self.start_line(indent);
            } else {
                if after_break {
                    self.pad(indent);
                }
                self.push(c);
            }
            after_break = is_break(c);
        }
    }

    fn double_quoted(&mut self, text: &str, indent: usize, width: usize) {
        // go-yaml looks for a byte-order mark at the start of the string each time, not at the character.
        let escapes_all = text.starts_with('\u{feff}');
        self.out.push('"');
        for (at, c) in text.char_indices() {
            if escapes_all || !is_printable(c) || is_break(c) || c == '"' || c == '\\' {
                self.escape(c);
            } else if c == ' ' && self.column() > width && at > 0 && at + 1 < text.len() && !text[..at].ends_with(' ') {
                self.start_line(indent);
                if text[at + 1..].starts_with(' ') {
                    self.out.push('\\');
                }
            } else {
                self.push(c);
            }
        }
        self.out.push('"');
    }

    fn escape(&mut self, c: char) {
        let named = ESCAPES.iter().find(|&&(_, meaning)| meaning == c).filter(|_| c != ' ' && c != '\'');
        let _ = match (named, u32::from(c)) {
            (Some(&(name, _)), _) => write!(self.out, "\\{}", char::from(name)),
            (None, code @ ..=0xff) => write!(self.out, "\\x{code:02X}"),
            (None, code @ ..=0xffff) => write!(self.out, "\\u{code:04X}"),
            (None, code) => write!(self.out, "\\U{code:08X}"),
        };
    }

    fn block(&mut self, scanned: ScannedText, style: Style, indent: usize) {
        let text = scanned.text;
        self.out.push(if style == Style::Folded { '>' } else { '|' });
        if text.starts_with(|c| c == ' ' || is_break(c)) {
            self.out.push('2');
        }
        match text.strip_suffix(is_break) {
            None => self.out.push('-'),
            Some(rest) if rest.is_empty() || rest.ends_with(is_break) => self.out.push('+'),
            Some(_) => {}
        }
        self.line_break('\n');
        let mut rest = text;
        while !rest.is_empty() {
            let end = if scanned.has(SEPARATOR) { rest.find(is_break) } else { memchr::memchr(b'\n', rest.as_bytes()) };
            let (line, tail) = rest.split_at(end.unwrap_or(rest.len()));
            if !line.is_empty() {
                self.pad(indent);
                self.out.push_str(line);
            }
            let Some(line_break) = tail.chars().next() else { break };
            if style == Style::Folded && line.starts_with(|c| c != ' ' && c != '\t') {
                self.line_break('\n');
            }
            self.line_break(line_break);
            rest = &tail[line_break.len_utf8()..];
        }
    }
}

fn is_lone_space(text: &str, at: usize) -> bool {
    let bytes = text.as_bytes();
    bytes[at] == b' ' && at > 0 && bytes[at - 1] != b' ' && bytes.get(at + 1).is_some_and(|&next| next != b' ')
}
