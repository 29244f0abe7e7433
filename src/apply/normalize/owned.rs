//! The fields that the server writes itself, whatever a manifest says.

use super::{ApplyProblem, Normalization};
use crate::yaml::Node;

const PASTED: [&str; 3] = ["managedFields", "resourceVersion", "uid"];
const IGNORED: [&str; 5] =
    ["creationTimestamp", "deletionGracePeriodSeconds", "deletionTimestamp", "generation", "selfLink"];

pub(super) fn drop_metadata(resource: &mut Node, pass: &mut Normalization) {
    let Some(metadata) = resource.get_mut("metadata").and_then(Node::as_map_mut) else { return };
    metadata.retain(|entry| {
        let name = entry.key.text.as_str();
        // kubectl adds its own annotation, so an empty `annotations` is never a difference.
        if name == "annotations" {
            return !entry.value.is_null_or_empty();
        }
        let is_owned = PASTED.contains(&name) || IGNORED.contains(&name);
        if is_owned {
            let is_blank =
                entry.value.is_null_or_empty() || entry.value.as_scalar().is_some_and(|text| text.is_empty());
            pass.dropped(
                &entry.key,
                PASTED.into_iter().find(|pasted| *pasted == name && !is_blank).map(ApplyProblem::PastedFromLiveObject),
            );
        }
        !is_owned
    });
}

/// A built-in kind always comes back with a `status` and its nested maps, so empty ones are no difference there.
pub(super) fn drop_status(resource: &mut Node, even_empty_differs: bool, pass: &mut Normalization) {
    fn has_values(node: &Node) -> bool {
        node.as_map().is_none() || node.entries().iter().any(|entry| has_values(&entry.value))
    }
    let Some(map) = resource.as_map_mut() else { return };
    if let Some(status) = map.entry("status").filter(|status| even_empty_differs || has_values(&status.value)) {
        pass.dropped(&status.key, None);
    }
    map.remove("status");
}
