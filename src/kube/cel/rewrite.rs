//! Readying a parsed rule: Kubernetes' escapes and macros, a charge for each loop, and a record of what it reads.

use cel::IdedExpr;
use cel::common::ast::{CallExpr, EntryExpr, Expr, LiteralValue, operators};

use super::library::{self, CHARGE, EQUALS};
use super::{CelProgram, parse};
use crate::util::limits;

/// The first parts of the names of functions such as `sets.contains`.
const NAMESPACES: [&str; 9] = ["base64", "cel", "format", "ip", "jsonpatch", "lists", "math", "optional", "sets"];
const TYPES: [&str; 11] =
    ["bool", "bytes", "double", "int", "list", "map", "null_type", "optional_type", "string", "type", "uint"];
/// The first parts of names that the server knows, and that cannot be used here.
const FOREIGN: [&str; 5] = ["google", "kubernetes", "net", "strings", "dyn"];

pub(super) fn prepare(mut expression: IdedExpr) -> CelProgram {
    let mut rewriter = Rewriter::default();
    rewriter.visit(&mut expression, 0);
    CelProgram { expression, ..rewriter.program }
}

#[derive(Default)]
struct Rewriter {
    program: CelProgram,
    /// The variables of the loops around this place.
    bound: Vec<String>,
    met_unknown_call: bool,
}

impl Rewriter {
    fn refuse(&mut self, why: String) {
        self.program.unsupported.get_or_insert(why);
    }

    fn is_free(&self, name: &str) -> bool {
        !self.bound.iter().any(|bound| bound == name)
    }

    fn visit(&mut self, node: &mut IdedExpr, depth: u16) {
        if depth > limits::CEL_DEPTH {
            return self.refuse("it is nested too deeply".to_owned());
        }
        if let Expr::Call(call) = &mut node.expr {
            self.qualify(call);
            if let Some(expanded) = expand(call) {
                *node = expanded;
            }
        }
        let depth = depth + 1;
        match &mut node.expr {
            Expr::Ident(name) if self.is_free(name) => self.variable(name),
            Expr::Literal(LiteralValue::String(text)) => self.program.words.push(text.inner().to_owned()),
            Expr::Select(select) => {
                select.field = unescape(&select.field);
                self.program.words.push(select.field.clone());
                self.visit(&mut select.operand, depth);
                let path = path_from_self(node).filter(|_| self.is_free("self"));
                self.program.fields.extend(path);
            }
            Expr::Call(call) => self.call(call, depth),
            Expr::List(list) => list.elements.iter_mut().for_each(|item| self.charged(item, depth)),
            Expr::Map(map) => {
                for entry in &mut map.entries {
                    if let EntryExpr::MapEntry(entry) = &mut entry.expr {
                        self.charged(&mut entry.key, depth);
                        self.charged(&mut entry.value, depth);
                    }
                }
            }
            Expr::Comprehension(each) => {
                self.visit(&mut each.iter_range, depth);
                charge(&mut each.iter_range);
                self.visit(&mut each.accu_init, depth);
                self.bound.extend([each.iter_var.clone(), each.accu_var.clone()]);
                for part in [&mut each.loop_cond, &mut each.loop_step, &mut each.result] {
                    self.visit(part, depth);
                }
                self.bound.truncate(self.bound.len() - 2);
            }
            Expr::Struct(_) | Expr::Unspecified => self.refuse("it builds a message".to_owned()),
            Expr::Ident(_) | Expr::Literal(_) => {}
        }
    }

    fn variable(&mut self, name: &str) {
        if TYPES.contains(&name) {
            return;
        }
        // After a macro that is not known, what looks like a variable from outside may be that macro's own.
        if name == "oldSelf" || !(FOREIGN.contains(&name) || self.met_unknown_call) {
            self.program.variables.push(name.to_owned());
        } else if name != "self" {
            self.refuse(format!("`{name}` is not supported"));
        }
    }

    /// Turns `sets.contains(a, b)` from a method of `sets` into a function.
    fn qualify(&self, call: &mut CallExpr) {
        if let Some(Expr::Ident(name)) = call.target.as_ref().map(|target| &target.expr)
            && NAMESPACES.contains(&name.as_str())
            && self.is_free(name)
        {
            call.func_name = format!("{name}.{}", call.func_name);
            call.target = None;
        }
    }

    fn call(&mut self, call: &mut CallExpr, depth: u16) {
        let name = call.func_name.clone();
        let is_function = name.starts_with(|c: char| c.is_ascii_alphabetic());
        if is_function && !library::has(&name) {
            self.met_unknown_call = true;
            self.refuse(format!("`{name}` is not supported"));
        }
        if let (operators::OPT_SELECT, [_, IdedExpr { expr: Expr::Literal(LiteralValue::String(field)), .. }]) =
            (name.as_str(), &mut call.args[..])
        {
            *field = unescape(field.inner()).into();
        }
        let is_equality = matches!(name.as_str(), operators::EQUALS | operators::NOT_EQUALS)
            && !call.args.iter().any(|operand| matches!(operand.expr, Expr::Literal(_)));
        let is_costly =
            is_equality || matches!(name.as_str(), operators::ADD | operators::IN) || (is_function && name != "size");
        for operand in call.target.as_deref_mut().into_iter().chain(&mut call.args) {
            if is_costly { self.charged(operand, depth) } else { self.visit(operand, depth) }
        }
        if is_equality {
            call.func_name = EQUALS.to_owned();
            call.args.push(IdedExpr {
                id: 0,
                expr: Expr::Literal(LiteralValue::Boolean((name == operators::EQUALS).into())),
            });
        }
    }

    fn charged(&mut self, node: &mut IdedExpr, depth: u16) {
        self.visit(node, depth);
        // The interpreter appends in place only while it can recognise `@result + [item]`.
        let is_result = matches!(&node.expr, Expr::Ident(name) if name.starts_with('@'));
        if !is_result && !matches!(node.expr, Expr::Literal(_) | Expr::List(_)) {
            charge(node);
        }
    }
}

fn charge(node: &mut IdedExpr) {
    let args = vec![std::mem::take(node)];
    node.expr = Expr::Call(CallExpr { func_name: CHARGE.to_owned(), target: None, args });
}

fn path_from_self(node: &IdedExpr) -> Option<Vec<String>> {
    match &node.expr {
        Expr::Ident(name) if name == "self" => Some(Vec::new()),
        Expr::Select(select) => Some([path_from_self(&select.operand)?, vec![select.field.clone()]].concat()),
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

/// Spells a macro that the parser lacks in terms of those that it has. `_0` is its target, and `_1` on its arguments.
fn expand(call: &mut CallExpr) -> Option<IdedExpr> {
    let variable = |index: usize| match &call.args.get(index)?.expr {
        Expr::Ident(name) => Some(name.as_str()),
        _ => None,
    };
    let first = variable(0)?;
    // The value of `body`, with the second variable bound to the item that the first one indexes.
    let with_item = |body: &str| Some(format!("[_all[{first}]].map({}, {body})[0]", variable(1)?));
    let over_indexes = |steps: String| format!("[_0].map(_all, {}(_all).{steps})[0]", library::INDEXES);
    let text = match (call.func_name.as_str(), call.args.len()) {
        ("cel.bind", 3) => format!("[_2].map({first}, _3)[0]"),
        ("optMap", 2) => format!("[?_0].map({first}, _2)[?0]"),
        ("optFlatMap", 2) => format!("[?_0].map({first}, _2)[?0].orValue(optional.none())"),
        ("sortBy", 2) => format!("[_0].map(_all, {}(_all, _all.map({first}, _2)))[0]", library::SORT_BY),
        (name @ ("all" | "exists" | "exists_one" | "existsOne"), 3) => {
            over_indexes(format!("{name}({first}, {})", with_item("_3")?))
        }
        ("transformList", 3) => over_indexes(format!("map({first}, {})", with_item("_3")?)),
        ("transformList", 4) => over_indexes(format!("map({first}, {}, {})", with_item("_3")?, with_item("_4")?)),
        ("transformMap", 3) => {
            over_indexes(format!("map({first}, [{first}, {}]).{}()", with_item("_3")?, library::TO_MAP))
        }
        ("transformMap", 4) => {
            let (test, value) = (with_item("_3")?, with_item("_4")?);
            over_indexes(format!("map({first}, {test}, [{first}, {value}]).{}()", library::TO_MAP))
        }
        _ => return None,
    };
    let mut expanded = parse(&text).ok()?;
    let mut parts = vec![call.target.take().map(|target| *target).unwrap_or_default()];
    parts.append(&mut call.args);
    fill(&mut expanded, &mut parts);
    Some(expanded)
}

fn fill(node: &mut IdedExpr, parts: &mut [IdedExpr]) {
    match &mut node.expr {
        Expr::Ident(name) => {
            if let Some(part) = name.strip_prefix('_').and_then(|index| parts.get_mut(index.parse::<usize>().ok()?)) {
                *node = std::mem::take(part);
            }
        }
        Expr::Call(call) => call.target.as_deref_mut().into_iter().chain(&mut call.args).for_each(|it| fill(it, parts)),
        Expr::List(list) => list.elements.iter_mut().for_each(|item| fill(item, parts)),
        Expr::Comprehension(each) => {
            fill(&mut each.iter_range, parts);
            fill(&mut each.loop_step, parts);
        }
        _ => {}
    }
}
