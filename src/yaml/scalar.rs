//! The type of an unquoted scalar, and Go's spellings of numbers.

use super::timestamp::Timestamp;

/// The type that a scalar had when it was read or set. Edits can change its text or style and leave this as it was.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tag {
    /// Typed from its text and style only when printed. Collections are untyped too.
    Untyped,
    Str,
    Int,
    Float,
    Bool,
    Null,
    Timestamp,
    Binary,
    /// A tag that YAML does not define, such as `!Ref`.
    Custom,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Resolved {
    Null,
    Bool(bool),
    /// From -2^63 to 2^64-1.
    Int(i128),
    Float(f64),
    Timestamp(Timestamp),
    Str,
}

impl Resolved {
    pub(crate) fn tag(&self) -> Tag {
        match self {
            Resolved::Null => Tag::Null,
            Resolved::Bool(_) => Tag::Bool,
            Resolved::Int(_) => Tag::Int,
            Resolved::Float(_) => Tag::Float,
            Resolved::Timestamp(_) => Tag::Timestamp,
            Resolved::Str => Tag::Str,
        }
    }
}

/// Types a plain scalar of a resource, where `yes` and `no` are strings.
#[inline]
pub(crate) fn resolve(text: &str) -> Resolved {
    match text.as_bytes().first() {
        None => Resolved::Null,
        Some(b'0'..=b'9' | b'+' | b'-' | b'.') => resolve_numeric(text),
        Some(_) if text.len() > 5 => Resolved::Str,
        Some(_) => match text {
            "true" | "True" | "TRUE" => Resolved::Bool(true),
            "false" | "False" | "FALSE" => Resolved::Bool(false),
            "null" | "Null" | "NULL" | "~" => Resolved::Null,
            _ => Resolved::Str,
        },
    }
}

/// Types a plain scalar as YAML 1.1 does. kustomize reads its own files, and prints, by these rules.
#[inline]
pub(crate) fn resolve_v11(text: &str) -> Resolved {
    match text {
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" => Resolved::Bool(true),
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" => Resolved::Bool(false),
        _ => match resolve(text) {
            Resolved::Int(_) if text.starts_with("0o-") || text.starts_with("0o+") => Resolved::Str,
            resolved => resolved,
        },
    }
}

/// Whether kustomize quotes this string when it writes it into a resource.
pub(crate) fn misreads_unquoted(text: &str) -> bool {
    !text.is_empty() && !matches!(resolve_v11(text), Resolved::Str | Resolved::Timestamp(_))
}

#[inline(never)]
fn resolve_numeric(text: &str) -> Resolved {
    // Nearly every number is a plain decimal. Trying that first takes up to a third off a long list of them.
    if let (Ok(decimal), b'1'..=b'9') = (text.parse::<u64>(), text.as_bytes()[0]) {
        return Resolved::Int(decimal.into());
    }
    match text {
        ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => return Resolved::Float(f64::INFINITY),
        "-.inf" | "-.Inf" | "-.INF" => return Resolved::Float(f64::NEG_INFINITY),
        ".nan" | ".NaN" | ".NAN" => return Resolved::Float(f64::NAN),
        _ => {}
    }
    if let Some(timestamp) = Timestamp::parse(text) {
        return Resolved::Timestamp(timestamp);
    }
    if !text.bytes().all(|byte| byte.is_ascii_hexdigit() || b"+-._xXoO".contains(&byte)) {
        return Resolved::Str;
    }
    let stripped;
    let digits = if text.contains('_') {
        let between_digits = |(at, _): (usize, &str)| {
            text[..at].ends_with(|c: char| c.is_ascii_digit())
                && text[at + 1..].starts_with(|c: char| c.is_ascii_digit())
        };
        if text.starts_with('.') && !text.match_indices('_').all(between_digits) {
            return Resolved::Str;
        }
        stripped = text.replace('_', "");
        &stripped
    } else {
        text
    };
    let float = || digits.parse().ok().filter(|float: &f64| float.is_finite()).map(Resolved::Float);
    integer(digits).map(Resolved::Int).or_else(float).unwrap_or(Resolved::Str)
}

fn integer(text: &str) -> Option<i128> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', _, ..] => (8, &unsigned[1..]),
        _ => (10, unsigned),
    };
    if digits.starts_with(['+', '-']) {
        // go-yaml lets the sign follow these two prefixes.
        let sign_may_follow = text.starts_with("0b") || text.starts_with("0o");
        return i64::from_str_radix(digits, radix).ok().filter(|_| sign_may_follow).map(i128::from);
    }
    let magnitude = i128::from(u64::from_str_radix(digits, radix).ok()?);
    match text.as_bytes()[0] {
        b'-' => i64::try_from(-magnitude).ok().map(i128::from),
        b'+' => i64::try_from(magnitude).ok().map(i128::from),
        _ => Some(magnitude),
    }
}

/// A boolean in a flag, a URL or an annotation, as Go reads one.
pub(crate) fn go_bool(text: &str) -> Option<bool> {
    match text {
        "1" | "t" | "T" | "true" | "True" | "TRUE" => Some(true),
        "0" | "f" | "F" | "false" | "False" | "FALSE" => Some(false),
        _ => None,
    }
}

/// Whether YAML 1.1 could read this as a base-60 number, such as `22:22`.
pub(super) fn is_sexagesimal(text: &str) -> bool {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    if !unsigned.starts_with(|c: char| c.is_ascii_digit()) {
        return false;
    }
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
    let Some((first, rest)) = whole.split_once(':') else { return false };
    let is_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit() || byte == b'_');
    let is_sixtieth = |part: &str| matches!(part.as_bytes(), [b'0'..=b'9'] | [b'0'..=b'5', b'0'..=b'9']);
    is_digits(first) && is_digits(fraction) && rest.split(':').all(is_sixtieth)
}

/// Shortest digits, in exponent form outside `10^low..10^high`, with at least `exponent_digits` in the exponent.
fn spell(scientific: &str, decimal: &str, (low, high): (i32, i32), exponent_digits: usize) -> String {
    let (mantissa, exponent) = scientific.split_once('e').unwrap_or((scientific, "0"));
    let exponent: i32 = exponent.parse().unwrap_or(0);
    if (low..high).contains(&exponent) {
        return decimal.to_owned();
    }
    format!("{mantissa}e{}{:0exponent_digits$}", if exponent < 0 { '-' } else { '+' }, exponent.abs())
}

/// A float as go-yaml prints it.
pub(crate) fn yaml_float(float: f64) -> String {
    spell(&format!("{float:e}"), &float.to_string(), (-4, 6), 2)
}

/// A float as kustomize turns it into a key or a string field: at single precision.
pub(crate) fn narrow_float(float: f64) -> String {
    let narrow = float as f32;
    spell(&format!("{narrow:e}"), &narrow.to_string(), (-4, 6), 2)
}

/// A float as Go prints it in JSON.
pub(crate) fn json_float(float: f64) -> String {
    spell(&format!("{float:e}"), &float.to_string(), (-6, 21), 1)
}

/// A float as it reaches the output: JSON drops the point of a whole one, which then reads as an integer if it fits.
pub(crate) fn printed_float(float: f64) -> String {
    match resolve(&json_float(float)) {
        Resolved::Int(integer) => integer.to_string(),
        _ => yaml_float(float),
    }
}
