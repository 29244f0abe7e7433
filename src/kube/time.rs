//! Durations and instants as Go writes them, in nanoseconds.

pub(crate) const SECOND: i128 = 1_000_000_000;
pub(crate) const DAY: i128 = 86_400 * SECOND;

/// A duration such as `1h30m` or `-1.5s`.
pub(crate) fn duration(text: &str) -> Option<i128> {
    let mut rest = text.strip_prefix(['-', '+']).unwrap_or(text);
    if rest == "0" {
        return Some(0);
    }
    let is_numeric = |c: char| c.is_ascii_digit() || c == '.';
    let mut total: i128 = 0;
    loop {
        let (number, after) = rest.split_at(rest.find(|c| !is_numeric(c))?);
        let (unit, after) = after.split_at(after.find(is_numeric).unwrap_or(after.len()));
        let unit = match unit {
            "ns" => 1,
            "us" | "µs" | "μs" => 1_000,
            "ms" => 1_000_000,
            "s" => SECOND,
            "m" => 60 * SECOND,
            "h" => 3600 * SECOND,
            _ => return None,
        };
        total = total.checked_add(scaled(number, unit)?).filter(|total| *total <= i64::MAX.into())?;
        rest = after;
        if rest.is_empty() {
            return Some(if text.starts_with('-') { -total } else { total });
        }
    }
}

/// A decimal number times `unit`.
fn scaled(number: &str, unit: i128) -> Option<i128> {
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let fraction = &fraction[..fraction.len().min(18)];
    let digits: i128 = format!("{whole}{fraction}").parse().ok()?;
    Some(digits.checked_mul(unit)? / 10_i128.pow(fraction.len() as u32))
}

/// Numbers of exactly these widths, with `separator` between them.
fn numbers<const N: usize>(text: &str, separator: char, widths: [usize; N]) -> Option<[i128; N]> {
    let mut parts = text.split(separator);
    let mut numbers = [0; N];
    for (number, width) in numbers.iter_mut().zip(widths) {
        let part = parts.next().filter(|part| part.len() == width && part.bytes().all(|it| it.is_ascii_digit()))?;
        *number = part.parse().ok()?;
    }
    parts.next().is_none().then_some(numbers)
}

/// The start of a day such as `2024-02-29`, since 1970.
pub(crate) fn date(text: &str) -> Option<i128> {
    let [year, month, day] = numbers(text, '-', [4, 2, 2])?;
    let is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    let lengths = [31, 28 + i128::from(is_leap), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
    let (length, earlier) = lengths.get(..month as usize)?.split_last()?;
    let days_before = |year: i128| year * 365 + (year + 3) / 4 - (year + 99) / 100 + (year + 399) / 400;
    let days = days_before(year) - days_before(1970) + earlier.iter().sum::<i128>() + day - 1;
    (1..=*length).contains(&day).then_some(days * DAY)
}

/// An instant of RFC 3339, such as `2024-02-29T12:00:00Z`, since 1970.
pub(crate) fn instant(text: &str) -> Option<i128> {
    let (day, rest) = text.split_once('T')?;
    let (clock, zone) = rest.split_at(rest.find(['Z', '+', '-'])?);
    let (clock, fraction) = clock.split_once(['.', ',']).unwrap_or((clock, "0"));
    let [hour, minute, second] = numbers(clock, ':', [2, 2, 2])?;
    let [zone_hour, zone_minute] = if zone == "Z" { [0, 0] } else { numbers(&zone[1..], ':', [2, 2])? };
    let offset = (zone_hour * 60 + zone_minute) * if zone.starts_with('-') { -60 } else { 60 };
    let is_fraction = !fraction.is_empty() && fraction.bytes().all(|byte| byte.is_ascii_digit());
    if hour > 23 || minute > 59 || second > 59 || !is_fraction {
        return None;
    }
    Some(date(day)? + (hour * 3600 + minute * 60 + second - offset) * SECOND + scaled(&format!(".{fraction}"), SECOND)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_durations_and_instants() {
        assert_eq!(duration("1h30m"), Some(5400 * SECOND));
        assert_eq!(duration("-1.5s"), Some(-3 * SECOND / 2));
        assert!(["", "1", "1d", "h", "1.2.3s", "9999999h"].iter().all(|text| duration(text).is_none()));
        assert_eq!(instant("1970-01-01T01:00:00.5+01:00"), Some(SECOND / 2));
        assert_eq!(instant("2024-02-29T00:00:00Z"), Some(1_709_164_800 * SECOND));
        assert!(["2023-02-29", "2024-00-01", "2024-13-01", "2024-1-1"].iter().all(|text| date(text).is_none()));
    }
}
