//! Gathering the hunks of all roots, so that each is shown once.

use foldhash::HashMap;
use indexmap::IndexMap;

use super::Root;
use crate::diagnostic::Result;
use crate::review::compare::{Action, Change};
use crate::util::count;

/// Hunks that the same resources, in one root or many, have in common.
pub(crate) struct Section {
    pub(crate) action: Action,
    pub(crate) title: String,
    /// The roots, each with its own name for the resource where the title does not tell it.
    pub(crate) places: Vec<String>,
    /// A field, and its lines.
    pub(crate) hunks: Vec<(String, Vec<String>)>,
}

pub(crate) fn sections(roots: &[Root]) -> Result<Vec<Section>> {
    let changes: Vec<(&Root, &Change)> =
        roots.iter().flat_map(|root| root.changes.iter().map(move |change| (root, change))).collect();
    let mut sharers: IndexMap<_, Vec<usize>> = IndexMap::new();
    // Each root has hashes of its own, which would keep one change from being shown once.
    let rehashed: HashMap<(&str, &str), &str> = (changes.iter().filter(|_| roots.len() > 1))
        .filter_map(|(_, it)| Some(((it.old_name.as_deref()?, it.id.name.as_str()), it.stem.as_str())))
        .collect();
    for (index, (_, change)) in changes.iter().enumerate() {
        for edit in &change.edits {
            let lines = match edit.texts().and_then(|names| rehashed.get(&names)) {
                Some(stem) => vec![format!("- {stem}-<old hash>"), format!("+ {stem}-<new hash>")],
                None => edit.lines()?,
            };
            let key = (change.action, &change.id.kind, &change.original_name, edit.field(), lines);
            sharers.entry(key).or_default().push(index);
        }
    }
    let mut hunks: IndexMap<Vec<usize>, Vec<_>> = IndexMap::new();
    for ((.., field, lines), sharers) in sharers {
        hunks.entry(sharers).or_default().push((field, lines));
    }
    // One resource's sections stay together, with the most widely shared first.
    let mut by_resource: IndexMap<_, Vec<Section>> = IndexMap::new();
    for (sharers, hunks) in hunks {
        let sharers: Vec<(&Root, &Change)> = sharers.into_iter().map(|index| changes[index]).collect();
        let first = sharers[0].1;
        by_resource.entry((&first.id.kind, &first.original_name)).or_default().push(section(&sharers, hunks));
    }
    by_resource.values_mut().for_each(|sections| sections.sort_by_key(|it| std::cmp::Reverse(it.places.len())));
    Ok(by_resource.into_values().flatten().collect())
}

fn section(sharers: &[(&Root, &Change)], hunks: Vec<(String, Vec<String>)>) -> Section {
    let first = sharers[0].1;
    let same_name = sharers.iter().all(|(_, change)| change.stem == first.stem);
    let same_namespace = sharers.iter().all(|(_, change)| change.id.namespace == first.id.namespace);
    let mut title = format!("{}/{}", first.id.kind, if same_name { &first.stem } else { &first.original_name });
    if same_namespace && !first.id.namespace.is_empty() {
        title.push_str(&format!(" (namespace {})", first.id.namespace));
    }
    let place = |(root, change): &(&Root, &Change)| {
        let namespace = Some(change.id.namespace.as_str()).filter(|name| !same_namespace && !name.is_empty());
        match Vec::from_iter(namespace.into_iter().chain((!same_name).then_some(change.stem.as_str()))).join("/") {
            own if own.is_empty() => root.name.clone(),
            own => format!("{} ({own})", root.name),
        }
    };
    Section { action: first.action, title, places: sharers.iter().map(place).collect(), hunks }
}

/// Each hazard once, with the roots that have it.
pub(crate) fn hazards(roots: &[Root]) -> IndexMap<String, Vec<String>> {
    let mut hazards: IndexMap<String, Vec<String>> = IndexMap::new();
    for root in roots {
        root.hazards.iter().for_each(|it| hazards.entry(it.message.clone()).or_default().push(root.name.clone()));
    }
    hazards
}

/// `1 added, 2 changed`, without the zeros.
pub(crate) fn tally(count: impl Fn(Action) -> usize) -> Vec<String> {
    let counts = Action::ALL.into_iter().map(|action| (count(action), action.word()));
    counts.filter(|(count, _)| *count > 0).map(|(count, word)| format!("{count} {word}")).collect()
}

pub(crate) fn headline(roots: &[Root]) -> String {
    let differing = roots.iter().filter(|root| root.differs()).count();
    let mut totals = tally(|action| roots.iter().map(|root| root.count(action)).sum());
    let failing = roots.iter().filter_map(Root::error).count();
    totals.extend((failing > 0).then(|| format!("{} failing", count(failing, "root"))));
    let totals = if totals.is_empty() { String::new() } else { format!(": {}", totals.join(", ")) };
    match differing {
        0 if roots.is_empty() => "The change reaches no root".to_owned(),
        0 => format!("No differences in {}", count(roots.len(), "root")),
        all if all == roots.len() => format!("Differences in {}{totals}", count(all, "root")),
        some => format!("Differences in {some} of {} roots{totals}", roots.len()),
    }
}
