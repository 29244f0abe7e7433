//! Finding the top-level roots of a tree: the kustomizations that are no components and that no other includes.

use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::diagnostic::source::relative_path;
use crate::diagnostic::{Diagnostic, Result};
use crate::kustomize::engine::graph;
use crate::kustomize::engine::plan::{Link, Plan, Unit, UnitId};
use crate::kustomize::file::FILE_NAMES;
use crate::kustomize::load::Loader;

/// Which roots to keep. A glob may match a root or a folder above it, from the working directory or the searched one.
pub(crate) struct Filter {
    include: GlobSet,
    exclude: GlobSet,
}

impl Filter {
    pub(crate) fn new(include: &[String], exclude: &[String]) -> Result<Self> {
        Ok(Filter { include: glob_set(include)?, exclude: glob_set(exclude)? })
    }

    fn keeps(&self, root: &Path, bases: &[&Path]) -> bool {
        let matches = |globs: &GlobSet| {
            let is_match = |path: &Path| globs.is_match(path) || globs.is_match(path.join(""));
            bases.iter().any(|base| {
                relative_path(root, base).ancestors().filter(|path| path.file_name().is_some()).any(is_match)
            })
        };
        (self.include.is_empty() || matches(&self.include)) && (self.exclude.is_empty() || !matches(&self.exclude))
    }
}

/// As in `.gitignore`, a glob without a slash matches a folder's name at any depth.
fn glob_set(globs: &[String]) -> Result<GlobSet> {
    let invalid = |error: globset::Error| Diagnostic::error(format_args!("{error}"));
    let mut set = GlobSetBuilder::new();
    for glob in globs.iter().map(|glob| glob.trim_end_matches('/')) {
        let glob = if glob.contains('/') { glob.trim_start_matches("./").to_owned() } else { format!("**/{glob}") };
        set.add(GlobBuilder::new(&glob).literal_separator(true).build().map_err(invalid)?);
    }
    set.build().map_err(invalid)
}

/// A walk that passes over what git ignores.
pub(crate) fn walk(tree: &Path) -> ignore::WalkBuilder {
    let mut walk = ignore::WalkBuilder::new(tree);
    walk.hidden(false)
        .ignore(false)
        .git_global(false)
        .require_git(false)
        .filter_entry(|entry| entry.file_name() != ".git");
    walk
}

/// The folders under `tree` that have a kustomization file, apart from those that git ignores.
pub(crate) fn kustomization_folders(tree: &Path) -> Result<Vec<PathBuf>> {
    let mut folders = Vec::new();
    for entry in walk(tree).build() {
        let entry =
            entry.map_err(|error| Diagnostic::error(format_args!("cannot search for kustomizations: {error}")))?;
        if FILE_NAMES.iter().any(|name| entry.file_name() == *name)
            && entry.file_type().is_some_and(|kind| !kind.is_dir())
        {
            folders.extend(entry.path().parent().map(Path::to_owned));
        }
    }
    Ok(folders)
}

/// The top-level roots of an outline. A kustomization that cannot be read counts, so that its error is seen.
pub(crate) fn tops(outline: &mut Plan) -> Vec<UnitId> {
    // With its closing entry cut, a cycle has a root, which then reports it.
    graph::children_first(outline);
    let is_component = |unit: &Unit| unit.content.as_ref().is_ok_and(|content| content.file.is_component());
    let mut is_top: Vec<bool> = outline.units.iter().map(|unit| !is_component(unit)).collect();
    let included = outline.units.iter().flat_map(|unit| unit.links().filter_map(Link::unit));
    included.for_each(|id| is_top[id] = false);
    outline.roots.iter().flatten().copied().filter(|&id| is_top[id]).collect()
}

/// The kustomizations of some trees, with all that they include.
pub(crate) struct Survey {
    pub(crate) outline: Plan,
    tops: Vec<UnitId>,
    trees: Vec<PathBuf>,
    here: PathBuf,
}

impl Survey {
    pub(crate) fn new(loader: &Loader, trees: &[PathBuf]) -> Result<Self> {
        let trees: Vec<PathBuf> = trees.iter().map(|tree| loader.root(tree)).collect::<Result<_>>()?;
        let mut folders = trees.iter().map(|tree| kustomization_folders(tree)).collect::<Result<Vec<_>>>()?.concat();
        folders.sort();
        folders.dedup();
        let mut outline = Plan::outline(loader, &folders);
        Ok(Survey { tops: tops(&mut outline), outline, trees, here: loader.root(Path::new("."))? })
    }

    pub(crate) fn has_roots(&self) -> bool {
        !self.tops.is_empty()
    }

    pub(crate) fn keeps(&self, filter: &Filter, folder: &Path) -> bool {
        let bases = self.trees.iter().filter(|tree| folder.starts_with(tree)).chain([&self.here]);
        filter.keeps(folder, &Vec::from_iter(bases.map(PathBuf::as_path)))
    }

    /// The wanted top-level roots, sorted, and relative to the working directory.
    pub(crate) fn roots(&self, filter: &Filter, is_wanted: impl Fn(UnitId) -> bool) -> Vec<PathBuf> {
        let wanted = self.tops.iter().filter(|&&id| is_wanted(id)).map(|&id| &self.outline.units[id].folder.path);
        let mut roots: Vec<PathBuf> =
            wanted.filter(|root| self.keeps(filter, root)).map(|root| relative_path(root, &self.here)).collect();
        roots.sort_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
        roots
    }
}
