//! The edits that settle a finding.

use std::ops::Range;

use super::place::Place;
use crate::diagnostic::source::{Location, SourceName, Sources, has_manifest_extension};
use crate::diagnostic::{Correction, Report};
use crate::targets::root::is_kustomization;
use crate::yaml::{Node, Value, parse_stream_in_order};

/// Text that takes the place of some other.
#[derive(Clone, PartialEq)]
pub(crate) struct Edit {
    pub(crate) place: Place,
    pub(crate) text: String,
}

/// The edit that a "did you mean" stands for, if the slip is on the finding's line.
pub(super) fn correction(report: &Report) -> Option<Edit> {
    let location = report.place()?;
    let Correction { given, meant } = report.diagnostic().correction.as_ref()?;
    // A hint that lacks the word has been masked.
    report.hints().iter().find(|hint| hint.contains(meant))?;
    let (bytes, text) = as_written(location, given, meant)?;
    let is_plain = !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || "-_./=".contains(c));
    Some(Edit { place: Place::of_bytes(location, bytes).filter(|_| is_plain)?, text: text.to_owned() })
}

/// A finding may name what a line has become, with an overlay's prefix and suffix. Those are taken off both words.
fn as_written<'a>(location: &Location, given: &str, meant: &'a str) -> Option<(Range<usize>, &'a str)> {
    let line = location.line_text();
    if let Some(at) = line.get(location.byte..)?.find(given) {
        return Some((location.byte + at..location.byte + at + given.len(), meant));
    }
    let token = line.get(location.token())?;
    let written = token.trim_matches(['"', '\'']);
    let (prefix, suffix) = given.split_once(written).filter(|_| !written.is_empty())?;
    let start = location.byte + token.find(written)?;
    Some((start..start + written.len(), meant.strip_prefix(prefix)?.strip_suffix(suffix)?))
}

/// The comment that accepts a finding, for the line above it. `None` where that would change what the file says.
pub(crate) fn acceptance(code: &str, place: &Place, lines: &[&str], line_end: &str) -> Option<Edit> {
    let is_json = place.file.extension().is_some_and(|end| end.eq_ignore_ascii_case("json"));
    if is_json || !(has_manifest_extension(&place.file) || is_kustomization(&place.file)) {
        return None;
    }
    let line = lines.get(place.line)?;
    let comment = format!("{}# krender: allow {code}", &line[..line.len() - line.trim_start().len()]);
    let commented = [&lines[..place.line], &[comment.as_str()], &lines[place.line..]].concat();
    if !say_the_same(&lines.join("\n"), &commented.join("\n")) {
        return None;
    }
    Some(Edit { place: Place { columns: 0..0, ..place.clone() }, text: comment + line_end })
}

/// A template is no YAML, and passes a comment on as one.
fn say_the_same(one: &str, other: &str) -> bool {
    match (documents(one), documents(other)) {
        (Some(one), Some(other)) => is_same("", &one, &other),
        (None, None) => one.contains("{{"),
        _ => false,
    }
}

fn documents(text: &str) -> Option<Node> {
    let source = Sources::default().add(SourceName::Label(String::new()), text.to_owned()).ok()?;
    Some(Node::list(parse_stream_in_order(&source).ok()?.documents, source.span(0)))
}

/// An inline patch and inline values are read as YAML, so a comment in them counts for nothing either.
fn is_same(key: &str, one: &Node, other: &Node) -> bool {
    match (&one.value, &other.value) {
        (Value::Scalar(a), Value::Scalar(b)) => a == b || (matches!(key, "patch" | "values") && say_the_same(a, b)),
        (Value::List(a), Value::List(b)) => {
            a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| is_same("", a, b))
        }
        (Value::Map(a), Value::Map(b)) => {
            let mut pairs = a.entries().iter().zip(b.entries());
            a.len() == b.len() && pairs.all(|(a, b)| is_same(&a.key.text, &a.value, &b.value))
        }
        _ => false,
    }
}
