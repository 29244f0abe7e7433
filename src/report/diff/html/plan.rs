//! The top of the page, which reads without scripts.

use foldhash::HashSet;
use indexmap::IndexMap;

use super::markup::{badge, code, link, prose, text};
use super::objects::Listed;
use crate::diagnostic::source::display_path;
use crate::diagnostic::{Level, Report, code as codes};
use crate::report::diff::noise::{LeftOut, Noise};
use crate::report::diff::sections;
use crate::report::diff::summary::{self, Notice};
use crate::review::causes;
use crate::review::check::Checked;
use crate::review::compare::Action;
use crate::review::diff::{Diff, Status, TargetDiff};
use crate::review::plan::Fate;
use crate::util::count;

/// The rest of a list is folded.
const OPEN_ITEMS: usize = 8;
/// The same for the names within an item.
const OPEN_NAMES: usize = 4;

/// What `check --new-only` says of the same change.
pub(crate) enum NewFindings {
    /// Two overlays, apps or clusters are compared, so nothing is new.
    NoRevision,
    Checked(Box<Checked>),
    Failed(Report),
}

pub(super) fn markup(diff: &Diff, objects: &[Listed], findings: &NewFindings, noise: &Noise) -> String {
    let targets = &diff.targets;
    let mut out = String::new();
    if let Some(base) = &diff.base {
        out.push_str(&format!("<p class=\"quiet\">Compared with {}</p>\n", code(&base.commit)));
    }
    out.push_str(&totals(targets));
    out.push_str(&part("destroyed", "Destroyed or refused", &destroyed(objects)));
    out.push_str(&part("hazards", "Hazards", &hazards(targets)));
    if let NewFindings::Checked(checked) = findings {
        let items = new_findings(checked, targets);
        if items.is_empty() {
            out.push_str("<p class=\"quiet\">No further findings in what was checked.</p>\n");
        }
        out.push_str(&part("findings", "New findings", &items));
    }
    out.push_str(&part("remarks", "What the change settles for itself", &remarks(diff)));
    out.push_str(&part("cautions", "Cautions", &cautions(targets)));
    out.push_str(&part("images", "Images", &images(targets)));
    out.push_str(&part("unjudged", "Not judged", &not_judged(diff, findings, noise)));
    // With scripts, the tree has the same.
    out.push_str(&format!("<noscript>{}</noscript>", part("targets", "Roots and apps", &tallies(targets))));
    out
}

fn totals(targets: &[TargetDiff]) -> String {
    let mut items = String::new();
    for (word, total) in summary::totals(targets.iter().flat_map(|target| &target.changes)) {
        items.push_str(&format!("<li>{}</li>", link("fate", word, &format!("<b>{total}</b> {}", badge(word)))));
    }
    format!("<ul id=\"totals\" aria-label=\"Totals\">{items}</ul>\n")
}

/// The same fate of the same object for the same reason is one item, in however many apps.
fn destroyed(objects: &[Listed]) -> Vec<String> {
    let mut groups: IndexMap<(Fate, String, String), Vec<String>> = IndexMap::new();
    let mut superseded = 0;
    for object in objects {
        let Some(fate) = object.change.fate().filter(|fate| fate.destroys() || *fate == Fate::Refused) else {
            continue;
        };
        if object.change.action == Action::Superseded {
            superseded += 1;
            continue;
        }
        let reason = sections::reason(object.change).unwrap_or_default();
        let place = link("object", &object.anchor, &text(&object.target.name));
        groups.entry((fate, object.title(), reason)).or_default().push(place);
    }
    groups.sort_by_key(|(fate, ..), _| *fate);
    let mut items = Vec::new();
    for ((fate, title, reason), places) in groups {
        items.push(format!("{} {}, since {}{}", badge(fate.word()), code(&title), prose(&reason), within(&places)));
    }
    if superseded > 0 {
        let objects = link("q", "Superseded objects", &count(superseded, "generated object"));
        items.push(format!("{} {objects}, superseded under a new name", badge(Fate::Deleted.word())));
    }
    items
}

fn is_about_no_comparison(notice: &Notice) -> bool {
    [Some(codes::SKIPPED_APP), Some(codes::NOT_COMPARED)].contains(&notice.first.diagnostic().code)
}

fn hazards(targets: &[TargetDiff]) -> Vec<String> {
    let mut items = Vec::new();
    for hazard in summary::hazards(targets).iter().filter(|hazard| !is_about_no_comparison(hazard)) {
        let level = if hazard.level == Level::Note { "accepted" } else { hazard.level.word() };
        items.push(format!("{} {}{}", badge(level), notice(hazard), help(&hazard.hints)));
    }
    items
}

/// Errors come first. What the diff itself reports is left out.
fn new_findings(checked: &Checked, targets: &[TargetDiff]) -> Vec<String> {
    let mut told = HashSet::default();
    for target in targets {
        told.extend(target.hazards.iter().chain(&target.cautions).chain(target.error()).map(Report::cause));
    }
    let mut findings = checked.findings.clone();
    findings.retain(|it| !told.contains(&it.report.cause()) && it.report.diagnostic().code != Some(codes::SKIPPED_APP));
    let mut items = Vec::new();
    for finding in causes::merged(&findings).iter().rev() {
        let report = &finding.report;
        let mut item = format!("{} {}{}", badge(report.level().word()), prose(report.message()), source(report));
        item.extend([in_targets(&finding.roots), help(report.notes()), help(report.hints())]);
        items.push(item);
    }
    items
}

fn remarks(diff: &Diff) -> Vec<String> {
    diff.remarks.iter().map(|remark| prose(remark.message()) + &source(remark)).collect()
}

fn cautions(targets: &[TargetDiff]) -> Vec<String> {
    let mut items = Vec::from_iter(summary::cautions(targets).iter().map(notice));
    let restarts = summary::restarts(targets);
    if !restarts.is_empty() {
        items.push(format!("Pods will restart: {}", names(&in_code(&restarts))));
    }
    items
}

fn images(targets: &[TargetDiff]) -> Vec<String> {
    let mut items = Vec::new();
    for (change, places) in summary::images(targets) {
        items.push(code(&summary::image_change(change)) + &in_targets(places));
    }
    items
}

fn not_judged(diff: &Diff, findings: &NewFindings, noise: &Noise) -> Vec<String> {
    let mut items = not_compared(&diff.targets);
    match findings {
        NewFindings::NoRevision => items.push(format!("Fates and new findings, which need {}", code("--base REV"))),
        NewFindings::Failed(error) => {
            items.push(format!("{} New findings: {}{}", badge("error"), prose(error.message()), source(error)));
        }
        NewFindings::Checked(checked) if !checked.unvalidated.is_empty() => {
            items.push(format!("No schema for {}", names(&in_code(&checked.unvalidated))));
        }
        NewFindings::Checked(_) => {}
    }
    if !diff.unread.is_empty() {
        let files = in_code(diff.unread.iter().map(|path| display_path(path)));
        items.push(format!("No root reads {}: {}", count(files.len(), "changed file"), names(&files)));
    }
    let LeftOut { edits, keys } = noise.left_out(&diff.targets);
    if edits > 0 {
        items.push(format!("Left out of the hunks: {} to {}", count(edits, "change"), names(&in_code(keys))));
    }
    items
}

/// It goes by each target's status, since a user may have turned the hazards off.
fn not_compared(targets: &[TargetDiff]) -> Vec<String> {
    let mut groups: IndexMap<String, Vec<&str>> = IndexMap::new();
    for target in targets {
        let reports = match &target.status {
            Status::Broken(report)
            | Status::StillBroken(report)
            | Status::WasBroken(report)
            | Status::Skipped(report) => {
                vec![report]
            }
            _ => target.hazards.iter().filter(|it| it.diagnostic().code == Some(codes::SKIPPED_APP)).collect(),
        };
        let lead = target.remark().filter(|_| !matches!(target.status, Status::Added)).unwrap_or("skipped in part");
        for report in reports {
            let why = match report.shared_cause() {
                Some(cause) => prose(&cause),
                None => prose(report.message()) + &source(report),
            };
            groups.entry(format!("<b>{lead}:</b> {why}")).or_default().push(&target.name);
        }
    }
    groups.into_iter().map(|(item, places)| item + &in_targets(places)).collect()
}

fn tallies(targets: &[TargetDiff]) -> Vec<String> {
    let mut items = Vec::new();
    for target in targets.iter().filter(|target| target.differs()) {
        let mut parts = Vec::from_iter(target.remark().map(str::to_owned));
        parts.extend(summary::tally(target.changes.iter()));
        items.push(format!("{}: {}", code(&target.name), parts.join(", ")));
    }
    items
}

fn notice(notice: &Notice) -> String {
    format!("{}{}{}", prose(&notice.message), source(notice.first), in_targets(&notice.places))
}

/// A report's place and code.
fn source(report: &Report) -> String {
    let mut parts = Vec::from_iter(report.place().map(ToString::to_string));
    parts.extend(report.code().map(|code| format!("[{code}]")));
    format!(" <span class=\"place\">{}</span>", text(&parts.join(" ")))
}

fn help(hints: &[String]) -> String {
    hints.iter().map(|hint| format!("<div class=\"quiet\">{}</div>", prose(hint))).collect()
}

fn in_code(names: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<String> {
    names.into_iter().map(|name| code(name.as_ref())).collect()
}

fn in_targets(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    within(&Vec::from_iter(names.into_iter().map(|name| link("app", name.as_ref(), &text(name.as_ref())))))
}

fn within(places: &[String]) -> String {
    if places.is_empty() { String::new() } else { format!(" <div class=\"quiet within\">in {}</div>", names(places)) }
}

fn names(names: &[String]) -> String {
    let (open, rest) = names.split_at(names.len().min(OPEN_NAMES));
    let mut out = open.join(", ");
    if !rest.is_empty() {
        out.push_str(&format!(" <details><summary>and {} more</summary> {}</details>", rest.len(), rest.join(", ")));
    }
    out
}

/// It is empty without items.
fn part(id: &str, title: &str, items: &[String]) -> String {
    if items.is_empty() {
        return String::new();
    }
    let list = |items: &[String]| format!("<ul>\n<li>{}</li>\n</ul>", items.join("</li>\n<li>"));
    let (open, rest) = items.split_at(items.len().min(OPEN_ITEMS));
    let mut out = format!("<section id=\"{id}\"><h2>{title}</h2>{}", list(open));
    if !rest.is_empty() {
        out.push_str(&format!("<details><summary>and {} more</summary>{}</details>", rest.len(), list(rest)));
    }
    out + "</section>\n"
}
