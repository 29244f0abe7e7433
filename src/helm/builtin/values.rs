//! Merging the values that are given with the defaults of each chart.
//!
//! Charts can tell which maps are shared, since `set` changes a map in place. So these share what helm shares.

use std::rc::Rc;
use std::sync::Arc;

use super::metadata::expect_map;
use crate::diagnostic::Diagnostic;
use crate::diagnostic::source::{Source, SourceName, Sources, decode};
use crate::helm::setting::{Setting, SettingStep, misfit};
use crate::template::encode::yaml;
use crate::template::{Budget, Data, Error, Map, Result, Value};
use crate::yaml::{Node, Tag};

const GLOBAL: &str = "global";

/// What a given `null` does to a default.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Nulls {
    /// Both go.
    Delete,
    /// It stays, for a later merge to act on.
    Keep,
}

/// Reads a file of values, or another that holds one map. A fault in it comes with its text.
pub(super) fn parse(name: SourceName, bytes: Vec<u8>, sources: &Sources) -> Result<(Arc<Source>, Result<Node>)> {
    let (text, _, is_malformed) = decode(bytes);
    let source = sources.add(name, text).map_err(Diagnostic::from)?;
    let tree = match is_malformed.then(|| source.text.find('\u{fffd}').unwrap_or(0)) {
        Some(at) => Err(Error::failed("this file is not UTF-8").at(source.span(at))),
        None => yaml::parse(&source).and_then(|tree| expect_map(&tree).cloned()),
    };
    Ok((source, tree))
}

pub(super) fn table(node: &Node) -> Result<Rc<Map>> {
    Ok(yaml::from_node(node)?.as_map().cloned().unwrap_or_default())
}

/// Files of values, one over the other.
pub(super) fn combine(files: &[Node]) -> Result<Rc<Map>> {
    fn lay_over(under: &Map, over: &Map) {
        for (key, value) in over.unordered_entries() {
            match (under.get(&key).as_ref().and_then(Value::as_map), value.as_map()) {
                (Some(under), Some(over)) => lay_over(under, over),
                _ => under.insert(key, value),
            }
        }
    }
    let all = Rc::<Map>::default();
    for file in files {
        lay_over(&all, &*table(file)?);
    }
    Ok(all)
}

/// Unlike a number in a file, one that is set stays an integer.
pub(super) fn apply(settings: &[Setting], values: &Rc<Map>, budget: &Budget) -> Result<()> {
    fn typed(node: &Node) -> Result<Value> {
        match (node.as_list(), node.text().parse()) {
            (Some(items), _) => Ok(items.iter().map(typed).collect::<Result<Vec<_>>>()?.into()),
            (_, Ok(integer)) if node.tag == Tag::Int => Ok(Value::int64(integer)),
            _ => yaml::from_node(node),
        }
    }
    fn with(old: Value, path: &[SettingStep], new: Value, budget: &Budget) -> Result<Value> {
        match path.split_first() {
            None => Ok(new),
            Some((SettingStep::Key(key), rest)) => {
                let holder = if old.is_nil() { Map::default().into() } else { old };
                let map = holder.as_map().ok_or_else(misfit)?;
                map.insert(key, with(map.get(key).unwrap_or_default(), rest, new, budget)?);
                Ok(holder)
            }
            Some((&SettingStep::Index(index), rest)) => {
                let mut items = if old.is_nil() { Vec::new() } else { old.as_list().ok_or_else(misfit)?.to_vec() };
                items.resize(items.len().max(index + 1), Value::NIL);
                budget.items(items.len())?;
                items[index] = with(items[index].clone(), rest, new, budget)?;
                Ok(items.into())
            }
        }
    }
    for setting in settings {
        for assignment in setting.assignments()? {
            with(Data::Map(values.clone()).into(), &assignment.path, typed(&assignment.value)?, budget)?;
        }
    }
    Ok(())
}

/// What stands at keys with dots between them.
pub(super) fn at_path(values: &Map, path: &str) -> Option<Value> {
    let mut keys = path.split('.');
    let first = values.get(keys.next()?);
    keys.try_fold(first?, |value, key| value.as_table()?.get(key))
}

/// Adds a copy of one of a chart's defaults. `inner_nulls` holds for the keys below `key`.
pub(super) fn add_default(
    values: &Map,
    key: &smol_str::SmolStr,
    default: &Value,
    nulls: Nulls,
    inner_nulls: Nulls,
    budget: &Budget,
) -> Result<()> {
    fill_entry(values, key, default, Filling { nulls, inner_nulls, copies: true }, budget)
}

#[derive(Clone, Copy)]
struct Filling {
    nulls: Nulls,
    inner_nulls: Nulls,
    /// Whether a default is copied, and not shared.
    copies: bool,
}

/// Adds to `values` what only `defaults` has. They share it afterwards.
pub(super) fn fill(values: &Map, defaults: &Map, nulls: Nulls, budget: &Budget) -> Result<()> {
    fill_all(values, defaults, Filling { nulls, inner_nulls: nulls, copies: false }, budget)
}

fn fill_all(values: &Map, defaults: &Map, filling: Filling, budget: &Budget) -> Result<()> {
    budget.spend(defaults.len())?;
    let entries = defaults.unordered_entries();
    budget.nested(|| entries.iter().try_for_each(|(key, default)| fill_entry(values, key, default, filling, budget)))
}

fn fill_entry(values: &Map, key: &smol_str::SmolStr, default: &Value, filling: Filling, budget: &Budget) -> Result<()> {
    match values.get(key) {
        None => values.insert(key.clone(), if filling.copies { default.deep_copy(budget)? } else { default.clone() }),
        Some(given) if given.is_nil() && filling.nulls == Nulls::Delete => values.remove(key),
        Some(given) => {
            if let (Some(given), Some(default)) = (given.as_map(), default.as_map()) {
                fill_all(given, default, Filling { nulls: filling.inner_nulls, ..filling }, budget)?;
            }
        }
    }
    Ok(())
}

/// The parent's globals win, except where one side has a map and the other has not.
pub(super) fn hand_down_globals(child: &Map, parent: &Map, budget: &Budget) -> Result<()> {
    let [own, inherited] = [child, parent].map(|values| values.get(GLOBAL).unwrap_or_else(|| Map::default().into()));
    let (Some(globals), Some(inherited)) = (own.as_map(), inherited.as_map()) else { return Ok(()) };
    budget.items(inherited.len())?;
    for (key, value) in inherited.unordered_entries() {
        let existing = globals.get(&key);
        match (value.as_map(), existing.as_ref().map(Value::as_map)) {
            (Some(_), Some(None)) | (None, Some(Some(_))) => {}
            (None, _) => globals.insert(key, value),
            (Some(map), existing) => {
                budget.items(map.len())?;
                let merged = map.shallow_copy();
                existing.flatten().map_or(Ok(()), |existing| fill(&merged, existing, Nulls::Keep, budget))?;
                globals.insert(key, Value::from(merged).set_at(value.origin));
            }
        }
    }
    child.insert(GLOBAL, own.clone());
    Ok(())
}
