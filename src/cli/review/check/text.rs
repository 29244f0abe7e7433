//! The findings of `check` for people. But for its errors, a run fits on one screen.

use std::collections::BTreeSet;

use indexmap::IndexMap;

use crate::cli::terminal;
use crate::diagnostic::{Level, Report, code, suggest};
use crate::review::causes::{self, Cause};
use crate::review::check::Checked;
use crate::targets::Status;
use crate::util::count;

const SCREEN_LINES: usize = 60;
/// Lines besides the findings and the rows of the table: its head, the summary and the remarks around them.
const OTHER_LINES: usize = 10;
const MOST_OF_A_CODE: usize = 5;

/// Errors last, and otherwise in the order of their first findings.
fn by_code(causes: &[Cause]) -> IndexMap<(Level, &str), Vec<&Cause>> {
    let mut groups: IndexMap<_, Vec<&Cause>> = IndexMap::new();
    causes
        .iter()
        .for_each(|it| groups.entry((it.report.level(), it.report.code().unwrap_or_default())).or_default().push(it));
    groups.sort_by(|(a, _), _, (b, _), _| a.cmp(b));
    groups
}

pub(super) fn print_findings(checked: &Checked, causes: &[Cause]) {
    if terminal::is_verbose() {
        return terminal::print_reports(&Vec::from_iter(causes.iter().map(Cause::naming_roots)));
    }
    let groups = by_code(causes);
    let first = |level: Level, most: usize| {
        let of_level = groups.iter().filter(move |((own, _), _)| *own == level);
        // No two errors without a code are of one kind, so each is shown.
        of_level
            .flat_map(move |((_, code), causes)| causes.iter().take(if code.is_empty() { usize::MAX } else { most }))
    };
    let room = SCREEN_LINES.saturating_sub(OTHER_LINES + groups.len());
    let in_full = Vec::from_iter(first(Level::Warning, MOST_OF_A_CODE).take(room).map(|cause| cause.naming_roots()));
    let mut shown = in_full.len();
    let mut reports = Vec::new();
    if in_full.iter().map(|report| report.to_string().lines().count() + 1).sum::<usize>() <= room {
        reports = in_full;
    } else {
        let most = (1..=MOST_OF_A_CODE).rfind(|&most| first(Level::Warning, most).count() <= room).unwrap_or(1);
        shown = first(Level::Warning, most)
            .take(room)
            .inspect(|cause| terminal::print_line(&cause.report.one_line()))
            .count();
        if first(Level::Error, 1).next().is_some() {
            terminal::print_line("");
        }
    }
    let errors: Vec<Report> = first(Level::Error, MOST_OF_A_CODE).map(|cause| cause.naming_roots()).collect();
    shown += errors.len();
    terminal::print_reports(&[reports, errors].concat());
    let hidden = causes.iter().filter(|cause| cause.report.level() > Level::Note).count() - shown;
    if hidden > 0 {
        terminal::print_line(&format!(
            "\n... and {}; `--verbose` shows all, with their lines",
            count(hidden, "more finding")
        ));
    } else if shown > 0 && causes.iter().any(|cause| cause.report.code() == Some(code::NOT_VALIDATED.name)) {
        terminal::print_line("");
    }
    if groups.keys().any(|(_, code)| *code == code::NOT_VALIDATED.name) {
        let kinds = suggest::list(&checked.unvalidated, 8);
        terminal::print_line(&format!(
            "note[not-validated]: no schema for {kinds}; pass `--crds PATH`, or run `krender crds pull`"
        ));
    }
}

/// The roots and apps that stop as they did at the other revision.
pub(super) fn unchecked(checked: &Checked) -> BTreeSet<&String> {
    checked.known.iter().filter(|finding| finding.stops).flat_map(|finding| &finding.roots).collect()
}

pub(super) fn print_summary(checked: &Checked, causes: &[Cause]) {
    let groups = by_code(causes);
    if !groups.is_empty() {
        let name = |code: &'_ str| if code.is_empty() { "(does not build)".to_owned() } else { code.to_owned() };
        let width = groups.keys().map(|(_, code)| name(code).len()).max().unwrap_or(0);
        terminal::print_line(&format!("\n{:width$}  level    findings  roots", "code"));
        for ((level, code), causes) in &groups {
            let roots = BTreeSet::from_iter(causes.iter().flat_map(|cause| &cause.roots)).len();
            terminal::print_line(&format!("{:width$}  {:7}  {:8}  {roots:5}", name(code), level.word(), causes.len()));
        }
    }
    let at = |level| causes.iter().filter(|cause| cause.report.level() == level).count();
    // A cluster's entry has no `:` in its name.
    let apps = checked.apps.iter().filter(|(name, _)| name.contains(':')).count();
    let skipped = checked.apps.iter().filter(|(_, status)| *status == Status::Skipped).count();
    let roots = (!checked.roots.is_empty() || checked.apps.is_empty()).then(|| count(checked.roots.len(), "root"));
    let targets =
        Vec::from_iter(roots.into_iter().chain((!checked.apps.is_empty()).then(|| count(apps, "app")))).join(" and ");
    let skipped = if skipped > 0 { format!(", {} skipped", count(skipped, "app")) } else { String::new() };
    terminal::print_line(&format!(
        "Checked {targets}: {}, {}{skipped}",
        count(at(Level::Error), "error"),
        count(at(Level::Warning), "warning")
    ));
    if !checked.known.is_empty() {
        terminal::print_line(&format!(
            "Left out: {} that the other revision has too",
            count(causes::merged(&checked.known).len(), "finding")
        ));
    }
    let unchecked = unchecked(checked);
    if !unchecked.is_empty() {
        terminal::print_line(&format!(
            "Not checked, for the same reason as before: {}; without `--new-only`, that is shown",
            suggest::list(unchecked, 3)
        ));
    }
    terminal::print_unread(&checked.unread);
}
