//! Applying one JSON patch to its targets.

use crate::diagnostic::source::Span;
use crate::diagnostic::{Diagnostic, Result};
use crate::kustomize::context::Context;
use crate::kustomize::load::YamlFile;
use crate::kustomize::patch::json::JsonPatch;
use crate::kustomize::resource::is_internal_annotation;
use crate::kustomize::resource::metadata::{self, ANNOTATIONS};
use crate::kustomize::set::{Set, Slot};
use crate::yaml::typed::refused;
use crate::yaml::{Entry, Node, retype};

/// `text` is the patch as kustomize sees it, which takes it for strict JSON if it starts with a bracket.
pub(super) fn read<'a>(file: &'a YamlFile, text: &str, findings: &mut Vec<Diagnostic>) -> Result<&'a JsonPatch> {
    file.json_patch(findings, |findings| parse(file, text, findings))
}

fn parse(file: &YamlFile, text: &str, findings: &mut Vec<Diagnostic>) -> Result<JsonPatch> {
    let must_be_json = text.starts_with('[');
    let is_json = must_be_json && serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok();
    let mut about_yaml = Vec::new();
    let node = file.config(&mut about_yaml)?;
    if must_be_json && !is_json {
        let finding = refused("a patch that starts with `[` and is not strict JSON").at(node.span);
        findings.push(finding.hint("quote its keys and strings, or write each operation on a `- ` line"));
    } else if !is_json {
        findings.append(&mut about_yaml);
    }
    if node.as_list().is_none() && !node.is_null() {
        let error =
            Diagnostic::error(format_args!("a JSON patch has to be a list of operations, not {}", node.describe()));
        return Err(error
            .at(node.span)
            .hint("start each operation with `- op:`, or list a strategic patch under `patches`"));
    }
    JsonPatch::read(node, is_json)
}

pub(super) fn apply(
    set: &mut Set,
    slots: &[Slot],
    patch: &JsonPatch,
    entry: Span,
    remembers_id: bool,
    cx: &mut Context,
) -> Result<()> {
    let sees_bookkeeping = patch.paths().any(|keys| match keys {
        [metadata, annotations, key, ..] => {
            metadata == "metadata" && annotations == ANNOTATIONS && is_internal_annotation(key)
        }
        _ => keys.iter().zip(["metadata", ANNOTATIONS]).all(|(key, wanted)| key == wanted),
    });
    set.edit(slots, cx.findings, |resource, editor| {
        if remembers_id {
            resource.remember_id(entry)?;
        }
        if sees_bookkeeping {
            resource.expose_bookkeeping();
        }
        // Whatever the patch does, internal annotations are put back afterwards.
        let annotations = resource.node.at(&["metadata", ANNOTATIONS]).map_or(&[][..], Node::entries);
        let internal: Vec<Entry> =
            annotations.iter().filter(|entry| is_internal_annotation(&entry.key.text)).cloned().collect();

        resource.node = retype::through_json_patch(&resource.node, &mut editor.findings)?;
        patch.apply(&mut resource.node).map_err(|error| error.note(format_args!("while patching {resource}")))?;

        metadata::stringify(&mut resource.node, ANNOTATIONS)?;
        for Entry { key, value } in internal {
            metadata::annotate(&mut resource.node, &key.text, value.text(), key.span)?;
        }
        resource.absorb_bookkeeping();
        resource.keep_annotations_map()
    })
}
