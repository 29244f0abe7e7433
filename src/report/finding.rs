//! A finding or an error, as programs get it.

use serde::Serialize;

use crate::diagnostic::Report;

#[derive(Serialize)]
pub(super) struct Finding<'a> {
    level: &'static str,
    /// Only an error without a code has one.
    kind: Option<&'static str>,
    code: Option<&'a str>,
    message: &'a str,
    file: Option<&'a str>,
    line: Option<usize>,
    column: Option<usize>,
    notes: &'a [String],
    hints: &'a [String],
    /// Only a finding from a cluster's own admission rules has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    rule: Option<RulePlace<'a>>,
}

#[derive(Serialize)]
struct RulePlace<'a> {
    file: &'a str,
    line: usize,
}

impl<'a> Finding<'a> {
    pub(super) fn of(report: &'a Report) -> Self {
        Finding {
            level: report.level().word(),
            kind: report.code().is_none().then(|| report.diagnostic().kind.word()),
            code: report.code(),
            message: report.message(),
            file: report.file(),
            line: report.line(),
            column: report.column(),
            notes: report.notes(),
            hints: report.hints(),
            rule: report.place_of_rule().map(|place| RulePlace { file: &place.file, line: place.line }),
        }
    }

    pub(super) fn all(reports: &'a [Report]) -> Vec<Self> {
        reports.iter().map(Finding::of).collect()
    }
}
