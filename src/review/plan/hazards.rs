//! The fates that stop a change: an update that is refused, and the loss of what holds data.

use super::model::{Address, Fate, Forecast, TargetPlan, Weight};
use super::situation::Situation;
use super::target::Target;
use crate::diagnostic::{Diagnostic, Level, Subject, code};
use crate::kube::printed::subject;
use crate::kube::{Object, ObjectKey};
use crate::review::acceptances::{ACCEPT, Accepted};
use crate::util::count;

pub(super) fn add(plan: &mut TargetPlan, accepted: &Accepted) {
    let mut hazards = Vec::new();
    for (address, forecast) in &plan.forecasts {
        let name = name_to_accept(&address.key);
        for hazard in of_forecast(address, forecast) {
            hazards.push(if hazard.code == Some(code::REFUSED_OBJECT) {
                hazard
            } else if accepted.has(&name) {
                hazard.at_most(Level::Note).note("the change accepts this")
            } else {
                let hint = format!("if you mean it, add the comment `# {ACCEPT} {name}` to a file of this change");
                hazard.hint(hint)
            });
        }
    }
    plan.hazards.splice(0..0, hazards);
}

fn name_to_accept(key: &ObjectKey) -> String {
    match key.namespace.as_str() {
        "" => format!("{}/{}", key.kind, key.name),
        namespace => format!("{}/{namespace}/{}", key.kind, key.name),
    }
}

fn of_forecast(address: &Address, forecast: &Forecast) -> Vec<Diagnostic> {
    match forecast.fate {
        Fate::Refused if forecast.refusals.is_empty() => {
            let message = format!("the apply fails on {}, since {}", address.key, forecast.explanation());
            vec![about(Diagnostic::finding(code::REFUSED_UPDATE, message), address, forecast)]
        }
        Fate::Refused => forecast.refusals.clone(),
        Fate::Deleted | Fate::Replaced => Vec::from_iter(of_loss(address, forecast)),
        Fate::Orphaned if forecast.is_doomed => Vec::from_iter(of_loss(address, forecast)),
        _ => Vec::new(),
    }
}

fn of_loss(address: &Address, forecast: &Forecast) -> Option<Diagnostic> {
    let loss = Object(forecast.live.as_ref()?).loss()?;
    let key = &address.key;
    let reason = forecast.explanation();
    let message = match forecast.fate {
        Fate::Deleted => format!("{key} is deleted with {loss}, since {reason}"),
        Fate::Replaced => format!("{key} is made anew and loses {loss}, since {reason}"),
        _ => format!("{key} is deleted with {loss} as soon as the apply succeeds"),
    };
    let hazard = about(Diagnostic::finding(code::DESTRUCTIVE_REMOVAL, message), address, forecast);
    Some(if forecast.weight == Weight::Reduced { hazard.at_most(Level::Warning) } else { hazard })
}

fn about(hazard: Diagnostic, address: &Address, forecast: &Forecast) -> Diagnostic {
    let own = Object(&forecast.manifest).name_span();
    let subject = Subject { namespace: address.key.namespace.to_string(), ..subject(&forecast.manifest, "") };
    let hazard = hazard.at(own).about(subject);
    if forecast.span() == own { hazard } else { hazard.related(forecast.span(), "because of this") }
}

/// For an app whose objects go all at once, though none of them is known to hold data.
pub(super) fn of_teardown(target: &Target, situation: &Situation, plan: &TargetPlan) -> Option<Diagnostic> {
    let old = target.old.as_ref().filter(|_| situation.is_torn_down())?;
    let (_, app) = old.app?;
    let message = if target.is_rendered() {
        let lost = plan.forecasts.values().filter(|forecast| forecast.fate.destroys()).count();
        if lost == 0 || !old.applier.asks_for_cascade() {
            return None;
        }
        format!("`{}` is removed, and its finalizer deletes {}", app.id.name, count(lost, "object"))
    } else {
        // An object with no marks of its own shows what the app does with any.
        let any = crate::yaml::Node::default();
        let is_reinstalled = matches!(situation, Situation::Reinstalled(_));
        if !is_reinstalled && matches!(old.applier.finalize(Object(&any)), crate::targets::Removal::Kept(_)) {
            return None;
        }
        format!(
            "the objects of `{}` are deleted, and it could not be rendered to tell whether they hold data",
            app.id.name
        )
    };
    let hazard = Diagnostic::finding(code::DESTRUCTIVE_REMOVAL, message).at_most(Level::Warning);
    Some(hazard.at(app.span()).about(subject(app.definition(), "")))
}
