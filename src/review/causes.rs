//! Telling each fault once, however many targets run into it.

use indexmap::{IndexMap, IndexSet};

use crate::diagnostic::{Code, Level, Report, code, suggest};
use crate::util::count;

const MOST_ROOTS_NAMED: usize = 10;
/// A warning in a shared base may reach every root, and which ones matters little.
const MOST_ROOTS_OF_WARNING: usize = 3;

/// A report, and the targets that ran into it.
#[derive(Clone)]
pub(crate) struct Cause {
    pub(crate) report: Report,
    pub(crate) roots: Vec<String>,
    /// It kept those targets from being checked.
    pub(crate) stops: bool,
}

/// The same fault at the same line, whichever objects show it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Origin {
    code: Option<&'static Code>,
    /// A finding that has become certain is another than the one that was in doubt.
    level: Level,
    place: Option<(String, usize, usize)>,
    fault: String,
}

/// What the findings of one cause have in common.
pub(crate) fn cause_of(report: &Report) -> Origin {
    let finding = report.diagnostic();
    let anywhere =
        |fault: &String| Origin { code: finding.code, level: finding.level, place: None, fault: fault.clone() };
    match &finding.shared_cause {
        Some(cause) => anywhere(cause),
        // The fault is the object that is missing, and none of the lines that name it.
        None if finding.code == Some(code::MISSING_DEPENDENCY) => anywhere(&finding.message),
        None => origin_of(report),
    }
}

pub(crate) fn origin_of(report: &Report) -> Origin {
    let finding = report.diagnostic();
    let fault = match (&finding.rule, &finding.subject, report.place()) {
        (Some(rule), ..) => format!("{}: {}", rule.name, rule.complaint),
        // An object's name differs from root to root, and a field's position does too.
        (_, Some(subject), Some(_)) => {
            let last_key = subject.field.rsplit('.').next().unwrap_or_default();
            last_key.split('[').next().unwrap_or_default().to_owned()
        }
        (_, None, Some(_)) if finding.code.is_some() => {
            let without_values: String = finding.message.split('`').step_by(2).collect();
            without_values.replace(char::is_numeric, "")
        }
        _ => finding.message.clone(),
    };
    Origin { code: finding.code, level: finding.level, place: report.cause().1, fault }
}

/// One for each cause, which names the targets of all its findings and counts their other wordings.
pub(crate) fn merged(findings: &[Cause]) -> Vec<Cause> {
    merged_by(findings, cause_of)
}

/// The same, but each line keeps a finding of its own.
pub(crate) fn merged_by_line(findings: &[Cause]) -> Vec<Cause> {
    merged_by(findings, origin_of)
}

fn merged_by(findings: &[Cause], key: fn(&Report) -> Origin) -> Vec<Cause> {
    let mut causes: IndexMap<Origin, Vec<&Cause>> = IndexMap::new();
    for finding in findings {
        causes.entry(key(&finding.report)).or_default().push(finding);
    }
    causes.values().map(|alike| merge(alike[0], &alike[1..])).collect()
}

fn merge(first: &Cause, others: &[&Cause]) -> Cause {
    if others.is_empty() {
        return first.clone();
    }
    let place = first.report.cause().1;
    let note = if others.iter().any(|other| other.report.cause().1 != place) {
        format!("the same holds at {}", count(others.len(), "more place"))
    } else {
        format!("this line causes {} like it", count(others.len(), "more finding"))
    };
    let roots: IndexSet<&String> = first.roots.iter().chain(others.iter().flat_map(|other| &other.roots)).collect();
    Cause {
        report: first.report.clone().with_note(note),
        roots: roots.into_iter().cloned().collect(),
        stops: first.stops,
    }
}

/// Each report once, in the order in which it first came. A report may belong to no target.
pub(crate) fn group(reports: impl IntoIterator<Item = (Option<impl Into<String>>, Report)>) -> Vec<Cause> {
    let mut causes = IndexMap::new();
    for (root, report) in reports {
        let level = report.level();
        let cause = causes.entry((report.cause(), level)).or_insert(Cause { report, roots: Vec::new(), stops: false });
        cause.roots.extend(root.map(Into::into));
    }
    causes.into_values().collect()
}

/// The errors that stopped some targets, ready to print. A host that is out of reach is one error.
pub(crate) fn of_failures<'a>(failures: impl Iterator<Item = (&'a str, Report)>) -> Vec<Report> {
    merged(&group(failures.map(|(root, error)| (Some(root), error)))).iter().map(Cause::naming_roots).collect()
}

impl Cause {
    pub(crate) fn naming_roots(&self) -> Report {
        let (lead, most) = match self.report.level() {
            Level::Error => ("this fails", MOST_ROOTS_NAMED),
            _ => ("in", MOST_ROOTS_OF_WARNING),
        };
        let roots = suggest::list(&self.roots, most);
        match self.roots.len() {
            0 => self.report.clone(),
            1 => self.report.clone().with_note(format!("{lead} {roots}")),
            many => self.report.clone().with_note(format!("{lead} {many} roots: {roots}")),
        }
    }
}
