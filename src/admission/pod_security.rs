//! Pod Security admission: which standard a namespace's labels choose, in each mode.

mod standards;

use super::nodes::items;
use super::request::{ApiRequest, RequestVerb};
use super::violation::{BlamedField, Enforcement, RuleTitle, Violation};
use crate::diagnostic::code;
use crate::yaml::Node;
use standards::{Breach, Standard};

const MODES: [(&str, Enforcement); 3] = [
    ("pod-security.kubernetes.io/enforce", Enforcement::Deny),
    ("pod-security.kubernetes.io/warn", Enforcement::Warn),
    ("pod-security.kubernetes.io/audit", Enforcement::Audit),
];

pub(super) fn is_chosen_by(labels: &Node) -> bool {
    MODES.iter().any(|(label, _)| matches!(labels.text_at(&[label]), "baseline" | "restricted"))
}

/// `minor` is that of the server, which knows no later standard than its own.
pub(super) fn check(request: &ApiRequest, minor: Option<u32>, found: &mut Vec<Violation>) {
    let Some(labels) = request.home.labels().filter(|labels| request.ty.is("", "Pod") && is_chosen_by(labels)) else {
        return;
    };
    let is_judged = match request.ty.verb {
        RequestVerb::Create => true,
        RequestVerb::Update => request.old.is_some_and(|old| images(old) != images(request.sent.0)),
        RequestVerb::Delete => false,
    };
    if !is_judged {
        return;
    }
    let pod = request.seen();
    // What a stricter mode has against the pod, a laxer one need not repeat.
    let mut told = Vec::new();
    for (label, enforcement) in MODES {
        let Some(level) = labels.get(label).filter(|level| matches!(level.text(), "baseline" | "restricted")) else {
            continue;
        };
        let version = labels.get(&format!("{label}-version")).map_or("latest", Node::text);
        let pinned = match version.strip_prefix("v1.").and_then(|minor| minor.parse().ok()) {
            None if version != "latest" => continue,
            pinned => pinned.unwrap_or(u32::MAX),
        };
        let standard =
            Standard { is_restricted: level.text() == "restricted", minor: pinned.min(minor.unwrap_or(u32::MAX)) };
        let mut breaches = standard.breaches(pod);
        breaches.retain(|breach| !told.contains(&breach.identity()));
        told.extend(breaches.iter().map(Breach::identity));
        let rule = RuleTitle { text: format!("Pod Security `{}:{version}`", level.text()), span: level.span };
        for violation in violations(pod, &breaches, &rule) {
            found.push(Violation { enforcement, ..violation });
        }
    }
}

fn images(pod: &Node) -> Vec<&str> {
    let containers = items(pod, &["spec", "initContainers"]).iter().chain(items(pod, &["spec", "containers"]));
    containers.map(|container| container.text_at(&["image"])).collect()
}

/// One for each value that is forbidden, and one for all that a container lacks.
fn violations(pod: &Node, breaches: &[Breach], rule: &RuleTitle) -> Vec<Violation> {
    let are_together = |one: &Breach, other: &Breach| {
        one.missing.is_some() && other.missing.is_some() && std::ptr::eq(one.node, other.node)
    };
    let mut violations = Vec::new();
    for together in breaches.chunk_by(are_together) {
        let first = &together[0];
        let field = match first.missing {
            Some(missing) => BlamedField::lacking(pod, first.node, missing),
            None => BlamedField::of(pod, first.node),
        };
        let message = Vec::from_iter(together.iter().map(|breach| breach.message.as_str())).join(", ");
        let words = together.iter().filter_map(|breach| Some(breach.missing?.into())).collect();
        violations.push(Violation { words, ..Violation::new(code::POD_SECURITY, rule.clone(), message, field) });
    }
    violations
}
