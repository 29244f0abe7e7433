//! A mapping: entries in written order, with a hash index once there are many.

use std::hash::BuildHasher;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use smol_str::SmolStr;

use super::Node;
use crate::source::Span;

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
    index: OnceLock<Box<Index>>,
    /// A trip through JSON would change nothing in here.
    survives_json: AtomicBool,
}

#[derive(Debug, Default)]
struct Index {
    positions: HashTable<u32>,
    hasher: RandomState,
}

impl Index {
    fn find(&self, entries: &[Entry], key: &str) -> Option<usize> {
        let found =
            self.positions.find(self.hasher.hash_one(key), |&position| entries[position as usize].key.text == key);
        found.map(|&position| position as usize)
    }

    fn add(&mut self, entries: &[Entry], position: usize) {
        let Index { positions, hasher } = self;
        let key = |position: u32| entries[position as usize].key.text.as_str();
        let text = key(position as u32);
        positions
            .entry(hasher.hash_one(text), |&other| key(other) == text, |&other| hasher.hash_one(key(other)))
            .or_insert(position as u32);
    }

    fn forget(&mut self, entries: &[Entry], position: usize) {
        let hash = self.hasher.hash_one(entries[position].key.text.as_str());
        if let Ok(entry) = self.positions.find_entry(hash, |&other| other as usize == position) {
            entry.remove();
        }
    }
}

impl Clone for Map {
    fn clone(&self) -> Self {
        // A map is cloned to be written, and the usual write adds one entry.
        let mut entries = Vec::with_capacity(self.entries.len() + 1);
        entries.extend_from_slice(&self.entries);
        Map::from(entries)
    }
}

impl From<Vec<Entry>> for Map {
    fn from(entries: Vec<Entry>) -> Self {
        Map { entries, ..Map::default() }
    }
}

impl FromIterator<(Key, Node)> for Map {
    fn from_iter<I: IntoIterator<Item = (Key, Node)>>(pairs: I) -> Self {
        Map::from(pairs.into_iter().map(|(key, value)| Entry { key, value }).collect::<Vec<_>>())
    }
}

impl Map {
    pub(crate) fn entries(&self) -> &[Entry] {
        &self.entries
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

    #[inline]
    pub(crate) fn position(&self, key: &str) -> Option<usize> {
        if self.entries.len() > SCAN_LIMIT {
            return self.indexed_position(key);
        }
        let wanted = sketch(key);
        self.entries.iter().position(|entry| entry.key.sketch == wanted && entry.key.text.as_str() == key)
    }

    fn indexed_position(&self, key: &str) -> Option<usize> {
        let index = self.index.get_or_init(|| {
            let mut index = Index { positions: HashTable::with_capacity(self.entries.len()), ..Index::default() };
            (0..self.entries.len()).for_each(|position| index.add(&self.entries, position));
            Box::new(index)
        });
        index.find(&self.entries, key)
    }

    #[inline]
    pub(crate) fn entry(&self, key: &str) -> Option<&Entry> {
        self.position(key).map(|position| &self.entries[position])
    }

    #[inline]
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
        if let Some(index) = self.index.get_mut() {
            index.add(&self.entries, self.entries.len() - 1);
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
        let Some(index) = self.index.get_mut() else {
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
        self.index.take();
    }

    pub(super) fn survives_json(&self) -> bool {
        self.survives_json.load(Ordering::Relaxed)
    }

    pub(super) fn mark_survives_json(&self) {
        self.survives_json.store(true, Ordering::Relaxed);
    }

    /// Every write passes through here.
    pub(super) fn forget_marks(&mut self) -> &mut Self {
        *self.survives_json.get_mut() = false;
        self
    }
}
