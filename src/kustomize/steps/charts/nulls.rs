//! A `null` in `valuesInline` that helm never sees.
//!
//! helm takes a null as "remove the chart's default". kustomize's merge with the values file uses the null up, and helm
//! then reads the default from the chart again.

use crate::diagnostic::source::{SourceName, Sources, decode};
use crate::diagnostic::{Diagnostic, code};
use crate::helm::{Values, Written};
use crate::yaml::path::join_key;
use crate::yaml::{Key, Node, parse_fragment};

/// `given` is what helm gets, and `read` reads a file of the chart.
pub(super) fn lost(
    inline: &Node,
    given: &[(Values, Written)],
    mut read: impl FnMut(&str) -> Option<Vec<u8>>,
) -> Vec<Diagnostic> {
    let mut nulls = Vec::new();
    collect(inline, &mut Vec::new(), &mut nulls);
    if nulls.is_empty() {
        return Vec::new();
    }
    let given: Vec<Node> = given.iter().map(|(values, _)| parse(values.content.clone())).collect();
    let [defaults, chart] = ["values.yaml", "Chart.yaml"].map(|name| read(name).map(parse).unwrap_or_default());
    // A subchart has defaults of its own, which are not looked into.
    let is_subchart = |key: &str| {
        let dependencies = chart.get("dependencies").map_or([].as_slice(), Node::items);
        dependencies.iter().any(|it| it.get("alias").or(it.get("name")).is_some_and(|name| name.text() == key))
    };
    let Some((merged, later)) = given.split_first() else { return Vec::new() };
    let mut findings = Vec::new();
    for (path, key) in nulls {
        let arrives = merged.at(&path).is_some_and(Node::is_null) || later.iter().any(|it| it.at(&path).is_some());
        let has_default = defaults.at(&path).is_some_and(|default| !default.is_null_or_empty());
        if !arrives && (has_default || is_subchart(path[0])) {
            let field = path.iter().fold(String::new(), |field, key| join_key(&field, key));
            let message = format!("the `null` of `{field}` never reaches helm, so the chart's default stays");
            let hint = "set it in a file under `additionalValuesFiles`, or use `valuesMerge: replace`";
            findings.push(Diagnostic::finding(code::LOST_NULL_VALUE, message).at(key.span).hint(hint));
        }
    }
    findings
}

fn collect<'a>(node: &'a Node, path: &mut Vec<&'a str>, nulls: &mut Vec<(Vec<&'a str>, &'a Key)>) {
    for entry in node.entries() {
        path.push(&entry.key.text);
        if entry.value.is_null() {
            nulls.push((path.clone(), &entry.key));
        }
        collect(&entry.value, path, nulls);
        path.pop();
    }
}

/// A file that cannot be read holds nothing here. helm reports it.
fn parse(bytes: Vec<u8>) -> Node {
    let source = Sources::default().add(SourceName::Label(String::new()), decode(bytes).0);
    source.ok().and_then(|source| parse_fragment(&source).ok()).map(|(node, _)| node).unwrap_or_default()
}
