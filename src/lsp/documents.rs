//! The texts that the editor has open, and the way between its URIs and positions and ours.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::{Value, json};
use url::Url;

use super::protocol::{ContentChange, Position};
use crate::editor::Place;
use crate::system::files::View;

const BYTE_ORDER_MARK: char = '\u{feff}';

#[derive(Clone)]
pub(super) struct Document {
    /// As the editor spells it.
    pub(super) uri: String,
    pub(super) version: Option<i64>,
    pub(super) text: Arc<str>,
}

/// Cheap to clone: a job gets the texts as they were when it was asked for.
#[derive(Clone, Default)]
pub(super) struct Documents {
    /// By paths that are free of links.
    pub(super) open: BTreeMap<PathBuf, Document>,
    /// The workspace's folder without links, and as the editor names it.
    pub(super) folder: Option<(PathBuf, PathBuf)>,
}

/// `None` for anything but a file.
pub(super) fn named_path(uri: &str) -> Option<PathBuf> {
    Url::parse(uri).ok().filter(|url| url.scheme() == "file")?.to_file_path().ok()
}

pub(super) fn real_path(uri: &str) -> Option<PathBuf> {
    Some(View::disk().destination(&named_path(uri)?))
}

impl Document {
    pub(super) fn apply(&mut self, change: ContentChange) {
        let Some(range) = change.range else {
            self.text = change.text.into();
            return;
        };
        let start = self.offset(range.start);
        let end = self.offset(range.end).max(start);
        self.text = [&self.text[..start], &change.text, &self.text[end..]].concat().into();
    }

    /// Each line without its end, after its offset. A text that ends in a line end has an empty last line.
    fn placed_lines(&self) -> Vec<(usize, &str)> {
        let mut lines = Vec::new();
        let mut start = 0;
        while let Some(length) = self.text[start..].find(['\r', '\n']) {
            lines.push((start, &self.text[start..start + length]));
            start += length + if self.text[start + length..].starts_with("\r\n") { 2 } else { 1 };
        }
        lines.push((start, &self.text[start..]));
        lines
    }

    /// Without a byte-order mark.
    pub(super) fn lines(&self) -> Vec<&str> {
        let mut lines = Vec::from_iter(self.placed_lines().into_iter().map(|(_, line)| line));
        lines[0] = lines[0].strip_prefix(BYTE_ORDER_MARK).unwrap_or(lines[0]);
        lines
    }

    pub(super) fn line_end(&self) -> &'static str {
        if self.text.contains("\r\n") { "\r\n" } else { "\n" }
    }

    fn offset(&self, position: Position) -> usize {
        let lines = self.placed_lines();
        lines.get(position.line).map_or(self.text.len(), |(start, line)| start + byte_of(line, position.character))
    }

    /// The index of a line of [`Self::lines`], and a byte of that. A position past the end means the end.
    pub(super) fn locate(&self, position: Position) -> (usize, usize) {
        let lines = self.lines();
        match lines.get(position.line) {
            Some(line) => (position.line, byte_of(line, position.character.saturating_sub(self.shift(position.line)))),
            None => (lines.len() - 1, lines[lines.len() - 1].len()),
        }
    }

    /// The code units that the editor counts at the start of a line, and we do not.
    fn shift(&self, line: usize) -> usize {
        usize::from(line == 0 && self.text.starts_with(BYTE_ORDER_MARK))
    }
}

fn byte_of(line: &str, character: usize) -> usize {
    let mut units = 0;
    for (byte, c) in line.char_indices() {
        if units >= character {
            return byte;
        }
        units += c.len_utf16();
    }
    line.len()
}

impl Documents {
    pub(super) fn uri(&self, file: &Path) -> String {
        if let Some(document) = self.open.get(file) {
            return document.uri.clone();
        }
        let named = self.folder.as_ref().and_then(|(real, named)| Some(named.join(file.strip_prefix(real).ok()?)));
        Url::from_file_path(named.as_deref().unwrap_or(file)).map(String::from).unwrap_or_default()
    }

    pub(super) fn range(&self, place: &Place) -> Value {
        let shift = self.open.get(&place.file).map_or(0, |document| document.shift(place.line));
        let position = |column: usize| json!({"line": place.line, "character": column + shift});
        json!({"start": position(place.columns.start), "end": position(place.columns.end)})
    }

    pub(super) fn location(&self, place: &Place) -> Value {
        json!({"uri": self.uri(&place.file), "range": self.range(place)})
    }
}
