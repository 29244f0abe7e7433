//! What only a feature gate, a newer Kubernetes or a live object allows. It is a warning, unless the settings rule it out.

use super::Validator;
use crate::checks::faults::Faults;
use crate::diagnostic::{Diagnostic, Level, code, suggest};
use crate::kube::apis;
use crate::kube::gates::{ASKED_MINOR, FeatureGate, GateState};
use crate::kube::types::{self, Struct};
use crate::yaml::Node;

/// A key that is unknown in one of these is an entry that has slipped out of the map beside it.
const HOLDERS_OF_MAPS: [&str; 6] = [
    "meta/v1.ObjectMeta",
    "meta/v1.LabelSelector",
    "core/v1.ConfigMap",
    "core/v1.Secret",
    "core/v1.ResourceRequirements",
    "core/v1.VolumeResourceRequirements",
];
/// The fields of the release after the tables whose names other structs have already.
const COMING_FIELDS: [(&str, &str); 9] = [
    ("batch/v1.JobSpec", "scheduling"),
    ("core/v1.ClusterTrustBundleProjection", "user"),
    ("core/v1.DownwardAPIVolumeFile", "user"),
    ("core/v1.EmptyDirVolumeSource", "mode"),
    ("core/v1.GRPCAction", "mode"),
    ("core/v1.HTTPGetAction", "protocol"),
    ("core/v1.KeyToPath", "user"),
    ("core/v1.PodCertificateProjection", "user"),
    ("core/v1.ServiceAccountTokenProjection", "user"),
];

impl Validator<'_> {
    pub(super) fn state_of(&self, gate: &FeatureGate) -> GateState {
        gate.state(self.release, ASKED_MINOR, self.gates)
    }

    /// Runs a rule that holds only where `gate` is off.
    pub(super) fn without_gate(&mut self, gate: &'static FeatureGate, rule: impl FnOnce(&mut Self)) {
        let outer = std::mem::take(&mut self.faults);
        rule(self);
        let own = std::mem::replace(&mut self.faults, outer);
        if own.len() == 0 {
            return;
        }
        match self.gated.iter_mut().find(|(known, _)| known.name == gate.name) {
            Some((_, faults)) => faults.append(own),
            None => self.gated.push((gate, own)),
        }
    }

    /// All that was found. A field that is wrong with its gate too is reported only for that.
    pub(super) fn findings(mut self) -> Vec<Diagnostic> {
        let mut findings = std::mem::take(&mut self.faults).findings(self.object);
        if may_be_partial(self.object) {
            for finding in findings.iter_mut().filter(|finding| finding.code == Some(code::MISSING_FIELD)) {
                *finding = finding.clone().at_most(Level::Warning).note("the cluster may have the rest of this object");
            }
        }
        let gated: Vec<(&FeatureGate, Faults)> = std::mem::take(&mut self.gated);
        if gated.is_empty() {
            return findings;
        }
        let faulty: foldhash::HashSet<_> = findings.iter().map(|finding| finding.subject.clone()).collect();
        for (gate, faults) in gated {
            for finding in faults.findings(self.object) {
                if !faulty.contains(&finding.subject) {
                    findings.push(self.naming_gate(finding, gate));
                }
            }
        }
        findings
    }

    fn naming_gate(&self, mut finding: Diagnostic, gate: &FeatureGate) -> Diagnostic {
        let FeatureGate { name, first, .. } = gate;
        match self.state_of(gate) {
            GateState::Absent => finding.note(format_args!(
                "the feature gate `{name}` allows it, but is new in Kubernetes 1.{first}: see `--kube-version`"
            )),
            GateState::Off => {
                finding.note(format_args!("the feature gate `{name}` allows it, but `feature-gates` turns that off"))
            }
            GateState::On | GateState::Unknown => {
                finding.level = Level::Warning;
                finding.message += &format!(", unless the feature gate `{name}` is on");
                finding.hint(format_args!("say whether it is in krender.toml: `feature-gates = {{ {name} = true }}`"))
            }
        }
    }

    fn is_newer_than_tables(&self) -> bool {
        self.release.is_some_and(|release| release.minor > release.table_minor())
    }

    /// Whether a Kubernetes that the settings admit may have a field that the tables lack.
    pub(super) fn may_have_field(&self, structure: &Struct, name: &str) -> bool {
        if self.release.is_some() && !self.is_newer_than_tables() {
            return false;
        }
        if COMING_FIELDS.contains(&(structure.name, name)) {
            return true;
        }
        let is_spelt_as_field =
            name.starts_with(|c: char| c.is_ascii_lowercase()) && name.chars().all(char::is_alphanumeric);
        is_spelt_as_field
            && !HOLDERS_OF_MAPS.contains(&structure.name)
            && suggest::closest(name, structure.fields.iter().map(|field| field.name)).is_none()
            // A field of another struct is far more often misplaced than new.
            && !types::any_has_field(name)
    }

    /// Lowers the finding about a value that is none of `choices`, if the release may have more of them.
    pub(super) fn about_choice(&self, finding: Diagnostic, value: &Node, choices: &[&str]) -> Diagnostic {
        let is_near_miss = suggest::closest(value.text(), choices.iter().copied()).is_some();
        // A single choice is what this place demands, and no list of what there is.
        if self.is_newer_than_tables() && choices.len() > 1 && !is_near_miss {
            possibly_newer(finding)
        } else {
            finding
        }
    }
}

/// Lowers a finding about something that the tables lack, and that a newer Kubernetes may have.
pub(in crate::checks) fn possibly_newer(mut finding: Diagnostic) -> Diagnostic {
    finding.level = Level::Warning;
    let newest = *apis::known_releases().end();
    finding
        .note(format_args!("a Kubernetes newer than 1.{newest} may have it; a `kube-version` up to that rules it out"))
}

/// Whether a manifest may be laid over an object that something else has made, as the controllers' manuals show it.
fn may_be_partial(object: &Node) -> bool {
    let annotation = |key| object.text_at(&["metadata", "annotations", key]);
    annotation("argocd.argoproj.io/sync-options").contains("Validate=false")
        || annotation("kustomize.toolkit.fluxcd.io/ssa").eq_ignore_ascii_case("Merge")
        // These namespaces belong to the platform's operators.
        || object.text_at(&["metadata", "namespace"]).starts_with("openshift-")
}
