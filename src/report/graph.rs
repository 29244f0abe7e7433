//! The graph of `deps`, for Mermaid and for Graphviz.

use crate::diagnostic::printable;
use crate::review::deps::{Graph, Shape};

pub(crate) fn mermaid(graph: &Graph) -> String {
    let mut text = String::from("flowchart LR\n");
    for (index, (name, shape)) in graph.nodes.iter().enumerate() {
        let (open, close) = match shape {
            Shape::Kustomization => ("[", "]"),
            Shape::Component => ("([", "])"),
            Shape::Remote => ("[(", ")]"),
        };
        text.push_str(&format!("  n{index}{open}\"{}\"{close}\n", mermaid_label(name)));
    }
    for (from, to, field) in &graph.edges {
        text.push_str(&match field {
            Some(field) => format!("  n{from} -. {field} .-> n{to}\n"),
            None => format!("  n{from} --> n{to}\n"),
        });
    }
    text
}

fn mermaid_label(name: &str) -> String {
    let mut label = String::new();
    for c in name.chars() {
        if c.is_alphanumeric() || " /.-_:?=@".contains(c) {
            label.push(c);
        } else {
            label.push_str(&format!("#{};", u32::from(c)));
        }
    }
    label
}

pub(crate) fn dot(graph: &Graph) -> String {
    let mut text = String::from("digraph kustomizations {\n  rankdir=LR;\n");
    for (index, (name, shape)) in graph.nodes.iter().enumerate() {
        let shape = match shape {
            Shape::Kustomization => "box",
            Shape::Component => "component",
            Shape::Remote => "cylinder",
        };
        let label =
            printable::lines(name).replace('\\', r"\\").replace('"', "\\\"").replace('&', "&amp;").replace('\n', r"\n");
        text.push_str(&format!("  n{index} [label=\"{label}\", shape={shape}];\n"));
    }
    for (from, to, field) in &graph.edges {
        text.push_str(&match field {
            Some(field) => format!("  n{from} -> n{to} [label=\"{field}\", style=dashed];\n"),
            None => format!("  n{from} -> n{to};\n"),
        });
    }
    text + "}\n"
}
