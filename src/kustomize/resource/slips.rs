//! What a finished resource has to report of the steps that it went through.

use foldhash::HashSet;

use super::Resource;
use super::metadata::{ANNOTATIONS, LABELS};
use crate::diagnostic::source::{Sources, Span};
use crate::diagnostic::{Diagnostic, code};
use crate::kustomize::slip;
use crate::yaml::{Node, Tag};

const NULLS: [&str; 4] = ["null", "Null", "NULL", "~"];

impl Resource {
    /// Takes the slips off a finished resource, and returns the findings of those that still show.
    pub(crate) fn take_standing_slips(&mut self, sources: &Sources) -> Vec<Diagnostic> {
        let mut findings = slip::standing(std::mem::take(&mut self.slips), &self.node);
        add_spelt_nulls(&self.node, sources, &mut findings);
        findings
    }
}

/// Many steps rebuild labels and annotations as strings, so the source is asked whether a "null" was written as one.
fn add_spelt_nulls(object: &Node, sources: &Sources, findings: &mut Vec<Diagnostic>) {
    let mut reported: Option<HashSet<Span>> = None;
    for (field, noun) in [(LABELS, "label"), (ANNOTATIONS, "annotation")] {
        for entry in object.at(&["metadata", field]).map_or(&[][..], Node::entries) {
            let value = &entry.value;
            if !NULLS.contains(&value.text()) {
                continue;
            }
            // The annotations have yet to be rebuilt for the last time, and the labels stay as they are.
            let is_garbled = if value.is_null() { field == ANNOTATIONS } else { was_written_null(value, sources) };
            let reported = reported.get_or_insert_with(|| findings.iter().map(|finding| finding.span).collect());
            if is_garbled && !reported.contains(&value.span) {
                let message = format!("the {noun} `{}` becomes the text \"{}\"", entry.key.text, value.text());
                let finding = Diagnostic::finding(code::NULL_BECAME_TEXT, message).at(value.span);
                findings.push(finding.hint("remove it, or put the value in quotes"));
            }
        }
    }
}

fn was_written_null(value: &Node, sources: &Sources) -> bool {
    let Some((source, offset)) = sources.find(value.span).filter(|_| value.tag == Tag::Str) else { return false };
    let Some((before, rest)) = source.text.split_at_checked(offset) else { return false };
    let word = rest.split(|c: char| c.is_whitespace() || ",}]".contains(c)).next().unwrap_or_default();
    NULLS.contains(&word) && !before.trim_end().ends_with("!!str")
}
