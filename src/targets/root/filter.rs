//! `--include` and `--exclude`, and what `krender.toml` says of roots.

use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher, GlobSet, GlobSetBuilder};

use crate::diagnostic::source::Span;
use crate::diagnostic::{Diagnostic, Result, ignore};
use crate::util::paths::relative_path;

/// Which roots to keep. A glob may match a root or a folder above it, from the working directory or the searched one.
#[derive(Clone, Default)]
pub(crate) struct Filter {
    include: GlobSet,
    exclude: GlobSet,
    declared: Declared,
}

/// `roots` and `exclude` of `krender.toml`.
#[derive(Clone, Default)]
pub(crate) struct Declared {
    pub(crate) top: PathBuf,
    pub(crate) roots: Option<Vec<DeclaredGlob>>,
    pub(crate) excluded: Vec<DeclaredGlob>,
    exclude: GlobSet,
}

#[derive(Clone)]
pub(crate) struct DeclaredGlob {
    pub(crate) text: String,
    pub(crate) span: Span,
    matcher: GlobMatcher,
}

impl DeclaredGlob {
    pub(crate) fn new(text: &str, span: Span) -> Result<Self> {
        Ok(DeclaredGlob { text: text.to_owned(), span, matcher: ignore::glob(text).map_err(|error| error.at(span))? })
    }

    /// `folder` starts at the top of the repository.
    pub(crate) fn matches(&self, folder: &Path) -> bool {
        self.matcher.is_match(folder) || (folder == Path::new("") && self.matcher.glob().glob() == ".")
    }
}

impl Declared {
    pub(crate) fn new(top: PathBuf, roots: Option<Vec<DeclaredGlob>>, excluded: Vec<DeclaredGlob>) -> Result<Self> {
        let exclude = glob_set(&Vec::from_iter(excluded.iter().map(|glob| glob.text.clone())))?;
        Ok(Declared { top, roots, excluded, exclude })
    }
}

impl Filter {
    pub(crate) fn new(include: &[String], exclude: &[String]) -> Result<Self> {
        Ok(Filter { include: glob_set(include)?, exclude: glob_set(exclude)?, declared: Declared::default() })
    }

    /// The same flags, over what a file declares.
    pub(crate) fn with(&self, declared: &Declared) -> Self {
        Filter { declared: declared.clone(), ..self.clone() }
    }

    pub(crate) fn declared(&self) -> &Declared {
        &self.declared
    }

    /// Whether flags leave out some of what the repository has.
    pub(crate) fn is_narrowed(&self) -> bool {
        !self.include.is_empty() || !self.exclude.is_empty()
    }

    /// Whether `roots` names a folder. `None` leaves that to the search.
    pub(super) fn declares(&self, folder: &Path) -> Option<bool> {
        let roots = self.declared.roots.as_ref()?;
        let inner = folder.strip_prefix(&self.declared.top).ok()?;
        Some(roots.iter().any(|glob| glob.matches(inner)))
    }

    /// `bases` are the searched folders that hold it, and last the working directory.
    pub(crate) fn keeps(&self, root: &Path, bases: &[&Path]) -> bool {
        (self.include.is_empty() || covers(&self.include, root, bases)) && !self.excludes(root, bases)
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
fn glob_set(globs: &[String]) -> Result<GlobSet> {
    let invalid = |error: globset::Error| Diagnostic::error(format_args!("{error}"));
    let mut set = GlobSetBuilder::new();
    for glob in globs.iter().map(|glob| glob.trim_end_matches('/')) {
        let glob = if glob.contains('/') { glob.trim_start_matches("./").to_owned() } else { format!("**/{glob}") };
        set.add(GlobBuilder::new(&glob).literal_separator(true).build().map_err(invalid)?);
    }
    set.build().map_err(invalid)
}
