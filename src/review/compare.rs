//! Comparing two builds, resource by resource.

mod fields;

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};

pub(crate) use fields::{Edit, lines_only_in};

use super::plan::Fate;
use crate::diagnostic::secrets::{Finder, MASK};
use crate::diagnostic::{Report, Result};
use crate::kube::images;
use crate::kube::printed::as_printed;
use crate::kube::secrets::{masked, without_copies};
use crate::kustomize::resource::{Id, Resource};
use crate::session::Output;
use crate::targets::Doubt;
use crate::util::Sides;
use crate::yaml::{Node, emit};
use fields::Side;

const BEFORE: &str = "*** (before)";
const AFTER: &str = "*** (after)";

/// What happens to a manifest.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Action {
    Added,
    Changed,
    Removed,
    /// It renders as before, and has a fate all the same.
    Unchanged,
    /// A generated object, whose successor is listed as its change.
    Superseded,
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
    /// The old and the new image of each container that gets another.
    pub(crate) images: Vec<[String; 2]>,
    /// `None` between two overlays.
    pub(crate) outlook: Option<Outlook>,
    /// The name of the app that had it.
    pub(crate) moved_from: Option<String>,
    /// The new one, unless it is removed. It is not masked.
    pub(super) resource: Resource,
    /// The old manifest, if there are two. It is not masked either.
    former: Option<Node>,
}

/// What the cluster will do with a resource.
pub(crate) struct Outlook {
    pub(crate) fate: Fate,
    pub(crate) reason: Report,
    pub(crate) doubt: Option<Doubt>,
    /// Where the object lands. Empty if that is nowhere, or not known.
    pub(crate) namespace: String,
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
            images: Vec::new(),
            outlook: None,
            moved_from: None,
            resource: resource.clone(),
            former: None,
        }
    }

    fn added(resource: &Resource, comparing: Comparing) -> Result<Self> {
        let shown = comparing.shown(&as_printed(&resource.node)?, MASK);
        Ok(Change::of(Action::Added, resource, vec![Edit::whole(None, Some(shown))]))
    }

    fn removed(resource: &Resource, comparing: Comparing) -> Result<Self> {
        let shown = comparing.shown(&as_printed(&resource.node)?, MASK);
        Ok(Change::of(Action::Removed, resource, vec![Edit::whole(Some(shown), None)]))
    }

    pub(super) fn without_edits(action: Action, manifest: &Node) -> Self {
        Change::of(action, &Resource::new(manifest.clone()), Vec::new())
    }

    pub(super) fn between(old: &Resource, new: &Resource, comparing: Comparing) -> Result<Self> {
        let before = as_printed(&old.node)?;
        let after = as_printed(&new.node)?;
        let edits = fields::edits(
            Side { real: &before, shown: &comparing.shown(&before, BEFORE) },
            Side { real: &after, shown: &comparing.shown(&after, AFTER) },
        );
        let mut change = Change::of(Action::Changed, new, edits);
        change.former = Some(old.node.clone());
        change.images = changed_images(&old.node, &new.node);
        if old.id().name != new.id().name {
            change.old_name = Some(old.id().name.to_string());
        }
        Ok(change)
    }

    /// All lines of both manifests, masked, each after a sign. `None` if there is only one manifest.
    pub(crate) fn whole_lines(&self, finder: &Finder) -> Result<Option<Vec<String>>> {
        let Some(former) = &self.former else { return Ok(None) };
        let shown = |manifest| as_printed(manifest).map(|it| without_copies(&masked(&it, MASK), finder, MASK));
        let old = shown(former)?;
        let mut new = shown(&self.resource.node)?;
        // Under one mask, a secret that has changed would pass for the same.
        for edit in &self.edits {
            if let Some(value) = edit.values().new
                && let Some(field) = edit.replaced_in(&mut new)
            {
                *field = value.clone();
            }
        }
        let old = emit::document(&old, &mut Vec::new())?;
        let new = emit::document(&new, &mut Vec::new())?;
        Ok(Some(fields::all_lines(&old, &new)))
    }

    pub(crate) fn fate(&self) -> Option<Fate> {
        self.outlook.as_ref().map(|outlook| outlook.fate)
    }

    /// Whether the cluster does just what the manifests suggest.
    pub(crate) fn has_plain_fate(&self) -> bool {
        matches!(self.fate(), None | Some(Fate::Created | Fate::Updated | Fate::Moved))
    }

    /// Hides the known secrets that stand outside any Secret's values.
    pub(super) fn mask(&mut self, finder: &Finder) {
        for edit in &mut self.edits {
            edit.mask(finder);
        }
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
    pub(crate) const OF_EDITS: [Action; 3] = [Action::Added, Action::Changed, Action::Removed];

    pub(crate) fn word(self) -> &'static str {
        match self {
            Action::Added => "added",
            Action::Changed => "changed",
            Action::Removed => "removed",
            Action::Unchanged => "unchanged",
            Action::Superseded => "superseded",
        }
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

/// What makes two resources the same one, from the surest to the loosest. Only overlays get past the first two.
const LIKENESSES: [fn(&Resource) -> [&str; 4]; 5] = [
    |it| [&it.id().api_version, &it.id().kind, it.id().effective_namespace(), &it.id().name],
    |it| [it.gvk().group, &it.id().kind, it.id().effective_namespace(), stem(it)],
    |it| [it.gvk().group, &it.id().kind, it.original().namespace, it.original().name],
    |it| [it.gvk().group, &it.id().kind, "", stem(it)],
    |it| [it.gvk().group, &it.id().kind, "", it.original().name],
];

/// Each new resource's old self, and the old ones that are left.
fn pair(olds: &[Resource], news: &[Resource], pairing: Pairing) -> (Vec<Option<usize>>, Vec<usize>) {
    let likenesses = if pairing == Pairing::Overlays { &LIKENESSES[..] } else { &LIKENESSES[..2] };
    let mut partners = vec![None; news.len()];
    let mut is_left = vec![true; olds.len()];
    for key in likenesses {
        let mut waiting: HashMap<_, VecDeque<usize>> = HashMap::default();
        for index in (0..olds.len()).filter(|&index| is_left[index]) {
            waiting.entry(key(&olds[index])).or_default().push_back(index);
        }
        for (new, partner) in news.iter().zip(&mut partners).filter(|(_, partner)| partner.is_none()) {
            if let Some(index) = waiting.get_mut(&key(new)).and_then(VecDeque::pop_front) {
                *partner = Some(index);
                is_left[index] = false;
            }
        }
    }
    (partners, (0..olds.len()).filter(|&index| is_left[index]).collect())
}

fn changed_images(old: &Node, new: &Node) -> Vec<[String; 2]> {
    let olds = images::of(old);
    let news = images::of(new);
    let kept: HashSet<_> = news.iter().collect();
    let mut gone: HashMap<&str, VecDeque<&str>> = HashMap::default();
    for (container, image) in olds.iter().filter(|old| !kept.contains(old)) {
        gone.entry(container).or_default().push_back(image);
    }
    let stayed: HashSet<_> = olds.iter().collect();
    let mut changed = Vec::new();
    for (container, image) in news.iter().filter(|new| !stayed.contains(new)) {
        if let Some(former) = gone.get_mut(container).and_then(VecDeque::pop_front) {
            changed.push([former.to_owned(), image.to_string()]);
        }
    }
    changed
}
