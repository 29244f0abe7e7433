//! Running programs on one object.

use std::rc::Rc;
use std::sync::Arc;

use smallvec::SmallVec;
use smol_str::SmolStr;

use super::budget::{StepBudget, TOO_COSTLY};
use super::program::{BinaryOperator, CelProgram, Comprehension, Expression, FieldAccess, ListItem, LoopKind};
use super::values::{CelResult, CelValue, Stop, Subtree, TreeOwner};
use super::{library, operators};
use crate::go::pattern;
use crate::kube::crds::OpenApiSchema;
use crate::util::limits;
use crate::yaml::Node;

#[derive(Debug, PartialEq)]
pub(crate) enum RuleVerdict {
    Holds,
    /// With the reason, if the rule did not simply come out false.
    Fails(Option<String>),
    Unknown(String),
}

/// What a name that an expression takes from outside stands for.
#[derive(Clone, Copy)]
pub(crate) enum Binding<'a> {
    Value(&'a Node, OpenApiSchema<'a>),
    /// Of CEL's type `optional`.
    Optional(Option<&'a Node>, OpenApiSchema<'a>),
    /// The object that a policy judges. Its reads are noted.
    Subject(&'a Node),
    /// Any other value of a policy, which may be null.
    Untyped(Option<&'a Node>),
}

/// One of a policy's `variables`.
pub(crate) struct NamedProgram {
    pub(crate) name: SmolStr,
    pub(crate) program: Arc<CelProgram>,
}

/// A look at the subject.
#[derive(Clone, Copy)]
pub(crate) struct FieldRead<'a> {
    pub(crate) node: &'a Node,
    /// The field that was looked for in `node`, if that lacks it.
    pub(crate) missing: Option<&'a str>,
    /// A filter has picked the item that it is in.
    is_picked: bool,
}

impl<'a> FieldRead<'a> {
    pub(crate) fn of(node: &'a Node) -> Self {
        FieldRead { node, missing: None, is_picked: false }
    }

    pub(crate) fn lacking(node: &'a Node, missing: Option<&'a str>) -> Self {
        FieldRead { missing, ..FieldRead::of(node) }
    }
}

type BindingOf<'e, 'a> = &'e dyn Fn(&str) -> Option<Binding<'a>>;

/// The programs of one policy or rule, with what they share.
pub(crate) struct Evaluation<'e, 'a> {
    inputs: BindingOf<'e, 'a>,
    variables: &'a [NamedProgram],
    /// Each variable is worked out on first use.
    known: Vec<Option<(CelResult<'a>, Option<FieldRead<'a>>)>>,
    /// The sum of the sizes of those variables.
    size: usize,
    locals: SmallVec<[CelValue<'a>; 4]>,
    whole_budget: &'e mut StepBudget,
    budget: StepBudget,
    /// The server has checked the types beforehand, so a wrong one is a gap of ours.
    has_checked_types: bool,
    /// The read that has had the last word on the result.
    last_read: Option<FieldRead<'a>>,
}

impl<'e, 'a> Evaluation<'e, 'a> {
    pub(crate) fn new(inputs: BindingOf<'e, 'a>, variables: &'a [NamedProgram], budget: &'e mut StepBudget) -> Self {
        Evaluation {
            inputs,
            variables,
            known: Vec::new(),
            size: 0,
            locals: SmallVec::new(),
            budget: budget.lend(0),
            whole_budget: budget,
            has_checked_types: false,
            last_read: None,
        }
    }

    pub(super) fn of_checked_types(inputs: BindingOf<'e, 'a>, budget: &'e mut StepBudget) -> Self {
        Evaluation { has_checked_types: true, ..Self::new(inputs, &[], budget) }
    }

    /// What the server makes of an expression that has to hold. An error's text quotes no value.
    pub(crate) fn judge(&mut self, program: &'a CelProgram) -> RuleVerdict {
        let why = match self.run(program) {
            Ok(CelValue::Bool(true)) => return RuleVerdict::Holds,
            Ok(CelValue::Bool(false)) => return RuleVerdict::Fails(None),
            Ok(_) => return RuleVerdict::Unknown("it does not give true or false".to_owned()),
            Err(Stop::Unknown(why)) => return RuleVerdict::Unknown(why.to_owned()),
            Err(Stop::WrongType) if self.has_checked_types => {
                return RuleVerdict::Unknown("it uses an operator on types that are not supported".to_owned());
            }
            Err(Stop::WrongType) => "the rule uses a value of the wrong type".to_owned(),
            Err(Stop::NoSuchField(Some(name))) => format!("the rule reads `{name}`, which is not set"),
            Err(Stop::NoSuchField(None)) => "the rule reads a field that is not set".to_owned(),
            Err(Stop::NoSuchItem) => "the rule reads an item that is not there".to_owned(),
            Err(Stop::Arithmetic) => "the rule divides by zero, or overflows".to_owned(),
            Err(Stop::Refused(function)) => format!("the rule's `{function}` cannot take this value"),
        };
        RuleVerdict::Fails(Some(why))
    }

    /// The string that an expression gives, if it gives one.
    pub(crate) fn text(&mut self, program: &'a CelProgram) -> Option<String> {
        self.run(program).ok()?.as_text().map(str::to_owned)
    }

    /// The part of the subject that decided the last program.
    pub(crate) fn last_read(&self) -> Option<FieldRead<'a>> {
        self.last_read
    }

    fn run(&mut self, program: &'a CelProgram) -> CelResult<'a> {
        let most = if self.has_checked_types { limits::CEL_STEPS } else { limits::CEL_EXPRESSION_STEPS };
        self.budget = self.whole_budget.lend(most);
        self.last_read = None;
        let result = self.value(&program.expression);
        self.whole_budget.take_back(&self.budget);
        // `||` and `all` cannot hide that the steps ran out.
        if self.budget.is_spent() { Err(Stop::Unknown(TOO_COSTLY)) } else { result }
    }

    fn value(&mut self, expression: &'a Expression) -> CelResult<'a> {
        self.budget.charge(1)?;
        match expression {
            Expression::Null => Ok(CelValue::Null),
            Expression::Bool(flag) => Ok(CelValue::Bool(*flag)),
            Expression::Int(number) => Ok(CelValue::Int(*number)),
            Expression::Uint(number) => Ok(CelValue::Uint(*number)),
            Expression::Double(number) => Ok(CelValue::Double(*number)),
            Expression::Text(text) => Ok(CelValue::Text(text)),
            Expression::Bytes(bytes) => {
                self.budget.charge_bytes(bytes.len()).map(|()| CelValue::Bytes(bytes[..].into()))
            }
            Expression::Type(name) => Ok(CelValue::Type(name)),
            Expression::Texts(node) => Subtree { node, schema: None, owner: TreeOwner::Expression }.value(),
            Expression::List(items) => self.list(items),
            Expression::Map(entries) => self.map(entries),
            Expression::Input(name) => self.input(name),
            Expression::Local(position) => self.locals.get(*position).cloned().ok_or(Stop::WrongType),
            Expression::Variable(name) => self.variable(name),
            Expression::Field(of, name, access) => {
                let of = self.value(of)?;
                self.field(&of, &CelValue::Text(name), *access)
            }
            Expression::Index(parts, access) => {
                let of = self.value(&parts[0])?;
                let index = self.value(&parts[1])?;
                self.budget.charge_bytes(index.as_text().map_or(0, str::len))?;
                self.field(&of, &index, *access).map_err(|stop| match (stop, &parts[1]) {
                    (Stop::NoSuchField(_), index) if !matches!(index, Expression::Text(_)) => Stop::NoSuchField(None),
                    (stop, _) => stop,
                })
            }
            Expression::Not(operand) => Ok(CelValue::Bool(!self.truth(operand)?)),
            Expression::Negate(operand) => match self.value(operand)? {
                CelValue::Int(number) => number.checked_neg().map(CelValue::Int).ok_or(Stop::Arithmetic),
                CelValue::Double(number) => Ok(CelValue::Double(-number)),
                _ => Err(Stop::WrongType),
            },
            Expression::And(parts) => self.logic(parts, false).map(CelValue::Bool),
            Expression::Or(parts) => self.logic(parts, true).map(CelValue::Bool),
            Expression::Choice(parts) => {
                let chosen = if self.truth(&parts[0])? { &parts[1] } else { &parts[2] };
                self.value(chosen)
            }
            Expression::Binary(operator, parts) => self.binary(*operator, parts),
            Expression::OrOptional(parts) => match self.value(&parts[0])? {
                CelValue::Optional(None) => self.value(&parts[1]),
                first => Ok(first),
            },
            Expression::OrValue(parts) => match self.value(&parts[0])? {
                CelValue::Optional(None) => self.value(&parts[1]),
                CelValue::Optional(Some(value)) => Ok(Rc::unwrap_or_clone(value)),
                first => Ok(first),
            },
            Expression::Bind(parts) => {
                let value = self.value(&parts[0])?;
                self.with_local(value, &parts[1])
            }
            Expression::MapOptional { parts, is_flat } => match self.value(&parts[0])? {
                CelValue::Optional(Some(value)) => {
                    let mapped = self.with_local(Rc::unwrap_or_clone(value), &parts[1])?;
                    Ok(if *is_flat { mapped } else { CelValue::optional(Some(mapped)) })
                }
                CelValue::Optional(None) => Ok(CelValue::Optional(None)),
                _ => Err(Stop::WrongType),
            },
            Expression::Loop(each) => self.comprehension(each),
            Expression::Matches(text, written, compiled) => {
                let text = self.value(text)?;
                let text = text.as_text().ok_or(Stop::WrongType)?;
                let regex = compiled.get_or_init(|| pattern::compile(written).ok());
                library::charge_for_search(text, written, &mut self.budget)?;
                Ok(CelValue::Bool(regex.as_ref().ok_or(library::UNSUPPORTED_PATTERN)?.is_match(text)))
            }
            Expression::Call(name, operands) => {
                let mut values = SmallVec::<[CelValue; 3]>::new();
                for operand in operands {
                    values.push(self.value(operand)?);
                }
                library::call(name, &values, &mut self.budget)
            }
            Expression::Unsupported(why) => Err(Stop::Unknown(why)),
        }
    }

    #[inline]
    fn truth(&mut self, expression: &'a Expression) -> CelResult<'a, bool> {
        match self.value(expression)? {
            CelValue::Bool(flag) => Ok(flag),
            _ => Err(Stop::WrongType),
        }
    }

    fn with_local(&mut self, value: CelValue<'a>, body: &'a Expression) -> CelResult<'a> {
        self.locals.push(value);
        let result = self.value(body);
        self.locals.pop();
        result
    }

    /// Either side may settle it, even if the other has an error or is not known.
    fn logic(&mut self, parts: &'a [Expression; 2], settling: bool) -> CelResult<'a, bool> {
        let left = self.truth(&parts[0]);
        if matches!(left, Ok(flag) if flag == settling) {
            return left;
        }
        let read_on_left = self.last_read;
        match (left, self.truth(&parts[1])) {
            (_, Ok(flag)) if flag == settling => Ok(flag),
            (Ok(_), right) | (Err(_), right @ Err(Stop::Unknown(_))) => right,
            (left, _) => {
                self.last_read = read_on_left;
                left
            }
        }
    }

    fn binary(&mut self, operator: BinaryOperator, parts: &'a [Expression; 2]) -> CelResult<'a> {
        let left = self.value(&parts[0])?;
        let right = self.value(&parts[1])?;
        if let (BinaryOperator::In, CelValue::Subtree(_), true) = (operator, &right, right.is_map()) {
            self.budget.charge_bytes(left.as_text().map_or(0, str::len))?;
            return self.field(&right, &left, FieldAccess::Test);
        }
        operators::apply(operator, &left, &right, &mut self.budget)
    }

    fn input(&mut self, name: &str) -> CelResult<'a> {
        let tree = |node, schema, owner| Subtree { node, schema, owner }.value();
        match (self.inputs)(name) {
            Some(Binding::Subject(node)) => tree(node, None, TreeOwner::Subject),
            Some(Binding::Untyped(Some(node))) => tree(node, None, TreeOwner::OtherObject),
            Some(Binding::Untyped(None)) => Ok(CelValue::Null),
            Some(Binding::Value(node, schema)) => tree(node, Some(schema), TreeOwner::OtherObject),
            Some(Binding::Optional(Some(node), schema)) => {
                Ok(CelValue::optional(Some(tree(node, Some(schema), TreeOwner::OtherObject)?)))
            }
            Some(Binding::Optional(None, _)) => Ok(CelValue::Optional(None)),
            None => Err(Stop::Unknown("it reads a variable that is not supported")),
        }
    }

    fn variable(&mut self, name: &str) -> CelResult<'a> {
        self.budget.charge(self.variables.len() / 4)?;
        let position = self.variables.iter().position(|variable| variable.name == name);
        let position = position.ok_or(Stop::Unknown("it reads a variable that the policy does not define"))?;
        self.known.resize(self.variables.len(), None);
        if let Some((result, read)) = &self.known[position] {
            self.last_read = read.or(self.last_read);
            return result.clone();
        }
        // This also ends a variable that reads itself.
        let program = &*self.variables[position].program;
        self.size += program.size;
        if self.size > limits::CEL_VARIABLE_PARTS {
            return Err(Stop::Unknown("its variables are too large"));
        }
        let locals = std::mem::take(&mut self.locals);
        let earlier = self.last_read.take();
        let result = self.value(&program.expression);
        self.locals = locals;
        self.known[position] = Some((result.clone(), self.last_read));
        self.last_read = self.last_read.or(earlier);
        result
    }

    fn field(&mut self, of: &CelValue<'a>, key: &CelValue<'a>, access: FieldAccess) -> CelResult<'a> {
        let name = match key {
            CelValue::Text(name) => Some(*name),
            _ => None,
        };
        let found = match (of, key.as_text()) {
            (CelValue::Subtree(tree), Some(key)) if tree.node.as_map().is_some() => {
                let field = tree.field(key)?;
                if tree.owner == TreeOwner::Subject {
                    let missing = FieldRead::lacking(tree.node, name);
                    self.last_read = Some(field.map_or(missing, |field| FieldRead::of(field.node)));
                }
                // `has` does not need the value, which may not be known.
                if access == FieldAccess::Test {
                    return Ok(CelValue::Bool(field.is_some()));
                }
                field.map(Subtree::value).transpose()?
            }
            (CelValue::Optional(inner), _) => {
                let access = if access == FieldAccess::Test { access } else { FieldAccess::Optional };
                return self.field(inner.as_deref().unwrap_or(&CelValue::Null), key, access);
            }
            _ if of.is_map() => operators::look_up(of, key, &mut self.budget)?,
            _ if of.list_length().is_some() => match self.item_at(of, key) {
                Err(Stop::NoSuchItem) if access == FieldAccess::Optional => None,
                item => Some(item?),
            },
            _ => None,
        };
        match access {
            FieldAccess::Plain => found.ok_or(Stop::NoSuchField(name)),
            FieldAccess::Optional => Ok(CelValue::optional(found)),
            FieldAccess::Test => Ok(CelValue::Bool(found.is_some())),
        }
    }

    fn item_at(&mut self, list: &CelValue<'a>, index: &CelValue<'a>) -> CelResult<'a> {
        let index = match *index {
            CelValue::Int(index) => usize::try_from(index).ok(),
            CelValue::Uint(index) => usize::try_from(index).ok(),
            _ => return Err(Stop::WrongType),
        };
        self.item(list, index.ok_or(Stop::NoSuchItem)?)
    }

    fn item(&mut self, list: &CelValue<'a>, index: usize) -> CelResult<'a> {
        let item = list.item(index);
        let node = match (list, &item) {
            (_, Ok(CelValue::Subtree(tree))) if tree.owner == TreeOwner::Subject => Some(tree.node),
            (CelValue::Subtree(tree), _) if tree.owner == TreeOwner::Subject => tree.node.items().get(index),
            _ => None,
        };
        if let Some(node) = node {
            self.last_read = Some(FieldRead::of(node));
        }
        item
    }

    /// `None` for an optional item without a value.
    fn written_item(&mut self, item: &'a ListItem) -> CelResult<'a, Option<CelValue<'a>>> {
        match self.value(&item.value)? {
            CelValue::Optional(inner) if item.is_optional => Ok(inner.map(Rc::unwrap_or_clone)),
            value => Ok(Some(value)),
        }
    }

    fn list(&mut self, written: &'a [ListItem]) -> CelResult<'a> {
        let mut items = Vec::with_capacity(written.len());
        for item in written {
            items.extend(self.written_item(item)?);
        }
        Ok(CelValue::list(items))
    }

    fn map(&mut self, written: &'a [(Expression, ListItem)]) -> CelResult<'a> {
        let mut entries = Vec::with_capacity(written.len());
        for (key, item) in written {
            let key = self.value(key)?;
            if let Some(value) = self.written_item(item)? {
                entries.push((key, value));
            }
        }
        Ok(CelValue::Map(Rc::new(entries)))
    }

    fn comprehension(&mut self, each: &'a Comprehension) -> CelResult<'a> {
        let whole = self.value(&each.range)?;
        let keys = if whole.is_map() { Some(whole.keys()?) } else { None };
        self.budget.charge(keys.as_ref().map_or(0, Vec::len))?;
        let length = keys.as_ref().map(Vec::len).or(whole.list_length()).ok_or(Stop::WrongType)?;
        let range = LoopRange { whole, keys, length };
        let outer = self.locals.len();
        let result = match each.kind {
            LoopKind::All => self.quantify(each, &range, false).map(CelValue::Bool),
            LoopKind::Exists => self.quantify(each, &range, true).map(CelValue::Bool),
            _ => self.gather(each, &range),
        };
        self.locals.truncate(outer);
        result
    }

    /// Binds the variables of one turn of a loop.
    fn enter(&mut self, each: &Comprehension, range: &LoopRange<'a>, index: usize) -> CelResult<'a, ()> {
        let Some(keys) = &range.keys else {
            if each.has_two_variables {
                self.locals.push(CelValue::Int(index as i64));
            }
            let item = self.item(&range.whole, index)?;
            self.locals.push(item);
            return Ok(());
        };
        self.locals.push(keys[index].clone());
        if each.has_two_variables {
            let value = self.field(&range.whole, &keys[index], FieldAccess::Plain)?;
            self.locals.push(value);
        } else if let CelValue::Subtree(_) = range.whole {
            // This notes the place of the key.
            self.field(&range.whole, &keys[index], FieldAccess::Test)?;
        }
        Ok(())
    }

    /// `all` and `exists`. One item may settle it, whatever comes of the others.
    fn quantify(&mut self, each: &'a Comprehension, range: &LoopRange<'a>, settling: bool) -> CelResult<'a, bool> {
        let outer = self.locals.len();
        let mut result = Ok(!settling);
        let mut decisive = self.last_read;
        let read_before = self.last_read;
        for index in 0..range.length {
            self.budget.charge(1)?;
            self.locals.truncate(outer);
            self.last_read = read_before;
            match self.enter(each, range, index).and_then(|()| self.truth(&each.body)) {
                Ok(flag) if flag == settling => return Ok(flag),
                // With one item, or in a list that is not the subject's, the body says best what is wrong.
                Ok(_) if result.is_ok() && (range.length == 1 || !range.is_of_subject()) => decisive = self.last_read,
                Ok(_) => {}
                Err(stop) if result.is_ok() || matches!(stop, Stop::Unknown(_)) => {
                    result = Err(stop);
                    decisive = self.last_read;
                }
                Err(_) => {}
            }
        }
        self.last_read = decisive;
        result
    }

    /// The loops that go through every item. The first that passes the filter is the one to point at.
    fn gather(&mut self, each: &'a Comprehension, range: &LoopRange<'a>) -> CelResult<'a> {
        let outer = self.locals.len();
        let read_before = self.last_read;
        let mut decisive = None;
        let mut items = Vec::new();
        let mut entries = Vec::new();
        for index in 0..range.length {
            self.locals.truncate(outer);
            self.enter(each, range, index)?;
            if let Some(filter) = &each.filter
                && !self.truth(filter)?
            {
                continue;
            }
            if each.filter.is_some() && decisive.is_none() {
                decisive = self.last_read.map(|read| FieldRead { is_picked: true, ..read });
            }
            let value = self.value(&each.body)?;
            match each.kind {
                LoopKind::ToMap => entries.push((self.locals[outer].clone(), value)),
                LoopKind::SortBy => entries.push((value, self.locals[outer].clone())),
                LoopKind::ToEntries => {
                    for key in value.keys()? {
                        self.budget.charge(1)?;
                        entries.push((key.clone(), self.field(&value, &key, FieldAccess::Plain)?));
                    }
                }
                LoopKind::ExistsOne if !matches!(value, CelValue::Bool(_)) => return Err(Stop::WrongType),
                _ => items.push(value),
            }
        }
        // What is made of picked items, such as their messages, says less than why they were picked.
        let is_of_one_item = each.filter.is_none() && range.length == 1 && !read_before.is_some_and(|it| it.is_picked);
        if !is_of_one_item {
            self.last_read = decisive.or(read_before);
        }
        match each.kind {
            LoopKind::ToMap | LoopKind::ToEntries => Ok(CelValue::Map(Rc::new(entries))),
            LoopKind::SortBy => operators::sorted(entries, &mut self.budget),
            LoopKind::ExistsOne => {
                Ok(CelValue::Bool(items.iter().filter(|item| matches!(item, CelValue::Bool(true))).count() == 1))
            }
            _ => Ok(CelValue::list(items)),
        }
    }
}

struct LoopRange<'a> {
    whole: CelValue<'a>,
    /// Present for a map.
    keys: Option<Vec<CelValue<'a>>>,
    length: usize,
}

impl LoopRange<'_> {
    fn is_of_subject(&self) -> bool {
        matches!(self.whole, CelValue::Subtree(tree) if tree.owner == TreeOwner::Subject)
    }
}
