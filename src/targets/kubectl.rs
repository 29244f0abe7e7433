//! `kubectl apply`, for a root and for what a person applies to start a cluster.
//!
//! It goes on after an object that fails. Neither its flags are known, nor whether a controller runs in its place.

use super::app::ApplyMethod;
use super::applier::{Applier, Doubt, Reason, Removal};
use crate::kube::Object;

pub(crate) struct Kubectl;

impl Applier for Kubectl {
    fn method(&self, _: Object) -> ApplyMethod {
        ApplyMethod::Kubectl
    }

    fn prune(&self, _: Object) -> Removal {
        Removal::Deleted(Reason::new("whatever prunes this root deletes it").in_doubt(Doubt::LiveState))
    }

    fn finalize(&self, _: Object) -> Removal {
        let reason = Reason::new("its root is removed, and whatever applied that may delete it");
        Removal::Deleted(reason.in_doubt(Doubt::LiveState))
    }
}
