//! The directives of a strategic patch that kustomize does not follow, and prints as if they were fields.

use foldhash::HashSet;

use super::DIRECTIVE;
use crate::diagnostic::source::Span;
use crate::diagnostic::{Diagnostic, code};
use crate::kustomize::slip::{Evidence, Slip};
use crate::yaml::{Key, Node};

/// Parts of the names of fields that hold a patch for a controller to apply, whose directives belong in the output.
const PATCH_HOLDERS: [&str; 3] = ["patch", "overlay", "override"];

fn is_directive(key: &str) -> bool {
    matches!(key, DIRECTIVE | "$retainKeys")
        || key.starts_with("$setElementOrder/")
        || key.starts_with("$deleteFromPrimitiveList/")
}

fn holds_patch(key: &str) -> bool {
    let key = key.to_lowercase();
    PATCH_HOLDERS.iter().any(|part| key.contains(part))
}

/// Looks below the keys that `enters` accepts.
fn directives<'a>(node: &'a Node, enters: fn(&str) -> bool, found: &mut Vec<&'a Key>) {
    for item in node.items() {
        directives(item, enters, found);
    }
    for entry in node.entries() {
        if is_directive(&entry.key.text) {
            found.push(&entry.key);
        }
        if entry.value.as_scalar().is_none() && enters(&entry.key.text) {
            directives(&entry.value, enters, found);
        }
    }
}

pub(crate) fn has_directives(patch: &Node) -> bool {
    let mut found = Vec::new();
    directives(patch, |_| true, &mut found);
    !found.is_empty()
}

/// The patch's directives that are in the result.
pub(crate) fn leaked_directives(patch: &Node, result: &Node) -> Vec<Slip> {
    let (mut written, mut kept) = (Vec::new(), Vec::new());
    directives(patch, |_| true, &mut written);
    directives(result, |key| !holds_patch(key), &mut kept);
    let written: HashSet<Span> = written.iter().map(|key| key.span).collect();
    kept.into_iter().filter(|key| written.contains(&key.span)).map(leak).collect()
}

fn leak(key: &Key) -> Slip {
    let message = format!("`{}` is not applied, and ends up in the output", key.text);
    let hint = match key.text.as_str() {
        DIRECTIVE => "kustomize follows it only in maps, and in lists that it can merge: use a JSON patch here",
        _ => "kustomize knows only `$patch`: set unwanted fields to `null`, or use a JSON patch",
    };
    Slip::Shown(Diagnostic::finding(code::LEAKED_DIRECTIVE, message).at(key.span).hint(hint), Evidence::Key(key.span))
}
