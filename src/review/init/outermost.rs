//! Of the places where a cluster may start, those that deploy something and that no other leads to.

use std::path::{Path, PathBuf};

use super::candidates::CHART_FILE;
use crate::diagnostic::source::display_path;
use crate::kustomize::Snapshot;
use crate::targets::root::has_kustomization;
use crate::targets::{App, AppKind, Expansion, Status};
use crate::util::paths::{Paths, is_hidden_under};

/// A cluster has more than this many times the apps of one of its parts.
const SHELVED_SHARE: usize = 2;

/// A candidate, rendered.
struct Trial<'a> {
    expansion: &'a Expansion,
    /// What its entry and its apps read.
    read: Paths,
    /// The files that define its first apps.
    defining: Vec<PathBuf>,
}

/// The indexes of those that are clusters. Each other that nothing leads to adds a line to `undecided`.
pub(super) fn choose(expansions: &[Expansion], snapshot: &Snapshot, undecided: &mut Vec<String>) -> Vec<usize> {
    let trials = Vec::from_iter(expansions.iter().map(|expansion| Trial::new(expansion, snapshot)));
    let viable = Vec::from_iter((0..trials.len()).filter(|&index| trials[index].is_viable(&trials, snapshot)));
    let leads = |from: usize, to: usize| from != to && trials[from].leads_to(&trials[to], snapshot);
    let mut chosen = Vec::new();
    for (index, trial) in trials.iter().enumerate() {
        let is_viable = viable.contains(&index);
        // Of two that lead to each other, the first counts.
        if viable.iter().any(|&other| leads(other, index) && (other < index || !is_viable || !leads(index, other))) {
            continue;
        }
        if is_viable {
            chosen.push(index);
        } else if !viable.iter().any(|&other| trials[other].entry() == trial.entry()) {
            undecided.extend(trial.obstacle().filter(|line| !undecided.contains(line)));
        }
    }
    chosen
}

impl<'a> Trial<'a> {
    fn new(expansion: &'a Expansion, snapshot: &Snapshot) -> Self {
        let mut defining = Vec::new();
        for resource in expansion.entry().resources() {
            if expansion.cluster().tool.app_kind(&resource.node).is_some() {
                let place = snapshot.sources().locate(resource.span());
                defining.extend(place.map(|place| snapshot.view().absolute(place.file.as_ref())));
            }
        }
        let read = expansion.apps.values().flat_map(|app| app.inputs().paths.iter().cloned()).collect();
        Trial { expansion, read, defining }
    }

    fn entry(&self) -> &PathBuf {
        &self.expansion.cluster().entry
    }

    fn apps(&self) -> impl Iterator<Item = &App> {
        self.expansion.apps.values().skip(1)
    }

    fn is_chart(&self, snapshot: &Snapshot) -> bool {
        snapshot.view().is_file(&self.entry().join(CHART_FILE))
    }

    /// An app that waits for the network, or for what only the cluster has, counts.
    fn deploys(&self) -> bool {
        self.apps().any(|app| app.outcome().status() != Status::Failed || app.missing_dependency().is_some())
    }

    fn is_viable(&self, all: &[Trial], snapshot: &Snapshot) -> bool {
        let has_values = |trial: &Trial| !trial.expansion.cluster().values.is_empty();
        if self.expansion.entry().outcome().status() == Status::Skipped {
            return !has_values(self);
        }
        // Whoever installs such a chart gives it values that are not here.
        let has_failure = self.apps().any(|app| app.outcome().status() == Status::Failed);
        if has_failure && !has_values(self) && self.is_chart(snapshot) {
            return false;
        }
        // A chart's own values are only defaults where it has others.
        let has_variant =
            !has_values(self) && all.iter().any(|it| it.entry() == self.entry() && has_values(it) && it.deploys());
        let is_left_over = all.len() > 1 && (self.is_retired(snapshot) || self.is_shelved(all, snapshot));
        self.deploys() && !has_variant && !is_left_over
    }

    /// An app that a larger cluster has switched off: it lies among that one's apps, or in a folder such as `.archive`.
    fn is_shelved(&self, all: &[Trial], snapshot: &Snapshot) -> bool {
        let is_hidden = |trial: &Trial| is_hidden_under(trial.entry(), &snapshot.view().here);
        if is_hidden(self) && all.iter().any(|other| !is_hidden(other) && other.deploys()) {
            return true;
        }
        // The server takes no such Kustomization, so a parent's patch has to complete it.
        let is_partial = |app: &App| app.definition().at(&["spec", "interval"]).is_none();
        let is_first = |app: &&App| app.parent.is_entry() && app.id.kind == AppKind::Kustomization;
        let first = Vec::from_iter(self.apps().filter(is_first));
        if !first.is_empty() && first.into_iter().all(is_partial) {
            return true;
        }
        let reads_own_folder = |app: &App| app.inputs().paths.iter().any(|path| path.starts_with(self.entry()));
        let is_by_itself = self.apps().filter(|app| app.id.kind != AppKind::HelmRelease).all(reads_own_folder);
        let mut larger = all.iter().filter(|other| other.apps().count() > SHELVED_SHARE * self.apps().count());
        is_by_itself && larger.any(|other| self.entry().ancestors().skip(1).take(2).any(|it| other.keeps_apps_in(it)))
    }

    fn keeps_apps_in(&self, folder: &Path) -> bool {
        !self.entry().starts_with(folder) && self.read.under(folder).next().is_some()
    }

    /// A file that the kustomization beside it leaves out, unless it is there to start other apps.
    fn is_retired(&self, snapshot: &Snapshot) -> bool {
        let view = snapshot.view();
        view.is_file(self.entry())
            && self.entry().parent().is_some_and(|folder| has_kustomization(folder, view))
            && self.apps().all(|app| app.parent.is_entry())
    }

    fn leads_to(&self, other: &Trial, snapshot: &Snapshot) -> bool {
        if self.entry() == other.entry() {
            false
        } else if other.is_chart(snapshot) {
            self.read.covers(&other.entry().join(CHART_FILE))
        } else if has_kustomization(other.entry(), snapshot.view()) {
            self.read.covers(&other.entry().join("kustomization.yaml"))
        } else {
            other.defining.iter().all(|file| self.read.covers(file))
        }
    }

    fn obstacle(&self) -> Option<String> {
        let error = self
            .expansion
            .apps
            .values()
            .filter(|app| app.outcome().status() == Status::Failed)
            .find_map(|app| app.outcome().error())?;
        Some(format!("whether a cluster starts at `{}`: {}", display_path(self.entry()), error.message))
    }
}
