//! Durations and instants as Go writes them, in nanoseconds.

use jiff::civil::Date;

use crate::go;

pub(crate) const SECOND: i128 = go::duration::SECOND as i128;
pub(crate) const DAY: i128 = 86_400 * SECOND;

/// A duration such as `1h30m` or `-1.5s`, as wide as an instant.
pub(crate) fn duration(text: &str) -> Option<i128> {
    go::duration::parse(text).map(i128::from)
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
    let date = Date::new(year as i16, month as i8, day as i8).ok()?;
    Some(date.duration_since(Date::constant(1970, 1, 1)).as_nanos())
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
    let nanoseconds: i128 = format!("{fraction:0<9.9}").parse().ok()?;
    Some(date(day)? + (hour * 3600 + minute * 60 + second - offset) * SECOND + nanoseconds)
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
