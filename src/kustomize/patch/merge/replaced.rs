//! The warning for a strategic patch that seems meant to edit a custom resource's list, and replaces it.

use foldhash::HashMap;

use super::DIRECTIVE;
use crate::diagnostic::{Diagnostic, code, suggest};
use crate::kube::apis;
use crate::yaml::{Entry, Node};

/// Fields that usually say which item is which. They choose only whether to warn, never how to merge.
const IDENTITIES: [&str; 8] = ["name", "id", "key", "mountPath", "containerPort", "port", "host", "type"];

/// Compares a resource before and after `patch`. Every build runs this, so it walks only the patch.
pub(super) fn check(before: &Node, patch: &Node, after: &Node, merges_declared: bool, findings: &mut Vec<Diagnostic>) {
    let (api_version, kind) = (before.text_at(&["apiVersion"]), before.text_at(&["kind"]));
    // The group of a custom resource always has a dot.
    if !apis::group_of(api_version).contains('.') {
        return;
    }
    let mut losses = Vec::new();
    visit(before, patch, after, &mut losses);
    if losses.is_empty() || apis::find(api_version, kind).is_some() {
        return;
    }
    findings.extend(losses.into_iter().map(|Loss { list, original, what }| {
        let message =
            format_args!("this patch replaces the whole `{}` list of the {kind}, and drops {what}", list.key.text);
        let finding = Diagnostic::finding(code::REPLACED_LIST, message)
            .at(list.key.span)
            .related(original.span, "the list that it replaces");
        let finding = if merges_declared {
            finding.note("no CRD in the build or under `--crds` declares keys for this list")
        } else {
            finding.hint("`--merge-crd-lists` merges it by the keys that its CRD declares")
        };
        finding.hint("a JSON6902 patch edits one item; if you mean to replace the list, `--allow replaced-list`")
    }));
}

struct Loss<'a> {
    list: &'a Entry,
    original: &'a Node,
    what: String,
}

fn visit<'a>(before: &'a Node, patch: &'a Node, after: &Node, losses: &mut Vec<Loss<'a>>) {
    if patch.get(DIRECTIVE).is_some() {
        return;
    }
    for entry in patch.entries().iter().filter(|entry| entry.value.as_scalar().is_none()) {
        let (Some(original), Some(result)) = (before.get(&entry.key.text), after.get(&entry.key.text)) else {
            continue;
        };
        if entry.value.as_map().is_some() {
            visit(original, &entry.value, result, losses);
        } else if let Some(what) = lost(original.items(), entry.value.items(), result.items()) {
            losses.push(Loss { list: entry, original, what });
        }
    }
}

/// A patch that repeats some items unchanged means to remove the rest, and one that shares no item means to replace
/// them all. One that changes an item and leaves out its neighbours probably expects a merge.
fn lost(original: &[Node], patch: &[Node], result: &[Node]) -> Option<String> {
    if patch.len() != result.len() || patch.iter().any(|item| item.get(DIRECTIVE).is_some()) {
        return None;
    }
    let key =
        IDENTITIES.into_iter().find(|key| original.iter().chain(patch).all(|item| !item.text_at(&[key]).is_empty()))?;
    let kept: HashMap<&str, &Node> = result.iter().map(|item| (item.text_at(&[key]), item)).collect();
    let counterpart = |item: &Node| kept.get(item.text_at(&[key])).copied();
    let edited: Vec<_> =
        original.iter().filter_map(|old| Some((old, counterpart(old).filter(|new| !new.same_content(old))?))).collect();
    let dropped: Vec<_> =
        original.iter().filter(|item| counterpart(item).is_none()).map(|item| item.text_at(&[key])).collect();
    if edited.is_empty() {
        return None;
    }
    if !dropped.is_empty() {
        return Some(suggest::list(dropped, 3));
    }
    // No item is gone, but one may be a fragment that keeps nothing of the original except its name.
    edited.into_iter().find_map(|(old, new)| {
        let others = || old.entries().iter().map(|entry| entry.key.text.as_str()).filter(|field| *field != key);
        let is_fragment = others().count() > 1 && others().all(|field| new.get(field).is_none());
        is_fragment.then(|| format!("{} from `{}`", suggest::list(others(), 3), old.text_at(&[key])))
    })
}
