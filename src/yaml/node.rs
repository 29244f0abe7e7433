//! The tree. Cloning a node copies a handle, and a write copies only the path to what it changes.

mod map;

use smol_str::SmolStr;
// With no weak count, it is 8 bytes smaller than the standard one, and a write to an unshared node takes no lock.
use triomphe::Arc;

pub(crate) use map::{Entry, Key, Map};

use super::scalar::{self, Tag};
use crate::diagnostic::source::Span;

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub(crate) value: Value,
    /// Where the value was written: in a resource, a patch or a kustomization.
    pub(crate) span: Span,
    pub(crate) style: Style,
    pub(crate) tag: Tag,
    /// Scalars of one resource with the same non-zero link change together: see `crate::kustomize::editor`.
    pub(crate) link: u16,
}

#[derive(Clone, Debug)]
pub(crate) enum Value {
    Scalar(SmolStr),
    List(Arc<Vec<Node>>),
    Map(Arc<Map>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Style {
    /// An unquoted scalar, or a collection in block form.
    Plain,
    Single,
    Double,
    Literal,
    Folded,
    /// A collection in brackets.
    Flow,
    /// A scalar with a written tag, which decides its type whatever its quotes.
    Tagged,
}

impl Style {
    pub(crate) fn is_quoted(self) -> bool {
        matches!(self, Style::Single | Style::Double | Style::Literal | Style::Folded)
    }
}

impl Default for Node {
    fn default() -> Self {
        Node::scalar("null", Tag::Null, Style::Plain, Span::NONE)
    }
}

impl Node {
    pub(crate) fn scalar(text: impl Into<SmolStr>, tag: Tag, style: Style, span: Span) -> Self {
        Node { value: Value::Scalar(text.into()), span, style, tag, link: 0 }
    }

    /// The null of a key that has no value.
    pub(crate) fn absent(span: Span) -> Self {
        Node::scalar(SmolStr::default(), Tag::Null, Style::Plain, span)
    }

    /// A scalar as if `text` were written without quotes.
    pub(crate) fn plain(text: impl Into<SmolStr>, span: Span) -> Self {
        let text = text.into();
        let tag = scalar::resolve(&text).tag();
        Node::scalar(text, tag, Style::Plain, span)
    }

    /// A string, in quotes if it would read as something else without them.
    pub(crate) fn string(text: impl Into<SmolStr>, span: Span) -> Self {
        Node::scalar(text, Tag::Str, Style::Plain, span).quoted_if_ambiguous()
    }

    /// Whether this is unquoted text that YAML 1.1 would read as something else, such as `yes`.
    #[inline]
    pub(crate) fn is_ambiguous(&self) -> bool {
        self.style == Style::Plain
            && matches!(self.tag, Tag::Str | Tag::Untyped)
            && scalar::misreads_unquoted(self.text())
    }

    /// kustomize quotes such text whenever it adds it to a map.
    pub(crate) fn quoted_if_ambiguous(self) -> Self {
        if self.is_ambiguous() { self.with_style(Style::Double) } else { self }
    }

    /// A scalar that takes its type from its text and from the quotes of the value that it replaces.
    pub(crate) fn untyped(text: impl Into<SmolStr>, span: Span) -> Self {
        Node::scalar(text, Tag::Untyped, Style::Plain, span)
    }

    pub(crate) fn list(items: Vec<Node>, span: Span) -> Self {
        Node { value: Value::List(Arc::new(items)), span, style: Style::Plain, tag: Tag::Untyped, link: 0 }
    }

    pub(crate) fn map(map: Map, span: Span) -> Self {
        Node { value: Value::Map(Arc::new(map)), span, style: Style::Plain, tag: Tag::Untyped, link: 0 }
    }

    pub(crate) fn empty_map(span: Span) -> Self {
        Node::map(Map::default(), span)
    }

    pub(crate) fn with_style(self, style: Style) -> Self {
        Node { style, ..self }
    }

    pub(crate) fn is_null(&self) -> bool {
        self.tag == Tag::Null
    }

    /// Null, `{}` or `[]`.
    pub(crate) fn is_null_or_empty(&self) -> bool {
        match &self.value {
            Value::Scalar(_) => self.is_null(),
            Value::List(items) => items.is_empty(),
            Value::Map(map) => map.is_empty(),
        }
    }

    /// A collection that is printed on lines of its own.
    pub(crate) fn is_block(&self) -> bool {
        self.as_scalar().is_none() && self.style != Style::Flow && !self.is_null_or_empty()
    }

    pub(crate) fn as_scalar(&self) -> Option<&SmolStr> {
        match &self.value {
            Value::Scalar(text) => Some(text),
            _ => None,
        }
    }

    /// A scalar's text as written, even a null's. Empty for a collection.
    pub(crate) fn text(&self) -> &str {
        self.as_scalar().map_or("", SmolStr::as_str)
    }

    /// A scalar's text, or nothing for a null or a collection.
    pub(crate) fn text_unless_null(&self) -> &str {
        if self.is_null() { "" } else { self.text() }
    }

    pub(crate) fn as_list(&self) -> Option<&[Node]> {
        match &self.value {
            Value::List(items) => Some(items),
            _ => None,
        }
    }

    /// A list's items. Anything else has none.
    pub(crate) fn items(&self) -> &[Node] {
        self.as_list().unwrap_or_default()
    }

    pub(crate) fn as_map(&self) -> Option<&Map> {
        match &self.value {
            Value::Map(map) => Some(map),
            _ => None,
        }
    }

    /// A map's entries. Anything else has none.
    pub(crate) fn entries(&self) -> &[super::Entry] {
        self.as_map().map_or(&[], Map::entries)
    }

    /// Unshares the list, so look first and call this only to write.
    pub(crate) fn as_list_mut(&mut self) -> Option<&mut Vec<Node>> {
        match &mut self.value {
            Value::List(items) => Some(Arc::make_mut(items)),
            _ => None,
        }
    }

    /// Unshares the map, so look first and call this only to write.
    pub(crate) fn as_map_mut(&mut self) -> Option<&mut Map> {
        match &mut self.value {
            Value::Map(map) => Some(Arc::make_mut(map).forget_marks()),
            _ => None,
        }
    }

    #[inline(always)]
    pub(crate) fn get(&self, key: &str) -> Option<&Node> {
        self.as_map()?.get(key)
    }

    /// Follows a path of keys.
    pub(crate) fn at(&self, path: &[&str]) -> Option<&Node> {
        path.iter().try_fold(self, |node, key| node.get(key))
    }

    /// The text at a path of keys, or nothing if it is missing or null.
    pub(crate) fn text_at(&self, path: &[&str]) -> &str {
        self.at(path).map_or("", Node::text_unless_null)
    }

    pub(crate) fn get_mut(&mut self, key: &str) -> Option<&mut Node> {
        let index = self.as_map()?.position(key)?;
        Some(self.as_map_mut()?.value_mut(index))
    }

    /// The map under `key`, made if it is missing or null. `None` if this or that is something else.
    pub(crate) fn ensure_map(&mut self, key: &str) -> Option<&mut Map> {
        let span = self.span;
        let child = self.as_map_mut()?.get_or_insert_with(|| Key::new(key, span), key, || Node::empty_map(span));
        if child.is_null() {
            *child = Node::empty_map(child.span);
        }
        child.as_map_mut()
    }

    /// Whether two handles are known to hold the same thing without looking inside collections.
    pub(crate) fn is_identical(&self, other: &Node) -> bool {
        let same_value = match (&self.value, &other.value) {
            (Value::Scalar(a), Value::Scalar(b)) => a == b,
            (Value::List(a), Value::List(b)) => Arc::ptr_eq(a, b),
            (Value::Map(a), Value::Map(b)) => Arc::ptr_eq(a, b),
            _ => false,
        };
        same_value && self.tag == other.tag && self.style == other.style
    }

    /// Whether two trees have the same keys, in any order, and the same texts and tags.
    pub(crate) fn same_content(&self, other: &Node) -> bool {
        self.is_identical(other)
            || match (&self.value, &other.value) {
                (Value::Scalar(a), Value::Scalar(b)) => a == b && self.tag == other.tag,
                (Value::List(a), Value::List(b)) => {
                    a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| a.same_content(b))
                }
                (Value::Map(a), Value::Map(b)) => {
                    let matches =
                        |entry: &super::Entry| b.get(&entry.key.text).is_some_and(|b| entry.value.same_content(b));
                    a.len() == b.len() && a.entries().iter().all(matches)
                }
                _ => false,
            }
    }

    /// Whether two trees are the same in every way, in the order of their keys and in their places too.
    pub(crate) fn same_with_places(&self, other: &Node) -> bool {
        if self.span != other.span || self.tag != other.tag || self.style != other.style {
            return false;
        }
        self.is_identical(other)
            || match (&self.value, &other.value) {
                (Value::List(a), Value::List(b)) => {
                    a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| a.same_with_places(b))
                }
                (Value::Map(a), Value::Map(b)) => {
                    let is_same = |(a, b): (&super::Entry, &super::Entry)| {
                        a.key.text == b.key.text && a.key.span == b.key.span && a.value.same_with_places(&b.value)
                    };
                    a.len() == b.len() && a.entries().iter().zip(b.entries()).all(is_same)
                }
                _ => false,
            }
    }

    /// A hash that agrees with [`Node::same_with_places`].
    pub(crate) fn hash_with_places(&self, state: &mut impl std::hash::Hasher) {
        state.write_u32(self.span.0);
        state.write(self.text().as_bytes());
        for child in self.items().iter().chain(self.entries().iter().map(|entry| &entry.value)) {
            child.hash_with_places(state);
        }
    }

    /// What this is, for a message. It never shows the value.
    pub(crate) fn describe(&self) -> &'static str {
        match (&self.value, self.tag) {
            (Value::Map(_), _) => "a map",
            (Value::List(_), _) => "a list",
            (_, Tag::Null) => "null",
            (_, Tag::Int | Tag::Float) => "a number",
            (_, Tag::Bool) => "a boolean",
            _ => "a string",
        }
    }

    /// Roughly the bytes and the depth of the tree if nothing in it were shared. Counting stops past `most` bytes.
    pub(crate) fn measure(&self, most: usize) -> (usize, usize) {
        let (mut bytes, mut depth) = (NODE_WEIGHT + self.text().len(), 0);
        let children = self.entries().iter().map(|entry| (entry.key.text.len(), &entry.value));
        for (key_bytes, child) in children.chain(self.items().iter().map(|item| (0, item))) {
            if bytes > most {
                break;
            }
            let (child_bytes, child_depth) = child.measure(most - bytes);
            bytes += key_bytes + child_bytes;
            depth = depth.max(child_depth + 1);
        }
        (bytes, depth)
    }
}

/// What a node counts for in [`Node::measure`], besides its text.
const NODE_WEIGHT: usize = 32;
