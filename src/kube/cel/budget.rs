//! A bound on the work of expressions. Whatever builds or goes through a value pays for it first.

use super::values::{CelResult, Stop};
use crate::util::limits;

pub(crate) const TOO_COSTLY: &str = "it takes too many steps";

/// What is left for the rules of one object.
pub(crate) struct StepBudget {
    left: usize,
    /// The regular expressions whose compilation has been paid for.
    patterns: Vec<String>,
}

impl Default for StepBudget {
    fn default() -> Self {
        StepBudget { left: limits::CEL_STEPS, patterns: Vec::new() }
    }
}

impl StepBudget {
    /// Takes out the share of one expression.
    pub(super) fn lend(&mut self, most: usize) -> StepBudget {
        let share = self.left.min(most);
        self.left -= share;
        StepBudget { left: share, patterns: Vec::new() }
    }

    pub(super) fn take_back(&mut self, rest: &StepBudget) {
        self.left += rest.left;
    }

    pub(super) fn is_spent(&self) -> bool {
        self.left == 0
    }

    #[inline]
    pub(super) fn charge(&mut self, steps: usize) -> CelResult<'static, ()> {
        self.left = self.left.saturating_sub(steps);
        if self.is_spent() { Err(Stop::Unknown(TOO_COSTLY)) } else { Ok(()) }
    }

    /// For a pattern that is no literal of the expression. Counted repeats and Unicode classes can make it huge.
    pub(super) fn charge_for_compiling(&mut self, pattern: &str) -> CelResult<'static, ()> {
        self.charge(self.patterns.len())?;
        if self.patterns.iter().any(|paid| paid == pattern) {
            return Ok(());
        }
        let may_be_huge = ["{", r"\p", r"\P"].iter().any(|mark| pattern.contains(mark));
        self.charge(pattern.len() + if may_be_huge { 25_000 } else { 1_000 })?;
        self.patterns.push(pattern.to_owned());
        Ok(())
    }

    /// The server's price for text.
    #[inline]
    pub(super) fn charge_bytes(&mut self, bytes: usize) -> CelResult<'static, ()> {
        self.charge(1 + bytes / 10)
    }
}
