//! Who wrote each value of a resource, from the states that it went through.

use foldhash::HashMap;

use crate::diagnostic::Result;
use crate::diagnostic::source::{Location, SourceName, Sources, Span};
use crate::kustomize::resource::{Resource, Step, Version};
use crate::yaml::{self, Entry, Node, Value};

/// A patch repeats these only to say what it is for.
const ADDRESS: [&str; 4] = ["apiVersion", "kind", "name", "namespace"];

/// A step's write to one field.
#[derive(Clone)]
pub(crate) struct Write {
    /// An index into the resource's versions.
    pub(crate) version: usize,
    /// Where the value, or else the entry that caused it, is written.
    pub(crate) place: Option<Location>,
}

pub(crate) struct Blame<'a> {
    pub(crate) sources: &'a Sources,
    /// All of the build, among which a reference has its target.
    pub(crate) resources: &'a [Resource],
    pub(crate) versions: &'a [Version],
}

/// One field in each version of a resource.
type States<'a> = [Option<&'a Node>];

impl<'a> Blame<'a> {
    /// Every write to a field, oldest first.
    pub(crate) fn writes(&self, key: &str, states: &States) -> Vec<Write> {
        (0..states.len()).filter_map(|version| self.write(key, states, version)).collect()
    }

    fn write(&self, key: &str, states: &States, version: usize) -> Option<Write> {
        let (old, new) = (version.checked_sub(1).and_then(|earlier| states[earlier]), states[version]);
        let Version { step, entry, .. } = &self.versions[version];
        let written = new.and_then(|new| self.fresh_place(old, new));
        let is_same = match (old, new) {
            (Some(old), Some(new)) => same_text(old, new),
            (old, new) => old.is_none() && new.is_none(),
        };
        // A patch that repeats a value overrides it all the same: editing the base would change nothing.
        let repeats =
            written.is_some() && !ADDRESS.contains(&key) && matches!(step, Step::Transformer(_) | Step::Generator);
        if is_same && !repeats {
            return None;
        }
        let place = match step {
            Step::Reference => new.and_then(|name| self.namer(name.text())).or(written),
            Step::Hash => self.in_file(self.versions[version].node.span),
            _ => written.or_else(|| self.in_file(*entry)),
        };
        Some(Write { version, place: place.or_else(|| self.sources.locate(new?.span)) })
    }

    /// Where the first value in `new` that `old` lacks is written.
    fn fresh_place(&self, old: Option<&Node>, new: &Node) -> Option<Location> {
        let Some(old) = old else { return self.in_file(new.span) };
        match &new.value {
            Value::Scalar(_) if old.span == new.span => None,
            Value::Scalar(_) => self.in_file(new.span),
            _ if old.is_identical(new) => None,
            Value::Map(map) => {
                let is_repeated = |it: &&Entry| {
                    ADDRESS.contains(&it.key.text.as_str())
                        && old.get(&it.key.text).is_some_and(|old| same_text(old, &it.value))
                };
                let mut entries = map.entries().iter().filter(|it| !is_repeated(it));
                entries.find_map(|it| self.fresh_place(old.get(&it.key.text), &it.value))
            }
            Value::List(items) => {
                let earlier = Items::of(old);
                items.iter().enumerate().find_map(|(index, item)| self.fresh_place(earlier.find(item, index), item))
            }
        }
    }

    /// A place in a chart's or a program's output is none that the user could edit.
    fn in_file(&self, span: Span) -> Option<Location> {
        let is_remote = |label: &str| label.contains("//");
        self.sources.trace(span).filter(|place| match &place.source.name {
            SourceName::Label(label) | SourceName::Answer(label) => is_remote(label),
            SourceName::Rendered { .. } => false,
            _ => true,
        })
    }

    /// The place that gave a renamed resource its last name.
    fn namer(&self, name: &str) -> Option<Location> {
        let renamed = self.resources.iter().filter(|it| it.id().name == name && it.original().name != name);
        renamed.into_iter().find_map(|target| {
            let blame = Blame { versions: target.trail.versions(), ..*self };
            let names = Vec::from_iter(blame.versions.iter().map(|version| version.node.at(&["metadata", "name"])));
            let own = (0..names.len()).rev().filter(|&version| blame.versions[version].step != Step::Reference);
            own.into_iter().find_map(|version| blame.write("name", &names, version))?.place
        })
    }

    /// The states of the field that `path` names in the last version that has it. List items are followed as they move.
    pub(crate) fn states(&self, path: &[String]) -> Result<Vec<Option<&'a Node>>> {
        let mut states: Vec<Option<&Node>> = self.versions.iter().map(|version| Some(&version.node)).collect();
        for part in path.chunks(1) {
            let child = |node: &'a Node| -> Result<Option<(&'a Node, usize)>> {
                // A key may look like an index.
                let position = match node.as_map() {
                    Some(map) => map.position(&part[0]),
                    None => crate::yaml::path::follow(node, part)?.positions.first().copied(),
                };
                Ok(position.map(|at| (node.items().get(at).unwrap_or_else(|| &node.entries()[at].value), at)))
            };
            let found: Vec<_> = states.iter().map(|state| state.map_or(Ok(None), child)).collect::<Result<_>>()?;
            states = match found.iter().rposition(Option::is_some) {
                Some(last)
                    if states[last].is_some_and(|node| node.as_list().is_some()) && !part[0].starts_with('[') =>
                {
                    let lists = Vec::from_iter(states.iter().map(|state| state.map(Items::of)));
                    follow_item(&lists, last, found[last].map_or(0, |(_, index)| index))
                }
                _ => found.into_iter().map(|child| Some(child?.0)).collect(),
            };
        }
        Ok(states)
    }

    /// The last write to each line of `document`, which is the last version in print.
    pub(crate) fn lines(&self, document: &str) -> Result<Vec<Option<Write>>> {
        let source = self.sources.add(SourceName::Label("the output".to_owned()), document.to_owned())?;
        let mut lines = vec![None; document.lines().count()];
        let states = Vec::from_iter(self.versions.iter().map(|version| Some(&version.node)));
        for printed in &yaml::parse_stream(&source)?.documents {
            self.blame_lines("", printed, &states, &mut lines);
        }
        // The further lines of a long value.
        for line in 1..lines.len() {
            lines[line] = lines[line].take().or_else(|| lines[line - 1].clone());
        }
        Ok(lines)
    }

    fn blame_lines(&self, key: &str, printed: &Node, states: &States, lines: &mut [Option<Write>]) {
        if printed.items().is_empty() && printed.entries().is_empty() {
            let last = (0..states.len()).rev().find_map(|version| self.write(key, states, version));
            return self.mark(printed.span, last, lines);
        }
        for Entry { key, value } in printed.entries() {
            let children = Vec::from_iter(states.iter().map(|state| state.and_then(|node| node.get(&key.text))));
            self.mark(key.span, self.maker(&key.text, states, &children), lines);
            self.blame_lines(&key.text, value, &children, lines);
        }
        let lists = Vec::from_iter(states.iter().map(|state| state.map(Items::of)));
        for (index, item) in printed.items().iter().enumerate() {
            self.blame_lines("", item, &follow_item(&lists, lists.len() - 1, index), lines);
        }
    }

    /// The line that opens a map or a list belongs to the step that first filled it.
    fn maker(&self, key: &str, parents: &States, states: &States) -> Option<Write> {
        let unfilled = states.iter().rposition(|state| state.is_none_or(Node::is_null_or_empty));
        let version = unfilled.map_or(0, |unfilled| unfilled + 1);
        let span = parents.get(version).copied()??.as_map()?.entry(key)?.key.span;
        // A key that a step makes on its way has only the position of something around it.
        let is_borrowed = unfilled.is_some_and(|before| {
            self.versions[before].node.span == span || parents[before].is_some_and(|parent| parent.span == span)
        });
        let place = self.in_file(span).filter(|_| !is_borrowed).or_else(|| self.in_file(self.versions[version].entry));
        Some(Write { version, place: place.or_else(|| self.sources.locate(span)) })
    }

    fn mark(&self, printed: Span, write: Option<Write>, lines: &mut [Option<Write>]) {
        if let Some(line) = self.sources.locate(printed).and_then(|place| lines.get_mut(place.line - 1)) {
            *line = write;
        }
    }
}

/// The states of the item that is at `index` in the version `last`.
fn follow_item<'a>(lists: &[Option<Items<'a>>], last: usize, index: usize) -> Vec<Option<&'a Node>> {
    let mut states = vec![None; lists.len()];
    let mut item = lists[last].as_ref().and_then(|list| list.all.get(index));
    for version in (0..=last).rev() {
        item = item.zip(lists[version].as_ref()).and_then(|(item, list)| {
            if version == last { Some(item) } else { list.earlier(item, index, lists[version + 1].as_ref()) }
        });
        states[version] = item;
    }
    states
}

/// A list whose items can be told again in another version.
struct Items<'a> {
    all: &'a [Node],
    by_span: HashMap<Span, &'a Node>,
    by_name: HashMap<&'a str, &'a Node>,
}

impl<'a> Items<'a> {
    fn of(list: &'a Node) -> Self {
        let all = list.items();
        let by_name = all.iter().map(|item| (item.text_at(&["name"]), item)).filter(|(name, _)| !name.is_empty());
        Items { all, by_span: all.iter().map(|item| (item.span, item)).collect(), by_name: by_name.collect() }
    }

    /// The item that is written in the same place, or else has the same name.
    fn same(&self, item: &Node, index: usize) -> Option<&'a Node> {
        let in_place = self.all.get(index).filter(|other| other.span == item.span);
        in_place.or_else(|| self.by_span.get(&item.span).or_else(|| self.by_name.get(item.text_at(&["name"]))).copied())
    }

    fn find(&self, item: &Node, index: usize) -> Option<&'a Node> {
        self.same(item, index).or_else(|| self.all.get(index))
    }

    /// What an item of the `next` version was in this one. It replaced the one in its position, unless that lives on.
    fn earlier(&self, item: &Node, index: usize, next: Option<&Items>) -> Option<&'a Node> {
        let is_gone = |other: &&Node| next.is_none_or(|next| next.same(other, index).is_none());
        self.same(item, index).or_else(|| self.all.get(index).filter(is_gone))
    }
}

/// Steps retag scalars without changing them.
fn same_text(a: &Node, b: &Node) -> bool {
    a.is_identical(b)
        || match (&a.value, &b.value) {
            (Value::Scalar(a), Value::Scalar(b)) => a == b,
            (Value::List(a), Value::List(b)) => {
                a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| same_text(a, b))
            }
            (Value::Map(a), Value::Map(b)) => {
                a.len() == b.len()
                    && a.entries().iter().all(|it| b.get(&it.key.text).is_some_and(|other| same_text(&it.value, other)))
            }
            _ => false,
        }
}
