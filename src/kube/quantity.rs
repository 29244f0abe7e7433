//! Resource quantities such as `500m` and `1Gi`, and the spelling in which the API server returns them.

const DECIMAL_SUFFIXES: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
const BINARY_SUFFIXES: [&str; 7] = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
/// A quantity of `1`, in the billionths that [`nanos`] gives.
pub(crate) const ONE: i128 = 1_000_000_000;
const NANO: i32 = -9;
const MILLI: i32 = -3;

#[derive(Clone, Copy)]
enum Suffix {
    /// A power of ten, as a letter.
    Decimal(i32),
    /// A power of ten, as in `e3`.
    Exponent(i32),
    /// A power of 1024.
    Binary(u32),
}

/// A quantity as written, in parts.
struct WrittenQuantity<'a> {
    negative: bool,
    /// Without leading zeros.
    whole: &'a str,
    fraction: &'a str,
    suffix: Suffix,
}

pub(crate) fn is_valid(text: &str) -> bool {
    WrittenQuantity::parse(text).is_some()
}

/// Its value in billionths, rounded up. `None` if it is no quantity, or is too large or too long to hold.
pub(crate) fn nanos(text: &str) -> Option<i128> {
    let written = WrittenQuantity::parse(text)?;
    let mut number: u128 = format!("0{}{}", written.whole, written.fraction).parse().ok()?;
    let mut exponent = -NANO - i32::try_from(written.fraction.len()).ok()?;
    match written.suffix {
        Suffix::Decimal(power) | Suffix::Exponent(power) => exponent = exponent.checked_add(power)?,
        Suffix::Binary(power) => number = number.checked_mul(1024_u128.pow(power))?,
    }
    let scale = 10_u128.checked_pow(exponent.unsigned_abs())?;
    let size = i128::try_from(if exponent < 0 { number.div_ceil(scale) } else { number.checked_mul(scale)? }).ok()?;
    Some(if written.negative { -size } else { size })
}

/// Whether the server takes it for an integer. That goes by the spelling: `1` is one, and `1000m` and `1.5Gi` are not.
pub(crate) fn is_written_as_integer(text: &str) -> bool {
    WrittenQuantity::parse(text).is_some_and(|written| {
        written.is_short()
            && match written.suffix {
                Suffix::Binary(_) => true,
                Suffix::Decimal(power) | Suffix::Exponent(power) => power >= written.fraction.len() as i32,
            }
    })
}

/// What the server returns for `text`, rounded up to a thousandth if `milli`.
/// `None` if it is no quantity, or so large or long that it has no use.
pub(crate) fn as_returned(text: &str, milli: bool) -> Option<String> {
    // The server parses it twice, from the request and from storage, and the second time can respell it again.
    let stored = WrittenQuantity::parse(text)?.respell(text.trim(), if milli { MILLI } else { NANO })?;
    WrittenQuantity::parse(&stored)?.respell(&stored, NANO)
}

impl<'a> WrittenQuantity<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let text = Some(text.trim()).filter(|text| !text.is_empty())?;
        let digits = |text: &'a str| text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
        let (whole, rest) = digits(text.strip_prefix(['-', '+']).unwrap_or(text));
        let (fraction, rest) = rest.strip_prefix('.').map_or(("", rest), digits);
        let suffix = if let Some(index) = DECIMAL_SUFFIXES.iter().position(|suffix| *suffix == rest) {
            Suffix::Decimal(index as i32 * 3 + NANO)
        } else if let Some(index) = BINARY_SUFFIXES.iter().position(|suffix| *suffix == rest) {
            Suffix::Binary(index as u32)
        } else {
            Suffix::Exponent(rest.strip_prefix(['e', 'E'])?.parse().ok()?)
        };
        Some(Self { negative: text.starts_with('-'), whole: whole.trim_start_matches('0'), fraction, suffix })
    }

    /// The server holds a short quantity in 64 bits, and any other as a decimal of any length.
    fn is_short(&self) -> bool {
        let digits = self.whole.len() + self.fraction.len();
        match self.suffix {
            Suffix::Binary(power) => self.fraction.is_empty() && digits + 3 * power as usize <= 14,
            _ => digits <= 18,
        }
    }

    /// The server does not respell a short quantity that looks canonical at a glance, `+1` and `1.500` included.
    fn is_kept(&self, digits: &str, number: u128, exponent: i32) -> bool {
        self.is_short()
            && match self.suffix {
                Suffix::Binary(_) => !number.is_multiple_of(8),
                _ => exponent % 3 == 0 && !self.whole.is_empty() && !digits.ends_with("000"),
            }
    }

    fn respell(&self, text: &str, finest: i32) -> Option<String> {
        // The value is `number` times ten to the `exponent`.
        let digits = format!("{}{}", self.whole, self.fraction);
        let mut number: u128 = if digits.is_empty() { 0 } else { digits.parse().ok()? };
        let mut exponent = -i32::try_from(self.fraction.len()).ok()?;
        if let Suffix::Decimal(power) | Suffix::Exponent(power) = self.suffix {
            exponent = exponent.checked_add(power).filter(|exponent| exponent.unsigned_abs() < 1000)?;
        }
        if number == 0 {
            return Some("0".to_owned());
        }
        if exponent >= finest && self.is_kept(&digits, number, exponent) {
            return Some(text.to_owned());
        }
        if let Suffix::Binary(power) = self.suffix {
            number = number.checked_mul(1024_u128.pow(power))?;
        }
        while exponent < finest {
            (number, exponent) = (number.div_ceil(10), exponent + 1);
        }
        while number.is_multiple_of(10) {
            (number, exponent) = (number / 10, exponent + 1);
        }

        let sign = if self.negative { "-" } else { "" };
        if let Suffix::Binary(_) = self.suffix {
            let scale = 10_u128.checked_pow(exponent.unsigned_abs())?;
            let mut bytes = if exponent < 0 { number / scale } else { number.checked_mul(scale)? };
            if bytes >= i64::MAX as u128 {
                return Some(format!("{sign}{}", i64::MAX));
            }
            if exponent >= 0 && bytes >= 1024 {
                let power = bytes.trailing_zeros() / 10;
                bytes >>= 10 * power;
                return Some(format!("{sign}{bytes}{}", BINARY_SUFFIXES[power as usize]));
            }
        }
        let excess = exponent.rem_euclid(3);
        let (zeros, exponent) = ("0".repeat(excess as usize), exponent - excess);
        Some(match self.suffix {
            Suffix::Exponent(_) if exponent != 0 => format!("{sign}{number}{zeros}e{exponent}"),
            _ => format!("{sign}{number}{zeros}{}", DECIMAL_SUFFIXES.get((exponent - NANO) as usize / 3)?),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Every pair is what kube-apiserver 1.34.3 returned for a container's request.
    #[test]
    fn respells_as_the_server_does() {
        let pairs = "0.5 500m, 1000m 1, 0m 0, 1024Mi 1Gi, 1.5Gi 1536Mi, 0.1Gi 107374182400m, 1000M 1G, 1000000 1M, \
                     100u 1m, 12e2 1200, 1.0Gi 1Gi, 1000Mi 1000Mi, 1073741824 1073741824, 1e3 1e3, +1 +1, \
                     1.500 1.500, 0100m 0100m";
        for (written, returned) in pairs.split(", ").filter_map(|pair| pair.split_once(' ')) {
            assert_eq!(as_returned(written, true).as_deref(), Some(returned), "{written}");
        }
        assert_eq!(as_returned("100u", false).as_deref(), Some("100u"));
    }

    #[test]
    fn has_no_opinion_on_nonsense() {
        for text in ["", "1GB", "1 Gi", "1gi", "1K", "one", "1e", "1.2.3"] {
            assert!(!is_valid(text), "{text}");
        }
        for text in ["1e2000000000", "1e-2147483648", "1000E", &"9".repeat(100)] {
            assert_eq!(as_returned(text, true), None, "{text}");
        }
    }
}
