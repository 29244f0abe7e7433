//! The objects that references can lead to: those that are given, and those that controllers will make for them.

use std::borrow::Cow;
use std::cell::OnceCell;

use foldhash::{HashMap, HashSet};

use super::likeness::Alike;
use super::{Linkable, is_unsettled, may_share};
use crate::checks::read::{entries, items};
use crate::kube::links::makers::{self, MadeObject};
use crate::kube::links::references;
use crate::kube::{Object, operators};
use crate::yaml::Node;

/// The starts of the labels and annotations with which a ConfigMap or a Secret asks to have keys added.
const FILLED_BY: [&str; 7] = [
    "service.beta.openshift.io/",
    "service.alpha.openshift.io/",
    "config.openshift.io/inject",
    "secret-generator.v1.mittwald.de/",
    "replicator.v1.mittwald.de/replicate-from",
    "reflector.v1.k8s.emberstack.com/reflects",
    "kubernetes.io/service-account.name",
];

pub(super) struct Referent<'a> {
    pub(super) kind: &'static str,
    pub(super) name: Cow<'a, str>,
    /// Empty for what is made by another object.
    pub(super) written_name: &'a str,
    pub(super) namespace: &'a str,
    /// Its keys, or the names and numbers of its ports. `None` if they are not all known.
    pub(super) parts: Option<HashSet<&'a str>>,
    /// The object itself, or the one that makes it. `None` for what every cluster has.
    pub(super) source: Option<&'a Node>,
}

#[derive(Default)]
pub(super) struct Inventory<'a> {
    targets: Vec<Referent<'a>>,
    /// By name, and then by namespace.
    exact: HashMap<String, ByNamespace<'a>>,
    /// The same, for targets that stand for every name with this start.
    by_prefix: HashMap<String, ByNamespace<'a>>,
    objects: Vec<&'a Node>,
    alike: OnceCell<HashMap<(&'static str, &'a str), Alike>>,
    used: OnceCell<HashSet<(&'static str, &'a str)>>,
    namesakes: OnceCell<HashSet<(&'static str, &'a str)>>,
    /// By name, the namespaces of the custom resources of which nothing is known.
    operands: OnceCell<HashMap<&'a str, Vec<&'a str>>>,
}

/// Targets by namespace. Those that may be in any are under the empty one.
type ByNamespace<'a> = indexmap::IndexMap<&'a str, Vec<usize>>;

fn settled(namespace: &str) -> &str {
    if is_unsettled(namespace) { "" } else { namespace }
}

impl<'a> Inventory<'a> {
    pub(super) fn new(objects: &[Linkable<'a>]) -> Self {
        let mut inventory = Inventory { objects: objects.iter().map(|it| it.node).collect(), ..Inventory::default() };
        for made in makers::in_every_cluster() {
            inventory.add_made(made, None);
        }
        for &Linkable { node, written_name } in objects {
            if let Some(kind) = references::as_target(node) {
                let name = Object(node).name().into();
                let namespace = if references::is_cluster_scoped(kind) { "" } else { Object(node).namespace() };
                inventory.add(
                    Referent { kind, name, written_name, namespace, parts: parts(node, kind), source: Some(node) },
                    false,
                );
            }
            for made in makers::made_by(node) {
                inventory.add_made(made, Some(node));
            }
        }
        inventory
    }

    fn add_made(&mut self, made: MadeObject<'a>, source: Option<&'a Node>) {
        let MadeObject { kind, name, is_prefix, namespace, keys } = made;
        let parts = keys.filter(|keys| !keys.iter().any(|key| is_unsettled(key))).map(HashSet::from_iter);
        self.add(Referent { kind, name: name.into(), written_name: "", namespace, parts, source }, is_prefix);
    }

    fn add(&mut self, mut target: Referent<'a>, is_prefix: bool) {
        // A name such as `${APP}-secret` may turn out to be any that starts as it does.
        let start = target.name.find(['$', '{']);
        let index = if is_prefix || start.is_some() { &mut self.by_prefix } else { &mut self.exact };
        let key = target.name[..start.unwrap_or(target.name.len())].to_owned();
        index.entry(key).or_default().entry(settled(target.namespace)).or_default().push(self.targets.len());
        if is_prefix || start.is_some() {
            target.name = "".into();
            target.parts = None;
        }
        self.targets.push(target);
    }

    /// The targets of any kind that a name may mean in a namespace.
    pub(super) fn named<'s>(&'s self, name: &'s str, namespace: &'s str) -> impl Iterator<Item = &'s Referent<'a>> {
        let starts = (0..=name.len().min(253)).filter_map(|length| self.by_prefix.get(name.get(..length)?));
        let in_reach = move |places: &'s ByNamespace| -> Vec<&'s Vec<usize>> {
            match settled(namespace) {
                "" => places.values().take(100).collect(),
                namespace => [namespace, ""].iter().filter_map(|it| places.get(it)).collect(),
            }
        };
        self.exact.get(name).into_iter().chain(starts).flat_map(in_reach).flatten().map(|&index| &self.targets[index])
    }

    /// Those of a kind whose name, or written name, may be like this one.
    pub(super) fn alike(&self, kind: &'static str, name: &str, namespace: &'a str) -> Vec<&Referent<'a>> {
        let indexes = self.alike.get_or_init(|| {
            let mut names: HashMap<_, Vec<(usize, &str)>> = HashMap::default();
            for (index, target) in self.targets.iter().enumerate().filter(|(_, it)| it.source.is_some()) {
                for namespace in [settled(target.namespace), "*"] {
                    let known = [&*target.name, target.written_name].into_iter().filter(|name| !name.is_empty());
                    names.entry((target.kind, namespace)).or_default().extend(known.map(|name| (index, name)));
                }
            }
            names.into_iter().map(|(key, names)| (key, Alike::new(names))).collect()
        });
        let namespaces = if settled(namespace).is_empty() { vec!["*"] } else { vec![namespace, ""] };
        let found = namespaces.into_iter().filter_map(|it| indexes.get(&(kind, it))).flat_map(|it| it.candidates(name));
        found.map(|index| &self.targets[index]).filter(|target| may_share(target.namespace, namespace)).collect()
    }

    /// Whether one object names this name in two namespaces, which shows that there are meant to be two.
    pub(super) fn has_namesake(&self, target: &Referent) -> bool {
        let namesakes = self.namesakes.get_or_init(|| {
            let mut namesakes = HashSet::default();
            for object in &self.objects {
                let mut namespaces = HashMap::default();
                for reference in references::of(object) {
                    let name = (reference.kind, reference.name.text());
                    if *namespaces.entry(name).or_insert(reference.namespace) != reference.namespace {
                        namesakes.insert(name);
                    }
                }
            }
            namesakes
        });
        namesakes.contains(&(target.kind, &*target.name))
    }

    /// Whether a custom resource has this very name, as operators give it to what they make.
    pub(super) fn has_operand(&self, name: &str, namespace: &str) -> bool {
        let operands = self.operands.get_or_init(|| {
            let mut operands: HashMap<&str, Vec<&str>> = HashMap::default();
            for object in self.objects.iter().map(|node| Object(node)) {
                if object.built_in().is_none() && operators::project_of(object.group()).is_none() {
                    operands.entry(object.name()).or_default().push(object.namespace());
                }
            }
            operands
        });
        operands.get(name).is_some_and(|namespaces| namespaces.iter().any(|own| may_share(own, namespace)))
    }

    /// Whether any object names this one.
    pub(super) fn is_used(&self, target: &Referent) -> bool {
        let used = self.used.get_or_init(|| {
            self.objects.iter().flat_map(|it| references::of(it)).map(|it| (it.kind, it.name.text())).collect()
        });
        used.contains(&(target.kind, &*target.name))
    }
}

fn asks_to_be_filled(object: &Node) -> bool {
    let Some(metadata) = object.get("metadata") else { return false };
    let mut marks = entries(metadata, "labels").chain(entries(metadata, "annotations"));
    marks.any(|mark| FILLED_BY.iter().any(|start| mark.key.text.starts_with(start)))
}

fn parts<'a>(object: &'a Node, kind: &str) -> Option<HashSet<&'a str>> {
    let parts: HashSet<&str> = match kind {
        "ConfigMap" | "Secret" => {
            if asks_to_be_filled(object) {
                return None;
            }
            let maps = ["data", "binaryData", "stringData"].into_iter().filter_map(|key| object.get(key)?.as_map());
            maps.flat_map(|map| map.keys()).collect()
        }
        "Service" => {
            let spec = object.get("spec").filter(|spec| spec.text_at(&["type"]) != "ExternalName")?;
            let ports = items(spec, "ports").iter().flat_map(|port| [port.text_at(&["name"]), port.text_at(&["port"])]);
            ports.filter(|port| !port.is_empty()).collect()
        }
        "Gateway" => {
            let listeners = items(object.get("spec")?, "listeners").iter();
            listeners.flat_map(|listener| [listener.text_at(&["name"]), listener.text_at(&["port"])]).collect()
        }
        _ => return None,
    };
    // One with nothing in it is there to be filled.
    Some(parts).filter(|parts| !parts.is_empty() && !parts.iter().any(|part| is_unsettled(part)))
}
