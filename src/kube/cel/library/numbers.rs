//! The functions on numbers, booleans and bytes, most of which convert them.

use super::{collections, int, list, text};
use crate::kube::base64;
use crate::kube::cel::budget::StepBudget;
use crate::kube::cel::values::{CelResult, CelValue, Stop, UNSUPPORTED};

pub(super) fn call<'a>(name: &'a str, values: &[CelValue<'a>], budget: &mut StepBudget) -> CelResult<'a> {
    let refused = Stop::Refused(name);
    match (name, values) {
        ("math.least" | "math.greatest", _) => collections::of_items(name, values, budget),
        ("bool", [value @ CelValue::Bool(_)]) => Ok(value.clone()),
        ("string", [CelValue::Bool(flag)]) => text(flag),
        ("lists.range", &[CelValue::Int(length)]) => {
            budget.charge(usize::try_from(length).unwrap_or_default())?;
            list((0..length).map(int))
        }
        (_, &[CelValue::Int(number)]) => of_integer(name, number.into()),
        ("math.abs" | "math.sign", [CelValue::Uint(_)]) => Err(UNSUPPORTED),
        (_, &[CelValue::Uint(number)]) => of_integer(name, number.into()),
        (_, &[CelValue::Double(number)]) => of_double(name, number),
        (_, [value @ CelValue::Bytes(bytes)]) => {
            budget.charge_bytes(bytes.len())?;
            match name {
                "bytes" => Ok(value.clone()),
                "string" => text(str::from_utf8(bytes).map_err(|_| refused)?),
                "base64.encode" => text(base64::encode(bytes)),
                _ => Err(UNSUPPORTED),
            }
        }
        // The server has no other overloads of these either.
        ("startsWith" | "endsWith" | "contains" | "matches" | "quantity", _) => Err(Stop::WrongType),
        _ => Err(UNSUPPORTED),
    }
}

fn of_integer(name: &str, number: i128) -> CelResult<'_> {
    let refused = |_| Stop::Refused(name);
    match name {
        "int" => number.try_into().map(CelValue::Int).map_err(refused),
        "uint" => number.try_into().map(CelValue::Uint).map_err(refused),
        "double" => Ok(CelValue::Double(number as f64)),
        "string" => text(number),
        "math.abs" => number.abs().try_into().map(CelValue::Int).map_err(refused),
        "math.sign" => int(number.signum()),
        "quantity" => Err(Stop::WrongType),
        _ => Err(UNSUPPORTED),
    }
}

fn of_double(name: &str, number: f64) -> CelResult<'_> {
    Ok(CelValue::Double(match name {
        "int" | "uint" if number.is_finite() => return of_integer(name, number as i128),
        // Go writes an exponent outside this range.
        "string" if number == 0.0 || (1e-4..1e21).contains(&number.abs()) => return text(number),
        "double" => number,
        "math.abs" => number.abs(),
        "math.ceil" => number.ceil(),
        "math.floor" => number.floor(),
        "math.round" => number.round(),
        "math.trunc" => number.trunc(),
        "math.sign" if number == 0.0 => 0.0,
        "math.sign" => number.signum(),
        _ => return Err(UNSUPPORTED),
    }))
}
