//! Following fates from object to app and from app to object, until nothing more follows.

use std::cell::OnceCell;

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

use super::arrival::{Apply, Arrival};
use super::departure::{self, Departure};
use super::hazards;
use super::model::{Address, Fate, Forecast, TargetPlan, Weight};
use super::server::Server;
use super::situation::{Holder, Known, Situation};
use super::target::{Side, Target};
use crate::kube::crds::{defined_kind, is_crd};
use crate::kube::{Object, ObjectKey};
use crate::targets::{AppId, Doubt, Reason, Removal, Run};
use crate::util::limits;
use crate::yaml::Node;

/// One plan for each target. They are those of one cluster, or one root.
pub(super) fn settle(targets: &[Target]) -> Vec<TargetPlan> {
    let planner = Planner::new(targets);
    let mut known = Known::default();
    let mut rounds_left = limits::APP_ROUNDS;
    loop {
        let situations = Vec::from_iter(targets.iter().map(|target| Situation::of(target, &known)));
        let mut plans = Round { planner: &planner, known: &known, situations: &situations }.plans();
        let next = planner.learn(&situations, &plans);
        if next == known || rounds_left == 0 {
            for ((target, situation), plan) in targets.iter().zip(&situations).zip(&mut plans) {
                plan.hazards.extend(hazards::of_teardown(target, situation, plan));
                plan.cautions.extend(super::cautions::of_situation(target, situation, plan));
            }
            planner.server.rulebooks.add_hazards(targets, &mut plans);
            return plans;
        }
        known = next;
        rounds_left -= 1;
    }
}

struct Planner<'p, 'a> {
    targets: &'p [Target<'a>],
    indexes: HashMap<&'p AppId, usize>,
    definitions: HashSet<Address>,
    server: Server<'p, 'a>,
    /// The targets that render each object after the change.
    owners: OnceCell<HashMap<Address, Vec<usize>>>,
}

impl<'p, 'a> Planner<'p, 'a> {
    fn new(targets: &'p [Target<'a>]) -> Self {
        let sides = targets.iter().flat_map(|target| target.old.iter().chain(&target.new));
        Planner {
            targets,
            indexes: targets.iter().enumerate().map(|(index, target)| (&target.id, index)).collect(),
            definitions: sides.filter_map(Side::address_of_definition).collect(),
            server: Server::new(targets),
            owners: OnceCell::new(),
        }
    }

    fn owners_of(&self, address: &Address) -> &[usize] {
        let owners = self.owners.get_or_init(|| {
            let mut owners: HashMap<Address, Vec<usize>> = HashMap::default();
            for (index, target) in self.targets.iter().enumerate() {
                let Some(new) = &target.new else { continue };
                for key in new.objects().keys() {
                    owners.entry(new.address(key)).or_default().push(index);
                }
            }
            owners
        });
        owners.get(address).map_or(&[], Vec::as_slice)
    }

    fn learn(&self, situations: &[Situation], plans: &[TargetPlan]) -> Known {
        let mut known = Known::default();
        for ((target, situation), plan) in self.targets.iter().zip(situations).zip(plans) {
            if let Situation::Stalled(reason) = situation {
                known.stalled.insert(target.id.clone(), reason.clone());
            }
            for (address, forecast) in &plan.forecasts {
                if self.definitions.contains(address) {
                    known.definitions.insert(address.clone(), (forecast.fate, forecast.reason.clone()));
                }
                if forecast.fate == Fate::Refused && forecast.reason.doubt.is_none() {
                    note_failure(&mut known, target, address, forecast);
                }
                if forecast.fate.destroys() {
                    note_loss(&mut known, address, forecast);
                }
            }
        }
        known
    }

    /// Whether a target applies the new commit only after another has.
    fn comes_after(&self, later: usize, earlier: usize) -> bool {
        let mut seen = HashSet::default();
        let mut pending = vec![later];
        while let Some(index) = pending.pop() {
            let target = &self.targets[index];
            let Some(new) = &target.new else {
                // An app that is removed goes when its parent applies the commit.
                let parent = target.apps().old.and_then(|app| self.indexes.get(&app.parent));
                pending.extend(parent.filter(|parent| seen.insert(**parent)));
                continue;
            };
            for prerequisite in new.applier.prerequisites().iter().filter(|it| it.is_in_lockstep) {
                match self.indexes.get(&prerequisite.app) {
                    Some(&found) if found == earlier => return true,
                    found => pending.extend(found.filter(|found| seen.insert(**found))),
                }
            }
        }
        false
    }
}

fn note_failure(known: &mut Known, target: &Target, address: &Address, forecast: &Forecast) {
    let Some(new) = &target.new else { return };
    let step = new.applier.step(Object(&forecast.manifest));
    if known.failures.get(&target.id).is_none_or(|(first, _)| step < *first) {
        let reason = Reason::new(format_args!("the apply fails on {}", address.key)).at(forecast.span());
        known.stalled.insert(target.id.clone(), reason.clone());
        known.failures.insert(target.id.clone(), (step, reason));
    }
}

fn note_loss(known: &mut Known, address: &Address, forecast: &Forecast) {
    let Some(live) = &forecast.live else { return };
    let holder = if Object(live).group_and_kind() == ("", "Namespace") {
        Holder::Namespace(address.key.name.to_string())
    } else if is_crd(live) {
        let (group, kind) = defined_kind(live);
        Holder::Kind { group: group.to_owned(), kind: kind.to_owned() }
    } else {
        return;
    };
    let text = format!("it goes with {}", address.key);
    let reason = Reason { text, span: forecast.span(), doubt: forecast.reason.doubt };
    known.lost.insert((address.destination.clone(), holder), (forecast.fate, reason));
}

struct Round<'r, 'p, 'a> {
    planner: &'r Planner<'p, 'a>,
    known: &'r Known,
    situations: &'r [Situation],
}

impl<'a> Round<'_, '_, 'a> {
    fn plans(&self) -> Vec<TargetPlan> {
        let targets = self.planner.targets;
        let mut plans = Vec::from_iter(targets.iter().map(|_| TargetPlan::default()));
        let departures = self.departures();
        let mut is_affected = Vec::from_iter((0..targets.len()).map(|index| self.is_affected(index)));
        for (address, departure) in &departures {
            let heirs = self.planner.owners_of(address);
            for &heir in heirs {
                is_affected[heir] |= targets[heir].is_rendered();
            }
            if heirs.is_empty() {
                plans[departure.from].forecasts.insert(address.clone(), without_heir(departure));
            }
        }
        for (index, plan) in plans.iter_mut().enumerate().filter(|(index, _)| is_affected[*index]) {
            self.add_arrivals(index, &departures, plan);
        }
        if !self.known.lost.is_empty() {
            for index in 0..targets.len() {
                self.add_consequences(index, &mut plans);
            }
        }
        plans
    }

    fn is_affected(&self, index: usize) -> bool {
        let target = &self.planner.targets[index];
        target.is_rendered() && (target.is_changed || self.situations[index].is_torn_down())
    }

    fn departures(&self) -> IndexMap<Address, Departure<'a>> {
        let mut departures: IndexMap<Address, Departure> = IndexMap::new();
        for (index, target) in self.planner.targets.iter().enumerate().filter(|(index, _)| self.is_affected(*index)) {
            for (address, mut departure) in departure::all_from(index, target, &self.situations[index], self.known) {
                self.hand_over(&address, &mut departure);
                // Of two apps that let one object go, the one that deletes it counts.
                if departures.get(&address).is_none_or(|first| matches!(first.removal, Removal::Kept(_))) {
                    departures.insert(address, departure);
                }
            }
        }
        departures
    }

    /// Whether an object survives its move to another app depends on which of the two comes first.
    fn hand_over(&self, address: &Address, departure: &mut Departure) {
        let planner = self.planner;
        let Removal::Deleted(reason) = &departure.removal else { return };
        let Some(&heir) = planner.owners_of(address).iter().find(|&&heir| heir != departure.from) else { return };
        let Some(old) = &planner.targets[departure.from].old else { return };
        let name = &planner.targets[heir].id.name;
        let can_be_spared = old.applier.spares_adopted() && self.situations[heir].run().is_ok();
        if can_be_spared && planner.comes_after(departure.from, heir) {
            departure.removal = Removal::Kept(Reason::new(format_args!("`{name}` takes it over first")));
        } else if can_be_spared && !planner.comes_after(heir, departure.from) {
            let text = format!("{}, unless `{name}` has taken it over by then", reason.text);
            departure.removal = Removal::Deleted(Reason { text, doubt: reason.doubt.or(Some(Doubt::Race)), ..*reason });
        }
    }

    fn add_arrivals(&self, index: usize, departures: &IndexMap<Address, Departure<'a>>, plan: &mut TargetPlan) {
        let target = &self.planner.targets[index];
        let Some(side) = &target.new else { return };
        let apply = Apply {
            index,
            target,
            side,
            situation: &self.situations[index],
            failure: self.known.failures.get(&target.id),
            is_started: self.is_started(index, side, departures),
            server: &self.planner.server,
        };
        for (key, &new) in side.objects() {
            let address = side.address(key);
            let departure = departures.get(&address);
            let former =
                departure.filter(|it| it.from != index).and_then(|it| self.planner.targets[it.from].old.as_ref());
            let former_owner = former.map(|side| side.name.as_str());
            if let Some(mut forecast) = apply.forecast(&Arrival { address: &address, new, departure, former_owner }) {
                // Whether anything prunes an entry is not known, and the heir may well be meant to take its place.
                if former.is_some() && forecast.reason.doubt == Some(Doubt::LiveState) {
                    forecast.weight = Weight::Reduced;
                }
                plan.forecasts.insert(address, forecast);
            }
        }
    }

    fn is_started(&self, index: usize, side: &Side, departures: &IndexMap<Address, Departure>) -> bool {
        let target = &self.planner.targets[index];
        if self.situations[index] != Situation::Applied(Run::Later) {
            return true;
        }
        let is_pruned = |key: &ObjectKey| {
            let departure = departures.get(&side.address(key));
            departure.is_some_and(|it| it.from == index && matches!(it.removal, Removal::Deleted(_)))
        };
        let is_noticed = |(key, &new): (&ObjectKey, &&Node)| {
            let address = side.address(key);
            let old = target.old_object(&address);
            let differs = old.is_none_or(|old| self.planner.server.differ(side, old, new));
            (differs || departures.contains_key(&address))
                && side.applier.overlooks(Object(new), old.map(Object)).is_none()
        };
        side.objects().iter().any(is_noticed) || target.old.iter().any(|old| old.objects().keys().any(is_pruned))
    }

    /// What stands in a Namespace, or is of a CRD's kind, goes with that, whatever would spare it otherwise.
    fn add_consequences(&self, index: usize, plans: &mut [TargetPlan]) {
        let Some(old) = &self.planner.targets[index].old else { return };
        for (key, &live) in old.objects() {
            let holders = [
                Holder::Namespace(key.namespace.to_string()),
                Holder::Kind { group: key.group.to_string(), kind: key.kind.to_string() },
            ];
            let losses = holders.map(|holder| self.known.lost.get(&(old.destination().to_owned(), holder)));
            let Some((holder_fate, reason)) = losses.into_iter().flatten().min_by_key(|(fate, _)| *fate) else {
                continue;
            };
            if old.applier.leaves_out(Object(live)).is_some() {
                continue;
            }
            let address = old.address(key);
            let heir = self.planner.owners_of(&address).first().copied();
            let new = heir.and_then(|heir| self.planner.targets[heir].new.as_ref()?.object_at(&address));
            let fate = if new.is_some() { *holder_fate } else { Fate::Deleted };
            let forecasts = &mut plans[heir.unwrap_or(index)].forecasts;
            if forecasts.get(&address).is_none_or(|own| own.fate > fate) {
                forecasts.insert(address, Forecast::new(fate, reason.clone(), new.unwrap_or(live), Some(live)));
            }
        }
    }
}

fn without_heir(departure: &Departure) -> Forecast {
    let object = departure.object;
    match (&departure.absence, &departure.removal) {
        (Some(absence), _) => Forecast::new(Fate::NotApplied, absence.clone(), object, None),
        (None, Removal::Deleted(reason)) => Forecast::new(Fate::Deleted, reason.clone(), object, Some(object)),
        (None, Removal::PutOff(reason)) => {
            Forecast { is_doomed: true, ..Forecast::new(Fate::Orphaned, reason.clone(), object, Some(object)) }
        }
        (None, Removal::Kept(reason)) => Forecast::new(Fate::Orphaned, reason.clone(), object, Some(object)),
    }
}
