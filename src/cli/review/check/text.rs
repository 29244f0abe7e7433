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
const MOST_REASONS: usize = 3;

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
    let apps = checked.targets.iter().filter(|target| target.id.app().is_some()).count();
    let roots = checked.targets.iter().filter(|target| target.id.folder().is_some()).count();
    let skipped = checked.targets.iter().filter(|target| target.status == Status::Skipped).count();
    let targets = match (roots, checked.targets.len() - roots) {
        (_, 0) => count(roots, "root"),
        (0, _) => count(apps, "app"),
        _ => format!("{} and {}", count(roots, "root"), count(apps, "app")),
    };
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
    print_not_judged(checked, causes);
    if !checked.unchecked.is_empty() {
        terminal::print_line(&format!(
            "Not checked, for the same reason as before: {}; without `--new-only`, that is shown",
            suggest::list(&checked.unchecked, 3)
        ));
    }
    terminal::print_unread(&checked.unread);
    terminal::print_base(checked.base.as_ref());
    terminal::print_remarks(&checked.remarks);
}

/// Accepted skips are told too, so that a green run does not look like a whole one.
fn print_not_judged(checked: &Checked, causes: &[Cause]) {
    let mut by_reason: IndexMap<String, usize> = IndexMap::new();
    for reason in checked.targets.iter().filter_map(|target| target.skipped_for.as_ref()?.shared_cause()) {
        *by_reason.entry(reason).or_default() += 1;
    }
    by_reason.sort_by(|_, one, _, other| other.cmp(one));
    for (reason, apps) in by_reason.iter().take(MOST_REASONS) {
        terminal::print_line(&format!("Not judged: {}: {reason}", count(*apps, "app")));
    }
    let rest: usize = by_reason.values().skip(MOST_REASONS).sum();
    if rest > 0 {
        terminal::print_line(&format!("Not judged: {}, for other reasons", count(rest, "more app")));
    }
    let in_doubt = causes.iter().filter(|cause| cause.report.diagnostic().code == Some(code::NOT_JUDGED)).count();
    if in_doubt > 0 {
        terminal::print_line(&format!(
            "Not judged: {} that an app which was not rendered may settle; `--verbose` shows which",
            count(in_doubt, "finding")
        ));
    }
}
