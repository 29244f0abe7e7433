//! The transformers, one file each, as plain functions over a set.

pub(crate) mod affix;
pub(crate) mod hash;
pub(crate) mod images;
pub(crate) mod json_patch;
pub(crate) mod labels;
pub(crate) mod merge_patch;
pub(crate) mod namespace;
pub(crate) mod patches;
pub(crate) mod replacement;
pub(crate) mod replicas;
pub(crate) mod value_add;
