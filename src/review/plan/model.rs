//! What a plan says.

use indexmap::IndexMap;

use crate::diagnostic::Diagnostic;
use crate::diagnostic::source::Span;
use crate::kube::{Object, ObjectKey};
use crate::targets::{Doubt, Reason};
use crate::yaml::Node;

/// What destroys or fails comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Fate {
    /// It makes the apply fail.
    Refused,
    Deleted,
    /// It is deleted and made again.
    Replaced,
    /// It renders differently, or is new, but the cluster does not get that.
    NotApplied,
    /// It is no longer rendered, but stays.
    Orphaned,
    /// Another app takes it over.
    Moved,
    Created,
    Updated,
}

impl Fate {
    pub(crate) const ALL: [Fate; 8] = [
        Fate::Refused,
        Fate::Deleted,
        Fate::Replaced,
        Fate::NotApplied,
        Fate::Orphaned,
        Fate::Moved,
        Fate::Created,
        Fate::Updated,
    ];

    pub(crate) fn word(self) -> &'static str {
        match self {
            Fate::Refused => "refused",
            Fate::Deleted => "deleted",
            Fate::Replaced => "replaced",
            Fate::NotApplied => "not-applied",
            Fate::Orphaned => "orphaned",
            Fate::Moved => "moved",
            Fate::Created => "created",
            Fate::Updated => "updated",
        }
    }

    /// Whether the live object goes.
    pub(crate) fn destroys(self) -> bool {
        matches!(self, Fate::Deleted | Fate::Replaced)
    }
}

/// One object among all the clusters that an entry deploys to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Address {
    /// Empty for the cluster that runs the controller.
    pub(crate) destination: String,
    pub(crate) key: ObjectKey,
}

/// What happens to one object.
#[derive(Clone)]
pub(crate) struct Forecast {
    pub(crate) fate: Fate,
    pub(crate) reason: Reason,
    /// The new manifest, or else the old one. Neither this nor `live` is masked.
    pub(crate) manifest: Node,
    /// The manifest of the object that is in the cluster, if there is one.
    pub(super) live: Option<Node>,
    /// Why the server will not have it.
    pub(super) refusals: Vec<Diagnostic>,
    pub(super) weight: Weight,
    /// It stays only until the apply succeeds.
    pub(super) is_doomed: bool,
}

/// How much the loss of the object weighs against the change.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Weight {
    Full,
    /// The loss is routine, as for a hook, or is only one reading of the change.
    Reduced,
}

impl Forecast {
    pub(super) fn new(fate: Fate, reason: Reason, manifest: &Node, live: Option<&Node>) -> Self {
        Forecast {
            fate,
            reason,
            manifest: manifest.clone(),
            live: live.cloned(),
            refusals: Vec::new(),
            weight: Weight::Full,
            is_doomed: false,
        }
    }

    pub(super) fn reduced(self) -> Self {
        Forecast { weight: Weight::Reduced, ..self }
    }

    /// The line that causes it.
    pub(crate) fn span(&self) -> Span {
        self.reason.span.or(Object(&self.manifest).name_span())
    }

    /// The reason, with what it rests on.
    pub(crate) fn explanation(&self) -> String {
        let text = &self.reason.text;
        match self.reason.doubt {
            None => text.clone(),
            Some(Doubt::Race) => format!("{text}; that is a race, and this its worse end"),
            Some(Doubt::LiveState) => format!("{text}; that rests on live state"),
        }
    }
}

#[derive(Default)]
pub(crate) struct TargetPlan {
    /// An object to which nothing happens has none.
    pub(crate) forecasts: IndexMap<Address, Forecast>,
    /// What fails or loses data.
    pub(crate) hazards: Vec<Diagnostic>,
    /// What a reviewer may want to know. None fails anything.
    pub(crate) cautions: Vec<Diagnostic>,
}

impl TargetPlan {
    pub(super) fn is_empty(&self) -> bool {
        self.forecasts.is_empty() && self.hazards.is_empty() && self.cautions.is_empty()
    }
}
