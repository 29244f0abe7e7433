//! What a reviewer may want to know of a change that the cluster takes.

use super::model::{Fate, Forecast, TargetPlan};
use super::situation::Situation;
use super::target::Target;
use crate::checks::cautions;
use crate::diagnostic::{Diagnostic, code};
use crate::kube::Object;
use crate::kube::printed::{subject, title};
use crate::util::count;

pub(super) fn of_target(target: &Target, plan: &TargetPlan) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    for forecast in plan.forecasts.values() {
        match forecast.fate {
            Fate::Created | Fate::Updated | Fate::Replaced | Fate::Moved => {
                found.extend(cautions::of_write(Object(&forecast.manifest), forecast.live.as_ref().map(Object)));
            }
            Fate::Orphaned => found.extend(of_orphan(forecast)),
            Fate::Refused | Fate::Deleted | Fate::NotApplied => {}
        }
    }
    if target.is_changed {
        found.extend(of_charts(target));
    }
    found
}

/// What holds data, and stays only until somebody prunes it.
fn of_orphan(forecast: &Forecast) -> Option<Diagnostic> {
    let object = Object(&forecast.manifest);
    let loss = object.loss().filter(|_| forecast.reason.doubt.is_some())?;
    let message = format!("pruning {} would lose {loss}: {}", title(object.0), forecast.reason.text);
    Some(Diagnostic::finding(code::AWAITS_PRUNING, message).at(object.name_span()).about(subject(object.0, "")))
}

fn of_charts(target: &Target) -> Vec<Diagnostic> {
    let apps = target.apps();
    let (Some(old), Some(new)) = (apps.old, apps.new) else { return Vec::new() };
    let mut found = Vec::new();
    for now in new.charts() {
        let Some(then) = old.charts().iter().find(|then| then.name == now.name) else { continue };
        let caution =
            |code, message| Diagnostic::finding(code, message).at(now.entry).about(subject(new.definition(), ""));
        if cautions::is_major_step(&then.version, &now.version) {
            let message = format!("the chart `{}` goes from {} to {}", now.name, then.version, now.version);
            found.push(caution(code::MAJOR_VERSION, message));
        }
        if now.packed_by_version.is_some() && now.version == then.version && now.chart != then.chart {
            let message =
                format!("the chart `{}` is edited and keeps its version, so Flux keeps the old one", now.name);
            found.push(
                caution(code::STALE_CHART, message).hint("raise the version, or set `reconcileStrategy: Revision`"),
            );
        }
    }
    found
}

/// An edit under an app that stands still takes effect later, when nobody is looking at this plan.
pub(super) fn of_situation(target: &Target, situation: &Situation, plan: &TargetPlan) -> Option<Diagnostic> {
    let (Situation::Stalled(reason), Some(app)) = (situation, target.apps().new) else { return None };
    if plan.forecasts.is_empty() {
        return None;
    }
    let message = format!("the change to {} is put off, since {}", count(plan.forecasts.len(), "object"), reason.text);
    let mut caution =
        Diagnostic::finding(code::SUSPENDED_APP, message).at(reason.span).about(subject(app.definition(), ""));
    for forecast in plan.forecasts.values().filter(|forecast| forecast.fate == Fate::Orphaned) {
        if Object(&forecast.manifest).loss().is_some() {
            caution = caution.note(format_args!("{} may be pruned then", title(&forecast.manifest)));
        }
    }
    Some(caution)
}
