//! Comparisons. Go converts nothing: a number from a values file is a float, and cannot be compared with `1`.

use std::cmp::Ordering;

use crate::template::Parameter::{Any, Many};
use crate::template::{Data, Error, Function, Result, Value, reads};

pub(super) static FUNCTIONS: &[Function] = &[
    reads("eq", &[Any, Any, Many(&Any)], |_, a| {
        for other in &a[1..] {
            if is_equal(&a[0], other)? {
                return Ok(true.into());
            }
        }
        Ok(false.into())
    }),
    reads("ne", &[Any, Any], |_, a| Ok((!is_equal(&a[0], &a[1])?).into())),
    reads("lt", &[Any, Any], |_, a| Ok(order(&a[0], &a[1])?.is_lt().into())),
    reads("le", &[Any, Any], |_, a| Ok(order(&a[0], &a[1])?.is_le().into())),
    reads("gt", &[Any, Any], |_, a| Ok(order(&a[0], &a[1])?.is_gt().into())),
    reads("ge", &[Any, Any], |_, a| Ok(order(&a[0], &a[1])?.is_ge().into())),
    reads("deepEqual", &[Any, Any], |run, a| Ok(a[0].deep_equal(&a[1], run.budget)?.into())),
];

fn is_equal(a: &Value, b: &Value) -> Result<bool> {
    let is_nil = |value: &Value| match &value.data {
        Data::List(list) => list.is_nil,
        Data::Map(map) => map.is_nil,
        _ => value.is_nil(),
    };
    match (&a.data, &b.data) {
        (Data::Text(a), Data::Text(b)) => Ok(**a == **b),
        (Data::Bool(a), Data::Bool(b)) => Ok(a == b),
        (Data::Unknown(_), Data::Text(text)) | (Data::Text(text), Data::Unknown(_)) if text.is_empty() => Ok(false),
        _ if a.is_nil() || b.is_nil() || (a.ty().kind == b.ty().kind && (is_nil(a) || is_nil(b))) => {
            Ok(is_nil(a) == is_nil(b))
        }
        _ if a.ty().kind == b.ty().kind && matches!(a.ty().kind, "struct" | "ptr") => {
            Err(Error::unsupported(format_args!("a comparison of two `{}`", a.ty().name)))
        }
        _ => order(a, b).map(Ordering::is_eq),
    }
}

fn order(a: &Value, b: &Value) -> Result<Ordering> {
    match (&a.data, &b.data) {
        (Data::Int(a, _), Data::Int(b, _)) => Ok(a.cmp(b)),
        // Go has `gt` for all that is neither less nor equal.
        (Data::Float(a), Data::Float(b)) => Ok(a.partial_cmp(b).unwrap_or(Ordering::Greater)),
        (Data::Text(_) | Data::Binary(_), Data::Text(_) | Data::Binary(_)) => Ok(a.bytes().cmp(b.bytes())),
        (Data::Unknown(_), _) => Err(a.not_text()),
        (_, Data::Unknown(_)) => Err(b.not_text()),
        _ => {
            let error = Error::failed(format_args!("{} cannot be compared with {}", a.describe(), b.describe()));
            Err(error.map(|error| error.related(a.origin.or(b.origin), "set here")))
        }
    }
}
