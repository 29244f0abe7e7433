//! The formats of strings in built-in objects, by the names that `constraints.txt` uses.

use std::net::IpAddr;

use super::names::NameRule;
use super::{cel, net, resources, schedule};

pub(crate) struct TextFormat {
    name: &'static str,
    test: FormatTest,
}

enum FormatTest {
    Name(NameRule),
    NameOrEmpty(NameRule),
    /// A name with a syntax of its own, and what to use instead.
    OtherName(fn(&str) -> bool, &'static str),
    /// What the value has to be.
    Value(fn(&str) -> bool, &'static str),
}

pub(crate) enum Mismatch {
    /// With what to use instead.
    Name(String),
    /// With what it has to be.
    Value(&'static str),
}

impl TextFormat {
    pub(crate) fn named(name: &str) -> Option<&'static TextFormat> {
        FORMATS.iter().find(|format| format.name == name)
    }

    pub(crate) fn mismatch(&self, text: &str) -> Option<Mismatch> {
        match self.test {
            FormatTest::NameOrEmpty(_) if text.is_empty() => None,
            FormatTest::Name(rule) | FormatTest::NameOrEmpty(rule) => {
                (!rule.accepts(text)).then(|| Mismatch::Name(rule.describe()))
            }
            FormatTest::OtherName(accepts, advice) => (!accepts(text)).then(|| Mismatch::Name(advice.to_owned())),
            FormatTest::Value(accepts, wanted) => (!accepts(text)).then_some(Mismatch::Value(wanted)),
        }
    }
}

const LABEL: NameRule = NameRule::Label(63);
const SUBDOMAIN: NameRule = NameRule::Subdomain(253);

const fn name(name: &'static str, rule: NameRule) -> TextFormat {
    TextFormat { name, test: FormatTest::Name(rule) }
}

const fn other_name(name: &'static str, accepts: fn(&str) -> bool, advice: &'static str) -> TextFormat {
    TextFormat { name, test: FormatTest::OtherName(accepts, advice) }
}

const fn value(name: &'static str, accepts: fn(&str) -> bool, wanted: &'static str) -> TextFormat {
    TextFormat { name, test: FormatTest::Value(accepts, wanted) }
}

static FORMATS: &[TextFormat] = &[
    name("label", LABEL),
    name("letter-label", NameRule::LetterLabel),
    name("subdomain", SUBDOMAIN),
    name("segment", NameRule::Segment),
    name("qualified-name", NameRule::LabelKey),
    name("annotation-key", NameRule::AnnotationKey),
    name("data-key", NameRule::DataKey),
    name("port-name", NameRule::PortName),
    TextFormat { name: "label-or-empty", test: FormatTest::NameOrEmpty(LABEL) },
    TextFormat { name: "subdomain-or-empty", test: FormatTest::NameOrEmpty(SUBDOMAIN) },
    TextFormat { name: "segment-or-empty", test: FormatTest::NameOrEmpty(NameRule::Segment) },
    other_name("subdomain-prefix", |text| SUBDOMAIN.accepts_prefix(text), "lower-case letters, digits, `-` and `.`"),
    other_name(
        "kind",
        |text| NameRule::LetterLabel.accepts(&text.to_lowercase()),
        "letters and digits, a letter first",
    ),
    other_name("identifier", is_identifier, "letters, digits and `_`, not starting with a digit"),
    other_name("not-system", |text| !text.starts_with("system-"), "a name that does not start with `system-`"),
    other_name("finalizer", is_finalizer, "a name with a domain, such as `example.com/cleanup`"),
    other_name("env-name", is_env_name, "printable ASCII characters other than `=`"),
    other_name("old-env-name", is_old_env_name, "letters, digits, `_`, `-` and `.`, not starting with a digit"),
    other_name("header-name", |text| is_made_of(text, b"-"), "letters, digits and `-`"),
    other_name("sysctl", is_sysctl, "a name such as `net.core.somaxconn`"),
    other_name("driver-name", is_driver_name, "a domain of at most 63 characters"),
    other_name("domain", |text| has_parts(text, 2), "a lower-case domain with a dot, such as `example.com`"),
    other_name("three-part-domain", |text| has_parts(text, 3), "a domain with two dots, such as `check.example.com`"),
    other_name("domain-path", is_domain_path, "a domain and a path, such as `example.com/controller`"),
    other_name("resource", resources::is_known, "a standard resource, or one with a domain: `example.com/gpu`"),
    other_name(
        "quota-resource",
        resources::is_for_quota,
        "a name such as `requests.cpu`, `pods` or `count/jobs.batch`",
    ),
    other_name(
        "container-resource",
        resources::is_for_container,
        "`cpu`, `memory`, `ephemeral-storage`, `hugepages-SIZE`, or a name with a domain such as `example.com/gpu`",
    ),
    value("label-value", |text| NameRule::LabelValue.accepts(text), "a valid label value"),
    value("limit-type", is_limit_type, "`Container`, `Pod` or `PersistentVolumeClaim`"),
    value("trimmed", |text| text.trim() == text, "free of spaces at its ends"),
    value("one-line", |text| !text.trim().is_empty() && !text.trim().contains(['\n', '\r']), "one line of text"),
    value("api-version", is_api_version, "an API version such as `apps/v1`"),
    value("group-version", |text| text.find('/').is_some_and(|slash| slash > 0), "a group and a version: `apps/v1`"),
    value("percent", |text| percent(text).is_some(), "a number without quotes, or a percentage such as `25%`"),
    value("share", |text| percent(text).is_some_and(|it| it <= 100), "a number without quotes, or from `0%` to `100%`"),
    value("indexes", is_index_list, "rising indexes and ranges, such as `1,3-5`"),
    value("schedule", schedule::is_valid, "a schedule of five fields, such as `*/5 * * * *`, or one such as `@daily`"),
    value("without-zone", |text| !text.contains("TZ"), "free of `TZ` and `CRON_TZ`, for which there is `timeZone`"),
    value("time-zone", schedule::is_time_zone, "a time zone such as `Europe/Paris` or `UTC`"),
    value("cel", cel::is_well_formed, "a well-formed CEL expression"),
    value(
        "admission-cel",
        cel::suits_admission,
        "a well-formed CEL expression over `object`, `oldObject`, `request` and the other variables of admission",
    ),
    value("ip", |text| net::lenient_ip(text).is_some(), "an IP address"),
    value("ipv4", |text| net::lenient_ip(text).is_some_and(|ip| ip.to_canonical().is_ipv4()), "an IPv4 address"),
    value("ipv6", |text| net::lenient_ip(text).is_some_and(|ip| ip.is_ipv6()), "an IPv6 address"),
    value("cluster-ip", |text| text == "None" || net::lenient_ip(text).is_some(), "an IP address or `None`"),
    value("routable-ip", is_routable, "an IP address that is not loopback, link-local or unspecified"),
    value("cidr", |text| net::lenient_cidr(text).is_some(), "an address range such as `10.0.0.0/8`"),
    value("padded-cidr", |text| net::lenient_cidr(text.trim()).is_some(), "an address range such as `10.0.0.0/8`"),
    value("dns-name", |text| SUBDOMAIN.accepts(without_dot(text)), "a lower-case host name"),
    value("search-domain", is_search_domain, "a lower-case domain"),
    value("wildcard-host", is_wildcard_host, "a lower-case host name, which may start with `*.`"),
    value(
        "rule-host",
        |text| is_wildcard_host(text) && net::lenient_ip(text).is_none(),
        "a lower-case host name, which may start with `*.`, with no scheme, port or path",
    ),
    value("webhook-url", is_webhook_url, "an `https://` URL with no user, query or fragment"),
    value("webhook-path", is_webhook_path, "a lower-case path that starts with `/`"),
    value("clean-url-path", is_clean_url_path, "a path without `//`, `.` or `..` segments, or `%2f`"),
    value("absolute-path", |text| text.starts_with('/'), "a path that starts with `/`"),
    value("no-backsteps", |text| !has_backstep(text), "a path without `..`"),
    value("inner-path", is_inner_path, "a relative path without `..`"),
    value("file-path", |text| is_inner_path(text) && !text.starts_with(".."), "a relative path without `..`"),
    value("iscsi-name", |text| ["iqn", "eui", "naa"].iter().any(|it| text.starts_with(it)), "an iSCSI name"),
    value("json-path", |text| text.starts_with('.'), "a path that starts with `.`"),
    value("spec-path", |text| text.starts_with(".spec."), "a path under `.spec`"),
    value("status-path", |text| text.starts_with(".status."), "a path under `.status`"),
    value(
        "spec-or-status-path",
        |text| text.is_empty() || text.starts_with(".spec.") || text.starts_with(".status."),
        "a path under `.spec` or `.status`",
    ),
    value(
        "env-field",
        |text| is_pod_field(text, &ENV_FIELDS),
        "a field that a variable can take, such as `metadata.name`, `status.podIP` or `metadata.labels['app']`",
    ),
    value(
        "volume-field",
        |text| is_pod_field(text, &["metadata.labels", "metadata.annotations"]),
        "a field that a volume can take, such as `metadata.name` or `metadata.labels`",
    ),
    value("container-resource-field", is_resource_field, "a request or a limit, such as `limits.cpu`"),
];

const ENV_FIELDS: [&str; 7] = [
    "spec.nodeName",
    "spec.host",
    "spec.serviceAccountName",
    "status.hostIP",
    "status.hostIPs",
    "status.podIP",
    "status.podIPs",
];

/// The number in a text such as `25%`.
pub(crate) fn percent(text: &str) -> Option<u64> {
    text.strip_suffix('%').filter(|digits| digits.bytes().all(|byte| byte.is_ascii_digit()))?.parse().ok()
}

pub(crate) fn is_finalizer(text: &str) -> bool {
    NameRule::LabelKey.accepts(text)
        && (text.contains('/') || ["kubernetes", "orphan", "foregroundDeletion"].contains(&text))
}

fn is_made_of(text: &str, others: &[u8]) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || others.contains(&byte))
}

fn starts_with_digit(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_digit())
}

fn is_identifier(text: &str) -> bool {
    is_made_of(text, b"_") && !starts_with_digit(text)
}

fn is_env_name(text: &str) -> bool {
    text.bytes().all(|byte| matches!(byte, b' '..=b'~') && byte != b'=')
}

fn is_old_env_name(text: &str) -> bool {
    is_made_of(text, b"_-.") && !starts_with_digit(text) && text != "." && !text.starts_with("..")
}

fn is_sysctl(text: &str) -> bool {
    let is_part = |part: &str| NameRule::Label(253).accepts(&part.replace('_', "-"));
    text.len() <= 253 && text.split(['.', '/']).all(is_part)
}

fn is_driver_name(text: &str) -> bool {
    NameRule::Subdomain(63).accepts(&text.to_lowercase())
}

fn has_parts(text: &str, least: usize) -> bool {
    SUBDOMAIN.accepts(text) && text.split('.').count() >= least
}

fn is_domain_path(text: &str) -> bool {
    text.split_once('/').is_some_and(|(host, path)| SUBDOMAIN.accepts(host) && is_made_of(path, b"/-._~%!$&'()*+,;=:"))
}

fn is_limit_type(text: &str) -> bool {
    NameRule::LabelKey.accepts(text)
        && (text.contains('/') || ["Container", "Pod", "PersistentVolumeClaim"].contains(&text))
}

fn is_api_version(text: &str) -> bool {
    text.matches('/').count() <= 1
}

fn is_index_list(text: &str) -> bool {
    let numbers = text.split(',').flat_map(|range| range.splitn(2, '-')).map(|number| number.parse::<u32>().ok());
    text.is_empty() || numbers.collect::<Option<Vec<_>>>().is_some_and(|all| all.is_sorted_by(|a, b| a < b))
}

fn is_routable(text: &str) -> bool {
    let is_local = |ip: IpAddr| net::is_link_local(ip) || net::is_link_local_multicast(ip);
    let ip = net::lenient_ip(text).map(|ip| ip.to_canonical());
    ip.is_some_and(|ip| !ip.is_unspecified() && !ip.is_loopback() && !is_local(ip))
}

fn without_dot(text: &str) -> &str {
    text.strip_suffix('.').unwrap_or(text)
}

fn is_search_domain(text: &str) -> bool {
    let is_part = |part: &str| NameRule::Label(253).accepts(&part.strip_prefix('_').unwrap_or(part).replace('_', "-"));
    text == "." || without_dot(text).split('.').all(is_part)
}

fn is_wildcard_host(text: &str) -> bool {
    text.len() <= 253 && SUBDOMAIN.accepts(text.strip_prefix("*.").unwrap_or(text))
}

fn is_webhook_url(text: &str) -> bool {
    let Some((scheme, rest)) = text.split_once("://") else { return false };
    let host = rest.split(['/', '?', '#']).next().unwrap_or_default();
    scheme.eq_ignore_ascii_case("https")
        && !host.is_empty()
        && !host.contains(['@', ' '])
        && !rest.trim_end_matches(['?', '#']).contains(['?', '#'])
}

fn is_webhook_path(text: &str) -> bool {
    let are_segments = |rest: &str| rest.strip_suffix('/').unwrap_or(rest).split('/').all(|it| SUBDOMAIN.accepts(it));
    matches!(text, "" | "/") || text.strip_prefix('/').is_some_and(are_segments)
}

fn is_clean_url_path(text: &str) -> bool {
    !["//", "/./", "/../", "%2f", "%2F"].iter().any(|part| text.contains(part))
        && !["/..", "/."].iter().any(|end| text.ends_with(end))
}

fn has_backstep(text: &str) -> bool {
    text.split('/').any(|part| part == "..")
}

fn is_inner_path(text: &str) -> bool {
    !text.starts_with('/') && !has_backstep(text)
}

fn is_pod_field(text: &str, others: &[&str]) -> bool {
    match text.strip_suffix("']").and_then(|rest| rest.split_once("['")) {
        Some(("metadata.labels", key)) => NameRule::LabelKey.accepts(key),
        Some(("metadata.annotations", key)) => NameRule::AnnotationKey.accepts(key),
        _ => ["metadata.name", "metadata.namespace", "metadata.uid"].contains(&text) || others.contains(&text),
    }
}

fn is_resource_field(text: &str) -> bool {
    matches!(text.split_once('.'), Some(("limits" | "requests", name)) if resources::is_standard_for_container(name))
}
