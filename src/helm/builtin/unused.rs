//! `unused-value`: keys in the given values that the chart neither declares nor reads.
//!
//! A key is declared by a `values.yaml`, a schema or a dependency. It is read if this render looked at it, or if a
//! branch that was not taken could. Where that is in doubt, nothing is said.

use foldhash::HashSet;
use smol_str::SmolStr;

use super::chart::Chart;
use crate::diagnostic::secrets::Secrets;
use crate::diagnostic::source::Span;
use crate::diagnostic::{Diagnostic, code, suggest};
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

/// A key that nothing declares.
pub(super) struct Suspect {
    path: Path,
    /// How many keys at the start of the path name subcharts.
    depth: usize,
    span: Span,
    value: Node,
    /// The keys that are declared beside it, and where their values were set.
    neighbours: Vec<(SmolStr, Span)>,
}

impl Suspect {
    pub(super) fn origins(&self) -> impl Iterator<Item = Span> {
        self.neighbours.iter().map(|(_, origin)| *origin).chain([self.span])
    }
}

/// All that declares the keys of one map.
#[derive(Default)]
struct Declared<'a> {
    defaults: Vec<&'a Node>,
    schemas: Vec<&'a serde_json::Value>,
    /// The chart whose values start here.
    charts: Vec<&'a Chart>,
}

impl<'a> Declared<'a> {
    fn add_chart(&mut self, chart: &'a Chart) {
        self.charts.push(chart);
        self.defaults.push(&chart.defaults);
        self.schemas.extend(chart.schema.as_ref().and_then(|schema| schema.tree()));
    }

    fn under(&self, key: &str) -> Self {
        let mut inner = Declared {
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
pub(super) fn suspects(chart: &Chart, given: &[Node], merged: &Map) -> Vec<Suspect> {
    let mut top = Declared::default();
    top.add_chart(chart);
    let mut suspects = Vec::new();
    for file in given.iter().filter(|file| !file.is_identical(&chart.defaults)) {
        collect(file, &top, merged, &mut Path::new(), 0, &mut suspects);
    }
    suspects
}

fn collect(
    given: &Node,
    declared: &Declared,
    merged: &Map,
    path: &mut Path,
    depth: usize,
    suspects: &mut Vec<Suspect>,
) {
    for Entry { key, value } in given.entries() {
        let name = retype::key_v11(key);
        // Globals are meant to be given to many charts, of which each reads some.
        if !declared.charts.is_empty() && matches!(name.as_str(), "global" | "tags") {
            continue;
        }
        // A later file may have replaced it, and is then judged in its place.
        let Some(live) = merged.get(&name) else { continue };
        let inner = declared.under(&key.text);
        path.push(name);
        if !inner.is_empty() {
            let depth = if inner.charts.is_empty() { depth } else { path.len() };
            live.as_map().inspect(|live| collect(value, &inner, live, path, depth, suspects));
        } else if live.origin == key.span && !declared.is_open() {
            let origin = |key: &str| merged.get(key).as_ref().map_or(Span::NONE, |value: &Value| value.origin);
            let neighbours = declared.keys().map(|key| (key.clone(), origin(&key))).collect();
            suspects.push(Suspect { path: path.clone(), depth, span: key.span, value: value.clone(), neighbours });
        }
        path.pop();
    }
}

/// `unseen` holds the origins of the values that the render did not look at.
pub(super) fn judge(chart: &Chart, given: &[Node], suspects: &[Suspect], unseen: &HashSet<Span>) -> Vec<Unused> {
    let mut left: Vec<&Suspect> = suspects.iter().filter(|suspect| unseen.contains(&suspect.span)).collect();
    if left.is_empty() {
        return Vec::new();
    }
    let charts = chart.and_subcharts();
    let uses = uses(&charts, given);
    let is_top_handed_on = uses.contains(&(vec!["Values".into()], Use::HandedOn));
    left.retain(|suspect| {
        // If nothing but a switch was read of its map, the code that reads the rest may not have run.
        let was_read_by_key = suspect.neighbours.iter().any(|(key, origin)| {
            !matches!(key.as_str(), "enabled" | "create") && !origin.is_none() && !unseen.contains(origin)
        });
        let counts = |how: Use| how == Use::Whole || (how == Use::HandedOn && !was_read_by_key);
        !uses.iter().any(|(fields, how)| may_reach(fields, counts(*how), suspect, is_top_handed_on))
    });
    left.into_iter()
        .map(|suspect| Unused {
            finding: report(suspect, chart),
            path: suspect.path.join("."),
            value: suspect.value.clone(),
        })
        .collect()
}

fn uses(charts: &[&Chart], given: &[Node]) -> HashSet<(Path, Use)> {
    let mut uses = HashSet::default();
    let mut note = |fields: &[SmolStr], how| uses.extend([(fields.to_vec(), how)]);
    for chart in charts {
        chart.templates.iter().filter_map(|template| template.parsed().ok()).for_each(|file| file.uses(&mut note));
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

/// Whether `fields` may name the suspect or, if it is used whole, a map around it.
fn may_reach(fields: &[SmolStr], is_whole: bool, suspect: &Suspect, is_top_handed_on: bool) -> bool {
    let path = &suspect.path;
    let fits = |fields: &[SmolStr], start: usize| {
        fields.starts_with(&path[start..]) || (is_whole && path[start..].starts_with(fields))
    };
    match fields.iter().position(|field| field == "Values") {
        Some(top) => (0..=suspect.depth).any(|start| fits(&fields[top + 1..], start)),
        // They start from some map. After a `dict`, their first is a key of that.
        None => [fields, fields.get(1..).unwrap_or_default()].into_iter().filter(|fields| !fields.is_empty()).any(
            |fields| (0..path.len()).any(|start| (start > suspect.depth || is_top_handed_on) && fits(fields, start)),
        ),
    }
}

fn report(suspect: &Suspect, chart: &Chart) -> Diagnostic {
    let (name, dotted) = (&suspect.path[suspect.path.len() - 1], suspect.path.join("."));
    let message = format!("the chart `{}` neither declares nor reads the value `{dotted}`", chart.metadata.name);
    let finding = Diagnostic::finding(code::UNUSED_VALUE, message).at(suspect.span);
    // `--set` nests at a dot, and a file does not.
    if let Some((first, _)) = name.split_once('.')
        && suspect.neighbours.iter().any(|(key, _)| key == first)
    {
        return finding.hint(format_args!("in a file, a dot does not nest: indent the rest under `{first}:`"));
    }
    let beside = suggest::closest(name, suspect.neighbours.iter().map(|(key, _)| key.as_str()));
    let beside = beside.map(|key| format!("{}{key}", dotted.strip_suffix(name.as_str()).unwrap_or_default()));
    match beside.or_else(|| elsewhere(&chart.defaults, &suspect.path)) {
        Some(meant) => finding.hint(format_args!("did you mean `{meant}`?")),
        None => finding.hint("remove it, or look for its new name in the chart's `values.yaml`"),
    }
}

/// The declared key of the same name that lies nearest the top, as after a slip in the indentation.
fn elsewhere(defaults: &Node, path: &[SmolStr]) -> Option<String> {
    let name = path.last()?;
    let mut level = vec![(String::new(), defaults)];
    while !level.is_empty() {
        let entries = level.iter().flat_map(|(above, node)| node.entries().iter().map(move |entry| (above, entry)));
        level = entries.map(|(above, entry)| (format!("{above}.{}", entry.key.text), &entry.value)).collect();
        if let Some((found, _)) = level.iter().find(|(found, _)| found.ends_with(&format!(".{name}"))) {
            return Some(found[1..].to_owned());
        }
    }
    None
}
