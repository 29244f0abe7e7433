//! `namespace`.

use serde::Deserialize;

use crate::diagnostic::{Diagnostic, Result};
use crate::kustomize::context::Context;
use crate::kustomize::editor::FieldEditor;
use crate::kustomize::fieldspec::{Blank, FieldSpec};
use crate::kustomize::resource::Resource;
use crate::kustomize::set::Set;
use crate::yaml::de::Text;
use crate::yaml::{Key, Node, Style, Tag};

/// Which subjects of a role binding get the namespace.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Subjects {
    /// Those named `default`. Others follow their ServiceAccount, as name references.
    #[default]
    #[serde(alias = "")]
    DefaultOnly,
    AllServiceAccounts,
    None,
}

pub(crate) struct Namespace<'a> {
    pub(crate) name: &'a Text,
    pub(crate) specs: &'a [FieldSpec],
    pub(crate) subjects: Subjects,
    pub(crate) unset_only: bool,
}

impl<'a> Namespace<'a> {
    pub(crate) fn new(name: &'a Text, specs: &'a [FieldSpec]) -> Self {
        Namespace { name, specs, subjects: Subjects::default(), unset_only: false }
    }

    pub(crate) fn apply(&self, set: &mut Set, cx: &mut Context) -> Result<()> {
        if self.name.is_empty() {
            return Ok(());
        }
        set.edit_all(cx.findings, |resource, editor| {
            if resource.books.from_helm {
                return Ok(());
            }
            resource.remember_id(self.name.span)?;
            self.apply_to(resource, editor)
        })?;
        set.check_unique().map_err(|error| error.related(self.name.span, "both end up in this namespace"))
    }

    pub(super) fn apply_to(&self, resource: &mut Resource, editor: &mut FieldEditor) -> Result<()> {
        if !resource.id().cluster_scoped
            && let Some(metadata) = resource.node.get_mut("metadata")
        {
            self.set_within(metadata, editor)?;
        }
        let is_binding = |kind: &str| matches!(kind, "RoleBinding" | "ClusterRoleBinding");
        if is_binding(&resource.id().kind) {
            self.set_subjects(&mut resource.node, editor)?;
        }
        for spec in self.specs {
            let is_handled = match spec.path.as_str() {
                "metadata/namespace" => true,
                "metadata/name" => resource.id().api_version != "v1",
                "subjects/namespace" => is_binding(spec.kinds.gvk().kind),
                _ => false,
            };
            if !is_handled && spec.applies_to(resource.gvk()) {
                spec.walk(Blank::Scalar, self.name.span)
                    .each(&mut resource.node, &mut |field| self.set(field, editor))?;
            }
        }
        Ok(())
    }

    fn set_subjects(&self, binding: &mut Node, editor: &mut FieldEditor) -> Result<()> {
        let (field, wanted) = match self.subjects {
            Subjects::DefaultOnly => ("name", "default"),
            Subjects::AllServiceAccounts => ("kind", "ServiceAccount"),
            Subjects::None => return Ok(()),
        };
        let Some(subjects) = binding.get("subjects").filter(|subjects| !subjects.is_null()) else { return Ok(()) };
        let is_malformed = |subject: &&Node| subject.as_map().is_none() && !subject.is_null();
        if let Some(malformed) = subjects.as_list().map_or(Some(subjects), |items| items.iter().find(is_malformed)) {
            return Err(Diagnostic::error("`subjects` has to be a list of maps")
                .at(malformed.span)
                .hint("start each subject with `- kind:`"));
        }
        let is_chosen = |subject: &Node| subject.text_at(&[field]) == wanted;
        if subjects.items().iter().any(is_chosen) {
            let subjects = binding.get_mut("subjects").and_then(Node::as_list_mut).into_iter().flatten();
            subjects.filter(|subject| is_chosen(subject)).try_for_each(|subject| self.set_within(subject, editor))?;
        }
        Ok(())
    }

    fn set_within(&self, parent: &mut Node, editor: &mut FieldEditor) -> Result<()> {
        let span = self.name.span;
        let Some(parent) = parent.as_map_mut() else { return Ok(()) };
        self.set(
            parent.get_or_insert_with(|| Key::new("namespace", span), "namespace", || Node::untyped("", span)),
            editor,
        )
    }

    fn set(&self, field: &mut Node, editor: &mut FieldEditor) -> Result<()> {
        if self.unset_only && !field.text_unless_null().is_empty() {
            return Ok(());
        }
        editor.set_scalar(field, Node::scalar(self.name.value.clone(), Tag::Str, Style::Plain, self.name.span))
    }
}
