//! The operator's annotations.

use crate::yaml::Node;

pub(in crate::targets::flux) const GROUP: &str = "fluxcd.controlplane.io";

/// The value of one of them, such as `prune`.
pub(super) fn of<'a>(object: &'a Node, name: &str) -> Option<&'a Node> {
    object.at(&["metadata", "annotations", &format!("{GROUP}/{name}")])
}

pub(super) fn is(object: &Node, name: &str, word: &str) -> bool {
    of(object, name).is_some_and(|value| value.text().eq_ignore_ascii_case(word))
}
