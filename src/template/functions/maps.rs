//! sprig's functions on maps. `set`, `unset` and the merges change their map, for everyone who holds it.

use std::rc::Rc;

use super::strings::to_text;
use crate::template::Parameter::{Any, Dict, Many, Str};
use crate::template::value::go;
use crate::template::{Data, Element, Error, Function, Map, Result, Runner, Value, passes, reads};

pub(super) static FUNCTIONS: &[Function] = &[
    passes("dict", &[Many(&Any)], |run, a| {
        run.budget.items(a.len() + 4)?;
        let dict = Map::with_room(a.len().div_ceil(2));
        for pair in a.chunks(2) {
            dict.insert(key(run, &pair[0])?, pair.get(1).cloned().unwrap_or_else(|| "".into()));
        }
        Ok(dict.into())
    }),
    passes("get", &[Dict, Str], |run, a| Ok(entry(run, &a[0], &a[1]).unwrap_or_else(|| "".into()))),
    passes("hasKey", &[Dict, Str], |run, a| Ok(entry(run, &a[0], &a[1]).is_some().into())),
    passes("set", &[Dict, Str, Any], |run, a| {
        let map = Some(map(&a[0])).filter(|map| !map.is_nil).ok_or_else(|| Error::failed("`set` cannot add to nil"))?;
        run.budget.items(2)?;
        run.store(map, key(run, &a[1])?, a[2].clone());
        Ok(a[0].clone())
    }),
    passes("unset", &[Dict, Str], |_, a| {
        map(&a[0]).remove(a[1].text());
        Ok(a[0].clone())
    }),
    passes("pluck", &[Str, Many(&Dict)], |run, a| {
        Ok(a[1..].iter().filter_map(|map| entry(run, map, &a[0])).collect::<Vec<_>>().into())
    }),
    passes("pick", &[Dict, Many(&Str)], |run, a| {
        run.budget.items(2 * a.len())?;
        Ok(a[1..].iter().filter_map(|key| Some((key.text(), entry(run, &a[0], key)?))).collect::<Map>().into())
    }),
    passes("omit", &[Dict, Many(&Str)], |run, a| {
        run.budget.items(2 * map(&a[0]).len() + 4)?;
        let rest = map(&a[0]).shallow_copy();
        a[1..].iter().for_each(|key| rest.remove(key.text()));
        Ok(rest.into())
    }),
    // Go gives these two in an order that changes from run to run.
    reads("keys", &[Many(&Dict)], |run, a| {
        run.budget.items(a.iter().map(|value| map(value).len()).sum())?;
        Ok(Value::strings(a.iter().flat_map(|value| map(value).entries()).map(|(key, _)| key)))
    }),
    reads("values", &[Dict], |_, a| {
        Ok(map(&a[0]).entries().into_iter().map(|(_, value)| value).collect::<Vec<_>>().into())
    }),
    passes("dig", &[Any, Any, Any, Many(&Any)], dig),
    passes("merge", &[Dict, Many(&Dict)], |run, a| merge_all(run, a, false)),
    passes("mergeOverwrite", &[Dict, Many(&Dict)], |run, a| merge_all(run, a, true)),
    passes("deepCopy", &[Any], |run, a| match &a[0] {
        nil if nil.is_nil() => Err(Error::failed("`deepCopy` cannot copy nil")),
        value => value.deep_copy(run.budget),
    }),
];

fn map(checked: &Value) -> &Rc<Map> {
    checked.as_map().expect("the parameter is a map")
}

fn key(run: &Runner, value: &Value) -> Result<smol_str::SmolStr> {
    let text = to_text(value, run.budget)?;
    run.budget.text(text.len()).map(|()| text.into())
}

fn entry(run: &mut Runner, checked: &Value, key: &Value) -> Option<Value> {
    map(checked).get(key.text()).inspect(|value| run.watch.see(value))
}

fn dig(run: &mut Runner, arguments: &[Value]) -> Result<Value> {
    let (keys, last) = arguments.split_at(arguments.len() - 2);
    if let Some(other) = keys.iter().find(|key| key.as_str().is_none()) {
        let wrong = || Error::failed(format_args!("`dig` needs strings as keys, and this is {}", other.describe()));
        return Err(if *other.ty() == go::STRING { other.not_text() } else { wrong() });
    }
    let mut reached = last[1].clone();
    for key in keys {
        if reached.as_table().is_none() {
            let error = Error::failed(format_args!("`dig` needs a plain map, and meets {}", reached.describe()));
            return Err(error.map(|error| error.related(reached.origin, "set here")));
        }
        match entry(run, &reached, key) {
            Some(value) => reached = value,
            None => return Ok(last[0].clone()),
        }
    }
    Ok(reached)
}

fn merge_all(run: &mut Runner, maps: &[Value], overwrites: bool) -> Result<Value> {
    let mut result = maps[0].clone();
    for source in maps[1..].iter().map(map).filter(|source| !source.is_nil) {
        if map(&result).is_nil {
            result = Map::default().into();
        }
        merge(run, map(&result), source, overwrites)?;
    }
    Ok(result)
}

/// Maps merge key by key. For the rest, an empty value counts as none, unless the source overwrites.
fn merge(run: &mut Runner, target: &Rc<Map>, source: &Map, overwrites: bool) -> Result<()> {
    run.budget.items(source.len())?;
    for (key, new) in source.entries() {
        let old = target.get(&key).unwrap_or_default();
        let takes_new = match (&old.data, &new.data) {
            (_, Data::Absent | Data::Nil) => overwrites,
            (Data::Map(inner), Data::Map(given)) if !inner.is_nil => {
                if let (Element::Any, Element::Any | Element::String) | (Element::String, Element::String) =
                    (inner.ty.element, given.ty.element)
                {
                    run.budget.nested(|| merge(run, inner, given, overwrites))?;
                } else if given.len() > 0 && !old.deep_equal(&new, run.budget)? {
                    return Err(Error::unsupported(format_args!("merging a `{}` into a map", given.ty.name)));
                }
                inner.len() == 0
            }
            (Data::Record(a), Data::Record(b)) if Rc::ptr_eq(a, b) => false,
            _ if [&old, &new]
                .iter()
                .all(|value| matches!(value.ty().kind, "struct" | "ptr" | "map") && value.is_true()) =>
            {
                // Go walks both field by field, and can change only those that it reaches through a pointer.
                if old.ty() != new.ty() || !old.deep_equal(&new, run.budget)? {
                    return Err(Error::unsupported(format_args!("merging into a `{}`", old.ty().name)));
                }
                overwrites
            }
            _ => overwrites || !old.is_true(),
        };
        if takes_new {
            run.store(target, key, new);
        }
    }
    Ok(())
}
