//! Wording what the server has against an update. A message never quotes a value that may be secret.

use std::fmt::Display;

use super::fields::FieldPair;
use crate::diagnostic::{Code, Diagnostic, code};
use crate::kube::Object;
use crate::kube::printed::{subject, title};

pub(super) struct Refusals<'a> {
    object: Object<'a>,
    findings: Vec<Diagnostic>,
}

impl<'a> Refusals<'a> {
    pub(super) fn new(object: Object<'a>) -> Self {
        Refusals { object, findings: Vec::new() }
    }

    /// Refuses any change to a field.
    pub(super) fn keep(&mut self, field: &FieldPair) {
        self.keep_except(field, |_| false);
    }

    /// Refuses the first change to a field that `is_free` does not allow.
    pub(super) fn keep_except(&mut self, field: &FieldPair, is_free: impl Fn(&FieldPair) -> bool) {
        let Some(change) = field.certain_changes().into_iter().find(|change| !is_free(change)) else { return };
        let mut finding = self.finding(code::IMMUTABLE_FIELD, field, "is immutable");
        finding.span = change.span;
        if change.path != field.path {
            finding = finding.note(format_args!("`{}` changes", change.path));
        }
        self.findings.push(finding);
    }

    /// Refuses a change to a field that has a value already.
    pub(super) fn keep_once_set(&mut self, field: &FieldPair) {
        if field.old.is_some() {
            self.keep(field);
        }
    }

    /// `fault` ends a sentence that starts with the field and the object.
    pub(super) fn refuse(&mut self, field: &FieldPair, fault: impl Display, hint: &str) {
        self.findings.push(self.finding(code::REFUSED_UPDATE, field, fault).hint(hint));
    }

    pub(super) fn into_findings(self) -> Vec<Diagnostic> {
        self.findings
    }

    fn finding(&self, code: &'static Code, field: &FieldPair, fault: impl Display) -> Diagnostic {
        let message = format!("`{}` of {} {fault}", field.path, title(self.object.0));
        Diagnostic::finding(code, message).at(field.span).about(subject(self.object.0, &field.path))
    }
}
