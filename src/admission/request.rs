//! One request to the API server, as the rules see it.

use std::cell::OnceCell;

use smol_str::SmolStr;

use super::namespaces::{self, Home};
use super::nodes::{map_of, set, unwritten};
use super::seen::{ClusterDefaults, as_seen};
use super::truth::{NEEDS_CLUSTER, NEEDS_NAMESPACE, NEEDS_USER};
use crate::diagnostic::source::Span;
use crate::kube::cel::unknown_value;
use crate::kube::crds::Crds;
use crate::kube::{Object, apis, operators};
use crate::yaml::Node;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum RequestVerb {
    Create,
    Update,
    Delete,
}

impl RequestVerb {
    pub(super) fn word(self) -> &'static str {
        match self {
            RequestVerb::Create => "CREATE",
            RequestVerb::Update => "UPDATE",
            RequestVerb::Delete => "DELETE",
        }
    }
}

/// All about a request that does not depend on the object's content.
pub(super) struct RequestType {
    pub(super) verb: RequestVerb,
    pub(super) group: SmolStr,
    pub(super) version: SmolStr,
    pub(super) kind: SmolStr,
    /// The plural that URLs and rules name it by.
    pub(super) resource: String,
    /// The other versions in which the server has the same objects.
    pub(super) other_versions: Vec<String>,
    pub(super) is_namespaced: bool,
    /// It is built in, or its CRD is known. Otherwise its plural goes by convention, and its defaults are not known.
    pub(super) is_known: bool,
}

impl RequestType {
    pub(super) fn of(object: Object, verb: RequestVerb, crds: &Crds) -> Self {
        let (group, kind) = object.group_and_kind();
        let version = object.api_version().rsplit('/').next().unwrap_or_default();
        let crd = crds.of(object.0);
        let built_in = object.built_in();
        let mut versions = Vec::from_iter(crd.iter().flat_map(|crd| crd.served_versions()));
        if built_in.is_some() {
            let newest = *apis::known_releases().end();
            let alike = apis::all().iter().filter(|api| api.kind == kind && apis::group_of(api.api_version) == group);
            let served = alike.filter(|api| api.is_served_in(newest));
            versions.extend(served.filter_map(|api| api.api_version.rsplit('/').next()));
        }
        let written_plural = crd.map(|crd| crd.0.text_at(&["spec", "names", "plural"])).filter(|it| !it.is_empty());
        let is_namespaced = built_in.map(|kind| kind.namespaced).or(crd.map(|crd| crd.is_namespaced()));
        RequestType {
            verb,
            group: group.into(),
            version: version.into(),
            kind: kind.into(),
            resource: written_plural.map_or_else(|| plural(kind), str::to_owned),
            other_versions: versions.into_iter().filter(|other| *other != version).map(str::to_owned).collect(),
            is_namespaced: is_namespaced
                .or(operators::is_namespaced(group, kind))
                .unwrap_or(!kind.starts_with("Cluster")),
            is_known: is_namespaced.is_some(),
        }
    }

    pub(super) fn is(&self, group: &str, kind: &str) -> bool {
        self.kind == kind && self.group == group
    }
}

fn plural(kind: &str) -> String {
    let singular = kind.to_lowercase();
    match singular.strip_suffix('y') {
        _ if kind == "Endpoints" => singular,
        Some(stem) if !stem.ends_with(['a', 'e', 'o', 'u']) => format!("{stem}ies"),
        _ if ["s", "x", "ch", "sh"].iter().any(|end| singular.ends_with(end)) => format!("{singular}es"),
        _ => format!("{singular}s"),
    }
}

/// What is costly to work out is worked out on first use.
pub(super) struct ApiRequest<'a> {
    pub(super) ty: &'a RequestType,
    /// The new object as it is sent, or the old one of a deletion.
    pub(super) sent: Object<'a>,
    pub(super) old: Option<&'a Node>,
    pub(super) home: &'a Home,
    cluster: &'a ClusterDefaults,
    seen: OnceCell<Node>,
    old_seen: OnceCell<Node>,
    attributes: OnceCell<Node>,
    unrendered_namespace: OnceCell<Node>,
}

impl<'a> ApiRequest<'a> {
    pub(super) fn new(
        ty: &'a RequestType,
        sent: &'a Node,
        old: Option<&'a Node>,
        home: &'a Home,
        cluster: &'a ClusterDefaults,
    ) -> Self {
        ApiRequest {
            ty,
            sent: Object(sent),
            old,
            home,
            cluster,
            seen: OnceCell::new(),
            old_seen: OnceCell::new(),
            attributes: OnceCell::new(),
            unrendered_namespace: OnceCell::new(),
        }
    }

    /// `sent`, as validating admission sees it.
    pub(super) fn seen(&self) -> &Node {
        self.seen.get_or_init(|| self.complete(self.sent.0))
    }

    pub(super) fn old_seen(&self) -> Option<&Node> {
        let old = self.old?;
        Some(self.old_seen.get_or_init(|| self.complete(old)))
    }

    fn complete(&self, sent: &Node) -> Node {
        let mut seen = as_seen(sent, self.ty.is_namespaced, self.home, self.cluster);
        if self.ty.verb != RequestVerb::Create {
            set(&mut seen, &["metadata", "resourceVersion"], unknown_value(NEEDS_CLUSTER));
        }
        seen
    }

    /// The namespace that rules go by, which for a Namespace is its own name. `None` if there is none, and empty if
    /// it is not known.
    pub(super) fn namespace(&self) -> Option<&'a str> {
        if self.ty.is("", "Namespace") {
            return Some(self.sent.name());
        }
        self.ty.is_namespaced.then(|| self.sent.namespace())
    }

    /// CEL's `namespaceObject`.
    pub(super) fn namespace_object(&self) -> Option<&Node> {
        if !self.ty.is_namespaced {
            return None;
        }
        let unrendered = || self.unrendered_namespace.get_or_init(|| namespaces::unrendered(self.sent.namespace()));
        Some(self.home.namespace.as_ref().unwrap_or_else(unrendered))
    }

    /// CEL's `request`.
    pub(super) fn attributes(&self) -> &Node {
        self.attributes.get_or_init(|| {
            let ty = self.ty;
            let of_type = |key, name| {
                let fields = [("group", ty.group.as_str()), ("version", ty.version.as_str()), (key, name)];
                map_of(Span::NONE, fields.map(|(key, text)| (key, unwritten(text))))
            };
            let kind = of_type("kind", ty.kind.as_str());
            let resource = of_type("resource", ty.resource.as_str());
            let fields = [
                ("kind", kind.clone()),
                ("requestKind", kind),
                ("resource", resource.clone()),
                ("requestResource", resource),
                ("name", unwritten(self.sent.name())),
                ("operation", unwritten(ty.verb.word())),
                ("dryRun", Node::plain("false", Span::NONE)),
                ("userInfo", unknown_value(NEEDS_USER)),
            ];
            let live = ["uid", "options", "object", "oldObject"].map(|key| (key, unknown_value(NEEDS_CLUSTER)));
            let mut attributes = map_of(Span::NONE, fields.into_iter().chain(live));
            match self.namespace() {
                Some("") => set(&mut attributes, &["namespace"], unknown_value(NEEDS_NAMESPACE)),
                Some(name) => set(&mut attributes, &["namespace"], unwritten(name)),
                None => {}
            }
            attributes
        })
    }
}
