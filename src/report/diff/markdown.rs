//! A diff as a comment on a pull request. Users' text stands only in code, where it can mention and link nothing.

use super::noise::{LeftOut, Noise};
use super::sections::{self, Section};
use super::summary::{self, Notice};
use super::text;
use crate::diagnostic::{Level, Report, Result};
use crate::report::page::Page;
use crate::review::diff::{Diff, TargetDiff};
use crate::session::checkout::BaseChoice;
use crate::util::count;

/// GitHub takes 65,536 characters. The rest is for the notes on what is left out, and for a workflow's own words.
const MOST_BYTES: usize = 64_000;
/// For the hazards, for the table, and for each fenced block, so that none crowds out the rest.
const PART_BYTES: usize = 12_000;
const MOST_PLACES: usize = 20;
/// A longer table is folded.
const MOST_OPEN_ROWS: usize = 10;

pub(crate) fn comment(diff: &Diff, noise: &Noise) -> Result<String> {
    let targets = &diff.targets;
    let mut out = format!("### {}\n", summary::headline(targets));
    out.push_str(&alert("CAUTION", summary::hazards(targets).iter().map(notice), PART_BYTES, "warning"));
    let remark = |remark: &Report| code(&remark.one_line());
    out.push_str(&alert("IMPORTANT", diff.remarks.iter().map(remark), PART_BYTES / 2, "remark"));
    out.push_str(&alert("NOTE", summary::cautions(targets).iter().map(notice), PART_BYTES / 2, "caution"));
    out.push_str(&fit(facts(diff, noise).into_iter(), PART_BYTES / 2, "note"));
    let images = summary::images(targets);
    if !images.is_empty() {
        let item = |change| format!("- {}\n", code(&summary::image_change(change)));
        out.push_str(&format!("\nImages:\n\n{}", fit(images.keys().copied().map(item), PART_BYTES / 2, "image")));
    }
    out.push_str(&table(targets));
    let sections = sections::sections(targets, noise)?;
    out.push_str(&fit(sections.iter().map(section), MOST_BYTES.saturating_sub(out.len()), "change"));
    Ok(out)
}

/// A list in one of GitHub's boxes. It is empty without items.
fn alert(kind: &str, items: impl Iterator<Item = String>, bytes: usize, noun: &str) -> String {
    let items = fit(items.map(|item| format!("> - {item}\n")), bytes, noun);
    if items.is_empty() { items } else { format!("\n> [!{kind}]\n{items}") }
}

fn notice(Notice { level, message, hints, places, .. }: &Notice) -> String {
    let mut text = format!("{} in {}", prose(message), list(places));
    for hint in hints.iter().filter(|_| *level == Level::Error) {
        text.push_str(&format!("<br>{}", prose(hint)));
    }
    text
}

/// A paragraph each.
fn facts(diff: &Diff, noise: &Noise) -> Vec<String> {
    let mut facts = Vec::new();
    if !diff.unread.is_empty() {
        facts.push(format!("No root reads {}", count(diff.unread.len(), "changed file")));
    }
    if let Some(base) = diff.base.as_ref().filter(|base| !matches!(base.choice, BaseChoice::Head)) {
        facts.push(format!("Compared with {}", code(&base.commit)));
    }
    let LeftOut { edits, keys } = noise.left_out(&diff.targets);
    if edits > 0 {
        facts.push(format!("Left out: {} to {}", count(edits, "change"), list(&Vec::from_iter(keys))));
    }
    let restarts = summary::restarts(&diff.targets);
    if !restarts.is_empty() {
        facts.push(format!("Pods will restart: {}", list(&restarts)));
    }
    facts.into_iter().map(|fact| format!("\n{fact}.\n")).collect()
}

fn table(targets: &[TargetDiff]) -> String {
    let rows = Vec::from_iter(targets.iter().filter(|target| target.differs()).map(row));
    let count_of_rows = rows.len();
    let table = format!("\n| Root | Objects |\n|---|---|\n{}", fit(rows.into_iter(), PART_BYTES, "root"));
    match count_of_rows {
        0 => String::new(),
        1..=MOST_OPEN_ROWS => table,
        many => folded(&count(many, "root"), &table),
    }
}

fn row(target: &TargetDiff) -> String {
    let mut name = code(&target.name);
    if let Some(destination) = target.app.as_ref().and_then(|app| app.destination.as_ref()) {
        name.push_str(&format!(" to {}", code(destination)));
    }
    if let Some(remark) = target.remark() {
        name.push_str(&format!(" **{remark}**"));
    }
    format!("| {name} | {} |\n", summary::tally(target.changes.iter()).join(", "))
}

fn section(section: &Section) -> String {
    let mut page = Page::default();
    text::hunks(&mut page, section, "");
    let mut body = page.text;
    if body.len() > PART_BYTES {
        let end = body.as_bytes()[..PART_BYTES].iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
        let rest = count(body[end..].lines().count(), "more line");
        body.replace_range(end.., &format!("  ... and {rest}\n"));
    }
    let longest_run = body.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    let roots = count(section.places.len(), "place");
    let word = section.fate.map_or(section.action.word(), |fate| fate.word());
    let summary = format!("{} {word} in {roots}", code(&section.title));
    let reason = section.reason.as_ref().map(|reason| format!(", since {}", code(reason))).unwrap_or_default();
    let objects = if section.objects.is_empty() { String::new() } else { format!(": {}", list(&section.objects)) };
    folded(&summary, &format!("\n<p>In {}{objects}{reason}</p>\n\n{fence}diff\n{body}{fence}\n", list(&section.places)))
}

fn folded(summary: &str, body: &str) -> String {
    format!("\n<details><summary>{summary}</summary>\n{body}\n</details>\n")
}

/// The pieces that fit, and a count of the others.
fn fit(pieces: impl Iterator<Item = String>, bytes: usize, noun: &str) -> String {
    let (mut out, mut left_out) = (String::new(), 0);
    for piece in pieces {
        if out.len() + piece.len() <= bytes {
            out.push_str(&piece);
        } else {
            left_out += 1;
        }
    }
    if left_out > 0 {
        out.push_str(&format!("\n{} did not fit; `krender diff` shows all.\n", count(left_out, noun)));
    }
    out
}

fn list(places: &[String]) -> String {
    let shown = Vec::from_iter(places.iter().take(MOST_PLACES).map(|place| code(place))).join(", ");
    match places.len().saturating_sub(MOST_PLACES) {
        0 => shown,
        rest => format!("{shown} and {rest} more"),
    }
}

/// A message, with what it has in backticks as code. One that quotes a program may hold anything, so it is all code.
fn prose(message: &str) -> String {
    let parts: Vec<&str> = message.split('`').collect();
    let is_plain = |part: &&str| part.chars().all(|c| c.is_ascii_alphabetic() || " ,:".contains(c));
    if !parts.iter().step_by(2).all(is_plain) {
        return code(message);
    }
    parts.iter().enumerate().map(|(index, &part)| if index % 2 == 1 { code(part) } else { part.to_owned() }).collect()
}

/// Markdown is still read inside `<code>`, so all that could be markup becomes a character reference.
fn code(text: &str) -> String {
    let escape = |c: char| match c {
        _ if c.is_control() => " ".to_owned(),
        _ if c.is_ascii_punctuation() && !"/.,-=():".contains(c) => format!("&#{};", u32::from(c)),
        _ => c.to_string(),
    };
    format!("<code>{}</code>", String::from_iter(text.chars().map(escape)))
}
