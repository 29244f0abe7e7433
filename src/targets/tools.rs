//! The controller of each tool.

use super::argocd::ArgoCd;
use super::charts::Charts;
use super::cluster::Tool;
use super::controller::Controller;
use super::flux::Flux;
use super::id::AppKind;
use crate::yaml::Node;

pub(super) fn controller_of(tool: Tool) -> &'static dyn Controller {
    match tool {
        Tool::Flux => &Flux,
        Tool::ArgoCd => &ArgoCd,
        Tool::Helm => &Charts,
    }
}

impl Tool {
    pub(crate) fn app_kinds(self) -> &'static [AppKind] {
        controller_of(self).app_kinds()
    }

    /// Whether its apps are all that one cluster gets.
    pub(crate) fn has_cluster(self) -> bool {
        controller_of(self).has_cluster()
    }

    /// The kind of app that an object defines, if any.
    pub(crate) fn app_kind(self, object: &Node) -> Option<AppKind> {
        controller_of(self).app_kind(object)
    }

    /// Whether a cluster has the CRD of a kind just because it runs this tool.
    pub(crate) fn brings(self, group: &str, kind: &str) -> bool {
        controller_of(self).brings(group, kind)
    }
}
