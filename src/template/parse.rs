//! Reading Go's template syntax. This file reads the text between actions, and the actions that form blocks.

mod literal;
mod pipeline;

use std::sync::Arc;

use foldhash::HashMap;
use memchr::memmem;
use smol_str::SmolStr;

pub(super) use literal::{parse_float, parse_int};

use super::syntax::{Block, File, Node, Script, Template, Variable};
use super::{Error, Library, Result};
use crate::util::limits;

const SPACES: [char; 4] = [' ', '\t', '\r', '\n'];

impl File {
    pub(crate) fn parse(script: &Arc<Script>, library: &Library) -> Result<File> {
        let mut parser = TemplateParser {
            script,
            text: script.text(),
            library,
            pos: 0,
            depth: 0,
            loops: 0,
            numbers: HashMap::default(),
            in_scope: vec![0],
            nodes: Vec::new(),
            operands: Vec::new(),
            commands: Vec::new(),
            definitions: Default::default(),
        };
        match parser.block()? {
            (nodes, Closer::EndOfText) => {
                let definitions = parser.definitions.into_iter().collect();
                Ok(File { body: Arc::new(Template { script: script.clone(), nodes }), definitions })
            }
            (_, Closer::End(at)) => Err(parser.error_at(at, "this `end` closes nothing")),
            (_, Closer::Else(at)) => Err(parser.error_at(at, "this `else` has no `if`, `with` or `range`")),
        }
    }
}

struct TemplateParser<'a> {
    script: &'a Arc<Script>,
    text: &'a str,
    library: &'a Library,
    pos: usize,
    depth: usize,
    /// How many `range` bodies are open.
    loops: usize,
    numbers: HashMap<&'a str, Variable>,
    in_scope: Vec<Variable>,
    /// The members of everything that is open, so that each is allocated once, at its final size.
    nodes: Vec<Node>,
    operands: Vec<super::syntax::Operand>,
    commands: Vec<super::syntax::Command>,
    definitions: indexmap::IndexMap<SmolStr, Arc<Template>, foldhash::fast::RandomState>,
}

/// What ends a block. After `else`, the cursor is still inside that action.
enum Closer {
    EndOfText,
    End(usize),
    Else(usize),
}

impl<'a> TemplateParser<'a> {
    fn block(&mut self) -> Result<(Block, Closer)> {
        let first = self.nodes.len();
        let closer = loop {
            if !self.text_until_action()? {
                break Closer::EndOfText;
            }
            self.skip_spaces();
            let start = self.pos;
            let node = match self.keyword()? {
                "end" => break self.close_action().map(|()| Closer::End(start))?,
                "else" => break Closer::Else(start),
                keyword @ ("if" | "with") => self.nested(|parser| parser.choice(keyword, start))?,
                "range" => self.nested(|parser| parser.range(start))?,
                "define" if self.depth == 0 => {
                    let name = self.template_name()?;
                    self.close_action()?;
                    self.definition(name, start)?;
                    continue;
                }
                "define" => return Err(self.error_at(start, "`define` cannot stand inside another block")),
                keyword @ ("template" | "block") => self.include(keyword, start)?,
                keyword @ ("break" | "continue") if self.loops == 0 => {
                    return Err(self.error_at(start, format_args!("`{keyword}` stands outside a `range`")));
                }
                "break" => self.close_action().map(|()| Node::Break)?,
                "continue" => self.close_action().map(|()| Node::Continue)?,
                _ => {
                    self.pos = start;
                    Node::Action(self.action_pipeline(1)?)
                }
            };
            self.nodes.push(node);
        };
        Ok((self.nodes.drain(first..).collect(), closer))
    }

    /// Reads text and comments, and moves past the next `{{` if there is one.
    fn text_until_action(&mut self) -> Result<bool> {
        static OPEN: std::sync::LazyLock<memmem::Finder> = std::sync::LazyLock::new(|| memmem::Finder::new("{{"));
        loop {
            let rest = self.rest();
            let length = if rest.starts_with("{{") { Some(0) } else { OPEN.find(rest.as_bytes()) };
            let (text, action) = rest.split_at(length.unwrap_or(rest.len()));
            let trims = matches!(action.as_bytes(), [_, _, b'-', b' ' | b'\t' | b'\r' | b'\n', ..]);
            let kept = if trims { text.trim_end_matches(SPACES) } else { text };
            if !kept.is_empty() {
                self.nodes.push(Node::Text(self.pos as u32..(self.pos + kept.len()) as u32));
            }
            if action.is_empty() {
                return Ok(false);
            }
            self.pos += text.len() + if trims { 4 } else { 2 };
            let Some(comment) = self.rest().strip_prefix("/*") else { return Ok(true) };
            let length =
                memmem::find(comment.as_bytes(), b"*/").ok_or_else(|| self.error("this comment has no `*/`"))?;
            self.pos += length + 4;
            if !self.at_close() {
                return Err(self.error("`}}` has to follow the end of a comment at once"));
            }
            self.close_action()?;
        }
    }

    fn choice(&mut self, keyword: &str, start: usize) -> Result<Node> {
        let mut branches = Vec::with_capacity(1);
        let otherwise = loop {
            let condition = self.action_pipeline(1)?;
            let (body, closer) = self.block()?;
            branches.push((condition, body));
            if matches!(closer, Closer::Else(_)) {
                self.skip_spaces();
                let after_else = self.pos;
                if self.keyword()? == keyword {
                    continue;
                }
                self.pos = after_else;
            }
            break self.last_branch(closer, start)?;
        };
        Ok(Node::Choice { sets_dot: keyword == "with", branches: branches.into(), otherwise })
    }

    fn range(&mut self, start: usize) -> Result<Node> {
        let over = Box::new(self.action_pipeline(2)?);
        self.loops += 1;
        let (body, closer) = self.block()?;
        self.loops -= 1;
        Ok(Node::Range { over, body, otherwise: self.last_branch(closer, start)? })
    }

    /// What follows a plain `else`, if that is what closed the block before.
    fn last_branch(&mut self, closer: Closer, start: usize) -> Result<Block> {
        if !matches!(closer, Closer::Else(_)) {
            return self.expect_end((Block::default(), closer), start);
        }
        self.close_action()?;
        let block = self.block()?;
        self.expect_end(block, start)
    }

    fn expect_end(&self, (block, closer): (Block, Closer), start: usize) -> Result<Block> {
        match closer {
            Closer::End(_) => Ok(block),
            Closer::Else(at) => Err(self.error_at(at, "`end` has to come before this `else`")),
            Closer::EndOfText => Err(self.error_at(start, "this block has no `end`")),
        }
    }

    fn include(&mut self, keyword: &str, start: usize) -> Result<Node> {
        let name = self.template_name()?;
        self.skip_spaces();
        let dot = if keyword == "template" && self.at_close() {
            self.close_action().map(|()| None)?
        } else {
            Some(Box::new(self.action_pipeline(1)?))
        };
        if keyword == "block" {
            self.definition(name.clone(), start)?;
        }
        Ok(Node::Include { name, dot, span: self.script.span(start as u32) })
    }

    fn definition(&mut self, name: SmolStr, start: usize) -> Result<()> {
        let outer = (std::mem::replace(&mut self.in_scope, vec![0]), std::mem::take(&mut self.loops));
        let block = self.nested(Self::block)?;
        (self.in_scope, self.loops) = outer;
        let template = Template { script: self.script.clone(), nodes: self.expect_end(block, start)? };
        if self.definitions.get(&name).is_none_or(|earlier| earlier.is_blank()) {
            self.definitions.insert(name, Arc::new(template));
        } else if !template.is_blank() {
            return Err(self.error_at(start, format_args!("this file defines `{name}` twice")));
        }
        Ok(())
    }

    fn template_name(&mut self) -> Result<SmolStr> {
        self.skip_spaces();
        if !matches!(self.peek(), b'"' | b'`') {
            return Err(self.error("the name of a template has to follow, in quotes"));
        }
        match self.string()? {
            super::syntax::Term::Text(name) => Ok(name),
            _ => Err(Error::unsupported("a template name that is not UTF-8")),
        }
    }

    /// Reads a block, after which its variables are out of scope.
    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let known = self.in_scope.len();
        let result = self.deeper(read);
        self.in_scope.truncate(known);
        result
    }

    fn deeper<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth >= limits::TEMPLATE_NESTING {
            let limit = limits::TEMPLATE_NESTING;
            return Err(
                self.error(format_args!("blocks and brackets are nested deeper than the limit of {limit} levels"))
            );
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    fn keyword(&mut self) -> Result<&'a str> {
        if self.peek().is_ascii_lowercase() { self.word() } else { Ok("") }
    }

    #[inline]
    fn rest(&self) -> &'a str {
        &self.text[self.pos..]
    }

    #[inline]
    fn peek(&self) -> u8 {
        self.text.as_bytes().get(self.pos).copied().unwrap_or(0)
    }

    #[inline]
    fn at_close(&self) -> bool {
        let rest = &self.text.as_bytes()[self.pos..];
        matches!(rest, [b'}', b'}', ..] | [b' ' | b'\t' | b'\r' | b'\n', b'-', b'}', b'}', ..])
    }

    /// Stops before the space of a ` -}}`.
    #[inline]
    fn skip_spaces(&mut self) -> bool {
        let start = self.pos;
        while matches!(self.peek(), b' ' | b'\t' | b'\r' | b'\n') && !self.at_close() {
            self.pos += 1;
        }
        self.pos > start
    }

    fn close_action(&mut self) -> Result<()> {
        self.skip_spaces();
        if !self.at_close() {
            return Err(self.unexpected());
        }
        if self.peek() == b'}' {
            self.pos += 2;
        } else {
            self.pos = self.text.len() - self.rest()[4..].trim_start_matches(SPACES).len();
        }
        Ok(())
    }

    #[cold]
    fn unexpected(&self) -> Error {
        match self.rest().trim_start_matches(SPACES).chars().next() {
            Some(c) => self.error(format_args!("`{}` cannot stand here in an action", c.escape_debug())),
            None => self.error("the text ends inside an action, before `}}`"),
        }
    }

    #[cold]
    fn error(&self, message: impl std::fmt::Display) -> Error {
        self.error_at(self.pos, message)
    }

    #[cold]
    fn error_at(&self, pos: usize, message: impl std::fmt::Display) -> Error {
        Error::failed(message).at(self.script.span(pos as u32))
    }
}
