//! The feature gates that make the API server accept more, and whether a cluster has them on.

use super::types::Struct;
use super::{Release, fields};
use crate::diagnostic::{Diagnostic, Result};
use crate::options::FeatureGates;
use crate::yaml::Node;

/// Releases are minor versions of Kubernetes 1.
#[derive(Debug)]
pub(crate) struct FeatureGate {
    pub(crate) name: &'static str,
    pub(crate) first: u32,
    on_by_default: Option<u32>,
    /// From here on it cannot be turned off.
    locked: Option<u32>,
}

const fn gate(name: &'static str, first: u32, on_by_default: Option<u32>, locked: Option<u32>) -> FeatureGate {
    FeatureGate { name, first, on_by_default, locked }
}

static GATES: [FeatureGate; 10] = [
    gate("ContainerRestartRules", 34, Some(35), None),
    gate("HPAScaleToZero", 16, Some(37), None),
    gate("PodLifecycleSleepActionAllowZero", 32, Some(33), Some(34)),
    gate("PreferSameTrafficDistribution", 33, Some(34), Some(35)),
    gate("RelaxedDNSSearchValidation", 32, Some(33), Some(34)),
    gate("RelaxedEnvironmentVariableValidation", 30, Some(32), Some(34)),
    gate("RelaxedServiceNameValidation", 34, Some(36), Some(37)),
    gate("StatefulSetRecreateStrategy", 37, None, None),
    gate("TaintTolerationComparisonOperators", 35, None, None),
    gate("UserNamespacesHostNetworkSupport", 35, None, None),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum GateState {
    On,
    /// The settings turn it off.
    Off,
    /// The release is older than the gate.
    Absent,
    /// Only the cluster knows.
    Unknown,
}

/// The newest release whose server the rules were held against.
pub(crate) const ASKED_MINOR: u32 = 34;

/// The structs and fields that such a server drops, since their gates are off by default.
const GATED_FIELDS: [(&str, &str); 12] = [
    ("Container", "restartPolicyRules"),
    ("DeviceConstraint", "distinctAttribute"),
    ("DeviceSubRequest", "capacity"),
    ("DeviceSubRequest", "tolerations"),
    ("EnvVarSource", "fileKeyRef"),
    ("ExactDeviceRequest", "capacity"),
    ("ExactDeviceRequest", "tolerations"),
    ("Lifecycle", "stopSignal"),
    ("PodSpec", "hostnameOverride"),
    ("Volume", "image"),
    ("VolumeProjection", "clusterTrustBundle"),
    ("VolumeProjection", "podCertificate"),
];

/// Whether the server may drop this value of a field, as it does while a feature gate is off.
pub(crate) fn guards(structure: &Struct, field: &str, value: &Node) -> bool {
    let (_, name) = structure.family();
    let crosses_namespaces = field == "dataSourceRef" && value.get("namespace").is_some();
    crosses_namespaces
        || GATED_FIELDS.contains(&(name, field))
        || fields::releases_with(structure, field).is_some_and(|releases| *releases.start() > ASKED_MINOR)
}

pub(crate) fn named(name: &str) -> Option<&'static FeatureGate> {
    GATES.iter().find(|gate| gate.name == name)
}

/// A cluster has many gates that change no rule, so only a slip for one that does is refused.
pub(crate) fn check_name(name: &str) -> Result<()> {
    let is_near = |gate: &&FeatureGate| strsim::osa_distance(&gate.name.to_lowercase(), &name.to_lowercase()) <= 2;
    match GATES.iter().find(is_near) {
        Some(gate) if gate.name != name => {
            Err(Diagnostic::error(format_args!("there is no feature gate `{name}`")).suggest(name, [gate.name]))
        }
        _ => Ok(()),
    }
}

impl FeatureGate {
    /// Without a release, the defaults are those of `assumed_minor`.
    pub(crate) fn state(&self, release: Option<&Release>, assumed_minor: u32, settings: &FeatureGates) -> GateState {
        let minor = release.map(|release| release.minor);
        if minor.is_some_and(|minor| minor < self.first) {
            return GateState::Absent;
        }
        if minor.zip(self.locked).is_some_and(|(minor, locked)| minor >= locked) {
            return GateState::On;
        }
        match settings.get(self.name) {
            Some(true) => GateState::On,
            Some(false) => GateState::Off,
            None if self.on_by_default.is_some_and(|since| minor.unwrap_or(assumed_minor) >= since) => GateState::On,
            None => GateState::Unknown,
        }
    }
}
