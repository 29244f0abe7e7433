//! Filling typed settings from a tree, as kustomize does: YAML 1.1 values, and field names in any letter case.
//!
//! A null field counts as absent, so every struct takes `#[serde(default)]`. `flatten` does not work, since matching
//! needs the list of fields. [`Text`] and [`Spanned`] keep positions, and a [`Node`] field takes any subtree.

mod reader;

use std::cell::{Cell, RefCell};
use std::fmt;

use reader::NodeReader;
use serde::de::{self, Deserialize, DeserializeOwned, Visitor};
use smol_str::SmolStr;

use super::Node;
use crate::diagnostic::source::Span;
use crate::diagnostic::{Diagnostic, Result};

/// kustomize is strict about different things in different files.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Rules {
    /// Unknown fields are errors. A number where text is wanted is taken as typed, with a warning.
    Kustomization,
    /// Unknown fields are errors. A number where text is wanted is spelt afresh.
    Strict,
    /// Unknown fields are ignored. A number where text is wanted is spelt afresh.
    Lenient,
}

pub(crate) fn from_node<T: DeserializeOwned>(node: &Node, rules: Rules, findings: &mut Vec<Diagnostic>) -> Result<T> {
    let findings = RefCell::new(findings);
    T::deserialize(NodeReader { node, name: "", rules, findings: &findings })
}

thread_local! {
    /// Serde's data model has no room for a node, so the reader hands the one being asked for over through here.
    static HANDED_OVER: Cell<Option<Node>> = const { Cell::new(None) };
}
const WHOLE_NODE: &str = "$node";
const TEXT_NODE: &str = "$text";
const SPANNED: &str = "$spanned";

struct NodeVisitor;

impl Visitor<'_> for NodeVisitor {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a YAML node")
    }

    fn visit_unit<E: de::Error>(self) -> Result<Node, E> {
        Ok(HANDED_OVER.take().unwrap_or_default())
    }
}

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: de::Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        reader.deserialize_unit_struct(WHOLE_NODE, NodeVisitor)
    }
}

/// A string, and where it was written.
#[derive(Clone, Debug, Default)]
pub(crate) struct Text {
    pub(crate) value: SmolStr,
    pub(crate) span: Span,
}

impl Text {
    pub(crate) fn new(value: impl Into<SmolStr>, span: Span) -> Self {
        Text { value: value.into(), span }
    }
}

impl std::ops::Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.value
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.value)
    }
}

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: de::Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        let node = reader.deserialize_unit_struct(TEXT_NODE, NodeVisitor)?;
        Ok(Text::new(node.as_scalar().cloned().unwrap_or_default(), node.span))
    }
}

/// A map of strings, such as labels, in the byte order of its keys.
#[derive(Clone, Debug, Default)]
pub(crate) struct Pairs(pub(crate) Vec<(Text, Text)>);

impl Pairs {
    pub(crate) fn get(&self, key: &str) -> Option<&Text> {
        self.0.binary_search_by(|(other, _)| other.value.as_str().cmp(key)).ok().map(|index| &self.0[index].1)
    }
}

impl<'de> Deserialize<'de> for Pairs {
    fn deserialize<D: de::Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        let mut pairs: Vec<(Text, Text)> = reader.deserialize_map(Collect)?;
        pairs.sort_by(|a, b| a.0.value.cmp(&b.0.value));
        Ok(Pairs(pairs))
    }
}

struct Collect;

impl<'de> Visitor<'de> for Collect {
    type Value = Vec<(Text, Text)>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a map")
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}

/// Any value, and where it starts.
#[derive(Clone, Debug, Default)]
pub(crate) struct Spanned<T> {
    pub(crate) value: T,
    pub(crate) span: Span,
}

impl<T> std::ops::Deref for Spanned<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Spanned<T> {
    fn deserialize<D: de::Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        struct Inner<T>(std::marker::PhantomData<T>);
        impl<'de, T: Deserialize<'de>> Visitor<'de> for Inner<T> {
            type Value = Spanned<T>;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a value")
            }

            fn visit_newtype_struct<D: de::Deserializer<'de>>(self, reader: D) -> Result<Spanned<T>, D::Error> {
                let span = HANDED_OVER.take().unwrap_or_default().span;
                Ok(Spanned { value: T::deserialize(reader)?, span })
            }
        }
        reader.deserialize_newtype_struct(SPANNED, Inner(std::marker::PhantomData))
    }
}
