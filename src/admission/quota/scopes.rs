//! Which objects a quota with scopes counts.

use crate::admission::amounts::amount;
use crate::admission::nodes::{items, lists};
use crate::admission::request::ApiRequest;
use crate::admission::truth::{NEEDS_VALUE, Truth};
use crate::kube::links::pods::containers;
use crate::kube::printed::is_placeholder;
use crate::yaml::Node;

pub(super) fn take(quota: &Node, request: &ApiRequest) -> Truth {
    let plain = items(quota, &["spec", "scopes"]).iter().map(|scope| takes(scope.text(), None, request));
    let selectors = items(quota, &["spec", "scopeSelector", "matchExpressions"]).iter();
    Truth::all(plain.chain(selectors.map(|it| takes(it.text_at(&["scopeName"]), Some(it), request))))
}

fn takes(scope: &str, selector: Option<&Node>, request: &ApiRequest) -> Truth {
    let kind = if scope == "VolumeAttributesClass" { "PersistentVolumeClaim" } else { "Pod" };
    if !request.ty.is("", kind) {
        return Truth::No;
    }
    let Some(spec) = request.seen().get("spec") else { return Truth::No };
    match scope {
        "Terminating" => spec.get("activeDeadlineSeconds").is_some().into(),
        "NotTerminating" => spec.get("activeDeadlineSeconds").is_none().into(),
        "BestEffort" => !reserves_anything(spec),
        "NotBestEffort" => reserves_anything(spec),
        "PriorityClass" => selects_class(selector, spec.text_at(&["priorityClassName"])),
        "VolumeAttributesClass" => selects_class(selector, spec.text_at(&["volumeAttributesClassName"])),
        "CrossNamespacePodAffinity" => looks_across_namespaces(spec).into(),
        _ => Truth::No,
    }
}

fn reserves_anything(spec: &Node) -> Truth {
    let mut amounts = Vec::new();
    for holder in containers(spec).chain([spec]) {
        for side in ["requests", "limits"] {
            amounts.extend(["cpu", "memory"].iter().filter_map(|resource| holder.at(&["resources", side, resource])));
        }
    }
    Truth::any(amounts.into_iter().map(|it| amount(it).map_or(Truth::Unknown(NEEDS_VALUE), |it| (it > 0).into())))
}

fn selects_class(selector: Option<&Node>, class: &str) -> Truth {
    if is_placeholder(class) {
        return Truth::Unknown(NEEDS_VALUE);
    }
    let is_listed = selector.is_some_and(|selector| lists(selector, "values", class));
    Truth::from(match selector.map_or("Exists", |selector| selector.text_at(&["operator"])) {
        "In" => is_listed,
        "NotIn" => !is_listed,
        "DoesNotExist" => class.is_empty(),
        _ => !class.is_empty(),
    })
}

fn looks_across_namespaces(spec: &Node) -> bool {
    let mut terms = Vec::new();
    for affinity in ["podAffinity", "podAntiAffinity"] {
        terms.extend(items(spec, &["affinity", affinity, "requiredDuringSchedulingIgnoredDuringExecution"]));
        let preferred = items(spec, &["affinity", affinity, "preferredDuringSchedulingIgnoredDuringExecution"]);
        terms.extend(preferred.iter().filter_map(|weighted| weighted.get("podAffinityTerm")));
    }
    terms.iter().any(|term| term.get("namespaces").is_some() || term.get("namespaceSelector").is_some())
}
