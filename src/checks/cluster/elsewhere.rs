//! What a cluster may have although no app renders it. Each rule needs a sign in the cluster itself.

use foldhash::{HashMap, HashSet};

use super::ClosedWorld;
use crate::checks::read::items;
use crate::diagnostic::secrets::has_placeholder;
use crate::kube::links::{makers, references};
use crate::kube::{Object, ObjectKey};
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
    world: &'a ClosedWorld<'a>,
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

fn creates_crds(rule: &Node) -> bool {
    items(rule, "apiGroups").iter().any(|group| matches!(group.text(), "apiextensions.k8s.io" | "*"))
        && creates(rule).any(|resource| matches!(resource, "customresourcedefinitions" | "*"))
}

impl<'a> Elsewhere<'a> {
    pub(super) fn new(world: &'a ClosedWorld<'a>) -> Self {
        let mut all = Elsewhere {
            world,
            creatable: HashSet::default(),
            definable: HashSet::default(),
            has_installer: false,
            is_openshift: false,
            operands: HashMap::default(),
        };
        for applied in &world.objects {
            let object = Object(applied.node);
            let (group, kind) = object.group_and_kind();
            all.has_installer |= INSTALLERS.contains(&group);
            all.is_openshift |= group.ends_with("openshift.io");
            if matches!(kind, "Role" | "ClusterRole") {
                all.learn_rules(&applied.app.id, items(object.0, "rules"));
            } else if all.is_operand(object) {
                all.operands.entry(object.namespace()).or_default().push(object.0);
            }
        }
        all
    }

    fn learn_rules(&mut self, app: &'a AppId, rules: &'a [Node]) {
        let defines_kinds = rules.iter().any(creates_crds);
        for rule in rules {
            for resource in creates(rule) {
                self.creatable.insert((app, resource));
            }
            if defines_kinds {
                self.definable.extend(items(rule, "apiGroups").iter().map(Node::text));
            }
        }
    }

    fn is_operand(&self, object: Object) -> bool {
        object.built_in().is_none()
            && !self.world.cluster.tool.brings(object.group(), object.kind())
            && makers::made_by(object.0).next().is_none()
            && references::of(object.0).is_empty()
    }

    fn is_external(&self, key: &ObjectKey) -> bool {
        self.world.cluster.external.iter().any(|pattern| pattern.matches(&key.kind, &key.namespace, &key.name))
    }

    /// `app` is the one that needs the object.
    pub(super) fn may_make(&self, app: &App, key: &ObjectKey) -> bool {
        let is_of_openshift = key.namespace.starts_with("openshift") || key.name.starts_with("openshift");
        if self.is_external(key) || has_placeholder(&key.name) || (self.is_openshift && is_of_openshift) {
            return true;
        }
        match key.kind.as_str() {
            "Namespace" => false,
            "ClusterRole" => self.has_installer || self.is_openshift,
            "CustomResourceDefinition" => key.name.split_once('.').is_none_or(|(plural, group)| {
                self.world.cluster.tool.brings(group, plural) || self.may_define(group, plural)
            }),
            // People write these. An operator does not make them up.
            kind if references::is_custom(kind) => false,
            // A cluster's own parts live there.
            _ if key.namespace == "kube-system" => true,
            _ => self.may_create(app, &key.kind) || self.operand_may_make(key),
        }
    }

    fn may_create(&self, app: &App, kind: &str) -> bool {
        let plural = format!("{}s", kind.to_lowercase());
        self.creatable.contains(&(&app.id, &plural)) || self.creatable.contains(&(&app.id, "*"))
    }

    /// An operator names what it makes after its custom resource, or as that says.
    fn operand_may_make(&self, key: &ObjectKey) -> bool {
        const MOST_OPERANDS: usize = 1_000;
        let namespaces = [key.namespace.as_str(), ""];
        let operands = namespaces.iter().filter_map(|namespace| self.operands.get(namespace)).flatten();
        operands
            .take(MOST_OPERANDS)
            .any(|operand| key.name.contains(Object(operand).name()) || holds(operand, &key.name))
    }

    pub(super) fn may_define(&self, group: &str, kind: &str) -> bool {
        let singular = kind.to_lowercase();
        let plurals = [
            format!("{singular}s"),
            format!("{singular}es"),
            format!("{}ies", singular.trim_end_matches('y')),
            singular,
        ];
        let is_external =
            |plural| self.is_external(&ObjectKey::named("CustomResourceDefinition", "", &format!("{plural}.{group}")));
        self.has_installer
            || OF_PLATFORMS.iter().any(|end| group.ends_with(end))
            || (self.is_openshift && group == "monitoring.coreos.com")
            || self.definable.contains(group)
            || self.definable.contains("*")
            || plurals.into_iter().any(is_external)
    }
}
