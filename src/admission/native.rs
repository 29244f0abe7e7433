//! Kubernetes' own admission policies and webhooks.

use std::sync::Arc;

use foldhash::HashMap;
use indexmap::IndexMap;

use super::cel_rule::{CelRule, OnError, ParamReference, Params};
use super::coverage::{Coverage, EVERYTHING};
use super::holdings::{Holdings, Sight};
use super::mutators::{Mutator, PolicySet};
use super::namespaces::Home;
use super::nodes::items;
use super::request::{RequestType, RequestVerb};
use super::script::{Assertion, PolicyScript, verbatim};
use super::seen::{ClusterDefaults, as_seen};
use super::violation::{Enforcement, RuleTitle};
use crate::kube::Object;
use crate::kube::printed::present;
use crate::yaml::Node;

pub(super) const GROUP: &str = "admissionregistration.k8s.io";
pub(super) const UNBOUND: &str = "no binding names it";
/// Gatekeeper's mutators are objects, which say more than its webhook does.
const GATEKEEPERS_WEBHOOK: &str = "mutation.gatekeeper.sh";

/// Finds the parameters of policies. Many policies share one kind of them.
pub(super) struct ParamSource<'a> {
    holdings: &'a Holdings<'a>,
    cluster: &'a ClusterDefaults,
    by_kind: IndexMap<(String, String), (Vec<Node>, bool)>,
}

impl<'a> ParamSource<'a> {
    pub(super) fn new(holdings: &'a Holdings<'a>, cluster: &'a ClusterDefaults) -> Self {
        ParamSource { holdings, cluster, by_kind: IndexMap::new() }
    }

    /// Every object that a policy may have been given.
    pub(super) fn into_objects(self) -> Vec<Node> {
        self.by_kind.into_values().flat_map(|(objects, _)| objects).collect()
    }

    pub(super) fn params(&mut self, kind: Option<&Node>, reference: Option<&Node>) -> Params {
        let (Some(kind), Some(reference)) = (kind, reference) else { return Params::None };
        let (group, name) = Object(kind).group_and_kind();
        let (candidates, is_namespaced) =
            self.by_kind.entry((group.to_owned(), name.to_owned())).or_insert_with(|| {
                let ty = RequestType::of(Object(kind), RequestVerb::Create, &self.cluster.crds);
                let objects = self.holdings.of_kind(group, name);
                let seen = objects.iter().map(|object| as_seen(object, false, &Home::default(), self.cluster));
                (seen.collect(), ty.is_known && ty.is_namespaced)
            });
        Params::Referenced(Arc::new(ParamReference {
            is_namespaced: *is_namespaced || present(reference, "namespace").is_some(),
            reference: reference.clone(),
            candidates: candidates.clone(),
            are_all_known: self.holdings.sight == Sight::Whole,
        }))
    }
}

pub(super) fn read(objects: &[Node], holdings: &Holdings, params: &mut ParamSource, set: &mut PolicySet) {
    let mut bindings: HashMap<(&str, &str), Vec<&Node>> = HashMap::default();
    for binding in objects.iter().filter(|object| Object(object).group() == GROUP) {
        if let (Some(kind), Some(spec)) = (Object(binding).kind().strip_suffix("Binding"), binding.get("spec")) {
            bindings.entry((kind, spec.text_at(&["policyName"]))).or_default().push(spec);
        }
    }
    for node in objects {
        let object = Object(node);
        let bindings = bindings.get(&(object.kind(), object.name())).map_or(&[][..], Vec::as_slice);
        match (object.group_and_kind(), node.get("spec")) {
            ((GROUP, "ValidatingAdmissionPolicy"), Some(spec)) if bindings.is_empty() && holdings.is_given(node) => {
                set.rules.push(CelRule::new(RuleTitle::of(node), coverage(spec, None), Err(UNBOUND)));
            }
            ((GROUP, "ValidatingAdmissionPolicy"), Some(spec)) => {
                let script = PolicyScript::read(spec, "validations", &verbatim);
                let unbound = CelRule::new(RuleTitle::of(node), EVERYTHING, Ok(script));
                for binding in bindings {
                    let Some(enforcement) = Enforcement::of_actions(items(binding, &["validationActions"])) else {
                        continue;
                    };
                    set.rules.push(CelRule {
                        coverage: coverage(spec, Some(binding)),
                        enforcement,
                        on_error: OnError::of(spec),
                        params: params.params(present(spec, "paramKind"), present(binding, "paramRef")),
                        ..unbound.clone()
                    });
                }
            }
            ((GROUP, "MutatingAdmissionPolicy"), Some(spec)) => {
                for binding in bindings {
                    let mutations = ["mutations", "variables"].iter().filter_map(|key| spec.get(key));
                    let mut mutator = Mutator::of_fields(RuleTitle::of(node), coverage(spec, Some(binding)), mutations);
                    if present(spec, "paramKind").is_none() {
                        mutator.conditions = Assertion::all(items(spec, &["matchConditions"]), &verbatim);
                    }
                    set.mutators.push(mutator);
                }
            }
            ((GROUP, "MutatingWebhookConfiguration"), _) => set.mutators.extend(of_webhooks(node)),
            (("autoscaling.k8s.io", "VerticalPodAutoscaler"), Some(spec)) => {
                set.mutators.extend(of_autoscaler(node, spec))
            }
            _ => {}
        }
    }
}

fn coverage(policy: &Node, binding: Option<&Node>) -> Coverage {
    // No policy can keep policies from being changed.
    let mut parts = vec![Coverage::kind(GROUP, "*AdmissionPolicy*").negated()];
    match policy.get("matchConstraints").filter(|it| !items(it, &["resourceRules"]).is_empty()) {
        Some(constraints) => parts.push(Coverage::of_match_resources(constraints)),
        None => parts.push(EVERYTHING.negated()),
    }
    parts.extend(binding.and_then(|binding| binding.get("matchResources")).map(Coverage::of_match_resources));
    Coverage::All(parts)
}

fn of_webhooks(configuration: &Node) -> Vec<Mutator> {
    let mut mutators = Vec::new();
    for webhook in items(configuration, &["webhooks"]).iter().filter(|it| it.text_at(&["name"]) != GATEKEEPERS_WEBHOOK)
    {
        let coverage = Coverage::All(vec![Coverage::of_rules(webhook, "rules"), Coverage::of_selectors(webhook)]);
        let mut mutator = Mutator::of_anything(RuleTitle::of(configuration), coverage);
        mutator.conditions = Assertion::all(items(webhook, &["matchConditions"]), &verbatim);
        mutators.push(mutator);
    }
    mutators
}

/// Its webhook registers itself, and so is in no manifest.
fn of_autoscaler(autoscaler: &Node, spec: &Node) -> Option<Mutator> {
    if spec.text_at(&["updatePolicy", "updateMode"]) == "Off" {
        return None;
    }
    let namespace = Coverage::Namespaces(vec![Object(autoscaler).namespace().to_owned()]);
    let pods = Coverage::Names(vec![format!("{}-*", spec.text_at(&["targetRef", "name"]))]);
    Some(Mutator::of_resources(RuleTitle::of(autoscaler), Coverage::All(vec![namespace, pods])))
}
