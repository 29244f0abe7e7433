//! The edit that a hazard comes from. A claim that is lost stands in a file that nobody has touched, and is not open.

use std::path::{Path, PathBuf};

use similar::{ChangeTag, TextDiff};

use super::kustomizations;
use super::place::Place;
use super::readers::ids_of_readers;
use crate::diagnostic::source::decode;
use crate::session::Revisions;
use crate::system::files::View;
use crate::util::paths::{clean, under};

/// Past this many changed files, a hazard stays where its object is.
const MOST_FILES: usize = 50;

pub(super) struct Edits<'a> {
    revisions: &'a Revisions,
    files: Vec<EditedFile>,
}

struct EditedFile {
    path: PathBuf,
    first: Place,
    /// Each line that is gone, with the line that stands there now.
    removed: Vec<(String, Place)>,
    /// The names of the targets that it reaches, once they are needed.
    readers: Option<Vec<String>>,
}

impl<'a> Edits<'a> {
    pub(super) fn of(revisions: &'a Revisions) -> Self {
        let mut files = Vec::new();
        if let Some(old) = revisions.old.as_ref().filter(|_| revisions.changed().iter().count() <= MOST_FILES) {
            for path in revisions.changed().iter() {
                files.extend(EditedFile::of(path, old.view(), revisions.new.view()));
            }
        }
        Edits { revisions, files }
    }

    /// The line that used to lead to the object's file, or else the first removal or edit that reaches its targets.
    pub(super) fn behind(&mut self, object: Option<&Place>, targets: &[String]) -> Option<Place> {
        let workspace = &self.revisions.new;
        if let Some(object) = object {
            if self.files.iter().any(|file| file.path == object.file) {
                return None;
            }
            let top = kustomizations::top(workspace.view());
            if let Some(place) = self.files.iter().find_map(|file| file.former_way_to(&object.file, &top)) {
                return Some(place);
            }
        }
        for file in &mut self.files {
            let readers = file.readers.get_or_insert_with(|| {
                ids_of_readers(workspace, &file.path).iter().flatten().map(|id| workspace.name_of(id)).collect()
            });
            if readers.iter().any(|reader| targets.contains(reader)) {
                return Some(file.removed.first().map_or(&file.first, |(_, place)| place).clone());
            }
        }
        None
    }
}

impl EditedFile {
    /// `None` unless both states have the file, and differ in a line.
    fn of(path: &Path, old: &View, new: &View) -> Option<Self> {
        let text = |view: &View| Some(decode(view.read(path).ok()?).0);
        let (then, now) = (text(old)?, text(new)?);
        let (then, now) = (Vec::from_iter(then.lines()), Vec::from_iter(now.lines()));
        let mut first = None;
        let mut removed = Vec::new();
        let mut line = 0;
        for change in TextDiff::from_slices(&then, &now).iter_all_changes() {
            if change.tag() != ChangeTag::Equal {
                let place = Place::of_line(path, &now, line);
                first.get_or_insert_with(|| place.clone());
                removed.extend((change.tag() == ChangeTag::Delete).then(|| (change.value().to_owned(), place)));
            }
            line += usize::from(change.tag() != ChangeTag::Delete);
        }
        Some(EditedFile { path: path.to_owned(), first: first?, removed, readers: None })
    }

    fn former_way_to(&self, file: &Path, top: &Path) -> Option<Place> {
        let leads_there = |word: &str| {
            let ways = [self.path.with_file_name("").join(word), under(top, word.as_ref())];
            word.contains(char::is_alphanumeric) && ways.iter().any(|way| file.starts_with(clean(way)))
        };
        let is_way = |line: &str| line.split([' ', ',', '[', ']', '{', '}', '"', '\'']).any(leads_there);
        self.removed.iter().find(|(line, _)| is_way(line)).map(|(_, place)| place.clone())
    }
}
