//! Choosing targets: those in some trees, or those of them that a change reaches.

use std::path::{Path, PathBuf};

use foldhash::HashSet;

use super::checkout::Change;
use super::search::{Listing, search};
use super::survey::Survey;
use super::{Filter, Target, has_kustomization, reach};
use crate::diagnostic::Result;
use crate::kustomize::Snapshot;
use crate::kustomize::engine::plan::UnitId;
use crate::kustomize::inputs;
use crate::system::files::Kind;
use crate::util::paths::Paths;

#[derive(Clone, Copy)]
pub(crate) struct Query<'a> {
    /// The folders to search.
    pub(crate) trees: &'a [PathBuf],
    /// The user has typed them, so each that has a kustomization is a root, whatever includes it.
    pub(crate) are_named: bool,
    /// Only these folders of the trees may be roots, which spares the search.
    pub(crate) among: Option<&'a [PathBuf]>,
    /// Keeps only the roots that it reaches.
    pub(crate) change: Option<&'a Change>,
    pub(crate) filter: &'a Filter,
}

impl<'a> Query<'a> {
    /// Every root of the folders that the user typed.
    pub(crate) fn of(trees: &'a [PathBuf], filter: &'a Filter) -> Self {
        Query { trees, are_named: true, among: None, change: None, filter }
    }
}

pub(crate) struct Selection<'a> {
    /// Sorted.
    pub(crate) targets: Vec<Target>,
    pub(super) snapshot: &'a Snapshot,
    pub(super) survey: Survey<'a>,
    pub(super) manifests: Vec<PathBuf>,
    /// Absolute, and free of links.
    pub(super) trees: Vec<PathBuf>,
    pub(super) filter: &'a Filter,
    /// Whether or not the filter keeps them, or the change reaches them.
    roots: Vec<UnitId>,
    /// For each unit. Empty without a change.
    reached: Vec<bool>,
    /// The changed links through which some of the targets are deployed.
    links: Vec<PathBuf>,
}

pub(crate) fn select<'a>(snapshot: &'a Snapshot, query: Query<'a>) -> Result<Selection<'a>> {
    let (loader, view) = (&snapshot.loader, snapshot.view());
    let mut listing = Listing::default();
    let trees: Vec<PathBuf> = match query.among {
        None => query.trees.iter().map(|tree| loader.root(tree)).collect::<Result<_>>()?,
        Some(_) => query.trees.iter().map(|tree| view.destination(tree)).collect(),
    };
    for tree in &trees {
        match query.among {
            Some(folders) => listing.folders.extend(folders.iter().filter(|it| it.starts_with(tree)).cloned()),
            None => listing.append(search(view, tree)?),
        }
    }
    listing.folders.retain(|folder| query.among.is_none() || has_kustomization(folder, view));
    // `.` is also what a command searches when it is told nothing.
    let typed = query.trees.iter().zip(&trees).filter(|(typed, _)| query.are_named && *typed != Path::new("."));
    let named: HashSet<&PathBuf> = typed.map(|(_, tree)| tree).filter(|tree| has_kustomization(tree, view)).collect();
    listing.folders.extend(named.iter().copied().cloned());
    listing.folders.sort();
    listing.folders.dedup();

    let survey = Survey::new(loader, &listing.folders);
    let is_included = survey.included();
    let is_root = |&id: &UnitId| {
        let folder = &survey.outline.units[id].folder.path;
        query.filter.declares(folder).unwrap_or(!is_included[id]) || named.contains(folder)
    };
    let roots = survey.buildable().filter(is_root).collect();
    let reached = query.change.map(|change| reach::reached(snapshot, &survey, &change.paths)).unwrap_or_default();
    let (manifests, filter) = (listing.manifests, query.filter);
    let mut selection = Selection {
        targets: Vec::new(),
        snapshot,
        survey,
        manifests,
        trees,
        filter,
        roots,
        reached,
        links: Vec::new(),
    };

    let wanted = selection.kept_roots().filter(|&id| query.change.is_none() || selection.reached[id]);
    selection.targets = wanted.map(|id| Target::at(selection.folder(id), view)).collect();
    if let Some(change) = query.change {
        selection.require_sight(change)?;
        selection.add_relinked(query, &change.paths)?;
    }
    selection.targets.sort();
    selection.targets.dedup();
    Ok(selection)
}

impl Selection<'_> {
    pub(super) fn folder(&self, id: UnitId) -> &Path {
        &self.survey.outline.units[id].folder.path
    }

    /// Where a glob may start.
    fn bases(&self, path: &Path) -> Vec<&Path> {
        let holders = self.trees.iter().filter(|tree| path.starts_with(tree));
        holders.chain([&self.snapshot.view().here]).map(PathBuf::as_path).collect()
    }

    pub(super) fn keeps(&self, folder: &Path) -> bool {
        self.filter.keeps(folder, &self.bases(folder))
    }

    pub(super) fn is_searched(&self, path: &Path) -> bool {
        self.trees.iter().any(|tree| path.starts_with(tree))
    }

    fn kept_roots(&self) -> impl Iterator<Item = UnitId> {
        self.roots
            .iter()
            .copied()
            .filter(|&id| self.keeps(self.folder(id)) && !self.filter.is_left_to_apps(self.folder(id)))
    }

    /// Whether the trees have any root, kept or not.
    pub(crate) fn has_roots(&self) -> bool {
        !self.roots.is_empty()
    }

    /// The folders of all kustomizations that the change reaches, roots or not.
    pub(crate) fn reached_folders(&self) -> impl Iterator<Item = &Path> {
        (0..self.reached.len()).filter(|&id| self.reached[id]).map(|id| self.folder(id))
    }

    /// All that any kustomization reads, or may.
    pub(crate) fn read_by_any(&self) -> Paths {
        self.survey.read_by(0..self.survey.outline.units.len())
    }

    fn read_by_roots(&self) -> Paths {
        self.survey.read_by(inputs::included(&self.survey.outline, self.kept_roots()))
    }

    /// The changed paths of the trees that have no bearing on any root that the filter keeps.
    pub(crate) fn unread(&self, changed: &Paths) -> Vec<PathBuf> {
        let (read, shared) = (self.read_by_roots(), reach::read_by_all(self.snapshot));
        let is_read = |path: &PathBuf| {
            read.touches(path)
                || shared.touches(path)
                || self.filter.deployed.touches(path)
                || self.links.contains(path)
        };
        changed.iter().filter(|path| self.is_searched(path) && !is_read(path)).cloned().collect()
    }

    /// Fails if a folder that could hold a root, or that one reads, has changed out of sight.
    fn require_sight(&self, change: &Change) -> Result<()> {
        for unseen in &change.unseen {
            let folder = &unseen.folder;
            let may_hold_roots = self.is_searched(folder) && !self.filter.excludes(folder, &self.bases(folder));
            if may_hold_roots || self.read_by_roots().touches(folder) {
                return Err(unseen.why.clone());
            }
        }
        Ok(())
    }

    /// A link to a folder of roots is another path to deploy them from, so pointing it elsewhere changes those.
    fn add_relinked(&mut self, query: Query, changed: &Paths) -> Result<()> {
        let view = self.snapshot.view();
        let mut ways: Vec<PathBuf> = changed
            .iter()
            .filter(|path| self.is_searched(path) && view.kind(path) == Some(Kind::Link))
            .cloned()
            .collect();
        if !ways.is_empty() {
            let read = self.read_by_any();
            ways.retain(|link| !read.covers(link));
        }
        let is_relinked =
            |tree: &PathBuf| view.route(tree, Path::new("")).iter().rev().skip(1).any(|it| changed.covers(it));
        ways.extend(query.trees.iter().map(|tree| view.absolute(tree)).filter(is_relinked));
        for way in ways.into_iter().filter(|way| view.is_folder(way)) {
            let (real, everything) = ([view.destination(&way)], Filter::default());
            for target in select(self.snapshot, Query::of(&real, &everything))?.targets {
                let inner = target.folder.strip_prefix(&real[0]).unwrap_or(Path::new(""));
                let folder: PathBuf = way.components().chain(inner.components()).collect();
                if self.keeps(&folder) {
                    self.targets.push(Target::at(&folder, view));
                    self.links.push(way.clone());
                }
            }
        }
        Ok(())
    }
}
