//! Two ports with one number, which client-side apply cannot tell apart.

use foldhash::HashMap;

use super::admission::Admission;
use crate::diagnostic::{Diagnostic, code};
use crate::kube::printed::title;
use crate::kube::types::{BuiltInKind, FieldType, Struct};
use crate::yaml::Node;

/// The numbers of two ports that differ only in their protocol.
struct PortClash<'a> {
    first: &'a Node,
    second: &'a Node,
}

pub(super) fn check(admission: &Admission, kind: &BuiltInKind) -> Vec<Diagnostic> {
    let Some(object) = admission.new else { return Vec::new() };
    let mut clashes = Vec::new();
    visit(object.0, kind.root(), &mut clashes);
    let mut findings = Vec::new();
    for PortClash { first, second } in clashes {
        let message =
            format!("{} has port {} twice, which client-side apply cannot merge", title(object.0), first.text());
        let finding = Diagnostic::finding(code::AMBIGUOUS_PORT, message)
            .at(second.span)
            .related(first.span, "the same number, for another protocol")
            .note("kubectl matches ports by number alone: on a live object it never adds the second, and cannot remove one");
        findings.push(finding.hint("use `kubectl apply --server-side`, which also matches the protocol"));
    }
    findings
}

/// Finds the lists whose items the server identifies by number and protocol, and kubectl by number.
fn visit<'a>(node: &'a Node, structure: &Struct, clashes: &mut Vec<PortClash<'a>>) {
    for entry in node.entries() {
        let Some(field) = structure.field(&entry.key.text) else { continue };
        match (&field.ty, field.merge_key) {
            (FieldType::List(_), Some(key)) if field.list_keys.contains(&"protocol") => {
                compare_ports(entry.value.items(), key, clashes);
            }
            (FieldType::List(item_type), Some(_)) => {
                let FieldType::Struct(id) = **item_type else { continue };
                for item in entry.value.items() {
                    visit(item, id.get(), clashes);
                }
            }
            (FieldType::Struct(id), _) => visit(&entry.value, id.get(), clashes),
            _ => {}
        }
    }
}

fn compare_ports<'a>(ports: &'a [Node], number_key: &str, clashes: &mut Vec<PortClash<'a>>) {
    let mut first_with: HashMap<&str, (&Node, &str)> = HashMap::default();
    for port in ports {
        let Some(number) = port.get(number_key) else { continue };
        let protocol = match port.text_at(&["protocol"]) {
            "" => "TCP",
            protocol => protocol,
        };
        let (first, first_protocol) = *first_with.entry(number.text()).or_insert((number, protocol));
        if protocol != first_protocol {
            clashes.push(PortClash { first, second: number });
        }
    }
}
