//! The dates and times that go-yaml recognises in a plain scalar.

use std::fmt;

use jiff::civil::Date;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Timestamp {
    year: u16,
    month: u8,
    day: u8,
    hour: u8,
    minute: u8,
    second: u8,
    nanoseconds: u32,
    offset_minutes: i16,
}

impl Timestamp {
    /// A date alone, with `T` and a time and a zone, or with spaces and a time.
    pub(super) fn parse(text: &str) -> Option<Self> {
        if text.as_bytes().get(4) != Some(&b'-') {
            return None;
        }
        let mut rest = Cursor(text);
        let year = rest.number(4, 4)? as u16;
        let (month, day) = (rest.after('-', 12)?, rest.after('-', 31)?);
        let mut timestamp = Timestamp { year, month, day, ..Timestamp::default() };
        Date::new(year as i16, month as i8, day as i8).ok()?;
        if rest.0.is_empty() {
            return Some(timestamp);
        }
        let zoned = rest.0.starts_with(['T', 't']);
        rest.0 = if zoned { &rest.0[1..] } else { rest.0.strip_prefix(' ')?.trim_start_matches(' ') };
        timestamp.hour = rest.number(1, 2).filter(|&hour| hour < 24)? as u8;
        (timestamp.minute, timestamp.second) = (rest.after(':', 59)?, rest.after(':', 59)?);
        if let Some(fraction) = rest.0.strip_prefix(['.', ',']) {
            let length = fraction.bytes().take_while(u8::is_ascii_digit).count();
            let kept = length.min(9);
            timestamp.nanoseconds = fraction[..kept].parse::<u32>().ok()? * 10u32.pow(9 - kept as u32);
            rest.0 = &fraction[length..];
        }
        if zoned {
            timestamp.offset_minutes = rest.zone()?;
        }
        rest.0.is_empty().then_some(timestamp)
    }
}

struct Cursor<'a>(&'a str);

impl Cursor<'_> {
    fn number(&mut self, fewest: usize, most: usize) -> Option<u32> {
        let length = self.0.bytes().take(most).take_while(u8::is_ascii_digit).count();
        let (digits, rest) = self.0.split_at(length);
        self.0 = rest;
        digits.parse().ok().filter(|_| length >= fewest)
    }

    fn after(&mut self, separator: char, largest: u32) -> Option<u8> {
        self.0 = self.0.strip_prefix(separator)?;
        self.number(1, 2).filter(|&number| number <= largest).map(|number| number as u8)
    }

    fn zone(&mut self) -> Option<i16> {
        if let Some(rest) = self.0.strip_prefix('Z') {
            self.0 = rest;
            return Some(0);
        }
        let sign = if self.0.starts_with('-') { -1 } else { 1 };
        self.0 = self.0.strip_prefix(['+', '-'])?;
        let hours = self.number(2, 2).filter(|&hours| hours <= 24)?;
        self.0 = self.0.strip_prefix(':')?;
        let minutes = self.number(2, 2).filter(|&minutes| minutes <= 60)?;
        Some(sign * (hours * 60 + minutes) as i16)
    }
}

/// RFC 3339, without trailing zeros in the fraction.
impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Timestamp { year, month, day, hour, minute, second, nanoseconds, offset_minutes } = *self;
        write!(f, "{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}")?;
        if nanoseconds > 0 {
            write!(f, ".{}", format!("{nanoseconds:09}").trim_end_matches('0'))?;
        }
        let (sign, minutes) = (if offset_minutes < 0 { '-' } else { '+' }, offset_minutes.abs());
        if minutes == 0 { f.write_str("Z") } else { write!(f, "{sign}{:02}:{:02}", minutes / 60, minutes % 60) }
    }
}
