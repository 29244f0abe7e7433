//! The findings of `check` and the plan's hazards, each at a place in the present text of a file.

use std::path::{Path, PathBuf};

use foldhash::HashMap;
use similar::{DiffOp, TextDiff};

use super::blame::Edits;
use super::fixes::{self, Edit};
use super::kustomizations;
use super::place::Place;
use crate::diagnostic::source::{Location, Span, decode, has_manifest_extension};
use crate::diagnostic::{Kind, Level, Report, Result, printable};
use crate::review::causes::{self, Cause};
use crate::review::check::{Checked, check_with_hazards};
use crate::session::{Request, Revisions, Workspace, judge_file, select};
use crate::targets::TargetId;

#[derive(Clone, PartialEq)]
pub(crate) struct Problem {
    /// `None` if no file has a part in it.
    pub(crate) place: Option<Place>,
    pub(crate) level: Level,
    pub(crate) code: Option<&'static str>,
    /// With its notes and hints, masked.
    pub(crate) message: String,
    pub(crate) related: Vec<(Place, String)>,
    pub(crate) correction: Option<Edit>,
    /// The place is that of the edit behind a hazard, where a comment would accept nothing.
    pub(crate) is_at_edit: bool,
    /// Fetching may settle it.
    pub(crate) needs_network: bool,
}

/// `open` holds the files that the editor shows.
pub(crate) fn problems(revisions: &Revisions, open: &[PathBuf]) -> Result<Vec<Problem>> {
    let workspace = &*revisions.new;
    let (checked, hazards) = check_with_hazards(revisions)?;
    let mut findings = causes::merged_by_line(&checked.findings);
    for file in loose_manifests(revisions, open)? {
        let reports = judge_file(workspace, &file, &kustomizations::top(workspace.view()));
        findings.extend(reports.into_iter().map(|report| Cause { report, roots: Vec::new(), stops: false }));
    }
    let mut places = PresentPlaces { workspace, former_texts: HashMap::default() };
    let mut problems = Vec::from_iter(findings.iter().map(|finding| places.problem(finding, &checked)));
    let mut edits = None;
    for hazard in causes::merged_by_line(&hazards) {
        let mut problem = places.problem(&hazard, &checked);
        let edits = edits.get_or_insert_with(|| Edits::of(revisions));
        if let Some(edit) = edits.behind(problem.place.as_ref(), &hazard.roots) {
            problem.related.extend(problem.place.replace(edit).map(|object| (object, "the object".to_owned())));
            problem.is_at_edit = true;
        }
        problems.push(problem);
    }
    Ok(problems)
}

/// For an error that stops all of a run, such as one in `krender.toml`.
pub(crate) fn problem_of_run(report: &Report) -> Problem {
    let notes = report.notes().iter().map(|note| format!("\nnote: {note}"));
    let hints = report.hints().iter().map(|hint| format!("\nhelp: {hint}"));
    let message = String::from_iter([report.message().to_owned()].into_iter().chain(notes).chain(hints));
    let diagnostic = report.diagnostic();
    Problem {
        place: report.place().and_then(Place::of),
        level: report.level(),
        code: diagnostic.code.map(|code| code.name),
        message: printable::lines(&message).into_owned(),
        related: Vec::new(),
        correction: fixes::correction(report),
        is_at_edit: false,
        needs_network: diagnostic.kind == Kind::Unreachable && !diagnostic.is_lasting,
    }
}

/// The open manifests that nothing reads, and that lie in no kustomization's or chart's folder.
fn loose_manifests(revisions: &Revisions, open: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let workspace = &revisions.new;
    let view = workspace.view();
    let mut loose = Vec::new();
    for file in open.iter().filter(|file| has_manifest_extension(file) && file.starts_with(&view.here)) {
        let is_deployed = workspace.clusters.values().any(|it| it.installation.expansion.read().covers(file));
        let mut folders = file.ancestors().skip(1).take_while(|folder| folder.starts_with(&view.here));
        let is_tended = folders.any(|folder| kustomizations::file_at(folder, view).is_some());
        if !is_deployed && !is_tended && view.read(file).is_ok_and(|bytes| is_manifest(&decode(bytes).0)) {
            loose.push(file.clone());
        }
    }
    if loose.is_empty() {
        return Ok(loose);
    }
    Ok(select(&Revisions::of(workspace.clone()), Request { touched: &loose, ..Request::default() })?.unread)
}

/// Other tools' settings have an `apiVersion` and a `kind` too, but seldom `metadata`.
fn is_manifest(text: &str) -> bool {
    let has = |key: &&str| text.lines().any(|line| line.starts_with(key));
    ["apiVersion:", "kind:", "metadata:"].iter().all(has) && !text.contains("{{")
}

struct PresentPlaces<'a> {
    workspace: &'a Workspace,
    /// By a text's first span: the file's present text, if that is another.
    former_texts: HashMap<Span, Option<String>>,
}

impl PresentPlaces<'_> {
    fn problem(&mut self, finding: &Cause, checked: &Checked) -> Problem {
        let report = finding.naming_roots();
        let place = report.places().find_map(|location| self.of(location)).or_else(|| {
            let target = checked.targets.iter().find(|target| finding.roots.contains(&target.name));
            self.of_target(target.map(|target| &target.id))
        });
        let mut related = Vec::new();
        for (location, label) in report.related() {
            related.extend(self.of(location).map(|place| (place, label)));
        }
        Problem { place, related, ..problem_of_run(&report) }
    }

    /// A hazard may point into the file as it was. It then stands where that line is now, or where it was taken out.
    fn of(&mut self, location: &Location) -> Option<Place> {
        let view = self.workspace.view();
        let place = Place::of(location).filter(|_| self.workspace.snapshot.sources().is_editable(location))?;
        if !view.is_file(&place.file) {
            return None;
        }
        let then = &location.source.text;
        let now = self.former_texts.entry(location.source.span(0)).or_insert_with(|| {
            let now = decode(view.read(&place.file).ok()?).0.replace("\r\n", "\n").replace('\r', "\n");
            Some(now).filter(|now| now != then)
        });
        Some(now.as_ref().map_or(place.clone(), |now| moved(&place.file, place.line, then, now)))
    }

    fn of_target(&mut self, id: Option<&TargetId>) -> Option<Place> {
        let view = self.workspace.view();
        let of_root = id.and_then(|id| kustomizations::file_at(id.folder()?, view)).map(|file| Place::top_of(&file));
        let definition = id.and_then(|id| self.workspace.snapshot.sources().trace(self.workspace.app(id)?.1.span()));
        let settings = Some(&self.workspace.settings.file).filter(|file| view.is_file(file));
        of_root.or_else(|| self.of(&definition?)).or_else(|| settings.map(|file| Place::top_of(file)))
    }
}

fn moved(file: &Path, line: usize, then: &str, now: &str) -> Place {
    let diff = TextDiff::from_lines(then, now);
    let line = match diff.ops().iter().find(|step| step.old_range().contains(&line)) {
        Some(DiffOp::Equal { old_index, new_index, .. }) => new_index + line - old_index,
        Some(step) => step.new_range().start,
        None => 0,
    };
    Place::of_line(file, &Vec::from_iter(now.lines()), line)
}
