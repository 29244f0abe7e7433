//! What a line becomes in each overlay and cluster, and who has the last word on it.

use std::fmt::Write;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};

use super::charts::{self, ChartValue};
use super::cursor::Cursor;
use super::readers::{Readers, Written};
use crate::diagnostic::secrets::MASK;
use crate::diagnostic::{Result, printable};
use crate::report::explain::describe;
use crate::review::explain::{Author, Traced};
use crate::session::Workspace;
use crate::yaml::path::join_key;

/// Fields that are traced. A line such as `namespace:` writes one in every object.
const MOST_TRACED: usize = 400;
const MOST_OUTCOMES: usize = 12;
const MOST_NAMES: usize = 6;
const MOST_LINES_OF_VALUE: usize = 10;

/// What a field ends as.
#[derive(PartialEq, Eq, Hash)]
struct Outcome {
    /// `None` if a step removes it.
    value: Option<String>,
    writer: String,
}

/// Plain text, masked. `None` if there is nothing to say.
pub(crate) fn hover(workspace: &Arc<Workspace>, cursor: &Cursor) -> Result<Option<String>> {
    let readers = Readers::of(workspace, &cursor.file)?;
    let mut text = String::new();
    for value in charts::values_at(&readers, cursor) {
        add_chart_value(&value, &readers, &mut text);
    }
    if cursor.field.is_some() || cursor.is_in_template {
        add_outcomes(&readers.written_by(cursor), &readers, &mut text)?;
    }
    let masked = readers.sources().secrets.finder().mask_text(text.trim_end(), MASK).into_owned();
    Ok(Some(printable::lines(&masked).into_owned()).filter(|text| !text.is_empty()))
}

fn add_chart_value(value: &ChartValue, readers: &Readers, text: &mut String) {
    let _ = writeln!(text, "{} of the chart {}", value.path.join("."), value.chart);
    match value.shown_default() {
        Some(default) => add_value("  default: ", &default, text),
        None => text.push_str("  no default\n"),
    }
    if let Some(description) = &value.description {
        add_value("  ", description, text);
    }
    let places = value.reads.iter().filter_map(|span| readers.sources().locate(*span));
    let places: IndexSet<String> = places.map(|place| from_chart_top(&place.to_string()).to_owned()).collect();
    if !places.is_empty() {
        let _ = writeln!(text, "  used in {}", some_of(&places));
    }
    text.push('\n');
}

/// The way to a chart in the cache tells nobody anything.
fn from_chart_top(place: &str) -> &str {
    place.rfind("templates/").map_or(place, |start| &place[start..])
}

fn add_outcomes(written: &[Written], readers: &Readers, text: &mut String) -> Result<()> {
    let mut fields: IndexMap<String, IndexMap<Outcome, IndexSet<String>>> = IndexMap::new();
    for field in written.iter().take(MOST_TRACED) {
        let traced = Traced::of(readers.sources().clone(), field.reader.output.resources.clone(), field.index);
        let Some((author, value)) = traced.writes(&field.path)?.pop() else { continue };
        let outcomes = fields.entry(title(field)).or_default();
        outcomes.entry(Outcome { value, writer: writer(&author) }).or_default().insert(field.reader.name.clone());
    }
    let mut shown = 0;
    let mut left_out = written.len().saturating_sub(MOST_TRACED);
    for (title, outcomes) in fields {
        if shown < MOST_OUTCOMES {
            let _ = writeln!(text, "{title}");
        }
        for (Outcome { value, writer }, targets) in outcomes {
            if shown == MOST_OUTCOMES {
                left_out += targets.len();
                continue;
            }
            shown += 1;
            add_value("  ", value.as_deref().unwrap_or("(removed)"), text);
            let _ = writeln!(text, "    in {}\n    from {writer}", some_of(&targets));
        }
    }
    if left_out > 0 {
        let _ = writeln!(text, "and {left_out} more");
    }
    Ok(())
}

/// The same in every overlay: the object's first name, and list items by theirs.
fn title(field: &Written) -> String {
    let resource = field.resource();
    let mut path = String::new();
    let mut node = Some(&resource.node);
    for part in &field.path {
        let item = node.and_then(|list| list.items().get(part.parse::<usize>().ok()?));
        node = item.or_else(|| node?.get(part));
        path = match item.map(|item| item.text_at(&["name"])).filter(|name| !name.is_empty()) {
            Some(name) => format!("{path}.[name={name}]"),
            None => join_key(&path, part),
        };
    }
    format!("{}/{} {path}", resource.id().kind, resource.original().name)
}

fn writer(author: &Author) -> String {
    match (&author.value, &author.place) {
        (Some(value), Some(template)) => format!("{value}, through {}", from_chart_top(&template.to_string())),
        (None, Some(place)) => format!("{place} ({})", describe(&author.step)),
        (_, None) => describe(&author.step).to_owned(),
    }
}

fn add_value(lead: &str, value: &str, text: &mut String) {
    for (index, line) in value.lines().enumerate() {
        let lead = if index == 0 { lead.to_owned() } else { " ".repeat(lead.len()) };
        if index == MOST_LINES_OF_VALUE {
            let _ = writeln!(text, "{lead}…");
            return;
        }
        let _ = writeln!(text, "{lead}{line}");
    }
}

fn some_of(names: &IndexSet<String>) -> String {
    let shown = Vec::from_iter(names.iter().take(MOST_NAMES).map(String::as_str)).join(", ");
    match names.len().saturating_sub(MOST_NAMES) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
