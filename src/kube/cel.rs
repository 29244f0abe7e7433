//! The CEL rules of custom resources. The `cel` crate parses and runs them, and Kubernetes' functions are added here.

mod budget;
mod library;
mod rewrite;
mod values;

use std::cell::OnceCell;
use std::sync::{Arc, LazyLock, Mutex};

use ::cel::common::types::{CelBool, CelOptional};
use ::cel::parser::PrattParser;
use ::cel::{Context, ExecutionError, IdedExpr, Value};
use foldhash::HashMap;

use super::crds::OpenApiSchema;
use crate::util::{limits, lock};
use crate::yaml::Node;
pub(crate) use budget::StepBudget;
use values::Conversion;

/// Compiled rules kept for reuse. Past this many, the cache starts again.
const CACHED_RULES: usize = 4096;

#[derive(Default)]
pub(crate) struct CelProgram {
    expression: IdedExpr,
    /// Why it cannot be run here, though the server may take it.
    unsupported: Option<String>,
    /// The variables that it takes from outside.
    variables: Vec<String>,
    /// The chains of fields that it reads straight from `self`.
    fields: Vec<Vec<String>>,
    /// Every field name and string in it.
    words: Vec<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct Malformed;

#[derive(Debug, PartialEq)]
pub(crate) enum RuleVerdict {
    Holds,
    /// With the reason, if the rule did not simply come out false.
    Fails(Option<String>),
    Unknown(String),
}

fn parse(text: &str) -> Result<IdedExpr, Malformed> {
    // The crate's other parser takes milliseconds for a rule, and a CRD may have hundreds.
    let parser = PrattParser::new().max_recursion_depth(limits::CEL_DEPTH);
    parser.enable_optional_syntax(true).enable_ident_escape_syntax(true).parse(text).map_err(|_| Malformed)
}

pub(crate) fn compile(text: &str) -> Result<Arc<CelProgram>, Malformed> {
    type Cache = HashMap<String, Result<Arc<CelProgram>, Malformed>>;
    static CACHE: LazyLock<Mutex<Cache>> = LazyLock::new(Mutex::default);
    if text.len() > limits::CEL_BYTES {
        return Ok(Arc::new(CelProgram { unsupported: Some("it is too long".to_owned()), ..CelProgram::default() }));
    }
    if let Some(program) = lock(&CACHE).get(text) {
        return program.clone();
    }
    let program = parse(text).map(|expression| Arc::new(rewrite::prepare(expression)));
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
        || compile(text).is_ok_and(|program| program.variables.iter().all(|it| VARIABLES.contains(&it.as_str())))
}

impl CelProgram {
    /// A variable that a CRD's rule does not have.
    pub(crate) fn undeclared(&self) -> Option<&str> {
        self.variables.iter().map(String::as_str).find(|name| !matches!(*name, "self" | "oldSelf"))
    }

    pub(crate) fn reads_old_self(&self) -> bool {
        self.variables.iter().any(|name| name == "oldSelf")
    }

    /// `None` stands for a variable itself. A rule for updates compares whole values, with fields that it never names.
    fn may_read(&self, field: Option<&str>) -> bool {
        self.reads_old_self() || field.is_none_or(|field| self.words.iter().any(|word| word == field))
    }

    pub(crate) fn fields(&self) -> &[Vec<String>] {
        &self.fields
    }
}

/// What a variable of an expression stands for: a value and its schema.
#[derive(Clone, Copy)]
pub(crate) enum Binding<'a> {
    Value(&'a Node, OpenApiSchema<'a>),
    /// Of CEL's type `optional`.
    Optional(Option<&'a Node>, OpenApiSchema<'a>),
}

/// The variables that some expressions see, such as `self` and `oldSelf`. They are converted on first use.
pub(crate) struct Bindings<'a> {
    variables: Vec<(&'static str, Binding<'a>)>,
    converted: OnceCell<(Context<'a, 'a>, Conversion<'a>)>,
}

impl<'a> Bindings<'a> {
    pub(crate) fn new(variables: impl IntoIterator<Item = (&'static str, Binding<'a>)>) -> Self {
        Bindings { variables: variables.into_iter().collect(), converted: OnceCell::new() }
    }

    /// What the server makes of an expression that has to hold.
    pub(crate) fn judge(&self, program: &CelProgram, budget: &mut StepBudget) -> RuleVerdict {
        if let Some(why) = &program.unsupported {
            return RuleVerdict::Unknown(why.clone());
        }
        if let Some(name) = program.variables.iter().find(|name| !self.has(name)) {
            return RuleVerdict::Unknown(format!("`{name}` is not supported"));
        }
        let (context, conversion) = self.converted.get_or_init(|| self.convert());
        let (result, doubt) = budget.spend(conversion.has_unordered_list, || {
            let value = Value::resolve_val(&program.expression, context)?;
            Ok(value.downcast_ref::<CelBool>().map(|holds| *holds.inner()))
        });
        if let Some(why) = doubt {
            return RuleVerdict::Unknown(why.to_owned());
        }
        if conversion.unknown_fields.iter().any(|field| program.may_read(*field)) {
            return RuleVerdict::Unknown("it reads a value that is not known yet".to_owned());
        }
        match result {
            Ok(Some(true)) => RuleVerdict::Holds,
            Ok(Some(false)) => RuleVerdict::Fails(None),
            Ok(None) => RuleVerdict::Unknown("it does not give true or false".to_owned()),
            Err(error) => of_error(&error),
        }
    }

    fn has(&self, name: &str) -> bool {
        self.variables.iter().any(|(bound, _)| *bound == name)
    }

    fn convert(&self) -> (Context<'a, 'a>, Conversion<'a>) {
        let mut context = Context::with_env(library::environment());
        let mut conversion = Conversion::default();
        for &(name, binding) in &self.variables {
            let value = match binding {
                Binding::Value(node, schema) => conversion.value(node, Some(schema), None),
                Binding::Optional(Some(node), schema) => {
                    Box::new(CelOptional::of(conversion.value(node, Some(schema), None)))
                }
                Binding::Optional(None, _) => Box::new(CelOptional::none()),
            };
            context.add_variable_as_val(name, value);
        }
        (context, conversion)
    }
}

/// The server refuses an object on which a rule ends in an error. Errors about types are our own gaps, though, since
/// it has checked the rule's types. The texts of errors are not passed on, as they quote values.
fn of_error(error: &ExecutionError) -> RuleVerdict {
    let why = match error {
        ExecutionError::NoSuchKey(_) => "the rule reads a field that is not set".to_owned(),
        ExecutionError::IndexOutOfBounds(_) => "the rule reads an item that is not there".to_owned(),
        ExecutionError::DivisionByZero(_) | ExecutionError::RemainderByZero(_) => "the rule divides by zero".to_owned(),
        ExecutionError::FunctionError { function, .. } => format!("the rule's `{function}` cannot take this value"),
        _ => {
            return RuleVerdict::Unknown(
                "it uses a function or an operator on types that are not supported".to_owned(),
            );
        }
    };
    RuleVerdict::Fails(Some(why))
}
