//! Go's layouts, which show a format on the time `Mon Jan 2 15:04:05 MST 2006`.

use std::fmt::Write;

use super::Time;

pub(super) const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
pub(super) const WEEKDAYS: [&str; 7] = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

/// Where one starts another, the longer comes first.
const ELEMENTS: [&str; 32] = [
    "January",
    "Jan",
    "Monday",
    "Mon",
    "MST",
    "002",
    "01",
    "02",
    "03",
    "04",
    "05",
    "06",
    "15",
    "1",
    "2006",
    "2",
    "__2",
    "_2",
    "3",
    "4",
    "5",
    "PM",
    "pm",
    "-070000",
    "-07:00:00",
    "-0700",
    "-07:00",
    "-07",
    "Z070000",
    "Z07:00:00",
    "Z0700",
    "Z07:00",
];

#[derive(Clone, Copy)]
pub(super) enum LayoutPiece<'a> {
    Literal(char),
    Element(&'a str),
    /// A point or a comma, and then zeros or nines.
    Fraction(&'a str),
}

pub(super) fn pieces(mut layout: &str) -> impl Iterator<Item = LayoutPiece<'_>> {
    std::iter::from_fn(move || {
        let first = layout.chars().next()?;
        let stands_alone = |element: &&str| match layout.strip_prefix(element) {
            Some(rest) if matches!(*element, "Jan" | "Mon") => !rest.starts_with(|c: char| c.is_ascii_lowercase()),
            Some(rest) => *element != "_2" || !rest.starts_with("006"),
            None => false,
        };
        let (piece, length) = if let Some(element) = ELEMENTS.into_iter().chain(["Z07"]).find(stands_alone) {
            (LayoutPiece::Element(element), element.len())
        } else if let Some(length) = fraction_length(layout.as_bytes()) {
            (LayoutPiece::Fraction(&layout[..length]), length)
        } else {
            (LayoutPiece::Literal(first), first.len_utf8())
        };
        layout = &layout[length..];
        Some(piece)
    })
}

fn fraction_length(layout: &[u8]) -> Option<usize> {
    let [b'.' | b',', digit @ (b'0' | b'9'), ..] = layout else { return None };
    let length = 1 + layout[1..].iter().take_while(|&byte| byte == digit).count();
    layout.get(length).is_none_or(|next| !next.is_ascii_digit()).then_some(length)
}

impl Time {
    pub(crate) fn format(&self, layout: &str) -> String {
        let mut out = String::new();
        for piece in pieces(layout) {
            match piece {
                LayoutPiece::Literal(c) => out.push(c),
                LayoutPiece::Element(element) => drop(self.write_element(&mut out, element)),
                LayoutPiece::Fraction(fraction) => {
                    let text = format!("{}{:09}", &fraction[..1], self.zoned.subsec_nanosecond());
                    let text = &text[..fraction.len().min(text.len())];
                    let is_trimmed = fraction.ends_with('9');
                    out.push_str(if is_trimmed {
                        text.trim_end_matches('0').trim_end_matches(['.', ','])
                    } else {
                        text
                    });
                }
            }
        }
        out
    }

    fn write_element(&self, out: &mut String, element: &str) -> std::fmt::Result {
        let time = &self.zoned;
        let month = MONTHS[time.month() as usize - 1];
        let weekday = WEEKDAYS[time.weekday().to_sunday_zero_offset() as usize];
        let width = element.len();
        match element {
            "January" => out.write_str(month),
            "Jan" => out.write_str(&month[..3]),
            "Monday" => out.write_str(weekday),
            "Mon" => out.write_str(&weekday[..3]),
            "2006" => write!(out, "{}{:04}", if time.year() < 0 { "-" } else { "" }, time.year().abs()),
            "06" => write!(out, "{:02}", time.year().max(0) % 100),
            "1" | "01" => write!(out, "{:0width$}", time.month()),
            "2" | "02" => write!(out, "{:0width$}", time.day()),
            "_2" => write!(out, "{:2}", time.day()),
            "002" => write!(out, "{:03}", time.day_of_year()),
            "__2" => write!(out, "{:3}", time.day_of_year()),
            "15" => write!(out, "{:02}", time.hour()),
            "3" | "03" => write!(out, "{:0width$}", (time.hour() + 11) % 12 + 1),
            "4" | "04" => write!(out, "{:0width$}", time.minute()),
            "5" | "05" => write!(out, "{:0width$}", time.second()),
            "PM" => out.write_str(if time.hour() < 12 { "AM" } else { "PM" }),
            "pm" => out.write_str(if time.hour() < 12 { "am" } else { "pm" }),
            "MST" if time.time_zone().to_fixed_offset().is_ok_and(|offset| !offset.is_zero()) => {
                self.write_element(out, "-0700")
            }
            "MST" => out.write_str(time.time_zone().to_offset_info(time.timestamp()).abbreviation()),
            _ if element.starts_with('Z') && time.offset().is_zero() => out.write_char('Z'),
            _ => {
                let seconds = time.offset().seconds();
                let parts = [seconds.abs() / 3600, seconds.abs() / 60 % 60, seconds.abs() % 60];
                let count = element.bytes().filter(u8::is_ascii_digit).count() / 2;
                let parts: Vec<String> = parts[..count].iter().map(|part| format!("{part:02}")).collect();
                let separator = if element.contains(':') { ":" } else { "" };
                write!(out, "{}{}", if seconds <= -60 { '-' } else { '+' }, parts.join(separator))
            }
        }
    }
}
