//! The grammar of an image reference. A pod with any other stays in `InvalidImageName`.

use crate::checks::read::is_placeholder;
use crate::diagnostic::{Diagnostic, code};

const LONGEST_TAG: usize = 128;

pub(super) fn fault(image: &str) -> Option<Diagnostic> {
    if image.trim().is_empty() || is_placeholder(image) {
        return None;
    }
    let why = why_invalid(image)?;
    Some(Diagnostic::finding(code::INVALID_IMAGE, format_args!("is no image reference: {why}")))
}

fn why_invalid(image: &str) -> Option<&'static str> {
    let (tagged, digest) = image.split_once('@').map_or((image, None), |(tagged, digest)| (tagged, Some(digest)));
    let (name, tag) = match tagged.rsplit_once(':') {
        Some((name, tag)) if !tag.contains('/') => (name, Some(tag)),
        _ => (tagged, None),
    };
    if tag == Some("") {
        Some("its tag is empty")
    } else if tag.is_some_and(|tag| !is_tag(tag)) {
        Some("a tag has only letters, digits, `_`, `.` and `-`")
    } else if digest.is_some_and(|digest| !is_digest(digest)) {
        Some("its digest is malformed")
    } else if !is_name(name) {
        Some("its name has to be small letters and digits, between single separators")
    } else {
        None
    }
}

fn is_tag(tag: &str) -> bool {
    tag.len() <= LONGEST_TAG
        && !tag.starts_with(['.', '-'])
        && tag.chars().all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c))
}

fn is_digest(digest: &str) -> bool {
    let Some((algorithm, hex)) = digest.split_once(':') else { return false };
    matches!((algorithm, hex.len()), ("sha256", 64) | ("sha384", 96) | ("sha512", 128))
        && hex.chars().all(|c| matches!(c, '0'..='9' | 'a'..='f'))
}

fn is_name(name: &str) -> bool {
    let path = match name.split_once('/') {
        Some((first, rest)) if is_host(first) => rest,
        _ => name,
    };
    path.split('/').all(is_component)
}

fn is_host(text: &str) -> bool {
    let host = match text.rsplit_once(':') {
        Some((host, port)) if !port.is_empty() && port.bytes().all(|byte| byte.is_ascii_digit()) => host,
        _ => text,
    };
    let is_label = |label: &str| {
        !label.is_empty()
            && label.trim_matches('-') == label
            && label.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
    };
    (host.starts_with('[') && host.ends_with(']')) || host.split('.').all(is_label)
}

fn is_component(text: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    let is_separator = |run: &str| matches!(run, "." | "_" | "__") || run.bytes().all(|byte| byte == b'-');
    text.starts_with(is_plain) && text.ends_with(is_plain) && text.split(is_plain).all(is_separator)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn references_follow_the_registrys_grammar() {
        let digest = format!("sha256:{}", "ab".repeat(32));
        let pinned = format!("web:1@{digest}");
        for valid in ["web", "a/b__c--d.e:V1_2", "Host.example:5000/web", "[::1]:5000/web:1", "localhost/web", &pinned]
        {
            assert_eq!(why_invalid(valid), None, "{valid}");
        }
        for invalid in
            ["web:", ":1", "Web:1", "a//b", "/web", "web:1:2", "web:1+2", "web@sha256:ab", "https://a.b/c", "a_-b"]
        {
            assert!(why_invalid(invalid).is_some(), "{invalid}");
        }
    }
}
