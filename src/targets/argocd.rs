//! Argo CD: its Applications and ApplicationSets, as its controllers and its repo-server render them.

mod application;
mod appliers;
mod clusters;
mod directory;
mod environment;
mod generators;
mod helm;
mod kustomize;
mod patch;
mod plugin;
mod projects;
mod set;
mod settings;
mod shape;
mod source;
mod sync_options;
mod templates;
mod tool;
mod validity;
mod version;

use super::app::{App, ApplyMethod, ApplySettings};
use super::applier::Applier;
use super::cluster::Cluster;
use super::controller::{Controller, Settled};
use super::gaps::Gap;
use super::id::{AppId, AppKind};
use super::kubectl::Kubectl;
use super::planning::Planning;
use super::recipe::Recipe;
use super::tree::map_of;
use super::version::VersionClue;
use super::world::{Filing, World};
use crate::diagnostic::source::Span;
use crate::diagnostic::{Diagnostic, Result};
use crate::kube::printed::string;
use crate::yaml::Node;
use appliers::{ApplicationController, SetController};
use clusters::HOME;
use sync_options::SyncOptions;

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

    fn version_clue(&self, object: &Node) -> Option<VersionClue> {
        version::clue(object)
    }

    fn entry_definition(&self, cluster: &Cluster) -> Node {
        let mut definition = string(cluster.namespace.as_deref().unwrap_or(HOME), Span::NONE);
        for key in ["namespace", "destination", "spec"] {
            definition = map_of([(key, definition)], Span::NONE);
        }
        definition
    }

    fn plan(&self, id: &AppId, definition: &Node, planning: &mut Planning) -> Result<Recipe> {
        match id.kind {
            AppKind::Application => application::plan(id, definition, planning),
            AppKind::ApplicationSet => set::plan(id, definition, planning),
            _ => application::plan_entry(definition, planning),
        }
    }

    fn apply_settings(&self, id: &AppId, definition: &Node, world: &World) -> ApplySettings {
        let options = SyncOptions::of(definition);
        let (namespace, method) = match id.kind {
            AppKind::Application => (definition.text_at(&["spec", "destination", "namespace"]), options.method(None)),
            AppKind::ApplicationSet => (id.namespace.as_str(), ApplyMethod::Replace),
            _ => (definition.at(&["spec", "destination", "namespace"]).map_or(HOME, Node::text), ApplyMethod::Kubectl),
        };
        ApplySettings {
            destination: clusters::name_of(clusters::destination(definition, world)),
            namespace: namespace.to_owned(),
            creates_namespace: options.has("CreateNamespace=true"),
            method,
        }
    }

    fn applier<'a>(&self, app: &'a App, cluster: Settled<'a>) -> Box<dyn Applier + 'a> {
        match app.id.kind {
            AppKind::Application => Box::new(ApplicationController::new(app, cluster)),
            AppKind::ApplicationSet => Box::new(SetController(app)),
            _ => Box::new(Kubectl),
        }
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

    fn relations<'a>(&self, cluster: Settled<'a>) -> Vec<(&'a App, Diagnostic)> {
        let mut findings = projects::findings(cluster);
        findings.extend(validity::findings(cluster));
        findings.extend(appliers::excluded_objects(cluster));
        findings
    }
}
