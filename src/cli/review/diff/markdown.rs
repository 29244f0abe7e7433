//! A diff as a comment on a pull request. Users' text stands only in code, where it can mention and link nothing.

use super::text;
use crate::cli::paint::Page;
use crate::diagnostic::{Report, Result};
use crate::review::compare::Action;
use crate::review::diff::noise::{LeftOut, Noise};
use crate::review::diff::sections::{self, Section};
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

pub(super) fn comment(diff: &Diff, noise: &Noise) -> Result<String> {
    let roots = &diff.targets;
    let unread = diff.unread.len();
    let mut out = format!("### {}\n", sections::headline(roots));
    if unread > 0 {
        out.push_str(&format!("\nNo root reads {}.\n", count(unread, "changed file")));
    }
    if let Some(base) = diff.base.as_ref().filter(|base| !matches!(base.choice, BaseChoice::Head)) {
        out.push_str(&format!("\nCompared with {}.\n", code(&base.commit)));
    }
    if !diff.remarks.is_empty() {
        let item = |remark: &Report| format!("> - {}\n", code(&remark.one_line()));
        out.push_str("\n> [!IMPORTANT]\n");
        out.push_str(&fit(diff.remarks.iter().map(item), PART_BYTES / 2, "remark"));
    }
    let images = sections::images(roots);
    if !images.is_empty() {
        let item = |change| format!("- {}\n", code(&sections::image_change(change)));
        out.push_str(&format!("\nImages:\n\n{}", fit(images.keys().copied().map(item), PART_BYTES / 2, "image")));
    }
    let hazards = sections::hazards(roots);
    if !hazards.is_empty() {
        let item = |(message, places): (&String, &Vec<String>)| format!("> - {} in {}\n", prose(message), list(places));
        out.push_str("\n> [!CAUTION]\n");
        out.push_str(&fit(hazards.iter().map(item), PART_BYTES, "warning"));
    }
    let rows: Vec<String> = roots.iter().filter(|root| root.differs()).map(row).collect();
    let table = format!(
        "\n| Root | Added | Changed | Removed |\n|---|--:|--:|--:|\n{}",
        fit(rows.iter().cloned(), PART_BYTES, "root")
    );
    match rows.len() {
        0 => {}
        1..=MOST_OPEN_ROWS => out.push_str(&table),
        many => out.push_str(&folded(&count(many, "root"), &table)),
    }
    let LeftOut { edits, keys, restarts } = noise.left_out(roots);
    if edits > 0 {
        let [keys, restarts] = [keys, restarts].map(|names| list(&Vec::from_iter(names)));
        let restarts = if restarts.is_empty() { restarts } else { format!(" Pods will restart: {restarts}.") };
        out.push_str(&fit(
            [format!("\nLeft out: {} to {keys}.{restarts}\n", count(edits, "change"))].into_iter(),
            PART_BYTES,
            "note",
        ));
    }
    let sections = sections::sections(roots, noise)?;
    out.push_str(&fit(sections.iter().map(section), MOST_BYTES.saturating_sub(out.len()), "change"));
    Ok(out)
}

fn row(root: &TargetDiff) -> String {
    let remark = root.remark().map(|remark| format!(" **{remark}**")).unwrap_or_default();
    let [added, changed, removed] = Action::ALL.map(|action| root.count(action));
    let destination = root.app.iter().flat_map(|app| &app.destination).map(|name| format!(" to {}", code(name)));
    let remark = String::from_iter(destination) + &remark;
    format!("| {}{remark} | {added} | {changed} | {removed} |\n", code(&root.name))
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
    let summary = format!("{} {} in {roots}", code(&section.title), section.action.word());
    let objects = if section.objects.is_empty() { String::new() } else { format!(": {}", list(&section.objects)) };
    folded(&summary, &format!("\n<p>In {}{objects}</p>\n\n{fence}diff\n{body}{fence}\n", list(&section.places)))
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
