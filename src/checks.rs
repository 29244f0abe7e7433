//! Rules over finished objects, one family a file. They never change the output.

pub(crate) mod lifecycle;
pub(crate) mod ports;
pub(crate) mod scope;
pub(crate) mod validate;
