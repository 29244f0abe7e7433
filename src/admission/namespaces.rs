//! What is known of each namespace.

use foldhash::HashMap;

use super::nodes::{entries, map_of, set, unwritten};
use super::truth::{NEEDS_CLUSTER, NEEDS_NAMESPACE, NEEDS_VALUE};
use crate::diagnostic::source::Span;
use crate::kube::Object;
use crate::kube::cel::{unknown_field, unknown_value};
use crate::targets::App;
use crate::yaml::Node;

pub(super) const NAME_LABEL: &str = "kubernetes.io/metadata.name";

#[derive(Default)]
pub(super) struct Home {
    /// As a policy sees it. `None` if nothing renders it, so that its labels are not known.
    pub(super) namespace: Option<Node>,
    pub(super) limit_ranges: Vec<Node>,
    pub(super) quotas: Vec<Node>,
    pub(super) service_accounts: HashMap<String, Node>,
}

impl Home {
    pub(super) fn labels(&self) -> Option<&Node> {
        self.namespace.as_ref()?.at(&["metadata", "labels"])
    }

    /// Several apps may each write a part of one Namespace. Where they differ, either may win.
    pub(super) fn add_namespace(&mut self, written: &Node) {
        let namespace = self.namespace.get_or_insert_with(|| bare(Object(written).name(), Object(written).name_span()));
        for part in ["labels", "annotations"] {
            for entry in entries(written, &["metadata", part]).iter().filter(|entry| !entry.value.is_null()) {
                let path = ["metadata", part, entry.key.text.as_str()];
                let differs = namespace.at(&path).is_some_and(|known| known.text() != entry.value.text());
                set(namespace, &path, if differs { unknown_value(NEEDS_VALUE) } else { entry.value.clone() });
            }
        }
    }
}

fn bare(name: &str, span: Span) -> Node {
    let labels = map_of(span, [(NAME_LABEL, unwritten(name))]);
    let mut metadata = map_of(span, [("name", unwritten(name)), ("labels", labels)]);
    for field in ["uid", "creationTimestamp", "resourceVersion"] {
        set(&mut metadata, &[field], unknown_value(NEEDS_CLUSTER));
    }
    let spec = map_of(span, [("finalizers", Node::list(vec![unwritten("kubernetes")], span))]);
    map_of(span, [("metadata", metadata), ("spec", spec), ("status", map_of(span, [("phase", unwritten("Active"))]))])
}

/// What a policy sees of a namespace that is not rendered.
pub(super) fn unrendered(name: &str) -> Node {
    let mut namespace = bare(name, Span::NONE);
    set(&mut namespace, &["metadata", "labels"], unknown_value(NEEDS_NAMESPACE));
    set(&mut namespace, &["metadata", "annotations"], unknown_field(NEEDS_NAMESPACE));
    if name.is_empty() {
        set(&mut namespace, &["metadata", "name"], unknown_value(NEEDS_NAMESPACE));
    }
    namespace
}

/// The Namespace that an app makes if that is missing, with the labels that Argo CD keeps on it.
pub(crate) fn created_by(app: &App) -> Option<Node> {
    let name = app.apply.namespace.as_str();
    if !app.apply.creates_namespace || name.is_empty() {
        return None;
    }
    let managed = app.definition().at(&["spec", "syncPolicy", "managedNamespaceMetadata"]);
    let mut metadata = managed.filter(|it| it.as_map().is_some()).cloned().unwrap_or(Node::empty_map(app.span()));
    set(&mut metadata, &["name"], unwritten(name));
    Some(map_of(app.span(), [("metadata", metadata)]))
}
