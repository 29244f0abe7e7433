//! From places in the values of a request to where its caller wrote them. Equal requests share one answer.

use foldhash::HashMap;

use super::Caller;
use super::builtin::{GivenValues, Unused};
use crate::diagnostic::source::{Location, SourceName, Sources, Span};
use crate::diagnostic::{Diagnostic, Result};
use crate::yaml::{Node, retype};

/// Where one of a request's values was written.
pub(crate) enum Written {
    /// In a text that has just that content.
    Text(SourceName),
    /// They were printed from this tree.
    Tree(Node),
}

pub(super) struct ValuePlaces<'a> {
    caller: &'a Caller<'a>,
    /// Texts that were read as they are, each with where the caller's copy starts.
    copies: Vec<(&'a GivenValues, Span)>,
    /// Texts that were printed, each with the places of its nodes.
    printed: Vec<(&'a GivenValues, HashMap<Span, Span>)>,
}

impl<'a> ValuePlaces<'a> {
    pub(super) fn new(given: &'a [Option<GivenValues>], caller: &'a Caller) -> Result<Self> {
        let mut places = ValuePlaces { caller, copies: Vec::new(), printed: Vec::new() };
        for (given, written) in given.iter().zip(caller.written) {
            let Some(given) = given else { continue };
            match written {
                Written::Text(name) => {
                    places.copies.push((given, caller.sources.add(name.clone(), given.source.text.clone())?.span(0)));
                }
                Written::Tree(tree) => {
                    let mut spans = HashMap::default();
                    pair(&given.tree, tree, caller.sources, &mut spans);
                    places.printed.push((given, spans));
                }
            }
        }
        Ok(places)
    }

    pub(super) fn of(&self, span: Span) -> Span {
        let copied = |(given, start): &(&GivenValues, Span)| Some(Span(start.0 + given.source.offset(span)? as u32));
        match self.printed.iter().find(|(given, _)| given.source.offset(span).is_some()) {
            Some((_, spans)) => spans.get(&span).copied().unwrap_or_default(),
            None => self.copies.iter().find_map(copied).unwrap_or(span),
        }
    }

    pub(super) fn move_all(&self, mut diagnostic: Diagnostic) -> Diagnostic {
        diagnostic.span = self.of(diagnostic.span);
        diagnostic.related.iter_mut().for_each(|(span, _)| *span = self.of(*span));
        diagnostic.chain.iter_mut().for_each(|span| *span = self.of(*span));
        diagnostic
    }

    /// `None` for a key that is only there to hold what aliases repeat.
    pub(super) fn finding(&self, unused: &Unused) -> Option<Diagnostic> {
        let mut lines = unused.spans().into_iter().filter_map(|span| self.caller.sources.locate(self.of(span)));
        if lines.any(|place| has_anchor(place.line_text(), place.byte) || has_anchor_below(&place)) {
            return None;
        }
        unused.hide_credentials(&self.caller.sources.secrets);
        Some(self.move_all(unused.finding.clone()).during(self.caller.entry, "in this chart"))
    }
}

/// A key's anchor may stand on the next line that holds anything.
fn has_anchor_below(place: &Location) -> bool {
    const REACH: usize = 16;
    let mut below = (1..=REACH).map(|step| place.source.line(place.line + step).trim());
    below.find(|line| !line.is_empty() && !line.starts_with('#')).is_some_and(|line| line.starts_with('&'))
}

/// Looks only near `byte`, since one line may hold thousands of keys.
fn has_anchor(line: &str, byte: usize) -> bool {
    const REACH: usize = 256;
    let near = &line.as_bytes()[byte.saturating_sub(REACH).min(line.len())..line.len().min(byte + REACH)];
    memchr::memchr_iter(b'&', near).any(|at| near[..at].ends_with(b": ") || near[..at].ends_with(b"- "))
}

fn pair(read: &Node, written: &Node, sources: &Sources, spans: &mut HashMap<Span, Span>) {
    read.items().iter().zip(written.items()).for_each(|(read, written)| pair(read, written, sources, spans));
    if let Some(map) = written.as_map() {
        for entry in read.entries() {
            let Some(original) = map.entry(&retype::key_v11(&entry.key)) else { continue };
            // A merge keeps the key of the text below, and takes the value of the text above.
            let (key, value) = (original.key.span, original.value.span);
            let is_overridden = original.value.as_map().is_none()
                && sources.find(value).is_some_and(|(text, _)| text.offset(key).is_none());
            spans.insert(entry.key.span, if is_overridden { value } else { key });
            pair(&entry.value, &original.value, sources, spans);
        }
    }
    // A block map starts where its first key does, and the key is what is pointed at.
    spans.entry(read.span).or_insert(written.span);
}
