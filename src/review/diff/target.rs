//! One target of any kind, as it was and as it is.

use super::model::{AppPlace, Status, TargetDiff};
use super::suspect::Suspect;
use crate::diagnostic::{Code, Diagnostic, Result, code};
use crate::kustomize::Snapshot;
use crate::kustomize::schema::Schema;
use crate::review::compare::{Change, Comparing, compare};
use crate::review::plan::{self, RootPlan};
use crate::session::{Output, Renderer, Workspace};
use crate::targets::{App, Outcome, TargetId};
use crate::util::Sides;
use crate::yaml::emit;

/// A target's diff, while the other targets can still add to it.
pub(super) struct Compared {
    pub(super) diff: TargetDiff,
    pub(super) hazards: Vec<Diagnostic>,
    pub(super) cautions: Vec<Diagnostic>,
    /// Why the target was not compared, or not all of it.
    obstacles: Vec<Diagnostic>,
    pub(super) stops_on_both_sides: bool,
    /// For a root.
    pub(super) suspect: Suspect,
    pub(super) root_plan: Option<RootPlan>,
}

impl Compared {
    pub(super) fn untouched(workspace: &Workspace, id: &TargetId) -> Self {
        let place = id.cluster().map(|cluster| AppPlace {
            cluster: cluster.to_string(),
            id: id.app().map(ToString::to_string),
            destination: workspace.app(id).map(|(_, app)| app.apply.destination.clone()).filter(|it| !it.is_empty()),
        });
        Compared {
            diff: TargetDiff::new(workspace.name_of(id), place),
            hazards: Vec::new(),
            cautions: Vec::new(),
            obstacles: Vec::new(),
            stops_on_both_sides: false,
            suspect: Suspect::default(),
            root_plan: None,
        }
    }

    /// Keeps the hazards that the policy wants. `name` is what ignores know the target by.
    pub(super) fn finish(self, snapshot: &Snapshot, name: &str) -> TargetDiff {
        let mut diff = self.diff;
        let mut hazards = self.obstacles;
        hazards.extend(self.hazards);
        diff.hazards = snapshot.reports(hazards, name);
        diff.cautions = snapshot.reports(self.cautions, name);
        diff
    }
}

pub(super) fn compare_one(renderers: Sides<&Renderer>, id: &TargetId, comparing: Comparing) -> Result<Compared> {
    let workspaces = renderers.map(|renderer| renderer.workspace);
    let mut compared = Compared::untouched(if workspaces.new.has(id) { workspaces.new } else { workspaces.old }, id);
    if is_out_of_sight(workspaces, id) {
        return Ok(compared);
    }
    let outcomes = renderers.map(|renderer| renderer.output(id));
    compared.diff.status = status(&outcomes, &workspaces.new.snapshot);
    compared.obstacles = obstacles(workspaces.new, id, &compared.diff.status);
    compared.stops_on_both_sides = outcomes.old.error().is_some() && outcomes.new.error().is_some();

    let has_both = outcomes.old.error().is_none() && outcomes.new.error().is_none();
    let mut outputs = outcomes.map(Outcome::into_rendered);
    if let Some(new) = &mut outputs.new {
        compared.diff.findings = std::mem::take(&mut new.reports);
        compared.diff.findings.retain(|finding| finding.diagnostic().code != Some(code::SKIPPED_APP));
    }
    if !has_both {
        return Ok(compared);
    }
    compared.diff.changes = changes(workspaces, id, &mut outputs, comparing)?;
    if id.folder().is_some() && !compared.diff.changes.is_empty() {
        let resources = Sides { old: &outputs.old, new: &outputs.new }.map(|it| Some(&it.as_ref()?.resources[..]));
        compared.root_plan = Some(plan::of_root(workspaces, id, resources)?);
    }
    if id.folder().is_some() && workspaces.new.snapshot.policy.wants(code::BROKEN_REFERENCE) {
        compared.suspect = Suspect::new(&outputs, &compared.diff.changes)?;
    }
    Ok(compared)
}

fn status(outcomes: &Sides<Outcome<Output>>, snapshot: &Snapshot) -> Status {
    let report = |error: &Diagnostic| snapshot.report(error.clone());
    match (&outcomes.old, &outcomes.new) {
        (_, Outcome::Absent) => Status::Removed,
        (_, Outcome::Skipped(reason)) => Status::Skipped(report(reason)),
        (Outcome::Failed(_), Outcome::Failed(error)) => Status::StillBroken(report(error)),
        (_, Outcome::Failed(error)) => Status::Broken(report(error)),
        (Outcome::Skipped(reason), Outcome::Rendered(_)) => Status::Skipped(report(reason)),
        (Outcome::Failed(error), Outcome::Rendered(_)) => Status::WasBroken(report(error)),
        (Outcome::Absent, Outcome::Rendered(_)) => Status::Added,
        (Outcome::Rendered(_), Outcome::Rendered(_)) => Status::Compared,
    }
}

fn obstacles(workspace: &Workspace, id: &TargetId, status: &Status) -> Vec<Diagnostic> {
    let hazard = |code: &'static Code, lead: &str, error: &Diagnostic| {
        Diagnostic::finding(code, format_args!("{lead}: {}", error.message)).at(error.span)
    };
    match status {
        Status::Broken(error) => vec![hazard(code::BROKEN_ROOT, "this change breaks the build", error.diagnostic())],
        Status::StillBroken(error) => vec![hazard(code::NOT_COMPARED, "the build still fails", error.diagnostic())],
        Status::WasBroken(error) => vec![hazard(code::NOT_COMPARED, "nothing to compare with", error.diagnostic())],
        Status::Skipped(reason) => {
            let mut finding = workspace.skip_finding(id, reason.diagnostic());
            finding.message = format!("not compared: {}", reason.diagnostic().message);
            vec![finding]
        }
        Status::Compared | Status::Added => {
            let findings = workspace.app(id).map_or(&[][..], |(_, app)| app.findings());
            findings.iter().filter(|finding| finding.code == Some(code::SKIPPED_APP)).cloned().collect()
        }
        Status::Removed => Vec::new(),
    }
}

/// In another cluster or namespace, the same manifest is another object.
fn changes(
    workspaces: Sides<&Workspace>,
    id: &TargetId,
    outputs: &mut Sides<Option<Output>>,
    comparing: Comparing,
) -> Result<Vec<Change>> {
    let (Some((_, old_app)), Some((_, new_app))) = (workspaces.old.app(id), workspaces.new.app(id)) else {
        return compare(Sides { old: outputs.old.as_ref(), new: outputs.new.as_ref() }, comparing);
    };
    if old_app.apply.namespace != new_app.apply.namespace {
        settle_namespaces(workspaces.old, id, &mut outputs.old)?;
        settle_namespaces(workspaces.new, id, &mut outputs.new)?;
    }
    let (old, new) = (outputs.old.as_ref(), outputs.new.as_ref());
    if old_app.apply.destination == new_app.apply.destination {
        return compare(Sides { old, new }, comparing);
    }
    let mut changes = compare(Sides { old: None, new }, comparing)?;
    changes.extend(compare(Sides { old, new: None }, comparing)?);
    Ok(changes)
}

/// Writes into each object of an output the namespace that its destination files it under.
fn settle_namespaces(workspace: &Workspace, id: &TargetId, output: &mut Option<Output>) -> Result<()> {
    let (Some((installation, app)), Some(output)) = (workspace.app(id), output) else { return Ok(()) };
    for (resource, document) in output.resources.iter_mut().zip(&mut output.documents) {
        resource.node = installation.applied(app, &resource.node);
        resource.refresh_id(&Schema::default());
        *document = emit::document(&resource.node, &mut Vec::new())?;
    }
    Ok(())
}

/// Whether an app is missing from one side only because what defines it could not be rendered there.
fn is_out_of_sight(workspaces: Sides<&Workspace>, id: &TargetId) -> bool {
    match (workspaces.old.app(id), workspaces.new.app(id)) {
        (Some((_, app)), None) => has_unrendered_ancestor(workspaces.old, app, id, workspaces.new),
        (None, Some((_, app))) => has_unrendered_ancestor(workspaces.new, app, id, workspaces.old),
        _ => false,
    }
}

/// Looks at the nearest ancestor that the other side has too.
fn has_unrendered_ancestor<'a>(own: &'a Workspace, mut app: &'a App, id: &TargetId, other: &Workspace) -> bool {
    let (Some(cluster), Some((installation, _))) = (id.cluster(), own.app(id)) else { return false };
    // An app may define itself, or two may define each other.
    for _ in 0..installation.expansion.apps.len() {
        if let Some((_, twin)) = other.app(&TargetId::in_cluster(cluster, &app.parent)) {
            return twin.is_incomplete();
        }
        match installation.expansion.apps.get(&app.parent) {
            Some(parent) if !app.id.is_entry() => app = parent,
            _ => return false,
        }
    }
    false
}
