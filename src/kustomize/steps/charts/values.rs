//! Combining `valuesInline` with a values file.
//!
//! kustomize merges them as it would a patch into a resource, and helm sees only the result.

use crate::diagnostic::source::{Source, Sources, Span};
use crate::diagnostic::{Diagnostic, Result};
use crate::kustomize::editor::FieldEditor;
use crate::kustomize::file::helm::Chart;
use crate::kustomize::patch::merge::Merger;
use crate::kustomize::schema::Schema;
use crate::yaml::typed::refused;
use crate::yaml::{Entry, Key, Map, Node, Style, Tag, Value, emit, parse_fragment, retype, truncated};

/// `valuesInline` over or under `file`. helm reads the chart's own values by itself as well.
pub(super) fn merged(
    chart: &Chart,
    file: &Source,
    is_charts_own: bool,
    sources: &Sources,
    findings: &mut Vec<Diagnostic>,
) -> Result<Node> {
    let (mut base, _) = parse_fragment(file)?;
    if base.is_null() {
        findings.push(refused("an empty values file beside `valuesInline`").at(file.span(0)).hint("write `{}` in it"));
        base = Node::empty_map(file.span(0));
    }
    if let Some(alias) = first_alias(&base).filter(|_| !is_charts_own) {
        let finding = truncated("drops a value that is an alias when it merges `valuesInline`").at(alias);
        findings.push(finding.hint("list the file under `additionalValuesFiles`, or write the value out"));
    }
    let inline = retype::from_v11(&chart.values_inline)?;
    let (under, over) = if &*chart.values_merge == "merge" { (&inline, &base) } else { (&base, &inline) };
    let mut merger =
        Merger { schema: &Schema::default(), sources, editor: &mut FieldEditor::default(), strict: false, crds: None };
    let merged = merger
        .merge(under, over)
        .map_err(|error| error.hint("helm itself merges `additionalValuesFiles`, more leniently"))?;
    Ok(merged.unwrap_or_else(|| Node::empty_map(inline.span)))
}

/// An alias shares its anchor's node, so it shows as something that was written before the place where it stands.
fn first_alias(node: &Node) -> Option<Span> {
    node.entries().iter().find_map(|Entry { key, value }| {
        if key.span.0 < node.span.0 {
            return Some(node.span);
        }
        if value.span.0 < key.span.0 { Some(key.span) } else { first_alias(value) }
    })
}

/// Values as a file for helm.
pub(super) fn print(values: &Node) -> Result<String> {
    emit::document(&without_styles(values), &mut Vec::new())
}

/// Unlike a patched resource, values are never printed and read back, so a scalar's tag alone gives its type.
fn without_styles(node: &Node) -> Node {
    match &node.value {
        Value::Scalar(_) if node.style == Style::Tagged => node.clone(),
        Value::Scalar(_) => node.clone().with_style(if node.tag == Tag::Str { Style::Double } else { Style::Plain }),
        Value::List(items) => Node::list(items.iter().map(without_styles).collect(), node.span),
        Value::Map(map) => {
            let mut plain = Map::default();
            for Entry { key, value } in map.entries() {
                plain.push(Key::quoted(key.text.clone(), key.span), without_styles(value));
            }
            Node::map(plain, node.span)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnostic::source::SourceName;

    fn merge(file: &str, inline: &str, mode: &str) -> (String, usize) {
        let (sources, mut findings) = (Sources::default(), Vec::new());
        let add = |text: &str| sources.add(SourceName::Label("values".into()), text.into()).unwrap();
        let chart = Chart {
            values_inline: parse_fragment(&add(inline)).unwrap().0,
            values_merge: crate::yaml::de::Text::new(mode, Span::NONE),
            ..Chart::default()
        };
        (print(&merged(&chart, &add(file), false, &sources, &mut findings).unwrap()).unwrap(), findings.len())
    }

    #[test]
    fn merges_like_kustomize() {
        for (file, inline, mode, expected) in [
            ("a: {b: 1, c: [1]}", "a: {c: [2]}", "", "a:\n  b: 1\n  c:\n  - 2\n"),
            ("a: 1", "{a: 2, b: 3}", "merge", "a: 1\nb: 3\n"),
            ("a: '1'\nb: 1", "a: 2\nb: '2'", "", "a: 2\nb: \"2\"\n"),
            ("a: yes", "b: yes", "", "a: \"yes\"\nb: true\n"),
            ("a: 1\nb: null\nc:", "a: null", "", "b: null\n"),
        ] {
            assert_eq!(merge(file, inline, mode), (expected.to_owned(), 0));
        }
    }

    #[test]
    fn warns_of_aliases_outside_lists() {
        assert_eq!(merge("a: &x 1\nb: {c: *x}", "z: 1", "").1, 1);
        assert_eq!(merge("a: &x {b: 1}\nc:\n  <<: *x\n", "z: 1", "").1, 1);
        assert_eq!(merge("a: &x 1\nb: [*x]\nc:\nd:\n  e: 1", "z: 1", "").1, 0);
    }
}
