//! Keeps secret values out of quoted source lines.
//!
//! It works on the text, not the tree, because the line to quote is often one that did not parse.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use super::secrets::{MASK, assigned_in, mask_urls};
use super::source::{Location, SourceName};

static SECRET_KIND: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?i)kind["']?\s*:\s*["']?Secret(Generator|List)?\b|secretGenerator|stringData"#));
static DATA_POINTER: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?i)/data(/|["']?\s*(,|\n))"#));
static OPERATION: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?i)\bop["']?\s*:|\bpatch"#));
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
static LINE_START: LazyLock<Regex> = LazyLock::new(|| pattern(r#"^[\s-]*(["']?[\w./-]+(["']?:(\s+|$)|=[^=\s]))?"#));

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the patterns above are valid")
}

/// The line at a location, with any secret value in it masked.
pub(super) fn line(location: &Location) -> Cow<'_, str> {
    let text = location.line_text();
    match secret_start(location).or_else(|| credential_start(location)) {
        Some(start) if start < text.len() => Cow::Owned(format!("{}{MASK}", &text[..start])),
        _ => mask_urls(text),
    }
}

/// The same for a line that sets a value which is known to end up in a Secret.
pub(super) fn line_without_value(location: &Location) -> Cow<'_, str> {
    let text = location.line_text();
    let key = LINE_START.find(text).filter(|start| start.as_str().trim_end().ends_with(':'));
    Cow::Owned(format!("{}{MASK}", &text[..key.map_or(indentation(text), |key| key.end())]))
}

/// The part of a line that is secret for its place.
pub(super) fn secret_part(location: &Location) -> Option<&str> {
    location.line_text().get(secret_start(location)?..).filter(|part| !part.is_empty())
}

/// Where a credential starts in a line of a release or of a file of values. Such a line may never have been parsed.
fn credential_start(location: &Location) -> Option<usize> {
    let first = assigned_in(location.line_text()).into_iter().next()?;
    let document = document_around(location);
    let holds_values = document.contains("values") || !document.contains("kind:");
    holds_values.then_some(first.start)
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
    // A JSON patch may be for a Secret, but in any other object `/data` is only a folder.
    let may_be_patch = || !document.contains("kind:") || OPERATION.is_match(document);
    if !(SECRET_KIND.is_match(document) || (DATA_POINTER.is_match(document) && may_be_patch())) {
        return None;
    }
    let mut parents = parents(location).peekable();
    let in_block_text =
        parents.peek().is_some_and(|parent| parent.trim_end_matches(['-', '+', ' ']).ends_with(['|', '>']));
    let in_section = parents.any(|parent| SECRET_SECTION.is_match(parent));
    let lead =
        || LINE_START.find(text).map_or(0, |lead| lead.as_str().find('=').map_or(lead.end(), |equals| equals + 1));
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

/// YAML or JSON text in which each Secret has lost its values. `is_secret` says that all of it is about one, as a patch
/// for a Secret is. The number of lines stays the same.
pub(crate) fn mask_manifests<'a>(text: &'a str, is_secret: bool, mask: &str) -> Cow<'a, str> {
    static KIND: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"\bkind\\?["']?\s*:\s*\\?["']?Secret(Generator)?\b|\bsecretGenerator:"#));
    static SECTION: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r#"(^|[\s{,"'])(data|stringData|literals|value|[\w./]*last-applied-configuration)\\?["']?\s*:"#)
    });
    if !(is_secret || (text.contains("ecret") && KIND.is_match(text))) {
        return Cow::Borrowed(text);
    }
    let mut masked = String::with_capacity(text.len());
    for document in text.split_inclusive("\n---\n") {
        if !is_secret && !KIND.is_match(document) {
            masked.push_str(document);
            continue;
        }
        // The depth of the key that opens the values, and of the keys under it.
        let mut section: Option<(usize, Option<usize>)> = None;
        for whole in document.split_inclusive('\n') {
            let line = whole.trim_end();
            let depth = line.len() - line.trim_start_matches([' ', '\t', '-']).len();
            section = section.filter(|&(opening, _)| depth > opening || line.is_empty());
            let start = match (&mut section, SECTION.find(line)) {
                _ if line.is_empty() => 0,
                (Some((_, keys)), _) => {
                    let is_key = *keys.get_or_insert(depth) == depth;
                    let key = LINE_START.find(line).filter(|start| is_key && start.as_str().trim_end().ends_with(':'));
                    key.map_or(depth, |key| key.end())
                }
                (None, Some(opening)) => {
                    let rest = line[opening.end()..].trim_start();
                    // Under a key that has text of its own, no line is a key.
                    section = Some((depth, (!rest.is_empty()).then_some(0)));
                    line.len() - rest.len()
                }
                (None, None) => line.len(),
            };
            masked.extend([&line[..start], if start < line.len() { mask } else { "" }, &whole[line.len()..]]);
        }
    }
    Cow::Owned(masked)
}

#[cfg(test)]
mod tests {
    use super::mask_manifests;

    #[test]
    fn only_the_values_of_secrets_in_a_text_are_masked() {
        for (text, is_secret, expected) in [
            ("data:\n  a: b\n  c: |\n    d: e\nkind: Secret\n", false, "data:\n  a: *\n  c: *\n    *\nkind: Secret\n"),
            (
                "kind: Secret\n---\nkind: ConfigMap\ndata: {a: b}",
                false,
                "kind: Secret\n---\nkind: ConfigMap\ndata: {a: b}",
            ),
            (r#"{"kind":"Secret","data":{"a":"b"}}"#, false, r#"{"kind":"Secret","data":*"#),
            ("- op: add\n  value: |\n    a: b\n- op: remove\n", true, "- op: add\n  value: *\n    *\n- op: remove\n"),
            (
                "secretGenerator:\n- name: a\n  literals:\n  - a=b\n",
                false,
                "secretGenerator:\n- name: a\n  literals:\n  - *\n",
            ),
        ] {
            assert_eq!(mask_manifests(text, is_secret, "*"), expected);
        }
    }
}
