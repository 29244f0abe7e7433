//! The kinds that make other objects, such as an ExternalSecret its Secret. `makers.txt` opens with its syntax.

use std::sync::LazyLock;

use crate::kube::Object;
use crate::kube::route::FieldRoute;
use crate::kube::sections::{Sections, setting};
use crate::yaml::Node;

/// An object that a controller will make.
pub(crate) struct MadeObject<'a> {
    pub(crate) kind: &'static str,
    pub(crate) name: String,
    /// It stands for every object whose name starts with `name`.
    pub(crate) is_prefix: bool,
    /// Empty if it may be any.
    pub(crate) namespace: &'a str,
    /// `None` if they are not all known.
    pub(crate) keys: Option<Vec<&'a str>>,
}

struct MakerRow {
    kind: &'static str,
    /// Text, each piece followed by the values at a path.
    name: Vec<(&'static str, Option<FieldRoute>)>,
    is_prefix: bool,
    is_anywhere: bool,
    keys: Option<FieldRoute>,
    open: Vec<RowCondition>,
    only_if: Vec<RowCondition>,
}

struct RowCondition(FieldRoute, Option<&'static str>);

static TABLE: LazyLock<Sections<MakerRow>> = LazyLock::new(|| Sections::read(include_str!("makers.txt"), read_row));

fn read_row(words: &[&'static str]) -> Option<MakerRow> {
    let [kind, name, ref settings @ ..] = *words else { return None };
    let piece = |text: &'static str| {
        text.split_once('{').map_or((text, None), |(text, path)| (text, Some(FieldRoute::new(path))))
    };
    let test = |text: &'static str| match text.split_once('=') {
        Some((path, value)) => RowCondition(FieldRoute::new(path), Some(value)),
        None => RowCondition(FieldRoute::new(text), None),
    };
    let tests = |key| setting(settings, key).unwrap_or_default().split_terminator(',').map(test).collect();
    Some(MakerRow {
        kind,
        name: name.trim_end_matches('*').split_terminator('}').map(piece).collect(),
        is_prefix: name.ends_with('*'),
        is_anywhere: settings.contains(&"in=*"),
        keys: setting(settings, "keys").map(FieldRoute::new),
        open: tests("open"),
        only_if: tests("if"),
    })
}

pub(crate) fn made_by(object: &Node) -> impl Iterator<Item = MadeObject<'_>> {
    TABLE.of(object).flat_map(move |row| row.made(object))
}

/// What a cluster has without being given it.
pub(crate) fn in_every_cluster() -> impl Iterator<Item = MadeObject<'static>> {
    static NOTHING: LazyLock<Node> = LazyLock::new(Node::default);
    TABLE.named("", "Cluster").flat_map(|row| row.made(&NOTHING))
}

impl MakerRow {
    fn made<'a>(&self, object: &'a Node) -> Vec<MadeObject<'a>> {
        let holds = |RowCondition(path, value): &RowCondition| {
            path.first(object).is_some_and(|it| value.is_none_or(|v| it.text() == v))
        };
        if !self.only_if.is_empty() && !self.only_if.iter().any(holds) {
            return Vec::new();
        }
        let mut names = vec![String::new()];
        for (text, path) in &self.name {
            let values = path.as_ref().map_or(vec![""], |path| path.all(object).into_iter().map(Node::text).collect());
            names = names.iter().flat_map(|name| values.iter().map(move |it| format!("{name}{text}{it}"))).collect();
        }
        let keys_in = |node: &'a Node| node.as_map().map_or(vec![node.text()], |map| map.keys().collect());
        let keys = self.keys.as_ref().filter(|_| !self.open.iter().any(holds));
        let keys = keys.map(|path| path.all(object).into_iter().flat_map(keys_in).collect::<Vec<_>>());
        let namespace = if self.is_anywhere { "" } else { Object(object).namespace() };
        let made =
            |name| MadeObject { kind: self.kind, name, is_prefix: self.is_prefix, namespace, keys: keys.clone() };
        names.into_iter().map(made).collect()
    }
}
