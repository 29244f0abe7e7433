//! A diagnostic with its places looked up, and its form on a terminal.

use std::fmt;

use annotate_snippets::{AnnotationKind, Renderer, Snippet};

use super::{Diagnostic, Level, redact};
use crate::diagnostic::source::{Location, SourceName, Sources};

/// Including entries shown at each end of a long chain.
const CHAIN_ENDS: usize = 4;
/// Bytes shown on each side of a position in a very long line.
const LINE_REACH: usize = 200;

/// An error or a finding: what is wrong, where, and how to fix it.
///
/// `Display` prints it as the command line does, without colour.
#[derive(Clone, Debug)]
pub struct Report(Box<Resolved>);

#[derive(Clone, Debug)]
struct Resolved {
    diagnostic: Diagnostic,
    place: Option<Location>,
    related: Vec<(Location, String)>,
    chain: Vec<Location>,
}

impl Report {
    pub(crate) fn new(mut diagnostic: Diagnostic, sources: &Sources) -> Self {
        let details = &mut *diagnostic;
        for text in std::iter::once(&mut details.message).chain(&mut details.notes).chain(&mut details.hints) {
            *text = super::credentials::mask(text).into_owned();
        }
        let place = sources.locate(diagnostic.span);
        // No file holds a rendered line, so the chart's entry is the place that the user can go to.
        if let Some(&SourceName::Rendered { entry, .. }) = place.as_ref().map(|place| &place.source.name)
            && diagnostic.related.iter().all(|(span, _)| *span != entry)
        {
            diagnostic.related.push((entry, "in this chart".to_owned()));
        }
        let related =
            diagnostic.related.iter().filter_map(|(span, label)| Some((sources.locate(*span)?, label.clone())));
        Self(Box::new(Resolved {
            place,
            related: related.collect(),
            chain: diagnostic.chain.iter().filter_map(|&span| sources.locate(span)).collect(),
            diagnostic,
        }))
    }

    /// How much it matters.
    pub fn level(&self) -> Level {
        self.0.diagnostic.level
    }

    /// A finding's stable code, such as `unmatched-patch`. Most errors have none.
    pub fn code(&self) -> Option<&str> {
        self.0.diagnostic.code.map(|code| code.name)
    }

    /// What is wrong, in one sentence. The wording may change between releases.
    pub fn message(&self) -> &str {
        &self.0.diagnostic.message
    }

    /// The file at fault, as a path from the working directory.
    pub fn file(&self) -> Option<&str> {
        self.0.place.as_ref().map(|place| place.file.as_str())
    }

    /// The line at fault, counted from 1.
    pub fn line(&self) -> Option<usize> {
        self.0.place.as_ref().map(|place| place.line)
    }

    /// The character at fault within its line, counted from 1.
    pub fn column(&self) -> Option<usize> {
        self.0.place.as_ref().map(Location::column)
    }

    /// Ways to fix it.
    pub fn hints(&self) -> &[String] {
        &self.0.diagnostic.hints
    }

    pub(crate) fn notes(&self) -> &[String] {
        &self.0.diagnostic.notes
    }

    pub(crate) fn into_error(mut self) -> Self {
        self.0.diagnostic.level = Level::Error;
        self
    }

    /// The form that `--format json` prints.
    pub(crate) fn json(&self) -> serde_json::Value {
        let level = match self.level() {
            Level::Error => "error",
            Level::Warning => "warning",
            Level::Note => "note",
        };
        serde_json::json!({
            "level": level,
            "code": self.code(),
            "message": self.message(),
            "file": self.file(),
            "line": self.line(),
            "column": self.column(),
            "notes": self.notes(),
            "hints": self.hints(),
        })
    }

    pub(crate) fn with_note(mut self, note: String) -> Self {
        self.0.diagnostic.notes.push(note);
        self
    }

    /// What two reports share when they have one cause, whichever root met it.
    pub(crate) fn cause(&self) -> (String, Option<(String, usize, usize)>) {
        let place = self.0.place.as_ref().map(|place| (place.file.clone(), place.line, place.byte));
        (self.message().to_owned(), place)
    }

    /// The report with ANSI colours.
    pub(crate) fn styled(&self) -> String {
        self.render(&Renderer::styled())
    }

    fn render(&self, renderer: &Renderer) -> String {
        use annotate_snippets::Level as Style;
        let Resolved { diagnostic, place, related, .. } = &*self.0;
        let style = match diagnostic.level {
            Level::Error => Style::ERROR,
            Level::Warning => Style::WARNING,
            Level::Note => Style::NOTE,
        };
        let mut title = style.primary_title(diagnostic.message.as_str());
        if let Some(code) = diagnostic.code {
            title = title.id(code.name);
        }
        let primary = place.iter().map(|place| snippet(place, AnnotationKind::Primary, &diagnostic.label));
        let others = related.iter().map(|(place, label)| snippet(place, AnnotationKind::Context, label));
        let notes = diagnostic.notes.iter().cloned().chain(self.chain_notes());
        let group = annotate_snippets::Group::with_title(title)
            .elements(primary.chain(others))
            .elements(notes.map(|note| Style::NOTE.message(printable(&note))))
            .elements(diagnostic.hints.iter().map(|hint| Style::HELP.message(printable(hint))));
        renderer.render(&[group])
    }

    fn chain_notes(&self) -> Vec<String> {
        let mut notes: Vec<String> = self.0.chain.iter().map(|entry| format!("included from {entry}")).collect();
        if notes.len() > 2 * CHAIN_ENDS + 1 {
            let hidden = CHAIN_ENDS..notes.len() - CHAIN_ENDS;
            let summary = format!("and through {} more kustomizations", hidden.len());
            notes.splice(hidden, [summary]);
        }
        notes
    }
}

/// Users' text must not reach a terminal as escape sequences.
fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', "\u{fffd}")
}

fn snippet<'a>(
    place: &'a Location,
    kind: AnnotationKind,
    label: &'a str,
) -> Snippet<'a, annotate_snippets::Annotation<'a>> {
    let line = redact::line(place);
    let boundary = |byte: usize| (0..=byte.min(line.len())).rfind(|&byte| line.is_char_boundary(byte)).unwrap_or(0);
    let start = boundary(place.byte);
    let shown = &line[..boundary(start + LINE_REACH)];
    let annotation = kind.span(start..start + token_length(&shown[start..]));
    let annotation = if label.is_empty() { annotation } else { annotation.label(label) };
    // The space gives a position at the end of the line something to point at.
    Snippet::source(if start < shown.len() { shown.to_owned() } else { format!("{shown} ") })
        .line_start(place.line)
        .path(place.file.as_str())
        .fold(false)
        .annotation(annotation)
}

/// How much of a line to underline: the key or value that starts it.
fn token_length(rest: &str) -> usize {
    let quoted = rest.chars().next().filter(|c| matches!(c, '"' | '\'')).and_then(|quote| rest[1..].find(quote));
    if let Some(inner) = quoted {
        return inner + 2;
    }
    let stops = [": ", " #", ", ", "}"].into_iter().filter_map(|stop| rest.find(stop));
    let token = rest[..stops.min().unwrap_or(rest.len())].trim_end().trim_end_matches(':');
    let token = if token.contains('[') { token } else { token.trim_end_matches(']') };
    token.len().max(rest.chars().next().map_or(0, char::len_utf8))
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(&Renderer::plain()))
    }
}

impl std::error::Error for Report {}
