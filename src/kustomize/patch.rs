//! The two patch algorithms, each on one resource.

pub(crate) mod json;
pub(crate) mod merge;
