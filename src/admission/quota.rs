//! ResourceQuotas: what one object can never fit in, and what all that is rendered adds up to.

mod scopes;
mod usage;

use indexmap::IndexMap;

use super::amounts::{amount, spelled};
use super::nodes::entries;
use super::request::{ApiRequest, RequestVerb};
use super::truth::Truth;
use super::violation::{BlamedField, RuleTitle, Violation};
use crate::diagnostic::{Diagnostic, Level, code};
use crate::kube::Object;
use crate::kube::links::pods::containers;
use crate::kube::printed::{subject, title};
use crate::yaml::{Entry, Node};

/// What the objects of one kind that a manifest stands for take of one entry of a quota.
pub(super) struct Charge {
    quota: Node,
    bound: Entry,
    amount: i128,
}

/// `lasting` says how many objects like this one are there for good. Returns what those take.
pub(super) fn check(request: &ApiRequest, lasting: i128, found: &mut Vec<Violation>) -> Vec<Charge> {
    let mut charges = Vec::new();
    if request.ty.verb == RequestVerb::Delete {
        return charges;
    }
    for quota in request.home.quotas.iter().filter(|quota| scopes::take(quota, request) == Truth::Yes) {
        if request.ty.is("", "Pod") && request.ty.verb == RequestVerb::Create {
            require_amounts(quota, request.seen(), found);
        }
        for bound in entries(quota, &["spec", "hard"]) {
            let name = bound.key.text.as_str();
            let Some(used) = usage::of(name, request.ty, || request.seen()) else { continue };
            let Some(most) = amount(&bound.value) else { continue };
            // An update pays only for what it adds.
            let before = request.old_seen().and_then(|old| usage::of(name, request.ty, || old));
            if used.amount <= most {
                let amount = used.amount.saturating_mul(lasting);
                charges.push(Charge { quota: quota.clone(), bound: bound.clone(), amount });
            } else if before.is_none_or(|before| before.amount < used.amount) {
                let message = format!(
                    "exceeded quota: requested {name}={}, limited to {}",
                    spelled(used.amount),
                    bound.value.text()
                );
                let field = match used.part {
                    Some(part) => BlamedField::of(request.seen(), part),
                    None => BlamedField::whole(request.sent.0),
                };
                found.push(Violation::new(
                    code::RESOURCE_QUOTA,
                    RuleTitle::of(quota).at(bound.value.span),
                    message,
                    field,
                ));
            }
        }
    }
    charges
}

/// Under a quota on processors or memory, each container has to say what it takes, unless the pod does.
fn require_amounts(quota: &Node, pod: &Node, found: &mut Vec<Violation>) {
    let Some(spec) = pod.get("spec") else { return };
    if ["requests", "limits"].iter().any(|side| !entries(spec, &["resources", side]).is_empty()) {
        return;
    }
    for container in containers(spec) {
        let mut lacking = Vec::new();
        for bound in entries(quota, &["spec", "hard"]) {
            let (side, resource) = bound.key.text.split_once('.').unwrap_or(("requests", &bound.key.text));
            let is_demanded = matches!((side, resource), ("requests" | "limits", "cpu" | "memory"));
            if is_demanded && container.at(&["resources", side, resource]).is_none() {
                lacking.push((bound, side));
            }
        }
        let Some(&(first, side)) = lacking.first() else { continue };
        let names = Vec::from_iter(lacking.iter().map(|(bound, _)| bound.key.text.as_str())).join(", ");
        let message = format!("must specify {names} for container \"{}\"", container.text_at(&["name"]));
        let field = BlamedField::lacking(pod, container.get("resources").unwrap_or(container), side);
        found.push(Violation::new(code::RESOURCE_QUOTA, RuleTitle::of(quota).at(first.value.span), message, field));
    }
}

/// The entries of quotas that the charges overdraw. Each finding goes with the owner of the object that takes most.
pub(super) fn overdrawn<'a>(charges: impl Iterator<Item = (usize, &'a Node, &'a Charge)>) -> Vec<(usize, Diagnostic)> {
    let mut by_entry: IndexMap<_, Vec<_>> = IndexMap::new();
    for charged @ (_, _, charge) in charges {
        let key = (Object(&charge.quota).key(), charge.bound.value.span, &charge.bound.key.text);
        by_entry.entry(key).or_default().push(charged);
    }
    let mut findings = Vec::new();
    for charged in by_entry.values() {
        let total = charged.iter().fold(0_i128, |total, (_, _, charge)| total.saturating_add(charge.amount));
        let Some(&(owner, largest, Charge { quota, bound, .. })) = charged.iter().max_by_key(|it| it.2.amount) else {
            continue;
        };
        if amount(&bound.value).is_none_or(|most| total <= most) {
            continue;
        }
        let name = &bound.key.text;
        let message =
            format!("what is rendered needs more `{name}` than the {} of {}", bound.value.text(), title(quota));
        let finding = Diagnostic::finding(code::RESOURCE_QUOTA, message)
            .at_most(Level::Warning)
            .at(bound.value.span)
            .about(subject(quota, format_args!("spec.hard[{name}]")))
            .related(Object(largest).name_span(), "this takes most")
            .note(format_args!("it needs at least {}, so whatever comes last is refused", spelled(total)));
        findings.push((owner, finding));
    }
    findings
}
