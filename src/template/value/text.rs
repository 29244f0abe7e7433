//! Strings, and text in the making that knows where each of its lines came from.

use std::ops::Deref;
use std::rc::Rc;

use memchr::memchr_iter;
use smallvec::{SmallVec, smallvec};
use smol_str::SmolStr;

use super::{Data, Value};
use crate::diagnostic::source::{LineOrigin, Span};

/// The longest text that a `SmolStr` holds without allocating.
const SHORT: usize = 23;
/// Indentation past this is not looked through.
const MOST_INDENT: usize = 256;

#[derive(Clone)]
pub(crate) enum Text {
    Shared(SmolStr),
    Made(Rc<Output>),
}

impl Deref for Text {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        match self {
            Text::Shared(text) => text,
            Text::Made(output) => &output.text,
        }
    }
}

impl From<String> for Text {
    fn from(text: String) -> Self {
        if text.len() <= SHORT {
            return Text::Shared(SmolStr::new_inline(&text));
        }
        Text::Made(Rc::new(Output { text, lines: SmallVec::new() }))
    }
}

pub(crate) struct Output {
    pub(crate) text: String,
    /// One for each line, or none at all.
    pub(crate) lines: SmallVec<[LineOrigin; 2]>,
}

impl Default for Output {
    fn default() -> Self {
        Self { text: String::new(), lines: smallvec![LineOrigin::default()] }
    }
}

impl Output {
    /// A line belongs to whatever writes its first visible character.
    #[inline]
    fn claim_line(&mut self, origin: LineOrigin) {
        let last_visible = self.text.bytes().rev().take(MOST_INDENT).find(|&byte| byte != b' ');
        let Some(line) = self.lines.last_mut() else { return };
        if last_visible.is_none_or(|byte| byte == b'\n') {
            line.template = origin.template;
        }
        line.value = origin.value.or(line.value);
    }

    /// Writes a template's own text. `span_at` gives the place of an offset in it.
    #[inline]
    pub(crate) fn write_literal(&mut self, text: &str, span_at: impl Fn(usize) -> Span) {
        if !text.starts_with('\n') {
            self.claim_line(LineOrigin { template: span_at(0), value: Span::NONE });
        }
        let starts = memchr_iter(b'\n', text.as_bytes());
        self.lines.extend(starts.map(|end| LineOrigin { template: span_at(end + 1), value: Span::NONE }));
        self.text.push_str(text);
    }

    /// Writes what the action at `action` made of `value`.
    #[inline]
    pub(crate) fn write_value(&mut self, text: &str, value: &Value, action: Span) {
        let or_own =
            |line: &LineOrigin| LineOrigin { template: line.template.or(action), value: line.value.or(value.origin) };
        let known = value.lines();
        if !text.is_empty() && !text.starts_with('\n') {
            self.claim_line(or_own(known.first().unwrap_or(&LineOrigin::default())));
        }
        match known {
            [] => self.lines.extend(memchr_iter(b'\n', text.as_bytes()).map(|_| or_own(&LineOrigin::default()))),
            [_, rest @ ..] => self.lines.extend(rest.iter().map(or_own)),
        }
        self.text.push_str(text);
    }
}

impl From<Output> for Value {
    fn from(output: Output) -> Self {
        match *output.lines {
            [line] if output.text.len() <= SHORT => Value::from(output.text).set_at(line.value),
            [line] => Value::from(Data::Text(Text::Made(Rc::new(output)))).set_at(line.value),
            _ => Data::Text(Text::Made(Rc::new(output))).into(),
        }
    }
}

impl Value {
    /// The origins of a string's lines, if they are known.
    #[inline]
    pub(crate) fn lines(&self) -> &[LineOrigin] {
        if let Data::Text(Text::Made(output)) = &self.data { &output.lines } else { &[] }
    }

    /// `text` has the lines of this string, after `added` new ones.
    pub(crate) fn reshaped(&self, text: String, added: usize) -> Value {
        if self.lines().is_empty() {
            return Value::from(text).set_at(self.origin);
        }
        let mut lines = SmallVec::with_capacity(added + self.lines().len());
        lines.resize(added, LineOrigin::default());
        lines.extend_from_slice(self.lines());
        Value::from(Output { text, lines }).or_set_at(self.origin)
    }

    /// `part` is a slice of this string.
    pub(crate) fn narrowed(&self, part: &str) -> Value {
        let whole = self.text();
        if part.len() == whole.len() {
            return self.clone();
        }
        if self.lines().is_empty() || part.is_empty() {
            return Value::from(part).set_at(self.origin);
        }
        let count = |text: &str| memchr_iter(b'\n', text.as_bytes()).count();
        let first = count(&whole[..part.as_ptr().addr() - whole.as_ptr().addr()]);
        let lines = self.lines()[first..=first + count(part)].into();
        Value::from(Output { text: part.to_owned(), lines }).or_set_at(self.origin)
    }

    pub(crate) fn or_set_at(self, origin: Span) -> Value {
        Value { origin: self.origin.or(origin), ..self }
    }
}
