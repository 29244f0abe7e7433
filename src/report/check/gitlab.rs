//! Findings as GitLab's Code Quality report.

use serde::Serialize;

use super::{Annotation, NO_CODE};
use crate::diagnostic::{Level, Result};

#[derive(Serialize)]
struct Issue<'a> {
    description: &'a str,
    check_name: &'a str,
    fingerprint: &'a str,
    severity: &'static str,
    location: Location<'a>,
}

#[derive(Serialize)]
struct Location<'a> {
    path: &'a str,
    lines: Lines,
}

#[derive(Serialize)]
struct Lines {
    begin: usize,
}

pub(crate) fn code_quality(annotations: &[Annotation]) -> Result<String> {
    crate::report::json(&Vec::from_iter(annotations.iter().map(issue)))
}

fn issue(annotation: &Annotation) -> Issue<'_> {
    let report = &annotation.report;
    Issue {
        description: report.message(),
        check_name: report.code().unwrap_or(NO_CODE),
        fingerprint: &annotation.fingerprint,
        severity: match report.level() {
            Level::Note => "info",
            Level::Warning => "minor",
            Level::Error => "critical",
        },
        location: Location { path: &annotation.place.path, lines: Lines { begin: annotation.place.line } },
    }
}
