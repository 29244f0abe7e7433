//! The renderer: what `kustomize build` does.

pub(crate) mod context;
pub(crate) mod editor;
pub(crate) mod engine;
pub(crate) mod fieldspec;
pub(crate) mod file;
pub(crate) mod inputs;
pub(crate) mod load;
pub(crate) mod origin;
pub(crate) mod patch;
pub(crate) mod resource;
pub(crate) mod schema;
pub(crate) mod set;
pub(crate) mod slip;
mod snapshot;
pub(crate) mod steps;

pub(crate) use snapshot::{Services, Snapshot};
