//! `--merge-crd-lists`: merging a list that kustomize would replace, as server-side apply merges it.

use foldhash::HashMap;

use super::{DIRECTIVE, Directive, MergePlace, Merger};
use crate::diagnostic::{Diagnostic, Result};
use crate::kube::lists::{ItemKeys, SchemaPlace};
use crate::yaml::{Node, json};

impl Merger<'_> {
    pub(super) fn declared_list(
        &mut self,
        old: Option<&Node>,
        patch: &Node,
        identity: &ItemKeys,
        place: MergePlace,
    ) -> Result<Option<Node>> {
        let mut items = old.map_or(&[][..], Node::items);
        let mut changes = Vec::new();
        for change in patch.items().iter().filter(|change| !change.is_null()) {
            // A list's directive is an item of its own.
            match change.get(DIRECTIVE).filter(|_| change.entries().len() == 1).map(Directive::parse).transpose()? {
                Some(Directive::Delete) => return Ok(None),
                Some(Directive::Replace) => items = &[],
                Some(Directive::Merge) => {}
                None => changes.push(change),
            }
        }
        let in_patch = index(&changes, identity, place.field)?;
        let partners = items.iter().map(|item| Ok(id(item, identity)?.and_then(|id| in_patch.get(&id).copied())));
        let partners: Vec<Option<usize>> = partners.collect::<Result<_>>()?;
        let mut originals = vec![None; changes.len()];
        for (item, partner) in items.iter().zip(&partners) {
            partner.iter().for_each(|&partner| originals[partner] = Some(item));
        }

        let shape = place.shape.and_then(|shape| self.schema.of_items(shape));
        let place =
            MergePlace { shape, declared: place.declared.and_then(SchemaPlace::item), in_new_part: true, ..place };
        let mut merged = Vec::new();
        for side in order(&partners, &originals) {
            merged.extend(match side {
                ItemSource::Old(position) => Some(items[position].clone()),
                ItemSource::Patch(position) => self.value(originals[position], Some(changes[position]), place)?,
            });
        }
        Ok(Some(Node::list(merged, old.unwrap_or(patch).span)))
    }
}

enum ItemSource {
    Old(usize),
    Patch(usize),
}

/// The server's order: the patch's items keep theirs, and the others stay where they were as far as that allows.
/// `partners` gives each old item's position in the patch, and `originals` is the reverse.
fn order(partners: &[Option<usize>], originals: &[Option<&Node>]) -> Vec<ItemSource> {
    let mut shared = (0..originals.len()).filter(|&position| originals[position].is_some()).peekable();
    let (mut order, mut placed) = (Vec::new(), 0);
    for (position, partner) in partners.iter().enumerate() {
        if partner.is_none() {
            order.push(ItemSource::Old(position));
        } else if let Some(due) = shared.next_if(|next| Some(*next) == *partner) {
            order.extend((placed..=due).map(ItemSource::Patch));
            placed = due + 1;
        }
    }
    order.extend((placed..originals.len()).map(ItemSource::Patch));
    order
}

/// The position of each of the patch's items by its id. Like the server, it refuses an item that it cannot tell apart.
fn index(changes: &[&Node], identity: &ItemKeys, field: &str) -> Result<HashMap<Vec<String>, usize>> {
    let mut positions = HashMap::default();
    let keys = || identity.iter().map(|(key, _)| format!("`{key}`")).collect::<Vec<_>>().join(" and ");
    for (position, change) in changes.iter().enumerate() {
        let Some(id) = id(change, identity)? else {
            let error =
                Diagnostic::error(format_args!("this item of `{field}` needs {}, by which the list merges", keys()));
            return Err(error.at(change.span).hint("to replace the whole list, add the item `$patch: replace`"));
        };
        if let Some(first) = positions.insert(id, position) {
            let error = Diagnostic::error(format_args!("the patch has this item of `{field}` twice")).at(change.span);
            return Err(error.related(changes[first].span, "first here"));
        }
    }
    Ok(positions)
}

/// `None` if the item lacks a key that has no default.
fn id(item: &Node, identity: &ItemKeys) -> Result<Option<Vec<String>>> {
    if identity.is_empty() {
        return Ok(Some(vec![json::compact(item)?]));
    }
    let value = |&(key, default): &(&str, Option<&str>)| {
        item.get(key).filter(|value| !value.is_null()).map(Node::text).or(default).map(str::to_owned)
    };
    Ok(identity.iter().map(value).collect())
}
