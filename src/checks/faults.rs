//! What is wrong with the fields of one object. Rules name a node, and its path is worked out only if there is a fault.

use std::fmt::{Display, Write};

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

use crate::diagnostic::{Diagnostic, code};
use crate::kube::printed::{subject, title};
use crate::yaml::path::join_key;
use crate::yaml::{Entry, Node};

/// Each message is the end of a sentence that starts with the field and the object.
/// It never quotes a value that may be secret.
#[derive(Default)]
pub(super) struct Faults(Vec<Fault>);

struct Fault {
    address: usize,
    /// The path, from that node, of a field that is not there.
    below: String,
    finding: Diagnostic,
}

pub(super) fn invalid(fault: impl Display) -> Diagnostic {
    Diagnostic::finding(code::INVALID_VALUE, fault)
}

pub(super) fn missing(fault: impl Display) -> Diagnostic {
    Diagnostic::finding(code::MISSING_FIELD, fault)
}

pub(super) fn bad_name(fault: impl Display) -> Diagnostic {
    Diagnostic::finding(code::INVALID_NAME, fault)
}

pub(super) fn address(node: &Node) -> usize {
    std::ptr::from_ref(node).addr()
}

impl Faults {
    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    /// `node` has to be the object that [`Faults::findings`] gets or a part of it, and not a copy.
    pub(super) fn add(&mut self, node: &Node, finding: Diagnostic) {
        self.add_below(node, "", finding);
    }

    pub(super) fn add_below(&mut self, node: &Node, path: &str, finding: Diagnostic) {
        self.0.push(Fault { address: address(node), below: path.to_owned(), finding: finding.at(node.span) });
    }

    pub(super) fn add_on_key(&mut self, entry: &Entry, finding: Diagnostic) {
        self.add(&entry.value, finding.at(entry.key.span));
    }

    /// On the value under `key`, or on the place where it should be.
    pub(super) fn add_on_field(&mut self, node: &Node, key: &str, finding: Diagnostic) {
        match node.get(key) {
            Some(value) => self.add(value, finding),
            None => self.add_below(node, &join_key("", key), finding),
        }
    }

    /// Forgets those that were added after the first `length`.
    pub(super) fn truncate(&mut self, length: usize) {
        self.0.truncate(length);
    }

    pub(super) fn append(&mut self, mut others: Faults) {
        self.0.append(&mut others.0);
    }

    /// The first fault of each field, code and rule. A value of the wrong type has no other.
    pub(super) fn findings(self, object: &Node) -> Vec<Diagnostic> {
        if self.0.is_empty() {
            return Vec::new();
        }
        let mut paths = HashMap::default();
        find_paths(object, &mut String::new(), &self.0.iter().map(|fault| fault.address).collect(), &mut paths);
        let is_mistyped = |finding: &Diagnostic| finding.code == Some(code::WRONG_TYPE);
        let mistyped: HashSet<usize> =
            self.0.iter().filter(|it| is_mistyped(&it.finding)).map(|it| it.address).collect();
        let mut findings = IndexMap::new();
        for Fault { address, below, mut finding } in self.0 {
            if mistyped.contains(&address) && !is_mistyped(&finding) {
                continue;
            }
            let path = paths.get(&address).map_or("", String::as_str);
            let path =
                if path.is_empty() || below.is_empty() { format!("{path}{below}") } else { format!("{path}.{below}") };
            finding.message = match path.as_str() {
                "" => format!("{} {}", title(object), finding.message),
                path => format!("`{path}` of {} {}", title(object), finding.message),
            };
            let finding = finding.at(object.span).about(subject(object, &path));
            findings.entry((path, finding.code, finding.notes.clone())).or_insert(finding);
        }
        findings.into_values().collect()
    }
}

fn find_paths(node: &Node, path: &mut String, wanted: &HashSet<usize>, paths: &mut HashMap<usize, String>) {
    if wanted.contains(&address(node)) {
        paths.insert(address(node), path.clone());
    }
    let length = path.len();
    for (index, item) in node.items().iter().enumerate() {
        let _ = write!(path, "[{index}]");
        find_paths(item, path, wanted, paths);
        path.truncate(length);
    }
    for entry in node.entries() {
        let _ = write!(path, "{}{}", if length == 0 { "" } else { "." }, join_key("", &entry.key.text));
        find_paths(&entry.value, path, wanted, paths);
        path.truncate(length);
    }
}
