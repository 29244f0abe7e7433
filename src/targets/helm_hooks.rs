//! The annotations by which helm treats an object apart. Argo CD reads them too.

use super::applier::{annotation, annotation_items};
use crate::kube::Object;

pub(super) const HOOK: &str = "helm.sh/hook";
pub(super) const DELETE_POLICY: &str = "helm.sh/hook-delete-policy";
pub(super) const RESOURCE_POLICY: &str = "helm.sh/resource-policy";

pub(super) fn is_hook(object: Object) -> bool {
    object.0.at(&["metadata", "annotations", HOOK]).is_some()
}

pub(super) fn runs_at(object: Object, event: &str) -> bool {
    annotation_items(object, HOOK).any(|own| own.eq_ignore_ascii_case(event))
}

pub(super) fn weight(object: Object) -> i64 {
    annotation(object, "helm.sh/hook-weight").trim().parse().unwrap_or(0)
}

/// Only the annotation counts. As a label it does nothing.
pub(super) fn is_kept(object: Object) -> bool {
    annotation(object, RESOURCE_POLICY).trim().eq_ignore_ascii_case("keep")
}

/// When a hook is deleted.
#[derive(Clone, Copy, Default)]
pub(super) struct Lifetime {
    pub(super) ends_before_next_run: bool,
    pub(super) ends_on_success: bool,
}

impl Lifetime {
    /// From policies in helm's spelling or in Argo CD's.
    pub(super) fn of<'a>(policies: impl Iterator<Item = &'a str>) -> Self {
        let mut lifetime = Lifetime::default();
        let mut has_policy = false;
        for policy in policies {
            match policy.to_lowercase().replace('-', "").as_str() {
                "beforehookcreation" => lifetime.ends_before_next_run = true,
                "hooksucceeded" => lifetime.ends_on_success = true,
                "hookfailed" => {}
                _ => continue,
            }
            has_policy = true;
        }
        lifetime.ends_before_next_run |= !has_policy;
        lifetime
    }
}
