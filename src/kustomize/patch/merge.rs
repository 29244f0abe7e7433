//! The strategic merge.
//!
//! kustomize walks the whole resource, not only what the patch names, and tidies as it goes: `key:` with no value
//! vanishes, and lists with merge keys lose their repeats. A subtree that comes through unchanged stays shared.

mod audit;
mod declared;
mod directives;
mod keyed;
mod replaced;

use std::borrow::Cow;

use crate::diagnostic::source::Sources;
use crate::diagnostic::{Diagnostic, Result};
use crate::kube::crds::Crds;
use crate::kube::lists::SchemaPlace;
use crate::kustomize::editor::FieldEditor;
use crate::kustomize::schema::{self, Schema, Shape};
use crate::kustomize::slip::list::DIRECTIVE;
use crate::yaml::{Entry, Map, Node, Style, Value};
pub(crate) use directives::{has_directives, leaked_directives};

#[derive(Clone, Copy, PartialEq)]
enum Directive {
    Merge,
    Replace,
    Delete,
}

impl Directive {
    fn parse(word: &Node) -> Result<Self> {
        match word.text() {
            "merge" => Ok(Directive::Merge),
            "replace" => Ok(Directive::Replace),
            "delete" => Ok(Directive::Delete),
            other => {
                let error = Diagnostic::error("`$patch` has to be `merge`, `replace` or `delete`").at(word.span);
                Err(error.suggest(other, ["merge", "replace", "delete"]))
            }
        }
    }
}

pub(crate) struct Merger<'a> {
    pub(crate) schema: &'a Schema,
    pub(crate) sources: &'a Sources,
    pub(crate) editor: &'a mut FieldEditor,
    /// Whether to look for what only a strict build reports.
    pub(crate) strict: bool,
    /// Present under `--merge-crd-lists`.
    pub(crate) crds: Option<&'a Crds>,
}

/// Where in the resource a merge is.
#[derive(Clone, Copy)]
struct MergePlace<'a> {
    field: &'a str,
    shape: Option<&'a Shape>,
    declared: Option<SchemaPlace<'a>>,
    /// Below a part of the patch that the resource has no counterpart for.
    in_new_part: bool,
}

impl Merger<'_> {
    /// The patched resource, or `None` if the patch deletes it.
    pub(crate) fn merge(&mut self, resource: &Node, patch: &Node) -> Result<Option<Node>> {
        let declared = self.crds.and_then(|crds| SchemaPlace::of(resource, crds));
        let place = MergePlace { field: "", shape: None, declared, in_new_part: false };
        let merged = self.value(Some(resource), Some(patch), place)?;
        if let Some(merged) = &merged {
            replaced::check(resource, patch, merged, self.crds.is_some(), &mut self.editor.findings);
        }
        Ok(merged)
    }

    /// What a field becomes, given what each side has there.
    fn value(&mut self, old: Option<&Node>, patch: Option<&Node>, place: MergePlace) -> Result<Option<Node>> {
        let present = old.filter(|old| !old.is_null());
        let Some(either) = patch.or(present) else {
            return Ok(old.filter(|null| !null.text().is_empty()).cloned());
        };
        if either.is_null() {
            return Ok(None);
        }
        if let Some(old) =
            present.filter(|old| std::mem::discriminant(&old.value) != std::mem::discriminant(&either.value))
        {
            return Err(mismatch(old, either, place.field));
        }
        let merged = match &either.value {
            Value::Scalar(_) => {
                let Some((mut old, patch)) = old.cloned().zip(patch) else {
                    return Ok(Some(either.clone().quoted_if_ambiguous()));
                };
                // The new value takes the old one's quotes, so `2` over `"1"` is a string.
                self.editor.overwrite(&mut old, patch.clone());
                return Ok(Some(old));
            }
            Value::Map(_) => self.map(present, patch, place)?,
            Value::List(_) => match place.shape.and_then(|shape| shape.merge_keys.as_deref()) {
                Some(keys) => self.keyed_list(present, patch, keys, place)?,
                None => match patch.zip(place.declared.and_then(SchemaPlace::identity)) {
                    Some((patch, identity)) => self.declared_list(present, patch, &identity, place)?,
                    None => Some(either.clone()),
                },
            },
        };
        let style = match old {
            Some(old) if old.as_scalar().is_some() => Style::Plain,
            Some(old) if !old.is_null_or_empty() => old.style,
            _ => either.style,
        };
        Ok(merged.map(|merged| merged.with_style(style)))
    }

    fn map(&mut self, mut old: Option<&Node>, patch: Option<&Node>, place: MergePlace) -> Result<Option<Node>> {
        // An object embedded where no schema reaches is merged by its own kind's.
        let schema = self.schema;
        let own_shape = |node: &Node| {
            let kind = node.get("kind")?.text_unless_null();
            schema.of_kind(node.text_at(&["apiVersion"]), kind)
        };
        let mut place =
            MergePlace { shape: place.shape.or_else(|| old.into_iter().chain(patch).find_map(own_shape)), ..place };

        let mut changes: Vec<&Entry> = patch.and_then(Node::as_map).into_iter().flat_map(Map::firsts).collect();
        if let Some(word) = patch.and_then(|patch| patch.get(DIRECTIVE)) {
            match Directive::parse(word) {
                Ok(Directive::Delete) => return Ok(None),
                Ok(directive) => {
                    old = old.filter(|_| directive == Directive::Merge);
                    changes.retain(|entry| entry.key.text != DIRECTIVE);
                }
                // At the top of a new part, kustomize does not check the word.
                Err(_) if old.is_none() && !place.in_new_part => {}
                Err(error) => return Err(error),
            }
        }
        place.in_new_part |= old.is_none();
        let span = patch.map_or_else(Default::default, |patch| patch.span);
        let mut merged = old.map_or_else(|| Cow::Owned(Node::empty_map(span)), Cow::Borrowed);
        changes.retain(|change| self.overwrite_plain(&mut merged, change).is_none());

        for entry in old.map_or(&[][..], Node::entries) {
            let value = &entry.value;
            let is_tidy = match &value.value {
                Value::Scalar(text) => !(value.is_ambiguous() || (value.is_null() && text.is_empty())),
                Value::List(_) => place.shape.is_none() && !entry.key.commented,
                Value::Map(_) => false,
            };
            if !is_tidy && patch.is_none_or(|patch| patch.get(&entry.key.text).is_none()) {
                self.field(&mut merged, Some(entry), None, place)?;
            }
        }
        // In the order of their keys, which decides between writes to linked labels.
        changes.sort_by_key(|entry| &entry.key.text);
        for change in changes {
            self.field(&mut merged, old.and_then(|old| old.as_map()?.entry(&change.key.text)), Some(change), place)?;
        }
        Ok(Some(merged.into_owned()))
    }

    /// Puts one plain value over another, if that is the change. Such writes may go in any order, and the written one
    /// misses the cache less than a sorted one: it takes a sixth off a build with 200,000 keys.
    fn overwrite_plain(&mut self, map: &mut Cow<Node>, change: &Entry) -> Option<()> {
        let is_plain = |node: &Node| node.as_scalar().is_some() && !node.is_null() && node.link == 0;
        let position = map.as_map().filter(|_| is_plain(&change.value))?.position(&change.key.text)?;
        is_plain(&map.entries()[position].value).then_some(())?;
        self.editor.overwrite(map.to_mut().as_map_mut()?.value_mut(position), change.value.clone());
        Some(())
    }

    fn field(
        &mut self,
        map: &mut Cow<Node>,
        old: Option<&Entry>,
        change: Option<&Entry>,
        parent: MergePlace,
    ) -> Result<()> {
        let sides = || old.into_iter().chain(change);
        let Some(key) = sides().next().map(|entry| &entry.key) else { return Ok(()) };
        let commented = sides().filter(|entry| entry.key.commented && entry.value.as_scalar().is_none());
        let own_shape = commented.filter_map(|entry| schema::shape_from_comment(&entry.key, self.sources)).next();
        let schema = self.schema;
        let shape = match &own_shape {
            Some(shape) => schema.resolve(shape),
            None => parent.shape.and_then(|shape| schema.of_field(shape, &key.text)),
        };
        let declared = parent.declared.and_then(|declared| declared.field(&key.text));
        let place = MergePlace { field: &key.text, shape, declared, ..parent };
        let merged = self.value(old.map(|entry| &entry.value), change.map(|entry| &entry.value), place)?;
        match (old, merged) {
            (None, None) => {}
            (Some(old), Some(new)) if old.value.is_identical(&new) && old.value.span == new.span => {}
            (_, new) => {
                let Some(map) = map.to_mut().as_map_mut() else { return Ok(()) };
                match new {
                    Some(new) => map.insert(key.clone(), new),
                    None => drop(map.remove(&key.text)),
                }
            }
        }
        Ok(())
    }
}

#[cold]
fn mismatch(old: &Node, patch: &Node, field: &str) -> Diagnostic {
    let message =
        format!("the patch has {} for `{field}`, where the resource has {}", patch.describe(), old.describe());
    let error = Diagnostic::error(message).at(patch.span).related(old.span, "in the resource");
    error.hint("check for a missing or extra `-`, or use a JSON patch to change the field's type")
}
