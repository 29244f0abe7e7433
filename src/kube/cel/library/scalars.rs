//! Kubernetes' functions on text, and on what is read from it: times, quantities, addresses, URLs and versions.

use std::collections::HashMap;
use std::net::IpAddr;

use cel::common::traits::Comparer;
use cel::common::types::{CelDouble, CelMap, CelMapKey, CelOptional};

use super::Argument::{self, Bool, Int, Text};
use super::{CelResult, flag, int, list, refused, text};
use crate::go::pattern;
use crate::go::url::Url;
use crate::kube::cel::budget::{charge, doubt};
use crate::kube::cel::values::{Added, Quantity, unsupported};
use crate::kube::names::NameRule;
use crate::kube::net::{self, Cidr};
use crate::kube::quantity::{self, ONE};
use crate::kube::schema_formats;
use crate::kube::time::{self, DAY, SECOND};

fn added<'v>(value: Added) -> CelResult<'v> {
    Ok(Box::new(value))
}

pub(super) fn call<'v>(name: &str, arguments: &[Argument]) -> CelResult<'v> {
    match arguments {
        [] => added(Added::Format(name.strip_prefix("format.").ok_or_else(unsupported)?.to_owned())),
        [Text(subject), rest @ ..] => of_text(name, subject, rest),
        [Argument::Added(subject), rest @ ..] => of_added(name, subject, rest),
        _ => Err(unsupported()),
    }
}

fn of_text<'v>(name: &str, subject: &str, arguments: &[Argument]) -> CelResult<'v> {
    let regex = |text| pattern::compile(text).map_err(|_| doubt("its regular expression is not supported"));
    let most = |count: i64| usize::try_from(count).unwrap_or(usize::MAX);
    let read = |value: Option<Added>| value.ok_or_else(|| refused(name)).and_then(added);
    match (name, arguments) {
        ("matches", [Text(expression)]) => flag(regex(expression)?.is_match(subject)),
        ("find", [Text(expression)]) => text(regex(expression)?.find(subject).map_or("", |found| found.as_str())),
        ("findAll", [Text(expression)]) => of_text(name, subject, &[Text(expression), Int(-1)]),
        ("findAll", [Text(expression), Int(count)]) => {
            list(regex(expression)?.find_iter(subject).take(most(*count)).map(|found| text(found.as_str())))
        }
        ("replace", [Text(old), Text(new)]) => of_text(name, subject, &[Text(old), Text(new), Int(-1)]),
        ("replace", [Text(old), Text(new), Int(count)]) => {
            charge(subject.matches(old).count() * new.len() / 8)?;
            text(subject.replacen(old, new, most(*count)))
        }
        ("duration", []) => read(time::duration(subject).map(Added::Duration)),
        ("timestamp", []) => read(time::instant(subject).map(Added::Instant)),
        ("isQuantity", []) => flag(quantity::is_valid(subject) && subject.trim() == subject),
        ("quantity", []) if !quantity::is_valid(subject) || subject.trim() != subject => Err(refused(name)),
        ("quantity", []) => {
            let nanos = quantity::nanos(subject).ok_or_else(unsupported)?;
            added(Added::Quantity(Quantity { nanos, is_integer: quantity::is_written_as_integer(subject) }))
        }
        ("isIP", []) => flag(net::strict_ip(subject).is_some()),
        ("ip", []) => read(net::strict_ip(subject).map(Added::Ip)),
        ("ip.isCanonical", []) => flag(net::strict_ip(subject).ok_or_else(|| refused(name))?.to_string() == subject),
        ("isCIDR", []) => flag(net::strict_cidr(subject).is_some()),
        ("cidr", []) => read(net::strict_cidr(subject).map(Added::Cidr)),
        ("isURL", []) => flag(Url::parse_request(subject).is_some()),
        ("url", []) => read(Url::parse_request(subject).map(|_| Added::Url(subject.to_owned()))),
        ("isSemver" | "semver", []) => of_text(name, subject, &[Bool(false)]),
        ("isSemver", [Bool(is_loose)]) => flag(version(subject, *is_loose).is_some()),
        ("semver", [Bool(is_loose)]) => read(version(subject, *is_loose).map(Added::Version)),
        ("format.named", []) => {
            let format = has_format(subject, "").map(|_| added(Added::Format(subject.to_owned()))).transpose()?;
            Ok(Box::new(CelOptional::from(format)))
        }
        _ => Err(unsupported()),
    }
}

/// A loose one may start with `v`, have leading zeros, and leave out its last numbers.
fn version(text: &str, is_loose: bool) -> Option<semver::Version> {
    if !is_loose {
        return text.parse().ok();
    }
    let text = text.strip_prefix('v').unwrap_or(text);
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

fn of_added<'v>(name: &str, subject: &Added, arguments: &[Argument]) -> CelResult<'v> {
    match (name, subject, arguments) {
        ("isLessThan", _, [Argument::Added(other)]) => flag(subject.compare(*other)?.is_lt()),
        ("isGreaterThan", _, [Argument::Added(other)]) => flag(subject.compare(*other)?.is_gt()),
        ("compareTo", _, [Argument::Added(other)]) => int(subject.compare(*other)? as i64),
        ("duration", Added::Duration(_), []) | ("timestamp", Added::Instant(_), []) => added(subject.clone()),
        (_, Added::Duration(nanos), []) => int(nanos / unit(name).ok_or_else(unsupported)?.0),
        ("int", Added::Instant(nanos), []) => int(nanos.div_euclid(SECOND)),
        // 1970 began on a Thursday.
        ("getDayOfWeek", Added::Instant(nanos), []) => int((nanos.div_euclid(DAY) + 4).rem_euclid(7)),
        ("getFullYear" | "getMonth" | "getDate" | "getDayOfMonth" | "getDayOfYear", Added::Instant(nanos), []) => {
            let instant = jiff::Timestamp::from_nanosecond(*nanos).map_err(|_| unsupported())?;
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
            unit(name).ok_or_else(unsupported).and_then(|(unit, cycle)| int(nanos.div_euclid(unit).rem_euclid(cycle)))
        }
        (_, Added::Quantity(quantity), _) => of_quantity(name, *quantity, arguments),
        (_, Added::Ip(address), []) => of_address(name, *address),
        (_, Added::Cidr(range), _) => of_range(name, *range, arguments),
        (_, Added::Url(url), []) => of_url(name, &Url::parse_request(url).ok_or_else(unsupported)?),
        ("major", Added::Version(version), []) => int(version.major),
        ("minor", Added::Version(version), []) => int(version.minor),
        ("patch", Added::Version(version), []) => int(version.patch),
        ("validate", Added::Format(format), [Text(subject)]) => {
            let fits = has_format(format, subject).ok_or_else(unsupported)?;
            let complaints = (!fits).then(|| list([text(format_args!("not a valid {format}"))])).transpose()?;
            Ok(Box::new(CelOptional::from(complaints)))
        }
        _ => Err(unsupported()),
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

fn of_quantity<'v>(name: &str, quantity: Quantity, arguments: &[Argument]) -> CelResult<'v> {
    let nanos = quantity.nanos;
    let whole = i64::try_from(nanos / ONE).ok().filter(|_| quantity.is_integer);
    let plus = |other: Quantity| {
        let is_integer = [quantity, other].iter().all(|part| part.is_integer || part.nanos == 0);
        added(Added::Quantity(Quantity { nanos: nanos.saturating_add(other.nanos), is_integer }))
    };
    match (name, arguments) {
        ("sign", []) => int(nanos.signum()),
        ("isInteger", []) => flag(whole.is_some()),
        ("asInteger", []) => int(whole.ok_or_else(|| refused(name))?),
        ("asApproximateFloat", []) => Ok(Box::new(CelDouble::from(nanos as f64 / ONE as f64))),
        (_, [Int(other)]) => {
            let other = Quantity { nanos: i128::from(*other) * ONE, is_integer: true };
            of_quantity(name, quantity, &[Argument::Added(&Added::Quantity(other))])
        }
        ("add", [Argument::Added(Added::Quantity(other))]) => plus(*other),
        ("sub", [Argument::Added(Added::Quantity(other))]) => {
            plus(Quantity { nanos: other.nanos.saturating_neg(), ..*other })
        }
        _ => Err(unsupported()),
    }
}

fn of_address<'v>(name: &str, address: IpAddr) -> CelResult<'v> {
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
        _ => Err(unsupported()),
    }
}

fn of_range<'v>(name: &str, range: Cidr, arguments: &[Argument]) -> CelResult<'v> {
    let holds = |inner: Cidr| flag(range.contains(inner.address) && range.prefix <= inner.prefix);
    match (name, arguments) {
        ("string", []) => text(format_args!("{}/{}", range.address, range.prefix)),
        ("ip", []) => added(Added::Ip(range.address)),
        ("masked", []) => added(Added::Cidr(range.masked())),
        ("prefixLength", []) => int(range.prefix),
        ("containsIP", [Text(inner)]) => flag(range.contains(net::strict_ip(inner).ok_or_else(|| refused(name))?)),
        ("containsIP", [Argument::Added(Added::Ip(inner))]) => flag(range.contains(*inner)),
        ("containsCIDR", [Text(inner)]) => holds(net::strict_cidr(inner).ok_or_else(|| refused(name))?),
        ("containsCIDR", [Argument::Added(Added::Cidr(inner))]) => holds(*inner),
        _ => Err(unsupported()),
    }
}

fn of_url<'v>(name: &str, url: &Url) -> CelResult<'v> {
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
            let mut values: HashMap<String, Vec<CelResult>> = HashMap::new();
            for (key, value) in url::form_urlencoded::parse(url.query.as_bytes()) {
                values.entry(key.into_owned()).or_default().push(text(value));
            }
            let entries = values.into_iter().map(|(key, values)| Ok((CelMapKey::from(key), list(values)?)));
            Ok(Box::new(CelMap::from(entries.collect::<Result<HashMap<_, _>, cel::ExecutionError>>()?)))
        }
        _ => Err(unsupported()),
    }
}
