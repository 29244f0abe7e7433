//! What a cluster may have although no app renders it. Each rule needs a sign in the cluster itself.

use foldhash::{HashMap, HashSet};

use super::Destination;
use crate::checks::read::items;
use crate::diagnostic::secrets::has_placeholder;
use crate::kube::crds::kind_of_object;
use crate::kube::links::{makers, namespace_of, references};
use crate::kube::types;
use crate::targets::{App, AppId};
use crate::yaml::Node;

/// The ends of the API groups that a distribution or a cloud installs.
const OF_PLATFORMS: [&str; 9] = [
    "openshift.io",
    "operators.coreos.com",
    "gke.io",
    "google.com",
    "k8s.aws",
    "amazonaws.com",
    "azure.com",
    "cattle.io",
    "talos.dev",
];
/// The groups of objects that install operators, with CRDs of any name.
const INSTALLERS: [&str; 4] =
    ["operators.coreos.com", "pkg.crossplane.io", "operator.cluster.x-k8s.io", "helm.cattle.io"];

pub(super) struct Elsewhere<'a> {
    destination: &'a Destination<'a>,
    /// What each app's own roles let its programs create.
    creatable: HashSet<(&'a AppId, &'a str)>,
    /// The API groups in the roles that can create CRDs.
    definable: HashSet<&'a str>,
    has_installer: bool,
    is_openshift: bool,
    /// By namespace, the custom resources of which it is not known what they make.
    operands: HashMap<&'a str, Vec<&'a Node>>,
}

fn creates(rule: &Node) -> impl Iterator<Item = &str> {
    let can_create = items(rule, "verbs").iter().any(|verb| matches!(verb.text(), "create" | "*"));
    items(rule, "resources").iter().map(Node::text).filter(move |_| can_create)
}

fn holds(node: &Node, text: &str) -> bool {
    node.text() == text
        || node.items().iter().chain(node.entries().iter().map(|it| &it.value)).any(|it| holds(it, text))
}

impl<'a> Elsewhere<'a> {
    pub(super) fn new(destination: &'a Destination<'a>) -> Self {
        let (creatable, definable, operands) = Default::default();
        let mut all =
            Elsewhere { destination, creatable, definable, has_installer: false, is_openshift: false, operands };
        for object in &destination.objects {
            let (node, (group, kind)) = (object.node, kind_of_object(object.node));
            all.has_installer |= INSTALLERS.contains(&group);
            all.is_openshift |= group.ends_with("openshift.io");
            if matches!(kind, "Role" | "ClusterRole") {
                let rules = items(node, "rules");
                all.creatable.extend(rules.iter().flat_map(creates).map(|resource| (&object.app.id, resource)));
                let is_about_crds = |rule: &&Node| {
                    items(rule, "apiGroups").iter().any(|it| matches!(it.text(), "apiextensions.k8s.io" | "*"))
                };
                if rules
                    .iter()
                    .filter(is_about_crds)
                    .flat_map(creates)
                    .any(|it| matches!(it, "customresourcedefinitions" | "*"))
                {
                    all.definable.extend(rules.iter().flat_map(|rule| items(rule, "apiGroups")).map(Node::text));
                }
            } else if types::kind(node.text_at(&["apiVersion"]), kind).is_none()
                && !destination.cluster.tool.brings(group, kind)
                && makers::made_by(node).next().is_none()
                && references::of(node).is_empty()
            {
                all.operands.entry(namespace_of(node)).or_default().push(node);
            }
        }
        all
    }

    fn is_external(&self, [kind, namespace, name]: [&str; 3]) -> bool {
        self.destination.cluster.external.iter().any(|pattern| pattern.matches(kind, namespace, name))
    }

    /// `app` is the one that needs the object.
    pub(super) fn may_make(&self, app: &App, wanted @ [kind, namespace, name]: [&str; 3]) -> bool {
        let plural = format!("{}s", kind.to_lowercase());
        let is_operand = |node: &&Node| name.contains(node.text_at(&["metadata", "name"])) || holds(node, name);
        self.is_external(wanted)
            || has_placeholder(name)
            || (self.is_openshift && [namespace, name].iter().any(|it| it.starts_with("openshift")))
            || match kind {
                "Namespace" => false,
                "ClusterRole" => self.has_installer || self.is_openshift,
                // A cluster's own parts live there.
                _ if namespace == "kube-system" => true,
                _ => {
                    [plural.as_str(), "*"].iter().any(|resource| self.creatable.contains(&(&app.id, *resource)))
                        || [namespace, ""]
                            .iter()
                            .filter_map(|it| self.operands.get(it))
                            .flatten()
                            .take(1_000)
                            .any(is_operand)
                }
            }
    }

    pub(super) fn may_define(&self, group: &str, kind: &str) -> bool {
        let singular = kind.to_lowercase();
        let plurals = [
            format!("{singular}s"),
            format!("{singular}es"),
            format!("{}ies", singular.trim_end_matches('y')),
            singular,
        ];
        self.has_installer
            || OF_PLATFORMS.iter().any(|end| group.ends_with(end))
            || (self.is_openshift && group == "monitoring.coreos.com")
            || [group, "*"].iter().any(|it| self.definable.contains(it))
            || plurals
                .iter()
                .any(|plural| self.is_external(["CustomResourceDefinition", "", &format!("{plural}.{group}")]))
    }
}
