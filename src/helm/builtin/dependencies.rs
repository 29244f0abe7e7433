//! `helm dependency build` and `update`: the archives that belong in a chart's `charts` folder, and its lock.

use std::path::Path;

use super::cache::from_memory;
use super::metadata::{Dependency, Metadata, as_string, field};
use super::{chart::is_in_range, values};
use crate::diagnostic::Diagnostic;
use crate::diagnostic::source::{SourceName, Sources, display_path};
use crate::fetch::archive::{self, ChartFile, Room};
use crate::fetch::packed::PackedChart;
use crate::helm;
use crate::system::cache::sha256_hex;
use crate::system::files::View;
use crate::template::encode::{json, yaml};
use crate::template::{Budget, Error, Map, Result, Value};
use crate::yaml::Node;

/// What the user's helm settings know of repositories.
pub(crate) trait ChartRepositories: Sync {
    /// The URL that `helm repo add` stored under a name.
    fn url_of(&self, name: &str) -> Result<String>;

    fn pull(&self, url: &str, chart: &str, version: &str) -> Result<PackedChart>;
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Versions {
    /// Those of the lock, if there is one.
    Locked,
    Newest,
}

#[derive(Default)]
pub(crate) struct Vendored {
    /// Each with the repository that it came from.
    pub(crate) archives: Vec<(PackedChart, String)>,
    /// The dependencies that have no repository, and so stay in `charts` as they are.
    pub(crate) local_names: Vec<String>,
    /// The name and the text of a lock that is new or has changed.
    pub(crate) lock: Option<(&'static str, String)>,
}

/// `None` for a chart without dependencies, whose `charts` folder is left alone. Nothing is written.
pub(crate) fn vendor(
    folder: &Path,
    versions: Versions,
    repositories: &dyn ChartRepositories,
    sources: &Sources,
) -> Result<Option<Vendored>> {
    let metadata = read_metadata(folder, sources)?;
    let Some(mut wanted) = metadata.dependencies.clone() else { return Ok(None) };
    for dependency in &mut wanted {
        if let Some(name) = dependency.repository.strip_prefix('@').or(dependency.repository.strip_prefix("alias:")) {
            dependency.repository = repositories.url_of(name).map_err(|error| error.at(dependency.span))?;
        }
    }
    let is_old = metadata.api_version == "v1";
    let lock_name = if is_old { "requirements.lock" } else { "Chart.lock" };
    let lock = read(folder, lock_name, sources)?;
    let former_digest = lock.as_ref().and_then(|lock| field(lock, "digest")).map(as_string).transpose()?;
    let locked = lock.as_ref().filter(|_| versions == Versions::Locked).map(Dependency::read_all).transpose()?;
    if let Some(locked) = &locked
        && Some(digest(&wanted, locked)?) != former_digest
    {
        if is_old {
            return Err(Error::unsupported("a `requirements.lock` that may be helm 2's"));
        }
        let message = "the lock file (Chart.lock) is out of sync with the dependencies file (Chart.yaml)";
        return Err(Diagnostic::error(message).hint("run `helm dependency update`").into());
    }

    let asked = locked.as_ref().unwrap_or(&wanted);
    let found = crate::util::parallel::map(asked, true, |dependency| {
        obtain(folder, dependency, repositories, sources).map_err(|error| error.at(dependency.span))
    });
    let mut vendored = Vendored::default();
    let mut resolved = Vec::new();
    for (dependency, packed) in asked.iter().zip(found) {
        let Some(packed) = packed? else {
            vendored.local_names.push(dependency.name.clone());
            resolved.push(dependency.locked_at(&dependency.version));
            continue;
        };
        resolved.push(dependency.locked_at(&packed.version));
        if vendored.archives.iter().all(|(other, _)| other.file_name != packed.file_name) {
            vendored.archives.push((packed, dependency.repository.clone()));
        }
    }
    let new_digest = digest(&wanted, &resolved)?;
    if locked.is_none() && former_digest.as_ref() != Some(&new_digest) {
        vendored.lock = Some((lock_name, lock_text(&resolved, new_digest)?));
    }
    Ok(Some(vendored))
}

/// The name of the chart in an archive, if it holds one.
pub(crate) fn name_in_archive(files: &[ChartFile]) -> Option<String> {
    let own = files.iter().find(|file| file.name == "Chart.yaml")?;
    let (_, tree) = values::parse(SourceName::Label(String::new()), own.bytes.clone(), &Sources::default()).ok()?;
    Some(Metadata::read(&tree.ok()?, None).ok()?.name)
}

fn read(folder: &Path, name: &str, sources: &Sources) -> Result<Option<Node>> {
    let Ok(bytes) = View::disk().read(&folder.join(name)) else { return Ok(None) };
    values::parse(SourceName::File(folder.join(name)), bytes, sources)?.1.map(Some)
}

fn read_metadata(folder: &Path, sources: &Sources) -> Result<Metadata> {
    let missing = || Error::failed(format_args!("`{}` has no `Chart.yaml`", display_path(folder)));
    Metadata::read(
        &read(folder, "Chart.yaml", sources)?.ok_or_else(missing)?,
        read(folder, "requirements.yaml", sources)?,
    )
}

/// `None` for a dependency without a repository.
fn obtain(
    folder: &Path,
    dependency: &Dependency,
    repositories: &dyn ChartRepositories,
    sources: &Sources,
) -> Result<Option<PackedChart>> {
    let Dependency { name, version, repository, .. } = dependency;
    if version.is_empty() {
        return Err(Error::failed(format_args!("the dependency `{name}` has no `version`")));
    }
    let local = match repository.strip_prefix("file://") {
        Some(path) => folder.join(path),
        None if repository.is_empty() => folder.join("charts").join(name),
        None => return repositories.pull(repository, name, version).map(Some),
    };
    let own = read_metadata(&local, sources)?;
    if !is_in_range(version, &own.version) {
        return Err(Error::failed(format_args!(
            "`{name}` has the version {}, which `{version}` does not admit",
            own.version
        )));
    }
    if repository.is_empty() {
        return Ok(None);
    }
    let files = from_memory(&helm::Chart::files(&View::disk(), &local)?.0, &mut Room::default())?;
    let bytes = archive::pack(&own.name, &files).map_err(Error::failed)?;
    Ok(Some(PackedChart { file_name: format!("{}-{}.tgz", own.name, own.version), version: own.version, bytes }))
}

fn as_list(dependencies: &[Dependency]) -> Result<Value> {
    Ok(dependencies.iter().map(Dependency::as_written).collect::<Result<Vec<_>>>()?.into())
}

/// By this helm tells whether a lock still belongs to its `Chart.yaml`.
fn digest(wanted: &[Dependency], locked: &[Dependency]) -> Result<String> {
    let both = vec![as_list(wanted)?, as_list(locked)?].into();
    Ok(format!("sha256:{}", sha256_hex(json::write(&both, json::Layout::Compact, &Budget::default())?.as_bytes())))
}

fn lock_text(locked: &[Dependency], digest: String) -> Result<String> {
    let generated = jiff::Timestamp::now().to_string();
    let lock = Map::from_iter([
        ("dependencies", as_list(locked)?),
        ("digest", digest.into()),
        ("generated", generated.into()),
    ]);
    Ok(format!("{}\n", yaml::write(&lock.into(), yaml::Layout::Folded, &Budget::default())?.text()))
}
