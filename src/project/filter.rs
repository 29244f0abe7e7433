//! `--include` and `--exclude`.

use std::path::Path;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::diagnostic::{Diagnostic, Result};
use crate::util::paths::relative_path;

/// Which roots to keep. A glob may match a root or a folder above it, from the working directory or the searched one.
#[derive(Default)]
pub(crate) struct Filter {
    include: GlobSet,
    exclude: GlobSet,
}

impl Filter {
    pub(crate) fn new(include: &[String], exclude: &[String]) -> Result<Self> {
        Ok(Filter { include: glob_set(include)?, exclude: glob_set(exclude)? })
    }

    pub(super) fn keeps(&self, root: &Path, bases: &[&Path]) -> bool {
        (self.include.is_empty() || covers(&self.include, root, bases)) && !self.excludes(root, bases)
    }

    pub(super) fn excludes(&self, path: &Path, bases: &[&Path]) -> bool {
        covers(&self.exclude, path, bases)
    }
}

/// Whether a glob matches a path, or a folder above it, from one of the bases.
fn covers(globs: &GlobSet, path: &Path, bases: &[&Path]) -> bool {
    let is_match = |path: &Path| globs.is_match(path) || globs.is_match(path.join(""));
    let from = |base: &&Path| relative_path(path, base).ancestors().filter(|it| it.file_name().is_some()).any(is_match);
    !globs.is_empty() && bases.iter().any(from)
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
