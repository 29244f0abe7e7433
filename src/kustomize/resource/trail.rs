//! Each state that a resource has been in, for `krender explain`. Only the resource in question keeps them all.

use std::sync::Arc;

use super::Resource;
use crate::diagnostic::source::Span;
use crate::yaml::{Key, Node};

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
    /// What Flux or Argo CD does after a build, by the name of its field.
    Controller(&'static str),
    Output,
}

impl Trail {
    /// Oldest first.
    pub(crate) fn versions(&self) -> &[Version] {
        self.0.as_deref().map_or(&[], Vec::as_slice)
    }

    /// Whether the versions are whole. Steps add to a name far more often than they replace it.
    pub(crate) fn is_whole(&self, traced: &str) -> bool {
        may_become(self.first_name(), traced)
    }

    pub(crate) fn first_name(&self) -> &str {
        self.versions().first().map_or("", |first| first.node.text_at(&NAME))
    }
}

const NAME: [&str; 2] = ["metadata", "name"];
/// Traces all resources.
pub(crate) const EVERY_NAME: &str = "*";

fn may_become(name: &str, traced: &str) -> bool {
    traced == EVERY_NAME || traced.contains(name)
}

impl Resource {
    /// Adds the present state to the trail, unless the step left the resource alone.
    ///
    /// Of a resource that is unlikely to get the `traced` name, only the names are kept: references to it follow them.
    pub(crate) fn record(&mut self, traced: &str, step: &Step, entry: Span) {
        let last = self.trail.versions().last().map(|last| &last.node);
        let node = if last.map_or_else(|| may_become(&self.id.name, traced), |_| self.trail.is_whole(traced)) {
            Some(self.node.clone()).filter(|node| !last.is_some_and(|last| last.is_identical(node)))
        } else {
            let name = self.node.at(&NAME).filter(|name| last.is_none_or(|last| last.text_at(&NAME) != name.text()));
            let wrap =
                |value, key: &&str| Node::map([(Key::new(*key, Span::NONE), value)].into_iter().collect(), self.span());
            name.map(|name| NAME.iter().rev().fold(name.clone(), wrap))
        };
        if let Some(node) = node {
            Arc::make_mut(self.trail.0.get_or_insert_default()).push(Version { node, step: step.clone(), entry });
        }
    }
}
