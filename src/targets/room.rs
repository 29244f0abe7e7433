//! Counting apps as they are generated, so that many large sets are refused before they fill the memory.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::diagnostic::{Diagnostic, Result};
use crate::util::limits;

/// The apps of one cluster. Sets that are planned side by side share it.
pub(super) struct AppRoom<'a> {
    in_round: AtomicUsize,
    /// The most that any round has had, which is what the run is charged.
    most: AtomicUsize,
    of_run: &'a AtomicUsize,
}

impl<'a> AppRoom<'a> {
    pub(super) fn new(of_run: &'a AtomicUsize) -> Self {
        AppRoom { in_round: AtomicUsize::new(0), most: AtomicUsize::new(0), of_run }
    }

    /// `kept` counts the apps that the round will not generate again.
    pub(super) fn start_round(&self, kept: usize) -> Result<()> {
        self.in_round.store(0, Ordering::Relaxed);
        self.take(kept)
    }

    pub(super) fn take(&self, apps: usize) -> Result<()> {
        let now = self.in_round.fetch_add(apps, Ordering::Relaxed) + apps;
        if now > limits::APPS {
            return Err(Diagnostic::error("this cluster has more than the limit of 50,000 apps"));
        }
        let growth = now.saturating_sub(self.most.fetch_max(now, Ordering::Relaxed));
        if self.of_run.fetch_add(growth, Ordering::Relaxed) + growth > limits::APPS_OF_RUN {
            let error = Diagnostic::error("these clusters have more than the limit of 100,000 apps together");
            return Err(error.hint("look at some of them at a time, with `--cluster`"));
        }
        Ok(())
    }
}
