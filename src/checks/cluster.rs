//! Rules over all that one cluster gets. That is a closed world: what no app renders is not there.

mod elsewhere;
mod order;

use foldhash::{HashMap, HashSet};

use super::links;
use crate::diagnostic::{Diagnostic, code};
use crate::kube::crds::{Crds, defined_kind};
use crate::kube::links::references;
use crate::kube::printed::{string, subject, title};
use crate::kube::{Object, ObjectKey, apis, operators};
use crate::targets::{App, Cluster, Gaps, Sequence, Wanted};
use crate::yaml::{Key, Node};
use elsewhere::Elsewhere;

const ALWAYS_THERE: [&str; 4] = ["default", "kube-system", "kube-public", "kube-node-lease"];

/// An object as the cluster gets it.
pub(crate) struct Applied<'a> {
    pub(crate) app: &'a App,
    /// As kubectl reads it, with its app's namespace if it needs one and names none.
    pub(crate) node: &'a Node,
    pub(crate) written_name: &'a str,
    /// It is applied only if it is missing, so that another app may have it too.
    pub(crate) is_shared: bool,
}

/// One cluster that apps are applied to.
pub(crate) struct ClosedWorld<'a> {
    pub(crate) cluster: &'a Cluster,
    /// Empty for the one that runs the controller.
    pub(crate) name: &'a str,
    pub(crate) apps: Vec<&'a App>,
    pub(crate) objects: Vec<Applied<'a>>,
    /// What only the cluster has, and no app applies.
    pub(crate) given: &'a [Node],
    /// Those of the objects, and those that the user has supplied.
    pub(crate) crds: &'a Crds,
    pub(crate) gaps: &'a Gaps,
}

/// `None` if the kind is not known.
fn is_namespaced(object: &Node, crds: &Crds) -> Option<bool> {
    let built_in = Object(object).built_in();
    let known = built_in.map(|kind| kind.namespaced).or_else(|| crds.of(object).map(|crd| crd.is_namespaced()));
    known.or_else(|| operators::is_namespaced(Object(object).group(), Object(object).kind()))
}

/// The key that the cluster would file an object under.
pub(crate) fn settled_key(object: Object, default: &str, crds: &Crds) -> ObjectKey {
    let namespace = match (is_namespaced(object.0, crds), object.namespace()) {
        (Some(false), _) => "",
        (_, "") => default,
        (_, written) => written,
    };
    ObjectKey { namespace: namespace.into(), ..object.key() }
}

/// Gives an object the namespace that the cluster would file it under.
pub(crate) fn settle_namespace(object: &mut Node, default: &str, crds: &Crds) {
    let is_cluster_scoped = is_namespaced(object, crds) == Some(false);
    let has_namespace = !Object(object).namespace().is_empty();
    let span = Object(object).name_span();
    if is_cluster_scoped && has_namespace {
        if let Some(metadata) = object.ensure_map("metadata") {
            metadata.remove("namespace");
        }
    } else if !is_cluster_scoped
        && !has_namespace
        && !default.is_empty()
        && object.get("metadata").is_some()
        && let Some(metadata) = object.ensure_map("metadata")
    {
        metadata.insert(Key::new("namespace", span), string(default, span));
    }
}

impl<'a> ClosedWorld<'a> {
    pub(crate) fn linked(&self) -> Vec<links::Linkable<'_>> {
        let mut linked = Vec::new();
        for object in &self.objects {
            linked.push(links::Linkable { node: object.node, written_name: object.written_name });
        }
        for node in self.given {
            linked.push(links::Linkable { node, written_name: Object(node).name() });
        }
        linked
    }

    pub(crate) fn findings(&self, sequence: &Sequence<'a>) -> Vec<(&'a App, Diagnostic)> {
        let elsewhere = Elsewhere::new(self);
        let mut findings = self.missing_references(&elsewhere);
        if !self.cluster.tool.has_cluster() {
            findings.extend(self.owned_twice());
            return findings;
        }
        for (app, finding) in self.missing_namespaces(&elsewhere) {
            findings.push((app, self.gaps.weigh(finding, self.name, Wanted::Namespace)));
        }
        for (app, finding) in self.missing_crds(&elsewhere) {
            findings.push((app, self.gaps.weigh(finding, self.name, Wanted::ClusterScoped)));
        }
        findings.extend(self.owned_twice());
        findings.extend(order::findings(self, sequence, &elsewhere));
        findings
    }

    fn missing_references(&self, elsewhere: &Elsewhere) -> Vec<(&'a App, Diagnostic)> {
        let weigh = |index: usize, key: &ObjectKey, finding| {
            if !self.cluster.tool.has_cluster() || elsewhere.may_make(self.objects.get(index)?.app, key) {
                return None;
            }
            let wanted = if references::is_cluster_scoped(&key.kind) {
                Wanted::ClusterScoped
            } else {
                Wanted::Object(&key.namespace)
            };
            Some(self.gaps.weigh(finding, self.name, wanted))
        };
        let mut findings = Vec::new();
        for (object, unlinked) in self.objects.iter().zip(links::check(&self.linked(), &weigh)) {
            for finding in unlinked {
                findings.push((object.app, finding));
            }
        }
        findings
    }

    fn known_namespaces(&self) -> HashSet<&'a str> {
        let mut known = HashSet::from_iter(ALWAYS_THERE);
        for node in self.objects.iter().map(|object| object.node).chain(self.given) {
            if matches!(Object(node).kind(), "Namespace" | "Project") {
                known.insert(Object(node).name());
            }
        }
        for node in self.given {
            known.insert(Object(node).namespace());
        }
        for app in &self.apps {
            if app.apply.creates_namespace {
                known.insert(&app.apply.namespace);
            }
            // Whoever applied the entry needed its namespaces.
            if app.parent.is_entry() {
                known.insert(&app.id.namespace);
            }
        }
        known.remove("");
        known
    }

    /// One for each app and namespace.
    fn missing_namespaces(&self, elsewhere: &Elsewhere) -> Vec<(&'a App, Diagnostic)> {
        let known = self.known_namespaces();
        let mut reported = HashSet::default();
        let mut findings = Vec::new();
        for object in self.objects.iter().filter(|object| !object.app.id.is_entry()) {
            let namespace = Object(object.node).namespace();
            if known.contains(namespace) {
                continue;
            }
            if !namespace.is_empty() && elsewhere.may_make(object.app, &ObjectKey::named("Namespace", "", namespace)) {
                continue;
            }
            // A kind that is not known may have no namespace at all.
            let needs_namespace = is_namespaced(object.node, self.crds).unwrap_or(object.has_own_namespace());
            if needs_namespace && reported.insert((&object.app.id, namespace)) {
                findings.push((object.app, missing_namespace(object, &known)));
            }
        }
        findings
    }

    /// One for each app and kind.
    fn missing_crds(&self, elsewhere: &Elsewhere) -> Vec<(&'a App, Diagnostic)> {
        let built_in: HashSet<&str> = apis::all().iter().map(|api| apis::group_of(api.api_version)).collect();
        let mut seen = HashSet::default();
        let mut findings = Vec::new();
        for Applied { app, node, .. } in &self.objects {
            let (group, kind) = Object(node).group_and_kind();
            if built_in.contains(group) || self.crds.of(node).is_some() || !seen.insert((&app.id, group, kind)) {
                continue;
            }
            if !self.cluster.tool.brings(group, kind) && !elsewhere.may_define(group, kind) {
                findings.push((*app, self.missing_crd(node)));
            }
        }
        findings
    }

    fn missing_crd(&self, node: &Node) -> Diagnostic {
        let (group, kind) = Object(node).group_and_kind();
        let mut siblings = Vec::new();
        for object in &self.objects {
            let (defined_group, defined_kind) = defined_kind(object.node);
            if defined_group == group {
                siblings.push(defined_kind);
            }
        }
        Diagnostic::finding(code::MISSING_CRD, format_args!("no app defines the kind {kind} of `{group}`"))
            .at(node.get("kind").unwrap_or(node).span)
            .about(subject(node, "kind"))
            .suggest(kind, siblings)
            .hint(format_args!(
                "add its CRD, or list `CustomResourceDefinition/*.{group}` under the cluster's `external`"
            ))
    }

    fn owned_twice(&self) -> Vec<(&'a App, Diagnostic)> {
        let mut owners: HashMap<ObjectKey, &Applied> = HashMap::default();
        let mut findings = Vec::new();
        for object in &self.objects {
            if object.is_shared || object.app.id.is_entry() || Object(object.node).name().is_empty() {
                continue;
            }
            let first = *owners.entry(Object(object.node).key()).or_insert(object);
            if first.app.id != object.app.id {
                findings.push((object.app, applied_by_both(first, object)));
            }
        }
        findings
    }
}

impl Applied<'_> {
    /// Whether the object is in another namespace than its app would give it.
    fn has_own_namespace(&self) -> bool {
        let namespace = Object(self.node).namespace();
        !namespace.is_empty() && namespace != self.app.apply.namespace
    }
}

fn missing_namespace(object: &Applied, known: &HashSet<&str>) -> Diagnostic {
    let node = object.node;
    let namespace = Object(node).namespace();
    let finding =
        |message| Diagnostic::finding(code::MISSING_NAMESPACE, message).about(subject(node, "metadata.namespace"));
    let Some(written) = node.at(&["metadata", "namespace"]).filter(|_| !namespace.is_empty()) else {
        return finding(format!("{} has no namespace, and its app gives it none", title(node))).at(node.span);
    };
    let place = if object.has_own_namespace() { written.span } else { object.app.namespace_span().or(written.span) };
    finding(format!("no app creates the namespace `{namespace}`"))
        .at(place)
        .note(format_args!("{} goes there", title(node)))
        .suggest(namespace, known.iter().copied())
        .hint("add a Namespace, or list it under the cluster's `external`")
}

fn applied_by_both(first: &Applied, second: &Applied) -> Diagnostic {
    let message = format!("{} is applied by both `{}` and `{}`", title(second.node), first.app.id, second.app.id);
    Diagnostic::finding(code::OWNED_TWICE, message)
        .at(Object(second.node).name_span())
        .about(subject(second.node, ""))
        .related(Object(first.node).name_span(), "and here")
        .hint("each undoes the other, so keep it in one")
}
