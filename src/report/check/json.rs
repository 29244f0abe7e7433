//! The answer of `check` for programs.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use serde::Serialize;

use crate::diagnostic::source::display_path;
use crate::diagnostic::{Level, Result};
use crate::report::finding::Finding;
use crate::review::causes::cause_of;
use crate::review::check::Checked;

#[derive(Serialize)]
struct Document<'a> {
    roots: Vec<&'a str>,
    apps: Vec<App<'a>>,
    base: Option<&'a str>,
    remarks: Vec<Finding<'a>>,
    unread: Vec<String>,
    errors: usize,
    warnings: usize,
    findings: Vec<SharedFinding<'a>>,
    known: usize,
    unchecked: &'a BTreeSet<String>,
}

#[derive(Serialize)]
struct App<'a> {
    name: &'a str,
    status: &'static str,
}

#[derive(Serialize)]
struct SharedFinding<'a> {
    #[serde(flatten)]
    finding: Finding<'a>,
    roots: &'a [String],
    /// The same for findings that one line causes.
    cause: usize,
}

pub(crate) fn document(checked: &Checked) -> Result<String> {
    let mut causes = IndexSet::new();
    let mut findings = Vec::new();
    for found in &checked.findings {
        let (cause, _) = causes.insert_full(cause_of(&found.report));
        findings.push(SharedFinding { finding: Finding::of(&found.report), roots: &found.roots, cause });
    }
    let count = |level| checked.findings.iter().filter(|finding| finding.report.level() == level).count();
    let apps = checked.targets.iter().filter(|target| target.id.cluster().is_some());
    crate::report::json(&Document {
        roots: checked.targets.iter().map(|target| target.name.as_str()).collect(),
        apps: apps.map(|app| App { name: &app.name, status: app.status.word() }).collect(),
        base: checked.base.as_ref().map(|base| base.commit.as_str()),
        remarks: Finding::all(&checked.remarks),
        unread: checked.unread.iter().map(|path| display_path(path)).collect(),
        errors: count(Level::Error),
        warnings: count(Level::Warning),
        findings,
        known: checked.known.len(),
        unchecked: &checked.unchecked,
    })
}
