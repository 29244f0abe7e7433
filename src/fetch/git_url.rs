//! The spellings of a directory in a git repository.

use std::time::Duration;

use crate::diagnostic::source::has_manifest_extension;
use crate::diagnostic::{Diagnostic, Result};
use crate::yaml::scalar::go_bool;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(27);

/// A directory in a git repository, at some ref.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct GitUrl {
    /// What git is asked to fetch, and what origin annotations show.
    pub(crate) repository: String,
    /// Relative to the top of the repository; empty for the top itself.
    pub(crate) directory: String,
    /// Empty for the default branch.
    pub(crate) reference: String,
    pub(crate) submodules: bool,
    /// For each git command.
    pub(crate) timeout: Duration,
    /// Whether `//`, `.git` or `_git/` says where the repository ends.
    pub(crate) is_marked: bool,
}

impl GitUrl {
    /// `None` if `text` has none of the forms, and so is a local path.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let (location, query) = text.split_once('?').unwrap_or((text, ""));
        let (host, path) = split_host(strip_prefix_ignoring_case(location, "git::").unwrap_or(location))?;
        let marked = split_at_marker(path);
        let (repository, directory) = match marked {
            Some(parts) => parts,
            None if host == "file://" => (path, ""),
            // Without a marker a repository is `owner/name`.
            None => match path.match_indices('/').nth(1) {
                Some((slash, _)) => path.split_at(slash),
                None if path.contains('/') => (path, ""),
                None => return None,
            },
        };
        if repository.is_empty() {
            return None;
        }
        let parameter = |wanted: &str| {
            let mut pairs = url::form_urlencoded::parse(query.as_bytes());
            pairs.find(|(name, _)| name == wanted).map(|(_, value)| value.into_owned()).filter(|v| !v.is_empty())
        };
        Some(Self {
            repository: host + repository,
            directory: directory.trim_start_matches('/').to_owned(),
            reference: parameter("ref").or_else(|| parameter("version")).unwrap_or_default(),
            submodules: parameter("submodules").and_then(|text| go_bool(&text)).unwrap_or(true),
            timeout: parameter("timeout").and_then(|text| parse_timeout(&text)).unwrap_or(DEFAULT_TIMEOUT),
            is_marked: marked.is_some(),
        })
    }

    /// The top of a repository, whose URL a controller takes whole. `None` if git would run a helper for it.
    pub(crate) fn of(repository: &str, reference: &str, submodules: bool) -> Option<Self> {
        split_host(repository)?;
        let (repository, reference) = (repository.to_owned(), reference.to_owned());
        let (directory, timeout) = (String::new(), DEFAULT_TIMEOUT);
        Some(Self { repository, directory, reference, submodules, timeout, is_marked: true })
    }

    /// The repository's folder, if it is on this machine.
    pub(crate) fn local_path(&self) -> Option<std::path::PathBuf> {
        let path = self.repository.strip_prefix("file://")?;
        // Git passes over a host, and undoes percent escapes.
        let url =
            url::Url::parse(&format!("file://{}", &path[path.find('/').unwrap_or(path.len())..]).replace('#', "%23"));
        Some(url.ok().and_then(|url| url.to_file_path().ok()).unwrap_or_default())
    }

    /// Refuses what git would read as an option, and a directory that lies outside the repository.
    pub(super) fn check(&self) -> Result<()> {
        if self.reference.starts_with('-') {
            return Err(Diagnostic::error(format!("the ref `{}` starts with `-`", self.reference)));
        }
        let step = |depth: usize, part: &str| match part {
            ".." => depth.checked_sub(1),
            "" | "." => Some(depth),
            _ => Some(depth + 1),
        };
        match self.directory.split('/').try_fold(0, step) {
            Some(_) => Ok(()),
            None => Err(Diagnostic::error(format!("the path `{}` leaves the repository", self.directory))),
        }
    }

    /// Whether the ref is a full commit id, whose content cannot change.
    pub(super) fn is_pinned(&self) -> bool {
        matches!(self.reference.len(), 40 | 64) && self.reference.bytes().all(|byte| byte.is_ascii_hexdigit())
    }

    /// Whether the URL ends as the name of a manifest does.
    pub(crate) fn names_manifest(&self) -> bool {
        let last = if self.directory.is_empty() { &self.repository } else { &self.directory };
        has_manifest_extension(last.as_ref())
    }

    pub(super) fn reference_or_head(&self) -> &str {
        if self.reference.is_empty() { "HEAD" } else { &self.reference }
    }

    /// The repository and the ref, for messages.
    pub(crate) fn describe(&self) -> String {
        format!("`{}` at `{}`", self.repository, self.reference_or_head())
    }
}

/// Whether two URLs name one repository, over whatever protocol.
pub(crate) fn same_repository(one: &str, other: &str) -> bool {
    one == other || host_and_path(one) == host_and_path(other)
}

fn host_and_path(url: &str) -> String {
    let url = url.trim().to_lowercase();
    let (authority, path) = match url.split_once("://") {
        Some((_, rest)) => rest.split_once('/').unwrap_or((rest, "")),
        None => url.split_once(['/', ':']).unwrap_or((&url, "")),
    };
    let without_user = authority.rsplit('@').next().unwrap_or_default();
    let host = without_user.split(':').next().unwrap_or_default();
    format!("{host}/{}", path.trim_matches('/').trim_end_matches(".git"))
}

pub(super) fn strip_prefix_ignoring_case<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (head, rest) = text.split_at_checked(prefix.len())?;
    head.eq_ignore_ascii_case(prefix).then_some(rest)
}

/// Splits off everything up to the path: `https://host/`, `user@host:` or `file://`.
fn split_host(location: &str) -> Option<(String, &str)> {
    let (scheme, rest) = ["https://", "http://", "ssh://", "file://"]
        .into_iter()
        .find_map(|scheme| Some((scheme, strip_prefix_ignoring_case(location, scheme)?)))
        .unwrap_or(("", location));
    if scheme == "file://" {
        return Some((scheme.to_owned(), rest));
    }
    let is_user = |name: &str| {
        name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
    };
    let (user, rest) = rest.split_at(rest.find('@').filter(|&at| is_user(&rest[..at])).map_or(0, |at| at + 1));
    // GitHub needs no scheme, and has one spelling for ssh and one for https. Any user means ssh.
    if let Some(path) = strip_prefix_ignoring_case(rest, "github.com").and_then(|rest| rest.strip_prefix(['/', ':'])) {
        let is_ssh = scheme == "ssh://" || !user.is_empty();
        // With a scheme, a colon starts a port, which is dropped.
        let has_port = !scheme.is_empty() && rest["github.com".len()..].starts_with(':');
        let path = if has_port { path.split_once('/')?.1 } else { path };
        return Some((if is_ssh { format!("{user}github.com:") } else { "https://github.com/".to_owned() }, path));
    }
    let end = match (scheme, user) {
        ("", "") => return None,
        ("", _) => rest.find(['/', ':'])?,
        _ => rest.find('/')?,
    };
    let (host, path) = rest.split_at(end + 1);
    Some((format!("{scheme}{user}{host}"), path))
}

/// Splits a path into the repository and the directory in it, where it says so.
fn split_at_marker(path: &str) -> Option<(&str, &str)> {
    if let Some(marker) = path.find("_git/") {
        // Azure DevOps: the repository's name follows the marker.
        let name = marker + "_git/".len();
        return Some(path.split_at(path[name..].find('/').map_or(path.len(), |length| name + length)));
    }
    path.split_once("//").or_else(|| Some(path.split_at(path.find(".git")? + ".git".len())))
}

/// Whole seconds, or a duration as Go writes it: `90s`, `1m30s`, `1.5h`.
fn parse_timeout(text: &str) -> Option<Duration> {
    let mut seconds = text.parse::<u32>().map_or(0.0, f64::from);
    let mut rest = if seconds > 0.0 { "" } else { text };
    let is_number = |c: char| c.is_ascii_digit() || c == '.';
    while !rest.is_empty() {
        let (number, after) = rest.split_at(rest.find(|c| !is_number(c))?);
        let (unit, after) = after.split_at(after.find(is_number).unwrap_or(after.len()));
        let scale = match unit {
            "ns" => 1e-9,
            "us" | "µs" | "μs" => 1e-6,
            "ms" => 1e-3,
            "s" => 1.0,
            "m" => 60.0,
            "h" => 3600.0,
            _ => return None,
        };
        seconds += number.parse::<f64>().ok()? * scale;
        rest = after;
    }
    Duration::try_from_secs_f64(seconds).ok().filter(|timeout| !timeout.is_zero())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splits_every_form() {
        for (text, repository, directory) in [
            ("github.com/o/r", "https://github.com/o/r", ""),
            ("GitHub.com:o/r/a/b", "https://github.com/o/r", "a/b"),
            ("git::HTTP://github.com/o/r.git/a", "https://github.com/o/r.git", "a"),
            ("ssh://git@github.com/o/r//a", "git@github.com:o/r", "a"),
            ("ssh://git@github.com:22/o/r//a", "git@github.com:o/r", "a"),
            ("git@github.com/o/r/a", "git@github.com:o/r", "a"),
            ("git@example.org:g/s/r.git//a/b", "git@example.org:g/s/r.git", "a/b"),
            ("ssh://git@example.org:7999/g/r.git/a", "ssh://git@example.org:7999/g/r.git", "a"),
            ("https://me:pw@example.org/g/s/r//a", "https://me:pw@example.org/g/s/r", "a"),
            ("https://me@example.org/o/p/_git/r/a/b", "https://me@example.org/o/p/_git/r", "a/b"),
            ("https://example.org/r.git", "https://example.org/r.git", ""),
            ("file:///srv/a/b", "file:///srv/a/b", ""),
            ("file:///srv/a//b?ref=x//y", "file:///srv/a", "b"),
        ] {
            let url = GitUrl::parse(text).unwrap();
            assert_eq!((url.repository.as_str(), url.directory.as_str()), (repository, directory), "{text}");
        }
    }

    #[test]
    fn a_repository_is_the_same_over_any_protocol() {
        for url in [
            "git@Host.example:acme/gitops.git",
            "ssh://git@host.example:22/acme/gitops",
            "https://u:p@host.example/acme/gitops.git/",
        ] {
            assert!(same_repository(url, "https://host.example/acme/gitops"), "{url}");
            assert!(!same_repository(url, "https://host.example/acme/gitops2"), "{url}");
        }
    }

    #[test]
    fn local_paths_are_not_urls() {
        for text in
            ["", "../base", "/a/b.git", "a//b", "example.org/o/r", "github.com/o", "https://h/x", "é", "-a@b:c/d"]
        {
            assert_eq!(GitUrl::parse(text), None, "{text}");
        }
    }

    #[test]
    fn reads_the_query() {
        let parse = |query: &str| GitUrl::parse(&format!("github.com/o/r?{query}")).unwrap();
        assert_eq!(parse("version=a&ref=b%2Fc").reference, "b/c");
        assert_eq!(parse("version=a&ref=").reference, "a");
        assert!(parse("submodules=no").submodules && !parse("submodules=False").submodules);
        for (text, millis) in [("61", 61_000), ("1m30s", 90_000), ("0.5s", 500), ("0", 27_000), ("-1s", 27_000)] {
            assert_eq!(parse(&format!("timeout={text}")).timeout.as_millis(), millis, "{text}");
        }
    }

    #[test]
    fn refuses_options_and_escapes() {
        let is_allowed = |text: &str| GitUrl::parse(text).unwrap().check().is_ok();
        assert!(is_allowed("github.com/o/r//a/../b"));
        assert!(!is_allowed("github.com/o/r//a/../../b"));
        assert!(!is_allowed("github.com/o/r?ref=--upload-pack=x"));
    }
}
