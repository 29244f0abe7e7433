//! Saving a text as its earlier version was saved: with the same encoding, byte-order mark and line ends.

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
use similar::{ChangeTag, DiffableStr, TextDiff};

use crate::diagnostic::source;

/// `text` has `\n` for line ends.
pub(super) fn like(original: Vec<u8>, text: &str) -> Vec<u8> {
    let mark = if Encoding::for_bom(&original).is_some() { "\u{feff}" } else { "" };
    let (original, encoding, _) = source::decode(original);
    let text = mark.to_owned() + &with_line_ends_of(&original, text);
    match encoding {
        _ if encoding == UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        _ if encoding == UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        _ => text.into_bytes(),
    }
}

/// A line that stays keeps its own end, and a new one gets the end of the line before it.
fn with_line_ends_of(original: &str, text: &str) -> String {
    if !original.contains('\r') {
        return text.to_owned();
    }
    let split = |line: &'_ str| line.trim_end_matches(['\r', '\n']).len();
    let (old, ends): (Vec<&str>, Vec<&str>) =
        original.tokenize_lines().into_iter().map(|line| line.split_at(split(line))).unzip();
    let new: Vec<&str> = text.lines().collect();
    let (mut out, mut end) = (String::new(), ends[0]);
    for change in TextDiff::from_slices(&old, &new).iter_all_changes() {
        end = change.old_index().map(|index| ends[index]).filter(|end| !end.is_empty()).unwrap_or(end);
        if change.tag() != ChangeTag::Delete {
            out.extend([change.value(), end]);
        }
    }
    out.truncate(out.len() - if text.ends_with('\n') || out.is_empty() { 0 } else { end.len() });
    out
}
