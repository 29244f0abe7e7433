//! Lists, and maps that every holder sees change.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use foldhash::HashMap;
use smol_str::SmolStr;

use super::{Data, Type, Value, go};
use crate::template::{Budget, Result};

pub(crate) struct List {
    pub(crate) ty: &'static Type,
    /// Go's nil slice, which is `null` in JSON.
    pub(crate) is_nil: bool,
    written: Vec<Value>,
    /// Sorting is the one change that a list can undergo.
    sorted: OnceCell<Vec<Value>>,
}

impl List {
    pub(crate) fn typed(ty: &'static Type, items: Vec<Value>) -> Self {
        Self { ty, is_nil: false, written: items, sorted: OnceCell::new() }
    }

    pub(crate) fn nil_if_empty(ty: &'static Type, items: Vec<Value>) -> Self {
        Self { ty, is_nil: items.is_empty(), written: items, sorted: OnceCell::new() }
    }

    #[inline]
    pub(crate) fn items(&self) -> &[Value] {
        self.sorted.get().unwrap_or(&self.written)
    }

    pub(crate) fn reorder(&self, sorted: Vec<Value>) {
        let _ = self.sorted.set(sorted);
    }
}

pub(crate) struct Map {
    pub(crate) ty: &'static Type,
    /// Go's nil map, which is `null` in JSON and takes no entry.
    pub(crate) is_nil: bool,
    /// Two maps share these when one is the other under another type.
    entries: Rc<RefCell<HashMap<SmolStr, Value>>>,
}

impl Default for Map {
    fn default() -> Self {
        Self::typed(&go::MAP, [])
    }
}

impl<K: Into<SmolStr>> FromIterator<(K, Value)> for Map {
    fn from_iter<T: IntoIterator<Item = (K, Value)>>(entries: T) -> Self {
        Self::typed(&go::MAP, entries.into_iter().map(|(key, value)| (key.into(), value)))
    }
}

impl Map {
    pub(crate) fn typed(ty: &'static Type, entries: impl IntoIterator<Item = (SmolStr, Value)>) -> Self {
        Self { ty, is_nil: false, entries: Rc::new(RefCell::new(entries.into_iter().collect())) }
    }

    pub(crate) fn with_room(entries: usize) -> Self {
        let entries = HashMap::with_capacity_and_hasher(entries, Default::default());
        Self { ty: &go::MAP, is_nil: false, entries: Rc::new(RefCell::new(entries)) }
    }

    pub(crate) fn nil(ty: &'static Type) -> Self {
        Self { ty, is_nil: true, entries: Rc::default() }
    }

    /// The same map under another type.
    pub(crate) fn viewed_as(&self, ty: &'static Type) -> Self {
        Self { ty, is_nil: self.is_nil, entries: self.entries.clone() }
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.entries.borrow().len()
    }

    #[inline]
    pub(crate) fn get(&self, key: &str) -> Option<Value> {
        self.entries.borrow().get(key).cloned()
    }

    pub(crate) fn has(&self, key: &str) -> bool {
        self.entries.borrow().contains_key(key)
    }

    pub(crate) fn insert(&self, key: impl Into<SmolStr>, value: impl Into<Value>) {
        let _replaced = self.entries.borrow_mut().insert(key.into(), value.into());
    }

    pub(crate) fn remove(&self, key: &str) {
        let _removed = self.entries.borrow_mut().remove(key);
    }

    pub(crate) fn clear(&self) {
        self.entries.take();
    }

    /// The entries as they are now, by key.
    pub(crate) fn entries(&self) -> Vec<(SmolStr, Value)> {
        let mut entries = self.unordered_entries();
        entries.sort_unstable_by(|(a, _), (b, _)| a.as_str().cmp(b));
        entries
    }

    /// For work whose result does not depend on the order.
    pub(crate) fn unordered_entries(&self) -> Vec<(SmolStr, Value)> {
        self.entries.borrow().iter().map(|(key, value)| (key.clone(), value.clone())).collect()
    }

    /// A new plain map with the same entries.
    pub(crate) fn shallow_copy(&self) -> Self {
        Self { ty: &go::MAP, is_nil: false, entries: Rc::new((*self.entries).clone()) }
    }

    pub(crate) fn deep_copy(&self, budget: &Budget) -> Result<Self> {
        budget.items(2 * self.len() + 4)?;
        let mut entries = self.entries.borrow().clone();
        for value in entries.values_mut() {
            if matches!(value.data, Data::Map(_) | Data::List(_) | Data::Version(_)) {
                *value = value.deep_copy(budget)?;
            }
        }
        Ok(Self { ty: self.ty, is_nil: self.is_nil, entries: Rc::new(RefCell::new(entries)) })
    }
}

impl Drop for List {
    fn drop(&mut self) {
        release(std::mem::take(&mut self.written));
    }
}

impl Drop for Map {
    fn drop(&mut self) {
        if let Some(entries) = Rc::get_mut(&mut self.entries) {
            release(entries.get_mut().drain().map(|(_, value)| value));
        }
    }
}

/// Drops values without unbounded recursion: a loop can nest lists deeper than any stack.
fn release(values: impl IntoIterator<Item = Value>) {
    const DEEPEST: usize = 64;
    thread_local! {
        static DEPTH: Cell<usize> = const { Cell::new(0) };
        static PUT_OFF: RefCell<Vec<Value>> = const { RefCell::new(Vec::new()) };
    }
    let depth = DEPTH.get();
    if depth == DEEPEST {
        return PUT_OFF.with_borrow_mut(|put_off| put_off.extend(values));
    }
    DEPTH.set(depth + 1);
    values.into_iter().for_each(drop);
    while depth == 0 && PUT_OFF.with_borrow_mut(Vec::pop).is_some() {}
    DEPTH.set(depth);
}

impl Value {
    /// The items of a list, or the bytes of a `[]byte`.
    pub(crate) fn as_items(&self) -> Option<Cow<'_, [Value]>> {
        match &self.data {
            Data::Bytes(bytes) => Some(bytes.iter().map(|&byte| byte.into()).collect()),
            _ => self.as_list().map(Cow::Borrowed),
        }
    }
}
