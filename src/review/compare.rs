//! Comparing two builds, resource by resource.

mod fields;
pub(super) mod hazards;

use std::collections::VecDeque;

use foldhash::HashMap;

pub(crate) use fields::Edit;

use crate::diagnostic::secrets::{Finder, MASK};
use crate::diagnostic::{Diagnostic, Result};
use crate::kube::images;
use crate::kube::printed::as_printed;
use crate::kube::secrets::masked;
use crate::kustomize::resource::{Id, Resource};
use crate::session::Output;
use crate::util::Sides;
use crate::yaml::Node;
use fields::Side;

const BEFORE: &str = "*** (before)";
const AFTER: &str = "*** (after)";

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Action {
    Added,
    Changed,
    Removed,
}

/// What happens to one resource.
pub(crate) struct Change {
    pub(crate) action: Action,
    /// The new one, unless the resource is removed.
    pub(crate) id: Id,
    /// The name that it had, if that is another.
    pub(crate) old_name: Option<String>,
    /// Without a generator's hash.
    pub(crate) stem: String,
    /// Before any overlay renamed it.
    pub(crate) original_name: String,
    /// In the order of a JSON patch. An added or removed resource has one, of the whole.
    pub(crate) edits: Vec<Edit>,
    pub(crate) hazards: Vec<Diagnostic>,
    /// The old and the new image of each container that gets another.
    pub(crate) images: Vec<[String; 2]>,
    /// What a controller does about it, where that is not plain.
    pub(crate) fate: Option<Fate>,
    /// The new one, unless it is removed. It is not masked.
    pub(super) resource: Resource,
    /// The old object as kubectl reads it, if this is an update of it. It is not masked.
    past: Option<Node>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Fate {
    Deleted,
    /// It stays in the cluster, and no app keeps it up.
    Orphaned,
    /// From the app with this name.
    Moved(String),
}

impl Fate {
    pub(crate) fn word(&self) -> &'static str {
        match self {
            Fate::Deleted => "deleted",
            Fate::Orphaned => "orphaned",
            Fate::Moved(_) => "moved",
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Comparing {
    pub(crate) shows_secrets: bool,
    pub(crate) pairing: Pairing,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Pairing {
    /// The new build replaces the old one in a cluster, where another name or namespace is another object.
    Revisions,
    /// The builds are two overlays, which rename what they share.
    Overlays,
}

impl Comparing {
    fn shown(self, object: &Node, mask: &str) -> Node {
        if self.shows_secrets { object.clone() } else { masked(object, mask) }
    }
}

impl Change {
    fn of(action: Action, resource: &Resource, edits: Vec<Edit>) -> Self {
        Change {
            action,
            id: resource.id().clone(),
            old_name: None,
            stem: stem(resource).to_owned(),
            original_name: resource.original().name.to_owned(),
            edits,
            hazards: Vec::new(),
            images: Vec::new(),
            fate: None,
            resource: resource.clone(),
            past: None,
        }
    }

    fn added(resource: &Resource, comparing: Comparing) -> Result<Self> {
        let shown = comparing.shown(&as_printed(&resource.node)?, MASK);
        Ok(Change::of(Action::Added, resource, vec![Edit::whole(None, Some(shown))]))
    }

    fn removed(resource: &Resource, comparing: Comparing) -> Result<Self> {
        let object = as_printed(&resource.node)?;
        let mut change =
            Change::of(Action::Removed, resource, vec![Edit::whole(Some(comparing.shown(&object, MASK)), None)]);
        if comparing.pairing == Pairing::Revisions {
            change.hazards.extend(hazards::of_removal(resource.id(), &object));
        }
        Ok(change)
    }

    pub(super) fn between(old: &Resource, new: &Resource, comparing: Comparing) -> Result<Self> {
        let before = as_printed(&old.node)?;
        let after = as_printed(&new.node)?;
        let edits = fields::edits(
            Side { real: &before, shown: &comparing.shown(&before, BEFORE) },
            Side { real: &after, shown: &comparing.shown(&after, AFTER) },
        );
        let mut change = Change::of(Action::Changed, new, edits);
        change.images = changed_images(&old.node, &new.node);
        if old.id().name != new.id().name {
            // Under another name the object is created afresh, so no rule for updates applies.
            change.old_name = Some(old.id().name.to_string());
        } else if comparing.pairing == Pairing::Revisions {
            change.past = Some(before);
        }
        Ok(change)
    }

    /// Hides the known secrets that stand outside any Secret's values.
    pub(super) fn mask(&mut self, finder: &Finder) {
        self.edits.iter_mut().for_each(|edit| edit.mask(finder));
        for name in [&mut self.stem, &mut self.original_name]
            .into_iter()
            .chain(&mut self.old_name)
            .chain(self.images.iter_mut().flatten())
        {
            *name = finder.mask_text(name, MASK).into_owned();
        }
        self.id.name = finder.mask_text(&self.id.name, MASK).into();
    }
}

impl Action {
    pub(crate) const ALL: [Action; 3] = [Action::Added, Action::Changed, Action::Removed];

    pub(crate) fn word(self) -> &'static str {
        ["added", "changed", "removed"][self as usize]
    }
}

/// In the order of the new build, and then what is removed. A root that does not exist is `None`.
pub(crate) fn compare(outputs: Sides<Option<&Output>>, comparing: Comparing) -> Result<Vec<Change>> {
    let nothing = Output::default();
    let Sides { old, new } = outputs.map(|output| output.unwrap_or(&nothing));
    let (partners, removed) = pair(&old.resources, &new.resources, comparing.pairing);
    let mut changes = Vec::new();
    for (index, partner) in partners.into_iter().enumerate() {
        match partner {
            Some(partner) if old.documents[partner] == new.documents[index] => {}
            Some(partner) => changes.push(Change::between(&old.resources[partner], &new.resources[index], comparing)?),
            None => changes.push(Change::added(&new.resources[index], comparing)?),
        }
    }
    for index in removed {
        changes.push(Change::removed(&old.resources[index], comparing)?);
    }
    Ok(changes)
}

/// A resource's name without the hash that a generator gave it.
pub(crate) fn stem(resource: &Resource) -> &str {
    let name = resource.id().name.as_str();
    name.rsplit_once('-').filter(|_| resource.books.needs_hash).map_or(name, |(stem, _)| stem)
}

/// Each new resource's old self, and the old ones that are left.
fn pair(olds: &[Resource], news: &[Resource], pairing: Pairing) -> (Vec<Option<usize>>, Vec<usize>) {
    let keys: [fn(&Resource) -> [&str; 4]; 5] = [
        |it| [&it.id().api_version, &it.id().kind, it.id().effective_namespace(), &it.id().name],
        |it| [it.gvk().group, &it.id().kind, it.id().effective_namespace(), stem(it)],
        |it| [it.gvk().group, &it.id().kind, it.original().namespace, it.original().name],
        |it| [it.gvk().group, &it.id().kind, "", stem(it)],
        |it| [it.gvk().group, &it.id().kind, "", it.original().name],
    ];
    let (mut partners, mut is_left) = (vec![None; news.len()], vec![true; olds.len()]);
    for key in &keys[..if pairing == Pairing::Overlays { keys.len() } else { 2 }] {
        let mut waiting: HashMap<_, VecDeque<usize>> = HashMap::default();
        for index in (0..olds.len()).filter(|&index| is_left[index]) {
            waiting.entry(key(&olds[index])).or_default().push_back(index);
        }
        for (new, partner) in news.iter().zip(&mut partners).filter(|(_, partner)| partner.is_none()) {
            *partner = waiting.get_mut(&key(new)).and_then(VecDeque::pop_front);
            partner.iter().for_each(|&index| is_left[index] = false);
        }
    }
    (partners, (0..olds.len()).filter(|&index| is_left[index]).collect())
}

fn changed_images(old: &Node, new: &Node) -> Vec<[String; 2]> {
    let (olds, news) = (images::of(old), images::of(new));
    let mut gone: HashMap<&str, VecDeque<&str>> = HashMap::default();
    let kept: foldhash::HashSet<_> = news.iter().collect();
    olds.iter()
        .filter(|old| !kept.contains(old))
        .for_each(|(name, image)| gone.entry(name).or_default().push_back(image));
    let stayed: foldhash::HashSet<_> = olds.iter().collect();
    let mut changed = Vec::new();
    for (name, image) in news.iter().filter(|new| !stayed.contains(new)) {
        changed.extend(gone.get_mut(name).and_then(VecDeque::pop_front).map(|old| [old.to_owned(), image.to_string()]));
    }
    changed
}
