//! What the API server makes of an update. When in doubt it says nothing.
//!
//! The live object is worked out from the old manifest, and the new manifest is merged into it as the apply would. The
//! rules then compare the two, as the server's do.

mod assigned;
mod fields;
mod immutable;
mod merge;
mod pods;
mod refusal;
mod services;
mod storage;
#[cfg(test)]
mod tests;

use super::admission::Admission;
use super::validate;
use crate::diagnostic::{Diagnostic, Level, code};
use crate::kube::lists::SchemaPlace;
use crate::kube::types::BuiltInKind;
use crate::kube::{Object, stored};
use crate::targets::ApplyMethod;
use crate::yaml::Node;
use fields::FieldPair;
use refusal::Refusals;

/// Why the server refuses to update the old object to the new one. What it would refuse to create is left to `validate`.
pub(crate) fn refusals(admission: &Admission) -> Vec<Diagnostic> {
    let (Some(old), Some(new)) = (admission.old, admission.new) else { return Vec::new() };
    if let Some(kind) = new.built_in() {
        return of_built_in(admission, kind, old, new);
    }
    match admission.destination.crds.kind_of(new.0) {
        Some(kind) => validate::transitions(admission, &kind),
        None => super::operators::transitions(admission),
    }
}

/// Whether the server would store the same object, so that the manifests differ only in their spelling.
pub(crate) fn changes_nothing(admission: &Admission) -> bool {
    let (Some(old), Some(new)) = (admission.old, admission.new) else { return false };
    if let Some(kind) = new.built_in() {
        return Update::of(old, new, kind, admission.method).fields(kind).changes().is_empty();
    }
    let kind = admission.destination.crds.kind_of(new.0);
    let as_stored = |object: Object| {
        let mut node = match &kind {
            Some(kind) => validate::as_stored(object.0, kind),
            None => object.0.clone(),
        };
        stored::complete_metadata(&mut node);
        node
    };
    as_stored(old).same_content(&as_stored(new))
}

/// A built-in object as the server holds it, before and after.
struct Update {
    live: Node,
    updated: Node,
}

impl Update {
    fn of(old: Object, new: Object, kind: &BuiltInKind, method: ApplyMethod) -> Self {
        let mut live = stored::built_in(old.0, kind.root());
        assigned::on_creation(&mut live, old);
        let merged = merge::applied(&live, old.0, new.0, SchemaPlace::Struct(kind.root()), method);
        let mut updated = stored::built_in(&merged, kind.root());
        assigned::on_update(&mut updated, Object(&live));
        Update { live, updated }
    }

    fn fields(&self, kind: &BuiltInKind) -> FieldPair<'_> {
        FieldPair::of_objects(&self.live, &self.updated, kind.root())
    }
}

fn of_built_in(admission: &Admission, kind: &BuiltInKind, old: Object, new: Object) -> Vec<Diagnostic> {
    let update = Update::of(old, new, kind, admission.method);
    let fields = update.fields(kind);
    let mut refusals = Refusals::new(new);
    immutable::check(new, &fields, &mut refusals);
    match new.group_and_kind() {
        ("", "PersistentVolume") => storage::volume(&fields, &mut refusals),
        ("", "PersistentVolumeClaim") => storage::claim(&fields, admission.destination, &mut refusals),
        ("", "Pod") => pods::pod(&fields, &mut refusals),
        ("", "Service") => services::service(&fields, &mut refusals),
        ("batch", "Job") => pods::job(&fields, admission.destination, &mut refusals),
        _ => {}
    }
    let findings = refusals.into_findings();
    if findings.is_empty() { clashes_with_what_stays(admission, kind, &update) } else { findings }
}

/// A default of the live object stays when the manifest changes, and may be invalid beside the new values.
fn clashes_with_what_stays(admission: &Admission, kind: &BuiltInKind, update: &Update) -> Vec<Diagnostic> {
    let errors_of = |object: &Node| {
        let creation = Admission::of_creation(object, admission.method, admission.destination);
        let mut findings = validate::built_in(&creation, kind);
        findings.retain(|finding| finding.level == Level::Error);
        findings
    };
    let mut clashes = errors_of(&update.updated);
    if clashes.is_empty() || admission.new.is_some_and(|new| !errors_of(new.0).is_empty()) {
        return Vec::new();
    }
    // What the cluster assigns would not be valid in a manifest, and is no fault of the update.
    let earlier: foldhash::HashSet<_> = errors_of(&update.live).iter().map(|error| error.subject.clone()).collect();
    clashes.retain(|clash| !earlier.contains(&clash.subject));
    clashes.into_iter().map(as_refusal).collect()
}

fn as_refusal(mut clash: Diagnostic) -> Diagnostic {
    clash.code = Some(code::REFUSED_UPDATE);
    clash.level = code::REFUSED_UPDATE.level;
    clash.hints.clear();
    clash
        .note("the live object has a value that the manifest does not set, and the apply leaves it there")
        .hint("write that field out in one change, and change or remove it in the next")
}
