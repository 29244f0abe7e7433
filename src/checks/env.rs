//! A variable that one container sets twice.

use foldhash::HashMap;

use super::faults::Faults;
use super::read::{items, word};
use crate::diagnostic::{Diagnostic, code};
use crate::kube::links::pods;
use crate::yaml::Node;

pub(crate) fn check(object: &Node) -> Vec<Diagnostic> {
    let mut faults = Faults::default();
    for container in
        pods::template(object).and_then(|template| template.get("spec")).into_iter().flat_map(pods::containers)
    {
        let mut earlier: HashMap<&str, &Node> = HashMap::default();
        for (node, name) in items(container, "env").iter().filter_map(|variable| word(variable, "name")) {
            if let Some(first) = earlier.insert(name, node) {
                let finding = Diagnostic::finding(code::DUPLICATE_ENV, format_args!("sets `{name}` twice"))
                    .at(node.span)
                    .related(first.span, "first time")
                    .note("the later one wins, server-side apply refuses the object, and removing one from a live object removes both");
                faults.add(node, finding.hint("keep one"));
            }
        }
    }
    faults.findings(object)
}
