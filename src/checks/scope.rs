//! Namespaces on kinds that have none.

use foldhash::HashSet;

use crate::diagnostic::{Diagnostic, Policy, code};
use crate::kustomize::resource::Resource;

pub(crate) fn run(resources: &[Resource], policy: &Policy, findings: &mut Vec<Diagnostic>) {
    if policy.wants(code::CLUSTER_SCOPED_NAMESPACE) {
        findings.extend(namespaces_on_cluster_scoped_kinds(resources));
    }
}

fn namespaces_on_cluster_scoped_kinds(resources: &[Resource]) -> impl Iterator<Item = Diagnostic> {
    let definitions =
        resources.iter().filter(|resource| resource.id().kind == "CustomResourceDefinition").map(|crd| &crd.node);
    let custom: HashSet<(&str, &str)> = definitions
        .filter(|crd| crd.text_at(&["spec", "scope"]) == "Cluster")
        .map(|crd| (crd.text_at(&["spec", "group"]), crd.text_at(&["spec", "names", "kind"])))
        .collect();
    resources.iter().filter_map(move |resource| {
        let (id, gvk) = (resource.id(), resource.gvk());
        let namespace = resource.node.at(&["metadata", "namespace"]).filter(|_| !id.namespace.is_empty())?;
        (id.cluster_scoped || custom.contains(&(gvk.group, gvk.kind))).then(|| {
            let finding = Diagnostic::finding(code::CLUSTER_SCOPED_NAMESPACE, format_args!("{} is cluster-scoped, and gets a namespace here", id.kind));
            finding.at(namespace.span).related(resource.span(), "the resource").hint(match id.cluster_scoped {
                true => "remove the namespace",
                false => "kustomize does not know this kind's scope: include the resource outside the kustomization that sets `namespace`",
            })
        })
    })
}
