//! `urlParse` and `urlJoin`.

use percent_encoding::{AsciiSet, utf8_percent_encode};

use crate::go::url::{QUERY, Url, unescape};
use crate::template::Parameter::{Dict, Str};
use crate::template::{Error, Function, Map, Result, Runner, Value, reads};

pub(super) static FUNCTIONS: &[Function] = &[
    reads("urlParse", &[Str], |_, a| parse(a[0].text())?.ok_or_else(|| Error::failed("this is not a URL"))),
    reads("urlJoin", &[Dict], join),
];

// What each part escapes.
const USER: &AsciiSet = &QUERY.remove(b'$').remove(b'&').remove(b'+').remove(b',').remove(b';').remove(b'=');
const PATH: &AsciiSet = &USER.remove(b'/').remove(b':').remove(b'@');
const FRAGMENT: &AsciiSet = &PATH.remove(b'?').remove(b'!').remove(b'(').remove(b')').remove(b'*');

fn is_host_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || "-_.~!$&'()*+,;=:[]<>\"".contains(c)
}

/// A user and a password, escaped afresh.
fn credentials(text: &str) -> Option<String> {
    text.chars().all(|c| c.is_ascii_alphanumeric() || "-._:~!$&'()*+,;=%@".contains(c)).then_some(())?;
    let parts =
        text.splitn(2, ':').map(|part| Some(percent_encoding::percent_encode(&unescape(part)?, USER).to_string()));
    Some(parts.collect::<Option<Vec<_>>>()?.join(":"))
}

fn parse(text: &str) -> Result<Option<Value>> {
    let Url { scheme, opaque, user, host, path, query, fragment } = Url::split(text);
    let is_address =
        |inner: &str| inner.parse::<std::net::Ipv6Addr>().is_ok_and(|address| address.to_ipv4_mapped().is_none());
    let (hostname, port) = match host.strip_prefix('[').and_then(|host| host.split_once(']')) {
        Some((address, port)) if is_address(address) => (address, port),
        // Go's releases differ on these.
        _ if host.contains(['%', '[', ']']) || host.matches(':').count() > 1 => {
            return Err(Error::unsupported("`urlParse` of an unusual host"));
        }
        _ => host.split_at(host.find(':').unwrap_or(host.len())),
    };
    let before_fragment = &text[..text.len() - fragment.len()];
    let is_valid = !before_fragment.contains(|c: char| c.is_ascii_control())
        && !path.split('/').next().is_some_and(|first| first.contains(':'))
        && (port.is_empty()
            || port.strip_prefix(':').is_some_and(|digits| digits.bytes().all(|byte| byte.is_ascii_digit())))
        && host.chars().all(|c| is_host_character(c) || !c.is_ascii());
    let (true, Some(path), Some(fragment), Some(user)) =
        (is_valid, unescape(path), unescape(fragment), credentials(user))
    else {
        return Ok(None);
    };
    let parts: [(&str, Value); 8] = [
        ("scheme", scheme.to_ascii_lowercase().into()),
        ("host", host.into()),
        ("hostname", hostname.into()),
        ("path", Value::from_bytes(path)),
        ("query", query.into()),
        ("opaque", opaque.into()),
        ("fragment", Value::from_bytes(fragment)),
        ("userinfo", user.into()),
    ];
    Ok(Some(Map::from_iter(parts).into()))
}

fn join(_: &mut Runner, arguments: &[Value]) -> Result<Value> {
    let part = |name: &str| match arguments[0].as_map().and_then(|parts| parts.get(name)) {
        None => Ok(String::new()),
        Some(value) if value.ty().kind == "string" => value.as_str().map(str::to_owned).ok_or_else(|| value.not_text()),
        Some(_) => Err(Error::failed(format_args!("`{name}` of a URL has to be a string"))),
    };
    let [scheme, host, path, query, opaque, fragment, user] =
        ["scheme", "host", "path", "query", "opaque", "fragment", "userinfo"].map(part);
    let (scheme, host, path, user, opaque) = (scheme?, host?, path?, user?, opaque?);
    let user = credentials(&user).ok_or_else(|| Error::unsupported("`urlJoin` of an unusual `userinfo`"))?;
    let mut out = if scheme.is_empty() { String::new() } else { format!("{scheme}:") };
    if opaque.is_empty() {
        if !host.is_empty() || !user.is_empty() || (!scheme.is_empty() && !path.is_empty()) {
            out.extend(["//", &user, if user.is_empty() { "" } else { "@" }]);
        }
        for piece in host.split_inclusive(|_| true) {
            let is_plain = piece.starts_with(is_host_character);
            out.push_str(&if is_plain { piece.to_owned() } else { utf8_percent_encode(piece, QUERY).to_string() });
        }
        if !host.is_empty() && !path.is_empty() && !path.starts_with('/') {
            out.push('/');
        }
        // Otherwise what stands before the colon would read as a scheme.
        if out.is_empty() && path.split('/').next().is_some_and(|first| first.contains(':')) {
            out.push_str("./");
        }
        out.extend(utf8_percent_encode(&path, if path == "*" { FRAGMENT } else { PATH }));
    }
    out.push_str(&opaque);
    for (mark, text) in [("?", query?), ("#", utf8_percent_encode(&fragment?, FRAGMENT).to_string())] {
        if !text.is_empty() {
            out.extend([mark, &text]);
        }
    }
    Ok(out.into())
}
