//! Noticing when a merge has lost, ignored or reordered something that the user wrote.

use foldhash::{HashMap, HashMapExt, HashSet};
use smallvec::SmallVec;
use smol_str::SmolStr;

use super::DIRECTIVE;
use crate::diagnostic::source::Span;
use crate::diagnostic::{Diagnostic, code};
use crate::yaml::{Key, Node, Value};

/// Items by the value of their first key.
type Groups<'a> = HashMap<&'a str, SmallVec<[&'a Node; 2]>>;

/// One keyed list before and after a merge.
pub(super) struct Lists<'a> {
    pub(super) field: &'a str,
    pub(super) keys: &'a [SmolStr],
    pub(super) old: &'a [Node],
    pub(super) changes: &'a [Node],
    pub(super) merged: &'a [Node],
}

impl<'a> Lists<'a> {
    pub(super) fn audit(&self, strict: bool, findings: &mut Vec<Diagnostic>) {
        let merged = self.by_key(self.merged);
        let (old, changes) = (self.by_key(self.old), self.by_key(self.changes));
        let deletes = |change: &Node| change.text_at(&[DIRECTIVE]) == "delete";
        let keyless = self.changes.iter().chain(self.old).find(|item| self.key(item).is_empty());

        for change in self.changes.iter().filter(|change| !change.is_null_or_empty()) {
            let results = self.with_key(&merged, change);
            let took_effect = match change.text_at(&[DIRECTIVE]) {
                "delete" => !results.iter().any(|result| self.same_item(change, result)),
                "replace" => results
                    .iter()
                    .any(|result| is_within(change, result) && result.entries().len() < change.entries().len()),
                _ => results.iter().any(|result| is_within(change, result)),
            };
            if !took_effect {
                findings.push(self.ignored(change, self.with_key(&old, change).first().copied(), keyless));
            }
        }
        for item in self.old.iter().filter(|item| !item.is_null_or_empty()) {
            let (results, changes) = (self.with_key(&merged, item), self.with_key(&changes, item));
            let survives = match changes.is_empty() {
                true => results.iter().any(|result| is_within(item, result)),
                false => results.iter().any(|result| self.same_item(item, result)),
            };
            if !survives && !changes.iter().any(|change| deletes(change) && self.same_item(change, item)) {
                findings.push(self.lost(item, results.first().copied(), keyless));
            }
        }
        if strict && !self.changes.is_empty() {
            findings.extend(self.reordering());
        }
    }

    fn key<'n>(&self, item: &'n Node) -> &'n str {
        item.text_at(&[&self.keys[0]])
    }

    fn by_key(&self, items: &'a [Node]) -> Groups<'a> {
        let mut groups = Groups::with_capacity(items.len());
        items.iter().for_each(|item| groups.entry(self.key(item)).or_default().push(item));
        groups
    }

    fn with_key<'g>(&self, groups: &'g Groups<'a>, item: &Node) -> &'g [&'a Node] {
        groups.get(self.key(item)).map_or(&[], SmallVec::as_slice)
    }

    /// Whether Kubernetes would take two items for the same one.
    fn same_item(&self, a: &Node, b: &Node) -> bool {
        let value = |item, key: &str| {
            Some(Node::text_at(item, &[key])).filter(|value| !(key == "protocol" && *value == "TCP")).unwrap_or("")
        };
        self.keys.iter().all(|key| value(a, key) == value(b, key))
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
        let span_in_patch = |name: &str| changes.get(name).map(|items| items[0].span);
        match self.field {
            "initContainers" => {
                let kept: Vec<&str> =
                    self.old.iter().map(|item| self.key(item)).filter(|name| positions.contains_key(name)).collect();
                // A patch that lists both has chosen their order.
                let pair = kept
                    .windows(2)
                    .find(|pair| positions[pair[0]] > positions[pair[1]] && !changes.contains_key(pair[0]))?;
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
                let mut names =
                    item.text_at(&["value"]).split("$(").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
                let needed = names.find(|name| {
                    positions.get(name).is_some_and(|&other| other > position) && !changes.contains_key(name)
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

/// Whether the result has each scalar that an item sets directly. Nested collections get audits of their own.
fn is_within(item: &Node, result: &Node) -> bool {
    let mut set = item.entries().iter().filter(|entry| !entry.value.is_null() && !entry.key.text.starts_with('$'));
    set.all(|entry| match result.get(&entry.key.text) {
        Some(found) => found.text() == entry.value.text(),
        None => {
            entry.value.get(DIRECTIVE).is_some() || entry.value.items().iter().any(|item| item.get(DIRECTIVE).is_some())
        }
    })
}

fn is_directive(key: &str) -> bool {
    matches!(key, DIRECTIVE | "$retainKeys")
        || key.starts_with("$setElementOrder/")
        || key.starts_with("$deleteFromPrimitiveList/")
}

fn directives<'a>(node: &'a Node, found: &mut Vec<&'a Key>) {
    match &node.value {
        Value::Scalar(_) => {}
        Value::List(items) => items.iter().for_each(|item| directives(item, found)),
        Value::Map(map) => {
            for entry in map.entries() {
                found.extend(is_directive(&entry.key.text).then_some(&entry.key));
                directives(&entry.value, found);
            }
        }
    }
}

pub(crate) fn has_directives(patch: &Node) -> bool {
    let mut found = Vec::new();
    directives(patch, &mut found);
    !found.is_empty()
}

/// The patch's directives that are in the result as if they were fields.
pub(crate) fn leaked_directives(patch: &Node, result: &Node) -> Vec<Diagnostic> {
    let (mut written, mut kept) = (Vec::new(), Vec::new());
    directives(patch, &mut written);
    directives(result, &mut kept);
    let written: HashSet<Span> = written.iter().map(|key| key.span).collect();
    let finding = |key: &Key| {
        let finding = Diagnostic::finding(
            code::LEAKED_DIRECTIVE,
            format_args!("`{}` is not applied, and ends up in the output", key.text),
        );
        finding.at(key.span).hint(match key.text.as_str() {
            DIRECTIVE => "kustomize follows it only in maps, and in lists that it can merge: use a JSON patch here",
            _ => "kustomize knows only `$patch`: set unwanted fields to `null`, or use a JSON patch",
        })
    };
    kept.into_iter().filter(|key| written.contains(&key.span)).map(finding).collect()
}
