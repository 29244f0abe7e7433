//! Go's `text/template`, with sprig's functions. It knows nothing of charts, and reaches no file or network.
//!
//! Where Go has an answer that is not known here, the result is [`Error::Unsupported`], and never a guess.

mod budget;
pub(crate) mod encode;
mod entropy;
mod error;
pub(crate) mod format;
pub(crate) mod functions;
mod library;
mod parse;
mod run;
mod syntax;
mod time;
pub(crate) mod unicode;
pub(crate) mod uses;
mod value;

pub(crate) use budget::Budget;
pub(crate) use entropy::Entropy;
pub(crate) use error::{Error, Result};
pub(crate) use library::Library;
pub(crate) use run::{MissingKey, Runner, Taint, Templates};
pub(crate) use syntax::{File, Script};
pub(crate) use value::{Bytes, Data, Element, Field, List, Map, Output, Record, Type, Value, go};

pub(crate) type Body = fn(&mut Runner, &[Value]) -> Result<Value>;

pub(crate) struct Function {
    pub(crate) name: &'static str,
    /// The parameters that need an argument each.
    fixed: &'static [Parameter],
    /// What any further arguments have to be, if there may be some.
    variadic: Option<Parameter>,
    flow: Flow,
    body: Body,
}

/// The type that Go declares for a parameter.
#[derive(Clone, Copy)]
pub(crate) enum Parameter {
    Any,
    /// Anything. It is evaluated only if the arguments before it leave the result open.
    Lazy,
    /// The value that a method is called on.
    Receiver,
    /// A string that is valid UTF-8.
    Str,
    /// A string of any bytes.
    Octets,
    Bool,
    Int,
    Uint32,
    Float,
    Dict,
    Slice,
    Date,
    Semver,
    Cert,
    /// Go's `...`: any number of arguments. It stands last.
    Many(&'static Parameter),
}

/// What a function does with its arguments.
#[derive(Clone, Copy, PartialEq)]
enum Flow {
    /// It makes something new of them.
    Reads,
    /// It gives its last argument another form, so the result was set where that was.
    Converts,
    /// It hands them on, whole or in part, or asks only about their shape. It pays for what it makes.
    Passes,
}

impl Function {
    const fn new(name: &'static str, signature: &'static [Parameter], flow: Flow, body: Body) -> Self {
        match signature {
            [fixed @ .., Parameter::Many(rest)] => Self { name, fixed, variadic: Some(**rest), flow, body },
            fixed => Self { name, fixed, variadic: None, flow, body },
        }
    }

    /// Whether the signature allows this many arguments. A receiver counts as one.
    #[inline]
    fn takes(&self, count: usize) -> bool {
        count == self.fixed.len() || (count > self.fixed.len() && self.variadic.is_some())
    }

    #[inline]
    fn parameter(&self, index: usize) -> Parameter {
        self.fixed.get(index).copied().or(self.variadic).unwrap_or(Parameter::Any)
    }
}

pub(crate) const fn reads(name: &'static str, signature: &'static [Parameter], body: Body) -> Function {
    Function::new(name, signature, Flow::Reads, body)
}

pub(crate) const fn converts(name: &'static str, signature: &'static [Parameter], body: Body) -> Function {
    Function::new(name, signature, Flow::Converts, body)
}

pub(crate) const fn passes(name: &'static str, signature: &'static [Parameter], body: Body) -> Function {
    Function::new(name, signature, Flow::Passes, body)
}

/// A function or a method that Go has and this engine lacks.
pub(crate) const fn lacks(name: &'static str) -> Function {
    passes(name, &[Parameter::Many(&Parameter::Any)], |run, _| {
        Err(Error::unsupported(format_args!("`{}`", run.function_name())))
    })
}
