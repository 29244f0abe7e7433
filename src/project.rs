//! The repository: its targets, their inputs, and which of them a change reaches.

pub(crate) mod discover;
pub(crate) mod inputs;
pub(crate) mod reach;
pub(crate) mod strays;
