//! Argo CD: its Applications and ApplicationSets, as its controllers and its repo-server render them.

mod application;
mod directory;
mod environment;
mod generators;
mod git;
mod helm;
mod kustomize;
mod patch;
mod projects;
mod set;
mod settings;
mod shape;
mod source;
mod templates;

use super::app::{App, AppId, Conduct};
use super::recipe::{Planning, Recipe};
use super::tree::items_at;
use super::world::{self, World};
use super::{Controller, Expansion};
use crate::diagnostic::{Diagnostic, Result};
use crate::yaml::Node;

/// Where Argo CD is usually installed.
const HOME: &str = "argocd";
const IN_CLUSTER: [&str; 2] = ["in-cluster", "https://kubernetes.default.svc"];
/// An Application with it takes its objects along when it goes.
const FINALIZER: &str = "resources-finalizer.argocd.argoproj.io";

pub(super) struct ArgoCd;

impl Controller for ArgoCd {
    fn app_kind(&self, object: &Node) -> Option<&'static str> {
        let kind = ["Application", "ApplicationSet"].into_iter().find(|kind| object.text_at(&["kind"]) == *kind);
        kind.filter(|_| object.text_at(&["apiVersion"]).starts_with("argoproj.io/"))
    }

    fn marks(&self) -> &'static [&'static str] {
        &["argoproj.io/v1alpha1", "argocd.argoproj.io/secret-type", "argocd-cm"]
    }

    fn plan_entry(&self, planning: &mut Planning) -> Result<Recipe> {
        application::plan_entry(planning)
    }

    fn plan(&self, id: &AppId, definition: &Node, planning: &mut Planning) -> Result<Recipe> {
        match id.kind {
            "Application" => application::plan(id, definition, planning),
            _ => set::plan(id, definition, planning),
        }
    }

    fn conduct(&self, id: &AppId, definition: &Node, world: &World) -> Conduct {
        let namespace = match id.kind {
            "" => HOME,
            "Application" => definition.text_at(&["spec", "destination", "namespace"]),
            _ => &id.namespace,
        };
        let has =
            |option| items_at(definition, &["spec", "syncPolicy", "syncOptions"]).iter().any(|it| it.text() == option);
        let [name, server] = destination(definition, world);
        Conduct {
            destination: if server == IN_CLUSTER[1] {
                String::new()
            } else if name.is_empty() {
                server
            } else {
                name
            },
            namespace: namespace.to_owned(),
            creates_namespace: has("CreateNamespace=true"),
            is_server_side: has("ServerSideApply=true") || has("Replace=true") || id.kind == "ApplicationSet",
            is_chart: application::has_only_pulled_charts(definition),
        }
    }

    fn deletes(&self, app: &App, object: &Node, is_app_removed: bool) -> bool {
        let policy =
            |path: &[&str]| app.definition.at(&["spec", "syncPolicy"]).map_or("", |policy| policy.text_at(path));
        match app.id.kind {
            "Application" if is_app_removed => {
                has_finalizer(&app.definition) && !has_sync_option(object, "Delete=false")
            }
            "Application" => {
                policy(&["automated", "prune"]) == "true"
                    && policy(&["automated", "enabled"]) != "false"
                    && !has_sync_option(object, "Prune=false")
            }
            _ => is_app_removed || !matches!(policy(&["applicationsSync"]), "create-only" | "create-update"),
        }
    }

    fn relations(&self, expansion: &Expansion) -> Vec<(usize, Diagnostic)> {
        projects::findings(expansion)
    }
}

pub(crate) fn has_finalizer(application: &Node) -> bool {
    items_at(application, &["metadata", "finalizers"]).iter().any(|finalizer| finalizer.text().starts_with(FINALIZER))
}

/// Whether an object asks for a way of syncing by its own annotation.
pub(crate) fn has_sync_option(object: &Node, option: &str) -> bool {
    object
        .text_at(&["metadata", "annotations", "argocd.argoproj.io/sync-options"])
        .split(',')
        .any(|it| it.trim() == option)
}

/// The name and the server of a cluster Secret.
fn address(secret: &Node) -> [String; 2] {
    ["name", "server"].map(|key| world::datum(secret, key).map(|datum| datum.text).unwrap_or_default())
}

/// The name and the server of an Application's cluster, as far as they are known.
fn destination(application: &Node, world: &World) -> [String; 2] {
    let given = ["name", "server"].map(|key| application.text_at(&["spec", "destination", key]).trim_end_matches('/'));
    let is_meant = |known: &[String; 2]| (0..2).any(|part| !given[part].is_empty() && known[part] == given[part]);
    let mut known = world.clusters().map(address).chain([IN_CLUSTER.map(str::to_owned)]);
    if given == [""; 2] { Default::default() } else { known.find(is_meant).unwrap_or(given.map(str::to_owned)) }
}
