//! `--new-only`: telling which findings the other revision has too, though lines have moved and files have new names.

use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};
use regex::Regex;

use crate::diagnostic::Report;
use crate::diagnostic::source::{Location, SourceName};
use crate::review::causes::{Cause, likeness};
use crate::util::paths::Paths;

/// A message without what shifts by itself: its own file's name, positions in lists, and generators' hashes.
fn wording(report: &Report) -> String {
    static SHIFTING: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\[\d+\]|-[bcdfghkmt245-9]{10}\b").expect("it is valid"));
    let message = &report.diagnostic().message;
    SHIFTING
        .replace_all(&report.file().map_or_else(|| message.clone(), |file| message.replace(file, "")), "")
        .into_owned()
}

fn line_text(report: &Report) -> &str {
    report.place().map_or("", |place| place.line_text().trim_start_matches([' ', '-']).trim_end())
}

/// Those of `new` that `old` has too, and the others.
pub(super) fn partition(new: Vec<Cause>, old: &[Cause], changed: &Paths) -> (Vec<Cause>, Vec<Cause>) {
    let is_untouched = |place: &Location| !matches!(&place.source.name, SourceName::File(path) if changed.covers(path));
    let is_fixed = |report: &Report| {
        report.code().is_some() && report.diagnostic().subject.is_some() && report.place().is_some_and(is_untouched)
    };
    // In a file that has not changed, the same line is the same cause, whatever its objects are now called.
    let standing: HashSet<_> = old.iter().filter(|it| is_fixed(&it.report)).map(|it| likeness(&it.report)).collect();
    let mut is_known = Vec::from_iter(new.iter().map(|it| standing.contains(&likeness(&it.report))));
    let settled: HashSet<_> =
        new.iter().zip(&is_known).filter(|(_, is)| **is).map(|(it, _)| likeness(&it.report)).collect();
    let mut is_taken = Vec::from_iter(old.iter().map(|it| settled.contains(&likeness(&it.report))));
    // Each old finding accounts for one new one, so that a second mistake like the first is new.
    let tiers: [fn(&Report) -> [&str; 2]; 3] = [
        |it| [it.file().unwrap_or_default(), line_text(it)],
        |it| ["", line_text(it)],
        |it| [it.file().unwrap_or_default(), ""],
    ];
    for tier in tiers {
        let mut waiting: HashMap<_, Vec<usize>> = HashMap::default();
        for (index, Cause { report, .. }) in old.iter().enumerate().rev().filter(|(index, _)| !is_taken[*index]) {
            waiting.entry((report.code(), wording(report), tier(report))).or_default().push(index);
        }
        for (Cause { report, .. }, is_known) in new.iter().zip(&mut is_known).filter(|(_, is_known)| !**is_known) {
            if let Some(index) = waiting.get_mut(&(report.code(), wording(report), tier(report))).and_then(Vec::pop) {
                (is_taken[index], *is_known) = (true, true);
            }
        }
    }
    // A known line that one more object shows is no new cause.
    let known = new.iter().zip(&is_known).filter(|(it, is)| **is && it.report.diagnostic().subject.is_some());
    let causes: HashSet<_> = known.map(|(it, _)| likeness(&it.report)).collect();
    let mut is_known = is_known.into_iter();
    new.into_iter().partition(|it| is_known.next() == Some(true) || causes.contains(&likeness(&it.report)))
}
