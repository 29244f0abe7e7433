//! Finding the top-level roots of a tree: the kustomizations that are no components and that no other includes.

use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::build::graph;
use crate::build::plan::{Link, Plan};
use crate::diagnostic::{Diagnostic, Result};
use crate::kustomization::FILE_NAMES;
use crate::load::Loader;
use crate::source::relative_path;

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

/// The folders under `tree` that have a kustomization file, apart from those that git ignores.
pub(crate) fn kustomization_folders(tree: &Path) -> Result<Vec<PathBuf>> {
    let mut walk = ignore::WalkBuilder::new(tree);
    walk.hidden(false)
        .ignore(false)
        .git_global(false)
        .require_git(false)
        .filter_entry(|entry| entry.file_name() != ".git");
    let mut folders = Vec::new();
    for entry in walk.build() {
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

/// Sorted, and relative to the working directory. A kustomization that cannot be read counts, so that its error is seen.
pub(crate) fn top_level_roots(loader: &Loader, trees: &[PathBuf], filter: &Filter) -> Result<Vec<PathBuf>> {
    let trees: Vec<PathBuf> = trees.iter().map(|tree| loader.root(tree)).collect::<Result<_>>()?;
    let mut folders = trees.iter().map(|tree| kustomization_folders(tree)).collect::<Result<Vec<_>>>()?.concat();
    folders.sort();
    folders.dedup();
    let mut plan = Plan::outline(loader, &folders);
    // With its closing entry cut, a cycle has a root, which then reports it.
    graph::children_first(&mut plan);
    let mut is_top = vec![true; plan.units.len()];
    plan.units
        .iter()
        .flat_map(|unit| unit.links().filter_map(Link::unit))
        .for_each(|included| is_top[included] = false);

    let here = loader.root(Path::new("."))?;
    let tops = plan.roots.iter().flatten().filter(|&&id| is_top[id]).map(|&id| &plan.units[id]);
    let tops = tops.filter(|unit| !unit.content.as_ref().is_ok_and(|content| content.file.is_component()));
    let is_kept = |root: &&PathBuf| {
        let bases: Vec<&Path> =
            trees.iter().filter(|tree| root.starts_with(tree)).chain([&here]).map(PathBuf::as_path).collect();
        filter.keeps(root, &bases)
    };
    let mut roots: Vec<PathBuf> =
        tops.map(|unit| &unit.folder.path).filter(is_kept).map(|root| relative_path(root, &here)).collect();
    roots.sort_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    Ok(roots)
}
