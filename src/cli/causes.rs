//! Telling each fault once, however many roots run into it.

use std::path::Path;

use indexmap::IndexMap;

use crate::diagnostic::{Level, Report, suggest};

const MOST_ROOTS_NAMED: usize = 10;

/// A report, and the roots that ran into it.
pub(super) struct Cause<'a> {
    pub(super) report: Report,
    pub(super) roots: Vec<&'a Path>,
}

/// Each cause once, in the order of its first report. A report may belong to no root.
pub(super) fn group<'a>(reports: impl IntoIterator<Item = (Option<&'a Path>, Report)>) -> Vec<Cause<'a>> {
    let mut causes = IndexMap::new();
    for (root, report) in reports {
        causes.entry(report.cause()).or_insert(Cause { report, roots: Vec::new() }).roots.extend(root);
    }
    causes.into_values().collect()
}

/// The errors that stopped some roots, ready to print.
pub(super) fn of_failures<'a>(failures: impl Iterator<Item = (&'a Path, Report)>) -> Vec<Report> {
    group(failures.map(|(root, error)| (Some(root), error))).iter().map(Cause::naming_roots).collect()
}

impl Cause<'_> {
    pub(super) fn naming_roots(&self) -> Report {
        let fails = self.report.level() == Level::Error;
        // A warning in a shared base may reach every root, and which ones matters little.
        let (lead, most) = if fails { ("this fails", MOST_ROOTS_NAMED) } else { ("in", 3) };
        let roots = suggest::list(self.roots.iter().map(|root| root.display()), most);
        match self.roots.len() {
            0 => self.report.clone(),
            1 => self.report.clone().with_note(format!("{lead} {roots}")),
            many => self.report.clone().with_note(format!("{lead} {many} roots: {roots}")),
        }
    }
}
