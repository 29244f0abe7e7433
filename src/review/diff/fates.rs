//! Joining the plan with the changes of the manifests.

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

use super::target::Compared;
use crate::diagnostic::Diagnostic;
use crate::kube::{Object, ObjectKey};
use crate::kustomize::Snapshot;
use crate::review::compare::{Action, Change, Edit, Outlook};
use crate::review::plan::{Address, Fate, Forecast, Plan};
use crate::session::Workspace;
use crate::targets::{ClusterId, TargetId};
use crate::util::Sides;

/// Gives each change its fate, and lists the objects that have one though they render as before.
pub(super) fn add(workspaces: Sides<&Workspace>, plan: &Plan, all: &mut IndexMap<TargetId, Compared>) {
    // An object that one app lets go has its fate in the app that goes on rendering it.
    let mut in_clusters: HashMap<(&ClusterId, &Address), &Forecast> = HashMap::default();
    for (id, of_target) in plan {
        let Some(cluster) = id.cluster() else { continue };
        in_clusters.extend(of_target.forecasts.iter().map(|(address, forecast)| ((cluster, address), forecast)));
        all.entry(id.clone()).or_insert_with(|| Compared::untouched(workspaces.new, id));
    }
    for (id, compared) in all {
        let snapshot = workspaces.new.snapshot_of(id);
        let own = plan.get(id);
        let mut listed = HashSet::default();
        for change in &mut compared.diff.changes {
            let workspace = if change.action == Action::Removed { workspaces.old } else { workspaces.new };
            let find = |address: &Address| {
                own.and_then(|own| own.forecasts.get(address))
                    .or_else(|| in_clusters.get(&(id.cluster()?, address)).copied())
            };
            let found = addresses(workspace, id, change).into_iter().find_map(|it| Some((find(&it)?, it)));
            change.outlook = Some(match &found {
                Some((forecast, address)) => outlook(change, address, forecast, snapshot),
                None => plain_outlook(change, snapshot),
            });
            listed.extend(found.map(|(_, address)| address));
        }
        let Some(own) = own else { continue };
        compared.hazards.extend_from_slice(&own.hazards);
        compared.cautions.extend_from_slice(&own.cautions);
        if id.cluster().is_some() {
            let unlisted = own.forecasts.iter().filter(|(address, _)| !listed.contains(*address));
            add_unlisted(&mut compared.diff.changes, unlisted, snapshot);
        }
    }
}

/// The object may be of a kind that has no namespace, whatever its manifest or its app says.
fn addresses(workspace: &Workspace, id: &TargetId, change: &Change) -> [Address; 2] {
    let apply = workspace.app(id).map(|(_, app)| app.apply.clone()).unwrap_or_default();
    let key = Object(&change.resource.node).key();
    let namespace = if key.namespace.is_empty() { apply.namespace.as_str() } else { &key.namespace };
    [namespace, ""].map(|namespace| Address {
        destination: apply.destination.clone(),
        key: ObjectKey { namespace: namespace.into(), ..key.clone() },
    })
}

fn outlook(change: &Change, address: &Address, forecast: &Forecast, snapshot: &Snapshot) -> Outlook {
    let first_edit = change.edits.iter().find_map(Edit::span).filter(|_| forecast.fate == Fate::Updated);
    let reason = Diagnostic::error(forecast.explanation()).at(first_edit.unwrap_or(forecast.span()));
    Outlook {
        fate: forecast.fate,
        reason: snapshot.report(reason),
        doubt: forecast.reason.doubt,
        namespace: address.key.namespace.to_string(),
    }
}

/// For a change that means nothing to the plan, such as that of a hook which leaves nothing behind.
fn plain_outlook(change: &Change, snapshot: &Snapshot) -> Outlook {
    let (fate, reason) = match change.action {
        Action::Added => (Fate::Created, "it is new"),
        Action::Removed => (Fate::Orphaned, "nothing is known to delete it"),
        _ => (Fate::NotApplied, "the cluster gets the same object as before"),
    };
    let reason = Diagnostic::error(reason).at(Object(&change.resource.node).name_span());
    Outlook { fate, reason: snapshot.report(reason), doubt: None, namespace: change.id.namespace.to_string() }
}

fn add_unlisted<'a>(
    changes: &mut Vec<Change>,
    unlisted: impl Iterator<Item = (&'a Address, &'a Forecast)>,
    snapshot: &Snapshot,
) {
    let former_names: HashSet<_> = changes
        .iter()
        .filter_map(|change| Some((change.id.kind.clone(), change.old_name.as_deref()?.into())))
        .collect();
    for (address, forecast) in unlisted {
        let is_superseded = former_names.contains(&(address.key.kind.clone(), address.key.name.clone()));
        let action = if is_superseded { Action::Superseded } else { Action::Unchanged };
        let mut change = Change::without_edits(action, &forecast.manifest);
        change.outlook = Some(outlook(&change, address, forecast, snapshot));
        changes.push(change);
    }
}
