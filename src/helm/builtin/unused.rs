//! `unused-value`: keys in the given values that the chart neither declares nor reads.
//!
//! A key is declared by a `values.yaml`, a schema or a dependency. It is read if this render looked at it, or if a
//! branch that was not taken could. Where that is in doubt, nothing is said.

use foldhash::{HashMap, HashSet};
use smol_str::SmolStr;

use super::chart::Chart;
use crate::diagnostic::secrets::Secrets;
use crate::diagnostic::source::Span;
use crate::diagnostic::suggest::{Vocabulary, closest};
use crate::diagnostic::{Diagnostic, code};
use crate::template::uses::{Path, Use};
use crate::template::{Map, Value};
use crate::yaml::{Entry, Node, Tag, retype};

/// Parts of the names of credentials. They are short, since the key at hand is probably misspelt.
const CREDENTIALS: [&str; 7] = ["pas", "pwd", "secr", "tok", "key", "cred", "auth"];

pub(in crate::helm) struct Unused {
    pub(in crate::helm) finding: Diagnostic,
    path: String,
    value: Node,
}

impl Unused {
    /// The places of the key and of all under it.
    pub(in crate::helm) fn spans(&self) -> Vec<Span> {
        let inner = nodes(&self.value).flat_map(|node| node.entries().iter().map(|it| it.key.span).chain([node.span]));
        inner.chain([self.finding.span]).collect()
    }

    /// The finding quotes its line, and a value that reaches no Secret is not known as a secret otherwise.
    pub(in crate::helm) fn hide_credentials(&self, secrets: &Secrets) {
        let words = format!("{} {}", self.path, self.finding.hints.join(" ")).to_lowercase();
        if CREDENTIALS.iter().any(|part| words.contains(part)) {
            nodes(&self.value).filter(|node| node.tag == Tag::Str).for_each(|node| secrets.add_credential(node.text()));
        }
    }
}

/// A node and all that are in it.
fn nodes(top: &Node) -> impl Iterator<Item = &Node> {
    let mut waiting = vec![top];
    std::iter::from_fn(move || {
        let node = waiting.pop()?;
        waiting.extend(node.entries().iter().map(|entry| &entry.value).chain(node.items()));
        Some(node)
    })
}

/// The keys of one map that nothing declares.
pub(super) struct Suspects {
    /// Of the map.
    path: Path,
    /// How many keys at the start of the path name subcharts.
    depth: usize,
    keys: Vec<SuspectKey>,
    /// The keys that are declared beside them, and where their values were set.
    neighbours: Vec<(SmolStr, Span)>,
}

struct SuspectKey {
    name: SmolStr,
    span: Span,
    value: Node,
}

impl Suspects {
    pub(super) fn origins(&self) -> impl Iterator<Item = Span> {
        self.neighbours.iter().map(|(_, origin)| *origin).chain(self.keys.iter().map(|key| key.span))
    }

    fn path_of(&self, name: &SmolStr) -> Path {
        [&self.path[..], std::slice::from_ref(name)].concat()
    }
}

/// All that declares the keys of one map.
#[derive(Default)]
struct Declarations<'a> {
    defaults: Vec<&'a Node>,
    schemas: Vec<&'a serde_json::Value>,
    /// The chart whose values start here.
    charts: Vec<&'a Chart>,
}

impl<'a> Declarations<'a> {
    fn add_chart(&mut self, chart: &'a Chart) {
        self.charts.push(chart);
        self.defaults.push(&chart.defaults);
        self.schemas.extend(chart.schema.as_ref().and_then(|schema| schema.tree()));
    }

    fn under(&self, key: &str) -> Self {
        let mut inner = Declarations {
            defaults: self.defaults.iter().filter_map(|node| node.get(key)).collect(),
            schemas: self.schemas.iter().filter_map(|schema| schema.get("properties")?.get(key)).collect(),
            charts: Vec::new(),
        };
        for chart in &self.charts {
            let aliased = chart.metadata.dependencies.iter().flatten().filter(|wanted| wanted.alias == key);
            let names: Vec<&str> = aliased.map(|wanted| wanted.name.as_str()).chain([key]).collect();
            chart
                .subcharts
                .iter()
                .filter(|sub| names.contains(&sub.metadata.name.as_str()))
                .for_each(|sub| inner.add_chart(sub));
        }
        inner
    }

    fn is_empty(&self) -> bool {
        self.defaults.is_empty() && self.schemas.is_empty()
    }

    /// An empty default, or a schema that does more than list keys, leaves the keys to the user.
    fn is_open(&self) -> bool {
        let says_more = |schema: &&serde_json::Value| {
            ["$ref", "allOf", "anyOf", "oneOf", "if", "patternProperties"].iter().any(|key| schema.get(key).is_some())
                || schema["additionalProperties"].is_object()
        };
        (self.charts.is_empty() && self.defaults.iter().all(|node| node.entries().is_empty()))
            || self.schemas.iter().any(says_more)
    }

    fn keys(&self) -> impl Iterator<Item = SmolStr> {
        let written = self.defaults.iter().flat_map(|node| node.entries()).map(|entry| entry.key.text.clone());
        let described = self.schemas.iter().filter_map(|schema| schema["properties"].as_object()).flatten();
        let subcharts = self.charts.iter().flat_map(|chart| &chart.subcharts).map(|sub| &sub.metadata.name);
        written.chain(described.map(|(key, _)| key).chain(subcharts).map(SmolStr::new))
    }
}

/// `merged` is what the templates will see.
pub(super) fn suspects(chart: &Chart, given: &[Node], merged: &Map) -> Vec<Suspects> {
    let mut top = Declarations::default();
    top.add_chart(chart);
    let mut suspects = Vec::new();
    for file in given.iter().filter(|file| !file.is_identical(&chart.defaults)) {
        collect(file, &top, merged, &mut Path::new(), 0, &mut suspects);
    }
    suspects
}

fn collect(
    given: &Node,
    declared: &Declarations,
    merged: &Map,
    path: &mut Path,
    depth: usize,
    suspects: &mut Vec<Suspects>,
) {
    let (is_open, mut keys) = (declared.is_open(), Vec::new());
    for Entry { key, value } in given.entries() {
        let name = retype::key_v11(key);
        // Globals are meant to be given to many charts, of which each reads some.
        if !declared.charts.is_empty() && matches!(name.as_str(), "global" | "tags") {
            continue;
        }
        // A later file may have replaced it, and is then judged in its place.
        let Some(live) = merged.get(&name) else { continue };
        let inner = declared.under(&key.text);
        path.push(name.clone());
        if !inner.is_empty() {
            let depth = if inner.charts.is_empty() { depth } else { path.len() };
            live.as_map().inspect(|live| collect(value, &inner, live, path, depth, suspects));
        } else if live.origin == key.span && !is_open {
            keys.push(SuspectKey { name, span: key.span, value: value.clone() });
        }
        path.pop();
    }
    if !keys.is_empty() {
        let origin = |key: &str| merged.get(key).as_ref().map_or(Span::NONE, |value: &Value| value.origin);
        let neighbours = declared.keys().map(|key| (key.clone(), origin(&key))).collect();
        suspects.push(Suspects { path: path.clone(), depth, keys, neighbours });
    }
}

/// `unseen` holds the origins of the values that the render did not look at.
pub(super) fn judge(chart: &Chart, given: &[Node], suspects: &[Suspects], unseen: &HashSet<Span>) -> Vec<Unused> {
    if !suspects.iter().flat_map(|map| &map.keys).any(|key| unseen.contains(&key.span)) {
        return Vec::new();
    }
    let uses = uses(&chart.and_subcharts(), given);
    let is_top_handed_on = uses.contains(&(vec!["Values".into()], Use::HandedOn));
    let mut by_field: HashMap<&str, Vec<&(Path, Use)>> = HashMap::default();
    for usage @ (fields, _) in &uses {
        for field in fields {
            by_field.entry(field).or_default().push(usage);
        }
    }
    let uses_of = |field: &str| by_field.get(field).into_iter().flatten().copied();
    let of_all_values =
        Vec::from_iter(uses_of("Values").filter(|(fields, _)| fields.last().is_some_and(|it| it == "Values")));
    let shallowest = shallowest_paths(&chart.defaults);

    let mut unused = Vec::new();
    for map in suspects {
        // If nothing but a switch was read of its map, the code that reads the rest may not have run.
        let was_read_by_key = map.neighbours.iter().any(|(key, origin)| {
            !matches!(key.as_str(), "enabled" | "create") && !origin.is_none() && !unseen.contains(origin)
        });
        let reaches = |(fields, how): &(Path, Use), path: &[SmolStr]| {
            let is_whole = *how == Use::Whole || (*how == Use::HandedOn && !was_read_by_key);
            may_reach(fields, is_whole, (path, map.depth), is_top_handed_on)
        };
        // A use that does not name a key can only reach it through a map around it, and so reaches any key there.
        let any_key = map.path_of(&SmolStr::new_static("\0"));
        let mut around = map.path.iter().flat_map(|field| uses_of(field)).chain(of_all_values.iter().copied());
        if around.any(|usage| reaches(usage, &any_key)) {
            continue;
        }
        let neighbours = Vocabulary::new(map.neighbours.iter().map(|(key, _)| key.as_str()));
        for SuspectKey { name, span, value } in map.keys.iter().filter(|key| unseen.contains(&key.span)) {
            let path = map.path_of(name);
            if !uses_of(name).any(|usage| reaches(usage, &path)) {
                let path = path.join(".");
                let message =
                    format!("the chart `{}` neither declares nor reads the value `{path}`", chart.metadata.name);
                let finding = Diagnostic::finding(code::UNUSED_VALUE, message).at(*span);
                let finding = with_hint(finding, name, &path, &neighbours, &shallowest);
                unused.push(Unused { finding, path, value: value.clone() });
            }
        }
    }
    unused
}

fn uses(charts: &[&Chart], given: &[Node]) -> HashSet<(Path, Use)> {
    let mut uses = HashSet::default();
    let mut note = |fields: &[SmolStr], how| uses.extend([(fields.to_vec(), how)]);
    for chart in charts {
        chart
            .templates
            .iter()
            .filter_map(|template| template.parsed(chart.helm).ok())
            .for_each(|file| file.uses(&mut |fields, how, _| note(fields, how)));
        for wanted in chart.metadata.dependencies.iter().flatten() {
            let imports = wanted
                .imports
                .iter()
                .flat_map(|(child, parent)| [format!("{}.{child}", wanted.local_name()), parent.clone()]);
            for path in wanted.condition.split(',').map(str::to_owned).chain(imports) {
                note(&format!("Values.{}", path.trim()).split('.').map(SmolStr::new).collect::<Path>(), Use::Whole);
            }
        }
        // Files and values may go through `tpl`.
        chart
            .files
            .iter()
            .filter_map(|(_, bytes)| str::from_utf8(bytes).ok())
            .for_each(|text| mentions(text, &mut note));
    }
    let files = given.iter().chain(charts.iter().map(|chart| &chart.defaults));
    files.flat_map(nodes).for_each(|node| mentions(node.text(), &mut note));
    uses
}

fn mentions(text: &str, note: &mut impl FnMut(&[SmolStr], Use)) {
    for (at, _) in text.match_indices(".Values.") {
        let chain =
            text[at + 1..].split(|c: char| !c.is_alphanumeric() && c != '_' && c != '.').next().unwrap_or_default();
        note(&chain.split('.').map(SmolStr::new).collect::<Path>(), Use::Whole);
    }
}

/// Whether `fields` may name the key at `path` or, if it is used whole, a map around it.
fn may_reach(fields: &[SmolStr], is_whole: bool, (path, depth): (&[SmolStr], usize), is_top_handed_on: bool) -> bool {
    let fits = |fields: &[SmolStr], start: usize| {
        fields.starts_with(&path[start..]) || (is_whole && path[start..].starts_with(fields))
    };
    match fields.iter().position(|field| field == "Values") {
        Some(top) => (0..=depth).any(|start| fits(&fields[top + 1..], start)),
        // They start from some map. After a `dict`, their first is a key of that.
        None => [fields, fields.get(1..).unwrap_or_default()]
            .into_iter()
            .filter(|fields| !fields.is_empty())
            .any(|fields| (0..path.len()).any(|start| (start > depth || is_top_handed_on) && fits(fields, start))),
    }
}

fn with_hint(
    finding: Diagnostic,
    name: &str,
    path: &str,
    neighbours: &Vocabulary,
    shallowest: &HashMap<&str, String>,
) -> Diagnostic {
    // `--set` nests at a dot, and a file does not.
    if let Some((first, _)) = name.split_once('.')
        && neighbours.near(first).contains(&first)
    {
        return finding.hint(format_args!("in a file, a dot does not nest: indent the rest under `{first}:`"));
    }
    if let Some(key) = closest(name, neighbours.near(name)) {
        let above = path.strip_suffix(name).unwrap_or_default();
        return finding.hint(format_args!("did you mean `{above}{key}`?")).corrected_by(name, key);
    }
    // A declared key of the same name is what a slip in the indentation misses.
    let last = name.rsplit('.').next().unwrap_or_default();
    match shallowest.get(last).filter(|found| found.ends_with(name)) {
        Some(meant) => finding.hint(format_args!("did you mean `{meant}`?")),
        None => finding.hint("remove it, or look for its new name in the chart's `values.yaml`"),
    }
}

/// For each name of a declared key, the path of the one that lies nearest the top.
fn shallowest_paths(defaults: &Node) -> HashMap<&str, String> {
    let mut paths = HashMap::default();
    let mut waiting = std::collections::VecDeque::from([(String::new(), defaults)]);
    while let Some((above, node)) = waiting.pop_front() {
        for Entry { key, value } in node.entries() {
            paths.entry(key.text.as_str()).or_insert_with(|| format!("{above}{}", key.text));
            if !value.entries().is_empty() {
                waiting.push_back((format!("{above}{}.", key.text), value));
            }
        }
    }
    paths
}
