//! What the reader and the writers have to agree on: line breaks, escapes and folding.

/// The one-letter escapes of a double-quoted scalar. The writer uses the first that fits a character.
pub(super) const ESCAPES: [(u8, char); 18] = [
    (b'n', '\n'),
    (b'"', '"'),
    (b'\\', '\\'),
    (b't', '\t'),
    (b'r', '\r'),
    (b'0', '\0'),
    (b'a', '\u{7}'),
    (b'b', '\u{8}'),
    (b'v', '\u{b}'),
    (b'f', '\u{c}'),
    (b'e', '\u{1b}'),
    (b'N', '\u{85}'),
    (b'_', '\u{a0}'),
    (b'L', '\u{2028}'),
    (b'P', '\u{2029}'),
    (b'\t', '\t'),
    (b' ', ' '),
    (b'\'', '\''),
];

pub(super) fn is_break(c: char) -> bool {
    matches!(c, '\n' | '\u{2028}' | '\u{2029}')
}

/// Joins the lines of a `>` block, each given with its break, without the breaks after the last text.
pub(super) fn fold_lines<'a>(lines: impl Iterator<Item = (&'a str, &'a str)>) -> String {
    let (mut text, mut blank_lines) = (String::new(), String::new());
    let (mut previous_folds, mut previous_break) = (false, "");
    for (line, end) in lines {
        if line.is_empty() {
            blank_lines.push_str(end);
            continue;
        }
        let folds = !line.starts_with([' ', '\t']);
        if !(previous_folds && folds && previous_break == "\n") {
            text.push_str(previous_break);
        } else if blank_lines.is_empty() {
            text.push(' ');
        }
        text.extend([blank_lines.as_str(), line]);
        blank_lines.clear();
        (previous_folds, previous_break) = (folds, end);
    }
    text
}
