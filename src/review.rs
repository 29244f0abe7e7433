//! Answers about a change: which roots it reaches, what it does to them, and who set a field.

pub(crate) mod blame;
pub(crate) mod compare;
pub(crate) mod mirror;
pub(crate) mod secrets;
