//! A cluster's own admission rules, run offline: limit ranges, Pod Security, policies in CEL, and quotas.
//!
//! A [`Rulebook`] is read from what a destination holds. It judges each object as the server sees it, and the pods,
//! Jobs and claims that the object would make. What it cannot know, it names and does not guess.

mod amounts;
mod cel_rule;
mod coverage;
mod gatekeeper;
mod holdings;
mod kyverno;
mod limit_range;
mod made;
mod mutators;
mod namespaces;
mod native;
mod nodes;
mod pod_security;
mod quota;
mod request;
mod rulebook;
mod script;
mod seen;
mod truth;
mod violation;

pub(crate) use holdings::{Holdings, Sight};
pub(crate) use namespaces::created_by;
pub(crate) use rulebook::{Rulebook, Ruling, Submission};
