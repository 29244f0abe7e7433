//! Getting a chart from its repository into the cache.

mod index;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use index::{ChartIndex, ChartVersion, resolve_url};
use serde::Deserialize;

use super::address::Endpoint;
use super::hosts::{Connection, Outage, unclear_host};
use super::mirrors::Mirrored;
pub(crate) use super::oci::Logins;
use super::oci::{Artifact, Content, TagRule, Wanted};
use super::{FetchError, Fetcher, archive, is_http, log_cached, not_cached};
use crate::diagnostic::{Diagnostic, Kind, Result};
use crate::go::version;
use crate::system::cache::{Key, sha256_hex};
use crate::system::files::View;
use crate::system::helm::HelmProgram;
use crate::system::process::{self, Command, Output};
use crate::system::temporary::Temporary;
use crate::util::once::OnceMap;

const PULL_TIMEOUT: Duration = Duration::from_secs(300);
/// Where a chart is unpacked inside a staged directory.
const UNPACKED: &str = "chart";

/// One chart at one version or range.
#[derive(Clone, Copy)]
pub(crate) struct Pull<'a> {
    pub(crate) repo: &'a str,
    pub(crate) name: &'a str,
    /// Empty for the newest.
    pub(crate) version: &'a str,
    pub(crate) logins: &'a Logins,
    pub(crate) registry: Registry,
}

/// What only a chart in a registry can ask for.
#[derive(Clone, Copy, Default)]
pub(crate) struct Registry {
    pub(crate) is_plain_http: bool,
    pub(crate) tags: TagRule,
}

impl Pull<'_> {
    fn key(&self) -> Key {
        Key::new(&["chart", self.repo.trim_end_matches('/'), self.name, self.version])
    }

    fn describe(&self) -> String {
        let version = if self.version.is_empty() { String::new() } else { format!(" {}", self.version) };
        format!("chart `{}`{version} from `{}`", self.name, self.repo)
    }
}

/// What a fetcher keeps for charts.
pub(super) struct Charts {
    helm: HelmProgram,
    indexes: OnceMap<String, Result<Arc<ChartIndex>>>,
    pulls: OnceMap<(Key, Logins), Result<PathBuf>>,
}

impl Charts {
    pub(super) fn new(helm: HelmProgram) -> Self {
        Charts { helm, indexes: OnceMap::default(), pulls: OnceMap::default() }
    }

    pub(super) fn forget_failures(&self) {
        self.indexes.retain(Result::is_ok);
        self.pulls.retain(Result::is_ok);
    }
}

impl Fetcher {
    /// The canonical directory of the chart, in the cache.
    pub(super) fn pull(&self, pull: Pull) -> Result<PathBuf> {
        if pull.repo.starts_with("oci://") {
            return self
                .pull_artifact(in_registry(&format!("{}/{}", pull.repo.trim_end_matches('/'), pull.name), pull));
        }
        self.hosts.admit_written(pull.repo)?;
        // With other credentials the same request may succeed where it failed.
        self.charts.pulls.get_or_compute((pull.key(), pull.logins.clone()), || {
            let started = Instant::now();
            if (version::is_exact(pull.version) || self.offline)
                && let Some(dir) = self.cache.tree(&pull.key())
            {
                log_cached(&pull.describe(), started);
                return Ok(dir);
            }
            if !is_http(pull.repo) {
                return self.pull_with_helm(pull);
            }
            self.download(pull).unwrap_or_else(|refusal| self.after_refusal(pull, refusal))
        })
    }

    /// The version that a repository's index has for a pull, and the URL of its archive.
    pub(super) fn find_release(&self, pull: Pull) -> Result<(String, ChartVersion), FetchError> {
        let url = resolve_url(pull.repo, "index.yaml")?;
        let bytes = self.current_body(&url)?;
        let index =
            self.charts.indexes.get_or_compute(url.clone(), || ChartIndex::parse(&url, &bytes).map(Arc::new))?;
        let release = index.select(pull.repo, pull.name, if pull.version.is_empty() { "*" } else { pull.version })?;
        Ok((resolve_url(pull.repo, &release.url)?, release.clone()))
    }

    /// Hands a repository that did not serve a chart to helm, where helm's configuration may help.
    fn after_refusal(&self, pull: Pull, refusal: FetchError) -> Result<PathBuf> {
        let (hosts, endpoint) = (&self.hosts, Endpoint::of(pull.repo));
        let is_down = endpoint.as_ref().is_some_and(|it| hosts.check_outage(it, "").is_err());
        if is_down || refusal.diagnostic.kind == Kind::NotAllowed {
            return Err(refusal.into());
        }
        // helm follows any redirect, so a host that only the change names does not get to give it one.
        let is_trusted = !hosts.are_restricted() || endpoint.is_some_and(|it| hosts.trusts(&it));
        if refusal.is_denied && is_trusted {
            return self.pull_with_helm(pull);
        }
        // Servers also hide behind a 404, a page to sign in on, or certificates that helm has been given.
        if (is_trusted || *pull.logins == Logins::OfUser) && self.is_known_to_helm(pull) {
            return self.pull_with_helm(pull).map_err(|_| refusal.into());
        }
        Err(refusal.into())
    }

    /// The canonical directory, in the cache, of the chart in an archive.
    pub(super) fn unpack(&self, name: &str, archive: &[u8]) -> Result<PathBuf> {
        let key = Key::new(&["chart-archive", &sha256_hex(archive)]);
        let unpack = |staged: &Temporary| match archive::unpack(archive, staged, Path::new(UNPACKED)) {
            Ok(()) => Ok((key.clone(), UNPACKED.into())),
            Err(error) => Err(Diagnostic::error(format!("cannot unpack the chart `{name}`: {error}"))),
        };
        self.cache.tree(&key).map_or_else(|| self.cache.store(unpack), Ok)
    }

    /// The outer error is a refusal that helm's configuration may cure. The inner one is final.
    fn download(&self, pull: Pull) -> Result<Result<PathBuf>, FetchError> {
        let (mut url, release) = match self.find_release(pull) {
            // The cached index may be older than the version.
            Err(_) if self.offline => return Ok(Err(not_cached(&pull.describe()))),
            found => found?,
        };
        if !version::is_exact(pull.version) && version::is_exact(&release.version) {
            // The range is settled for this run, and what it led to cannot change.
            return Ok(self.pull(Pull { version: &release.version, ..pull }));
        }
        // A relative URL is at the mirror already.
        if url == release.url
            && let Mirrored::Url(mirrored) = self.mirrors.of(&url)?
        {
            url = mirrored;
        }
        if url.starts_with("oci://") {
            return Ok(self.pull_artifact(in_registry(&url, Pull { version: &release.version, ..pull })));
        }
        if !is_http(&url) || self.offline {
            if !self.offline {
                self.admit_for_helm(&url, pull)?;
            }
            return Ok(self.pull_with_helm(pull));
        }
        let archive = self.archive(&url)?;
        let unpack = |staged: &Temporary| match archive::unpack(&archive, staged, Path::new(UNPACKED)) {
            Ok(()) => Ok((pull.key(), UNPACKED.into())),
            Err(error) => Err(Diagnostic::error(format!("cannot unpack the chart `{url}`: {error}"))),
        };
        Ok(check_digest(&url, &release, &archive).and_then(|()| self.cache.store(unpack)))
    }

    fn is_known_to_helm(&self, pull: Pull) -> bool {
        let alias = |scratch| self.repository_alias(self.with_logins(pull.logins, &scratch).ok()?, pull.repo);
        Temporary::folder().ok().and_then(alias).is_some()
    }

    fn with_logins(&self, logins: &Logins, scratch: &Temporary) -> Result<Command> {
        let mut command = match logins {
            Logins::OfUser | Logins::File(_) => self.charts.helm.command(),
            Logins::Home(home) => self.charts.helm.command_in(home),
            Logins::Files(files) => {
                for (name, content) in files {
                    let name = Path::new(name);
                    scratch.write(name, content).map_err(|error| Diagnostic::cannot_write(name, &error))?;
                }
                self.charts.helm.command_in(scratch.path())
            }
        };
        command.env("HELM_REPOSITORY_CACHE", scratch.path());
        Ok(command)
    }

    /// For helm's downloader plugins, and repositories that want credentials.
    fn pull_with_helm(&self, pull: Pull) -> Result<PathBuf> {
        if self.offline {
            return Err(not_cached(&pull.describe()));
        }
        self.cache.store(|staged| {
            let pulled = self.over_network(&pull.describe(), || self.try_each_login(pull, staged));
            pulled.map_err(
                |error| if error.kind == Kind::NotAllowed { error } else { error.of_kind(Kind::Unreachable) },
            )?;
            // helm names the directory after `Chart.yaml`.
            let (disk, unpacked) = (View::disk(), staged.path().join(UNPACKED));
            let mut names = disk.list(&unpacked).into_iter().flatten().map(|(name, _)| name);
            match names.find(|name| disk.is_file(&unpacked.join(name).join("Chart.yaml"))) {
                Some(name) => Ok((pull.key(), Path::new(UNPACKED).join(name))),
                None => Err(Diagnostic::error(format!("`helm pull` of {} left no chart", pull.describe()))),
            }
        })
    }

    fn try_each_login(&self, pull: Pull, staged: &Temporary) -> Result<()> {
        let scratch = Temporary::folder()?;
        let with_logins = || self.with_logins(pull.logins, &scratch);
        let attempt = |mut command: Command, source: &[&str]| {
            // An earlier try may have left part of a chart.
            let _ = staged.remove(Path::new(UNPACKED));
            command.args(["pull", "--untar", "--untardir"]).arg(staged.path().join(UNPACKED)).args(source);
            if !pull.version.is_empty() {
                command.args(["--version", pull.version]);
            }
            let output = self.run_over_network(&mut command, pull)?;
            output.success(&format!("`helm pull` of {}", pull.describe())).map(drop)
        };
        // The user's own logins come second: an expired one must not spoil a public chart.
        let is_users = *pull.logins == Logins::OfUser;
        let first = if is_users { self.charts.helm.command_in(scratch.path()) } else { with_logins()? };
        let error: Diagnostic = match attempt(first, &["--repo", pull.repo, pull.name]) {
            Ok(()) => return Ok(()),
            Err(error) => error,
        };
        // `--repo` reads the index without the stored credentials; only the repository's name brings them in.
        let Some(alias) = self.repository_alias(with_logins()?, pull.repo) else {
            return Err(error.hint("if the repository needs credentials, store them with `helm repo add`"));
        };
        self.run_over_network(with_logins()?.args(["repo", "update", "--", &alias]), pull)?
            .success(&format!("`helm repo update` of `{}`", pull.repo))?;
        attempt(with_logins()?, &[&format!("{alias}/{}", pull.name)])
    }

    /// Judges a host that helm is about to connect to. A scheme that only a plugin knows names no host.
    fn admit_for_helm(&self, url: &str, pull: Pull) -> Result<()> {
        let hosts = &self.hosts;
        match Endpoint::of(url) {
            Some(endpoint) => hosts.admit(&endpoint, Connection::Indirect, &pull.describe()),
            None if hosts.are_restricted() && is_http(url) => Err(unclear_host(url)),
            None => Ok(()),
        }
    }

    fn run_over_network(&self, command: &mut Command, pull: Pull) -> Result<Output> {
        self.admit_for_helm(pull.repo, pull)?;
        let output = process::run(command, Vec::new(), Some(PULL_TIMEOUT)).map_err(|error| match error.kind() {
            io::ErrorKind::TimedOut => {
                Diagnostic::error(format!("helm did not get {} within {PULL_TIMEOUT:?}", pull.describe()))
            }
            _ => self.charts.helm.cannot_run(&error),
        })?;
        if output.status.success() {
            return Ok(output);
        }
        if let Some(endpoint) = Endpoint::of(pull.repo)
            && let Some(outage) = Outage::in_message(&output.stderr, &endpoint)
        {
            return Err(self.hosts.note_outage(&endpoint, outage, &pull.describe()));
        }
        Ok(output)
    }

    /// The name under which `helm repo add` stored the repository at `url`.
    fn repository_alias(&self, mut helm: Command, url: &str) -> Option<String> {
        #[derive(Deserialize)]
        struct Known {
            name: String,
            url: String,
        }
        let output = self.charts.helm.run(helm.args(["repo", "list", "--output=json"])).ok()?;
        let known: Vec<Known> = serde_json::from_slice(&output.stdout).ok()?;
        let is_match = |known: &Known| known.url.trim_end_matches('/') == url.trim_end_matches('/');
        known.into_iter().find(is_match).map(|known| known.name).filter(|name| !name.starts_with('-'))
    }
}

/// A tag or a digest at the end of `address` takes the place of the version.
pub(super) fn in_registry<'a>(address: &'a str, pull: Pull<'a>) -> Artifact<'a> {
    let name = address.rfind('/').unwrap_or_default();
    let (url, rest) = address.split_at(address[name..].find([':', '@']).map_or(address.len(), |end| name + end));
    let wanted = match rest.strip_prefix(':').filter(|_| !rest.contains('@')) {
        Some(tag) => Wanted::Tag(tag),
        None => Wanted::of_version(if rest.is_empty() { pull.version } else { rest }, pull.registry.tags),
    };
    Artifact { url, wanted, content: Content::Chart, is_plain_http: pull.registry.is_plain_http, logins: pull.logins }
}

pub(super) fn check_digest(url: &str, release: &ChartVersion, archive: &[u8]) -> Result<()> {
    let listed = release.digest.trim_start_matches("sha256:");
    let found = sha256_hex(archive);
    if listed.is_empty() || listed.eq_ignore_ascii_case(&found) {
        return Ok(());
    }
    Err(Diagnostic::error(format!("the digest of `{url}` is {found}, but the repository's index lists {listed}"))
        .hint("the archive was damaged or replaced; if you trust it, unpack it into `chartHome`"))
}
