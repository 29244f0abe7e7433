//! A mapping: entries in written order, with a hash index once there are many.

use std::hash::BuildHasher;
use std::sync::atomic::{AtomicBool, Ordering};

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use smol_str::SmolStr;

use super::Node;
use crate::diagnostic::source::Span;

/// Up to here, scanning the keys is faster than hashing one.
const SCAN_LIMIT: usize = 32;

#[derive(Clone, Debug)]
pub(crate) struct Key {
    pub(crate) text: SmolStr,
    pub(crate) span: Span,
    /// Certainly a string. kustomize fails on an unquoted key that looks like a number.
    pub(crate) quoted: bool,
    /// A comment that starts like JSON stands beside or above it, and may be a schema.
    pub(crate) commented: bool,
    sketch: u16,
}

/// A key's length and ends. Comparing these first halves the cost of look-ups, which were 12% of the fleet's work.
#[inline]
fn sketch(text: &str) -> u16 {
    let bytes = text.as_bytes();
    let ends = bytes.first().zip(bytes.last()).map_or(0, |(first, last)| first.wrapping_add(last.rotate_left(3)));
    u16::from_le_bytes([bytes.len() as u8, ends])
}

impl Key {
    /// A key as kustomize writes its own: without quotes.
    #[inline]
    pub(crate) fn new(text: impl Into<SmolStr>, span: Span) -> Self {
        let text = text.into();
        Key { sketch: sketch(&text), text, span, quoted: false, commented: false }
    }

    pub(crate) fn rename(&mut self, text: &str) {
        (self.text, self.sketch) = (text.into(), sketch(text));
    }

    #[inline(always)]
    pub(crate) fn is(&self, text: &str) -> bool {
        debug_assert_eq!(self.sketch, sketch(&self.text), "a key's text changes only through `rename`");
        self.sketch == sketch(text) && self.text.as_str() == text
    }

    pub(crate) fn quoted(text: impl Into<SmolStr>, span: Span) -> Self {
        Key { quoted: true, ..Key::new(text, span) }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub(crate) key: Key,
    pub(crate) value: Node,
}

/// Keys may repeat, since kustomize refuses that only in what it prints. Look-ups find the first.
#[derive(Debug, Default)]
pub(crate) struct Map {
    entries: Vec<Entry>,
    /// Present from the time that there are more than [`SCAN_LIMIT`] entries.
    index: Option<Box<KeyIndex>>,
    /// A trip through JSON would change nothing in here.
    survives_json: AtomicBool,
}

#[derive(Clone, Debug, Default)]
struct KeyIndex {
    slots: HashTable<KeySlot>,
    hasher: RandomState,
}

/// With its hash at hand, a table grows without reading each key again, which misses the cache in a large map.
#[derive(Clone, Copy, Debug)]
struct KeySlot {
    hash: u32,
    position: u32,
}

/// The table takes its bits from both ends of a hash.
fn widened(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl KeyIndex {
    #[inline(never)]
    fn of(entries: &Vec<Entry>) -> Box<KeyIndex> {
        let mut index = KeyIndex { slots: HashTable::with_capacity(entries.capacity()), ..KeyIndex::default() };
        (0..entries.len()).for_each(|position| index.add(entries, position));
        Box::new(index)
    }

    fn hash(&self, key: &str) -> u32 {
        self.hasher.hash_one(key) as u32
    }

    #[inline(never)]
    fn find(&self, entries: &[Entry], key: &str) -> Option<usize> {
        let hash = self.hash(key);
        let found =
            self.slots.find(widened(hash), |slot| slot.hash == hash && entries[slot.position as usize].key.is(key));
        found.map(|slot| slot.position as usize)
    }

    fn add(&mut self, entries: &[Entry], position: usize) {
        let key = &entries[position].key.text;
        let hash = self.hash(key);
        let is_same = |slot: &KeySlot| slot.hash == hash && entries[slot.position as usize].key.is(key);
        let entry = self.slots.entry(widened(hash), is_same, |slot| widened(slot.hash));
        entry.or_insert(KeySlot { hash, position: position as u32 });
    }

    fn forget(&mut self, entries: &[Entry], position: usize) {
        let hash = widened(self.hash(&entries[position].key.text));
        if let Ok(entry) = self.slots.find_entry(hash, |slot| slot.position as usize == position) {
            entry.remove();
        }
    }
}

impl Clone for Map {
    fn clone(&self) -> Self {
        // A map is cloned to be written, and the usual write adds one entry.
        let mut entries = Vec::with_capacity(self.entries.len() + 1);
        entries.extend_from_slice(&self.entries);
        Map { entries, index: self.index.clone(), ..Map::default() }
    }
}

impl From<Vec<Entry>> for Map {
    fn from(entries: Vec<Entry>) -> Self {
        let index = (entries.len() > SCAN_LIMIT).then(|| KeyIndex::of(&entries));
        Map { entries, index, ..Map::default() }
    }
}

impl FromIterator<(Key, Node)> for Map {
    fn from_iter<I: IntoIterator<Item = (Key, Node)>>(pairs: I) -> Self {
        Map::from(pairs.into_iter().map(|(key, value)| Entry { key, value }).collect::<Vec<_>>())
    }
}

impl Map {
    pub(crate) fn with_capacity(entries: usize) -> Self {
        Map::from(Vec::with_capacity(entries))
    }

    pub(crate) fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// The position of the first entry with the key of this one.
    #[inline]
    pub(crate) fn first_like(&self, position: usize) -> usize {
        let key = &self.entries[position].key.text;
        // An index of distinct keys answers without a look-up, which takes 0.2 µs in a map of 200,000.
        let is_distinct = self.index.as_ref().is_some_and(|index| index.slots.len() == self.len());
        if is_distinct { position } else { self.position(key).unwrap_or(position) }
    }

    /// The entries that look-ups find: the first of each key.
    pub(crate) fn firsts(&self) -> impl Iterator<Item = &Entry> {
        (0..self.len()).filter(|&position| self.first_like(position) == position).map(|first| &self.entries[first])
    }

    pub(crate) fn len(&self) -> usize {
        self.entries.len()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub(crate) fn keys(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().map(|entry| entry.key.text.as_str())
    }

    /// Inlined, it works out a constant key's sketch when compiled, which saves 5% of the fleet's instructions.
    #[inline(always)]
    pub(crate) fn position(&self, key: &str) -> Option<usize> {
        if self.len() > SCAN_LIMIT
            && let Some(index) = &self.index
        {
            return index.find(&self.entries, key);
        }
        // `Iterator::position` would stay a call of its own.
        for (position, entry) in self.entries.iter().enumerate() {
            if entry.key.is(key) {
                return Some(position);
            }
        }
        None
    }

    #[inline(always)]
    pub(crate) fn entry(&self, key: &str) -> Option<&Entry> {
        self.position(key).map(|position| &self.entries[position])
    }

    #[inline(always)]
    pub(crate) fn get(&self, key: &str) -> Option<&Node> {
        self.entry(key).map(|entry| &entry.value)
    }

    pub(crate) fn get_mut(&mut self, key: &str) -> Option<&mut Node> {
        self.position(key).map(|position| self.value_mut(position))
    }

    pub(crate) fn value_mut(&mut self, position: usize) -> &mut Node {
        &mut self.entries[position].value
    }

    /// Appends an entry without looking for its key.
    pub(crate) fn push(&mut self, key: Key, value: Node) {
        self.entries.push(Entry { key, value });
        match &mut self.index {
            Some(index) => index.add(&self.entries, self.entries.len() - 1),
            None if self.entries.len() > SCAN_LIMIT => self.index = Some(KeyIndex::of(&self.entries)),
            None => {}
        }
    }

    /// Replaces the key's value, or appends the entry.
    pub(crate) fn insert(&mut self, key: Key, value: Node) {
        match self.get_mut(&key.text) {
            Some(old) => *old = value,
            None => self.push(key, value),
        }
    }

    pub(crate) fn get_or_insert_with(
        &mut self,
        key: impl FnOnce() -> Key,
        text: &str,
        value: impl FnOnce() -> Node,
    ) -> &mut Node {
        let position = self.position(text).unwrap_or_else(|| {
            self.push(key(), value());
            self.entries.len() - 1
        });
        self.value_mut(position)
    }

    /// A large map fills the gap with its last entry, so that many removals stay linear. Output is sorted anyway.
    pub(crate) fn remove(&mut self, key: &str) -> Option<Node> {
        let position = self.position(key)?;
        let Some(index) = &mut self.index else {
            return Some(self.entries.remove(position).value);
        };
        index.forget(&self.entries, position);
        index.forget(&self.entries, self.entries.len() - 1);
        let removed = self.entries.swap_remove(position);
        if position < self.entries.len() {
            index.add(&self.entries, position);
        }
        Some(removed.value)
    }

    pub(crate) fn retain(&mut self, keep: impl FnMut(&mut Entry) -> bool) {
        self.entries.retain_mut(keep);
        *self = Map::from(std::mem::take(&mut self.entries));
    }

    pub(in crate::yaml) fn survives_json(&self) -> bool {
        self.survives_json.load(Ordering::Relaxed)
    }

    pub(in crate::yaml) fn mark_survives_json(&self) {
        self.survives_json.store(true, Ordering::Relaxed);
    }

    /// Every write passes through here.
    pub(in crate::yaml) fn forget_marks(&mut self) -> &mut Self {
        *self.survives_json.get_mut() = false;
        self
    }
}
