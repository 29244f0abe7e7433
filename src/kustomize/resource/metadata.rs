//! Labels and annotations, which kustomize often rebuilds as maps of strings.

use crate::diagnostic::source::Span;
use crate::diagnostic::{Diagnostic, Result};
use crate::yaml::{Key, Map, Node, Style, Tag, repeated_key};

pub(crate) const LABELS: &str = "labels";
pub(crate) const ANNOTATIONS: &str = "annotations";
/// The annotation of a resource that is left out of the output.
pub(crate) const LOCAL_CONFIG: &str = "config.kubernetes.io/local-config";

/// The text of a label or an annotation, as written.
pub(crate) fn get<'a>(node: &'a Node, field: &str, key: &str) -> Option<&'a str> {
    node.at(&["metadata", field, key]).map(Node::text)
}

/// The labels or annotations as strings: each scalar's text, nothing for a collection, and the last of a repeated key.
pub(crate) fn as_strings(node: &Node, field: &str) -> Result<Map> {
    let mut strings = Map::default();
    let Some(written) = node.at(&["metadata", field]) else { return Ok(strings) };
    let mut add = |key: &str, span, value: &Node| {
        strings.insert(Key::new(key, span), Node::string(value.as_scalar().cloned().unwrap_or_default(), value.span));
    };
    written.entries().iter().for_each(|entry| add(&entry.key.text, entry.key.span, &entry.value));
    // kustomize reads a list as keys and values in turn, and crashes if one is left over.
    let (pairs, left_over) = written.items().as_chunks::<2>();
    pairs.iter().for_each(|[key, value]| add(key.text(), key.span, value));
    if left_over.is_empty() { Ok(strings) } else { Err(not_a_map(written, field)) }
}

pub(super) fn not_a_map(written: &Node, field: &str) -> Diagnostic {
    let error =
        Diagnostic::error(format_args!("`{field}` has to be a map, not {}", written.describe())).at(written.span);
    error.hint("write `key: value` lines, without `-`")
}

/// Sets the labels or annotations. An empty map removes the field.
pub(crate) fn replace(node: &mut Node, field: &str, strings: Map) {
    let span = node.at(&["metadata", field]).map_or(node.span, |old| old.span);
    let Some(metadata) = node.ensure_map("metadata") else { return };
    if strings.is_empty() {
        metadata.remove(field);
    } else {
        metadata.insert(Key::new(field, span), Node::map(strings, span));
    }
}

/// Rebuilds the labels or annotations as strings, unless they are such already.
pub(crate) fn stringify(node: &mut Node, field: &str) -> Result<()> {
    let Some(written) = node.at(&["metadata", field]) else { return Ok(()) };
    let is_settled = |map: &Map| {
        map.entries().iter().enumerate().all(|(position, entry)| {
            let value = &entry.value;
            let is_plain_string = value.tag == Tag::Str && value.style == Style::Plain && value.link == 0;
            is_plain_string && !value.is_ambiguous() && !entry.key.quoted && map.first_like(position) == position
        })
    };
    if !written.as_map().is_some_and(|map| !map.is_empty() && is_settled(map)) {
        let strings = as_strings(node, field)?;
        replace(node, field, strings);
    }
    Ok(())
}

/// Rebuilds the annotations as strings, with one of them set.
pub(crate) fn annotate(node: &mut Node, key: &str, value: &str, span: Span) -> Result<()> {
    let mut strings = as_strings(node, ANNOTATIONS)?;
    strings.insert(Key::new(key, span), Node::string(value, span));
    replace(node, ANNOTATIONS, strings);
    Ok(())
}

/// kustomize rebuilds the annotations so often that several such fields become one, in which the earlier value wins.
///
/// Returns a finding for each repeat. It is certain if a value is lost.
pub(crate) fn join_repeated_annotations(object: &mut Node) -> Vec<Diagnostic> {
    let entries = object.get("metadata").map_or(&[][..], Node::entries).iter();
    let mut fields = entries.filter(|entry| entry.key.is(ANNOTATIONS) && entry.value.as_map().is_some());
    let Some((first, second)) = fields.next().zip(fields.next()) else { return Vec::new() };
    let mut joined = first.value.as_map().cloned().unwrap_or_default();
    let mut findings = Vec::new();
    for later in [second].into_iter().chain(fields) {
        let mut finding = repeated_key(&first.key, &later.key);
        for entry in later.value.entries() {
            match joined.get(&entry.key.text) {
                Some(earlier) if !earlier.same_content(&entry.value) => finding = finding.certain(),
                Some(_) => {}
                None => joined.push(entry.key.clone(), entry.value.clone()),
            }
        }
        findings.push(finding);
    }
    let (key, joined) = (first.key.clone(), Node::map(joined, first.value.span));
    if let Some(metadata) = object.ensure_map("metadata") {
        metadata.retain(|entry| !entry.key.is(ANNOTATIONS));
        metadata.push(key, joined);
    }
    findings
}
