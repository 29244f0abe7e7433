//! Helpers that know nothing of manifests.

pub(crate) mod glob;
pub(crate) mod limits;
pub(crate) mod once;
pub(crate) mod parallel;
pub(crate) mod paths;
pub(crate) mod pattern;
pub(crate) mod url;
pub(crate) mod version;

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Locks a mutex whose data stays sound if a holder panics.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// `1 root`, `2 roots`.
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
