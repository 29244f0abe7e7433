//! Which files of an output folder krender has written, so that `--prune` removes no other, and no run
//! replaces those of another.
//!
//! The list is kept in the cache, which leaves the folder with nothing but output. From the first `--prune` it is in the
//! folder too, and so goes along when that is committed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

use super::provenance::Provenance;
use crate::diagnostic::source::display_path;
use crate::diagnostic::{Diagnostic, Result};
use crate::kustomize::Snapshot;
use crate::session::Output;
use crate::system::cache::Key;
use crate::system::files::View;
use crate::system::git::Repository;
use crate::system::readers::Readers;
use crate::system::write::{self, Staged};
use crate::targets::Cluster;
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
    Cluster(&'a Cluster),
}

impl Writer<'_> {
    fn path(&self) -> &Path {
        match self {
            Writer::Roots(here) => here,
            Writer::Cluster(cluster) => &cluster.entry,
        }
    }

    /// Paths start at the output folder, so that the name holds in every clone.
    fn name(self, disk: &View, out: &Path) -> String {
        let spelled = |path: &Path| {
            utf8_percent_encode(&with_slashes(&relative_path(&disk.destination(path), out)), ESCAPED).to_string()
        };
        let Writer::Cluster(cluster) = self else { return format!("roots {}", spelled(self.path())) };
        // Clusters whose entry is one chart differ by their last file of values.
        match cluster.values.last() {
            Some(values) => format!("cluster {}\t{}", spelled(&cluster.entry), spelled(values)),
            None => format!("cluster {}", spelled(&cluster.entry)),
        }
    }
}

/// A name without values stands for any cluster of that entry.
fn is_same_writer(listed: &str, own: &str) -> bool {
    listed == own || own.split_once('\t').is_some_and(|(entry, _)| entry == listed)
}

/// What tells a writer from the others, unless it has moved or gone since.
fn path_of_writer(listed: &str, disk: &View, out: &Path) -> Option<PathBuf> {
    let (_, paths) = listed.split_once(' ')?;
    let last = percent_decode_str(paths.rsplit('\t').next()?).decode_utf8_lossy();
    Some(disk.destination(&out.join(&*last))).filter(|path| disk.exists(path))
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

/// One run's part in an output folder.
pub(super) struct Ledger<'a> {
    snapshot: &'a Snapshot,
    provenance: &'a Provenance,
    disk: View,
    /// Absolute, and free of links.
    out: PathBuf,
    writer: String,
    repository: Option<Repository>,
}

impl<'a> Ledger<'a> {
    pub(super) fn new(snapshot: &'a Snapshot, out: &Path, writer: Writer, provenance: &'a Provenance) -> Self {
        let disk = View::disk();
        let out = disk.destination(out);
        let repository = Repository::around(&disk.destination(writer.path()));
        Ledger { snapshot, provenance, writer: writer.name(&disk, &out), repository, disk, out }
    }

    fn key(&self) -> Key {
        Key::new(&["out-dir", &self.out.to_string_lossy()])
    }

    fn rows(&self) -> Rows {
        let in_cache = self.snapshot.services.fetcher.cache.record(&self.key());
        let in_folder = self.disk.read(&self.out.join(FILE_NAME)).ok();
        in_cache.iter().chain(&in_folder).flat_map(|text| read(text)).collect()
    }

    fn is_among(&self, writers: &BTreeSet<String>) -> bool {
        writers.iter().any(|listed| is_same_writer(listed, &self.writer))
    }

    /// The files that only other writers of this repository have written. Another clone writes the same ones anew.
    pub(super) fn claims(&self) -> Claims {
        let mut claims = BTreeMap::new();
        for (place, row) in self.rows() {
            if self.repository.is_none() || self.is_among(&row.writers) {
                continue;
            }
            let mut others = row.writers.iter().filter_map(|listed| path_of_writer(listed, &self.disk, &self.out));
            if let Some(writer) = others.find(|path| Repository::around(path) == self.repository) {
                claims.insert(place, Claim { writer, mark: row.mark });
            }
        }
        Claims { out: self.out.clone(), claims }
    }

    /// Adds what was just written. With `is_gone`, removes the writer's other files that it names, and returns those.
    pub(super) fn update(&self, written: Vec<Record>, is_gone: Option<&dyn Fn(&Path) -> bool>) -> Result<Vec<PathBuf>> {
        let mut rows = self.rows();
        let fresh: BTreeSet<&PathBuf> = written.iter().map(|record| &record.place).collect();
        let mut gone = Vec::new();
        for (place, row) in &rows {
            let is_own = row.writers.is_empty() || self.is_among(&row.writers);
            if is_own && !fresh.contains(place) && is_gone.is_some_and(|is_gone| is_gone(place)) {
                gone.push(place.clone());
            }
        }
        let mut removed = Vec::new();
        for place in gone {
            let Some(mut row) = rows.remove(&place) else { continue };
            row.writers.retain(|listed| {
                !is_same_writer(listed, &self.writer) && path_of_writer(listed, &self.disk, &self.out).is_some()
            });
            if !row.writers.is_empty() {
                rows.insert(place, row);
            } else if self.is_disposable(&self.out.join(&place), &row) {
                write::remove_below(&self.out, &place)?;
                removed.push(place);
            }
        }

        // A checksum would let others test their guesses at a secret.
        let mut readers = Readers::Anyone;
        for record in written {
            readers = readers.and(record.readers);
            let row = rows.entry(record.place).or_default();
            // The others have not written the new text, and their next run shows whether they agree with it.
            row.writers.retain(|listed| row.mark == record.mark && !is_same_writer(listed, &self.writer));
            row.writers.insert(self.writer.clone());
            row.mark = record.mark;
        }
        let (text, file) = (print(&rows), self.out.join(FILE_NAME));
        self.snapshot.services.fetcher.cache.set_record(&self.key(), text.as_bytes());
        if is_gone.is_some() || self.disk.is_file(&file) {
            Staged::for_readers(file, [text.as_str()], readers)?.commit()?;
        }
        Ok(removed)
    }

    /// A file that has been edited since, that a link leads to, or that the build reads is the user's.
    fn is_disposable(&self, path: &Path, row: &Row) -> bool {
        self.disk.destination(path) == path && has_mark(path, &row.mark) && !self.provenance.is_input(path)
    }
}

fn has_mark(file: &Path, expected: &str) -> bool {
    View::disk().read(file).is_ok_and(|content| mark([&content[..]].into_iter()) == expected)
}

struct Claim {
    writer: PathBuf,
    mark: String,
}

/// The files of an output folder that belong to other writers.
pub(super) struct Claims {
    out: PathBuf,
    claims: BTreeMap<PathBuf, Claim>,
}

impl Claims {
    /// Fails if this output would replace another writer's, which differs.
    pub(super) fn spare(&self, place: &Path, output: &Output) -> Result<()> {
        let Some(claim) = self.claims.get(place) else { return Ok(()) };
        let file = self.out.join(place);
        if mark(output.stream().map(str::as_bytes)) == claim.mark || !has_mark(&file, &claim.mark) {
            return Ok(());
        }
        let (file, writer) = (display_path(&file), display_path(&claim.writer));
        Err(Diagnostic::error(format_args!("`{file}` holds other output, from `{writer}`"))
            .hint("give each an `--out-dir` of its own, or delete the file if it is out of date"))
    }
}
