//! What happens to a target as a whole. That follows from the fate of its definition, and from the apps it waits for.

use foldhash::HashMap;

use super::model::{Address, Fate};
use super::target::{Side, Target};
use crate::targets::{AppId, AppKind, Course, Reason, Run, Step};

/// What one round has found, and the next one builds on.
#[derive(Default, PartialEq)]
pub(super) struct Known {
    pub(super) definitions: HashMap<Address, (Fate, Reason)>,
    /// The first step of each target that fails.
    pub(super) failures: HashMap<AppId, (Step, Reason)>,
    /// The apps that will not be ready at the new commit.
    pub(super) stalled: HashMap<AppId, Reason>,
    /// The Namespaces and CRDs that go, by their destination and by what they hold.
    pub(super) lost: HashMap<(String, Holder), (Fate, Reason)>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Holder {
    Namespace(String),
    Kind { group: String, kind: String },
}

#[derive(Clone, PartialEq)]
pub(super) enum Situation {
    Applied(Run),
    /// Nothing is applied or pruned, and the app does not get to the new commit.
    Stalled(Reason),
    /// Nothing is applied or pruned, and the app takes itself to be up to date.
    Unaware(Reason),
    /// Its controller removes what it had, and starts afresh.
    Reinstalled(Reason),
    /// Its definition is deleted and made again.
    Recreated(Reason),
    Deleted(Reason),
    /// Its definition is no longer rendered, but stays.
    Abandoned(Reason),
    /// What defines it could not be rendered on one side.
    Unknown,
}

impl Situation {
    pub(super) fn of(target: &Target, known: &Known) -> Self {
        let definition = target.latest().and_then(Side::address_of_definition);
        let fate = definition.and_then(|address| known.definitions.get(&address));
        let Some(new) = &target.new else { return Situation::of_removed(target, fate) };
        match fate {
            Some((Fate::Deleted, reason)) => return Situation::Deleted(reason.clone()),
            Some((Fate::Replaced, reason)) if target.old.is_some() => return Situation::Recreated(reason.clone()),
            Some((Fate::NotApplied | Fate::Refused, reason))
                if target.old.is_none() || target.has_only_new_definition =>
            {
                let text = format!("the definition of `{}` is not applied: {}", target.id.name, reason.text);
                return Situation::Unaware(Reason { text, ..reason.clone() });
            }
            None if target.old.is_none() && !matches!(target.id.kind, AppKind::Entry | AppKind::Release) => {
                return Situation::Unknown;
            }
            _ => {}
        }
        let course = new.applier.course(target.apps().old);
        if let Course::Suspend(reason) = course {
            return Situation::Stalled(reason);
        }
        if let Some(reason) = stalled_prerequisite(target, new, known) {
            return Situation::Stalled(reason);
        }
        match course {
            Course::Overlook(reason) => Situation::Unaware(reason),
            Course::Reinstall(reason) => Situation::Reinstalled(reason),
            _ => Situation::Applied(if target.old.is_some() { Run::Later } else { Run::First }),
        }
    }

    fn of_removed(target: &Target, fate: Option<&(Fate, Reason)>) -> Self {
        match fate {
            Some((fate, reason)) if fate.destroys() => Situation::Deleted(reason.clone()),
            Some((_, reason)) => {
                let text = format!("`{}` stays in the cluster: {}", target.id.name, reason.text);
                Situation::Abandoned(Reason { text, ..reason.clone() })
            }
            None if target.is_root() => Situation::Deleted(Reason::new("its root is removed")),
            None if target.id.kind == AppKind::Release => Situation::Deleted(Reason::new("its environment is removed")),
            None if target.id.is_entry() => Situation::Abandoned(Reason::new(
                "the entry is gone, and a controller that finds nothing prunes nothing",
            )),
            None => Situation::Unknown,
        }
    }

    /// How the app's objects are written, or else why they are not.
    pub(super) fn run(&self) -> Result<Run, Option<&Reason>> {
        match self {
            Situation::Applied(run) => Ok(*run),
            Situation::Reinstalled(_) | Situation::Recreated(_) => Ok(Run::First),
            Situation::Stalled(reason)
            | Situation::Unaware(reason)
            | Situation::Deleted(reason)
            | Situation::Abandoned(reason) => Err(Some(reason)),
            Situation::Unknown => Err(None),
        }
    }

    /// Whether the app lets go of all that it had, even if it renders as before.
    pub(super) fn is_torn_down(&self) -> bool {
        matches!(self, Situation::Reinstalled(_) | Situation::Recreated(_) | Situation::Deleted(_))
    }
}

fn stalled_prerequisite(target: &Target, new: &Side, known: &Known) -> Option<Reason> {
    if known.stalled.is_empty() {
        return None;
    }
    let prerequisites = new.applier.prerequisites();
    let stalled = prerequisites.iter().find(|it| it.is_in_lockstep && known.stalled.contains_key(&it.app))?;
    let text = format!("`{}` waits for `{}`, which does not get to this commit", target.id.name, stalled.app.name);
    Some(Reason::new(text).at(stalled.span))
}
