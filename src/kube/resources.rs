//! The names of compute resources, such as `cpu` and `example.com/gpu`, and what each may be used for.

use super::names::NameRule;

const COUNTS: [&str; 9] = [
    "pods",
    "services",
    "services.nodeports",
    "services.loadbalancers",
    "replicationcontrollers",
    "resourcequotas",
    "secrets",
    "configmaps",
    "persistentvolumeclaims",
];

pub(crate) fn is_standard_for_container(name: &str) -> bool {
    matches!(name, "cpu" | "memory" | "ephemeral-storage") || name.starts_with("hugepages-")
}

/// One that a device plugin or an operator adds.
pub(crate) fn is_extended(name: &str) -> bool {
    name.contains('/') && !name.contains("kubernetes.io/") && !name.starts_with("requests.")
}

/// Whether a request may be less than its limit.
pub(crate) fn can_overcommit(name: &str) -> bool {
    !is_extended(name) && !name.starts_with("hugepages-")
}

pub(crate) fn is_whole(name: &str) -> bool {
    COUNTS.contains(&name) || is_extended(name)
}

pub(super) fn is_for_container(name: &str) -> bool {
    NameRule::LabelKey.accepts(name)
        && (is_standard_for_container(name) || is_extended(name) || name.contains("kubernetes.io/"))
}

pub(crate) fn is_standard_for_quota(name: &str) -> bool {
    match name.split_once('.') {
        Some(("requests", resource)) => resource == "storage" || is_standard_for_container(resource),
        Some(("limits", resource)) => matches!(resource, "cpu" | "memory" | "ephemeral-storage"),
        _ => COUNTS.contains(&name) || is_standard_for_container(name),
    }
}

pub(super) fn is_for_quota(name: &str) -> bool {
    NameRule::LabelKey.accepts(name) && (name.contains('/') || is_standard_for_quota(name))
}

pub(super) fn is_known(name: &str) -> bool {
    name == "storage" || is_for_quota(name)
}
