//! Each state that a resource has been in, for `krender explain`. Trees share their parts, so a state costs little.

use std::sync::Arc;

use super::Resource;
use crate::diagnostic::source::Span;
use crate::yaml::Node;

/// Empty unless the options ask for a trace.
#[derive(Clone, Debug, Default)]
pub(crate) struct Trail(Option<Arc<Vec<Version>>>);

/// A resource as one step left it.
#[derive(Clone, Debug)]
pub(crate) struct Version {
    pub(crate) node: Node,
    pub(crate) step: Step,
    /// The entry that asked for the step, if any did.
    pub(crate) entry: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Step {
    Read,
    Generator,
    /// With its kind, such as `PatchTransformer`.
    Transformer(smol_str::SmolStr),
    Hash,
    Reference,
    Var,
    Output,
}

impl Trail {
    /// Oldest first.
    pub(crate) fn versions(&self) -> &[Version] {
        self.0.as_deref().map_or(&[], Vec::as_slice)
    }
}

impl Resource {
    /// Adds the present state to the trail, unless the step left the resource alone.
    pub(crate) fn record(&mut self, step: &Step, entry: Span) {
        if !self.trail.versions().last().is_some_and(|last| last.node.is_identical(&self.node)) {
            let version = Version { node: self.node.clone(), step: step.clone(), entry };
            Arc::make_mut(self.trail.0.get_or_insert_default()).push(version);
        }
    }
}
