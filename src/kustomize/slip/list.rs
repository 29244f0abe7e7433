//! The items that the merge of one list has lost or ignored, and whether a later step has made up for them.

use foldhash::{HashMap, HashMapExt};
use smallvec::SmallVec;
use smol_str::SmolStr;

use crate::diagnostic::Diagnostic;
use crate::diagnostic::source::Span;
use crate::yaml::leaves::leaves;
use crate::yaml::{Entry, Node};

/// The key with which an item of a patch asks for more than a merge.
pub(crate) const DIRECTIVE: &str = "$patch";

#[derive(Clone, Debug)]
pub(crate) struct ListLoss {
    /// The list keeps this place until a step replaces it as a whole.
    pub(crate) list: Span,
    pub(crate) keys: Vec<SmolStr>,
    pub(crate) merged: Vec<Node>,
    /// Items of the resource.
    pub(crate) lost: Vec<(Node, Diagnostic)>,
    /// Items of the patch.
    pub(crate) ignored: Vec<(Node, Diagnostic)>,
    pub(crate) has_keyless: bool,
}

impl ListLoss {
    pub(crate) fn findings_mut(&mut self) -> Vec<&mut Diagnostic> {
        self.lost.iter_mut().chain(&mut self.ignored).map(|(_, finding)| finding).collect()
    }

    /// `nodes` are those of the finished resource that have the list's place.
    pub(crate) fn standing(&self, nodes: &[&Node]) -> Vec<Diagnostic> {
        let before = Groups::new(&self.keys[0], &self.merged);
        let lists = nodes.iter().filter_map(|node| node.as_list());
        let lists = Vec::from_iter(lists.map(|items| Groups::new(&self.keys[0], items)));
        let standing = |items: &[(Node, Diagnostic)]| {
            let mut findings = Vec::new();
            for (item, finding) in items {
                if lists.iter().any(|now| !self.is_settled(item, before.like(item), now.like(item))) {
                    findings.push(finding.clone());
                }
            }
            findings
        };
        let lost = standing(&self.lost);
        // An item without its key is one mistake, and gets one code.
        if self.has_keyless && !lost.is_empty() {
            return lost;
        }
        [standing(&self.ignored), lost].concat()
    }

    /// Whether later steps have done what the item asks, or have decided otherwise about all that it would change.
    fn is_settled(&self, item: &Node, before: &[&Node], now: &[&Node]) -> bool {
        if took_effect(&self.keys, item, now, Scrutiny::Deep) {
            return true;
        }
        if item.text_at(&[DIRECTIVE]) == "delete" {
            return false;
        }
        let is_same = |other: &&&Node| same_item(&self.keys, item, other);
        let (Some(rival), Some(result)) = (before.iter().find(is_same), now.iter().find(is_same)) else {
            return before.iter().any(|it| is_same(&it)) != now.iter().any(|it| is_same(&it));
        };
        let place = |holder: &Node, entry: &Entry| holder.get(&entry.key.text).map(|value| value.span);
        let contested = Vec::from_iter(fields(item).filter(|entry| !has_field(rival, entry, Scrutiny::Deep)));
        rival.span != result.span
            || (!contested.is_empty() && contested.iter().all(|entry| place(rival, entry) != place(result, entry)))
    }
}

/// Items by the value of their first key.
pub(crate) struct Groups<'a> {
    key: &'a str,
    items: HashMap<&'a str, SmallVec<[&'a Node; 2]>>,
}

impl<'a> Groups<'a> {
    pub(crate) fn new(key: &'a str, list: &'a [Node]) -> Self {
        let mut groups = Groups { key, items: HashMap::with_capacity(list.len()) };
        for item in list {
            groups.items.entry(item.text_at(&[key])).or_default().push(item);
        }
        groups
    }

    pub(crate) fn with_key(&self, value: &str) -> &[&'a Node] {
        self.items.get(value).map_or(&[], SmallVec::as_slice)
    }

    pub(crate) fn like(&self, item: &Node) -> &[&'a Node] {
        self.with_key(item.text_at(&[self.key]))
    }
}

/// Whether the content of an item's maps and lists is compared too.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Scrutiny {
    Shallow,
    Deep,
}

/// Whether Kubernetes would take two items for the same one.
pub(crate) fn same_item(keys: &[SmolStr], a: &Node, b: &Node) -> bool {
    let value = |item, key: &str| {
        Some(Node::text_at(item, &[key])).filter(|value| !(key == "protocol" && *value == "TCP")).unwrap_or("")
    };
    keys.iter().all(|key| value(a, key) == value(b, key))
}

/// `results` are the items of the list that share the change's first key.
pub(crate) fn took_effect(keys: &[SmolStr], change: &Node, results: &[&Node], scrutiny: Scrutiny) -> bool {
    let holds_change = |result: &&Node| is_within(change, result, scrutiny);
    match change.text_at(&[DIRECTIVE]) {
        "delete" => !results.iter().any(|result| same_item(keys, change, result)),
        "replace" => {
            results.iter().any(|result| holds_change(result) && result.entries().len() < change.entries().len())
        }
        _ => results.iter().any(holds_change),
    }
}

/// Whether the result has all that an item sets, and none of what it removes.
pub(crate) fn is_within(item: &Node, result: &Node, scrutiny: Scrutiny) -> bool {
    fields(item).all(|entry| has_field(result, entry, scrutiny))
}

fn fields(item: &Node) -> impl Iterator<Item = &Entry> {
    item.entries().iter().filter(|entry| !entry.key.text.starts_with('$'))
}

fn has_field(result: &Node, Entry { key, value }: &Entry, scrutiny: Scrutiny) -> bool {
    let found = result.get(&key.text);
    if value.is_null() {
        return found.is_none_or(Node::is_null);
    }
    let Some(found) = found else {
        // A port without a protocol has this one.
        let is_default = key.text == "protocol" && value.text() == "TCP";
        return is_default
            || value.get(DIRECTIVE).is_some()
            || value.items().iter().any(|item| item.get(DIRECTIVE).is_some());
    };
    if value.as_scalar().is_some() || scrutiny == Scrutiny::Shallow {
        return found.text() == value.text();
    }
    leaves(value).is_subset(&leaves(found))
}
