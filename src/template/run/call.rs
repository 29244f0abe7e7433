//! Calling a function. Go checks each argument against the parameter's type, and converts only constants.

use smallvec::SmallVec;

use super::Runner;
use crate::diagnostic::VALUE_LABEL;
use crate::diagnostic::source::Span;
use crate::template::Flow;
use crate::template::Parameter::{
    self, Any, Bool, Cert, Date, Dict, Float, Int, Lazy, Many, Octets, Receiver, Semver, Slice, Str, Uint32,
};
use crate::template::syntax::{Operand, Term};
use crate::template::value::go;
use crate::template::{Data, Element, Error, Function, List, Map, Record, Result, Value};

pub(super) struct Arguments<'a> {
    pub(super) written: &'a [Operand],
    /// What came through `|`. It is the last argument.
    pub(super) piped: Option<Value>,
    pub(super) dot: &'a Value,
}

impl<'a> Arguments<'a> {
    #[inline]
    pub(super) fn none(dot: &'a Value) -> Self {
        Self { written: &[], piped: None, dot }
    }

    #[inline]
    pub(super) fn count(&self) -> usize {
        self.written.len() + usize::from(self.piped.is_some())
    }
}

impl Runner<'_> {
    pub(super) fn call(
        &mut self,
        function: &'static Function,
        receiver: Option<Value>,
        arguments: Arguments,
        span: Span,
    ) -> Result<Value> {
        let mut values = SmallVec::<[Value; 6]>::new();
        values.extend(receiver);
        if !function.takes(values.len() + arguments.count()) {
            return Err(wrong_count(function, function.fixed.len() - values.len(), arguments.count()));
        }
        for operand in arguments.written {
            let wanted = function.parameter(values.len());
            let value = self.argument(operand, wanted, arguments.dot)?;
            let value = fit(value, wanted, function).map_err(|error| error.at(operand.span))?;
            if matches!(wanted, Lazy) && value.is_true() == (function.name == "or") {
                return Ok(value);
            }
            values.push(value);
        }
        if let Some(piped) = arguments.piped {
            values.push(fit(piped, function.parameter(values.len()), function)?);
        }
        self.call = (Some(function), span);
        if function.flow == Flow::Passes {
            return (function.body)(self, &values);
        }
        for value in &values {
            self.watch.see_all(value);
            self.budget.spend(value.as_list().map_or(value.bytes().len() / 32, <[_]>::len))?;
        }
        let mut result = (function.body)(self, &values)?;
        match &result.data {
            Data::Text(text) => self.budget.text(text.len()).and(self.budget.spend(result.lines().len()))?,
            Data::Binary(bytes) => self.budget.text(bytes.len())?,
            Data::List(list) => self.budget.items(list.items().len())?,
            _ => {}
        }
        self.taint.follow(function.name, &values, &result);
        if let (Flow::Converts, Some(last)) = (function.flow, values.last()) {
            result.origin = result.origin.or(last.origin);
        }
        Ok(result)
    }

    #[inline]
    fn argument(&mut self, operand: &Operand, wanted: Parameter, dot: &Value) -> Result<Value> {
        Ok(match (&operand.term, wanted) {
            (Term::Nil, _) => Value::ABSENT,
            (&Term::Int(int), Float) => (int as f64).into(),
            (&Term::Huge(float), Float) => float.into(),
            (&Term::Float(float), Int | Uint32) if float as i64 as f64 == float => Value::int(float as i64),
            (Term::Int(0..), Uint32) => self.operand(operand, Arguments::none(dot))?,
            // No function returns a `uint32`, so only a constant can be one.
            (_, Uint32) => return Err(Error::failed("this has to be a constant that is not negative").at(operand.span)),
            _ => self.operand(operand, Arguments::none(dot))?,
        })
    }
}

#[inline]
fn fit(value: Value, wanted: Parameter, function: &Function) -> Result<Value> {
    match (&value.data, wanted) {
        (Data::Absent, Any) => Ok(Value::NIL.set_at(value.origin)),
        (Data::Record(record), Any) => Ok(match record.ty.copied {
            Some(ty) => Record { ty, fields: record.fields.clone() }.into(),
            None => value,
        }),
        (_, Any | Lazy | Receiver)
        | (Data::Text(_), Str | Octets)
        | (Data::Binary(_), Octets)
        | (Data::Bool(_), Bool)
        | (Data::Float(_), Float)
        | (Data::Time(_), Date)
        | (Data::Certificate(_), Cert) => Ok(value),
        (_, Int | Uint32) if *value.ty() == go::INT => Ok(value),
        (_, Slice) if *value.ty() == go::LIST => Ok(value),
        (_, Semver) if *value.ty() == go::VERSION_POINTER => Ok(value),
        (Data::Map(map), Dict) if *map.ty == go::MAP => Ok(value),
        (Data::Map(map), Dict) if map.ty.element == Element::Any => {
            Ok(Value::from(map.viewed_as(&go::MAP)).set_at(value.origin))
        }
        (Data::Absent, Dict) => Ok(Map::nil(&go::MAP).into()),
        (Data::Absent, Slice) => Ok(List::nil_if_empty(&go::LIST, Vec::new()).into()),
        (Data::Binary(_) | Data::Unknown(_), Str | Octets) => Err(value.not_text()),
        _ => Err(wrong_type(&value, wanted, function)),
    }
}

#[cold]
fn wrong_type(value: &Value, wanted: Parameter, function: &Function) -> Error {
    let (wanted, conversion) = match wanted {
        Str | Octets => ("a string", Some("toString")),
        Int | Uint32 => ("an `int`", Some("int")),
        Float => ("a `float64`", Some("float64")),
        Bool => ("a boolean", None),
        Dict => ("a map", None),
        Slice => ("a list", None),
        Date => ("a time", None),
        Semver => ("a version", None),
        Cert => ("a certificate", None),
        Any | Lazy | Receiver | Many(_) => ("a value", None),
    };
    let error = Error::failed(format_args!("`{}` needs {wanted}, and this is {}", function.name, value.describe()));
    error.map(|error| match conversion.filter(|_| !value.is_nil()) {
        Some(conversion) => {
            error.related(value.origin, VALUE_LABEL).hint(format_args!("pass it through `{conversion}`"))
        }
        None => error.related(value.origin, VALUE_LABEL),
    })
}

#[cold]
fn wrong_count(function: &Function, wanted: usize, given: usize) -> Error {
    let least = if function.variadic.is_some() { "at least " } else { "" };
    let plural = if wanted == 1 { "" } else { "s" };
    Error::failed(format_args!("`{}` takes {least}{wanted} argument{plural}, and gets {given}", function.name))
}
