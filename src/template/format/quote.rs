//! Strings under `printf`'s verbs, and Go's quotes.

use std::fmt::Write;

use super::verb::Verb;
use crate::template::unicode;

/// Says whether the verb fits.
pub(super) fn string(out: &mut String, text: &str, verb: &Verb) -> bool {
    let end = verb.precision.and_then(|count| text.char_indices().nth(count)).map_or(text.len(), |(at, _)| at);
    let cut = &text[..end];
    let fits_backticks =
        || !cut.contains(|c: char| (c.is_ascii_control() && c != '\t') || matches!(c, '`' | '\u{feff}'));
    match verb.letter {
        'v' if verb.is_alternate && !verb.is_mistaken => verb.pad(out, &quote(cut)),
        'v' | 's' => verb.pad(out, cut),
        'q' if verb.is_alternate && fits_backticks() => verb.pad(out, &format!("`{cut}`")),
        'q' => verb.pad(out, &enclose(cut, '"', verb.has_plus)),
        'x' | 'X' => hexadecimal(out, text.as_bytes(), verb),
        _ => false,
    }
}

pub(super) fn hexadecimal(out: &mut String, bytes: &[u8], verb: &Verb) -> bool {
    let mut text = String::new();
    for (index, byte) in bytes.iter().take(verb.precision.unwrap_or(usize::MAX)).enumerate() {
        text.extend((verb.has_space && index > 0).then_some(' '));
        text.extend((verb.is_alternate && (verb.has_space || index == 0)).then_some("0x"));
        let _ = write!(text, "{byte:02x}");
    }
    verb.pad(out, &if verb.letter == 'X' { text.to_uppercase() } else { text })
}

pub(crate) fn quote(text: &str) -> String {
    enclose(text, '"', false)
}

pub(super) fn character(c: char, only_ascii: bool) -> String {
    enclose(c.encode_utf8(&mut [0; 4]), '\'', only_ascii)
}

fn enclose(text: &str, quote: char, only_ascii: bool) -> String {
    let mut out = String::with_capacity(text.len() + 2);
    out.push(quote);
    for c in text.chars() {
        match u32::from(c) {
            _ if c == quote || c == '\\' => out.extend(['\\', c]),
            _ if unicode::is_printable(c) && (c.is_ascii() || !only_ascii) => out.push(c),
            code @ 7..=13 => out.extend(['\\', char::from(b"abtnvfr"[code as usize - 7])]),
            code @ ..=0x7f => drop(write!(out, "\\x{code:02x}")),
            code @ ..=0xffff => drop(write!(out, "\\u{code:04x}")),
            code => drop(write!(out, "\\U{code:08x}")),
        }
    }
    out.push(quote);
    out
}
