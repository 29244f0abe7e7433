//! Telling each fault once, however many roots run into it.

use indexmap::IndexMap;

use crate::diagnostic::{Level, Report, suggest};

const MOST_ROOTS_NAMED: usize = 10;

/// A report, and the roots that ran into it.
pub(crate) struct Cause {
    pub(crate) report: Report,
    pub(crate) roots: Vec<String>,
}

/// Each cause once, in the order of its first report. A report may belong to no root.
pub(crate) fn group<'a>(reports: impl IntoIterator<Item = (Option<&'a str>, Report)>) -> Vec<Cause> {
    let mut causes = IndexMap::new();
    for (root, report) in reports {
        causes
            .entry(report.cause())
            .or_insert(Cause { report, roots: Vec::new() })
            .roots
            .extend(root.map(str::to_owned));
    }
    causes.into_values().collect()
}

/// The errors that stopped some roots, ready to print.
pub(crate) fn of_failures<'a>(failures: impl Iterator<Item = (&'a str, Report)>) -> Vec<Report> {
    group(failures.map(|(root, error)| (Some(root), error))).iter().map(Cause::naming_roots).collect()
}

impl Cause {
    pub(crate) fn naming_roots(&self) -> Report {
        let fails = self.report.level() == Level::Error;
        // A warning in a shared base may reach every root, and which ones matters little.
        let (lead, most) = if fails { ("this fails", MOST_ROOTS_NAMED) } else { ("in", 3) };
        let roots = suggest::list(&self.roots, most);
        match self.roots.len() {
            0 => self.report.clone(),
            1 => self.report.clone().with_note(format!("{lead} {roots}")),
            many => self.report.clone().with_note(format!("{lead} {many} roots: {roots}")),
        }
    }
}
