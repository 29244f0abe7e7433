//! Go's `printf`, which reports a mistake in its result and never fails.

use super::verb::Verb;
use super::write;
use crate::template::budget::check_length;
use crate::template::{Budget, Data, Error, Result, Value};

/// Go takes a larger width or precision for a mistake.
const WIDEST: i64 = 1_000_000;

struct Directives<'a> {
    rest: &'a str,
    values: &'a [Value],
    next: usize,
    /// The last directive had an index such as `[2]`.
    is_reordered: bool,
    has_bad_index: bool,
    out: String,
}

pub(crate) fn printf(format: &str, values: &[Value], budget: &Budget) -> Result<String> {
    let out =
        String::with_capacity(format.len() + values.iter().map(|value| value.text().len().min(256)).sum::<usize>());
    let mut directives = Directives { rest: format, values, next: 0, is_reordered: false, has_bad_index: false, out };
    let mut was_reordered = false;
    while let Some((text, rest)) = directives.rest.split_once('%') {
        directives.out.push_str(text);
        directives.rest = rest;
        directives.directive(budget)?;
        was_reordered |= directives.is_reordered;
        check_length(directives.out.len())?;
    }
    let Directives { mut out, rest, next, .. } = directives;
    out.push_str(rest);
    if !was_reordered && next < values.len() {
        for (index, value) in values[next..].iter().enumerate() {
            out.push_str(if index == 0 { "%!(EXTRA " } else { ", " });
            out.extend((!value.is_nil()).then_some([value.ty().name, "="]).into_iter().flatten());
            write(&mut out, value, &Verb::PLAIN, true, budget)?;
        }
        out.push(')');
    }
    Ok(out)
}

impl Directives<'_> {
    fn directive(&mut self, budget: &Budget) -> Result<()> {
        self.has_bad_index = false;
        let mut verb = Verb::PLAIN;
        let flags = self.rest.len() - self.rest.trim_start_matches(['#', '0', '+', '-', ' ']).len();
        if flags > 0 {
            let has = |flag| self.rest[..flags].contains(flag);
            (verb.is_alternate, verb.has_zero, verb.has_plus) = (has('#'), has('0'), has('+'));
            (verb.is_left, verb.has_space) = (has('-'), has(' '));
            self.rest = &self.rest[flags..];
        }
        if !self.sizes(&mut verb)? {
            self.index();
        }
        let Some(letter) = self.rest.chars().next() else {
            self.out.push_str("%!(NOVERB)");
            return Ok(());
        };
        self.rest = &self.rest[letter.len_utf8()..];
        verb.letter = letter;
        match self.values.get(self.next) {
            _ if letter == '%' => self.out.push('%'),
            _ if self.has_bad_index => self.out.push_str(&format!("%!{letter}(BADINDEX)")),
            None => self.out.push_str(&format!("%!{letter}(MISSING)")),
            Some(value) => {
                self.next += 1;
                match letter {
                    'T' => drop(super::quote::string(&mut self.out, value.ty().name, &Verb { letter: 's', ..verb })),
                    'p' | 'w' => return Err(Error::unsupported(format_args!("`%{letter}` in `printf`"))),
                    _ => write(&mut self.out, value, &verb, true, budget)?,
                }
            }
        }
        Ok(())
    }

    /// Reads the width and the precision, and says whether an index was the last thing read.
    fn sizes(&mut self, verb: &mut Verb) -> Result<bool> {
        let mut after_index = self.index();
        if self.take('*') {
            let width = self.size_from_value("%!(BADWIDTH)", i64::MIN);
            verb.is_left |= width.is_some_and(i64::is_negative);
            (verb.width, after_index) = (width.map(|width| width.unsigned_abs() as usize), false);
        } else {
            verb.width = self.number()?;
            self.has_bad_index |= after_index && verb.width.is_some();
        }
        if self.rest.len() > 1 && self.take('.') {
            self.has_bad_index |= after_index;
            after_index = self.index();
            if self.take('*') {
                verb.precision = self.size_from_value("%!(BADPREC)", 0).map(|precision| precision as usize);
                after_index = false;
            } else {
                verb.precision = Some(self.number()?.unwrap_or(0));
            }
        }
        Ok(after_index)
    }

    fn take(&mut self, c: char) -> bool {
        self.rest.strip_prefix(c).map(|rest| self.rest = rest).is_some()
    }

    fn number(&mut self) -> Result<Option<usize>> {
        let (digits, rest) = self.rest.split_at(self.rest.bytes().take_while(u8::is_ascii_digit).count());
        self.rest = rest;
        match digits.parse::<i64>() {
            _ if digits.is_empty() => Ok(None),
            Ok(size @ ..=WIDEST) => Ok(Some(size as usize)),
            _ => Err(Error::unsupported("a width of more than a million in `printf`")),
        }
    }

    fn size_from_value(&mut self, complaint: &str, least: i64) -> Option<i64> {
        let value = self.values.get(self.next);
        self.next += usize::from(value.is_some());
        let size = match value.map(|value| &value.data) {
            Some(&Data::Int(size, _)) if (least.max(-WIDEST)..=WIDEST).contains(&size) => Some(size),
            _ => None,
        };
        self.out.extend(size.is_none().then_some(complaint));
        size
    }

    /// Reads `[n]`, which chooses the next value.
    fn index(&mut self) -> bool {
        if !self.take('[') {
            return false;
        }
        self.is_reordered = true;
        let (digits, rest) = self.rest.split_once(']').filter(|_| self.rest.len() > 1).unwrap_or(("", self.rest));
        self.rest = rest;
        let number = digits.parse::<usize>().ok().filter(|_| !digits.starts_with('+'));
        match number {
            Some(number) if (1..=self.values.len()).contains(&number) => self.next = number - 1,
            _ => self.has_bad_index = true,
        }
        number.is_some()
    }
}
