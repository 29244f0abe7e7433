//! Finding the kustomizations and manifests of a tree. It passes over what git ignores, unless git tracks it.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use foldhash::HashMap;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::folder::is_kustomization;
use crate::diagnostic::source::{decode, display_path, has_manifest_extension};
use crate::diagnostic::{Diagnostic, Result};
use crate::system::files::{Kind, View};
use crate::system::git::Repository;
use crate::util::paths::{Paths, lies_in};
use crate::util::{lock, parallel};

#[derive(Default)]
pub(crate) struct Listing {
    /// Those that have a kustomization file.
    pub(crate) folders: Vec<PathBuf>,
    /// The other YAML and JSON files.
    pub(crate) manifests: Vec<PathBuf>,
}

impl Listing {
    fn append(&mut self, mut other: Listing) {
        self.folders.append(&mut other.folders);
        self.manifests.append(&mut other.manifests);
    }

    /// Whether the search would find the same after a path has changed. Most changes only edit a file.
    fn holds_after(&self, path: &Path, view: &View) -> bool {
        if view.kind(path) != Some(Kind::File) || path.ends_with(".gitignore") {
            return false;
        }
        if is_kustomization(path) {
            return self.folders.iter().any(|folder| Some(folder.as_path()) == path.parent());
        }
        if has_manifest_extension(path) {
            return self.manifests.iter().any(|manifest| manifest.as_os_str() == path.as_os_str());
        }
        !self.folders.iter().chain(&self.manifests).any(|found| lies_in(found, path))
    }
}

/// The trees that have been searched in one state of the files.
#[derive(Default)]
pub(crate) struct Listings(Mutex<HashMap<PathBuf, Arc<Listing>>>);

/// Past this many changed paths, a new search costs less than to look each up.
const MOST_EDITS: usize = 32;

impl Listings {
    pub(crate) fn of(&self, view: &View, tree: &Path) -> Result<Arc<Listing>> {
        if let Some(known) = lock(&self.0).get(tree) {
            return Ok(known.clone());
        }
        let listing = Arc::new(search(view, tree)?);
        lock(&self.0).insert(tree.to_owned(), listing.clone());
        Ok(listing)
    }

    /// What still holds in `view`, which differs in the `changed` paths.
    pub(crate) fn after(&self, changed: &Paths, view: &View) -> Self {
        let mut known = lock(&self.0).clone();
        let are_few = changed.iter().nth(MOST_EDITS).is_none();
        known.retain(|_, listing| are_few && changed.iter().all(|path| listing.holds_after(path, view)));
        Listings(Mutex::new(known))
    }
}

/// `tree` is absolute and free of links. The search enters hidden folders, and follows no link.
pub(crate) fn search(view: &View, tree: &Path) -> Result<Listing> {
    let mut rules = Rules::default();
    let above: Vec<&Path> = tree.ancestors().skip(1).collect();
    let top = above.iter().position(|folder| Repository::at(folder).is_some()).map_or(above.len(), |top| top + 1);
    for folder in above[..top].iter().rev() {
        rules = rules.entering(view, folder, |_| true);
    }
    walk(view, tree, &rules)
}

fn walk(view: &View, folder: &Path, rules: &Rules) -> Result<Listing> {
    let entries = view.list_found(folder).map_err(|error| {
        Diagnostic::error(format_args!("cannot search `{}` for kustomizations: {error}", display_path(folder)))
    })?;
    let rules = rules.entering(view, folder, |name| entries.iter().any(|(own, _)| own == name));
    let (mut listing, mut inner) = (Listing::default(), Vec::new());
    for (name, kind) in entries.iter().filter(|(name, _)| name != ".git") {
        let path = folder.join(name);
        if *kind == Kind::Folder {
            let is_ignored = rules.ignores(&path, true);
            if view.admit(&path).is_ok() && (!is_ignored || rules.tracks(&path)?) {
                inner.push((path, Rules { is_ignored, ..rules.clone() }));
            }
        } else if is_kustomization(Path::new(name)) {
            if !rules.ignores(&path, false) || rules.tracks(&path)? {
                listing.folders.push(folder.to_owned());
            }
        } else if has_manifest_extension(&path)
            && (!rules.ignores(&path, false) || rules.tracks(&path).unwrap_or(false))
        {
            listing.manifests.push(path);
        }
    }
    for found in parallel::map(&inner, true, |(folder, rules)| walk(view, folder, rules)) {
        listing.append(found?);
    }
    Ok(listing)
}

#[derive(Clone, Default)]
struct Rules {
    /// Outermost first.
    ignore_files: Vec<Arc<Gitignore>>,
    /// The folder itself is ignored, and is searched only for what git tracks in it.
    is_ignored: bool,
    repository: Option<Arc<Tracked>>,
}

/// Git is asked only once something turns out to be ignored.
struct Tracked {
    repository: Repository,
    paths: OnceLock<Result<Paths>>,
}

impl Rules {
    fn entering(&self, view: &View, folder: &Path, may_have: impl Fn(&str) -> bool) -> Rules {
        let mut rules = self.clone();
        if may_have(".git")
            && let Some(repository) = Repository::at(folder)
        {
            let own = repository.own_ignore_rules();
            rules = Rules {
                repository: Some(Arc::new(Tracked { repository, paths: OnceLock::new() })),
                ..Rules::default()
            };
            rules.add(folder, own);
        }
        if may_have(".gitignore") {
            rules.add(folder, view.read(&folder.join(".gitignore")).unwrap_or_default());
        }
        rules
    }

    fn add(&mut self, folder: &Path, content: Vec<u8>) {
        let mut builder = GitignoreBuilder::new(folder);
        // Like git, pass over a pattern that makes no sense.
        decode(content).0.lines().for_each(|line| drop(builder.add_line(None, line)));
        self.ignore_files.extend(builder.build().ok().filter(|rules| !rules.is_empty()).map(Arc::new));
    }

    fn ignores(&self, path: &Path, is_folder: bool) -> bool {
        let mut verdicts = self.ignore_files.iter().rev().map(|rules| rules.matched(path, is_folder));
        self.is_ignored || verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }

    fn tracks(&self, path: &Path) -> Result<bool> {
        let Some(tracked) = &self.repository else { return Ok(false) };
        match tracked.paths.get_or_init(|| tracked.repository.tracked()) {
            Ok(paths) => Ok(paths.touches(path)),
            Err(error) => Err(error.clone().note(format_args!(
                "`.gitignore` names `{}`, and only git can tell whether it is tracked all the same",
                display_path(path)
            ))),
        }
    }
}
