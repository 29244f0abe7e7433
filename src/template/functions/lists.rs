//! sprig's functions on lists. Only `sortAlpha` changes its list, and only one of strings.

use std::borrow::Cow;

use super::numbers::to_int;
use super::strings::{to_string, to_strings};
use crate::template::Parameter::{Any, Int, Many};
use crate::template::value::go;
use crate::template::{Data, Error, Function, List, Result, Runner, Value, passes, reads};

pub(super) static FUNCTIONS: &[Function] = &[
    passes("list", &[Many(&Any)], |run, a| run.budget.items(a.len() + 2).map(|()| a.to_vec().into())),
    reads("append", &[Any, Any], |run, a| Ok([&list(run, &a[0])?, &a[1..]].concat().into())),
    reads("prepend", &[Any, Any], |run, a| Ok([&a[1..], &list(run, &a[0])?].concat().into())),
    reads("concat", &[Many(&Any)], |run, a| {
        run.budget
            .spend(a.iter().map(|list| list.as_list().map_or(list.bytes().len(), <[_]>::len)).sum::<usize>() * 3)?;
        let lists = a.iter().map(|value| list(run, value)).collect::<Result<Vec<_>>>()?;
        Ok(List::nil_if_empty(&go::LIST, lists.concat()).into())
    }),
    passes("first", &[Any], |run, a| Ok(list(run, &a[0])?.first().cloned().unwrap_or_default())),
    passes("last", &[Any], |run, a| Ok(list(run, &a[0])?.last().cloned().unwrap_or_default())),
    reads("rest", &[Any], |run, a| Ok(or_nil(list(run, &a[0])?.split_first()))),
    reads("initial", &[Any], |run, a| Ok(or_nil(list(run, &a[0])?.split_last()))),
    reads("reverse", &[Any], |run, a| Ok(list(run, &a[0])?.iter().rev().cloned().collect::<Vec<_>>().into())),
    reads("compact", &[Any], |run, a| keep(run, &a[0], |item, _| Ok(item.is_true()))),
    reads("uniq", &[Any], |run, a| keep(run, &a[0], |item, kept| Ok(!holds(run, kept, item)?))),
    reads("without", &[Any, Many(&Any)], |run, a| keep(run, &a[0], |item, _| Ok(!holds(run, &a[1..], item)?))),
    reads("has", &[Any, Any], |run, a| Ok((!a[1].is_nil() && holds(run, &list(run, &a[1])?, &a[0])?).into())),
    reads("slice", &[Any, Many(&Any)], slice),
    reads("chunk", &[Int, Any], |run, a| {
        let size = usize::try_from(a[0].integer()).ok().filter(|&size| size > 0);
        let size = size.ok_or_else(|| Error::unsupported("`chunk` with a size below 1"))?;
        let items = list(run, &a[1])?;
        run.budget.items(2 * items.len())?;
        Ok(List::typed(&go::LISTS, items.chunks(size).map(|chunk| chunk.to_vec().into()).collect()).into())
    }),
    reads("sortAlpha", &[Any], sort),
];

fn list<'a>(run: &Runner, value: &'a Value) -> Result<Cow<'a, [Value]>> {
    run.budget.items(if matches!(value.data, Data::Bytes(_)) { value.bytes().len() } else { 0 })?;
    value.as_items().ok_or_else(|| {
        let error =
            Error::failed(format_args!("`{}` needs a list, and this is {}", run.function_name(), value.describe()));
        error.map(|error| error.related(value.origin, "set here"))
    })
}

fn or_nil(split: Option<(&Value, &[Value])>) -> Value {
    split.map_or_else(|| List::nil_if_empty(&go::LIST, Vec::new()).into(), |(_, others)| others.to_vec().into())
}

fn keep(run: &Runner, value: &Value, is_kept: impl Fn(&Value, &[Value]) -> Result<bool>) -> Result<Value> {
    let mut kept = Vec::new();
    for item in list(run, value)?.iter() {
        if is_kept(item, &kept)? {
            kept.push(item.clone());
        }
    }
    Ok(kept.into())
}

fn holds(run: &Runner, items: &[Value], wanted: &Value) -> Result<bool> {
    for item in items {
        if item.deep_equal(wanted, run.budget)? {
            return Ok(true);
        }
    }
    Ok(false)
}

fn slice(run: &mut Runner, arguments: &[Value]) -> Result<Value> {
    let items = list(run, &arguments[0])?;
    if items.is_empty() {
        return Ok(Value::NIL);
    }
    let bound = |index: usize, otherwise: usize| {
        arguments.get(index).map_or(Ok(otherwise as i64), to_int).map(|bound| usize::try_from(bound).ok())
    };
    let range = bound(1, 0)?.zip(bound(2, items.len())?).filter(|(start, end)| start <= end);
    let (start, end) = range.ok_or_else(|| Error::failed("these bounds lie outside the list"))?;
    match &arguments[0].data {
        // Go lets a slice reach into whatever room was allocated after it.
        _ if end > items.len() => Err(Error::unsupported("`slice` past the end of a list")),
        Data::Bytes(bytes) => Ok(Data::Bytes(bytes[start..end].to_vec().into()).into()),
        _ => Ok(List::typed(arguments[0].ty(), items[start..end].to_vec()).into()),
    }
}

fn sort(run: &mut Runner, arguments: &[Value]) -> Result<Value> {
    let mut sorted = match &arguments[0].data {
        Data::List(_) | Data::Bytes(_) => to_strings(&arguments[0], run.budget)?,
        _ => vec![to_string(&arguments[0], run.budget)?],
    };
    if let Some(unknown) = sorted.iter().find(|item| item.as_bytes().is_none()) {
        return Err(unknown.not_text());
    }
    sorted.sort_by(|a, b| a.bytes().cmp(b.bytes()));
    if let Data::List(list) = &arguments[0].data
        && *list.ty == go::STRINGS
    {
        list.reorder(sorted);
        return Ok(arguments[0].clone());
    }
    Ok(List::typed(&go::STRINGS, sorted).into())
}
