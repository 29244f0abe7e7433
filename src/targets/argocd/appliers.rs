//! How Argo CD's controllers apply their apps.

mod application;
mod exclusions;
mod hooks;
mod ignored_fields;
mod set;

pub(super) use application::ApplicationController;
pub(super) use exclusions::findings as excluded_objects;
pub(super) use set::SetController;
