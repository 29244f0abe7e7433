//! The Flux Operator's kinds, from its API reference: a ResourceSet and a FluxInstance.

mod applier;
mod inputs;
pub(super) mod instance;
mod mark;
pub(super) mod set;
mod templates;

pub(super) use applier::Operator;
pub(super) use mark::GROUP;
