//! Flux: its Kustomizations and HelmReleases, as the controllers render them.

mod appliers;
mod artifact;
mod envsubst;
mod ignore;
mod kustomization;
mod operator;
mod order;
mod post_render;
mod release;
mod release_size;
mod sops;
mod source;
mod spec;
mod substitute;
mod values;
mod version;

use std::path::{Path, PathBuf};

use super::app::{App, ApplyMethod, ApplySettings};
use super::applier::Applier;
use super::chart::is_from_crds_folder;
use super::controller::{Controller, Settled};
use super::gaps::Gap;
use super::id::{AppId, AppKind};
use super::planning::Planning;
use super::recipe::Recipe;
use super::tree::items_at;
use super::version::VersionClue;
use super::world::{Filing, World};
use crate::diagnostic::source::Sources;
use crate::diagnostic::{Diagnostic, Result};
use crate::kube::ObjectKey;
use crate::yaml::Node;
use appliers::{HelmController, KustomizeController};
use spec::HOME;

pub(super) struct Flux;

impl Controller for Flux {
    fn app_kinds(&self) -> &'static [AppKind] {
        &[AppKind::Kustomization, AppKind::HelmRelease, AppKind::ResourceSet, AppKind::FluxInstance]
    }

    fn app_kind(&self, object: &Node) -> Option<AppKind> {
        match (object.text_at(&["apiVersion"]).split_once('/')?.0, object.text_at(&["kind"])) {
            ("kustomize.toolkit.fluxcd.io", "Kustomization") => Some(AppKind::Kustomization),
            ("helm.toolkit.fluxcd.io", "HelmRelease") => Some(AppKind::HelmRelease),
            (operator::GROUP, "ResourceSet") => Some(AppKind::ResourceSet),
            (operator::GROUP, "FluxInstance") => Some(AppKind::FluxInstance),
            _ => None,
        }
    }

    fn brings(&self, group: &str, _: &str) -> bool {
        group.ends_with(".toolkit.fluxcd.io") || group == operator::GROUP
    }

    fn reads_group(&self, group: &str) -> bool {
        group.ends_with("fluxcd.io") || group == operator::GROUP
    }

    /// A generator stands for the artifacts that it makes.
    fn filing(&self, object: &Node) -> Filing {
        let mut filing = Filing::default();
        if object.text_at(&["kind"]) == "ArtifactGenerator" {
            let namespace = object.text_at(&["metadata", "namespace"]);
            for artifact in items_at(object, &["spec", "artifacts"]) {
                filing.aliases.push(ObjectKey::named("ExternalArtifact", namespace, artifact.text_at(&["name"])));
            }
        }
        filing
    }

    /// A release costs the most, so it waits until its values have settled.
    fn renders_last(&self, kind: AppKind) -> bool {
        kind == AppKind::HelmRelease
    }

    fn version_clue(&self, object: &Node) -> Option<VersionClue> {
        version::clue(object)
    }

    fn plan(&self, id: &AppId, definition: &Node, planning: &mut Planning) -> Result<Recipe> {
        match id.kind {
            AppKind::Kustomization => kustomization::plan(id, definition, planning),
            AppKind::HelmRelease => release::plan(id, definition, planning),
            AppKind::ResourceSet => operator::set::plan(id, definition, planning),
            AppKind::FluxInstance => operator::instance::plan(id, definition),
            _ => kustomization::plan_entry(planning),
        }
    }

    fn files_of_rules(&self, inputs: &[PathBuf], top: &Path) -> Vec<PathBuf> {
        ignore::files_above(inputs, top)
    }

    fn apply_settings(&self, id: &AppId, definition: &Node, _: &World) -> ApplySettings {
        let spec = |path: &[&str]| definition.get("spec").map_or("", |spec| spec.text_at(path));
        let namespace = match (id.kind, spec(&["targetNamespace"])) {
            (AppKind::Entry, _) => HOME,
            (AppKind::HelmRelease, "") => &id.namespace,
            (_, target) => target,
        };
        ApplySettings {
            destination: ["secretRef", "configMapRef"].map(|kind| spec(&["kubeConfig", kind, "name"])).concat(),
            namespace: namespace.to_owned(),
            creates_namespace: spec(&["install", "createNamespace"]) == "true",
            method: if id.kind == AppKind::HelmRelease { ApplyMethod::Helm } else { ApplyMethod::ServerSide },
        }
    }

    /// `targetNamespace` moves all of a Kustomization's objects there.
    fn gap(&self, app: &App) -> Gap {
        if app.id.is_entry() {
            return Gap::ANYTHING;
        }
        Gap {
            destination: Some(app.apply.destination.clone()),
            namespace: Some(app.apply.namespace.clone()).filter(|namespace| !namespace.is_empty()),
            is_chart: app.id.kind == AppKind::HelmRelease,
        }
    }

    fn applier<'a>(&self, app: &'a App, cluster: Settled<'a>) -> Box<dyn Applier + 'a> {
        match app.id.kind {
            AppKind::HelmRelease => Box::new(HelmController { app, cluster }),
            AppKind::ResourceSet | AppKind::FluxInstance => Box::new(operator::Operator(app)),
            _ => Box::new(KustomizeController { app, cluster }),
        }
    }

    fn shares(&self, app: &App, object: &Node, sources: &Sources) -> bool {
        let policy = object.text_at(&["metadata", "annotations", "kustomize.toolkit.fluxcd.io/ssa"]);
        app.id.kind == AppKind::FluxInstance
            || (app.id.kind == AppKind::HelmRelease && is_from_crds_folder(object, sources))
            || ["IfNotPresent", "Merge", "Ignore"].iter().any(|word| policy.eq_ignore_ascii_case(word))
    }

    fn relations<'a>(&self, cluster: Settled<'a>) -> Vec<(&'a App, Diagnostic)> {
        order::findings(cluster)
    }
}
