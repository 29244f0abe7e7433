//! Two ports with one number, which client-side apply cannot tell apart.

use foldhash::HashMap;

use crate::diagnostic::{Diagnostic, code};
use crate::kube::printed::title;
use crate::kube::types::{Struct, Type};
use crate::yaml::Node;

pub(crate) fn check(resource: &Node, root: &Struct, findings: &mut Vec<Diagnostic>) {
    visit(resource, root, &mut |first, second| {
        let message =
            format_args!("{} has port {} twice, which client-side apply cannot merge", title(resource), first.text());
        let finding = Diagnostic::finding(code::AMBIGUOUS_PORT, message)
            .at(second.span)
            .related(first.span, "the same number, for another protocol")
            .note("kubectl matches ports by number alone: on a live object it never adds the second, and cannot remove one");
        findings.push(finding.hint("use `kubectl apply --server-side`, which also matches the protocol"));
    });
}

/// Finds the lists whose items the server identifies by number and protocol, and kubectl by number.
fn visit(node: &Node, structure: &Struct, report: &mut impl FnMut(&Node, &Node)) {
    for entry in node.entries() {
        let Some(field) = structure.field(&entry.key.text) else { continue };
        match (&field.ty, field.merge_key) {
            (Type::List(_), Some(key)) if field.list_keys.contains(&"protocol") => {
                let mut first_with: HashMap<&str, (&Node, &str)> = HashMap::default();
                for item in entry.value.items() {
                    let Some(number) = item.get(key) else { continue };
                    let protocol = Some(item.text_at(&["protocol"])).filter(|text| !text.is_empty()).unwrap_or("TCP");
                    let (first, first_protocol) = *first_with.entry(number.text()).or_insert((number, protocol));
                    if protocol != first_protocol {
                        report(first, number);
                    }
                }
            }
            (Type::List(item), Some(_)) => {
                if let Type::Struct(id) = **item {
                    entry.value.items().iter().for_each(|item| visit(item, id.get(), report));
                }
            }
            (Type::Struct(id), _) => visit(&entry.value, id.get(), report),
            _ => {}
        }
    }
}
