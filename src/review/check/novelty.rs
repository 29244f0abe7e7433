//! `--new-only`: telling which findings the other revision has too, though lines have moved and files have new names.

use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};
use regex::Regex;

use crate::diagnostic::Report;
use crate::diagnostic::source::SourceName;
use crate::review::causes::{Cause, Origin, origin_of};
use crate::util::paths::Paths;

/// What two findings have to share besides their wording, from the most to the least.
#[derive(Clone, Copy)]
enum Evidence {
    FileAndLine,
    /// The file has been renamed.
    Line,
    /// The line has been edited.
    File,
}

#[derive(PartialEq, Eq, Hash)]
struct Key<'a> {
    code: Option<&'a str>,
    wording: &'a str,
    file: &'a str,
    line: &'a str,
}

struct Finding<'a> {
    report: &'a Report,
    origin: Origin,
    wording: String,
    is_matched: bool,
}

impl<'a> Finding<'a> {
    fn of(cause: &'a Cause) -> Self {
        let report = &cause.report;
        Finding { report, origin: origin_of(report), wording: wording(report), is_matched: false }
    }

    fn key(&self, evidence: Evidence) -> Key<'_> {
        let file = self.report.file().unwrap_or_default();
        let line = self.report.place().map_or("", |place| place.line_text().trim_start_matches([' ', '-']).trim_end());
        let (file, line) = match evidence {
            Evidence::FileAndLine => (file, line),
            Evidence::Line => ("", line),
            Evidence::File => (file, ""),
        };
        Key { code: self.report.code(), wording: &self.wording, file, line }
    }

    fn is_about_object(&self) -> bool {
        self.report.code().is_some() && self.report.diagnostic().subject.is_some()
    }

    fn is_in_untouched_file(&self, changed: &Paths) -> bool {
        let Some(place) = self.report.place() else { return false };
        !matches!(&place.source.name, SourceName::File(path) if changed.covers(path))
    }
}

/// A message without what shifts by itself: its own file's name, positions in lists, and generators' hashes.
fn wording(report: &Report) -> String {
    static SHIFTING: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\[\d+\]|-[bcdfghkmt245-9]{10}\b").expect("it is valid"));
    let message = &report.diagnostic().message;
    let without_file = report.file().map_or_else(|| message.clone(), |file| message.replace(file, ""));
    SHIFTING.replace_all(&without_file, "").into_owned()
}

/// Those of `new` that `old` has too, and the others.
pub(super) fn partition(new: Vec<Cause>, old: &[Cause], changed: &Paths) -> (Vec<Cause>, Vec<Cause>) {
    let mut now = Vec::from_iter(new.iter().map(Finding::of));
    let mut then = Vec::from_iter(old.iter().map(Finding::of));
    match_untouched_lines(&mut now, &mut then, changed);
    for evidence in [Evidence::FileAndLine, Evidence::Line, Evidence::File] {
        match_one_to_one(&mut now, &mut then, evidence);
    }
    // A known line that one more object shows is no new cause.
    let known = now.iter().filter(|finding| finding.is_matched && finding.is_about_object());
    let known: HashSet<&Origin> = known.map(|finding| &finding.origin).collect();
    let are_known = Vec::from_iter(now.iter().map(|finding| finding.is_matched || known.contains(&finding.origin)));

    let mut known = Vec::new();
    let mut fresh = Vec::new();
    for (cause, is_known) in new.into_iter().zip(are_known) {
        if is_known { known.push(cause) } else { fresh.push(cause) }
    }
    (known, fresh)
}

/// In a file that has not changed, the same line is the same cause, whatever its objects are now called.
fn match_untouched_lines(now: &mut [Finding], then: &mut [Finding], changed: &Paths) {
    let standing = then.iter().filter(|finding| finding.is_about_object() && finding.is_in_untouched_file(changed));
    let standing: HashSet<&Origin> = standing.map(|finding| &finding.origin).collect();
    let mut settled = HashSet::default();
    for finding in now.iter_mut().filter(|finding| standing.contains(&finding.origin)) {
        finding.is_matched = true;
        settled.insert(finding.origin.clone());
    }
    for finding in then {
        finding.is_matched = settled.contains(&finding.origin);
    }
}

/// Each old finding accounts for one new one, so that a second mistake like the first is new.
fn match_one_to_one(now: &mut [Finding], then: &mut [Finding], evidence: Evidence) {
    let mut waiting: HashMap<Key, Vec<usize>> = HashMap::default();
    for (index, finding) in then.iter().enumerate().rev().filter(|(_, finding)| !finding.is_matched) {
        waiting.entry(finding.key(evidence)).or_default().push(index);
    }
    let mut pairs = Vec::new();
    for (index, finding) in now.iter().enumerate().filter(|(_, finding)| !finding.is_matched) {
        if let Some(old_index) = waiting.get_mut(&finding.key(evidence)).and_then(Vec::pop) {
            pairs.push((index, old_index));
        }
    }
    for (index, old_index) in pairs {
        now[index].is_matched = true;
        then[old_index].is_matched = true;
    }
}
