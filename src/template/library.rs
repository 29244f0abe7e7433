//! Functions with Go's signatures, and the set of them that templates may name.

use foldhash::HashMap;

use super::{Error, Result, Runner, Value};

pub(crate) type Body = fn(&mut Runner, &[Value]) -> Result<Value>;

pub(crate) struct Function {
    pub(crate) name: &'static str,
    /// The parameters that need an argument each.
    pub(super) fixed: &'static [Parameter],
    /// What any further arguments have to be, if there may be some.
    pub(super) variadic: Option<Parameter>,
    pub(super) flow: Flow,
    pub(super) body: Body,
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
pub(super) enum Flow {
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
    pub(super) fn takes(&self, count: usize) -> bool {
        count == self.fixed.len() || (count > self.fixed.len() && self.variadic.is_some())
    }

    #[inline]
    pub(super) fn parameter(&self, index: usize) -> Parameter {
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

pub(crate) struct Library {
    functions: HashMap<&'static str, &'static Function>,
    /// Names that another release of the caller knows, so that they are no error.
    foreign: &'static [&'static str],
}

impl Library {
    /// Go's functions and sprig's, with `own` in the place of those of the same name.
    pub(crate) fn new(own: &'static [Function], foreign: &'static [&'static str]) -> Self {
        let all = super::functions::TABLES.iter().copied().flatten().chain(own);
        let mut functions: HashMap<_, _> = all.map(|function| (function.name, function)).collect();
        for (alias, name) in super::functions::ALIASES {
            functions.insert(alias, functions[name]);
        }
        Self { functions, foreign }
    }

    pub(crate) fn without(mut self, name: &str) -> Self {
        self.functions.remove(name);
        self
    }

    pub(super) fn get(&self, name: &str) -> Result<&'static Function> {
        self.functions.get(name).copied().ok_or_else(|| {
            if self.foreign.contains(&name) {
                return Error::unsupported(format_args!("the function `{name}`"));
            }
            let error = Error::failed(format_args!("there is no function `{name}`"));
            error.map(|error| error.suggest(name, self.functions.keys().copied()))
        })
    }
}
