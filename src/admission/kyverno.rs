//! Kyverno's policies: the kinds of `policies.kyverno.io`, and the rules in CEL of the older ones.

mod autogen;
mod filters;
mod installation;
mod legacy;

use std::sync::Arc;

use super::cel_rule::{CelException, CelRule, OnError};
use super::coverage::{Coverage, EVERYTHING};
use super::holdings::Holdings;
use super::mutators::{Mutator, PolicySet};
use super::native::ParamSource;
use super::nodes::{each_text, items, texts};
use super::script::{Assertion, PolicyScript, Rewording, verbatim};
use super::violation::{Enforcement, RuleTitle};
use crate::kube::Object;
use crate::kube::printed::present;
use crate::yaml::Node;
use autogen::{Autogen, CONTROLLERS};
use installation::KyvernoSetup;
pub(super) use installation::configs;

const GROUP: &str = "policies.kyverno.io";

pub(super) fn read(objects: &[Node], holdings: &Holdings, params: &mut ParamSource, set: &mut PolicySet) {
    if !objects.iter().any(|object| Object(object).group().ends_with("kyverno.io")) {
        return;
    }
    let setup = KyvernoSetup::read(holdings);
    let exceptions = Vec::from_iter(objects.iter().filter(|object| Object(object).kind() == "PolicyException"));
    for policy in objects {
        let Some(spec) = policy.get("spec") else { continue };
        let (group, kind) = Object(policy).group_and_kind();
        let first = set.rules.len();
        match (group, kind.strip_prefix("Namespaced").unwrap_or(kind)) {
            (GROUP, "ValidatingPolicy" | "ImageValidatingPolicy") => {
                set.rules.extend(validating(policy, spec, &exceptions))
            }
            (GROUP, "MutatingPolicy") => set.mutators.push(mutating(policy, spec)),
            (GROUP, "GeneratingPolicy") => set.mutators.extend(generating(RuleTitle::of(policy), spec)),
            ("kyverno.io", "ClusterPolicy" | "Policy") => legacy::read(policy, spec, &exceptions, params, set),
            _ => {}
        }
        for rule in &mut set.rules[first..] {
            setup.narrow(rule, group == GROUP);
        }
    }
}

/// A policy of a namespaced kind governs only its own namespace.
fn own_namespace(policy: &Node) -> Coverage {
    let object = Object(policy);
    match object.namespace() {
        _ if object.kind() != "Policy" && !object.kind().starts_with("Namespaced") => EVERYTHING,
        "" => Coverage::Namespaced,
        name => Coverage::All(vec![Coverage::Namespaced, Coverage::Namespaces(vec![name.to_owned()])]),
    }
}

/// A rule that makes LimitRanges gives pods defaults that are not rendered.
fn generating(title: RuleTitle, generation: &Node) -> Option<Mutator> {
    let mut makes_limit_range = false;
    each_text(generation, &mut |text| makes_limit_range |= text.contains("LimitRange") || text.contains("limitranges"));
    makes_limit_range.then(|| Mutator::of_resources(title, EVERYTHING))
}

/// The resources that the policy is written for, and then those of the rules that Kyverno generates from it.
fn variants(policy: &Node, spec: &Node) -> Vec<(Coverage, Option<Autogen>)> {
    let Some(constraints) = present(spec, "matchConstraints") else { return Vec::new() };
    let within = |coverage| Coverage::All(vec![own_namespace(policy), coverage]);
    let mut variants = vec![(within(Coverage::of_match_resources(constraints)), None)];
    let [rule] = items(constraints, &["resourceRules"]) else { return variants };
    let is_only_pods = [("apiGroups", ""), ("apiVersions", "v1"), ("resources", "pods")]
        .iter()
        .all(|&(key, only)| texts(rule, &[key]) == [only]);
    let is_unset = |holder: &Node, path: &[&str]| holder.at(path).is_none_or(Node::is_null_or_empty);
    let picks_objects = !is_unset(rule, &["resourceNames"])
        || !is_unset(constraints, &["excludeResourceRules"])
        || ["matchLabels", "matchExpressions"].iter().any(|key| !is_unset(constraints, &["objectSelector", key]));
    if !is_only_pods || picks_objects {
        return variants;
    }
    let chosen = spec.at(&["autogen", "podControllers", "controllers"]).and_then(Node::as_list);
    for generation in Autogen::ALL {
        let mut kinds = Vec::new();
        for (group, kind) in
            CONTROLLERS.into_iter().filter(|(group, kind)| !group.is_empty() && generation.is_for(kind))
        {
            let resource = format!("{}s", kind.to_lowercase());
            if chosen.is_none_or(|chosen| chosen.iter().any(|it| it.text() == resource)) {
                kinds.push(Coverage::kind(group, kind));
            }
        }
        let verbs = Coverage::Verbs(texts(rule, &["operations"]));
        let coverage = Coverage::All(vec![Coverage::Any(kinds), verbs, Coverage::of_selectors(constraints)]);
        variants.push((within(coverage), Some(generation)));
    }
    variants
}

fn validating(policy: &Node, spec: &Node, exceptions: &[&Node]) -> Vec<CelRule> {
    if spec.text_at(&["evaluation", "mode"]) == "JSON" {
        return Vec::new();
    }
    let is_on_admission = spec.text_at(&["evaluation", "admission", "enabled"]) != "false";
    let enforcement = Enforcement::of_actions(items(spec, &["validationActions"])).unwrap_or(Enforcement::Deny);
    let exceptions = exceptions_to(Object(policy), exceptions);
    let script = |reword: Rewording| {
        let verifies_images = Object(policy).kind().contains("Image");
        if verifies_images { Err("it needs a network") } else { Ok(PolicyScript::read(spec, "validations", reword)) }
    };
    let mut rules = Vec::new();
    for (coverage, generation) in variants(policy, spec) {
        let script = match generation {
            Some(generation) => script(&|text| generation.reword(text)),
            None => script(&verbatim),
        };
        rules.push(CelRule {
            enforcement: if is_on_admission { enforcement } else { Enforcement::Audit },
            on_error: autogen::on_error(OnError::of(spec), generation),
            exceptions: exceptions.clone(),
            ..CelRule::new(RuleTitle::of(policy), coverage, script)
        });
    }
    rules
}

fn exceptions_to(policy: Object, exceptions: &[&Node]) -> Vec<Arc<CelException>> {
    let names_policy = |it: &Node| it.text_at(&["name"]) == policy.name() && it.text_at(&["kind"]) == policy.kind();
    let mut found = Vec::new();
    for spec in exceptions.iter().filter_map(|exception| exception.get("spec")) {
        if items(spec, &["policyRefs"]).iter().any(names_policy) {
            let conditions = Assertion::all(items(spec, &["matchConditions"]), &verbatim);
            found.push(Arc::new(CelException { conditions, spec: spec.clone() }));
        }
    }
    found
}

fn mutating(policy: &Node, spec: &Node) -> Mutator {
    let coverage = Coverage::Any(variants(policy, spec).into_iter().map(|(coverage, _)| coverage).collect());
    Mutator::of_fields(
        RuleTitle::of(policy),
        coverage,
        ["mutations", "variables"].iter().filter_map(|key| spec.get(key)),
    )
}
