//! Telling each fault once, however many roots run into it.

use indexmap::IndexMap;

use crate::diagnostic::{Level, Report, code, suggest};
use crate::util::count;

const MOST_ROOTS_NAMED: usize = 10;

/// A report, and the roots that ran into it.
#[derive(Clone)]
pub(crate) struct Cause {
    pub(crate) report: Report,
    pub(crate) roots: Vec<String>,
    /// It kept those roots from being checked.
    pub(crate) stops: bool,
}

/// The same fault at the same line, whichever objects show it.
pub(crate) type Likeness = (Option<&'static str>, Option<(String, usize, usize)>, String);

/// What the findings of one cause have in common.
pub(crate) fn cause_of(report: &Report) -> Likeness {
    let finding = report.diagnostic();
    match finding.code == Some(code::MISSING_DEPENDENCY) {
        // The fault is the object that is missing, and none of the lines that name it.
        true => (Some(code::MISSING_DEPENDENCY.name), None, finding.message.clone()),
        false => likeness(report),
    }
}

pub(crate) fn likeness(report: &Report) -> Likeness {
    let finding = report.diagnostic();
    let what = match (&finding.subject, report.place()) {
        // An object's name differs from root to root, and a field's position does too.
        (Some(subject), Some(_)) => {
            subject.field.rsplit('.').next().unwrap_or_default().split('[').next().unwrap_or_default().to_owned()
        }
        (None, Some(_)) if finding.code.is_some() => {
            finding.message.split('`').step_by(2).collect::<String>().replace(char::is_numeric, "")
        }
        _ => finding.message.clone(),
    };
    (finding.code.map(|code| code.name), report.cause().1, what)
}

/// One for each cause, which names the roots of all its findings and counts their other wordings.
pub(crate) fn merged(findings: &[Cause]) -> Vec<Cause> {
    let mut causes: IndexMap<Likeness, Vec<&Cause>> = IndexMap::new();
    findings.iter().for_each(|finding| causes.entry(cause_of(&finding.report)).or_default().push(finding));
    let merge = |alike: Vec<&Cause>| {
        let gravest = alike.iter().rev().max_by_key(|it| it.report.level()).unwrap_or(&alike[0]);
        let roots: indexmap::IndexSet<&String> = alike.iter().flat_map(|finding| &finding.roots).collect();
        let report = match alike.len() - 1 {
            0 => gravest.report.clone(),
            more if alike.iter().any(|it| it.report.cause().1 != gravest.report.cause().1) => {
                gravest.report.clone().with_note(format!("the same holds at {}", count(more, "more place")))
            }
            more => {
                gravest.report.clone().with_note(format!("this line causes {} like it", count(more, "more finding")))
            }
        };
        Cause { report, roots: roots.into_iter().cloned().collect(), stops: gravest.stops }
    };
    causes.into_values().map(merge).collect()
}

/// Each cause once, in the order of its first report. A report may belong to no root.
pub(crate) fn group<'a>(reports: impl IntoIterator<Item = (Option<&'a str>, Report)>) -> Vec<Cause> {
    let mut causes = IndexMap::new();
    for (root, report) in reports {
        causes
            .entry(report.cause())
            .or_insert(Cause { report, roots: Vec::new(), stops: false })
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
