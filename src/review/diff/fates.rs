//! What a controller does to the objects that its apps no longer render.

use indexmap::IndexMap;

use super::model::Status;
use super::target::Compared;
use crate::diagnostic::{Diagnostic, code};
use crate::kube::printed::subject;
use crate::review::compare::{Action, Fate};
use crate::session::Workspace;
use crate::targets::{App, Removal, TargetId};
use crate::util::{Sides, count};
use crate::yaml::Node;

pub(super) fn foretell(workspaces: Sides<&Workspace>, all: &mut IndexMap<TargetId, Compared>) {
    for (id, compared) in all.iter_mut().filter(|(id, _)| id.cluster().is_some()) {
        for change in compared.diff.changes.iter_mut().filter(|change| change.action == Action::Removed) {
            if is_deleted(workspaces, id, &change.resource.node) {
                change.fate = Some(Fate::Deleted);
            } else {
                change.fate = Some(Fate::Orphaned);
                change.hazards.clear();
            }
        }
        if matches!(compared.diff.status, Status::Removed) {
            compared.hazards.extend(cascade(workspaces.old, id, compared.diff.count(Action::Removed)));
        }
    }
}

/// Whether the cluster loses an object that an app had. If the app is gone too, that takes its parent to delete it.
fn is_deleted<'a>(workspaces: Sides<&'a Workspace>, id: &TargetId, mut object: &'a Node) -> bool {
    let Some(cluster) = id.cluster() else { return false };
    let apps = workspaces.old.app(id).map_or(0, |(installation, _)| installation.expansion.apps.len());
    let mut owner = id.clone();
    // An app may define itself, or two may define each other.
    for _ in 0..apps {
        if let Some((installation, app)) = workspaces.new.app(&owner) {
            return installation.expansion.deletes(app, object, Removal::OfObject, &workspaces.new.snapshot);
        }
        let Some((installation, app)) = workspaces.old.app(&owner) else { return false };
        // Where a whole entry is gone, the controller finds nothing to apply, and so prunes nothing.
        if app.id.is_entry() || !installation.expansion.deletes(app, object, Removal::OfApp, &workspaces.old.snapshot) {
            return false;
        }
        owner = TargetId::in_cluster(cluster, &app.parent);
        object = app.definition();
    }
    true
}

/// The hazard of a removed app that has asked for its objects to go with it.
fn cascade(old: &Workspace, id: &TargetId, removed: usize) -> Option<Diagnostic> {
    let (installation, app): (_, &App) = old.app(id)?;
    let cause = installation.expansion.cascade(app)?;
    let objects = match app.outcome().error() {
        Some(_) => "its objects".to_owned(),
        None if removed == 0 => return None,
        None => count(removed, "object"),
    };
    let message = format!("`{}` is removed, and {cause} deletes {objects}", app.id.name);
    Some(Diagnostic::finding(code::DESTRUCTIVE_REMOVAL, message).at(app.span()).about(subject(app.definition(), "")))
}
