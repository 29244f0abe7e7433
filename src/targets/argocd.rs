//! Argo CD: its Applications and ApplicationSets, as its controllers and its repo-server render them.

mod application;
mod clusters;
mod directory;
mod environment;
mod generators;
mod helm;
mod kustomize;
mod patch;
mod projects;
mod set;
mod settings;
mod shape;
mod source;
mod templates;

use super::app::{App, ApplyMethod, ApplySettings};
use super::controller::{Controller, Removal, Settled};
use super::gaps::Gap;
use super::id::{AppId, AppKind};
use super::planning::Planning;
use super::recipe::Recipe;
use super::tree::items_at;
use super::world::{Filing, World};
use crate::diagnostic::source::Sources;
use crate::diagnostic::{Diagnostic, Result};
use crate::yaml::Node;
use clusters::HOME;
use patch::FINALIZER;

const GROUP: &str = "argoproj.io";

pub(super) struct ArgoCd;

impl Controller for ArgoCd {
    fn app_kinds(&self) -> &'static [AppKind] {
        &[AppKind::Application, AppKind::ApplicationSet]
    }

    fn app_kind(&self, object: &Node) -> Option<AppKind> {
        let kind = self.app_kinds().iter().find(|kind| object.text_at(&["kind"]) == kind.word())?;
        object.text_at(&["apiVersion"]).starts_with("argoproj.io/").then_some(*kind)
    }

    fn brings(&self, group: &str, kind: &str) -> bool {
        group == GROUP && matches!(kind, "Application" | "ApplicationSet" | "AppProject")
    }

    fn reads_group(&self, group: &str) -> bool {
        group == GROUP
    }

    fn filing(&self, object: &Node) -> Filing {
        Filing { cluster: clusters::described_by(object), ..Filing::default() }
    }

    fn plan(&self, id: &AppId, definition: &Node, planning: &mut Planning) -> Result<Recipe> {
        match id.kind {
            AppKind::Application => application::plan(id, definition, planning),
            AppKind::ApplicationSet => set::plan(id, definition, planning),
            _ => application::plan_entry(planning),
        }
    }

    fn apply_settings(&self, id: &AppId, definition: &Node, world: &World) -> ApplySettings {
        let options = items_at(definition, &["spec", "syncPolicy", "syncOptions"]);
        let has = |option: &str| options.iter().any(|own| own.text() == option);
        let (namespace, method) = match id.kind {
            AppKind::Application => {
                let method = method_among(has).unwrap_or(ApplyMethod::ClientSide);
                (definition.text_at(&["spec", "destination", "namespace"]), method)
            }
            AppKind::ApplicationSet => (id.namespace.as_str(), ApplyMethod::Replace),
            _ => (HOME, ApplyMethod::Kubectl),
        };
        ApplySettings {
            destination: clusters::name_of(clusters::destination(definition, world)),
            namespace: namespace.to_owned(),
            creates_namespace: has("CreateNamespace=true"),
            method,
        }
    }

    fn method(&self, app: &App, object: &Node) -> ApplyMethod {
        method_among(|option| has_sync_option(object, option)).unwrap_or(app.apply.method)
    }

    /// An app is taken to keep to its destination's namespace. One that goes into Argo CD's own may define any other.
    fn gap(&self, app: &App) -> Gap {
        let is_generated = app.id.kind == AppKind::ApplicationSet;
        let spec = if is_generated { &["spec", "template", "spec"][..] } else { &["spec"] };
        let namespace = app.definition().at(spec).map_or("", |spec| spec.text_at(&["destination", "namespace"]));
        let is_chart = application::has_only_pulled_charts(app.definition());
        let may_be_patched = app.definition().at(&["spec", "templatePatch"]).is_some();
        let is_open = namespace.is_empty() || namespace.contains('{') || may_be_patched;
        let may_define_apps = app.apply.destination.is_empty() && (is_open || namespace == app.id.namespace);
        if app.id.is_entry() || (may_define_apps && !is_chart) {
            return Gap::ANYTHING;
        }
        // A failure is an error already, and what follows from it would only hide it.
        let may_stray = is_open || (!is_chart && app.outcome().status() == super::outcome::Status::Failed);
        Gap {
            destination: if is_generated { None } else { Some(app.apply.destination.clone()) },
            namespace: if may_stray { None } else { Some(namespace.to_owned()) },
            is_chart,
        }
    }

    fn deletes(&self, app: &App, object: &Node, removal: Removal, _: &Sources) -> bool {
        let policy = app.definition().at(&["spec", "syncPolicy"]);
        let policy = |path: &[&str]| policy.map_or("", |policy| policy.text_at(path));
        match (app.id.kind, removal) {
            (AppKind::Application, Removal::OfApp) => {
                has_finalizer(app.definition()) && !has_sync_option(object, "Delete=false")
            }
            (AppKind::Application, Removal::OfObject) => {
                policy(&["automated", "prune"]) == "true"
                    && policy(&["automated", "enabled"]) != "false"
                    && !has_sync_option(object, "Prune=false")
            }
            (_, Removal::OfApp) => true,
            (_, Removal::OfObject) => !matches!(policy(&["applicationsSync"]), "create-only" | "create-update"),
        }
    }

    fn cascade(&self, app: &App) -> Option<&'static str> {
        has_finalizer(app.definition()).then_some("its finalizer")
    }

    fn relations<'a>(&self, cluster: Settled<'a>) -> Vec<(&'a App, Diagnostic)> {
        projects::findings(cluster)
    }
}

fn method_among(has_option: impl Fn(&str) -> bool) -> Option<ApplyMethod> {
    if has_option("Replace=true") {
        return Some(ApplyMethod::Replace);
    }
    has_option("ServerSideApply=true").then_some(ApplyMethod::ServerSide)
}

fn has_finalizer(application: &Node) -> bool {
    items_at(application, &["metadata", "finalizers"]).iter().any(|finalizer| finalizer.text().starts_with(FINALIZER))
}

/// Whether an object asks for a way of syncing by its own annotation.
fn has_sync_option(object: &Node, option: &str) -> bool {
    let options = object.text_at(&["metadata", "annotations", "argocd.argoproj.io/sync-options"]);
    options.split(',').any(|own| own.trim() == option)
}
