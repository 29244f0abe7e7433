//! Reading the inside of an action: declarations, commands and operands.

use smallvec::SmallVec;
use smol_str::SmolStr;

use super::TemplateParser;
use crate::template::Result;
use crate::template::syntax::{Command, Operand, Pipeline, Term, Variable};
use crate::template::unicode;

impl<'a> TemplateParser<'a> {
    /// Reads a pipeline and the `}}` after it.
    pub(super) fn action_pipeline(&mut self, most_variables: usize) -> Result<Pipeline> {
        let pipeline = self.pipeline(most_variables)?;
        self.close_action()?;
        Ok(pipeline)
    }

    fn pipeline(&mut self, most_variables: usize) -> Result<Pipeline> {
        self.skip_spaces();
        let span = self.script.span(self.pos as u32);
        let (variables, assigns) = self.declarations(most_variables)?;
        let first = self.commands.len();
        loop {
            self.skip_spaces();
            if self.at_close() || self.peek() == b')' {
                break;
            }
            let start = self.pos;
            let command = self.command()?;
            let is_constant = !matches!(command.head.term, Term::Variable(_) | Term::Function(_) | Term::Group(_));
            if self.commands.len() > first && is_constant && command.head.fields.is_empty() {
                return Err(self.error_at(start, "only a function can follow `|`"));
            }
            self.commands.push(command);
        }
        if self.commands.len() == first {
            return Err(self.error("a value is missing here"));
        }
        Ok(Pipeline { span, variables, assigns, commands: self.commands.drain(first..).collect() })
    }

    fn declarations(&mut self, most: usize) -> Result<(SmallVec<[Variable; 2]>, bool)> {
        let mut variables = SmallVec::new();
        while self.peek() == b'$' {
            let start = self.pos;
            let variable = self.variable()?;
            self.skip_spaces();
            let Some(sign) = [":=", "=", ","].into_iter().find(|sign| self.rest().starts_with(sign)) else {
                self.pos = start;
                break;
            };
            self.pos += sign.len();
            variables.push(variable);
            self.in_scope.push(variable);
            if sign != "," {
                return Ok((variables, sign == "="));
            }
            self.skip_spaces();
            if variables.len() == most || self.peek() != b'$' {
                return Err(self.error_at(start, "only `range` sets two variables, as in `range $key, $value := .`"));
            }
        }
        Ok((variables, false))
    }

    /// Reads operands up to and including a `|`.
    fn command(&mut self) -> Result<Command> {
        let head = self.operand()?;
        let first = self.operands.len();
        loop {
            let is_apart = self.skip_spaces();
            match self.peek() {
                b'|' => break self.pos += 1,
                b')' => break,
                _ if self.at_close() => break,
                _ if !is_apart => return Err(self.unexpected()),
                _ => {
                    let operand = self.operand()?;
                    self.operands.push(operand);
                }
            }
        }
        Ok(Command { head, arguments: self.operands.drain(first..).collect() })
    }

    fn operand(&mut self) -> Result<Operand> {
        let start = self.pos;
        let term = match self.peek() {
            b'.' if self.at_field() => Term::Dot,
            b'.' if !self.rest()[1..].starts_with(|c: char| c.is_ascii_digit()) => {
                self.pos += 1;
                self.word()?;
                return Ok(Operand { span: self.script.span(start as u32), term: Term::Dot, fields: Box::default() });
            }
            b'$' => {
                let variable = self.variable()?;
                if !self.in_scope.iter().rev().any(|&known| known == variable) {
                    let name = &self.text[start..self.pos];
                    return Err(self.error_at(start, format_args!("the variable `{name}` is not defined")));
                }
                Term::Variable(variable)
            }
            b'(' => self.deeper(Self::group)?,
            b'"' | b'`' => self.string()?,
            b'\'' => self.character()?,
            b'0'..=b'9' | b'+' | b'-' | b'.' => self.number()?,
            _ => self.named()?,
        };
        let mut fields = SmallVec::<[SmolStr; 8]>::new();
        while self.at_field() {
            if !matches!(term, Term::Dot | Term::Variable(_) | Term::Function(_) | Term::Group(_)) {
                return Err(self.error("a constant has no fields"));
            }
            self.pos += 1;
            fields.push(self.word()?.into());
        }
        Ok(Operand { span: self.script.span(start as u32), term, fields: fields.into_iter().collect() })
    }

    fn group(&mut self) -> Result<Term> {
        let start = self.pos;
        self.pos += 1;
        let pipeline = self.pipeline(1)?;
        if self.peek() != b')' {
            return Err(self.error_at(start, "this bracket is not closed"));
        }
        self.pos += 1;
        Ok(Term::Group(Box::new(pipeline)))
    }

    fn named(&mut self) -> Result<Term> {
        let start = self.pos;
        if !self.rest().starts_with(is_word_character) {
            return Err(self.unexpected());
        }
        Ok(match self.word()? {
            "true" => Term::Bool(true),
            "false" => Term::Bool(false),
            "nil" => Term::Nil,
            name => Term::Function(self.library.get(name).map_err(|error| error.at(self.script.span(start as u32)))?),
        })
    }

    fn variable(&mut self) -> Result<Variable> {
        self.pos += 1;
        let name = self.word()?;
        let next = self.numbers.len() as Variable + 1;
        Ok(if name.is_empty() { 0 } else { *self.numbers.entry(name).or_insert(next) })
    }

    #[inline]
    fn at_field(&self) -> bool {
        self.peek() == b'.' && self.rest()[1..].starts_with(|c: char| is_word_character(c) && !c.is_ascii_digit())
    }

    /// Reads letters, digits and `_`, if there are any, and checks what follows them.
    #[inline]
    pub(super) fn word(&mut self) -> Result<&'a str> {
        let rest = self.rest();
        let mut length = rest.bytes().take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'_').count();
        if rest.as_bytes().get(length).is_some_and(|byte| !byte.is_ascii()) {
            length = rest.find(|c| !is_word_character(c)).unwrap_or(rest.len());
        }
        self.pos += length;
        match self.peek() {
            b' ' | b'\t' | b'\r' | b'\n' | b'.' | b',' | b'|' | b':' | b')' | b'(' => Ok(&rest[..length]),
            _ if self.at_close() => Ok(&rest[..length]),
            b'-' => Err(self.unexpected().map(|error| error.hint("read a key with a dash through `index`"))),
            _ => Err(self.unexpected()),
        }
    }
}

#[inline]
pub(super) fn is_word_character(c: char) -> bool {
    if c.is_ascii() { c.is_ascii_alphanumeric() || c == '_' } else { unicode::is_letter(c) || unicode::is_digit(c) }
}
