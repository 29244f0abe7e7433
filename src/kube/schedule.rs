//! A CronJob's schedule and time zone.

use super::time;

const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const DAYS: [&str; 7] = ["sun", "mon", "tue", "wed", "thu", "fri", "sat"];
/// The first and last value of each field, and the names of its values.
const FIELDS: [(u32, u32, &[&str]); 5] = [(0, 59, &[]), (0, 23, &[]), (1, 31, &[]), (1, 12, &MONTHS), (0, 6, &DAYS)];

pub(crate) fn is_valid(text: &str) -> bool {
    let has_zone = text.starts_with("TZ=") || text.starts_with("CRON_TZ=");
    let text = if has_zone { text.split_once(' ').map_or("", |(_, rest)| rest.trim()) } else { text };
    if let Some(word) = text.strip_prefix('@') {
        return ["yearly", "annually", "monthly", "weekly", "daily", "midnight", "hourly"].contains(&word)
            || word.strip_prefix("every ").and_then(time::duration).is_some();
    }
    let fields: Vec<&str> = text.split_whitespace().collect();
    fields.len() == FIELDS.len()
        && fields.iter().zip(FIELDS).all(|(field, bounds)| {
            field.split(',').filter(|range| !range.is_empty()).all(|range| is_range(range, bounds))
        })
}

fn is_range(text: &str, (first, last, names): (u32, u32, &[&str])) -> bool {
    let (range, step) = text.split_once('/').unwrap_or((text, "1"));
    let (from, to) = range.split_once('-').unwrap_or((range, range));
    let value = |text: &str| {
        let named = names.iter().position(|name| name.eq_ignore_ascii_case(text));
        named.map(|index| first + index as u32).or(text.parse().ok()).filter(|value| (first..=last).contains(value))
    };
    step.parse::<u64>().is_ok_and(|step| step > 0)
        && (matches!(from, "*" | "?") || value(from).zip(value(to)).is_some_and(|(from, to)| from <= to))
}

pub(super) fn is_time_zone(text: &str) -> bool {
    include_str!("time-zones.txt").lines().skip(1).flat_map(str::split_whitespace).any(|zone| zone == text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_schedules_as_the_server_does() {
        for good in ["*/5 * * * *", "0 0 1,15 JAN-mar Mon", "@daily", "@every 1h30m", "0 9-17/2 ? * 0"] {
            assert!(is_valid(good), "{good}");
        }
        for bad in ["* * * *", "0 * * * * *", "60 * * * *", "* * * * 7", "*/0 * * * *", "5-1 * * * *", "@reboot"] {
            assert!(!is_valid(bad), "{bad}");
        }
    }
}
