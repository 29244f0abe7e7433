//! The serde deserializer over a node.

use std::borrow::Cow;
use std::cell::RefCell;

use serde::de::{self, DeserializeSeed, IntoDeserializer, Visitor};
use smol_str::{SmolStr, ToSmolStr};

use super::{HANDED_OVER, Rules, SPANNED, TEXT_NODE};
use crate::diagnostic::{Diagnostic, Result, suggest};
use crate::yaml::typed::{Typed, refused};
use crate::yaml::{Entry, Key, Map, Node, Style, Tag, Value, retype, scalar};

impl de::Error for Diagnostic {
    fn custom<T: std::fmt::Display>(message: T) -> Self {
        Diagnostic::error(message)
    }
}

#[derive(Clone, Copy)]
pub(super) struct NodeReader<'a, 'f> {
    pub(super) node: &'a Node,
    /// The field that holds the node, or the list that it is in.
    pub(super) name: &'a str,
    pub(super) rules: Rules,
    pub(super) findings: &'a RefCell<&'f mut Vec<Diagnostic>>,
}

impl NodeReader<'_, '_> {
    fn text(&self) -> Result<SmolStr> {
        let Some(written) = self.node.as_scalar() else {
            let error = self.mismatch("text");
            return Err(if self.node.as_map().is_some() {
                error.hint("put text that holds `: ` in quotes")
            } else {
                error
            });
        };
        Ok(match self.node.typed_v11() {
            Ok(Typed::Null) => SmolStr::default(),
            Ok(Typed::Str(Cow::Borrowed(_))) => written.clone(),
            Ok(Typed::Str(text)) => text.into(),
            _ if self.rules == Rules::Kustomization => {
                let finding = refused("a number or a boolean where it wants text").at(self.node.span);
                self.findings.borrow_mut().push(finding.hint("put the value in quotes"));
                written.clone()
            }
            Ok(Typed::Bool(boolean)) => boolean.to_smolstr(),
            Ok(Typed::Int(integer)) => integer.to_smolstr(),
            Ok(Typed::Float(float)) => scalar::narrow_float(float).into(),
            Err(error) => return Err(error),
        })
    }

    fn mismatch(&self, wanted: &str) -> Diagnostic {
        let within = if self.name.is_empty() { String::new() } else { format!(" in `{}`", self.name) };
        Diagnostic::error(format_args!("expected {wanted}{within}, but found {}", self.node.describe()))
            .at(self.node.span)
    }

    fn scalar(&self) -> Option<Typed<'_>> {
        self.node.as_scalar().and_then(|_| self.node.typed_v11().ok())
    }

    fn scalar_mismatch(&self, wanted: &str) -> Diagnostic {
        let error = self.mismatch(wanted);
        if self.node.style.is_quoted() { error.hint("remove the quotes") } else { error }
    }

    fn entries(&self) -> Result<&[Entry]> {
        match self.node.as_map() {
            Some(map) => Ok(map.entries()),
            None if self.node.is_null() => Ok(&[]),
            None if self.node.as_list().is_some() => {
                Err(self.mismatch("a map").hint("write `key: value` lines, without `-`"))
            }
            None => Err(self.mismatch("a map").hint("write `key: value` lines")),
        }
    }

    /// Each field's value. Of two exact repeats the last wins; spellings that differ in case apply in byte order.
    fn fields(&self, names: &'static [&'static str]) -> Result<Vec<(Node, Cow<'_, Node>)>> {
        let mut matched: Vec<(&'static str, &Entry)> = Vec::new();
        for entry in self.entries()? {
            match names.iter().find(|name| name.eq_ignore_ascii_case(&entry.key.text)) {
                Some(name) => {
                    matched.retain(|(_, earlier)| earlier.key.text != entry.key.text);
                    matched.push((name, entry));
                }
                None if self.rules == Rules::Lenient => {}
                None => return Err(self.unknown_field(&entry.key, names)),
            }
        }
        matched.sort_by_key(|&(name, entry)| (name, &entry.key.text));
        let mut fields = Vec::with_capacity(matched.len());
        for spellings in matched.chunk_by(|a, b| a.0 == b.0) {
            let values = spellings.iter().map(|(_, entry)| Cow::Borrowed(&entry.value));
            let (name, entry) = spellings[0];
            let name = Node::scalar(SmolStr::new_static(name), Tag::Str, Style::Double, entry.key.span);
            fields.extend(values.reduce(overlay).filter(|value| !value.is_null()).map(|value| (name, value)));
        }
        // The first error should be the first in the file.
        fields.sort_by_key(|(name, _)| name.span.0);
        Ok(fields)
    }

    fn unknown_field(&self, key: &Key, names: &'static [&'static str]) -> Diagnostic {
        let within = if self.name.is_empty() { String::new() } else { format!(" in `{}`", self.name) };
        let mut error = Diagnostic::error(format_args!("unknown field `{}`{within}", key.text)).at(key.span);
        error.choices = names;
        match suggest::closest(&key.text, names.iter().copied()) {
            Some(closest) => error.did_you_mean(&key.text, closest),
            None => error.hint(format_args!("check its indentation; the fields here are {}", suggest::list(names, 40))),
        }
    }

    fn visit_pairs<'de, V: Visitor<'de>>(&self, pairs: &[(Node, Cow<Node>)], visitor: V) -> Result<V::Value> {
        visitor.visit_map(PairReader { parent: *self, pairs, next: 0 }).map_err(|error| error.at(self.node.span))
    }
}

fn overlay<'a>(earlier: Cow<'a, Node>, later: Cow<'a, Node>) -> Cow<'a, Node> {
    match (&earlier.value, &later.value) {
        (Value::Map(a), Value::Map(b)) => {
            Cow::Owned(Node::map(Map::from([a.entries(), b.entries()].concat()), earlier.span))
        }
        _ => later,
    }
}

macro_rules! integers {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            self.deserialize_i64(visitor)
        }
    )*};
}

impl<'de> de::Deserializer<'de> for NodeReader<'_, '_> {
    type Error = Diagnostic;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match &self.node.value {
            Value::Map(_) => self.deserialize_map(visitor),
            Value::List(_) => self.deserialize_seq(visitor),
            Value::Scalar(_) => match self.node.typed_v11()? {
                Typed::Null => visitor.visit_unit(),
                Typed::Bool(boolean) => visitor.visit_bool(boolean),
                Typed::Int(integer) => match i64::try_from(integer) {
                    Ok(integer) => visitor.visit_i64(integer),
                    Err(_) => visitor.visit_u64(integer as u64),
                },
                Typed::Float(float) => visitor.visit_f64(float),
                Typed::Str(text) => visitor.visit_str(&text),
            },
        }
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.scalar() {
            Some(Typed::Bool(boolean)) => visitor.visit_bool(boolean),
            _ => Err(self.scalar_mismatch("`true` or `false`")),
        }
    }

    fn deserialize_i64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let whole = match self.scalar() {
            Some(Typed::Int(integer)) => i64::try_from(integer).ok(),
            Some(Typed::Float(float)) => scalar::json_float(float).parse().ok(),
            _ => None,
        };
        let whole = whole.ok_or_else(|| self.scalar_mismatch("a whole number"))?;
        visitor.visit_i64::<Diagnostic>(whole).map_err(|error| error.at(self.node.span))
    }

    integers!(deserialize_i32 deserialize_u32 deserialize_u64);

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_str(&self.text()?)
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.deserialize_str(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if self.node.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, name: &'static str, visitor: V) -> Result<V::Value> {
        let node = if name == TEXT_NODE { Node::untyped(self.text()?, self.node.span) } else { self.node.clone() };
        HANDED_OVER.set(Some(node));
        visitor.visit_unit()
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: &'static str, visitor: V) -> Result<V::Value> {
        if name == SPANNED {
            HANDED_OVER.set(Some(Node::untyped("", self.node.span)));
        }
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if self.node.as_list().is_none() && !self.node.is_null() {
            return Err(self.mismatch("a list").hint("start each item with `- `"));
        }
        visitor.visit_seq(de::value::SeqDeserializer::new(
            self.node.items().iter().map(|node| NodeReader { node, ..self }),
        ))
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let mut unique = Map::default();
        for entry in self.entries()? {
            unique.insert(Key::new(retype::key_v11(&entry.key), entry.key.span), entry.value.clone());
        }
        let key = |key: &Key| Node::scalar(key.text.clone(), Tag::Str, Style::Double, key.span);
        let pairs: Vec<_> =
            unique.entries().iter().map(|entry| (key(&entry.key), Cow::Borrowed(&entry.value))).collect();
        self.visit_pairs(&pairs, visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        names: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        self.visit_pairs(&self.fields(names)?, visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        names: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        let text = self.text()?;
        if !names.contains(&text.as_str()) {
            let known = suggest::list(names.iter().filter(|name| !name.is_empty()), 10);
            let error = Diagnostic::error(format_args!("`{}` has to be one of {known}", self.name)).at(self.node.span);
            return Err(error.suggest(&text, names.iter().copied()));
        }
        visitor.visit_enum(text.as_str().into_deserializer())
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any! {
        i8 i16 i128 u8 u16 u128 f32 f64 char bytes byte_buf unit tuple tuple_struct identifier
    }
}

impl<'de> IntoDeserializer<'de, Diagnostic> for NodeReader<'_, '_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

struct PairReader<'a, 'f> {
    parent: NodeReader<'a, 'f>,
    pairs: &'a [(Node, Cow<'a, Node>)],
    next: usize,
}

impl<'de> de::MapAccess<'de> for PairReader<'_, '_> {
    type Error = Diagnostic;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>> {
        self.pairs.get(self.next).map(|(node, _)| seed.deserialize(NodeReader { node, ..self.parent })).transpose()
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value> {
        let (key, node) = &self.pairs[self.next];
        self.next += 1;
        seed.deserialize(NodeReader { node, name: key.text(), ..self.parent })
    }
}
