//! The two ways in which a template stops.

use std::fmt::Display;

use crate::diagnostic::Diagnostic;
use crate::diagnostic::source::Span;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug)]
pub(crate) enum Error {
    /// Go fails here too, or a limit is passed.
    Failed(Diagnostic),
    /// Go may have an answer, and it is not known here. The message names what is lacking.
    Unsupported(Diagnostic),
}

impl Error {
    #[cold]
    pub(crate) fn failed(message: impl Display) -> Self {
        Self::Failed(Diagnostic::error(message))
    }

    #[cold]
    pub(crate) fn unsupported(what: impl Display) -> Self {
        Self::Unsupported(Diagnostic::error(what))
    }

    pub(crate) fn map(self, change: impl FnOnce(Diagnostic) -> Diagnostic) -> Self {
        match self {
            Self::Failed(diagnostic) => Self::Failed(change(diagnostic)),
            Self::Unsupported(diagnostic) => Self::Unsupported(change(diagnostic)),
        }
    }

    /// Sets the place, unless a more exact one is already known.
    #[cold]
    pub(crate) fn at(self, span: Span) -> Self {
        self.map(|diagnostic| diagnostic.at(span))
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Failed(diagnostic)
    }
}
