//! `build` for more than one root: the apps of a cluster, and output that goes into a folder.

mod ledger;
pub(crate) mod out_dir;
pub(crate) mod provenance;

use super::causes::{self, Cause};
use crate::diagnostic::{Diagnostic, Report, Result, suggest};
use crate::session::{self, Output, Renderer, Request, Revisions, Workspace, select};
use crate::targets::{AppId, Expansion, Outcome, TargetId};
use crate::util::parallel;

pub(crate) struct BuiltCluster<'a> {
    pub(crate) expansion: &'a Expansion,
    pub(crate) apps: Vec<BuiltApp>,
    pub(crate) findings: Vec<Cause>,
}

pub(crate) struct BuiltApp {
    pub(crate) id: AppId,
    pub(crate) outcome: Outcome<Output>,
    /// Why the app failed or was skipped.
    pub(crate) reason: Option<Report>,
}

impl BuiltCluster<'_> {
    /// Any app that gave no output, a chart too, may define the apps that seem to be gone.
    pub(crate) fn is_whole(&self) -> bool {
        let rendered = self.apps.iter().filter(|app| app.outcome.rendered().is_some()).count();
        rendered + 1 == self.expansion.apps.len() && !self.expansion.apps.values().any(|app| app.is_incomplete())
    }
}

/// The apps of the one cluster that the settings have.
pub(crate) fn cluster(revisions: &Revisions) -> Result<BuiltCluster<'_>> {
    let workspace = &*revisions.new;
    let [cluster] = &Vec::from_iter(workspace.clusters.values())[..] else {
        return Err(Diagnostic::error("one build holds one cluster").hint("choose it with `--cluster NAME`"));
    };
    let expansion = &cluster.installation.expansion;
    let selection = select(revisions, Request::default())?;
    workspace.require_entries()?;
    if expansion.apps.len() == 1 {
        let settings = expansion.cluster();
        let kinds = suggest::list(settings.tool.app_kinds(), usize::MAX).replace('`', "").replace(", ", " and no ");
        return Err(Diagnostic::error(format_args!("`{}` yields no {kinds}", settings.entry.display())));
    }

    let mut targets = selection.new_targets();
    targets.retain(|id| id.app().is_some());
    let renderer = Renderer::new(workspace, targets.iter().copied())?;
    let mut apps = parallel::map(&targets, true, |id| build_app(&renderer, id));
    let mut across = Vec::new();
    if workspace.snapshot.policy.is_thorough {
        across = session::cluster_findings(workspace, &expansion.cluster().name);
    }
    let mut across: foldhash::HashMap<TargetId, Vec<Report>> = across.into_iter().collect();
    let mut findings = Vec::new();
    for (id, app) in targets.into_iter().zip(&mut apps) {
        let name = app.id.to_string();
        let own = take_findings(workspace, id, &mut app.outcome);
        for report in own.into_iter().chain(across.remove(id).unwrap_or_default()) {
            findings.push((Some(name.clone()), report));
        }
    }
    Ok(BuiltCluster { expansion, apps, findings: causes::group(findings) })
}

fn build_app(renderer: &Renderer, id: &TargetId) -> BuiltApp {
    let snapshot = &renderer.workspace.snapshot;
    let outcome = renderer.output(id).and_then(|output| match renderer.workspace.app(id) {
        Some((_, app)) => output.with_placeholders_barred(app, &snapshot.sources().secrets),
        None => Ok(output),
    });
    let reason = outcome.error().map(|error| snapshot.report(error.clone()));
    BuiltApp { id: id.app().cloned().unwrap_or_default(), outcome, reason }
}

fn take_findings(workspace: &Workspace, id: &TargetId, outcome: &mut Outcome<Output>) -> Vec<Report> {
    match outcome {
        Outcome::Rendered(output) => std::mem::take(&mut output.reports),
        Outcome::Skipped(reason) => {
            workspace.snapshot.reports(vec![workspace.skip_finding(id, reason)], &workspace.name_for_ignores(id))
        }
        Outcome::Failed(_) | Outcome::Absent => Vec::new(),
    }
}
