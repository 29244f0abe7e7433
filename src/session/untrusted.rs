//! Keeping a change from what the machine has and the repository does not: ignored files, and private hosts.

use std::path::{Path, PathBuf};

use super::config;
use crate::diagnostic::source::{SourceName, Sources, has_manifest_extension};
use crate::fetch::Fetcher;
use crate::kube::crd_files;
use crate::options::Options;
use crate::system::files::{IgnoredFiles, View};
use crate::system::git::Repository;
use crate::targets::root::is_kustomization;
use crate::yaml::{Node, parse_stream_in_order};

/// The keys of a kustomization that may name a URL.
const KUSTOMIZATION_KEYS: [&str; 15] = [
    "resources",
    "bases",
    "components",
    "generators",
    "transformers",
    "validators",
    "crds",
    "configurations",
    "path",
    "patchesStrategicMerge",
    "repo",
    "valuesFile",
    "additionalValuesFiles",
    "files",
    "envs",
];
/// The keys that name one in any file: those of Argo CD and of a JSON Schema.
const OTHER_KEYS: [&str; 3] = ["repoURL", "valueFiles", "$ref"];
const CHART_FILES: [&str; 4] = ["Chart.yaml", "Chart.lock", "requirements.yaml", "requirements.lock"];

/// What a gate has been pointed at.
pub(super) struct Scope<'a> {
    pub(super) repository: Option<&'a Repository>,
    pub(super) paths: &'a [PathBuf],
    /// `--allow-read`.
    pub(super) allowed: &'a [PathBuf],
    /// The base commit, if the change edits what git ignores.
    pub(super) former_rules: Option<&'a str>,
}

/// The files that git ignores now, or ignored before the change.
pub(super) fn ignored_files(view: &View, scope: &Scope, options: &Options) -> IgnoredFiles {
    let typed = Vec::from_iter(scope.paths.iter().map(|path| view.absolute(path)).chain([view.here.clone()]));
    let mut repositories = Vec::from_iter(scope.repository.cloned());
    for repository in typed.iter().filter_map(|path| Repository::around(path)) {
        if !repositories.contains(&repository) && view.admit(&repository.top).is_ok() {
            repositories.push(repository);
        }
    }
    let mut ignored = Vec::new();
    for repository in &repositories {
        // Without a git that works here, nothing can be told to be untracked.
        ignored.extend(repository.ignored().unwrap_or_default());
    }
    if let (Some(repository), Some(commit)) = (scope.repository, scope.former_rules) {
        ignored.extend(repository.ignored_at(commit).unwrap_or_default());
    }
    // Whoever points a gate into an ignored folder wants that folder looked at.
    ignored.retain(|ignored| !typed.iter().any(|path| path.starts_with(ignored)));

    let mut let_in: Vec<PathBuf> = scope.allowed.iter().map(|path| view.destination(path)).collect();
    let_in.extend(options.crds.iter().filter_map(|given| crd_files::on_disk(given)).map(|path| view.absolute(&path)));
    let_in.extend(options.policies.iter().map(|path| view.absolute(path)));
    let_in.extend(repositories.iter().map(|repository| repository.top.join(config::FILE_NAME)));
    IgnoredFiles::new(&ignored, let_in)
}

/// In a comparison, lets `fetcher` use a private address only for a host that the base revision fetches from.
pub(super) fn restrict_hosts(fetcher: &Fetcher, repository: Option<&Repository>, base: Option<&str>) {
    let (Some(repository), Some(commit)) = (repository.cloned(), base) else { return };
    let commit = commit.to_owned();
    fetcher.restrict(Box::new(move |host| {
        let mut urls = repository.remote_urls();
        for (path, text) in repository.files_holding(&commit, host) {
            add_fetched_urls(&path, text, &mut urls);
        }
        urls
    }));
}

/// A URL in prose, or in a workload's settings, is not one that krender fetches.
fn add_fetched_urls(path: &Path, text: String, urls: &mut Vec<String>) {
    let is_chart_file = CHART_FILES.iter().any(|name| path.ends_with(name));
    let is_settings = path == Path::new(config::FILE_NAME) || path == Path::new(".gitmodules");
    if !(is_settings || is_chart_file || is_kustomization(path) || has_manifest_extension(path)) {
        return;
    }
    for line in text.lines().map(str::trim_start) {
        // A chart's template for an Application is no YAML, so its line has to do.
        let names_source = line.trim_start_matches("- ").starts_with("repoURL:");
        if names_source || line.contains("$schema=") || (is_settings && !line.starts_with('#')) {
            let words = line.split([' ', '"', '\'', '=']);
            urls.extend(words.filter(|word| word.contains("://") || word.contains('@')).map(str::to_owned));
        }
    }
    let Ok(source) = Sources::default().add(SourceName::Label(String::new()), text) else { return };
    let Ok(stream) = parse_stream_in_order(&source) else { return };
    for document in &stream.documents {
        let own_keys: &[&str] = if is_kustomization(path) {
            &KUSTOMIZATION_KEYS
        } else if is_chart_file {
            &["repository"]
        } else if document.text_at(&["apiVersion"]).starts_with("source.toolkit.fluxcd.io/") {
            &["url"]
        } else {
            &[]
        };
        add_urls_under("", document, own_keys, urls);
    }
}

fn add_urls_under(key: &str, node: &Node, own_keys: &[&str], urls: &mut Vec<String>) {
    if let Some(text) = node.as_scalar().filter(|_| own_keys.contains(&key) || OTHER_KEYS.contains(&key)) {
        // A generator's file may be written `name=URL`, and Argo CD names a registry without a scheme.
        let url = text.split_once('=').filter(|(name, _)| !name.contains(':')).map_or(text.as_str(), |(_, url)| url);
        let is_registry = key == "repoURL" && !url.contains("://") && !url.contains('@');
        urls.push(if is_registry { format!("oci://{url}") } else { url.trim_start_matches("git::").to_owned() });
    }
    for item in node.items() {
        add_urls_under(key, item, own_keys, urls);
    }
    for entry in node.entries() {
        add_urls_under(&entry.key.text, &entry.value, own_keys, urls);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_counts_only_where_it_is_fetched_from() {
        let source = "apiVersion: source.toolkit.fluxcd.io/v1\nspec: {url: 'oci://a.test'}";
        for (file, text, expected) in [
            ("a/kustomization.yaml", "configMapGenerator: [{files: ['b=http://a.test']}]", Some("http://a.test")),
            ("a/kustomization.yaml", "configMapGenerator: [{literals: ['b=http://a.test']}]", None),
            ("source.yaml", source, Some("oci://a.test")),
            ("app.yaml", "spec: {source: {repoURL: a.test/charts}}", Some("oci://a.test/charts")),
            ("templates/app.yaml", "{{ if .a }}\n  repoURL: git@a.test:b\n{{ end }}", Some("git@a.test:b")),
            ("map.yaml", "data: {url: 'http://a.test'}", None),
            ("README.md", "repoURL: http://a.test", None),
        ] {
            let mut urls = Vec::new();
            add_fetched_urls(Path::new(file), text.to_owned(), &mut urls);
            assert_eq!(urls.first().map(String::as_str), expected, "{file}");
        }
    }
}
