//! Downloading over HTTP(S).

use std::error::Error;
use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use flate2::read::MultiGzDecoder;
use reqwest::StatusCode;
use reqwest::blocking::{Client, Response};
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use reqwest::header::{
    ACCEPT_ENCODING, AUTHORIZATION, CONTENT_ENCODING, CONTENT_TYPE, ETAG, HeaderMap, HeaderValue, IF_NONE_MATCH,
    LOCATION,
};
use reqwest::redirect::Policy;
use url::{Position, Url};

use super::address::Endpoint;
use super::hosts::{Connection, Hosts, Outage};
use super::proxy::Proxies;
use super::{Attempt, Fetcher, is_http, log_cached, not_cached, tls, with_retries};
use crate::diagnostic::{Diagnostic, Kind};
use crate::system::cache::{Key, sha256_hex};
use crate::system::process::read_at_most;

pub(super) const MAX_DOWNLOAD_MIB: u64 = 256;
const MOST_REDIRECTS: usize = 10;
/// How long a server may stay silent, unless `KRENDER_HTTP_TIMEOUT` gives other seconds.
const DEFAULT_SILENCE: Duration = Duration::from_secs(30);
/// A whole download may take this many times as long, which ends one that only trickles.
const SILENCES_PER_DOWNLOAD: u32 = 20;

#[derive(Debug, Clone)]
pub(crate) struct FetchError {
    /// Whether the server wants credentials, or other ones.
    pub(crate) is_denied: bool,
    /// Whether the server says that there is no such file.
    pub(crate) is_absent: bool,
    pub(crate) diagnostic: Diagnostic,
}

impl From<Diagnostic> for FetchError {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { is_denied: false, is_absent: false, diagnostic }
    }
}

impl From<FetchError> for Diagnostic {
    fn from(error: FetchError) -> Self {
        error.diagnostic
    }
}

pub(super) struct HttpRequest<'a> {
    pub(super) url: &'a str,
    pub(super) headers: HeaderMap,
    /// Makes it a `POST`, which follows no redirect.
    pub(super) form: Option<String>,
}

impl<'a> HttpRequest<'a> {
    fn get(url: &'a str, headers: HeaderMap) -> Self {
        HttpRequest { url, headers, form: None }
    }
}

pub(super) struct HttpReply {
    pub(super) status: StatusCode,
    pub(super) headers: HeaderMap,
    /// Empty unless the status is a success.
    pub(super) body: Vec<u8>,
    /// Whether redirects led to another server.
    pub(super) has_left_origin: bool,
}

/// Gives the client the very addresses that were judged.
struct JudgedAddresses(Arc<Hosts>);

impl Resolve for JudgedAddresses {
    fn resolve(&self, name: Name) -> Resolving {
        let addresses = Vec::from_iter(self.0.addresses_of(name.as_str()).iter().map(|&it| SocketAddr::new(it, 0)));
        let answer = match addresses.is_empty() {
            true => Err(format!("the name `{}` does not resolve", name.as_str()).into()),
            false => Ok(Box::new(addresses.into_iter()) as Addrs),
        };
        Box::pin(std::future::ready(answer))
    }
}

fn client(hosts: &Arc<Hosts>) -> Result<Client, String> {
    let agent = concat!("krender/", env!("CARGO_PKG_VERSION"));
    let builder = Client::builder().user_agent(agent).redirect(Policy::none()).timeout(allowed_silence());
    // Connecting gives up first, which tells a host that is down from a server that is slow.
    let builder = builder.connect_timeout(allowed_silence().mul_f32(0.9));
    let builder = builder.dns_resolver(Arc::new(JudgedAddresses(hosts.clone())));
    let proxies = Proxies::from_environment();
    let builder = builder.proxy(reqwest::Proxy::custom(move |url| proxies.for_url(url)));
    let tls = tls::configuration().map_err(|error| error.to_string())?;
    builder.tls_backend_preconfigured(tls).build().map_err(|error| root_cause(&error))
}

fn failure(url: &str, cause: &str) -> Diagnostic {
    Diagnostic::error(format!("cannot download `{url}`: {cause}")).of_kind(Kind::Unreachable)
}

fn timed_out(url: &str) -> Diagnostic {
    failure(url, "timed out").hint("set `KRENDER_HTTP_TIMEOUT` to the seconds that the server needs")
}

/// Why a request got no response.
enum NoResponse {
    Final(Diagnostic),
    Passing(Diagnostic),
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
    pub(super) fn current_body(&self, url: &str) -> Result<Arc<[u8]>, FetchError> {
        self.hosts.admit_written(url)?;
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
    pub(super) fn archive(&self, url: &str) -> Result<Arc<[u8]>, FetchError> {
        Ok(self.get(url, false, None)?.body)
    }

    /// Where a URL leads, after its redirects.
    pub(super) fn end_of_redirects(&self, url: &str) -> Result<String, Diagnostic> {
        match self.send(&HttpRequest::get(url, HeaderMap::new())) {
            Ok(response) => Ok(response.url().to_string()),
            Err(NoResponse::Final(error) | NoResponse::Passing(error)) => Err(error),
        }
    }

    /// Whether a server answers at all by the URL's scheme. One with TLS may answer plain HTTP with a 400.
    pub(super) fn speaks(&self, url: &str) -> bool {
        self.send(&HttpRequest::get(url, HeaderMap::new())).is_ok_and(|it| it.status() != StatusCode::BAD_REQUEST)
    }

    /// One request past the cache, tried again on a passing fault. The caller holds the permit, and reads the status.
    pub(super) fn exchange(&self, request: &HttpRequest, most_mib: u64) -> Result<HttpReply, Diagnostic> {
        let url = request.url;
        with_retries(|| {
            let response = match self.send(request) {
                Ok(response) => response,
                Err(NoResponse::Final(error)) => return Attempt::Final(Err(error)),
                Err(NoResponse::Passing(error)) => return Attempt::Passing(error),
            };
            let status = response.status();
            if is_passing(status) {
                return Attempt::Passing(failure(url, &format!("the server answered {status}")));
            }
            let has_left_origin = Url::parse(url).is_ok_and(|asked| asked.origin() != response.url().origin());
            let headers = response.headers().clone();
            match if status.is_success() { read_body(response, false, most_mib) } else { Ok(Vec::new()) } {
                Ok(body) => Attempt::Final(Ok(HttpReply { status, headers, body, has_left_origin })),
                Err(error) => unreadable_body(url, &error),
            }
        })
    }

    /// Asks for a URL and follows its redirects. Each host on the way is judged before it is connected to.
    fn send(&self, request: &HttpRequest) -> Result<Response, NoResponse> {
        let (url, form) = (request.url, request.form.as_deref());
        let mut headers = request.headers.clone();
        let refused = |cause: &str| NoResponse::Final(failure(url, cause));
        let mut current = Url::parse(url).map_err(|error| refused(&error.to_string()))?;
        for _ in 0..=MOST_REDIRECTS {
            let response = self.send_once(url, &current, &headers, form)?;
            let is_redirect = matches!(response.status().as_u16(), 301..=303 | 307 | 308) && form.is_none();
            let Some(location) = response.headers().get(LOCATION).filter(|_| is_redirect) else { return Ok(response) };
            let next = current.join(&String::from_utf8_lossy(location.as_bytes()));
            let mut next = next.map_err(|_| refused("it redirects to no valid URL"))?;
            if next.origin() == current.origin() && next.username().is_empty() {
                let _ = next.set_username(current.username()).and(next.set_password(current.password()));
            }
            if next.origin() != current.origin() {
                headers.remove(AUTHORIZATION);
            }
            current = next;
        }
        Err(refused("too many redirects"))
    }

    fn send_once(
        &self,
        url: &str,
        current: &Url,
        headers: &HeaderMap,
        form: Option<&str>,
    ) -> Result<Response, NoResponse> {
        let refused = |cause: &str| NoResponse::Final(failure(url, cause));
        let endpoint = Endpoint::of_parsed(current).filter(|_| is_http(current.as_str()));
        let endpoint = endpoint.ok_or_else(|| refused("it redirects to no HTTP URL"))?;
        let has_proxy = self.proxies.get_or_init(Proxies::from_environment).for_url(current).is_some();
        let (route, what) = (if has_proxy { Connection::Indirect } else { Connection::Direct }, format!("`{url}`"));
        self.hosts.admit(&endpoint, route, &what).map_err(NoResponse::Final)?;
        let client = self.client.get_or_init(|| client(&self.hosts)).as_ref().map_err(|cause| refused(cause))?;
        let request = match form {
            Some(form) => client
                .post(current.clone())
                .header(CONTENT_TYPE, "application/x-www-form-urlencoded")
                .body(form.to_owned()),
            None => client.get(current.clone()),
        };
        request.headers(headers.clone()).send().map_err(|error| {
            if cannot_connect(&error) {
                let outage = self.hosts.note_outage(&endpoint, Outage::NoConnection, &what);
                NoResponse::Final(if has_proxy { outage.note("the connection is to its proxy") } else { outage })
            } else if error.is_timeout() {
                NoResponse::Final(timed_out(url))
            } else {
                NoResponse::Passing(failure(url, &root_cause(&error)))
            }
        })
    }

    fn get(&self, url: &str, compress: bool, mut cached: Option<&Download>) -> Result<Download, FetchError> {
        let failure = |cause: &str| failure(url, cause);
        let attempt = || {
            let mut headers = HeaderMap::new();
            if compress {
                headers.insert(ACCEPT_ENCODING, HeaderValue::from_static("gzip"));
            }
            if let Some(etag) = cached.and_then(|cached| HeaderValue::from_str(&cached.etag).ok()) {
                headers.insert(IF_NONE_MATCH, etag);
            }
            let response = match self.send(&HttpRequest::get(url, headers)) {
                Ok(response) => response,
                Err(NoResponse::Final(error)) => return Attempt::Final(Err(error.into())),
                Err(NoResponse::Passing(error)) => return Attempt::Passing(error.into()),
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
                    FetchError { is_denied, is_absent, diagnostic: failure(&format!("the server answered {status}")) };
                return if is_passing(status) { Attempt::Passing(error) } else { Attempt::Final(Err(error)) };
            }
            let etag = response.headers().get(ETAG).and_then(|tag| tag.to_str().ok()).unwrap_or_default().to_owned();
            match read_body(response, compress, MAX_DOWNLOAD_MIB) {
                Ok(body) => Attempt::Final(Ok(Download { etag, location, body: body.into() })),
                Err(error) => unreadable_body(url, &error),
            }
        };
        self.over_network(&format!("`{url}`"), || with_retries(attempt))
    }
}

fn is_passing(status: StatusCode) -> bool {
    status.is_server_error() || matches!(status, StatusCode::REQUEST_TIMEOUT | StatusCode::TOO_MANY_REQUESTS)
}

fn unreadable_body<T, E: From<Diagnostic>>(url: &str, error: &io::Error) -> Attempt<T, E> {
    if is_timeout(error) {
        Attempt::Final(Err(timed_out(url).into()))
    } else if error.kind() == io::ErrorKind::FileTooLarge {
        Attempt::Final(Err(failure(url, &error.to_string()).into()))
    } else {
        Attempt::Passing(failure(url, &root_cause(error)).into())
    }
}

fn read_body(response: Response, may_be_compressed: bool, most_mib: u64) -> io::Result<Vec<u8>> {
    struct WithDeadline(Response, Instant);
    impl io::Read for WithDeadline {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            if Instant::now() > self.1 { Err(io::ErrorKind::TimedOut.into()) } else { self.0.read(buffer) }
        }
    }
    let is_gzip = response.headers().get(CONTENT_ENCODING).is_some_and(|e| e.as_bytes().eq_ignore_ascii_case(b"gzip"));
    let body = WithDeadline(response, Instant::now() + allowed_silence() * SILENCES_PER_DOWNLOAD);
    if may_be_compressed && is_gzip {
        read_at_most(MultiGzDecoder::new(body), most_mib)
    } else {
        read_at_most(body, most_mib)
    }
}

fn is_timeout(error: &io::Error) -> bool {
    let inner = error.get_ref().and_then(|inner| inner.downcast_ref::<reqwest::Error>());
    error.kind() == io::ErrorKind::TimedOut || inner.is_some_and(reqwest::Error::is_timeout)
}

/// Whether the host refused the connection, or there is no way to it.
fn cannot_connect(error: &reqwest::Error) -> bool {
    use io::ErrorKind::{AddrNotAvailable, ConnectionRefused, HostUnreachable, NetworkDown, NetworkUnreachable};
    let mut causes = std::iter::successors(error.source(), |&cause| cause.source());
    let kind = causes.find_map(|cause| cause.downcast_ref::<io::Error>()).map(io::Error::kind);
    let is_refused =
        matches!(kind, Some(ConnectionRefused | HostUnreachable | NetworkUnreachable | NetworkDown | AddrNotAvailable));
    error.is_connect() && (is_refused || error.is_timeout())
}

/// The innermost message; the outer ones only say that a request failed.
fn root_cause(mut error: &dyn Error) -> String {
    while let Some(source) = error.source() {
        error = source;
    }
    error.to_string()
}
