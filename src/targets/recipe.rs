//! What a controller would do for one app, worked out but not yet done.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::chart::Install;
use super::planning::Planning;
use super::sources::{ClusterSources, Manifests, RootKey, Tree};
use crate::diagnostic::source::Span;
use crate::diagnostic::{Result, code};
use crate::kustomize::Snapshot;
use crate::kustomize::engine::plan::Amended;
use crate::kustomize::engine::{Builder, Built};
use crate::kustomize::resource::{Resource, Step};
use crate::yaml::Node;

type Finish = Box<dyn FnOnce(Vec<Built>, &ClusterSources) -> Result<Built>>;
type ReadManifests = fn(&Tree, &Path) -> Result<Manifests>;

pub(super) struct Recipe {
    pub(super) parts: Vec<Part>,
    /// Makes the app's objects of those of its parts.
    pub(super) finish: Finish,
}

pub(super) enum Part {
    Folder(Arc<Tree>, Amended),
    Files(Arc<Tree>, Vec<PathBuf>, ReadManifests),
    Chart(Box<Install>),
    Objects(Vec<Node>),
}

impl Recipe {
    pub(super) fn of(part: Part, finish: impl FnOnce(Built, &ClusterSources) -> Result<Built> + 'static) -> Self {
        let finish = |mut parts: Vec<Built>, cluster: &ClusterSources| finish(parts.pop().unwrap_or_default(), cluster);
        Recipe { parts: vec![part], finish: Box::new(finish) }
    }

    pub(super) fn run(self, cluster: &ClusterSources) -> Result<Built> {
        let mut built = Vec::new();
        for part in self.parts {
            built.push(part.run(cluster)?);
        }
        (self.finish)(built, cluster)
    }
}

impl Part {
    /// A build by kustomize. Its inputs are noted at once, since another part may yet stop the app.
    pub(super) fn folder(planning: &mut Planning, tree: Arc<Tree>, root: Amended) -> Part {
        planning.reads_stops(&tree, tree.inputs_of(&root).paths.iter().cloned());
        Part::Folder(tree, root)
    }

    pub(super) fn files(planning: &mut Planning, tree: Arc<Tree>, files: Vec<PathBuf>, read: ReadManifests) -> Part {
        planning.reads_stops(&tree, files.iter().cloned());
        Part::Files(tree, files, read)
    }

    fn run(self, cluster: &ClusterSources) -> Result<Built> {
        let mut all = Manifests::default();
        let step = match self {
            Part::Folder(tree, root) => return build_once(&tree, &root),
            Part::Files(tree, files, read) => {
                for file in files {
                    let own = tree.manifests.get_or_compute(file.clone(), || read(&tree, &file))?;
                    all.objects.extend(own.objects);
                    all.findings.extend(own.findings);
                }
                Step::Read
            }
            Part::Chart(install) => {
                all.objects = install.run(cluster, &mut all.findings)?;
                Step::Controller("chart")
            }
            Part::Objects(objects) => {
                all.objects = objects;
                Step::Controller("template")
            }
        };
        let mut resources = Vec::new();
        add_without_lists(all.objects, &mut resources);
        for resource in &mut resources {
            trace(resource, cluster, &step, Span::NONE);
        }
        Ok(Built::of(resources, all.findings))
    }
}

/// Apps that amend one folder alike share its build, in all clusters.
fn build_once(tree: &Tree, root: &Amended) -> Result<Built> {
    let build = || kustomize(&tree.snapshot, root, Vec::new());
    // A plugin has effects, and output that may be deployed must not share the passwords that a chart draws.
    let options = &tree.snapshot.options;
    if options.runs_plugins() || (options.helm.enabled && !options.is_gate) {
        return build();
    }
    tree.builds.get_or_compute(RootKey::of(root), build)
}

/// A build by the controller's own kustomize, which fails on some files that krender renders.
pub(super) fn kustomize(snapshot: &Snapshot, root: &Amended, resources: Vec<Resource>) -> Result<Built> {
    let built = Builder::build_amended(snapshot, root, resources)?;
    if !snapshot.policy.wants(code::KUSTOMIZE_REFUSES) {
        return Ok(built);
    }
    if let Some(refusal) = built.findings.iter().find(|finding| finding.code == Some(code::KUSTOMIZE_REFUSES)) {
        return Err(refusal.clone());
    }
    match built.resources.iter().find_map(|resource| resource.node.refused_key()) {
        Some(refusal) => Err(refusal),
        None => Ok(built),
    }
}

/// Takes out the marks by which a controller tracks objects, as it writes its own over them, and then empty maps.
pub(super) fn untrack(built: &mut Built, marks: &[&str]) {
    for resource in &mut built.resources {
        for field in ["labels", "annotations"] {
            untrack_field(&mut resource.node, field, marks);
        }
    }
}

fn untrack_field(object: &mut Node, field: &str, marks: &[&str]) -> Option<()> {
    // Metadata is shared between builds, so each step looks before it writes.
    if marks.iter().any(|mark| object.at(&["metadata", field, mark]).is_some()) {
        object.get_mut("metadata")?.ensure_map(field)?.retain(|entry| !marks.contains(&&*entry.key.text));
    }
    if object.at(&["metadata", field])?.is_null_or_empty() {
        object.ensure_map("metadata")?.retain(|entry| !entry.key.is(field));
    }
    Some(())
}

/// Whatever has a list of `items` is taken for a list, whatever its kind.
fn add_without_lists(objects: Vec<Node>, resources: &mut Vec<Resource>) {
    for object in objects {
        match object.get("items") {
            Some(items) if items.as_list().is_some() || object.text_at(&["kind"]).ends_with("List") => {
                add_without_lists(items.items().to_vec(), resources);
            }
            _ => resources.push(Resource::new(object)),
        }
    }
}

/// Ends a step, if the options ask for a trace.
pub(super) fn trace(resource: &mut Resource, cluster: &ClusterSources, step: &Step, entry: Span) {
    if let Some(name) = &cluster.snapshot.options.trace {
        resource.record(name, step, entry);
    }
}
