//! What the cluster's own admission rules make of a change: at once, and later.

use foldhash::HashMap;

use super::model::{Fate, TargetPlan};
use super::target::{Side, Target};
use crate::admission::{Rulebook, Ruling, Submission};
use crate::diagnostic::{Diagnostic, Level, code};
use crate::kube::Object;
use crate::targets::ApplyMethod;
use crate::util::Sides;
use crate::yaml::Node;

/// The rules of each destination, before and after the change.
pub(super) struct Rulebooks<'a>(HashMap<&'a str, Sides<Rulebook>>);

impl<'a> Rulebooks<'a> {
    pub(super) fn new(targets: &[Target<'a>]) -> Self {
        let mut books = HashMap::default();
        for side in targets.iter().filter_map(Target::latest) {
            let destination = side.destination();
            books.entry(destination).or_insert_with(|| {
                // Any app of a cluster leads to all its destinations.
                let old = targets.iter().find_map(|target| target.old.as_ref());
                let new = targets.iter().find_map(|target| target.new.as_ref());
                Sides { old, new }.map(|side| side.map(|side| side.rulebook(destination)).unwrap_or_default())
            });
        }
        Rulebooks(books)
    }

    /// Why a write is sure to be refused. A rule that comes with the change may come after the write.
    pub(super) fn refusals(&self, side: &Side, submission: Submission) -> Vec<Diagnostic> {
        let Some(books) = self.0.get(side.destination()).filter(|books| !books.new.is_empty()) else {
            return Vec::new();
        };
        let mut refusals = judge(&books.new, side, submission).own;
        refusals.retain(|refusal| refusal.level == Level::Error && !side.snapshot.accepts(refusal, &side.name));
        if refusals.is_empty() {
            return refusals;
        }
        let standing = judge(&books.old, side, submission).own;
        refusals.retain(|refusal| standing.iter().any(|it| it.level == Level::Error && it.rule == refusal.rule));
        let of_creation = judge(&books.new, side, Submission { old: None, ..submission }).own;
        for refusal in &mut refusals {
            let is_found_by_check = of_creation.iter().any(|it| it.rule == refusal.rule);
            refusal.code = Some(if is_found_by_check { code::REFUSED_OBJECT } else { code::REFUSED_UPDATE });
        }
        refusals
    }

    /// What the rules refuse though the plan's writes succeed.
    pub(super) fn add_hazards(&self, targets: &[Target], plans: &mut [TargetPlan]) {
        for (destination, books) in self.0.iter().filter(|(_, books)| !books.new.is_empty()) {
            let are_changed = !books.new.agrees_with(&books.old);
            let exposed = exposed_objects(destination, are_changed, targets, plans);
            for (index, hazard) in later(books, &exposed) {
                plans[index].hazards.push(hazard);
            }
            for (target, plan) in targets.iter().zip(&mut *plans) {
                if let Some(side) = target.old.as_ref().filter(|side| side.destination() == *destination) {
                    let hazards = kept_from_deletion(&books.new, side, plan);
                    plan.hazards.extend(hazards);
                }
            }
        }
    }
}

fn judge(book: &Rulebook, side: &Side, submission: Submission) -> Ruling {
    book.judge_all(&[submission], &side.snapshot.sources().secrets).pop().unwrap_or_default()
}

fn is_denial(finding: &Diagnostic, side: &Side) -> bool {
    finding.rule.as_ref().is_some_and(|rule| rule.denies) && !side.snapshot.accepts(finding, &side.name)
}

/// An object that stays, and that is written or comes under other rules.
struct Exposed<'s, 'a> {
    /// The index of its target.
    target: usize,
    side: &'s Side<'a>,
    new: Node,
    old: Option<Node>,
    method: ApplyMethod,
    /// `None` if the change does not write it.
    write: Option<Fate>,
}

fn exposed_objects<'s, 'a>(
    destination: &str,
    are_rules_changed: bool,
    targets: &'s [Target<'a>],
    plans: &[TargetPlan],
) -> Vec<Exposed<'s, 'a>> {
    let mut exposed = Vec::new();
    for (index, (target, plan)) in targets.iter().zip(plans).enumerate() {
        let Some(side) = target.new.as_ref().filter(|side| side.destination() == destination) else { continue };
        if !target.is_rendered() || (!are_rules_changed && plan.forecasts.is_empty()) {
            continue;
        }
        for (key, &manifest) in side.objects().iter().filter(|(_, manifest)| side.applier.sends(Object(manifest))) {
            let address = side.address(key);
            let write = match plan.forecasts.get(&address).map(|forecast| forecast.fate) {
                Some(Fate::Refused | Fate::Deleted) => continue,
                Some(Fate::NotApplied | Fate::Orphaned) | None if are_rules_changed => None,
                Some(Fate::NotApplied | Fate::Orphaned) | None => continue,
                written => written,
            };
            let live = plan.forecasts.get(&address).and_then(|forecast| forecast.live.as_ref());
            let old = target.old_object(&address).or(live);
            let new = side.as_sent(manifest, &key.namespace);
            let old =
                old.map(|old| if old.is_identical(manifest) { new.clone() } else { side.as_sent(old, &key.namespace) });
            exposed.push(Exposed {
                target: index,
                side,
                new,
                old,
                method: side.applier.method(Object(manifest)),
                write,
            });
        }
    }
    exposed
}

impl Exposed<'_, '_> {
    fn is_made_anew(&self) -> bool {
        matches!(self.write, Some(Fate::Created | Fate::Replaced))
    }

    fn next_apply(&self) -> Submission<'_> {
        Submission {
            new: Some(&self.new),
            old: self.old.as_ref().filter(|_| !self.is_made_anew()),
            method: self.method,
        }
    }

    /// The apply of what the cluster has, as it would have gone without the change.
    fn former_apply(&self) -> Submission<'_> {
        Submission { new: self.old.as_ref(), old: self.old.as_ref(), method: self.method }
    }

    fn creation(&self) -> Submission<'_> {
        Submission { old: None, ..self.next_apply() }
    }

    fn hazards(&self, now: Ruling, before: &Ruling, of_creation: &Ruling) -> Vec<Diagnostic> {
        let is_new = |finding: &Diagnostic, earlier: &[Diagnostic]| {
            !earlier.iter().any(|it| it.rule == finding.rule && it.level >= finding.level)
        };
        let mut hazards = Vec::new();
        for finding in now.own.into_iter().filter(|finding| is_denial(finding, self.side)) {
            let when = match self.write {
                Some(_) => "on this apply or the next",
                None if is_new(&finding, &before.own) => "on its next apply",
                None => continue,
            };
            let mut hazard = as_hazard(finding, when);
            // `check` judges creations, and so has no finding of its own for this.
            if !of_creation.own.iter().any(|it| it.rule == hazard.rule) {
                hazard.code = Some(code::REFUSED_UPDATE);
            }
            hazards.push(hazard);
        }
        let rolls_out = self.is_made_anew() || (self.write.is_some() && !has_same_spec(&self.new, self.old.as_ref()));
        for finding in now.of_offspring.into_iter().filter(|finding| is_denial(finding, self.side)) {
            if rolls_out {
                hazards.push(as_hazard(finding, "once this is applied"));
            } else if is_new(&finding, &before.of_offspring) {
                hazards.push(as_hazard(finding, "when its pods next start"));
            }
        }
        hazards
    }
}

/// Each hazard with the index of its target.
fn later(books: &Sides<Rulebook>, exposed: &[Exposed]) -> Vec<(usize, Diagnostic)> {
    let Some(secrets) = exposed.first().map(|first| &first.side.snapshot.sources().secrets) else { return Vec::new() };
    let rulings = books.new.judge_all(&Vec::from_iter(exposed.iter().map(Exposed::next_apply)), secrets);
    let mut accused = Vec::from_iter(exposed.iter().zip(rulings));
    accused.retain(|(_, ruling)| !ruling.own.is_empty() || !ruling.of_offspring.is_empty());
    let before = books.old.judge_all(&Vec::from_iter(accused.iter().map(|(it, _)| it.former_apply())), secrets);
    let created = books.new.judge_all(&Vec::from_iter(accused.iter().map(|(it, _)| it.creation())), secrets);
    let mut hazards = Vec::new();
    for (index, (object, now)) in accused.into_iter().enumerate() {
        hazards.extend(object.hazards(now, &before[index], &created[index]).into_iter().map(|it| (object.target, it)));
    }
    hazards
}

fn has_same_spec(new: &Node, old: Option<&Node>) -> bool {
    new.get("spec").zip(old.and_then(|old| old.get("spec"))).is_some_and(|(new, old)| new.same_content(old))
}

fn as_hazard(mut finding: Diagnostic, when: &str) -> Diagnostic {
    finding.code = Some(code::REFUSED_LATER);
    finding.message = format!("{when}, {}", finding.message);
    finding
}

/// The fate stays `deleted`, since the controller goes on trying, and succeeds once the rule is gone.
fn kept_from_deletion(book: &Rulebook, side: &Side, plan: &TargetPlan) -> Vec<Diagnostic> {
    let mut hazards = Vec::new();
    for (address, forecast) in plan.forecasts.iter().filter(|(_, forecast)| forecast.fate.destroys()) {
        let Some(live) = &forecast.live else { continue };
        let old = side.as_sent(live, &address.key.namespace);
        let submission = Submission { new: None, old: Some(&old), method: side.applier.method(Object(live)) };
        for mut finding in judge(book, side, submission).own.into_iter().filter(|finding| is_denial(finding, side)) {
            finding.code = Some(code::REFUSED_UPDATE);
            hazards.push(finding);
        }
    }
    hazards
}
