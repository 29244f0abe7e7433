//! kustomize-controller. It applies on the server's side in three stages, tries each whole stage first, and prunes last.

use super::suspension;
use crate::kube::Object;
use crate::kube::crds::is_crd;
use crate::targets::app::{App, ApplyMethod};
use crate::targets::applier::{Applier, Course, Phase, Prerequisite, Reason, Removal, Run, Step, Write};
use crate::targets::controller::Settled;
use crate::targets::flux::order;
use crate::targets::tree::items_at;

const PREFIX: &str = "kustomize.toolkit.fluxcd.io";

/// The entry counts as the app that `flux bootstrap` makes for it.
pub(in crate::targets::flux) struct KustomizeController<'a> {
    pub(in crate::targets::flux) app: &'a App,
    pub(in crate::targets::flux) cluster: Settled<'a>,
}

impl KustomizeController<'_> {
    fn spec(&self, field: &str) -> &str {
        self.app.definition().text_at(&["spec", field])
    }

    fn because(&self, field: &str, clause: &str) -> Reason {
        Reason::new(format_args!("`{}` {clause}", self.app.id.name)).at(self.app.field_span(field))
    }

    fn delete_unless_spared(&self, object: Object, reason: Reason) -> Removal {
        match mark(object, "prune", "disabled").or_else(|| exclusion(object)) {
            Some(spared) => Removal::Kept(spared),
            None => Removal::Deleted(reason),
        }
    }

    fn has_same_source(&self, other: &App) -> bool {
        let source = |app: &App| {
            let field = |key| app.definition().text_at(&["spec", "sourceRef", key]).to_owned();
            let namespace = Some(field("namespace")).filter(|namespace| !namespace.is_empty());
            (field("kind"), field("name"), namespace.unwrap_or_else(|| app.id.namespace.clone()))
        };
        source(self.app) == source(other)
    }
}

impl Applier for KustomizeController<'_> {
    fn method(&self, _: Object) -> ApplyMethod {
        ApplyMethod::ServerSide
    }

    /// An app that this very change suspends may see the commit first, so it counts as running.
    fn course(&self, former: Option<&App>) -> Course {
        match suspension(self.app) {
            Some(reason) if former.is_none_or(|former| suspension(former).is_some()) => Course::Suspend(reason),
            _ => Course::Apply,
        }
    }

    fn write(&self, new: Object, old: Option<Object>, _: Run) -> Write {
        // The mark on the live object counts too, and an apply that is skipped cannot take it off.
        if let Some(reason) = exclusion(new).or_else(|| exclusion(old?)) {
            return Write::Never(reason);
        }
        mark(new, "ssa", "IfNotPresent").map_or(Write::CreateOrUpdate, Write::CreateOnly)
    }

    fn forces(&self, new: Object, old: Object) -> Option<Reason> {
        if self.spec("force") == "true" {
            return Some(self.because("force", "has `force: true`"));
        }
        mark(new, "force", "enabled").or_else(|| mark(old, "force", "enabled"))
    }

    fn prune(&self, object: Object) -> Removal {
        if self.app.id.is_entry() {
            return self.delete_unless_spared(object, Reason::new("Flux prunes the cluster's entry"));
        }
        if self.spec("prune") != "true" {
            return Removal::Kept(self.because("prune", "does not prune"));
        }
        self.delete_unless_spared(object, self.because("prune", "prunes"))
    }

    fn races_with(&self, former: &App) -> bool {
        self.app.agrees_with(former, &["path", "sourceRef"]) && !self.app.agrees_with(former, &["prune"])
    }

    fn finalize(&self, object: Object) -> Removal {
        if let Some(reason) = suspension(self.app) {
            return Removal::Kept(reason);
        }
        let reason = match self.spec("deletionPolicy") {
            "Delete" | "WaitForTermination" => {
                self.because("deletionPolicy", "is deleted, and its `deletionPolicy` deletes its objects")
            }
            "Orphan" => return Removal::Kept(self.because("deletionPolicy", "has `deletionPolicy: Orphan`")),
            _ if self.spec("prune") == "true" => self.because("prune", "is deleted, and prunes its objects"),
            _ => return Removal::Kept(self.because("prune", "does not prune")),
        };
        self.delete_unless_spared(object, reason)
    }

    fn step(&self, object: Object) -> Step {
        let is_definition = is_crd(object.0)
            || matches!(object.group_and_kind(), ("", "Namespace") | ("rbac.authorization.k8s.io", "ClusterRole"));
        let wave = if is_definition {
            0
        } else if object.kind().ends_with("Class") {
            1
        } else {
            2
        };
        Step { phase: Phase::Objects, wave }
    }

    fn holds_back(&self, failed: Step, other: Step) -> bool {
        other >= failed
    }

    fn awaits(&self, object: Object) -> bool {
        let checks = items_at(self.app.definition(), &["spec", "healthChecks"]);
        self.spec("wait") == "true"
            || checks.iter().any(|it| it.text_at(&["kind"]) == object.kind() && it.text_at(&["name"]) == object.name())
    }

    fn prerequisites(&self) -> Vec<Prerequisite> {
        let mut prerequisites = Vec::new();
        for (entry, other) in order::dependencies(self.app, self.cluster.apps) {
            // An expression takes the place of the controller's own test.
            if entry.get("readyExpr").is_none() {
                let is_in_lockstep = self.has_same_source(other);
                prerequisites.push(Prerequisite { app: other.id.clone(), span: entry.span, is_in_lockstep });
            }
        }
        prerequisites
    }
}

fn exclusion(object: Object) -> Option<Reason> {
    mark(object, "reconcile", "disabled").or_else(|| mark(object, "ssa", "Ignore"))
}

/// The controller reads labels and annotations alike, in any letter case.
fn mark(object: Object, name: &str, word: &str) -> Option<Reason> {
    let key = format!("{PREFIX}/{name}");
    let mut values = ["annotations", "labels"].into_iter().filter_map(|field| object.0.at(&["metadata", field, &key]));
    let value = values.find(|value| value.text().eq_ignore_ascii_case(word))?;
    Some(Reason::new(format_args!("it has `{key}: {word}`")).at(value.span))
}
