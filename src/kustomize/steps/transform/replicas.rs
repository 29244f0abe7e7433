//! `replicas`.

use smol_str::ToSmolStr;

use crate::diagnostic::source::Span;
use crate::diagnostic::{Diagnostic, Result, suggest};
use crate::kustomize::context::Context;
use crate::kustomize::fieldspec::{Blank, FieldSpec};
use crate::kustomize::file::Replica;
use crate::kustomize::resource::Gvk;
use crate::kustomize::set::{IndexQuery, Set, Wanted};
use crate::yaml::Node;

pub(crate) fn apply(set: &mut Set, replica: &Replica, span: Span, specs: &[FieldSpec], cx: &mut Context) -> Result<()> {
    let count = Node::plain(replica.count.to_smolstr(), replica.count.span.or(span));
    let mut found = false;
    for spec in specs {
        let kind = Some(spec.kinds.gvk().kind).filter(|kind| !kind.is_empty());
        let slots = set.find(&IndexQuery { name: Some(&replica.name), kind, ..IndexQuery::default() }, |resource| {
            resource.identities().any(|earlier| {
                earlier.name == &*replica.name && spec.applies_to(Gvk { kind: earlier.kind, ..resource.gvk() })
            })
        });
        found |= !slots.is_empty();
        set.edit(&slots, cx.findings, |resource, editor| match spec.applies_to(resource.gvk()) {
            true => spec
                .walk(Blank::Scalar, span)
                .each(&mut resource.node, &mut |field| editor.set_scalar(field, count.clone())),
            false => Ok(()),
        })?;
    }
    if found {
        return Ok(());
    }
    let error = Diagnostic::error(format_args!("there is no workload called `{}` to scale", replica.name))
        .at(replica.name.span.or(span));
    let error = set.with_near_misses(error, Wanted::filter(Gvk::default(), &replica.name, ""), cx.sources());
    let kinds = suggest::list(specs.iter().map(|spec| spec.kinds.gvk().kind), 8);
    Err(error.hint(format_args!("name one of the kinds {kinds}, or use a patch")))
}
