//! One field of an object before and after an update, and where the two differ.

use crate::diagnostic::source::Span;
use crate::kube::lists::SchemaPlace;
use crate::kube::printed::{as_quantity_text, is_placeholder};
use crate::kube::types::{FieldType, Struct};
use crate::kube::{gates, quantity};
use crate::yaml::Node;
use crate::yaml::path::join_key;

/// Stands for a value that the cluster chooses, such as a Service's address. It is a placeholder that is never empty.
pub(super) const ASSIGNED: &str = "${assigned by the cluster}";

#[derive(Clone)]
pub(super) struct FieldPair<'a> {
    pub(super) old: Option<&'a Node>,
    pub(super) new: Option<&'a Node>,
    /// As `explain` takes it.
    pub(super) path: String,
    /// The place of the new value, or of the nearest one around it.
    pub(super) span: Span,
    declared: Option<SchemaPlace<'a>>,
    /// The server drops the field unless a feature gate is on.
    is_gated: bool,
}

impl<'a> FieldPair<'a> {
    pub(super) fn of_objects(old: &'a Node, new: &'a Node, root: &'a Struct) -> Self {
        let declared = Some(SchemaPlace::Struct(root));
        FieldPair { old: Some(old), new: Some(new), path: String::new(), span: new.span, declared, is_gated: false }
    }

    /// The field at a path of names with dots between them.
    pub(super) fn at(&self, path: &str) -> Self {
        path.split('.').fold(self.clone(), |field, name| field.child(name))
    }

    pub(super) fn child(&self, name: &str) -> Self {
        let new = self.new.and_then(|node| node.get(name));
        let old = self.old.and_then(|node| node.get(name));
        let structure = self.declared.and_then(SchemaPlace::structure);
        let is_gated =
            |value: Option<&Node>| structure.zip(value).is_some_and(|(of, value)| gates::guards(of, name, value));
        FieldPair {
            old,
            new,
            path: join_key(&self.path, name),
            span: new.map_or(self.span, |node| node.span.or(self.span)),
            declared: self.declared.and_then(|declared| declared.field(name)),
            is_gated: self.is_gated || is_gated(old) || is_gated(new),
        }
    }

    pub(super) fn item(&self, index: usize) -> Self {
        let new = self.new_items().get(index);
        FieldPair {
            old: self.old_items().get(index),
            new,
            path: format!("{}[{index}]", self.path),
            span: new.map_or(self.span, |node| node.span.or(self.span)),
            declared: self.declared.and_then(SchemaPlace::item),
            is_gated: self.is_gated,
        }
    }

    /// The keys that either side has.
    pub(super) fn keys(&self) -> Vec<&'a str> {
        let mut keys = indexmap::IndexSet::new();
        for side in [self.new, self.old].into_iter().flatten() {
            keys.extend(side.entries().iter().map(|entry| entry.key.text.as_str()));
        }
        keys.into_iter().collect()
    }

    pub(super) fn old_text(&self) -> &'a str {
        self.old.map_or("", Node::text)
    }

    pub(super) fn new_text(&self) -> &'a str {
        self.new.map_or("", Node::text)
    }

    pub(super) fn old_items(&self) -> &'a [Node] {
        self.old.map_or(&[], Node::items)
    }

    pub(super) fn new_items(&self) -> &'a [Node] {
        self.new.map_or(&[], Node::items)
    }

    /// The innermost fields at which the two sides may differ.
    pub(super) fn changes(&self) -> Vec<Self> {
        let mut changes = Vec::new();
        self.collect_changes(&mut changes);
        changes
    }

    /// The same, less those that a placeholder or a feature gate leaves in doubt.
    pub(super) fn certain_changes(&self) -> Vec<Self> {
        let mut changes = self.changes();
        changes.retain(Self::is_certain);
        changes
    }

    pub(super) fn has_changed(&self) -> bool {
        !self.certain_changes().is_empty()
    }

    /// Whether this is the field at `path` below `outer`, or a part of that field.
    pub(super) fn is_within(&self, outer: &Self, path: &str) -> bool {
        let below = self.path.strip_prefix(&outer.path).unwrap_or_default().trim_start_matches('.');
        below.strip_prefix(path).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
    }

    fn collect_changes(&self, changes: &mut Vec<Self>) {
        if self.is_same_value() {
            return;
        }
        let keys = self.keys();
        let has_scalar = [self.old, self.new].into_iter().flatten().any(|side| side.as_scalar().is_some());
        let length = self.new_items().len();
        if !keys.is_empty() && !has_scalar {
            for key in keys {
                self.child(key).collect_changes(changes);
            }
        } else if length > 0 && length == self.old_items().len() {
            for index in 0..length {
                self.item(index).collect_changes(changes);
            }
        } else {
            changes.push(self.clone());
        }
    }

    fn is_same_value(&self) -> bool {
        match (self.old, self.new) {
            (Some(old), Some(new)) => {
                old.same_content(new) || self.amount(old).is_some_and(|amount| self.amount(new) == Some(amount))
            }
            (old, new) => old.is_none() && new.is_none(),
        }
    }

    /// The value of a quantity, as the server rounds it.
    fn amount(&self, node: &Node) -> Option<i128> {
        let Some(SchemaPlace::BuiltIn(FieldType::Quantity { milli }, _)) = self.declared else { return None };
        quantity::nanos(&quantity::as_returned(&as_quantity_text(node)?, *milli)?)
    }

    fn is_certain(&self) -> bool {
        match (self.old, self.new) {
            _ if self.is_gated => false,
            (Some(old), None) if old.text() == ASSIGNED => true,
            _ => !is_placeholder(self.old_text()) && !is_placeholder(self.new_text()),
        }
    }
}
