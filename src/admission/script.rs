//! The expressions of a policy. Kubernetes, Kyverno and Gatekeeper write them in the same way.

use std::borrow::Cow;
use std::sync::Arc;

use foldhash::HashMap;
use smol_str::SmolStr;

use super::nodes::items;
use crate::diagnostic::source::Span;
use crate::kube::cel::{self, CelProgram, Evaluation, NamedProgram, RuleVerdict};
use crate::yaml::Node;

#[derive(Default)]
pub(super) struct PolicyScript {
    pub(super) conditions: Vec<Assertion>,
    pub(super) variables: Vec<NamedProgram>,
    pub(super) validations: Vec<Assertion>,
    /// They can only fail by an error.
    pub(super) audit_annotations: Vec<Assertion>,
}

pub(super) struct Assertion {
    pub(super) program: Arc<CelProgram>,
    pub(super) span: Span,
    pub(super) message: String,
    pub(super) message_program: Option<Arc<CelProgram>>,
}

/// Changes the text of each expression before it is compiled.
pub(super) type Rewording<'r> = &'r dyn Fn(&str) -> Cow<str>;

pub(super) fn verbatim(text: &str) -> Cow<'_, str> {
    Cow::Borrowed(text)
}

fn compile(text: &str, reword: Rewording) -> Arc<CelProgram> {
    cel::compile(&reword(text)).unwrap_or_else(|_| Arc::new(CelProgram::unsupported("it is not well-formed")))
}

impl PolicyScript {
    /// `validations` is the key under which `holder` has those.
    pub(super) fn read(holder: &Node, validations: &str, reword: Rewording) -> Self {
        let mut variables = Vec::new();
        for variable in items(holder, &["variables"]) {
            let program = compile(variable.text_at(&["expression"]), reword);
            variables.push(NamedProgram { name: variable.text_at(&["name"]).into(), program });
        }
        PolicyScript {
            conditions: Assertion::all(items(holder, &["matchConditions"]), reword),
            variables,
            validations: Assertion::all(items(holder, &[validations]), reword),
            audit_annotations: Assertion::all(items(holder, &["auditAnnotations"]), reword),
        }
    }

    /// The names and strings of a program, and of the variables that it reads.
    pub(super) fn words_of(&self, program: &CelProgram) -> Vec<SmolStr> {
        let mut words = Vec::new();
        let mut unread: HashMap<_, _> = self.variables.iter().map(|it| (&it.name, &*it.program)).collect();
        let mut pending = vec![program];
        while let Some(program) = pending.pop() {
            words.extend_from_slice(program.words());
            pending.extend(program.variables().iter().filter_map(|name| unread.remove(name)));
        }
        words
    }
}

impl Assertion {
    pub(super) fn all(written: &[Node], reword: Rewording) -> Vec<Self> {
        let mut assertions = Vec::new();
        for item in written {
            let Some(expression) = item.get("expression").or(item.get("valueExpression")) else { continue };
            let message_text = Some(item.text_at(&["messageExpression"])).filter(|text| !text.is_empty());
            let message = match item.text_at(&["message"]).trim() {
                "" => format!("failed expression: {}", expression.text()),
                message => message.to_owned(),
            };
            assertions.push(Assertion {
                program: compile(expression.text(), reword),
                span: expression.span,
                message,
                message_program: message_text.map(|text| compile(text, reword)),
            });
        }
        assertions
    }
}

/// What match conditions come to.
pub(super) enum Applicability<'a> {
    Applies,
    Skips,
    /// A condition ends in this error, and no other is false.
    Breaks(&'a Assertion, String),
    Unknown(String),
}

pub(super) fn applicability<'a>(conditions: &'a [Assertion], evaluation: &mut Evaluation<'_, 'a>) -> Applicability<'a> {
    let mut whole = Applicability::Applies;
    for condition in conditions {
        match (evaluation.judge(&condition.program), &whole) {
            (RuleVerdict::Fails(None), _) => return Applicability::Skips,
            (RuleVerdict::Unknown(why), _) => whole = Applicability::Unknown(why),
            (RuleVerdict::Fails(Some(error)), Applicability::Applies) => {
                whole = Applicability::Breaks(condition, error)
            }
            _ => {}
        }
    }
    whole
}
