//! sprig's functions on strings. Go counts bytes, so a cut may fall inside a character.

use memchr::memchr_iter;

use crate::template::Parameter::{Any, Int, Many, Octets, Str};
use crate::template::budget::check_length;
use crate::template::value::go;
use crate::template::{Budget, Data, Error, Function, List, Map, Result, Runner, Value, converts, format, reads};

pub(super) static FUNCTIONS: &[Function] = &[
    converts("toString", &[Any], |run, a| to_string(&a[0], run.budget)),
    reads("toStrings", &[Any], |run, a| match &a[0].data {
        Data::List(list) if *list.ty == go::STRINGS => Ok(a[0].clone()),
        _ => Ok(List::typed(&go::STRINGS, to_strings(&a[0], run.budget)?).into()),
    }),
    converts("quote", &[Many(&Any)], |run, a| spaced(a, |value| Ok(format::quote(&to_text(value, run.budget)?)))),
    converts("squote", &[Many(&Any)], |run, a| {
        spaced(a, |value| Ok(format!("'{}'", format::plain(value, run.budget)?)))
    }),
    converts("cat", &[Many(&Any)], |run, a| spaced(a, |value| Ok(format::plain(value, run.budget)?.into_owned()))),
    converts("join", &[Str, Any], |run, a| {
        let items = to_strings(&a[1], run.budget)?;
        check_length(items.iter().map(|item| item.bytes().len() + a[0].text().len()).sum())?;
        let texts: Result<Vec<_>> = items.iter().map(|item| item.as_bytes().ok_or_else(|| item.not_text())).collect();
        Ok(Value::from_bytes(texts?.join(a[0].bytes())))
    }),
    converts("indent", &[Int, Str], |_, a| indent(a, false)),
    converts("nindent", &[Int, Str], |_, a| indent(a, true)),
    converts("trim", &[Str], |_, a| Ok(a[0].narrowed(a[0].text().trim()))),
    converts("trimAll", &[Str, Str], |_, a| Ok(a[1].narrowed(a[1].text().trim_matches(|c| a[0].text().contains(c))))),
    converts("trimPrefix", &[Str, Str], |_, a| {
        Ok(a[1].narrowed(a[1].text().strip_prefix(a[0].text()).unwrap_or(a[1].text())))
    }),
    converts("trimSuffix", &[Str, Str], |_, a| {
        Ok(a[1].narrowed(a[1].text().strip_suffix(a[0].text()).unwrap_or(a[1].text())))
    }),
    converts("trunc", &[Int, Octets], |_, a| {
        let (count, length) = (a[0].integer(), a[1].bytes().len() as i64);
        if count < 0 { cut(&a[1], (length + count).max(0), length) } else { cut(&a[1], 0, count.min(length)) }
    }),
    converts("substr", &[Int, Int, Octets], |_, a| {
        let (start, end, length) = (a[0].integer(), a[1].integer(), a[2].bytes().len() as i64);
        cut(&a[2], start.max(0), if start >= 0 && !(0..=length).contains(&end) { length } else { end })
    }),
    converts("replace", &[Str, Str, Str], |_, a| {
        let (old, new, text) = (a[0].text(), a[1].text(), a[2].text());
        check_length(text.matches(old).count().saturating_mul(new.len()))?;
        let replaced = text.replace(old, new);
        Ok(if old.contains('\n') || new.contains('\n') { replaced.into() } else { a[2].reshaped(replaced, 0) })
    }),
    reads("repeat", &[Int, Str], |_, a| {
        check_length(count(&a[0])?.saturating_mul(a[1].text().len()))?;
        Ok(a[1].text().repeat(count(&a[0])?).into())
    }),
    reads("contains", &[Str, Str], |_, a| Ok(a[1].text().contains(a[0].text()).into())),
    reads("hasPrefix", &[Octets, Octets], |_, a| Ok(a[1].bytes().starts_with(a[0].bytes()).into())),
    reads("hasSuffix", &[Octets, Octets], |_, a| Ok(a[1].bytes().ends_with(a[0].bytes()).into())),
    reads("plural", &[Str, Str, Int], |_, a| Ok(a[usize::from(a[2].integer() != 1)].clone())),
    reads("splitList", &[Str, Str], |run, a| Ok(Value::strings(split(run, a[0].text(), -1, a[1].text())?))),
    reads("split", &[Str, Str], |run, a| Ok(numbered(split(run, a[0].text(), -1, a[1].text())?))),
    reads("splitn", &[Str, Int, Str], |run, a| Ok(numbered(split(run, a[0].text(), a[1].integer(), a[2].text())?))),
];

pub(super) fn to_string(value: &Value, budget: &Budget) -> Result<Value> {
    Ok(match &value.data {
        Data::Text(_) | Data::Binary(_) | Data::Unknown(_) => value.clone(),
        Data::Bytes(bytes) => Value::from_bytes(bytes.to_vec()),
        _ => format::plain(value, budget)?.into_owned().into(),
    })
}

pub(super) fn to_text<'a>(value: &'a Value, budget: &Budget) -> Result<std::borrow::Cow<'a, str>> {
    match &value.data {
        Data::Bytes(bytes) => str::from_utf8(bytes).map(Into::into).map_err(|_| value.not_text()),
        _ => format::plain(value, budget),
    }
}

/// A list's items as strings, without the nils. Anything else stands for a list of itself.
pub(super) fn to_strings(value: &Value, budget: &Budget) -> Result<Vec<Value>> {
    let items = value.as_items().unwrap_or(std::slice::from_ref(value).into());
    let paid_for = |item: &Value| {
        let string = to_string(item, budget)?;
        budget.text(string.bytes().len()).map(|()| string)
    };
    items.iter().filter(|item| !item.is_nil()).map(paid_for).collect()
}

fn spaced(values: &[Value], spell: impl Fn(&Value) -> Result<String>) -> Result<Value> {
    let mut given = values.iter().filter(|value| !value.is_nil());
    let mut out = given.next().map(&spell).transpose()?.unwrap_or_default();
    for value in given {
        check_length(out.len())?;
        out.extend([" ", &spell(value)?]);
    }
    Ok(out.into())
}

fn count(value: &Value) -> Result<usize> {
    usize::try_from(value.integer()).map_err(|_| Error::failed("a count cannot be negative"))
}

fn indent(arguments: &[Value], starts_line: bool) -> Result<Value> {
    let (width, text) = (count(&arguments[0])?, arguments[1].text());
    let length = width.saturating_mul(1 + memchr_iter(b'\n', text.as_bytes()).count()).saturating_add(text.len());
    check_length(length)?;
    let (mut out, padding) = (String::with_capacity(length + 1), " ".repeat(width));
    out.extend(starts_line.then_some('\n'));
    let mut start = 0;
    for end in memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1).chain([text.len()]) {
        out.push_str(&padding);
        out.push_str(&text[start..end]);
        start = end;
    }
    Ok(arguments[1].reshaped(out, starts_line.into()))
}

fn cut(string: &Value, start: i64, end: i64) -> Result<Value> {
    let range = usize::try_from(start).unwrap_or(usize::MAX)..usize::try_from(end).unwrap_or(usize::MAX);
    if let Some(part) = string.as_str().and_then(|text| text.get(range.clone())) {
        return Ok(string.narrowed(part));
    }
    let part = string.bytes().get(range).ok_or_else(|| Error::failed("these bounds lie outside the string"))?;
    Ok(Value::from_bytes(part.to_vec()))
}

/// At most `most` pieces, unless that is negative. An empty separator stands between all characters.
fn split<'a>(run: &Runner, separator: &str, most: i64, text: &'a str) -> Result<Vec<&'a str>> {
    let most = usize::try_from(most).unwrap_or(usize::MAX);
    run.budget.items(2 * text.matches(separator).take(most).count())?;
    if !separator.is_empty() {
        return Ok(text.splitn(most, separator).collect());
    }
    let starts: Vec<usize> = text.char_indices().map(|(at, _)| at).take(most).chain([text.len()]).collect();
    Ok(starts.windows(2).map(|piece| &text[piece[0]..piece[1]]).collect())
}

fn numbered(pieces: Vec<&str>) -> Value {
    let entries =
        pieces.into_iter().enumerate().map(|(index, piece)| (smol_str::format_smolstr!("_{index}"), piece.into()));
    Map::typed(&go::STRING_MAP, entries).into()
}
