//! The entries of `patches`.

use super::{Draft, tree};
use crate::yaml::Node;

pub(crate) const TARGET_FIELDS: [&str; 7] =
    ["group", "version", "kind", "name", "namespace", "labelSelector", "annotationSelector"];

/// `target` has a value, which may be empty, for each of [`TARGET_FIELDS`].
pub(crate) fn entry(path: &str, patch: &str, target: [&str; 7]) -> Node {
    let mut entry = tree::texts([("path", path), ("patch", patch)]);
    tree::with_field(&mut entry, "target", |field| *field = tree::texts(TARGET_FIELDS.into_iter().zip(target)));
    entry
}

fn is_same(a: &Node, b: &Node) -> bool {
    let agree = |a, b, fields: &[&str]| fields.iter().all(|field| tree::text(a, field) == tree::text(b, field));
    let same_target = match (tree::field(a, "target"), tree::field(b, "target")) {
        (Some(a), Some(b)) => agree(a, b, &TARGET_FIELDS),
        (a, b) => a.is_none() && b.is_none(),
    };
    // The command line has no way to give options.
    same_target && agree(a, b, &["path", "patch"]) && tree::field(a, "options").is_none()
}

impl Draft<'_> {
    pub(crate) fn add_patch(&mut self, patch: Node) {
        if tree::items(&self.root, "patches").iter().any(|old| is_same(old, &patch)) {
            return self.warn("`patches` has this patch already");
        }
        tree::with_list(&mut self.root, "patches", |patches| patches.push(patch));
    }

    pub(crate) fn remove_patch(&mut self, patch: &Node) {
        if !tree::items(&self.root, "patches").iter().any(|old| is_same(old, patch)) {
            return self.warn("`patches` has no such patch; its path or text and its whole target have to match");
        }
        tree::with_list(&mut self.root, "patches", |patches| patches.retain(|old| !is_same(old, patch)));
    }
}
