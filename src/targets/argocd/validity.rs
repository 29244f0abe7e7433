//! What Argo CD demands of an Application before it renders it: a whole source, and a cluster that it knows.

use super::clusters::{self, OWN_SERVER};
use super::source;
use crate::diagnostic::{Diagnostic, code, suggest};
use crate::kube::ObjectKey;
use crate::kube::printed::{is_placeholder, present, subject};
use crate::targets::app::App;
use crate::targets::controller::Settled;
use crate::targets::gaps::Wanted;
use crate::targets::id::{AppId, AppKind};
use crate::targets::world::{ClusterAddress, Query};
use crate::yaml::Node;

pub(super) fn findings<'a>(cluster: Settled<'a>) -> Vec<(&'a App, Diagnostic)> {
    let secrets = cluster.world.answer(&Query::Clusters, &AppId::default()).objects;
    let known = Vec::from_iter(secrets.iter().map(clusters::address));
    let mut findings = Vec::new();
    for app in cluster.apps.values().filter(|app| app.id.kind == AppKind::Application) {
        let sources = source::all_of(app.definition());
        for source in sources {
            findings.extend(incomplete_source(app, source, sources.len() > 1).map(|finding| (app, finding)));
        }
        findings.extend(bad_destination(app, &known, cluster).map(|finding| (app, finding)));
    }
    findings
}

fn incomplete_source(app: &App, source: &Node, has_siblings: bool) -> Option<Diagnostic> {
    let has = |key| present(source, key).is_some_and(|value| !value.text().is_empty());
    let lack = if has("chart") && !has("targetRevision") {
        "a `targetRevision` for its chart"
    } else if !has("chart") && !has("path") && !has("ref") && !has_siblings {
        "a `path` or a `chart`"
    } else {
        return None;
    };
    let finding = Diagnostic::finding(code::MISSING_FIELD, format_args!("Argo CD refuses this source without {lack}"));
    Some(finding.at(source.span).about(subject(app.definition(), "spec.source")))
}

fn bad_destination(app: &App, known: &[ClusterAddress], cluster: Settled) -> Option<Diagnostic> {
    let destination = app.definition().at(&["spec", "destination"])?;
    let given = |key| present(destination, key).filter(|value| !value.text().is_empty());
    let finding = match (given("name"), given("server")) {
        (Some(_), Some(server)) => {
            Diagnostic::finding(code::INVALID_VALUE, "a destination cannot have both `name` and `server`")
                .at(server.span)
        }
        (None, None) => Diagnostic::finding(code::MISSING_FIELD, "a destination needs a `name` or a `server`"),
        (Some(name), None) => unknown_cluster(app, name, known, |address| &address.name, cluster)?,
        (None, Some(server)) => unknown_cluster(app, server, known, |address| &address.server, cluster)?,
    };
    Some(finding.at(destination.span).about(subject(app.definition(), "spec.destination")))
}

/// Clusters are often registered by hand, so without any cluster Secret only a slip for Argo CD's own counts.
fn unknown_cluster(
    app: &App,
    given: &Node,
    known: &[ClusterAddress],
    part: fn(&ClusterAddress) -> &String,
    cluster: Settled,
) -> Option<Diagnostic> {
    let own = clusters::own();
    let text = given.text().trim_end_matches('/');
    let choices = || known.iter().chain([&own]).map(|address| part(address).trim_end_matches('/'));
    let is_unsettled = |text: &str| is_placeholder(text) || text.contains("{{");
    let is_external = cluster.world.is_external(&ObjectKey::named("Cluster", &app.id.namespace, text));
    if is_external || is_unsettled(text) || choices().any(|choice| choice == text || is_unsettled(choice)) {
        return None;
    }
    let is_slip = choices().any(|choice| suggest::is_slip(text, choice));
    if !is_slip && known.iter().all(|address| address.server == OWN_SERVER) {
        return None;
    }
    let message = format!("`destination` names the cluster `{text}`, which no cluster Secret describes");
    let finding = Diagnostic::finding(code::MISSING_DEPENDENCY, message).at(given.span).suggest(text, choices());
    let finding = if is_slip {
        finding.certain()
    } else {
        finding.hint(format_args!("if it is registered by hand, list `Cluster/{text}` under `external`"))
    };
    Some(cluster.gaps.weigh(finding, "", Wanted::Definition(&app.id.namespace)))
}
