//! All the rules of one destination, and what they say of its objects.

mod reading;
mod wording;

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use smol_str::SmolStr;

use super::cel_rule::{CelRule, Hearing, may_apply};
use super::coverage::Coverage;
use super::holdings::Sight;
use super::mutators::Mutator;
use super::namespaces::Home;
use super::quota::{self, Charge};
use super::request::{ApiRequest, RequestType, RequestVerb};
use super::seen::{ClusterDefaults, as_sent, inherit_labels};
use super::truth::Truth;
use super::violation::{FieldPresence, Opinions, RuleTitle, Unevaluated, Violation};
use super::{limit_range, made, pod_security};
use crate::diagnostic::secrets::Secrets;
use crate::diagnostic::{Diagnostic, code};
use crate::kube::Object;
use crate::kube::cel::{StepBudget, TOO_COSTLY};
use crate::targets::ApplyMethod;
use crate::util::once::SharedMap;
use crate::util::parallel;
use crate::yaml::Node;
use wording::Accused;

/// The objects that are judged first, before the rules that ran out of steps are counted.
const BATCH: usize = 32;
/// A rule that has run out of steps on this many objects is not tried on more.
const MOST_OVERRUNS: usize = 8;

#[derive(Default)]
pub(crate) struct Rulebook {
    /// By namespace. Empty if nothing governs any object.
    homes: HashMap<String, Home>,
    nowhere: Home,
    rules: Vec<CelRule>,
    mutators: Vec<Mutator>,
    cluster: ClusterDefaults,
    minor: Option<u32>,
    sight: Sight,
    /// What it was read from.
    sources: Vec<Node>,
    by_type: SharedMap<(SmolStr, SmolStr, RequestVerb), Arc<RulesOfType>>,
}

/// The rules that may govern one type of request, each with what is left of its coverage.
struct RulesOfType {
    ty: RequestType,
    rules: Vec<(usize, Coverage)>,
}

/// What an app or a person does with one object. Both are as their destination gets them.
#[derive(Clone, Copy)]
pub(crate) struct Submission<'a> {
    /// `None` for a deletion.
    pub(crate) new: Option<&'a Node>,
    /// `None` for a creation.
    pub(crate) old: Option<&'a Node>,
    pub(crate) method: ApplyMethod,
}

/// What the rules say of one submission.
#[derive(Default)]
pub(crate) struct Ruling {
    /// About the object itself.
    pub(crate) own: Vec<Diagnostic>,
    /// About the pods, Jobs and claims that it makes.
    pub(crate) of_offspring: Vec<Diagnostic>,
    unevaluated: Vec<Unevaluated>,
    charges: Vec<Charge>,
}

/// What the requests of one submission share.
struct Sitting<'a> {
    secrets: &'a Secrets,
    given_up: &'a HashSet<RuleTitle>,
    budget: StepBudget,
    ruling: Ruling,
}

impl Rulebook {
    pub(crate) fn is_empty(&self) -> bool {
        self.homes.is_empty() && self.rules.is_empty()
    }

    /// Whether the two are sure to say the same of every object.
    pub(crate) fn agrees_with(&self, other: &Rulebook) -> bool {
        (self.minor, self.sight, self.sources.len()) == (other.minor, other.sight, other.sources.len())
            && self.sources.iter().zip(&other.sources).all(|(ours, theirs)| ours.same_content(theirs))
    }

    /// The findings on some objects that are all created. Each object and each finding has the number of its owner.
    pub(crate) fn findings(
        &self,
        objects: &[(usize, &Node, ApplyMethod)],
        secrets: &Secrets,
    ) -> Vec<(usize, Diagnostic)> {
        let creation = |&(_, object, method)| Submission { new: Some(object), old: None, method };
        let rulings = self.judge_all(&Vec::from_iter(objects.iter().map(creation)), secrets);
        let mut findings = Vec::new();
        let mut charges = Vec::new();
        let mut named = HashSet::default();
        for (&(owner, object, _), ruling) in objects.iter().zip(&rulings) {
            findings.extend(ruling.own.iter().chain(&ruling.of_offspring).map(|finding| (owner, finding.clone())));
            for unevaluated in ruling.unevaluated.iter().filter(|it| named.insert((owner, &it.rule, &it.why))) {
                findings.push((owner, wording::of_unevaluated(unevaluated)));
            }
            charges.extend(ruling.charges.iter().map(|charge| (owner, object, charge)));
        }
        findings.extend(quota::overdrawn(charges.into_iter()));
        findings
    }

    pub(crate) fn judge_all(&self, submissions: &[Submission], secrets: &Secrets) -> Vec<Ruling> {
        let mut rulings = Vec::new();
        let mut overruns: HashMap<RuleTitle, usize> = HashMap::default();
        let mut given_up = HashSet::default();
        let mut rest = submissions;
        while !rest.is_empty() {
            // The batches grow, so that a costly rule is met early and a large cluster is not held up.
            let (batch, later) = rest.split_at(rest.len().min(BATCH.max(rulings.len())));
            rest = later;
            let are_many = batch.len() >= crate::checks::MANY_OBJECTS;
            for ruling in parallel::map(batch, are_many, |submission| self.judge(submission, secrets, &given_up)) {
                for overrun in ruling.unevaluated.iter().filter(|it| it.why == TOO_COSTLY) {
                    *overruns.entry(overrun.rule.clone()).or_default() += 1;
                }
                rulings.push(ruling);
            }
            given_up
                .extend(overruns.iter().filter(|(_, count)| **count >= MOST_OVERRUNS).map(|(rule, _)| rule.clone()));
        }
        rulings
    }

    fn judge(&self, submission: &Submission, secrets: &Secrets, given_up: &HashSet<RuleTitle>) -> Ruling {
        let (manifest, verb) = match (submission.new, submission.old) {
            (Some(new), None) => (new, RequestVerb::Create),
            (Some(new), Some(_)) => (new, RequestVerb::Update),
            (None, Some(old)) => (old, RequestVerb::Delete),
            (None, None) => return Ruling::default(),
        };
        let mut sitting = Sitting { secrets, given_up, budget: StepBudget::default(), ruling: Ruling::default() };
        let sent = as_sent(manifest, submission.method);
        let old = submission.old.map(|old| as_sent(old, submission.method));
        let rules = self.rules_for(Object(manifest), verb);
        let request = self.request(&rules.ty, &sent, old.as_ref());
        let own = self.hear(&rules, &request, 1, &mut sitting);
        for violation in &own {
            let mutator = self.mutator_of(violation, &[&request], &mut sitting.budget);
            sitting.ruling.own.push(wording::of_violation(
                violation,
                manifest,
                if verb == RequestVerb::Delete { Accused::Deletion } else { Accused::Itself },
                mutator,
            ));
        }
        if verb == RequestVerb::Delete {
            return sitting.ruling;
        }
        let mut told = own;
        for mut offspring in made::of(Object(&sent)) {
            if Object(&offspring.node).kind() == "Job" {
                inherit_labels(&mut offspring.node);
            }
            let rules = self.rules_for(Object(&offspring.node), RequestVerb::Create);
            let made = self.request(&rules.ty, &offspring.node, None);
            let mut violations = self.hear(&rules, &made, offspring.lasting, &mut sitting);
            violations.retain(|violation| !told.iter().any(|earlier| repeats(violation, earlier)));
            for violation in &violations {
                let mutator = self.mutator_of(violation, &[&made, &request], &mut sitting.budget);
                sitting.ruling.of_offspring.push(wording::of_violation(
                    violation,
                    manifest,
                    Accused::Offspring(&offspring),
                    mutator,
                ));
            }
            told.extend(violations);
        }
        sitting.ruling
    }

    fn rules_for(&self, object: Object, verb: RequestVerb) -> Arc<RulesOfType> {
        self.by_type.get_or_compute((object.api_version().into(), object.kind().into(), verb), || {
            let ty = RequestType::of(object, verb, &self.cluster.crds);
            let mut rules = Vec::from_iter(self.rules.iter().map(|rule| rule.coverage.for_type(&ty)).enumerate());
            rules.retain(|(_, coverage)| !matches!(coverage, Coverage::Fixed(Truth::No)));
            Arc::new(RulesOfType { ty, rules })
        })
    }

    fn request<'a>(&'a self, ty: &'a RequestType, sent: &'a Node, old: Option<&'a Node>) -> ApiRequest<'a> {
        let home = self.homes.get(Object(sent).namespace()).filter(|_| ty.is_namespaced);
        ApiRequest::new(ty, sent, old, home.unwrap_or(&self.nowhere), &self.cluster)
    }

    /// Runs the rules in the server's order.
    fn hear(&self, rules: &RulesOfType, request: &ApiRequest, lasting: i128, sitting: &mut Sitting) -> Vec<Violation> {
        let mut opinions = Opinions::default();
        limit_range::check(request, &mut opinions.violations);
        pod_security::check(request, self.minor, &mut opinions.violations);
        for (index, coverage) in &rules.rules {
            let rule = &self.rules[*index];
            let is_covered = coverage.takes(request);
            if is_covered == Truth::No {
                continue;
            }
            if !sitting.given_up.is_empty() && sitting.given_up.contains(&rule.title) {
                opinions.unevaluated.push(Unevaluated { rule: rule.title.clone(), why: TOO_COSTLY.to_owned() });
                continue;
            }
            Hearing { rule, request, secrets: sitting.secrets, budget: &mut sitting.budget }
                .hold(is_covered, &mut opinions);
        }
        sitting.ruling.charges.extend(quota::check(request, lasting, &mut opinions.violations));
        sitting.ruling.unevaluated.extend(opinions.unevaluated);
        for violation in opinions.violations.iter_mut().filter(|violation| violation.doubt.is_none()) {
            violation.doubt = self.doubt_about(violation, request).map(str::to_owned);
        }
        opinions.violations
    }

    /// What is not rendered may still fill in a field that the object lacks.
    fn doubt_about(&self, violation: &Violation, request: &ApiRequest) -> Option<&'static str> {
        let field = &violation.field;
        match (field.presence, self.sight) {
            (FieldPresence::Written, _) => None,
            (FieldPresence::Added, _) => {
                Some("Kubernetes adds this field by itself, in a way that clusters can differ in")
            }
            _ if !request.ty.is_known && !field.path.starts_with("metadata") => {
                Some("the CRD is not known, and may give the field a default")
            }
            (_, Sight::LacksCharts | Sight::LacksApps) => {
                Some("an app that could not be rendered may fill in the field")
            }
            (_, Sight::Root) if violation.code == code::RESOURCE_QUOTA && request.home.namespace.is_none() => {
                Some("a LimitRange from elsewhere may fill in the field")
            }
            _ => None,
        }
    }

    /// One that may change the field in any of the requests that lead to the violation.
    fn mutator_of(
        &self,
        violation: &Violation,
        requests: &[&ApiRequest],
        budget: &mut StepBudget,
    ) -> Option<&RuleTitle> {
        for mutator in self.mutators.iter().filter(|mutator| mutator.may_mend(violation)) {
            for request in requests.iter().filter(|request| request.ty.verb != RequestVerb::Delete) {
                if mutator.coverage.takes(request) != Truth::No && may_apply(&mutator.conditions, request, budget) {
                    return Some(&mutator.title);
                }
            }
        }
        None
    }
}

/// A policy for workloads and pods alike has the same against both. That is told once.
fn repeats(violation: &Violation, earlier: &Violation) -> bool {
    violation.rule.text == earlier.rule.text
        && violation.enforcement <= earlier.enforcement
        && (violation.doubt.is_some() || earlier.doubt.is_none())
        && (violation.code == code::POLICY_VIOLATION || violation.field.span == earlier.field.span)
}
