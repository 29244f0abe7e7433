//! A chart repository's `index.yaml`: which version a request means, and where its archive is.

use std::collections::BTreeMap;

use serde::Deserialize;
use url::Url;

use crate::diagnostic::source::{SourceName, Sources, decode};
use crate::diagnostic::{Diagnostic, Result};
use crate::go::version::{self, Range};
use crate::yaml::de::{self, Rules};
use crate::yaml::parse_config;

/// How many versions a message lists on each side of a missing one.
const NEIGHBOURS: usize = 3;

#[derive(Debug)]
pub(super) struct ChartIndex {
    charts: BTreeMap<String, Vec<ChartVersion>>,
}

#[derive(Clone, Debug)]
pub(in crate::fetch) struct ChartVersion {
    pub(in crate::fetch) version: String,
    /// Absolute, or relative to the repository.
    pub(super) url: String,
    /// Empty if the index gives none.
    pub(super) digest: String,
}

impl ChartIndex {
    pub(super) fn parse(url: &str, bytes: &[u8]) -> Result<Self> {
        #[derive(Default, Deserialize)]
        #[serde(default)]
        struct File {
            entries: Option<BTreeMap<String, Option<Vec<Option<Entry>>>>>,
        }
        #[derive(Default, Deserialize)]
        #[serde(default)]
        struct Entry {
            version: Option<String>,
            urls: Option<Vec<String>>,
            digest: Option<String>,
        }
        let from_yaml = |_| {
            // A table of its own, so that an index of many megabytes is freed once it is read.
            let source = Sources::default().add(SourceName::Label(url.to_owned()), decode(bytes.to_vec()).0)?;
            de::from_node(&parse_config(&source, &mut Vec::new())?, Rules::Lenient, &mut Vec::new())
        };
        let refusal = || Diagnostic::error(format!("`{url}` is not a chart repository's index"));
        // JSON has escapes that YAML 1.1 lacks.
        let file: File = serde_json::from_slice(bytes).or_else(from_yaml).map_err(|_| refusal())?;
        let release = |entry: Entry| {
            let url = entry.urls?.into_iter().next()?;
            Some(ChartVersion { version: entry.version?, url, digest: entry.digest.unwrap_or_default() })
        };
        let charts = file.entries.ok_or_else(refusal)?.into_iter();
        let charts =
            charts.map(|(name, all)| (name, all.into_iter().flatten().flatten().filter_map(release).collect()));
        Ok(Self { charts: charts.collect() })
    }

    /// The release that helm would pick: the one spelled like `wanted`, or else the newest that it admits.
    pub(super) fn select(&self, repo: &str, name: &str, wanted: &str) -> Result<&ChartVersion> {
        let Some(releases) = self.charts.get(name) else {
            let error = Diagnostic::error(format!("`{repo}` has no chart `{name}`"));
            return Err(error.suggest(name, self.charts.keys().map(String::as_str)));
        };
        if let Some(release) = releases.iter().find(|release| release.version == wanted) {
            return Ok(release);
        }
        // Oldest first, and of equal versions the one listed first comes last.
        let mut sorted: Vec<_> = releases.iter().rev().filter_map(|r| Some((version::parse(&r.version)?, r))).collect();
        sorted.sort_by(|a, b| a.0.cmp(&b.0));
        let range = Range::parse(wanted);
        if let Some((_, release)) = sorted.iter().rfind(|(v, _)| range.as_ref().is_some_and(|range| range.admits(v))) {
            return Ok(release);
        }

        let error = Diagnostic::error(match range {
            Some(_) => format!("chart `{name}` has no version `{wanted}` in `{repo}`"),
            None => format!("`{wanted}` is neither a version of chart `{name}` nor a range"),
        });
        let anchor = version::parse(wanted.trim_start_matches(|c: char| !c.is_ascii_digit()));
        let place = anchor.map_or(sorted.len(), |anchor| sorted.partition_point(|(v, _)| *v < anchor));
        let near = &sorted[place.saturating_sub(NEIGHBOURS)..sorted.len().min(place + NEIGHBOURS)];
        let near: Vec<String> = near.iter().map(|(_, release)| format!("`{}`", release.version)).collect();
        Err(if near.is_empty() { error } else { error.hint(format!("the nearest versions are {}", near.join(", "))) })
    }
}

/// Resolves `reference` as helm does: below the repository's path, and keeping its query.
pub(super) fn resolve_url(repo: &str, reference: &str) -> Result<String> {
    if Url::parse(reference).is_ok() {
        return Ok(reference.to_owned());
    }
    let invalid =
        |error| Diagnostic::error(format!("cannot resolve `{reference}` in the repository `{repo}`: {error}"));
    let mut base = Url::parse(repo).map_err(invalid)?;
    base.set_path(&format!("{}/", base.path().trim_end_matches('/')));
    let mut url = base.join(reference).map_err(invalid)?;
    if base.query().is_some() {
        url.set_query(base.query());
    }
    Ok(url.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn resolves_archive_urls() {
        for (repo, reference, expected) in [
            ("https://h/r", "a.tgz", "https://h/r/a.tgz"),
            ("https://u:p@h/r/?t=1", "../c/a.tgz", "https://u:p@h/c/a.tgz?t=1"),
            ("https://h/r", "/a.tgz", "https://h/a.tgz"),
            ("https://u:p@h/r?t=1", "https://other/a.tgz", "https://other/a.tgz"),
        ] {
            assert_eq!(resolve_url(repo, reference).unwrap(), expected);
        }
    }
}
