//! A tree as the set of its scalars, for telling what one tree has and another lacks in any order of their lists.

use foldhash::HashSet;
use smol_str::SmolStr;

use super::Node;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Leaf {
    /// The keys on the way to it, each after a `/`. The items of a list share its path.
    pub(crate) path: String,
    text: SmolStr,
}

pub(crate) type Leaves = HashSet<Leaf>;

/// Nulls do not count, and nor do a patch's directives or what they delete.
pub(crate) fn leaves(top: &Node) -> Leaves {
    let mut found = Leaves::default();
    collect(top, &mut String::new(), &mut found);
    found
}

fn collect(node: &Node, path: &mut String, found: &mut Leaves) {
    if node.is_null() || node.text_at(&["$patch"]) == "delete" {
        return;
    }
    if let Some(text) = node.as_scalar() {
        found.insert(Leaf { path: path.clone(), text: text.clone() });
    }
    for item in node.items() {
        collect(item, path, found);
    }
    let length = path.len();
    for entry in node.entries().iter().filter(|entry| entry.key.text != "$patch") {
        path.extend(["/", &entry.key.text]);
        collect(&entry.value, path, found);
        path.truncate(length);
    }
}
