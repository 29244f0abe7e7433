//! The functions of Go's templates, and sprig's that choose between values or ask about types.

use std::fmt::Write;

use crate::go::url::escape_query;
use crate::template::Parameter::{Any, Bool, Lazy, Many, Str};
use crate::template::value::go;
use crate::template::{Data, Error, Function, Result, Runner, Value, converts, format, passes, reads, unicode};

pub(super) static FUNCTIONS: &[Function] = &[
    passes("and", &[Lazy, Many(&Lazy)], last),
    passes("or", &[Lazy, Many(&Lazy)], last),
    passes("not", &[Any], |_, a| Ok((!a[0].is_true()).into())),
    passes("index", &[Any, Many(&Any)], index),
    reads("len", &[Any], |_, a| length(&a[0])),
    passes("call", &[Any, Many(&Any)], |_, a| {
        Err(Error::failed(format_args!("`call` needs a function, not {}", a[0].describe())))
    }),
    converts("print", &[Many(&Any)], |run, a| Ok(format::print(a, false, run.budget)?.into())),
    converts("println", &[Many(&Any)], |run, a| Ok(format::print(a, true, run.budget)?.into())),
    converts("printf", &[Str, Many(&Any)], |run, a| Ok(format::printf(a[0].text(), &a[1..], run.budget)?.into())),
    converts("html", &[Many(&Any)], |run, a| Ok(escape_html(&joined(run, a)?).into())),
    converts("js", &[Many(&Any)], |run, a| Ok(escape_js(&joined(run, a)?).into())),
    converts("urlquery", &[Many(&Any)], |run, a| Ok(escape_query(&joined(run, a)?).into())),
    passes("default", &[Any, Many(&Any)], |_, a| Ok(a.get(1).filter(|given| given.is_true()).unwrap_or(&a[0]).clone())),
    passes("empty", &[Any], |_, a| Ok((!a[0].is_true()).into())),
    passes("coalesce", &[Many(&Any)], |_, a| Ok(a.iter().find(|value| value.is_true()).cloned().unwrap_or_default())),
    passes("all", &[Many(&Any)], |_, a| Ok(a.iter().all(Value::is_true).into())),
    passes("any", &[Many(&Any)], |_, a| Ok(a.iter().any(Value::is_true).into())),
    passes("ternary", &[Any, Any, Bool], |_, a| Ok(a[usize::from(!a[2].is_true())].clone())),
    passes("fail", &[Str], |_, a| Err(Error::failed(a[0].text().trim()))),
    passes("typeOf", &[Any], |_, a| Ok(a[0].ty().name.into())),
    passes("typeIs", &[Str, Any], |_, a| Ok((a[0].text() == a[1].ty().name).into())),
    passes("typeIsLike", &[Str, Any], |_, a| {
        let name = a[1].ty().name;
        Ok([Some(name), name.strip_prefix('*')].contains(&Some(a[0].text())).into())
    }),
    passes("kindOf", &[Any], |_, a| Ok(a[0].ty().kind.into())),
    passes("kindIs", &[Str, Any], |_, a| Ok((a[0].text() == a[1].ty().kind).into())),
    passes("hello", &[], |_, _| Ok("Hello!".into())),
];

/// `and` and `or` get here only if no argument has decided them.
fn last(_: &mut Runner, values: &[Value]) -> Result<Value> {
    Ok(values[values.len() - 1].clone())
}

fn length(value: &Value) -> Result<Value> {
    let length = match &value.data {
        Data::List(list) => list.items().len(),
        Data::Map(map) => map.len(),
        Data::Unknown(_) => return Err(value.not_text()),
        _ => value.as_bytes().ok_or_else(|| Error::failed(format_args!("{} has no length", value.describe())))?.len(),
    };
    Ok(Value::int(length as i64))
}

fn index(run: &mut Runner, values: &[Value]) -> Result<Value> {
    let mut item = values[0].clone();
    if item.is_nil() {
        return Err(Error::failed("`index` cannot look into nil"));
    }
    for key in &values[1..] {
        let out_of_range = || Error::failed("this index is out of range");
        let position = usize::try_from(key.integer()).unwrap_or(usize::MAX);
        item = match (&item.data, &key.data) {
            (Data::Map(map), Data::Text(key)) => map.get(key).unwrap_or_else(|| map.ty.zero_element()),
            (Data::Map(_), _) if *key.ty() == go::STRING => return Err(key.not_text()),
            (Data::Unknown(_), _) => return Err(item.not_text()),
            (Data::List(list), Data::Int(..)) => list.items().get(position).ok_or_else(out_of_range)?.clone(),
            (_, Data::Int(..)) if item.as_bytes().is_some() => {
                (*item.bytes().get(position).ok_or_else(out_of_range)?).into()
            }
            _ => {
                let message = format!("`index` cannot look into {} with {}", item.describe(), key.describe());
                return Err(Error::failed(message));
            }
        };
        run.watch.see(&item);
    }
    Ok(item)
}

/// What the escaping functions work on. Nil is printed as an action prints it.
fn joined(run: &Runner, values: &[Value]) -> Result<String> {
    let shown = |value: &Value| if value.is_nil() { "<no value>".into() } else { value.clone() };
    format::print(&values.iter().map(shown).collect::<Vec<_>>(), false, run.budget)
}

fn escape_html(text: &str) -> String {
    let mut out = String::new();
    for c in text.chars() {
        match c {
            '\0' => out.push('\u{fffd}'),
            '"' => out.push_str("&#34;"),
            '\'' => out.push_str("&#39;"),
            '&' => out.push_str("&amp;"),
            '<' => out.push_str("&lt;"),
            '>' => out.push_str("&gt;"),
            _ => out.push(c),
        }
    }
    out
}

fn escape_js(text: &str) -> String {
    let mut out = String::new();
    for c in text.chars() {
        match c {
            '\\' | '\'' | '"' => out.extend(['\\', c]),
            _ if "<>&=".contains(c) || !(unicode::is_printable(c) || c == '\u{7f}') => {
                let _ = write!(out, "\\u{:04X}", u32::from(c));
            }
            _ => out.push(c),
        }
    }
    out
}
