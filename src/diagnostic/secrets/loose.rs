//! Finding a text however it was quoted, escaped, folded or indented.

use std::cell::OnceCell;
use std::ops::Range;

use foldhash::HashMap;

/// A needle has at least this many bytes.
const HEAD: usize = 4;
/// A longer text is looked for in pieces of this length.
const PIECE: usize = 64;

/// A text without its spaces, line ends, quotes and backslashes, and with its numeric escapes undone.
pub(crate) struct Loose<'a> {
    pub(crate) written: &'a str,
    pub(crate) bytes: Vec<u8>,
    /// For each of `bytes`, the character or the escape of `written` that it comes from. Few texts have a match to place.
    places: OnceCell<Vec<Range<u32>>>,
}

impl<'a> Loose<'a> {
    pub(crate) fn of(written: &'a str) -> Self {
        let mut bytes = Vec::with_capacity(written.len());
        visit_kept(written, |byte, _| bytes.push(byte));
        Loose { written, bytes, places: OnceCell::new() }
    }

    /// Where a range of `bytes`, which is not empty, stands in the written text.
    pub(crate) fn place(&self, range: &Range<usize>) -> Range<usize> {
        let places = self.places.get_or_init(|| {
            let mut places = Vec::with_capacity(self.bytes.len());
            visit_kept(self.written, |_, place| places.push(place));
            places
        });
        places[range.start].start as usize..places[range.end - 1].end as usize
    }
}

fn visit_kept(written: &str, mut visit: impl FnMut(u8, Range<u32>)) {
    let mut start = 0;
    while let Some((character, length)) = first_character(&written[start..]) {
        if !character.is_ascii_whitespace() && !matches!(character, '"' | '\'' | '\\') {
            for byte in character.encode_utf8(&mut [0; 4]).bytes() {
                visit(byte, start as u32..(start + length) as u32);
            }
        }
        start += length;
    }
}

/// The character that a text starts with, and the bytes that spell it.
fn first_character(text: &str) -> Option<(char, usize)> {
    let first = text.chars().next()?;
    if first != '\\' {
        return Some((first, first.len_utf8()));
    }
    let digits = match text.as_bytes().get(1) {
        Some(b'n' | b'r' | b't') => return Some((' ', 2)),
        Some(b'x') => 2,
        Some(b'u') => 4,
        Some(b'U') => 8,
        _ => return Some((first, 1)),
    };
    let number = text.get(2..2 + digits).and_then(|hex| u32::from_str_radix(hex, 16).ok());
    match number.and_then(char::from_u32) {
        Some(character) => Some((character, 2 + digits)),
        None => Some((first, 1)),
    }
}

/// Why a text is followed through templates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Sensitivity {
    /// It stands in a Secret, and may be no more than a host or a port.
    Setting,
    Credential,
    /// It is no secret, but stands for a value that only the cluster knows.
    Placeholder,
}

/// Loose texts to look for. Unlike an automaton, the set can grow between searches at no cost.
#[derive(Debug, Default)]
pub(crate) struct Needles {
    lengths: HashMap<[u8; HEAD], Vec<usize>>,
    texts: HashMap<Box<[u8]>, Sensitivity>,
}

pub(crate) struct Hit {
    /// In the loose text.
    pub(crate) range: Range<usize>,
    pub(crate) sensitivity: Sensitivity,
}

impl Needles {
    pub(crate) fn is_empty(&self) -> bool {
        self.texts.is_empty()
    }

    /// `loose` is the `bytes` of a [`Loose`].
    pub(crate) fn add(&mut self, loose: &[u8], sensitivity: Sensitivity) {
        for start in (0..loose.len()).step_by(PIECE) {
            // The last piece reaches back, so that it is as telling as the others.
            let end = loose.len().min(start + PIECE);
            let piece = &loose[end.saturating_sub(PIECE)..end];
            let Some(head) = piece.first_chunk() else { return };
            let lengths = self.lengths.entry(*head).or_default();
            if !lengths.contains(&piece.len()) {
                lengths.push(piece.len());
            }
            let known = self.texts.entry(piece.into()).or_insert(sensitivity);
            *known = sensitivity.max(*known);
        }
    }

    /// Each comparison is taken from `allowance`, and the search ends when that is used up.
    pub(crate) fn find(&self, text: &Loose, allowance: &mut usize) -> Vec<Hit> {
        let mut hits = Vec::new();
        for (start, head) in text.bytes.windows(HEAD).enumerate() {
            let Some(lengths) = self.lengths.get(head) else { continue };
            *allowance = allowance.saturating_sub(lengths.len() * PIECE);
            if *allowance == 0 {
                break;
            }
            for length in lengths {
                let range = start..start + length;
                let known = text.bytes.get(range.clone()).and_then(|bytes| self.texts.get(bytes));
                if let Some(&sensitivity) = known
                    && super::is_telling(text.written, &text.place(&range))
                {
                    hits.push(Hit { range, sensitivity });
                }
            }
        }
        hits
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_text_is_the_same_loose_text() {
        for written in
            ["it's a&é\nb", "'it''s\n    a&é\n\n    b'", r#""it's a\u0026\xE9\nb""#, r#"\"it's a\\u0026é\\nb\""#]
        {
            assert_eq!(Loose::of(written).bytes, "itsa&éb".as_bytes(), "{written}");
        }
    }

    #[test]
    fn a_short_needle_counts_only_where_it_stands_alone() {
        let mut needles = Needles::default();
        needles.add(b"test", Sensitivity::Credential);
        let text = Loose::of("latest, 'test'");
        let hits = needles.find(&text, &mut 1_000);
        assert_eq!(Vec::from_iter(hits.iter().map(|hit| text.place(&hit.range).start)), [9]);
    }
}
