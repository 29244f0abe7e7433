//! Changes that the server takes, and that a reviewer should see all the same.

mod access;
mod privileges;

use crate::diagnostic::source::Span;
use crate::diagnostic::{Code, Diagnostic, code};
use crate::kube::links::pods;
use crate::kube::printed::{subject, title};
use crate::kube::{Object, images};
use crate::kustomize::steps::transform::images::rule::split;
use crate::yaml::Node;

/// `old` is `None` for an object that is created.
pub(crate) fn of_write(new: Object, old: Option<Object>) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    let mut add = |code: &'static Code, span: Span, clause: String| {
        let message = format!("{} {clause}", title(new.0));
        found.push(Diagnostic::finding(code, message).at(span.or(new.name_span())).about(subject(new.0, "")));
    };
    if let Some(old) = old {
        if let Some(replicas) = scaled_to_zero(new, old) {
            add(code::SCALED_TO_ZERO, replicas.span, "is scaled to zero".to_owned());
        } else if restarts(new, old) {
            add(code::PODS_RESTART, Span::NONE, "restarts its pods".to_owned());
        }
        for [from, to] in major_images(new, old) {
            add(code::MAJOR_VERSION, Span::NONE, format!("goes from the image `{from}` to `{to}`"));
        }
    }
    if let Some((span, clause)) = access::gained(new, old) {
        add(code::WIDER_ACCESS, span, clause);
    }
    if let Some((span, clause)) = privileges::gained(new, old) {
        add(code::NEW_PRIVILEGE, span, clause);
    }
    if let Some((span, clause)) = exposure(new, old) {
        add(code::BECOMES_PUBLIC, span, clause);
    }
    found
}

fn replicas(object: Object<'_>) -> Option<&Node> {
    object.0.at(&["spec", "replicas"])
}

fn is_zero(object: Object) -> bool {
    replicas(object).is_some_and(|replicas| replicas.text() == "0")
}

fn scaled_to_zero<'a>(new: Object<'a>, old: Object) -> Option<&'a Node> {
    replicas(new).filter(|_| is_zero(new) && !is_zero(old))
}

fn restarts(new: Object, old: Object) -> bool {
    let rolls = matches!(
        new.group_and_kind(),
        ("apps", "Deployment" | "StatefulSet" | "DaemonSet") | ("argoproj.io", "Rollout")
    );
    let waits = new.0.text_at(&["spec", "updateStrategy", "type"]) == "OnDelete"
        || new.0.text_at(&["spec", "paused"]) == "true";
    let (Some(now), Some(then)) = (pods::template(new.0), pods::template(old.0)) else { return false };
    rolls && !waits && !is_zero(new) && !is_zero(old) && !now.same_content(then)
}

fn major_images<'a>(new: Object<'a>, old: Object<'a>) -> Vec<[&'a str; 2]> {
    let before: foldhash::HashMap<&str, &str> = images::of(old.0).into_iter().collect();
    let mut steps = Vec::new();
    for (container, image) in images::of(new.0) {
        let Some(&former) = before.get(container) else { continue };
        let (now, then) = (split(image), split(former));
        if now.0 == then.0 && is_major_step(then.1, now.1) {
            steps.push([former, image]);
        }
    }
    steps
}

/// A first number of four digits is a year or a build, and says nothing of compatibility.
pub(crate) fn is_major_step(from: &str, to: &str) -> bool {
    let major = |version: &str| {
        let first = version.trim_start_matches('v').split(['.', '-']).next()?;
        first.parse::<u32>().ok().filter(|major| *major < 1000)
    };
    matches!((major(from), major(to)), (Some(from), Some(to)) if from != to)
}

/// The ways into the cluster that an object opens, each with its place.
fn entrances(object: Object) -> Vec<(Span, String)> {
    let items = |path: &[&str]| object.0.at(path).map_or(&[][..], Node::items);
    let of_host = |host: &Node| (host.span, format!("the host `{}`", host.text()));
    match object.group_and_kind() {
        ("", "Service") => {
            let annotations = object.0.at(&["metadata", "annotations"]).map_or(&[][..], Node::entries);
            let is_internal = annotations.iter().any(|entry| {
                let value = entry.value.text();
                value.eq_ignore_ascii_case("internal") || (entry.key.text.contains("internal") && value == "true")
            });
            let kind = object.0.at(&["spec", "type"]).filter(|kind| match kind.text() {
                "LoadBalancer" => !is_internal,
                other => other == "NodePort",
            });
            let mut found = Vec::from_iter(kind.map(|kind| (kind.span, format!("a {}", kind.text()))));
            found.extend(items(&["spec", "externalIPs"]).iter().map(|ip| (ip.span, format!("`{}`", ip.text()))));
            found
        }
        ("networking.k8s.io", "Ingress") => {
            items(&["spec", "rules"]).iter().filter_map(|rule| rule.get("host")).map(of_host).collect()
        }
        ("gateway.networking.k8s.io", "HTTPRoute" | "GRPCRoute" | "TLSRoute") => {
            items(&["spec", "hostnames"]).iter().map(of_host).collect()
        }
        _ => Vec::new(),
    }
}

fn exposure(new: Object, old: Option<Object>) -> Option<(Span, String)> {
    let before: foldhash::HashSet<String> = old.into_iter().flat_map(entrances).map(|(_, way)| way).collect();
    let (span, way) = entrances(new).into_iter().find(|(_, way)| !before.contains(way))?;
    Some((span, format!("becomes reachable from outside the cluster, through {way}")))
}
