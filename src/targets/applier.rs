//! What applying a target does to a cluster, by the rules of the program that does it.

use std::fmt::Display;

use super::app::{App, ApplyMethod};
use super::id::AppId;
use crate::diagnostic::source::Span;
use crate::kube::Object;
use crate::yaml::Node;

/// Why something happens to an object.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Reason {
    /// A clause, which can follow "since".
    pub(crate) text: String,
    /// The line that causes it. Without one, that is the object's own.
    pub(crate) span: Span,
    pub(crate) doubt: Option<Doubt>,
}

/// Why something milder may happen instead.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Doubt {
    /// It depends on which controller comes first.
    Race,
    /// It depends on the cluster, or on a person.
    LiveState,
}

impl Reason {
    pub(crate) fn new(text: impl Display) -> Self {
        Reason { text: text.to_string(), span: Span::NONE, doubt: None }
    }

    pub(crate) fn at(self, span: Span) -> Self {
        Reason { span, ..self }
    }

    /// Points at a field, or else at the object.
    pub(crate) fn at_field(self, object: &Node, path: &[&str]) -> Self {
        self.at(object.at(path).map_or(Object(object).name_span(), |field| field.span))
    }

    pub(crate) fn in_doubt(self, doubt: Doubt) -> Self {
        Reason { doubt: Some(doubt), ..self }
    }
}

/// What a controller does with an app as a whole.
#[derive(Clone, PartialEq)]
pub(crate) enum Course {
    Apply,
    /// Nothing is applied, and nothing is pruned.
    Suspend(Reason),
    /// The same, because the controller does not notice the change.
    Overlook(Reason),
    /// The old app is removed, and then the new one is applied.
    Reinstall(Reason),
}

/// Whether an app is applied for the first time.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Run {
    First,
    Later,
}

/// What an apply does with an object that is rendered.
pub(crate) enum Write {
    CreateOrUpdate,
    CreateOnly(Reason),
    /// It is deleted if it exists, whether or not it has changed, and then created.
    Recreate(Reason),
    /// The same, for a hook.
    RunAgain(Reason),
    Never(Reason),
}

/// What becomes of an object that its app lets go.
#[derive(Clone)]
pub(crate) enum Removal {
    Deleted(Reason),
    /// It is deleted as soon as this obstacle is gone.
    PutOff(Reason),
    Kept(Reason),
}

/// When an object has its turn in an apply.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Step {
    pub(crate) phase: Phase,
    pub(crate) wave: i64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Phase {
    /// Nothing of the app proper has been sent yet.
    Preparation,
    BeforeHooks,
    #[default]
    Objects,
    Pruning,
    AfterHooks,
}

impl Step {
    pub(crate) fn of(phase: Phase) -> Self {
        Step { phase, wave: 0 }
    }
}

/// Another app that has to be ready before this one is applied.
pub(crate) struct Prerequisite {
    pub(crate) app: AppId,
    pub(crate) span: Span,
    /// It also has to have applied the very commit that this app is about to.
    pub(crate) is_in_lockstep: bool,
}

/// The program that applies one target. `old` is always the manifest that the live object was made from.
pub(crate) trait Applier: Sync {
    fn method(&self, object: Object) -> ApplyMethod;

    /// `former` is the same app before the change, if it was there.
    fn course(&self, _former: Option<&App>) -> Course {
        Course::Apply
    }

    fn write(&self, _new: Object, _old: Option<Object>, _run: Run) -> Write {
        Write::CreateOrUpdate
    }

    /// Why this difference would start no apply by itself.
    fn overlooks(&self, _new: Object, _old: Option<Object>) -> Option<Reason> {
        None
    }

    /// Whether an object that has not changed is sent whole all the same.
    fn resends(&self, _object: Object) -> bool {
        false
    }

    /// What is sent in place of `new`, if the live object keeps some of its fields.
    fn amended(&self, _new: Object, _old: Object) -> Option<(Node, Reason)> {
        None
    }

    /// Why an object is deleted and created again when the server refuses its update.
    fn forces(&self, _new: Object, _old: Object) -> Option<Reason> {
        None
    }

    /// Why the app fails on an object that exists already, and that it has not made.
    fn refuses_to_adopt(&self, _object: Object, _run: Run) -> Option<Reason> {
        None
    }

    /// Whether the server is ever asked to take an object.
    fn sends(&self, object: Object) -> bool {
        [Run::First, Run::Later].into_iter().any(|run| !matches!(self.write(object, None, run), Write::Never(_)))
    }

    /// Whether the app counts an object as its own, to be pruned when it no longer does.
    fn tracks(&self, _object: Object) -> bool {
        true
    }

    /// Why an object is not in the cluster once its app has been applied.
    fn leaves_out(&self, _object: Object) -> Option<Reason> {
        None
    }

    /// For an object that the app no longer renders.
    fn prune(&self, object: Object) -> Removal;

    /// Whether the app's former definition would prune by another rule, and could see the new files before it is updated.
    fn races_with(&self, _former: &App) -> bool {
        false
    }

    /// For an object whose app is deleted.
    fn finalize(&self, object: Object) -> Removal;

    /// Whether the app asks for its objects to be deleted with it, which is not its tool's default.
    fn asks_for_cascade(&self) -> bool {
        false
    }

    /// Whether it leaves an object alone that another app has taken over.
    fn spares_adopted(&self) -> bool {
        true
    }

    fn step(&self, _object: Object) -> Step {
        Step::default()
    }

    fn step_of_pruning(&self, _object: Object) -> Step {
        Step::of(Phase::Pruning)
    }

    /// The step that fails if the server does not know the object's kind. `has_crd` says that the app renders that too.
    fn step_of_unknown_kind(&self, object: Object, _has_crd: bool) -> Step {
        self.step(object)
    }

    /// Whether a failure in one step keeps another from the cluster.
    fn holds_back(&self, _failed: Step, _other: Step) -> bool {
        false
    }

    /// Whether later steps, and the apps that depend on this one, wait until an object is healthy.
    fn awaits(&self, _object: Object) -> bool {
        false
    }

    fn prerequisites(&self) -> Vec<Prerequisite> {
        Vec::new()
    }
}

/// Empty if the object lacks it.
pub(super) fn annotation<'a>(object: Object<'a>, key: &str) -> &'a str {
    object.0.text_at(&["metadata", "annotations", key])
}

/// The members of an annotation that is a list with commas.
pub(super) fn annotation_items<'a>(object: Object<'a>, key: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    annotation(object, key).split(',').map(str::trim).filter(|item| !item.is_empty())
}

pub(super) fn at_annotation(reason: Reason, object: Object, key: &str) -> Reason {
    reason.at_field(object.0, &["metadata", "annotations", key])
}
