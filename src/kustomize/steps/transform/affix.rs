//! `namePrefix` and `nameSuffix`.

use smol_str::format_smolstr;

use crate::diagnostic::Result;
use crate::kustomize::context::Context;
use crate::kustomize::fieldspec::{Blank, FieldSpec};
use crate::kustomize::resource::Gvk;
use crate::kustomize::set::Set;
use crate::yaml::Node;
use crate::yaml::de::Text;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Side {
    Prefix,
    Suffix,
}

/// These kinds' names have a meaning of their own.
fn keeps_name(gvk: Gvk) -> bool {
    matches!(
        (gvk.kind, gvk.group),
        ("CustomResourceDefinition" | "Namespace", _) | ("APIService", "apiregistration.k8s.io")
    )
}

pub(crate) fn apply(set: &mut Set, side: Side, affix: &Text, specs: &[FieldSpec], cx: &mut Context) -> Result<()> {
    set.edit_all(cx.findings, |resource, editor| {
        for spec in specs {
            let original = resource.original_gvk();
            if keeps_name(original) || !spec.applies_to(original) {
                continue;
            }
            if spec.path == "metadata/name" && !affix.is_empty() {
                let history = &mut resource.books.history;
                (if side == Side::Prefix { &mut history.prefixes } else { &mut history.suffixes })
                    .push(affix.value.clone());
                resource.remember_id(affix.span)?;
            }
            if spec.applies_to(resource.gvk()) {
                spec.walk(Blank::Scalar, affix.span).each(&mut resource.node, &mut |field| {
                    let (start, end) =
                        if side == Side::Prefix { (&**affix, field.text()) } else { (field.text(), &**affix) };
                    let value = Node::untyped(format_smolstr!("{start}{end}"), affix.span);
                    editor.set_scalar(field, value)
                })?;
                editor.settle(&mut resource.node);
            }
        }
        Ok(())
    })
}
