//! Kubernetes' functions on lists, sets and maps.

use std::cmp::Ordering;
use std::collections::HashMap;

use cel::ExecutionError;
use cel::common::types::{CelMap, CelMapKey, CelOptional};
use cel::common::value::Val;

use super::Argument::{self, Bool, List, Text};
use super::{CelResult, EQUALS, INDEXES, SORT_BY, TO_MAP, argument, flag, int, list, refused, text};
use crate::kube::cel::budget::{self, charge};
use crate::kube::cel::values::unsupported;

type CelItems<'b, 'v> = &'b [Box<dyn Val + 'v>];

pub(super) fn call<'v>(name: &str, arguments: &[Argument<'_, 'v>], values: &[&(dyn Val + 'v)]) -> CelResult<'v> {
    match (name, arguments) {
        (EQUALS, &[a, b, Bool(wanted)]) => {
            let is_equal = values[0].equals(values[1]);
            if let (false, List(a), List(b), true) = (is_equal, a, b, budget::has_unordered_list())
                && a.len() == b.len()
                && covers(a, b)?
            {
                return Err(budget::doubt("it compares lists whose order may not count"));
            }
            flag(is_equal == wanted)
        }
        (INDEXES, [List(items)]) => list((0..items.len()).map(int)),
        (INDEXES, [_]) => {
            let map = values[0].downcast_ref::<CelMap>().ok_or_else(unsupported)?;
            list(map.inner().keys().map(|key| Ok(key.inner().clone_as_boxed())))
        }
        (TO_MAP, [List(pairs)]) => {
            let entry = |pair: &(dyn Val + 'v)| match argument(pair) {
                List([key, value]) => Ok((CelMapKey::try_from(key.clone())?, value.clone())),
                _ => Err(unsupported()),
            };
            let entries = pairs.iter().map(|pair| entry(pair.as_ref()));
            Ok(Box::new(CelMap::from(entries.collect::<Result<HashMap<_, _>, _>>()?)))
        }
        (SORT_BY, [List(items), List(keys)]) => {
            charge(keys.len() * keys.len())?;
            let mut sorted: Vec<(&Box<dyn Val>, _)> = Vec::new();
            for (key, item) in keys.iter().zip(*items) {
                let place = sorted
                    .partition_point(|(other, _)| compare(other.as_ref(), key.as_ref()).is_ok_and(Ordering::is_le));
                sorted.insert(place, (key, item));
            }
            list(sorted.into_iter().map(|(_, item)| Ok(item.clone())))
        }
        ("sets.contains", [List(a), List(b)]) => flag(covers(a, b)?),
        ("sets.equivalent", [List(a), List(b)]) => flag(covers(a, b)? && covers(b, a)?),
        ("sets.intersects", [List(a), List(b)]) => {
            charge(a.len() * b.len())?;
            flag(a.iter().any(|item| b.contains(item)))
        }
        ("indexOf" | "lastIndexOf", [List(items), _]) => {
            let mut places = (0..items.len()).filter(|&index| items[index].equals(values[1]));
            if name == "indexOf" { places.next() } else { places.next_back() }.map_or_else(|| int(-1), int)
        }
        ("join", [List(items)]) => join(items, ""),
        ("join", [List(items), Text(separator)]) => join(items, separator),
        (_, [List(items)]) => of_list(name, items),
        _ => Err(unsupported()),
    }
}

fn of_list<'v>(name: &str, items: CelItems<'_, 'v>) -> CelResult<'v> {
    match name {
        "first" => Ok(Box::new(CelOptional::from(items.first().cloned()))),
        "last" => Ok(Box::new(CelOptional::from(items.last().cloned()))),
        "distinct" => {
            charge(items.len() * items.len())?;
            list(
                items
                    .iter()
                    .enumerate()
                    .filter(|(index, it)| !items[..*index].contains(it))
                    .map(|(_, it)| Ok(it.clone())),
            )
        }
        "isSorted" => {
            let orders = items.windows(2).map(|pair| compare(pair[0].as_ref(), pair[1].as_ref()));
            flag(orders.collect::<Result<Vec<_>, _>>()?.into_iter().all(Ordering::is_le))
        }
        "sum" if items.is_empty() => int(0),
        "sum" => items[1..].iter().try_fold(items[0].clone(), |total, item| {
            Ok(total.as_adder().ok_or_else(unsupported)?.add(item.as_ref())?.into_owned())
        }),
        "min" | "max" => {
            let better = if name == "min" { Ordering::Less } else { Ordering::Greater };
            let mut best = items.first().ok_or_else(|| refused(name))?;
            for item in items {
                if compare(item.as_ref(), best.as_ref())? == better {
                    best = item;
                }
            }
            Ok(best.clone())
        }
        _ => Err(unsupported()),
    }
}

fn compare(a: &dyn Val, b: &dyn Val) -> Result<Ordering, ExecutionError> {
    a.as_comparer().ok_or_else(unsupported)?.compare(b).map_err(|_| unsupported())
}

fn covers<'v>(all: CelItems<'_, 'v>, some: CelItems<'_, 'v>) -> Result<bool, ExecutionError> {
    charge(all.len() * some.len())?;
    Ok(some.iter().all(|item| all.contains(item)))
}

fn join<'v>(items: CelItems, separator: &str) -> CelResult<'v> {
    charge(items.len() * separator.len() / 8)?;
    let words = items.iter().map(|item| match argument(item.as_ref()) {
        Text(word) => Ok(word),
        _ => Err(unsupported()),
    });
    text(words.collect::<Result<Vec<_>, _>>()?.join(separator))
}
