//! Following a field spec's path through a resource. It looks before it writes, so a miss leaves the tree shared.

use smol_str::SmolStr;

use super::FieldSpec;
use crate::diagnostic::source::Span;
use crate::diagnostic::{Diagnostic, Result};
use crate::yaml::path;
use crate::yaml::{Key, Node, Style, Tag, Value};

/// What to make at the end of the path, if the spec says `create`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Blank {
    Nothing,
    Scalar,
    Map,
}

pub(crate) struct Walk<'a> {
    spec: &'a FieldSpec,
    steps: &'a [PathKey],
    blank: Blank,
    /// The entry on whose behalf fields are made.
    cause: Span,
}

impl FieldSpec {
    /// The caller checks that the spec applies to the resource's kind.
    pub(crate) fn walk(&self, blank: Blank, cause: Span) -> Walk<'_> {
        let steps = self
            .steps
            .get_or_init(|| path::split_escaped(&self.path, '/').iter().map(|step| PathKey::new(step)).collect());
        Walk { spec: self, steps, blank: if self.create { blank } else { Blank::Nothing }, cause }
    }
}

/// One key of a path.
#[derive(Debug)]
pub(super) struct PathKey {
    key: SmolStr,
    /// It ends in `[]`, so it is never made, but a null there turns into a list.
    is_list: bool,
    /// kustomize takes it for an operation on a list, which fails on the map that it is tried on.
    is_unusable: bool,
}

impl PathKey {
    fn new(written: &str) -> Self {
        let key = written.strip_suffix("[]").unwrap_or(written);
        let is_unusable = matches!(key, "" | "-") || !matches!(path::Step::parse(key), Ok(path::Step::Field(_)));
        PathKey { key: key.into(), is_list: key.len() < written.len(), is_unusable }
    }
}

impl Walk<'_> {
    /// Calls `write` on every field at the end of the path.
    pub(crate) fn each(&self, root: &mut Node, write: &mut impl FnMut(&mut Node) -> Result<()>) -> Result<()> {
        self.each_where(root, &|_| true, write)
    }

    /// Calls `write` on those fields at the end of the path that pass `wanted`. Those of a spec that makes them all do.
    #[inline]
    pub(crate) fn each_where(
        &self,
        root: &mut Node,
        wanted: &impl Fn(&Node) -> bool,
        write: &mut impl FnMut(&mut Node) -> Result<()>,
    ) -> Result<()> {
        // Not looking first saves such a spec a walk, and the fleet 2% of its instructions.
        let always_writes = self.blank != Blank::Nothing && !self.steps.iter().any(|step| step.is_list);
        if !always_writes && !self.has_work(root, self.steps, wanted) {
            return Ok(());
        }
        self.write(root, self.steps, wanted, write).map_err(|error| {
            error
                .related(self.spec.span, "reached by this field spec")
                .note(format_args!("while following the field spec `{}`", self.spec.path))
        })
    }

    fn has_work(&self, node: &Node, steps: &[PathKey], wanted: &impl Fn(&Node) -> bool) -> bool {
        let Some((step, rest)) = steps.split_first() else { return wanted(node) };
        match &node.value {
            Value::Scalar(_) => !node.is_null(),
            Value::List(items) => items.iter().any(|item| self.has_work(item, steps, wanted)),
            Value::Map(map) => {
                let (key, is_list) = (step.key.as_str(), step.is_list);
                let creates = self.blank != Blank::Nothing && !is_list;
                match map.get(key) {
                    _ if step.is_unusable => true,
                    Some(child) if child.is_null() && (creates || is_list) => true,
                    Some(child) => self.has_work(child, rest, wanted),
                    None => creates,
                }
            }
        }
    }

    fn write(
        &self,
        node: &mut Node,
        steps: &[PathKey],
        wanted: &impl Fn(&Node) -> bool,
        write: &mut impl FnMut(&mut Node) -> Result<()>,
    ) -> Result<()> {
        let Some((step, rest)) = steps.split_first() else { return write(node) };
        let (key, is_list) = (step.key.as_str(), step.is_list);
        if let Some(items) = node.as_list_mut() {
            let mut with_work = items.iter_mut().filter(|item| self.has_work(item, steps, wanted));
            return with_work.try_for_each(|item| self.write(item, steps, wanted, write));
        }
        let (found, span) = (node.describe(), node.span);
        let Some(map) = node.as_map_mut() else {
            let error = Diagnostic::error(format_args!("expected a map with `{key}` here, but found {found}"));
            return Err(error.at(span));
        };
        if step.is_unusable {
            let error =
                Diagnostic::error(format_args!("`{key}` cannot stand in a field spec's path")).at(self.spec.span);
            return Err(error.hint("name only keys; a path goes through every item of a list by itself"));
        }
        let child = map.get_or_insert_with(|| Key::new(key, self.cause), key, || Node::absent(self.cause));
        if child.is_null() {
            if is_list {
                *child = Node::list(Vec::new(), child.span);
            } else if self.blank == Blank::Scalar && rest.is_empty() {
                (child.tag, child.style) = (Tag::Str, Style::Plain);
            } else if self.blank != Blank::Nothing {
                *child = Node::empty_map(child.span);
            }
        }
        self.write(child, rest, wanted, write)
    }
}
