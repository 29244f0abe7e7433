//! Rules over all that one cluster gets. That is a closed world: what no app renders is not there.

mod elsewhere;

use foldhash::{HashMap, HashSet};

use super::links;
use crate::diagnostic::{Diagnostic, code};
use crate::kube::crds::{Crds, kind_of_object};
use crate::kube::links::namespace_of;
use crate::kube::printed::{string, subject, title};
use crate::kube::{apis, types};
use crate::targets::{App, Cluster, Gaps, Wanted};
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
pub(crate) struct Destination<'a> {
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
    let built_in = types::kind(object.text_at(&["apiVersion"]), object.text_at(&["kind"]));
    built_in.map(|kind| kind.namespaced).or_else(|| crds.of(object).map(|crd| crd.is_namespaced()))
}

/// Gives an object the namespace that the cluster would file it under.
pub(crate) fn settle_namespace(object: &mut Node, default: &str, crds: &Crds) {
    let (is_namespaced, span) = (is_namespaced(object, crds), object.at(&["metadata", "name"]).unwrap_or(object).span);
    match (is_namespaced, namespace_of(object).is_empty(), object.get("metadata").is_some()) {
        (Some(false), false, _) => drop(object.ensure_map("metadata").map(|metadata| metadata.remove("namespace"))),
        (Some(true) | None, true, true) if !default.is_empty() => {
            object
                .ensure_map("metadata")
                .into_iter()
                .for_each(|it| it.insert(Key::new("namespace", span), string(default, span)));
        }
        _ => {}
    }
}

/// What tells objects apart in a cluster.
pub(crate) fn identity(object: &Node) -> [&str; 4] {
    let (group, kind) = kind_of_object(object);
    [group, kind, namespace_of(object), object.text_at(&["metadata", "name"])]
}

impl<'a> Destination<'a> {
    pub(crate) fn linked(&self) -> Vec<links::Object<'_>> {
        let applied = self.objects.iter().map(|it| links::Object { node: it.node, written_name: it.written_name });
        applied
            .chain(
                self.given.iter().map(|node| links::Object { node, written_name: node.text_at(&["metadata", "name"]) }),
            )
            .collect()
    }

    pub(crate) fn findings(&self) -> Vec<(&'a App, Diagnostic)> {
        let elsewhere = Elsewhere::new(self);
        let weigh = |index: usize, wanted @ [kind, namespace, _]: [&str; 3], finding| {
            if elsewhere.may_make(self.objects.get(index)?.app, wanted) {
                return None;
            }
            let wanted = if kind == "ClusterRole" { Wanted::ClusterScoped } else { Wanted::Object(namespace) };
            Some(self.gaps.weigh(finding, self.name, wanted))
        };
        let unlinked = self.objects.iter().zip(links::check(&self.linked(), &weigh));
        let mut findings =
            Vec::from_iter(unlinked.flat_map(|(object, found)| found.into_iter().map(|it| (object.app, it))));
        for (app, finding) in self.missing_namespaces(&elsewhere) {
            findings.push((app, self.gaps.weigh(finding, self.name, Wanted::Namespace)));
        }
        for (app, finding) in self.missing_crds(&elsewhere) {
            findings.push((app, self.gaps.weigh(finding, self.name, Wanted::ClusterScoped)));
        }
        findings.extend(self.owned_twice());
        findings
    }

    /// One for each app and namespace.
    fn missing_namespaces(&self, elsewhere: &Elsewhere) -> Vec<(&'a App, Diagnostic)> {
        let all = self.objects.iter().map(|it| it.node).chain(self.given);
        let rendered = all.filter(|it| matches!(it.text_at(&["kind"]), "Namespace" | "Project"));
        let created =
            self.apps.iter().filter(|app| app.apply.creates_namespace).map(|app| app.apply.namespace.as_str());
        // Whoever applied the entry needed its namespaces.
        let of_entry = self.apps.iter().filter(|app| app.parent.is_entry()).map(|app| app.id.namespace.as_str());
        let known: HashSet<&str> = (rendered.map(|it| it.text_at(&["metadata", "name"])))
            .chain(created.chain(of_entry).chain(ALWAYS_THERE).chain(self.given.iter().map(namespace_of)))
            .filter(|name| !name.is_empty())
            .collect();
        let (mut findings, mut seen) = (Vec::new(), HashSet::default());
        for Applied { app, node, .. } in self.objects.iter().filter(|it| !it.app.id.is_entry()) {
            let namespace = namespace_of(node);
            let is_there = known.contains(namespace)
                || (!namespace.is_empty() && elsewhere.may_make(app, ["Namespace", "", namespace]));
            // A kind that is not known may have no namespace at all.
            let is_written = || !namespace.is_empty() && namespace != app.apply.namespace;
            if is_there
                || !is_namespaced(node, self.crds).unwrap_or_else(is_written)
                || !seen.insert((&app.id, namespace))
            {
                continue;
            }
            let finding = |message| {
                Diagnostic::finding(code::MISSING_NAMESPACE, message).about(subject(node, "metadata.namespace"))
            };
            findings.push((
                *app,
                match node.at(&["metadata", "namespace"]).filter(|_| !namespace.is_empty()) {
                    None => {
                        finding(format!("{} has no namespace, and its app gives it none", title(node))).at(node.span)
                    }
                    Some(written) => finding(format!("no app creates the namespace `{namespace}`"))
                        .at(if is_written() { written.span } else { app.namespace_span().or(written.span) })
                        .note(format_args!("{} goes there", title(node)))
                        .suggest(namespace, known.iter().copied())
                        .hint("add a Namespace, or list it under the cluster's `external`"),
                },
            ));
        }
        findings
    }

    /// One for each app and kind.
    fn missing_crds(&self, elsewhere: &Elsewhere) -> Vec<(&'a App, Diagnostic)> {
        let built_in: HashSet<&str> = apis::all().iter().map(|api| apis::group_of(api.api_version)).collect();
        let (mut findings, mut seen) = (Vec::new(), HashSet::default());
        for Applied { app, node, .. } in &self.objects {
            let (group, kind) = kind_of_object(node);
            if built_in.contains(group) || self.crds.of(node).is_some() || !seen.insert((&app.id, group, kind)) {
                continue;
            }
            if !self.cluster.tool.brings(group, kind) && !elsewhere.may_define(group, kind) {
                let siblings =
                    self.objects.iter().map(|it| crate::kube::crds::defined_kind(it.node)).filter(|it| it.0 == group);
                let finding =
                    Diagnostic::finding(code::MISSING_CRD, format_args!("no app defines the kind {kind} of `{group}`"))
                        .at(node.get("kind").unwrap_or(node).span)
                        .about(subject(node, "kind"))
                        .suggest(kind, siblings.map(|(_, kind)| kind))
                        .hint(format_args!(
                            "add its CRD, or list `CustomResourceDefinition/*.{group}` under the cluster's `external`"
                        ));
                findings.push((*app, finding));
            }
        }
        findings
    }

    fn owned_twice(&self) -> Vec<(&'a App, Diagnostic)> {
        let (mut owners, mut findings) = (HashMap::default(), Vec::new());
        for object in
            self.objects.iter().filter(|it| !it.is_shared && !it.app.id.is_entry() && !identity(it.node)[3].is_empty())
        {
            let first: &Applied = owners.entry(identity(object.node)).or_insert(object);
            if first.app.id != object.app.id {
                let name = |it: &Applied| it.node.at(&["metadata", "name"]).unwrap_or(it.node).span;
                let message =
                    format!("{} is applied by both `{}` and `{}`", title(object.node), first.app.id, object.app.id);
                let finding =
                    Diagnostic::finding(code::OWNED_TWICE, message).at(name(object)).about(subject(object.node, ""));
                findings.push((
                    object.app,
                    finding.related(name(first), "and here").hint("each undoes the other, so keep it in one"),
                ));
            }
        }
        findings
    }
}
