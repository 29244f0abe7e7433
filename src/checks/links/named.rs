//! Following references by name: to an object, to its keys and ports, and from a probe to its container's port.

use super::inventory::{Inventory, Referent};
use super::{Fulfilment, Needed, ObjectLink, is_unsettled, likeness};
use crate::checks::read::{items, word};
use crate::diagnostic::source::Span;
use crate::diagnostic::{Diagnostic, code, suggest};
use crate::kube::links::pods;
use crate::kube::links::references::{self, ObjectReference};
use crate::kube::names::NameRule;
use crate::kube::printed::title;
use crate::yaml::Node;

/// Kinds that are easily written for each other, with the same name.
const CONFUSED: [&[&str]; 5] = [
    &["Issuer", "ClusterIssuer"],
    &["SecretStore", "ClusterSecretStore"],
    &["GitRepository", "OCIRepository"],
    &["Role", "ClusterRole"],
    &["Deployment", "StatefulSet", "DaemonSet", "Rollout"],
];

pub(super) fn finding(fault: impl std::fmt::Display, span: Span) -> Diagnostic {
    Diagnostic::finding(code::MISSING_REFERENCE, fault).at(span)
}

/// Adds what there is instead, in a fixed order, and which of it was probably meant.
pub(super) fn with_choices<'a>(finding: Diagnostic, given: &str, choices: impl Iterator<Item = &'a str>) -> Diagnostic {
    let mut choices: Vec<&str> = choices.collect();
    choices.sort_unstable();
    choices.dedup();
    if choices.is_empty() {
        return finding;
    }
    finding.note(format_args!("there is {}", suggest::list(&choices, 8))).suggest(given, choices)
}

pub(super) fn links<'a>(object: &'a Node, inventory: &Inventory<'a>) -> Vec<ObjectLink<'a>> {
    let mut links = Vec::new();
    for reference in references::of(object) {
        let ObjectReference { kind, namespace, name: node, .. } = reference;
        if !is_unsettled(node.text()) {
            follow(&reference, inventory, &mut links);
        } else if node.text().contains("{{") && !reference.is_by_convention {
            let fault = finding(format_args!("names a {kind} by a template, which nothing has rendered"), node.span);
            let need = Needed::Object { kind, namespace, name: node.text() };
            links.push(ObjectLink { node, need, state: Fulfilment::Absent(fault) });
        }
    }
    if let Some(spec) = pods::template(object).and_then(|template| template.get("spec")) {
        for container in pods::containers(spec) {
            probed_ports(container, &mut links);
        }
    }
    links
}

/// Adds the link to the object, and one to each of its keys or ports that the reference names.
fn follow<'a>(reference: &ObjectReference<'a>, inventory: &Inventory<'a>, links: &mut Vec<ObjectLink<'a>>) {
    let ObjectReference { kind, namespace, .. } = *reference;
    let name = reference.name.text();
    let need = Needed::Object { kind, namespace, name };
    let targets: Vec<&Referent> = inventory.named(name, namespace).filter(|target| target.kind == kind).collect();
    let Some(first) = targets.first() else {
        if let Some(state) = unmet(reference, inventory) {
            links.push(ObjectLink { node: reference.name, need, state });
        }
        return;
    };
    links.push(ObjectLink { node: reference.name, need, state: Fulfilment::Met });
    for &(node, part) in &reference.parts {
        if is_unsettled(part) || part == "use-annotation" {
            continue;
        }
        let is_met = targets.iter().any(|target| target.parts.as_ref().is_none_or(|parts| parts.contains(part)));
        let state = if is_met { Fulfilment::Met } else { Fulfilment::Mistaken(lacks(first, node, part)) };
        links.push(ObjectLink { node, need: Needed::Part { of: name, part }, state });
    }
}

fn pointing_at(finding: Diagnostic, target: &Referent) -> Diagnostic {
    let Some(source) = target.source else { return finding };
    let place = source.at(&["metadata", "name"]).map_or(source.span, |name| name.span);
    match target.written_name {
        "" => finding.related(place, format_args!("{} makes it", title(source))),
        _ => finding.related(place, format_args!("the {}", target.kind)),
    }
}

fn lacks(target: &Referent, node: &Node, part: &str) -> Diagnostic {
    let what = match target.kind {
        "Service" => "port",
        "Gateway" => "listener",
        _ => "key",
    };
    let fault = format!("needs the {what} `{part}`, which {} `{}` does not have", target.kind, target.name);
    let parts = target.parts.iter().filter(|parts| parts.len() <= 1000).flatten().copied();
    with_choices(pointing_at(finding(fault, node.span), target), part, parts)
}

/// `None` if the field may be no reference after all.
fn unmet<'a>(reference: &ObjectReference<'a>, inventory: &Inventory<'a>) -> Option<Fulfilment> {
    let ObjectReference { kind, namespace, is_by_convention, .. } = *reference;
    let name = reference.name.text();
    let absent = |why: &str| finding(format_args!("names {kind} `{name}`, {why}"), reference.name.span);
    let mistaken = |finding, target| Some(Fulfilment::Mistaken(pointing_at(finding, target)));
    let alike = inventory.alike(kind, name, namespace);
    if let Some(target) = alike.iter().find(|target| target.written_name == name) {
        let finding = absent(&format!("which the build renames to `{}`", target.name));
        let hint = "kustomize does not follow this field: declare it under `nameReference` in `configurations`, or keep \
                    the name as it is";
        return mistaken(finding.hint(hint), target);
    }
    if is_by_convention {
        return None;
    }
    if matches!(kind, "ConfigMap" | "Secret" | "Service" | "ServiceAccount") && inventory.has_operand(name, namespace) {
        return Some(Fulfilment::Absent(absent("which is not there")));
    }
    if let Some(target) = inventory.named(name, "").find(|target| target.kind == kind && !target.name.is_empty()) {
        let finding = absent(&format!("which is in the namespace `{}` and not in `{namespace}`", target.namespace));
        return if inventory.has_namesake(target) {
            Some(Fulfilment::Absent(finding))
        } else {
            mistaken(finding, target)
        };
    }
    let is_confused = |target: &&Referent| CONFUSED.iter().any(|it| it.contains(&kind) && it.contains(&target.kind));
    if let Some(target) = inventory.named(name, namespace).filter(|it| !it.written_name.is_empty()).find(is_confused) {
        return mistaken(absent(&format!("but that is the name of a {}", target.kind)), target);
    }
    match alike.iter().find(|target| is_near_miss(name, target, inventory)) {
        Some(target) => {
            // A generator's hash is never to be typed.
            let meant = if likeness::is_slip(name, target.written_name) { target.written_name } else { &target.name };
            mistaken(absent("which is not there").did_you_mean(name, meant), target)
        }
        None if reference.is_often_given => None,
        None => Some(Fulfilment::Absent(absent("which is not there"))),
    }
}

fn is_near_miss(name: &str, target: &Referent, inventory: &Inventory) -> bool {
    for near in [&*target.name, target.written_name] {
        if near.is_empty() {
            continue;
        }
        if likeness::is_slip(name, near) || (likeness::differs_by_a_word(name, near) && is_idle(target, inventory)) {
            return true;
        }
    }
    false
}

/// Whether an object serves no purpose unless something names it, and nothing does.
fn is_idle(target: &Referent, inventory: &Inventory) -> bool {
    matches!(target.kind, "ConfigMap" | "Secret" | "PersistentVolumeClaim" | "ServiceAccount" | "Role")
        && !inventory.is_used(target)
}

fn probed_ports<'a>(container: &'a Node, links: &mut Vec<ObjectLink<'a>>) {
    let names = || items(container, "ports").iter().map(|port| port.text_at(&["name"])).filter(|name| !name.is_empty());
    let probes = ["livenessProbe", "readinessProbe", "startupProbe"].into_iter().filter_map(|key| container.get(key));
    let hooks = container.get("lifecycle").map_or([].as_slice(), Node::entries).iter().map(|hook| &hook.value);
    for action in probes.chain(hooks).flat_map(|it| [it.get("httpGet"), it.get("tcpSocket")]).flatten() {
        let Some((node, port)) = word(action, "port").filter(|(_, port)| NameRule::PortName.accepts(port)) else {
            continue;
        };
        let state = if names().any(|name| name == port || is_unsettled(name)) {
            Fulfilment::Met
        } else {
            let fault = format!("names the port `{port}`, which its container does not have");
            Fulfilment::Mistaken(with_choices(finding(fault, node.span), port, names()))
        };
        links.push(ObjectLink { node, need: Needed::Part { of: container.text_at(&["name"]), part: port }, state });
    }
}
