//! `--include` and `--exclude`, and what `krender.toml` says of roots.

use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher, GlobSet, GlobSetBuilder};

use crate::diagnostic::{Diagnostic, Result};
use crate::kustomize::file::FILE_NAMES;
use crate::util::paths::{Paths, relative_path};

/// Which roots to keep. A glob may match a root or a folder above it, from the working directory or the searched one.
#[derive(Clone, Default)]
pub(crate) struct Filter {
    include: GlobSet,
    exclude: GlobSet,
    pub(crate) declared: Declared,
    /// What the apps of clusters read. A kustomization among that is judged as part of its app.
    pub(crate) deployed: Paths,
    /// The flags name clusters, so no root counts.
    pub(crate) is_closed: bool,
}

/// `roots` and `exclude` of `krender.toml`.
#[derive(Clone, Default)]
pub(crate) struct Declared {
    pub(super) top: PathBuf,
    pub(super) roots: Option<Vec<GlobMatcher>>,
    pub(super) exclude: GlobSet,
}

impl Filter {
    pub(crate) fn new(include: &[String], exclude: &[String]) -> Result<Self> {
        Ok(Filter { include: glob_set(include)?, exclude: glob_set(exclude)?, ..Filter::default() })
    }

    /// Whether flags leave out some of what the project has.
    pub(crate) fn is_narrowed(&self) -> bool {
        self.is_closed || !self.include.is_empty() || !self.exclude.is_empty()
    }

    /// Whether `roots` names a folder. `None` leaves that to the search.
    pub(super) fn declares(&self, folder: &Path) -> Option<bool> {
        let (roots, inner) = (self.declared.roots.as_ref()?, folder.strip_prefix(&self.declared.top).ok()?);
        Some(roots.iter().any(|glob| glob.is_match(inner) || (inner == Path::new("") && glob.glob().glob() == ".")))
    }

    /// `bases` are the searched folders that hold it, and last the working directory.
    pub(super) fn keeps(&self, root: &Path, bases: &[&Path]) -> bool {
        !self.is_closed
            && (self.include.is_empty() || covers(&self.include, root, bases))
            && !self.excludes(root, bases)
    }

    pub(super) fn is_left_to_apps(&self, root: &Path) -> bool {
        self.declares(root) != Some(true) && FILE_NAMES.iter().any(|name| self.deployed.covers(&root.join(name)))
    }

    pub(super) fn excludes(&self, path: &Path, bases: &[&Path]) -> bool {
        let Declared { top, exclude, .. } = &self.declared;
        let is_declared = |path: &Path| path.starts_with(top) && covers(exclude, path, &[top]);
        // To name an excluded folder is to ask for it all the same.
        covers(&self.exclude, path, bases)
            || (is_declared(path) && !bases.iter().rev().skip(1).any(|it| is_declared(it)))
    }
}

/// Whether a glob matches a path, or a folder above it, from one of the bases.
fn covers(globs: &GlobSet, path: &Path, bases: &[&Path]) -> bool {
    let is_match = |path: &Path| globs.is_match(path) || globs.is_match(path.join(""));
    let from = |base: &&Path| relative_path(path, base).ancestors().filter(|it| it.file_name().is_some()).any(is_match);
    !globs.is_empty() && bases.iter().any(from)
}

/// As in `.gitignore`, a glob without a slash matches a folder's name at any depth.
pub(super) fn glob_set(globs: &[String]) -> Result<GlobSet> {
    let invalid = |error: globset::Error| Diagnostic::error(format_args!("{error}"));
    let mut set = GlobSetBuilder::new();
    for glob in globs.iter().map(|glob| glob.trim_end_matches('/')) {
        let glob = if glob.contains('/') { glob.trim_start_matches("./").to_owned() } else { format!("**/{glob}") };
        set.add(GlobBuilder::new(&glob).literal_separator(true).build().map_err(invalid)?);
    }
    set.build().map_err(invalid)
}
