//! The hazard of a change that leaves a reference or a selector with nothing to find.

use indexmap::IndexMap;

use super::suspect::Suspect;
use super::target::Compared;
use crate::checks::links::{self, Linkable};
use crate::diagnostic::Diagnostic;
use crate::review::compare::{Action, Change, Edit};
use crate::session::{Selection, Workspace};
use crate::targets::{App, ClusterId, Expansion, TargetId};
use crate::util::Sides;

pub(super) fn broken(
    workspaces: Sides<&Workspace>,
    selection: &Selection,
    all: &IndexMap<TargetId, Compared>,
) -> Vec<(TargetId, Diagnostic)> {
    let mut hazards = in_roots(all);
    for cluster in selection.clusters() {
        hazards.extend(in_cluster(workspaces, cluster, all));
    }
    hazards
}

/// A root is an open world: an object that leaves one root may turn up in another.
fn in_roots(all: &IndexMap<TargetId, Compared>) -> Vec<(TargetId, Diagnostic)> {
    let suspects = || all.iter().map(|(id, compared)| -> (&TargetId, &Suspect) { (id, &compared.suspect) });
    let moved: Vec<Linkable> = suspects().flat_map(|(_, suspect)| suspect.added()).collect();
    let mut hazards = Vec::new();
    for (id, suspect) in suspects() {
        hazards.extend(suspect.broken(&moved).into_iter().map(|hazard| (id.clone(), hazard)));
    }
    hazards
}

fn in_cluster(
    workspaces: Sides<&Workspace>,
    cluster: &ClusterId,
    all: &IndexMap<TargetId, Compared>,
) -> Vec<(TargetId, Diagnostic)> {
    let (Some(old), Some(new)) = (workspaces.old.clusters.get(cluster), workspaces.new.clusters.get(cluster)) else {
        return Vec::new();
    };
    let own = all.iter().filter(|(id, _)| id.cluster() == Some(cluster));
    if !own.flat_map(|(_, compared)| &compared.diff.changes).any(may_break_link) {
        return Vec::new();
    }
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

/// Following all links of a cluster costs more than the rest of a small diff, and most changes only set an image.
fn may_break_link(change: &Change) -> bool {
    let is_harmless = |edit: &Edit| match edit.keys()[..] {
        ["data" | "stringData" | "binaryData", _] => !edit.is_removal(),
        [.., "image" | "replicas"] | [.., "resources", "requests" | "limits", _] => true,
        _ => false,
    };
    change.action != Action::Changed || change.old_name.is_some() || !change.edits.iter().all(is_harmless)
}
