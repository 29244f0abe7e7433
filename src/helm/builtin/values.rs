//! Merging the values that are given with the defaults of each chart.
//!
//! Charts can tell which maps are shared, since `set` changes a map in place. So these share what helm shares.

use std::rc::Rc;
use std::sync::Arc;

use super::metadata::expect_map;
use crate::diagnostic::Diagnostic;
use crate::diagnostic::source::{Source, SourceName, Sources, decode};
use crate::helm::setting::{Setting, SettingStep, misfit};
use crate::options::HelmVersion;
use crate::template::encode::{json, yaml};
use crate::template::{Budget, Data, Error, Map, Result, Value};
use crate::yaml::{Node, Tag, parse_configs};

const GLOBAL: &str = "global";

/// What a given `null` does to a default.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Nulls {
    /// Both go.
    Delete,
    /// It stays, for a later merge to act on.
    Keep,
}

/// A text, and the map that it holds. A fault in the text comes with it.
type ParsedFile = (Arc<Source>, Result<Node>);

/// Reads a file that holds one map.
pub(super) fn parse(name: SourceName, bytes: Vec<u8>, sources: &Sources) -> Result<ParsedFile> {
    parse_values(name, bytes, HelmVersion::V3, sources)
}

/// helm 3 reads only the first document. helm 4 merges them all, and gives the last line an end.
pub(super) fn parse_values(
    name: SourceName,
    bytes: Vec<u8>,
    helm: HelmVersion,
    sources: &Sources,
) -> Result<ParsedFile> {
    let (mut text, _, is_malformed) = decode(bytes);
    if helm == HelmVersion::V4 && !text.ends_with('\n') {
        text.push('\n');
    }
    let source = sources.add(name, text).map_err(Diagnostic::from)?;
    let tree = if is_malformed {
        Err(Error::failed("this file is not UTF-8").at(source.span(source.text.find('\u{fffd}').unwrap_or(0))))
    } else if helm == HelmVersion::V4 {
        merged_documents(&source)
    } else {
        yaml::parse(&source).and_then(|tree| expect_map(&tree).cloned())
    };
    Ok((source, tree))
}

pub(super) fn was_read_from(source: &Source, content: &[u8], helm: HelmVersion) -> bool {
    match source.text.as_bytes().strip_prefix(content) {
        Some(b"") => true,
        Some(b"\n") => helm == HelmVersion::V4 && !content.ends_with(b"\n"),
        _ => false,
    }
}

fn merged_documents(source: &Source) -> Result<Node> {
    fn lay_over(under: &mut Node, over: &Node) {
        let Some(map) = under.as_map_mut().filter(|_| over.as_map().is_some()) else { return *under = over.clone() };
        for entry in over.entries() {
            lay_over(map.get_or_insert_with(|| entry.key.clone(), &entry.key.text, Node::default), &entry.value);
        }
    }
    let mut findings = Vec::new();
    let documents = parse_configs(source, &mut findings)?;
    yaml::check_findings(&findings)?;
    let mut all = Node::default();
    for document in documents.iter().filter(|document| !document.is_null()) {
        lay_over(&mut all, expect_map(document)?);
    }
    Ok(all)
}

pub(super) fn table(node: &Node) -> Result<Rc<Map>> {
    Ok(yaml::from_node(node)?.as_map().cloned().unwrap_or_default())
}

fn lay_map_over(under: &Map, over: &Map) {
    for (key, value) in over.unordered_entries() {
        match (under.get(&key).as_ref().and_then(Value::as_map), value.as_map()) {
            (Some(under), Some(over)) => lay_map_over(under, over),
            _ => under.insert(key, value),
        }
    }
}

/// Files of values, one over the other.
pub(super) fn combine(files: &[Node]) -> Result<Rc<Map>> {
    let all = Rc::<Map>::default();
    for file in files {
        lay_map_over(&all, &*table(file)?);
    }
    Ok(all)
}

/// Unlike a number in a file, one that is set stays an integer.
pub(super) fn apply(settings: &[Setting], values: &Rc<Map>, helm: HelmVersion, budget: &Budget) -> Result<()> {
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
                let inner = map.get(key);
                // A `null` that was given is a value, and no path leads through it.
                if !rest.is_empty() && inner.as_ref().is_some_and(Value::is_nil) {
                    return Err(misfit().into());
                }
                map.insert(key, with(inner.unwrap_or_default(), rest, new, budget)?);
                Ok(holder)
            }
            Some((&SettingStep::Index(index), rest)) => {
                let mut items = if old.is_nil() { Vec::new() } else { old.as_list().ok_or_else(misfit)?.to_vec() };
                items.resize(items.len().max(index + 1), Value::NIL);
                budget.items(items.len())?;
                if matches!(rest.first(), Some(SettingStep::Key(_))) && items[index].as_map().is_none() {
                    items[index] = Value::NIL;
                }
                items[index] = with(items[index].clone(), rest, new, budget)?;
                Ok(items.into())
            }
        }
    }
    let from_json = |text: &str| json::read(text, budget)?.ok_or_else(|| Error::failed("a `--set-json` is not JSON"));
    for setting in settings {
        if let Setting::Json(text) = setting
            && helm == HelmVersion::V4
            && text.trim_start().starts_with('{')
        {
            lay_map_over(values, from_json(text)?.as_map().ok_or_else(misfit)?);
            continue;
        }
        for assignment in setting.assignments()? {
            let is_json = matches!(setting, Setting::Json(_));
            let new = if is_json { from_json(assignment.value.text())? } else { typed(&assignment.value)? };
            with(Data::Map(values.clone()).into(), &assignment.path, new, budget)?;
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

/// The same in helm 4's last merge, where a default that is `null` counts as none. A subchart's section that has been
/// given keeps such nulls, for its own merge to act on.
pub(super) fn add_default_without_nulls(
    values: &Map,
    key: &smol_str::SmolStr,
    default: &Value,
    inner_nulls: Nulls,
    budget: &Budget,
) -> Result<()> {
    fn drop_nulls(value: &Value) {
        let Some(map) = value.as_map() else { return };
        for (key, inner) in map.unordered_entries() {
            if inner.is_nil() {
                map.remove(&key);
            }
            drop_nulls(&inner);
        }
    }
    let is_given = values.has(key);
    if default.is_nil() && !is_given {
        return Ok(());
    }
    let default = default.deep_copy(budget)?;
    if !is_given || inner_nulls == Nulls::Delete {
        drop_nulls(&default);
    }
    fill_entry(values, key, &default, Filling { nulls: Nulls::Delete, inner_nulls, copies: false }, budget)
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
