//! Gathering the hunks of all roots, so that each is shown once.

use foldhash::{HashMap, HashSet};
use indexmap::{IndexMap, IndexSet};

use super::model::TargetDiff;
use super::noise::Noise;
use crate::diagnostic::Result;
use crate::review::compare::{Action, Change, Fate};
use crate::util::count;

/// Resources from which one hunk is shown for all that have it.
const MANY: usize = 3;

/// Hunks that the same resources, in one root or many, have in common.
pub(crate) struct Section {
    pub(crate) action: Action,
    pub(crate) title: String,
    /// The roots, each with its own name for the resource where the title does not tell it.
    pub(crate) places: Vec<String>,
    /// The resources, if it is about many.
    pub(crate) objects: Vec<String>,
    /// A field, and its lines.
    pub(crate) hunks: Vec<(String, Vec<String>)>,
}

pub(crate) fn sections(roots: &[TargetDiff], noise: &Noise) -> Result<Vec<Section>> {
    let changes: Vec<(&TargetDiff, &Change)> =
        roots.iter().flat_map(|root| root.changes.iter().map(move |change| (root, change))).collect();
    // Each root has hashes of its own, which would keep one change from being shown once.
    let rehashed: HashMap<(&str, &str), &str> = (changes.iter().filter(|_| roots.len() > 1))
        .filter_map(|(_, it)| Some(((it.old_name.as_deref()?, it.id.name.as_str()), it.stem.as_str())))
        .collect();
    let mut shown = Vec::new();
    for (index, &(_, change)) in changes.iter().enumerate() {
        if let Some(Fate::Moved(from)) = &change.fate {
            shown.push((index, [String::new(), String::new()], vec![format!("  moved here from {from}")]));
        }
        for edit in change.edits.iter().filter(|edit| !noise.covers(edit)) {
            let lines = match edit.texts().and_then(|names| rehashed.get(&names)) {
                Some(stem) => vec![format!("- {stem}-<old hash>"), format!("+ {stem}-<new hash>")],
                None => edit.lines()?,
            };
            shown.push((index, [edit.field(), edit.general_field()], lines));
        }
    }
    let resource = |index: usize| (&changes[index].1.id.kind, &changes[index].1.original_name);
    let mut having: HashMap<_, (HashSet<_>, HashSet<&String>)> = HashMap::default();
    for (index, [field, general], lines) in
        shown.iter().filter(|(index, ..)| changes[*index].1.action == Action::Changed)
    {
        let (resources, fields) = having.entry((general, lines)).or_default();
        resources.insert(resource(*index));
        fields.insert(field);
    }
    let mut sharers: IndexMap<_, IndexSet<usize>> = IndexMap::new();
    for (index, [field, general], lines) in &shown {
        let change = changes[*index].1;
        let key = match having.get(&(general, lines)).filter(|(resources, _)| resources.len() >= MANY) {
            Some((_, fields)) => (None, if fields.len() == 1 { field } else { general }, lines),
            None => (Some((change.action, &change.fate, resource(*index))), field, lines),
        };
        sharers.entry(key).or_default().insert(*index);
    }
    let mut hunks: IndexMap<Vec<usize>, Vec<_>> = IndexMap::new();
    for ((_, field, lines), sharers) in sharers {
        hunks.entry(sharers.into_iter().collect()).or_default().push((field.clone(), lines.clone()));
    }
    // One resource's sections stay together, with the most widely shared first.
    let mut by_resource: IndexMap<_, Vec<Section>> = IndexMap::new();
    for (sharers, hunks) in hunks {
        let sharers: Vec<(&TargetDiff, &Change)> = sharers.into_iter().map(|index| changes[index]).collect();
        let first = sharers[0].1;
        by_resource.entry((&first.id.kind, &first.original_name)).or_default().push(section(&sharers, hunks));
    }
    by_resource.values_mut().for_each(|sections| sections.sort_by_key(|it| std::cmp::Reverse(it.places.len())));
    Ok(by_resource.into_values().flatten().collect())
}

fn section(sharers: &[(&TargetDiff, &Change)], hunks: Vec<(String, Vec<String>)>) -> Section {
    let first = sharers[0].1;
    if sharers.iter().any(|(_, it)| (&it.id.kind, &it.original_name) != (&first.id.kind, &first.original_name)) {
        let objects: IndexSet<String> = sharers.iter().map(|(_, it)| format!("{}/{}", it.id.kind, it.stem)).collect();
        let places: IndexSet<String> = sharers.iter().map(|(root, _)| root.name.clone()).collect();
        let (title, places) = (count(sharers.len(), "resource"), places.into_iter().collect());
        return Section { action: first.action, title, places, objects: objects.into_iter().collect(), hunks };
    }
    let same_name = sharers.iter().all(|(_, change)| change.stem == first.stem);
    let same_namespace = sharers.iter().all(|(_, change)| change.id.namespace == first.id.namespace);
    let mut title = format!("{}/{}", first.id.kind, if same_name { &first.stem } else { &first.original_name });
    if same_namespace && !first.id.namespace.is_empty() {
        title.push_str(&format!(" (namespace {})", first.id.namespace));
    }
    match first.fate {
        Some(Fate::Deleted) => title.push_str(": deleted from the cluster"),
        Some(Fate::Orphaned) => title.push_str(": orphaned, as nothing prunes it"),
        _ => {}
    }
    let place = |(root, change): &(&TargetDiff, &Change)| {
        let namespace = Some(change.id.namespace.as_str()).filter(|name| !same_namespace && !name.is_empty());
        match Vec::from_iter(namespace.into_iter().chain((!same_name).then_some(change.stem.as_str()))).join("/") {
            own if own.is_empty() => root.name.clone(),
            own => format!("{} ({own})", root.name),
        }
    };
    Section { action: first.action, title, places: sharers.iter().map(place).collect(), objects: Vec::new(), hunks }
}

/// Each hazard once, with the roots that have it.
pub(crate) fn hazards(roots: &[TargetDiff]) -> IndexMap<String, Vec<String>> {
    let mut hazards: IndexMap<String, Vec<String>> = IndexMap::new();
    for root in roots {
        for hazard in &root.hazards {
            // What many apps are skipped for is said once.
            let message = hazard
                .shared_cause()
                .map_or_else(|| hazard.message().to_owned(), |cause| format!("not compared: {cause}"));
            let places = hazards.entry(message).or_default();
            if places.last() != Some(&root.name) {
                places.push(root.name.clone());
            }
        }
    }
    hazards
}

/// Each old and new image once, with the roots in which the one replaces the other.
pub(crate) fn images(roots: &[TargetDiff]) -> IndexMap<&[String; 2], IndexSet<&str>> {
    let mut images: IndexMap<_, IndexSet<&str>> = IndexMap::new();
    for root in roots {
        for change in root.changes.iter().flat_map(|change| &change.images) {
            images.entry(change).or_default().insert(&root.name);
        }
    }
    images
}

/// `nginx:1.26 -> 1.27`, with the name again only if that changes too.
pub(crate) fn image_change([old, new]: &[String; 2]) -> String {
    let name = crate::kustomize::steps::transform::images::rule::split(old).0;
    format!("{old} -> {}", new.strip_prefix(name).and_then(|rest| rest.strip_prefix(':')).unwrap_or(new))
}

/// What the roots are called: apps, if all are.
pub(crate) fn noun(roots: &[TargetDiff]) -> &'static str {
    if !roots.is_empty() && roots.iter().all(|root| root.app.is_some()) { "app" } else { "root" }
}

/// `1 added, 2 changed`, without the zeros.
pub(crate) fn tally(count: impl Fn(Action) -> usize) -> Vec<String> {
    let counts = Action::ALL.into_iter().map(|action| (count(action), action.word()));
    counts.filter(|(count, _)| *count > 0).map(|(count, word)| format!("{count} {word}")).collect()
}

pub(crate) fn headline(roots: &[TargetDiff]) -> String {
    let differing = roots.iter().filter(|root| root.differs()).count();
    let mut totals = tally(|action| roots.iter().map(|root| root.count(action)).sum());
    let failing = roots.iter().filter_map(TargetDiff::error).count();
    let (noun, skipped) =
        (noun(roots), roots.iter().filter(|root| matches!(root.status, super::model::Status::Skipped(_))).count());
    totals.extend((failing > 0).then(|| format!("{} failing", count(failing, noun))));
    totals.extend((skipped > 0).then(|| format!("{} skipped", count(skipped, noun))));
    let totals = if totals.is_empty() { String::new() } else { format!(": {}", totals.join(", ")) };
    match differing {
        0 if roots.is_empty() => "The change reaches no root".to_owned(),
        0 => format!("No differences in {}", count(roots.len(), noun)),
        all if all == roots.len() => format!("Differences in {}{totals}", count(all, noun)),
        some => format!("Differences in {some} of {} {noun}s{totals}", roots.len()),
    }
}
