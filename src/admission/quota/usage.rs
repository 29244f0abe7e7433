//! What one object takes of a resource that a quota names.

use crate::admission::amounts::{self, amount};
use crate::admission::nodes::items;
use crate::admission::request::RequestType;
use crate::kube::printed::is_placeholder;
use crate::kube::quantity::ONE;
use crate::kube::resources::{is_extended, is_standard_for_container};
use crate::yaml::Node;

/// The kinds that a quota may count without `count/`.
const COUNTED_BY_NAME: [&str; 7] =
    ["pods", "services", "configmaps", "secrets", "persistentvolumeclaims", "replicationcontrollers", "resourcequotas"];

pub(super) struct Consumption<'a> {
    pub(super) amount: i128,
    /// The field that accounts for most of it.
    pub(super) part: Option<&'a Node>,
}

/// `None` if the object takes none of it, or if that is not known. A count does not need the object.
pub(super) fn of<'a>(name: &str, ty: &RequestType, object: impl FnOnce() -> &'a Node) -> Option<Consumption<'a>> {
    let is_counted = match name.strip_prefix("count/") {
        Some(counted) => counted.split_once('.').unwrap_or((counted, "")) == (&ty.resource, &ty.group),
        None => ty.group.is_empty() && name == ty.resource && COUNTED_BY_NAME.contains(&name),
    };
    if is_counted {
        return Some(Consumption { amount: ONE, part: None });
    }
    match (ty.group.as_str(), ty.kind.as_str()) {
        ("", "Pod") => of_pod(name, object().get("spec")?),
        ("", "Service") => of_service(name, object().get("spec")?),
        ("", "PersistentVolumeClaim") => of_claim(name, object()),
        _ => None,
    }
}

fn of_pod<'a>(name: &str, spec: &'a Node) -> Option<Consumption<'a>> {
    let (side, resource) = match name.split_once('.') {
        Some(("limits", resource @ ("cpu" | "memory" | "ephemeral-storage"))) => ("limits", resource),
        Some(("requests", resource)) if is_standard_for_container(resource) || is_extended(resource) => {
            ("requests", resource)
        }
        _ if is_standard_for_container(name) => ("requests", name),
        _ => return None,
    };
    let amount = *amounts::of_pod(spec, side)?.get(resource)?;
    Some(Consumption { amount, part: amounts::largest_part(spec, side, resource) })
}

fn of_service<'a>(name: &str, spec: &'a Node) -> Option<Consumption<'a>> {
    let service_type = spec.get("type")?;
    let count = match (name, service_type.text()) {
        ("services.loadbalancers", "LoadBalancer") => 1,
        ("services.nodeports", "NodePort" | "LoadBalancer") => {
            items(spec, &["ports"]).iter().filter(|port| port.get("nodePort").is_some()).count()
        }
        _ => return None,
    };
    Some(Consumption { amount: count as i128 * ONE, part: Some(service_type) })
}

fn of_claim<'a>(name: &str, claim: &'a Node) -> Option<Consumption<'a>> {
    let older = claim.at(&["metadata", "annotations", "volume.beta.kubernetes.io/storage-class"]);
    let class = older.or(claim.at(&["spec", "storageClassName"])).filter(|class| !is_placeholder(class.text()));
    let resource = match name.split_once(".storageclass.storage.k8s.io/") {
        Some((wanted, resource)) if wanted == class?.text() => resource,
        Some(_) => return None,
        None => name,
    };
    match resource {
        "persistentvolumeclaims" => Some(Consumption { amount: ONE, part: class }),
        "requests.storage" => {
            let size = claim.at(&["spec", "resources", "requests", "storage"])?;
            Some(Consumption { amount: amount(size)?, part: Some(size) })
        }
        _ => None,
    }
}
