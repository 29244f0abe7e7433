//! sprig's arithmetic. It makes a number of anything, and 0 of what it cannot read.

use bigdecimal::{BigDecimal, RoundingMode, Zero};

use crate::template::Parameter::{Any, Float, Int, Many, Str};
use crate::template::parse::{parse_float, parse_int};
use crate::template::value::go;
use crate::template::{Data, Error, Function, List, Result, Runner, Value, converts, format, reads};

pub(super) static FUNCTIONS: &[Function] = &[
    converts("int", &[Any], |_, a| to_int(&a[0]).map(Value::int)),
    converts("int64", &[Any], |_, a| to_int(&a[0]).map(Value::int64)),
    converts("float64", &[Any], |_, a| to_float(&a[0]).map(Value::from)),
    converts("atoi", &[Str], |_, a| Ok(Value::int(saturating_decimal(a[0].text())))),
    converts("toDecimal", &[Any], |run, a| {
        Ok(Value::int64(i64::from_str_radix(&format::plain(&a[0], run.budget)?, 8).unwrap_or(0)))
    }),
    reads("add1", &[Any], |_, a| Ok(Value::int64(to_int(&a[0])?.wrapping_add(1)))),
    reads("add", &[Many(&Any)], |_, a| fold_ints(a, |a, b| Some(a.wrapping_add(b)))),
    reads("sub", &[Any, Any], |_, a| fold_ints(a, |a, b| Some(a.wrapping_sub(b)))),
    reads("mul", &[Any, Many(&Any)], |_, a| fold_ints(a, |a, b| Some(a.wrapping_mul(b)))),
    reads("div", &[Any, Any], |_, a| fold_ints(a, |a, b| (b != 0).then(|| a.wrapping_div(b)))),
    reads("mod", &[Any, Any], |_, a| fold_ints(a, |a, b| (b != 0).then(|| a.wrapping_rem(b)))),
    reads("max", &[Any, Many(&Any)], |_, a| fold_ints(a, |a, b| Some(a.max(b)))),
    reads("min", &[Any, Many(&Any)], |_, a| fold_ints(a, |a, b| Some(a.min(b)))),
    reads("add1f", &[Any], |run, a| fold_decimals(run, &[a[0].clone(), Value::int(1)], |a, b| Some(a + b))),
    reads("addf", &[Many(&Any)], |run, a| fold_decimals(run, a, |a, b| Some(a + b))),
    reads("subf", &[Any, Many(&Any)], |run, a| fold_decimals(run, a, |a, b| Some(a - b))),
    reads("mulf", &[Any, Many(&Any)], |run, a| fold_decimals(run, a, |a, b| Some(a * b))),
    reads("divf", &[Any, Many(&Any)], |run, a| {
        fold_decimals(run, a, |a, b| (!b.is_zero()).then(|| (a / b).with_scale_round(16, RoundingMode::HalfUp)))
    }),
    reads("maxf", &[Any, Many(&Any)], |_, a| extreme(a, std::cmp::Ordering::Greater)),
    reads("minf", &[Any, Many(&Any)], |_, a| extreme(a, std::cmp::Ordering::Less)),
    reads("floor", &[Any], |_, a| Ok(to_float(&a[0])?.floor().into())),
    reads("ceil", &[Any], |_, a| Ok(to_float(&a[0])?.ceil().into())),
    reads("round", &[Any, Int, Many(&Float)], round),
    reads("until", &[Int], |run, a| ints(run, 0, a[0].integer(), a[0].integer().signum())),
    reads("untilStep", &[Int, Int, Int], |run, a| ints(run, a[0].integer(), a[1].integer(), a[2].integer())),
    reads("seq", &[Many(&Int)], sequence),
];

pub(super) fn to_int(value: &Value) -> Result<i64> {
    Ok(match &value.data {
        Data::Int(int, _) => *int,
        Data::Bool(boolean) => (*boolean).into(),
        Data::Float(float) if float.abs() < i64::MAX as f64 => *float as i64,
        Data::Float(_) => {
            return Err(Error::unsupported("an integer of a float that is too large, which differs by processor"));
        }
        Data::Text(text) => {
            let whole = text.trim_end_matches(['0', '.']).len();
            let point = text[whole..].trim_end_matches('.').rfind('.').map(|at| whole + at);
            parse_int(&text[..point.unwrap_or(text.len())]).unwrap_or(0)
        }
        _ => 0,
    })
}

fn to_float(value: &Value) -> Result<f64> {
    Ok(match &value.data {
        Data::Float(float) => *float,
        Data::Text(text) => parse_float(text)?.unwrap_or(0.0),
        _ => to_int(value)? as f64,
    })
}

pub(super) fn saturating_decimal(text: &str) -> i64 {
    text.parse().unwrap_or_else(|error: std::num::ParseIntError| match error.kind() {
        std::num::IntErrorKind::PosOverflow => i64::MAX,
        std::num::IntErrorKind::NegOverflow => i64::MIN,
        _ => 0,
    })
}

fn division_by_zero() -> Error {
    Error::failed("this divides by zero")
}

fn fold_ints(values: &[Value], combine: fn(i64, i64) -> Option<i64>) -> Result<Value> {
    let first = values.first().map_or(Ok(0), to_int)?;
    let mut rest = values.iter().skip(1);
    rest.try_fold(first, |sum, value| combine(sum, to_int(value)?).ok_or_else(division_by_zero)).map(Value::int64)
}

/// These work on the decimals that the floats print as, so that 0.1 and 0.2 make 0.3.
fn fold_decimals(
    run: &Runner,
    values: &[Value],
    combine: fn(BigDecimal, BigDecimal) -> Option<BigDecimal>,
) -> Result<Value> {
    let decimal = |value: &Value| {
        format!("{:e}", to_float(value)?).parse::<BigDecimal>().map_err(|_| Error::failed("this number is not finite"))
    };
    let mut result = values.first().map_or(Ok(BigDecimal::zero()), decimal)?;
    for value in values.iter().skip(1) {
        run.budget.spend(64 + result.digits() as usize + result.fractional_digit_count().unsigned_abs() as usize)?;
        result = combine(result, decimal(value)?).ok_or_else(division_by_zero)?;
    }
    Ok(result.to_scientific_notation().parse::<f64>().unwrap_or_default().into())
}

fn extreme(values: &[Value], wanted: std::cmp::Ordering) -> Result<Value> {
    let floats = values.iter().map(to_float).collect::<Result<Vec<_>>>()?;
    if floats.iter().any(|float| float.is_nan()) {
        return Err(Error::unsupported("`maxf` or `minf` of NaN"));
    }
    Ok(floats
        .into_iter()
        .reduce(|best, next| if next.total_cmp(&best) == wanted { next } else { best })
        .unwrap_or(0.0)
        .into())
}

fn round(_: &mut Runner, arguments: &[Value]) -> Result<Value> {
    let places = arguments[1].integer();
    // Powers of ten are exact up to here, and past it Go's differ from the C library's.
    if places.unsigned_abs() > 22 {
        return Err(Error::unsupported("`round` to more than 22 places"));
    }
    let power = 10u128.pow(places.unsigned_abs() as u32) as f64;
    let scale = if places < 0 { 1.0 / power } else { power };
    let scaled = to_float(&arguments[0])? * scale;
    let goes_up = scaled.fract() >= arguments.get(2).map_or(Ok(0.5), to_float)?;
    Ok((if goes_up { scaled.ceil() } else { scaled.floor() } / scale).into())
}

fn steps(run: &Runner, start: i64, stop: i64, step: i64) -> Result<impl Iterator<Item = i64> + use<>> {
    let heads_there = step != 0 && (stop < start) == (step < 0);
    let count = if heads_there { stop.abs_diff(start).div_ceil(step.unsigned_abs()) } else { 0 };
    run.budget.items(usize::try_from(count).unwrap_or(usize::MAX))?;
    Ok((0..count as i64).map(move |index| start.wrapping_add(index.wrapping_mul(step))))
}

fn ints(run: &Runner, start: i64, stop: i64, step: i64) -> Result<Value> {
    Ok(List::typed(&go::INTS, steps(run, start, stop, step)?.map(Value::int).collect()).into())
}

fn sequence(run: &mut Runner, arguments: &[Value]) -> Result<Value> {
    let (first, step, last) = match arguments {
        [last] => (1, None, last.integer()),
        [first, last] => (first.integer(), None, last.integer()),
        [first, step, last] => (first.integer(), Some(step.integer()), last.integer()),
        _ => return Ok("".into()),
    };
    let direction = if last < first { -1 } else { 1 };
    let mut out = String::new();
    for number in steps(run, first, last.wrapping_add(direction), step.unwrap_or(direction))? {
        out.extend([if out.is_empty() { "" } else { " " }, itoa::Buffer::new().format(number)]);
    }
    Ok(out.into())
}
