//! CEL, for the rules of custom resources and for admission policies.
//!
//! The `cel` crate parses. The expressions are run here, on the manifests' own trees: a finding needs the place of the
//! last field that was read, and a value that only the cluster knows has to make the result unknown, and not false.

mod budget;
mod evaluation;
mod library;
mod lowering;
mod operators;
mod program;
mod values;

use std::sync::{Arc, LazyLock, Mutex};

use ::cel::parser::PrattParser;
use foldhash::HashMap;

use crate::util::{limits, lock};
pub(crate) use budget::{StepBudget, TOO_COSTLY};
pub(crate) use evaluation::{Binding, Evaluation, FieldRead, NamedProgram, RuleVerdict};
pub(crate) use program::CelProgram;
pub(crate) use values::{unknown_field, unknown_value};

/// Compiled rules kept for reuse. Past this many, the cache starts again.
const CACHED_RULES: usize = 4096;

#[derive(Clone, Debug)]
pub(crate) struct Malformed;

fn parse(text: &str) -> Result<CelProgram, Malformed> {
    // The crate's other parser takes milliseconds for a rule, and a CRD may have hundreds.
    let parser = PrattParser::new().max_recursion_depth(limits::CEL_DEPTH);
    let parsed = parser.enable_optional_syntax(true).enable_ident_escape_syntax(true).parse(text);
    Ok(lowering::lower(&parsed.map_err(|_| Malformed)?))
}

pub(crate) fn compile(text: &str) -> Result<Arc<CelProgram>, Malformed> {
    type Cache = HashMap<String, Result<Arc<CelProgram>, Malformed>>;
    static CACHE: LazyLock<Mutex<Cache>> = LazyLock::new(Mutex::default);
    if text.len() > limits::CEL_BYTES {
        return Ok(Arc::new(CelProgram::unsupported("it is too long")));
    }
    if let Some(program) = lock(&CACHE).get(text) {
        return program.clone();
    }
    let program = parse(text).map(Arc::new);
    let mut cache = lock(&CACHE);
    if cache.len() >= CACHED_RULES {
        cache.clear();
    }
    cache.insert(text.to_owned(), program.clone());
    program
}

pub(super) fn is_well_formed(text: &str) -> bool {
    text.is_empty() || compile(text).is_ok()
}

pub(super) fn suits_admission(text: &str) -> bool {
    const VARIABLES: [&str; 7] =
        ["object", "oldObject", "request", "params", "namespaceObject", "authorizer", "variables"];
    text.is_empty()
        || compile(text).is_ok_and(|program| program.inputs.iter().all(|it| VARIABLES.contains(&it.as_str())))
}

/// The variables that the rules of a CRD see: `self` and `oldSelf`.
pub(crate) struct Bindings<'a>(Vec<(&'static str, Binding<'a>)>);

impl<'a> Bindings<'a> {
    pub(crate) fn new(variables: impl IntoIterator<Item = (&'static str, Binding<'a>)>) -> Self {
        Bindings(variables.into_iter().collect())
    }

    /// What the server makes of an expression that has to hold.
    pub(crate) fn judge(&self, program: &CelProgram, budget: &mut StepBudget) -> RuleVerdict {
        let inputs = |name: &str| self.0.iter().find(|(bound, _)| *bound == name).map(|&(_, binding)| binding);
        Evaluation::of_checked_types(&inputs, budget).judge(program)
    }
}

#[cfg(test)]
mod tests;
