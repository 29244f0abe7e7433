//! In which order the apps of a new cluster come up, and what waits when one of them cannot.

use foldhash::HashMap;
use indexmap::IndexMap;

use super::app::App;
use super::applier::{Applier, Step};
use super::id::{AppId, AppKind};
use crate::kube::Object;

pub(crate) struct Sequence<'a> {
    apps: &'a IndexMap<AppId, App>,
    /// One for each app.
    links: Vec<Links<'a>>,
}

/// Other apps stand by their indexes.
struct Links<'a> {
    applier: Box<dyn Applier + 'a>,
    /// Each with the step that applies its definition.
    children: Vec<(usize, Step)>,
    dependents: Vec<usize>,
    /// The parent and its step, if that waits for this app to be healthy.
    awaited_by: Option<(usize, Step)>,
}

/// Where an app stops for good.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Stall {
    pub(crate) step: Step,
    /// Otherwise the step is applied, and never becomes healthy.
    pub(crate) is_failure: bool,
}

/// All that never happens because of one stall.
pub(crate) struct HeldBack<'s, 'a> {
    sequence: &'s Sequence<'a>,
    /// `None` for an app that does not even start.
    stalls: HashMap<usize, Option<Stall>>,
}

impl<'a> Sequence<'a> {
    pub(super) fn new(apps: &'a IndexMap<AppId, App>, applier_of: impl Fn(&'a App) -> Box<dyn Applier + 'a>) -> Self {
        let unlinked =
            |app| Links { applier: applier_of(app), children: Vec::new(), dependents: Vec::new(), awaited_by: None };
        let mut links = Vec::from_iter(apps.values().map(unlinked));
        for (index, app) in apps.values().enumerate().skip(1) {
            for prerequisite in links[index].applier.prerequisites() {
                if let Some(other) = apps.get_index_of(&prerequisite.app) {
                    links[other].dependents.push(index);
                }
            }
            // Somebody has applied by hand an app that defines itself.
            let Some(parent) = apps.get_index_of(&app.parent).filter(|&parent| parent != index) else { continue };
            // The same goes for the instance that starts a cluster, which may keep itself up from then on.
            if app.parent.kind == AppKind::FluxInstance {
                continue;
            }
            let definition = Object(app.definition());
            let step = links[parent].applier.step(definition);
            links[parent].children.push((index, step));
            if links[parent].applier.awaits(definition) {
                links[index].awaited_by = Some((parent, step));
            }
        }
        Sequence { apps, links }
    }

    fn index_of(&self, app: &App) -> usize {
        self.apps.get_index_of(&app.id).unwrap_or_default()
    }

    pub(crate) fn applier(&self, app: &App) -> &dyn Applier {
        &*self.links[self.index_of(app)].applier
    }

    pub(crate) fn held_back_by(&self, app: &App, stall: Stall) -> HeldBack<'_, 'a> {
        let mut held_back = HeldBack { sequence: self, stalls: HashMap::default() };
        let mut pending = vec![(self.index_of(app), Some(stall))];
        while let Some((index, stall)) = pending.pop() {
            let step_of = |stall: &Option<Stall>| stall.map(|stall| stall.step);
            if held_back.stalls.get(&index).is_some_and(|known| step_of(known) <= step_of(&stall)) {
                continue;
            }
            held_back.stalls.insert(index, stall);
            let links = &self.links[index];
            pending.extend(links.dependents.iter().map(|&dependent| (dependent, None)));
            pending.extend(links.awaited_by.map(|(parent, step)| (parent, Some(Stall { step, is_failure: false }))));
            for &(child, _) in links.children.iter().filter(|(_, step)| held_back.covers_step(index, *step)) {
                pending.push((child, None));
            }
        }
        held_back
    }
}

impl HeldBack<'_, '_> {
    pub(crate) fn covers(&self, app: &App, step: Step) -> bool {
        self.covers_step(self.sequence.index_of(app), step)
    }

    /// Whether an app never starts. If that is the one that stalls, apps wait for each other, whatever it needs.
    pub(crate) fn covers_all_of(&self, app: &App) -> bool {
        self.stalls.get(&self.sequence.index_of(app)) == Some(&None)
    }

    fn covers_step(&self, index: usize, step: Step) -> bool {
        match self.stalls.get(&index) {
            None => false,
            Some(None) => true,
            Some(Some(stall)) => {
                self.sequence.links[index].applier.holds_back(stall.step, step)
                    && (stall.is_failure || step > stall.step)
            }
        }
    }
}
