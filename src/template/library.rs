//! The set of functions that templates may name.

use foldhash::HashMap;

use super::{Data, Error, Function, Result, Value};

pub(crate) struct Library {
    pub(super) functions: HashMap<&'static str, &'static Function>,
    /// Names that another release of the caller knows, so that they are no error.
    pub(super) foreign: &'static [&'static str],
    pub(super) time_methods: &'static [Function],
    pub(super) version_methods: &'static [Function],
}

impl Library {
    pub(crate) fn without(mut self, name: &str) -> Self {
        self.functions.remove(name);
        self
    }

    pub(crate) fn with(mut self, more: &'static [Function]) -> Self {
        self.functions.extend(more.iter().map(|function| (function.name, function)));
        self
    }

    /// Each takes its receiver as the first argument.
    #[inline]
    pub(super) fn methods_of(&self, receiver: &Value) -> &'static [Function] {
        match receiver.data {
            Data::Time(_) => self.time_methods,
            Data::Version(_) => self.version_methods,
            _ => receiver.ty().methods,
        }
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
