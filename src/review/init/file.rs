//! The `krender.toml` that `init` writes.

use std::fmt::Write;
use std::path::Path;

use indexmap::IndexMap;

use super::clusters::FoundCluster;
use crate::util::paths::{relative_path, with_slashes};

/// JSON's strings and lists of them are TOML's too.
pub(super) fn quoted(value: impl Into<serde_json::Value>) -> String {
    crate::diagnostic::printable::json(&value.into().to_string()).replace("\",\"", "\", \"")
}

pub(super) fn setting(text: &mut String, is_on: bool, why: &str, line: &str) {
    let _ = write!(text, "# {why}\n{}{line}\n\n", if is_on { "" } else { "# " });
}

pub(super) fn cluster(text: &mut String, found: &FoundCluster, top: &Path) {
    let cluster = &found.settings;
    let from_top = |path: &Path| with_slashes(&relative_path(path, top));
    let tool = cluster.tool.word();
    let _ = write!(text, "\n[[cluster]]\nname = {}\n", quoted(cluster.name.as_str()));
    let _ = writeln!(text, "{tool} = {}", quoted(from_top(&cluster.entry)));
    if !cluster.values.is_empty() {
        let _ = writeln!(text, "values = {}", quoted(Vec::from_iter(cluster.values.iter().map(|file| from_top(file)))));
    }
    if let Some(namespace) = &cluster.namespace {
        let _ = writeln!(text, "namespace = {}", quoted(namespace.as_str()));
    }
    if !cluster.repo_urls.is_empty() {
        let _ = writeln!(text, "repo-urls = {}", quoted(cluster.repo_urls.clone()));
    }
    // A version that is read from the cluster's own manifests follows their upgrades, and a written one would not.
    let _ = match found.version {
        Some(version) => writeln!(text, "# {tool}-version = \"{version}\"  # as its manifests say"),
        None => writeln!(text, "# {tool}-version = \"X.Y\"  # not found, so the newest counts"),
    };
    if !cluster.external.is_empty() {
        let patterns = Vec::from_iter(cluster.external.iter().map(ToString::to_string));
        let _ = writeln!(text, "# Apps need these, and none renders them.\nexternal = {}", quoted(patterns));
    }
}

pub(super) fn chart(text: &mut String, folder: &Path, top: &Path) {
    let _ = write!(text, "\n[[chart]]\npath = {}\n", quoted(with_slashes(&relative_path(folder, top))));
}

/// One entry for each app, for all clusters if it is skipped alike in each.
pub(super) fn acceptances(text: &mut String, clusters: &[FoundCluster]) {
    let mut by_app: IndexMap<_, Vec<&str>> = IndexMap::new();
    for cluster in clusters {
        for app_and_reason in &cluster.unknowable {
            by_app.entry(app_and_reason).or_default().push(&cluster.settings.name);
        }
    }
    for ((app, reason), mut names) in by_app {
        if names.len() > 1 && names.len() == clusters.len() {
            names = vec!["*"];
        }
        for name in names {
            let root = quoted(format!("{name}:{}", globset::escape(&app.to_string())));
            let _ = write!(
                text,
                "\n[[ignore]]\ncode = \"skipped-app\"\nroot = {root}\nreason = {}\n",
                quoted(reason.as_str())
            );
        }
    }
}
