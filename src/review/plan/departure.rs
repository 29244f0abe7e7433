//! The objects that a target lets go.

use super::model::Address;
use super::situation::{Known, Situation};
use super::target::{Side, Target};
use crate::kube::Object;
use crate::targets::{Doubt, Reason, Removal};
use crate::yaml::Node;

pub(super) struct Departure<'a> {
    /// The index of the target.
    pub(super) from: usize,
    pub(super) object: &'a Node,
    pub(super) removal: Removal,
    /// Why the cluster does not have the object in the first place.
    pub(super) absence: Option<Reason>,
}

pub(super) fn all_from<'a>(
    from: usize,
    target: &Target<'a>,
    situation: &Situation,
    known: &Known,
) -> Vec<(Address, Departure<'a>)> {
    let Some(old) = &target.old else { return Vec::new() };
    let mut departures = Vec::new();
    for (key, &object) in old.objects() {
        let address = old.address(key);
        let Some(removal) = removal(target, old, situation, known, &address, Object(object)) else { continue };
        let absence = old.applier.leaves_out(Object(object));
        departures.push((address, Departure { from, object, removal, absence }));
    }
    departures
}

/// `None` if the target goes on having the object.
fn removal(
    target: &Target,
    old: &Side,
    situation: &Situation,
    known: &Known,
    address: &Address,
    object: Object,
) -> Option<Removal> {
    let successor = target.new.as_ref().and_then(|new| Some((new, new.object_at(address)?)));
    let stays = successor.is_some_and(|(new, node)| new.applier.tracks(Object(node)) || !old.applier.tracks(object));
    match situation {
        Situation::Unknown => None,
        Situation::Deleted(cause) => Some(resting_on(old.applier.finalize(object), cause)),
        Situation::Recreated(cause) => match resting_on(old.applier.finalize(object), cause) {
            Removal::Kept(_) if !stays => prune(target, old, known, object),
            removal => Some(removal),
        },
        Situation::Reinstalled(cause) => match prune(target, old, known, object)? {
            Removal::Deleted(_) => Some(Removal::Deleted(cause.clone())),
            kept => Some(kept),
        },
        Situation::Abandoned(reason) => Some(Removal::Kept(reason.clone())),
        Situation::Stalled(reason) | Situation::Unaware(reason) => {
            successor.is_none().then(|| Removal::Kept(reason.clone()))
        }
        Situation::Applied(_) if stays => None,
        Situation::Applied(_) => prune(target, old, known, object),
    }
}

/// A deletion is no surer than what causes it.
fn resting_on(removal: Removal, cause: &Reason) -> Removal {
    match removal {
        Removal::Deleted(reason) => Removal::Deleted(Reason { doubt: reason.doubt.or(cause.doubt), ..reason }),
        kept => kept,
    }
}

fn prune(target: &Target, old: &Side, known: &Known, object: Object) -> Option<Removal> {
    let new = target.new.as_ref()?;
    if new.cedes(object.0) {
        return Some(Removal::Kept(Reason::new("an app renders it too")));
    }
    if new.destination() != old.destination() {
        let reason = Reason::new(format_args!("`{}` now deploys to another cluster", target.id.name));
        return Some(Removal::Kept(reason.at(new.app?.1.span())));
    }
    let removal = new.applier.prune(object);
    if let Removal::Kept(_) = removal {
        return Some(under_old_definition(target, old, object).unwrap_or(removal));
    }
    match known.failures.get(&target.id) {
        Some((step, reason)) if new.applier.holds_back(*step, new.applier.step_of_pruning(object)) => {
            Some(Removal::PutOff(reason.clone()))
        }
        _ => Some(removal),
    }
}

/// An app may see the commit that takes an object away before it gets the definition that would spare it.
fn under_old_definition(target: &Target, old: &Side, object: Object) -> Option<Removal> {
    let apps = target.apps();
    if target.has_only_new_definition || !target.new.as_ref()?.applier.races_with(apps.old?) {
        return None;
    }
    let Removal::Deleted(reason) = old.applier.prune(object) else { return None };
    let text = format!("{} until its new definition is applied", reason.text);
    Some(Removal::Deleted(Reason::new(text).at(apps.new?.span()).in_doubt(Doubt::Race)))
}
