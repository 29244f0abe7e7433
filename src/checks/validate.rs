//! Finding, offline, what the API server would refuse to create. When in doubt it says nothing.

mod admission;
mod built_in;
mod constraints;
mod crd;
mod crd_schema;
mod custom;
mod data;
mod defaults;
mod lists;
mod metadata;
mod network;
mod outdated;
mod past;
mod pod;
mod resources;
mod rules;
mod scalars;
mod uncertain;
mod workloads;

pub(crate) use defaults::as_stored;
pub(super) use uncertain::possibly_newer;

use super::admission::Admission;
use super::faults::Faults;
use crate::apply;
use crate::diagnostic::{Diagnostic, code};
use crate::kube::Object;
use crate::kube::Release;
use crate::kube::crds::CustomKind;
use crate::kube::gates::{ASKED_MINOR, FeatureGate};
use crate::kube::names::NameRule;
use crate::kube::types::{self, BuiltInKind};
use crate::options::FeatureGates;
use crate::yaml::{Entry, Node, Tag};

static NO_GATES: FeatureGates = FeatureGates::new();

pub(crate) fn built_in(admission: &Admission, kind: &BuiltInKind) -> Vec<Diagnostic> {
    let Some(new) = admission.new else { return Vec::new() };
    let object = &workloads::without_shadowed_volumes(without_sops(new.0));
    let mut validator = Validator::new(object, admission.destination.release);
    validator.gates = admission.destination.feature_gates;
    validator.identity(kind.name_rule, kind.namespaced);
    validator.structure(object, kind.root(), true);
    validator.findings()
}

pub(crate) fn custom(admission: &Admission, kind: &CustomKind, namespaced: bool) -> Vec<Diagnostic> {
    let Some(new) = admission.new else { return Vec::new() };
    let object = &as_stored(&without_sops(new.0), kind);
    let mut validator = Validator::new(object, admission.destination.release);
    validator.identity(NameRule::Subdomain(253), namespaced);
    if let Some(metadata) = object.get("metadata") {
        validator.structure(metadata, types::object_meta(), true);
    }
    validator.faults.append(custom::check(object, stored_past(admission, kind).as_ref(), kind).faults);
    validator.findings()
}

/// The `oldSelf` rules of a custom resource's schema that an update breaks.
pub(super) fn transitions(admission: &Admission, kind: &CustomKind) -> Vec<Diagnostic> {
    let (Some(new), Some(old)) = (admission.new, stored_past(admission, kind)) else { return Vec::new() };
    let object = &as_stored(&without_sops(new.0), kind);
    let mut findings = custom::check(object, Some(&old), kind).transitions.findings(object);
    if !findings.is_empty() {
        // A rule with `optionalOldSelf` also runs for a creation, which has reported it then.
        let of_creation = custom::check(object, None, kind).faults.findings(object);
        let reported: foldhash::HashSet<&str> = of_creation.iter().map(|fault| fault.message.as_str()).collect();
        findings.retain(|finding| !reported.contains(finding.message.as_str()));
    }
    findings
}

/// `None` also if the old object has another version, since a webhook may convert it.
fn stored_past(admission: &Admission, kind: &CustomKind) -> Option<Node> {
    let old = admission.old?;
    if old.api_version() != admission.new?.api_version() {
        return None;
    }
    Some(as_stored(&without_sops(old.0), kind))
}

/// SOPS takes its own section away when it decrypts an object.
fn without_sops(object: &Node) -> Node {
    let mut plain = object.clone();
    if apply::is_encrypted(object) {
        plain.as_map_mut().map(|map| map.remove("sops"));
    }
    plain
}

/// What the server has against the type and the metadata of an object within a custom resource.
fn embedded(object: &Node) -> Faults {
    let mut validator = Validator::new(object, None);
    validator.embedded_identity();
    validator.faults
}

struct Validator<'a> {
    object: &'a Node,
    release: Option<&'a Release>,
    minor: u32,
    gates: &'a FeatureGates,
    faults: Faults,
    /// The faults that hold only where a gate is off.
    gated: Vec<(&'static FeatureGate, Faults)>,
    /// How many fields so far may be those of a newer Kubernetes.
    newer_fields: usize,
    /// How many maps and lists so far were a placeholder or of another type.
    unreadable: usize,
    /// Within `items` and its kin in a CRD's schema, the server passes over fields that it does not know.
    ignores_unknown: bool,
}

impl<'a> Validator<'a> {
    fn new(object: &'a Node, release: Option<&'a Release>) -> Self {
        let minor = release.map_or(ASKED_MINOR, |release| release.minor);
        Validator {
            object,
            release,
            minor,
            gates: &NO_GATES,
            faults: Faults::default(),
            gated: Vec::new(),
            newer_fields: 0,
            unreadable: 0,
            ignores_unknown: false,
        }
    }

    fn kind(&self) -> &'a str {
        Object(self.object).kind()
    }
}

fn unknown_field<'k>(entry: &Entry, known: impl IntoIterator<Item = &'k str>) -> Diagnostic {
    Diagnostic::finding(code::UNKNOWN_FIELD, "is not a known field").suggest(&entry.key.text, known)
}

fn wrong_type(node: &Node, wanted: &str) -> Diagnostic {
    let finding = Diagnostic::finding(code::WRONG_TYPE, format_args!("has to be {wanted}, not {}", node.describe()));
    match (node.as_scalar(), node.tag, wanted) {
        (Some(_), _, "a string") => finding.hint("put it in quotes"),
        (_, Tag::Str, _) if Node::plain(node.text(), node.span).tag != Tag::Str => finding.hint("remove the quotes"),
        _ => finding,
    }
}

/// Says which values a field takes, and which was probably meant.
fn not_among<'k>(node: &Node, choices: impl Iterator<Item = &'k str> + Clone) -> Diagnostic {
    let choices = choices.filter(|choice| !choice.is_empty());
    let listed = crate::diagnostic::suggest::list(choices.clone(), 12);
    let wanted = if choices.clone().count() == 1 { listed } else { format!("one of {listed}") };
    super::faults::invalid(format_args!("has to be {wanted}")).suggest(node.text(), choices)
}
