//! Judging a custom resource by a schema that is not in its own root.

use super::{lifecycle, validate};
use crate::diagnostic::{Diagnostic, Level};
use crate::kube::Release;
use crate::kube::crds::{Crd, CustomKind, is_crd};
use crate::yaml::Node;

/// A repository may hold several releases of one CRD, and which of them the object's cluster has is not known. So the
/// one that has the least against the object counts. `None` if none is whole enough to say anything.
pub(crate) fn by_crds(object: &Node, crds: &[Node], release: Option<&Release>) -> Option<Vec<Diagnostic>> {
    let faults = |findings: &[Diagnostic]| findings.iter().filter(|finding| finding.level > Level::Note).count();
    let mut best: Option<(Vec<Diagnostic>, &Node)> = None;
    for node in crds {
        let crd = Crd(node);
        let Some(kind) = crd.kind_of(object).filter(|_| lifecycle::unserved(object, crd).is_none()) else { continue };
        let findings = validate::custom(object, &kind, crd.is_namespaced(), release);
        if faults(&findings) == 0 {
            return Some(findings);
        }
        if best.as_ref().is_none_or(|(best, _)| faults(&findings) < faults(best)) {
            best = Some((findings, node));
        }
    }
    let (findings, crd) = best.or_else(|| {
        let mut whole = crds.iter().filter(|crd| Crd(crd).served_versions().next().is_some());
        let unserved: Vec<_> = whole
            .by_ref()
            .map(|crd| Some((vec![lifecycle::unserved(object, Crd(crd))?], crd)))
            .collect::<Option<_>>()?;
        unserved.into_iter().next()
    })?;
    let place = crd.at(&["metadata", "name"]).map_or(crd.span, |name| name.span);
    Some(findings.into_iter().map(|finding| finding.related(place, "by this CRD")).collect())
}

/// `schema` is a JSON Schema, or a CRD.
pub(crate) fn by_schema(object: &Node, schema: &Node, release: Option<&Release>) -> Option<Vec<Diagnostic>> {
    if is_crd(schema) {
        return by_crds(object, std::slice::from_ref(schema), release);
    }
    Some(validate::custom(object, &CustomKind::of_json_schema(schema), true, release))
}
