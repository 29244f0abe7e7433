//! A parsed template. It holds no state, so threads can share it.

use std::ops::Range;
use std::sync::Arc;

use smallvec::SmallVec;
use smol_str::SmolStr;

use super::Function;
use crate::diagnostic::source::{Source, SourceName, Sources, SourcesFull, Span};

/// The text of a template file, and where it lies among the sources.
pub(crate) enum Script {
    Source(Arc<Source>),
    /// A source has `\n` as its only line end, while a template prints what was written.
    Raw {
        text: String,
        source: Arc<Source>,
        dropped: Vec<u32>,
    },
    /// Text that was made while rendering.
    Loose(String),
}

impl Script {
    /// Adds a template file to the sources.
    pub(crate) fn new(name: SourceName, text: String, sources: &Sources) -> Result<Script, SourcesFull> {
        if memchr::memchr2(b'\r', 0x85, text.as_bytes()).is_none() {
            return sources.add(name, text).map(Script::Source);
        }
        let shortened = text.match_indices("\r\n").chain(text.match_indices('\u{85}'));
        let mut dropped: Vec<u32> = shortened.map(|(at, _)| at as u32).collect();
        dropped.sort_unstable();
        Ok(Script::Raw { source: sources.add(name, text.clone())?, text, dropped })
    }

    #[inline]
    pub(crate) fn text(&self) -> &str {
        match self {
            Script::Source(source) => &source.text,
            Script::Raw { text, .. } | Script::Loose(text) => text,
        }
    }

    #[inline]
    pub(super) fn span(&self, offset: u32) -> Span {
        match self {
            Script::Source(source) => source.span(offset as usize),
            Script::Raw { source, dropped, .. } => {
                source.span(offset as usize - dropped.partition_point(|&at| at < offset))
            }
            Script::Loose(_) => Span::NONE,
        }
    }
}

/// A file: its own body, and the templates that it defines.
pub(crate) struct File {
    pub(super) body: Arc<Template>,
    pub(super) definitions: Vec<(SmolStr, Arc<Template>)>,
}

pub(crate) struct Template {
    pub(super) script: Arc<Script>,
    pub(super) nodes: Block,
}

impl Template {
    /// Such a definition does not replace an earlier one.
    pub(super) fn is_blank(&self) -> bool {
        let is_blank =
            |range: &Range<u32>| self.script.text()[range.start as usize..range.end as usize].trim().is_empty();
        self.nodes.iter().all(|node| matches!(node, Node::Text(range) if is_blank(range)))
    }
}

pub(super) type Block = Box<[Node]>;

pub(super) enum Node {
    Text(Range<u32>),
    Action(Pipeline),
    /// `if` or `with`, and each `else if` or `else with` after it.
    Choice {
        sets_dot: bool,
        branches: Box<[(Pipeline, Block)]>,
        otherwise: Block,
    },
    Range {
        over: Box<Pipeline>,
        body: Block,
        otherwise: Block,
    },
    Include {
        name: SmolStr,
        dot: Option<Box<Pipeline>>,
        span: Span,
    },
    Break,
    Continue,
}

/// A variable's name, numbered within its file. `$` is 0.
pub(super) type Variable = u32;

pub(super) struct Pipeline {
    pub(super) span: Span,
    pub(super) variables: SmallVec<[Variable; 2]>,
    /// `=`, not `:=`.
    pub(super) assigns: bool,
    pub(super) commands: Box<[Command]>,
}

pub(super) struct Command {
    pub(super) head: Operand,
    pub(super) arguments: Box<[Operand]>,
}

pub(super) struct Operand {
    pub(super) span: Span,
    pub(super) term: Term,
    pub(super) fields: Box<[SmolStr]>,
}

pub(super) enum Term {
    Dot,
    Variable(Variable),
    Function(&'static Function),
    Group(Box<Pipeline>),
    Nil,
    Bool(bool),
    /// A constant takes the type of the parameter that it is given to, so `2.0` can be an integer.
    Int(i64),
    Float(f64),
    Text(SmolStr),
    Binary(Box<Box<[u8]>>),
    /// A number that is valid, and that no `int` holds.
    Huge(f64),
}
