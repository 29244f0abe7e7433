//! Which files of an output folder krender has written, so that `--prune` removes no other.
//!
//! The list is kept in the cache, which leaves the folder with nothing but output. From the first `--prune` it is in the
//! folder too, and so goes along when that is committed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

use super::provenance::Provenance;
use crate::diagnostic::Result;
use crate::kustomize::Snapshot;
use crate::system::cache::Key;
use crate::system::files::View;
use crate::system::readers::Readers;
use crate::system::write::{self, Staged};
use crate::util::paths::{relative_path, with_slashes};

const FILE_NAME: &str = ".krender-written";
/// A row is a mark and a path. A line `by WRITER` says who wrote the rows below it, and format 1 has no such lines.
const HEADER: &str = "krender-written 2\n";
const BY: &str = "by";
const ESCAPED: &AsciiSet = &CONTROLS.add(b'%');

/// Who writes to an output folder. Several may share one, and each prunes only its own files.
#[derive(Clone, Copy)]
pub(super) enum Writer<'a> {
    /// The roots whose places start at this working directory.
    Roots(&'a Path),
    /// The cluster with this entry.
    Cluster(&'a Path),
}

impl Writer<'_> {
    /// The path starts at the output folder, so that it holds in every clone.
    fn name(self, disk: &View, out: &Path) -> String {
        let (word, path) = match self {
            Writer::Roots(here) => ("roots", here),
            Writer::Cluster(entry) => ("cluster", entry),
        };
        let path = with_slashes(&relative_path(&disk.destination(path), out));
        format!("{word} {}", utf8_percent_encode(&path, ESCAPED))
    }
}

/// A file that this run has written.
pub(super) struct Record {
    /// Below the output folder.
    pub(super) place: PathBuf,
    pub(super) mark: String,
    pub(super) readers: Readers,
}

#[derive(Default)]
struct Row {
    mark: String,
    /// Empty if they are unknown, and any writer may then prune the file.
    writers: BTreeSet<String>,
}

type Rows = BTreeMap<PathBuf, Row>;

/// A file's length and checksum.
pub(super) fn mark<'a>(pieces: impl Iterator<Item = &'a [u8]>) -> String {
    let (mut sum, mut length) = (adler2::Adler32::new(), 0);
    for piece in pieces {
        sum.write_slice(piece);
        length += piece.len();
    }
    format!("{length}-{:08x}", sum.checksum())
}

fn read(text: &[u8]) -> Rows {
    let (mut rows, mut writer) = (Rows::new(), None);
    let text = String::from_utf8_lossy(text);
    for (first, rest) in text.lines().skip(1).filter_map(|line| line.split_once(' ')) {
        if first == BY {
            writer = Some(rest);
        } else if Path::new(rest).components().all(|part| matches!(part, Component::Normal(_))) {
            let row = rows.entry(rest.into()).or_default();
            first.clone_into(&mut row.mark);
            row.writers.extend(writer.map(str::to_owned));
        }
    }
    rows
}

fn print(rows: &Rows) -> String {
    let mut by_writer: BTreeMap<Option<&String>, String> = BTreeMap::new();
    for (place, row) in rows {
        let line = format!("{} {}\n", row.mark, with_slashes(place).replace('\n', " "));
        if row.writers.is_empty() {
            by_writer.entry(None).or_default().push_str(&line);
        }
        for writer in &row.writers {
            by_writer.entry(Some(writer)).or_default().push_str(&line);
        }
    }
    let mut text = HEADER.to_owned();
    for (writer, lines) in by_writer {
        if let Some(writer) = writer {
            text += &format!("{BY} {writer}\n");
        }
        text += &lines;
    }
    text
}

/// A cluster or a checkout that has moved keeps no file that another has taken over.
fn still_exists(writer: &str, disk: &View, out: &Path) -> bool {
    let path = writer.split_once(' ').map_or("", |(_, path)| path);
    disk.exists(&out.join(&*percent_decode_str(path).decode_utf8_lossy()))
}

/// One run's part in an output folder.
pub(super) struct Ledger<'a> {
    pub(super) snapshot: &'a Snapshot,
    pub(super) out: &'a Path,
    pub(super) writer: Writer<'a>,
    pub(super) provenance: &'a Provenance,
}

impl Ledger<'_> {
    /// Adds what was just written. With `is_gone`, removes the writer's other files that it names, and returns those.
    pub(super) fn update(&self, written: Vec<Record>, is_gone: Option<&dyn Fn(&Path) -> bool>) -> Result<Vec<PathBuf>> {
        let (disk, cache) = (View::disk(), &self.snapshot.services.fetcher.cache);
        let out = disk.destination(self.out);
        let writer = self.writer.name(&disk, &out);
        let (key, file) = (Key::new(&["out-dir", &out.to_string_lossy()]), out.join(FILE_NAME));
        let in_folder = disk.read(&file).ok();
        let mut rows: Rows = cache.record(&key).iter().chain(&in_folder).flat_map(|text| read(text)).collect();

        let fresh: BTreeSet<&PathBuf> = written.iter().map(|record| &record.place).collect();
        let mut gone = Vec::new();
        for (place, row) in &rows {
            let is_own = row.writers.is_empty() || row.writers.contains(&writer);
            if is_own && !fresh.contains(place) && is_gone.is_some_and(|is_gone| is_gone(place)) {
                gone.push(place.clone());
            }
        }
        let mut removed = Vec::new();
        for place in gone {
            let Some(mut row) = rows.remove(&place) else { continue };
            row.writers.retain(|other| *other != writer && still_exists(other, &disk, &out));
            if !row.writers.is_empty() {
                rows.insert(place, row);
            } else if self.is_disposable(&disk, &out.join(&place), &row) {
                write::remove_below(&out, &place)?;
                removed.push(place);
            }
        }

        // A checksum would let others test their guesses at a secret.
        let mut readers = Readers::Anyone;
        for record in written {
            readers = readers.and(record.readers);
            let row = rows.entry(record.place).or_default();
            row.mark = record.mark;
            row.writers.insert(writer.clone());
        }
        let text = print(&rows);
        cache.set_record(&key, text.as_bytes());
        if is_gone.is_some() || in_folder.is_some() {
            Staged::for_readers(file, [text.as_str()], readers)?.commit()?;
        }
        Ok(removed)
    }

    /// A file that has been edited since, that a link leads to, or that the build reads is the user's.
    fn is_disposable(&self, disk: &View, path: &Path, row: &Row) -> bool {
        disk.destination(path) == path
            && disk.read(path).is_ok_and(|content| mark([&content[..]].into_iter()) == row.mark)
            && !self.provenance.is_input(path)
    }
}
