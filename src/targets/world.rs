//! What a cluster holds that one app can take from another: sources, variables, values, settings and APIs.

use foldhash::HashMap;

use super::id::AppId;
use super::version::{ControllerVersion, VersionClue};
use crate::diagnostic::ignore::ObjectPattern;
use crate::diagnostic::source::Span;
use crate::kube::base64;
use crate::kube::crds::{is_crd, served_apis};
use crate::kube::links::makers;
use crate::kube::{Object, ObjectKey};
use crate::yaml::Node;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Query {
    Object(ObjectKey),
    /// One field of the first object with this kind and name, in any namespace. It is null if that lacks the field.
    Setting {
        kind: &'static str,
        name: &'static str,
        path: &'static [&'static str],
    },
    /// Every object of a kind.
    Kind(&'static str),
    /// The objects that describe other clusters.
    Clusters,
    /// A `group/version` or `group/version/Kind` that another app's CRD serves.
    Api(String),
    /// All of those, each as a text, in order.
    Apis,
    /// The controller's version, as a text.
    Version,
    /// Whether the controller is known to be older than this. Learning of a newer one then renders no chart again.
    IsOlderThan(ControllerVersion),
}

/// How apps find an object, besides by its kind and name.
#[derive(Default)]
pub(super) struct Filing {
    /// The objects that the controller makes of it, and for which it stands.
    pub(super) aliases: Vec<ObjectKey>,
    /// The cluster that it describes.
    pub(super) cluster: Option<ClusterAddress>,
}

/// Either part is empty where it is not known.
#[derive(Clone, Default)]
pub(super) struct ClusterAddress {
    pub(super) name: String,
    pub(super) server: String,
}

#[derive(Clone, Default)]
pub(super) struct Answer {
    pub(super) objects: Vec<Node>,
    /// The cluster will have it, though its content is not known here.
    pub(super) is_unknown: bool,
    pub(super) suppliers: Vec<AppId>,
}

impl Answer {
    pub(super) fn is_empty(&self) -> bool {
        self.objects.is_empty() && !self.is_unknown
    }

    pub(super) fn is_same(&self, other: &Answer, are_alike: impl Fn(&Node, &Node) -> bool) -> bool {
        self.is_unknown == other.is_unknown
            && self.objects.len() == other.objects.len()
            && self.objects.iter().zip(&other.objects).all(|(one, other)| are_alike(one, other))
    }
}

#[derive(Default)]
pub(super) struct World {
    objects: indexmap::IndexMap<ObjectKey, (Node, AppId)>,
    /// The first object of each kind and name.
    by_name: HashMap<(String, String), usize>,
    /// Each with the index of the object that describes it.
    clusters: Vec<(ClusterAddress, usize)>,
    /// The first of `clusters` with each name, and with each server.
    clusters_by_name: HashMap<String, usize>,
    clusters_by_server: HashMap<String, usize>,
    /// The ConfigMaps and Secrets that controllers make. An empty namespace is any.
    made: HashMap<ObjectKey, AppId>,
    /// Nothing leaves this, or two charts that each leave a CRD to the other would never settle.
    apis: HashMap<String, Vec<AppId>>,
    external: Vec<ObjectPattern>,
    /// The best of this round, with its supplier.
    version: Option<(VersionClue, AppId)>,
    /// That of an earlier round, or an app that installs the controller and fails under it would never settle.
    former_version: Option<(VersionClue, AppId)>,
}

impl World {
    pub(super) fn new(external: Vec<ObjectPattern>) -> Self {
        World { external, ..World::default() }
    }

    /// Forgets all objects, for a new round.
    pub(super) fn clear(&mut self) {
        let former_version = self.version.take().or(self.former_version.take());
        let apis = std::mem::take(&mut self.apis);
        *self = World { apis, former_version, ..World::new(std::mem::take(&mut self.external)) };
    }

    /// Of clues that weigh the same, the earlier stays.
    pub(super) fn add_clue(&mut self, clue: VersionClue, supplier: &AppId) {
        if self.version.as_ref().is_none_or(|(best, _)| clue.weight > best.weight) {
            self.version = Some((clue, supplier.clone()));
        }
    }

    /// The controller's version as the cluster's objects tell it, and the app that renders the one that does.
    pub(super) fn version(&self) -> Option<(ControllerVersion, &AppId)> {
        let (clue, supplier) = self.version.as_ref().or(self.former_version.as_ref())?;
        Some((clue.version, supplier))
    }

    /// Whether the apps of any tool may ask for an object.
    pub(super) fn takes(object: &Node) -> bool {
        matches!(object.text_at(&["kind"]), "ConfigMap" | "Secret" | "Namespace" | "CustomResourceDefinition")
            || makers::made_by(object).any(|made| matches!(made.kind, "ConfigMap" | "Secret"))
    }

    /// An earlier object of the same name stays.
    pub(super) fn add(&mut self, object: &Node, supplier: &AppId, filing: Filing) {
        if is_crd(object) {
            return self.add_apis(object, supplier);
        }
        for made in makers::made_by(object).filter(|made| !made.is_prefix) {
            self.made
                .entry(ObjectKey::named(made.kind, made.namespace, &made.name))
                .or_insert_with(|| supplier.clone());
        }
        for alias in filing.aliases {
            self.objects.entry(alias).or_insert_with(|| (object.clone(), supplier.clone()));
        }
        let id = Object(object).key_without_group();
        if self.objects.contains_key(&id) {
            return;
        }
        if let Some(address) = filing.cluster {
            self.clusters_by_name.entry(address.name.clone()).or_insert(self.clusters.len());
            self.clusters_by_server.entry(address.server.clone()).or_insert(self.clusters.len());
            self.clusters.push((address, self.objects.len()));
        }
        self.by_name.entry((id.kind.to_string(), id.name.to_string())).or_insert(self.objects.len());
        self.objects.insert(id, (object.clone(), supplier.clone()));
    }

    fn add_apis(&mut self, crd: &Node, supplier: &AppId) {
        for api in served_apis(crd) {
            let suppliers = self.apis.entry(api).or_default();
            if !suppliers.contains(supplier) {
                suppliers.push(supplier.clone());
            }
        }
    }

    pub(super) fn get(&self, id: &ObjectKey) -> Option<&Node> {
        self.objects.get(id).map(|(object, _)| object)
    }

    pub(super) fn of_kind<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a Node> {
        self.objects.iter().filter(move |(id, _)| id.kind == kind).map(|(_, (object, _))| object)
    }

    /// The first cluster that has the name or the server.
    pub(super) fn cluster(&self, name: &str, server: &str) -> Option<&ClusterAddress> {
        let by_name = self.clusters_by_name.get(name).filter(|_| !name.is_empty());
        let by_server = self.clusters_by_server.get(server).filter(|_| !server.is_empty());
        Some(&self.clusters[*by_name.into_iter().chain(by_server).min()?].0)
    }

    pub(super) fn is_external(&self, id: &ObjectKey) -> bool {
        self.external.iter().any(|pattern| pattern.matches(&id.kind, &id.namespace, &id.name))
    }

    pub(super) fn answer(&self, query: &Query, asker: &AppId) -> Answer {
        match query {
            Query::Object(id) => match self.objects.get_index_of(id) {
                Some(index) => self.answer_of([index]),
                None => self.answer_without_content(id),
            },
            Query::Setting { kind, name, path } => {
                let mut answer = self.answer_of(self.by_name.get(&(kind.to_string(), name.to_string())).copied());
                for object in &mut answer.objects {
                    *object = object.at(path).cloned().unwrap_or_default();
                }
                answer
            }
            Query::Apis => {
                let of_others = self.apis.iter().filter(|(_, suppliers)| suppliers.iter().any(|it| it != asker));
                let mut apis = Vec::from_iter(of_others.map(|(api, _)| api.as_str()));
                apis.sort_unstable();
                Answer {
                    objects: apis.into_iter().map(|api| Node::plain(api, Span::NONE)).collect(),
                    ..Answer::default()
                }
            }
            Query::Version => match self.version() {
                Some((version, supplier)) => {
                    let objects = vec![Node::plain(version.to_string(), Span::NONE)];
                    Answer { objects, suppliers: vec![supplier.clone()], is_unknown: false }
                }
                None => Answer::default(),
            },
            Query::IsOlderThan(limit) => match self.version() {
                Some((version, supplier)) if version < *limit => {
                    Answer { objects: Vec::new(), suppliers: vec![supplier.clone()], is_unknown: true }
                }
                _ => Answer::default(),
            },
            Query::Kind(kind) => self
                .answer_of(self.objects.keys().enumerate().filter(|(_, id)| id.kind == *kind).map(|(index, _)| index)),
            Query::Clusters => self.answer_of(self.clusters.iter().map(|(_, index)| *index)),
            Query::Api(api) => {
                let others = self.apis.get(api).into_iter().flatten().filter(|supplier| *supplier != asker);
                let suppliers = Vec::from_iter(others.cloned());
                Answer { is_unknown: !suppliers.is_empty(), suppliers, objects: Vec::new() }
            }
        }
    }

    fn answer_of(&self, indexes: impl IntoIterator<Item = usize>) -> Answer {
        let (objects, suppliers) = indexes.into_iter().map(|index| self.objects[index].clone()).unzip();
        Answer { objects, suppliers, is_unknown: false }
    }

    /// For an object that no app renders. A controller may make it, or the user may vouch for it.
    fn answer_without_content(&self, id: &ObjectKey) -> Answer {
        let anywhere = ObjectKey { namespace: "".into(), ..id.clone() };
        let suppliers = Vec::from_iter(self.made.get(id).or(self.made.get(&anywhere)).cloned());
        Answer { is_unknown: !suppliers.is_empty() || self.is_external(id), suppliers, objects: Vec::new() }
    }
}

/// One value of a ConfigMap or a Secret, decoded.
pub(super) struct Datum<'a> {
    pub(super) key: &'a str,
    pub(super) text: String,
    pub(super) span: Span,
    pub(super) is_secret: bool,
}

/// A later one replaces an earlier one with the same key.
pub(super) fn data(object: &Node) -> impl DoubleEndedIterator<Item = Datum<'_>> {
    let is_secret = object.text_at(&["kind"]) == "Secret";
    let sections = [("data", is_secret), ("stringData", false)].into_iter();
    sections.flat_map(move |(section, is_encoded)| {
        object.get(section).map_or(&[][..], Node::entries).iter().map(move |entry| {
            let written = entry.value.text_unless_null();
            let decoded = is_encoded.then(|| base64::decode(written)).flatten();
            let text = decoded.map_or_else(|| written.to_owned(), |bytes| String::from_utf8_lossy(&bytes).into_owned());
            Datum { key: &entry.key.text, text, span: entry.value.span, is_secret }
        })
    })
}

pub(super) fn datum<'a>(object: &'a Node, key: &str) -> Option<Datum<'a>> {
    data(object).rfind(|datum| datum.key == key)
}
