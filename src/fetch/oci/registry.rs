//! The reading half of the OCI distribution API, for one repository. No message quotes a registry's answer.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use reqwest::StatusCode;
use reqwest::header::{ACCEPT, AUTHORIZATION, HeaderMap, HeaderValue, LINK, WWW_AUTHENTICATE};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use url::{Url, form_urlencoded};

use super::challenge::Challenge;
use super::logins::{Login, Logins};
use super::name::{RepositoryName, is_digest, is_tag};
use crate::diagnostic::{Diagnostic, Kind, Result};
use crate::fetch::Fetcher;
use crate::fetch::address::{Endpoint, is_private};
use crate::fetch::http::{HttpReply, HttpRequest, MAX_DOWNLOAD_MIB};
use crate::system::cache::sha256_hex;

const MANIFEST_TYPES: &str = "application/vnd.oci.image.manifest.v1+json, application/vnd.oci.image.index.v1+json, \
    application/vnd.docker.distribution.manifest.v2+json, application/vnd.docker.distribution.manifest.list.v2+json";
/// For a manifest, a token or a page of tags.
const MOST_DOCUMENT_MIB: u64 = 4;
const MOST_PAGES: usize = 1_000;
const MOST_TAGS: usize = 200_000;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Manifest {
    /// Of the document that the tag names.
    #[serde(skip)]
    pub(super) digest: String,
    pub(super) layers: Vec<Layer>,
    /// An index has these in the place of layers.
    manifests: Vec<Layer>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Layer {
    pub(super) media_type: String,
    digest: String,
}

pub(super) struct RegistryClient<'a> {
    fetcher: &'a Fetcher,
    name: RepositoryName,
    /// The scheme and the host.
    origin: String,
    what: &'a str,
    logins: &'a Logins,
    challenge: Option<Challenge>,
    authorization: Option<HeaderValue>,
    has_tried_anonymous_token: bool,
    /// Read only once the registry has refused, so that an expired login does not spoil a public artifact.
    untried_logins: Option<std::vec::IntoIter<Login>>,
}

impl<'a> RegistryClient<'a> {
    pub(super) fn new(
        fetcher: &'a Fetcher,
        name: RepositoryName,
        logins: &'a Logins,
        is_plain_http: bool,
        what: &'a str,
    ) -> Self {
        RegistryClient {
            origin: origin(fetcher, &name.host, is_plain_http),
            fetcher,
            name,
            what,
            logins,
            challenge: None,
            authorization: None,
            has_tried_anonymous_token: false,
            untried_logins: None,
        }
    }

    pub(super) fn tags(&mut self) -> Result<Vec<String>> {
        #[derive(Deserialize)]
        struct TagPage {
            tags: Option<Vec<String>>,
        }
        let mut tags = Vec::new();
        let mut url = self.url("tags/list?n=1000");
        for _ in 0..MOST_PAGES {
            let reply = self.get(&url, "application/json", MOST_DOCUMENT_MIB)?;
            let page: TagPage = self.decode(&reply.body, "list of tags")?;
            tags.extend(page.tags.into_iter().flatten().filter(|tag| is_tag(tag)));
            match next_page(&url, &reply) {
                None => return Ok(tags),
                Some(next) if tags.len() <= MOST_TAGS => url = next,
                Some(_) => break,
            }
        }
        Err(self.failure("its tags pass the limit of 200,000, or of 1,000 pages"))
    }

    pub(super) fn manifest_by_tag(&mut self, tag: &str) -> Result<Manifest> {
        if !is_tag(tag) {
            return Err(Diagnostic::error(format_args!("`{tag}` is neither a tag nor a range of versions")));
        }
        let body = self.get(&self.url(&format!("manifests/{tag}")), MANIFEST_TYPES, MOST_DOCUMENT_MIB)?.body;
        self.manifest(&body)
    }

    pub(super) fn manifest_by_digest(&mut self, digest: &str) -> Result<Manifest> {
        if !is_digest(digest) {
            return Err(Diagnostic::error(format_args!("`{digest}` is not `sha256:` and 64 hexadecimal digits")));
        }
        let body = self.verified("manifests", digest, MANIFEST_TYPES, MOST_DOCUMENT_MIB)?;
        self.manifest(&body)
    }

    pub(super) fn blob(&mut self, layer: &Layer) -> Result<Vec<u8>> {
        self.verified("blobs", &layer.digest, "*/*", MAX_DOWNLOAD_MIB)
    }

    /// Manifests are the same on every platform, so an index stands for its first entry.
    fn manifest(&mut self, body: &[u8]) -> Result<Manifest> {
        let mut manifest: Manifest = self.decode(body, "manifest")?;
        if let Some(first) = manifest.manifests.first() {
            let inner = self.verified("manifests", &first.digest, MANIFEST_TYPES, MOST_DOCUMENT_MIB)?;
            manifest = self.decode(&inner, "manifest")?;
        }
        manifest.digest = format!("sha256:{}", sha256_hex(body));
        Ok(manifest)
    }

    fn verified(&mut self, section: &str, digest: &str, accept: &'static str, most_mib: u64) -> Result<Vec<u8>> {
        if !is_digest(digest) {
            return Err(self.failure("its manifest has a digest that is no SHA-256"));
        }
        let body = self.get(&self.url(&format!("{section}/{digest}")), accept, most_mib)?.body;
        if digest != format!("sha256:{}", sha256_hex(&body)) {
            return Err(self.failure("what the registry sent does not have the digest that was asked for"));
        }
        Ok(body)
    }

    fn url(&self, rest: &str) -> String {
        format!("{}/v2/{}/{rest}", self.origin, self.name.path)
    }

    fn decode<T: DeserializeOwned>(&self, body: &[u8], noun: &str) -> Result<T> {
        serde_json::from_slice(body).map_err(|_| self.failure(&format!("the registry's answer is no {noun}")))
    }

    fn failure(&self, cause: &str) -> Diagnostic {
        Diagnostic::error(format_args!("cannot pull {}: {cause}", self.what)).of_kind(Kind::Unreachable)
    }

    /// Asks with no credentials, then with an anonymous token, and then with each login.
    fn get(&mut self, url: &str, accept: &'static str, most_mib: u64) -> Result<HttpReply> {
        loop {
            let mut headers = HeaderMap::from_iter([(ACCEPT, HeaderValue::from_static(accept))]);
            if let Some(authorization) = &self.authorization {
                headers.insert(AUTHORIZATION, authorization.clone());
            }
            let reply = self.fetcher.exchange(&HttpRequest { url, headers, form: None }, most_mib)?;
            if reply.status.is_success() {
                return Ok(reply);
            }
            // A host that the registry redirects to does not get to say where logins are sent.
            if !reply.has_left_origin && self.challenge.is_none() {
                let mut headers = reply.headers.get_all(WWW_AUTHENTICATE).iter();
                self.challenge = headers.find_map(|header| Challenge::parse(header.to_str().ok()?));
            }
            // Some registries hide a private repository behind a 404.
            let is_refusal = matches!(reply.status.as_u16(), 401 | 403 | 404);
            if !is_refusal || !self.authorize_further()? {
                return Err(self.refusal(reply.status));
            }
        }
    }

    fn refusal(&self, status: StatusCode) -> Diagnostic {
        match status {
            StatusCode::NOT_FOUND => self.failure("not found").of_kind(Kind::Broken),
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => {
                let host = &self.name.host;
                self.failure(&format!("the registry answered {status}"))
                    .hint(format_args!("if it is private, run `helm registry login {host}` or `docker login {host}`"))
            }
            _ => self.failure(&format!("the registry answered {status}")),
        }
    }

    /// Returns whether there is something more to try.
    fn authorize_further(&mut self) -> Result<bool> {
        let Some(challenge) = self.challenge.clone() else { return Ok(false) };
        if !std::mem::replace(&mut self.has_tried_anonymous_token, true) && self.authorize(&challenge, None)? {
            return Ok(true);
        }
        if !self.may_send_logins() {
            return Ok(false);
        }
        while let Some(login) =
            self.untried_logins.get_or_insert_with(|| self.logins.for_host(&self.name.host).into_iter()).next()
        {
            if self.authorize(&challenge, Some(&login))? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// A change must not have a login cross the internet in the clear by writing `insecure: true`.
    fn may_send_logins(&self) -> bool {
        let hosts = &self.fetcher.hosts;
        let is_near = |endpoint: Endpoint| hosts.addresses_at(&endpoint).iter().any(|&address| is_private(address));
        self.origin.starts_with("https:") || !hosts.are_restricted() || Endpoint::of(&self.origin).is_some_and(is_near)
    }

    fn authorize(&mut self, challenge: &Challenge, login: Option<&Login>) -> Result<bool> {
        let value = match (challenge, login) {
            (Challenge::Basic, Some(Login::Password { user, password })) => basic(user, password),
            (Challenge::Basic, _) => None,
            (Challenge::Bearer { realm, service }, _) => {
                self.token(realm, service, login)?.and_then(|token| sensitive(&format!("Bearer {token}")))
            }
        };
        let has_value = value.is_some();
        self.authorization = value.or(self.authorization.take());
        Ok(has_value)
    }

    /// `None` if the token service refuses.
    fn token(&self, realm: &str, service: &str, login: Option<&Login>) -> Result<Option<String>> {
        #[derive(Deserialize)]
        struct TokenAnswer {
            token: Option<String>,
            access_token: Option<String>,
        }
        let is_as_safe =
            |url: &Url| url.scheme() == "https" || (url.scheme() == "http" && self.origin.starts_with("http:"));
        let url = Url::parse(realm).ok().filter(is_as_safe);
        let mut url = url.ok_or_else(|| self.failure("the registry's token service has no HTTPS URL"))?;
        let scope = format!("repository:{}:pull", self.name.path);
        let asked = [("service", service), ("scope", &scope)];
        let mut headers = HeaderMap::new();
        let mut form = None;
        if let Some(Login::IdentityToken(token)) = login {
            let grant = [("grant_type", "refresh_token"), ("client_id", "krender"), ("refresh_token", token)];
            form =
                Some(form_urlencoded::Serializer::new(String::new()).extend_pairs(asked).extend_pairs(grant).finish());
        } else {
            url.query_pairs_mut().extend_pairs(asked);
        }
        if let Some(Login::Password { user, password }) = login {
            headers.extend(basic(user, password).map(|value| (AUTHORIZATION, value)));
        }
        let reply = self.fetcher.exchange(&HttpRequest { url: url.as_str(), headers, form }, MOST_DOCUMENT_MIB)?;
        if !reply.status.is_success() {
            return Ok(None);
        }
        let answer: TokenAnswer = self.decode(&reply.body, "token")?;
        Ok(answer.token.filter(|token| !token.is_empty()).or(answer.access_token))
    }
}

/// A registry that is marked as insecure may have TLS all the same, and one on this machine need not be marked.
fn origin(fetcher: &Fetcher, host: &str, is_plain_http: bool) -> String {
    let (secure, plain) = (format!("https://{host}"), format!("http://{host}"));
    let (first, second) = match Endpoint::of(&secure) {
        _ if is_plain_http => (plain, secure),
        Some(endpoint) if endpoint.is_loopback() => (secure, plain),
        _ => return secure,
    };
    let answers = |origin: &str| fetcher.speaks(&format!("{origin}/v2/"));
    if !answers(&first) && answers(&second) { second } else { first }
}

fn basic(user: &str, password: &str) -> Option<HeaderValue> {
    sensitive(&format!("Basic {}", STANDARD.encode(format!("{user}:{password}"))))
}

fn sensitive(text: &str) -> Option<HeaderValue> {
    let mut value = HeaderValue::from_str(text).ok()?;
    value.set_sensitive(true);
    Some(value)
}

/// The next page gets the same credentials, so it has to be on the same server.
fn next_page(url: &str, reply: &HttpReply) -> Option<String> {
    let mut links =
        reply.headers.get_all(LINK).iter().filter_map(|header| header.to_str().ok()).flat_map(|it| it.split('<'));
    let (target, _) = links.find(|link| link.contains("rel=\"next\"") || link.contains("rel=next"))?.split_once('>')?;
    let current = Url::parse(url).ok()?;
    let mut next = current.clone();
    let named = current.join(target).ok()?;
    next.set_path(named.path());
    next.set_query(named.query());
    Some(next.into())
}
