//! The references and selectors of a cluster that a change leaves with nothing to find.

use crate::checks::links;
use crate::diagnostic::Diagnostic;
use crate::session::Workspace;
use crate::targets::{App, ClusterId, Expansion, TargetId};
use crate::util::Sides;

pub(super) fn broken_in_cluster(workspaces: Sides<&Workspace>, cluster: &ClusterId) -> Vec<(TargetId, Diagnostic)> {
    let (Some(old), Some(new)) = (workspaces.old.clusters.get(cluster), workspaces.new.clusters.get(cluster)) else {
        return Vec::new();
    };
    let before = old.installation.destinations(&old.snapshot);
    let mut hazards = Vec::new();
    for (name, now) in new.installation.destinations(&new.snapshot) {
        let Some(then) = before.get(name) else { continue };
        let had = then.linked();
        let mut unknown = Vec::new();
        for (applied, object) in then.objects.iter().zip(&had) {
            if is_unknown_now(applied.app, &old.installation.expansion, &new.installation.expansion) {
                unknown.push(*object);
            }
        }
        for (object, found) in now.objects.iter().zip(links::broken(&had, &now.linked(), &unknown)) {
            hazards.extend(found.into_iter().map(|hazard| (TargetId::in_cluster(cluster, &object.app.id), hazard)));
        }
    }
    hazards
}

/// What an app had that cannot be rendered now, or whose parent cannot, is not known to be gone.
fn is_unknown_now<'a>(mut app: &'a App, old: &'a Expansion, new: &Expansion) -> bool {
    for _ in 0..old.apps.len() {
        if let Some(now) = new.apps.get(&app.id) {
            return now.is_incomplete();
        }
        let Some(parent) = old.apps.get(&app.parent) else { break };
        app = parent;
    }
    false
}
