//! What a controller would do for one app, worked out but not yet done.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use memchr::memmem;

use super::app::{AppId, Inputs, Pattern};
use super::chart::Install;
use super::sources::{Origin, Site, Tree};
use super::tree::has_text;
use super::world::{Answer, Need, ObjectId, World};
use crate::diagnostic::source::Span;
use crate::diagnostic::{Diagnostic, Result, code};
use crate::kustomize::Snapshot;
use crate::kustomize::engine::plan::{Amended, Plan, Target};
use crate::kustomize::engine::{Builder, Built};
use crate::kustomize::inputs;
use crate::kustomize::resource::{Resource, Step};
use crate::util::glob::Glob;
use crate::util::lock;
use crate::yaml::Node;

/// Which sorts of object an app's inputs could give rise to, judged by the words in them.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Mentions(u8);

impl Mentions {
    /// Apps, their sources, and the controller's settings.
    pub(super) const APPS: Self = Self(1);
    pub(super) const DATA: Self = Self(2);
    pub(super) const CRDS: Self = Self(4);
    pub(super) const ALL: Self = Self(7);

    pub(super) fn of(text: &[u8], site: &Site) -> Self {
        let sorts: [(Self, &[&str]); 3] = [
            (Self::APPS, site.cluster.tool.controller().marks()),
            (Self::DATA, &["ConfigMap", "Secret", "Generator"]),
            (Self::CRDS, &["CustomResourceDefinition"]),
        ];
        // An archive may hold anything.
        let is_mentioned =
            |word: &&str| text.starts_with(&[0x1f, 0x8b]) || memmem::find(text, word.as_bytes()).is_some();
        sorts.into_iter().filter(|(_, words)| words.iter().any(is_mentioned)).map(|(sort, _)| sort).collect()
    }

    pub(super) fn of_tree(node: &Node, site: &Site) -> Self {
        let mut text = String::new();
        has_text(node, &mut |word| {
            text.extend([word, "\n"]);
            false
        });
        Self::of(text.as_bytes(), site)
    }

    pub(super) fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl FromIterator<Mentions> for Mentions {
    fn from_iter<T: IntoIterator<Item = Mentions>>(all: T) -> Self {
        Self(all.into_iter().fold(0, |all, one| all | one.0))
    }
}

type Job = Box<dyn FnOnce(Vec<Built>, &Site) -> Result<Built>>;

pub(super) struct Recipe {
    pub(super) parts: Vec<Part>,
    /// Makes the app's objects of those of its parts.
    pub(super) finish: Job,
}

pub(super) enum Part {
    Folder(Arc<Tree>, Amended),
    /// Files of manifests, and what reads one.
    Files(Arc<Tree>, Vec<PathBuf>, fn(&Tree, &Path, &mut Vec<Diagnostic>) -> Result<Vec<Node>>),
    Chart(Box<Install>),
    Objects(Vec<Node>),
}

impl Recipe {
    pub(super) fn of(part: Part, finish: impl FnOnce(Built, &Site) -> Result<Built> + 'static) -> Self {
        Recipe { parts: vec![part], finish: Box::new(|mut built, site| finish(built.pop().unwrap_or_default(), site)) }
    }

    pub(super) fn run(self, site: &Site) -> Result<Built> {
        (self.finish)(self.parts.into_iter().map(|part| part.run(site)).collect::<Result<_>>()?, site)
    }
}

impl Part {
    fn run(self, site: &Site) -> Result<Built> {
        let mut findings = Vec::new();
        let (objects, step) = match self {
            Part::Folder(tree, root) => return kustomize(&tree.snapshot, &root, Vec::new()),
            Part::Files(tree, files, read) => {
                let read = files.iter().map(|file| read(&tree, file, &mut findings)).collect::<Result<Vec<_>>>()?;
                (read.concat(), Step::Read)
            }
            Part::Chart(install) => (install.run(site, &mut findings)?, Step::Controller("chart")),
            Part::Objects(objects) => (objects, Step::Controller("template")),
        };
        let mut resources = Vec::from_iter(without_lists(objects).into_iter().map(Resource::new));
        resources.iter_mut().for_each(|resource| trace(resource, site, &step, Span::NONE));
        Ok(Built::of(resources, findings))
    }
}

/// A build by the controller's own kustomize, which fails on some files that krender renders.
pub(super) fn kustomize(snapshot: &Snapshot, root: &Amended, resources: Vec<Resource>) -> Result<Built> {
    let built = Builder::build_amended(snapshot, root, resources)?;
    if !snapshot.policy.wants(code::KUSTOMIZE_REFUSES) {
        return Ok(built);
    }
    let on_reading = built.findings.iter().find(|finding| finding.code == Some(code::KUSTOMIZE_REFUSES)).cloned();
    let on_printing = || built.resources.iter().find_map(|resource| resource.node.refused_key());
    on_reading.or_else(on_printing).map_or(Ok(built), Err)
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
fn without_lists(objects: Vec<Node>) -> Vec<Node> {
    let unpack = |object: Node| match object.get("items") {
        Some(items) if items.as_list().is_some() || object.text_at(&["kind"]).ends_with("List") => {
            without_lists(items.items().to_vec())
        }
        _ => vec![object],
    };
    objects.into_iter().flat_map(unpack).collect()
}

/// Ends a step, if the options ask for a trace.
pub(super) fn trace(resource: &mut Resource, site: &Site, step: &Step, entry: Span) {
    if let Some(name) = &site.base.options.trace {
        resource.record(name, step, entry);
    }
}

/// One app being planned. It notes all that the result depends on, before that can fail.
pub(super) struct Planning<'a> {
    pub(super) site: &'a Site,
    world: &'a World,
    id: &'a AppId,
    pub(super) answers: Vec<(Need, Answer)>,
    pub(super) inputs: Inputs,
    pub(super) findings: Vec<Diagnostic>,
    /// The first object that it needs and that no app supplies, and the error that says so.
    pub(super) lack: Option<(Need, Diagnostic)>,
}

impl<'a> Planning<'a> {
    pub(super) fn new(site: &'a Site, world: &'a World, id: &'a AppId) -> Self {
        let (answers, inputs, findings, lack) = Default::default();
        Planning { site, world, id, answers, inputs, findings, lack }
    }

    pub(super) fn ask(&mut self, need: Need) -> Answer {
        let answer = self.world.answer(&need, self.id);
        // A generator asks the same for each set of parameters.
        if self.answers.last().is_none_or(|(last, _)| *last != need) {
            self.answers.push((need, answer.clone()));
        }
        answer
    }

    /// Notes that the app fails without an object, which `field` names at `span`.
    pub(super) fn lacks(&mut self, id: ObjectId, field: &str, span: Span) -> Diagnostic {
        let message = format!("`{field}` names {id}, which no app of this cluster renders");
        let names = self.world.of_kind(&id.kind).map(|object| object.text_at(&["metadata", "name"]));
        let error =
            Diagnostic::finding(code::MISSING_DEPENDENCY, message).at(span).suggest(&id.name, names.take(2_000));
        let error =
            error.hint("if only the cluster has it, supply it with `--clusters FILE`, or list it under `external`");
        self.lack.get_or_insert((Need::Object(id), error)).1.clone()
    }

    /// Notes a file, or a folder with all that is in it.
    pub(super) fn reads(&mut self, tree: &Tree, path: &Path) {
        if self.site.base.options.is_gate && !matches!(tree.origin, Origin::Cached(_)) {
            self.reads_stops(tree, inputs::through_links(tree.view(), path.to_owned()));
        }
    }

    /// Notes the files under a folder that match a pattern, whether or not they exist.
    pub(super) fn reads_files(&mut self, tree: &Tree, folder: &Path, pattern: &str) {
        match Glob::extended(pattern).filter(|_| tree.origin == Origin::Checkout && pattern != "**") {
            Some(glob) => self.inputs.patterns.push(Pattern { top: folder.to_owned(), glob, is_of_folders: false }),
            None => self.reads_stops(tree, [folder.to_owned()]),
        }
    }

    pub(super) fn reads_stops(&mut self, tree: &Tree, stops: impl IntoIterator<Item = PathBuf>) {
        match &tree.origin {
            Origin::Checkout => self.inputs.paths.extend(stops),
            Origin::Pinned { name, .. } => self.inputs.pinned.extend(stops.into_iter().map(|it| (name.clone(), it))),
            Origin::Cached(_) => {}
        }
    }

    /// Adds the inputs of the recipe's kustomizations, and on request looks through all inputs for what they mention.
    pub(super) fn survey(&mut self, recipe: &Recipe, looks: bool) -> Mentions {
        let site = self.site;
        let of_files = |tree: &Tree, paths: &[PathBuf]| {
            paths.iter().filter(|_| looks).map(|it| mentions(tree, it, site)).collect()
        };
        let mut all = Vec::new();
        for part in &recipe.parts {
            all.push(match part {
                Part::Folder(tree, root) => {
                    let outline = Plan::of_amended(&tree.snapshot.loader, root, false);
                    let paths = inputs::of_units(&tree.snapshot.loader, &outline).into_iter().flatten();
                    let paths = Vec::from_iter(paths.map(|input| input.path));
                    let own = [of_files(tree, &paths), Mentions::of_tree(&root.tree, site)].into_iter().collect();
                    self.reads_stops(tree, paths);
                    if reaches_further(tree, &outline) { Mentions::ALL } else { own }
                }
                Part::Files(tree, files, _) => {
                    self.reads_stops(tree, files.iter().cloned());
                    of_files(tree, files)
                }
                Part::Chart(install) => install.mentions(site),
                Part::Objects(_) => Mentions::ALL,
            });
        }
        all.into_iter().collect()
    }
}

/// Whether a build reads what no outline shows: a URL, a pulled chart, or what a plugin makes.
fn reaches_further(tree: &Tree, outline: &Plan) -> bool {
    outline.units.iter().any(|unit| {
        let mut unread = unit.links().filter(|link| matches!(link.target, Ok(Target::Unread)));
        unit.content
            .as_ref()
            .is_ok_and(|it| it.file.has_charts() || !it.generators.is_empty() || !it.transformers.is_empty())
            || unread.any(|link| tree.snapshot.loader.is_remote(&unit.folder, &link.entry))
    })
}

fn mentions(tree: &Tree, path: &Path, site: &Site) -> Mentions {
    if let Some(&known) = lock(&tree.mentions).get(path) {
        return known;
    }
    let found = tree.view().read(path).map_or(Mentions::default(), |content| Mentions::of(&content, site));
    lock(&tree.mentions).insert(path.to_owned(), found);
    found
}
