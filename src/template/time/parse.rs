//! Reading a time by a layout.

use std::ops::RangeInclusive;

use jiff::civil::{Date, DateTime};
use jiff::tz::{Offset, TimeZone};

use super::Time;
use super::layout::{LayoutPiece, MONTHS, WEEKDAYS, pieces};
use crate::template::{Error, Result};

#[derive(Default)]
struct TimeReading<'a> {
    rest: &'a str,
    year: i32,
    month: Option<i32>,
    day: Option<i32>,
    day_of_year: Option<i32>,
    clock: [i32; 3],
    nanosecond: i32,
    is_afternoon: Option<bool>,
    offset: Option<i32>,
    is_utc: bool,
}

impl Time {
    /// `None` if the text does not fit. Without a zone, it is in the machine's.
    pub(crate) fn parse(layout: &str, text: &str) -> Result<Option<Time>> {
        let mut reading = TimeReading { rest: text, ..TimeReading::default() };
        let mut pieces = pieces(layout).peekable();
        while let Some(piece) = pieces.next() {
            let fits = match piece {
                // Any run of spaces stands for any other.
                LayoutPiece::Literal(' ') => {
                    while pieces.next_if(|next| matches!(next, LayoutPiece::Literal(' '))).is_some() {}
                    let has_space = reading.rest.is_empty() || reading.rest.starts_with(' ');
                    reading.rest = reading.rest.trim_start_matches(' ');
                    has_space.then_some(())
                }
                LayoutPiece::Literal(c) => reading.take(c.encode_utf8(&mut [0; 4])),
                LayoutPiece::Fraction(fraction) if fraction.ends_with('9') => {
                    reading.fraction(1..=usize::MAX).or(Some(()))
                }
                LayoutPiece::Fraction(fraction) => reading.fraction(fraction.len() - 1..=fraction.len() - 1),
                LayoutPiece::Element("MST") if !reading.rest.starts_with("UTC") => {
                    return Err(Error::unsupported("reading the name of a time zone"));
                }
                LayoutPiece::Element(element) => reading.element(element),
            };
            if fits.is_none() {
                return Ok(None);
            }
            if matches!(piece, LayoutPiece::Element("5" | "05"))
                && !matches!(pieces.peek(), Some(LayoutPiece::Fraction(_)))
            {
                reading.fraction(1..=usize::MAX);
            }
        }
        Ok(if reading.rest.is_empty() { reading.finish() } else { None })
    }
}

impl TimeReading<'_> {
    fn take(&mut self, text: &str) -> Option<()> {
        self.rest.strip_prefix(text).map(|rest| self.rest = rest)
    }

    fn number(&mut self, digits: RangeInclusive<usize>, allowed: RangeInclusive<i32>) -> Option<i32> {
        let length = self.rest.bytes().take(*digits.end()).take_while(u8::is_ascii_digit).count();
        let (number, rest) = self.rest.split_at(length);
        self.rest = rest;
        number.parse().ok().filter(|number| digits.contains(&length) && allowed.contains(number))
    }

    fn name(&mut self, names: &[&str], is_short: bool) -> Option<i32> {
        let mut spellings = names.iter().map(|name| if is_short { &name[..3] } else { name }).zip(1..);
        let starts = |name: &str| self.rest.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name));
        let (name, number) = spellings.find(|(name, _)| starts(name))?;
        self.rest = &self.rest[name.len()..];
        Some(number)
    }

    fn fraction(&mut self, digits: RangeInclusive<usize>) -> Option<()> {
        let rest = self.rest.strip_prefix(['.', ','])?;
        let length = rest.bytes().take(*digits.end()).take_while(u8::is_ascii_digit).count();
        digits.contains(&length).then_some(())?;
        self.nanosecond = format!("{:0<9}", &rest[..length.min(9)]).parse().ok()?;
        self.rest = &rest[length..];
        Some(())
    }

    fn element(&mut self, element: &str) -> Option<()> {
        let digits = if element.starts_with('0') { 2..=2 } else { 1..=2 };
        for _ in element.matches('_') {
            self.take(" ");
        }
        match element {
            "January" | "Jan" => self.month = Some(self.name(&MONTHS, element == "Jan")?),
            "Monday" | "Mon" => drop(self.name(&WEEKDAYS, element == "Mon")?),
            "2006" => self.year = self.number(4..=4, 0..=9999)?,
            "06" => self.year = self.number(digits, 0..=99).map(|year| year + if year < 69 { 2000 } else { 1900 })?,
            "1" | "01" => self.month = Some(self.number(digits, 1..=12)?),
            "2" | "02" | "_2" => self.day = Some(self.number(digits, 1..=31)?),
            "002" => self.day_of_year = Some(self.number(3..=3, 1..=366)?),
            "__2" => self.day_of_year = Some(self.number(1..=3, 1..=366)?),
            "15" => self.clock[0] = self.number(digits, 0..=23)?,
            "3" | "03" => self.clock[0] = self.number(digits, 0..=12)?,
            "4" | "04" => self.clock[1] = self.number(digits, 0..=59)?,
            "5" | "05" => self.clock[2] = self.number(digits, 0..=59)?,
            "PM" | "pm" if self.take(element).is_some() => self.is_afternoon = Some(true),
            "PM" | "pm" => {
                self.is_afternoon = Some(self.take(if element == "PM" { "AM" } else { "am" }).map(|()| false)?)
            }
            "MST" => self.is_utc = self.take("UTC").is_some(),
            _ if element.starts_with('Z') && self.take("Z").is_some() => self.is_utc = true,
            _ => {
                let sign = self.take("+").map(|()| 1).or_else(|| self.take("-").map(|()| -1))?;
                let mut seconds = self.number(2..=2, 0..=24)? * 3600;
                for unit in [60, 1].into_iter().take(element.bytes().filter(u8::is_ascii_digit).count() / 2 - 1) {
                    self.take(if element.contains(':') { ":" } else { "" })?;
                    seconds += self.number(2..=2, 0..=60)? * unit;
                }
                self.offset = Some(sign * seconds);
            }
        }
        Some(())
    }

    fn finish(self) -> Option<Time> {
        let [mut hour, minute, second] = self.clock;
        if let Some(is_afternoon) = self.is_afternoon.filter(|_| hour <= 12) {
            hour = hour % 12 + if is_afternoon { 12 } else { 0 };
        }
        let mut date = Date::new(self.year as i16, self.month.unwrap_or(1) as i8, self.day.unwrap_or(1) as i8).ok()?;
        if let Some(day) = self.day_of_year {
            date = date.with().day_of_year(day as i16).build().ok()?;
            let agrees = |given: Option<i32>, found: i8| given.is_none_or(|given| given == i32::from(found));
            (agrees(self.month, date.month()) && agrees(self.day, date.day())).then_some(())?;
        }
        let civil: DateTime = date.at(hour as i8, minute as i8, second as i8, self.nanosecond);
        let local = TimeZone::system();
        let zone = match self.offset {
            _ if self.is_utc => TimeZone::UTC,
            None => local,
            Some(seconds) => {
                let offset = Offset::from_seconds(seconds).ok()?;
                if local.to_offset(offset.to_timestamp(civil).ok()?) == offset { local } else { offset.to_time_zone() }
            }
        };
        Some(Time { zoned: civil.to_zoned_datetime(zone).ok()?, is_from_clock: false })
    }
}
