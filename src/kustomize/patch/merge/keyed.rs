//! Merging a list whose items are identified by keys.
//!
//! The patch's items come first, then the resource's others. Items that lack a key, or share one, match more or
//! less than they seem to, and kustomize's results for those are reproduced here and reported by `audit`.

use foldhash::{HashMap, HashMapExt};
use smallvec::SmallVec;
use smol_str::SmolStr;

use super::{DIRECTIVE, Directive, MergePlace, Merger, audit};
use crate::diagnostic::source::Span;
use crate::diagnostic::{Diagnostic, Result};
use crate::util::limits;
use crate::yaml::{Node, Tag};

/// The values of an item's merge keys, empty where it has none.
type Tuple = SmallVec<[SmolStr; 2]>;
/// The positions of the items that have one value for their first key. Mostly there is one.
type Positions = SmallVec<[usize; 2]>;

/// Up to here, comparing every pair of items is cheaper than hashing them.
const FEW: usize = 16;

impl Merger<'_> {
    pub(super) fn keyed_list(
        &mut self,
        mut old: Option<&Node>,
        patch: Option<&Node>,
        keys: &[SmolStr],
        place: MergePlace,
    ) -> Result<Option<Node>> {
        let mut changes = patch.map_or(Vec::new(), |patch| patch.items().to_vec());
        // A list's directive is an item of its own. At the top of a new part, kustomize does not look for one.
        let directive =
            changes.iter().find(|item| item.get(DIRECTIVE).is_some()).filter(|item| item.entries().len() == 1);
        if let Some(word) =
            directive.filter(|_| old.is_some() || place.in_new_part).map(|item| item.entries()[0].value.clone())
        {
            match Directive::parse(&word)? {
                Directive::Delete => return Ok(None),
                Directive::Replace => old = None,
                Directive::Merge => {}
            }
            changes
                .retain(|item| !is_blank(item) && item.get(DIRECTIVE).is_none_or(|other| other.text() != word.text()));
        }
        let schema = self.schema;
        let shape = place.shape.and_then(|shape| schema.of_items(shape));
        let declared = place.declared.and_then(|declared| declared.item());
        let place = MergePlace { shape, declared, in_new_part: place.in_new_part || old.is_none(), ..place };
        let Some(either) = old.or(patch) else { return Ok(None) };
        if keys.is_empty() {
            return Ok(Some(Node::list(scalar_set(old.map_or(&[], Node::items), &changes)?, either.span)));
        }
        if patch.is_none() && has_distinct_keys(either.items(), &keys[0]) {
            return self.tidy_items(either, place).map(Some);
        }
        let items = self.merge_items(old.map(Node::items), &changes, keys, place)?;
        let lists = audit::Lists {
            field: place.field,
            keys,
            old: old.map_or(&[], Node::items),
            changes: &changes,
            merged: &items,
        };
        lists.audit(either.span, self.strict, self.editor);
        Ok(Some(Node::list(items, either.span)))
    }

    /// The usual list that the patch does not name keeps its items and their order.
    fn tidy_items(&mut self, list: &Node, place: MergePlace) -> Result<Node> {
        let mut tidied = list.clone();
        for (index, item) in list.items().iter().enumerate() {
            if let Some(new) = self.value(Some(item), None, place)?.filter(|new| !new.is_identical(item))
                && let Some(items) = tidied.as_list_mut()
            {
                items[index] = new;
            }
        }
        Ok(tidied)
    }

    fn merge_items(
        &mut self,
        old: Option<&[Node]>,
        changes: &[Node],
        keys: &[SmolStr],
        place: MergePlace,
    ) -> Result<Vec<Node>> {
        // With nothing to merge into, the patch's list is merged with itself.
        let existing = old.unwrap_or(changes);
        if let Some(other) = existing.iter().find(|item| item.as_map().is_none() && !item.is_null()) {
            let message = format!(
                "the items of `{}` have to be maps with a `{}`, not {}",
                place.field,
                keys[0],
                other.describe()
            );
            return Err(Diagnostic::error(message).at(other.span));
        }
        let items = || changes.iter().chain(old.unwrap_or_default());
        // An item with no key is compared with every other.
        let keyless = items().filter(|item| item.text_at(&[&keys[0]]).is_empty()).count();
        let too_many = || too_many_pairs(place.field, &keys[0], existing);
        if keyless * items().count() > limits::ITEM_PAIRS {
            return Err(too_many());
        }
        let tuples = distinct_tuples(items(), keys).ok_or_else(too_many)?;
        let is_used = |&index: &usize| tuples.iter().any(|tuple| !tuple[index].is_empty());
        let mut used: Vec<usize> = (0..keys.len()).filter(is_used).collect();
        if used.is_empty() {
            used.extend(0..keys.len());
        }
        let keys: Vec<SmolStr> = used.iter().map(|&index| keys[index].clone()).collect();

        let (mut existing, mut changes) = (KeyedItems::new(existing, &keys), KeyedItems::new(changes, &keys));
        let mut merged = KeyedItems::with_capacity(tuples.len(), &keys);
        for tuple in &tuples {
            let values: Tuple = used.iter().map(|&index| tuple[index].clone()).collect();
            let position = existing.position(&values);
            let item = position.and_then(|position| existing.slots[position].as_ref());
            let change_position = changes.position(&values);
            let change = change_position.and_then(|position| changes.slots[position].as_ref());
            // An item's own `$patch: replace` is undone below, when the resource's item comes back.
            let is_replaced = old.is_some() && change.is_some_and(|change| change.text_at(&[DIRECTIVE]) == "replace");
            let result = if old.is_some() { self.value(item, change, place)? } else { self.value(None, item, place)? };
            // A directive is spent once followed, and its item may be met again.
            if old.is_some() {
                changes.spend_directive(change_position)
            } else {
                existing.spend_directive(position)
            }
            let Some(result) = result.filter(|result| !is_blank(result)) else {
                existing.substitute(&values, None);
                continue;
            };
            if let Some(position) = position.filter(|_| !is_replaced) {
                existing.slots[position] = Some(result.clone());
            }
            merged.substitute(&values, Some(result));
        }
        for item in existing.slots.into_iter().flatten() {
            let values: Tuple = keys.iter().filter_map(|key| item.get(key)).map(|value| value.text().into()).collect();
            if keys.len() > 1 {
                merged.substitute(&values, None);
            }
            merged.substitute(&values, Some(item));
        }
        Ok(merged.slots.into_iter().flatten().collect())
    }
}

fn is_blank(item: &Node) -> bool {
    item.is_null() || item.as_map().is_some_and(|map| map.is_empty())
}

fn has_distinct_keys(items: &[Node], key: &str) -> bool {
    let mut seen = [""; FEW];
    items.len() <= FEW
        && items.iter().enumerate().all(|(index, item)| {
            seen[index] = item.text_at(&[key]);
            !seen[index].is_empty() && !seen[..index].contains(&seen[index])
        })
}

/// A list such as `finalizers`: the patch's values, then the resource's others.
fn scalar_set(old: &[Node], changes: &[Node]) -> Result<Vec<Node>> {
    let mut set: indexmap::IndexMap<&str, Node, foldhash::fast::RandomState> = Default::default();
    for item in changes.iter().chain(old).filter(|item| !is_blank(item)) {
        if item.as_scalar().is_none() {
            let error =
                Diagnostic::error(format_args!("this list merges by value, so it cannot hold {}", item.describe()));
            return Err(error.at(item.span));
        }
        set.insert(item.text(), Node { tag: Tag::Untyped, ..item.clone() });
    }
    Ok(set.into_values().collect())
}

/// Each identity once, in order. With several keys, one that leaves a key out adopts it from one that has it.
/// `None` if too many would have to be compared with each other.
fn distinct_tuples<'a>(items: impl Iterator<Item = &'a Node>, keys: &[SmolStr]) -> Option<Vec<Tuple>> {
    let all = items.map(|item| keys.iter().map(|key| item.text_at(&[key]).into()).collect());
    let mut tuples = Vec::from_iter(all.collect::<indexmap::IndexSet<Tuple, foldhash::fast::RandomState>>());
    if keys.len() == 1 {
        return Some(tuples);
    }
    // Tuples that differ in their first key never combine, unless some tuple lacks it.
    let all_have_first = tuples.iter().all(|tuple| !tuple[0].is_empty());
    let mut groups: HashMap<SmolStr, Positions> = HashMap::with_capacity(tuples.len());
    for (index, tuple) in tuples.iter().enumerate() {
        groups.entry(if all_have_first { tuple[0].clone() } else { SmolStr::default() }).or_default().push(index);
    }
    for group in groups.values().filter(|group| group.len() > 1) {
        if group.len().pow(2) > limits::ITEM_PAIRS {
            return None;
        }
        for &a in group {
            let original = tuples[a].clone();
            for &b in group {
                if let Some(combined) = combine(&original, &tuples[b]) {
                    tuples[a] = combined.clone();
                    tuples[b] = combined;
                }
            }
        }
    }
    Some(tuples)
}

fn too_many_pairs(field: &str, key: &str, items: &[Node]) -> Diagnostic {
    let limit = limits::ITEM_PAIRS;
    Diagnostic::error(format_args!("merging `{field}` would compare more than the limit of {limit} pairs of items"))
        .at(items.first().map_or(Span::NONE, |item| item.span))
        .hint(format_args!("give every item its own `{key}`, in the resource and in the patch"))
}

fn combine(a: &Tuple, b: &Tuple) -> Option<Tuple> {
    let pairs = || a.iter().zip(b);
    let fits = pairs().any(|(a, b)| a == b) && pairs().all(|(a, b)| a == b || a.is_empty() || b.is_empty());
    fits.then(|| pairs().map(|(a, b)| if a.is_empty() { b } else { a }.clone()).collect())
}

/// A list being rebuilt, indexed by its first key.
struct KeyedItems<'a> {
    keys: &'a [SmolStr],
    slots: Vec<Option<Node>>,
    by_first_key: HashMap<SmolStr, Positions>,
    has_blanks: bool,
}

impl<'a> KeyedItems<'a> {
    fn with_capacity(room: usize, keys: &'a [SmolStr]) -> Self {
        KeyedItems {
            keys,
            slots: Vec::with_capacity(room),
            by_first_key: HashMap::with_capacity(room),
            has_blanks: false,
        }
    }

    fn new(items: &[Node], keys: &'a [SmolStr]) -> Self {
        let mut list = KeyedItems::with_capacity(items.len(), keys);
        items.iter().for_each(|item| list.push(item.clone()));
        list
    }

    fn push(&mut self, item: Node) {
        self.has_blanks |= is_blank(&item);
        self.note(&item, self.slots.len());
        self.slots.push(Some(item));
    }

    fn note(&mut self, item: &Node, position: usize) {
        if let Some(value) = item.get(&self.keys[0]) {
            let positions = self.by_first_key.entry(value.text().into()).or_default();
            if let Err(place) = positions.binary_search(&position) {
                positions.insert(place, position);
            }
        }
    }

    fn spend_directive(&mut self, position: Option<usize>) {
        let item =
            position.and_then(|position| self.slots[position].as_mut()).filter(|item| item.get(DIRECTIVE).is_some());
        item.and_then(Node::as_map_mut).and_then(|fields| fields.remove(DIRECTIVE));
    }

    fn candidates(&self, values: &[SmolStr]) -> Positions {
        match values.first().filter(|first| !first.is_empty()) {
            Some(first) => self.by_first_key.get(first).cloned().unwrap_or_default(),
            None => (0..self.slots.len()).collect(),
        }
    }

    /// The first item that has every value that is not empty. If all are, it has to have the keys with empty values.
    fn position(&self, values: &[SmolStr]) -> Option<usize> {
        let all_empty = values.iter().all(|value| value.is_empty());
        let fits = |item: &Node| {
            let wanted = self.keys.iter().zip(values).filter(|(_, value)| all_empty || !value.is_empty());
            wanted.into_iter().all(|(key, value)| item.get(key).is_some_and(|found| found.text() == value))
        };
        self.candidates(values).into_iter().find(|&position| self.slots[position].as_ref().is_some_and(fits))
    }

    /// Replaces every item that matches, or appends if none does. Here an empty value matches any item that has the
    /// key, and no values at all clear the list: this is how one item without its key loses the others.
    fn substitute(&mut self, values: &[SmolStr], new: Option<Node>) {
        if values.is_empty() {
            self.slots.clear();
            self.by_first_key.clear();
        }
        if std::mem::take(&mut self.has_blanks) {
            for slot in &mut self.slots {
                slot.take_if(|item| is_blank(item));
            }
        }
        let mut matched = false;
        for position in self.candidates(values) {
            if !self.slots[position].as_ref().is_some_and(|item| self.has_values(item, values)) {
                continue;
            }
            if let Some(new) = &new {
                self.note(new, position);
            }
            self.slots[position] = new.clone();
            matched = true;
        }
        if let Some(new) = new
            && !matched
            && !new.is_null()
        {
            self.push(new);
        }
    }

    /// An empty value fits any item that has the key.
    fn has_values(&self, item: &Node, values: &[SmolStr]) -> bool {
        let mut pairs = self.keys.iter().zip(values);
        pairs.all(|(key, value)| item.get(key).is_some_and(|found| value.is_empty() || found.text() == value.as_str()))
    }
}
