//! What `check` has to look at.

use std::path::{Path, PathBuf};

use crate::diagnostic::{Diagnostic, Result, code};
use crate::kustomize::Snapshot;
use crate::session::checkout::{Change, Checkout};
use crate::session::{self, Filter, Query, Target, is_kustomization, select};
use crate::system::git::Repository;
use crate::util::paths::Paths;

#[derive(Default)]
pub(super) struct Scope {
    /// Sorted.
    pub(super) targets: Vec<Target>,
    pub(super) strays: Vec<PathBuf>,
    /// The repositories of the paths, where a CRD may lie.
    pub(super) repositories: Vec<PathBuf>,
    /// The changed files that no root reads.
    pub(super) unread: Vec<PathBuf>,
    /// Where the readers of a file were looked for, if no repository told where they could be.
    pub(super) guessed_tree: Option<PathBuf>,
}

impl Scope {
    /// `may_be_empty` lets a folder have no kustomization, as when apps read it.
    pub(super) fn new(
        snapshot: &Snapshot,
        checkout: &Checkout,
        typed: &[PathBuf],
        filter: &Filter,
        may_be_empty: bool,
    ) -> Result<Self> {
        let view = snapshot.view();
        let everything = [PathBuf::from(".")];
        let typed = if typed.is_empty() && checkout.change.is_none() { &everything } else { typed };
        let mut search = Search { snapshot, filter, scope: Scope::default() };
        let (mut named, mut own_roots) = (Vec::new(), Vec::new());
        for path in typed {
            // A folder with no root of its own, such as a component, counts as the files in it.
            if !(view.is_folder(path) && search.folder(path)?) {
                named.push((path, session::meanings(view, path)));
            }
            // pre-commit names every staged file, and a base that was merely edited need not stand by itself.
            if is_kustomization(path) && view.is_file(path) && !checkout.is_staged {
                own_roots.extend(view.absolute(path).parent().map(Path::to_owned));
            }
        }
        search
            .scope
            .targets
            .extend(select(snapshot, Query { among: Some(&[]), ..Query::of(&own_roots, filter) })?.targets);

        let mut trees: Vec<PathBuf> = named.iter().map(|(_, meanings)| search.tree_around(&meanings[0])).collect();
        search.scope.guessed_tree = trees.iter().find(|tree| Repository::around(tree).is_none()).cloned();
        if checkout.change.is_some() {
            trees.push(checkout.repository.as_ref().map_or(&view.here, |it| &it.top).clone());
        }
        trees.sort();
        trees.dedup();
        let change = Change::with(checkout.change.as_ref(), named.iter().flat_map(|(_, it)| it.clone()).collect());
        let read = search.readers(&trees, &change, !named.is_empty())?;
        for (path, meanings) in named.iter().filter(|(_, meanings)| !meanings.iter().any(|it| read.touches(it))) {
            let was_deleted = || Repository::around(&meanings[0]).is_some_and(|it| it.once_had(&meanings[0]));
            if view.is_folder(path) && !checkout.is_staged && !may_be_empty {
                return Err(Diagnostic::error(format_args!("there is no kustomization in `{}`", path.display()))
                    .hint("check the folder; the search passes over what `.gitignore` names"));
            } else if view.kind(path).is_none() && !was_deleted() {
                return Err(Diagnostic::error(format_args!("`{}` does not exist", path.display())));
            } else if view.admit(&view.destination(path)).is_err() && !checkout.is_staged {
                snapshot.loader.root(path)?;
            }
        }
        trees.extend(typed.iter().map(|path| search.tree_around(&view.destination(path))));
        trees.sort();
        trees.dedup();
        let mut scope = Scope { repositories: trees, ..search.scope };
        scope.targets.sort();
        scope.targets.dedup();
        scope.strays.sort_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
        scope.strays.dedup();
        Ok(scope)
    }
}

struct Search<'a> {
    snapshot: &'a Snapshot,
    filter: &'a Filter,
    scope: Scope,
}

impl Search<'_> {
    /// Where to look for the readers of a path: its repository, or else the working directory.
    fn tree_around(&self, path: &Path) -> PathBuf {
        let view = self.snapshot.view();
        let nearest =
            || if path.starts_with(&view.here) { None } else { path.ancestors().find(|it| view.is_folder(it)) };
        Repository::around(path).map_or_else(|| nearest().unwrap_or(&view.here).to_owned(), |repository| repository.top)
    }

    /// Adds the roots under a folder, and says whether it has any.
    fn folder(&mut self, folder: &Path) -> Result<bool> {
        let trees = [folder.to_owned()];
        let selection = select(self.snapshot, Query::of(&trees, self.filter))?;
        self.scope.targets.extend_from_slice(&selection.targets);
        if self.snapshot.policy.wants(code::STRAY_MANIFEST) {
            let mut strays = selection.strays(None);
            let real = self.snapshot.view().destination(folder);
            let around = [self.tree_around(&real)];
            if !strays.is_empty() && around[0] != real {
                let read = select(self.snapshot, Query::of(&around, self.filter))?.read_by_any();
                strays.retain(|path| !read.covers(path));
            }
            self.scope.strays.extend(strays);
        }
        Ok(selection.has_roots())
    }

    /// Adds the roots that a change reaches, and on request returns all that anything in the trees reads.
    fn readers(&mut self, trees: &[PathBuf], change: &Change, wants_all_read: bool) -> Result<Paths> {
        if change.paths.iter().next().is_none() {
            return Ok(Paths::default());
        }
        let query = Query { are_named: false, change: Some(change), ..Query::of(trees, self.filter) };
        let selection = select(self.snapshot, query)?;
        self.scope.targets.extend_from_slice(&selection.targets);
        self.scope.strays.extend(selection.strays(Some(&change.paths)));
        self.scope.unread = selection.unread(&change.paths);
        Ok(if wants_all_read { selection.read_by_any() } else { Paths::default() })
    }
}
