//! What templates may still spend. Time and memory are both counted in steps.

use std::cell::Cell;

use super::{Error, Result};
use crate::util::limits;

const BYTES_PER_STEP: usize = 8;
const STEPS_PER_ITEM: usize = 4;

pub(crate) struct Budget {
    steps: Cell<usize>,
    depth: Cell<usize>,
}

impl Default for Budget {
    fn default() -> Self {
        Self { steps: Cell::new(limits::TEMPLATE_STEPS), depth: Cell::new(0) }
    }
}

impl Budget {
    #[inline]
    pub(crate) fn spend(&self, steps: usize) -> Result<()> {
        self.steps.set(self.steps.get().checked_sub(steps).ok_or_else(too_many_steps)?);
        Ok(())
    }

    /// Pays for making a text.
    #[inline]
    pub(crate) fn text(&self, bytes: usize) -> Result<()> {
        check_length(bytes)?;
        self.spend(bytes / BYTES_PER_STEP)
    }

    /// Pays for making a list or a map.
    #[inline]
    pub(crate) fn items(&self, count: usize) -> Result<()> {
        self.spend(count.saturating_mul(STEPS_PER_ITEM))
    }

    /// Runs one level of a recursion. A map can hold itself, so every walk over a value goes through here.
    #[inline]
    pub(crate) fn nested<T>(&self, job: impl FnOnce() -> Result<T>) -> Result<T> {
        let depth = self.depth.get();
        if depth >= limits::TEMPLATE_DEPTH {
            return Err(too_deep());
        }
        self.spend(1)?;
        self.depth.set(depth + 1);
        let result = job();
        self.depth.set(depth);
        result
    }
}

/// Refuses a text before it is made, or while it grows.
#[inline]
pub(crate) fn check_length(bytes: usize) -> Result<()> {
    if bytes > limits::TEMPLATE_TEXT_BYTES { Err(too_long()) } else { Ok(()) }
}

#[cold]
fn too_long() -> Error {
    Error::failed(format_args!("this text grows past the limit of {} MiB", limits::TEMPLATE_TEXT_BYTES >> 20))
}

#[cold]
fn too_many_steps() -> Error {
    let millions = limits::TEMPLATE_STEPS / 1_000_000;
    Error::failed(format_args!("the templates take more than the limit of {millions} million steps"))
}

#[cold]
pub(super) fn too_deep() -> Error {
    let message = format!("templates or values are nested deeper than the limit of {} levels", limits::TEMPLATE_DEPTH);
    Error::failed(message)
        .map(|error| error.hint("look for a template that includes itself, or a map that holds itself"))
}
