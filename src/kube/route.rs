//! The paths in the tables, such as `spec.tls[].secretName` and `metadata.annotations[example.com/a]`.

use crate::kube::printed::present;
use crate::yaml::Node;

/// Alternatives, written with `|` between them, of which the first that leads anywhere counts.
#[derive(Default)]
pub(super) struct FieldRoute(Vec<Vec<RouteStep>>);

enum RouteStep {
    Field(&'static str),
    Items,
}

impl FieldRoute {
    /// `.` is the node itself.
    pub(super) fn new(text: &'static str) -> Self {
        let steps = |mut rest: &'static str| {
            let mut steps = Vec::new();
            while !rest.is_empty() {
                let (word, after) = match rest.strip_prefix('[') {
                    Some(inner) => inner.split_once(']').unwrap_or((inner, "")),
                    None => rest.split_at(rest.find(['.', '[']).unwrap_or(rest.len())),
                };
                steps.push(if word.is_empty() { RouteStep::Items } else { RouteStep::Field(word) });
                rest = after.trim_start_matches('.');
            }
            steps
        };
        FieldRoute(text.split('|').map(|path| steps(path.trim_start_matches('.'))).collect())
    }

    pub(super) fn all<'a>(&self, node: &'a Node) -> Vec<&'a Node> {
        let mut found = Vec::new();
        for steps in &self.0 {
            if found.is_empty() {
                collect(node, steps, &mut found);
            }
        }
        found
    }

    pub(super) fn first<'a>(&self, node: &'a Node) -> Option<&'a Node> {
        self.all(node).first().copied()
    }
}

fn collect<'a>(node: &'a Node, steps: &[RouteStep], found: &mut Vec<&'a Node>) {
    match steps.split_first() {
        None => found.extend(Some(node).filter(|node| node.as_scalar().is_none_or(|text| !text.is_empty()))),
        Some((RouteStep::Field(name), rest)) => present(node, name).into_iter().for_each(|it| collect(it, rest, found)),
        Some((RouteStep::Items, rest)) => node.items().iter().for_each(|item| collect(item, rest, found)),
    }
}
