//! The functions that an expression may call: CEL's own, and those of Kubernetes' libraries.

mod collections;
mod numbers;
mod scalars;
mod strings;

use smallvec::SmallVec;

use super::budget::StepBudget;
use super::values::{Added, CelResult, CelValue, Stop, UNSUPPORTED};

/// What `has(variables.name)` calls.
pub(super) const IS_DEFINED: &str = "_isDefined";
pub(super) const UNSUPPORTED_PATTERN: Stop = Stop::Unknown("its regular expression is not supported");

const NAMES: &str = "bool bytes double dyn int string type uint size \
    hasValue value optional.of optional.none optional.ofNonZeroValue optional.unwrap unwrapOpt \
    contains startsWith endsWith charAt indexOf lastIndexOf lowerAscii upperAscii trim split substring replace join \
    format reverse strings.quote base64.encode base64.decode matches find findAll \
    slice flatten sort distinct lists.range isSorted sum min max first last \
    sets.contains sets.equivalent sets.intersects \
    math.abs math.ceil math.floor math.round math.sign math.trunc math.greatest math.least \
    duration timestamp getHours getMinutes getSeconds getMilliseconds getDayOfWeek \
    getFullYear getMonth getDate getDayOfMonth getDayOfYear \
    quantity isQuantity sign isInteger asInteger asApproximateFloat add sub \
    isLessThan isGreaterThan compareTo semver isSemver major minor patch \
    ip isIP ip.isCanonical family isUnspecified isLoopback isLinkLocalMulticast isLinkLocalUnicast \
    isGlobalUnicast cidr isCIDR containsIP containsCIDR masked prefixLength \
    url isURL getScheme getHost getHostname getPort getEscapedPath getQuery \
    format.named format.dns1123Label format.dns1123Subdomain format.dns1035Label format.qualifiedName \
    format.dns1123LabelPrefix format.dns1123SubdomainPrefix format.dns1035LabelPrefix format.labelValue \
    format.uri format.uuid format.byte format.date format.datetime validate";

pub(super) fn has(name: &str) -> bool {
    NAMES.split(' ').any(|known| known == name)
}

/// An argument in a form that patterns can match.
#[derive(Clone, Copy)]
enum Argument<'v> {
    Text(&'v str),
    Int(i64),
    Bool(bool),
    Added(&'v Added),
    Other,
}

fn argument<'v>(value: &'v CelValue) -> Argument<'v> {
    match value {
        CelValue::Int(number) => Argument::Int(*number),
        CelValue::Bool(flag) => Argument::Bool(*flag),
        CelValue::Added(added) => Argument::Added(added),
        _ => value.as_text().map_or(Argument::Other, Argument::Text),
    }
}

/// A method's target is the first of `values`.
pub(super) fn call<'a>(name: &'a str, values: &[CelValue<'a>], budget: &mut StepBudget) -> CelResult<'a> {
    if let Some(result) = of_any_type(name, values, budget) {
        return result;
    }
    let arguments: SmallVec<[Argument; 3]> = values.iter().map(argument).collect();
    budget.charge_bytes(values.iter().filter_map(CelValue::as_text).map(str::len).sum())?;
    match (values, &arguments[..]) {
        ([subject, rest @ ..], _) if subject.list_length().is_some() => collections::call(name, subject, rest, budget),
        ([_, values], [Argument::Text(pattern), _]) if name == "format" => strings::format(pattern, values, budget),
        (_, [Argument::Text(subject), rest @ ..]) => {
            strings::call(name, subject, rest, budget).unwrap_or_else(|| scalars::call(name, &arguments))
        }
        (_, [] | [Argument::Added(_), ..]) => scalars::call(name, &arguments),
        _ => numbers::call(name, values, budget),
    }
}

fn of_any_type<'a>(name: &'a str, values: &[CelValue<'a>], budget: &mut StepBudget) -> Option<CelResult<'a>> {
    Some(match (name, values) {
        ("size", [value]) => size(value, budget).and_then(int),
        ("hasValue", [CelValue::Optional(inner)]) => flag(inner.is_some()),
        ("value", [CelValue::Optional(inner)]) => inner.as_deref().cloned().ok_or(Stop::Refused(name)),
        ("dyn", [value]) => Ok(value.clone()),
        ("type", [value]) => value.type_name().map(CelValue::Type),
        ("optional.none", []) => Ok(CelValue::Optional(None)),
        ("optional.of", [value]) => Ok(CelValue::optional(Some(value.clone()))),
        ("optional.ofNonZeroValue", [value]) => {
            is_zero(value, budget).map(|is_zero| CelValue::optional((!is_zero).then(|| value.clone())))
        }
        (IS_DEFINED, [_]) => flag(true),
        _ => return None,
    })
}

fn size<'a>(value: &CelValue<'a>, budget: &mut StepBudget) -> CelResult<'a, usize> {
    if let Some(text) = value.as_text() {
        budget.charge_bytes(text.len() / 16)?;
        return Ok(text.chars().count());
    }
    match value {
        CelValue::Bytes(bytes) => Ok(bytes.len()),
        _ if value.is_map() => {
            let length = value.keys()?.len();
            budget.charge(length)?;
            Ok(length)
        }
        _ => value.list_length().ok_or(Stop::WrongType),
    }
}

fn is_zero<'a>(value: &CelValue<'a>, budget: &mut StepBudget) -> CelResult<'a, bool> {
    Ok(match value {
        CelValue::Null | CelValue::Bool(false) | CelValue::Int(0) | CelValue::Uint(0) => true,
        CelValue::Bool(_) | CelValue::Int(_) | CelValue::Uint(_) | CelValue::Type(_) | CelValue::Optional(_) => false,
        CelValue::Double(number) => *number == 0.0,
        CelValue::Added(_) => return Err(UNSUPPORTED),
        _ => size(value, budget)? == 0,
    })
}

/// A search may have to hold each part of the text against each part of the pattern.
pub(super) fn charge_for_search(text: &str, pattern: &str, budget: &mut StepBudget) -> CelResult<'static, ()> {
    budget.charge((1 + text.len() / 10).saturating_mul(1 + pattern.len() / 4))
}

fn flag<'a>(value: bool) -> CelResult<'a> {
    Ok(CelValue::Bool(value))
}

fn int<'a>(value: impl TryInto<i64>) -> CelResult<'a> {
    value.try_into().map(CelValue::Int).map_err(|_| UNSUPPORTED)
}

fn text<'a>(value: impl ToString) -> CelResult<'a> {
    Ok(CelValue::text(value.to_string()))
}

fn list<'a>(items: impl IntoIterator<Item = CelResult<'a>>) -> CelResult<'a> {
    Ok(CelValue::list(items.into_iter().collect::<Result<_, _>>()?))
}
