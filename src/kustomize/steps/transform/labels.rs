//! `labels`, `commonLabels` and `commonAnnotations`.

use smallvec::SmallVec;

use crate::diagnostic::{Diagnostic, Result};
use crate::kustomize::context::Context;
use crate::kustomize::fieldspec::{Blank, Config, FieldSpec, Specs};
use crate::kustomize::file::Label;
use crate::kustomize::set::Set;
use crate::yaml::de::{Pairs, Text};
use crate::yaml::{Key, Node, Style, Tag};

/// The fields that an entry of `labels` is for.
pub(crate) fn specs_for(label: &Label, config: &Config) -> Result<Specs> {
    let specs = Specs::from_entries(&label.fields).merge(&config.labels)?;
    if label.include_selectors {
        return specs.merge(&config.common_labels);
    }
    let specs = if label.include_templates { specs.merge(&config.template_labels)? } else { specs };
    specs.merge(&[FieldSpec::everywhere("metadata/labels")].into_iter().collect())
}

/// Sets the pairs in every map that the specs name.
pub(crate) fn apply(set: &mut Set, pairs: &Pairs, specs: &[FieldSpec], cx: &mut Context) -> Result<()> {
    let Some(cause) = pairs.0.first().map(|(key, _)| key.span) else { return Ok(()) };
    let text = |value: &Text| Node::scalar(value.value.clone(), Tag::Str, Style::Plain, value.span);
    let added: Vec<(Key, Node)> = (pairs.0.iter())
        .map(|(key, value)| (Key::new(key.value.clone(), key.span), text(value).quoted_if_ambiguous()))
        .collect();
    set.edit_all(cx.findings, |resource, editor| {
        let gvk = resource.gvk();
        let specs: SmallVec<[&FieldSpec; 8]> = specs.iter().filter(|spec| spec.applies_to(gvk)).collect();
        // A value that lands in only one place needs no link.
        let may_repeat = specs.len() > 1 || specs.iter().any(|spec| !spec.path.starts_with("metadata/"));
        let first_link = if may_repeat { resource.reserve_links(pairs.0.len()) } else { None };
        for spec in specs {
            spec.walk(Blank::Map, cause).each_where(&mut resource.node, &|field| !field.is_null(), &mut |field| {
                let (found, span) = (field.describe(), field.span);
                let Some(map) = field.as_map_mut() else {
                    let error = Diagnostic::error(format_args!("expected a map here, but found {found}"));
                    return Err(error
                        .at(span)
                        .related(cause, "to add this")
                        .hint("write `key: value` lines, without `-`"));
                };
                for (index, (key, value)) in added.iter().enumerate() {
                    match map.get_mut(&key.text) {
                        Some(old) => editor.overwrite(old, value.clone()),
                        None => {
                            let link = first_link.map_or(0, |first| first + index as u16);
                            map.push(key.clone(), Node { link, ..value.clone() });
                        }
                    }
                }
                Ok(())
            })?;
        }
        Ok(())
    })
}
