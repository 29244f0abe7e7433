//! Lists of slots by name, namespace, kind, label and annotation, built once a set has been scanned often enough.
//!
//! The lists only grow, and may hold slots that no longer fit: a look-up tests each candidate in full.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, Hash};

use foldhash::HashMap;
use foldhash::fast::FixedState;
use smallvec::SmallVec;
use smol_str::SmolStr;

use super::Slot;
use crate::go::pattern::LabelSelector;
use crate::kustomize::resource::metadata::{ANNOTATIONS, LABELS};
use crate::kustomize::resource::{INTERNAL_PREFIX, Resource};
use crate::yaml::Node;

/// Building the index costs about as much as this many scans.
const SCANS_BEFORE_INDEXING: usize = 16;
const SMALLEST_INDEXED_SET: usize = 32;
/// A list this short is not worth trying to beat.
const SHORT: usize = 8;

/// What every wanted resource is known to have, in some id that it has had.
#[derive(Default)]
pub(crate) struct IndexQuery<'a> {
    pub(crate) kind: Option<&'a str>,
    pub(crate) name: Option<&'a str>,
    pub(crate) name_prefix: &'a str,
    /// As written, or effective.
    pub(crate) namespace: Option<&'a str>,
    pub(crate) labels: Option<&'a LabelSelector>,
    pub(crate) annotations: Option<&'a LabelSelector>,
}

#[derive(Hash)]
enum IndexTerm<'a> {
    Kind(&'a str),
    Name(&'a str),
    Namespace(&'a str),
    /// A name alone would be a long list where many tenants use it.
    NameIn(&'a str, &'a str),
    /// The field, a key in it, and perhaps that key's value.
    Pair(&'a str, &'a str, Option<&'a str>),
}

#[derive(Default)]
pub(super) struct SetIndex {
    scans: usize,
    ids: Option<Postings>,
    pairs: Option<Postings>,
    names: Option<BTreeMap<SmolStr, Slots>>,
}

/// A copy of a set is about to be edited, so its index would not last.
impl Clone for SetIndex {
    fn clone(&self) -> Self {
        SetIndex::default()
    }
}

#[derive(Default)]
struct Postings(HashMap<u64, Slots>);

/// Most terms have one slot.
type Slots = SmallVec<[Slot; 2]>;

fn note(list: &mut Slots, slot: Slot) {
    if list.last() != Some(&slot) {
        list.push(slot);
    }
}

impl Postings {
    fn add(&mut self, term: IndexTerm, slot: Slot) {
        note(self.0.entry(FixedState::default().hash_one(term)).or_default(), slot);
    }

    fn get(&self, term: IndexTerm) -> &[Slot] {
        self.0.get(&FixedState::default().hash_one(term)).map_or(&[], Slots::as_slice)
    }

    fn add_ids(&mut self, slot: Slot, resource: &Resource) {
        let (id, original) = (resource.id(), resource.original());
        let (mut last_name, mut last_namespace) = (None, None);
        // A selector may match the name of one id and the namespace of another.
        let mixed =
            [(original.name, id.effective_namespace()), (&id.name, original.namespace), (&id.name, &id.namespace)];
        for (name, namespace) in resource.identities().map(|identity| (identity.name, identity.namespace)).chain(mixed)
        {
            if last_name.replace(name) != Some(name) {
                self.add(IndexTerm::Name(name), slot);
            }
            if last_namespace.replace(namespace) != Some(namespace) {
                self.add(IndexTerm::Namespace(namespace), slot);
            }
            self.add(IndexTerm::NameIn(name, namespace), slot);
        }
        resource.identities().for_each(|identity| self.add(IndexTerm::Kind(identity.kind), slot));
    }

    fn add_pairs(&mut self, slot: Slot, resource: &Resource) {
        for field in [LABELS, ANNOTATIONS] {
            for entry in resource.node.at(&["metadata", field]).map_or(&[][..], Node::entries) {
                self.add(IndexTerm::Pair(field, &entry.key.text, None), slot);
                self.add(IndexTerm::Pair(field, &entry.key.text, Some(entry.value.text())), slot);
            }
        }
    }
}

fn add_names(names: &mut BTreeMap<SmolStr, Slots>, slot: Slot, resource: &Resource) {
    resource.identities().for_each(|identity| note(names.entry(identity.name.into()).or_default(), slot));
}

fn build<T: Default>(slots: &[Option<Resource>], add: impl Fn(&mut T, Slot, &Resource)) -> T {
    let mut built = T::default();
    slots
        .iter()
        .enumerate()
        .for_each(|(slot, resource)| resource.iter().for_each(|resource| add(&mut built, slot, resource)));
    built
}

impl SetIndex {
    pub(super) fn forget(&mut self) {
        *self = SetIndex::default();
    }

    pub(super) fn add(&mut self, slot: Slot, resource: &Resource) {
        self.ids.iter_mut().for_each(|ids| ids.add_ids(slot, resource));
        self.pairs.iter_mut().for_each(|pairs| pairs.add_pairs(slot, resource));
        self.names.iter_mut().for_each(|names| add_names(names, slot, resource));
    }

    /// Slots in order, among them every one that fits the query. `None` means that all have to be tried.
    pub(super) fn candidates(&mut self, slots: &[Option<Resource>], query: &IndexQuery) -> Option<Vec<Slot>> {
        self.scans += 1;
        if self.scans <= SCANS_BEFORE_INDEXING || slots.len() < SMALLEST_INDEXED_SET {
            return None;
        }
        let ids = &*self.ids.get_or_insert_with(|| build(slots, Postings::add_ids));
        let named_in = query.name.zip(query.namespace).map(|(name, namespace)| IndexTerm::NameIn(name, namespace));
        let terms = [
            named_in,
            query.name.map(IndexTerm::Name),
            query.namespace.map(IndexTerm::Namespace),
            query.kind.map(IndexTerm::Kind),
        ];
        let mut lists: Vec<&[Slot]> = terms.into_iter().flatten().map(|term| ids.get(term)).collect();
        let shortest = |lists: &[&[Slot]]| lists.iter().map(|list| list.len()).min().unwrap_or(slots.len());

        let selectors = [(LABELS, query.labels), (ANNOTATIONS, query.annotations)];
        let required = selectors.into_iter().flat_map(|(field, selector)| {
            let pairs = selector.into_iter().flat_map(LabelSelector::required);
            pairs
                .filter(|(key, _)| !key.starts_with(INTERNAL_PREFIX))
                .map(move |(key, value)| IndexTerm::Pair(field, key, value))
        });
        let mut required = required.peekable();
        if shortest(&lists) > SHORT && required.peek().is_some() {
            let pairs = &*self.pairs.get_or_insert_with(|| build(slots, Postings::add_pairs));
            lists.extend(required.map(|term| pairs.get(term)));
        }

        let prefixed: Vec<Slot>;
        if shortest(&lists) > SHORT && query.name.is_none() && !query.name_prefix.is_empty() {
            let names = self.names.get_or_insert_with(|| build(slots, add_names));
            let range = names
                .range(SmolStr::new(query.name_prefix)..)
                .take_while(|(name, _)| name.starts_with(query.name_prefix));
            // Cut short only once it has lost to another list.
            prefixed = range
                .flat_map(|(_, list)| list)
                .copied()
                .take(if lists.is_empty() { usize::MAX } else { shortest(&lists) + 1 })
                .collect();
            lists.push(&prefixed);
        }

        let mut candidates = lists.into_iter().min_by_key(|list| list.len())?.to_vec();
        candidates.sort_unstable();
        candidates.dedup();
        Some(candidates)
    }

    /// What to compare after an edit, to see whether the resource has to be indexed again.
    pub(super) fn snapshot(&self, resource: &Resource) -> IndexedFields {
        IndexedFields(
            self.pairs
                .as_ref()
                .map(|_| [LABELS, ANNOTATIONS].map(|field| resource.node.at(&["metadata", field]).cloned())),
        )
    }
}

pub(super) struct IndexedFields(Option<[Option<Node>; 2]>);

impl IndexedFields {
    pub(super) fn is_outdated(&self, resource: &Resource) -> bool {
        self.0.iter().flatten().zip([LABELS, ANNOTATIONS]).any(|(before, field)| {
            match (before, resource.node.at(&["metadata", field])) {
                (Some(before), Some(now)) => !before.is_identical(now),
                (None, Some(now)) => !now.entries().is_empty(),
                (_, None) => false,
            }
        })
    }
}
