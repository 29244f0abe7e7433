//! Comparing two builds, resource by resource.

mod fields;
mod hazards;

use std::collections::VecDeque;

use foldhash::HashMap;

pub(crate) use fields::Edit;

use crate::diagnostic::secrets::{Finder, MASK};
use crate::diagnostic::{Code, Result};
use crate::kube::images;
use crate::kube::printed::as_printed;
use crate::kube::secrets::masked;
use crate::kustomize::resource::{Id, Resource};
use crate::session::Output;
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
    pub(crate) hazards: Vec<Hazard>,
    /// The old and the new image of each container that gets another.
    pub(crate) images: Vec<[String; 2]>,
    /// What a controller does about it, where that is not plain.
    pub(crate) fate: Option<Fate>,
    /// Its index in the build that has it: the new one, unless it is removed.
    pub(super) index: usize,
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

/// A change that hurts.
pub(crate) struct Hazard {
    pub(crate) code: &'static Code,
    pub(crate) message: String,
}

#[derive(Clone, Copy)]
pub(crate) struct Rules {
    pub(crate) shows_secrets: bool,
    /// The builds are two overlays, which rename what they share, and neither replaces the other in a cluster.
    pub(crate) between_overlays: bool,
}

impl Change {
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
pub(crate) fn compare(old: Option<&Output>, new: Option<&Output>, rules: Rules) -> Result<Vec<Change>> {
    let [olds, news] = [old, new].map(|output| output.map_or(&[][..], |output| &output.resources));
    let (partners, removed) = pair(olds, news, rules);
    let mut changes = Vec::new();
    for (index, partner) in partners.into_iter().enumerate() {
        let is_same = partner
            .zip(old.zip(new))
            .is_some_and(|(partner, (old, new))| old.documents[partner] == new.documents[index]);
        if !is_same {
            let action = if partner.is_some() { Action::Changed } else { Action::Added };
            changes
                .push(Change { index, ..change(action, &news[index], partner.map(|partner| &olds[partner]), rules)? });
        }
    }
    for index in removed {
        changes.push(Change { index, ..change(Action::Removed, &olds[index], None, rules)? });
    }
    Ok(changes)
}

/// A resource's name without the hash that a generator gave it.
pub(crate) fn stem(resource: &Resource) -> &str {
    let name = resource.id().name.as_str();
    name.rsplit_once('-').filter(|_| resource.books.needs_hash).map_or(name, |(stem, _)| stem)
}

/// Each new resource's old self, and the old ones that are left.
fn pair(olds: &[Resource], news: &[Resource], rules: Rules) -> (Vec<Option<usize>>, Vec<usize>) {
    let keys: [fn(&Resource) -> [&str; 4]; 5] = [
        |it| [&it.id().api_version, &it.id().kind, it.id().effective_namespace(), &it.id().name],
        |it| [it.gvk().group, &it.id().kind, it.id().effective_namespace(), stem(it)],
        |it| [it.gvk().group, &it.id().kind, it.original().namespace, it.original().name],
        |it| [it.gvk().group, &it.id().kind, "", stem(it)],
        |it| [it.gvk().group, &it.id().kind, "", it.original().name],
    ];
    let (mut partners, mut is_left) = (vec![None; news.len()], vec![true; olds.len()]);
    // To a cluster, another name or namespace is another object.
    for key in &keys[..if rules.between_overlays { keys.len() } else { 2 }] {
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

pub(super) fn change(action: Action, resource: &Resource, old: Option<&Resource>, rules: Rules) -> Result<Change> {
    let shown = |node: &Node, mask| if rules.shows_secrets { node.clone() } else { masked(node, mask) };
    let (id, node) = (resource.id(), as_printed(&resource.node)?);
    let old_name = old.map(|old| &old.id().name).filter(|&name| *name != id.name).map(ToString::to_string);
    let images = old.map(|old| changed_images(&old.node, &resource.node)).unwrap_or_default();
    let (edits, hazards) = match old {
        None if action == Action::Added => (vec![Edit::whole(None, Some(shown(&node, MASK)))], Vec::new()),
        None => (vec![Edit::whole(Some(shown(&node, MASK)), None)], Vec::from_iter(hazards::of_removal(id))),
        Some(old) => {
            let old = as_printed(&old.node)?;
            let (before, after) = (shown(&old, BEFORE), shown(&node, AFTER));
            let edits = fields::edits(Side { real: &old, shown: &before }, Side { real: &node, shown: &after });
            // Under another name it is created afresh.
            (edits, if old_name.is_none() { hazards::of_update(id, &old, &node) } else { Vec::new() })
        }
    };
    Ok(Change {
        action,
        id: id.clone(),
        old_name,
        stem: stem(resource).to_owned(),
        original_name: resource.original().name.to_owned(),
        edits,
        hazards: if rules.between_overlays { Vec::new() } else { hazards },
        images,
        fate: None,
        index: 0,
    })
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
