//! The fields in which two trees differ.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use foldhash::HashSet;
use similar::{Algorithm, ChangeTag, DiffTag, TextDiff};

use super::{AFTER, BEFORE};
use crate::diagnostic::Result;
use crate::diagnostic::secrets::{Finder, MASK};
use crate::diagnostic::source::Span;
use crate::kube::secrets::without_copies;
use crate::kustomize::patch::json::pointer_step;
use crate::util::Sides;
use crate::yaml::path;
use crate::yaml::{Node, Value, emit, json};

/// Unchanged lines around a change in a text of several lines.
const CONTEXT_LINES: usize = 2;
/// After this, a longer account of two huge lists or texts will do.
const PATIENCE: Duration = Duration::from_secs(1);

/// A value that is added, removed or replaced.
pub(crate) struct Edit {
    /// Empty for the whole resource.
    path: Vec<Step>,
    old: Option<Node>,
    new: Option<Node>,
}

#[derive(Clone)]
enum Step {
    Key(String),
    /// `position` is its index once the earlier edits have been applied.
    Item {
        index: usize,
        position: usize,
        name: Option<String>,
    },
}

impl Edit {
    pub(super) fn whole(old: Option<Node>, new: Option<Node>) -> Self {
        Edit { path: Vec::new(), old, new }
    }

    /// As `krender explain` takes it.
    pub(crate) fn field(&self) -> String {
        self.path.iter().fold(String::new(), |field, step| match step {
            Step::Key(key) => path::join_key(&field, key),
            Step::Item { name: Some(name), .. } => format!("{field}.[name={name}]"),
            Step::Item { index, .. } => format!("{field}.{index}"),
        })
    }

    /// The same for any object: without the names and positions of items.
    pub(crate) fn general_field(&self) -> String {
        self.path.iter().fold(String::new(), |field, step| match step {
            Step::Key(key) => path::join_key(&field, key),
            Step::Item { .. } => format!("{field}.*"),
        })
    }

    /// The keys on the way to it.
    pub(crate) fn keys(&self) -> Vec<&str> {
        self.path.iter().filter_map(|step| if let Step::Key(key) = step { Some(key.as_str()) } else { None }).collect()
    }

    /// The keys of a map that comes or goes whole.
    pub(crate) fn members(&self) -> Vec<&str> {
        let ((Some(map), None) | (None, Some(map))) = (&self.old, &self.new) else { return Vec::new() };
        map.entries().iter().map(|entry| entry.key.text.as_str()).collect()
    }

    /// Where the new value is written.
    pub(crate) fn span(&self) -> Option<Span> {
        self.new.as_ref().map(|value| value.span).filter(|span| *span != Span::NONE)
    }

    pub(crate) fn values(&self) -> Sides<Option<&Node>> {
        Sides { old: self.old.as_ref(), new: self.new.as_ref() }
    }

    pub(crate) fn is_whole(&self) -> bool {
        self.path.is_empty()
    }

    /// The field that this replaces, in the new resource.
    pub(super) fn replaced_in<'a>(&self, mut node: &'a mut Node) -> Option<&'a mut Node> {
        self.old.as_ref()?;
        for step in &self.path {
            node = match step {
                Step::Key(key) => node.get_mut(key)?,
                Step::Item { index, .. } => node.as_list_mut()?.get_mut(*index)?,
            };
        }
        Some(node)
    }

    pub(crate) fn is_removal(&self) -> bool {
        self.new.is_none()
    }

    /// RFC 6901.
    fn pointer(&self) -> String {
        let step = |step: &Step| match step {
            Step::Key(key) => pointer_step(key),
            Step::Item { position, .. } => format!("/{position}"),
        };
        self.path.iter().map(step).collect()
    }

    pub(super) fn mask(&mut self, finder: &Finder) {
        for step in &mut self.path {
            if let Step::Key(text) | Step::Item { name: Some(text), .. } = step {
                *text = finder.mask_text(text, MASK).into_owned();
            }
        }
        let mask = |side: &Option<Node>, mask| side.as_ref().map(|node| without_copies(node, finder, mask));
        let (mut old, mut new) = (mask(&self.old, MASK), mask(&self.new, MASK));
        // Where what is hidden has changed, the two masks have to differ.
        if let (Some(real), Some(shown)) = (self.texts(), old.as_ref().zip(new.as_ref()))
            && hidden_lines(real.0, shown.0.text()) != hidden_lines(real.1, shown.1.text())
        {
            (old, new) = (mask(&self.old, BEFORE), mask(&self.new, AFTER));
        }
        (self.old, self.new) = (old, new);
    }

    /// The texts, if this replaces one scalar with another.
    pub(crate) fn texts(&self) -> Option<(&str, &str)> {
        Some((self.old.as_ref()?.as_scalar()?, self.new.as_ref()?.as_scalar()?))
    }

    /// An operation of RFC 6902.
    pub(crate) fn operation(&self) -> Result<String> {
        let path = serde_json::Value::from(self.pointer());
        let Some(new) = &self.new else { return Ok(format!(r#"{{"op":"remove","path":{path}}}"#)) };
        let op = if self.old.is_some() { "replace" } else { "add" };
        Ok(format!(r#"{{"op":"{op}","path":{path},"value":{}}}"#, json::compact(new)?))
    }

    /// The values as YAML, with `-`, `+` or a space before each line.
    pub(crate) fn lines(&self) -> Result<Vec<String>> {
        let print = |node: &Option<Node>| match node {
            Some(node) => emit::document(node, &mut Vec::new()),
            None => Ok(String::new()),
        };
        let (old, new) = (print(&self.old)?, print(&self.new)?);
        let diff = TextDiff::configure().timeout(PATIENCE).diff_lines(&old, &new);
        let mut lines = Vec::new();
        for group in diff.grouped_ops(CONTEXT_LINES) {
            lines.extend((!lines.is_empty()).then(|| "  ...".to_owned()));
            lines.extend(group.iter().flat_map(|op| diff.iter_changes(op)).map(signed));
        }
        Ok(lines)
    }
}

fn signed(line: similar::Change<&str>) -> String {
    let sign = match line.tag() {
        ChangeTag::Delete => '-',
        ChangeTag::Insert => '+',
        ChangeTag::Equal => ' ',
    };
    format!("{sign} {}", line.value().trim_end_matches('\n'))
}

/// Every line of two texts, with `-`, `+` or a space before it.
pub(super) fn all_lines(old: &str, new: &str) -> Vec<String> {
    TextDiff::configure().timeout(PATIENCE).diff_lines(old, new).iter_all_changes().map(signed).collect()
}

/// The numbers, from 1, of the lines of `text` that `other` does not have in their place.
pub(crate) fn lines_only_in(text: &str, other: &str) -> HashSet<usize> {
    let diff = TextDiff::configure().timeout(PATIENCE).diff_lines(other, text);
    let edits = diff.ops().iter().filter(|op| op.tag() != DiffTag::Equal);
    edits.flat_map(|op| op.new_range()).map(|index| index + 1).collect()
}

fn hidden_lines<'a>(real: &'a str, shown: &str) -> Vec<&'a str> {
    let shown: HashSet<&str> = shown.lines().collect();
    real.lines().filter(|line| !shown.contains(line)).collect()
}

/// A tree to compare, and one of the same shape to show.
#[derive(Clone, Copy)]
pub(super) struct Side<'a> {
    pub(super) real: &'a Node,
    pub(super) shown: &'a Node,
}

impl Side<'_> {
    fn field(self, key: &str) -> Option<Self> {
        Some(Side { real: self.real.get(key)?, shown: self.shown.get(key)? })
    }

    fn item(self, index: usize) -> Self {
        Side { real: &self.real.items()[index], shown: &self.shown.items()[index] }
    }
}

pub(super) fn edits(old: Side, new: Side) -> Vec<Edit> {
    let mut edits = Vec::new();
    walk(Some(old), Some(new), &mut Vec::new(), &mut edits);
    edits
}

fn walk(old: Option<Side>, new: Option<Side>, path: &mut Vec<Step>, edits: &mut Vec<Edit>) {
    if let (Some(old), Some(new)) = (old, new) {
        match (&old.real.value, &new.real.value) {
            _ if old.real.same_content(new.real) => return,
            (Value::List(_), Value::List(_)) => return walk_lists(old, new, path, edits),
            (Value::Map(a), Value::Map(b)) => {
                for key in a.keys().chain(b.keys()).collect::<BTreeSet<_>>() {
                    path.push(Step::Key(key.to_owned()));
                    walk(old.field(key), new.field(key), path, edits);
                    path.pop();
                }
                return;
            }
            _ => {}
        }
    }
    let [old, new] = [old, new].map(|side| side.map(|side| side.shown.clone()));
    edits.push(Edit { path: path.clone(), old, new });
}

/// Lines items up by name if all have their own, and otherwise by content, so that an insertion is one edit.
fn walk_lists(old: Side, new: Side, path: &mut Vec<Step>, edits: &mut Vec<Edit>) {
    let by_name = [old, new].iter().all(|side| {
        let mut seen = HashSet::default();
        let names = side.real.items().iter().zip(side.shown.items()).map(|(real, shown)| (name(real), name(shown)));
        names.into_iter().all(|(real, shown)| !real.is_empty() && real == shown && seen.insert(real))
    });
    let key = |item: &Node| if by_name { name(item).to_owned() } else { json::compact(item).unwrap_or_default() };
    let [old_keys, new_keys] = [old, new].map(|side| Vec::from_iter(side.real.items().iter().map(key)));
    let deadline = Some(Instant::now() + PATIENCE);
    // The length of the part of the list that the edits so far have finished.
    let mut position = 0;
    for op in similar::capture_diff_slices_deadline(Algorithm::Myers, &old_keys, &new_keys, deadline) {
        let (tag, olds, news) = op.as_tag_tuple();
        let paired = if by_name && tag != DiffTag::Equal { 0 } else { olds.len().min(news.len()) };
        let both = olds.clone().zip(news.clone()).take(paired).map(|(a, b)| (Some(a), Some(b)));
        let removed = olds.skip(paired).map(|a| (Some(a), None));
        for (a, b) in both.chain(removed).chain(news.skip(paired).map(|b| (None, Some(b)))) {
            let name = b.map(|b| &new_keys[b]).or(a.map(|a| &old_keys[a])).filter(|_| by_name).cloned();
            path.push(Step::Item { index: b.or(a).unwrap_or_default(), position, name });
            walk(a.map(|a| old.item(a)), b.map(|b| new.item(b)), path, edits);
            path.pop();
            position += usize::from(b.is_some());
        }
    }
}

fn name(item: &Node) -> &str {
    item.text_at(&["name"])
}
