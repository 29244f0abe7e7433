//! IP addresses and ranges as Kubernetes reads them.

use std::net::{IpAddr, Ipv4Addr};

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
