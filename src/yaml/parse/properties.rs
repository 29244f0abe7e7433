//! Anchors, aliases, tags and the `<<` key. Aliases share their anchor's tree, within a stated size.

use foldhash::HashMap;

use super::{Parser, YamlDialect, too_deep, too_much_expansion};
use crate::diagnostic::source::Span;
use crate::diagnostic::{Diagnostic, Result};
use crate::util::limits;
use crate::yaml::{Entry, Key, Map, Node, Style, Tag, Value};

const MERGE_KEY: &str = "<<";

#[derive(Clone, Copy, Default)]
pub(super) struct Properties<'a> {
    /// The name, and the offset that tells this definition from others of that name.
    anchor: Option<(&'a str, usize)>,
    tag: Option<Tag>,
    /// The tag is `!!merge`, which yq writes before each `<<`.
    is_merge: bool,
}

impl Properties<'_> {
    pub(super) fn is_some(&self) -> bool {
        self.anchor.is_some() || self.tag.is_some()
    }
}

#[derive(Default)]
pub(super) struct Anchors<'a> {
    /// Made on first use. An anchor has no node while that is being read.
    nodes: Option<HashMap<&'a str, (usize, Option<Node>)>>,
    pub(super) expansion: usize,
    /// The length of the text that is being read.
    own_bytes: usize,
}

impl Anchors<'_> {
    pub(super) fn new(own_bytes: usize) -> Self {
        Anchors { own_bytes, ..Anchors::default() }
    }

    pub(super) fn clear(&mut self) {
        self.nodes = None;
    }
}

impl<'a> Parser<'a> {
    /// Reads an anchor and a tag in either order, and the blanks after them.
    #[inline(always)]
    pub(super) fn properties(&mut self) -> Result<Properties<'a>> {
        if matches!(self.peek(), b'&' | b'!') { self.written_properties() } else { Ok(Properties::default()) }
    }

    #[cold]
    fn written_properties(&mut self) -> Result<Properties<'a>> {
        let mut properties = Properties::default();
        while matches!(self.peek(), b'&' | b'!') {
            let next = self.property()?;
            properties = self.combine(properties, next)?;
            self.skip_blanks();
        }
        Ok(properties)
    }

    fn property(&mut self) -> Result<Properties<'a>> {
        let start = self.pos;
        if self.peek() == b'&' {
            let name = self.anchor_name()?;
            self.anchors.nodes.get_or_insert_default().insert(name, (start, None));
            return Ok(Properties { anchor: Some((name, start)), ..Properties::default() });
        }
        while !self.is_blank(self.pos) {
            self.pos += 1;
        }
        let written = &self.text[start..self.pos];
        let verbatim = written.strip_prefix("!<").and_then(|rest| rest.strip_suffix('>'));
        let is_tag_character = |c: char| c.is_ascii_alphanumeric() || "_-;/?:@&=+$,.!~*'()[]%".contains(c);
        if written == "!!" || !verbatim.unwrap_or(written).chars().all(is_tag_character) {
            return Err(self
                .error_at(start, "a value that starts with `!` is a tag, and this is not a valid one")
                .hint("put it in quotes"));
        }
        let standard = verbatim.and_then(|uri| uri.strip_prefix("tag:yaml.org,2002:")).or(written.strip_prefix("!!"));
        let tag = match standard {
            Some("str") => Tag::Str,
            Some("int") => Tag::Int,
            Some("float") => Tag::Float,
            Some("bool") => Tag::Bool,
            Some("null") => Tag::Null,
            Some("timestamp") => Tag::Timestamp,
            Some("binary") => Tag::Binary,
            _ if written == "!" => Tag::Untyped,
            _ => Tag::Custom,
        };
        Ok(Properties { anchor: None, tag: Some(tag), is_merge: standard == Some("merge") })
    }

    pub(super) fn combine(&self, a: Properties<'a>, b: Properties<'a>) -> Result<Properties<'a>> {
        if (a.anchor.is_some() && b.anchor.is_some()) || (a.tag.is_some() && b.tag.is_some()) {
            return Err(self
                .error("a value can have only one anchor and one tag")
                .hint("put text that starts with `&` or `!` in quotes"));
        }
        Ok(Properties { anchor: a.anchor.or(b.anchor), tag: a.tag.or(b.tag), is_merge: a.is_merge || b.is_merge })
    }

    fn anchor_name(&mut self) -> Result<&'a str> {
        let start = self.pos;
        self.pos += 1;
        while self.peek().is_ascii_alphanumeric() || matches!(self.peek(), b'_' | b'-') {
            self.pos += 1;
        }
        if self.pos == start + 1 || !(self.is_blank(self.pos) || b"?:,]}%@`".contains(&self.peek())) {
            let message = format!(
                "a value that starts with `{}` names an anchor, and this is not a valid name",
                char::from(self.byte(start))
            );
            return Err(self.error_at(start, message).hint("put it in quotes if it is text"));
        }
        Ok(&self.text[start + 1..self.pos])
    }

    #[inline(always)]
    pub(super) fn apply(&mut self, properties: Properties<'a>, node: Node) -> Node {
        if properties.is_some() { self.apply_written(properties, node) } else { node }
    }

    #[cold]
    fn apply_written(&mut self, properties: Properties<'a>, mut node: Node) -> Node {
        if properties.is_merge && node.text() == MERGE_KEY {
            node = Node::plain(MERGE_KEY, node.span);
        } else if let Some(tag) = properties.tag.filter(|&tag| tag != Tag::Untyped && node.as_scalar().is_some()) {
            node.tag = tag;
            if !(matches!(tag, Tag::Str | Tag::Custom) && node.style.is_quoted()) {
                node.style = Style::Tagged;
            }
        }
        if let Some((name, offset)) = properties.anchor
            && let Some((latest, slot)) = self.anchors.nodes.as_mut().and_then(|nodes| nodes.get_mut(name))
            && *latest == offset
        {
            *slot = Some(node.clone());
        }
        node
    }

    pub(super) fn alias(&mut self) -> Result<Node> {
        let span = self.span();
        let name = self.anchor_name()?;
        let nodes = self.anchors.nodes.get_or_insert_default();
        let node = match nodes.get(name) {
            Some((_, Some(node))) => node.clone(),
            Some((anchor, None)) => {
                let error =
                    Diagnostic::error("this alias stands inside its own anchor, so it would never end").at(span);
                return Err(error.related(self.source.span(*anchor), "the anchor").hint("remove the alias"));
            }
            None => {
                let error = Diagnostic::error("this alias has no anchor before it in the same document").at(span);
                return Err(error.suggest(name, nodes.keys().copied()).hint("put text that starts with `*` in quotes"));
            }
        };
        let (bytes, depth) = node.measure(limits::EXPANSION_BYTES - self.anchors.expansion);
        let usual = (self.anchors.own_bytes * limits::USUAL_WEIGHT).saturating_sub(self.anchors.expansion);
        self.anchors.expansion += bytes;
        if self.anchors.expansion > limits::EXPANSION_BYTES {
            return Err(too_much_expansion("the aliases in this file").at(span));
        }
        self.source.amplification.count(bytes, usual, "these aliases").map_err(|error| error.at(span))?;
        if self.depth + depth > limits::NESTING { Err(too_deep().at(span)) } else { Ok(node) }
    }

    #[inline]
    pub(super) fn key_from(&self, node: Node) -> Result<Key> {
        let quoted = node.style != Style::Plain && matches!(node.tag, Tag::Str | Tag::Custom);
        match node.value {
            Value::Scalar(text) => Ok(if quoted { Key::quoted(text, node.span) } else { Key::new(text, node.span) }),
            _ => {
                let offset = self.source.offset(node.span).unwrap_or(self.pos).min(self.pos);
                Err(self
                    .error_at(offset, "a key has to be text, not a map or a list")
                    .hint("put a value that starts with `{` or `[` in quotes"))
            }
        }
    }

    /// Makes a map of the open entries from `first` on.
    #[inline]
    pub(super) fn close_map(&mut self, first: usize, span: Span) -> Result<Node> {
        let mut entries = Vec::with_capacity(self.entries.len() - first);
        entries.extend(self.entries.drain(first..));
        let has_merge = entries.iter().any(|entry| entry.key.is(MERGE_KEY));
        Ok(Node::map(if has_merge { merge_keys(entries, self.dialect)? } else { entries.into() }, span))
    }
}

/// In a resource a map's own keys win. In a kustomization whatever is written later wins.
fn merge_keys(entries: Vec<Entry>, dialect: YamlDialect) -> Result<Map> {
    let mut map = Map::default();
    let mut merge: Option<Entry> = None;
    let mut dropped_quoted = false;
    for entry in entries {
        if entry.key.text != MERGE_KEY || (entry.key.quoted && (dialect == YamlDialect::Config || dropped_quoted)) {
            map.push(entry.key, entry.value);
        } else if entry.key.quoted {
            // kustomize removes the first `<<` of a resource's map, even one in quotes.
            dropped_quoted = true;
        } else if dialect == YamlDialect::Config {
            for inherited in sources(&entry.value)?.iter().rev().flat_map(Node::entries) {
                map.insert(inherited.key.clone(), inherited.value.clone());
            }
        } else if let Some(first) = &merge {
            let error = Diagnostic::error("a map can have only one `<<`").at(entry.key.span);
            return Err(error.related(first.key.span, "the first").hint("list the maps under one key: `<<: [*a, *b]`"));
        } else {
            merge = Some(entry);
        }
    }
    if let Some(merge) = merge {
        for inherited in sources(&merge.value)?.iter().flat_map(Node::entries) {
            if map.get(&inherited.key.text).is_none() {
                map.push(inherited.key.clone(), inherited.value.clone());
            }
        }
    }
    Ok(map)
}

fn sources(value: &Node) -> Result<&[Node]> {
    let sources = value.as_list().unwrap_or(std::slice::from_ref(value));
    match sources.iter().find(|source| source.as_map().is_none()) {
        Some(other) => {
            Err(Diagnostic::error(format_args!("`<<` merges maps, and this is {}", other.describe())).at(other.span))
        }
        None => Ok(sources),
    }
}
