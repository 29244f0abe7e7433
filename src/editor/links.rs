//! The names by which one object leads to another.

use super::readers::Neighbour;
use super::route::{self, Route, Turn};
use crate::kube::Object;
use crate::kube::links::{makers, references};
use crate::kube::printed::string;
use crate::yaml::{Node, Value};

/// An object, as a reference names it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Named {
    pub(super) kind: String,
    /// Empty if it may be any.
    pub(super) namespace: String,
    pub(super) name: String,
}

pub(super) struct Link {
    /// To the name.
    pub(super) route: Route,
    pub(super) target: Named,
}

impl Named {
    /// The object itself, and then those that a controller makes of it.
    pub(super) fn all_of(object: Neighbour) -> Vec<Named> {
        let id = object.resource.id();
        let own =
            Named { kind: id.kind.to_string(), namespace: object.namespace.to_owned(), name: id.name.to_string() };
        let mut names = vec![own];
        for made in makers::made_by(&object.resource.node).filter(|made| !made.is_prefix) {
            names.push(Named { kind: made.kind.to_owned(), namespace: made.namespace.to_owned(), name: made.name });
        }
        names
    }

    pub(super) fn may_be(&self, other: &Named) -> bool {
        let is_open = self.namespace.is_empty() || other.namespace.is_empty();
        self.kind == other.kind && self.name == other.name && (is_open || self.namespace == other.namespace)
    }
}

/// `namespace` is the one that the object lands in.
pub(super) fn of(object: &Node, namespace: &str) -> Vec<Link> {
    let object = &as_names(object);
    let references = references::of(object);
    let mut links = Vec::new();
    route::walk(object, &mut |route, _, node| {
        let known = references.iter().find(|reference| std::ptr::eq(reference.name, node));
        let known = known.map(|reference| (reference.kind, reference.namespace));
        let Some((kind, given)) = known.or_else(|| of_controller(object, route)) else { return };
        let is_anywhere = references::is_cluster_scoped(kind) || kind == "AppProject";
        let namespace = if given.is_empty() && !is_anywhere { namespace } else { given };
        let target = Named { kind: kind.to_owned(), namespace: namespace.to_owned(), name: node.text().to_owned() };
        links.push(Link { route: route.to_vec(), target });
    });
    links
}

/// The kind and the namespace that a field of Flux or Argo CD names. Rendering follows these, so no table has them.
fn of_controller<'a>(object: &'a Node, route: &[Turn]) -> Option<(&'a str, &'a str)> {
    let (last, above) = route.split_last().filter(|(last, _)| matches!(last.key(), "name" | "project"))?;
    let parent = route::follow(object, above)?;
    let namespace = parent.text_at(&["namespace"]);
    match (Object(object).kind(), *route::keys(above).last()?, last.key()) {
        (_, "sourceRef" | "chartRef", "name") => Some((parent.text_at(&["kind"]), namespace)),
        (kind @ ("Kustomization" | "HelmRelease"), "dependsOn", "name") => Some((kind, namespace)),
        ("Application" | "ApplicationSet", "spec", "project") => Some(("AppProject", "")),
        _ => None,
    }
}

/// Every scalar as a string, and no reference marked as optional: a check passes over those, and a reader does not.
fn as_names(node: &Node) -> Node {
    match &node.value {
        Value::Scalar(_) if node.is_null() => node.clone(),
        Value::Scalar(text) => string(text.clone(), node.span),
        Value::List(items) => Node::list(items.iter().map(as_names).collect(), node.span),
        Value::Map(map) => {
            let entries = map.entries().iter().filter(|entry| !entry.key.is("optional"));
            Node::map(entries.map(|entry| (entry.key.clone(), as_names(&entry.value))).collect(), node.span)
        }
    }
}
