//! Running templates. This file walks blocks and keeps what lasts from one template to the next.

mod call;
mod operand;
mod taint;
mod watch;

use std::rc::{Rc, Weak};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use smol_str::SmolStr;

pub(crate) use taint::Taint;
pub(crate) use watch::Watch;

use super::budget::check_length;
use super::entropy::{Draw, Draws, Entropy};
use super::syntax::{Block, File, Node, Pipeline, Script, Template, Variable};
use super::value::Output;
use super::{Budget, Data, Error, Function, Library, Map, Result, Value, format};
use crate::diagnostic::Diagnostic;
use crate::diagnostic::source::Span;

/// The templates that can be included, by name.
#[derive(Default)]
pub(crate) struct Templates(HashMap<SmolStr, Arc<Template>>);

impl Templates {
    /// Adds a file under `name`. What it defines replaces what was defined before.
    pub(crate) fn add(&mut self, name: &str, file: &File) {
        self.0.insert(name.into(), file.body.clone());
        for (name, template) in &file.definitions {
            if !self.0.contains_key(name) || !template.is_blank() {
                self.0.insert(name.clone(), template.clone());
            }
        }
    }
}

pub(crate) struct Runner<'a> {
    library: &'a Library,
    templates: &'a Templates,
    pub(crate) budget: &'a Budget,
    pub(crate) watch: Watch,
    pub(crate) taint: Taint,
    pub(crate) missing_key: MissingKey,
    /// What the caller hands to functions of its own.
    pub(crate) given: Value,
    draws: Draws,
    /// The regular expressions that have been paid for.
    pub(super) patterns: HashSet<SmolStr>,
    /// Texts that are being run as templates, innermost last. What they define hides other templates.
    open_texts: Vec<Rc<File>>,
    parsed_texts: HashMap<Box<str>, Rc<File>>,
    /// The variables of every open template. The innermost one's start at `frame`.
    variables: Vec<(Variable, Value)>,
    frame: usize,
    /// The function that was called last, and where.
    call: (Option<&'static Function>, Span),
    /// Maps that may have come to hold themselves, which counting references would never free.
    changed: Vec<Weak<Map>>,
}

/// What a field that a map lacks gives: Go's option `missingkey`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum MissingKey {
    NoValue,
    Zero,
    Error,
}

/// How a block ended.
#[derive(Clone, Copy, PartialEq)]
enum Exit {
    Normal,
    Break,
    Continue,
}

impl<'a> Runner<'a> {
    pub(crate) fn new(library: &'a Library, templates: &'a Templates, budget: &'a Budget, entropy: &Entropy) -> Self {
        Self {
            library,
            templates,
            budget,
            watch: Watch::default(),
            taint: Taint::default(),
            missing_key: MissingKey::Zero,
            given: Value::NIL,
            draws: Draws::new(entropy),
            patterns: HashSet::default(),
            open_texts: Vec::new(),
            parsed_texts: HashMap::default(),
            variables: Vec::new(),
            frame: 0,
            call: (None, Span::NONE),
            changed: Vec::new(),
        }
    }

    /// Runs a file. What it draws at random does not depend on other files.
    pub(crate) fn render(&mut self, name: &str, dot: &Value) -> Result<Output> {
        self.draws.enter(name);
        self.call.1 = Span::NONE;
        self.include(name, dot)
    }

    /// Runs a template for the function that is being called.
    pub(crate) fn include(&mut self, name: &str, dot: &Value) -> Result<Output> {
        let mut out = Output::default();
        self.named(name, dot, self.call.1, &mut out)?;
        Ok(out)
    }

    /// Runs a string as a template.
    pub(crate) fn interpret(&mut self, text: &Value, dot: &Value) -> Result<Output> {
        let span = self.call.1;
        let blame = |error: Error| error.map(|error| included_at(error.at(text.origin), span));
        let file = match self.parsed_texts.get(text.text()) {
            Some(file) => file.clone(),
            None => {
                self.budget.spend(4 * text.text().len())?;
                let file = Rc::new(
                    File::parse(&Arc::new(Script::Loose(text.text().to_owned())), self.library).map_err(blame)?,
                );
                self.parsed_texts.insert(text.text().into(), file.clone());
                file
            }
        };
        let mut out = Output::default();
        self.open_texts.push(file.clone());
        let result = self.template(&file.body, dot, &mut out);
        self.open_texts.pop();
        result.map(|()| out).map_err(blame)
    }

    /// Sets an entry of a map that templates can reach.
    pub(crate) fn store(&mut self, map: &Rc<Map>, key: impl Into<SmolStr>, value: Value) {
        let is_known = self.changed.last().is_some_and(|last| last.as_ptr() == Rc::as_ptr(map));
        if !is_known && matches!(value.data, Data::Map(_) | Data::List(_)) {
            self.changed.push(Rc::downgrade(map));
        }
        map.insert(key, value);
    }

    pub(super) fn function_name(&self) -> &'static str {
        self.call.0.map_or("", |function| function.name)
    }

    fn named(&mut self, name: &str, dot: &Value, span: Span, out: &mut Output) -> Result<()> {
        let definitions = self.open_texts.iter().rev().flat_map(|file| &file.definitions);
        let mut local = definitions.filter(|(known, _)| known == name).map(|(_, template)| template);
        let (any_local, global) = (local.clone().next(), self.templates.0.get(name));
        let held = local.find(|template| !template.is_blank()).or(any_local.filter(|_| global.is_none())).cloned();
        let Some(template) = held.as_ref().or(global) else {
            let error = Diagnostic::error(format_args!("there is no template `{name}`")).at(span);
            return Err(error.suggest(name, self.templates.0.keys().map(SmolStr::as_str)).into());
        };
        self.template(template, dot, out).map_err(|error| error.map(|error| included_at(error, span)))
    }

    fn template(&mut self, template: &Template, dot: &Value, out: &mut Output) -> Result<()> {
        let dot = if dot.is_nil() { &Value::ABSENT } else { dot };
        let outer = std::mem::replace(&mut self.frame, self.variables.len());
        self.variables.push((0, dot.clone()));
        let result = self.block(&template.nodes, &template.script, dot, out);
        self.variables.truncate(self.frame);
        self.frame = outer;
        result.map(drop)
    }

    fn block(&mut self, nodes: &Block, script: &Script, dot: &Value, out: &mut Output) -> Result<Exit> {
        self.budget.nested(|| {
            for node in nodes {
                let exit = self.node(node, script, dot, out)?;
                if exit != Exit::Normal {
                    return Ok(exit);
                }
            }
            Ok(Exit::Normal)
        })
    }

    #[inline]
    fn node(&mut self, node: &Node, script: &Script, dot: &Value, out: &mut Output) -> Result<Exit> {
        let known = self.variables.len();
        match node {
            Node::Text(range) => {
                let text = &script.text()[range.start as usize..range.end as usize];
                let lines = out.lines.len();
                out.write_literal(text, |offset| script.span(range.start + offset as u32));
                self.pay_for(text, lines, out).map_err(|error| error.at(script.span(range.start)))?;
            }
            Node::Action(pipeline) => {
                let value = self.pipeline(pipeline, dot)?;
                if pipeline.variables.is_empty() {
                    self.print(&value, pipeline.span, out).map_err(|error| error.at(pipeline.span))?;
                }
            }
            Node::Choice { sets_dot, branches, otherwise } => {
                let mut chosen = (otherwise, None);
                for (condition, body) in branches {
                    let value = self.pipeline(condition, dot)?;
                    if value.is_true() {
                        chosen = (body, sets_dot.then_some(value));
                        break;
                    }
                }
                let exit = match chosen {
                    (body, _) if body.is_empty() => Exit::Normal,
                    (body, inner) => self.block(body, script, inner.as_ref().unwrap_or(dot), out)?,
                };
                self.variables.truncate(known);
                return Ok(exit);
            }
            Node::Range { over, body, otherwise } => {
                let ran = self.range(over, body, script, dot, out).map_err(|error| error.at(over.span))?;
                let exit = if ran { Exit::Normal } else { self.block(otherwise, script, dot, out)? };
                self.variables.truncate(known);
                // In Go, a `break` after `else` leaves this loop, and a `continue` goes on with the one around it.
                return Ok(if exit == Exit::Break { Exit::Normal } else { exit });
            }
            Node::Include { name, dot: given, span } => {
                let inner = given.as_ref().map_or(Ok(Value::ABSENT), |given| self.pipeline(given, dot))?;
                self.named(name, &inner, *span, out)?;
            }
            Node::Break => return Ok(Exit::Break),
            Node::Continue => return Ok(Exit::Continue),
        }
        Ok(Exit::Normal)
    }

    fn print(&mut self, value: &Value, span: Span, out: &mut Output) -> Result<()> {
        let lines = out.lines.len();
        self.watch.see_all(value);
        let text = format::printed(value, self.budget)?;
        out.write_value(&text, value, span);
        self.pay_for(&text, lines, out)
    }

    #[inline]
    fn pay_for(&self, text: &str, lines_before: usize, out: &Output) -> Result<()> {
        check_length(out.text.len())?;
        self.budget.spend(1 + text.len() / 8 + out.lines.len() - lines_before)
    }

    /// Whether there was anything to range over.
    fn range(&mut self, over: &Pipeline, body: &Block, script: &Script, dot: &Value, out: &mut Output) -> Result<bool> {
        let subject = self.pipeline(over, dot)?;
        let counted = |(index, item)| (Value::int(index as i64), item);
        let turns: &mut dyn Iterator<Item = (Value, Value)> = match &subject.data {
            Data::Absent => return Ok(false),
            Data::List(list) => &mut list.items().iter().cloned().enumerate().map(counted),
            Data::Bytes(bytes) => &mut bytes.iter().map(|&byte| byte.into()).enumerate().map(counted),
            Data::Map(map) => {
                self.budget.items(map.len())?;
                &mut map.entries().into_iter().map(|(key, value)| (key.into(), value))
            }
            &Data::Int(count, ty) if over.variables.len() < 2 => {
                &mut (0..count).map(move |index| (Value::ABSENT, Data::Int(index, ty).into()))
            }
            _ => return Err(Error::failed(format_args!("`range` cannot go over {}", subject.describe()))),
        };
        let known = self.variables.len();
        let mut ran = false;
        for (key, item) in turns {
            ran = true;
            self.watch.see(&item);
            for (&variable, value) in over.variables.iter().rev().zip([&item, &key]) {
                *self.variable(variable)? = value.clone();
            }
            let exit = self.block(body, script, &item, out)?;
            self.variables.truncate(known);
            if exit == Exit::Break {
                break;
            }
        }
        Ok(ran)
    }
}

impl Drop for Runner<'_> {
    fn drop(&mut self) {
        self.changed.iter().filter_map(Weak::upgrade).for_each(|map| map.clear());
    }
}

fn included_at(error: Diagnostic, span: Span) -> Diagnostic {
    if span.is_none() || error.span == span { error } else { error.included_by(span) }
}

impl Runner<'_> {
    pub(crate) fn now(&self) -> jiff::Timestamp {
        self.draws.now()
    }

    pub(crate) fn random(&mut self) -> Result<chacha20::ChaCha20Rng> {
        Ok(self.draw()?.generator())
    }

    pub(crate) fn draw(&mut self) -> Result<Draw> {
        self.budget.spend(32)?;
        self.draws.next(self.function_name())
    }
}
