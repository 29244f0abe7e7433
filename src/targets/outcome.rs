//! What becomes of a target in one state of the files.

use crate::diagnostic::{Diagnostic, Kind, Result};
use crate::kustomize::engine::Built;
use crate::template;

#[derive(Clone)]
pub(crate) enum Outcome<T = Built> {
    Rendered(T),
    /// The input has to change.
    Failed(Diagnostic),
    /// What the target needs cannot be had here, so the input may well be right.
    Skipped(Diagnostic),
    /// This state has no such target.
    Absent,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Status {
    Rendered,
    Failed,
    Skipped,
    Absent,
}

impl Status {
    pub(crate) fn word(self) -> &'static str {
        match self {
            Status::Rendered => "rendered",
            Status::Failed => "failed",
            Status::Skipped => "skipped",
            Status::Absent => "absent",
        }
    }
}

impl<T> Outcome<T> {
    /// A root is never skipped: `krender build` has to render it wherever it runs.
    pub(crate) fn of_root(result: Result<T>) -> Self {
        result.map_or_else(Outcome::Failed, Outcome::Rendered)
    }

    pub(super) fn of_app(result: Result<T>) -> Self {
        match result {
            Ok(built) => Outcome::Rendered(built),
            Err(error) if error.kind == Kind::Unreachable => Outcome::Skipped(error),
            Err(error) => Outcome::Failed(error),
        }
    }

    pub(crate) fn status(&self) -> Status {
        match self {
            Outcome::Rendered(_) => Status::Rendered,
            Outcome::Failed(_) => Status::Failed,
            Outcome::Skipped(_) => Status::Skipped,
            Outcome::Absent => Status::Absent,
        }
    }

    pub(crate) fn rendered(&self) -> Option<&T> {
        match self {
            Outcome::Rendered(rendered) => Some(rendered),
            _ => None,
        }
    }

    pub(crate) fn into_rendered(self) -> Option<T> {
        match self {
            Outcome::Rendered(rendered) => Some(rendered),
            _ => None,
        }
    }

    /// Why the target failed or was skipped.
    pub(crate) fn error(&self) -> Option<&Diagnostic> {
        match self {
            Outcome::Failed(error) | Outcome::Skipped(error) => Some(error),
            _ => None,
        }
    }

    /// Takes a further step, which may fail.
    pub(crate) fn and_then<U>(self, step: impl FnOnce(T) -> Result<U>) -> Outcome<U> {
        match self {
            Outcome::Rendered(rendered) => step(rendered).map_or_else(Outcome::Failed, Outcome::Rendered),
            Outcome::Failed(error) => Outcome::Failed(error),
            Outcome::Skipped(reason) => Outcome::Skipped(reason),
            Outcome::Absent => Outcome::Absent,
        }
    }
}

/// The reason to skip an app in any checkout.
pub(super) fn skip(reason: impl std::fmt::Display) -> Diagnostic {
    let mut reason = Diagnostic::error(reason).of_kind(Kind::Unreachable);
    reason.is_lasting = true;
    reason
}

/// What Go may have an answer for is a reason to skip, and never a failure.
pub(super) fn of_template_error(error: template::Error) -> Diagnostic {
    match error {
        template::Error::Failed(error) => error,
        template::Error::Unsupported(lack) => {
            skip(format_args!("its template needs {lack}, which krender lacks")).at(lack.span)
        }
    }
}
