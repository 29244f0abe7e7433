//! Go's spellings of strings, characters and numbers.

use super::TemplateParser;
use super::pipeline::is_word_character;
use crate::template::syntax::Term;
use crate::template::{Error, Result};

/// What an escape stands for.
enum Escaped {
    Character(char),
    Byte(u8),
}

impl TemplateParser<'_> {
    pub(super) fn string(&mut self) -> Result<Term> {
        let start = self.pos;
        let body = &self.rest()[1..];
        if self.peek() == b'`' {
            let length = body.find('`').ok_or_else(|| self.error("this string has no closing backtick"))?;
            self.pos += length + 2;
            let raw = &body[..length];
            return Ok(Term::Text(if raw.contains('\r') { raw.replace('\r', "").into() } else { raw.into() }));
        }
        let mut bytes = Vec::new();
        self.pos += 1;
        loop {
            let rest = self.rest();
            let length = memchr::memchr3(b'"', b'\\', b'\n', rest.as_bytes()).unwrap_or(rest.len());
            self.pos += length;
            let stop = self.peek();
            if !matches!(stop, b'"' | b'\\') {
                return Err(self.error_at(start, "this string has no closing quote on its line"));
            }
            self.pos += 1;
            if stop == b'"' && bytes.is_empty() {
                return Ok(Term::Text(rest[..length].into()));
            }
            bytes.extend_from_slice(&rest.as_bytes()[..length]);
            if stop == b'"' {
                return Ok(match String::from_utf8(bytes) {
                    Ok(text) => Term::Text(text.into()),
                    Err(error) => Term::Binary(Box::new(error.into_bytes().into())),
                });
            }
            match self.escape(b'"')? {
                Escaped::Character(c) => bytes.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes()),
                Escaped::Byte(byte) => bytes.push(byte),
            }
        }
    }

    pub(super) fn character(&mut self) -> Result<Term> {
        let start = self.pos;
        let first = self.rest()[1..].chars().next().filter(|c| !matches!(c, '\'' | '\n'));
        self.pos += 1 + first.map_or(0, char::len_utf8);
        let meant = if first == Some('\\') { Some(self.escape(b'\'')?) } else { first.map(Escaped::Character) };
        let code = match meant.filter(|_| self.peek() == b'\'') {
            Some(Escaped::Character(c)) => u32::from(c),
            Some(Escaped::Byte(byte)) => byte.into(),
            None => {
                let error = self.error_at(start, "single quotes hold exactly one character");
                return Err(error.map(|error| error.hint("put text in double quotes")));
            }
        };
        self.pos += 1;
        Ok(Term::Int(code.into()))
    }

    /// Reads what follows a backslash.
    fn escape(&mut self, quote: u8) -> Result<Escaped> {
        let rest = self.rest();
        let number = |skip: usize, digits: usize, radix: u32| {
            let text = rest.get(skip..skip + digits).filter(|text| !text.starts_with('+'))?;
            Some((u32::from_str_radix(text, radix).ok()?, skip + digits))
        };
        let byte = |(code, length): (u32, usize)| Some((Escaped::Byte(code.try_into().ok()?), length));
        let character = |(code, length)| Some((Escaped::Character(char::from_u32(code)?), length));
        let found = match self.peek() {
            b'x' => number(1, 2, 16).and_then(byte),
            b'0'..=b'7' => number(0, 3, 8).and_then(byte),
            b'u' => number(1, 4, 16).and_then(character),
            b'U' => number(1, 8, 16).and_then(character),
            same if same == quote || same == b'\\' => Some((Escaped::Byte(same), 1)),
            name => b"abtnvfr".iter().zip(7..).find(|(known, _)| **known == name).and_then(|(_, code)| byte((code, 1))),
        };
        let (escaped, length) = found.ok_or_else(|| {
            let error = self.error_at(self.pos - 1, "this is not an escape that Go knows");
            error.map(|error| error.hint("double the backslash, or put the text in backticks"))
        })?;
        self.pos += length;
        Ok(escaped)
    }

    pub(super) fn number(&mut self) -> Result<Term> {
        let (start, rest) = (self.pos, self.rest());
        let mut previous = 'e';
        let end = rest.find(|c: char| {
            let is_signed = matches!(std::mem::replace(&mut previous, c), 'e' | 'E' | 'p' | 'P');
            !(is_word_character(c) || c == '.' || (is_signed && matches!(c, '+' | '-')))
        });
        let text = &rest[..end.unwrap_or(rest.len())];
        self.pos += text.len();
        if let Some(int) = parse_int(text) {
            // Go tells a float by an `e` anywhere, unless the text starts with `0x`.
            let is_float = text.starts_with(['+', '-']) && text.contains(['e', 'E']);
            return Ok(if is_float { Term::Float(int as f64) } else { Term::Int(int) });
        }
        if let Some(huge) = magnitude(text) {
            return Ok(Term::Huge(huge as f64));
        }
        if text.ends_with('i') || matches!(self.peek(), b'+' | b'-') {
            return Err(Error::unsupported("a complex number").at(self.script.span(start as u32)));
        }
        match parse_float(text)? {
            Some(float) if float.is_finite() && text.contains(['.', 'e', 'E', 'p', 'P']) => Ok(Term::Float(float)),
            _ => Err(self.error_at(start, "this is not a number that Go can read")),
        }
    }
}

/// An integer in any base that its prefix names.
pub(crate) fn parse_int(text: &str) -> Option<i64> {
    let size = i128::from(magnitude(text.strip_prefix(['+', '-']).unwrap_or(text))?);
    (if text.starts_with('-') { -size } else { size }).try_into().ok()
}

fn magnitude(text: &str) -> Option<u64> {
    let (radix, digits) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &text[2..]),
        [b'0', b'o' | b'O', ..] => (8, &text[2..]),
        [b'0', b'b' | b'B', ..] => (2, &text[2..]),
        [b'0', ..] => (8, text),
        [b'1'..=b'9', ..] => (10, text),
        _ => return None,
    };
    if digits.contains('+') || digits.ends_with('_') || digits.contains("__") {
        return None;
    }
    u64::from_str_radix(&digits.replace('_', ""), radix).ok()
}

/// As in `0x1.8p20`.
fn hexadecimal_float(digits: &str, power: &str) -> Option<f64> {
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let mantissa = u128::from_str_radix(&[whole, fraction].concat(), 16).ok().filter(|_| !digits.contains('+'))?;
    let power = i32::from(power.parse::<i16>().ok()?) - 4 * i32::try_from(fraction.len()).ok()?;
    Some(mantissa as f64 * 2f64.powi(power)).filter(|float| float.is_normal() || (mantissa == 0 && *float == 0.0))
}

/// A float as Go's `strconv` reads one. A number that is out of range is none.
pub(crate) fn parse_float(text: &str) -> Result<Option<f64>> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    if let Some((digits, power)) =
        unsigned.strip_prefix("0x").or(unsigned.strip_prefix("0X")).and_then(|rest| rest.split_once(['p', 'P']))
    {
        let size = hexadecimal_float(digits, power).ok_or_else(|| Error::unsupported("this hexadecimal float"))?;
        return Ok(Some(if text.starts_with('-') { -size } else { size }));
    }
    let is_digit = |c: char| c.is_ascii_digit();
    let between_digits = |(at, _)| text[..at].ends_with(is_digit) && text[at + 1..].starts_with(is_digit);
    if !text.match_indices('_').all(between_digits) {
        return Ok(None);
    }
    let is_spelled = |float: &f64| !unsigned.contains(is_digit) && (!float.is_nan() || unsigned == text);
    Ok(text.replace('_', "").parse().ok().filter(|float: &f64| float.is_finite() || is_spelled(float)))
}
