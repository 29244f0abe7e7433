//! kustomize's internal annotations. We keep typed fields instead, and write them out only where they can be seen:
//! to plugins, to selectors that name them, and to edits of the annotations as a whole.

use super::metadata::{self, ANNOTATIONS};
use super::{Affixes, Behavior, Bookkeeping, Identity, Resource};
use crate::diagnostic::Result;
use crate::yaml::{Key, Node};

pub(crate) const INTERNAL_PREFIX: &str = "internal.config.kubernetes.io/";

const NAMES: &str = "previousNames";
const NAMESPACES: &str = "previousNamespaces";
const KINDS: &str = "previousKinds";
const PREFIXES: &str = "prefixes";
const SUFFIXES: &str = "suffixes";
const BEHAVIOR: &str = "generatorBehavior";
const NEEDS_HASH: &str = "needsHashSuffix";
const FROM_HELM: &str = "helm-generated";
const TYPED: [&str; 8] = [NAMES, NAMESPACES, KINDS, PREFIXES, SUFFIXES, BEHAVIOR, NEEDS_HASH, FROM_HELM];
/// Internal annotations that mean nothing to us, but must not reach the output either.
const UNTYPED: [&str; 8] = [
    "allowNameChange",
    "allowKindChange",
    "refBy",
    "path",
    "index",
    "seqindent",
    "id",
    "annotations-migration-resource-id",
];
const LEGACY: [&str; 3] = ["config.kubernetes.io/path", "config.kubernetes.io/index", "config.k8s.io/id"];

pub(crate) fn is_internal_annotation(key: &str) -> bool {
    key.starts_with(INTERNAL_PREFIX) || LEGACY.contains(&key)
}

fn is_typed(key: &str) -> bool {
    key.strip_prefix(INTERNAL_PREFIX).is_some_and(|name| TYPED.contains(&name))
}

impl Bookkeeping {
    fn is_empty(&self) -> bool {
        self.history.is_empty() && self.behavior.is_none() && !self.needs_hash && !self.from_helm
    }

    /// Each annotation's name, without the prefix, and its value.
    pub(crate) fn annotations(&self) -> Vec<(&'static str, String)> {
        let records = self.history.records();
        let column =
            |part: for<'a> fn(&Identity<'a>) -> &'a str| records.iter().map(part).collect::<Vec<_>>().join(",");
        let list =
            |affixes: &Affixes| affixes.iter().collect::<Vec<_>>().into_iter().rev().collect::<Vec<_>>().join(",");
        let flag = |is_set: bool, word: &str| if is_set { word.to_owned() } else { String::new() };
        let annotations = [
            (BEHAVIOR, self.behavior.map_or("", Behavior::name).to_owned()),
            (FROM_HELM, flag(self.from_helm, "true")),
            (NEEDS_HASH, flag(self.needs_hash, "enabled")),
            (PREFIXES, list(&self.history.prefixes)),
            (KINDS, column(|record| record.kind)),
            (NAMES, column(|record| record.name)),
            (NAMESPACES, column(|record| record.namespace)),
            (SUFFIXES, list(&self.history.suffixes)),
        ];
        annotations.into_iter().filter(|(_, value)| !value.is_empty()).collect()
    }

    fn read(annotations: &Node) -> Self {
        let text = |name: &str| annotations.get(&format!("{INTERNAL_PREFIX}{name}")).map(Node::text);
        let list = |name| text(name).into_iter().flat_map(|list| list.split(','));
        let mut books = Bookkeeping {
            behavior: text(BEHAVIOR).map(Behavior::parse),
            needs_hash: text(NEEDS_HASH) == Some("enabled"),
            from_helm: text(FROM_HELM) == Some("true"),
            ..Bookkeeping::default()
        };
        for ((name, namespace), kind) in list(NAMES).zip(list(NAMESPACES)).zip(list(KINDS)) {
            books.history.push(Identity { kind, name, namespace }, annotations.span);
        }
        list(PREFIXES).for_each(|prefix| books.history.prefixes.push(prefix.into()));
        list(SUFFIXES).for_each(|suffix| books.history.suffixes.push(suffix.into()));
        books
    }
}

impl Resource {
    /// Moves the bookkeeping into the annotations. [`Resource::absorb_bookkeeping`] takes back what is left of it.
    pub(crate) fn expose_bookkeeping(&mut self) {
        let span = self.node.span;
        for (name, value) in std::mem::take(&mut self.books).annotations() {
            if let Some(annotations) =
                self.node.get_mut("metadata").and_then(|metadata| metadata.ensure_map(ANNOTATIONS))
            {
                annotations.insert(Key::new(format!("{INTERNAL_PREFIX}{name}"), span), Node::string(value, span));
            }
        }
    }

    /// The tree as kustomize would hold it at this point.
    pub(crate) fn exposed(&self) -> Node {
        let mut copy = self.clone();
        copy.expose_bookkeeping();
        copy.node
    }

    /// Moves any internal annotations into the typed fields.
    pub(crate) fn absorb_bookkeeping(&mut self) {
        let Some(annotations) = self.node.at(&["metadata", ANNOTATIONS]) else { return };
        if annotations.entries().iter().any(|entry| is_typed(&entry.key.text)) {
            self.books = Bookkeeping::read(annotations);
            if let Some(annotations) =
                self.node.get_mut("metadata").and_then(|metadata| metadata.ensure_map(ANNOTATIONS))
            {
                annotations.retain(|entry| !is_typed(&entry.key.text));
            }
        }
    }

    /// In kustomize, bookkeeping makes `metadata.annotations` exist, and patches rely on that.
    pub(crate) fn keep_annotations_map(&mut self) -> Result<()> {
        match self.node.at(&["metadata", ANNOTATIONS]) {
            Some(annotations) if annotations.as_map().is_some() => {}
            Some(list) if !list.items().is_empty() => return Err(metadata::not_a_map(list, ANNOTATIONS)),
            _ if self.books.is_empty() => {}
            _ => {
                let span = self.node.span;
                if let Some(metadata) = self.node.ensure_map("metadata") {
                    metadata.insert(Key::new(ANNOTATIONS, span), Node::empty_map(span));
                }
            }
        }
        Ok(())
    }

    /// Leaves the annotations as the output has them: strings, and none of kustomize's own or of `unwanted`.
    pub(crate) fn finish_annotations(&mut self, unwanted: &[&str]) -> Result<()> {
        let Some(written) = self.node.at(&["metadata", ANNOTATIONS]) else { return Ok(()) };
        let is_unwanted = |key: &str| {
            let is_own =
                key.strip_prefix(INTERNAL_PREFIX).is_some_and(|name| TYPED.contains(&name) || UNTYPED.contains(&name));
            is_own || LEGACY.contains(&key) || unwanted.contains(&key)
        };
        if written.entries().iter().any(|entry| is_unwanted(&entry.key.text)) {
            let mut strings = metadata::as_strings(&self.node, ANNOTATIONS)?;
            strings.retain(|entry| !is_unwanted(&entry.key.text));
            metadata::replace(&mut self.node, ANNOTATIONS, strings);
            return Ok(());
        }
        metadata::stringify(&mut self.node, ANNOTATIONS)
    }
}
