//! URLs as Go reads and writes them. The `url` crate follows browsers, which respell what Go keeps and refuse `host/path`.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

/// What is escaped in a query.
pub(crate) const QUERY: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

pub(crate) fn escape_query(text: &str) -> String {
    utf8_percent_encode(text, QUERY).to_string().replace("%20", "+")
}

/// The scheme, and what follows its colon.
pub(crate) fn split_scheme(text: &str) -> Option<(&str, &str)> {
    text.split_once(':').filter(|(scheme, _)| {
        scheme.starts_with(|c: char| c.is_ascii_alphabetic())
            && scheme.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c))
    })
}

/// `None` if a `%` has no two digits after it.
pub(crate) fn unescape(text: &str) -> Option<Vec<u8>> {
    let has_digits = |after: &str| after.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2;
    text.split('%').skip(1).all(has_digits).then(|| percent_decode_str(text).collect())
}

/// The parts of a URL, as they were written.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Url<'a> {
    pub(crate) scheme: &'a str,
    /// What follows the scheme if that is no path, as in `mailto:a@b`.
    pub(crate) opaque: &'a str,
    /// With its password.
    pub(crate) user: &'a str,
    /// With its port.
    pub(crate) host: &'a str,
    pub(crate) path: &'a str,
    pub(crate) query: &'a str,
    pub(crate) fragment: &'a str,
}

impl<'a> Url<'a> {
    /// Splits any text as `url.Parse` does, and checks nothing.
    pub(crate) fn split(text: &'a str) -> Self {
        let mut url = Url::split_around_path(text);
        if !(url.scheme.is_empty() && url.path.starts_with("///")) {
            url.take_authority();
        }
        url
    }

    /// An absolute URL or an absolute path, as `url.ParseRequestURI` wants.
    pub(crate) fn parse_request(text: &'a str) -> Option<Self> {
        if text.contains(|c: char| c.is_ascii_control()) {
            return None;
        }
        let mut url = Url::split_around_path(text);
        if text == "*" {
            return Some(Url::default());
        }
        if !url.scheme.is_empty() {
            url.take_authority();
        } else if !url.path.starts_with('/') {
            return None;
        }
        let is_clean = |part: &str| !part.contains([' ', '\\', '^', '`', '{', '|', '}']);
        let (_, port) = url.name_and_port();
        let is_valid = is_clean(url.user)
            && is_clean(url.host)
            && port.bytes().all(|byte| byte.is_ascii_digit())
            && unescape(url.path).is_some();
        is_valid.then_some(url)
    }

    pub(crate) fn name_and_port(&self) -> (&'a str, &'a str) {
        let (name, port) = self.host.rsplit_once(':').filter(|(_, it)| !it.contains(']')).unwrap_or((self.host, ""));
        (name.trim_matches(['[', ']']), port)
    }

    /// Leaves the user and the host in the path.
    fn split_around_path(text: &'a str) -> Self {
        let (text, fragment) = text.split_once('#').unwrap_or((text, ""));
        let (scheme, rest) = split_scheme(text).unwrap_or(("", text));
        let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
        let url = Url { scheme, query, fragment, ..Url::default() };
        if scheme.is_empty() || rest.starts_with('/') { Url { path: rest, ..url } } else { Url { opaque: rest, ..url } }
    }

    fn take_authority(&mut self) {
        let Some(rest) = self.path.strip_prefix("//") else { return };
        let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        (self.user, self.host) = authority.rsplit_once('@').unwrap_or(("", authority));
        self.path = path;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_request_has_a_host_only_after_a_scheme() {
        assert_eq!(Url::split("//me@host/a"), Url { user: "me", host: "host", path: "/a", ..Url::default() });
        assert_eq!(Url::parse_request("//me@host/a"), Some(Url { path: "//me@host/a", ..Url::default() }));
        assert_eq!(Url::parse_request("https://[::1]:80/a?b").unwrap().name_and_port(), ("::1", "80"));
        for refused in ["host/a", "http://a b", "http://a:b", "/%2"] {
            assert_eq!(Url::parse_request(refused), None, "{refused}");
        }
    }
}
