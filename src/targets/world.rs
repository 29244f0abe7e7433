//! What a cluster holds that one app can take from another: sources, variables, values, settings and APIs.

use foldhash::HashMap;

use super::app::AppId;
use super::recipe::Mentions;
use super::tree::items_at;
use crate::diagnostic::ignore::ObjectPattern;
use crate::diagnostic::source::Span;
use crate::kube::base64;
use crate::kube::crds::{Crd, defined_kind, is_crd};
use crate::kube::links::makers;
use crate::yaml::Node;

const SECRET_TYPE: &str = "argocd.argoproj.io/secret-type";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct ObjectId {
    pub(super) kind: String,
    pub(super) namespace: String,
    pub(super) name: String,
}

impl ObjectId {
    pub(super) fn new(kind: &str, namespace: &str, name: &str) -> Self {
        ObjectId { kind: kind.to_owned(), namespace: namespace.to_owned(), name: name.to_owned() }
    }

    pub(super) fn of(object: &Node) -> Self {
        let metadata = |key| object.text_at(&["metadata", key]);
        Self::new(object.text_at(&["kind"]), metadata("namespace"), metadata("name"))
    }
}

impl std::fmt::Display for ObjectId {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} `{}` in `{}`", self.kind, self.name, self.namespace)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Need {
    Object(ObjectId),
    /// One field of the first object with this kind and name, in any namespace. It is null if that lacks the field.
    Setting {
        kind: &'static str,
        name: &'static str,
        path: &'static [&'static str],
    },
    /// Argo CD's cluster Secrets.
    Clusters,
    /// A `group/version` or `group/version/Kind` that another app's CRD serves.
    Api(String),
}

impl Need {
    /// What the inputs of an app that meets it would mention.
    pub(super) fn mark(&self) -> Mentions {
        match self {
            Need::Object(id) if matches!(id.kind.as_str(), "ConfigMap" | "Secret") => Mentions::DATA,
            Need::Api(_) => Mentions::CRDS,
            _ => Mentions::APPS,
        }
    }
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

    pub(super) fn is_same(&self, other: &Answer) -> bool {
        self.is_unknown == other.is_unknown
            && self.objects.len() == other.objects.len()
            && self.objects.iter().zip(&other.objects).all(|(a, b)| a.same_content(b))
    }
}

#[derive(Default)]
pub(super) struct World {
    objects: indexmap::IndexMap<ObjectId, (Node, AppId)>,
    /// The first object of each kind and name.
    by_name: HashMap<(String, String), usize>,
    clusters: Vec<usize>,
    /// The ConfigMaps and Secrets that controllers make. An empty namespace is any.
    made: HashMap<ObjectId, AppId>,
    /// Nothing leaves this, or two charts that each leave a CRD to the other would never settle.
    apis: HashMap<String, Vec<AppId>>,
    external: Vec<ObjectPattern>,
}

impl World {
    pub(super) fn new(external: Vec<ObjectPattern>) -> Self {
        World { external, ..World::default() }
    }

    /// Forgets all objects, for a new round.
    pub(super) fn clear(&mut self) {
        *self = World { apis: std::mem::take(&mut self.apis), ..World::new(std::mem::take(&mut self.external)) };
    }

    /// Whether an object is worth adding.
    pub(super) fn takes(object: &Node) -> bool {
        let group = object.text_at(&["apiVersion"]).split('/').next().unwrap_or_default();
        matches!(object.text_at(&["kind"]), "ConfigMap" | "Secret" | "Namespace" | "CustomResourceDefinition")
            || group.ends_with("fluxcd.io")
            || matches!(group, "argoproj.io" | "fluxcd.controlplane.io")
            || makers::made_by(object).any(|made| matches!(made.kind, "ConfigMap" | "Secret"))
    }

    /// An earlier object of the same name stays.
    pub(super) fn add(&mut self, object: &Node, supplier: &AppId) {
        if is_crd(object) {
            return self.add_apis(object, supplier);
        }
        let id = ObjectId::of(object);
        for made in makers::made_by(object).filter(|made| !made.is_prefix) {
            self.made.entry(ObjectId::new(made.kind, made.namespace, &made.name)).or_insert_with(|| supplier.clone());
        }
        // A generator stands for the artifacts that it makes.
        for artifact in items_at(object, &["spec", "artifacts"]).iter().filter(|_| id.kind == "ArtifactGenerator") {
            let made = ObjectId::new("ExternalArtifact", &id.namespace, artifact.text_at(&["name"]));
            self.objects.entry(made).or_insert_with(|| (object.clone(), supplier.clone()));
        }
        if !self.objects.contains_key(&id) {
            if id.kind == "Secret" && object.text_at(&["metadata", "labels", SECRET_TYPE]) == "cluster" {
                self.clusters.push(self.objects.len());
            }
            self.by_name.entry((id.kind.clone(), id.name.clone())).or_insert(self.objects.len());
            self.objects.insert(id, (object.clone(), supplier.clone()));
        }
    }

    fn add_apis(&mut self, crd: &Node, supplier: &AppId) {
        let (group, kind) = defined_kind(crd);
        for version in Crd(crd).served_versions() {
            for api in [format!("{group}/{version}"), format!("{group}/{version}/{kind}")] {
                let suppliers = self.apis.entry(api).or_default();
                if !suppliers.contains(supplier) {
                    suppliers.push(supplier.clone());
                }
            }
        }
    }

    pub(super) fn get(&self, id: &ObjectId) -> Option<&Node> {
        self.objects.get(id).map(|(object, _)| object)
    }

    pub(super) fn of_kind<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a Node> {
        self.objects.iter().filter(move |(id, _)| id.kind == kind).map(|(_, (object, _))| object)
    }

    pub(super) fn clusters(&self) -> impl Iterator<Item = &Node> {
        self.clusters.iter().map(|&index| &self.objects[index].0)
    }

    pub(super) fn is_external(&self, id: &ObjectId) -> bool {
        self.external.iter().any(|pattern| pattern.matches(&id.kind, &id.namespace, &id.name))
    }

    pub(super) fn answer(&self, need: &Need, asker: &AppId) -> Answer {
        let of = |found: &mut dyn Iterator<Item = &(Node, AppId)>| {
            let (objects, suppliers) = found.cloned().unzip();
            Answer { objects, suppliers, is_unknown: false }
        };
        match need {
            Need::Object(id) if self.objects.contains_key(id) => of(&mut self.objects.get(id).into_iter()),
            Need::Object(id) => {
                let anywhere = ObjectId { namespace: String::new(), ..id.clone() };
                let suppliers = Vec::from_iter(self.made.get(id).or(self.made.get(&anywhere)).cloned());
                Answer { is_unknown: !suppliers.is_empty() || self.is_external(id), suppliers, objects: Vec::new() }
            }
            Need::Setting { kind, name, path } => {
                let index = self.by_name.get(&(kind.to_string(), name.to_string()));
                let mut answer = of(&mut index.map(|&index| &self.objects[index]).into_iter());
                answer.objects.iter_mut().for_each(|object| *object = object.at(path).cloned().unwrap_or_default());
                answer
            }
            Need::Clusters => of(&mut self.clusters.iter().map(|&index| &self.objects[index])),
            Need::Api(api) => {
                let suppliers =
                    Vec::from_iter(self.apis.get(api).into_iter().flatten().filter(|it| *it != asker).cloned());
                Answer { is_unknown: !suppliers.is_empty(), suppliers, objects: Vec::new() }
            }
        }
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
