//! Places as editors count them.

use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::diagnostic::source::{Location, SourceName, Span};
use crate::session::Workspace;
use crate::system::files::View;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Place {
    pub(crate) file: PathBuf,
    /// Counted from 0.
    pub(crate) line: usize,
    /// In UTF-16 code units, counted from 0.
    pub(crate) columns: Range<usize>,
}

pub(crate) fn utf16_length(text: &str) -> usize {
    text.encode_utf16().count()
}

impl Place {
    pub(super) fn top_of(file: &Path) -> Self {
        Place { file: file.to_owned(), line: 0, columns: 0..0 }
    }

    /// All of a line, or of the last one if there are fewer.
    pub(super) fn of_line(file: &Path, lines: &[&str], line: usize) -> Self {
        let line = line.min(lines.len().saturating_sub(1));
        Place { file: file.to_owned(), line, columns: 0..lines.get(line).map_or(0, |text| utf16_length(text)) }
    }

    /// The key or the value at a location. `None` if that is in no file.
    pub(super) fn of(location: &Location) -> Option<Self> {
        Self::of_bytes(location, location.token())
    }

    pub(super) fn of_bytes(location: &Location, bytes: Range<usize>) -> Option<Self> {
        let (SourceName::File(file) | SourceName::SecretFile(file)) = &location.source.name else { return None };
        let line = location.line_text();
        let column = |byte: usize| utf16_length(line.get(..byte).unwrap_or(line));
        Some(Place { file: file.clone(), line: location.line - 1, columns: column(bytes.start)..column(bytes.end) })
    }

    /// Where a span leads in a file that an editor can open. A chart's output leads to its template, or else to the
    /// entry that names the chart.
    pub(super) fn of_span(span: Span, workspace: &Workspace) -> Option<Self> {
        let sources = workspace.snapshot.sources();
        let exists = |place: &Place| workspace.view().is_file(&place.file) || View::disk().is_file(&place.file);
        if let Some(place) = sources.trace(span).as_ref().and_then(Place::of).filter(exists) {
            return Some(place);
        }
        match sources.locate(span)?.source.name {
            SourceName::Rendered { entry, .. } => Self::of_span(entry, workspace),
            _ => None,
        }
    }
}
