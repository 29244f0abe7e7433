//! A diff for a terminal.

use crate::cli::paint::{BOLD, CYAN, DIM, GREEN, PLAIN, Page, RED, YELLOW};
use crate::cli::terminal;
use crate::diagnostic::Result;
use crate::review::compare::Action;
use crate::review::diff::TargetDiff;
use crate::review::diff::noise::{LeftOut, Noise};
use crate::review::diff::sections::{self, Section};
use crate::util::count;

/// Longer names of roots do not push the other counts to the right.
const WIDEST_NAME: usize = 56;

/// Rows of a list, or names in one, past which the rest are counted unless the run is verbose.
const MOST_SHOWN: usize = 12;

pub(super) fn page(roots: &[TargetDiff], noise: &Noise) -> Result<Page> {
    let mut page = Page::for_stdout();
    let differing: Vec<&TargetDiff> = roots.iter().filter(|root| root.differs()).collect();
    if differing.is_empty() {
        // As with `diff`, the same means no output.
        terminal::print_line(&sections::headline(roots));
        for (message, places) in sections::hazards(roots) {
            terminal::print_line(&format!("note: in {}: {message}", few(&places)));
        }
        return Ok(page);
    }
    page.line(BOLD, &sections::headline(roots));
    let (apps, plain): (Vec<&TargetDiff>, Vec<&TargetDiff>) =
        differing.into_iter().partition(|root| root.app.is_some());
    let mut by_destination: indexmap::IndexMap<String, Vec<&TargetDiff>> = indexmap::IndexMap::new();
    for (root, app) in apps.into_iter().filter_map(|root| Some((root, root.app.as_ref()?))) {
        let title = match &app.destination {
            Some(destination) => format!("{}, to {destination}", app.cluster),
            None => app.cluster.clone(),
        };
        by_destination.entry(title).or_default().push(root);
    }
    for (title, apps) in by_destination {
        page.line(BOLD, &format!("Cluster {title}"));
        table(&mut page, apps);
    }
    let images = sections::images(roots);
    for (change, places) in images.iter().take(most_rows()) {
        let extent = if roots.len() > 1 {
            format!("  in {}", count(places.len(), sections::noun(roots)))
        } else {
            String::new()
        };
        page.put(CYAN, &format!("Image {}", sections::image_change(change))).line(DIM, &extent);
    }
    more(&mut page, images.len(), "image");
    table(&mut page, plain);
    for (message, places) in sections::hazards(roots) {
        page.line(PLAIN, "");
        page.wrapped(RED.bold(), "! ", message.split_whitespace());
        list_places(&mut page, &places);
    }
    for section in sections::sections(roots, noise)? {
        let (sign, style) = match section.action {
            Action::Added => ('+', GREEN),
            Action::Changed => ('~', YELLOW),
            Action::Removed => ('-', RED),
        };
        page.line(PLAIN, "");
        page.line(style.bold(), &format!("{sign} {}", section.title));
        if !section.objects.is_empty() {
            page.wrapped(DIM, "  of ", few(&section.objects).split(' '));
        }
        if roots.len() > 1 {
            list_places(&mut page, &section.places);
        }
        hunks(&mut page, &section, "  ");
    }
    let LeftOut { edits, keys, restarts } = noise.left_out(roots);
    if edits > 0 {
        page.line(PLAIN, "");
        let text = format!(
            "Left out: {} to {}; `--all-fields` shows them",
            count(edits, "change"),
            few(&Vec::from_iter(keys))
        );
        page.wrapped(DIM, "", text.split(' '));
    }
    if !restarts.is_empty() {
        page.wrapped(YELLOW, "Pods will restart: ", few(&Vec::from_iter(restarts)).split(' '));
    }
    Ok(page)
}

fn most_rows() -> usize {
    if terminal::is_verbose() { usize::MAX } else { MOST_SHOWN }
}

fn more(page: &mut Page, all: usize, noun: &str) {
    if all > most_rows() {
        page.line(DIM, &format!("  and {}; `-v` lists them", count(all - MOST_SHOWN, &format!("more {noun}"))));
    }
}

fn few(names: &[String]) -> String {
    let shown = names[..names.len().min(most_rows())].join(", ");
    if names.len() > most_rows() { format!("{shown} and {} more", names.len() - MOST_SHOWN) } else { shown }
}

fn table(page: &mut Page, mut roots: Vec<&TargetDiff>) {
    if roots.len() > most_rows() {
        // Those that come, go or fail matter most.
        roots.sort_by_key(|root| root.remark().is_none());
    }
    let name = |root: &TargetDiff| {
        root.app.as_ref().map_or(root.name.clone(), |app| app.id.clone().unwrap_or("(the entry)".to_owned()))
    };
    let width =
        roots.iter().take(most_rows()).map(|root| name(root).chars().count()).max().unwrap_or(0).min(WIDEST_NAME);
    for root in roots.iter().take(most_rows()) {
        let parts = root.remark().map(str::to_owned).into_iter().chain(sections::tally(|action| root.count(action)));
        page.put(PLAIN, &format!("  {:width$}  ", name(root)));
        page.line(if root.error().is_some() { RED } else { PLAIN }, &Vec::from_iter(parts).join(", "));
    }
    more(page, roots.len(), if roots.iter().any(|root| root.app.is_some()) { "app" } else { "root" });
}

fn list_places(page: &mut Page, places: &[String]) {
    page.wrapped(DIM, "  in ", few(places).split(' '));
}

pub(super) fn hunks(page: &mut Page, section: &Section, indent: &str) {
    for (field, lines) in &section.hunks {
        if !field.is_empty() {
            page.line(CYAN, &format!("{indent}@ {field}"));
        }
        for line in lines {
            let style = match line.as_bytes().first() {
                Some(b'+') => GREEN,
                Some(b'-') => RED,
                _ => PLAIN,
            };
            page.line(style, &format!("{indent}{line}"));
        }
    }
}
