//! Field paths that go on into JSON or YAML inside a string.

use std::sync::Arc;

use super::FieldWriter;
use crate::diagnostic::source::{Source, SourceName};
use crate::diagnostic::{Diagnostic, Result, code};
use crate::kustomize::editor::FieldEditor;
use crate::kustomize::file::FieldOptions;
use crate::kustomize::slip::{Evidence, Slip};
use crate::yaml::path::{self, targets};
use crate::yaml::{self, Node, json, preserve};

/// Writes inside the first string on the path, and says whether it could. `delimiter` has no effect there.
pub(super) fn write(root: &mut Node, parts: &[String], writer: &mut FieldWriter) -> bool {
    let exact = &parts[..parts.iter().position(|part| part == "*").unwrap_or(parts.len())];
    let Ok(lookup) = path::follow(root, exact) else { return false };
    let rest = &parts[exact.len() - lookup.rest.len()..];
    if lookup.node.as_scalar().is_none() || rest.is_empty() {
        return false;
    }
    let Some(text) = rewritten(lookup.node, rest, writer) else { return false };
    let positions = lookup.positions;
    path::descend(root, &positions)
        .map(|target| writer.editor.overwrite(target, Node::scalar(text, target.tag, target.style, writer.span)))
        .is_some()
}

fn rewritten(scalar: &Node, rest: &[String], writer: &FieldWriter) -> Option<String> {
    let Edited { tree, source, comments, count } = edit(scalar, rest, writer).ok()?;
    let original = scalar.text();
    if count == 0 {
        None
    } else if !original.trim_start().starts_with(['{', '[']) {
        Some(preserve::print_with_comments(&tree, &source, &comments).trim().to_owned())
    } else if original.contains('\n') && original.contains("  ") {
        json::pretty(&tree).ok()
    } else {
        json::compact(&tree).ok()
    }
}

/// Where the string was reached through `*` or a pattern, kustomize changes a copy and throws it away.
pub(super) fn discard_write(scalar: &Node, rest: &[String], writer: &mut FieldWriter) -> Result<usize> {
    let creates_in_null = scalar.is_null() && !scalar.text().is_empty() && writer.options.create;
    let (count, is_lost) = if creates_in_null {
        (1, true)
    } else {
        let Edited { tree, source, count, .. } = edit(scalar, rest, writer)?;
        (count, count > 0 && !yaml::parse_fragment(&source)?.0.same_content(&tree))
    };
    if is_lost {
        let hint = if creates_in_null {
            "write `{}` in place of the null"
        } else {
            "name the string without `*` or patterns, and keep the type of the field inside it"
        };
        let finding = Diagnostic::finding(code::IGNORED_PATCH_ITEM, "this replacement changes nothing").at(writer.span);
        let finding = finding.related(scalar.span, "the path goes on inside this").hint(hint);
        writer.editor.slips.push(Slip::Shown(finding, Evidence::Scalar(scalar.clone())));
    }
    Ok(count)
}

struct Edited {
    tree: Node,
    source: Arc<Source>,
    comments: Vec<usize>,
    count: usize,
}

fn edit(scalar: &Node, rest: &[String], writer: &FieldWriter) -> Result<Edited> {
    let source = writer.sources.add(SourceName::Embedded(scalar.span), scalar.text().to_owned())?;
    let (mut tree, comments) = yaml::parse_fragment(&source)?;
    let options = FieldOptions { create: writer.options.create, ..FieldOptions::default() };
    let mut inner = KeepingPlaces(FieldWriter {
        options: &options,
        editor: &mut FieldEditor::default(),
        wants_text: false,
        ..*writer
    });
    let count = targets::visit(&mut tree, rest, &mut inner)?;
    Ok(Edited { tree, source, comments, count })
}

/// Leaves each field's position as it was, which is what its comment is found by.
struct KeepingPlaces<'a>(FieldWriter<'a>);

impl targets::Visitor for KeepingPlaces<'_> {
    fn blank(&self) -> Option<Node> {
        self.0.blank()
    }

    fn field(&mut self, target: &mut Node) -> Result<()> {
        let span = target.span;
        self.0.field(target).map(|()| target.span = span)
    }

    fn inside_text(&mut self, scalar: &Node, rest: &[String]) -> Result<usize> {
        self.0.inside_text(scalar, rest)
    }
}
