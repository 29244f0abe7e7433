//! An expression in the form that is run.

use std::sync::{Arc, OnceLock};

use regex::Regex;
use smol_str::SmolStr;

use crate::yaml::Node;

pub(crate) struct CelProgram {
    pub(super) expression: Expression,
    /// The names that it takes from outside.
    pub(super) inputs: Vec<String>,
    /// The chains of fields that it reads straight from `self`.
    pub(super) fields: Vec<Vec<String>>,
    /// Every field name and string in it.
    pub(super) words: Vec<SmolStr>,
    /// The members of `variables` that it reads.
    pub(super) variables: Vec<SmolStr>,
    /// How many parts it has. That bounds the depth of its evaluation, and of the values that it builds.
    pub(super) size: usize,
}

pub(super) enum Expression {
    Null,
    Bool(bool),
    Int(i64),
    Uint(u64),
    Double(f64),
    Text(String),
    Bytes(Vec<u8>),
    Type(&'static str),
    /// A list of strings, which costs nothing to build.
    Texts(Node),
    List(Vec<ListItem>),
    Map(Vec<(Expression, ListItem)>),
    Input(SmolStr),
    /// A variable of a loop or of `cel.bind`, counted from the outermost.
    Local(usize),
    /// A member of a policy's `variables`.
    Variable(SmolStr),
    Field(Box<Expression>, SmolStr, FieldAccess),
    Index(Box<[Expression; 2]>, FieldAccess),
    Not(Box<Expression>),
    Negate(Box<Expression>),
    And(Box<[Expression; 2]>),
    Or(Box<[Expression; 2]>),
    Choice(Box<[Expression; 3]>),
    Binary(BinaryOperator, Box<[Expression; 2]>),
    /// `or`, whose second part is run only if the first has no value.
    OrOptional(Box<[Expression; 2]>),
    OrValue(Box<[Expression; 2]>),
    /// `cel.bind`: the value, and what sees it.
    Bind(Box<[Expression; 2]>),
    /// `optMap` and `optFlatMap`.
    MapOptional {
        parts: Box<[Expression; 2]>,
        is_flat: bool,
    },
    Loop(Box<Comprehension>),
    /// `matches` with a pattern that is written out. That is compiled on first use.
    Matches(Box<Expression>, String, OnceLock<Option<Arc<Regex>>>),
    /// A method's target comes first.
    Call(SmolStr, Vec<Expression>),
    /// With the reason why it cannot be run here, though the server may take it.
    Unsupported(String),
}

pub(super) struct ListItem {
    pub(super) value: Expression,
    /// It is written with `?`, and left out if it has no value.
    pub(super) is_optional: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum FieldAccess {
    Plain,
    Optional,
    /// `has`.
    Test,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum BinaryOperator {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    In,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

pub(super) struct Comprehension {
    pub(super) kind: LoopKind,
    pub(super) range: Expression,
    /// It binds an index or a key, and then the value.
    pub(super) has_two_variables: bool,
    pub(super) filter: Option<Expression>,
    pub(super) body: Expression,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum LoopKind {
    All,
    Exists,
    ExistsOne,
    ToList,
    ToMap,
    /// The body gives a map, whose entries are gathered.
    ToEntries,
    SortBy,
}

impl CelProgram {
    pub(crate) fn unsupported(why: &str) -> Self {
        CelProgram {
            expression: Expression::Unsupported(why.to_owned()),
            inputs: Vec::new(),
            fields: Vec::new(),
            words: Vec::new(),
            variables: Vec::new(),
            size: 1,
        }
    }

    /// A variable that a CRD's rule does not have.
    pub(crate) fn undeclared(&self) -> Option<&str> {
        self.inputs.iter().map(String::as_str).find(|name| !matches!(*name, "self" | "oldSelf"))
    }

    pub(crate) fn reads_old_self(&self) -> bool {
        self.inputs.iter().any(|name| name == "oldSelf")
    }

    pub(crate) fn fields(&self) -> &[Vec<String>] {
        &self.fields
    }

    pub(crate) fn words(&self) -> &[SmolStr] {
        &self.words
    }

    pub(crate) fn variables(&self) -> &[SmolStr] {
        &self.variables
    }
}
