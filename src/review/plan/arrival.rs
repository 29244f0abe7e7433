//! The fate of an object that a target renders.

use super::departure::Departure;
use super::model::{Address, Fate, Forecast};
use super::server::{Answer, Server};
use super::situation::Situation;
use super::target::{Side, Target};
use crate::diagnostic::{Diagnostic, Level};
use crate::kube::Object;
use crate::targets::{Doubt, Reason, Removal, Run, Step, Write};
use crate::yaml::Node;

/// One target's apply.
pub(super) struct Apply<'p, 'a> {
    pub(super) index: usize,
    pub(super) target: &'p Target<'a>,
    pub(super) side: &'p Side<'a>,
    pub(super) situation: &'p Situation,
    /// The first step that fails.
    pub(super) failure: Option<&'p (Step, Reason)>,
    /// Whether anything in the change starts it.
    pub(super) is_started: bool,
    pub(super) server: &'p Server<'p, 'a>,
}

pub(super) struct Arrival<'p, 'a> {
    pub(super) address: &'p Address,
    pub(super) new: &'a Node,
    /// Present if this target or another lets the object go.
    pub(super) departure: Option<&'p Departure<'a>>,
    /// The name of the other target that has had it.
    pub(super) former_owner: Option<&'p str>,
}

impl Apply<'_, '_> {
    /// `None` if nothing happens to the object.
    pub(super) fn forecast(&self, arrival: &Arrival) -> Option<Forecast> {
        let old = self.target.old_object(arrival.address).or(arrival.departure.map(|departure| departure.object));
        let absence = match arrival.departure {
            Some(departure) => departure.absence.clone(),
            None => self.target.old.as_ref().zip(old).and_then(|(side, old)| side.applier.leaves_out(Object(old))),
        };
        let live = old.filter(|_| absence.is_none());
        if let (Some(Departure { removal: Removal::Deleted(reason), from, .. }), Some(live)) = (arrival.departure, live)
        {
            let fate = if self.creates_again(arrival.new, *from) { Fate::Replaced } else { Fate::Deleted };
            return Some(Forecast::new(fate, reason.clone(), arrival.new, Some(live)));
        }
        let differs = old.is_none_or(|old| self.server.differ(self.side, old, arrival.new));
        let forecast = self.write(arrival, Written { old, live, differs })?;
        Some(self.unless_held_back(forecast))
    }

    fn creates_again(&self, new: &Node, from: usize) -> bool {
        let Ok(run) = self.situation.run() else { return false };
        let applier = &self.side.applier;
        let is_pruned_later =
            from == self.index && run == Run::Later && applier.step(Object(new)) < applier.step_of_pruning(Object(new));
        !is_pruned_later && !matches!(applier.write(Object(new), None, run), Write::Never(_))
    }

    fn write(&self, arrival: &Arrival, Written { old, live, differs }: Written) -> Option<Forecast> {
        let new = Object(arrival.new);
        let applier = &self.side.applier;
        let forecast = |fate, reason| Forecast::new(fate, reason, arrival.new, live);
        let is_news = differs || arrival.former_owner.is_some();
        let not_applied = |reason| is_news.then(|| forecast(Fate::NotApplied, reason));

        let run = match self.situation.run() {
            Ok(run) => run,
            Err(reason) => return not_applied(reason?.clone()),
        };
        if !self.is_started {
            return not_applied(applier.overlooks(new, old.map(Object))?);
        }
        match (applier.write(new, live.map(Object), run), live) {
            (Write::Never(reason), _) => not_applied(reason),
            (_, None) if !differs => None,
            (_, None) => Some(self.create(arrival)),
            (Write::CreateOnly(_), Some(_)) if !differs => self.moved(arrival, live),
            (Write::CreateOnly(reason), Some(_)) => not_applied(reason),
            (Write::Recreate(reason), Some(_)) => Some(forecast(Fate::Replaced, reason)),
            (Write::RunAgain(reason), Some(live)) => self.run_again(forecast(Fate::Replaced, reason), live, differs),
            (Write::CreateOrUpdate, Some(live)) => self.update(arrival, live, differs, run),
        }
    }

    /// A hook that merely runs again is worth a line only if it holds data.
    fn run_again(&self, forecast: Forecast, live: &Node, differs: bool) -> Option<Forecast> {
        let old = self.target.old.as_ref();
        let was_hook =
            old.is_some_and(|old| matches!(old.applier.write(Object(live), None, Run::Later), Write::RunAgain(_)));
        let is_worth_a_line = differs || Object(live).loss().is_some();
        is_worth_a_line.then(|| if was_hook { forecast.reduced() } else { forecast })
    }

    fn create(&self, arrival: &Arrival) -> Forecast {
        match self.server.answer(self.index, arrival.address, arrival.new, None) {
            Answer::Invalid(refusals) | Answer::Immutable(refusals) => refused(self.side, refusals, arrival.new, None),
            Answer::Accepted | Answer::NoChange => {
                Forecast::new(Fate::Created, Reason::new("it is new"), arrival.new, None)
            }
        }
    }

    fn moved(&self, arrival: &Arrival, live: Option<&Node>) -> Option<Forecast> {
        let reason =
            Reason::new(format_args!("it comes from {}, which leaves it in the cluster", arrival.former_owner?));
        Some(Forecast::new(Fate::Moved, reason, arrival.new, live))
    }

    fn update(&self, arrival: &Arrival, live: &Node, differs: bool, run: Run) -> Option<Forecast> {
        let new = Object(arrival.new);
        let applier = &self.side.applier;
        let forecast = |fate, reason| Forecast::new(fate, reason, arrival.new, Some(live));
        if let Some(reason) = arrival.former_owner.and_then(|_| applier.refuses_to_adopt(new, run)) {
            return Some(forecast(Fate::Refused, reason));
        }
        let moved = self.moved(arrival, Some(live));
        // A replacement leaves out what the server has filled in, so even the same manifest can be refused.
        let is_sent_whole = applier.resends(new);
        if !differs && !is_sent_whole {
            return moved;
        }
        let amended = applier.amended(new, Object(live));
        let sent = amended.as_ref().map_or(arrival.new, |(sent, _)| sent);
        Some(match self.server.answer(self.index, arrival.address, sent, Some(live)) {
            Answer::Invalid(refusals) => refused(self.side, refusals, arrival.new, Some(live)),
            Answer::Immutable(refusals) => match applier.forces(new, Object(live)).or_else(|| expiry(Object(live))) {
                Some(reason) => {
                    let text = format!("the server refuses the update, and {}", reason.text);
                    forecast(Fate::Replaced, Reason { text, ..reason })
                }
                None => refused(self.side, refusals, arrival.new, Some(live)),
            },
            Answer::NoChange | Answer::Accepted if !differs => return moved,
            Answer::NoChange => moved.unwrap_or_else(|| {
                let same = || Reason::new("the server stores the same object as before");
                forecast(Fate::NotApplied, amended.map_or_else(same, |(_, reason)| reason))
            }),
            Answer::Accepted => moved.unwrap_or_else(|| forecast(Fate::Updated, Reason::new("it renders differently"))),
        })
    }

    fn unless_held_back(&self, forecast: Forecast) -> Forecast {
        let Some((failed, reason)) = self.failure else { return forecast };
        let applier = &self.side.applier;
        let is_written = !matches!(forecast.fate, Fate::Refused | Fate::NotApplied);
        if is_written && applier.holds_back(*failed, applier.step(Object(&forecast.manifest))) {
            return Forecast { fate: Fate::NotApplied, reason: reason.clone(), ..forecast };
        }
        forecast
    }
}

#[derive(Clone, Copy)]
struct Written<'a> {
    /// As it was rendered before.
    old: Option<&'a Node>,
    /// The same, if that has left an object in the cluster.
    live: Option<&'a Node>,
    differs: bool,
}

fn refused(side: &Side, refusals: Vec<Diagnostic>, new: &Node, live: Option<&Node>) -> Forecast {
    // The fate holds even where the user has asked not to hear of the hazard.
    let mut reason = match refusals.iter().find(|refusal| !side.snapshot.accepts(refusal, &side.name)) {
        Some(first) => Reason::new(&first.message).at(first.span),
        None => Reason { span: refusals[0].span, ..Reason::new("the API server refuses it") },
    };
    if refusals.iter().all(|refusal| refusal.level < Level::Error) {
        reason = reason.in_doubt(Doubt::LiveState);
    }
    Forecast { refusals, ..Forecast::new(Fate::Refused, reason, new, live) }
}

/// A finished Job that deletes itself makes room for the new one.
fn expiry(live: Object) -> Option<Reason> {
    let time =
        live.0.at(&["spec", "ttlSecondsAfterFinished"]).filter(|time| live.kind() == "Job" && !time.is_null())?;
    let reason = Reason::new("the old Job goes by itself after `ttlSecondsAfterFinished`");
    Some(reason.at(time.span).in_doubt(Doubt::LiveState))
}
