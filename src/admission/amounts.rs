//! What a pod asks for as a whole.

use indexmap::IndexMap;

use super::nodes::{entries, items};
use crate::kube::printed::as_quantity_text;
use crate::kube::quantity::{self, ONE};
use crate::yaml::Node;

/// Quantities in billionths, by the name of the resource.
pub(super) type Amounts<'a> = IndexMap<&'a str, i128>;

pub(super) fn amount(node: &Node) -> Option<i128> {
    quantity::nanos(&as_quantity_text(node)?)
}

/// As a person would write it.
pub(super) fn spelled(nanos: i128) -> String {
    const MEBI: i128 = (1 << 20) * ONE;
    match nanos {
        _ if nanos != 0 && nanos % (1024 * MEBI) == 0 => format!("{}Gi", nanos / (1024 * MEBI)),
        _ if nanos != 0 && nanos % MEBI == 0 => format!("{}Mi", nanos / MEBI),
        _ if nanos % ONE == 0 => (nanos / ONE).to_string(),
        _ => format!("{}m", nanos / (ONE / 1000)),
    }
}

/// `side` is `requests` or `limits`. `None` if a value is not known yet.
pub(super) fn of_holder<'a>(holder: &'a Node, side: &str) -> Option<Amounts<'a>> {
    let written = entries(holder, &["resources", side]);
    written.iter().map(|entry| Some((entry.key.text.as_str(), amount(&entry.value)?))).collect()
}

/// The most that the pod needs at any time. Init containers run one by one, beside the sidecars that have started.
pub(super) fn of_pod<'a>(spec: &'a Node, side: &str) -> Option<Amounts<'a>> {
    let mut running = Amounts::new();
    let mut peak = Amounts::new();
    for container in items(spec, &["initContainers"]) {
        let mut during = running.clone();
        add(&mut during, &of_holder(container, side)?);
        raise(&mut peak, &during);
        if container.text_at(&["restartPolicy"]) == "Always" {
            running = during;
        }
    }
    for container in items(spec, &["containers"]) {
        add(&mut running, &of_holder(container, side)?);
    }
    raise(&mut peak, &running);
    // What the pod states for itself takes the place of the sum.
    peak.extend(of_holder(spec, side)?);
    Some(peak)
}

fn add<'a>(total: &mut Amounts<'a>, more: &Amounts<'a>) {
    for (&name, &amount) in more {
        let sum = total.entry(name).or_default();
        *sum = sum.saturating_add(amount);
    }
}

fn raise<'a>(peak: &mut Amounts<'a>, other: &Amounts<'a>) {
    for (&name, &amount) in other {
        let most = peak.entry(name).or_default();
        *most = amount.max(*most);
    }
}

/// Where to point for a sum: at its largest part.
pub(super) fn largest_part<'a>(spec: &'a Node, side: &str, resource: &str) -> Option<&'a Node> {
    let containers = items(spec, &["initContainers"]).iter().chain(items(spec, &["containers"]));
    let parts = containers.filter_map(|container| container.at(&["resources", side, resource]));
    spec.at(&["resources", side, resource]).or(parts.max_by_key(|part| amount(part)))
}
