//! Keys that are written twice in one map. kustomize refuses that in what it prints, and elsewhere keeps one in silence.

use super::{Key, Node, Value};
use crate::diagnostic::{Diagnostic, Level, code};

pub(crate) fn repeated_key(first: &Key, second: &Key) -> Diagnostic {
    Diagnostic::finding(code::DUPLICATE_KEY, format_args!("the key `{}` appears twice in one map", first.text))
        .at(second.span)
        .label("second time")
        .related(first.span, "first time")
        .hint("remove one, or check the indentation and that a `---` stands between resources")
}

/// The error for a map that would be printed.
pub(super) fn duplicate_key(first: &Key, second: &Key) -> Diagnostic {
    let mut error = repeated_key(first, second);
    error.level = Level::Error;
    error
}

pub(crate) fn find_repeated_keys(node: &Node, findings: &mut Vec<Diagnostic>) {
    match &node.value {
        Value::Scalar(_) => {}
        Value::List(items) => items.iter().for_each(|item| find_repeated_keys(item, findings)),
        Value::Map(map) => {
            for (position, entry) in map.entries().iter().enumerate() {
                let first = map.first_like(position);
                if first != position {
                    let first = &map.entries()[first];
                    let finding = repeated_key(&first.key, &entry.key).note("only one of them has any effect");
                    // Nothing is lost where both say the same.
                    findings.push(if first.value.same_content(&entry.value) { finding } else { finding.certain() });
                }
                find_repeated_keys(&entry.value, findings);
            }
        }
    }
}
