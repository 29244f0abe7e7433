//! Equality, order, membership and arithmetic.

use std::cmp::Ordering;

use super::budget::StepBudget;
use super::program::BinaryOperator;
use super::values::{Added, CelResult, CelValue, Stop, UNSUPPORTED};

pub(super) fn apply<'a>(
    operator: BinaryOperator,
    left: &CelValue<'a>,
    right: &CelValue<'a>,
    budget: &mut StepBudget,
) -> CelResult<'a> {
    Ok(CelValue::Bool(match operator {
        BinaryOperator::Equal => equals(left, right, budget)?,
        BinaryOperator::NotEqual => !equals(left, right, budget)?,
        BinaryOperator::Less => compare(left, right, budget)?.is_lt(),
        BinaryOperator::LessOrEqual => compare(left, right, budget)?.is_le(),
        BinaryOperator::Greater => compare(left, right, budget)?.is_gt(),
        BinaryOperator::GreaterOrEqual => compare(left, right, budget)?.is_ge(),
        BinaryOperator::In => contains(right, left, budget)?,
        BinaryOperator::Add => return add(left, right, budget),
        _ => return arithmetic(operator, left, right),
    }))
}

pub(super) fn equals<'a>(left: &CelValue<'a>, right: &CelValue<'a>, budget: &mut StepBudget) -> CelResult<'a, bool> {
    if let (Some(left), Some(right)) = (left.as_text(), right.as_text()) {
        budget.charge_bytes(left.len().min(right.len()))?;
        return Ok(left == right);
    }
    budget.charge(1)?;
    Ok(match (left, right) {
        (CelValue::Null, CelValue::Null) => true,
        (CelValue::Bool(left), CelValue::Bool(right)) => left == right,
        (CelValue::Bytes(_), CelValue::Bytes(_)) => compare(left, right, budget)?.is_eq(),
        (CelValue::Type(left), CelValue::Type(right)) => left == right,
        (CelValue::Added(left), CelValue::Added(right)) => left == right,
        (CelValue::Optional(Some(left)), CelValue::Optional(Some(right))) => equals(left, right, budget)?,
        (CelValue::Optional(None), CelValue::Optional(None)) => true,
        _ if left.list_length().is_some() => are_equal_lists(left, right, budget)?,
        _ if left.is_map() && right.is_map() => are_equal_maps(left, right, budget)?,
        _ => compare_numbers(left, right) == Some(Ordering::Equal),
    })
}

fn are_equal_lists<'a>(left: &CelValue<'a>, right: &CelValue<'a>, budget: &mut StepBudget) -> CelResult<'a, bool> {
    let length = left.list_length().unwrap_or_default();
    if right.list_length() != Some(length) {
        return Ok(false);
    }
    let is_unordered = matches!(left, CelValue::Subtree(tree) if tree.is_unordered());
    for index in 0..length {
        let item = right.item(index)?;
        let is_alike = equals(&left.item(index)?, &item, budget)? || (is_unordered && contains(left, &item, budget)?);
        if !is_alike {
            return Ok(false);
        }
    }
    Ok(true)
}

fn are_equal_maps<'a>(left: &CelValue<'a>, right: &CelValue<'a>, budget: &mut StepBudget) -> CelResult<'a, bool> {
    let keys = left.keys()?;
    let other_length = right.keys()?.len();
    budget.charge(keys.len() + other_length)?;
    if keys.len() != other_length {
        return Ok(false);
    }
    for key in &keys {
        match (look_up(left, key, budget)?, look_up(right, key, budget)?) {
            (Some(left), Some(right)) if equals(&left, &right, budget)? => {}
            _ => return Ok(false),
        }
    }
    Ok(true)
}

/// The value of a map under a key.
pub(super) fn look_up<'a>(
    map: &CelValue<'a>,
    key: &CelValue<'a>,
    budget: &mut StepBudget,
) -> CelResult<'a, Option<CelValue<'a>>> {
    match (map, key.as_text()) {
        (CelValue::Map(entries), _) => {
            for (own, value) in entries.iter() {
                if equals(own, key, budget)? {
                    return Ok(Some(value.clone()));
                }
            }
            Ok(None)
        }
        (CelValue::Subtree(tree), Some(name)) => tree.field(name)?.map(|field| field.value()).transpose(),
        _ => Ok(None),
    }
}

pub(super) fn contains<'a>(whole: &CelValue<'a>, part: &CelValue<'a>, budget: &mut StepBudget) -> CelResult<'a, bool> {
    let Some(length) = whole.list_length() else {
        return match (whole, part.as_text()) {
            (CelValue::Subtree(tree), Some(name)) => {
                budget.charge_bytes(name.len())?;
                Ok(tree.field(name)?.is_some())
            }
            _ if whole.is_map() => Ok(look_up(whole, part, budget)?.is_some()),
            _ => Err(Stop::WrongType),
        };
    };
    // An item that is not known matters only if no other is the one.
    let mut answer = Ok(false);
    for index in 0..length {
        budget.charge(1)?;
        match whole.item(index).and_then(|item| equals(&item, part, budget)) {
            Ok(true) => return Ok(true),
            Ok(false) => {}
            Err(stop) => answer = Err(stop),
        }
    }
    answer
}

fn compare_numbers(left: &CelValue, right: &CelValue) -> Option<Ordering> {
    let whole = |value: &CelValue| match *value {
        CelValue::Int(number) => Some(i128::from(number)),
        CelValue::Uint(number) => Some(i128::from(number)),
        _ => None,
    };
    let real = |value: &CelValue| match *value {
        CelValue::Double(number) => Some(number),
        _ => Some(whole(value)? as f64),
    };
    match (whole(left), whole(right)) {
        (Some(left), Some(right)) => Some(left.cmp(&right)),
        _ => real(left)?.partial_cmp(&real(right)?),
    }
}

pub(super) fn compare<'a>(
    left: &CelValue<'a>,
    right: &CelValue<'a>,
    budget: &mut StepBudget,
) -> CelResult<'a, Ordering> {
    if let (Some(left), Some(right)) = (left.as_text(), right.as_text()) {
        budget.charge_bytes(left.len().min(right.len()))?;
        return Ok(left.cmp(right));
    }
    match (left, right) {
        (CelValue::Bool(left), CelValue::Bool(right)) => Ok(left.cmp(right)),
        (CelValue::Bytes(left), CelValue::Bytes(right)) => {
            budget.charge_bytes(left.len().min(right.len()))?;
            Ok(left.cmp(right))
        }
        (CelValue::Added(left), CelValue::Added(right)) => compare_added(left, right),
        _ => compare_numbers(left, right).ok_or(Stop::WrongType),
    }
}

pub(super) fn compare_added(left: &Added, right: &Added) -> CelResult<'static, Ordering> {
    match (left, right) {
        (Added::Duration(a), Added::Duration(b)) | (Added::Instant(a), Added::Instant(b)) => Ok(a.cmp(b)),
        (Added::Quantity(a), Added::Quantity(b)) => Ok(a.nanos.cmp(&b.nanos)),
        (Added::Version(a), Added::Version(b)) => Ok(a.cmp_precedence(b)),
        _ => Err(UNSUPPORTED),
    }
}

pub(super) fn add<'a>(left: &CelValue<'a>, right: &CelValue<'a>, budget: &mut StepBudget) -> CelResult<'a> {
    if let (Some(left), Some(right)) = (left.as_text(), right.as_text()) {
        budget.charge_bytes(left.len() + right.len())?;
        return Ok(CelValue::text([left, right].concat()));
    }
    if let (CelValue::Bytes(left), CelValue::Bytes(right)) = (left, right) {
        budget.charge_bytes(left.len() + right.len())?;
        return Ok(CelValue::Bytes([&left[..], &right[..]].concat().into()));
    }
    match (left.list_length(), right.list_length()) {
        (Some(_), Some(0)) => Ok(left.clone()),
        (Some(_), Some(_)) if matches!(left, CelValue::Subtree(tree) if tree.is_unordered()) => {
            Err(Stop::Unknown("it joins lists whose items have keys"))
        }
        (Some(0), Some(_)) => Ok(right.clone()),
        (Some(left_length), Some(right_length)) => {
            budget.charge(left_length + right_length)?;
            let mut items = Vec::with_capacity(left_length + right_length);
            for (list, length) in [(left, left_length), (right, right_length)] {
                for index in 0..length {
                    items.push(list.item(index)?);
                }
            }
            Ok(CelValue::list(items))
        }
        _ => arithmetic(BinaryOperator::Add, left, right),
    }
}

fn arithmetic<'a>(operator: BinaryOperator, left: &CelValue<'a>, right: &CelValue<'a>) -> CelResult<'a> {
    let result = match (left, right) {
        (CelValue::Int(a), CelValue::Int(b)) => {
            of_integers(operator, (*a).into(), (*b).into()).and_then(|it| it.try_into().ok()).map(CelValue::Int)
        }
        (CelValue::Uint(a), CelValue::Uint(b)) => {
            of_integers(operator, (*a).into(), (*b).into()).and_then(|it| it.try_into().ok()).map(CelValue::Uint)
        }
        (CelValue::Double(a), CelValue::Double(b)) => Some(CelValue::Double(match operator {
            BinaryOperator::Add => a + b,
            BinaryOperator::Subtract => a - b,
            BinaryOperator::Multiply => a * b,
            BinaryOperator::Divide => a / b,
            _ => return Err(Stop::WrongType),
        })),
        (CelValue::Added(a), CelValue::Added(b)) => Some(CelValue::added(of_times(operator, a, b)?)),
        _ => return Err(Stop::WrongType),
    };
    result.ok_or(Stop::Arithmetic)
}

fn of_integers(operator: BinaryOperator, left: i128, right: i128) -> Option<i128> {
    match operator {
        BinaryOperator::Add => left.checked_add(right),
        BinaryOperator::Subtract => left.checked_sub(right),
        BinaryOperator::Multiply => left.checked_mul(right),
        BinaryOperator::Divide => left.checked_div(right),
        _ => left.checked_rem(right),
    }
}

fn of_times(operator: BinaryOperator, left: &Added, right: &Added) -> CelResult<'static, Added> {
    use Added::{Duration, Instant};
    use BinaryOperator::{Add, Subtract};
    Ok(match (operator, left, right) {
        (Add, Duration(a), Duration(b)) => Duration(a.saturating_add(*b)),
        (Add, Duration(a), Instant(b)) | (Add, Instant(a), Duration(b)) => Instant(a.saturating_add(*b)),
        (Subtract, Duration(a), Duration(b)) | (Subtract, Instant(a), Instant(b)) => Duration(a.saturating_sub(*b)),
        (Subtract, Instant(a), Duration(b)) => Instant(a.saturating_sub(*b)),
        _ => return Err(UNSUPPORTED),
    })
}

/// The items in the order of their keys.
pub(super) fn sorted<'a>(mut keyed: Vec<(CelValue<'a>, CelValue<'a>)>, budget: &mut StepBudget) -> CelResult<'a> {
    // Sorting needs a total order, and so keys of one type, none of which is NaN.
    let mut weight = 0;
    for (key, _) in &keyed {
        if key.type_name().ok() != keyed[0].0.type_name().ok() {
            return Err(UNSUPPORTED);
        }
        compare(key, &keyed[0].0, budget)?;
        weight += 1 + key.as_text().map_or(0, str::len) / 10;
    }
    budget.charge(weight * keyed.len().max(2).ilog2() as usize)?;
    keyed.sort_by(|(a, _), (b, _)| compare(a, b, &mut StepBudget::default()).unwrap_or(Ordering::Equal));
    Ok(CelValue::list(keyed.into_iter().map(|(_, item)| item).collect()))
}
