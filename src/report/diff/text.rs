//! A diff for a terminal.

use indexmap::IndexMap;

use super::noise::{LeftOut, Noise};
use super::sections::{self, Section};
use super::summary::{self, Notice};
use crate::diagnostic::{Level, Result};
use crate::report::Look;
use crate::report::page::{BOLD, CYAN, DIM, GREEN, PLAIN, Page, RED, YELLOW};
use crate::review::compare::Action;
use crate::review::diff::{AppPlace, Diff, TargetDiff};
use crate::review::plan::Fate;
use crate::util::count;

/// Longer names of roots do not push the other counts to the right.
const WIDEST_NAME: usize = 56;

/// Rows of a list, or names in one, past which the rest are counted unless the run is verbose.
const MOST_SHOWN: usize = 12;

struct Writer<'a> {
    page: Page,
    targets: &'a [TargetDiff],
    most_rows: usize,
}

/// As with `diff`, the same means no output.
pub(crate) fn page(diff: &Diff, noise: &Noise, look: Look) -> Result<String> {
    if !diff.differs() {
        return Ok(String::new());
    }
    let mut writer = Writer::new(diff, look);
    writer.page.line(BOLD, &summary::headline(&diff.targets));
    writer.hazards();
    writer.clusters();
    writer.images();
    writer.table(diff.targets.iter().filter(|target| target.differs() && target.app.is_none()).collect());
    writer.cautions();
    for section in sections::sections(&diff.targets, noise)? {
        writer.section(&section);
    }
    writer.left_out(noise.left_out(&diff.targets));
    Ok(writer.page.finish())
}

/// What takes the place of the page, on standard error, where nothing differs.
pub(crate) fn lines_of_no_difference(diff: &Diff, look: Look) -> Vec<String> {
    if diff.differs() {
        return Vec::new();
    }
    let writer = Writer::new(diff, look);
    let mut lines = vec![summary::headline(&diff.targets)];
    for notice in summary::hazards(&diff.targets).into_iter().chain(summary::cautions(&diff.targets)) {
        lines.push(format!("note: in {}: {}", writer.few(&notice.places), notice.message));
    }
    lines
}

impl<'a> Writer<'a> {
    fn new(diff: &'a Diff, look: Look) -> Self {
        let most_rows = if look.is_verbose { usize::MAX } else { MOST_SHOWN };
        Writer { page: Page::new(look), targets: &diff.targets, most_rows }
    }

    fn hazards(&mut self) {
        let hazards = summary::hazards(self.targets);
        for Notice { level, message, hints, places, .. } in &hazards {
            let (style, lead) = if *level == Level::Note { (YELLOW, "! accepted: ") } else { (RED.bold(), "! ") };
            self.page.line(PLAIN, "");
            self.page.wrapped(style, lead, message.split_whitespace());
            self.places(places);
            for hint in hints.iter().filter(|_| *level == Level::Error) {
                self.page.line(DIM, &format!("  help: {hint}"));
            }
        }
        if !hazards.is_empty() {
            self.page.line(PLAIN, "");
        }
    }

    fn clusters(&mut self) {
        let mut by_destination: IndexMap<String, Vec<&TargetDiff>> = IndexMap::new();
        for target in self.targets.iter().filter(|target| target.differs()) {
            let title = match &target.app {
                Some(AppPlace { cluster, destination: Some(destination), .. }) => {
                    format!("{cluster}, to {destination}")
                }
                Some(AppPlace { cluster, .. }) => cluster.clone(),
                None => continue,
            };
            by_destination.entry(title).or_default().push(target);
        }
        for (title, apps) in by_destination {
            self.page.line(BOLD, &format!("Cluster {title}"));
            self.table(apps);
        }
    }

    fn images(&mut self) {
        let images = summary::images(self.targets);
        for (change, places) in images.iter().take(self.most_rows) {
            self.page.put(CYAN, &format!("Image {}", summary::image_change(change)));
            let extent = format!("  in {}", count(places.len(), summary::noun(self.targets)));
            self.page.line(DIM, if self.targets.len() > 1 { &extent } else { "" });
        }
        self.more(images.len(), "image");
    }

    fn table(&mut self, mut targets: Vec<&TargetDiff>) {
        let all = targets.len();
        let noun = if targets.iter().any(|target| target.app.is_some()) { "app" } else { "root" };
        if all > self.most_rows {
            // Those that lose something, come, go or fail matter most.
            targets.sort_by_key(|target| (!target.destroys_or_fails(), target.remark().is_none()));
            targets.truncate(self.most_rows);
        }
        let width = targets.iter().map(|target| row_name(target).chars().count()).max().unwrap_or(0).min(WIDEST_NAME);
        for target in targets {
            let mut parts = Vec::from_iter(target.remark().map(str::to_owned));
            parts.extend(summary::tally(target.changes.iter()));
            self.page.put(PLAIN, &format!("  {:width$}  ", row_name(target)));
            self.page.line(if target.error().is_some() { RED } else { PLAIN }, &parts.join(", "));
        }
        self.more(all, noun);
    }

    fn cautions(&mut self) {
        let cautions = summary::cautions(self.targets);
        for Notice { message, places, .. } in cautions.iter().take(self.most_rows) {
            self.page.wrapped(YELLOW, "Caution: ", message.split_whitespace());
            if self.targets.len() > 1 {
                self.places(places);
            }
        }
        self.more(cautions.len(), "caution");
        let restarts = summary::restarts(self.targets);
        if !restarts.is_empty() {
            self.page.wrapped(YELLOW, "Pods will restart: ", self.few(&restarts).split(' '));
        }
    }

    fn section(&mut self, section: &Section) {
        let (sign, style) = match (section.fate, section.action) {
            (Some(Fate::Refused), _) => ("!", RED),
            (Some(Fate::Replaced), _) => ("-/+", RED),
            (Some(Fate::Deleted), _) | (_, Action::Removed) => ("-", RED),
            (_, Action::Added) => ("+", GREEN),
            _ => ("~", YELLOW),
        };
        self.page.line(PLAIN, "");
        match (section.fate, &section.reason) {
            (Some(fate), Some(reason)) => {
                self.page.line(style.bold(), &format!("{sign} {}: {}", section.title, fate.word()));
                self.page.wrapped(style, "  since ", reason.split_whitespace());
            }
            _ => self.page.line(style.bold(), &format!("{sign} {}", section.title)),
        }
        if !section.objects.is_empty() {
            self.page.wrapped(DIM, "  of ", self.few(&section.objects).split(' '));
        }
        if self.targets.len() > 1 {
            self.places(&section.places);
        }
        hunks(&mut self.page, section, "  ");
    }

    fn left_out(&mut self, LeftOut { edits, keys }: LeftOut) {
        if edits == 0 {
            return;
        }
        let keys = self.few(&Vec::from_iter(keys));
        let text = format!("Left out: {} to {keys}; `--all-fields` shows them", count(edits, "change"));
        self.page.line(PLAIN, "");
        self.page.wrapped(DIM, "", text.split(' '));
    }

    fn places(&mut self, places: &[String]) {
        self.page.wrapped(DIM, "  in ", self.few(places).split(' '));
    }

    fn more(&mut self, all: usize, noun: &str) {
        if all > self.most_rows {
            self.page
                .line(DIM, &format!("  and {}; `-v` lists them", count(all - self.most_rows, &format!("more {noun}"))));
        }
    }

    fn few(&self, names: &[String]) -> String {
        let shown = names[..names.len().min(self.most_rows)].join(", ");
        if names.len() > self.most_rows { format!("{shown} and {} more", names.len() - self.most_rows) } else { shown }
    }
}

fn row_name(target: &TargetDiff) -> &str {
    match &target.app {
        Some(app) => app.id.as_deref().unwrap_or("(the entry)"),
        None => &target.name,
    }
}

pub(super) fn hunks(page: &mut Page, section: &Section, indent: &str) {
    for hunk in &section.hunks {
        if !hunk.field.is_empty() {
            page.line(CYAN, &format!("{indent}@ {}", hunk.field));
        }
        for line in &hunk.lines {
            let style = match line.as_bytes().first() {
                Some(b'+') => GREEN,
                Some(b'-') => RED,
                _ => PLAIN,
            };
            page.line(style, &format!("{indent}{line}"));
        }
    }
}
