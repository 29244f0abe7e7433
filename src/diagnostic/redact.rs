//! Keeps secret values out of quoted source lines.
//!
//! It works on the text, not the tree, because the line to quote is often one that did not parse.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use crate::diagnostic::source::{Location, SourceName};

const MASK: &str = "***";

static SECRET_KIND: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"(?i)kind["']?\s*:\s*["']?Secret(Generator|List)?\b|secretGenerator|stringData|/data(/|["']?\s*(,|\n))"#)
});
/// A line of plain structure, which cannot hold a secret value.
static HARMLESS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r#"(?i)^[\s-]*["']?(apiVersion|kind|name|namespace|type|behavior|op|path|from|env|envs|files|group|version)"#,
        r#"["']?:\s*\[?["']?[\w./~\-, ]*["']?\]?,?\s*$"#
    ))
});
/// A key under which secret values stand.
static SECRET_SECTION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?i)(^|[\s{,"'])(data|stringData|literals|value|sourceValue|[\w./]*last-applied-configuration)["']?\s*:"#,
    )
});
/// The part of a line that names its value: indentation, dashes and a key.
static LEAD: LazyLock<Regex> = LazyLock::new(|| pattern(r#"^[\s-]*(["']?[\w./-]+(["']?:(\s+|$)|=[^=\s]))?"#));

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the patterns above are valid")
}

/// The line at a location, with any secret value in it masked.
pub(super) fn line(location: &Location) -> Cow<'_, str> {
    let text = location.line_text();
    match secret_start(location) {
        Some(start) if start < text.len() => Cow::Owned(format!("{}{MASK}", &text[..start])),
        _ => super::credentials::mask(text),
    }
}

/// The byte of the line from which on it may be secret.
fn secret_start(location: &Location) -> Option<usize> {
    let text = location.line_text();
    if matches!(location.source.name, SourceName::SecretFile(_)) {
        return Some(text.find('=').filter(|&equals| equals + 2 < text.len()).map_or(0, |equals| equals + 1));
    }
    if text.trim_end().strip_suffix(':').is_some_and(|key| key.chars().all(|c| c.is_ascii_alphanumeric())) {
        return None;
    }
    let document = document_around(location);
    // Compiling the patterns takes a millisecond, which most documents need not pay.
    if !["ecret", "ECRET", "stringData", "/data"].iter().any(|word| document.contains(word)) {
        return None;
    }
    if !SECRET_KIND.is_match(document) {
        return None;
    }
    let mut parents = parents(location).peekable();
    let in_block_text =
        parents.peek().is_some_and(|parent| parent.trim_end_matches(['-', '+', ' ']).ends_with(['|', '>']));
    let in_section = parents.any(|parent| SECRET_SECTION.is_match(parent));
    let lead = || LEAD.find(text).map_or(0, |lead| lead.as_str().find('=').map_or(lead.end(), |equals| equals + 1));
    if in_section {
        return Some(if in_block_text { indentation(text) } else { lead() });
    }
    if let Some(section) = SECRET_SECTION.find(text) {
        return Some(section.end() + usize::from(text[section.end()..].starts_with(' ')));
    }
    // A misspelt or misindented section is no safer, so in a Secret's own document only plain structure is shown.
    let in_secret = !document.contains("enerator") && !document.contains("patches");
    let in_metadata = self::parents(location).any(|parent| parent.trim_start().starts_with("metadata:"));
    let is_pair = text.as_bytes()[lead().saturating_sub(1)..].contains(&b'=') && !text.contains("elector");
    (!HARMLESS.is_match(text) && ((in_secret && !in_metadata) || is_pair)).then(lead)
}

fn document_around(location: &Location) -> &str {
    let text = &location.source.text;
    let line_start = (location.line_text().as_ptr() as usize).saturating_sub(text.as_ptr() as usize).min(text.len());
    let start = text[..line_start].rfind("\n---").map_or(0, |separator| separator + 1);
    let end = text[line_start..].find("\n---").map_or(text.len(), |separator| line_start + separator);
    &text[start..end]
}

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}

/// The lines that this one is nested under, innermost first.
fn parents(location: &Location) -> impl Iterator<Item = &str> {
    let depth = |line: &str| line.len() - line.trim_start_matches([' ', '\t', '-']).len();
    let mut current = depth(location.line_text());
    let earlier = (1..location.line).rev().map(|number| location.source.line(number));
    earlier.take_while(|line| !line.starts_with("---")).filter(move |line| {
        let is_parent = depth(line) < current && !line.trim().is_empty() && !line.trim_start().starts_with('#');
        if is_parent {
            current = depth(line);
        }
        is_parent
    })
}
