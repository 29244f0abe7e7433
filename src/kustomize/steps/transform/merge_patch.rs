//! Applying one strategic patch to its targets.

use crate::diagnostic::source::Span;
use crate::diagnostic::{Diagnostic, Result, code};
use crate::kustomize::context::Context;
use crate::kustomize::editor::FieldEditor;
use crate::kustomize::file::PatchOptions;
use crate::kustomize::patch::merge::{self, Merger};
use crate::kustomize::resource::metadata::{self, ANNOTATIONS, LABELS};
use crate::kustomize::resource::{INTERNAL_PREFIX, Id, Resource};
use crate::kustomize::schema::Schema;
use crate::kustomize::set::{Set, Slot};
use crate::yaml::Node;

pub(super) struct MergePatch {
    node: Node,
    options: PatchOptions,
    entry: Span,
    is_selected: bool,
    has_directives: bool,
    /// It may remove or replace the annotations as a whole, and in kustomize the bookkeeping goes with them.
    sees_bookkeeping: bool,
}

impl MergePatch {
    /// `is_selected` says that the target is chosen for the patch, and not by it. kustomize then copies the patch's
    /// labels and annotations as strings, so that a null in them no longer deletes.
    pub(super) fn new(
        patch: &Resource,
        options: PatchOptions,
        is_selected: bool,
        entry: Span,
        cx: &mut Context,
    ) -> Result<Self> {
        let mut node = patch.exposed();
        let has_options = options.allow_name_change || options.allow_kind_change;
        for (field, is_copied) in [(LABELS, is_selected), (ANNOTATIONS, is_selected || has_options)] {
            if is_copied {
                let nulls = node
                    .at(&["metadata", field])
                    .map_or(&[][..], Node::entries)
                    .iter()
                    .filter(|entry| entry.value.is_null());
                cx.findings.extend(nulls.map(|null| {
                    let message = format!("this sets `{}` to the text \"{}\", and does not remove it", null.key.text, null.value.text());
                    let finding = Diagnostic::finding(code::NULL_BECAME_TEXT, message).at(null.value.span);
                    finding.hint("list the patch under `patches` with no `target` or `options`, or remove the key with a JSON patch")
                }));
                metadata::stringify(&mut node, field)?;
            }
        }
        // kustomize carries the options as annotations of the patch, which then merge into the target.
        let allowed = [("allowNameChange", options.allow_name_change), ("allowKindChange", options.allow_kind_change)];
        for (option, _) in allowed.into_iter().filter(|&(_, is_allowed)| is_allowed) {
            metadata::annotate(&mut node, &format!("{INTERNAL_PREFIX}{option}"), "enabled", entry)?;
        }
        let has_directives = merge::has_directives(&node);
        let sees_bookkeeping = has_directives || node.at(&["metadata", ANNOTATIONS]).is_some_and(Node::is_null);
        Ok(MergePatch { node, options, entry, is_selected, has_directives, sees_bookkeeping })
    }

    pub(super) fn apply(&self, set: &mut Set, slots: &[Slot], cx: &mut Context) -> Result<()> {
        let crds = cx.crds;
        let (schema, sources, strict, foreign_schema) =
            (set.schema().clone(), cx.sources(), cx.policy.is_thorough, cx.foreign_schema);
        set.edit(slots, cx.findings, |resource, editor| {
            if self.options.allow_name_change || self.options.allow_kind_change {
                resource.remember_id(self.entry)?;
            }
            if self.sees_bookkeeping {
                resource.expose_bookkeeping();
            }
            let patch = self.for_target(resource);
            let known = editor.findings.len();
            let merged = Merger { schema: &schema, sources, editor, strict, crds }.merge(&resource.node, &patch);
            let Some(mut merged) = merged.map_err(|error| error.note(format_args!("while patching {resource}")))?
            else {
                resource.node = Node::default();
                return Ok(());
            };
            for finding in &mut editor.findings[known..] {
                finding.notes.push(format!("while patching {resource}"));
                finding.chain.push(self.entry);
            }
            if self.has_directives {
                editor.findings.extend(merge::leaked_directives(&self.node, &merged));
            }
            if !foreign_schema.is_none() {
                let editor_aside = &mut FieldEditor::default();
                let usual = Merger { schema: &Schema::default(), sources, editor: editor_aside, strict, crds }
                    .merge(&resource.node, &patch);
                let is_builtin = Schema::default().of_kind(&resource.id().api_version, &resource.id().kind).is_some();
                if is_builtin && usual.is_ok_and(|usual| usual.is_some_and(|usual| !usual.same_content(&merged))) {
                    editor.findings.push(schema_leak(self.entry, foreign_schema, resource));
                }
            }
            self.restore_id(&mut merged, resource, editor);
            resource.node = merged;
            resource.absorb_bookkeeping();
            resource.keep_annotations_map()
        })
    }

    /// A selected target lends the patch its `apiVersion`. The patch's `kind` stays, and may choose the schema.
    fn for_target(&self, target: &Resource) -> Node {
        let mut patch = self.node.clone();
        let api_version = &target.id().api_version;
        if self.is_selected && (api_version.is_empty() || patch.text_at(&["apiVersion"]) != api_version) {
            let span = target.node.get("apiVersion").map_or(target.span(), |written| written.span);
            FieldEditor::default().set_field(&mut patch, "apiVersion", Node::untyped(api_version.clone(), span));
        }
        patch
    }

    /// A patch cannot change the namespace, and changes the kind or the name only if its options allow.
    fn restore_id(&self, merged: &mut Node, before: &Resource, editor: &mut FieldEditor) {
        let Id { kind, name, namespace, .. } = before.id();
        let mut restore = |path: &[&str], text: &str| {
            let (old, new) = (before.node.at(path), merged.at(path));
            let Some((key, parents)) = path
                .split_last()
                .filter(|_| !old.zip(new).is_some_and(|(old, new)| old.is_identical(new) && old.span == new.span))
            else {
                return;
            };
            let value = Node::untyped(text, old.map_or(before.span(), |old| old.span));
            let parent = parents.iter().try_fold(&mut *merged, |node, key| {
                node.ensure_map(key)?;
                node.get_mut(key)
            });
            match parent {
                Some(parent) if text.is_empty() => drop(parent.as_map_mut().and_then(|parent| parent.remove(key))),
                Some(parent) => editor.set_field(parent, key, value),
                None => {}
            }
        };
        if !self.options.allow_kind_change {
            restore(&["kind"], kind);
        }
        if !self.options.allow_name_change {
            restore(&["metadata", "name"], name);
        }
        restore(&["metadata", "namespace"], namespace);
        if namespace.is_empty() && merged.at(&["metadata", "namespace"]).is_some() {
            merged.ensure_map("metadata").and_then(|metadata| metadata.remove("namespace"));
        }
    }
}

fn schema_leak(entry: Span, openapi: Span, resource: &Resource) -> Diagnostic {
    Diagnostic::finding(
        code::OPENAPI_LEAK,
        format_args!("another base's `openapi` changes how this patch merges into {resource}"),
    )
    .at(entry)
    .related(openapi, "this schema replaces the built-in one for the rest of the build")
    .hint("add the built-in kinds to that schema, or list its base last")
}
