//! Functions with Go's signatures, and the set of them that templates may name.

use foldhash::HashMap;

use super::{Error, Result, Runner, Value};

pub(crate) type Body = fn(&mut Runner, &[Value]) -> Result<Value>;

pub(crate) struct Function {
    pub(crate) name: &'static str,
    /// One letter for each parameter. A final `*` lets the last stand any number of times.
    ///
    /// | | | | |
    /// |---|---|---|---|
    /// | `a` anything | `s` string | `x` string of any bytes | `b` bool |
    /// | `i` int | `u` uint32 | `f` float64 | `m` map |
    /// | `l` list | `t` time | `v` version | `c` certificate |
    /// | `r` a method's receiver | `?` anything, evaluated only if needed | | |
    pub(super) parameters: &'static [u8],
    pub(super) is_variadic: bool,
    pub(super) flow: Flow,
    pub(super) body: Body,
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
    const fn new(name: &'static str, signature: &'static str, flow: Flow, body: Body) -> Self {
        let (parameters, is_variadic) = match signature.as_bytes() {
            [repeated @ .., b'*'] => (repeated, true),
            all => (all, false),
        };
        Self { name, parameters, is_variadic, flow, body }
    }
}

pub(crate) const fn reads(name: &'static str, signature: &'static str, body: Body) -> Function {
    Function::new(name, signature, Flow::Reads, body)
}

pub(crate) const fn converts(name: &'static str, signature: &'static str, body: Body) -> Function {
    Function::new(name, signature, Flow::Converts, body)
}

pub(crate) const fn passes(name: &'static str, signature: &'static str, body: Body) -> Function {
    Function::new(name, signature, Flow::Passes, body)
}

/// A function or a method that Go has and this engine lacks.
pub(crate) const fn lacks(name: &'static str) -> Function {
    passes(name, "a*", |run, _| Err(Error::unsupported(format_args!("`{}`", run.function_name()))))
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
