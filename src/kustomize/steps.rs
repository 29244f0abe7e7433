//! What each field of a kustomization does.

pub(crate) mod charts;
pub(crate) mod finish;
pub(crate) mod generate;
pub(crate) mod plugin;
pub(crate) mod transform;
