//! `replacements`: finding each one's value and its targets.

mod write;

use crate::diagnostic::{Diagnostic, Result, code};
use crate::kustomize::context::Context;
use crate::kustomize::editor::unlinked;
use crate::kustomize::file::{Replacement, ReplacementSource, ReplacementTarget};
use crate::kustomize::resource::{Gvk, INTERNAL_PREFIX, Resource, Step, effective_namespace};
use crate::kustomize::set::{IndexQuery, Selection, Set, Slot, Wanted};
use crate::yaml::Node;
use crate::yaml::de::{Spanned, Text};
use crate::yaml::path;

const DEFAULT_FIELD_PATH: &str = "metadata.name";

pub(crate) fn apply(set: &mut Set, entries: &[Spanned<Replacement>], cx: &mut Context) -> Result<()> {
    let step = || Step::Transformer("ReplacementTransformer".into());
    for entry in entries {
        if entry.path.is_empty() {
            replace(set, entry, cx)?;
            cx.trace(set, step, entry.span);
            continue;
        }
        if entry.source.is_some() || entry.targets.as_ref().is_some_and(|targets| !targets.is_empty()) {
            let error = Diagnostic::error("a replacement cannot have both a `path` and its own `source` or `targets`");
            return Err(error.at(entry.path.span).hint("start a new entry with `- `"));
        }
        let file = cx.config(&entry.path)?;
        if file.as_scalar().is_some() {
            return Err(Diagnostic::error(format_args!("`{}` holds no replacements", entry.path)).at(entry.path.span));
        }
        for node in file.as_list().unwrap_or(std::slice::from_ref(&file)) {
            let replacement = cx.lenient(node)?;
            replace(set, &replacement, cx)?;
            cx.trace(set, step, entry.span);
        }
    }
    Ok(())
}

fn replace(set: &mut Set, entry: &Spanned<Replacement>, cx: &mut Context) -> Result<()> {
    let incomplete = |what: &str| {
        Diagnostic::error(format_args!("this replacement has no `{what}`"))
            .at(entry.span)
            .hint("check that its lines are indented alike")
    };
    let targets = entry.targets.as_ref().ok_or_else(|| incomplete("targets"))?;
    let (mut value, live_source) = match (&entry.source, &entry.source_value) {
        (Some(source), None) => {
            let slot = find_source(set, source, cx)?;
            let value = source_value(&set[slot], source)?;
            cx.note_copy(&set[slot], &source.field_path, &value);
            (value, source.options.delimiter.is_empty().then_some((slot, source)))
        }
        (None, Some(text)) => (Node::untyped(text.value.clone(), text.span), None),
        (None, None) => return Err(incomplete("source")),
        (Some(_), Some(text)) => {
            return Err(Diagnostic::error("a replacement cannot have both `source` and `sourceValue`").at(text.span));
        }
    };
    for target in targets {
        let slots = find_targets(set, target, cx)?;
        let default_path = [Text::new(DEFAULT_FIELD_PATH, target.span)];
        let paths = if target.field_paths.is_empty() { &default_path[..] } else { &target.field_paths };
        let paths: Vec<_> =
            paths.iter().map(|text| write::FieldPath::new(text, &target.options, cx.sources())).collect();
        // kustomize reads the source field anew for each write, so one that it has just changed counts.
        let source_position = live_source.and_then(|(slot, _)| slots.binary_search(&slot).ok());
        let (before, after) = slots.split_at(source_position.unwrap_or(slots.len()));
        let mut write = |set: &mut Set, slots: &[Slot], paths: &[write::FieldPath], value: &Node| {
            set.edit(slots, cx.findings, |resource, editor| {
                paths.iter().try_for_each(|path| path.write(resource, value, editor))
            })
        };
        write(set, before, &paths, &value)?;
        if let (Some((slot, source)), Some((_, rest))) = (live_source, after.split_first()) {
            for path in paths.chunks(1) {
                let reread =
                    |set: &Set, value| set.get(slot).and_then(|it| source_value(it, source).ok()).unwrap_or(value);
                if target.options.create && value.as_scalar().is_none() {
                    // The field is made first, and so may be part of what is copied into it.
                    set.edit(&[slot], &mut Vec::new(), |resource, _| path[0].make(resource, &value))?;
                    value = reread(set, value);
                }
                write(set, &[slot], path, &value)?;
                value = reread(set, value);
            }
            write(set, rest, &paths, &value)?;
        }
    }
    Ok(())
}

fn find_source(set: &mut Set, source: &Spanned<ReplacementSource>, cx: &Context) -> Result<Slot> {
    let filter = Gvk { group: &source.group, version: &source.version, kind: &source.kind };
    let [kind, name, namespace] =
        [&source.kind, &source.name, &source.namespace].map(|text| Some(&**text).filter(|text| !text.is_empty()));
    let found = set.find(&IndexQuery { kind, name, namespace, ..IndexQuery::default() }, |resource| {
        resource.identities().enumerate().any(|(age, id)| {
            // The current id is compared by its written namespace, even in a cluster-scoped kind.
            let id_namespace = if age == 0 { effective_namespace(&resource.id().namespace) } else { id.namespace };
            name.is_none_or(|name| name == id.name)
                && namespace.is_none_or(|namespace| namespace == id_namespace)
                && filter.admits(Gvk { kind: id.kind, ..resource.gvk() })
        })
    });
    match found[..] {
        [slot] => Ok(slot),
        [] => {
            let error = Diagnostic::error("this replacement's source matches no resource").at(source.span);
            let error =
                set.with_near_misses(error, Wanted::filter(filter, &source.name, &source.namespace), cx.sources());
            Err(error.hint("correct the source; unlike a target, it takes no regular expressions"))
        }
        _ => {
            let error = Diagnostic::error(format_args!("this replacement's source matches {} resources", found.len()))
                .at(source.span);
            let error =
                found.iter().take(3).fold(error, |error, &slot| error.note(format_args!("it matches {}", set[slot])));
            Err(error.hint("add a `kind`, `name` or `namespace` that only one has"))
        }
    }
}

/// Whether a path leads to all the annotations at once, or to one of kustomize's own.
fn sees_bookkeeping(parts: &[String]) -> bool {
    parts.iter().zip(["metadata", "annotations"]).all(|(part, wanted)| part == wanted)
        && parts.get(2).is_none_or(|key| key.starts_with(INTERNAL_PREFIX))
}

fn source_value(resource: &Resource, source: &Spanned<ReplacementSource>) -> Result<Node> {
    let text = if source.field_path.is_empty() { DEFAULT_FIELD_PATH } else { &source.field_path };
    let (parts, span) = (path::split(text), source.field_path.span.or(source.span));
    let exposed = sees_bookkeeping(&parts).then(|| resource.exposed());
    let lookup = path::follow(exposed.as_ref().unwrap_or(&resource.node), &parts).map_err(|error| error.at(span))?;
    let Some(value) = lookup.found().filter(|value| !value.is_null_or_empty()) else {
        return Err(
            lookup.explain(&parts, Diagnostic::error(format_args!("{resource} has no value at `{text}`")).at(span))
        );
    };
    let (delimiter, index) = (&source.options.delimiter, source.options.index);
    if delimiter.is_empty() {
        return Ok(unlinked(value));
    }
    let whole = value.as_scalar().ok_or_else(|| write::not_splittable(value, delimiter))?;
    let part = usize::try_from(index).ok().and_then(|index| whole.split(&**delimiter).nth(index)).ok_or_else(|| {
        let message =
            format!("the source has {} parts, so there is no `index` {index}", whole.split(&**delimiter).count());
        Diagnostic::error(message).at(delimiter.span).related(value.span, "the source").hint("count parts from 0")
    })?;
    Ok(Node::scalar(part, value.tag, value.style, value.span))
}

fn find_targets(set: &mut Set, target: &Spanned<ReplacementTarget>, cx: &mut Context) -> Result<Vec<Slot>> {
    let no_select = || {
        Diagnostic::error("this target has no `select`")
            .at(target.span)
            .hint("add one, such as `select: {kind: Deployment}`")
    };
    let select = target.select.as_ref().ok_or_else(no_select)?;
    let selection = Selection::new(select)?;
    let rejections: Vec<Selection> =
        target.reject.iter().map(|reject| Selection::new(reject)).collect::<Result<_>>()?;
    if let Some(broken) = std::iter::once(&selection).chain(&rejections).find_map(|selection| selection.broken.clone())
    {
        return Err(broken);
    }
    let mut slots = set
        .find(&selection.index_query(), |resource| selection.fits_some_id(resource) && selection.fits_pairs(resource));
    if slots.is_empty() && cx.policy.wants(code::UNMATCHED_REPLACEMENT) {
        let finding = Diagnostic::finding(code::UNMATCHED_REPLACEMENT, "this replacement's target matches no resource")
            .at(select.span);
        let finding = set.explain_miss(finding, Wanted::Selected(&selection), cx.sources());
        cx.findings.push(finding.hint("correct `select`, or remove the target"));
    }
    // A rejection's id and its labels each reject by themselves.
    slots.retain(|&slot| {
        let rejects = |rejection: &Selection| {
            (rejection.tests_ids() && rejection.fits_some_id(&set[slot]))
                || (rejection.tests_pairs() && rejection.fits_pairs(&set[slot]))
        };
        !rejections.iter().any(rejects)
    });
    Ok(slots)
}
