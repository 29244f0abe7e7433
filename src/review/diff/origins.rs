//! The line behind each edit: one that the change touches if there is any, and otherwise the one that sets the value.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use foldhash::{HashMap, HashSet};
use regex::Regex;

use super::model::{Diff, TargetDiff};
use crate::diagnostic::secrets::{Finder, MASK};
use crate::diagnostic::source::{Location, Source, SourceName, Sources, Span};
use crate::review::compare::{Edit, lines_only_in};
use crate::yaml::Node;

/// The values of a map or a list that comes or goes whole, of which any may be on the edited line.
const MOST_VALUES: usize = 64;
/// The keys that choose a chart's version, in a HelmRelease, an Application and `helmCharts`.
const VERSION_KEYS: [&str; 3] = ["version:", "targetRevision:", "chart:"];
/// How many lines such a key may be from the chart's name.
const VERSION_REACH: usize = 4;

/// A file and a line, but none of its text, which may be secret.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct EditOrigin {
    pub(crate) file: String,
    pub(crate) line: usize,
    /// The change touches this very line.
    pub(crate) is_edited: bool,
    /// The line is one of the old side.
    pub(crate) is_old: bool,
}

/// How well a line explains an edit, from the best to the worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Relevance {
    EditedLine,
    EditedFile,
    OwnFile,
    Foreign,
}

pub(crate) struct OriginFinder<'a> {
    diff: &'a Diff,
    finder: Arc<Finder>,
    /// The texts that each changed file has on either side.
    versions: HashMap<PathBuf, Vec<Arc<Source>>>,
    /// The numbers of the lines that the other side lacks, by the start of their text.
    edited_lines: HashMap<Span, HashSet<usize>>,
    /// The edited lines of the form `key: value` or `key=value`, by key. Gathered when a variable is first met.
    assignments: Option<HashMap<String, Vec<(Location, String)>>>,
}

impl<'a> OriginFinder<'a> {
    pub(crate) fn new(diff: &'a Diff) -> Self {
        let mut versions: HashMap<PathBuf, Vec<Arc<Source>>> = HashMap::default();
        if let Some(top) = diff.changed.iter().next().and_then(|path| path.ancestors().last()) {
            for source in [&diff.sources.old, &diff.sources.new].into_iter().flat_map(|side| side.files_under(top)) {
                if let Some(path) = path_of(&source).filter(|path| diff.changed.covers(path)) {
                    versions.entry(path.to_owned()).or_default().push(source);
                }
            }
        }
        OriginFinder { diff, finder: diff.finder(), versions, edited_lines: HashMap::default(), assignments: None }
    }

    /// One for each edit of each change.
    pub(crate) fn of_target(&mut self, target: &TargetDiff) -> Vec<Vec<Option<EditOrigin>>> {
        let cluster = target.app.as_ref().map_or("", |app| &app.cluster);
        let mut origins = Vec::new();
        let mut of_renamings = HashMap::default();
        for change in &target.changes {
            let own = Vec::from_iter(change.edits.iter().map(|edit| self.of_edit(edit, cluster)));
            if let Some(old_name) = &change.old_name
                && let Some(edited) = own.iter().flatten().find(|origin| origin.is_edited)
            {
                of_renamings.insert((old_name.as_str(), change.id.name.as_str()), edited.clone());
            }
            origins.push(own);
        }
        // A generator's hash, and each reference to it, follows from the edit of its data.
        for (change, own) in target.changes.iter().zip(&mut origins) {
            for (edit, origin) in change.edits.iter().zip(own) {
                if let Some(edited) = edit.texts().and_then(|names| of_renamings.get(&names)) {
                    *origin = Some(edited.clone());
                }
            }
        }
        origins
    }

    fn of_edit(&mut self, edit: &Edit, cluster: &str) -> Option<EditOrigin> {
        let values = edit.values();
        let mut candidates = Vec::new();
        for (value, other, is_old) in [(values.new, values.old, false), (values.old, values.new, true)] {
            let Some(value) = value else { continue };
            let mut spans = Vec::new();
            gather_spans(value, if edit.is_whole() { 1 } else { MOST_VALUES }, &mut spans);
            for span in spans {
                for place in self.places_of(span) {
                    let place = first_new_line(place, value, other);
                    let variable = self.edited_variable(&place, value.text(), cluster);
                    for place in [place].into_iter().chain(variable) {
                        candidates.push((self.relevance(&place), place, is_old));
                    }
                }
            }
        }
        let (relevance, place, is_old) = candidates.into_iter().min_by_key(|(relevance, ..)| *relevance)?;
        Some(EditOrigin {
            file: self.finder.mask_text(&place.file, MASK).into_owned(),
            line: place.line,
            is_edited: relevance == Relevance::EditedLine,
            is_old,
        })
    }

    /// For a chart's output: the line of values, the template's line, and the line that names the chart.
    fn places_of(&mut self, span: Span) -> Vec<Location> {
        let sides = [&*self.diff.sources.old, &*self.diff.sources.new];
        // The old side takes over what the change leaves alone, so either table may hold a span.
        let in_either = |look_up: fn(&Sources, Span) -> Option<Location>, span: Span| {
            sides.into_iter().find_map(|sources| look_up(sources, span))
        };
        let Some(written) = in_either(Sources::trace, span) else { return Vec::new() };
        let mut places = Vec::from_iter(in_either(Sources::setter, written.value));
        places.push(written);
        if let Some(printed) = in_either(Sources::locate, span)
            && let SourceName::Rendered { entry, .. } = printed.source.name
            && let Some(entry) = in_either(Sources::setter, entry)
        {
            places.push(self.edited_version(&entry).unwrap_or(entry));
        }
        places
    }

    /// The line beside a chart's name on which the change picks another version.
    fn edited_version(&mut self, entry: &Location) -> Option<Location> {
        let mut near = Vec::from_iter(entry.line.saturating_sub(VERSION_REACH)..=entry.line + VERSION_REACH);
        near.sort_by_key(|line| line.abs_diff(entry.line));
        for line in near {
            let place = Location { line, ..entry.clone() };
            let text = place.line_text().trim_start_matches([' ', '-']);
            if VERSION_KEYS.iter().any(|key| text.starts_with(key)) && self.relevance(&place) == Relevance::EditedLine {
                return Some(place);
            }
        }
        None
    }

    /// The edited line that gives a Flux variable on `user`'s line a value that `text` holds.
    fn edited_variable(&mut self, user: &Location, text: &str, cluster: &str) -> Option<Location> {
        static VARIABLE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\$\{(\w+)").expect("it is valid"));
        for variable in VARIABLE.captures_iter(user.line_text()) {
            let mut places = Vec::new();
            for (place, value) in self.assignments().get(&variable[1]).into_iter().flatten() {
                if text.contains(value) {
                    places.push(place);
                }
            }
            let are_in_one_file = |places: &[&Location]| places.iter().all(|place| place.file == places[0].file);
            // Several clusters may get the same value, each from a folder of its own.
            if !are_in_one_file(&places) {
                places.retain(|place| Path::new(&place.file).iter().any(|folder| folder == cluster));
            }
            if !places.is_empty() && are_in_one_file(&places) {
                return Some(places[0].clone());
            }
        }
        None
    }

    fn assignments(&mut self) -> &HashMap<String, Vec<(Location, String)>> {
        if self.assignments.is_none() {
            self.assignments = Some(self.gather_assignments());
        }
        self.assignments.get_or_insert_default()
    }

    fn gather_assignments(&mut self) -> HashMap<String, Vec<(Location, String)>> {
        let mut assignments: HashMap<String, Vec<(Location, String)>> = HashMap::default();
        for source in Vec::from_iter(self.versions.values().flatten().cloned()) {
            let sides = &self.diff.sources;
            let Some(start) = sides.new.locate(source.span(0)).or(sides.old.locate(source.span(0))) else { continue };
            for (index, text) in source.text.lines().enumerate() {
                let Some((key, value)) = text.trim_start_matches([' ', '-']).split_once([':', '=']) else { continue };
                let value = value.split(" #").next().unwrap_or_default().trim_matches([' ', '"', '\'']);
                let place = Location { line: index + 1, ..start.clone() };
                if !value.is_empty() && self.relevance(&place) == Relevance::EditedLine {
                    assignments.entry(key.to_owned()).or_default().push((place, value.to_owned()));
                }
            }
        }
        assignments
    }

    fn relevance(&mut self, place: &Location) -> Relevance {
        let source = &place.source;
        let Some(path) = path_of(source).filter(|_| self.diff.sources.new.is_editable(place)) else {
            return Relevance::Foreign;
        };
        if !self.diff.changed.covers(path) {
            return Relevance::OwnFile;
        }
        let edited = self.edited_lines.entry(source.span(0)).or_insert_with(|| {
            let versions = self.versions.get(path).map_or(&[][..], Vec::as_slice);
            // A file that only one side has is edited throughout.
            let other = versions.iter().find(|other| other.text != source.text);
            lines_only_in(&source.text, other.map_or("", |other| &other.text))
        });
        if edited.contains(&place.line) { Relevance::EditedLine } else { Relevance::EditedFile }
    }
}

fn path_of(source: &Source) -> Option<&Path> {
    match &source.name {
        SourceName::File(path) | SourceName::SecretFile(path) => Some(path),
        _ => None,
    }
}

fn gather_spans(value: &Node, most: usize, spans: &mut Vec<Span>) {
    spans.push(value.span);
    for child in value.items().iter().chain(value.entries().iter().map(|entry| &entry.value)) {
        if spans.len() >= most {
            return;
        }
        gather_spans(child, most, spans);
    }
}

/// A text of many lines has the place of its start. This moves on to its first line that the other side lacks.
fn first_new_line(start: Location, value: &Node, other: Option<&Node>) -> Location {
    let text = value.text();
    let Some(other) = other.filter(|_| text.contains('\n')) else { return start };
    let Some(number) = lines_only_in(text, other.text()).into_iter().min() else { return start };
    let wanted = text.lines().nth(number - 1).unwrap_or_default().trim();
    // A whole file starts on its first line, and a block on the line after its `|`.
    for line in [start.line + number - 1, start.line + number] {
        if start.source.line(line).trim() == wanted {
            return Location { line, ..start };
        }
    }
    start
}
