//! Finding two resources with one id, at a cost that follows what changed since the last look.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::Slot;
use crate::diagnostic::{Diagnostic, Result};
use crate::kustomize::resource::Resource;

#[derive(Clone, Default)]
pub(super) struct IdRegistry {
    /// Hashes of ids that slots have had. Entries go stale, so a hit is checked against the slot.
    table: HashTable<(u64, Slot)>,
    hasher: RandomState,
    /// Slots below this are in the table, apart from `renamed`.
    known: usize,
    renamed: Vec<Slot>,
    /// Slots that shared their id with another when they were entered.
    suspects: Vec<Slot>,
}

impl IdRegistry {
    pub(super) fn renamed(&mut self, slot: Slot, among_many: bool) {
        if among_many && self.known > 0 {
            self.table.clear();
            self.renamed.clear();
            self.suspects.clear();
            self.known = 0;
        } else if slot < self.known {
            self.renamed.push(slot);
        }
    }

    /// Enters a resource that is about to take the next slot. Returns the slot that has its id already, if any.
    pub(super) fn admit(&mut self, slots: &[Option<Resource>], resource: &Resource) -> Option<Slot> {
        self.catch_up(slots);
        self.known += 1;
        self.enter(slots, slots.len(), resource).map(|(twin, _)| twin)
    }

    pub(super) fn check(&mut self, slots: &[Option<Resource>]) -> Result<()> {
        self.catch_up(slots);
        for slot in std::mem::take(&mut self.suspects) {
            if let Some(resource) = &slots[slot]
                && let Some((_, twin)) = self.twin(slots, slot, resource, self.hasher.hash_one(resource.id().key()))
            {
                return Err(duplicate(twin, resource));
            }
        }
        Ok(())
    }

    fn catch_up(&mut self, slots: &[Option<Resource>]) {
        for slot in std::mem::take(&mut self.renamed).into_iter().chain(self.known..slots.len()) {
            if slots[slot].as_ref().is_some_and(|resource| self.enter(slots, slot, resource).is_some()) {
                self.suspects.push(slot);
            }
        }
        self.known = slots.len();
    }

    fn enter<'a>(
        &mut self,
        slots: &'a [Option<Resource>],
        slot: Slot,
        resource: &Resource,
    ) -> Option<(Slot, &'a Resource)> {
        let hash = self.hasher.hash_one(resource.id().key());
        let twin = self.twin(slots, slot, resource, hash);
        self.table.insert_unique(hash, (hash, slot), |entry| entry.0);
        twin
    }

    fn twin<'a>(
        &self,
        slots: &'a [Option<Resource>],
        slot: Slot,
        resource: &Resource,
        hash: u64,
    ) -> Option<(Slot, &'a Resource)> {
        let others = self.table.iter_hash(hash).filter(|entry| entry.0 == hash && entry.1 != slot);
        others
            .filter_map(|entry| Some((entry.1, slots.get(entry.1)?.as_ref()?)))
            .find(|(_, other)| other.id().key() == resource.id().key())
    }
}

pub(super) fn duplicate(first: &Resource, second: &Resource) -> Diagnostic {
    let error = Diagnostic::error(format_args!("{second} is defined twice")).at(second.span());
    if first.span() == second.span() {
        return error
            .label("included twice")
            .hint("include it once, or give each copy its own `namePrefix` or `namespace`");
    }
    let mut error = error.label("second definition").related(first.span(), "first definition");
    for resource in [first, second] {
        let original = resource.original();
        if original != resource.id().identity() {
            error = error
                .note(format_args!("one began as {} `{}` in `{}`", original.kind, original.name, original.namespace));
        }
    }
    error.hint("remove one, or list it under `patches` if it should change the other")
}
