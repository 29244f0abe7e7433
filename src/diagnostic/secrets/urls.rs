//! Hiding the credentials that URLs carry.

use std::borrow::Cow;
use std::ops::Range;

/// Parts of a query parameter's name that mark its value as a credential.
const SECRET_PARAMETERS: [&str; 8] = ["token", "key", "secret", "pass", "sig", "credential", "auth", "jwt"];

/// Masks the credentials of every URL in `text`, one `*` for each byte so that offsets into it stay valid.
pub(crate) fn mask_urls(text: &str) -> Cow<'_, str> {
    let mut result = Cow::Borrowed(text);
    let mut url_end = 0;
    for (separator, _) in text.match_indices("://") {
        let start = separator + "://".len();
        if start > url_end {
            url_end = text[start..].find(char::is_whitespace).map_or(text.len(), |length| start + length);
        }
        // A URL inside another's query is handled on its own turn.
        let end = text[start..url_end].find("://").map_or(url_end, |length| start + length);
        let url = &text[start..end];
        for secret in user_info(url, text[..separator].ends_with("ssh")).into_iter().chain(query_secrets(url)) {
            result.to_mut().replace_range(start + secret.start..start + secret.end, &"*".repeat(secret.len()));
        }
    }
    result
}

/// Where the user and password stand in a URL without its scheme. Tokens often pose as the user, except with ssh.
fn user_info(url: &str, is_ssh: bool) -> Option<Range<usize>> {
    let authority = &url[..url.find('/').unwrap_or(url.len())];
    let at = authority.rfind('@').or_else(|| {
        // What looks like a port that is no number is the start of a password with an unescaped slash.
        let (_, port) = authority.rsplit_once(':')?;
        if port.ends_with(']') || port.parse::<u16>().is_ok() { None } else { url.find('@') }
    })?;
    (!is_ssh || url[..at].contains(':')).then_some(0..at)
}

fn query_secrets(url: &str) -> impl Iterator<Item = Range<usize>> {
    let mut offset = url.find('?').map_or(url.len(), |mark| mark + 1);
    url[offset..].split('&').filter_map(move |parameter| {
        let start = offset;
        offset += parameter.len() + 1;
        let (name, value) = parameter.split_once('=')?;
        let value_start = start + name.len() + 1;
        let value = value.trim_end_matches(['`', '\'', '"', ':', ',', ')', ']', '}']);
        let name = name.to_ascii_lowercase();
        SECRET_PARAMETERS.iter().any(|part| name.contains(part)).then_some(value_start..value_start + value.len())
    })
}

#[cfg(test)]
mod tests {
    use super::mask_urls as mask;

    #[test]
    fn masks_credentials_and_keeps_offsets() {
        for (text, expected) in [
            ("- https://me:pw@example.org/a", "- https://*****@example.org/a"),
            ("`https://tökn@example.org/a` failed", "`https://*****@example.org/a` failed"),
            ("https://me:p@w@example.org/a", "https://******@example.org/a"),
            ("https://me:p/w@example.org/a", "https://******@example.org/a"),
            ("ssh://me:pw@example.org/a", "ssh://*****@example.org/a"),
            ("`http://h/a?ref=v1&Private_Token=abc`", "`http://h/a?ref=v1&Private_Token=***`"),
            ("[http://a:b@h/x,http://c:d@h/y]", "[http://***@h/x,http://***@h/y]"),
        ] {
            assert_eq!(mask(text), expected);
        }
    }

    #[test]
    fn leaves_other_text_alone() {
        for text in ["ssh://git@example.org/a", "git@example.org:a/b", "http://h:80/@scope/x?ref=a@b", "://", "a@b"] {
            assert_eq!(mask(text), text);
        }
    }
}
