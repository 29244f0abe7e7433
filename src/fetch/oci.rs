//! Getting a chart, or an artifact of manifests, from an OCI registry into the cache.

mod challenge;
mod logins;
mod name;
mod registry;
mod unpack;

use std::path::{Path, PathBuf};
use std::time::Instant;

pub(crate) use logins::Logins;
use name::RepositoryName;
use registry::{Layer, Manifest, RegistryClient};

use super::{Fetcher, archive, log_cached, not_cached};
use crate::diagnostic::{Diagnostic, Result};
use crate::go::pattern;
use crate::go::version::{self, Short};
use crate::system::cache::Key;
use crate::system::temporary::Temporary;

const CHART_LAYERS: [&str; 2] = ["application/vnd.cncf.helm.chart.content.v1.tar+gzip", "application/tar+gzip"];
/// Where a layer is unpacked inside a staged directory.
const UNPACKED: &str = "chart";

#[derive(Clone, Copy)]
pub(crate) struct Artifact<'a> {
    /// `oci://HOST/PATH`.
    pub(crate) url: &'a str,
    pub(crate) wanted: Wanted<'a>,
    pub(crate) content: Content<'a>,
    pub(crate) is_plain_http: bool,
    pub(crate) logins: &'a Logins,
}

#[derive(Clone, Copy)]
pub(crate) enum Wanted<'a> {
    Tag(&'a str),
    Digest(&'a str),
    /// The newest tag in a range, among those that the regular expression `filter` matches.
    Newest {
        range: &'a str,
        filter: &'a str,
        rule: TagRule,
    },
}

/// Which tags a program takes for versions.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum TagRule {
    /// Three numbers, and no `v`.
    #[default]
    Helm,
    /// Three numbers.
    Flux,
    /// One, two or three numbers.
    ArgoCd,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Content<'a> {
    Chart,
    /// A chart whose version gets the start of its digest, as Flux gives it.
    StampedChart,
    /// The files of the first layer of a media type, or of any if that is empty.
    Files(&'a str),
    /// Whichever of the two the artifact is.
    ChartOrFiles,
}

impl<'a> Wanted<'a> {
    /// What a version, a range or a digest means. Empty is the newest release.
    pub(crate) fn of_version(text: &'a str, rule: TagRule) -> Self {
        if let Some(start) = text.find("sha256:") {
            return Wanted::Digest(&text[start..]);
        }
        let range = if text.is_empty() { "*" } else { text };
        let is_version = if rule == TagRule::Flux { version::is_exact(range) } else { version::parse(range).is_some() };
        if is_version || version::Range::parse(range).is_none() {
            return Wanted::Tag(text);
        }
        Wanted::Newest { range, filter: "", rule }
    }
}

impl Artifact<'_> {
    fn describe(&self) -> String {
        let (Wanted::Tag(wanted) | Wanted::Digest(wanted) | Wanted::Newest { range: wanted, .. }) = self.wanted;
        format!("`{}` at `{wanted}`", self.url)
    }

    fn kind(&self) -> String {
        match self.content {
            Content::Chart => "chart".to_owned(),
            Content::StampedChart => "stamped-chart".to_owned(),
            Content::Files(media_type) => format!("oci-files {media_type}"),
            Content::ChartOrFiles => "oci-chart-or-files".to_owned(),
        }
    }

    /// The key of the record that says what was last found for this.
    pub(super) fn key(&self) -> Key {
        let wanted = match self.wanted {
            Wanted::Tag(text) | Wanted::Digest(text) => text.to_owned(),
            Wanted::Newest { range, filter, rule } => format!("{rule:?}\n{range}\n{filter}"),
        };
        Key::new(&["oci-ref", &self.kind(), self.url, &wanted])
    }

    /// A version of a chart is published once. Any other tag may move.
    fn is_lasting(&self, tag: &str) -> bool {
        matches!(self.content, Content::Chart | Content::StampedChart) && version::is_exact(&as_version(tag))
    }

    /// `found` is `TAG` for a lasting tag, `@DIGEST`, or `TAG@DIGEST`.
    fn tree_key(&self, found: &str) -> Key {
        let (repository, name) = self.url.trim_end_matches('/').rsplit_once('/').unwrap_or_default();
        if found.starts_with('@') {
            return Key::new(&[&self.kind(), repository, &format!("{name}{found}"), ""]);
        }
        Key::new(&[&self.kind(), repository, name, &as_version(found)])
    }

    /// Empty where a digest is wanted.
    fn tag(&self, client: &mut RegistryClient) -> Result<String> {
        match self.wanted {
            Wanted::Tag(tag) => Ok(tag.replace('+', "_")),
            Wanted::Digest(_) => Ok(String::new()),
            Wanted::Newest { range, filter, rule } => newest_tag(client.tags()?, range, filter, rule)?
                .ok_or_else(|| Diagnostic::error(format_args!("no tag of `{}` is in the range `{range}`", self.url))),
        }
    }

    fn manifest(&self, tag: &str, client: &mut RegistryClient) -> Result<Manifest> {
        match self.wanted {
            Wanted::Digest(digest) => client.manifest_by_digest(digest),
            _ => client.manifest_by_tag(tag),
        }
    }

    fn layer<'m>(&self, manifest: &'m Manifest) -> Result<&'m Layer> {
        let of_type = |types: &[&str]| manifest.layers.iter().find(|layer| types.contains(&layer.media_type.as_str()));
        let (layer, lack) = match self.content {
            Content::Chart => (of_type(&CHART_LAYERS), "is no chart".to_owned()),
            Content::StampedChart | Content::ChartOrFiles => {
                (of_type(&CHART_LAYERS[..1]).or(manifest.layers.first()), "has no layer".to_owned())
            }
            Content::Files("") => (manifest.layers.first(), "has no layer".to_owned()),
            Content::Files(wanted) => (of_type(&[wanted]), format!("has no layer of the type `{wanted}`")),
        };
        layer.ok_or_else(|| Diagnostic::error(format_args!("{} {lack}", self.describe())))
    }
}

/// A tag cannot hold a `+`, so helm writes `_`.
fn as_version(tag: &str) -> String {
    tag.replace('_', "+")
}

impl Fetcher {
    /// The canonical directory of the artifact's files, in the cache.
    pub(super) fn pull_artifact(&self, artifact: Artifact) -> Result<PathBuf> {
        let name = RepositoryName::parse(artifact.url)?;
        self.hosts.admit_written(artifact.url)?;
        // With other credentials the same request may succeed where it failed.
        self.artifacts.get_or_compute((artifact.key(), artifact.logins.clone(), artifact.is_plain_http), || {
            let (what, started) = (artifact.describe(), Instant::now());
            let found = match artifact.wanted {
                Wanted::Digest(digest) => Some(format!("@{digest}")),
                Wanted::Tag(tag) if artifact.is_lasting(tag) => Some(tag.to_owned()),
                _ if self.offline => self.cache.record(&artifact.key()).and_then(|it| String::from_utf8(it).ok()),
                _ => None,
            };
            if let Some(tree) = found.and_then(|found| self.cache.tree(&artifact.tree_key(&found))) {
                log_cached(&what, started);
                return Ok(tree);
            }
            if self.offline {
                return Err(not_cached(&what));
            }
            self.over_network(&what, || {
                let mut client = RegistryClient::new(self, name, artifact.logins, artifact.is_plain_http, &what);
                let (found, tree) = self.download_artifact(artifact, &mut client)?;
                self.cache.set_record(&artifact.key(), found.as_bytes());
                Ok(tree)
            })
        })
    }

    /// The version or the digest that was found, and the layer as it is, past the cache.
    pub(super) fn pull_layer(&self, artifact: Artifact) -> Result<(String, Vec<u8>)> {
        let (name, what) = (RepositoryName::parse(artifact.url)?, artifact.describe());
        self.over_network(&what, || {
            let mut client = RegistryClient::new(self, name, artifact.logins, artifact.is_plain_http, &what);
            let tag = artifact.tag(&mut client)?;
            let manifest = artifact.manifest(&tag, &mut client)?;
            let layer = client.blob(artifact.layer(&manifest)?)?;
            Ok((if tag.is_empty() { manifest.digest } else { as_version(&tag) }, layer))
        })
    }

    /// Returns what was found, as [`Artifact::tree_key`] takes it, and its files.
    fn download_artifact(&self, artifact: Artifact, client: &mut RegistryClient) -> Result<(String, PathBuf)> {
        let tag = artifact.tag(client)?;
        let is_lasting = artifact.is_lasting(&tag);
        if is_lasting && let Some(tree) = self.cache.tree(&artifact.tree_key(&tag)) {
            return Ok((tag, tree));
        }
        let manifest = artifact.manifest(&tag, client)?;
        let found = if is_lasting { tag.clone() } else { format!("{tag}@{}", manifest.digest) };
        let key = artifact.tree_key(&found);
        if let Some(tree) = self.cache.tree(&key) {
            return Ok((found, tree));
        }
        let layer = artifact.layer(&manifest)?;
        let blob = client.blob(layer)?;
        let fill = |staged: &Temporary| {
            let folder = Path::new(UNPACKED);
            let unpacked = match artifact.content {
                Content::Chart | Content::StampedChart => archive::unpack(&blob, staged, folder),
                Content::ChartOrFiles if layer.media_type == CHART_LAYERS[0] => archive::unpack(&blob, staged, folder),
                Content::Files(_) | Content::ChartOrFiles => unpack::files(&blob, staged, folder),
            };
            unpacked
                .map_err(|error| Diagnostic::error(format_args!("cannot unpack {}: {error}", artifact.describe())))?;
            if artifact.content == Content::StampedChart {
                unpack::stamp(staged, &folder.join("Chart.yaml"), &as_version(&tag), &manifest.digest)?;
            }
            Ok((key.clone(), folder.to_owned()))
        };
        Ok((found, self.cache.store(fill)?))
    }
}

fn newest_tag(mut tags: Vec<String>, range: &str, filter: &str, rule: TagRule) -> Result<Option<String>> {
    if !filter.is_empty() {
        let filter = pattern::compile(filter)
            .map_err(|_| Diagnostic::error(format_args!("`{filter}` is no regular expression")))?;
        tags.retain(|tag| filter.is_match(tag));
    }
    tags.retain(|tag| rule != TagRule::Helm || !tag.starts_with('v'));
    let versions = Vec::from_iter(tags.iter().map(|tag| as_version(tag)));
    let short = if rule == TagRule::ArgoCd { Short::Counts } else { Short::IsPassedOver };
    Ok(version::newest(versions.iter().map(String::as_str), range, short).map(|newest| newest.replace('+', "_")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_program_counts_other_tags() {
        let tags = ["1.0.0_b", "1.0.1-rc.1", "v1.2.0", "20250101", "latest"].map(str::to_owned);
        for (range, filter, rule, expected) in [
            ("*", "", TagRule::Helm, Some("1.0.0_b")),
            ("*", "", TagRule::Flux, Some("v1.2.0")),
            ("*", "", TagRule::ArgoCd, Some("20250101")),
            (">=0.0.0-0", "-rc", TagRule::Flux, Some("1.0.1-rc.1")),
            ("^3", "", TagRule::Flux, None),
        ] {
            assert_eq!(newest_tag(tags.to_vec(), range, filter, rule).unwrap().as_deref(), expected, "{rule:?}");
        }
    }
}
