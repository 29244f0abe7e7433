//! The plans of roots. Which cluster a root goes to is not known, so each is planned by itself.

use std::path::PathBuf;

use foldhash::HashMap;

use super::model::{Fate, TargetPlan, Weight};
use super::target::{Side, Target};
use super::{cautions, rounds};
use crate::diagnostic::Result;
use crate::diagnostic::source::display_path;
use crate::kube::ObjectKey;
use crate::kustomize::resource::Resource;
use crate::session::{Renderer, Selection, Workspace};
use crate::targets::{Reason, TargetId};
use crate::util::{Sides, parallel};

pub(crate) struct RootPlan {
    plan: TargetPlan,
    is_removed: bool,
}

/// A side that lacks the root is `None`.
pub(crate) fn of_root(
    workspaces: Sides<&Workspace>,
    id: &TargetId,
    resources: Sides<Option<&[Resource]>>,
) -> Result<RootPlan> {
    let given = workspaces.new.snapshot.given_crds()?;
    workspaces.new.snapshot.given_policies()?;
    let old = resources.old.map(|resources| Side::of_root(workspaces.old, id, resources, given.clone()));
    let new = resources.new.map(|resources| Side::of_root(workspaces.new, id, resources, given));
    let targets = [Target::of_root(old, new)];
    let mut plan = rounds::settle(&targets).remove(0);
    plan.cautions.extend(cautions::of_target(&targets[0], &plan));
    Ok(RootPlan { plan, is_removed: resources.new.is_none() })
}

/// For a caller that has not built the roots. One that fails on either side has no plan.
pub(crate) fn of_selected_roots(
    workspaces: Sides<&Workspace>,
    selection: &Selection,
) -> Result<Vec<(PathBuf, RootPlan)>> {
    let ids = Vec::from_iter(selection.targets.keys().filter(|id| id.folder().is_some()));
    let old = Renderer::new(workspaces.old, ids.iter().copied())?;
    let new = Renderer::new(workspaces.new, ids.iter().copied())?;
    let plans = parallel::map(&ids, true, |id| {
        let outcomes = Sides { old: old.outcome(id), new: new.outcome(id) };
        if outcomes.old.error().is_some() || outcomes.new.error().is_some() {
            return None;
        }
        let resources = Sides { old: &outcomes.old, new: &outcomes.new }.map(|it| Some(&it.rendered()?.resources[..]));
        let folder = id.folder()?.clone();
        Some(of_root(workspaces, id, resources).map(|plan| (folder, plan)))
    });
    plans.into_iter().flatten().collect()
}

/// An object that one root loses and another gains may well stay in its cluster, as it does when a folder is renamed.
pub(super) fn together(mut roots: Vec<(PathBuf, RootPlan)>) -> super::Plan {
    let mut gained: HashMap<ObjectKey, PathBuf> = HashMap::default();
    for (folder, root) in &roots {
        for (address, _) in root.plan.forecasts.iter().filter(|(_, forecast)| forecast.fate == Fate::Created) {
            gained.entry(address.key.clone()).or_insert_with(|| folder.clone());
        }
    }
    for (_, root) in &mut roots {
        for (address, forecast) in root.plan.forecasts.iter_mut().filter(|(_, it)| it.fate == Fate::Deleted) {
            let heir = gained.get(&address.key);
            if root.is_removed || heir.is_some() {
                forecast.weight = Weight::Reduced;
            }
            if let Some(heir) = heir.filter(|_| root.is_removed) {
                forecast.fate = Fate::Moved;
                forecast.reason = Reason::new(format_args!("`{}` has it now", display_path(heir)));
            }
        }
    }
    let plans = roots.into_iter().map(|(folder, root)| (TargetId::Root(folder), root.plan));
    plans.filter(|(_, plan)| !plan.is_empty()).collect()
}
