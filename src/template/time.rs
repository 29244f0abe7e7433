//! Go's times, on jiff's calendar and zones.

mod layout;
mod parse;

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp, ZonedDateTime};

use super::{Error, Result};

/// The first second of the year 1, which is Go's time that was never set.
const ZERO: i64 = -62_135_596_800;

#[derive(Clone)]
pub(crate) struct Time {
    pub(super) zoned: ZonedDateTime,
    /// Go prints a time from the clock with the seconds since the program started.
    pub(super) is_from_clock: bool,
}

impl Time {
    pub(super) fn new(timestamp: Timestamp, zone: TimeZone) -> Self {
        Self { zoned: timestamp.to_zoned_datetime(zone), is_from_clock: false }
    }

    pub(super) fn zero() -> Self {
        Self::new(Timestamp::constant(ZERO, 0), TimeZone::UTC)
    }

    pub(super) fn from_seconds(seconds: i64) -> Result<Self> {
        Ok(Self::new(Timestamp::from_second(seconds).map_err(out_of_range)?, TimeZone::system()))
    }

    pub(super) fn timestamp(&self) -> Timestamp {
        self.zoned.timestamp()
    }

    /// Rounded down, where jiff rounds toward 1970.
    pub(super) fn since_1970(&self, nanoseconds_a_unit: i128) -> i64 {
        self.timestamp().as_nanosecond().div_euclid(nanoseconds_a_unit) as i64
    }

    pub(super) fn is_zero(&self) -> bool {
        self.timestamp() == Timestamp::constant(ZERO, 0)
    }

    pub(super) fn add(&self, nanoseconds: i64) -> Result<Self> {
        let zoned = self.zoned.checked_add(SignedDuration::from_nanos(nanoseconds)).map_err(out_of_range)?;
        Ok(Self { zoned, ..*self })
    }

    /// Days past the end of a month run into the next.
    pub(super) fn add_date(&self, years: i64, months: i64, days: i64) -> Result<Self> {
        let moved = || {
            let first = self.zoned.datetime().first_of_month();
            let months = jiff::Span::new().try_months(years.saturating_mul(12).saturating_add(months))?;
            let days = jiff::Span::new().try_days(days.saturating_add(i64::from(self.zoned.day()) - 1))?;
            first.checked_add(months)?.checked_add(days)?.to_zoned_datetime(self.zoned.time_zone().clone())
        };
        Ok(Self { zoned: moved().map_err(out_of_range)?, is_from_clock: false })
    }

    /// What Go's `String` gives.
    pub(super) fn describe(&self) -> String {
        let text = self.format("2006-01-02 15:04:05.999999999 -0700 MST");
        // The reading means nothing outside the process, so its start stands in for it.
        if self.is_from_clock { text + " m=+0.000000001" } else { text }
    }
}

fn out_of_range(_: jiff::Error) -> Error {
    Error::unsupported("a time past the year 9999")
}

/// A zone that does not exist is UTC.
pub(super) fn zone(name: &str) -> TimeZone {
    if name == "Local" {
        return TimeZone::system();
    }
    // Go matches the letter case too.
    TimeZone::get(name).ok().filter(|zone| zone.iana_name() == Some(name)).unwrap_or(TimeZone::UTC)
}
