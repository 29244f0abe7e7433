//! Namespaces on kinds that have none, and none on objects that were meant to get one.

use foldhash::HashSet;
use indexmap::IndexMap;

use super::Objects;
use crate::diagnostic::source::Span;
use crate::diagnostic::{Diagnostic, code};
use crate::kube::crds::{Crd, defined_kind};
use crate::kube::printed::{subject, title};
use crate::kube::types;
use crate::kustomize::resource::Resource;
use crate::yaml::Node;

pub(crate) fn run(objects: &Objects, findings: &mut Vec<Diagnostic>) {
    if objects.policy.wants(code::CLUSTER_SCOPED_NAMESPACE) {
        findings.extend(namespaces_on_cluster_scoped_kinds(objects.resources));
    }
    // An app gives its own namespace to the objects that have none.
    if objects.apply.is_none_or(|apply| apply.namespace.is_empty()) {
        findings.extend(charts_without_namespace(objects));
    }
}

/// One finding for each chart. helm gives its namespace only to the templates that ask for it.
fn charts_without_namespace(&Objects { resources, crds, .. }: &Objects) -> Vec<Diagnostic> {
    let mut by_chart: IndexMap<_, Vec<&Node>> = IndexMap::new();
    for resource in resources.iter().filter(|resource| resource.id().namespace.is_empty()) {
        let Some(namespace) = &resource.books.chart_namespace else { continue };
        let id = resource.id();
        let node = &resource.node;
        let built_in = types::kind(&id.api_version, &id.kind).map(|kind| kind.namespaced);
        if built_in.or(crds.of(node).map(Crd::is_namespaced)) == Some(true) {
            by_chart.entry((namespace.span, namespace.value.as_str())).or_default().push(node);
        }
    }
    let mut findings = Vec::new();
    for ((entry, namespace), objects) in by_chart {
        findings.push(left_without_namespace(entry, namespace, &objects));
    }
    findings
}

/// `objects` holds one at least.
fn left_without_namespace(entry: Span, namespace: &str, objects: &[&Node]) -> Diagnostic {
    let which = match objects.len() {
        1 => format!("{} of this chart is", title(objects[0])),
        many => format!("{} and {} more of this chart's objects are", title(objects[0]), many - 1),
    };
    Diagnostic::finding(code::CHART_WITHOUT_NAMESPACE, format_args!("{which} left without the namespace `{namespace}`"))
        .at(entry)
        .about(subject(objects[0], "metadata.namespace"))
        .related(objects[0].span, "its template sets none")
        .note("kustomize's `namespace` passes over what a chart renders, so whoever applies it chooses")
        .hint("set `metadata.namespace` with a patch")
}

fn namespaces_on_cluster_scoped_kinds(resources: &[Resource]) -> Vec<Diagnostic> {
    let mut custom_kinds = HashSet::default();
    for resource in resources {
        if resource.id().kind == "CustomResourceDefinition" && !Crd(&resource.node).is_namespaced() {
            custom_kinds.insert(defined_kind(&resource.node));
        }
    }
    let mut findings = Vec::new();
    for resource in resources.iter().filter(|resource| !resource.id().namespace.is_empty()) {
        let Some(namespace) = resource.node.at(&["metadata", "namespace"]) else { continue };
        let gvk = resource.gvk();
        let hint = if resource.id().cluster_scoped {
            "remove the namespace"
        } else if custom_kinds.contains(&(gvk.group, gvk.kind)) {
            "kustomize does not know this kind's scope: include the resource outside the kustomization that sets `namespace`"
        } else {
            continue;
        };
        let message = format!("{} is cluster-scoped, and gets a namespace here", gvk.kind);
        let finding = Diagnostic::finding(code::CLUSTER_SCOPED_NAMESPACE, message).at(namespace.span);
        findings.push(finding.related(resource.span(), "the resource").hint(hint));
    }
    findings
}
