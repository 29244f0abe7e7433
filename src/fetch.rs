//! Fetching what is not on this machine: once in a run, and through a cache between runs.

mod address;
pub(crate) mod archive;
pub(crate) mod charts;
mod git;
mod git_url;
mod hosts;
mod http;
pub(crate) mod mirrors;
pub(crate) mod oci;
pub(crate) mod packed;
mod proxy;
mod source;
mod tls;

use std::io::Write;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use self::charts::Charts;
use self::git_url::strip_prefix_ignoring_case;
pub(crate) use self::git_url::{GitUrl, same_repository};
use self::hosts::{BaseUrls, Hosts};
pub(crate) use self::http::FetchError;
use self::mirrors::Mirrors;
use self::oci::Logins;
use self::proxy::Proxies;
pub(crate) use self::source::{Pin, Ref};
use crate::diagnostic::{Diagnostic, Kind, Result, printable, secrets};
use crate::options::FetchOptions;
use crate::system::cache::{Cache, Key};
use crate::system::files::View;
use crate::system::helm::HelmProgram;
use crate::system::process::Semaphore;
use crate::util::once::OnceMap;

/// The pause before each further try.
const RETRY_PAUSES: [Duration; 2] = [Duration::from_millis(200), Duration::from_millis(800)];

pub(crate) fn is_http(text: &str) -> bool {
    ["http://", "https://"].into_iter().any(|scheme| strip_prefix_ignoring_case(text, scheme).is_some())
}

/// All fetching of one run. Its methods block, and never call rayon.
pub(crate) struct Fetcher {
    pub(crate) cache: Cache,
    pub(crate) offline: bool,
    shows_progress: bool,
    /// A fetch takes a permit, as a program does.
    pub(crate) jobs: Arc<Semaphore>,
    /// Built on first use: it starts a thread and reads the system's certificates.
    client: OnceLock<Result<reqwest::blocking::Client, String>>,
    proxies: OnceLock<Proxies>,
    hosts: Arc<Hosts>,
    files: OnceMap<Key, Result<Arc<[u8]>, FetchError>>,
    checkouts: OnceMap<Key, Result<PathBuf>>,
    charts: Charts,
    /// By what is wanted, the logins, and whether plain HTTP is allowed.
    artifacts: OnceMap<(Key, Logins, bool), Result<PathBuf>>,
    mirrors: Mirrors,
}

impl Fetcher {
    pub(crate) fn new(options: &FetchOptions, helm: HelmProgram, jobs: Arc<Semaphore>) -> Self {
        Self {
            cache: Cache::new(options.cache_dir.clone()),
            offline: options.offline,
            shows_progress: options.progress,
            jobs,
            client: OnceLock::new(),
            proxies: OnceLock::new(),
            hosts: Arc::new(Hosts::new(options.allowed_hosts.clone())),
            files: OnceMap::default(),
            checkouts: OnceMap::default(),
            charts: Charts::new(helm),
            artifacts: OnceMap::default(),
            mirrors: Mirrors(options.mirrors.clone()),
        }
    }

    /// From now on a private address is fetched from only for an allowed host, or one that the base revision uses.
    pub(crate) fn restrict(&self, base_urls: BaseUrls) {
        self.hosts.restrict(base_urls);
    }

    /// Lets each fetch that has failed be tried again.
    pub(crate) fn forget_failures(&self) {
        self.files.retain(Result::is_ok);
        self.checkouts.retain(Result::is_ok);
        self.artifacts.retain(Result::is_ok);
        self.charts.forget_failures();
        self.hosts.forget_failures();
    }

    /// Whether an HTTP(S) URL should be tried as a repository before it is tried as a file.
    pub(crate) fn is_likely_repository(&self, url: &GitUrl) -> bool {
        (url.is_marked && !url.names_manifest())
            || self.last_checkout(url).is_some_and(|tree| View::disk().is_folder(&tree.join(&url.directory)))
    }

    /// Runs `fetch` once a job is free.
    pub(crate) fn over_network<T>(&self, what: &str, fetch: impl FnOnce() -> T) -> T {
        self.jobs.with_permit(|| {
            let (what, started) =
                (printable::without_tags(&printable::inline(&secrets::mask_urls(what))), Instant::now());
            if self.shows_progress {
                // A plain line, since a spinner would paint over git's and ssh's password prompts.
                let _ = writeln!(std::io::stderr(), "Fetching {what}");
            }
            let outcome = fetch();
            log::info!("asked for {what} in {:.1?}", started.elapsed());
            outcome
        })
    }
}

fn log_cached(what: &str, started: Instant) {
    log::info!("found {what} in the cache in {:.1?}", started.elapsed());
}

fn not_cached(what: &str) -> Diagnostic {
    Diagnostic::error(format!("{what} is not in the cache"))
        .of_kind(Kind::Unreachable)
        .caused_by("`--offline` is on, and the cache lacks what is needed")
        .hint("run `krender fetch`, or build once without `--offline`")
}

enum Attempt<T, E> {
    Final(Result<T, E>),
    /// A fault that may be gone a moment later.
    Passing(E),
}

fn with_retries<T, E>(mut attempt: impl FnMut() -> Attempt<T, E>) -> Result<T, E> {
    let mut pauses = RETRY_PAUSES.into_iter();
    loop {
        match attempt() {
            Attempt::Final(result) => return result,
            Attempt::Passing(error) => thread::sleep(pauses.next().ok_or(error)?),
        }
    }
}
