//! Making resources, and adding them to a set that may have their ids already.

pub(crate) mod data;
mod env_file;
pub(crate) mod iam;

use crate::diagnostic::source::Sources;
use crate::diagnostic::{Diagnostic, Result};
use crate::kustomize::origin;
use crate::kustomize::resource::metadata::{self, ANNOTATIONS, LABELS};
use crate::kustomize::resource::{Behavior, Resource};
use crate::kustomize::set::{Set, Wanted};
use crate::yaml::de::Text;
use crate::yaml::{Key, Map, Node};

/// One entry of a ConfigMap or a Secret.
struct Pair {
    key: Text,
    value: Vec<u8>,
}

/// Adds a generated resource as its `behavior` says.
pub(crate) fn absorb(set: &mut Set, mut new: Resource, sources: &Sources) -> Result<()> {
    new.rescope(set.schema());
    let behavior = new.books.behavior.unwrap_or_default();
    let changes_another = matches!(behavior, Behavior::Merge | Behavior::Replace);
    match set.find_by_id(new.id())[..] {
        [] if changes_another => {
            let error = Diagnostic::error(format_args!("there is no {new} to {}", behavior.name())).at(new.span());
            let error = set.with_near_misses(error, Wanted::id(new.id()), sources);
            Err(error.hint("give the name and namespace that the base has, or remove `behavior` to create it"))
        }
        [] => set.push(new),
        [slot] if changes_another => set.edit(&[slot], &mut Vec::new(), |old, editor| {
            let mut node = combine(&old.node, &new.node, behavior)?;
            if let Some(fields) = node.get_mut("metadata") {
                editor.set_field(fields, "name", Node::untyped(old.id().name.clone(), new.span()));
                match old.id().namespace.clone() {
                    namespace if namespace.is_empty() => {
                        drop(fields.as_map_mut().and_then(|fields| fields.remove("namespace")))
                    }
                    namespace => editor.set_field(fields, "namespace", Node::untyped(namespace, new.span())),
                }
            }
            old.node = node;
            if behavior == Behavior::Replace {
                old.slips.clear();
            }
            old.slips.extend_from_slice(&new.slips);
            old.books.needs_hash &= new.books.needs_hash;
            old.keep_annotations_map()
        }),
        [slot] => {
            let error = Diagnostic::error(format_args!("{new} exists already")).at(new.span());
            Err(error.related(set[slot].span(), "defined here").hint("add `behavior: merge` or `behavior: replace`"))
        }
        [first, second, ..] => {
            let error = Diagnostic::error(format_args!("more than one resource has been called {new}")).at(new.span());
            let error = error.related(set[first].span(), &set[first]).related(set[second].span(), &set[second]);
            Err(error.hint("use the name or namespace that only one of them has now"))
        }
    }
}

/// The new resource with the old one's labels and annotations under its own, and for a merge the old data too.
fn combine(old: &Node, new: &Node, behavior: Behavior) -> Result<Node> {
    let mut node = new.clone();
    for field in [LABELS, ANNOTATIONS] {
        let mut strings = metadata::as_strings(old, field)?;
        for entry in metadata::as_strings(new, field)?.entries() {
            let keeps_old = behavior == Behavior::Merge
                && entry.key.text == origin::ORIGIN
                && strings.get(origin::ORIGIN).is_some();
            if !keeps_old {
                strings.insert(entry.key.clone(), entry.value.clone());
            }
        }
        metadata::replace(&mut node, field, strings);
    }
    for field in ["data", "binaryData"].into_iter().filter(|_| behavior == Behavior::Merge) {
        let sides = [old, new].map(|side| side.get(field).map_or(&[][..], Node::entries));
        let mut data = Map::with_capacity(sides[0].len() + sides[1].len());
        for entry in sides.into_iter().flatten() {
            data.insert(
                Key::new(entry.key.text.clone(), entry.key.span),
                Node::string(entry.value.text_unless_null(), entry.value.span),
            );
        }
        if let Some(fields) = node.as_map_mut() {
            fields.remove(field);
            if !data.is_empty() {
                fields.push(Key::new(field, new.span), Node::map(data, new.span));
            }
        }
    }
    Ok(node)
}

/// A map whose keys are placed at `span`.
fn object<const N: usize>(fields: [(&'static str, Option<Node>); N], span: crate::diagnostic::source::Span) -> Node {
    let present = fields.into_iter().filter_map(|(key, value)| Some((Key::new(key, span), value?)));
    Node::map(present.collect(), span)
}
