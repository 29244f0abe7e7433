//! Resources whose API a release has deprecated, has removed, or does not have.

use super::admission::Admission;
use crate::diagnostic::{Diagnostic, Level, code, suggest};
use crate::kube::Object;
use crate::kube::Release;
use crate::kube::apis::{self, Api, group_of};
use crate::kube::crds::{Crd, Crds};
use crate::yaml::Node;

/// How many releases before the newest a cluster may well run, under the longest support that clouds sell.
const SUPPORTED_RELEASES: u32 = 8;

/// What can be said of an object's API besides what a named release has against it, which every build reports.
pub(super) fn check(admission: &Admission) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    let Some(object) = admission.new else { return findings };
    let release = admission.destination.release;
    if release.is_none() {
        findings.extend(against_newest(object.0));
    }
    // A release newer than the tables may have kinds that they lack.
    if release.is_none_or(|release| release.minor == release.table_minor()) {
        findings.extend(unknown_api(object.0, admission.destination.crds, release));
    }
    findings
}

/// What `release` has against the resource's API. It is an error if the server would refuse it.
pub(crate) fn against_release(resource: &Node, release: &Release) -> Option<Diagnostic> {
    let api = api_of(resource)?;
    let (minor, name) = (release.table_minor(), name(api));
    let finding = if release.serves(api) {
        let deprecated = api.deprecated.filter(|&deprecated| deprecated <= minor)?;
        let removal = api.removed.map(|removed| format!(", and is removed in 1.{removed}")).unwrap_or_default();
        Diagnostic::finding(
            code::DEPRECATED_API,
            format_args!("{name} is deprecated since Kubernetes 1.{deprecated}{removal}"),
        )
    } else if let Some(removed) = api.removed.filter(|&removed| removed <= minor) {
        let message = format_args!("{release} does not serve {name}, which was removed in 1.{removed}");
        Diagnostic::finding(code::REMOVED_API, message)
    } else if let Some(first) = api.first.filter(|&first| first > minor) {
        Diagnostic::finding(
            code::UNKNOWN_API,
            format_args!("{release} does not serve {name}, which is new in 1.{first}"),
        )
    } else if release.is_cluster {
        Diagnostic::finding(code::UNKNOWN_API, format_args!("{release} does not serve {name}"))
    } else {
        Diagnostic::finding(
            code::DISABLED_API,
            format_args!("{release} serves {name} only where it has been switched on"),
        )
    };
    Some(with_replacement(finding, resource, api, |other| release.serves(other)))
}

/// Without a release, only a removal is certain to matter sooner or later. It is an error once it is long past.
fn against_newest(resource: &Node) -> Option<Diagnostic> {
    let (api, newest) = (api_of(resource)?, *apis::known_releases().end());
    let removed = api.removed.filter(|&removed| removed <= newest)?;
    let finding =
        Diagnostic::finding(code::REMOVED_API, format_args!("{} was removed in Kubernetes 1.{removed}", name(api)));
    let mut finding = with_replacement(finding, resource, api, |other| other.is_served_in(newest));
    if removed + SUPPORTED_RELEASES > newest {
        finding = finding.at_most(Level::Warning);
    }
    Some(finding.hint("give `--kube-version` to check against your own cluster's release, and to tell it to helm"))
}

/// A kind or version that its group, built in or defined by a known CRD, has never had.
fn unknown_api(resource: &Node, crds: &Crds, release: Option<&Release>) -> Option<Diagnostic> {
    let (api_version, kind) = (Object(resource).api_version(), Object(resource).kind());
    let finding = |message| Diagnostic::finding(code::UNKNOWN_API, message).at(api_version_span(resource));
    if let Some(crd) = crds.of(resource) {
        return unserved(resource, crd);
    }
    let in_group = || apis::all().iter().filter(|api| group_of(api.api_version) == group_of(api_version));
    if apis::find(api_version, kind).is_some() || in_group().next().is_none() {
        return None;
    }
    let newest = *apis::known_releases().end();
    let unknown = finding(format!("Kubernetes 1.{newest} has no {kind} in `{api_version}`"));
    let elsewhere = apis::all().iter().filter(|api| api.kind == kind && api.is_served_in(newest));
    Some(match elsewhere.max_by_key(|api| api.first) {
        Some(api) => unknown.hint(format_args!("use `{}`", api.api_version)),
        None if release.is_none() && suggest::closest(kind, in_group().map(|api| api.kind)).is_none() => {
            super::validate::possibly_newer(unknown)
        }
        None => unknown.suggest(kind, in_group().map(|api| api.kind)),
    })
}

pub(super) fn unserved(resource: &Node, crd: Crd) -> Option<Diagnostic> {
    let (api_version, kind) = (Object(resource).api_version(), Object(resource).kind());
    let version = api_version.rsplit('/').next().unwrap_or_default();
    crd.served_versions().all(|served| served != version).then(|| {
        Diagnostic::finding(code::UNKNOWN_API, format_args!("the CRD of {kind} does not serve `{api_version}`"))
            .at(api_version_span(resource))
            .note(format_args!("it serves {}", suggest::list(crd.served_versions(), 5)))
    })
}

/// The remark that the tables end before `release`.
pub(crate) fn newer_than_known(release: &Release) -> Option<Diagnostic> {
    let known = release.table_minor();
    (release.minor > known && !release.is_cluster).then(|| {
        let message = format_args!("{release} is newer than any that krender knows, so the APIs of 1.{known} are used");
        Diagnostic::finding(code::NEWER_KUBE_VERSION, message).hint("`--kube-version cluster` asks the cluster itself")
    })
}

fn api_of(resource: &Node) -> Option<&'static Api> {
    apis::find(Object(resource).api_version(), Object(resource).kind())
}

fn api_version_span(resource: &Node) -> crate::diagnostic::source::Span {
    resource.get("apiVersion").map_or(resource.span, |value| value.span.or(resource.span))
}

fn name(api: &Api) -> String {
    format!("`{}` {}", api.api_version, api.kind)
}

fn with_replacement(finding: Diagnostic, resource: &Node, api: &Api, is_served: impl Fn(&Api) -> bool) -> Diagnostic {
    let finding = finding.at(api_version_span(resource));
    match api.replacement(is_served) {
        Some(replacement) => finding.hint(format_args!("use {}", name(replacement))),
        None if api.kind == "PodSecurityPolicy" => finding.hint("no kind replaces it: use Pod Security admission"),
        None => finding.note("no other API of that release replaces it"),
    }
}
