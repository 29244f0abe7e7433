//! A bound on the work of rules, and a record of doubt. The interpreter has neither, and its functions carry no state.

use std::cell::Cell;

use cel::ExecutionError;
use cel::common::types::{CelBytes, CelList, CelMap, CelOptional, CelString};
use cel::common::value::Val;

use crate::util::limits;

/// What is left for the rules of one object.
pub(crate) struct StepBudget(usize);

thread_local! {
    static LEFT: Cell<usize> = const { Cell::new(0) };
    static DOUBT: Cell<Option<&'static str>> = const { Cell::new(None) };
    static HAS_UNORDERED_LIST: Cell<bool> = const { Cell::new(false) };
}

impl Default for StepBudget {
    fn default() -> Self {
        StepBudget(limits::CEL_STEPS)
    }
}

impl StepBudget {
    /// Runs one rule. The second result says why the first cannot be trusted.
    pub(super) fn spend<T>(&mut self, has_unordered_list: bool, run: impl FnOnce() -> T) -> (T, Option<&'static str>) {
        LEFT.set(self.0);
        HAS_UNORDERED_LIST.set(has_unordered_list);
        let result = run();
        self.0 = LEFT.get();
        (result, DOUBT.take())
    }
}

/// An error that `||` and `all` cannot hide.
pub(super) fn doubt(why: &'static str) -> ExecutionError {
    DOUBT.set(Some(why));
    ExecutionError::MissingArgumentOrTarget
}

pub(super) fn has_unordered_list() -> bool {
    HAS_UNORDERED_LIST.get()
}

pub(super) fn charge(steps: usize) -> Result<(), ExecutionError> {
    let left = LEFT.get().checked_sub(steps);
    LEFT.set(left.unwrap_or(0));
    left.map(drop).ok_or_else(|| doubt("the object's rules take too many steps"))
}

/// Charges for going through a value once.
pub(super) fn charge_for(value: &dyn Val) -> Result<(), ExecutionError> {
    let text = value.downcast_ref::<CelString>().map(|text| text.inner().len());
    charge(1 + text.or(value.downcast_ref::<CelBytes>().map(|bytes| bytes.inner().len())).unwrap_or(0) / 8)?;
    if let Some(list) = value.downcast_ref::<CelList>() {
        list.inner().iter().try_for_each(|item| charge_for(item.as_ref()))
    } else if let Some(map) = value.downcast_ref::<CelMap>() {
        map.inner().iter().try_for_each(|(key, item)| charge_for(key.inner()).and(charge_for(item.as_ref())))
    } else {
        value.downcast_ref::<CelOptional>().and_then(CelOptional::option).map_or(Ok(()), charge_for)
    }
}
