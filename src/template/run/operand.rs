//! Evaluating pipelines, and the operands and fields in them.

use std::rc::Rc;

use smol_str::SmolStr;

use super::Runner;
use super::call::Arguments;
use crate::template::syntax::{Operand, Pipeline, Term, Variable};
use crate::template::{Data, Error, Function, Record, Result, Value};

impl Runner<'_> {
    pub(super) fn pipeline(&mut self, pipeline: &Pipeline, dot: &Value) -> Result<Value> {
        let mut piped = None;
        for command in &pipeline.commands {
            let arguments = Arguments { written: &command.arguments, piped, dot };
            let value = self.operand(&command.head, arguments)?;
            piped = Some(if value.is_nil() { Value::ABSENT.set_at(value.origin) } else { value });
        }
        let value = piped.unwrap_or_default();
        for &variable in &pipeline.variables {
            if pipeline.assigns {
                *self.variable(variable).map_err(|error| error.at(pipeline.span))? = value.clone();
            } else {
                self.variables.push((variable, value.clone()));
            }
        }
        Ok(value)
    }

    #[inline]
    pub(super) fn variable(&mut self, variable: Variable) -> Result<&mut Value> {
        let visible = &mut self.variables[self.frame..];
        self.budget.spend(visible.len() / 32)?;
        let found = visible.iter_mut().rfind(|(known, _)| *known == variable);
        found.map(|(_, value)| value).ok_or_else(|| {
            Error::failed("this variable is not defined here").map(|error| error.hint("declare it with `:=`"))
        })
    }

    #[inline]
    pub(super) fn operand(&mut self, operand: &Operand, arguments: Arguments) -> Result<Value> {
        self.unplaced(operand, arguments).map_err(|error| error.at(operand.span))
    }

    fn unplaced(&mut self, operand: &Operand, arguments: Arguments) -> Result<Value> {
        self.budget.spend(1)?;
        let dot = arguments.dot;
        let value = match &operand.term {
            Term::Dot if !operand.fields.is_empty() => return self.fields(dot, operand, arguments),
            Term::Function(function) if operand.fields.is_empty() => {
                return self.call(function, None, arguments, operand.span);
            }
            Term::Function(function) => self.call(function, None, Arguments::none(dot), operand.span)?,
            Term::Dot => dot.clone(),
            Term::Variable(variable) => self.variable(*variable)?.clone(),
            Term::Group(pipeline) => self.budget.nested(|| self.pipeline(pipeline, dot))?,
            Term::Nil => return Err(Error::failed("`nil` can only be an argument")),
            Term::Bool(boolean) => (*boolean).into(),
            Term::Int(int) => Value::int(*int),
            Term::Float(float) => (*float).into(),
            Term::Text(text) => text.clone().into(),
            Term::Binary(bytes) => Data::Binary(Rc::new(bytes.to_vec())).into(),
            Term::Huge(_) => return Err(Error::failed("this number is too large for an `int`")),
        };
        if !operand.fields.is_empty() {
            return self.fields(&value, operand, arguments);
        }
        if arguments.count() > 0 { Err(takes_no_arguments()) } else { Ok(value) }
    }

    /// Follows a chain of fields. The last may be a method, which gets the arguments.
    fn fields(&mut self, start: &Value, operand: &Operand, mut arguments: Arguments) -> Result<Value> {
        let mut reached = None;
        for (index, name) in operand.fields.iter().enumerate() {
            let receiver: &Value = reached.as_ref().unwrap_or(start);
            let is_last = index + 1 == operand.fields.len();
            if matches!(receiver.data, Data::Absent) {
                return Ok(Value::ABSENT);
            }
            let methods = self.library.methods_of(receiver);
            reached = Some(if let Some(method) = methods.iter().find(|method| method.name == name) {
                let none = Arguments::none(arguments.dot);
                let own = if is_last { std::mem::replace(&mut arguments, none) } else { none };
                self.call(method, Some(receiver.clone()), own, operand.span)?
            } else {
                self.field(receiver, name)?.ok_or_else(|| no_field(receiver, methods, &operand.fields[..=index]))?
            });
        }
        if arguments.count() > 0 { Err(takes_no_arguments()) } else { Ok(reached.unwrap_or_default()) }
    }

    #[inline]
    fn field(&mut self, receiver: &Value, name: &str) -> Result<Option<Value>> {
        Ok(match &receiver.data {
            Data::Map(map) => {
                let value = match (map.get(name), self.missing_key) {
                    (Some(value), _) => value,
                    (None, super::MissingKey::Zero) => map.ty.zero_element(),
                    (None, super::MissingKey::NoValue) => Value::ABSENT,
                    (None, super::MissingKey::Error) => return Err(no_key(map, name)),
                };
                self.watch.see(&value);
                Some(value)
            }
            Data::Record(record) => record.get(name).cloned(),
            Data::Certificate(certificate) => certificate.field(name)?,
            _ => None,
        })
    }
}

#[cold]
fn takes_no_arguments() -> Error {
    Error::failed("this is not a function, so it takes no arguments")
}

#[cold]
fn no_field(receiver: &Value, methods: &[Function], path: &[SmolStr]) -> Error {
    let (name, parents) = path.split_last().map_or(("", path), |(name, parents)| (name.as_str(), parents));
    let subject = if parents.is_empty() { "this".to_owned() } else { format!("`.{}`", parents.join(".")) };
    let error = Error::failed(format_args!("{subject} is {}, so it has no field `{name}`", receiver.describe()));
    let fields = receiver.as_record().into_iter().flat_map(Record::flat_fields).map(|field| field.name);
    let known = fields.chain(methods.iter().map(|method| method.name));
    error.map(|error| error.related(receiver.origin, "set here").suggest(name, known))
}

#[cold]
fn no_key(map: &crate::template::Map, name: &str) -> Error {
    let entries = map.entries();
    let known = entries.iter().map(|(key, _)| key.as_str());
    Error::failed(format_args!("there is no key `{name}`")).map(|error| error.suggest(name, known))
}
