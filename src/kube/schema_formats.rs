//! The values of `format` that the API server checks in a custom resource.

use std::net::Ipv6Addr;

use super::names::NameRule;
use super::{base64, net, time};
use crate::go::pattern;
use crate::go::url::Url;

const HEX: &str = "[0-9a-fA-F]";

/// `None` for a format that the server ignores, or that is too loosely defined to refuse a value by.
pub(crate) fn accepts(format: &str, text: &str) -> Option<bool> {
    let matches = |expression: &str| pattern::compile(expression).is_ok_and(|regex| regex.is_match(text));
    let is_uuid = |version: &str, variant: &str| {
        matches(&format!("^{HEX}{{8}}-?{HEX}{{4}}-?{version}{HEX}{{3}}-?{variant}{HEX}{{3}}-?{HEX}{{12}}$"))
    };
    Some(match format.replace('-', "").as_str() {
        "byte" => base64::decode(text).is_some(),
        "date" => time::date(text).is_some(),
        "datetime" => time::instant(&text.to_ascii_uppercase()).is_some(),
        "duration" => time::duration(text).is_some() || matches(WORDY_DURATION),
        "uri" => Url::parse_request(text).is_some(),
        "email" => matches(r"[^\s@]@[^\s@]"),
        "hostname" => is_host_name(text),
        "ipv4" => text.contains('.') && net::lenient_ip(text).is_some(),
        "ipv6" => text.parse::<Ipv6Addr>().is_ok(),
        "cidr" => net::lenient_cidr(text).is_some(),
        "mac" => matches(&format!(r"^({HEX}{{2}}([:-]{HEX}{{2}}){{5,19}}|{HEX}{{4}}(\.{HEX}{{4}}){{2,9}})$")),
        "uuid" => is_uuid(HEX, HEX),
        "uuid3" => is_uuid("3", HEX),
        "uuid4" => is_uuid("4", "[89abAB]"),
        "uuid5" => is_uuid("5", "[89abAB]"),
        "bsonobjectid" => matches(&format!("^{HEX}{{24}}$")),
        "hexcolor" => matches(&format!("^#?({HEX}{{3}}){{1,2}}$")),
        "rgbcolor" => matches(r"^rgb\(\s*\d{1,3}\s*(,\s*\d{1,3}\s*){2}\)$"),
        "ssn" => matches(r"^\d{3}[- ]?\d{2}[- ]?\d{4}$"),
        "k8sshortname" => NameRule::Label(63).accepts(text),
        "k8slongname" => NameRule::Subdomain(253).accepts(text),
        _ => return None,
    })
}

/// Such as `3d` or `22 minutes`, anywhere in the text.
const WORDY_DURATION: &str =
    r"(?i)\d\s*((ns|us|µs|ms|s|m|h|hr|d|w|wk)([^a-zµ]|$)|nano|micro|milli|sec|min|hour|day|week)";

fn is_host_name(text: &str) -> bool {
    let is_top_level = |(_, last): (&str, &str)| last.chars().count() >= 2 && last.chars().all(char::is_alphabetic);
    text.len() <= 255 && text.split('.').all(is_host_label) && text.rsplit_once('.').is_none_or(is_top_level)
}

fn is_host_label(label: &str) -> bool {
    (1..=63).contains(&label.len())
        && !label.starts_with('-')
        && label.chars().all(|c| !c.is_ascii() || c.is_ascii_alphanumeric() || "-$+<=>^`|~".contains(c))
}
