//! An object that one app loses and another gains, in the same cluster, is one change.

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

use super::target::Compared;
use crate::diagnostic::Result;
use crate::kube::{Object, ObjectKey};
use crate::kustomize::resource::Resource;
use crate::review::compare::{Action, Change, Comparing};
use crate::session::Workspace;
use crate::targets::{ClusterId, TargetId};
use crate::util::Sides;

/// Where a change stands among all.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Position {
    target: usize,
    change: usize,
}

#[derive(PartialEq, Eq, Hash)]
struct Address {
    cluster: ClusterId,
    destination: String,
    object: ObjectKey,
}

pub(super) fn find(
    workspaces: Sides<&Workspace>,
    all: &mut IndexMap<TargetId, Compared>,
    comparing: Comparing,
) -> Result<()> {
    let mut removed: HashMap<Address, Position> = addresses(workspaces.old, all, Action::Removed).into_iter().collect();
    if removed.is_empty() {
        return Ok(());
    }
    let mut left = HashSet::default();
    for (address, to) in addresses(workspaces.new, all, Action::Added) {
        let Some(from) = removed.remove(&address) else { continue };
        let resource = |at: Position| all[at.target].diff.changes[at.change].resource.clone();
        let mut moved = Change::between(&resource(from), &resource(to), comparing)?;
        if from.target != to.target {
            moved.moved_from = Some(all[from.target].diff.name.clone());
        }
        all[to.target].diff.changes[to.change] = moved;
        left.insert(from);
    }
    for (target, compared) in all.values_mut().enumerate() {
        let changes = std::mem::take(&mut compared.diff.changes).into_iter().enumerate();
        let kept = changes.filter(|&(change, _)| !left.contains(&Position { target, change }));
        compared.diff.changes = kept.map(|(_, change)| change).collect();
    }
    Ok(())
}

fn addresses(workspace: &Workspace, all: &IndexMap<TargetId, Compared>, action: Action) -> Vec<(Address, Position)> {
    let mut found = Vec::new();
    for (target, (id, compared)) in all.iter().enumerate() {
        for (change, own) in compared.diff.changes.iter().enumerate().filter(|(_, change)| change.action == action) {
            if let Some(address) = address(workspace, id, &own.resource) {
                found.push((address, Position { target, change }));
            }
        }
    }
    found
}

/// `None` in a root, of whose cluster nothing is known.
fn address(workspace: &Workspace, id: &TargetId, resource: &Resource) -> Option<Address> {
    let (installation, app) = workspace.app(id)?;
    let object = Object(&installation.applied(app, &resource.node)).key();
    Some(Address { cluster: id.cluster()?.clone(), destination: app.apply.destination.clone(), object })
}
