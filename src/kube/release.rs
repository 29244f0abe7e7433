//! The Kubernetes that a build is for: a release, or a live cluster.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use super::apis::{self, Api};
use super::cluster;
use crate::diagnostic::{Diagnostic, Result};

#[derive(Debug)]
pub(crate) struct Release {
    /// In full, as helm takes it: `v1.25.0`.
    pub(crate) version: String,
    /// The minor version as given, which may be newer than the tables.
    pub(crate) minor: u32,
    /// Every `group/version` and `group/version/Kind` that it serves.
    pub(crate) served: BTreeSet<String>,
    pub(crate) is_cluster: bool,
}

impl Release {
    /// Takes a version, or `cluster` to ask kubectl's current context.
    pub(crate) fn resolve(text: &str, most_jobs: usize) -> Result<Self> {
        let text = text.trim();
        if text.eq_ignore_ascii_case("cluster") {
            let (version, served) = cluster::discover(most_jobs).map_err(|error| {
                error
                    .note("`--kube-version cluster` asks kubectl's current context")
                    .hint("give a version, such as `1.31`, to work offline")
            })?;
            let unreadable = || Diagnostic::error(format_args!("the cluster gives its version as `{version}`"));
            let (version, minor) = parse_version(&version).ok_or_else(unreadable)?;
            return Ok(Self { version, minor, served, is_cluster: true });
        }
        let (version, minor) = parse_version(text).ok_or_else(|| {
            Diagnostic::error(format_args!("`{text}` is not a Kubernetes version"))
                .hint("give `--kube-version` one such as `1.31` or `v1.31.4`, or `cluster` to ask kubectl's context")
        })?;
        let known = apis::known_releases();
        if minor < *known.start() {
            return Err(Diagnostic::error(format_args!("Kubernetes 1.{minor} is older than any that krender knows"))
                .hint(format_args!("use 1.{} or newer, or `--kube-version cluster`", known.start())));
        }
        let served = served_in(minor.min(*known.end()));
        Ok(Self { version, minor, served, is_cluster: false })
    }

    /// What a cluster of unknown version is taken to serve.
    pub(crate) fn served_by_newest() -> &'static BTreeSet<String> {
        static SERVED: LazyLock<BTreeSet<String>> = LazyLock::new(|| served_in(*apis::known_releases().end()));
        &SERVED
    }

    /// The release whose column of the table applies.
    pub(crate) fn table_minor(&self) -> u32 {
        self.minor.min(*apis::known_releases().end())
    }

    pub(crate) fn serves(&self, api: &Api) -> bool {
        self.served.contains(&capability(api))
    }
}

impl std::fmt::Display for Release {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.is_cluster {
            write!(f, "the cluster ({})", self.version)
        } else {
            write!(f, "Kubernetes 1.{}", self.minor)
        }
    }
}

fn served_in(minor: u32) -> BTreeSet<String> {
    let served = apis::all().iter().filter(|api| api.is_served_in(minor));
    served.flat_map(|api| [api.api_version.to_owned(), capability(api)]).collect()
}

fn capability(api: &Api) -> String {
    format!("{}/{}", api.api_version, api.kind)
}

/// The full version and its minor number. A vendor's suffix stays, since charts look for it.
fn parse_version(text: &str) -> Option<(String, u32)> {
    let text = text.strip_prefix(['v', 'V']).unwrap_or(text);
    let (numbers, suffix) = text.split_at(text.find(['-', '+']).unwrap_or(text.len()));
    let (minor, patch) = match numbers.split('.').map(|number| number.parse().ok()).collect::<Option<Vec<u32>>>()?[..] {
        [1, minor] => (minor, 0),
        [1, minor, patch] => (minor, patch),
        _ => return None,
    };
    // `kubectl version` shows a vendor's minor version as `25+`.
    let suffix = if suffix.len() == 1 { "" } else { suffix };
    let is_plain = suffix.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-+.".contains(&byte));
    is_plain.then(|| (format!("v1.{minor}.{patch}{suffix}"), minor))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_versions_as_people_and_vendors_write_them() {
        let pairs =
            [("1.25", "v1.25.0"), ("1.25+", "v1.25.0"), ("V1.25.4", "v1.25.4"), ("1.25.4+k3s1", "v1.25.4+k3s1")];
        for (text, full) in pairs.into_iter().chain([("v1.25.4-eks-123", "v1.25.4-eks-123")]) {
            assert_eq!(parse_version(text), Some((full.to_owned(), 25)));
        }
        for text in ["", "1", "25", "2.0", "1.x", "1.25.4.1", "latest", "1.25 --debug", "1.25-a,b"] {
            assert_eq!(parse_version(text), None, "{text}");
        }
    }

    #[test]
    fn a_release_serves_kinds_and_their_group_versions() {
        let serves = |version, entry| Release::resolve(version, 1).unwrap().served.contains(entry);
        assert!(serves("1.24", "batch/v1beta1/CronJob") && serves("1.24", "batch/v1beta1"));
        assert!(!serves("1.25", "batch/v1beta1/CronJob") && !serves("1.25", "batch/v1beta1"));
        assert!(serves("1.20", "batch/v1") && !serves("1.20", "batch/v1/CronJob"));
        assert!(serves("1.999", "v1/Pod"));
    }
}
