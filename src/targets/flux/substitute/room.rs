//! How much text variables may still make: in one object, in one app and in the whole run.

use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::diagnostic::{Diagnostic, Result};
use crate::util::limits;

/// What a node of the tree takes. Each comma in a value may start one.
const BYTES_PER_NODE: usize = 64;
/// An object may grow by this many times its own text, and a little more, before the run's limit counts it.
const ORDINARY_GROWTH: usize = 4;
const ORDINARY_BYTES: usize = 4 << 10;

pub(super) struct VariableRoom<'a> {
    of_object: Cell<usize>,
    /// What is left of the object's ordinary growth.
    ordinary: Cell<usize>,
    of_app: Cell<usize>,
    of_run: &'a AtomicUsize,
}

impl<'a> VariableRoom<'a> {
    pub(super) fn new(of_run: &'a AtomicUsize) -> Self {
        VariableRoom { of_object: Cell::new(0), ordinary: Cell::new(0), of_app: Cell::new(0), of_run }
    }

    pub(super) fn enter_object(&self, text: &str) {
        self.of_object.set(0);
        self.ordinary.set(ORDINARY_BYTES + ORDINARY_GROWTH * text.len());
    }

    pub(super) fn take_text(&self, text: &str) -> Result<()> {
        self.take(text.len() + BYTES_PER_NODE * memchr::memchr_iter(b',', text.as_bytes()).count())
    }

    pub(super) fn take(&self, bytes: usize) -> Result<()> {
        self.of_object.set(self.of_object.get().saturating_add(bytes));
        if self.of_object.get() > limits::EXPANSION_BYTES {
            return Err(too_large("this object is", limits::EXPANSION_BYTES));
        }
        self.of_app.set(self.of_app.get() + bytes);
        if self.of_app.get() > limits::OUTPUT_BYTES {
            return Err(too_large("this app is", limits::OUTPUT_BYTES));
        }
        let excess = bytes.saturating_sub(self.ordinary.get());
        self.ordinary.set(self.ordinary.get().saturating_sub(bytes));
        if excess > 0 && self.of_run.fetch_add(excess, Ordering::Relaxed) + excess > limits::VARIABLE_BYTES {
            return Err(too_large("the output of this run is", limits::VARIABLE_BYTES));
        }
        Ok(())
    }
}

fn too_large(what: &str, limit: usize) -> Diagnostic {
    Diagnostic::error(format_args!("with its variables, {what} larger than the limit of {} MiB", limit >> 20))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_app_and_a_run_each_have_a_limit_and_ordinary_growth_is_free() {
        let run = AtomicUsize::new(0);
        let fill_app = |objects: usize, bytes: usize| {
            let room = VariableRoom::new(&run);
            for _ in 0..objects {
                room.enter_object("");
                room.take(bytes).map_err(|error| error.to_string())?;
            }
            Ok::<_, String>(())
        };
        assert!(fill_app(6, 50 << 20).unwrap_err().contains("this app"));
        assert!(fill_app(4, 50 << 20).unwrap_err().contains("this run"));
        assert_eq!(fill_app(1_000, 100), Ok(()));
    }
}
