//! Finding the roots of some trees, and which of them a change reaches.

use std::path::{Path, PathBuf};

use foldhash::HashSet;

use super::deployed::Deployed;
use super::filter::Filter;
use super::folder::{Root, has_kustomization, is_kustomization};
use super::reach::{self, Change};
use super::search::{Listing, Listings};
use super::strays;
use super::survey::Survey;
use crate::diagnostic::Result;
use crate::kustomize::Snapshot;
use crate::kustomize::engine::plan::UnitId;
use crate::kustomize::file::FILE_NAMES;
use crate::kustomize::inputs;
use crate::system::files::Kind;
use crate::util::paths::{Paths, lies_in};

#[derive(Clone, Copy)]
pub(crate) struct RootQuery<'a> {
    /// The folders to search.
    pub(crate) trees: &'a [PathBuf],
    /// The user has typed the trees, so each that has a kustomization is a root, whatever includes it.
    pub(crate) are_named: bool,
    /// Stands for all that is in the trees, which spares the search.
    pub(crate) among: Option<&'a Listing>,
    pub(crate) change: Option<&'a Change>,
    /// A root counts if any of them keeps it. The first is that of the present settings.
    pub(crate) filters: &'a [&'a Filter],
    pub(crate) deployed: &'a Deployed<'a>,
    pub(crate) listings: &'a Listings,
}

pub(crate) struct FoundRoot {
    pub(crate) root: Root,
    /// The query's change touches what the root is made from.
    pub(crate) is_reached: bool,
    /// The present settings keep the root.
    pub(crate) is_current: bool,
}

pub(crate) struct Roots<'a> {
    snapshot: &'a Snapshot,
    query: RootQuery<'a>,
    pub(crate) survey: Survey<'a>,
    pub(crate) manifests: Vec<PathBuf>,
    /// Absolute, and free of links.
    trees: Vec<PathBuf>,
    /// Whether any filter takes a folder for a root, kept or not.
    has_any: bool,
    /// Each with the position of the first filter that keeps it.
    kept: Vec<(UnitId, usize)>,
    /// For each unit. Empty without a change.
    reached: Vec<bool>,
    /// The changed links to folders of roots, and those roots by their paths through the link.
    links: Vec<PathBuf>,
    relinked: Vec<PathBuf>,
}

impl<'a> Roots<'a> {
    /// The roots that a filter keeps in the folders that the user typed, sorted.
    pub(crate) fn under(snapshot: &Snapshot, trees: &[PathBuf], filter: &Filter) -> Result<Vec<Root>> {
        let query = RootQuery {
            trees,
            are_named: true,
            among: None,
            change: None,
            filters: &[filter],
            deployed: &Deployed::default(),
            listings: &Listings::default(),
        };
        let mut roots = Vec::from_iter(Roots::find(snapshot, query)?.kept().into_iter().map(|found| found.root));
        roots.sort();
        Ok(roots)
    }

    pub(crate) fn find(snapshot: &'a Snapshot, query: RootQuery<'a>) -> Result<Self> {
        let view = snapshot.view();
        let mut trees = Vec::new();
        for tree in query.trees {
            trees.push(if query.among.is_some() { view.destination(tree) } else { snapshot.loader.root(tree)? });
        }
        let mut named = HashSet::default();
        for (typed, tree) in query.trees.iter().zip(&trees) {
            // `.` is also what a command searches when it is told nothing.
            if query.are_named && typed != Path::new(".") && has_kustomization(tree, view) {
                named.insert(tree.clone());
            }
        }
        let mut listing = list(snapshot, query, &trees)?;
        listing.folders.extend(named.iter().cloned());
        listing.folders.sort();
        listing.folders.dedup();

        let survey = Survey::new(&snapshot.loader, &listing.folders);
        let reached = query.change.map(|change| reach::reached(&survey, &change.paths)).unwrap_or_default();
        let mut roots = Roots {
            snapshot,
            query,
            survey,
            manifests: listing.manifests,
            trees,
            has_any: false,
            kept: Vec::new(),
            reached,
            links: Vec::new(),
            relinked: Vec::new(),
        };
        roots.choose(&named);
        if let Some(change) = query.change {
            roots.require_sight(change)?;
            roots.add_relinked(&change.paths)?;
        }
        Ok(roots)
    }

    fn choose(&mut self, named: &HashSet<PathBuf>) {
        let is_included = self.survey.included();
        let mut kept = Vec::new();
        let mut has_any = false;
        for id in self.survey.buildable() {
            let folder = self.folder(id);
            for (position, filter) in self.query.filters.iter().enumerate() {
                let declared = filter.declares(folder);
                if !declared.unwrap_or(!is_included[id]) && !named.contains(folder) {
                    continue;
                }
                has_any = true;
                if filter.keeps(folder, &self.bases(folder)) && (declared == Some(true) || !self.is_deployed(folder)) {
                    kept.push((id, position));
                    break;
                }
            }
        }
        self.kept = kept;
        self.has_any = has_any;
    }

    fn is_deployed(&self, folder: &Path) -> bool {
        FILE_NAMES.iter().any(|name| self.query.deployed.covers(&folder.join(name)))
    }

    pub(crate) fn folder(&self, id: UnitId) -> &Path {
        &self.survey.outline.units[id].folder.path
    }

    /// Where a glob may start.
    fn bases(&self, path: &Path) -> Vec<&Path> {
        let holders = self.trees.iter().filter(|tree| path.starts_with(tree));
        holders.chain([&self.snapshot.view().here]).map(PathBuf::as_path).collect()
    }

    fn keeps(&self, folder: &Path) -> bool {
        self.query.filters.iter().any(|filter| filter.keeps(folder, &self.bases(folder)))
    }

    fn is_searched(&self, path: &Path) -> bool {
        self.trees.iter().any(|tree| lies_in(path, tree))
    }

    pub(crate) fn kept(&self) -> Vec<FoundRoot> {
        let view = self.snapshot.view();
        let mut found = Vec::new();
        for &(id, position) in &self.kept {
            let is_reached = self.reached.get(id) == Some(&true);
            found.push(FoundRoot { root: Root::at(self.folder(id), view), is_reached, is_current: position == 0 });
        }
        for folder in &self.relinked {
            found.push(FoundRoot { root: Root::at(folder, view), is_reached: true, is_current: true });
        }
        found
    }

    /// Whether the trees have any root, kept or not.
    pub(crate) fn has_any(&self) -> bool {
        self.has_any
    }

    /// The folders of all kustomizations that the change reaches, roots or not.
    pub(crate) fn reached_folders(&self) -> Vec<PathBuf> {
        (0..self.reached.len()).filter(|&id| self.reached[id]).map(|id| self.folder(id).to_owned()).collect()
    }

    /// All that any kustomization reads, or may.
    pub(crate) fn read_by_any(&self) -> Paths {
        self.survey.read_by(0..self.survey.outline.units.len())
    }

    fn read_by_roots(&self) -> Paths {
        self.survey.read_by(inputs::included(&self.survey.outline, self.kept.iter().map(|(id, _)| *id)))
    }

    /// The changed paths of the trees that have no bearing on any root that is kept, or on any app.
    pub(crate) fn unread(&self, changed: &Paths) -> Vec<PathBuf> {
        let read = self.read_by_roots();
        let is_read =
            |path: &PathBuf| read.touches(path) || self.query.deployed.touches(path) || self.links.contains(path);
        changed.iter().filter(|path| self.is_searched(path) && !is_read(path)).cloned().collect()
    }

    /// The manifests that nothing reads. `deployed` is what the clusters read in this state of the files.
    pub(crate) fn strays(&self, changed: Option<&Paths>, deployed: &Deployed) -> Vec<PathBuf> {
        let mut files = strays::candidates(&self.survey, &self.manifests, changed, deployed, self.snapshot.view());
        files.retain(|file| file.parent().is_some_and(|folder| self.keeps(folder)));
        if files.iter().any(|file| !is_kustomization(file)) {
            let read = self.read_by_any();
            files.retain(|file| is_kustomization(file) || !read.covers(file));
        }
        files
    }

    /// Fails if a folder that could hold a root, or that one reads, has changed out of sight.
    fn require_sight(&self, change: &Change) -> Result<()> {
        for unseen in &change.unseen {
            let folder = &unseen.folder;
            let is_excluded = self.query.filters.iter().all(|filter| filter.excludes(folder, &self.bases(folder)));
            if (self.is_searched(folder) && !is_excluded) || self.read_by_roots().touches(folder) {
                return Err(unseen.why.clone());
            }
        }
        Ok(())
    }

    /// A link to a folder of roots is another path to deploy them from, so pointing it elsewhere changes those.
    fn add_relinked(&mut self, changed: &Paths) -> Result<()> {
        let view = self.snapshot.view();
        for link in self.changed_links(changed).into_iter().filter(|link| view.is_folder(link)) {
            let real = view.destination(&link);
            for root in Roots::under(self.snapshot, std::slice::from_ref(&real), &Filter::default())? {
                let inner = root.folder.strip_prefix(&real).unwrap_or(Path::new(""));
                let folder: PathBuf = link.components().chain(inner.components()).collect();
                if self.keeps(&folder) {
                    self.relinked.push(folder);
                    self.links.push(link.clone());
                }
            }
        }
        Ok(())
    }

    /// The changed links that no kustomization follows, and the searched folders that a changed link leads to.
    fn changed_links(&self, changed: &Paths) -> Vec<PathBuf> {
        let view = self.snapshot.view();
        let is_link = |path: &&PathBuf| self.is_searched(path) && view.kind(path) == Some(Kind::Link);
        let mut links = Vec::from_iter(changed.iter().filter(is_link).cloned());
        if !links.is_empty() {
            let read = self.read_by_any();
            links.retain(|link| !read.covers(link));
        }
        for tree in self.query.trees {
            let tree = view.absolute(tree);
            if view.route(&tree, Path::new("")).iter().rev().skip(1).any(|link| changed.covers(link)) {
                links.push(tree);
            }
        }
        links
    }
}

fn list(snapshot: &Snapshot, query: RootQuery, trees: &[PathBuf]) -> Result<Listing> {
    let view = snapshot.view();
    let mut all = Listing::default();
    if let Some(among) = query.among {
        let is_inside = |path: &&PathBuf| trees.iter().any(|tree| path.starts_with(tree));
        let is_real = |folder: &&PathBuf| view.destination(folder) == **folder && has_kustomization(folder, view);
        all.folders.extend(among.folders.iter().filter(is_inside).filter(is_real).cloned());
        all.manifests.extend(among.manifests.iter().filter(is_inside).cloned());
        return Ok(all);
    }
    for tree in trees {
        let listing = query.listings.of(view, tree)?;
        all.folders.extend_from_slice(&listing.folders);
        all.manifests.extend_from_slice(&listing.manifests);
    }
    Ok(all)
}
