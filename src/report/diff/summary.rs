//! What stands before the hunks: the totals, and each hazard, caution and image once.

use std::collections::BTreeSet;

use indexmap::{IndexMap, IndexSet};

use crate::diagnostic::{Level, Report, code};
use crate::kustomize::steps::transform::images::rule::split;
use crate::review::compare::{Action, Change};
use crate::review::diff::{Status, TargetDiff};
use crate::review::plan::Fate;
use crate::util::count;

/// A message, and the targets that have it.
pub(super) struct Notice<'a> {
    /// That of the first target.
    pub(super) first: &'a Report,
    pub(super) level: Level,
    pub(super) message: String,
    pub(super) hints: Vec<String>,
    pub(super) places: Vec<String>,
}

/// What fails the gate comes first.
pub(super) fn hazards(targets: &[TargetDiff]) -> Vec<Notice<'_>> {
    let mut hazards = notices(targets.iter().flat_map(|target| target.hazards.iter().map(move |it| (target, it))));
    hazards.sort_by_key(|hazard| std::cmp::Reverse(hazard.level));
    hazards
}

/// All but the restarts, which take one line together.
pub(super) fn cautions(targets: &[TargetDiff]) -> Vec<Notice<'_>> {
    let all = targets.iter().flat_map(|target| target.cautions.iter().map(move |it| (target, it)));
    notices(all.filter(|(_, caution)| !is_restart(caution)))
}

fn is_restart(caution: &Report) -> bool {
    caution.diagnostic().code == Some(code::PODS_RESTART)
}

/// The workloads whose pods restart.
pub(super) fn restarts(targets: &[TargetDiff]) -> Vec<String> {
    let cautions = targets.iter().flat_map(|target| &target.cautions).filter(|caution| is_restart(caution));
    BTreeSet::from_iter(cautions.filter_map(Report::object_name)).into_iter().collect()
}

fn notices<'a>(reports: impl Iterator<Item = (&'a TargetDiff, &'a Report)>) -> Vec<Notice<'a>> {
    let mut notices: IndexMap<String, Notice> = IndexMap::new();
    for (target, report) in reports {
        // What many apps are skipped for is said once.
        let message = match report.shared_cause() {
            Some(cause) => format!("not compared: {cause}"),
            None => report.message().to_owned(),
        };
        let notice = notices.entry(message.clone()).or_insert_with(|| Notice {
            first: report,
            level: report.level(),
            message,
            hints: if report.diagnostic().subject.is_some() { report.hints().to_vec() } else { Vec::new() },
            places: Vec::new(),
        });
        if notice.places.last() != Some(&target.name) {
            notice.places.push(target.name.clone());
        }
    }
    notices.into_values().collect()
}

/// Each old and new image once, with the targets in which the one replaces the other.
pub(super) fn images(targets: &[TargetDiff]) -> IndexMap<&[String; 2], IndexSet<&str>> {
    let mut images: IndexMap<_, IndexSet<&str>> = IndexMap::new();
    for target in targets {
        for change in target.changes.iter().flat_map(|change| &change.images) {
            images.entry(change).or_default().insert(&target.name);
        }
    }
    images
}

/// `nginx:1.26 -> 1.27`, with the name again only if that changes too.
pub(super) fn image_change([old, new]: &[String; 2]) -> String {
    let (name, ..) = split(old);
    format!("{old} -> {}", new.strip_prefix(name).and_then(|rest| rest.strip_prefix(':')).unwrap_or(new))
}

/// What the targets are called: apps, if all are.
pub(super) fn noun(targets: &[TargetDiff]) -> &'static str {
    if !targets.is_empty() && targets.iter().all(|target| target.app.is_some()) { "app" } else { "root" }
}

/// How many objects have each fate, without the zeros. Two overlays have no fates, so their actions are counted.
pub(super) fn totals<'a>(changes: impl Iterator<Item = &'a Change>) -> Vec<(&'static str, usize)> {
    let words = Fate::ALL.map(Fate::word).into_iter().chain(Action::OF_EDITS.map(Action::word));
    let mut totals = IndexMap::<_, _>::from_iter(words.map(|word| (word, 0)));
    for change in changes {
        *totals.entry(change.fate().map_or(change.action.word(), Fate::word)).or_default() += 1;
    }
    totals.into_iter().filter(|(_, count)| *count > 0).collect()
}

/// The same in words, such as `1 deleted` and `2 updated`.
pub(super) fn tally<'a>(changes: impl Iterator<Item = &'a Change>) -> Vec<String> {
    totals(changes).into_iter().map(|(word, count)| format!("{count} {word}")).collect()
}

pub(super) fn headline(targets: &[TargetDiff]) -> String {
    let noun = noun(targets);
    let mut totals = tally(targets.iter().flat_map(|target| &target.changes));
    let failing = targets.iter().filter_map(TargetDiff::error).count();
    if failing > 0 {
        totals.push(format!("{} failing", count(failing, noun)));
    }
    let skipped = targets.iter().filter(|target| matches!(target.status, Status::Skipped(_))).count();
    if skipped > 0 {
        totals.push(format!("{} skipped", count(skipped, noun)));
    }
    let totals = if totals.is_empty() { String::new() } else { format!(": {}", totals.join(", ")) };
    match targets.iter().filter(|target| target.differs()).count() {
        0 if targets.is_empty() => "The change reaches no root".to_owned(),
        0 => format!("No differences in {}", count(targets.len(), noun)),
        all if all == targets.len() => format!("Differences in {}{totals}", count(all, noun)),
        some => format!("Differences in {some} of {} {noun}s{totals}", targets.len()),
    }
}
