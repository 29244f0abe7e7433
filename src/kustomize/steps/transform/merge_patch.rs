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
use crate::kustomize::slip::{Evidence, Slip};
use crate::yaml::leaves::leaves;
use crate::yaml::{Entry, Node};

pub(super) struct MergePatch {
    node: Node,
    options: PatchOptions,
    entry: Span,
    is_selected: bool,
    has_directives: bool,
    /// The labels and annotations that were null until kustomize copied them as strings.
    nulls: Vec<(&'static str, Entry)>,
    /// It may remove or replace the annotations as a whole, and in kustomize the bookkeeping goes with them.
    sees_bookkeeping: bool,
}

impl MergePatch {
    /// `is_selected` says that the target is chosen for the patch, and not by it. kustomize then copies the patch's
    /// labels and annotations as strings, so that a null in them no longer deletes.
    pub(super) fn new(patch: &Resource, options: PatchOptions, is_selected: bool, entry: Span) -> Result<Self> {
        let mut nulls = Vec::new();
        let mut node = patch.exposed();
        let has_options = options.allow_name_change || options.allow_kind_change;
        for (field, is_copied) in [(LABELS, is_selected), (ANNOTATIONS, is_selected || has_options)] {
            if is_copied {
                let entries = node.at(&["metadata", field]).map_or(&[][..], Node::entries);
                nulls.extend(entries.iter().filter(|entry| entry.value.is_null()).map(|entry| (field, entry.clone())));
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
        Ok(MergePatch { node, options, entry, is_selected, has_directives, nulls, sees_bookkeeping })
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
            let merged = Merger { schema: &schema, sources, editor, strict, crds }.merge(&resource.node, &patch);
            let Some(mut merged) = merged.map_err(|error| error.note(format_args!("while patching {resource}")))?
            else {
                resource.node = Node::default();
                return Ok(());
            };
            for finding in &mut editor.findings {
                finding.notes.push(format!("while patching {resource}"));
                finding.chain.push(self.entry);
            }
            if self.has_directives {
                editor.slips.extend(merge::leaked_directives(&self.node, &merged));
            }
            editor.slips.extend(self.spelt_nulls(resource));
            if !foreign_schema.is_none() {
                let editor_aside = &mut FieldEditor::default();
                let usual = Merger { schema: &Schema::default(), sources, editor: editor_aside, strict, crds }
                    .merge(&resource.node, &patch);
                let is_builtin = Schema::default().of_kind(&resource.id().api_version, &resource.id().kind).is_some();
                if is_builtin
                    && let Ok(Some(usual)) = usual
                    && !usual.same_content(&merged)
                {
                    let finding = schema_leak(self.entry, foreign_schema, resource);
                    editor.slips.push(Slip::Shown(finding, difference(&usual, &merged)));
                }
            }
            for finding in editor.slips.iter_mut().flat_map(Slip::findings_mut) {
                // The entry is also a place for a comment that allows the slip, where the others take none.
                *finding = finding.clone().related(self.entry, format_args!("while patching {resource}"));
            }
            self.restore_id(&mut merged, resource, editor);
            resource.node = merged;
            resource.absorb_bookkeeping();
            resource.keep_annotations_map()
        })
    }

    /// A key with no value at all may be meant as an empty string, unless the target has that key to remove.
    fn spelt_nulls(&self, target: &Resource) -> Vec<Slip> {
        let mut slips = Vec::new();
        for (field, Entry { key, value }) in &self.nulls {
            if value.text().is_empty() && metadata::get(&target.node, field, &key.text).is_none_or(str::is_empty) {
                continue;
            }
            let message = format!("this sets `{}` to the text \"{}\", and does not remove it", key.text, value.text());
            let finding = Diagnostic::finding(code::NULL_BECAME_TEXT, message).at(value.span).hint(
                "list the patch under `patches` with no `target` or `options`, or remove the key with a JSON patch",
            );
            slips.push(Slip::Shown(finding, Evidence::Scalar(value.clone())));
        }
        slips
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

fn difference(meant: &Node, got: &Node) -> Evidence {
    let (meant, got) = (leaves(meant), leaves(got));
    Evidence::Fields { missing: &meant - &got, extra: &got - &meant }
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
