//! Kubernetes' functions on what is read from text: times, quantities, addresses, URLs and versions.

use std::net::IpAddr;
use std::rc::Rc;

use indexmap::IndexMap;

use super::Argument::{self, Bool, Int, Text};
use super::{flag, int, list, text};
use crate::go::url::Url;
use crate::kube::cel::operators::compare_added;
use crate::kube::cel::values::{Added, CelResult, CelValue, Quantity, Stop, UNSUPPORTED};
use crate::kube::names::NameRule;
use crate::kube::net::{self, Cidr};
use crate::kube::quantity::{self, ONE};
use crate::kube::schema_formats;
use crate::kube::time::{self, DAY, SECOND};

fn added<'a>(value: Added) -> CelResult<'a> {
    Ok(CelValue::added(value))
}

pub(super) fn call<'a>(name: &'a str, arguments: &[Argument]) -> CelResult<'a> {
    match arguments {
        [] => added(Added::Format(name.strip_prefix("format.").ok_or(UNSUPPORTED)?.to_owned())),
        [Text(subject), rest @ ..] => of_text(name, subject, rest),
        [Argument::Added(subject), rest @ ..] => of_added(name, subject, rest),
        _ => Err(UNSUPPORTED),
    }
}

fn of_text<'a>(name: &'a str, subject: &str, arguments: &[Argument]) -> CelResult<'a> {
    let read = |value: Option<Added>| value.ok_or(Stop::Refused(name)).and_then(added);
    match (name, arguments) {
        ("duration", []) => read(time::duration(subject).map(Added::Duration)),
        ("timestamp", []) => read(time::instant(subject).map(Added::Instant)),
        ("isQuantity", []) => flag(quantity::is_valid(subject) && subject.trim() == subject),
        ("quantity", []) if !quantity::is_valid(subject) || subject.trim() != subject => Err(Stop::Refused(name)),
        ("quantity", []) => {
            let nanos = quantity::nanos(subject).ok_or(UNSUPPORTED)?;
            added(Added::Quantity(Quantity { nanos, is_integer: quantity::is_written_as_integer(subject) }))
        }
        ("isIP", []) => flag(net::strict_ip(subject).is_some()),
        ("ip", []) => read(net::strict_ip(subject).map(Added::Ip)),
        ("ip.isCanonical", []) => flag(net::strict_ip(subject).ok_or(Stop::Refused(name))?.to_string() == subject),
        ("isCIDR", []) => flag(net::strict_cidr(subject).is_some()),
        ("cidr", []) => read(net::strict_cidr(subject).map(Added::Cidr)),
        ("isURL", []) => flag(Url::parse_request(subject).is_some()),
        ("url", []) => read(Url::parse_request(subject).map(|_| Added::Url(subject.to_owned()))),
        ("isSemver" | "semver", []) => of_text(name, subject, &[Bool(false)]),
        ("isSemver", [Bool(is_loose)]) => flag(version(subject, *is_loose).is_some()),
        ("semver", [Bool(is_loose)]) => read(version(subject, *is_loose).map(Added::Version)),
        ("format.named", []) => {
            let format = has_format(subject, "").map(|_| added(Added::Format(subject.to_owned()))).transpose()?;
            Ok(CelValue::optional(format))
        }
        _ => Err(UNSUPPORTED),
    }
}

/// A loose one may start with `v`, have leading zeros, and leave out its last numbers.
fn version(text: &str, is_loose: bool) -> Option<semver::Version> {
    if !is_loose {
        return text.parse().ok();
    }
    let text = text.strip_prefix('a').unwrap_or(text);
    let (numbers, suffix) = text.split_at(text.find(['-', '+']).unwrap_or(text.len()));
    match numbers.split('.').map(|number| number.parse().ok()).collect::<Option<Vec<u64>>>()?[..] {
        [major, minor, patch] => format!("{major}.{minor}.{patch}{suffix}").parse().ok(),
        [major, minor] if suffix.is_empty() => Some(semver::Version::new(major, minor, 0)),
        [major] if suffix.is_empty() => Some(semver::Version::new(major, 0, 0)),
        _ => None,
    }
}

fn has_format(format: &str, text: &str) -> Option<bool> {
    let rule = match format.trim_end_matches("Prefix") {
        "dns1123Label" => NameRule::Label(63),
        "dns1123Subdomain" => NameRule::Subdomain(253),
        "dns1035Label" => NameRule::LetterLabel,
        "qualifiedName" => NameRule::LabelKey,
        "labelValue" => NameRule::LabelValue,
        "uri" | "uuid" | "byte" | "date" | "datetime" => return schema_formats::accepts(format, text),
        _ => return None,
    };
    Some(if format.ends_with("Prefix") { rule.accepts_prefix(text) } else { rule.accepts(text) })
}

fn of_added<'a>(name: &'a str, subject: &Added, arguments: &[Argument]) -> CelResult<'a> {
    match (name, subject, arguments) {
        ("isLessThan", _, [Argument::Added(other)]) => flag(compare_added(subject, other)?.is_lt()),
        ("isGreaterThan", _, [Argument::Added(other)]) => flag(compare_added(subject, other)?.is_gt()),
        ("compareTo", _, [Argument::Added(other)]) => int(compare_added(subject, other)? as i64),
        ("duration", Added::Duration(_), []) | ("timestamp", Added::Instant(_), []) => added(subject.clone()),
        (_, Added::Duration(nanos), []) => int(nanos / unit(name).ok_or(UNSUPPORTED)?.0),
        ("int", Added::Instant(nanos), []) => int(nanos.div_euclid(SECOND)),
        // 1970 began on a Thursday.
        ("getDayOfWeek", Added::Instant(nanos), []) => int((nanos.div_euclid(DAY) + 4).rem_euclid(7)),
        ("getFullYear" | "getMonth" | "getDate" | "getDayOfMonth" | "getDayOfYear", Added::Instant(nanos), []) => {
            let instant = jiff::Timestamp::from_nanosecond(*nanos).map_err(|_| UNSUPPORTED)?;
            let date = jiff::tz::Offset::UTC.to_datetime(instant);
            // All but the year and `getDate` count from 0.
            int(match name {
                "getFullYear" => date.year(),
                "getMonth" => i16::from(date.month() - 1),
                "getDate" => i16::from(date.day()),
                "getDayOfMonth" => i16::from(date.day() - 1),
                _ => date.day_of_year() - 1,
            })
        }
        (_, Added::Instant(nanos), []) => {
            unit(name).ok_or(UNSUPPORTED).and_then(|(unit, cycle)| int(nanos.div_euclid(unit).rem_euclid(cycle)))
        }
        (_, Added::Quantity(quantity), _) => of_quantity(name, *quantity, arguments),
        (_, Added::Ip(address), []) => of_address(name, *address),
        (_, Added::Cidr(range), _) => of_range(name, *range, arguments),
        (_, Added::Url(url), []) => of_url(name, &Url::parse_request(url).ok_or(UNSUPPORTED)?),
        ("major", Added::Version(version), []) => int(version.major),
        ("minor", Added::Version(version), []) => int(version.minor),
        ("patch", Added::Version(version), []) => int(version.patch),
        ("validate", Added::Format(format), [Text(subject)]) => {
            let fits = has_format(format, subject).ok_or(UNSUPPORTED)?;
            let complaints = (!fits).then(|| list([text(format_args!("not a valid {format}"))])).transpose()?;
            Ok(CelValue::optional(complaints))
        }
        _ => Err(UNSUPPORTED),
    }
}

/// The nanoseconds in what a function counts, and how many of them the next larger unit has.
fn unit(function: &str) -> Option<(i128, i128)> {
    match function {
        "getHours" => Some((3600 * SECOND, 24)),
        "getMinutes" => Some((60 * SECOND, 60)),
        "getSeconds" => Some((SECOND, 60)),
        "getMilliseconds" => Some((SECOND / 1000, 1000)),
        _ => None,
    }
}

fn of_quantity<'a>(name: &'a str, quantity: Quantity, arguments: &[Argument]) -> CelResult<'a> {
    let nanos = quantity.nanos;
    let whole = i64::try_from(nanos / ONE).ok().filter(|_| quantity.is_integer);
    let plus = |other: Quantity| {
        let is_integer = [quantity, other].iter().all(|part| part.is_integer || part.nanos == 0);
        added(Added::Quantity(Quantity { nanos: nanos.saturating_add(other.nanos), is_integer }))
    };
    match (name, arguments) {
        ("sign", []) => int(nanos.signum()),
        ("isInteger", []) => flag(whole.is_some()),
        ("asInteger", []) => int(whole.ok_or(Stop::Refused(name))?),
        ("asApproximateFloat", []) => Ok(CelValue::Double(nanos as f64 / ONE as f64)),
        (_, [Int(other)]) => {
            let other = Quantity { nanos: i128::from(*other) * ONE, is_integer: true };
            of_quantity(name, quantity, &[Argument::Added(&Added::Quantity(other))])
        }
        ("add", [Argument::Added(Added::Quantity(other))]) => plus(*other),
        ("sub", [Argument::Added(Added::Quantity(other))]) => {
            plus(Quantity { nanos: other.nanos.saturating_neg(), ..*other })
        }
        _ => Err(UNSUPPORTED),
    }
}

fn of_address<'a>(name: &'a str, address: IpAddr) -> CelResult<'a> {
    match name {
        "string" => text(address),
        "family" => int(if address.is_ipv4() { 4 } else { 6 }),
        "isUnspecified" => flag(address.is_unspecified()),
        "isLoopback" => flag(address.is_loopback()),
        "isLinkLocalMulticast" => flag(net::is_link_local_multicast(address)),
        "isLinkLocalUnicast" => flag(net::is_link_local(address)),
        "isGlobalUnicast" => {
            let is_for_many = address.is_multicast() || address == IpAddr::from([255; 4]);
            flag(!(is_for_many || address.is_unspecified() || address.is_loopback() || net::is_link_local(address)))
        }
        _ => Err(UNSUPPORTED),
    }
}

fn of_range<'a>(name: &'a str, range: Cidr, arguments: &[Argument]) -> CelResult<'a> {
    let holds = |inner: Cidr| flag(range.contains(inner.address) && range.prefix <= inner.prefix);
    match (name, arguments) {
        ("string", []) => text(format_args!("{}/{}", range.address, range.prefix)),
        ("ip", []) => added(Added::Ip(range.address)),
        ("masked", []) => added(Added::Cidr(range.masked())),
        ("prefixLength", []) => int(range.prefix),
        ("containsIP", [Text(inner)]) => flag(range.contains(net::strict_ip(inner).ok_or(Stop::Refused(name))?)),
        ("containsIP", [Argument::Added(Added::Ip(inner))]) => flag(range.contains(*inner)),
        ("containsCIDR", [Text(inner)]) => holds(net::strict_cidr(inner).ok_or(Stop::Refused(name))?),
        ("containsCIDR", [Argument::Added(Added::Cidr(inner))]) => holds(*inner),
        _ => Err(UNSUPPORTED),
    }
}

fn of_url<'a>(name: &'a str, url: &Url) -> CelResult<'a> {
    let is_unescaped = |byte: u8| byte.is_ascii_alphanumeric() || b"-._~/%$&+,:;=@".contains(&byte);
    match name {
        "getScheme" => text(url.scheme.to_ascii_lowercase()),
        "getHost" => text(url.host),
        "getHostname" => text(url.name_and_port().0),
        "getPort" => text(url.name_and_port().1),
        "getEscapedPath" if url.path.bytes().all(|byte| is_unescaped(byte) || byte == b' ') => {
            text(url.path.replace(' ', "%20"))
        }
        "getQuery" => {
            let mut values: IndexMap<String, Vec<CelValue>> = IndexMap::new();
            for (key, value) in url::form_urlencoded::parse(url.query.as_bytes()) {
                values.entry(key.into_owned()).or_default().push(CelValue::text(value));
            }
            let entries = values.into_iter().map(|(key, values)| (CelValue::text(key), CelValue::list(values)));
            Ok(CelValue::Map(Rc::new(entries.collect())))
        }
        _ => Err(UNSUPPORTED),
    }
}
