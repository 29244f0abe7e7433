//! The little that can change in a Pod, and in the pods of a Job.

use super::fields::FieldPair;
use super::refusal::Refusals;
use crate::checks::admission::Destination;
use crate::checks::read::integer;
use crate::yaml::Node;

/// What may change in the template of a Job that has not started.
const SCHEDULING: [&str; 6] = [
    "metadata.labels",
    "metadata.annotations",
    "spec.affinity.nodeAffinity",
    "spec.nodeSelector",
    "spec.schedulingGates",
    "spec.tolerations",
];
const APPARMOR_ANNOTATION: &str = "container.apparmor.security.beta.kubernetes.io/";

pub(super) fn job(fields: &FieldPair, destination: &Destination, refusals: &mut Refusals) {
    let spec = fields.child("spec");
    completions(&spec, refusals);
    let template = spec.child("template");
    if spec.child("suspend").old_text() != "true" {
        return refusals.keep(&template);
    }
    let can_resize = destination.feature_gates.get("MutablePodResourcesForSuspendedJobs").copied();
    let can_resize = can_resize.unwrap_or(destination.release.is_none_or(|release| release.minor >= 35));
    refusals.keep_except(&template, |change| {
        // The selector still has to find the labels that the server generated.
        let is_generated = change.path.contains("controller-uid") || change.path.contains("job-name");
        let is_scheduling = SCHEDULING.iter().any(|path| change.is_within(&template, path));
        (is_scheduling && !is_generated)
            || change.path.ends_with(".spec.affinity")
            || (can_resize && change.path.contains("].resources."))
    });
}

/// An indexed Job can be scaled, with `parallelism` in step.
fn completions(spec: &FieldPair, refusals: &mut Refusals) {
    let completions = spec.child("completions");
    if spec.child("completionMode").new_text() != "Indexed" {
        refusals.keep(&completions);
    } else if completions.has_changed()
        && let Some(parallelism) = spec.child("parallelism").new.and_then(integer)
        && completions.new.and_then(integer) != Some(parallelism)
    {
        refusals.refuse(&completions, "can change only together with `parallelism`", "give both the same number");
    }
}

pub(super) fn pod(fields: &FieldPair, refusals: &mut Refusals) {
    let spec = fields.child("spec");
    let is_gated = spec.child("schedulingGates").old.is_some();
    for name in spec.keys() {
        let field = spec.child(name);
        match name {
            "containers" | "initContainers" => refusals.keep_except(&field, |change| change.path.ends_with("].image")),
            "activeDeadlineSeconds" => deadline(&field, refusals),
            "tolerations" => tolerations(&field, refusals),
            "schedulingGates" => scheduling_gates(&field, refusals),
            "terminationGracePeriodSeconds" if field.old_text().starts_with('-') && field.new_text() == "1" => {}
            // The server returns `serviceAccountName` under this name too.
            "serviceAccount" => {}
            // A pod that waits at a gate can still be narrowed to fewer nodes.
            "nodeSelector" if is_gated => refusals.keep_except(&field, |change| change.old.is_none()),
            "affinity" if is_gated => affinity_at_gate(&field, refusals),
            _ => refusals.keep(&field),
        }
    }
    let annotations = fields.at("metadata.annotations");
    for key in annotations.keys().into_iter().filter(|key| key.starts_with(APPARMOR_ANNOTATION)) {
        refusals.keep(&annotations.child(key));
    }
}

/// The terms that a node has to meet can gain requirements at their ends, and lose none.
fn affinity_at_gate(affinity: &FieldPair, refusals: &mut Refusals) {
    refusals.keep_except(affinity, |change| change.path == affinity.path || change.is_within(affinity, "nodeAffinity"));
    let terms = affinity.at("nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms");
    let count = terms.old_items().len();
    let only_narrows = |index| {
        let term = terms.item(index);
        only_grows(&term.child("matchExpressions")) && only_grows(&term.child("matchFields"))
    };
    if count > 0 && (terms.new_items().len() != count || !(0..count).all(only_narrows)) {
        refusals.refuse(&terms, "can only gain requirements", "give the Pod another name, or delete it first");
    }
}

fn only_grows(list: &FieldPair) -> bool {
    (0..list.old_items().len()).all(|index| !list.item(index).has_changed())
}

fn deadline(deadline: &FieldPair, refusals: &mut Refusals) {
    let Some(old) = deadline.old.and_then(integer) else { return };
    if deadline.new.is_none() || deadline.new.and_then(integer).is_some_and(|new| new > old) {
        refusals.refuse(deadline, "can only fall", "give the Pod another name, or delete it first");
    }
}

fn tolerations(tolerations: &FieldPair, refusals: &mut Refusals) {
    let identity =
        |toleration: &Node| ["key", "operator", "value", "effect"].map(|key| toleration.text_at(&[key]).to_owned());
    let kept: foldhash::HashSet<_> = tolerations.new_items().iter().map(identity).collect();
    if tolerations.has_changed() && !tolerations.old_items().iter().all(|old| kept.contains(&identity(old))) {
        let hint = "keep each toleration as it is, but for its `tolerationSeconds`";
        refusals.refuse(tolerations, "can only be added to", hint);
    }
}

fn scheduling_gates(gates: &FieldPair, refusals: &mut Refusals) {
    let known: foldhash::HashSet<&str> = gates.old_items().iter().map(|gate| gate.text_at(&["name"])).collect();
    if gates.has_changed() && !gates.new_items().iter().all(|gate| known.contains(gate.text_at(&["name"]))) {
        refusals.refuse(gates, "can only be removed from", "give the Pod another name, or delete it first");
    }
}
