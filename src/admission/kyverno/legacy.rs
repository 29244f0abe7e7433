//! ClusterPolicy and Policy. Of their rules only those under `validate.cel` can be run.

use super::autogen::{self, Autogen, CONTROLLERS};
use super::filters::{filters, names_pods, of_block, of_description};
use super::{generating, own_namespace};
use crate::admission::cel_rule::{CelRule, OnError};
use crate::admission::coverage::{Coverage, EVERYTHING, fits};
use crate::admission::mutators::{Mutator, PolicySet};
use crate::admission::native::ParamSource;
use crate::admission::nodes::items;
use crate::admission::script::{Assertion, PolicyScript, Rewording, verbatim};
use crate::admission::truth::{NEEDS_JMESPATH, Truth};
use crate::admission::violation::{Enforcement, RuleTitle};
use crate::kube::Object;
use crate::kube::printed::present;
use crate::yaml::Node;

/// Kyverno cuts the name of a generated rule to this length.
const RULE_NAME_BYTES: usize = 63;

pub(super) fn read(policy: &Node, spec: &Node, exceptions: &[&Node], params: &mut ParamSource, set: &mut PolicySet) {
    let controllers = generated_kinds(policy, spec);
    for rule in items(spec, &["rules"]) {
        let name = rule.text_at(&["name"]);
        let title = RuleTitle::of(policy).at(rule.span);
        let mut variants = vec![(coverage(policy, rule, None), None)];
        for generation in Autogen::ALL.into_iter().filter(|_| is_for_pods(rule)) {
            let kinds = controllers.iter().filter(|(_, kind)| generation.is_for(kind));
            let kinds = Coverage::Any(kinds.map(|(group, kind)| Coverage::kind(group, kind)).collect());
            variants.push((Coverage::All(vec![kinds.clone(), coverage(policy, rule, Some(&kinds))]), Some(generation)));
        }
        if let Some(generation) = present(rule, "generate") {
            set.mutators.extend(generating(title.clone(), generation));
        }
        if let Some(mutation) = present(rule, "mutate").filter(|mutation| mutation.get("targets").is_none()) {
            let coverage = Coverage::Any(variants.iter().map(|(coverage, _)| coverage.clone()).collect());
            set.mutators.push(Mutator::of_fields(title.clone(), coverage, [mutation]));
        }
        if present(rule, "validate").is_none() && present(rule, "verifyImages").is_none() {
            continue;
        }
        let params =
            params.params(rule.at(&["validate", "cel", "paramKind"]), rule.at(&["validate", "cel", "paramRef"]));
        for (coverage, generation) in variants {
            let mut own_name = [generation.map_or("", Autogen::prefix), name].concat();
            if generation.is_some() && own_name.is_char_boundary(RULE_NAME_BYTES) {
                own_name.truncate(RULE_NAME_BYTES);
            }
            let mut parts = vec![coverage, excepted(Object(policy), &own_name, exceptions).negated()];
            if rule.get("preconditions").is_some_and(|conditions| !conditions.is_null_or_empty()) {
                parts.push(Coverage::Fixed(Truth::Unknown(NEEDS_JMESPATH)));
            }
            let script = match generation {
                Some(generation) => script(rule, &|text| generation.reword(text)),
                None => script(rule, &verbatim),
            };
            let (enforcement, overrides) = enforcement(spec, rule);
            set.rules.push(CelRule {
                enforcement,
                overrides,
                on_error: autogen::on_error(OnError::Fail, generation),
                params: params.clone(),
                ..CelRule::new(title.clone(), Coverage::All(parts), script)
            });
        }
    }
}

fn script(rule: &Node, reword: Rewording) -> Result<PolicyScript, &'static str> {
    let Some(validate) = present(rule, "validate").filter(|it| it.get("manifests").is_none()) else {
        return Err("it needs a network");
    };
    let Some(cel) = present(validate, "cel") else {
        return Err(if validate.get("podSecurity").is_some() {
            "its `podSecurity` is not supported"
        } else {
            NEEDS_JMESPATH
        });
    };
    let mut script = PolicyScript::read(cel, "expressions", reword);
    script.conditions = Assertion::all(items(rule, &["celPreconditions"]), reword);
    if let Some(shared) = present(validate, "message") {
        for (validation, written) in script.validations.iter_mut().zip(items(cel, &["expressions"])) {
            if present(written, "message").is_none() {
                shared.text().clone_into(&mut validation.message);
            }
        }
    }
    Ok(script)
}

/// A rule's own action goes before its policy's.
fn enforcement(spec: &Node, rule: &Node) -> (Enforcement, Vec<(Coverage, Enforcement)>) {
    let lenient = if spec.text_at(&["emitWarning"]) == "true" { Enforcement::Warn } else { Enforcement::Audit };
    if spec.text_at(&["admission"]) == "false" {
        return (Enforcement::Audit, Vec::new());
    }
    let named = |action: &str| if action.eq_ignore_ascii_case("enforce") { Enforcement::Deny } else { lenient };
    let own = rule.at(&["validate", "failureAction"]).filter(|action| !action.is_null());
    let mut written = Vec::from_iter(items(rule, &["validate", "failureActionOverrides"]));
    if own.is_none() {
        written.extend(items(spec, &["validationFailureActionOverrides"]));
    }
    let mut overrides = Vec::new();
    for entry in written {
        overrides.push((of_description(entry, None), named(entry.text_at(&["action"]))));
    }
    (named(own.map_or(spec.text_at(&["validationFailureAction"]), Node::text)), overrides)
}

fn descriptions(rule: &Node, key: &str) -> Vec<Node> {
    let filters = rule.get(key).map_or(&[][..], |block| filters(block).0);
    filters.iter().filter_map(|filter| present(filter, "resources")).cloned().collect()
}

fn is_for_pods(rule: &Node) -> bool {
    let excluded = descriptions(rule, "exclude");
    let excludes_kinds = excluded.iter().any(|description| !items(description, &["kinds"]).is_empty());
    descriptions(rule, "match").iter().any(names_pods) && (!excludes_kinds || excluded.iter().any(names_pods))
}

/// One rule that picks pods by name or label, or mixes them with other kinds, ends generation for the whole policy.
fn generated_kinds(policy: &Node, spec: &Node) -> Vec<(&'static str, &'static str)> {
    for rule in items(spec, &["rules"]) {
        let mut patches_by_path = rule.at(&["mutate", "patchesJson6902"]).is_some();
        patches_by_path |= items(rule, &["mutate", "foreach"]).iter().any(|each| each.get("patchesJson6902").is_some());
        if patches_by_path || present(rule, "generate").is_some() {
            return Vec::new();
        }
        for description in [descriptions(rule, "match"), descriptions(rule, "exclude")].concat() {
            let picks =
                ["name", "names", "selector", "annotations"].iter().any(|key| present(&description, key).is_some());
            if picks || (names_pods(&description) && items(&description, &["kinds"]).len() > 1) {
                return Vec::new();
            }
        }
    }
    let chosen = policy.at(&["metadata", "annotations", "pod-policies.kyverno.io/autogen-controllers"]).map(Node::text);
    let is_chosen = |kind: &str| chosen.is_none_or(|list| list.split(',').any(|it| it == kind || it == "all"));
    CONTROLLERS.into_iter().filter(|(_, kind)| is_chosen(kind)).collect()
}

/// `for_pods` takes the place of each list of kinds that has `Pod`.
fn coverage(policy: &Node, rule: &Node, for_pods: Option<&Coverage>) -> Coverage {
    let block = |key| present(rule, key).map_or(EVERYTHING.negated(), |block| of_block(block, for_pods));
    let mut parts = vec![own_namespace(policy), block("match"), block("exclude").negated()];
    // Kyverno asks to be called for a deletion only if a rule names it.
    if descriptions(rule, "match").iter().all(|description| description.get("operations").is_none()) {
        parts.push(Coverage::Verbs(vec!["DELETE".to_owned()]).negated());
    }
    Coverage::All(parts)
}

fn excepted(policy: Object, rule_name: &str, exceptions: &[&Node]) -> Coverage {
    let policy_name = match policy.kind() {
        "Policy" => format!("{}/{}", policy.namespace(), policy.name()),
        _ => policy.name().to_owned(),
    };
    let names_rule = |entry: &Node| {
        entry.text_at(&["policyName"]) == policy_name
            && items(entry, &["ruleNames"]).iter().any(|it| fits(it.text(), rule_name))
    };
    let mut each = Vec::new();
    for spec in exceptions.iter().filter_map(|exception| exception.get("spec")) {
        let Some(block) = spec.get("match").filter(|_| items(spec, &["exceptions"]).iter().any(names_rule)) else {
            continue;
        };
        let has_conditions = spec.get("conditions").is_some_and(|conditions| !conditions.is_null_or_empty());
        let conditions = if has_conditions { Truth::Unknown(NEEDS_JMESPATH) } else { Truth::Yes };
        each.push(Coverage::All(vec![of_block(block, None), Coverage::Fixed(conditions)]));
    }
    Coverage::Any(each)
}
