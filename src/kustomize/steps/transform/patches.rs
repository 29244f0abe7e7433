//! `patches`, `patchesStrategicMerge` and `patchesJson6902`: loading a patch and finding its targets.

use std::sync::Arc;

use super::json_patch;
use super::merge_patch::MergePatch;
use crate::diagnostic::source::Span;
use crate::diagnostic::{Diagnostic, Result, code};
use crate::kustomize::context::Context;
use crate::kustomize::file::is_inline;
use crate::kustomize::file::{Patch, PatchOptions, Selector};
use crate::kustomize::load::YamlFile;
use crate::kustomize::resource::{Resource, Step};
use crate::kustomize::set::{Selection, Set, Slot, Wanted};
use crate::yaml::de::{Spanned, Text};

/// An entry of `patches`, which may be of either kind.
pub(crate) fn apply(set: &mut Set, entry: &Patch, span: Span, cx: &mut Context) -> Result<()> {
    let inline = entry.patch.trim();
    // Leading line ends stay, so that lines keep their numbers.
    let lines_before = entry.patch[..entry.patch.len() - entry.patch.trim_start().len()].matches('\n').count();
    let file = load(
        &entry.path,
        &Text::new("\n".repeat(lines_before * usize::from(!inline.is_empty())) + inline, entry.patch.span),
        span,
        cx,
    )?;
    if starts_as_list(&file.source.text) {
        let patch = json_patch::read(&file, if inline.is_empty() { &file.source.text } else { inline }, cx.findings)?;
        if patch.is_empty() {
            return Ok(());
        }
        let slots = select(set, entry.target.as_ref().ok_or_else(|| no_target(span))?, cx)?;
        return json_patch::apply(set, &slots, patch, span, true, cx);
    }
    match (
        file.resources(cx.findings).map_err(|error| error.during(entry.path.span, "read as a patch"))?,
        &entry.target,
    ) {
        ([], _) => Ok(()),
        (patches, None) => patches.iter().try_for_each(|patch| {
            let slot = find_target(set, patch, cx)?;
            MergePatch::new(patch, entry.options, false, span)?.apply(set, &[slot], cx)
        }),
        ([patch], Some(target)) => {
            let slots = select(set, target, cx)?;
            MergePatch::new(patch, entry.options, true, span)?.apply(set, &slots, cx)?;
            set.check_unique()
        }
        ([_, second, ..], Some(target)) => {
            let error = Diagnostic::error("a patch with a `target` can have only one document").at(second.span());
            Err(error
                .related(target.span, "the target")
                .hint("give each document an entry of its own, or drop the target"))
        }
    }
}

/// The whole of `patchesStrategicMerge`. Each entry is a path or a patch.
pub(crate) fn apply_strategic(set: &mut Set, entries: &[Text], span: Span, cx: &mut Context) -> Result<()> {
    let mut is_empty = true;
    for entry in entries {
        let file = if is_inline(entry) { cx.loader.inline(entry, entry.span)? } else { cx.yaml(entry)? };
        for patch in file.resources(cx.findings).map_err(|error| error.during(entry.span, "read as a patch"))? {
            let slot = find_target(set, patch, cx)?;
            MergePatch::new(patch, PatchOptions::default(), true, entry.span)?.apply(set, &[slot], cx)?;
            set.check_unique()?;
            cx.trace(set, || Step::Transformer("PatchStrategicMergeTransformer".into()), entry.span);
            is_empty = false;
        }
    }
    if is_empty { Err(empty_patch(span)) } else { Ok(()) }
}

/// An entry of `patchesJson6902`. Unlike `patches`, it leaves no record of a name that it changes.
pub(crate) fn apply_json(set: &mut Set, entry: &Patch, span: Span, cx: &mut Context) -> Result<()> {
    let target = entry.target.as_ref().ok_or_else(|| no_target(span))?;
    if target.name.is_empty() {
        let error = Diagnostic::error("a target in `patchesJson6902` needs a `name`").at(target.span);
        return Err(error.hint("add one, or move the entry to `patches`, which needs none"));
    }
    let file = load(&entry.path, &entry.patch, span, cx)?;
    let patch = json_patch::read(&file, &file.source.text, cx.findings)?;
    if patch.is_empty() {
        return Err(empty_patch(span));
    }
    let slots = select(set, target, cx)?;
    json_patch::apply(set, &slots, patch, span, false, cx)
}

fn load(path: &Text, inline: &Text, span: Span, cx: &Context) -> Result<Arc<YamlFile>> {
    match (path.is_empty(), inline.is_empty()) {
        (false, true) => cx.yaml(path),
        (true, false) => cx.loader.inline(inline, inline.span),
        (true, true) => Err(Diagnostic::error("this patch has neither `path` nor `patch`")
            .at(span)
            .hint("check that its lines are indented alike")),
        (false, false) => {
            let error = Diagnostic::error("a patch cannot have both `path` and `patch`").at(inline.span);
            Err(error.related(path.span, "the path").hint("start a new entry with `- `"))
        }
    }
}

fn starts_as_list(text: &str) -> bool {
    let mut lines = text.lines().map(|line| line.strip_prefix("---").unwrap_or(line).trim());
    lines
        .find(|line| !line.is_empty() && !line.starts_with(['#', '%']))
        .is_some_and(|line| line == "-" || line.starts_with("- ") || line.starts_with('['))
}

fn select(set: &mut Set, target: &Spanned<Selector>, cx: &mut Context) -> Result<Vec<Slot>> {
    let selection = Selection::new(target)?;
    let slots = set.select(&selection)?;
    if slots.is_empty() && cx.policy.wants(code::UNMATCHED_PATCH) {
        let finding =
            Diagnostic::finding(code::UNMATCHED_PATCH, "this patch's target matches no resource").at(target.span);
        let finding = set.explain_miss(finding, Wanted::Selected(&selection), cx.sources());
        cx.findings.push(finding.hint("correct the target, or remove the patch"));
    }
    Ok(slots)
}

/// The one resource that has, or once had, the id written in a patch.
fn find_target(set: &mut Set, patch: &Resource, cx: &Context) -> Result<Slot> {
    let mut id = patch.id().clone();
    id.cluster_scoped = set.schema().is_cluster_scoped(&id.api_version, &id.kind);
    let span = patch.node.at(&["metadata", "name"]).map_or(patch.span(), |name| name.span);
    match set.find_by_id(&id)[..] {
        [slot] => Ok(slot),
        [] => {
            let error = Diagnostic::error(format_args!("there is no {id} for this patch to change")).at(span);
            let error = set.with_near_misses(error, Wanted::id(&id), cx.sources());
            Err(error.hint(
                "give the patch its target's `apiVersion`, `kind`, name and namespace, or select one with `target`",
            ))
        }
        [first, second, ..] => {
            let error = Diagnostic::error(format_args!("this patch could be for more than one {id}")).at(span);
            let error = [first, second].into_iter().fold(error, |error, slot| {
                let place = cx.sources().locate(set[slot].span()).map_or(String::new(), |place| format!(" ({place})"));
                error.note(format_args!("it fits {}{place}", set[slot]))
            });
            Err(error.hint("use the name or namespace that only one has now, or patch them all with `target`"))
        }
    }
}

fn no_target(span: Span) -> Diagnostic {
    Diagnostic::error("a JSON patch needs a `target`")
        .at(span)
        .hint("add one, such as `target: {kind: Deployment, name: web}`")
}

fn empty_patch(span: Span) -> Diagnostic {
    Diagnostic::error("this patch is empty")
        .at(span)
        .hint("remove the entry, or move it to `patches`, which allows that")
}
