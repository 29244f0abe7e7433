//! Strings that a schema lets through, and that a controller, a webhook or the kubelet then cannot use.

mod image;
mod source_urls;
mod words;

use super::faults::Faults;
use super::read::{is_placeholder, items, known};
use crate::diagnostic::{Diagnostic, Level, code};
use crate::go::{duration, pattern, version};
use crate::kube::links::pods;
use crate::kube::printed::as_str;
use crate::kube::strings::{self, StringForm};
use crate::kube::{Object, schedule};
use crate::yaml::Node;

/// Whether anything may still edit an object between its render and the cluster.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Finality {
    /// A controller applies it as it is.
    Final,
    /// A pipeline may fill in images and variables.
    Open,
}

pub(super) fn check(object: Object, finality: Finality) -> Vec<Diagnostic> {
    let mut faults = Faults::default();
    for (node, form) in strings::of(object.0) {
        let finding = match form {
            StringForm::Name if finality == Finality::Final => as_str(node).and_then(unrendered),
            _ => known(node).and_then(|text| fault(text, form, object.0)),
        };
        if let Some(finding) = finding {
            faults.add(node, finding);
        }
    }
    for node in images(object) {
        let Some(text) = as_str(node) else { continue };
        let finding = match finality {
            Finality::Final => unrendered(text).or_else(|| image::fault(text)),
            Finality::Open => image::fault(text).map(|finding| finding.at_most(Level::Warning)),
        };
        if let Some(finding) = finding {
            faults.add(node, finding);
        }
    }
    faults.findings(object.0)
}

fn images(object: Object<'_>) -> Vec<&Node> {
    // OpenShift writes the images of such a workload.
    let has_triggers = object.0.at(&["metadata", "annotations", "image.openshift.io/triggers"]).is_some();
    let spec = pods::template(object.0).and_then(|template| template.get("spec"));
    let Some(spec) = spec.filter(|_| object.built_in().is_some() && !has_triggers) else { return Vec::new() };
    let containers = items(spec, "initContainers").iter().chain(items(spec, "containers"));
    containers.filter_map(|container| container.get("image")).collect()
}

fn unusable(fault: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::finding(code::UNUSABLE_VALUE, fault)
}

fn unrendered(text: &str) -> Option<Diagnostic> {
    let has = |open: &str, close: &str| text.split_once(open).is_some_and(|(_, rest)| rest.contains(close));
    let (what, hint) = if has("{{", "}}") || has("<<", ">>") {
        ("a template's braces", "nothing renders this text: check the parameter's name, and the template's dialect")
    } else if has("${", "}") {
        ("a variable", "nothing substitutes it here: in Flux, that takes `postBuild` in the app's Kustomization")
    } else {
        return None;
    };
    Some(Diagnostic::finding(code::UNRENDERED_TEMPLATE, format_args!("still has {what}")).hint(hint))
}

fn fault(text: &str, form: StringForm, object: &Node) -> Option<Diagnostic> {
    // An operator's own template may stand for any text.
    if text.contains("{{") || is_placeholder(text) {
        return None;
    }
    match form {
        StringForm::Duration { takes_seconds } => {
            let is_valid = duration::parse(text).is_some() || (takes_seconds && text.parse::<i64>().is_ok());
            (!is_valid).then(|| unusable("is no duration").hint("the largest unit is the hour, as in `24h` or `1h30m`"))
        }
        StringForm::Integer => text.parse::<i64>().is_err().then(|| unusable("is no integer, and so counts as 0")),
        StringForm::Range => version::Range::parse(text).is_none().then(|| unusable("is no range of versions")),
        StringForm::Pattern => pattern::syntax_error(text).map(|why| unusable("is no regular expression").note(why)),
        StringForm::Schedule => (!schedule::is_valid(text)).then(|| unusable("is no schedule of five fields")),
        StringForm::Words(known) => words::fault(text, known),
        StringForm::SyncOptions => words::of_sync_options(text),
        StringForm::GitUrl => source_urls::of_git(text),
        StringForm::OciUrl => source_urls::of_oci(text),
        StringForm::ChartUrl => source_urls::of_charts(text, object.text_at(&["spec", "type"])),
        StringForm::LevelVersion => {
            let is_valid = text == "latest" || text.strip_prefix("v1.").is_some_and(|it| it.parse::<u32>().is_ok());
            (!is_valid).then(|| super::faults::invalid("has to be `latest`, or a release such as `v1.33`"))
        }
        StringForm::Name => None,
    }
}
