//! Numbers under `printf`'s verbs. Each writer says whether the verb fits.

use super::quote;
use super::verb::Verb;
use crate::template::value::Integer;
use crate::template::{Error, Result, unicode};

fn sign(is_negative: bool, verb: &Verb) -> &'static str {
    match () {
        () if is_negative => "-",
        // After `%+v`, the plus asks for field names.
        () if verb.has_plus && (verb.letter != 'v' || verb.is_mistaken) => "+",
        () if verb.has_space => " ",
        () => "",
    }
}

pub(super) fn integer(out: &mut String, int: i64, ty: Integer, verb: &Verb) -> bool {
    let size = int.unsigned_abs();
    let character = u32::try_from(int).ok().and_then(char::from_u32);
    let asks_for_syntax = verb.is_alternate && !verb.is_mistaken && matches!(ty, Integer::Uint8 | Integer::Uint64);
    let (digits, prefix) = match verb.letter {
        'v' if asks_for_syntax => (format!("{size:x}"), "0x"),
        'v' | 'd' => (itoa::Buffer::new().format(size).to_owned(), ""),
        'b' => (format!("{size:b}"), "0b"),
        'o' | 'O' => (format!("{size:o}"), "0"),
        'x' => (format!("{size:x}"), "0x"),
        'X' => (format!("{size:X}"), "0X"),
        'c' => return verb.pad(out, character.unwrap_or('\u{fffd}').encode_utf8(&mut [0; 4])),
        'q' => return verb.pad(out, &quote::character(character.unwrap_or('\u{fffd}'), verb.has_plus)),
        'U' => {
            let shown = character.filter(|&c| verb.is_alternate && unicode::is_printable(c));
            let code = format!("{int:X}");
            let zeros = "0".repeat(verb.precision.unwrap_or(0).max(4).saturating_sub(code.len()));
            let text = format!("U+{zeros}{code}{}", shown.map(|c| format!(" '{c}'")).unwrap_or_default());
            return Verb { has_zero: false, ..*verb }.pad(out, &text);
        }
        _ => return false,
    };
    let spaced = Verb { has_zero: false, ..*verb };
    if (int, verb.precision) == (0, Some(0)) {
        return spaced.pad(out, "");
    }
    let sign = sign(int < 0, verb);
    let filling = verb.width.filter(|_| verb.has_zero && !verb.is_left).map(|width| width.saturating_sub(sign.len()));
    let zeros = "0".repeat(verb.precision.or(filling).unwrap_or(0).saturating_sub(digits.len()));
    let is_redundant = prefix == "0" && (!zeros.is_empty() || int == 0);
    let prefix = if verb.is_alternate && !is_redundant { prefix } else { "" };
    spaced.pad(out, &[sign, if verb.letter == 'O' { "0o" } else { "" }, prefix, &zeros, &digits].concat())
}

pub(super) fn float(out: &mut String, float: f64, verb: &Verb) -> Result<bool> {
    let size = float.abs();
    let has_point_forced = verb.is_alternate && (verb.letter != 'v' || verb.is_mistaken);
    let digits = match verb.letter {
        'v' | 'g' | 'G' | 'e' | 'E' | 'f' | 'F' if !float.is_finite() => {
            let sign = sign(float < 0.0, verb);
            let text = if float.is_nan() { [sign, "NaN"] } else { [if sign.is_empty() { "+" } else { sign }, "Inf"] };
            return Ok(Verb { has_zero: false, ..*verb }.pad(out, &text.concat()));
        }
        'v' | 'g' | 'G' | 'e' | 'E' | 'f' | 'F' if has_point_forced || verb.precision > Some(1000) => {
            return Err(Error::unsupported("`#`, or a precision past 1000, for a float in `printf`"));
        }
        'v' | 'g' => shorter_form(size, verb.precision),
        'G' => shorter_form(size, verb.precision).to_uppercase(),
        'e' => with_exponent(&format!("{size:.*e}", verb.precision.unwrap_or(6))),
        'E' => with_exponent(&format!("{size:.*e}", verb.precision.unwrap_or(6))).to_uppercase(),
        'f' | 'F' => format!("{size:.*}", verb.precision.unwrap_or(6)),
        'b' | 'x' | 'X' => return Err(Error::unsupported(format_args!("`%{}` of a float in `printf`", verb.letter))),
        _ => return Ok(false),
    };
    let sign = sign(float.is_sign_negative(), verb);
    if verb.has_zero && !verb.is_left {
        out.push_str(sign);
        return Ok(Verb { width: verb.width.map(|width| width.saturating_sub(sign.len())), ..*verb }.pad(out, &digits));
    }
    Ok(verb.pad(out, &[sign, &digits].concat()))
}

fn split_exponent(scientific: &str) -> (&str, i32) {
    let (mantissa, exponent) = scientific.split_once('e').unwrap_or((scientific, "0"));
    (mantissa, exponent.parse().unwrap_or(0))
}

/// Go writes an exponent with a sign and at least two digits.
fn with_exponent(scientific: &str) -> String {
    let (mantissa, exponent) = split_exponent(scientific);
    format!("{mantissa}e{exponent:+03}")
}

/// `%g`. This is why a million from a values file prints as `1e+06`.
fn shorter_form(size: f64, precision: Option<usize>) -> String {
    let Some(significant) = precision.map(|precision| precision.max(1)) else {
        if size < 1e6 && size.fract() == 0.0 {
            return itoa::Buffer::new().format(size as u32).to_owned();
        }
        return crate::yaml::scalar::yaml_float(size);
    };
    let scientific = format!("{size:.*e}", significant - 1);
    let (mantissa, exponent) = split_exponent(&scientific);
    let without_zeros = |text: &str| {
        (if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { text }).to_owned()
    };
    if exponent < -4 || exponent >= significant as i32 {
        return format!("{}e{exponent:+03}", without_zeros(mantissa));
    }
    without_zeros(&format!("{size:.*}", (significant as i32 - 1 - exponent) as usize))
}
