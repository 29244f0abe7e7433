//! What a rulebook is read from.

use crate::kube::Object;
use crate::kube::crds::Crds;
use crate::yaml::Node;

type ObjectTest<'f> = &'f dyn Fn(Object) -> bool;

/// All that a destination has, or that a root renders.
pub(crate) struct Holdings<'a> {
    /// Gives the objects that pass a test, as their destination gets them.
    pub(crate) select: &'a dyn Fn(ObjectTest) -> Vec<Node>,
    /// Those of `--policies`.
    pub(crate) given: &'a [Node],
    /// The Namespaces that apps make without rendering them.
    pub(crate) created_namespaces: Vec<Node>,
    pub(crate) crds: &'a Crds,
    /// The minor version of its Kubernetes, if that is known.
    pub(crate) minor: Option<u32>,
    pub(crate) sight: Sight,
}

/// How much of the destination has been rendered.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Sight {
    #[default]
    Whole,
    /// A published chart could not be rendered. It may bring a webhook.
    LacksCharts,
    /// Another app could not be rendered. It may bring anything.
    LacksApps,
    /// Of a root's cluster nothing is known.
    Root,
}

impl Holdings<'_> {
    pub(super) fn objects(&self, is_wanted: ObjectTest) -> Vec<Node> {
        let mut objects = (self.select)(is_wanted);
        objects.extend(self.given.iter().filter(|node| is_wanted(Object(node))).cloned());
        objects
    }

    pub(super) fn of_kind(&self, group: &str, kind: &str) -> Vec<Node> {
        self.objects(&|object| object.kind() == kind && object.group() == group)
    }

    pub(super) fn is_given(&self, object: &Node) -> bool {
        self.given.iter().any(|given| given.is_identical(object))
    }
}
