//! From the parser's tree to a program: Kubernetes' escapes and macros, and a record of what it reads.

use std::sync::OnceLock;

use cel::IdedExpr;
use cel::common::ast::{CallExpr, ComprehensionExpr, EntryExpr, Expr, ListExpr, LiteralValue, MapExpr, operators};

use super::library;
use super::program::{BinaryOperator, CelProgram, Comprehension, Expression, FieldAccess, ListItem, LoopKind};
use super::values::NOT_KNOWN_YET;
use crate::diagnostic::secrets::has_placeholder;
use crate::diagnostic::source::Span;
use crate::kube::printed::string;
use crate::util::limits;
use crate::yaml::Node;

/// The first parts of the names of functions such as `sets.contains`.
const NAMESPACES: [&str; 11] =
    ["base64", "cel", "format", "ip", "jsonpatch", "lists", "math", "optional", "regex", "sets", "strings"];
const TYPES: [&str; 11] =
    ["bool", "bytes", "double", "int", "list", "map", "null_type", "optional_type", "string", "type", "uint"];
/// The first parts of names that the server knows, and that cannot be used here.
const FOREIGN: [&str; 4] = ["google", "kubernetes", "net", "dyn"];

pub(super) fn lower(parsed: &IdedExpr) -> CelProgram {
    let program = CelProgram::unsupported("it is nested too deeply");
    let mut lowering = Lowering { program, bound: Vec::new(), depth: 0, is_too_deep: false, met_unknown_call: false };
    let expression = lowering.lower(parsed);
    if !lowering.is_too_deep {
        lowering.program.expression = expression;
    }
    lowering.program
}

struct Lowering<'e> {
    program: CelProgram,
    /// The variables of the loops around this place.
    bound: Vec<&'e str>,
    depth: u16,
    is_too_deep: bool,
    met_unknown_call: bool,
}

impl<'e> Lowering<'e> {
    fn is_free(&self, name: &str) -> bool {
        !self.bound.contains(&name)
    }

    fn lower(&mut self, node: &'e IdedExpr) -> Expression {
        if self.depth > limits::CEL_DEPTH {
            self.is_too_deep = true;
            return Expression::Null;
        }
        self.depth += 1;
        self.program.size += 1;
        let expression = match &node.expr {
            Expr::Ident(name) => self.name(name),
            Expr::Literal(literal) => self.literal(literal),
            Expr::Select(select) => {
                let path = path_from_self(node, self.depth).filter(|_| self.is_free("self"));
                let access = if select.test { FieldAccess::Test } else { FieldAccess::Plain };
                let field = self.field(&select.operand, &select.field, access);
                self.program.fields.extend(path);
                field
            }
            Expr::Call(call) => self.call(call),
            Expr::List(list) => self.list(list),
            Expr::Map(map) => self.map(map),
            Expr::Comprehension(each) => self.expanded_macro(each).unwrap_or_else(|| unsupported("this loop")),
            Expr::Struct(_) | Expr::Unspecified => Expression::Unsupported("it builds a message".to_owned()),
        };
        self.depth -= 1;
        expression
    }

    fn pair(&mut self, first: &'e IdedExpr, second: &'e IdedExpr) -> Box<[Expression; 2]> {
        Box::new([self.lower(first), self.lower(second)])
    }

    fn within(&mut self, variables: &[&'e str], node: &'e IdedExpr) -> Expression {
        self.bound.extend(variables);
        let expression = self.lower(node);
        self.bound.truncate(self.bound.len() - variables.len());
        expression
    }

    fn name(&mut self, name: &str) -> Expression {
        if let Some(position) = self.bound.iter().rposition(|bound| *bound == name) {
            return Expression::Local(position);
        }
        if let Some(name) = TYPES.iter().find(|known| **known == name) {
            return Expression::Type(name);
        }
        // After a macro that is not known, what looks like a variable from outside may be that macro's own.
        if name == "oldSelf" || !(FOREIGN.contains(&name) || self.met_unknown_call) {
            self.program.inputs.push(name.to_owned());
        }
        Expression::Input(name.into())
    }

    fn literal(&mut self, literal: &LiteralValue) -> Expression {
        match literal {
            LiteralValue::Null => Expression::Null,
            LiteralValue::Boolean(flag) => Expression::Bool(*flag.inner()),
            LiteralValue::Int(number) => Expression::Int(*number.inner()),
            LiteralValue::UInt(number) => Expression::Uint(*number.inner()),
            LiteralValue::Double(number) => Expression::Double(*number.inner()),
            LiteralValue::Bytes(bytes) => Expression::Bytes(bytes.inner().to_vec()),
            LiteralValue::String(text) if awaits_substitution(text.inner()) => {
                Expression::Unsupported(NOT_KNOWN_YET.to_owned())
            }
            LiteralValue::String(text) => {
                self.program.words.push(text.inner().into());
                Expression::Text(text.inner().to_owned())
            }
        }
    }

    fn field(&mut self, operand: &'e IdedExpr, written: &str, access: FieldAccess) -> Expression {
        let operand = self.lower(operand);
        let is_variable = matches!(&operand, Expression::Input(name) if name == "variables");
        if !is_variable {
            let name = unescape(written);
            self.program.words.push(name.as_str().into());
            return Expression::Field(Box::new(operand), name.into(), access);
        }
        self.program.variables.push(written.into());
        let variable = Expression::Variable(written.into());
        match access {
            FieldAccess::Plain => variable,
            FieldAccess::Optional => Expression::Call("optional.of".into(), vec![variable]),
            FieldAccess::Test => Expression::Call(library::IS_DEFINED.into(), vec![variable]),
        }
    }

    fn list(&mut self, list: &'e ListExpr) -> Expression {
        let mut items = Vec::new();
        let mut texts = Vec::new();
        for (index, element) in list.elements.iter().enumerate() {
            let value = self.lower(element);
            if let Expression::Text(text) = &value {
                texts.push(string(text.as_str(), Span::NONE));
            }
            items.push(ListItem { value, is_optional: list.optional_indices.binary_search(&index).is_ok() });
        }
        if texts.len() == items.len() {
            Expression::Texts(Node::list(texts, Span::NONE))
        } else {
            Expression::List(items)
        }
    }

    fn map(&mut self, map: &'e MapExpr) -> Expression {
        let mut entries = Vec::new();
        for entry in &map.entries {
            if let EntryExpr::MapEntry(entry) = &entry.expr {
                let key = self.lower(&entry.key);
                entries.push((key, ListItem { value: self.lower(&entry.value), is_optional: entry.optional }));
            }
        }
        Expression::Map(entries)
    }

    /// The parser has spelled out the standard macros as folds. The step of each tells which it was.
    fn expanded_macro(&mut self, each: &'e ComprehensionExpr) -> Option<Expression> {
        let Expr::Call(step) = &each.loop_step.expr else { return None };
        let (kind, filter, body) = match (step.func_name.as_str(), &step.args[..]) {
            (operators::LOGICAL_AND, [_, test]) => (LoopKind::All, None, test),
            (operators::LOGICAL_OR, [_, test]) => (LoopKind::Exists, None, test),
            (operators::CONDITIONAL, [test, then, _]) => match appended(then) {
                Some(item) => (LoopKind::ToList, Some(test), item),
                None => (LoopKind::ExistsOne, None, test),
            },
            _ => (LoopKind::ToList, None, appended(&each.loop_step)?),
        };
        Some(self.comprehension(kind, &each.iter_range, &[&each.iter_var], filter, body))
    }

    fn comprehension(
        &mut self,
        kind: LoopKind,
        range: &'e IdedExpr,
        variables: &[&'e str],
        filter: Option<&'e IdedExpr>,
        body: &'e IdedExpr,
    ) -> Expression {
        Expression::Loop(Box::new(Comprehension {
            kind,
            range: self.lower(range),
            has_two_variables: variables.len() == 2,
            filter: filter.map(|filter| self.within(variables, filter)),
            body: self.within(variables, body),
        }))
    }

    /// A macro that the parser lacks.
    fn other_macro(
        &mut self,
        name: &str,
        target: Option<&'e IdedExpr>,
        arguments: &'e [IdedExpr],
    ) -> Option<Expression> {
        let first = identifier(arguments.first()?)?;
        if let ("cel.bind", [_, value, body]) = (name, arguments) {
            return Some(Expression::Bind(Box::new([self.lower(value), self.within(&[first], body)])));
        }
        let target = target?;
        let (kind, filter, body) = match (name, arguments) {
            ("optMap" | "optFlatMap", [_, body]) => {
                let parts = Box::new([self.lower(target), self.within(&[first], body)]);
                return Some(Expression::MapOptional { parts, is_flat: name == "optFlatMap" });
            }
            ("sortBy", [_, key]) => return Some(self.comprehension(LoopKind::SortBy, target, &[first], None, key)),
            ("all", [_, _, test]) => (LoopKind::All, None, test),
            ("exists", [_, _, test]) => (LoopKind::Exists, None, test),
            ("exists_one" | "existsOne", [_, _, test]) => (LoopKind::ExistsOne, None, test),
            ("transformList", [_, _, body]) => (LoopKind::ToList, None, body),
            ("transformList", [_, _, filter, body]) => (LoopKind::ToList, Some(filter), body),
            ("transformMap", [_, _, body]) => (LoopKind::ToMap, None, body),
            ("transformMap", [_, _, filter, body]) => (LoopKind::ToMap, Some(filter), body),
            ("transformMapEntry", [_, _, body]) => (LoopKind::ToEntries, None, body),
            ("transformMapEntry", [_, _, filter, body]) => (LoopKind::ToEntries, Some(filter), body),
            _ => return None,
        };
        Some(self.comprehension(kind, target, &[first, identifier(&arguments[1])?], filter, body))
    }

    fn call(&mut self, call: &'e CallExpr) -> Expression {
        let mut name = call.func_name.clone();
        let mut target = call.target.as_deref();
        // `sets.contains(a, b)` is a function, and no method of `sets`.
        if let Some(namespace) = target.and_then(identifier).filter(|it| NAMESPACES.contains(it) && self.is_free(it)) {
            name = format!("{namespace}.{name}");
            target = None;
        }
        if let Some(expanded) = self.other_macro(&name, target, &call.args) {
            return expanded;
        }
        let operands = Vec::from_iter(target.into_iter().chain(&call.args));
        if let Some(operation) = self.operation(&name, &operands) {
            return operation;
        }
        if library::has(&name) {
            return Expression::Call(name.into(), operands.into_iter().map(|operand| self.lower(operand)).collect());
        }
        self.met_unknown_call = true;
        let operands = Vec::from_iter(operands.into_iter().map(|operand| self.lower(operand)));
        // `authorizer.group(..)` and `resource.Get(..)` are better explained by what they start from.
        let why = operands.first().filter(|_| target.is_some()).and_then(need_of);
        why.map_or_else(|| unsupported(&format!("`{name}`")), |why| Expression::Unsupported(why.to_owned()))
    }

    /// What is not simply a function of its operands' values, or is too common to look up by name.
    fn operation(&mut self, name: &str, operands: &[&'e IdedExpr]) -> Option<Expression> {
        Some(match (name, operands) {
            (operators::LOGICAL_NOT, [operand]) => Expression::Not(Box::new(self.lower(operand))),
            (operators::NEGATE, [operand]) => Expression::Negate(Box::new(self.lower(operand))),
            (operators::LOGICAL_AND, [left, right]) => Expression::And(self.pair(left, right)),
            (operators::LOGICAL_OR, [left, right]) => Expression::Or(self.pair(left, right)),
            (operators::CONDITIONAL, [test, then, otherwise]) => {
                Expression::Choice(Box::new([self.lower(test), self.lower(then), self.lower(otherwise)]))
            }
            (operators::INDEX, [of, index]) => Expression::Index(self.pair(of, index), FieldAccess::Plain),
            (operators::OPT_INDEX, [of, index]) => Expression::Index(self.pair(of, index), FieldAccess::Optional),
            (operators::OPT_SELECT, [of, field]) => self.field(of, written_text(field)?, FieldAccess::Optional),
            ("or", [first, second]) => Expression::OrOptional(self.pair(first, second)),
            ("orValue", [first, second]) => Expression::OrValue(self.pair(first, second)),
            ("matches", [text, pattern]) => {
                let pattern = written_text(pattern).filter(|pattern| !awaits_substitution(pattern))?;
                Expression::Matches(Box::new(self.lower(text)), pattern.to_owned(), OnceLock::new())
            }
            (_, [left, right]) => Expression::Binary(binary_operator(name)?, self.pair(left, right)),
            _ => return None,
        })
    }
}

fn unsupported(what: &str) -> Expression {
    Expression::Unsupported(format!("{what} is not supported"))
}

/// What the server's and Kyverno's objects with methods stand for.
fn need_of(target: &Expression) -> Option<&str> {
    let input = match target {
        Expression::Input(input) => input,
        Expression::Field(of, ..) => return need_of(of),
        Expression::Unsupported(why) => return Some(why),
        _ => return None,
    };
    match input.as_str() {
        "authorizer" => Some("it needs the requesting user"),
        "resource" | "globalContext" => Some("it needs the live cluster"),
        "http" | "image" => Some("it needs a network"),
        "time" => Some("it needs the time of the request"),
        _ => None,
    }
}

/// Whether a string of the expression itself is filled in later. A rule that looks for `${` alone has no such string.
fn awaits_substitution(text: &str) -> bool {
    let variable = text.split_once("${").and_then(|(_, rest)| rest.split_once('}'));
    has_placeholder(text) || variable.is_some_and(|(name, _)| name.starts_with(|c: char| c.is_ascii_alphabetic()))
}

fn binary_operator(name: &str) -> Option<BinaryOperator> {
    Some(match name {
        operators::EQUALS => BinaryOperator::Equal,
        operators::NOT_EQUALS => BinaryOperator::NotEqual,
        operators::LESS => BinaryOperator::Less,
        operators::LESS_EQUALS => BinaryOperator::LessOrEqual,
        operators::GREATER => BinaryOperator::Greater,
        operators::GREATER_EQUALS => BinaryOperator::GreaterOrEqual,
        operators::IN => BinaryOperator::In,
        operators::ADD => BinaryOperator::Add,
        operators::SUBSTRACT => BinaryOperator::Subtract,
        operators::MULTIPLY => BinaryOperator::Multiply,
        operators::DIVIDE => BinaryOperator::Divide,
        operators::MODULO => BinaryOperator::Remainder,
        _ => return None,
    })
}

fn identifier(node: &IdedExpr) -> Option<&str> {
    match &node.expr {
        Expr::Ident(name) => Some(name),
        _ => None,
    }
}

fn written_text(node: &IdedExpr) -> Option<&str> {
    match &node.expr {
        Expr::Literal(LiteralValue::String(text)) => Some(text.inner()),
        _ => None,
    }
}

/// The item of `@result + [item]`.
fn appended(step: &IdedExpr) -> Option<&IdedExpr> {
    let Expr::Call(sum) = &step.expr else { return None };
    let Expr::List(list) = &sum.args.get(1)?.expr else { return None };
    list.elements.first()
}

fn path_from_self(node: &IdedExpr, depth: u16) -> Option<Vec<String>> {
    match &node.expr {
        Expr::Ident(name) if name == "self" => Some(Vec::new()),
        Expr::Select(select) if depth <= limits::CEL_DEPTH => {
            let mut path = path_from_self(&select.operand, depth + 1)?;
            path.push(unescape(&select.field));
            Some(path)
        }
        _ => None,
    }
}

/// The name of a field from its spelling in a rule, such as `a__dash__b` or `__namespace__`.
fn unescape(name: &str) -> String {
    const RESERVED: &str = "true false null in as break const continue else for function if import let loop package \
                            namespace return var void while";
    match name.strip_prefix("__").and_then(|rest| rest.strip_suffix("__")) {
        Some(word) if RESERVED.split(' ').any(|reserved| reserved == word) => word.to_owned(),
        _ => name
            .replace("__dot__", ".")
            .replace("__dash__", "-")
            .replace("__slash__", "/")
            .replace("__underscores__", "__"),
    }
}
