//! What the cluster's own admission rules make of a change: at once, and later.

use foldhash::HashMap;

use super::model::{Fate, TargetPlan};
use super::target::{Side, Target};
use crate::admission::{Rulebook, Ruling, Submission};
use crate::diagnostic::{Diagnostic, Level, code};
use crate::kube::Object;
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
            for (target, plan) in targets.iter().zip(&mut *plans) {
                if let Some(side) = target.new.as_ref().filter(|side| side.destination() == *destination)
                    && (are_changed || !plan.forecasts.is_empty())
                {
                    let hazards = later(books, are_changed, target, side, plan);
                    plan.hazards.extend(hazards);
                }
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

fn later(
    books: &Sides<Rulebook>,
    are_changed: bool,
    target: &Target,
    side: &Side,
    plan: &TargetPlan,
) -> Vec<Diagnostic> {
    let mut hazards = Vec::new();
    for (key, &manifest) in side.objects() {
        let address = side.address(key);
        let fate = plan.forecasts.get(&address).map(|forecast| forecast.fate);
        let is_written = matches!(fate, Some(Fate::Created | Fate::Updated | Fate::Replaced | Fate::Moved));
        if !(is_written || are_changed)
            || matches!(fate, Some(Fate::Refused | Fate::Deleted))
            || !side.applier.sends(Object(manifest))
        {
            continue;
        }
        let method = side.applier.method(Object(manifest));
        let new = side.as_sent(manifest, &key.namespace);
        let old = target.old_object(&address).map(|old| side.as_sent(old, &key.namespace));
        let is_made_anew = matches!(fate, Some(Fate::Created | Fate::Replaced));
        let submission = Submission { new: Some(&new), old: old.as_ref().filter(|_| !is_made_anew), method };
        let now = judge(&books.new, side, submission);
        if now.own.is_empty() && now.of_offspring.is_empty() {
            continue;
        }
        let unchanged = Submission { new: old.as_ref(), old: old.as_ref(), method };
        let before = judge(&books.old, side, unchanged);
        let is_new = |finding: &Diagnostic, earlier: &[Diagnostic]| {
            !earlier.iter().any(|it| it.rule == finding.rule && it.level >= finding.level)
        };
        let of_creation = judge(&books.new, side, Submission { old: None, ..submission }).own;
        for finding in now.own.into_iter().filter(|it| is_denial(it, side) && (is_written || is_new(it, &before.own))) {
            let when =
                if is_written { "on this apply, or on the next if the rule comes later" } else { "on its next apply" };
            let mut hazard = as_hazard(finding, when);
            if !of_creation.iter().any(|it| it.rule == hazard.rule) {
                hazard.code = Some(code::REFUSED_UPDATE);
            }
            hazards.push(hazard);
        }
        let rolls_out = is_written && (is_made_anew || !has_same_spec(&new, old.as_ref()));
        for finding in now.of_offspring {
            if is_denial(&finding, side) && (rolls_out || is_new(&finding, &before.of_offspring)) {
                let when = if rolls_out { "once this is applied" } else { "when its pods next start" };
                hazards.push(as_hazard(finding, when));
            }
        }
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
