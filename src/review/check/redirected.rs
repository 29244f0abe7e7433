//! What a change does to references that worked. That they did is evidence which one revision alone lacks.

use foldhash::HashSet;

use crate::diagnostic::{Diagnostic, Report, Subject, code};
use crate::kube::Object;
use crate::review::causes::{self, Cause};
use crate::review::links;
use crate::session::{Reach, Selection, Workspace};
use crate::targets::{App, ClusterId};
use crate::util::Sides;
use crate::yaml::path;

/// Adds the broken links that no finding stands at yet. `findings` are those that the old revision lacks.
pub(super) fn add(workspaces: Sides<&Workspace>, selection: &Selection, findings: &mut Vec<Cause>) {
    if !workspaces.new.snapshot.policy.wants(code::BROKEN_REFERENCE) {
        return;
    }
    let mut reports = Vec::new();
    for cluster in selection.clusters() {
        if !renders_differently(workspaces, selection, cluster) {
            continue;
        }
        for (id, hazard) in links::broken_in_cluster(workspaces, cluster) {
            let name = workspaces.new.name_for_ignores(&id);
            for report in workspaces.new.snapshot_of(&id).reports(vec![hazard], &name) {
                reports.push((Some(name.clone()), report));
            }
        }
    }
    if !changes_unrendered_app(workspaces.new, selection) {
        for finding in findings.iter().filter(|finding| finding.report.diagnostic().code == Some(code::NOT_JUDGED)) {
            reports.extend(settled(workspaces, finding));
        }
    }
    let is_in_doubt = |finding: &Cause| finding.report.diagnostic().code == Some(code::NOT_JUDGED);
    let span = |report: &Report| report.diagnostic().span;
    let judged: HashSet<_> = findings.iter().filter(|it| !is_in_doubt(it)).map(|it| span(&it.report)).collect();
    let mut seen = HashSet::default();
    reports.retain(|(name, report)| !judged.contains(&span(report)) && seen.insert((name.clone(), span(report))));
    let broken: HashSet<_> = reports.iter().map(|(_, report)| span(report)).collect();
    findings.retain(|finding| !broken.contains(&span(&finding.report)));
    findings.extend(causes::group(reports));
}

fn renders_differently(workspaces: Sides<&Workspace>, selection: &Selection, cluster: &ClusterId) -> bool {
    selection.targets.keys().filter(|id| id.cluster() == Some(cluster)).any(|id| {
        let Sides { old, new } = workspaces.map(|it| it.app(id).map_or(&[][..], |(_, app)| app.resources()));
        old.len() != new.len() || old.iter().zip(new).any(|(old, new)| !old.node.same_content(&new.node))
    })
}

/// Such an app may bring, in this very change, what the others now name.
fn changes_unrendered_app(workspace: &Workspace, selection: &Selection) -> bool {
    let mut touched = selection.targets.iter().filter(|(_, selected)| selected.reach == Reach::Direct);
    touched.any(|(id, _)| workspace.app(id).is_some_and(|(_, app)| app.is_incomplete()))
}

/// A field that was there before, and was not in doubt, led to something that an app renders.
fn settled(workspaces: Sides<&Workspace>, finding: &Cause) -> Vec<(Option<String>, Report)> {
    let doubt = finding.report.diagnostic();
    let Some(subject) = doubt.subject.as_ref().filter(|it| !matches!(&*it.field, "" | "kind")) else {
        return Vec::new();
    };
    let Sides { old: Some(old_text), new } = workspaces.map(|workspace| text_of_field(workspace, subject)) else {
        return Vec::new();
    };
    if new.is_none_or(|new_text| new_text == old_text) {
        return Vec::new();
    }
    let warning = Diagnostic::finding(code::BROKEN_REFERENCE, &doubt.message).at(doubt.span).about(subject.clone());
    let warning =
        warning.note(format_args!("it named `{old_text}` before, and no app that was not rendered has changed"));
    let mut reports = Vec::new();
    for name in &finding.roots {
        let own = workspaces.new.snapshot.reports(vec![warning.clone()], name);
        reports.extend(own.into_iter().map(|report| (Some(name.clone()), report)));
    }
    reports
}

fn text_of_field(workspace: &Workspace, subject: &Subject) -> Option<String> {
    let steps = path::split(&path::with_dotted_indexes(&subject.field));
    let apps = workspace.clusters.values().flat_map(|cluster| cluster.installation.expansion.apps.values());
    let mut objects = apps.flat_map(App::resources).map(|resource| Object(&resource.node));
    let object = objects.find(|it| {
        it.kind() == subject.kind && it.name() == subject.name && ["", &*subject.namespace].contains(&it.namespace())
    })?;
    Some(path::follow(object.0, &steps).ok()?.found()?.as_scalar()?.to_string())
}
