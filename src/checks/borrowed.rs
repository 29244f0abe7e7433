//! Judging a custom resource by a schema that is not in its own root.

use super::admission::{Admission, ControllerRelease, Destination};
use super::{lifecycle, operators, validate};
use crate::diagnostic::{Diagnostic, Level};
use crate::kube::crds::{Crd, Crds, CustomKind, is_crd};
use crate::kube::{Object, Release};
use crate::options::FeatureGates;
use crate::targets::ApplyMethod;
use crate::yaml::Node;

/// What one CRD has against an object.
struct Objections<'a> {
    crd: &'a Node,
    findings: Vec<Diagnostic>,
}

impl Objections<'_> {
    fn faults(&self) -> usize {
        self.findings.iter().filter(|finding| finding.level > Level::Note).count()
    }

    fn naming_crd(self) -> Vec<Diagnostic> {
        let place = Object(self.crd).name_span();
        self.findings.into_iter().map(|finding| finding.related(place, "by this CRD")).collect()
    }
}

/// A repository may hold several releases of one CRD, and which of them the object's cluster has is not known. So the
/// one that has the least against the object counts. `None` if none is whole enough to say anything.
pub(crate) fn by_crds(object: &Node, crds: &[Node], release: Option<&Release>) -> Option<Vec<Diagnostic>> {
    let mut mildest: Option<Objections> = None;
    for node in crds {
        let crd = Crd(node);
        let Some(kind) = crd.kind_of(object) else { continue };
        if lifecycle::unserved(object, crd).is_some() {
            continue;
        }
        let objections = Objections { crd: node, findings: validated(object, &kind, crd.is_namespaced(), release) };
        if objections.faults() == 0 {
            return Some(objections.findings);
        }
        if mildest.as_ref().is_none_or(|mildest| objections.faults() < mildest.faults()) {
            mildest = Some(objections);
        }
    }
    mildest.or_else(|| served_by_none(object, crds)).map(Objections::naming_crd)
}

/// The objection of the first CRD, if none of them serves the object's version.
fn served_by_none<'a>(object: &Node, crds: &'a [Node]) -> Option<Objections<'a>> {
    let mut first = None;
    for crd in crds {
        if Crd(crd).served_versions().next().is_some() {
            let finding = lifecycle::unserved(object, Crd(crd))?;
            first.get_or_insert(Objections { crd, findings: vec![finding] });
        }
    }
    first
}

/// `schema` is a JSON Schema, or a CRD.
pub(crate) fn by_schema(object: &Node, schema: &Node, release: Option<&Release>) -> Option<Vec<Diagnostic>> {
    if is_crd(schema) {
        return by_crds(object, std::slice::from_ref(schema), release);
    }
    Some(validated(object, &CustomKind::of_json_schema(schema), true, release))
}

/// By the built-in schemas. `None` if they lack the kind.
pub(crate) fn by_tables(
    object: &Node,
    release: Option<&Release>,
    controller: ControllerRelease,
) -> Option<Vec<Diagnostic>> {
    on_creation(object, release, controller, operators::check)
}

fn validated(object: &Node, kind: &CustomKind, namespaced: bool, release: Option<&Release>) -> Vec<Diagnostic> {
    on_creation(object, release, None, |admission| validate::custom(admission, kind, namespaced))
}

/// No feature gate changes what a schema allows.
fn on_creation<T>(
    object: &Node,
    release: Option<&Release>,
    controller: ControllerRelease,
    rule: impl Fn(&Admission) -> T,
) -> T {
    let (crds, feature_gates) = (&Crds::default(), &FeatureGates::new());
    let destination = Destination { crds, release, feature_gates, storage_classes: &[], controller };
    rule(&Admission::of_creation(object, ApplyMethod::Kubectl, &destination))
}
