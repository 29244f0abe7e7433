//! All the spans that lead back to some lines of a file.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

use super::route;
use crate::diagnostic::source::{Source, SourceName, Sources, Span};
use crate::yaml::Node;

/// Ranges that do not overlap: each one's end, by its start.
#[derive(Default)]
pub(super) struct Footprint(BTreeMap<u32, u32>);

impl Footprint {
    /// It covers the lines themselves, the inline patches on them, and the lines that charts have printed from them.
    pub(super) fn of(sources: &Sources, file: &Path, lines: Range<usize>) -> Self {
        let mut footprint = Footprint::default();
        let mut whole_file = Footprint::default();
        for source in sources.all() {
            match &source.name {
                SourceName::File(path) | SourceName::SecretFile(path) if path == file => {
                    footprint.add(&source, lines.clone());
                    whole_file.add(&source, 1..usize::MAX);
                }
                SourceName::Embedded(scalar) if whole_file.contains(*scalar) => {
                    whole_file.add(&source, 1..usize::MAX);
                    for line in 1..=source.text.lines().count() {
                        let start = Span(source.spans_of(line..line + 1).start);
                        if sources.locate(start).is_some_and(|place| lines.contains(&place.line)) {
                            footprint.add(&source, line..line + 1);
                        }
                    }
                }
                SourceName::Rendered { lines: origins, .. } => {
                    for (index, origin) in origins.iter().enumerate() {
                        if footprint.contains(origin.value) || footprint.contains(origin.template) {
                            footprint.add(&source, index + 1..index + 2);
                        }
                    }
                }
                _ => {}
            }
        }
        footprint
    }

    fn add(&mut self, source: &Source, lines: Range<usize>) {
        let spans = source.spans_of(lines);
        if !spans.is_empty() {
            self.0.insert(spans.start, spans.end);
        }
    }

    pub(super) fn contains(&self, span: Span) -> bool {
        self.0.range(..=span.0).next_back().is_some_and(|(_, end)| span.0 < *end)
    }

    /// Whether any key or value of a tree was written there.
    pub(super) fn is_in(&self, tree: &Node) -> bool {
        let mut is_found = false;
        route::walk(tree, &mut |_, key, node| is_found = is_found || self.contains(key) || self.contains(node.span));
        is_found
    }
}
