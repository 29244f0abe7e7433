//! Go's printing of values: `%v`, and the `print` functions.

mod number;
mod printf;
mod quote;
mod verb;

use std::borrow::Cow;

pub(super) use printf::printf;
pub(super) use quote::quote;

use super::budget::check_length;
use super::value::go;
use super::{Budget, Data, Error, Result, Value};
use verb::Verb;

/// What an action prints.
#[inline]
pub(super) fn printed<'a>(value: &'a Value, budget: &Budget) -> Result<Cow<'a, str>> {
    match &value.data {
        Data::Text(text) => Ok(Cow::Borrowed(text)),
        Data::Absent | Data::Nil => Ok("<no value>".into()),
        Data::Record(record) => match record.ty.copied.and(record.printed_field()) {
            // Such a field has a `String` method, which gives one of its own fields.
            Some(first) => plain(&first.value, budget),
            None => Ok(plain(value, budget)?.trim_start_matches('&').to_owned().into()),
        },
        _ => plain(value, budget),
    }
}

/// `%v`.
pub(crate) fn plain<'a>(value: &'a Value, budget: &Budget) -> Result<Cow<'a, str>> {
    if let Some(text) = value.as_str() {
        return Ok(Cow::Borrowed(text));
    }
    let mut out = String::new();
    write(&mut out, value, &Verb::PLAIN, true, budget)?;
    Ok(out.into())
}

/// `print`, which puts a space between two values that are not strings, or `println`, which always does.
pub(super) fn print(values: &[Value], is_line: bool, budget: &Budget) -> Result<String> {
    let mut out = String::new();
    for (index, value) in values.iter().enumerate() {
        if index > 0 && (is_line || values[index - 1..=index].iter().all(|value| *value.ty() != go::STRING)) {
            out.push(' ');
        }
        write(&mut out, value, &Verb::PLAIN, true, budget)?;
    }
    out.extend(is_line.then_some('\n'));
    Ok(out)
}

/// Writes a value. In a collection, the verb applies to each member.
fn write(out: &mut String, value: &Value, verb: &Verb, is_outermost: bool, budget: &Budget) -> Result<()> {
    check_length(out.len())?;
    if verb.is_alternate && verb.letter == 'v' && matches!(value.ty().kind, "map" | "slice" | "struct" | "ptr") {
        return Err(Error::unsupported("`%#v` of a map, a list or a struct"));
    }
    let fits = match &value.data {
        Data::Absent | Data::Nil if !is_outermost => {
            out.push_str("<nil>");
            true
        }
        Data::Absent | Data::Nil if verb.letter != 'v' => {
            out.push_str(&format!("%!{}(<nil>)", verb.letter));
            true
        }
        Data::Absent | Data::Nil => verb.pad(out, "<nil>"),
        Data::Bool(boolean) => {
            matches!(verb.letter, 'v' | 't') && verb.pad(out, if *boolean { "true" } else { "false" })
        }
        Data::Int(int, ty) => number::integer(out, *int, *ty, verb),
        Data::Float(float) => number::float(out, *float, verb)?,
        Data::Text(text) => quote::string(out, text, verb),
        Data::Binary(bytes) if matches!(verb.letter, 'x' | 'X') => quote::hexadecimal(out, bytes, verb),
        Data::Binary(_) | Data::Unknown(_) => return Err(value.not_text()),
        Data::Bytes(bytes) if matches!(verb.letter, 'x' | 'X') => quote::hexadecimal(out, bytes, verb),
        Data::Bytes(bytes) if matches!(verb.letter, 's' | 'q') => {
            quote::string(out, str::from_utf8(bytes).map_err(|_| value.not_text())?, verb)
        }
        Data::Bytes(bytes) => return members(out, "[", bytes.iter().map(|&byte| (None, byte.into())), verb, budget),
        Data::List(list) => {
            return members(out, "[", list.items().iter().map(|item| (None, item.clone())), verb, budget);
        }
        Data::Map(map) => {
            let entries = map.entries().into_iter().map(|(key, value)| (Some(key.into()), value));
            return members(out, "map[", entries, verb, budget);
        }
        // An address changes from run to run, so one is as good as another.
        Data::Record(record) if record.ty.kind == "ptr" && !is_outermost && verb.letter == 'v' => {
            verb.pad(out, "0xc000000000")
        }
        Data::Record(record) if !verb.has_plus && (is_outermost || record.ty.kind != "ptr") => {
            let open = if record.ty.kind == "ptr" { "&{" } else { "{" };
            return members(out, open, record.fields.iter().map(|field| (None, field.value.clone())), verb, budget);
        }
        Data::Version(version) if quote::string(out, &version.to_string(), verb) => true,
        Data::Time(time) if quote::string(out, &time.describe(), verb) => true,
        _ => return Err(Error::unsupported(format_args!("printing a whole `{}`", value.ty().name))),
    };
    if !fits {
        out.push_str(&format!("%!{}({}=", verb.letter, value.ty().name));
        write(out, value, &Verb { letter: 'v', is_mistaken: true, ..*verb }, true, budget)?;
        out.push(')');
    }
    Ok(())
}

fn members(
    out: &mut String,
    open: &str,
    members: impl Iterator<Item = (Option<Value>, Value)>,
    verb: &Verb,
    budget: &Budget,
) -> Result<()> {
    out.push_str(open);
    for (index, (key, value)) in members.enumerate() {
        out.extend((index > 0).then_some(' '));
        if let Some(key) = key {
            write(out, &key, verb, false, budget)?;
            out.push(':');
        }
        budget.nested(|| write(out, &value, verb, false, budget))?;
    }
    out.push(if open.ends_with('[') { ']' } else { '}' });
    Ok(())
}
