//! Finding the resource that a reference means, among those that once had its name.

use std::sync::OnceLock;

use foldhash::HashSet;
use hashbrown::HashMap;
use smallvec::{SmallVec, smallvec};
use smol_str::SmolStr;

use crate::diagnostic::{Diagnostic, Result};
use crate::kustomize::fieldspec::NameReference;
use crate::kustomize::resource::{Affixes, CLUSTER, Gvk, Identity, Resource, effective_namespace};

/// Up to here, candidates are tried one by one.
const FEW: usize = 16;

pub(super) struct NameQuery<'a> {
    pub(super) referrer: &'a Resource,
    pub(super) subject_namespaces: &'a [SmolStr],
    pub(super) target: Gvk<'a>,
    /// What a binding's `roleRef` says that it names.
    pub(super) role: Option<Gvk<'a>>,
    pub(super) name: &'a str,
    /// The namespace that the reference gives.
    pub(super) namespace: Option<&'a str>,
    pub(super) sets_namespace: bool,
}

/// A name that many tenants share is also filed by namespace.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum NameScope<'a> {
    Anywhere,
    Current(&'a str),
    Original(&'a str),
}

type ByAffixes<'a> = Vec<(Vec<&'a str>, usize)>;

#[derive(Default)]
struct Holders<'a> {
    indexes: SmallVec<[usize; 2]>,
    /// The same, sorted by their prefixes and by their suffixes.
    by_affixes: OnceLock<Box<[ByAffixes<'a>; 2]>>,
}

pub(super) struct Directory<'a> {
    resources: &'a [Resource],
    /// By an earlier kind, or no kind, and an earlier name.
    holders: HashMap<(&'a str, &'a str, NameScope<'a>), Holders<'a>>,
    /// Each original namespace, with every namespace that a resource from it is in now, and with none.
    moves: OnceLock<HashSet<(&'a str, Option<&'a str>)>>,
    current_ids: OnceLock<HashSet<Identity<'a>>>,
    kinds_changed: bool,
}

fn affixes(resource: &Resource) -> [&Affixes; 2] {
    [&resource.books.history.prefixes, &resource.books.history.suffixes]
}

impl<'a> Directory<'a> {
    pub(super) fn new(resources: &'a [Resource], references: &[NameReference]) -> Self {
        let targets: HashSet<&str> = references.iter().map(|reference| reference.target.gvk().kind).collect();
        let mut holders: HashMap<_, Holders> = HashMap::with_capacity(resources.len());
        let mut kinds_changed = false;
        let mut kinds: Vec<&str> = Vec::new();
        for (index, resource) in resources.iter().enumerate().filter(|(_, resource)| !resource.books.history.is_empty())
        {
            let history = &resource.books.history;
            kinds.clear();
            kinds.extend(history.identities().map(|earlier| earlier.kind));
            kinds.dedup();
            kinds_changed |= kinds.len() > 1;
            for kind in kinds.iter().copied().chain([""]).filter(|kind| targets.contains(kind)) {
                let mut newer_name = None;
                for earlier in history.identities() {
                    if newer_name.replace(earlier.name) == Some(earlier.name) {
                        continue;
                    }
                    let indexes = &mut holders.entry((kind, earlier.name, NameScope::Anywhere)).or_default().indexes;
                    if indexes.last() != Some(&index) {
                        indexes.push(index);
                    }
                }
            }
        }
        file_crowded_by_namespace(&mut holders, resources);
        Directory { resources, holders, moves: OnceLock::new(), current_ids: OnceLock::new(), kinds_changed }
    }

    fn holders<'q>(&'q self, kind: &'q str, name: &'q str, scope: NameScope<'q>) -> Option<&'q Holders<'a>> {
        let hash = std::hash::BuildHasher::hash_one(self.holders.hasher(), (kind, name, scope));
        self.holders.raw_entry().from_hash(hash, |key| *key == (kind, name, scope)).map(|(_, holders)| holders)
    }

    pub(super) fn was_name(&self, kind: &str, name: &str) -> bool {
        self.holders(kind, name, NameScope::Anywhere).is_some()
    }

    pub(super) fn resolve(&self, query: &NameQuery) -> Result<Option<&'a Resource>> {
        let names_other_kind =
            |role: Gvk| !role.kind.is_empty() && !query.target.kind.is_empty() && role.kind != query.target.kind;
        if query.role.is_some_and(names_other_kind) && !self.kinds_changed {
            return Ok(None);
        }
        // A given namespace is an original one if anything in reach began there, and a current one otherwise.
        let scope = query.namespace.map_or(NameScope::Anywhere, |given| {
            if self.began_in(given, query) { NameScope::Original(given) } else { NameScope::Current(given) }
        });
        let lists = self.candidates(query, scope);
        let fits = |index: &usize| fits(&self.resources[*index], query, scope);
        let fitting =
            || lists.iter().flat_map(|list| &list.indexes).copied().filter(fits).map(|index| &self.resources[index]);
        if let Some(only) = sole(fitting()) {
            return Ok(only);
        }
        // Among several, those that came through the referrer's own overlays win.
        let ours = affixes(query.referrer);
        let agrees = |resource: &Resource, if_either_is_empty: bool| {
            affixes(resource).iter().zip(ours).all(|(theirs, ours)| {
                theirs.agree(ours) || (if_either_is_empty && (theirs.is_empty() || ours.is_empty()))
            })
        };
        let mut close: Vec<usize> = lists.iter().flat_map(|list| self.with_affixes(list, ours)).filter(fits).collect();
        close.retain(|&index| agrees(&self.resources[index], false));
        close.sort_unstable();
        let Some(first) = close.first().map(|&index| &self.resources[index]) else {
            return Ok(sole(fitting().filter(|resource| agrees(resource, true))).flatten());
        };
        let differs = |other: &&Resource| {
            other.id().name != first.id().name || (query.sets_namespace && other.id().namespace != first.id().namespace)
        };
        match close.iter().map(|&index| &self.resources[index]).find(differs) {
            None => Ok(Some(first)),
            Some(second) => Err(Diagnostic::error(format_args!("this could mean {first} or {second}"))
                .note(format_args!("both were once called `{}`", query.name))
                .hint("refer to one by the name that it has now, or give them different names from the start")),
        }
    }

    /// Lists that hold, between them, every resource that fits the query.
    fn candidates<'q>(&'q self, query: &'q NameQuery, scope: NameScope<'q>) -> SmallVec<[&'q Holders<'a>; 2]> {
        let within = |scope| self.holders(query.target.kind, query.name, scope);
        match within(NameScope::Anywhere) {
            None => SmallVec::new(),
            Some(all) if all.indexes.len() <= FEW => smallvec![all],
            Some(_) if query.referrer.id().cluster_scoped => within(scope).into_iter().collect(),
            Some(_) => {
                let mut namespaces: Vec<&str> = reachable_namespaces(query).map(effective_namespace).collect();
                namespaces.sort_unstable();
                namespaces.dedup();
                namespaces.into_iter().filter_map(|namespace| within(NameScope::Current(namespace))).collect()
            }
        }
    }

    /// At least the holders whose prefixes and suffixes agree with these.
    fn with_affixes(&self, holders: &Holders<'a>, wanted: [&Affixes; 2]) -> Vec<usize> {
        if holders.indexes.len() <= FEW {
            return holders.indexes.to_vec();
        }
        let sorted = holders.by_affixes.get_or_init(|| {
            Box::new([0, 1].map(|side| {
                let mut list: Vec<_> = holders
                    .indexes
                    .iter()
                    .map(|&index| (affixes(&self.resources[index])[side].iter().collect(), index))
                    .collect();
                list.sort_unstable();
                list
            }))
        });
        let ranges = [0, 1].map(|side| {
            let (list, wanted): (_, Vec<&str>) = (&sorted[side], wanted[side].iter().collect());
            let range = |length: usize| {
                let start = &list[list.partition_point(|(chain, _)| chain[..] < wanted[..length])..];
                let takes_longer = length == wanted.len() && length > 0;
                &start[..start.partition_point(|(chain, _)| {
                    if takes_longer { chain.starts_with(&wanted) } else { chain[..] == wanted[..length] }
                })]
            };
            (wanted.len().min(1)..=wanted.len()).map(range).collect::<Vec<_>>()
        });
        let fewest = ranges.into_iter().min_by_key(|ranges| ranges.iter().map(|range| range.len()).sum::<usize>());
        fewest.into_iter().flatten().flatten().map(|&(_, index)| index).collect()
    }

    fn began_in(&self, namespace: &str, query: &NameQuery) -> bool {
        let moves = self.moves.get_or_init(|| {
            let moves = |resource: &'a Resource| {
                [None, Some(resource.id().effective_namespace())].map(|now| (resource.original().namespace, now))
            };
            self.resources.iter().flat_map(moves).collect()
        });
        let moves: &HashSet<(&str, Option<&str>)> = moves;
        match query.referrer.id().cluster_scoped {
            true => moves.contains(&(namespace, None)),
            false => {
                reachable_namespaces(query).any(|now| moves.contains(&(namespace, Some(effective_namespace(now)))))
            }
        }
    }

    /// The generated resource that an unresolved reference probably means, unless it names something as it stands.
    pub(super) fn missed_generator(&self, query: &NameQuery) -> Option<&'a Resource> {
        let holders = self.holders(query.target.kind, query.name, NameScope::Anywhere)?;
        let generated = holders
            .indexes
            .iter()
            .take(FEW)
            .map(|&index| &self.resources[index])
            .find(|resource| resource.books.needs_hash)?;
        let current: &HashSet<Identity> =
            self.current_ids.get_or_init(|| self.resources.iter().map(|resource| resource.id().identity()).collect());
        let as_it_stands = Identity {
            kind: query.target.kind,
            name: query.name,
            namespace: query.referrer.id().effective_namespace(),
        };
        (!current.contains(&as_it_stands)).then_some(generated)
    }
}

fn reachable_namespaces<'q>(query: &'q NameQuery) -> impl Iterator<Item = &'q str> {
    [query.referrer.id().effective_namespace(), CLUSTER]
        .into_iter()
        .chain(query.subject_namespaces.iter().map(SmolStr::as_str))
}

fn fits(candidate: &Resource, query: &NameQuery, scope: NameScope) -> bool {
    let (id, referrer) = (candidate.id(), query.referrer.id());
    let was = |filter: Gvk| {
        candidate.books.history.identities().any(|earlier| filter.admits(Gvk { kind: earlier.kind, ..id.gvk() }))
    };
    let is_in_reach = referrer.cluster_scoped
        || id.cluster_scoped
        || id.effective_namespace() == referrer.effective_namespace()
        || (id.kind == "ServiceAccount" && query.subject_namespaces.contains(&id.namespace));
    let is_in_scope = match scope {
        NameScope::Anywhere => true,
        NameScope::Current(namespace) => id.effective_namespace() == namespace,
        NameScope::Original(namespace) => candidate.original().namespace == namespace,
    };
    is_in_reach && is_in_scope && was(query.target) && query.role.is_none_or(was)
}

/// The one item, or none. `None` if there are several.
fn sole<T>(mut items: impl Iterator<Item = T>) -> Option<Option<T>> {
    let first = items.next();
    items.next().is_none().then_some(first)
}

/// A name that many resources hold is also filed under each one's namespace, now and at first.
fn file_crowded_by_namespace<'a>(
    holders: &mut HashMap<(&'a str, &'a str, NameScope<'a>), Holders>,
    resources: &'a [Resource],
) {
    let mut crowded = Vec::new();
    for (&(kind, name, _), of_name) in holders.iter() {
        if of_name.indexes.len() > FEW {
            crowded.push((kind, name, of_name.indexes.clone()));
        }
    }
    for (kind, name, indexes) in crowded {
        for index in indexes {
            let now = NameScope::Current(resources[index].id().effective_namespace());
            let at_first = NameScope::Original(resources[index].original().namespace);
            for scope in [now, at_first] {
                holders.entry((kind, name, scope)).or_default().indexes.push(index);
            }
        }
    }
}
