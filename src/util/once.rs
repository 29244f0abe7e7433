//! Computing each value once, however many threads ask for it.

use std::hash::Hash;
use std::sync::{Arc, Mutex, OnceLock};

use foldhash::HashMap;

use crate::util::lock;

pub(crate) struct OnceMap<K, V>(Mutex<HashMap<K, Arc<OnceLock<V>>>>);

impl<K, V> Default for OnceMap<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Hash + Eq, V: Clone> OnceMap<K, V> {
    /// Later callers wait for the first, so `compute` must not call rayon: it could steal one of them.
    pub(crate) fn get_or_compute(&self, key: K, compute: impl FnOnce() -> V) -> V {
        let cell = Arc::clone(lock(&self.0).entry(key).or_default());
        cell.get_or_init(compute).clone()
    }

    /// Forgets the values that do not pass the test, so that they are computed again.
    pub(crate) fn retain(&self, keeps: impl Fn(&V) -> bool) {
        lock(&self.0).retain(|_, cell| cell.get().is_none_or(&keeps));
    }
}

/// The same for work that uses rayon. No caller waits, so two may compute one value, and both get the first.
pub(crate) struct SharedMap<K, V>(Mutex<HashMap<K, V>>);

impl<K, V> Default for SharedMap<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Hash + Eq, V: Clone> SharedMap<K, V> {
    pub(crate) fn get_or_compute(&self, key: K, compute: impl FnOnce() -> V) -> V {
        if let Some(known) = lock(&self.0).get(&key) {
            return known.clone();
        }
        let value = compute();
        lock(&self.0).entry(key).or_insert(value).clone()
    }
}
