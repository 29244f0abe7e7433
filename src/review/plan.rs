//! The plan: what a cluster will do with each object of a change.
//!
//! Each [`crate::targets::Applier`] says what one program does with one object. [`rounds`] follows that through apps,
//! namespaces and CRDs, and [`hazards`] and [`cautions`] say what of it matters.

mod arrival;
mod cautions;
mod departure;
mod hazards;
mod model;
mod roots;
mod rounds;
mod rules;
mod server;
mod situation;
mod target;

use std::path::PathBuf;

use indexmap::IndexMap;
pub(crate) use model::{Address, Fate, Forecast, TargetPlan};
pub(crate) use roots::{RootPlan, of_root, of_selected_roots};

use super::acceptances::Accepted;
use crate::diagnostic::Result;
use crate::session::{Revisions, Selection, Workspace};
use crate::targets::{ClusterId, TargetId};
use crate::util::paths::Paths;
use crate::util::{Sides, parallel};
use target::Target;

/// The targets to which something happens. The change need not reach them: it may delete their namespace.
pub(crate) type Plan = IndexMap<TargetId, TargetPlan>;

/// `roots` holds the plan of each selected root by itself.
pub(crate) fn of_change(revisions: &Revisions, selection: &Selection, roots: Vec<(PathBuf, RootPlan)>) -> Result<Plan> {
    let Some(old) = &revisions.old else { return Ok(Plan::default()) };
    let workspaces = Sides { old, new: &*revisions.new };
    let clusters = Vec::from_iter(selection.clusters());
    let of_clusters = parallel::map(&clusters, true, |cluster| of_cluster(workspaces, cluster, revisions.changed()));
    let mut plan = roots::together(roots);
    plan.extend(of_clusters.into_iter().flatten());
    if !workspaces.new.settings.apps.is_empty() {
        plan.retain(|id, _| selection.targets.contains_key(id));
    }
    let accepted = Accepted::by_change(revisions)?;
    for target in plan.values_mut() {
        hazards::add(target, &accepted);
    }
    Ok(plan)
}

fn of_cluster(workspaces: Sides<&Workspace>, cluster: &ClusterId, changed: &Paths) -> Vec<(TargetId, TargetPlan)> {
    let targets = Target::all_in(workspaces, cluster, changed);
    let mut plans = Vec::new();
    for (target, mut plan) in targets.iter().zip(rounds::settle(&targets)) {
        plan.cautions.extend(cautions::of_target(target, &plan));
        if !plan.is_empty() {
            plans.push((TargetId::in_cluster(cluster, &target.id), plan));
        }
    }
    plans
}
