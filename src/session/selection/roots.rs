//! The roots that a request is about, and the manifests that no root includes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::request::{Reach, Request, Selected, Selection};
use crate::diagnostic::source::has_manifest_extension;
use crate::diagnostic::{Diagnostic, Result, code};
use crate::session::config;
use crate::session::revisions::Revisions;
use crate::session::workspace::Workspace;
use crate::system::files::View;
use crate::system::git::Repository;
use crate::targets::TargetId;
use crate::targets::root::{self, Change, Deployed, Filter, Listing, Root, RootQuery, Roots, is_kustomization};
use crate::util::Sides;
use crate::util::paths::Paths;

/// A path that the user typed, and that stands for the roots that read it.
struct NamedFile<'a> {
    typed: &'a PathBuf,
    meanings: Vec<PathBuf>,
}

struct Search<'a> {
    revisions: &'a Revisions,
    /// That of the present settings first.
    filters: Vec<&'a Filter>,
    deployed: &'a Deployed<'a>,
    /// The files of what only a cluster has.
    given: &'a Paths,
    found: BTreeMap<Root, Selected>,
    selection: Selection,
}

/// `has_apps` lets a named folder have no kustomization, since apps read it.
pub(super) fn select(revisions: &Revisions, request: Request, has_apps: bool) -> Result<Selection> {
    let given = given_files(revisions);
    let deployed = deployed(revisions, &given);
    let Some(filter) = &revisions.new.settings.roots else {
        let unread = revisions.changed().iter().filter(|path| !deployed.touches(path)).cloned().collect();
        return Ok(Selection { unread, trees: trees_of_run(revisions, request), ..Selection::default() });
    };
    let mut search = Search {
        revisions,
        filters: std::iter::once(filter).chain(&revisions.former_filter).collect(),
        deployed: &deployed,
        given: &given,
        found: BTreeMap::new(),
        selection: Selection { trees: trees_of_run(revisions, request), ..Selection::default() },
    };
    if revisions.change.is_none() && request.named.is_empty() && request.touched.is_empty() {
        let here = [PathBuf::from(".")];
        search.add_all_under(if request.within.is_empty() { &here } else { request.within })?;
        return Ok(search.finish());
    }
    let files = search.add_named(request.named)?;
    let read = search.add_readers(request, &files)?;
    for file in files.iter().filter(|file| !file.meanings.iter().any(|path| read.touches(path))) {
        require_sense(revisions, file, has_apps)?;
    }
    Ok(search.finish())
}

fn given_files(revisions: &Revisions) -> Paths {
    let clusters = revisions.workspaces().flat_map(|workspace| &workspace.settings.clusters);
    clusters.flat_map(|cluster| &cluster.files).map(|file| revisions.new.view().absolute(file)).collect()
}

/// All that the clusters read, at any revision.
fn deployed<'a>(revisions: &'a Revisions, given: &'a Paths) -> Deployed<'a> {
    let mut lists = vec![given];
    for cluster in revisions.workspaces().flat_map(|workspace| workspace.clusters.values()) {
        let read = cluster.installation.expansion.read();
        if !lists.iter().any(|known| std::ptr::eq(*known, read)) {
            lists.push(read);
        }
    }
    Deployed(lists)
}

/// Where to look for the readers of a path: its repository, or else the working directory.
fn tree_around(path: &Path, view: &View) -> PathBuf {
    if let Some(repository) = Repository::around(path) {
        return repository.top;
    }
    if path.starts_with(&view.here) {
        return view.here.clone();
    }
    path.ancestors().find(|folder| view.is_folder(folder)).unwrap_or(&view.here).to_owned()
}

fn trees_of_run(revisions: &Revisions, request: Request) -> Vec<PathBuf> {
    let view = revisions.new.view();
    let mut trees = BTreeSet::from_iter(request.named.iter().map(|path| tree_around(&view.destination(path), view)));
    if revisions.change.is_some() || request.named.is_empty() {
        trees.insert(revisions.repository.as_ref().map_or(&view.here, |repository| &repository.top).clone());
    }
    trees.into_iter().collect()
}

/// Fails for a named path that nothing reads, if it cannot be what the user meant.
fn require_sense(revisions: &Revisions, file: &NamedFile, has_apps: bool) -> Result<()> {
    let view = revisions.new.view();
    let path = file.typed;
    if view.is_folder(path) && !revisions.is_staged && !has_apps {
        let error = Diagnostic::error(format_args!("there is no kustomization in `{}`", path.display()));
        let beside = view.absolute(&path.join(config::FILE_NAME));
        if view.is_file(&beside) && beside != revisions.new.settings.file {
            return Err(error.hint("`krender.toml` is read only at the top of a git repository"));
        }
        return Err(error.hint("check the folder; the search passes over what `.gitignore` names"));
    }
    let was_deleted = || Repository::around(&file.meanings[0]).is_some_and(|it| it.once_had(&file.meanings[0]));
    if view.kind(path).is_none() && !was_deleted() {
        return Err(Diagnostic::error(format_args!("`{}` does not exist", path.display())));
    }
    if view.admit(&view.destination(path)).is_err() && !revisions.is_staged {
        revisions.new.snapshot.loader.root(path)?;
    }
    Ok(())
}

impl<'a> Search<'a> {
    fn query<'q>(&'q self, workspace: &'q Workspace, trees: &'q [PathBuf]) -> RootQuery<'q> {
        RootQuery {
            trees,
            are_named: true,
            among: None,
            change: None,
            filters: &self.filters,
            deployed: self.deployed,
            listings: &workspace.listings,
        }
    }

    fn wants_strays(&self) -> bool {
        self.revisions.new.snapshot.policy.wants(code::STRAY_MANIFEST)
    }

    /// What the clusters read at one revision.
    fn deployed_in<'w>(&'w self, workspace: &'w Workspace) -> Deployed<'w> {
        let read = workspace.clusters.values().map(|cluster| cluster.installation.expansion.read());
        Deployed(read.chain([self.given]).collect())
    }

    fn add(&mut self, root: Root, reach: Reach) {
        let selected = self.found.entry(root).or_insert(Selected { reach, is_in: Sides { old: false, new: true } });
        selected.reach = selected.reach.max(reach);
    }

    /// Says whether the folders have any root, kept or not.
    fn add_all_under(&mut self, folders: &[PathBuf]) -> Result<bool> {
        let workspace = &self.revisions.new;
        let roots = Roots::find(&workspace.snapshot, self.query(workspace, folders))?;
        let kept = roots.kept();
        let has_any = roots.has_any();
        let strays = if self.wants_strays() { self.strays_under(folders, &roots)? } else { Vec::new() };
        drop(roots);
        for found in kept.into_iter().filter(|found| found.is_current) {
            self.add(found.root, Reach::Direct);
        }
        self.selection.strays.new.extend(strays);
        Ok(has_any)
    }

    /// A kustomization elsewhere in the repository may include a file of these folders.
    fn strays_under(&self, folders: &[PathBuf], roots: &Roots) -> Result<Vec<PathBuf>> {
        let workspace = &self.revisions.new;
        let mut strays = roots.strays(None, self.deployed);
        for folder in folders {
            let real = workspace.view().destination(folder);
            let around = [tree_around(&real, workspace.view())];
            if !strays.is_empty() && around[0] != real {
                let read = Roots::find(&workspace.snapshot, self.query(workspace, &around))?.read_by_any();
                strays.retain(|path| !read.covers(path));
            }
        }
        Ok(strays)
    }

    /// Adds the roots under the folders, and returns the paths that stand for their readers.
    fn add_named<'p>(&mut self, named: &'p [PathBuf]) -> Result<Vec<NamedFile<'p>>> {
        let workspace = &self.revisions.new;
        let view = workspace.view();
        let mut files = Vec::new();
        let mut own_roots = Vec::new();
        for path in named {
            // A folder with no root of its own, such as a component, counts as the files in it.
            if !(view.is_folder(path) && self.add_all_under(std::slice::from_ref(path))?) {
                files.push(NamedFile { typed: path, meanings: root::meanings(view, path) });
            }
            // pre-commit names every staged file, and a base that was merely edited need not stand by itself.
            if is_kustomization(path) && view.is_file(path) && !self.revisions.is_staged {
                own_roots.extend(view.absolute(path).parent().map(Path::to_owned));
            }
        }
        let query = RootQuery { among: Some(&Listing::default()), ..self.query(workspace, &own_roots) };
        let kept = Roots::find(&workspace.snapshot, query)?.kept();
        for found in kept {
            self.add(found.root, Reach::Direct);
        }
        Ok(files)
    }

    /// Adds the roots that the change and the files reach. If there are files, returns all that anything reads.
    fn add_readers(&mut self, request: Request, files: &[NamedFile]) -> Result<Paths> {
        let revisions = self.revisions;
        let workspace = &revisions.new;
        let view = workspace.view();
        let mut paths = Vec::from_iter(files.iter().flat_map(|file| file.meanings.clone()));
        paths.extend(request.touched.iter().flat_map(|file| root::meanings(view, file)));
        let trees = self.trees_to_search(request, &paths);
        let change = Change::with(revisions.change.as_ref(), paths);
        if change.paths.is_empty() && self.found.is_empty() {
            return Ok(Paths::default());
        }

        // A folder that the change deletes may be named too.
        let is_deleted =
            |tree: &PathBuf| !view.exists(tree) && revisions.old.as_ref().is_some_and(|old| old.view().is_folder(tree));
        let mut present = Vec::from_iter(trees.iter().filter(|tree| !is_deleted(tree)).cloned());
        if change.paths.is_empty() {
            present.clear();
        }
        let are_named = !request.within.is_empty();
        let query = RootQuery { are_named, change: Some(&change), ..self.query(workspace, &present) };
        let roots = Roots::find(&workspace.snapshot, query)?;
        let shared = workspace.settings.shared_inputs(view);
        let kept = roots.kept();
        let reached_folders = roots.reached_folders();
        let mut unread = roots.unread(&change.paths);
        unread.retain(|path| !shared.touches(path));
        let strays = if self.wants_strays() {
            roots.strays(Some(&change.paths), &self.deployed_in(workspace))
        } else {
            Vec::new()
        };
        let read = if files.is_empty() { Paths::default() } else { roots.read_by_any() };
        drop(roots);

        let are_settings_touched = shared.iter().any(|path| change.paths.touches(path));
        for found in kept {
            if found.is_reached {
                self.add(found.root, Reach::Direct);
            } else if are_settings_touched && found.is_current {
                self.add(found.root, Reach::Settings);
            }
        }
        self.selection.strays.new.extend(strays);
        self.selection.unread = unread;
        if let Some(old) = &revisions.old {
            self.add_old_side(old, &change, reached_folders, (&trees, are_named))?;
        }
        Ok(read)
    }

    fn trees_to_search(&mut self, request: Request, paths: &[PathBuf]) -> Vec<PathBuf> {
        if !request.within.is_empty() {
            return request.within.to_vec();
        }
        let view = self.revisions.new.view();
        let mut trees = BTreeSet::from_iter(paths.iter().map(|path| tree_around(path, view)));
        if request.touched.is_empty() {
            self.selection.guessed_tree = trees.iter().find(|tree| Repository::around(tree).is_none()).cloned();
        } else {
            // The readers of a file that is in no repository of the run can only be in the run's own.
            trees.retain(|tree| Repository::around(tree).is_some() && view.admit(tree).is_ok());
        }
        if self.revisions.change.is_some() || !request.touched.is_empty() {
            trees.insert(self.revisions.repository.as_ref().map_or(&view.here, |it| &it.top).clone());
        }
        trees.into_iter().collect()
    }

    /// A kustomization that reads no changed path today read the same files then, so only a few have to be looked at.
    fn add_old_side(
        &mut self,
        old: &Workspace,
        change: &Change,
        mut folders: Vec<PathBuf>,
        (trees, are_named): (&[PathBuf], bool),
    ) -> Result<()> {
        let mut manifests = self.selection.strays.new.clone();
        manifests.extend(change.paths.iter().filter(|it| has_manifest_extension(it) && !is_kustomization(it)).cloned());
        folders.extend(self.found.keys().map(|root| root.folder.clone()));
        let beside = change.paths.iter().filter(|path| is_kustomization(path)).chain(&manifests);
        folders.extend(beside.filter_map(|path| path.parent()).map(Path::to_owned));
        // The list that should name a stray may lie one folder up.
        folders.extend(self.selection.strays.new.iter().filter_map(|path| path.parent()?.parent()).map(Path::to_owned));
        manifests.retain(|path| !is_kustomization(path));
        let among = Listing { folders, manifests };
        let query = RootQuery { are_named, among: Some(&among), change: Some(change), ..self.query(old, trees) };
        let roots = Roots::find(&old.snapshot, query)?;
        let kept = roots.kept();
        let unread_then = BTreeSet::from_iter(roots.unread(&change.paths));
        let strays = if self.wants_strays() { roots.strays(None, &self.deployed_in(old)) } else { Vec::new() };
        drop(roots);

        for found in kept {
            if let Some(selected) = self.found.get_mut(&found.root) {
                selected.is_in.old = true;
            } else if found.is_reached {
                self.found
                    .insert(found.root, Selected { reach: Reach::Direct, is_in: Sides { old: true, new: false } });
            }
        }
        self.selection.unread.retain(|path| unread_then.contains(path));
        self.selection.strays.old = strays;
        Ok(())
    }

    fn finish(self) -> Selection {
        let mut selection = self.selection;
        for (root, selected) in self.found {
            selection.targets.insert(TargetId::Root(root.folder), selected);
        }
        for strays in [&mut selection.strays.old, &mut selection.strays.new] {
            strays.sort_by(|one, other| one.as_os_str().cmp(other.as_os_str()));
            strays.dedup();
        }
        selection
    }
}
