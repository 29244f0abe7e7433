//! `check`: every finding of the roots and apps in question, each once.

mod novelty;
mod scope;

use std::collections::BTreeSet;
use std::path::PathBuf;

use foldhash::HashSet;
use scope::Scope;

use super::causes::{self, Cause};
use crate::diagnostic::{Code, Result, code};
use crate::kustomize::Snapshot;
use crate::options::HelmEngine;
use crate::session::clusters::{self, AppQuery, Reached, name_of};
use crate::session::installed::Installed;
use crate::session::{Filter, Project, Renderer, Verdict, config, strays};
use crate::targets::Status;

#[derive(Default)]
pub(crate) struct Checked {
    pub(crate) roots: Vec<String>,
    /// With the entries of their clusters.
    pub(crate) apps: Vec<(String, Status)>,
    /// Errors come last, where a terminal leaves them in sight.
    pub(crate) findings: Vec<Cause>,
    /// Those that the other revision has too, if only new ones are wanted.
    pub(crate) known: Vec<Cause>,
    /// The kinds for which there was no schema.
    pub(crate) unvalidated: BTreeSet<String>,
    /// The changed files that nothing reads.
    pub(crate) unread: Vec<PathBuf>,
    /// Where the readers of a file were looked for, if no repository told where they could be.
    pub(crate) guessed_tree: Option<PathBuf>,
}

/// `paths` are files and folders, as the user typed them.
pub(crate) fn check(snapshot: &Snapshot, project: &Project, paths: &[PathBuf], is_new_only: bool) -> Result<Checked> {
    let (view, has_change) = (snapshot.view(), project.checkout.change.is_some());
    let needs_old = is_new_only || (has_change && !project.clusters.is_empty());
    let old = needs_old.then(|| project.checkout.before(view, &snapshot.options)).transpose()?;
    let old = old.map(|view| snapshot.beside(view, snapshot.policy.clone()));
    let here = [PathBuf::from(".")];
    let named = if paths.is_empty() && !has_change && !project.filter.is_closed { &here } else { paths };
    let mut reached = clusters::reach(snapshot, project, AppQuery { before: old.as_ref(), named, within: &[] }, true)?;
    // A cluster is judged as a whole, so a change to one app needs them all.
    for Reached { now, before, .. } in reached.iter_mut().filter(|reached| !reached.ids.is_empty()) {
        [Some(now), before.as_mut().filter(|_| is_new_only)]
            .into_iter()
            .flatten()
            .for_each(|side| side.render(|_| true));
    }
    let filter = clusters::filter_beside(project, &reached);
    let mut checked = Side { snapshot, project, filter: &filter, reached: &reached, is_old: false }.check(paths)?;
    let top = config::place(view, &view.here).with_file_name("");
    let is_whole = !has_change
        && !project.filter.is_narrowed()
        && project.apps.is_empty()
        && named.iter().any(|it| top.starts_with(view.absolute(it)));
    if is_whole && checked.findings.iter().all(|finding| !finding.stops) {
        let unused = snapshot.policy.ignores.unused(snapshot.sources(), |code| is_looked_for(code, snapshot));
        checked
            .findings
            .splice(0..0, causes::group(snapshot.reports(unused, "").into_iter().map(|report| (None, report))));
    }
    if let Some((old, change)) = old.as_ref().zip(project.checkout.change.as_ref()).filter(|_| is_new_only) {
        let paths = Vec::from_iter(paths.iter().filter(|path| old.view().exists(path)).cloned());
        let before = Side { snapshot: old, project, filter: &filter, reached: &reached, is_old: true }.check(&paths)?;
        (checked.known, checked.findings) = novelty::partition(checked.findings, &before.findings, &change.paths);
    }
    Ok(checked)
}

/// Whether `check` could have found it, so that an ignore of it that matches nothing is stale.
fn is_looked_for(code: &Code, snapshot: &Snapshot) -> bool {
    let hazards = [
        code::DESTRUCTIVE_REMOVAL,
        code::IMMUTABLE_FIELD,
        code::BROKEN_REFERENCE,
        code::BROKEN_ROOT,
        code::NOT_COMPARED,
        code::PINNED_SOURCE,
    ];
    let needs_builtin = [code::UNUSED_VALUE, code::NEEDS_HELM].contains(&code);
    snapshot.policy.wants(code)
        && !hazards.contains(&code)
        && (!needs_builtin || snapshot.options.helm.engine == HelmEngine::Builtin)
}

/// One state of the files.
struct Side<'a> {
    snapshot: &'a Snapshot,
    project: &'a Project,
    filter: &'a Filter,
    reached: &'a [Reached],
    is_old: bool,
}

impl Side<'_> {
    fn check(&self, paths: &[PathBuf]) -> Result<Checked> {
        let (snapshot, may_be_empty) = (self.snapshot, self.is_old || self.reached.iter().any(|it| !it.ids.is_empty()));
        let scope = Scope::new(snapshot, &self.project.checkout, paths, self.filter, may_be_empty)?;
        let roots = Vec::from_iter(scope.targets.iter().map(|target| target.name.clone()));
        let by_root = Renderer::new(snapshot, &scope.targets)?.check(&scope.repositories);
        let mut verdicts = Vec::from_iter(roots.iter().cloned().map(Some).zip(by_root));
        let mut checked = Checked { roots, guessed_tree: scope.guessed_tree, ..Checked::default() };
        for reached in self.reached.iter().filter(|reached| !reached.ids.is_empty()) {
            verdicts.extend(
                self.check_cluster(reached, &scope.repositories, &mut checked)?
                    .into_iter()
                    .map(|(name, it)| (Some(name), it)),
            );
        }
        let strays = scope.strays.iter().filter_map(|path| strays::finding(&snapshot.loader, path)).collect();
        verdicts.push((None, Verdict { reports: snapshot.reports(strays, ""), ..Verdict::default() }));

        let stopped = verdicts.iter().filter(|(_, verdict)| verdict.has_stopped);
        let stopping: HashSet<_> = stopped.filter_map(|(_, verdict)| Some(verdict.reports.first()?.cause())).collect();
        let all =
            verdicts.iter().flat_map(|(root, verdict)| verdict.reports.iter().map(|it| (root.as_deref(), it.clone())));
        checked.findings = causes::group(all);
        checked.findings.iter_mut().for_each(|finding| finding.stops = stopping.contains(&finding.report.cause()));
        checked.findings.sort_by_key(|finding| finding.report.level());
        checked.unvalidated = verdicts.into_iter().flat_map(|(_, verdict)| verdict.unvalidated).collect();
        checked.unread = clusters::unmatched(scope.unread, self.reached);
        Ok(checked)
    }

    fn check_cluster(
        &self,
        reached: &Reached,
        trees: &[PathBuf],
        checked: &mut Checked,
    ) -> Result<Vec<(String, Verdict)>> {
        let expansion = reached.before.as_ref().filter(|_| self.is_old).unwrap_or(&reached.now);
        let installed = Installed::new(expansion)?;
        let apps = Vec::from_iter(expansion.apps.values().filter(|app| reached.ids.contains(&app.id)));
        let names = Vec::from_iter(apps.iter().map(|app| name_of(expansion, &app.id)));
        checked.apps.extend(names.iter().cloned().zip(apps.iter().map(|app| app.status())));
        let mut verdicts = Vec::from_iter(names.into_iter().zip(installed.check(&apps, trees)));
        // What a change takes from one app may be missed in another.
        let is_wanted = |id| reached.ids.contains(id) || (reached.before.is_some() && self.project.apps.is_empty());
        let across = installed.findings().into_iter().filter(|(id, _)| is_wanted(*id));
        verdicts
            .extend(across.map(|(id, reports)| (name_of(expansion, id), Verdict { reports, ..Verdict::default() })));
        Ok(verdicts)
    }
}
