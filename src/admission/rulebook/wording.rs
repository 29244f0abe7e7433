//! From violations to findings.

use crate::admission::made::Offspring;
use crate::admission::native::UNBOUND;
use crate::admission::violation::{Enforcement, RuleTitle, Unevaluated, Violation};
use crate::diagnostic::{CitedRule, Diagnostic, Level, RULE_LABEL, code};
use crate::kube::cel::TOO_COSTLY;
use crate::kube::printed::{subject, title};
use crate::yaml::Node;

/// What a violation is about.
pub(super) enum Accused<'a> {
    Itself,
    Deletion,
    Offspring(&'a Offspring),
}

pub(super) fn of_violation(
    violation: &Violation,
    manifest: &Node,
    accused: Accused,
    mutator: Option<&RuleTitle>,
) -> Diagnostic {
    let Violation { rule, message, field, .. } = violation;
    let is_in_doubt = violation.doubt.is_some() || mutator.is_some();
    let (what, path) = match accused {
        Accused::Offspring(made) => {
            (format!("the {} of {}", made.noun, title(manifest)), [made.template.as_str(), &field.path].join("."))
        }
        Accused::Deletion => (format!("the deletion of {}", title(manifest)), field.path.clone()),
        Accused::Itself => (title(manifest), field.path.clone()),
    };
    let verb = match violation.enforcement {
        Enforcement::Deny if is_in_doubt => "may refuse",
        Enforcement::Deny => "refuses",
        Enforcement::Warn => "warns about",
        Enforcement::Audit => "reports",
    };
    let mut finding = Diagnostic::finding(violation.code, format_args!("{} {verb} {what}: {message}", rule.text))
        .at_most(violation.enforcement.level())
        .at(field.span)
        .about(subject(manifest, path.trim_end_matches('.')))
        .related(rule.span, RULE_LABEL);
    let denies = violation.enforcement == Enforcement::Deny;
    finding.rule = Some(CitedRule { name: rule.text.clone(), complaint: message.clone(), denies });
    if is_in_doubt {
        finding = finding.at_most(Level::Warning);
    }
    if let Some(mutator) = mutator {
        finding = finding.note(format_args!("{} may change the field first", mutator.text));
    }
    match &violation.doubt {
        Some(doubt) => finding.note(doubt),
        None => finding,
    }
}

pub(super) fn of_unevaluated(Unevaluated { rule, why }: &Unevaluated) -> Diagnostic {
    let mut finding = Diagnostic::finding(code::NOT_EVALUATED, format_args!("{} is not evaluated: {why}", rule.text));
    finding.rule = Some(CitedRule { name: rule.text.clone(), complaint: why.clone(), denies: false });
    if why == UNBOUND {
        finding.level = Level::Warning;
        finding = finding.hint("add a ValidatingAdmissionPolicyBinding, as a cluster would need too");
    }
    if why == TOO_COSTLY {
        finding.level = Level::Warning;
        finding = finding.note("the server has a similar limit, and under `failurePolicy: Fail` refuses the object");
    }
    finding.at(rule.span)
}
