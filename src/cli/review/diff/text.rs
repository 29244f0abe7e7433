//! A diff for a terminal.

use crate::cli::paint::{BOLD, CYAN, DIM, GREEN, PLAIN, Page, RED, YELLOW};
use crate::cli::terminal;
use crate::diagnostic::Result;
use crate::review::compare::Action;
use crate::review::diff::Root;
use crate::review::diff::sections::{self, Section};

/// Longer names of roots do not push the other counts to the right.
const WIDEST_NAME: usize = 56;

pub(super) fn page(roots: &[Root]) -> Result<Page> {
    let mut page = Page::for_stdout();
    let differing: Vec<&Root> = roots.iter().filter(|root| root.differs()).collect();
    if differing.is_empty() {
        // As with `diff`, the same means no output.
        terminal::print_line(&sections::headline(roots));
        return Ok(page);
    }
    page.line(BOLD, &sections::headline(roots));
    let width = differing.iter().map(|root| root.name.chars().count()).max().unwrap_or(0).min(WIDEST_NAME);
    for root in differing {
        let parts = root.remark().map(str::to_owned).into_iter().chain(sections::tally(|action| root.count(action)));
        page.put(PLAIN, &format!("  {:width$}  ", root.name));
        page.line(if root.error().is_some() { RED } else { PLAIN }, &Vec::from_iter(parts).join(", "));
    }
    for (message, places) in sections::hazards(roots) {
        page.line(PLAIN, "");
        page.wrapped(RED.bold(), "! ", message.split_whitespace());
        list_places(&mut page, &places);
    }
    for section in sections::sections(roots)? {
        let (sign, style) = match section.action {
            Action::Added => ('+', GREEN),
            Action::Changed => ('~', YELLOW),
            Action::Removed => ('-', RED),
        };
        page.line(PLAIN, "");
        page.line(style.bold(), &format!("{sign} {}", section.title));
        if roots.len() > 1 {
            list_places(&mut page, &section.places);
        }
        hunks(&mut page, &section, "  ");
    }
    Ok(page)
}

fn list_places(page: &mut Page, places: &[String]) {
    let text = places.join(", ");
    page.wrapped(DIM, "  in ", text.split(' '));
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
