//! What a run knows of hosts: their addresses, which are out of reach, and which a change may not name.

use std::net::{IpAddr, ToSocketAddrs};
use std::sync::{Arc, Mutex, OnceLock};

use foldhash::HashMap;

use super::address::{Endpoint, is_private};
use crate::diagnostic::{Diagnostic, Kind, Result};
use crate::util::lock;
use crate::util::once::OnceMap;

/// Takes the name of a host, and gives the URLs with that name which the base revision fetches from.
pub(crate) type BaseUrls = Box<dyn Fn(&str) -> Vec<String> + Send + Sync>;

#[derive(Default)]
pub(super) struct Hosts {
    /// `--allow-host`.
    allowed: Vec<String>,
    /// Present in a comparison.
    base_urls: OnceLock<BaseUrls>,
    trusted: OnceMap<Endpoint, bool>,
    /// A name is looked up once, so the address that is judged is the one that is connected to.
    addresses: OnceMap<String, Arc<[IpAddr]>>,
    outages: Mutex<HashMap<Endpoint, Outage>>,
}

/// Why no fetch from a host can succeed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Outage {
    NoAddress,
    NoConnection,
}

/// Who connects to a host.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Connection {
    Direct,
    /// A proxy, ssh or helm. It may know a name that this machine's resolver does not.
    Indirect,
}

impl Outage {
    /// What git, ssh or helm has said, if that is about `endpoint`.
    pub(super) fn in_message(message: &str, endpoint: &Endpoint) -> Option<Self> {
        const NO_CONNECTION: [&str; 5] =
            ["failed to connect to", "connection refused", "network is unreachable", "no route to host", "i/o timeout"];
        let host = endpoint.host.to_string();
        let message = message.to_ascii_lowercase();
        let line = message.lines().find(|line| line.contains(&host) && !line.starts_with("remote:"))?;
        if ["resolve host: ", "resolve hostname ", "lookup "].iter().any(|lead| line.contains(&format!("{lead}{host}")))
        {
            return Some(Outage::NoAddress);
        }
        let is_about_connecting = line.contains("connect to") || line.contains("dial tcp");
        (is_about_connecting && NO_CONNECTION.iter().any(|words| line.contains(words))).then_some(Outage::NoConnection)
    }

    /// The message is the same for every fetch from the host, so that their reports fold into one.
    fn error(self, endpoint: &Endpoint, what: &str) -> Diagnostic {
        let message = match self {
            Outage::NoAddress => format!("cannot reach `{}`: its name does not resolve", endpoint.host),
            Outage::NoConnection => format!("cannot reach `{endpoint}`: no connection can be made"),
        };
        let error = Diagnostic::error(&message).of_kind(Kind::Unreachable).caused_by(message);
        error.note(format_args!("needed for {what}"))
    }
}

impl Hosts {
    pub(super) fn new(allowed: Vec<String>) -> Self {
        Hosts { allowed, ..Hosts::default() }
    }

    pub(super) fn forget_failures(&self) {
        lock(&self.outages).clear();
        self.addresses.retain(|addresses| !addresses.is_empty());
    }

    pub(super) fn restrict(&self, base_urls: BaseUrls) {
        self.base_urls.get_or_init(|| base_urls);
    }

    pub(super) fn are_restricted(&self) -> bool {
        self.base_urls.get().is_some()
    }

    /// Whether a host may be fetched from whatever its address is.
    pub(super) fn trusts(&self, endpoint: &Endpoint) -> bool {
        let Some(base_urls) = self.base_urls.get() else { return true };
        if self.allowed.iter().any(|pattern| endpoint.matches(pattern)) {
            return true;
        }
        self.trusted.get_or_compute(endpoint.clone(), || {
            let urls = base_urls(&endpoint.host.to_string());
            urls.iter().filter_map(|url| Endpoint::of(url)).any(|used| used.is_same_service(endpoint))
        })
    }

    /// None if the name does not resolve.
    pub(super) fn addresses_of(&self, name: &str) -> Arc<[IpAddr]> {
        self.addresses.get_or_compute(name.to_owned(), || {
            (name, 0).to_socket_addrs().into_iter().flatten().map(|address| address.ip()).collect()
        })
    }

    pub(super) fn addresses_at(&self, endpoint: &Endpoint) -> Arc<[IpAddr]> {
        match endpoint.literal() {
            Some(address) => [address].into(),
            None => self.addresses_of(&endpoint.host.to_string()),
        }
    }

    /// Fails for a host that is out of reach, or that this run may not connect to. `what` is the thing to fetch.
    pub(super) fn admit(&self, endpoint: &Endpoint, route: Connection, what: &str) -> Result<()> {
        self.check_outage(endpoint, what)?;
        if route == Connection::Indirect && !self.are_restricted() {
            return Ok(());
        }
        let addresses = self.addresses_at(endpoint);
        if addresses.is_empty() && route == Connection::Direct {
            return Err(self.note_outage(endpoint, Outage::NoAddress, what));
        }
        if addresses.iter().any(|&address| is_private(address)) && !self.trusts(endpoint) {
            return Err(refusal(endpoint, what));
        }
        Ok(())
    }

    /// The part of [`Self::admit`] that needs no network, for what the cache may hold from another run.
    pub(super) fn admit_written(&self, url: &str) -> Result<()> {
        let Some(endpoint) = Endpoint::of(url) else { return Ok(()) };
        let is_local = endpoint.literal().map_or_else(|| endpoint.matches("localhost"), is_private);
        if is_local && !self.trusts(&endpoint) { Err(refusal(&endpoint, &format!("`{url}`"))) } else { Ok(()) }
    }

    pub(super) fn have_outages(&self) -> bool {
        !lock(&self.outages).is_empty()
    }

    pub(super) fn check_outage(&self, endpoint: &Endpoint, what: &str) -> Result<()> {
        match lock(&self.outages).get(endpoint) {
            Some(outage) => Err(outage.error(endpoint, what)),
            None => Ok(()),
        }
    }

    /// Returns the error that this fetch and all later ones get.
    pub(super) fn note_outage(&self, endpoint: &Endpoint, outage: Outage, what: &str) -> Diagnostic {
        lock(&self.outages).entry(endpoint.clone()).or_insert(outage).error(endpoint, what)
    }
}

fn refusal(endpoint: &Endpoint, what: &str) -> Diagnostic {
    Diagnostic::error(format_args!("`{endpoint}` is a private address that the base revision does not use"))
        .of_kind(Kind::NotAllowed)
        .note(format_args!("needed for {what}"))
        .hint(format_args!("if the change can be trusted with it, pass `--allow-host {endpoint}`"))
}

/// For a URL that another program would read, and might find another host in.
pub(super) fn unclear_host(url: &str) -> Diagnostic {
    Diagnostic::error(format_args!("cannot tell which host `{url}` names, so a comparison does not fetch it"))
        .of_kind(Kind::NotAllowed)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_an_outage_in_the_words_of_git_ssh_and_helm() {
        let endpoint = Endpoint::of("https://a.test").unwrap();
        for (message, expected) in [
            ("fatal: unable to access 'https://a.test/r/': Could not resolve host: a.test", Some(Outage::NoAddress)),
            ("ssh: connect to host a.test port 22: No route to host", Some(Outage::NoConnection)),
            ("Get \"https://a.test\": dial tcp: lookup a.test: network is unreachable", Some(Outage::NoAddress)),
            ("fatal: unable to access 'https://a.test/r/': Could not resolve proxy: b.test", None),
            ("remote: failed to connect to a.test", None),
        ] {
            assert_eq!(Outage::in_message(message, &endpoint), expected, "{message}");
        }
    }
}
