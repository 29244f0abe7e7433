//! What stands at a position of a text that may be half typed.
//!
//! A mark goes into the text at the cursor, the real parser reads the result, and the mark is looked for in the tree.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::route::{self, Route, Turn};
use crate::diagnostic::source::{Source, SourceName, Sources};
use crate::system::files::View;
use crate::yaml::{Key, Node, Style, Value, parse_stream_in_order};

/// A character for private use, which YAML takes anywhere in a word.
pub(super) const MARK: &str = "\u{e000}";
/// Other lines that are left out to make a document parse, before all that follows the cursor is.
const MOST_BROKEN_LINES: usize = 8;

pub(crate) struct Cursor {
    /// Absolute, and free of links.
    pub(super) file: PathBuf,
    /// Counted from 1, as are `document_lines`.
    pub(super) line: usize,
    pub(super) line_text: String,
    pub(super) byte: usize,
    pub(super) document_lines: Range<usize>,
    pub(super) is_in_template: bool,
    pub(super) field: Option<Field>,
}

/// The key or the scalar that holds the cursor.
pub(super) struct Field {
    pub(super) document: Node,
    /// The same, with the mark still in it.
    pub(super) marked: Node,
    /// The document's lines have their own numbers in it.
    source: Arc<Source>,
    /// It ends in the key, if the cursor is on one.
    pub(super) route: Route,
    pub(super) is_key: bool,
    pub(super) text: String,
    /// Of the cursor, in `text`.
    offset: usize,
    /// Present if the scalar is a block of YAML, such as an inline patch.
    pub(super) inner: Option<Box<Field>>,
}

/// A cursor at the end of a word that is being typed.
pub(crate) struct Typing {
    pub(super) cursor: Cursor,
    /// What a choice replaces, in bytes of the line.
    pub(super) word: Range<usize>,
    /// The file without that word, and without the lines that kept its document from parsing.
    pub(crate) draft: String,
}

impl Cursor {
    /// `lines` are the whole file's, and `index` counts them from 0.
    pub(crate) fn at(file: &Path, lines: &[&str], index: usize, byte: usize) -> Self {
        let mut cursor = Cursor::without_field(file, lines, index, byte);
        if let Some(inside) = place_in_word(&cursor.line_text, byte) {
            let (before, after) = cursor.line_text.split_at(inside);
            let mut document = cursor.document_of(lines);
            document[index] = format!("{before}{MARK}{after}");
            cursor.field = Field::mending(&mut document, index);
        }
        cursor
    }

    fn without_field(file: &Path, lines: &[&str], index: usize, byte: usize) -> Self {
        let is_separator = |line: &&str| line.trim_end() == "---" || line.starts_with("--- ");
        let start = lines[..index].iter().rposition(is_separator).map_or(0, |separator| separator + 1);
        let end = lines[index + 1..].iter().position(is_separator).map_or(lines.len(), |after| index + 1 + after);
        Cursor {
            file: file.to_owned(),
            line: index + 1,
            line_text: lines[index].to_owned(),
            byte,
            document_lines: start + 1..end + 1,
            is_in_template: file.ancestors().any(is_folder_of_templates),
            field: None,
        }
    }

    /// The lines of the cursor's document, after an empty one for each line above it.
    fn document_of(&self, lines: &[&str]) -> Vec<String> {
        let mut document = vec![String::new(); self.document_lines.start - 1];
        for line in &lines[self.document_lines.start - 1..self.document_lines.end - 1] {
            let kept = if self.is_in_template { line.split("{{").next().unwrap_or_default() } else { line };
            document.push(kept.to_owned());
        }
        document
    }

    /// The byte of the line at which the key or the value under the cursor starts, with its quote.
    pub(super) fn start(&self) -> usize {
        self.field.as_ref().map_or(0, |field| self.byte.saturating_sub(field.innermost().offset + 1))
    }

    pub(super) fn folder(&self) -> &Path {
        self.file.parent().unwrap_or(&self.file)
    }
}

fn is_folder_of_templates(folder: &Path) -> bool {
    folder.ends_with("templates") && View::disk().is_file(&folder.with_file_name("Chart.yaml"))
}

/// Where a mark can go without changing how the line is read. `None` if the cursor touches no word.
fn place_in_word(line: &str, byte: usize) -> Option<usize> {
    let is_of_word = |c: char| c.is_alphanumeric() || "._/$".contains(c);
    let (before, after) = line.split_at(byte);
    if before.ends_with(is_of_word) || after.starts_with(is_of_word) {
        return Some(byte);
    }
    after.strip_prefix(['"', '\'']).filter(|inner| inner.starts_with(is_of_word)).map(|_| byte + 1)
}

impl Typing {
    pub(crate) fn at(file: &Path, lines: &[&str], index: usize, byte: usize) -> Self {
        let mut cursor = Cursor::without_field(file, lines, index, byte);
        let line = lines[index];
        let lead = line[..byte].trim_end_matches(|c: char| !c.is_whitespace() && !"[{,\"'".contains(c));
        let rest = line[byte..].trim_start_matches(|c: char| !c.is_whitespace() && !":,]}\"'".contains(c));
        let mut draft = Vec::from_iter(lines.iter().map(|line| (*line).to_owned()));
        for completed in completed_lines(lead, rest) {
            let whole = cursor.document_of(lines);
            let mut document = whole.clone();
            document[index].clone_from(&completed);
            cursor.field = Field::mending(&mut document, index);
            if cursor.field.is_none() {
                continue;
            }
            for (number, (written, kept)) in whole.iter().zip(&document).enumerate() {
                if written != kept {
                    draft[number].clear();
                }
            }
            draft[index] = if rest.starts_with(':') { line.to_owned() } else { without_word(&completed) };
            break;
        }
        Typing { cursor, word: lead.len()..byte, draft: draft.join("\n") }
    }

    pub(super) fn typed(&self) -> &str {
        &self.cursor.line_text[self.word.clone()]
    }

    pub(super) fn lead(&self) -> &str {
        &self.cursor.line_text[..self.word.start]
    }

    /// Whether a `:` follows the word already.
    pub(super) fn has_colon(&self) -> bool {
        let rest = &self.cursor.line_text[self.word.end..];
        rest.trim_start_matches(|c: char| c.is_alphanumeric()).starts_with(':')
    }

    /// The text of the line up to the word, and up to the cursor.
    pub(crate) fn reach(&self) -> [&str; 2] {
        [self.lead(), &self.cursor.line_text[..self.word.end]]
    }
}

/// What a line may become once the word between its two parts is typed, likeliest first.
fn completed_lines(lead: &str, rest: &str) -> Vec<String> {
    let starts_entry = lead.chars().all(|c| c == ' ' || c == '-');
    if starts_entry && !rest.starts_with(':') {
        return vec![format!("{lead}{MARK}:")];
    }
    let mut closers = Vec::new();
    for c in lead.chars() {
        match c {
            _ if closers.last() == Some(&c) => closers.truncate(closers.len() - 1),
            '[' => closers.push(']'),
            '{' => closers.push('}'),
            '"' | '\'' => closers.push(c),
            _ => {}
        }
    }
    vec![format!("{lead}{MARK}{rest}"), format!("{lead}{MARK}{}", String::from_iter(closers.iter().rev()))]
}

fn without_word(line: &str) -> String {
    line.replace(&format!("{MARK}:"), "").replace(MARK, "")
}

impl Field {
    /// Empties the lines that keep a document from parsing. The one with the mark stays.
    fn mending(lines: &mut [String], marked: usize) -> Option<Self> {
        let whole = lines.to_vec();
        for _ in 0..MOST_BROKEN_LINES {
            match Self::of_lines(lines) {
                Ok(field) => return field,
                Err(broken) if broken == marked || lines.get(broken).is_none_or(String::is_empty) => break,
                Err(broken) => lines[broken].clear(),
            }
        }
        lines.clone_from_slice(&whole);
        lines[marked + 1..].fill(String::new());
        Self::of_lines(lines).ok()?
    }

    /// The error is the index of the line at fault.
    fn of_lines(lines: &[String]) -> Result<Option<Self>, usize> {
        let sources = Sources::default();
        let Ok(source) = sources.add(SourceName::Label(String::new()), lines.join("\n")) else { return Ok(None) };
        let line_at_fault = |span| sources.locate(span).map_or(lines.len(), |place| place.line - 1);
        let stream = parse_stream_in_order(&source).map_err(|error| line_at_fault(error.span))?;
        Ok(stream.documents.iter().find_map(|document| Self::in_document(document, &source)))
    }

    fn in_document(marked: &Node, source: &Arc<Source>) -> Option<Self> {
        let mut found = None;
        route::walk(marked, &mut |route, _, node| {
            let key = route.last().map_or("", Turn::key);
            if found.is_none() && (key.contains(MARK) || node.text().contains(MARK)) {
                found = Some((route.to_vec(), node));
            }
        });
        let (mut route, node) = found?;
        let key = route.last()?.key().to_owned();
        let is_key = key.contains(MARK);
        let with_mark = if is_key { &key } else { node.text() };
        let text = with_mark.replace(MARK, "");
        if is_key {
            *route.last_mut()? = Turn::Key(text.as_str().into());
        }
        let inner = if !is_key && node.style == Style::Literal { Self::in_block(with_mark) } else { None };
        Some(Field {
            document: without_mark(marked),
            marked: marked.clone(),
            source: source.clone(),
            offset: with_mark.find(MARK)?,
            inner: inner.map(Box::new),
            route,
            is_key,
            text,
        })
    }

    fn in_block(text: &str) -> Option<Self> {
        let mut lines = Vec::from_iter(text.lines().map(str::to_owned));
        let marked = lines.iter().position(|line| line.contains(MARK))?;
        Self::mending(&mut lines, marked)
    }

    pub(super) fn innermost(&self) -> &Field {
        self.inner.as_deref().map_or(self, Field::innermost)
    }

    /// The route to the map or the list that holds the field.
    pub(super) fn route_to_parent(&self) -> &[Turn] {
        &self.route[..self.route.len() - 1]
    }

    pub(super) fn parent(&self) -> Option<&Node> {
        route::follow(&self.document, self.route_to_parent())
    }

    /// Where the node at a route starts.
    pub(super) fn line_at(&self, route: &[Turn]) -> Option<usize> {
        Some(self.source.line_of(self.source.offset(route::follow(&self.document, route)?.span)?))
    }

    pub(super) fn kind(&self) -> &str {
        self.document.text_at(&["kind"])
    }
}

fn without_mark(node: &Node) -> Node {
    match &node.value {
        Value::Scalar(text) => Node { value: Value::Scalar(text.replace(MARK, "").into()), ..node.clone() },
        Value::List(items) => Node::list(items.iter().map(without_mark).collect(), node.span),
        Value::Map(map) => {
            let mut entries = Vec::new();
            for entry in map.entries() {
                entries.push((Key::new(entry.key.text.replace(MARK, ""), entry.key.span), without_mark(&entry.value)));
            }
            Node::map(entries.into_iter().collect(), node.span)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn typing(text: &str) -> Typing {
        let lines = Vec::from_iter(text.split('\n').map(|line| line.replace('‸', "")));
        let (index, byte) = text.split('\n').enumerate().find_map(|(i, line)| Some((i, line.find('‸')?))).unwrap();
        Typing::at(Path::new("/a.yaml"), &Vec::from_iter(lines.iter().map(String::as_str)), index, byte)
    }

    #[test]
    fn finds_the_field_in_text_that_does_not_parse() {
        for (text, keys, is_key) in [
            ("a:\n  b: 1\n  re‸\nc: 2", "a", true),
            ("a:\n  - x: 1\n    ‸\n", "a", true),
            ("a: {b: {c: we‸", "a.b.c", false),
            ("a: [x, \"y‸\nb: 1", "a", false),
            ("z: [\n---\na:\n  b: ‸\n  c: [\n", "a.b", false),
            ("a: b: c\nd:\n  e‸", "d", true),
            ("patch: |\n  spec:\n    r‸\n", "spec", true),
        ] {
            let field = typing(text).cursor.field.unwrap_or_else(|| panic!("{text}"));
            let field = field.innermost();
            assert_eq!((route::keys(&field.route).join(".").as_str(), field.is_key), (keys, is_key), "{text}");
        }
    }

    #[test]
    fn the_draft_keeps_its_lines_and_is_the_same_while_a_word_grows() {
        assert_eq!(typing("a:\n  b: 1\n  r‸\nc: 2").draft, "a:\n  b: 1\n  \nc: 2");
        assert_eq!(typing("a:\n  b: 1\n  repl‸\nc: 2").draft, "a:\n  b: 1\n  \nc: 2");
    }
}
