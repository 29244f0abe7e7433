//! Handing a build's resources to a plugin, and taking back what it prints.

use foldhash::HashMap;

use crate::diagnostic::source::Span;
use crate::diagnostic::{Diagnostic, Result};
use crate::kustomize::resource::metadata::{self, ANNOTATIONS, LABELS};
use crate::kustomize::resource::{Behavior, Resource, is_internal_annotation};
use crate::kustomize::set::{Set, Slot};
use crate::yaml::scalar::go_bool;
use crate::yaml::{Key, Map, Node, Value, emit};

const ID: &str = "kustomize.config.k8s.io/id";
const NEEDS_HASH: &str = "kustomize.config.k8s.io/needs-hash";
const BEHAVIOR: &str = "kustomize.config.k8s.io/behavior";
const VALIDATED_BY: &str = "validated-by";

/// Prints a plugin's configuration or input, with the bookkeeping in its annotations.
pub(super) fn print(node: &Node) -> Result<String> {
    emit::document(node, &mut Vec::new())
}

/// The resources as a transformer reads them.
pub(super) fn print_all(set: &Set) -> Result<String> {
    let document = |resource: &Resource| {
        let (gvk, id) = (resource.gvk(), resource.id());
        let mut fields = Map::default();
        let parts = [
            ("group", gvk.group),
            ("version", gvk.version),
            ("kind", gvk.kind),
            ("name", &id.name),
            ("namespace", &id.namespace),
        ];
        for (key, text) in parts.into_iter().filter(|(_, text)| !text.is_empty()) {
            fields.push(Key::new(key, Span::NONE), Node::string(text, Span::NONE));
        }
        let mut node = resource.exposed();
        metadata::annotate(&mut node, ID, &print(&Node::map(fields, Span::NONE))?, Span::NONE)?;
        print(&node)
    };
    Ok(set.iter().map(document).collect::<Result<Vec<_>>>()?.join("---\n"))
}

/// Removes annotations, and leaves the others as strings.
fn remove_annotations(node: &mut Node, is_unwanted: impl Fn(&str) -> bool) -> Result<()> {
    let mut strings = metadata::as_strings(node, ANNOTATIONS)?;
    strings.retain(|entry| !is_unwanted(&entry.key.text));
    metadata::replace(node, ANNOTATIONS, strings);
    Ok(())
}

/// Takes the generator options out of a generated resource's annotations.
pub(super) fn take_options(resource: &mut Resource) -> Result<()> {
    let annotation = |key| metadata::get(&resource.node, ANNOTATIONS, key);
    let word = annotation(NEEDS_HASH).unwrap_or("false");
    resource.books.needs_hash |= go_bool(word)
        .ok_or_else(|| Diagnostic::error(format_args!("`{NEEDS_HASH}` has to be `true` or `false`, not `{word}`")))?;
    resource.books.behavior = Some(Behavior::parse(annotation(BEHAVIOR).unwrap_or_default()));
    remove_annotations(&mut resource.node, |key| key == NEEDS_HASH || key == BEHAVIOR)?;
    resource.keep_annotations_map()
}

/// Makes the set what a transformer printed. A resource that kept its id keeps its place; the others go last.
pub(super) fn take_back(set: &mut Set, printed: Vec<Resource>) -> Result<()> {
    set.rearrange(|old| {
        let places: HashMap<_, usize> =
            old.iter().enumerate().map(|(place, resource)| (resource.id().key(), place)).collect();
        let is_same_length = printed.len() == old.len();
        let mut placed = Vec::with_capacity(printed.len());
        for mut resource in printed {
            remove_annotations(&mut resource.node, |key| key == ID)?;
            resource.keep_annotations_map()?;
            let place = places.get(&resource.id().key()).copied();
            if let Some(before) = place.map(|place| &old[place]) {
                resource.vars.clone_from(&before.vars);
                restore_spans(&mut resource.node, &before.node);
            }
            // A resource with a new id is taken for the one of its kind that went in at its position.
            let renamed = old.get(placed.len()).filter(|old| is_same_length && old.id().kind == resource.id().kind);
            if let Some(before) = place.map(|place| &old[place]).or(renamed) {
                resource.trail.clone_from(&before.trail);
                resource.slips.clone_from(&before.slips);
            }
            placed.push((place.unwrap_or(usize::MAX), resource));
        }
        placed.sort_by_key(|(place, _)| *place);
        Ok(placed.into_iter().map(|(_, resource)| resource).collect())
    })
}

/// What a plugin left as it was still points at the file where it was written.
fn restore_spans(new: &mut Node, old: &Node) {
    match (&new.value, &old.value) {
        (Value::Scalar(a), Value::Scalar(b)) if a == b => {}
        (Value::List(_), Value::List(_)) => {
            new.as_list_mut().into_iter().flatten().zip(old.items()).for_each(|(new, old)| restore_spans(new, old));
        }
        (Value::Map(_), Value::Map(old)) => new.as_map_mut().into_iter().for_each(|map| {
            map.retain(|entry| {
                if let Some(old) = old.entry(&entry.key.text) {
                    entry.key.span = old.key.span;
                    restore_spans(&mut entry.value, &old.value);
                }
                true
            });
        }),
        _ => return,
    }
    new.span = old.span;
}

/// Checks that a validator changed nothing but its label, takes that over, and says whether it printed any of `set`.
///
/// As in kustomize, it does not matter what a validator leaves out or adds.
pub(super) fn take_labels(set: &mut Set, printed: &Set) -> Result<bool> {
    let essence = |resource: &Resource| {
        let mut node = resource.node.clone();
        remove_annotations(&mut node, is_internal_annotation)?;
        let mut labels = metadata::as_strings(&node, LABELS)?;
        labels.remove(VALIDATED_BY);
        metadata::replace(&mut node, LABELS, labels);
        print(&node)
    };
    let printed: HashMap<_, &Resource> = printed.iter().map(|resource| (resource.id().key(), resource)).collect();
    let echoed = set.slots().filter(|(_, resource)| printed.contains_key(&resource.id().key()));
    let echoed: Vec<Slot> = echoed.map(|(slot, _)| slot).collect();
    set.edit(&echoed, &mut Vec::new(), |resource, _| {
        let echo = printed.get(&resource.id().key()).copied().unwrap_or(resource);
        if essence(resource)? != essence(echo)? {
            let error = Diagnostic::error(format_args!("this validator changed {resource}"));
            return Err(error.hint("list it under `transformers` if it should"));
        }
        if metadata::get(&echo.node, LABELS, VALIDATED_BY).is_some() {
            let labels = metadata::as_strings(&echo.node, LABELS)?;
            metadata::replace(&mut resource.node, LABELS, labels);
        }
        Ok(())
    })?;
    Ok(!echoed.is_empty())
}
