//! What `krender check` has to look at.

use std::path::{Path, PathBuf};

use crate::cli::terminal;
use crate::diagnostic::{Diagnostic, Result, code};
use crate::kustomize::engine::Session;
use crate::kustomize::file::FILE_NAMES;
use crate::project::discover::{Filter, Survey};
use crate::project::reach::{self, Paths};
use crate::project::{inputs, strays};
use crate::system::git::Repository;

#[derive(Default)]
pub(super) struct Scope {
    /// Sorted, and relative to the working directory.
    pub(super) roots: Vec<PathBuf>,
    pub(super) strays: Vec<Diagnostic>,
}

impl Scope {
    pub(super) fn new(
        session: &Session,
        typed: &[PathBuf],
        since: Option<&str>,
        staged: bool,
        filter: &Filter,
    ) -> Result<Self> {
        let here = session.loader.root(Path::new("."))?;
        let everything = [PathBuf::from(".")];
        let typed = if typed.is_empty() && since.is_none() && !staged { &everything } else { typed };
        let mut search = Search { session, filter, here: &here, roots: Vec::new(), unread: Vec::new() };
        let mut named = Vec::new();
        for path in typed {
            // A folder with no root of its own, such as a component, counts as the files in it.
            if !(path.is_dir() && search.folder(path)?) {
                named.push((path, reach::meanings(session, path)?));
            }
        }
        let mut changed: Vec<PathBuf> = named.iter().flat_map(|(_, meanings)| meanings.clone()).collect();
        let mut trees: Vec<PathBuf> = named.iter().map(|(_, meanings)| search.tree_around(&meanings[0])).collect();
        if let Some(revision) = since {
            let repository = Repository::for_flag(&here, "--since")?;
            changed.extend(repository.changes_since(&repository.commit(revision)?)?.into_iter().map(|it| it.path));
            trees.push(repository.top);
        }
        if staged {
            let repository = Repository::for_flag(&here, "--staged")?;
            changed.extend(repository.staged()?);
            trees.push(repository.top);
        }
        trees.sort();
        trees.dedup();
        if let Some(tree) = trees.iter().find(|tree| Repository::around(tree).is_none()) {
            terminal::print_line(&format!(
                "note: there is no git repository, so only `{}` is searched",
                tree.display()
            ));
        }
        let read = if changed.is_empty() { Paths::default() } else { search.readers(&trees, changed)? };
        for (path, meanings) in named.iter().filter(|(_, meanings)| !meanings.iter().any(|it| read.touches(it))) {
            let was_deleted = || Repository::around(&meanings[0]).is_some_and(|it| it.once_had(&meanings[0]));
            if path.is_dir() && !staged {
                return Err(Diagnostic::error(format_args!("there is no kustomization in `{}`", path.display()))
                    .hint("check the folder; the search passes over what `.gitignore` names"));
            } else if path.symlink_metadata().is_err() && !was_deleted() {
                return Err(Diagnostic::error(format_args!("`{}` does not exist", path.display())));
            }
        }
        Ok(search.finish())
    }
}

struct Search<'a> {
    session: &'a Session,
    filter: &'a Filter,
    here: &'a Path,
    roots: Vec<PathBuf>,
    unread: Vec<PathBuf>,
}

impl Search<'_> {
    /// Where to look for the readers of a path: its repository, or else the working directory.
    fn tree_around(&self, path: &Path) -> PathBuf {
        let nearest = || if path.starts_with(self.here) { None } else { path.ancestors().find(|it| it.is_dir()) };
        Repository::around(path).map_or_else(|| nearest().unwrap_or(self.here).to_owned(), |repository| repository.top)
    }

    /// Adds the roots under a folder, and says whether it has any.
    fn folder(&mut self, folder: &Path) -> Result<bool> {
        let loader = &self.session.loader;
        let survey = Survey::new(loader, &[folder.to_owned()])?;
        self.roots.extend(survey.roots(self.filter, |_| true));
        if self.session.options.reports(code::STRAY_MANIFEST) {
            let folder = loader.root(folder)?;
            let read = strays::read_paths(&inputs::of_units(loader, &survey.outline));
            let units = survey.outline.units.iter().filter(|unit| unit.folder.path.starts_with(&folder));
            let units = units.filter(|unit| survey.keeps(self.filter, &unit.folder.path));
            let mut unread: Vec<PathBuf> = units.flat_map(|unit| strays::unread_beside(unit, &read)).collect();
            let tree = self.tree_around(&folder);
            if !unread.is_empty() && tree != folder {
                let read = strays::read_paths(&inputs::of_units(loader, &Survey::new(loader, &[tree])?.outline));
                unread.retain(|path| !read.covers(path));
            }
            self.unread.extend(unread);
        }
        Ok(survey.has_roots())
    }

    /// Adds the roots that read a changed path, and returns all that anything in the trees reads.
    fn readers(&mut self, trees: &[PathBuf], changed: Vec<PathBuf>) -> Result<Paths> {
        let changed = Paths::from_iter(changed);
        let survey = Survey::new(&self.session.loader, trees)?;
        let inputs = inputs::of_units(&self.session.loader, &survey.outline);
        let reached = reach::reached(self.session, &survey.outline, &inputs, &changed);
        self.roots.extend(survey.roots(self.filter, |id| reached[id]));
        let read = strays::read_paths(&inputs);
        let units = survey.outline.units.iter().filter(|unit| changed.touches(&unit.folder.path));
        for unit in units.filter(|unit| survey.keeps(self.filter, &unit.folder.path)) {
            // A stray is this change's doing only if the change touches it, or the list that should name it.
            let is_edited = FILE_NAMES.iter().any(|name| changed.covers(&unit.folder.path.join(name)));
            self.unread
                .extend(strays::unread_beside(unit, &read).into_iter().filter(|it| is_edited || changed.covers(it)));
        }
        Ok(read)
    }

    fn finish(mut self) -> Scope {
        for paths in [&mut self.roots, &mut self.unread] {
            paths.sort_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
            paths.dedup();
        }
        let strays = self.unread.iter().filter_map(|path| strays::finding(&self.session.loader, path)).collect();
        Scope { roots: self.roots, strays }
    }
}
