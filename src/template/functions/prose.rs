//! Shortening and wrapping text. sprig goes through bytes here, and takes each for a character.

use crate::template::Parameter::{Int, Octets};
use crate::template::budget::check_length;
use crate::template::{Function, Result, Value, converts};

const DOTS: &[u8] = b"...";

pub(super) static FUNCTIONS: &[Function] = &[
    converts("abbrev", &[Int, Octets], |_, a| Ok(Value::from_bytes(shorten(a[1].bytes(), 0, a[0].integer())))),
    converts("abbrevboth", &[Int, Int, Octets], |_, a| {
        Ok(Value::from_bytes(shorten(a[2].bytes(), a[0].integer(), a[1].integer())))
    }),
    converts("wrap", &[Int, Octets], |_, a| wrap(a[1].bytes(), a[0].integer(), b"", false)),
    converts("wrapWith", &[Int, Octets, Octets], |_, a| wrap(a[2].bytes(), a[0].integer(), a[1].bytes(), true)),
    converts("nospace", &[Octets], |_, a| {
        let bytes = a[0].bytes();
        let kept = bytes.iter().filter(|byte| !is_space(byte)).map(|&byte| char::from(byte));
        Ok(if bytes.iter().any(is_space) { kept.collect::<String>().into() } else { a[0].clone() })
    }),
    converts("initials", &[Octets], |_, a| {
        let firsts = a[0].bytes().split(is_space).filter_map(|word| word.first());
        Ok(firsts.map(|&byte| char::from(byte)).collect::<String>().into())
    }),
];

fn is_space(byte: &u8) -> bool {
    char::from(*byte).is_whitespace()
}

/// At most `width` bytes that show the text from `offset` on, with dots for what is left out.
fn shorten(text: &[u8], offset: i64, width: i64) -> Vec<u8> {
    if width < 4 || (offset > 0 && width < 7) || text.len() as i64 <= width {
        return text.to_vec();
    }
    let room = width as usize - DOTS.len();
    match (offset.max(0) as usize).min(text.len() - room) {
        ..=4 => [&text[..room], DOTS].concat(),
        start if start + room < text.len() => [DOTS, &text[start..start + room - DOTS.len()], DOTS].concat(),
        start => [DOTS, &text[start..]].concat(),
    }
}

fn wrap(mut text: &[u8], width: i64, line_end: &[u8], cuts_words: bool) -> Result<Value> {
    let width = width.max(1) as usize;
    let mut out = Vec::new();
    while text.len() > width {
        if let [b' ', rest @ ..] = text {
            text = rest;
            continue;
        }
        let (line, skipped) = match memchr::memrchr(b' ', &text[..=width]) {
            Some(space) => (space, 1),
            None if cuts_words => (width, 0),
            None => match memchr::memchr(b' ', text) {
                Some(space) => (space, 1),
                None => break,
            },
        };
        out.extend_from_slice(&text[..line]);
        out.extend_from_slice(if line_end.is_empty() { b"\n" } else { line_end });
        check_length(out.len())?;
        text = &text[line + skipped..];
    }
    out.extend_from_slice(text);
    Ok(Value::from_bytes(out))
}
