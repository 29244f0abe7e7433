//! A validating policy of any tool, bound and ready to run.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::sync::Arc;

use super::coverage::{Coverage, selects_object};
use super::nodes::{items, map_of};
use super::request::{ApiRequest, RequestVerb};
use super::script::{Applicability, Assertion, PolicyScript, applicability};
use super::truth::Truth;
use super::violation::{BlamedField, Enforcement, Opinions, RuleTitle, Unevaluated, Violation};
use crate::diagnostic::code;
use crate::diagnostic::secrets::{Finder, MASK, Secrets};
use crate::diagnostic::source::Span;
use crate::kube::Object;
use crate::kube::cel::{Binding, Evaluation, RuleVerdict, StepBudget};
use crate::kube::printed::string;
use crate::yaml::{Node, Tag};

/// The server's limit on a message that an expression gives.
const MESSAGE_BYTES: usize = 5 << 10;

#[derive(Clone)]
pub(super) struct CelRule {
    pub(super) title: RuleTitle,
    pub(super) coverage: Coverage,
    /// Or else why it cannot be run.
    pub(super) script: Result<Arc<PolicyScript>, &'static str>,
    pub(super) enforcement: Enforcement,
    /// The first that takes a request goes before `enforcement`.
    pub(super) overrides: Vec<(Coverage, Enforcement)>,
    pub(super) on_error: OnError,
    pub(super) params: Params,
    pub(super) exceptions: Vec<Arc<CelException>>,
    /// Requests that its engine may be set up to leave alone, each with the reason.
    pub(super) doubts: Vec<(Coverage, &'static str)>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum OnError {
    Fail,
    Ignore,
    /// The expression is a tool's rewording, which differs between its releases.
    Doubt,
}

#[derive(Clone)]
pub(super) enum Params {
    None,
    Fixed(Node),
    Referenced(Arc<ParamReference>),
}

pub(super) struct ParamReference {
    /// A `paramRef`.
    pub(super) reference: Node,
    /// Every object of the `paramKind`.
    pub(super) candidates: Vec<Node>,
    pub(super) is_namespaced: bool,
    /// The cluster has no others.
    pub(super) are_all_known: bool,
}

/// A PolicyException of Kyverno's CEL kinds.
pub(super) struct CelException {
    pub(super) conditions: Vec<Assertion>,
    pub(super) spec: Node,
}

impl OnError {
    pub(super) fn of(holder: &Node) -> Self {
        if holder.text_at(&["failurePolicy"]) == "Ignore" { OnError::Ignore } else { OnError::Fail }
    }
}

impl ParamReference {
    fn find(&self, request: &ApiRequest) -> Result<Vec<&Node>, &'static str> {
        let namespace = match self.reference.text_at(&["namespace"]) {
            "" => request.sent.namespace(),
            written => written,
        };
        let mut found = Vec::new();
        for candidate in self.candidates.iter().filter(|it| !self.is_namespaced || Object(it).namespace() == namespace)
        {
            let is_meant = match (self.reference.text_at(&["name"]), self.reference.get("selector")) {
                ("", Some(selector)) => selects_object(selector, candidate),
                (name, _) => (Object(candidate).name() == name).into(),
            };
            match is_meant {
                Truth::Yes => found.push(candidate),
                Truth::Unknown(why) => return Err(why),
                Truth::No => {}
            }
        }
        if found.is_empty() && !self.are_all_known { Err("its parameters are not rendered") } else { Ok(found) }
    }
}

/// One rule on one request.
pub(super) struct Hearing<'h, 'a> {
    pub(super) rule: &'a CelRule,
    pub(super) request: &'a ApiRequest<'a>,
    pub(super) secrets: &'a Secrets,
    pub(super) budget: &'h mut StepBudget,
}

/// What the expressions see besides the request.
#[derive(Clone, Copy)]
struct PolicyInputs<'a> {
    request: &'a ApiRequest<'a>,
    params: Option<&'a Node>,
    /// The exceptions that allow only some values, and those as Kyverno's `exceptions`.
    partial: &'a [&'a CelException],
    allowed: &'a OnceCell<Node>,
}

impl<'a> PolicyInputs<'a> {
    fn binding(&self, name: &str) -> Option<Binding<'a>> {
        let request = self.request;
        Some(match (name, request.ty.verb) {
            ("object", RequestVerb::Delete) => Binding::Untyped(None),
            ("object", _) | ("oldObject", RequestVerb::Delete) => Binding::Subject(request.seen()),
            ("oldObject", _) => Binding::Untyped(request.old_seen()),
            ("params", _) => Binding::Untyped(self.params),
            ("request", _) => Binding::Untyped(Some(request.attributes())),
            ("namespaceObject", _) => Binding::Untyped(request.namespace_object()),
            ("exceptions", _) => Binding::Untyped(Some(self.allowed.get_or_init(|| allowed_by(self.partial)))),
            _ => return None,
        })
    }
}

fn allowed_by(exceptions: &[&CelException]) -> Node {
    let all = |key| Node::list(exceptions.iter().flat_map(|it| items(&it.spec, &[key])).cloned().collect(), Span::NONE);
    map_of(Span::NONE, [("allowedImages", all("images")), ("allowedValues", all("allowedValues"))])
}

/// Whether some match conditions may hold for a request.
pub(super) fn may_apply(conditions: &[Assertion], request: &ApiRequest, budget: &mut StepBudget) -> bool {
    let inputs = PolicyInputs { request, params: None, partial: &[], allowed: &OnceCell::new() };
    let binding = |name: &str| inputs.binding(name);
    !matches!(applicability(conditions, &mut Evaluation::new(&binding, &[], budget)), Applicability::Skips)
}

/// What one run of a script finds.
#[derive(Default)]
struct ScriptResult {
    violations: Vec<Violation>,
    unknown: Option<String>,
}

impl<'a> Hearing<'_, 'a> {
    /// `is_covered` is what the rule's coverage says of the request, and is not `No`.
    pub(super) fn hold(mut self, is_covered: Truth, opinions: &mut Opinions) {
        let mut result = ScriptResult::default();
        match &self.rule.script {
            Ok(script) => self.run_with_params(script, &mut result),
            Err(why) => result.unknown = Some((*why).to_owned()),
        }
        if result.violations.is_empty() && result.unknown.is_none() {
            return;
        }
        let (enforcement, is_enforced) = self.enforcement();
        if let Truth::Unknown(why) = Truth::all([is_covered, is_enforced]) {
            result.violations.clear();
            result.unknown.get_or_insert_with(|| why.to_owned());
        }
        let doubt = self.rule.doubts.iter().find(|(coverage, _)| coverage.takes(self.request) == Truth::Yes);
        for violation in result.violations {
            let doubt = violation.doubt.clone().or(doubt.map(|(_, why)| (*why).to_owned()));
            opinions.violations.push(Violation { enforcement, doubt, ..violation });
        }
        if let Some(why) = result.unknown {
            opinions.unevaluated.push(Unevaluated { rule: self.rule.title.clone(), why });
        }
    }

    fn enforcement(&self) -> (Enforcement, Truth) {
        for (coverage, enforcement) in &self.rule.overrides {
            let takes = coverage.takes(self.request);
            if takes != Truth::No {
                return (*enforcement, takes);
            }
        }
        (self.rule.enforcement, Truth::Yes)
    }

    fn run_with_params(&mut self, script: &'a PolicyScript, result: &mut ScriptResult) {
        let reference = match &self.rule.params {
            Params::None => return self.run(script, None, result),
            Params::Fixed(params) => return self.run(script, Some(params), result),
            Params::Referenced(reference) => reference,
        };
        let found = match reference.find(self.request) {
            Ok(found) => found,
            Err(why) => return result.unknown = Some(why.to_owned()),
        };
        let must_be_found = reference.reference.text_at(&["parameterNotFoundAction"]) != "Allow";
        if found.is_empty() && must_be_found && self.rule.on_error != OnError::Ignore {
            let message = "no params found for policy binding with `Deny` parameterNotFoundAction".to_owned();
            let rule = self.rule.title.at(reference.reference.span);
            let violation =
                Violation::new(code::POLICY_VIOLATION, rule, message, BlamedField::whole(self.request.sent.0));
            let doubt = Some("no app renders the parameters, but the cluster may have them".to_owned());
            result.violations.push(Violation { doubt, ..violation });
        }
        for params in found {
            self.run(script, Some(params), result);
        }
    }

    fn run(&mut self, script: &'a PolicyScript, params: Option<&'a Node>, result: &mut ScriptResult) {
        let mut partial = Vec::new();
        let mut in_doubt = None;
        for exception in &self.rule.exceptions {
            let inputs = PolicyInputs { request: self.request, params, partial: &[], allowed: &OnceCell::new() };
            let binding = |name: &str| inputs.binding(name);
            let is_partial = ["images", "allowedValues"].iter().any(|key| !items(&exception.spec, &[key]).is_empty());
            match applicability(&exception.conditions, &mut Evaluation::new(&binding, &[], self.budget)) {
                Applicability::Applies if is_partial => partial.push(&**exception),
                Applicability::Applies => return,
                Applicability::Skips => {}
                Applicability::Breaks(..) => in_doubt = Some("one of its exceptions ends in an error".to_owned()),
                Applicability::Unknown(why) => in_doubt = Some(why),
            }
        }
        let inputs = PolicyInputs { request: self.request, params, partial: &partial, allowed: &OnceCell::new() };
        let (failures, unknown) = self.failures(script, inputs, &mut in_doubt);
        if in_doubt.is_some() && !failures.is_empty() {
            result.unknown = in_doubt;
            return;
        }
        result.unknown = result.unknown.take().or(unknown);
        for failure in failures {
            result.violations.push(self.violation(script, failure, inputs));
        }
    }

    /// The validations that fail, and why some are not known. Sets `in_doubt` if the script may not apply at all.
    fn failures<'s>(
        &mut self,
        script: &'s PolicyScript,
        inputs: PolicyInputs<'s>,
        in_doubt: &mut Option<String>,
    ) -> (Vec<FailedAssertion<'s>>, Option<String>) {
        let binding = |name: &str| inputs.binding(name);
        let mut evaluation = Evaluation::new(&binding, &script.variables, self.budget);
        let mut failures = Vec::new();
        let mut unknown = None;
        let mut fail = |assertion, error, evaluation: &Evaluation| {
            let seen = inputs.request.seen();
            let field =
                evaluation.last_read().map_or_else(|| BlamedField::whole(seen), |it| BlamedField::of_read(seen, it));
            failures.push(FailedAssertion { assertion, error, field });
        };
        let mut validations = &script.validations[..];
        let mut audit_annotations = &script.audit_annotations[..];
        match applicability(&script.conditions, &mut evaluation) {
            Applicability::Applies => {}
            Applicability::Skips => return (Vec::new(), None),
            Applicability::Unknown(why) => *in_doubt = Some(why),
            Applicability::Breaks(condition, error) => {
                fail(condition, Some(error), &evaluation);
                validations = &[];
                audit_annotations = &[];
            }
        }
        for validation in validations {
            match evaluation.judge(&validation.program) {
                RuleVerdict::Holds => {}
                RuleVerdict::Fails(error) => fail(validation, error, &evaluation),
                RuleVerdict::Unknown(why) => unknown = Some(why),
            }
        }
        for annotation in audit_annotations {
            if let RuleVerdict::Fails(error @ Some(_)) = evaluation.judge(&annotation.program) {
                fail(annotation, error, &evaluation);
            }
        }
        // An error beside a plain failure is mostly its consequence.
        if self.rule.on_error == OnError::Ignore || failures.iter().any(|failure| failure.error.is_none()) {
            failures.retain(|failure| failure.error.is_none());
        }
        (failures, unknown)
    }

    fn violation(&mut self, script: &PolicyScript, failure: FailedAssertion, inputs: PolicyInputs) -> Violation {
        let FailedAssertion { assertion, error, field } = failure;
        let is_in_doubt = error.is_some() && self.rule.on_error == OnError::Doubt;
        let message = error.or_else(|| self.computed_message(script, assertion, inputs));
        let message = Vec::from_iter(message.as_ref().unwrap_or(&assertion.message).split_whitespace()).join(" ");
        Violation {
            words: script.words_of(&assertion.program),
            doubt: is_in_doubt
                .then(|| "the rule is one that Kyverno generates, and its releases differ in how".to_owned()),
            ..Violation::new(code::POLICY_VIOLATION, self.rule.title.at(assertion.span), message, field)
        }
    }

    /// An expression could spell a secret in a way that no mask knows, so it gets objects that are masked already.
    fn computed_message(
        &mut self,
        script: &PolicyScript,
        assertion: &Assertion,
        inputs: PolicyInputs,
    ) -> Option<String> {
        let program = assertion.message_program.as_ref()?;
        let finder = self.secrets.finder();
        let masked = ["object", "oldObject", "params", "namespaceObject"].map(|name| (name, OnceCell::new()));
        let binding = |name: &str| {
            let cell = masked.iter().find(|(own, _)| *own == name).map(|(_, cell)| cell);
            match (inputs.binding(name)?, cell) {
                (Binding::Subject(node) | Binding::Untyped(Some(node)), Some(cell)) => {
                    Some(Binding::Untyped(Some(cell.get_or_init(|| without_secrets(node, &finder)))))
                }
                (binding, _) => Some(binding),
            }
        };
        let message = Evaluation::new(&binding, &script.variables, self.budget).text(program)?;
        let message = message.trim();
        (!message.is_empty() && message.len() <= MESSAGE_BYTES).then(|| message.to_owned())
    }
}

struct FailedAssertion<'a> {
    assertion: &'a Assertion,
    /// `None` if it came out false.
    error: Option<String>,
    field: BlamedField,
}

fn without_secrets(object: &Node, finder: &Finder) -> Node {
    let mut masked = object.clone();
    if let Some(data) = masked.get_mut("data").filter(|_| Object(object).kind() == "Secret") {
        mask(data, &|_| Cow::Borrowed(MASK));
    }
    mask(&mut masked, &|text| finder.mask_value(text, MASK));
    masked
}

fn mask(node: &mut Node, masked: &dyn Fn(&str) -> Cow<str>) {
    if node.tag == Tag::Str {
        *node = string(masked(node.text()), node.span);
    }
    for item in node.as_list_mut().into_iter().flatten() {
        mask(item, masked);
    }
    if let Some(map) = node.as_map_mut() {
        for position in 0..map.len() {
            mask(map.value_mut(position), masked);
        }
    }
}

impl CelRule {
    pub(super) fn new(title: RuleTitle, coverage: Coverage, script: Result<PolicyScript, &'static str>) -> Self {
        CelRule {
            title,
            coverage,
            script: script.map(Arc::new),
            enforcement: Enforcement::Deny,
            overrides: Vec::new(),
            on_error: OnError::Fail,
            params: Params::None,
            exceptions: Vec::new(),
            doubts: Vec::new(),
        }
    }
}
