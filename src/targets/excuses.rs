//! Finding the true cause where an app misses a dependency: it may be another app that could not be rendered.

use foldhash::HashMap;
use indexmap::IndexMap;

use super::app::App;
use super::controller::Controller;
use super::gaps::{Gaps, Wanted};
use super::id::AppId;
use super::outcome::{Outcome, Status, skip};
use super::planning::with_advice;
use super::world::World;
use crate::kube::{Object, ObjectKey};

/// Apps in a row that are followed back, each holding back what the next one needs.
const LONGEST_CHAIN: usize = 24;

/// An app, by its index, that fails for want of an object.
struct Waiting {
    app: usize,
    missing: ObjectKey,
}

pub(super) fn excuse(apps: &mut IndexMap<AppId, App>, world: &World, controller: &dyn Controller) {
    let waiting = blame_first_causes(apps, world);
    skip_those_waiting_for_skipped_apps(apps, waiting, controller);
}

/// An app that misses what a failed one holds back gets the error of that one.
fn blame_first_causes(apps: &mut IndexMap<AppId, App>, world: &World) -> Vec<Waiting> {
    let mut holders: HashMap<ObjectKey, usize> = HashMap::default();
    for (index, app) in apps.values().enumerate() {
        for object in &app.rendering.withheld {
            holders.insert(Object(object).key_without_group(), index);
        }
    }
    let mut waiting = Vec::new();
    let mut advised: HashMap<usize, Outcome> = HashMap::default();
    for index in 0..apps.len() {
        let cause = first_cause(apps, &holders, index);
        let rendering = apps[cause].rendering.clone();
        let (Some(missing), Some(error)) = (&rendering.missing_dependency, rendering.outcome.error()) else { continue };
        let excuse =
            advised.entry(cause).or_insert_with(|| Outcome::Failed(with_advice(error.clone(), missing, world)));
        apps[index].excuse = Some(excuse.clone());
        waiting.push(Waiting { app: index, missing: missing.clone() });
    }
    waiting
}

/// In a circle of apps that wait for each other, each is its own cause.
fn first_cause(apps: &IndexMap<AppId, App>, holders: &HashMap<ObjectKey, usize>, start: usize) -> usize {
    let mut index = start;
    for _ in 0..LONGEST_CHAIN {
        match apps[index].rendering.missing_dependency.as_ref().and_then(|missing| holders.get(missing)) {
            Some(&holder) => index = holder,
            None => return index,
        }
    }
    start
}

/// Each app that is skipped in this way may in turn be what another waits for.
fn skip_those_waiting_for_skipped_apps(
    apps: &mut IndexMap<AppId, App>,
    mut waiting: Vec<Waiting>,
    controller: &dyn Controller,
) {
    let mut gaps = Gaps::default();
    for app in apps.values().filter(|app| app.outcome().status() == Status::Skipped) {
        gaps.add(&app.id, controller.gap(app));
    }
    for _ in 0..LONGEST_CHAIN {
        let count = waiting.len();
        waiting.retain(|Waiting { app, missing }| {
            let wanted = match missing.kind.as_str() {
                "ConfigMap" | "Secret" => Wanted::Object(&missing.namespace),
                _ => Wanted::Definition(&missing.namespace),
            };
            let home = apps.get(&apps[*app].parent).map_or("", |parent| &parent.apply.destination);
            let Some(supplier) = gaps.supplier(home, wanted) else { return true };
            let mut reason = skip(format_args!("it needs {missing}, which the skipped `{supplier}` may render"));
            reason.is_lasting = apps.get(supplier).and_then(|it| it.outcome().error()).is_some_and(|it| it.is_lasting);
            let app = &mut apps[*app];
            let place = app.outcome().error().map_or(app.span(), |error| error.span);
            app.excuse = Some(Outcome::Skipped(reason.at(place).caused_by("they need what a skipped app may render")));
            gaps.add(&app.id, controller.gap(app));
            false
        });
        if waiting.len() == count {
            return;
        }
    }
}
