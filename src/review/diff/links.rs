//! The hazard of a change that leaves a reference or a selector with nothing to find.

use indexmap::IndexMap;

use super::suspect::Suspect;
use super::target::Compared;
use crate::checks::links::Linkable;
use crate::diagnostic::Diagnostic;
use crate::review::compare::{Action, Change, Edit};
use crate::review::links::broken_in_cluster;
use crate::session::{Selection, Workspace};
use crate::targets::TargetId;
use crate::util::Sides;

pub(super) fn broken(
    workspaces: Sides<&Workspace>,
    selection: &Selection,
    all: &IndexMap<TargetId, Compared>,
) -> Vec<(TargetId, Diagnostic)> {
    let mut hazards = in_roots(all);
    for cluster in selection.clusters() {
        let own = all.iter().filter(|(id, _)| id.cluster() == Some(cluster));
        if own.flat_map(|(_, compared)| &compared.diff.changes).any(may_break_link) {
            hazards.extend(broken_in_cluster(workspaces, cluster));
        }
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

/// Following all links of a cluster costs more than the rest of a small diff, and most changes only set an image.
fn may_break_link(change: &Change) -> bool {
    let is_harmless = |edit: &Edit| match edit.keys()[..] {
        ["data" | "stringData" | "binaryData", _] => !edit.is_removal(),
        [.., "image" | "replicas"] | [.., "resources", "requests" | "limits", _] => true,
        _ => false,
    };
    change.action != Action::Changed || change.old_name.is_some() || !change.edits.iter().all(is_harmless)
}
