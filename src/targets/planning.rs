//! One app being planned. It notes all that the result depends on, before that can fail.

use std::path::{Path, PathBuf};

use super::chart_use::ChartUse;
use super::id::AppId;
use super::inputs::{Inputs, Pattern, PinnedInput};
use super::room::AppRoom;
use super::sources::{ClusterSources, Origin, Tree};
use super::version::ControllerVersion;
use super::world::{Answer, Query, World};
use crate::diagnostic::source::Span;
use crate::diagnostic::{Diagnostic, code};
use crate::go::glob::Glob;
use crate::kube::ObjectKey;
use crate::kustomize::inputs::through_links;
use crate::options::HelmVersion;

/// Names that are compared with a misspelt one.
const MOST_CANDIDATES: usize = 2_000;

pub(super) struct Planning<'a> {
    pub(super) cluster: &'a ClusterSources,
    pub(super) room: &'a AppRoom<'a>,
    world: &'a World,
    id: &'a AppId,
    pub(super) answers: Vec<(Query, Answer)>,
    pub(super) inputs: Inputs,
    pub(super) findings: Vec<Diagnostic>,
    pub(super) charts: Vec<ChartUse>,
    /// The first object that the app needs and that no app supplies, and the error that says so.
    pub(super) missing_dependency: Option<(ObjectKey, Diagnostic)>,
    /// The first reason to skip the app.
    pub(super) skipped_for: Option<Diagnostic>,
}

impl<'a> Planning<'a> {
    pub(super) fn new(cluster: &'a ClusterSources, world: &'a World, id: &'a AppId, room: &'a AppRoom<'a>) -> Self {
        Planning {
            cluster,
            room,
            world,
            id,
            answers: Vec::new(),
            inputs: Inputs::default(),
            findings: Vec::new(),
            charts: Vec::new(),
            missing_dependency: None,
            skipped_for: None,
        }
    }

    pub(super) fn ask(&mut self, query: Query) -> Answer {
        // A generator asks the same for each set of parameters.
        if let Some((_, answer)) = self.answers.last().filter(|(last, _)| *last == query) {
            return answer.clone();
        }
        let answer = self.world.answer(&query, self.id);
        self.answers.push((query, answer.clone()));
        answer
    }

    /// What `krender.toml` says, or else what the cluster renders.
    pub(super) fn controller_version(&mut self) -> Option<ControllerVersion> {
        let stated = self.cluster.settings.controller_version;
        stated.or_else(|| ControllerVersion::read(self.ask(Query::Version).objects.first()?.text()))
    }

    /// A controller whose version is not known counts as the newest.
    pub(super) fn is_older_than(&mut self, limit: ControllerVersion) -> bool {
        match self.cluster.settings.controller_version {
            Some(stated) => stated < limit,
            None => !self.ask(Query::IsOlderThan(limit)).is_empty(),
        }
    }

    /// The helm that renders this cluster's charts. `first_with_4` is the controller's first release with helm 4.
    pub(super) fn helm_version(&mut self, first_with_4: ControllerVersion) -> HelmVersion {
        if let Some(stated) = self.cluster.settings.helm_version {
            return stated;
        }
        if self.is_older_than(first_with_4) { HelmVersion::V3 } else { HelmVersion::V4 }
    }

    /// Notes that the app fails without an object, which `field` names at `span`.
    pub(super) fn misses(&mut self, id: ObjectKey, field: &str, span: Span) -> Diagnostic {
        if let Some((_, error)) = &self.missing_dependency {
            return error.clone();
        }
        let message = format!("`{field}` names {id}, which no app of this cluster renders");
        let error = Diagnostic::finding(code::MISSING_DEPENDENCY, message).at(span);
        self.missing_dependency = Some((id, error.clone()));
        error
    }

    /// Skips the app, but lets the planning go on, so that the rest of its inputs are noted.
    pub(super) fn skip(&mut self, reason: Diagnostic) {
        self.skipped_for.get_or_insert(reason);
    }

    /// Notes a file, or a folder with all that is in it.
    pub(super) fn reads(&mut self, tree: &Tree, path: &Path) {
        if !matches!(tree.origin, Origin::Cached(_)) {
            self.reads_stops(tree, through_links(tree.view(), path.to_owned()));
        }
    }

    /// Notes the files under a folder that match a pattern, whether or not they exist.
    pub(super) fn reads_files(&mut self, tree: &Tree, folder: &Path, pattern: &str) {
        match Glob::extended(pattern) {
            Some(glob) if tree.origin == Origin::Checkout && pattern != "**" => {
                let top = folder.to_owned();
                self.inputs.patterns.push(Pattern { start: top.clone(), top, glob, matched_folders: None });
            }
            _ => self.reads_stops(tree, [folder.to_owned()]),
        }
    }

    /// Notes a folder that only has to be there, and the links on the way to it.
    pub(super) fn enters(&mut self, tree: &Tree, path: &Path) {
        let mut stops = tree.view().route(path, Path::new(""));
        if tree.view().is_folder(path)
            && let Some(folder) = stops.pop()
            && tree.origin == Origin::Checkout
        {
            self.inputs.folders.push(folder);
        }
        self.reads_stops(tree, stops);
    }

    /// Notes paths that are free of links.
    pub(super) fn reads_stops(&mut self, tree: &Tree, stops: impl IntoIterator<Item = PathBuf>) {
        match &tree.origin {
            Origin::Checkout => self.inputs.paths.extend(stops),
            Origin::Pinned { name, .. } => {
                for path in stops {
                    self.inputs.pinned.push(PinnedInput { revision: name.clone(), path });
                }
            }
            Origin::Cached(_) => {}
        }
    }
}

/// Adds what may have been meant. That depends on all other apps, so it is no part of an app's rendering.
pub(super) fn with_advice(error: Diagnostic, missing: &ObjectKey, world: &World) -> Diagnostic {
    let names = world.of_kind(&missing.kind).map(|object| object.text_at(&["metadata", "name"]));
    error
        .suggest(&missing.name, names.take(MOST_CANDIDATES))
        .hint("if only the cluster has it, supply it with `--clusters FILE`, or list it under `external`")
}
