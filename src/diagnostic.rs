//! Errors and findings, as plain data with spans. [`Report`] is the same, worked out for people.

mod amplification;
pub(crate) mod code;
pub(crate) mod fold;
pub(crate) mod ignore;
mod odd_spaces;
mod policy;
pub(crate) mod printable;
mod report;
pub(crate) mod secrets;
pub(crate) mod slips;
pub(crate) mod source;
pub(crate) mod source_line;
mod stand;
pub(crate) mod suggest;

use std::fmt::Display;
use std::io;
use std::path::Path;

pub(crate) use code::Code;
pub(crate) use policy::Policy;
pub use report::Report;
pub(crate) use report::{RULE_LABEL, VALUE_LABEL};

use crate::diagnostic::source::{SourcesFull, Span};
use crate::go::pattern::InvalidPattern;
use crate::util::cancel::Cancelled;

pub(crate) type Result<T, E = Diagnostic> = std::result::Result<T, E>;

/// How much a report matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Level {
    /// Worth knowing. It never fails a build.
    Note,
    /// Probably a mistake. It fails a strict build.
    Warning,
    /// The build failed.
    Error,
}

impl Level {
    pub(crate) fn word(self) -> &'static str {
        ["note", "warning", "error"][self as usize]
    }
}

/// What a caller can do about an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// The input has to change.
    Broken,
    /// A server or the cache could not supply something, so the input may be right.
    Unreachable,
    /// It needs a flag, such as `--enable-helm` or `--allow-read`.
    NotAllowed,
    /// Nobody waits for the answer any more.
    Cancelled,
}

impl Kind {
    pub(crate) fn word(self) -> &'static str {
        ["broken", "unreachable", "not-allowed", "cancelled"][self as usize]
    }
}

/// An error or a finding. Messages have no final period, put values in backticks, and never hold a Secret's value.
#[derive(Clone, Debug)]
pub(crate) struct Diagnostic(Box<Details>);

#[derive(Clone, Debug)]
pub(crate) struct Details {
    /// For a finding, what its code and its circumstances suggest. A [`Policy`] has the last word.
    pub(crate) level: Level,
    pub(crate) kind: Kind,
    /// For what is unreachable: no network and no cache would help.
    pub(crate) is_lasting: bool,
    pub(crate) code: Option<&'static Code>,
    pub(crate) message: String,
    pub(crate) span: Span,
    /// The object and the field that a finding is about. With its code and place, they are its identity.
    pub(crate) subject: Option<Subject>,
    /// A few words under the source line.
    pub(crate) label: String,
    /// Other places that take part, each with a few words.
    pub(crate) related: Vec<(Span, String)>,
    pub(crate) notes: Vec<String>,
    pub(crate) hints: Vec<String>,
    /// What a "did you mean" among the hints stands for.
    pub(crate) correction: Option<Correction>,
    /// For an unknown field, those that could stand in its place.
    pub(crate) choices: &'static [&'static str],
    /// The entries that included the failing kustomization, innermost first.
    pub(crate) chain: Vec<Span>,
    /// What this has in common with others at any place, so that all are reported once. It follows "since".
    pub(crate) shared_cause: Option<String>,
    /// Present if the finding comes from one of a cluster's own admission rules.
    pub(crate) rule: Option<CitedRule>,
}

#[derive(Clone, Debug)]
pub(crate) struct Correction {
    pub(crate) given: String,
    pub(crate) meant: String,
}

/// Two findings on one field are not the same unless this is.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct CitedRule {
    /// As messages name the policy.
    pub(crate) name: String,
    /// What it says, which does not name the object.
    pub(crate) complaint: String,
    /// It does more than warn or audit, even if the finding is in doubt.
    pub(crate) denies: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Subject {
    pub(crate) kind: String,
    /// Empty if the object has none.
    pub(crate) namespace: String,
    pub(crate) name: String,
    /// As `explain` takes it. Empty for the whole object.
    pub(crate) field: String,
}

impl Diagnostic {
    pub(crate) fn error(message: impl Display) -> Self {
        Self(Box::new(Details {
            level: Level::Error,
            kind: Kind::Broken,
            is_lasting: false,
            code: None,
            message: message.to_string(),
            span: Span::NONE,
            subject: None,
            label: String::new(),
            related: Vec::new(),
            notes: Vec::new(),
            hints: Vec::new(),
            correction: None,
            choices: &[],
            chain: Vec::new(),
            shared_cause: None,
            rule: None,
        }))
    }

    pub(crate) fn cannot_write(path: &Path, error: &io::Error) -> Self {
        Self::error(format_args!("cannot write `{}`: {error}", path.display()))
    }

    pub(crate) fn finding(code: &'static Code, message: impl Display) -> Self {
        let mut finding = Self::error(message);
        finding.0.level = code.level;
        finding.0.code = Some(code);
        finding
    }

    pub(crate) fn of_kind(mut self, kind: Kind) -> Self {
        self.0.kind = kind;
        self
    }

    /// For a finding that rests on something which krender cannot see.
    pub(crate) fn at_most(mut self, level: Level) -> Self {
        self.0.level = self.0.level.min(level);
        self
    }

    /// For a finding that is certain here, though others of its code are not.
    pub(crate) fn certain(mut self) -> Self {
        self.0.level = Level::Error;
        self
    }

    /// Names a cause that others may share, unless one is known already.
    pub(crate) fn caused_by(mut self, cause: impl Display) -> Self {
        self.0.shared_cause.get_or_insert_with(|| cause.to_string());
        self
    }

    /// Sets the place, unless a more exact one is already known.
    pub(crate) fn at(mut self, span: Span) -> Self {
        self.0.span = self.0.span.or(span);
        self
    }

    /// Names the object and the field, unless they are already known.
    pub(crate) fn about(mut self, subject: Subject) -> Self {
        self.0.subject.get_or_insert(subject);
        self
    }

    pub(crate) fn label(mut self, label: impl Display) -> Self {
        self.0.label = label.to_string();
        self
    }

    pub(crate) fn related(mut self, span: Span, label: impl Display) -> Self {
        if !span.is_none() && span != self.0.span {
            self.0.related.push((span, label.to_string()));
        }
        self
    }

    /// Blames `span` if no place is known yet, and mentions it otherwise.
    pub(crate) fn during(self, span: Span, label: impl Display) -> Self {
        self.at(span).related(span, label)
    }

    pub(crate) fn note(mut self, note: impl Display) -> Self {
        self.0.notes.push(note.to_string());
        self
    }

    /// Says how to fix it.
    pub(crate) fn hint(mut self, hint: impl Display) -> Self {
        self.0.hints.push(hint.to_string());
        self
    }

    pub(crate) fn did_you_mean(self, given: &str, meant: &str) -> Self {
        self.hint(format_args!("did you mean `{meant}`?")).corrected_by(given, meant)
    }

    /// For a hint with a wording of its own.
    pub(crate) fn corrected_by(mut self, given: &str, meant: &str) -> Self {
        self.0.correction = Some(Correction { given: given.to_owned(), meant: meant.to_owned() });
        self
    }

    /// Adds "did you mean" if one of `known` is close to `given`.
    pub(crate) fn suggest<'a>(self, given: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        match suggest::closest(given, known) {
            Some(closest) => self.did_you_mean(given, closest),
            None => self,
        }
    }

    /// Records the entry that led to the kustomization in which this arose.
    pub(crate) fn included_by(mut self, entry: Span) -> Self {
        if self.0.span.is_none() {
            self.0.span = entry;
        } else {
            self.0.chain.push(entry);
        }
        self
    }
}

impl std::ops::Deref for Diagnostic {
    type Target = Details;

    fn deref(&self) -> &Details {
        &self.0
    }
}

impl std::ops::DerefMut for Diagnostic {
    fn deref_mut(&mut self) -> &mut Details {
        &mut self.0
    }
}

impl Display for Diagnostic {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Diagnostic {}

impl From<Cancelled> for Diagnostic {
    fn from(_: Cancelled) -> Self {
        Self::error("the run was cancelled").of_kind(Kind::Cancelled)
    }
}

impl From<SourcesFull> for Diagnostic {
    fn from(_: SourcesFull) -> Self {
        Self::error("this run has read more than the limit of 4 GiB of text").hint("build fewer roots at a time")
    }
}

impl From<InvalidPattern> for Diagnostic {
    fn from(InvalidPattern { pattern, why }: InvalidPattern) -> Self {
        let error = Self::error(format_args!("`{pattern}` is not a valid regular expression: {why}"));
        error.hint(if pattern.starts_with('*') {
            "write `.*` for any text"
        } else {
            "put `\\` before a character that should match itself"
        })
    }
}

impl From<rayon::ThreadPoolBuildError> for Diagnostic {
    fn from(error: rayon::ThreadPoolBuildError) -> Self {
        Self::error(format_args!("cannot start a thread: {error}")).hint("raise the limit on memory or processes")
    }
}
