//! The names of the distribution API. Each becomes part of a URL, so none may hold anything else.

use crate::diagnostic::{Diagnostic, Result};
use crate::fetch::address::Endpoint;

/// All mean Docker Hub. The first serves its API.
const DOCKER_HUB: [&str; 3] = ["registry-1.docker.io", "index.docker.io", "docker.io"];

pub(super) struct RepositoryName {
    /// With its port, if the URL has one.
    pub(super) host: String,
    pub(super) path: String,
}

impl RepositoryName {
    pub(super) fn parse(url: &str) -> Result<Self> {
        let (host, path) = url.strip_prefix("oci://").and_then(|rest| rest.split_once('/')).unwrap_or_default();
        let path = path.trim_matches('/');
        let is_part = |part: &str| part.starts_with(|c: char| c.is_ascii_alphanumeric()) && is_word(part);
        if host.contains('@') || Endpoint::of(url).is_none() || !path.split('/').all(is_part) {
            let error = Diagnostic::error(format_args!("`{url}` is no address in a registry"));
            return Err(error.hint("write it as `oci://HOST/PATH`, without a tag"));
        }
        let host = canonical_host(host);
        let is_official = host == DOCKER_HUB[0] && !path.contains('/');
        Ok(RepositoryName { host, path: if is_official { format!("library/{path}") } else { path.to_owned() } })
    }
}

/// Of a host, or of a key of Docker's settings such as `https://index.docker.io/v1/`.
pub(super) fn canonical_host(text: &str) -> String {
    let without_scheme = text.split_once("://").map_or(text, |(_, rest)| rest);
    let host = without_scheme.split('/').next().unwrap_or_default().to_ascii_lowercase();
    if DOCKER_HUB.contains(&host.as_str()) { DOCKER_HUB[0].to_owned() } else { host }
}

/// What Docker calls a host when it stores a login.
pub(super) fn login_name(host: &str) -> &str {
    if host == DOCKER_HUB[0] { "https://index.docker.io/v1/" } else { host }
}

fn is_word(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte))
}

pub(super) fn is_tag(text: &str) -> bool {
    (1..=128).contains(&text.len()) && !text.starts_with(['.', '-']) && is_word(text)
}

pub(super) fn is_digest(text: &str) -> bool {
    let hex = text.strip_prefix("sha256:").unwrap_or_default();
    hex.len() == 64 && hex.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_a_host_and_a_plain_path() {
        let read = |url| RepositoryName::parse(url).ok().map(|name| format!("{} {}", name.host, name.path));
        assert_eq!(read("oci://A.test:5000/b/c/").as_deref(), Some("a.test:5000 b/c"));
        assert_eq!(read("oci://docker.io/c").as_deref(), Some("registry-1.docker.io library/c"));
        for url in
            ["oci://a.test", "oci://a.test/b/../c", "oci://a.test/b:1", "oci://u@a.test/b", "oci://a.test/b?c", "a/b"]
        {
            assert_eq!(read(url), None, "{url}");
        }
    }
}
