//! The table of every text that a run has read, and positions within it.

use std::borrow::Cow;
use std::ops::Range;
use std::path::{Component, Path, PathBuf};
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use super::amplification::Amplification;
use super::secrets::Secrets;
use crate::util::lock;
use crate::util::paths::{lies_in, relative_path, with_slashes};

/// A position in [`Sources`]. All texts share one range of numbers, so that a node's position takes four bytes.
///
/// The numbers depend on the order in which threads read files: never sort by them across files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Span(pub(crate) u32);

impl Span {
    /// The position of something that no one wrote.
    pub(crate) const NONE: Span = Span(0);

    pub(crate) fn is_none(self) -> bool {
        self == Span::NONE
    }

    pub(crate) fn or(self, fallback: Span) -> Span {
        if self.is_none() { fallback } else { self }
    }
}

/// Where a text came from.
#[derive(Clone, Debug)]
pub(crate) enum SourceName {
    File(PathBuf),
    /// A file of secret values, whose lines are never shown.
    SecretFile(PathBuf),
    /// Text with no file of its own, such as a program's output.
    Label(String),
    /// What a server answered for this URL. Unless it is a manifest, no message quotes it.
    Answer(String),
    /// What helm made of a template, for the chart that is named at `entry`.
    Rendered {
        template: String,
        entry: Span,
        /// One for each line, if the engine knows them.
        lines: Box<[LineOrigin]>,
    },
    /// The content of the scalar at this position, such as an inline patch.
    Embedded(Span),
}

/// Where a line that a template printed came from.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct LineOrigin {
    /// The line of a template that wrote it.
    pub(crate) template: Span,
    /// The place in a file of values that set what is on it.
    pub(crate) value: Span,
}

/// One text, with `\n` as its only line end.
#[derive(Debug)]
pub(crate) struct Source {
    pub(crate) name: SourceName,
    pub(crate) text: String,
    start: u32,
    line_starts: OnceLock<Vec<usize>>,
    /// That of the run.
    pub(crate) amplification: Amplification,
}

impl Source {
    pub(crate) fn span(&self, offset: usize) -> Span {
        Span(self.start + offset as u32)
    }

    pub(crate) fn offset(&self, span: Span) -> Option<usize> {
        span.0.checked_sub(self.start).map(|offset| offset as usize).filter(|&offset| offset <= self.text.len())
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            std::iter::once(0).chain(memchr::memchr_iter(b'\n', self.text.as_bytes()).map(|end| end + 1)).collect()
        })
    }

    /// The line, counted from 1, that holds a byte offset.
    pub(crate) fn line_of(&self, offset: usize) -> usize {
        self.line_starts().partition_point(|&start| start <= offset)
    }

    /// The spans of some lines, counted from 1.
    pub(crate) fn spans_of(&self, lines: Range<usize>) -> Range<u32> {
        let start_of = |line: usize| self.line_starts().get(line - 1).map_or(self.text.len() + 1, |start| *start);
        self.span(start_of(lines.start)).0..self.span(start_of(lines.end)).0
    }

    /// A line, counted from 1, without its line end. Empty past the end of the text.
    pub(crate) fn line(&self, number: usize) -> &str {
        let starts = self.line_starts();
        let Some(&start) = number.checked_sub(1).and_then(|index| starts.get(index)) else { return "" };
        &self.text[start..starts.get(number).map_or(self.text.len(), |next| next - 1)]
    }
}

/// A span worked out for people.
#[derive(Clone, Debug)]
pub(crate) struct Location {
    pub(crate) source: Arc<Source>,
    /// The file's path from the working directory, or the text's label.
    pub(crate) file: String,
    /// Counted from 1.
    pub(crate) line: usize,
    /// Bytes from the start of the line.
    pub(crate) byte: usize,
    /// For a line of a template: the place in a file of values that set what it printed.
    pub(crate) value: Span,
}

impl Location {
    pub(crate) fn line_text(&self) -> &str {
        self.source.line(self.line)
    }

    /// The bytes of the line that hold the key or the value here.
    pub(crate) fn token(&self) -> Range<usize> {
        self.byte..self.byte + token_length(self.line_text().get(self.byte..).unwrap_or_default())
    }

    /// Characters, counted from 1.
    pub(crate) fn column(&self) -> usize {
        self.line_text().char_indices().take_while(|&(index, _)| index < self.byte).count() + 1
    }
}

impl std::fmt::Display for Location {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

/// The texts of a run no longer fit the range of [`Span`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct SourcesFull;

type Texts = Arc<Mutex<Vec<Arc<Source>>>>;

#[derive(Debug, Default)]
pub(crate) struct Sources {
    texts: Texts,
    /// The texts that all snapshots of a run can point into: those of charts, which are read once for all.
    lasting: Texts,
    /// The numbers that the tables of a run have taken.
    taken: Arc<AtomicU32>,
    pub(crate) secrets: Arc<Secrets>,
    pub(crate) amplification: Amplification,
    /// The bytes that variables have added to the objects of a run, beyond what is ordinary.
    pub(crate) substituted: Arc<AtomicUsize>,
    /// Where fetched files lie, which nobody can edit.
    pub(crate) cache: Arc<OnceLock<PathBuf>>,
}

impl Sources {
    /// An empty table that shares this one's secrets: a value that either side of a diff hides is hidden in both.
    pub(crate) fn beside(&self) -> Self {
        Sources { texts: Texts::default(), ..self.lasting() }
    }

    /// A table whose texts are found through this one too, and through all beside it.
    pub(crate) fn lasting(&self) -> Self {
        let (lasting, taken, secrets) = (self.lasting.clone(), self.taken.clone(), self.secrets.clone());
        Sources {
            texts: lasting.clone(),
            lasting,
            taken,
            secrets,
            substituted: self.substituted.clone(),
            cache: self.cache.clone(),
            amplification: self.amplification.clone(),
        }
    }

    /// The bytes of all texts, in this table and those beside it.
    pub(crate) fn size(&self) -> usize {
        self.taken.load(Ordering::Relaxed) as usize
    }

    /// The limits of one run start over.
    pub(crate) fn start_run(&self) {
        self.amplification.reset();
        self.substituted.store(0, Ordering::Relaxed);
    }

    /// Registers a text, after turning every line end that YAML knows into `\n`.
    pub(crate) fn add(&self, name: SourceName, mut text: String) -> Result<Arc<Source>, SourcesFull> {
        if memchr::memchr2(b'\r', 0x85, text.as_bytes()).is_some() {
            text = text.replace("\r\n", "\n").replace(['\r', '\u{85}'], "\n");
        }
        let mut texts = lock(&self.texts);
        let take = |taken: u32| taken.checked_add(u32::try_from(text.len() + 1).ok()?);
        let start = 1 + self.taken.fetch_update(Ordering::Relaxed, Ordering::Relaxed, take).map_err(|_| SourcesFull)?;
        let source = Arc::new(Source {
            name,
            text,
            start,
            line_starts: OnceLock::new(),
            amplification: self.amplification.clone(),
        });
        texts.push(source.clone());
        Ok(source)
    }

    /// Every text that was read from a file in a folder. A file that has changed since may have several.
    pub(crate) fn files_under(&self, folder: &Path) -> Vec<Arc<Source>> {
        let mut files = Vec::new();
        for texts in [&self.texts, &self.lasting] {
            for source in lock(texts).iter() {
                if matches!(&source.name, SourceName::File(path) if lies_in(path, folder)) {
                    files.push(source.clone());
                }
            }
        }
        files
    }

    /// Every text, in the order of their spans.
    pub(crate) fn all(&self) -> Vec<Arc<Source>> {
        let mut all = lock(&self.texts).clone();
        all.extend_from_slice(&lock(&self.lasting));
        all.sort_by_key(|source| source.start);
        all
    }

    /// The text that holds a span, and the offset within it.
    pub(crate) fn find(&self, span: Span) -> Option<(Arc<Source>, usize)> {
        [&self.texts, &self.lasting].into_iter().find_map(|texts| {
            let texts = lock(texts);
            let source = texts[..texts.partition_point(|source| source.start <= span.0)].last()?;
            Some((source.clone(), source.offset(span)?))
        })
    }

    /// The file and line of a span. A span in an inline patch is traced to the file that holds the patch.
    pub(crate) fn locate(&self, span: Span) -> Option<Location> {
        let (source, offset) = self.find(span)?;
        let line = source.line_of(offset);
        let byte = offset - source.line_starts()[line - 1];
        let file = match &source.name {
            SourceName::File(path) | SourceName::SecretFile(path) => display_path(path),
            SourceName::Label(label) | SourceName::Answer(label) => label.clone(),
            SourceName::Rendered { template, .. } => format!("{template} (rendered)"),
            SourceName::Embedded(scalar) => {
                return Some(trace_into_scalar(self.locate(*scalar)?, source.line(line), line, byte));
            }
        };
        Some(Location { source, file, line, byte, value: Span::NONE })
    }

    /// The same, but a line that a template printed is traced to the template, where that is known.
    pub(crate) fn trace(&self, span: Span) -> Option<Location> {
        let place = self.locate(span)?;
        let SourceName::Rendered { lines, .. } = &place.source.name else { return Some(place) };
        let origin = lines.get(place.line - 1).copied().unwrap_or_default();
        let Some(written) = self.locate(origin.template) else { return Some(place) };
        let rest = &written.line_text()[written.byte..];
        Some(Location { byte: written.byte + rest.len() - rest.trim_start().len(), value: origin.value, ..written })
    }

    /// The line that sets a value. Where a parent chart has printed that line, it is the one that the parent has it from.
    pub(crate) fn setter(&self, mut value: Span) -> Option<Location> {
        for _ in 0..crate::util::limits::SUBCHART_DEPTH {
            let place = self.trace(value)?;
            if place.value.is_none() {
                return Some(place);
            }
            value = place.value;
        }
        None
    }

    /// Whether a place is in a file of the user's, and not in a fetched one, in an archive or in some output.
    pub(crate) fn is_editable(&self, place: &Location) -> bool {
        let (SourceName::File(path) | SourceName::SecretFile(path)) = &place.source.name else { return false };
        let is_packed = path.ancestors().any(|part| part.extension().is_some_and(|end| end == "tgz"));
        !is_packed && !self.cache.get().is_some_and(|cache| lies_in(path, cache))
    }
}

/// How much of a line to underline: the key or value that starts it.
pub(super) fn token_length(rest: &str) -> usize {
    let quoted = rest.chars().next().filter(|c| matches!(c, '"' | '\'')).and_then(|quote| rest[1..].find(quote));
    if let Some(inner) = quoted {
        return inner + 2;
    }
    let stops = [": ", " #", ", ", "}"].into_iter().filter_map(|stop| rest.find(stop));
    let token = rest[..stops.min().unwrap_or(rest.len())].trim_end().trim_end_matches(':');
    let token = if token.contains('[') { token } else { token.trim_end_matches(']') };
    token.len().max(rest.chars().next().map_or(0, char::len_utf8))
}

/// Lines of a `|` block appear in the outer file unchanged but for their indentation. Other styles point at the scalar.
fn trace_into_scalar(scalar: Location, inner_text: &str, inner_line: usize, inner_byte: usize) -> Location {
    let is_block = scalar.line_text().get(scalar.byte..).is_some_and(|header| header.starts_with(['|', '>']));
    let (line, from) = if is_block { (scalar.line + inner_line, 0) } else { (scalar.line, scalar.byte) };
    match scalar.source.line(line).get(from..).and_then(|outer| outer.rfind(inner_text)) {
        Some(indent) if !inner_text.is_empty() => Location { line, byte: from + indent + inner_byte, ..scalar },
        _ => scalar,
    }
}

/// Decodes a file by its byte-order mark, as UTF-8 if it has none. The flag says that some bytes were malformed.
pub(crate) fn decode(bytes: Vec<u8>) -> (String, &'static encoding_rs::Encoding, bool) {
    let (text, encoding, malformed) = encoding_rs::UTF_8.decode(&bytes);
    let text = match text {
        // Clean UTF-8, the usual case, keeps its buffer.
        Cow::Borrowed(text) if text.len() == bytes.len() => String::from_utf8(bytes).unwrap_or_default(),
        text => text.into_owned(),
    };
    (text, encoding, malformed)
}

/// Whether a path ends as the name of a manifest does, in any letter case.
pub(crate) fn has_manifest_extension(path: &Path) -> bool {
    path.extension().is_some_and(|end| ["yaml", "yml", "json"].iter().any(|known| end.eq_ignore_ascii_case(known)))
}

/// A path as the user would type it from the working directory.
pub(crate) fn display_path(path: &Path) -> String {
    static WORKING_DIRECTORY: OnceLock<Option<PathBuf>> = OnceLock::new();
    let base = WORKING_DIRECTORY.get_or_init(|| std::env::current_dir().ok());
    let relative = base.as_deref().filter(|_| path.is_absolute()).map(|base| relative_path(path, base));
    let climbs = |path: &Path| path.components().take_while(|part| *part == Component::ParentDir).count();
    let shorter =
        relative.filter(|relative| climbs(relative) == 0 || relative.as_os_str().len() < path.as_os_str().len());
    with_slashes(shorter.as_deref().unwrap_or(path))
}
