//! Where a URL leads, and which addresses are not on the internet.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use url::Host;

/// The ports of ssh, HTTP and HTTPS. A host that is used on one of them is the same service on the others.
const USUAL_PORTS: [u16; 3] = [22, 80, 443];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Endpoint {
    pub(super) host: Host,
    pub(super) port: u16,
}

impl Endpoint {
    /// Of a URL, or of git's `user@host:path`. `None` for a local path, and where programs may differ on the host.
    pub(super) fn of(url: &str) -> Option<Self> {
        let (authority, default_port) = match url.split_once("://") {
            Some((scheme, rest)) => (rest.split('/').next()?, default_port(scheme)?),
            None => (url.split_once(':').map(|(start, _)| start).filter(|start| !start.contains('/'))?, 22),
        };
        // git undoes the escapes of an ssh URL before it looks for the host.
        if authority.contains(['\\', '?', '#']) || (default_port == 22 && authority.contains('%')) {
            return None;
        }
        let (host, port) = split_port(authority.rsplit('@').next()?)?;
        Some(Endpoint { host, port: port.unwrap_or(default_port) })
    }

    pub(super) fn of_parsed(url: &url::Url) -> Option<Self> {
        Some(Endpoint { host: url.host()?.to_owned(), port: url.port_or_known_default()? })
    }

    /// The address, if no lookup is needed to know it.
    pub(super) fn literal(&self) -> Option<IpAddr> {
        match &self.host {
            Host::Ipv4(address) => Some((*address).into()),
            Host::Ipv6(address) => Some((*address).into()),
            Host::Domain(_) => None,
        }
    }

    pub(super) fn is_loopback(&self) -> bool {
        self.literal().map_or_else(|| self.matches("localhost"), |address| address.is_loopback())
    }

    pub(super) fn is_same_service(&self, other: &Endpoint) -> bool {
        let are_usual = USUAL_PORTS.contains(&self.port) && USUAL_PORTS.contains(&other.port);
        self.host == other.host && (self.port == other.port || are_usual)
    }

    /// `pattern` is `HOST` or `HOST:PORT`.
    pub(super) fn matches(&self, pattern: &str) -> bool {
        split_port(pattern).is_some_and(|(host, port)| host == self.host && port.is_none_or(|port| port == self.port))
    }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if USUAL_PORTS.contains(&self.port) { self.host.fmt(f) } else { write!(f, "{}:{}", self.host, self.port) }
    }
}

fn default_port(scheme: &str) -> Option<u16> {
    match scheme.to_ascii_lowercase().as_str() {
        "http" => Some(80),
        "https" | "oci" => Some(443),
        "ssh" => Some(22),
        "git" => Some(9418),
        _ => None,
    }
}

fn split_port(text: &str) -> Option<(Host, Option<u16>)> {
    if let Ok(address) = text.parse::<Ipv6Addr>() {
        return Some((Host::Ipv6(address), None));
    }
    let (host, port) = match text.rsplit_once(':') {
        Some((host, port)) if !text.ends_with(']') => (host, Some(port.parse().ok()?)),
        _ => (text, None),
    };
    Some((Host::parse(host).ok()?, port))
}

/// Whether an address is one that only this machine or its own network can reach.
pub(super) fn is_private(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => is_private_v4(address),
        IpAddr::V6(address) => match address.segments() {
            // These stand for an IPv4 address: mapped, through NAT64, and through 6to4.
            [0, 0, 0, 0, 0, 0xffff, high, low] | [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => {
                is_private_v4(Ipv4Addr::from(u32::from(high) << 16 | u32::from(low)))
            }
            // All of the internet is in 2000::/3.
            [first, ..] => first >> 13 != 1,
        },
    }
}

fn is_private_v4(address: Ipv4Addr) -> bool {
    match address.octets() {
        // This host, carriers' NAT, protocol assignments, benchmarks, multicast and the reserved rest.
        [0, ..] | [100, 64..=127, ..] | [192, 0, 0, _] | [198, 18 | 19, ..] | [224..=255, ..] => true,
        // Azure's services for its own machines.
        [168, 63, 129, 16] => true,
        _ => address.is_private() || address.is_loopback() || address.is_link_local(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_private_addresses_from_those_of_the_internet() {
        let private = "0.0.0.0 10.1.2.3 100.64.0.1 127.9.9.9 169.254.0.1 172.31.0.1 192.168.0.1 255.255.255.255 :: ::1 \
                       fe80::1 fd00::1 ::ffff:10.0.0.1 64:ff9b::7f00:1 2002:c0a8:1::";
        let public = "192.0.2.1 100.128.0.1 172.32.0.1 2001:db8::1 ::ffff:192.0.2.1 64:ff9b::c000:201";
        for (addresses, expected) in [(private, true), (public, false)] {
            for address in addresses.split(' ') {
                assert_eq!(is_private(address.parse().unwrap()), expected, "{address}");
            }
        }
    }

    #[test]
    fn reads_the_host_however_it_is_spelt() {
        for (url, expected) in [
            ("HTTP://me:p@w@Example.TEST:8080/a@b", Some("example.test:8080")),
            ("http://0x7f.1/", Some("127.0.0.1")),
            ("https://2130706433", Some("127.0.0.1")),
            ("oci://[::1]:5000/charts", Some("[::1]:5000")),
            ("git@example.test:team/repo", Some("example.test")),
            ("http://example.test\\@127.0.0.1/", None),
            ("ssh://127.0.0.1%2f@example.test/a", None),
            ("file:///srv/repo", None),
            ("../a:b", None),
        ] {
            assert_eq!(Endpoint::of(url).map(|endpoint| endpoint.to_string()).as_deref(), expected, "{url}");
        }
    }

    #[test]
    fn another_port_is_another_service_unless_both_are_usual() {
        let of = |url| Endpoint::of(url).unwrap();
        assert!(of("https://a.test").is_same_service(&of("git@a.test:b")));
        assert!(!of("https://a.test").is_same_service(&of("http://a.test:2379")));
        assert!(of("http://a.test:1").matches("A.test") && !of("http://a.test:1").matches("a.test:2"));
    }
}
