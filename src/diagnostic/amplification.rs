//! The count of what a run makes beyond the size of its input.
//!
//! Each file, value and chart has a limit of its own. This one stops many that each stay just under theirs.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::{Diagnostic, Result};
use crate::util::limits;

#[derive(Clone, Debug, Default)]
pub(crate) struct Amplification(Arc<AtomicUsize>);

impl Amplification {
    pub(super) fn reset(&self) {
        self.0.store(0, Ordering::Relaxed);
    }

    /// Counts what exceeds `usual`. `what` is plural.
    pub(crate) fn count(&self, bytes: usize, usual: usize, what: &str) -> Result<()> {
        let excess = bytes.saturating_sub(usual);
        if excess == 0 || self.0.fetch_add(excess, Ordering::Relaxed) + excess <= limits::AMPLIFICATION_BYTES {
            return Ok(());
        }
        let most = limits::AMPLIFICATION_BYTES >> 20;
        let error =
            Diagnostic::error(format_args!("{what} take this run past the limit of {most} MiB of expanded input"));
        Err(error
            .note("the limit counts all files, charts and roots together")
            .hint("repeat less, or build fewer roots at a time"))
    }
}
