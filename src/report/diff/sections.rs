//! Gathering the hunks of all targets, so that each is shown once.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};
use indexmap::{IndexMap, IndexSet};

use super::noise::Noise;
use crate::diagnostic::Result;
use crate::review::compare::{Action, Change};
use crate::review::diff::TargetDiff;
use crate::review::plan::Fate;
use crate::util::count;

/// Resources from which one hunk is shown for all that have it.
const MANY: usize = 3;

/// Hunks that the same resources, in one target or many, have in common.
pub(super) struct Section {
    pub(super) action: Action,
    pub(super) fate: Option<Fate>,
    pub(super) title: String,
    /// The reason for a fate that is not plain, with its line, as the first resource has it.
    pub(super) reason: Option<String>,
    /// The targets, each with its own name for the resource where the title does not tell it.
    pub(super) places: Vec<String>,
    /// The resources, if it is about many.
    pub(super) objects: Vec<String>,
    pub(super) members: Vec<ChangeId>,
    pub(super) hunks: Vec<Hunk>,
}

/// Where a change stands in a diff.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct ChangeId {
    pub(super) target: usize,
    pub(super) change: usize,
}

pub(super) struct Hunk {
    /// Empty for the whole resource.
    pub(super) field: String,
    pub(super) lines: Vec<String>,
    /// The edits that it stands for, each by its index in its change. A remark in place of a hunk has none.
    pub(super) edits: Vec<(ChangeId, usize)>,
}

#[derive(Clone, Copy)]
struct Placed<'a> {
    id: ChangeId,
    target: &'a TargetDiff,
    change: &'a Change,
}

/// A resource, by the name that it has in every overlay.
type Resource<'a> = (&'a str, &'a str);

/// One hunk of one change.
struct Piece {
    change: usize,
    hunk: Hunk,
    /// The field without the names and positions of items.
    general_field: String,
}

/// Who may share a hunk.
#[derive(PartialEq, Eq, Hash)]
enum Sharers<'a> {
    AnyResources,
    OneResource(Resource<'a>, Action, Option<Fate>),
}

impl<'a> Placed<'a> {
    fn resource(self) -> Resource<'a> {
        (&self.change.id.kind, &self.change.original_name)
    }

    fn is_plain_update(self) -> bool {
        self.change.action == Action::Changed && self.change.has_plain_fate()
    }
}

/// What destroys or fails comes first.
pub(super) fn sections(targets: &[TargetDiff], noise: &Noise) -> Result<Vec<Section>> {
    let mut changes = Vec::new();
    for (target_index, target) in targets.iter().enumerate() {
        for (index, change) in target.changes.iter().enumerate() {
            if change.action != Action::Superseded {
                changes.push(Placed { id: ChangeId { target: target_index, change: index }, target, change });
            }
        }
    }
    let pieces = pieces(&changes, noise, targets.len() > 1)?;

    let mut hunks_by_sharers: IndexMap<Vec<usize>, Vec<Hunk>> = IndexMap::new();
    for (hunk, sharers) in share(&changes, &pieces) {
        hunks_by_sharers.entry(sharers).or_default().push(hunk);
    }
    // One resource's sections stay together, with the most widely shared first.
    let mut by_resource: IndexMap<Resource, Vec<Section>> = IndexMap::new();
    for (sharers, hunks) in hunks_by_sharers {
        let sharers = Vec::from_iter(sharers.into_iter().map(|index| changes[index]));
        by_resource.entry(sharers[0].resource()).or_default().push(section(&sharers, hunks));
    }
    let mut sections = Vec::new();
    for mut of_resource in by_resource.into_values() {
        of_resource.sort_by_key(|section| Reverse(section.places.len()));
        sections.extend(of_resource);
    }
    sections.sort_by_key(|section| section.fate.unwrap_or(Fate::Created).min(Fate::Created));
    Ok(sections)
}

/// With `hides_hashes`, generators' hashes are left out. Each root has its own, which would keep a change from being shared.
fn pieces(changes: &[Placed], noise: &Noise, hides_hashes: bool) -> Result<Vec<Piece>> {
    let mut stems: HashMap<(&str, &str), &str> = HashMap::default();
    for Placed { change, .. } in changes.iter().filter(|_| hides_hashes) {
        if let Some(old_name) = &change.old_name {
            stems.insert((old_name, &change.id.name), &change.stem);
        }
    }
    let mut pieces = Vec::new();
    for (index, Placed { id, change, .. }) in changes.iter().enumerate() {
        let whole = |line: String| {
            let hunk = Hunk { field: String::new(), lines: vec![line], edits: Vec::new() };
            Piece { change: index, hunk, general_field: String::new() }
        };
        if let Some(from) = &change.moved_from {
            pieces.push(whole(format!("  moved here from {from}")));
        }
        let first = pieces.len();
        for (edit_index, edit) in change.edits.iter().enumerate().filter(|(_, edit)| !noise.covers(edit)) {
            let lines = match edit.texts().and_then(|names| stems.get(&names)) {
                Some(stem) => vec![format!("- {stem}-<old hash>"), format!("+ {stem}-<new hash>")],
                None => edit.lines()?,
            };
            pieces.push(Piece {
                change: index,
                hunk: Hunk { field: edit.field(), lines, edits: vec![(*id, edit_index)] },
                general_field: edit.general_field(),
            });
        }
        let destroys_or_fails = change.fate().is_some_and(|fate| fate <= Fate::Replaced);
        if change.action == Action::Unchanged {
            pieces.push(whole("  renders as before".to_owned()));
        } else if pieces.len() == first && change.moved_from.is_none() && destroys_or_fails {
            pieces.push(whole("  differs only in fields that are left out".to_owned()));
        }
    }
    Ok(pieces)
}

/// Each distinct hunk, with the changes that have it.
fn share(changes: &[Placed], pieces: &[Piece]) -> Vec<(Hunk, Vec<usize>)> {
    #[derive(Default)]
    struct Spread<'a> {
        resources: HashSet<Resource<'a>>,
        fields: HashSet<&'a str>,
    }
    let mut spreads: HashMap<(&str, &[String]), Spread> = HashMap::default();
    for piece in pieces.iter().filter(|piece| changes[piece.change].is_plain_update()) {
        let spread = spreads.entry((&piece.general_field, &piece.hunk.lines)).or_default();
        spread.resources.insert(changes[piece.change].resource());
        spread.fields.insert(&piece.hunk.field);
    }
    let mut shared: IndexMap<(Sharers, &str, &[String]), Vec<&Piece>> = IndexMap::new();
    for piece in pieces {
        let placed = changes[piece.change];
        let spread = spreads.get(&(piece.general_field.as_str(), piece.hunk.lines.as_slice()));
        let (sharers, field) = match spread.filter(|spread| spread.resources.len() >= MANY && placed.is_plain_update())
        {
            Some(spread) if spread.fields.len() > 1 => (Sharers::AnyResources, &piece.general_field),
            Some(_) => (Sharers::AnyResources, &piece.hunk.field),
            None => {
                (Sharers::OneResource(placed.resource(), placed.change.action, placed.change.fate()), &piece.hunk.field)
            }
        };
        shared.entry((sharers, field, &piece.hunk.lines)).or_default().push(piece);
    }
    let mut hunks = Vec::new();
    for ((_, field, lines), alike) in shared {
        let edits = alike.iter().flat_map(|piece| &piece.hunk.edits).copied().collect();
        let mut sharers = Vec::from_iter(alike.iter().map(|piece| piece.change));
        sharers.dedup();
        hunks.push((Hunk { field: field.to_owned(), lines: lines.to_vec(), edits }, sharers));
    }
    hunks
}

fn section(sharers: &[Placed], hunks: Vec<Hunk>) -> Section {
    let first = sharers[0].change;
    let mut section = Section {
        action: first.action,
        fate: first.fate(),
        title: count(sharers.len(), "resource"),
        reason: reason(first),
        places: Vec::new(),
        objects: Vec::new(),
        members: sharers.iter().map(|sharer| sharer.id).collect(),
        hunks,
    };
    if sharers.iter().all(|sharer| sharer.resource() == sharers[0].resource()) {
        name_one_resource(&mut section, sharers);
        return section;
    }
    let objects: IndexSet<String> =
        sharers.iter().map(|it| format!("{}/{}", it.change.id.kind, it.change.stem)).collect();
    let places: IndexSet<String> = sharers.iter().map(|it| it.target.name.clone()).collect();
    Section { places: places.into_iter().collect(), objects: objects.into_iter().collect(), ..section }
}

pub(super) fn reason(change: &Change) -> Option<String> {
    let reason = &change.outlook.as_ref().filter(|_| !change.has_plain_fate())?.reason;
    Some(match reason.place() {
        Some(place) => format!("{} ({place})", reason.message()),
        None => reason.message().to_owned(),
    })
}

/// The title has what all sharers agree on, and each place the rest.
fn name_one_resource(section: &mut Section, sharers: &[Placed]) {
    let first = sharers[0].change;
    let has_one_name = sharers.iter().all(|it| it.change.stem == first.stem);
    let has_one_namespace = sharers.iter().all(|it| it.change.id.namespace == first.id.namespace);
    section.title = format!("{}/{}", first.id.kind, if has_one_name { &first.stem } else { &first.original_name });
    if has_one_namespace && !first.id.namespace.is_empty() {
        section.title.push_str(&format!(" (namespace {})", first.id.namespace));
    }
    for Placed { target, change, .. } in sharers {
        let mut own = Vec::new();
        if !has_one_namespace && !change.id.namespace.is_empty() {
            own.push(change.id.namespace.as_str());
        }
        if !has_one_name {
            own.push(&change.stem);
        }
        section.places.push(if own.is_empty() {
            target.name.clone()
        } else {
            format!("{} ({})", target.name, own.join("/"))
        });
    }
}
