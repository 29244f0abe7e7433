//! IP addresses, ranges and URLs as Kubernetes reads them.

use std::net::{IpAddr, Ipv4Addr};

use crate::go::url::split_scheme;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Cidr {
    pub(crate) address: IpAddr,
    pub(crate) prefix: u32,
}

/// The older fields take leading zeros, as in `010.0.0.1`.
pub(crate) fn lenient_ip(text: &str) -> Option<IpAddr> {
    text.parse().ok().or_else(|| {
        let octets: Vec<u8> = text.split('.').map(number).collect::<Option<_>>()?;
        Some(Ipv4Addr::from(<[u8; 4]>::try_from(octets).ok()?).into())
    })
}

pub(crate) fn lenient_cidr(text: &str) -> Option<Cidr> {
    cidr(text, lenient_ip)
}

/// Neither leading zeros nor an IPv4 address within an IPv6 one.
pub(crate) fn strict_ip(text: &str) -> Option<IpAddr> {
    text.parse().ok().filter(|ip: &IpAddr| ip.to_canonical() == *ip)
}

pub(crate) fn strict_cidr(text: &str) -> Option<Cidr> {
    cidr(text, strict_ip)
}

fn cidr(text: &str, read_ip: fn(&str) -> Option<IpAddr>) -> Option<Cidr> {
    let (address, prefix) = text.split_once('/')?;
    let (address, prefix) = (read_ip(address)?, u32::from(number(prefix)?));
    (prefix <= bits(address).1).then_some(Cidr { address, prefix })
}

fn number(text: &str) -> Option<u8> {
    text.parse().ok().filter(|_| !text.starts_with('+'))
}

/// The address as a number, and its width.
fn bits(address: IpAddr) -> (u128, u32) {
    match address {
        IpAddr::V4(address) => (address.to_bits().into(), 32),
        IpAddr::V6(address) => (address.to_bits(), 128),
    }
}

impl Cidr {
    /// The same range, with the bits after the prefix cleared.
    pub(crate) fn masked(self) -> Cidr {
        let (number, width) = bits(self.address);
        let number = number & u128::MAX.checked_shl(width - self.prefix).unwrap_or(0);
        let address = match self.address {
            IpAddr::V4(_) => IpAddr::from((number as u32).to_be_bytes()),
            IpAddr::V6(_) => IpAddr::from(number.to_be_bytes()),
        };
        Cidr { address, ..self }
    }

    pub(crate) fn contains(self, address: IpAddr) -> bool {
        address.is_ipv4() == self.address.is_ipv4() && Cidr { address, ..self }.masked() == self.masked()
    }
}

pub(crate) fn is_link_local(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => address.is_link_local(),
        IpAddr::V6(address) => address.is_unicast_link_local(),
    }
}

pub(crate) fn is_link_local_multicast(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => address.octets().starts_with(&[224, 0, 0]),
        IpAddr::V6(address) => address.segments()[0] & 0xff0f == 0xff02,
    }
}

/// An absolute URL or an absolute path, in the parts that Go sees. The `url` crate would respell them.
#[derive(Debug, Default)]
pub(crate) struct Url<'a> {
    pub(crate) scheme: &'a str,
    /// With its port.
    pub(crate) host: &'a str,
    pub(crate) path: &'a str,
    pub(crate) query: &'a str,
}

impl<'a> Url<'a> {
    pub(crate) fn parse(text: &'a str) -> Option<Self> {
        if text.contains(|c: char| c.is_ascii_control()) {
            return None;
        }
        let (scheme, rest) = split_scheme(text).unwrap_or(("", text));
        let rest = rest.split('#').next().unwrap_or_default();
        let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
        if !rest.starts_with('/') {
            return (!scheme.is_empty() || text == "*").then_some(Url { scheme, query, ..Url::default() });
        }
        let after_slashes = rest.strip_prefix("//").filter(|_| !scheme.is_empty());
        let (authority, path) = after_slashes.map_or(("", rest), |it| it.split_at(it.find('/').unwrap_or(it.len())));
        let url = Url { scheme, host: authority.rsplit('@').next().unwrap_or_default(), path, query };
        let is_escape = |after: &str| after.as_bytes().get(..2).is_some_and(|it| it.iter().all(u8::is_ascii_hexdigit));
        let is_valid = !authority.contains([' ', '\\', '^', '`', '{', '|', '}'])
            && url.name_and_port().1.bytes().all(|byte| byte.is_ascii_digit())
            && path.split('%').skip(1).all(is_escape);
        is_valid.then_some(url)
    }

    pub(crate) fn name_and_port(&self) -> (&'a str, &'a str) {
        let (name, port) = self.host.rsplit_once(':').filter(|(_, it)| !it.contains(']')).unwrap_or((self.host, ""));
        (name.trim_matches(['[', ']']), port)
    }
}
