//! An edit of files that an app reads at a tag or a commit changes nothing, which its author may not expect.

use std::collections::{BTreeMap, BTreeSet};

use crate::diagnostic::source::display_path;
use crate::diagnostic::{Diagnostic, code, suggest};
use crate::kube::printed::subject;
use crate::session::Workspace;
use crate::targets::{App, TargetId};
use crate::util::paths::Paths;

pub(super) fn edits(workspace: &Workspace, changed: &Paths) -> Vec<(TargetId, Diagnostic)> {
    let mut hazards = Vec::new();
    for (name, cluster) in &workspace.clusters {
        for app in cluster.installation.expansion.apps.values() {
            for (revision, files) in edited_by_revision(app, changed) {
                let files = suggest::list(files, 3);
                let message = format!("the app is pinned to `{revision}`, so the edit of {files} changes nothing");
                let hazard = Diagnostic::finding(code::PINNED_SOURCE, message).at(app.span());
                hazards.push((TargetId::in_cluster(name, &app.id), hazard.about(subject(app.definition(), ""))));
            }
        }
    }
    hazards
}

fn edited_by_revision<'a>(app: &'a App, changed: &Paths) -> BTreeMap<&'a str, BTreeSet<String>> {
    let mut edited: BTreeMap<&str, BTreeSet<String>> = BTreeMap::new();
    for input in app.inputs().pinned.iter().filter(|input| changed.touches(&input.path)) {
        let files = edited.entry(&input.revision).or_default();
        files.extend(changed.under(&input.path).map(|file| display_path(file)));
        if changed.covers(&input.path) {
            files.insert(display_path(&input.path));
        }
    }
    edited
}
