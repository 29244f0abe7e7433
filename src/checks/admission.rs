//! What every rule about one object sees: the object, its past, and where it goes.

use crate::kube::crds::Crds;
use crate::kube::{Object, Release};
use crate::options::FeatureGates;
use crate::targets::ApplyMethod;
use crate::yaml::Node;

/// One request to the API server. Both objects are as kubectl reads them.
#[derive(Clone, Copy)]
pub(crate) struct Admission<'a> {
    /// `None` for a deletion.
    pub(crate) new: Option<Object<'a>>,
    /// The manifest that was applied before, in the same way. `None` for a creation.
    pub(crate) old: Option<Object<'a>>,
    pub(crate) method: ApplyMethod,
    pub(crate) destination: &'a Destination<'a>,
}

/// The GitOps tool, as the tables of schemas spell it, with the major and minor number of its release, if those are known.
pub(crate) type ControllerRelease = Option<(&'static str, (u32, u32))>;

/// What is known of the cluster that an object goes to. The cluster may have more.
#[derive(Clone, Copy)]
pub(crate) struct Destination<'a> {
    pub(crate) crds: &'a Crds,
    pub(crate) release: Option<&'a Release>,
    pub(crate) feature_gates: &'a FeatureGates,
    /// They decide whether a claim can grow. Objects of other kinds among them are passed over.
    pub(crate) storage_classes: &'a [Node],
    pub(crate) controller: ControllerRelease,
}

impl<'a> Admission<'a> {
    pub(crate) fn of_creation(object: &'a Node, method: ApplyMethod, destination: &'a Destination<'a>) -> Self {
        Admission { new: Some(Object(object)), old: None, method, destination }
    }
}
