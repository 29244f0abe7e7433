//! Changing the case of letters, and of names that are made of words.

use crate::template::Parameter::Str;
use crate::template::unicode::{self, lower, upper};
use crate::template::{Function, Value, converts};

pub(super) static FUNCTIONS: &[Function] = &[
    converts("upper", &[Str], |_, a| Ok(recase(&a[0], |_, c| upper(c)))),
    converts("lower", &[Str], |_, a| Ok(recase(&a[0], |_, c| lower(c)))),
    converts("title", &[Str], |_, a| Ok(recase(&a[0], |before, c| if ends_word(before) { upper(c) } else { c }))),
    converts("untitle", &[Str], |_, a| {
        Ok(recase(&a[0], |before, c| if before.is_whitespace() { lower(c) } else { c }))
    }),
    converts("swapcase", &[Str], |_, a| Ok(recase(&a[0], |_, c| if c.is_uppercase() { lower(c) } else { upper(c) }))),
    converts("camelcase", &[Str], |_, a| Ok(pascal_case(a[0].text()).into())),
    converts("snakecase", &[Str], |_, a| Ok(joined_words(a[0].text(), '_').into())),
    converts("kebabcase", &[Str], |_, a| Ok(joined_words(a[0].text(), '-').into())),
];

/// `change` gets each character after the one before it.
fn recase(string: &Value, change: impl Fn(char, char) -> char) -> Value {
    let before = std::iter::once(' ').chain(string.text().chars());
    before.zip(string.text().chars()).map(|(before, c)| change(before, c)).collect::<String>().into()
}

fn ends_word(c: char) -> bool {
    if c.is_ascii() { !c.is_ascii_alphanumeric() && c != '_' } else { c.is_whitespace() }
}

fn is_connector(c: char) -> bool {
    matches!(c, '-' | '_') || c.is_whitespace()
}

/// The last connector before each word goes. A run of capitals keeps only its first.
fn pascal_case(text: &str) -> String {
    let words = text.trim_start_matches(is_connector);
    let mut out = text[..text.len() - words.len()].to_owned();
    if words.is_empty() {
        // sprig doubles the last character of a text that has no word.
        out.extend(text.chars().last());
    }
    let (mut starts_word, mut in_capitals) = (true, false);
    for (index, c) in words.chars().enumerate() {
        if is_connector(c) {
            out.push(c);
        } else if starts_word {
            if index > 0 {
                out.pop();
            }
            in_capitals = c.is_uppercase();
            out.push(upper(c));
        } else {
            in_capitals &= c.is_uppercase();
            out.push(if in_capitals { lower(c) } else { c });
        }
        starts_word = is_connector(c);
    }
    out
}

#[derive(Clone, Copy, PartialEq)]
enum Run {
    Connectors,
    Punctuation,
    Capitalised,
    Letters,
    Digits,
    Other,
}

fn class(c: char) -> Run {
    let is_ideograph = matches!(c, '\u{3400}'..='\u{4d85}' | '\u{4e00}'..='\u{9fcc}' | '\u{20000}'..='\u{2b81d}');
    match c {
        _ if is_connector(c) => Run::Connectors,
        _ if unicode::is_punctuation(c) => Run::Punctuation,
        _ if c.is_uppercase() => Run::Capitalised,
        _ if unicode::is_letter(c) && !is_ideograph => Run::Letters,
        _ if c.is_numeric() => Run::Digits,
        _ => Run::Other,
    }
}

/// Cuts `HTTPServer2go` into `HTTP`, `Server`, `2` and `go`.
fn runs(mut text: &str) -> Vec<(Run, &str)> {
    let mut runs = Vec::new();
    while let Some(first) = text.chars().next() {
        let end_of = |from: usize, belongs: &dyn Fn(char) -> bool| {
            text[from..].find(|c| !belongs(c)).map_or(text.len(), |length| from + length)
        };
        let kind = class(first);
        let mut end = end_of(0, &|c| class(c) == kind || (kind == Run::Punctuation && unicode::is_punctuation(c)));
        if kind == Run::Capitalised && text[end..].starts_with(|c| class(c) == Run::Letters) {
            end = match text[..end].char_indices().next_back() {
                Some((last @ 1.., _)) => last,
                _ => end_of(end, &|c| class(c) == Run::Letters),
            };
        }
        runs.push((kind, &text[..end]));
        text = &text[end..];
    }
    runs
}

/// Digits end the word before them, unless small letters follow: then they start a word, which takes all such runs.
fn joined_words(text: &str, connector: char) -> String {
    let runs = runs(text);
    let mut out = String::new();
    let mut in_numbered_word = false;
    for (index, &(kind, run)) in runs.iter().enumerate() {
        let separates = |kind| matches!(kind, Run::Connectors | Run::Punctuation);
        let follows_word = index > 0 && !separates(runs[index - 1].0);
        let continues = in_numbered_word && matches!(kind, Run::Letters | Run::Digits);
        let ends_word = kind == Run::Digits && runs.get(index + 1).is_none_or(|next| next.0 != Run::Letters);
        if follows_word && !separates(kind) && !continues && !ends_word {
            out.push(connector);
        }
        in_numbered_word = continues || kind == Run::Digits;
        match kind {
            Run::Connectors => out.extend(run.chars().map(|_| connector)),
            Run::Capitalised => out.extend(run.chars().map(lower)),
            _ => out.push_str(run),
        }
    }
    out
}
