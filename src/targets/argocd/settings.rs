//! What `argocd-cm` says of rendering and applying. Where it is not known, nothing is refused that it could allow.

use crate::diagnostic::source::{SourceName, Span};
use crate::diagnostic::{Diagnostic, Result};
use crate::targets::controller::Settled;
use crate::targets::id::AppId;
use crate::targets::planning::Planning;
use crate::targets::tree;
use crate::targets::world::Query;
use crate::yaml::Node;
use crate::yaml::de::Text;

pub(super) const fn query(path: &'static [&'static str]) -> Query {
    Query::Setting { kind: "ConfigMap", name: "argocd-cm", path }
}

/// Null where the ConfigMap lacks the field.
fn field(planning: &mut Planning, path: &'static [&'static str]) -> Option<Node> {
    planning.ask(query(path)).objects.pop()
}

/// One value of a cluster's settings, unless it is empty.
pub(super) fn datum(key: &str, cluster: Settled) -> Option<Node> {
    let data = cluster.world.answer(&query(&["data"]), &AppId::default()).objects.pop()?;
    data.get(key).filter(|value| !value.text_unless_null().is_empty()).cloned()
}

/// The same for a value that is YAML itself, with the place of that text.
pub(super) fn document(key: &str, cluster: Settled) -> Option<(Node, Span)> {
    let value = datum(key, cluster)?;
    let parse = || tree::parse(SourceName::Label(key.into()), value.text().to_owned(), cluster.sources).ok();
    Some((cluster.settings.get_or_compute(key.to_owned(), parse)?, value.span))
}

pub(super) fn build_options(planning: &mut Planning) -> Option<String> {
    Some(field(planning, &["data", "kustomize.buildOptions"])?.text_unless_null().to_owned())
}

/// Whether a tool may render sources. One that may not leaves them to be read as plain files.
pub(super) fn enables(planning: &mut Planning, tool: &str) -> bool {
    let switch = match tool {
        "kustomize" => field(planning, &["data", "kustomize.enable"]),
        "helm" => field(planning, &["data", "helm.enable"]),
        _ => None,
    };
    matches!(switch.unwrap_or_default().text_unless_null(), "" | "true")
}

/// What the repo-server calls an app. Outside Argo CD's own namespace that starts with the app's.
pub(super) fn instance_name(planning: &mut Planning, id: &AppId) -> String {
    match field(planning, &["metadata", "namespace"]) {
        Some(home) if home.text() != id.namespace => format!("{}_{}", id.namespace, id.name),
        _ => id.name.clone(),
    }
}

/// The fields of `metadata` to which Argo CD adds its mark.
pub(super) fn tracked_fields(planning: &mut Planning) -> &'static [&'static str] {
    match field(planning, &["data", "application.resourceTrackingMethod"]).unwrap_or_default().text() {
        "label" => &["labels"],
        "annotation+label" => &["annotations", "labels"],
        _ => &["annotations"],
    }
}

pub(super) fn admit_kustomize(planning: &mut Planning, version: &Text) -> Result<()> {
    let is_registered =
        |data: Node| ["path", "version"].iter().any(|key| data.get(&format!("kustomize.{key}.{version}")).is_some());
    if version.is_empty() || field(planning, &["data"]).is_none_or(is_registered) {
        return Ok(());
    }
    Err(Diagnostic::error(format_args!("`argocd-cm` has no `kustomize.path.{version}`")).at(version.span))
}

/// Whether a value file may be a URL with this scheme.
pub(super) fn admit_scheme(planning: &mut Planning, scheme: &str) -> Result<()> {
    let Some(listed) = field(planning, &["data", "helm.valuesFileSchemes"]) else { return Ok(()) };
    let listed = if listed.is_null() { "http,https" } else { listed.text() };
    if listed.split(',').any(|allowed| allowed.trim().eq_ignore_ascii_case(scheme)) {
        return Ok(());
    }
    Err(Diagnostic::error(format_args!("`helm.valuesFileSchemes` in `argocd-cm` does not list `{scheme}`")))
}
