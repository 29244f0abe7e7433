//! The findings of `check` for people. But for its errors, a run fits on one screen.

use std::collections::BTreeSet;

use indexmap::IndexMap;

use crate::diagnostic::{Level, Report, code, suggest};
use crate::report::page::Transcript;
use crate::report::{Look, remarks};
use crate::review::causes::{self, Cause};
use crate::review::check::Checked;
use crate::targets::Status;
use crate::util::count;

const SCREEN_LINES: usize = 60;
/// Lines besides the findings and the rows of the table: its head, the summary and the remarks around them.
const OTHER_LINES: usize = 10;
const MOST_OF_A_CODE: usize = 5;
const MOST_REASONS: usize = 3;

/// Errors last, and otherwise in the order of their first findings.
struct ByCode<'a>(IndexMap<(Level, &'a str), Vec<&'a Cause>>);

impl<'a> ByCode<'a> {
    fn of(causes: &'a [Cause]) -> Self {
        let mut groups: IndexMap<_, Vec<&Cause>> = IndexMap::new();
        for cause in causes {
            groups.entry((cause.report.level(), cause.report.code().unwrap_or_default())).or_default().push(cause);
        }
        groups.sort_by(|(one, _), _, (other, _), _| one.cmp(other));
        ByCode(groups)
    }

    /// The first few of each code. No two errors without a code are of one kind, so each of those is taken.
    fn first(&self, level: Level, most: usize) -> Vec<&'a Cause> {
        let mut first = Vec::new();
        for ((_, code), causes) in self.0.iter().filter(|((own, _), _)| *own == level) {
            first.extend(causes.iter().take(if code.is_empty() { usize::MAX } else { most }));
        }
        first
    }
}

pub(crate) fn findings(checked: &Checked, look: Look) -> String {
    let causes = causes::merged(&checked.findings);
    let mut out = Transcript::new(look);
    if look.is_verbose {
        out.reports(&Vec::from_iter(causes.iter().map(Cause::naming_roots)));
        return out.text;
    }
    let by_code = ByCode::of(&causes);
    let errors = Vec::from_iter(by_code.first(Level::Error, MOST_OF_A_CODE).into_iter().map(Cause::naming_roots));
    let shown = add_warnings_and_errors(&mut out, &by_code, errors);
    let hidden = causes.iter().filter(|cause| cause.report.level() > Level::Note).count() - shown;
    if hidden > 0 {
        out.line(&format!("\n... and {}; `--verbose` shows all, with their lines", count(hidden, "more finding")));
    }
    if by_code.0.keys().any(|(_, code)| *code == code::NOT_VALIDATED.name) {
        if hidden == 0 && shown > 0 {
            out.line("");
        }
        let kinds = suggest::list(&checked.unvalidated, 8);
        out.line(&format!(
            "note[not-validated]: no schema for {kinds}; pass `--crds PATH`, or run `krender crds pull`"
        ));
    }
    out.text
}

/// Warnings stand in full if they fit on the screen, and otherwise take a line each. Returns how many are shown.
fn add_warnings_and_errors(out: &mut Transcript, by_code: &ByCode, errors: Vec<Report>) -> usize {
    let room = SCREEN_LINES.saturating_sub(OTHER_LINES + by_code.0.len());
    let warnings = by_code.first(Level::Warning, MOST_OF_A_CODE);
    let mut in_full = Vec::from_iter(warnings.into_iter().take(room).map(Cause::naming_roots));
    if in_full.iter().map(|report| report.to_string().lines().count() + 1).sum::<usize>() <= room {
        in_full.extend(errors);
        out.reports(&in_full);
        return in_full.len();
    }
    let most = (1..=MOST_OF_A_CODE).rfind(|&most| by_code.first(Level::Warning, most).len() <= room).unwrap_or(1);
    let mut brief = by_code.first(Level::Warning, most);
    brief.truncate(room);
    for cause in &brief {
        out.line(&cause.report.one_line());
    }
    if !errors.is_empty() {
        out.line("");
    }
    out.reports(&errors);
    brief.len() + errors.len()
}

pub(crate) fn summary(checked: &Checked, look: Look) -> String {
    let causes = causes::merged(&checked.findings);
    let mut out = Transcript::new(look);
    add_table(&mut out, &ByCode::of(&causes));
    out.line(&totals(checked, &causes));
    if !checked.known.is_empty() {
        let known = count(causes::merged(&checked.known).len(), "finding");
        out.line(&format!("Left out: {known} that the other revision has too"));
    }
    add_not_judged(&mut out, checked, &causes);
    add_not_evaluated(&mut out, checked);
    if !checked.unchecked.is_empty() {
        let names = suggest::list(&checked.unchecked, 3);
        out.line(&format!("Not checked, for the same reason as before: {names}; without `--new-only`, that is shown"));
    }
    for line in remarks::lines(&checked.unread, checked.base.as_ref(), &checked.remarks, look) {
        out.line(&line);
    }
    out.text
}

fn add_table(out: &mut Transcript, by_code: &ByCode) {
    fn name(code: &str) -> &str {
        if code.is_empty() { "(does not build)" } else { code }
    }
    let Some(width) = by_code.0.keys().map(|(_, code)| name(code).len()).max() else { return };
    out.line(&format!("\n{:width$}  level    findings  roots", "code"));
    for ((level, code), causes) in &by_code.0 {
        let roots = BTreeSet::from_iter(causes.iter().flat_map(|cause| &cause.roots)).len();
        out.line(&format!("{:width$}  {:7}  {:8}  {roots:5}", name(code), level.word(), causes.len()));
    }
}

fn totals(checked: &Checked, causes: &[Cause]) -> String {
    let apps = checked.targets.iter().filter(|target| target.id.app().is_some()).count();
    let roots = checked.targets.iter().filter(|target| target.id.folder().is_some()).count();
    let targets = if roots == checked.targets.len() {
        count(roots, "root")
    } else if roots == 0 {
        count(apps, "app")
    } else {
        format!("{} and {}", count(roots, "root"), count(apps, "app"))
    };
    let at = |level| causes.iter().filter(|cause| cause.report.level() == level).count();
    let mut line =
        format!("Checked {targets}: {}, {}", count(at(Level::Error), "error"), count(at(Level::Warning), "warning"));
    let skipped = checked.targets.iter().filter(|target| target.status == Status::Skipped).count();
    if skipped > 0 {
        line.push_str(&format!(", {} skipped", count(skipped, "app")));
    }
    line
}

/// Accepted skips are told too, so that a green run does not look like a whole one.
fn add_not_judged(out: &mut Transcript, checked: &Checked, causes: &[Cause]) {
    let mut by_reason: IndexMap<String, usize> = IndexMap::new();
    for reason in checked.targets.iter().filter_map(|target| target.skipped_for.as_ref()?.shared_cause()) {
        *by_reason.entry(reason).or_default() += 1;
    }
    by_reason.sort_by(|_, one, _, other| other.cmp(one));
    for (reason, apps) in by_reason.iter().take(MOST_REASONS) {
        out.line(&format!("Not judged: {}: {reason}", count(*apps, "app")));
    }
    let rest: usize = by_reason.values().skip(MOST_REASONS).sum();
    if rest > 0 {
        out.line(&format!("Not judged: {}, for other reasons", count(rest, "more app")));
    }
    let in_doubt = causes.iter().filter(|cause| cause.report.diagnostic().code == Some(code::NOT_JUDGED)).count();
    if in_doubt > 0 {
        let findings = count(in_doubt, "finding");
        out.line(&format!(
            "Not judged: {findings} that an app which was not rendered may settle; `--verbose` shows which"
        ));
    }
}

/// Under `--new-only` too, since a policy that was never evaluated is no less in force.
fn add_not_evaluated(out: &mut Transcript, checked: &Checked) {
    let findings = checked.findings.iter().chain(&checked.known).map(|cause| cause.report.diagnostic());
    let unevaluated = findings.filter(|finding| finding.code == Some(code::NOT_EVALUATED));
    let names = BTreeSet::from_iter(unevaluated.filter_map(|finding| Some(&finding.rule.as_ref()?.name)));
    if !names.is_empty() {
        let policies = if names.len() == 1 { "1 policy".to_owned() } else { format!("{} policies", names.len()) };
        let mut named = Vec::from_iter(names.iter().take(MOST_REASONS).map(|name| name.as_str())).join(", ");
        if names.len() > MOST_REASONS {
            named.push_str(" and more");
        }
        out.line(&format!("Not evaluated: {policies}: {named}; `--verbose` says why"));
    }
}
