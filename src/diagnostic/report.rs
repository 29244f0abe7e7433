//! A diagnostic with its places looked up, and its form on a terminal.

use std::fmt;
use std::sync::{Arc, OnceLock};

use annotate_snippets::{AnnotationKind, Renderer, Snippet};

use super::secrets::{Finder, MASK, Secrets};
use super::source_line;
use super::stand::Stand;
use super::{Diagnostic, Level, odd_spaces, printable};
use crate::diagnostic::source::{Location, Source, SourceName, Sources, Span, token_length};

/// Including entries shown at each end of a long chain.
const CHAIN_ENDS: usize = 4;
/// Bytes shown on each side of a position in a very long line.
const LINE_REACH: usize = 200;
/// The label of the line that sets the value which a template fails on.
pub(crate) const VALUE_LABEL: &str = "the value is set here";
pub(crate) const RULE_LABEL: &str = "the rule";

/// An error or a finding: what is wrong, where, and how to fix it.
///
/// `Display` prints it as the command line does, without colour.
#[derive(Clone, Debug)]
pub struct Report(Box<LocatedDiagnostic>);

#[derive(Clone, Debug)]
struct LocatedDiagnostic {
    diagnostic: Diagnostic,
    place: Option<Location>,
    related: Vec<(Location, String)>,
    chain: Vec<Location>,
    secrets: Arc<Secrets>,
    /// The fault is in a Secret's value, so the line that sets that value is secret too.
    is_in_secret: bool,
    /// The place is the line of values that set what a template printed.
    is_at_value: bool,
    /// Masked when it is first asked for, since a later root may bring more secrets to light.
    words: OnceLock<Words>,
}

#[derive(Clone, Debug)]
struct Words {
    message: String,
    notes: Vec<String>,
    hints: Vec<String>,
}

impl Report {
    pub(crate) fn new(mut diagnostic: Diagnostic, sources: &Sources) -> Self {
        withhold_answers(&mut diagnostic, sources);
        let (place, printed) = (sources.trace(diagnostic.span), sources.locate(diagnostic.span));
        // No file holds a rendered line, so the chart's entry is the place that the user can go to.
        if let Some(&SourceName::Rendered { entry, .. }) = printed.as_ref().map(|place| &place.source.name)
            && diagnostic.related.iter().all(|(span, _)| *span != entry)
        {
            diagnostic.related.push((entry, "in this chart".to_owned()));
        }
        diagnostic.notes.extend(place.as_ref().and_then(odd_spaces::note));
        let is_traced = |printed: &Location| place.as_ref().is_some_and(|place| place.file != printed.file);
        let value = place.as_ref().and_then(|place| sources.setter(place.value));
        let value = value.filter(|value| !matches!(value.source.name, SourceName::Answer(_)));
        let has_value = value.is_some() || diagnostic.related.iter().any(|(_, label)| label == VALUE_LABEL);
        let secret = printed.as_ref().filter(|_| has_value).and_then(source_line::secret_part);
        if let Some(secret) = secret.filter(|_| value.is_some()) {
            // The chart may never yield this Secret, and a diff still shows the release's values.
            sources.secrets.add("", &secret.into(), false);
        }
        let is_in_secret = secret.is_some();
        let stand = printed
            .as_ref()
            .and_then(|printed| Stand::of(&diagnostic, printed, place.as_ref()?, value.as_ref(), sources));
        let mut related = Vec::new();
        let is_at_value = matches!(stand, Some(Stand::AtValue));
        let (template, printed) = (place.clone(), printed.filter(is_traced));
        let place = match stand {
            Some(Stand::AtValue) => value.clone(),
            Some(Stand::AtEntry(entry)) => Some(entry),
            None => None,
        };
        related.extend(
            template.clone().filter(|_| place.is_some()).map(|template| (template, "in this template".to_owned())),
        );
        let place = place.or(template);
        related.extend(printed.map(|printed| (printed, "it prints this".to_owned())));
        related.extend(value.filter(|_| !is_at_value).map(|value| (value, VALUE_LABEL.to_owned())));
        for (span, label) in &diagnostic.related {
            let other = if label == VALUE_LABEL { sources.setter(*span) } else { sources.trace(*span) };
            let is_repeat = |other: &Location| {
                place.as_ref().is_some_and(|it| (&it.file, it.line, it.byte) == (&other.file, other.line, other.byte))
            };
            related.extend(
                other.filter(|other| label != "in this chart" || !is_repeat(other)).map(|other| (other, label.clone())),
            );
        }
        Self(Box::new(LocatedDiagnostic {
            place,
            related,
            chain: diagnostic.chain.iter().filter_map(|&span| sources.locate(span)).collect(),
            diagnostic,
            secrets: sources.secrets.clone(),
            is_in_secret,
            is_at_value,
            words: OnceLock::new(),
        }))
    }

    fn words(&self) -> &Words {
        self.0.words.get_or_init(|| {
            let (finder, diagnostic) = (self.0.secrets.finder(), &self.0.diagnostic);
            let mask = |text: &String| finder.mask_text(text, MASK).into_owned();
            let [notes, hints] = [&diagnostic.notes, &diagnostic.hints].map(|texts| texts.iter().map(mask).collect());
            Words { message: mask(&diagnostic.message), notes, hints }
        })
    }

    /// Its text is not masked, so it is for telling reports apart, and never for printing.
    pub(crate) fn diagnostic(&self) -> &Diagnostic {
        &self.0.diagnostic
    }

    pub(crate) fn place(&self) -> Option<&Location> {
        self.0.place.as_ref()
    }

    /// The other places that take part, each with a few words, masked.
    pub(crate) fn related(&self) -> Vec<(&Location, String)> {
        let finder = self.0.secrets.finder();
        self.0.related.iter().map(|(place, label)| (place, finder.mask_text(label, MASK).into_owned())).collect()
    }

    /// Its own place, and then the others that take part.
    pub(crate) fn places(&self) -> impl Iterator<Item = &Location> {
        let LocatedDiagnostic { place, related, chain, .. } = &*self.0;
        place.iter().chain(chain).chain(related.iter().map(|(place, _)| place))
    }

    /// What an ignore is held against. An error without a code cannot be ignored.
    pub(crate) fn ignore_target<'a>(&'a self, root: &'a str) -> Option<super::ignore::IgnoreTarget<'a>> {
        let LocatedDiagnostic { diagnostic, place, related, .. } = &*self.0;
        let places = place.iter().chain(related.iter().map(|(place, _)| place)).collect();
        Some(super::ignore::IgnoreTarget { code: diagnostic.code?, places, root, subject: diagnostic.subject.as_ref() })
    }

    /// Where the admission rule that the finding comes from is written.
    pub(crate) fn place_of_rule(&self) -> Option<&Location> {
        self.diagnostic().rule.as_ref()?;
        self.0.related.iter().find(|(_, label)| label == RULE_LABEL).map(|(place, _)| place).or(self.place())
    }

    /// `file:line:column: level: message [code]`, as editors read it.
    pub(crate) fn one_line(&self) -> String {
        let place = self.place().map_or("krender".to_owned(), |place| format!("{place}:{}", place.column()));
        let code = self.code().map(|code| format!(" [{code}]")).unwrap_or_default();
        printable::inline(&format!("{place}: {}: {}{code}", self.level().word(), self.message())).into_owned()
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
        &self.words().message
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
        &self.words().hints
    }

    /// What this has in common with others at any place, masked.
    pub(crate) fn shared_cause(&self) -> Option<String> {
        let cause = self.0.diagnostic.shared_cause.as_ref()?;
        Some(self.0.secrets.finder().mask_text(cause, MASK).into_owned())
    }

    pub(crate) fn notes(&self) -> &[String] {
        &self.words().notes
    }

    /// `Kind/name` of the object that it is about, masked.
    pub(crate) fn object_name(&self) -> Option<String> {
        let subject = self.0.diagnostic.subject.as_ref()?;
        Some(format!("{}/{}", subject.kind, self.0.secrets.finder().mask_text(&subject.name, MASK)))
    }

    pub(crate) fn with_note(mut self, note: String) -> Self {
        self.0.diagnostic.notes.push(note);
        self.0.words.take();
        self
    }

    /// What two reports share when they have one cause, whichever root met it.
    pub(crate) fn cause(&self) -> (String, Option<(String, usize, usize)>) {
        let place = self.0.place.as_ref().map(|place| (place.file.clone(), place.line, place.byte));
        (self.0.diagnostic.message.clone(), place)
    }

    /// The report with ANSI colours.
    pub(crate) fn styled(&self) -> String {
        self.render(&Renderer::styled())
    }

    fn render(&self, renderer: &Renderer) -> String {
        use annotate_snippets::Level as Style;
        let LocatedDiagnostic { diagnostic, place, related, .. } = &*self.0;
        let style = match diagnostic.level {
            Level::Error => Style::ERROR,
            Level::Warning => Style::WARNING,
            Level::Note => Style::NOTE,
        };
        let finder = self.0.secrets.finder();
        let mut title = style.primary_title(printable::inline(self.message()));
        if let Some(code) = diagnostic.code {
            title = title.id(code.name);
        }
        let primary = place.iter().map(|place| {
            let sets_secret = self.0.is_in_secret && self.0.is_at_value;
            let line = if sets_secret { source_line::line_without_value(place) } else { source_line::line(place) };
            snippet(place, &line, AnnotationKind::Primary, &diagnostic.label, &finder)
        });
        let others = related.iter().map(|(place, label)| {
            let sets_secret = self.0.is_in_secret && label == VALUE_LABEL;
            let line = if sets_secret { source_line::line_without_value(place) } else { source_line::line(place) };
            snippet(place, &line, AnnotationKind::Context, label, &finder)
        });
        let notes = self.notes().iter().cloned().chain(self.chain_notes());
        let group = annotate_snippets::Group::with_title(title)
            .elements(primary.chain(others))
            .elements(notes.map(|note| Style::NOTE.message(printable::lines(&note).into_owned())))
            .elements(self.hints().iter().map(|hint| Style::HELP.message(printable::lines(hint))));
        printable::without_commands(&renderer.render(&[group]))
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

/// Takes out all that would quote a server's answer, unless that is a manifest. Any server can be named in a URL.
fn withhold_answers(diagnostic: &mut Diagnostic, sources: &Sources) {
    let is_withheld = |place: &Location| {
        let Source { name, text, .. } = &*place.source;
        matches!(name, SourceName::Answer(_)) && !(text.contains("apiVersion") && text.contains("kind"))
    };
    diagnostic.related.retain(|(span, _)| !sources.locate(*span).is_some_and(|place| is_withheld(&place)));
    let Some(place) = sources.locate(diagnostic.span).filter(is_withheld) else { return };
    diagnostic.message = format!("line {} of what `{}` answered cannot be used here", place.line, place.file);
    diagnostic.notes = vec!["the answer is no manifest, so it is not shown".to_owned()];
    diagnostic.hints.clear();
    diagnostic.label.clear();
    diagnostic.span = if !diagnostic.chain.is_empty() {
        diagnostic.chain.remove(0)
    } else {
        diagnostic.related.pop().map_or(Span::NONE, |(span, _)| span)
    };
}

fn snippet<'a>(
    place: &'a Location,
    line: &str,
    kind: AnnotationKind,
    label: &str,
    finder: &Finder,
) -> Snippet<'a, annotate_snippets::Annotation<'a>> {
    // The renderer has pictures for the controls of ASCII only. These stand-ins keep every offset.
    let stand_in = |c: char| if c.len_utf8() == 2 { '¿' } else { '\u{fffd}' };
    let line = finder.mask_text(line, MASK);
    let line: String =
        line.chars().map(|c| if !c.is_ascii() && printable::is_unsafe(c) { stand_in(c) } else { c }).collect();
    let label = printable::inline(&finder.mask_text(label, MASK)).into_owned();
    let boundary = |byte: usize| (0..=byte.min(line.len())).rfind(|&byte| line.is_char_boundary(byte)).unwrap_or(0);
    let start = boundary(place.byte);
    let shown = &line[..boundary(start + LINE_REACH)];
    let annotation = kind.span(start..start + token_length(&shown[start..]));
    let annotation = if label.is_empty() { annotation } else { annotation.label(label) };
    // The space gives a position at the end of the line something to point at.
    Snippet::source(if start < shown.len() { shown.to_owned() } else { format!("{shown} ") })
        .line_start(place.line)
        .path(printable::inline(&place.file))
        .fold(false)
        .annotation(annotation)
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(&Renderer::plain()))
    }
}

impl std::error::Error for Report {}
