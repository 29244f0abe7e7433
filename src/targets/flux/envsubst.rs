//! Flux's variables in a text: `${name}`, with the shell's operators as Flux has them.

use crate::diagnostic::{Diagnostic, Result};
use crate::go::glob::Glob;
use crate::util::limits;

const MOST_NESTED: usize = 64;

/// Where the values come from. Either method may refuse for a limit.
pub(super) trait Scope {
    fn value_of(&mut self, name: &str, default: Fallback) -> Result<String>;

    /// Is told what a variable came to, with its operator.
    fn note(&mut self, name: &str, result: &str) -> Result<()>;
}

/// Whether the text gives a default for a variable.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fallback {
    Given,
    Missing,
}

struct EmptyScope;

impl Scope for EmptyScope {
    fn value_of(&mut self, _: &str, _: Fallback) -> Result<String> {
        Ok(String::new())
    }

    fn note(&mut self, _: &str, _: &str) -> Result<()> {
        Ok(())
    }
}

pub(super) fn is_malformed(text: &str) -> bool {
    expand(text, &mut EmptyScope).is_err()
}

pub(super) fn expand(text: &str, scope: &mut dyn Scope) -> Result<String> {
    let (mut reader, mut out) = (Reader { rest: text, scope, depth: 0 }, String::with_capacity(text.len()));
    while let Some(at) = reader.rest.find('$') {
        out.push_str(reader.take(at));
        if reader.eat("${") {
            out.push_str(&reader.variable()?);
            check_length(out.len())?;
        } else {
            // `$$` is one `$`.
            out.push('$');
            reader.take(if reader.rest.starts_with("$$") { 2 } else { 1 });
        }
    }
    Ok(out + reader.rest)
}

fn check_length(bytes: usize) -> Result<()> {
    match bytes > limits::EXPANSION_BYTES {
        true => Err(Diagnostic::error("with its variables, this object is larger than the limit of 64 MiB")),
        false => Ok(()),
    }
}

struct Reader<'a> {
    rest: &'a str,
    scope: &'a mut dyn Scope,
    depth: usize,
}

fn malformed(name: &str) -> Diagnostic {
    let error = Diagnostic::error(format_args!("Flux cannot read the variable that starts with `${{{name}`"));
    error.hint("write `$${` for the text `${`, or opt out with the annotation `kustomize.toolkit.fluxcd.io/substitute: disabled`")
}

impl<'a> Reader<'a> {
    fn take(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(bytes);
        self.rest = rest;
        taken
    }

    fn eat(&mut self, start: &str) -> bool {
        self.rest.strip_prefix(start).map(|rest| self.rest = rest).is_some()
    }

    fn first_of(&mut self, operators: &[&'static str]) -> Option<&'static str> {
        operators.iter().copied().find(|operator| self.eat(operator))
    }

    /// What follows `${`, up to and with its `}`.
    fn variable(&mut self) -> Result<String> {
        let is_length = self.eat("#");
        let name = self.take(self.rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(self.rest.len()));
        self.depth += 1;
        if name.is_empty() || self.depth > MOST_NESTED {
            return Err(malformed(name));
        }
        let value = if is_length {
            self.scope.value_of(name, Fallback::Missing)?.len().to_string()
        } else {
            self.operate(name)?
        };
        self.scope.note(name, &value)?;
        self.depth -= 1;
        if self.eat("}") { Ok(value) } else { Err(malformed(name)) }
    }

    fn operate(&mut self, name: &str) -> Result<String> {
        // All of these give a default, whatever they do in a shell.
        if self.first_of(&[":=", ":-", ":?", ":+", "="]).is_some() {
            let mut default = String::new();
            while !self.rest.starts_with('}') {
                default += &self.operand(name, &['}'], false)?;
                check_length(default.len())?;
            }
            let value = self.scope.value_of(name, Fallback::Given)?;
            return Ok(if value.is_empty() { default } else { value });
        }
        let value = self.scope.value_of(name, Fallback::Missing)?;
        Ok(match self.first_of(&[",,", "^^", ",^", "^,", ",", "^", "##", "#", "%%", "%", "//", "/#", "/%", "/", ":"]) {
            None | Some(",^" | "^,") => value,
            Some(",,") => value.to_lowercase(),
            Some("^^") => value.to_uppercase(),
            Some(case @ ("," | "^")) => {
                let (first, rest) = value.split_at(value.chars().next().map_or(0, char::len_utf8));
                (if case == "," { first.to_lowercase() } else { first.to_uppercase() }) + rest
            }
            Some(":") => {
                let start = self.operand(name, &[':', '}'], false)?;
                let has_length = self.eat(":");
                self.rest = self.rest.trim_start_matches(':');
                let length = has_length.then(|| self.operand(name, &['}'], false)).transpose()?;
                part(&value, &start, length.as_deref()).ok_or_else(|| malformed(name))?
            }
            Some(trim @ ("#" | "##")) => without_start(&value, &self.operand(name, &['}'], false)?, trim == "##"),
            Some(trim @ ("%" | "%%")) => {
                let pattern = reversed(&self.operand(name, &['}'], false)?);
                reversed(&without_start(&reversed(&value), &pattern, trim == "%%"))
            }
            Some(operator) => self.replace(name, &value, operator)?,
        })
    }

    fn replace(&mut self, name: &str, value: &str, operator: &str) -> Result<String> {
        let old = self.operand(name, &['/'], true)?;
        if !self.eat("/") {
            return Err(malformed(name));
        }
        self.rest = self.rest.trim_start_matches('/');
        let new = if self.rest.starts_with('}') { None } else { Some(self.operand(name, &['}'], true)?) };
        check_length(value.matches(&old).count().saturating_mul(new.as_ref().map_or(0, String::len)))?;
        let replaced = match (operator, new) {
            ("//", new) => Some(value.replace(&old, &new.unwrap_or_default())),
            ("/", new) => Some(value.replacen(&old, &new.unwrap_or_default(), 1)),
            ("/#", Some(new)) => value.strip_prefix(&old).map(|rest| new + rest),
            (_, Some(new)) => value.strip_suffix(&old).map(|rest| rest.to_owned() + &new),
            (_, None) => None,
        };
        Ok(replaced.unwrap_or_else(|| value.to_owned()))
    }

    /// Another variable, or some text up to one of `stops`.
    fn operand(&mut self, name: &str, stops: &[char], has_escapes: bool) -> Result<String> {
        if self.eat("${") {
            return self.variable();
        }
        let mut text = String::new();
        while let Some(c) = self.rest.chars().next().filter(|c| !stops.contains(c) && !self.rest.starts_with("${")) {
            let is_escape = has_escapes && ["$$", r"\/", r"\\"].iter().any(|escape| self.rest.starts_with(escape));
            self.take(usize::from(is_escape));
            text.push_str(self.take(c.len_utf8()));
        }
        if text.is_empty() { Err(malformed(name)) } else { Ok(text) }
    }
}

/// Flux counts bytes, and leaves the value whole if either is no number. `None` where it crashes.
fn part(value: &str, start: &str, length: Option<&str>) -> Option<String> {
    let (Ok(start), Ok(length)) = (start.parse::<isize>(), length.map(str::parse::<isize>).transpose()) else {
        return Some(value.to_owned());
    };
    let start = if start < 0 { value.len().saturating_add_signed(start) } else { start.unsigned_abs() };
    let end = length.map_or(usize::MAX, |length| start.saturating_add_signed(length)).min(value.len());
    let bytes = if start >= value.len() && end == value.len() { &[] } else { value.as_bytes().get(start..end)? };
    Some(String::from_utf8_lossy(bytes).into_owned())
}

fn without_start(value: &str, pattern: &str, is_longest: bool) -> String {
    let ends = Glob::plain(pattern).map(|glob| glob.across_slashes().matching_starts(value)).unwrap_or_default();
    let mut ends = ends.into_iter().filter(|&end| end > 0);
    value[if is_longest { ends.next_back() } else { ends.next() }.unwrap_or(0)..].to_owned()
}

fn reversed(text: &str) -> String {
    text.chars().rev().collect()
}
