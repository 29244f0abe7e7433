//! The functions on lists and sets.

use std::cmp::Ordering;

use super::{flag, int, text};
use crate::kube::cel::budget::StepBudget;
use crate::kube::cel::operators::{self, compare, contains, equals};
use crate::kube::cel::values::{CelResult, CelValue, Stop, UNSUPPORTED};

pub(super) fn call<'a>(
    name: &'a str,
    subject: &CelValue<'a>,
    arguments: &[CelValue<'a>],
    budget: &mut StepBudget,
) -> CelResult<'a> {
    budget.charge(subject.list_length().unwrap_or_default())?;
    let items = subject.items()?;
    match (name, arguments) {
        ("sets.contains", [other]) => flag(covers(subject, other, budget)?),
        ("sets.equivalent", [other]) => flag(covers(subject, other, budget)? && covers(other, subject, budget)?),
        ("sets.intersects", [other]) => {
            for item in items.iter() {
                if contains(other, item, budget)? {
                    return flag(true);
                }
            }
            flag(false)
        }
        ("indexOf" | "lastIndexOf", [wanted]) => {
            for step in 0..items.len() {
                let index = if name == "indexOf" { step } else { items.len() - 1 - step };
                if equals(&items[index], wanted, budget)? {
                    return int(index);
                }
            }
            int(-1)
        }
        ("join", []) => join(&items, "", budget),
        ("join", [separator]) => join(&items, separator.as_text().ok_or(UNSUPPORTED)?, budget),
        ("slice", &[CelValue::Int(start), CelValue::Int(end)]) => {
            let range = usize::try_from(start).ok().zip(usize::try_from(end).ok());
            let part = range.and_then(|(start, end)| items.get(start..end)).ok_or(Stop::Refused(name))?;
            Ok(CelValue::list(part.to_vec()))
        }
        ("flatten", []) => flatten(&items, 1, budget).map(CelValue::list),
        ("flatten", &[CelValue::Int(depth @ 0..)]) => flatten(&items, depth, budget).map(CelValue::list),
        (_, []) => of_items(name, &items, budget),
        _ => Err(UNSUPPORTED),
    }
}

pub(super) fn of_items<'a>(name: &'a str, items: &[CelValue<'a>], budget: &mut StepBudget) -> CelResult<'a> {
    match name {
        "first" => Ok(CelValue::optional(items.first().cloned())),
        "last" => Ok(CelValue::optional(items.last().cloned())),
        "reverse" => Ok(CelValue::list(items.iter().rev().cloned().collect())),
        "sort" => operators::sorted(items.iter().map(|item| (item.clone(), item.clone())).collect(), budget),
        "distinct" => distinct(items, budget),
        "optional.unwrap" | "unwrapOpt" => {
            let mut values = Vec::new();
            for item in items {
                let CelValue::Optional(inner) = item else { return Err(UNSUPPORTED) };
                values.extend(inner.as_deref().cloned());
            }
            Ok(CelValue::list(values))
        }
        "isSorted" => {
            for pair in items.windows(2) {
                if compare(&pair[0], &pair[1], budget)?.is_gt() {
                    return flag(false);
                }
            }
            flag(true)
        }
        "sum" if items.is_empty() => int(0),
        "sum" => items[1..].iter().try_fold(items[0].clone(), |total, item| operators::add(&total, item, budget)),
        "min" | "max" | "math.least" | "math.greatest" => {
            let better = if matches!(name, "min" | "math.least") { Ordering::Less } else { Ordering::Greater };
            let mut best = items.first().ok_or(Stop::Refused(name))?;
            for item in items {
                if compare(item, best, budget)? == better {
                    best = item;
                }
            }
            Ok(best.clone())
        }
        _ => Err(UNSUPPORTED),
    }
}

fn distinct<'a>(items: &[CelValue<'a>], budget: &mut StepBudget) -> CelResult<'a> {
    let mut kept: Vec<CelValue> = Vec::new();
    'items: for item in items {
        for earlier in &kept {
            if equals(earlier, item, budget)? {
                continue 'items;
            }
        }
        kept.push(item.clone());
    }
    Ok(CelValue::list(kept))
}

fn flatten<'a>(items: &[CelValue<'a>], depth: i64, budget: &mut StepBudget) -> CelResult<'a, Vec<CelValue<'a>>> {
    let mut flat = Vec::new();
    for item in items {
        match item.list_length().filter(|_| depth > 0) {
            Some(length) => {
                budget.charge(1 + length)?;
                flat.extend(flatten(&item.items()?, depth - 1, budget)?);
            }
            None => flat.push(item.clone()),
        }
    }
    Ok(flat)
}

fn covers<'a>(all: &CelValue<'a>, some: &CelValue<'a>, budget: &mut StepBudget) -> CelResult<'a, bool> {
    for index in 0..some.list_length().ok_or(UNSUPPORTED)? {
        if !contains(all, &some.item(index)?, budget)? {
            return Ok(false);
        }
    }
    Ok(true)
}

fn join<'a>(items: &[CelValue<'a>], separator: &str, budget: &mut StepBudget) -> CelResult<'a> {
    let mut words = Vec::new();
    for item in items {
        let word = item.as_text().ok_or(UNSUPPORTED)?;
        budget.charge_bytes(word.len() + separator.len())?;
        words.push(word);
    }
    text(words.join(separator))
}
