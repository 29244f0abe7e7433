//! The operator applies on the server's side, a ResourceSet's steps in order, and prunes last.

use super::mark::{self, GROUP};
use crate::kube::Object;
use crate::targets::app::{App, ApplyMethod};
use crate::targets::applier::{Applier, Course, Doubt, Phase, Reason, Removal, Step};
use crate::targets::id::AppKind;
use crate::yaml::Node;

pub(in crate::targets::flux) struct Operator<'a>(pub(in crate::targets::flux) &'a App);

fn marked(object: &Node, name: &str, word: &str, who: &str) -> Option<Reason> {
    let value = mark::of(object, name).filter(|_| mark::is(object, name, word))?;
    Some(Reason::new(format_args!("{who} has `{GROUP}/{name}: {word}`")).at(value.span))
}

impl Operator<'_> {
    fn on_app(&self, name: &str, word: &str) -> Option<Reason> {
        marked(self.0.definition(), name, word, &format!("`{}`", self.0.id.name))
    }

    fn delete_unless_spared(&self, object: Object, clause: &str) -> Removal {
        if self.0.id.kind == AppKind::FluxInstance {
            let reason = Reason::new("the operator leaves what Flux has synced").at(self.0.span());
            return Removal::Kept(reason.in_doubt(Doubt::LiveState));
        }
        match marked(object.0, "prune", "disabled", "it") {
            Some(spared) => Removal::Kept(spared),
            None => Removal::Deleted(Reason::new(format_args!("`{}` {clause}", self.0.id.name)).at(self.0.span())),
        }
    }
}

impl Applier for Operator<'_> {
    fn method(&self, _: Object) -> ApplyMethod {
        ApplyMethod::ServerSide
    }

    fn course(&self, _: Option<&App>) -> Course {
        self.on_app("reconcile", "disabled").map_or(Course::Apply, Course::Suspend)
    }

    fn forces(&self, new: Object, _: Object) -> Option<Reason> {
        self.on_app("force", "enabled").or_else(|| marked(new.0, "force", "enabled", "it"))
    }

    fn prune(&self, object: Object) -> Removal {
        self.delete_unless_spared(object, "no longer generates it")
    }

    fn finalize(&self, object: Object) -> Removal {
        self.delete_unless_spared(object, "is deleted, and its objects with it")
    }

    fn holds_back(&self, failed: Step, other: Step) -> bool {
        other > failed && other.phase == Phase::Pruning
    }
}
