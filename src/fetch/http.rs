//! Downloading over HTTP(S).

use std::error::Error;
use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

use flate2::read::MultiGzDecoder;
use reqwest::StatusCode;
use reqwest::blocking::{Client, Response};
use reqwest::header::{ACCEPT_ENCODING, CONTENT_ENCODING, ETAG, IF_NONE_MATCH};
use url::{Position, Url};

use super::proxy::Proxies;
use super::{Attempt, Fetcher, log_cached, not_cached, tls, with_retries};
use crate::diagnostic::{Diagnostic, Kind};
use crate::system::cache::{Key, sha256_hex};
use crate::system::process::read_at_most;

const MAX_DOWNLOAD_MIB: u64 = 256;
/// How long a server may stay silent, unless `KRENDER_HTTP_TIMEOUT` gives other seconds.
const DEFAULT_SILENCE: Duration = Duration::from_secs(30);
/// A whole download may take this many times as long, which ends one that only trickles.
const SILENCES_PER_DOWNLOAD: u32 = 20;

#[derive(Debug, Clone)]
pub(crate) struct HttpError {
    /// Whether the server wants credentials, or other ones.
    pub(crate) is_denied: bool,
    /// Whether the server says that there is no such file.
    pub(crate) is_absent: bool,
    pub(crate) diagnostic: Diagnostic,
}

impl From<Diagnostic> for HttpError {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { is_denied: false, is_absent: false, diagnostic }
    }
}

impl From<HttpError> for Diagnostic {
    fn from(error: HttpError) -> Self {
        error.diagnostic
    }
}

fn client() -> Result<Client, String> {
    let agent = concat!("krender/", env!("CARGO_PKG_VERSION"));
    let builder = Client::builder().user_agent(agent).referer(false).timeout(allowed_silence());
    let proxies = Proxies::from_environment();
    let builder = builder.proxy(reqwest::Proxy::custom(move |url| proxies.for_url(url)));
    let tls = tls::configuration().map_err(|error| error.to_string())?;
    builder.tls_backend_preconfigured(tls).build().map_err(|error| root_cause(&error))
}

fn allowed_silence() -> Duration {
    let seconds = std::env::var("KRENDER_HTTP_TIMEOUT").ok().and_then(|text| text.parse::<u32>().ok());
    seconds.filter(|&seconds| seconds > 0).map_or(DEFAULT_SILENCE, |seconds| Duration::from_secs(seconds.into()))
}

/// A body, with what is needed to ask whether it has changed.
#[derive(Clone)]
struct Download {
    /// Empty if the server gave none. Dates are not used: they miss a change within a second, and a rollback.
    etag: String,
    /// A hash of where redirects led. An entity tag means nothing for another file.
    location: String,
    body: Arc<[u8]>,
}

impl Download {
    fn to_record(&self) -> Vec<u8> {
        [self.etag.as_bytes(), self.location.as_bytes(), &self.body].join(&b'\n')
    }

    fn from_record(record: &[u8]) -> Option<Self> {
        let mut parts = record.splitn(3, |&byte| byte == b'\n');
        let mut line = || String::from_utf8(parts.next()?.to_vec()).ok();
        Some(Self { etag: line()?, location: line()?, body: parts.next()?.into() })
    }
}

impl Fetcher {
    /// The current content of a file, which is downloaded only if the cached copy is out of date.
    pub(crate) fn file(&self, url: &str) -> Result<Arc<[u8]>, HttpError> {
        let key = Key::new(&["http", url]);
        self.files.get_or_compute(key.clone(), || {
            let started = Instant::now();
            let cached = self.cache.record(&key).and_then(|record| Download::from_record(&record));
            if self.offline {
                let what = format!("`{url}`");
                return Ok(cached.inspect(|_| log_cached(&what, started)).ok_or_else(|| not_cached(&what))?.body);
            }
            let current = self.get(url, true, cached.as_ref().filter(|cached| !cached.etag.is_empty()))?;
            if !cached.is_some_and(|cached| Arc::ptr_eq(&cached.body, &current.body)) {
                self.cache.set_record(&key, &current.to_record());
            }
            Ok(current.body)
        })
    }

    /// Downloads an archive, past the cache. Some servers label one as gzip-encoded, so no encoding is undone.
    pub(crate) fn archive(&self, url: &str) -> Result<Arc<[u8]>, HttpError> {
        Ok(self.get(url, false, None)?.body)
    }

    fn get(&self, url: &str, compress: bool, mut cached: Option<&Download>) -> Result<Download, HttpError> {
        let failure =
            |cause: &str| Diagnostic::error(format!("cannot download `{url}`: {cause}")).of_kind(Kind::Unreachable);
        let parsed = Url::parse(url).map_err(|error| failure(&error.to_string()))?;
        let client = self.client.get_or_init(client).as_ref().map_err(|cause| failure(cause))?;
        let timed_out = || {
            let failure = failure("timed out").hint("set `KRENDER_HTTP_TIMEOUT` to the seconds that the server needs");
            Attempt::Final(Err(failure.into()))
        };
        let attempt = || {
            let mut request = client.get(parsed.clone());
            if compress {
                request = request.header(ACCEPT_ENCODING, "gzip");
            }
            if let Some(cached) = cached {
                request = request.header(IF_NONE_MATCH, &cached.etag);
            }
            let response = match request.send() {
                Ok(response) => response,
                Err(error) if error.is_timeout() => return timed_out(),
                Err(error) => return Attempt::Passing(failure(&root_cause(&error)).into()),
            };
            let status = response.status();
            let location = sha256_hex(response.url()[Position::BeforeHost..Position::AfterPath].as_bytes());
            if status == StatusCode::NOT_MODIFIED
                && let Some(cached) = cached.take()
            {
                if cached.location == location {
                    return Attempt::Final(Ok(cached.clone()));
                }
                return Attempt::Passing(failure("it has moved").into());
            }
            if !status.is_success() {
                let is_denied = matches!(status, StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN);
                let is_absent = status == StatusCode::NOT_FOUND;
                let error =
                    HttpError { is_denied, is_absent, diagnostic: failure(&format!("the server answered {status}")) };
                let is_passing = status.is_server_error()
                    || matches!(status, StatusCode::REQUEST_TIMEOUT | StatusCode::TOO_MANY_REQUESTS);
                return if is_passing { Attempt::Passing(error) } else { Attempt::Final(Err(error)) };
            }
            let etag = response.headers().get(ETAG).and_then(|tag| tag.to_str().ok()).unwrap_or_default().to_owned();
            match read_body(response, compress) {
                Ok(body) => Attempt::Final(Ok(Download { etag, location, body: body.into() })),
                Err(error) if is_timeout(&error) => timed_out(),
                Err(error) if error.kind() == io::ErrorKind::FileTooLarge => {
                    Attempt::Final(Err(failure(&error.to_string()).into()))
                }
                Err(error) => Attempt::Passing(failure(&root_cause(&error)).into()),
            }
        };
        self.over_network(&format!("`{url}`"), || with_retries(attempt))
    }
}

fn read_body(response: Response, may_be_compressed: bool) -> io::Result<Vec<u8>> {
    struct WithDeadline(Response, Instant);
    impl io::Read for WithDeadline {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            if Instant::now() > self.1 { Err(io::ErrorKind::TimedOut.into()) } else { self.0.read(buffer) }
        }
    }
    let is_gzip = response.headers().get(CONTENT_ENCODING).is_some_and(|e| e.as_bytes().eq_ignore_ascii_case(b"gzip"));
    let body = WithDeadline(response, Instant::now() + allowed_silence() * SILENCES_PER_DOWNLOAD);
    if may_be_compressed && is_gzip {
        read_at_most(MultiGzDecoder::new(body), MAX_DOWNLOAD_MIB)
    } else {
        read_at_most(body, MAX_DOWNLOAD_MIB)
    }
}

fn is_timeout(error: &io::Error) -> bool {
    let inner = error.get_ref().and_then(|inner| inner.downcast_ref::<reqwest::Error>());
    error.kind() == io::ErrorKind::TimedOut || inner.is_some_and(reqwest::Error::is_timeout)
}

/// The innermost message; the outer ones only say that a request failed.
fn root_cause(mut error: &dyn Error) -> String {
    while let Some(source) = error.source() {
        error = source;
    }
    error.to_string()
}
