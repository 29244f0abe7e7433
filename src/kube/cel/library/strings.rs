//! The functions on text. Positions count characters, and not bytes.

use super::Argument::{self, Int, Text};
use super::{UNSUPPORTED_PATTERN, charge_for_search, flag, int, list, text};
use crate::go::pattern;
use crate::kube::base64;
use crate::kube::cel::budget::StepBudget;
use crate::kube::cel::values::{CelResult, CelValue, Stop, UNSUPPORTED};

/// `None` if this is no function of text alone.
pub(super) fn call<'a>(
    name: &'a str,
    subject: &str,
    arguments: &[Argument],
    budget: &mut StepBudget,
) -> Option<CelResult<'a>> {
    let refused = Stop::Refused(name);
    let most = |count: i64| usize::try_from(count).unwrap_or(usize::MAX);
    Some(match (name, arguments) {
        ("startsWith", [Text(start)]) => flag(subject.starts_with(start)),
        ("endsWith", [Text(end)]) => flag(subject.ends_with(end)),
        ("contains", [Text(part)]) => flag(subject.contains(part)),
        ("string", []) => text(subject),
        ("lowerAscii", []) => text(subject.to_ascii_lowercase()),
        ("upperAscii", []) => text(subject.to_ascii_uppercase()),
        ("trim", []) => text(subject.trim()),
        ("reverse", []) => text(String::from_iter(subject.chars().rev())),
        ("int", []) => subject.parse().map(CelValue::Int).map_err(|_| refused),
        ("uint", []) => subject.parse().map(CelValue::Uint).map_err(|_| refused),
        ("double", []) => subject.parse().map(CelValue::Double).map_err(|_| refused),
        ("bool", []) => match subject {
            "1" | "t" | "T" | "true" | "TRUE" | "True" => flag(true),
            "0" | "f" | "F" | "false" | "FALSE" | "False" => flag(false),
            _ => Err(refused),
        },
        ("bytes", []) => Ok(CelValue::Bytes(subject.as_bytes().into())),
        ("base64.decode", []) => base64::decode(subject).map(|bytes| CelValue::Bytes(bytes.into())).ok_or(UNSUPPORTED),
        ("strings.quote", []) if !subject.contains(char::is_control) => {
            text(format_args!("\"{}\"", subject.replace('\\', r"\\").replace('"', "\\\"")))
        }
        ("charAt", &[Int(index)]) => match offset(subject, index) {
            Some(start) => text(String::from_iter(subject[start..].chars().next())),
            None => Err(refused),
        },
        ("substring", &[Int(start)]) => offset(subject, start).ok_or(refused).and_then(|start| text(&subject[start..])),
        ("substring", &[Int(start), Int(end)]) => {
            let range = offset(subject, start).zip(offset(subject, end));
            range.and_then(|(start, end)| subject.get(start..end)).ok_or(refused).and_then(text)
        }
        ("indexOf", [Text(part)]) => position(subject, subject.find(part)),
        ("lastIndexOf", [Text(part)]) => position(subject, subject.rfind(part)),
        ("indexOf", &[Text(part), Int(from)]) => match offset(subject, from) {
            Some(start) => position(subject, subject[start..].find(part).map(|found| start + found)),
            None => Err(UNSUPPORTED),
        },
        ("split", [Text(separator)]) => split(subject, separator, usize::MAX, budget),
        ("split", &[Text(separator), Int(count)]) => split(subject, separator, most(count), budget),
        ("replace", [Text(old), Text(new)]) => replace(subject, old, new, usize::MAX, budget),
        ("replace", &[Text(old), Text(new), Int(count)]) => replace(subject, old, new, most(count), budget),
        ("matches" | "find" | "findAll", [Text(pattern)]) => search(name, subject, pattern, usize::MAX, budget),
        ("findAll", &[Text(pattern), Int(count)]) => search(name, subject, pattern, most(count), budget),
        _ => return None,
    })
}

/// The byte at which a character starts. The end of the text counts as one.
fn offset(subject: &str, index: i64) -> Option<usize> {
    subject.char_indices().map(|(offset, _)| offset).chain([subject.len()]).nth(index.try_into().ok()?)
}

fn position<'a>(subject: &str, offset: Option<usize>) -> CelResult<'a> {
    offset.map_or_else(|| int(-1), |offset| int(subject[..offset].chars().count()))
}

fn split<'a>(subject: &str, separator: &str, most: usize, budget: &mut StepBudget) -> CelResult<'a> {
    budget.charge(subject.matches(separator).count())?;
    match (separator, most) {
        ("", usize::MAX) => list(subject.chars().map(text)),
        ("", _) => Err(UNSUPPORTED),
        _ => list(subject.splitn(most, separator).map(|part| Ok(CelValue::text(part)))),
    }
}

fn replace<'a>(subject: &str, old: &str, new: &str, most: usize, budget: &mut StepBudget) -> CelResult<'a> {
    budget.charge_bytes(subject.matches(old).count().saturating_mul(new.len()))?;
    text(subject.replacen(old, new, most))
}

fn search<'a>(name: &str, subject: &str, pattern: &str, most: usize, budget: &mut StepBudget) -> CelResult<'a> {
    budget.charge_for_compiling(pattern)?;
    charge_for_search(subject, pattern, budget)?;
    let regex = pattern::compile(pattern).map_err(|_| UNSUPPORTED_PATTERN)?;
    match name {
        "matches" => flag(regex.is_match(subject)),
        "find" => text(regex.find(subject).map_or("", |found| found.as_str())),
        _ => {
            list(regex.find_iter(subject).take(most).map(|found| budget.charge(1).and_then(|()| text(found.as_str()))))
        }
    }
}

/// The verbs `%s` and `%d`, which is what messages use.
pub(super) fn format<'a>(pattern: &str, values: &CelValue<'a>, budget: &mut StepBudget) -> CelResult<'a> {
    let mut formatted = String::new();
    let mut used = 0;
    let mut characters = pattern.chars();
    while let Some(character) = characters.next() {
        if character != '%' {
            formatted.push(character);
            continue;
        }
        let verb = characters.next();
        if verb == Some('%') {
            formatted.push('%');
            continue;
        }
        let value = values.item(used)?;
        used += 1;
        let piece = match (verb, &value) {
            (Some('s' | 'd'), CelValue::Int(number)) => number.to_string(),
            (Some('s' | 'd'), CelValue::Uint(number)) => number.to_string(),
            (Some('s'), CelValue::Bool(flag)) => flag.to_string(),
            (Some('s'), _) => value.as_text().ok_or(UNSUPPORTED)?.to_owned(),
            _ => return Err(UNSUPPORTED),
        };
        budget.charge_bytes(piece.len())?;
        formatted.push_str(&piece);
    }
    text(formatted)
}
