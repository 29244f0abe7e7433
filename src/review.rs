//! Answers about a change: which roots it reaches, what it does to them, and who set a field.

pub(crate) mod blame;
pub(crate) mod compare;
pub(crate) mod git;
pub(crate) mod inputs;
pub(crate) mod mirror;
pub(crate) mod reach;
pub(crate) mod secrets;
pub(crate) mod strays;
