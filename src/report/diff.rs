//! The formats of `diff`.

pub(crate) mod html;
pub(crate) mod json;
pub(crate) mod markdown;
pub(crate) mod noise;
mod sections;
mod summary;
pub(crate) mod text;
