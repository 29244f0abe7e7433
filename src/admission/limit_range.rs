//! The bounds of a LimitRange. Its defaults are in the object already.

use super::amounts::{self, amount, spelled};
use super::nodes::{entries, items};
use super::request::{ApiRequest, RequestVerb};
use super::violation::{BlamedField, RuleTitle, Violation};
use crate::diagnostic::code;
use crate::kube::links::pods::containers;
use crate::kube::quantity::ONE;
use crate::kube::resources::can_overcommit;
use crate::yaml::Node;

#[derive(Clone, Copy, PartialEq)]
enum Bounded {
    Container,
    Pod,
    Claim,
}

pub(super) fn check(request: &ApiRequest, found: &mut Vec<Violation>) {
    // A pod's containers cannot change, so the server looks only at a new one.
    let is_new_pod = request.ty.is("", "Pod") && request.ty.verb == RequestVerb::Create;
    let is_claim = request.ty.is("", "PersistentVolumeClaim") && request.ty.verb != RequestVerb::Delete;
    if request.home.limit_ranges.is_empty() || !(is_new_pod || is_claim) {
        return;
    }
    let object = request.seen();
    let Some(spec) = object.get("spec") else { return };
    for range in &request.home.limit_ranges {
        for limit in items(range, &["spec", "limits"]) {
            let mut bounds = RangeCheck { object, range, limit, found };
            match limit.text_at(&["type"]) {
                "Container" if is_new_pod => {
                    for container in containers(spec) {
                        bounds.defaults_fit(container);
                        bounds.check(container, Bounded::Container);
                    }
                }
                "Pod" if is_new_pod => bounds.check(spec, Bounded::Pod),
                "PersistentVolumeClaim" if is_claim => bounds.check(spec, Bounded::Claim),
                _ => {}
            }
        }
    }
}

struct RangeCheck<'a, 'f> {
    object: &'a Node,
    range: &'a Node,
    /// One item of the range's `limits`.
    limit: &'a Node,
    found: &'f mut Vec<Violation>,
}

impl<'a> RangeCheck<'a, '_> {
    fn report(&mut self, bound: &Node, message: String, field: BlamedField) {
        let rule = RuleTitle::of(self.range).at(bound.span);
        self.found.push(Violation::new(code::LIMIT_RANGE, rule, message, field));
    }

    /// A pod that is valid as written may not be once it has the default limit.
    fn defaults_fit(&mut self, container: &'a Node) {
        for request in entries(container, &["resources", "requests"]) {
            let name = request.key.text.as_str();
            let Some(default) = ["default", "max"].iter().find_map(|key| self.limit.at(&[key, name])) else { continue };
            let is_default = container.at(&["resources", "limits", name]).is_some_and(|it| it.span == default.span);
            let (Some(asked), Some(limit), true) = (amount(&request.value), amount(default), is_default) else {
                continue;
            };
            let relation = match can_overcommit(name) {
                true if asked > limit => "at most",
                false if asked != limit => "equal to",
                _ => continue,
            };
            let message = format!("the {name} request has to be {relation} the default limit of {}", default.text());
            self.report(default, message, BlamedField::of(self.object, &request.value));
        }
    }

    fn check(&mut self, holder: &'a Node, bounded: Bounded) {
        let of_side = |side| {
            if bounded == Bounded::Pod { amounts::of_pod(holder, side) } else { amounts::of_holder(holder, side) }
        };
        let (Some(requests), Some(limits)) = (of_side("requests"), of_side("limits")) else { return };
        let per = self.limit.text_at(&["type"]);
        for (key, lead) in [("min", "minimum"), ("max", "maximum")] {
            for bound in entries(self.limit, &[key]) {
                let name = bound.key.text.as_str();
                let Some(most) = amount(&bound.value) else { continue };
                let breaks = |value: i128| if key == "min" { value < most } else { value > most };
                let needed = if key == "min" || bounded == Bounded::Claim { "requests" } else { "limits" };
                let sides = [("requests", "request", requests.get(name)), ("limits", "limit", limits.get(name))];
                let fault = sides.into_iter().find_map(|(side, noun, value)| match value {
                    None if side == needed => Some((side, format!("no {noun} is specified"))),
                    // The server does not hold a claim's limit against the maximum.
                    Some(_) if bounded == Bounded::Claim && side == "limits" && key == "max" => None,
                    Some(&value) if breaks(value) => Some((side, format!("{noun} is {}", spelled(value)))),
                    _ => None,
                });
                if let Some((side, fault)) = fault {
                    let message = format!("{lead} {name} usage per {per} is {}, but {fault}", bound.value.text());
                    self.report(&bound.value, message, self.field(holder, bounded, side, name));
                }
            }
        }
        for bound in entries(self.limit, &["maxLimitRequestRatio"]).iter().filter(|_| bounded != Bounded::Claim) {
            let name = bound.key.text.as_str();
            let Some(most) = amount(&bound.value) else { continue };
            let (side, fault) = match (requests.get(name), limits.get(name)) {
                (None | Some(0), _) => ("requests", "no request is specified or request is 0".to_owned()),
                (_, None | Some(0)) => ("limits", "no limit is specified or limit is 0".to_owned()),
                (Some(&request), Some(&limit)) => {
                    let ratio = limit as f64 / request as f64;
                    // The server compares thousandths, in floating point.
                    if ratio * 1000.0 <= (most / (ONE / 1000)) as f64 {
                        continue;
                    }
                    ("limits", format!("provided ratio is {ratio:.3}"))
                }
            };
            let message = format!("{name} max limit to request ratio per {per} is {}, but {fault}", bound.value.text());
            self.report(&bound.value, message, self.field(holder, bounded, side, name));
        }
    }

    fn field(&self, holder: &'a Node, bounded: Bounded, side: &str, resource: &str) -> BlamedField {
        let written = match bounded {
            Bounded::Pod => amounts::largest_part(holder, side, resource),
            _ => holder.at(&["resources", side, resource]),
        };
        let first = items(holder, &["containers"]).first().unwrap_or(holder);
        match written {
            Some(value) => BlamedField::of(self.object, value),
            None => BlamedField::lacking(self.object, first.get("resources").unwrap_or(first), side),
        }
    }
}
