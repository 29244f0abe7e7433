//! Noticing when a merge has lost, ignored or reordered something that the user wrote.

use std::cell::LazyCell;

use foldhash::{HashMap, HashSet};
use smol_str::SmolStr;

use super::DIRECTIVE;
use crate::diagnostic::source::Span;
use crate::diagnostic::{Diagnostic, code};
use crate::kustomize::editor::FieldEditor;
use crate::kustomize::slip::Slip;
use crate::kustomize::slip::list::{Groups, ListLoss, Scrutiny, is_within, same_item, took_effect};
use crate::yaml::Node;

/// One keyed list before and after a merge.
pub(super) struct Lists<'a> {
    pub(super) field: &'a str,
    pub(super) keys: &'a [SmolStr],
    pub(super) old: &'a [Node],
    pub(super) changes: &'a [Node],
    pub(super) merged: &'a [Node],
}

/// The three lists of a merge, each by its first key.
struct GroupedItems<'a> {
    merged: Groups<'a>,
    old: Groups<'a>,
    changes: Groups<'a>,
    /// The first item that lacks the key.
    keyless: Option<&'a Node>,
}

impl<'a> Lists<'a> {
    /// `list` is the place of the merged list.
    pub(super) fn audit(&self, list: Span, strict: bool, editor: &mut FieldEditor) {
        let items = GroupedItems {
            merged: self.by_key(self.merged),
            old: self.by_key(self.old),
            changes: self.by_key(self.changes),
            keyless: self.changes.iter().chain(self.old).find(|item| self.key(item).is_empty()),
        };
        let expanded = LazyCell::new(|| self.expanded_variables());
        let is_expanded = |name: &str| expanded.contains(name);
        let ignored = self.ignored_changes(&items, &is_expanded);
        let lost = self.lost_items(&items, &is_expanded);
        if !lost.is_empty() || !ignored.is_empty() {
            editor.slips.push(Slip::InList(ListLoss {
                list,
                keys: self.keys.to_vec(),
                merged: self.merged.to_vec(),
                lost,
                ignored,
                has_keyless: items.keyless.is_some(),
            }));
        }
        if strict && !self.changes.is_empty() {
            editor.findings.extend(self.reordering());
        }
    }

    /// The items of the patch that have had no effect.
    fn ignored_changes(&self, items: &GroupedItems, is_expanded: &dyn Fn(&str) -> bool) -> Vec<(Node, Diagnostic)> {
        let mut ignored = Vec::new();
        // A list's own directive that stays in the result is reported as a `leaked-directive`, with all that it causes.
        if items.merged.with_key("").iter().any(|it| it.entries().len() == 1 && it.get(DIRECTIVE).is_some()) {
            return ignored;
        }
        for change in self.changes.iter().filter(|change| !change.is_null_or_empty()) {
            let peers = items.changes.like(change);
            if took_effect(self.keys, change, items.merged.like(change), self.scrutiny(peers))
                || (self.is_overridden_variable(change, peers, &items.merged) && !is_expanded(self.key(change)))
            {
                continue;
            }
            let old = items.old.like(change).first().copied();
            ignored.push((change.clone(), self.ignored(change, old, items.keyless)));
        }
        ignored
    }

    /// The items of the resource that are gone, though the patch does not delete them.
    fn lost_items(&self, items: &GroupedItems, is_expanded: &dyn Fn(&str) -> bool) -> Vec<(Node, Diagnostic)> {
        let mut lost = Vec::new();
        for item in self.old.iter().filter(|item| !item.is_null_or_empty()) {
            let results = items.merged.like(item);
            let changes = items.changes.like(item);
            let peers = items.old.like(item);
            let survives = if changes.is_empty() {
                results.iter().any(|result| is_within(item, result, self.scrutiny(peers)))
            } else {
                results.iter().any(|result| same_item(self.keys, item, result))
            };
            let deletes =
                |change: &&Node| change.text_at(&[DIRECTIVE]) == "delete" && same_item(self.keys, change, item);
            if survives
                || changes.iter().any(deletes)
                || (self.is_overridden_variable(item, peers, &items.merged) && !is_expanded(self.key(item)))
            {
                continue;
            }
            lost.push((item.clone(), self.lost(item, results.first().copied(), items.keyless)));
        }
        lost
    }

    /// A container gets the last variable of a name, so an earlier one matters only to a `$(NAME)`.
    fn is_overridden_variable(&self, item: &Node, peers: &[&Node], merged: &Groups) -> bool {
        let Some(&last) = peers.last() else { return false };
        self.field == "env"
            && !std::ptr::eq(last, item)
            && !self.key(item).is_empty()
            && merged.like(last).iter().any(|kept| is_within(last, kept, Scrutiny::Deep))
    }

    fn key<'n>(&self, item: &'n Node) -> &'n str {
        item.text_at(&[&self.keys[0]])
    }

    fn by_key(&self, items: &'a [Node]) -> Groups<'a> {
        Groups::new(&self.keys[0], items)
    }

    /// An item that alone has its one key is certainly merged, and its collections then get audits of their own.
    fn scrutiny(&self, peers: &[&Node]) -> Scrutiny {
        if peers.len() > 1 || self.keys.len() > 1 { Scrutiny::Deep } else { Scrutiny::Shallow }
    }

    fn expanded_variables(&self) -> HashSet<&'a str> {
        self.merged.iter().flat_map(variables_in).collect()
    }

    fn ignored(&self, change: &Node, rival: Option<&Node>, keyless: Option<&Node>) -> Diagnostic {
        let message = format!("the merge ignores this item of `{}`", self.field);
        let finding = Diagnostic::finding(code::IGNORED_PATCH_ITEM, message).at(change.span);
        if change.text_at(&[DIRECTIVE]) == "replace" && change.entries().len() > 1 {
            return finding
                .note("kustomize does not honour `$patch: replace` on one item")
                .hint("replace the item with a JSON patch");
        }
        self.explain(finding, change, rival, keyless)
    }

    fn lost(&self, item: &Node, rival: Option<&Node>, keyless: Option<&Node>) -> Diagnostic {
        let message = format!("a strategic merge drops this item of `{}`", self.field);
        self.explain(Diagnostic::finding(code::LOST_LIST_ITEM, message).at(item.span), item, rival, keyless)
    }

    fn explain(&self, finding: Diagnostic, item: &Node, rival: Option<&Node>, keyless: Option<&Node>) -> Diagnostic {
        let first = &self.keys[0];
        if let Some(keyless) = keyless {
            let finding = finding.related(keyless.span, format_args!("because this item has no `{first}`"));
            return finding.hint(format_args!("give every item a `{first}`, which is what items are matched by"));
        }
        let finding = finding.related(rival.map_or(Span::NONE, |rival| rival.span), "in favour of this one");
        let differs = |key: &&SmolStr| rival.is_none_or(|rival| rival.get(key).is_some() != item.get(key).is_some());
        match self.keys[1..].iter().find(differs) {
            Some(key) => finding.hint(format_args!(
                "write `{key}` on every item with this `{first}`, in the resource and in the patch"
            )),
            None => finding.hint(format_args!("give each item its own `{first}`, or use a JSON patch")),
        }
    }

    fn reordering(&self) -> Option<Diagnostic> {
        let positions: HashMap<&str, usize> =
            self.merged.iter().enumerate().map(|(position, item)| (self.key(item), position)).collect();
        let changes = self.by_key(self.changes);
        let span_in_patch = |name: &str| changes.with_key(name).first().map(|item| item.span);
        match self.field {
            "initContainers" => {
                let kept: Vec<&str> =
                    self.old.iter().map(|item| self.key(item)).filter(|name| positions.contains_key(name)).collect();
                // A patch that lists both has chosen their order.
                let pair = kept
                    .windows(2)
                    .find(|pair| positions[pair[0]] > positions[pair[1]] && changes.with_key(pair[0]).is_empty())?;
                let message = format!("this patch makes the init container `{}` run before `{}`", pair[1], pair[0]);
                let finding = Diagnostic::finding(code::REORDERED_INIT_CONTAINERS, message).at(span_in_patch(pair[1])?);
                Some(
                    finding.hint(format_args!(
                        "a patch's items move to the front: list `- name: {}` above this one",
                        pair[0]
                    )),
                )
            }
            "env" => self.merged.iter().enumerate().find_map(|(position, item)| {
                let needed = variables_in(item).find(|name| {
                    positions.get(name).is_some_and(|&other| other > position) && changes.with_key(name).is_empty()
                })?;
                let message =
                    format!("this patch puts `{}` before `{needed}`, so `$({needed})` is not expanded", self.key(item));
                let finding = Diagnostic::finding(code::REORDERED_ENV, message).at(span_in_patch(self.key(item))?);
                Some(
                    finding.hint(format_args!(
                        "a patch's items move to the front: list `- name: {needed}` above this one"
                    )),
                )
            }),
            _ => None,
        }
    }
}

/// The names that the value of an item of `env` refers to.
fn variables_in(item: &Node) -> impl Iterator<Item = &str> {
    item.text_at(&["value"]).split("$(").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0))
}
