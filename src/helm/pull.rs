//! Getting a chart from its repository into the cache.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;
use std::{fs, io};

use serde::Deserialize;

use super::index::{Index, Release, resolve_url};
use super::{Helm, archive, version};
use crate::diagnostic::{Diagnostic, Result};
use crate::fetch::{HttpError, is_http, not_cached};
use crate::kustomize::file::helm::Chart;
use crate::system::cache::{Key, sha256_hex};
use crate::system::process::{self, Output, private_temp_dir};

const PULL_TIMEOUT: Duration = Duration::from_secs(300);
/// Where a chart is unpacked inside a staged directory.
const UNPACKED: &str = "chart";

/// One chart at one version or range.
#[derive(Clone, Copy)]
struct Request<'a> {
    repo: &'a str,
    name: &'a str,
    version: &'a str,
    /// `helmGlobals.configHome`.
    home: Option<&'a Path>,
}

impl Request<'_> {
    fn key(&self) -> Key {
        Key::new(&["chart", self.repo.trim_end_matches('/'), self.name, self.version])
    }

    fn describe(&self) -> String {
        let version = if self.version.is_empty() { String::new() } else { format!(" {}", self.version) };
        format!("chart `{}`{version} from `{}`", self.name, self.repo)
    }
}

impl Helm {
    /// The canonical directory of the chart, in the cache.
    pub(super) fn pull(&self, chart: &Chart, home: Option<&Path>) -> Result<PathBuf> {
        let version = if chart.version.is_empty() && chart.devel { ">0.0.0-0" } else { &chart.version };
        self.pull_once(Request { repo: &chart.repo, name: &chart.name, version, home })
    }

    fn pull_once(&self, request: Request) -> Result<PathBuf> {
        // With other credentials the same request may succeed where it failed.
        self.pulls.get_or_compute((request.key(), request.home.map(Path::to_owned)), || {
            if (version::is_exact(request.version) || self.fetcher.offline)
                && let Some(dir) = self.fetcher.cache.tree(&request.key())
            {
                return Ok(dir);
            }
            if !is_http(request.repo) {
                return self.pull_with_helm(request);
            }
            match self.download(request) {
                Err(error) if error.is_denied => self.pull_with_helm(request),
                result => Ok(result?),
            }
        })
    }

    fn download(&self, request: Request) -> Result<PathBuf, HttpError> {
        let url = resolve_url(request.repo, "index.yaml")?;
        let bytes = match self.fetcher.file(&url) {
            Err(_) if self.fetcher.offline => return Err(not_cached(&request.describe()).into()),
            bytes => bytes?,
        };
        let index = self.indexes.get_or_compute(url.clone(), || Index::parse(&url, &bytes).map(Arc::new))?;
        let wanted = if request.version.is_empty() { "*" } else { request.version };
        let release = index.select(request.repo, request.name, wanted)?;
        if !version::is_exact(request.version) && version::is_exact(&release.version) {
            // The range is settled for this run, and what it led to cannot change.
            return Ok(self.pull_once(Request { version: &release.version, ..request })?);
        }
        let url = resolve_url(request.repo, &release.url)?;
        if !is_http(&url) || self.fetcher.offline {
            return Ok(self.pull_with_helm(request)?);
        }
        let archive = self.fetcher.archive(&url)?;
        check_digest(&url, release, &archive)?;
        let staged = self.fetcher.cache.stage()?;
        archive::unpack(&archive, &staged.path().join(UNPACKED))
            .map_err(|error| Diagnostic::error(format!("cannot unpack the chart `{url}`: {error}")))?;
        Ok(self.fetcher.cache.publish(&request.key(), staged, Path::new(UNPACKED))?)
    }

    /// For registries, helm's downloader plugins, and repositories that want credentials.
    fn pull_with_helm(&self, request: Request) -> Result<PathBuf> {
        if self.fetcher.offline {
            return Err(not_cached(&request.describe()));
        }
        let scratch = private_temp_dir()?;
        let staged = self.fetcher.cache.stage()?;
        let unpacked = staged.path().join(UNPACKED);
        let pull = |mut command: Command, source: &[String]| {
            // An earlier try may have left part of a chart.
            let _ = fs::remove_dir_all(&unpacked);
            command.args(["pull", "--untar", "--untardir"]).arg(&unpacked).args(source);
            command.args((!request.version.is_empty()).then_some(["--version", request.version]).into_iter().flatten());
            self.run_over_network(&mut command, request)?.success(&format!("`helm pull` of {}", request.describe()))
        };
        // Without `configHome`, the user's own logins come second: an expired one must not spoil a public chart.
        let with_logins = || {
            let mut command = request.home.map_or_else(|| self.command(), |home| self.command_in(home));
            command.env("HELM_REPOSITORY_CACHE", scratch.path());
            command
        };
        self.fetcher.over_network(&request.describe(), || {
            let is_registry = request.repo.starts_with("oci://");
            let source = match is_registry {
                true => vec![format!("{}/{}", request.repo.trim_end_matches('/'), request.name)],
                false => vec!["--repo".to_owned(), request.repo.to_owned(), request.name.to_owned()],
            };
            let Err(error) = pull(self.command_in(request.home.unwrap_or(scratch.path())), &source) else {
                return Ok(());
            };
            if is_registry {
                let is_denied = ["401", "403", "unauthorized", "denied", "credential"]
                    .map(|word| error.notes.concat().contains(word));
                let may_help = request.home.is_none() && is_denied.contains(&true);
                return if may_help { pull(with_logins(), &source).map(drop) } else { Err(error) };
            }
            // `--repo` reads the index without the stored credentials; only the repository's name brings them in.
            let Some(alias) = self.repository_alias(with_logins(), request.repo) else {
                return Err(error.hint("if the repository needs credentials, store them with `helm repo add`"));
            };
            self.run_over_network(with_logins().args(["repo", "update", "--", &alias]), request)?
                .success(&format!("`helm repo update` of `{}`", request.repo))?;
            pull(with_logins(), &[format!("{alias}/{}", request.name)]).map(drop)
        })?;
        // helm names the directory after `Chart.yaml`.
        let mut entries = fs::read_dir(&unpacked).into_iter().flatten().flatten();
        let chart = entries.find(|entry| entry.path().join("Chart.yaml").is_file());
        let chart =
            chart.ok_or_else(|| Diagnostic::error(format!("`helm pull` of {} left no chart", request.describe())))?;
        self.fetcher.cache.publish(&request.key(), staged, &Path::new(UNPACKED).join(chart.file_name()))
    }

    fn run_over_network(&self, command: &mut Command, request: Request) -> Result<Output> {
        process::run(command, Vec::new(), Some(PULL_TIMEOUT)).map_err(|error| match error.kind() {
            io::ErrorKind::TimedOut => {
                Diagnostic::error(format!("helm did not get {} within {PULL_TIMEOUT:?}", request.describe()))
            }
            _ => self.cannot_run(&error),
        })
    }

    /// The name under which `helm repo add` stored the repository at `url`.
    fn repository_alias(&self, mut helm: Command, url: &str) -> Option<String> {
        #[derive(Deserialize)]
        struct Known {
            name: String,
            url: String,
        }
        let output = self.run(helm.args(["repo", "list", "--output=json"])).ok()?;
        let known: Vec<Known> = serde_json::from_slice(&output.stdout).ok()?;
        let is_match = |known: &Known| known.url.trim_end_matches('/') == url.trim_end_matches('/');
        known.into_iter().find(is_match).map(|known| known.name).filter(|name| !name.starts_with('-'))
    }
}

fn check_digest(url: &str, release: &Release, archive: &[u8]) -> Result<()> {
    let listed = release.digest.trim_start_matches("sha256:");
    let found = sha256_hex(archive);
    if listed.is_empty() || listed.eq_ignore_ascii_case(&found) {
        return Ok(());
    }
    Err(Diagnostic::error(format!("the digest of `{url}` is {found}, but the repository's index lists {listed}"))
        .hint("the archive was damaged or replaced; if you trust it, unpack it into `chartHome`"))
}
