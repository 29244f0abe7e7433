//! Phases and waves: Argo CD's own annotations, and helm's where an object has none of those.

use crate::kube::Object;
use crate::targets::applier::{Phase, Reason, Step, annotation, annotation_items, at_annotation};
use crate::targets::helm_hooks::{self, Lifetime};

const HOOK: &str = "argocd.argoproj.io/hook";
const DELETE_POLICY: &str = "argocd.argoproj.io/hook-delete-policy";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Member,
    Hook(Phase),
    /// It is marked `Skip`, or is a hook for something other than a sync that succeeds.
    NeverSynced,
}

pub(super) fn role(object: Object) -> Role {
    if has_own_mark(object) {
        let phases = [("PreSync", Phase::BeforeHooks), ("Sync", Phase::Objects), ("PostSync", Phase::AfterHooks)];
        let first = phases.into_iter().find(|(name, _)| annotation_items(object, HOOK).any(|own| own == *name));
        return first.map_or(Role::NeverSynced, |(_, phase)| Role::Hook(phase));
    }
    if !helm_hooks::is_hook(object) || annotation(object, helm_hooks::HOOK) == "crd-install" {
        return Role::Member;
    }
    // Argo CD cannot tell an install from an upgrade, and runs the hooks of both.
    let runs =
        |when: &str| ["install", "upgrade"].iter().any(|it| helm_hooks::runs_at(object, &format!("{when}-{it}")));
    if runs("pre") {
        Role::Hook(Phase::BeforeHooks)
    } else if runs("post") {
        Role::Hook(Phase::AfterHooks)
    } else {
        Role::NeverSynced
    }
}

fn has_own_mark(object: Object) -> bool {
    object.0.at(&["metadata", "annotations", HOOK]).is_some()
}

pub(super) fn step(object: Object) -> Step {
    let written = annotation(object, "argocd.argoproj.io/sync-wave").parse();
    let wave = written.unwrap_or_else(|_| helm_hooks::weight(object));
    match role(object) {
        Role::Hook(phase) => Step { phase, wave },
        Role::Member | Role::NeverSynced => Step { phase: Phase::Objects, wave },
    }
}

pub(super) fn lifetime(hook: Object) -> Lifetime {
    Lifetime::of(annotation_items(hook, DELETE_POLICY).chain(annotation_items(hook, helm_hooks::DELETE_POLICY)))
}

/// A reason that points at what makes the object a hook.
pub(super) fn because(text: &str, hook: Object) -> Reason {
    at_annotation(Reason::new(text), hook, if has_own_mark(hook) { HOOK } else { helm_hooks::HOOK })
}
