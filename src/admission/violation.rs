//! What a rule has against a request, before it is worded as a finding.

use std::fmt::Write;

use smol_str::SmolStr;

use crate::diagnostic::source::Span;
use crate::diagnostic::{Code, Level};
use crate::kube::Object;
use crate::kube::cel::FieldRead;
use crate::yaml::Node;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Enforcement {
    /// The violation goes only to a log or a report.
    Audit,
    Warn,
    Deny,
}

impl Enforcement {
    pub(super) fn level(self) -> Level {
        match self {
            Enforcement::Audit => Level::Note,
            Enforcement::Warn => Level::Warning,
            Enforcement::Deny => Level::Error,
        }
    }

    /// The strictest of `validationActions`.
    pub(super) fn of_actions(actions: &[Node]) -> Option<Self> {
        let named = |action: &Node| match action.text() {
            "Deny" => Enforcement::Deny,
            "Warn" => Enforcement::Warn,
            _ => Enforcement::Audit,
        };
        actions.iter().map(named).max()
    }
}

/// A policy or one of its rules, as messages name it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct RuleTitle {
    pub(super) text: String,
    pub(super) span: Span,
}

impl RuleTitle {
    pub(super) fn of(policy: &Node) -> Self {
        RuleTitle { text: crate::kube::printed::title(policy), span: Object(policy).name_span() }
    }

    pub(super) fn at(&self, span: Span) -> Self {
        RuleTitle { text: self.text.clone(), span: span.or(self.span) }
    }
}

pub(super) struct Violation {
    pub(super) code: &'static Code,
    pub(super) rule: RuleTitle,
    pub(super) enforcement: Enforcement,
    /// In the policy's or the server's own words.
    pub(super) message: String,
    pub(super) field: BlamedField,
    /// The names and strings that the rule reads, besides those of `field`.
    pub(super) words: Vec<SmolStr>,
    /// Why the server may take the request all the same.
    pub(super) doubt: Option<String>,
}

impl Violation {
    pub(super) fn new(code: &'static Code, rule: RuleTitle, message: String, field: BlamedField) -> Self {
        Violation { code, rule, enforcement: Enforcement::Deny, message, field, words: Vec::new(), doubt: None }
    }
}

/// A rule that governs a request, and of which it is not known what it says.
pub(super) struct Unevaluated {
    pub(super) rule: RuleTitle,
    pub(super) why: String,
}

/// All that the rules say of one request.
#[derive(Default)]
pub(super) struct Opinions {
    pub(super) violations: Vec<Violation>,
    pub(super) unevaluated: Vec<Unevaluated>,
}

#[derive(Default)]
pub(super) struct BlamedField {
    /// Of the field, or else of the nearest thing around it that is written somewhere.
    pub(super) span: Span,
    /// Empty for the whole object.
    pub(super) path: String,
    pub(super) presence: FieldPresence,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum FieldPresence {
    #[default]
    Written,
    Missing,
    /// A controller or a plugin of the server has set it.
    Added,
}

impl BlamedField {
    pub(super) fn whole(object: &Node) -> Self {
        BlamedField { span: Object(object).name_span(), ..BlamedField::default() }
    }

    /// `node` has to be a part of `object`, and no copy of one.
    pub(super) fn of(object: &Node, node: &Node) -> Self {
        Self::of_read(object, FieldRead::of(node))
    }

    pub(super) fn lacking(object: &Node, node: &Node, missing: &str) -> Self {
        Self::of_read(object, FieldRead::lacking(node, Some(missing)))
    }

    pub(super) fn of_read(object: &Node, read: FieldRead) -> Self {
        let mut field = BlamedField::default();
        if !field.find(object, read.node) {
            return BlamedField::whole(object);
        }
        field.span = field.span.or(Object(object).name_span());
        if let Some(missing) = read.missing {
            field.push_key(missing);
            field.presence = FieldPresence::Missing;
        }
        if read.node.span.is_none() {
            field.presence = FieldPresence::Added;
        }
        field
    }

    fn push_key(&mut self, key: &str) {
        if key.contains('.') {
            self.path.extend(["[", key, "]"]);
        } else {
            self.path.extend([if self.path.is_empty() { "" } else { "." }, key]);
        }
    }

    fn find(&mut self, within: &Node, wanted: &Node) -> bool {
        if std::ptr::eq(within, wanted) {
            self.span = wanted.span;
            return true;
        }
        let length = self.path.len();
        for (index, item) in within.items().iter().enumerate() {
            let _ = write!(self.path, "[{index}]");
            if self.find(item, wanted) {
                self.span = self.span.or(within.span);
                return true;
            }
            self.path.truncate(length);
        }
        for entry in within.entries() {
            self.push_key(&entry.key.text);
            if self.find(&entry.value, wanted) {
                // A list or a map starts on the line after its name.
                let is_named_above = std::ptr::eq(&entry.value, wanted) && wanted.as_scalar().is_none();
                self.span = if is_named_above { entry.key.span.or(self.span) } else { self.span }.or(within.span);
                return true;
            }
            self.path.truncate(length);
        }
        false
    }
}
