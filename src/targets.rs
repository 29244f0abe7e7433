//! What Flux and Argo CD make of their objects: from a cluster's entry to the objects of each of its apps.
//!
//! A controller turns an app's definition into a [`recipe::Recipe`], asking the [`world::World`] for what other apps
//! supply. [`Expansion`] does that for all apps, again and again, until no answer changes.

mod app;
mod argocd;
mod chart;
mod expansion;
mod flux;
mod recipe;
mod sources;
mod tree;
mod world;

use std::path::PathBuf;

pub(crate) use app::{App, AppId, Conduct, Inputs, Status};
pub(crate) use argocd::{has_finalizer, has_sync_option};
pub(crate) use expansion::{Depth, Expansion};
pub(crate) use sources::same_repository;

use crate::diagnostic::ignore::ObjectPattern;
use crate::diagnostic::{Diagnostic, Kind, Result};
use crate::yaml::Node;
use recipe::{Planning, Recipe};
use world::World;

/// What the user says of one cluster. Paths start at the working directory.
#[derive(Clone)]
pub(crate) struct Cluster {
    pub(crate) name: String,
    pub(crate) tool: Tool,
    /// The folder that it syncs, or for Argo CD a file too.
    pub(crate) entry: PathBuf,
    /// URLs that mean this checkout, besides those of git's remotes.
    pub(crate) repo_urls: Vec<String>,
    /// Manifests of what only the cluster has.
    pub(crate) files: Vec<PathBuf>,
    /// Objects that something else creates.
    pub(crate) external: Vec<ObjectPattern>,
    pub(crate) kube_version: Option<String>,
    pub(crate) feature_gates: crate::options::FeatureGates,
    /// The branches that mean this checkout to Argo CD. Without any, the default one does.
    pub(crate) branches: Vec<String>,
}

impl Cluster {
    pub(crate) fn new(name: String, tool: Tool, entry: PathBuf) -> Self {
        let (repo_urls, files, external, kube_version, feature_gates, branches) = Default::default();
        Cluster { name, tool, entry, repo_urls, files, external, kube_version, feature_gates, branches }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Tool {
    Flux,
    ArgoCd,
}

impl Tool {
    /// As its flag and its key spell it.
    pub(crate) fn word(self) -> &'static str {
        ["flux", "argocd"][self as usize]
    }

    fn controller(self) -> &'static dyn Controller {
        match self {
            Tool::Flux => &flux::Flux,
            Tool::ArgoCd => &argocd::ArgoCd,
        }
    }

    pub(crate) fn app_kinds(self) -> [&'static str; 2] {
        [["Kustomization", "HelmRelease"], ["Application", "ApplicationSet"]][self as usize]
    }

    /// The kind of app that an object defines, if any.
    pub(crate) fn app_kind(self, object: &Node) -> Option<&'static str> {
        self.controller().app_kind(object)
    }

    /// Whether a cluster that runs this tool has the CRDs of an API group for that alone.
    pub(crate) fn brings_group(self, group: &str, kind: &str) -> bool {
        match self {
            Tool::Flux => group.ends_with(".toolkit.fluxcd.io"),
            Tool::ArgoCd => group == "argoproj.io" && matches!(kind, "Application" | "ApplicationSet" | "AppProject"),
        }
    }
}

/// The rules of one tool. Definitions are objects as kubectl reads them.
trait Controller: Sync {
    fn app_kind(&self, object: &Node) -> Option<&'static str>;

    /// Words of which an app's inputs must have one, if it is to define apps or settings.
    fn marks(&self) -> &'static [&'static str];

    fn plan_entry(&self, planning: &mut Planning) -> Result<Recipe>;

    fn plan(&self, id: &AppId, definition: &Node, planning: &mut Planning) -> Result<Recipe>;

    /// The files that decide how an app's other inputs are read.
    fn files_of_rules(&self, _inputs: &[PathBuf], _top: &std::path::Path) -> Vec<PathBuf> {
        Vec::new()
    }

    /// It leaves the destination empty where that is the cluster that holds the definition.
    fn conduct(&self, id: &AppId, definition: &Node, world: &World) -> Conduct;

    /// Whether the cluster loses an object that the app no longer renders, or that a removed app had.
    fn deletes(&self, app: &App, object: &Node, is_app_removed: bool) -> bool;

    /// The findings about how apps relate, each with the index of its app.
    fn relations(&self, expansion: &Expansion) -> Vec<(usize, Diagnostic)>;
}

/// The reason to skip an app: what it needs cannot be had here, so it may well be right.
fn skip(reason: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(reason).of_kind(Kind::Unreachable)
}
