//! Rendering targets of any kind.

use std::path::Path;

use foldhash::HashMap;

use super::output::{Output, RootRenderer, Surroundings};
use super::workspace::Workspace;
use crate::diagnostic::{Diagnostic, Result, code};
use crate::kube::printed::subject;
use crate::targets::root::Root;
use crate::targets::{Outcome, TargetId};

/// Some targets of one workspace. A root is built when it is asked for, and nothing of it is kept.
pub(crate) struct Renderer<'a> {
    pub(crate) workspace: &'a Workspace,
    roots: RootRenderer<'a>,
    indexes: HashMap<&'a Path, usize>,
}

impl<'a> Renderer<'a> {
    pub(crate) fn new(workspace: &'a Workspace, targets: impl IntoIterator<Item = &'a TargetId>) -> Result<Self> {
        let mut roots = Vec::new();
        let mut indexes = HashMap::default();
        for folder in targets.into_iter().filter_map(TargetId::folder) {
            indexes.insert(folder.as_path(), roots.len());
            roots.push(Root::at(folder, workspace.view()));
        }
        Ok(Renderer { workspace, roots: RootRenderer::new(&workspace.snapshot, &roots)?, indexes })
    }

    pub(crate) fn outcome(&self, id: &TargetId) -> Outcome {
        if let Err(cancelled) = self.workspace.snapshot.services.cancellation.check() {
            return Outcome::Failed(cancelled.into());
        }
        if let Some((installation, app)) = self.workspace.app(id) {
            return installation.outcome(app);
        }
        match id.folder().and_then(|folder| self.indexes.get(folder.as_path())) {
            Some(&index) if self.workspace.has(id) => Outcome::of_root(self.roots.build(index)),
            _ => Outcome::Absent,
        }
    }

    /// The outcome, checked as far as the policy asks, rewritten and printed.
    pub(crate) fn output(&self, id: &TargetId) -> Outcome<Output> {
        let name = self.workspace.name_for_ignores(id);
        self.outcome(id).and_then(|built| surroundings(self.workspace, id).output(built, &name))
    }
}

pub(super) fn surroundings<'a>(workspace: &'a Workspace, id: &TargetId) -> Surroundings<'a> {
    Surroundings { snapshot: workspace.snapshot_of(id), app: workspace.app(id) }
}

impl Workspace {
    /// The finding that an app is skipped.
    pub(crate) fn skip_finding(&self, id: &TargetId, reason: &Diagnostic) -> Diagnostic {
        let mut finding = reason.clone().caused_by(reason);
        finding.message = format!("this app is skipped: {}", reason.message);
        finding.code = Some(code::SKIPPED_APP);
        finding.level = code::SKIPPED_APP.level;
        match self.app(id) {
            Some((_, app)) => finding.related(app.span(), "the app").about(subject(app.definition(), "")),
            None => finding,
        }
    }
}
