//! Which releases serve, deprecate and remove each built-in kind.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

/// One kind in one API version. Releases are minor versions of Kubernetes 1.
#[derive(Debug)]
pub(crate) struct Api {
    pub api_version: &'static str,
    pub kind: &'static str,
    /// The releases that serve it without a feature gate or `--runtime-config`.
    served: Vec<RangeInclusive<u32>>,
    /// `None` for the kind of a subresource, such as `Scale`.
    pub first: Option<u32>,
    pub deprecated: Option<u32>,
    pub removed: Option<u32>,
    /// The `apiVersion` and kind that its authors named as the successor, which may itself be gone.
    successor: Option<(&'static str, &'static str)>,
}

/// Sorted by `apiVersion`, then kind.
static APIS: LazyLock<Vec<Api>> = LazyLock::new(|| {
    include_str!("apis.tsv").lines().filter(|line| !line.starts_with('#')).filter_map(read_row).collect()
});

fn read_row(line: &'static str) -> Option<Api> {
    let [api_version, kind, served, first, deprecated, removed, successor] = *line.split('\t').collect::<Vec<_>>()
    else {
        return None;
    };
    let range = |text: &str| text.split_once('-').and_then(|(from, to)| Some(from.parse().ok()?..=to.parse().ok()?));
    Some(Api {
        api_version,
        kind,
        served: served.split(',').filter_map(range).collect(),
        first: first.parse().ok(),
        deprecated: deprecated.parse().ok(),
        removed: removed.parse().ok(),
        successor: successor.rsplit_once('/'),
    })
}

/// The releases that the table covers.
pub(crate) fn known_releases() -> RangeInclusive<u32> {
    find("v1", "Pod").and_then(|pod| pod.served.first().cloned()).expect("every release serves pods")
}

pub(crate) fn find(api_version: &str, kind: &str) -> Option<&'static Api> {
    let position = APIS.binary_search_by(|api| (api.api_version, api.kind).cmp(&(api_version, kind))).ok()?;
    Some(&APIS[position])
}

pub(crate) fn all() -> &'static [Api] {
    &APIS
}

/// The part of an `apiVersion` before the slash: empty for the core group.
pub(crate) fn group_of(api_version: &str) -> &str {
    api_version.split_once('/').map_or("", |(group, _)| group)
}

impl Api {
    pub(crate) fn is_served_in(&self, minor: u32) -> bool {
        self.served.iter().any(|range| range.contains(&minor))
    }

    /// The best API to use instead, among those that pass `is_served`.
    pub(crate) fn replacement(&self, is_served: impl Fn(&Api) -> bool) -> Option<&'static Api> {
        let (successor_version, successor_kind) = self.successor.unwrap_or((self.api_version, self.kind));
        let groups = [group_of(self.api_version), group_of(successor_version)];
        APIS.iter()
            .filter(|api| {
                [self.kind, successor_kind].contains(&api.kind) && groups.contains(&group_of(api.api_version))
            })
            .filter(|api| !std::ptr::eq(*api, self) && is_served(api))
            .max_by_key(|api| (api.deprecated.unwrap_or(u32::MAX), api.first))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn replacement(api_version: &str, kind: &str, minor: u32) -> Option<String> {
        let api = find(api_version, kind).unwrap().replacement(|api| api.is_served_in(minor))?;
        Some(format!("{}/{}", api.api_version, api.kind))
    }

    #[test]
    fn every_row_is_read_and_can_be_found() {
        assert_eq!(APIS.len(), include_str!("apis.tsv").lines().filter(|line| !line.starts_with('#')).count());
        assert!(APIS.iter().all(|api| find(api.api_version, api.kind).is_some()));
        assert_eq!(*known_releases().start(), 19);
    }

    #[test]
    fn a_replacement_is_one_that_the_release_serves() {
        let flows = "flowcontrol.apiserver.k8s.io";
        let old = format!("{flows}/v1beta1");
        assert_eq!(replacement(&old, "FlowSchema", 26), Some(format!("{flows}/v1beta3/FlowSchema")));
        assert_eq!(replacement(&old, "FlowSchema", 32), Some(format!("{flows}/v1/FlowSchema")));
        assert_eq!(replacement("extensions/v1beta1", "Ingress", 21).unwrap(), "networking.k8s.io/v1/Ingress");
        assert_eq!(replacement("v1", "Endpoints", 33).unwrap(), "discovery.k8s.io/v1/EndpointSlice");
        assert_eq!(replacement("batch/v1", "CronJob", 20).unwrap(), "batch/v1beta1/CronJob");
        assert_eq!(replacement("policy/v1beta1", "PodSecurityPolicy", 25), None);
    }
}
