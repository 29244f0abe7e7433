//! A variable that one container sets twice.

use foldhash::HashMap;

use super::admission::Admission;
use super::faults::Faults;
use super::read::{items, word};
use crate::diagnostic::{Diagnostic, code};
use crate::kube::links::pods;
use crate::yaml::Node;

pub(super) fn check(admission: &Admission) -> Vec<Diagnostic> {
    let Some(object) = admission.new else { return Vec::new() };
    let Some(spec) = pods::template(object.0).and_then(|template| template.get("spec")) else { return Vec::new() };
    let mut faults = Faults::default();
    for container in pods::containers(spec) {
        let mut earlier: HashMap<&str, &Node> = HashMap::default();
        for variable in items(container, "env") {
            let Some((node, name)) = word(variable, "name") else { continue };
            if let Some(first) = earlier.insert(name, node) {
                faults.add(node, set_twice(first, node));
            }
        }
    }
    faults.findings(object.0)
}

fn set_twice(first: &Node, second: &Node) -> Diagnostic {
    Diagnostic::finding(code::DUPLICATE_ENV, format_args!("sets `{}` twice", second.text()))
        .at(second.span)
        .related(first.span, "first time")
        .note("the later one wins, server-side apply refuses the object, and removing one from a live object removes both")
        .hint("keep one")
}
