//! All in which the work tree differs from a commit or from the index, in submodules too.

use std::path::{Path, PathBuf};

use foldhash::HashSet;

use super::blobs::{Attributes, Blob, Store, is_attributes_file};
use super::listing::{ABSENT, Differing, Entry, Indexed, SUBMODULE};
use super::{Repository, path_of};
use crate::diagnostic::source::display_path;
use crate::diagnostic::{Diagnostic, Result};
use crate::util::parallel;

#[derive(Clone, Copy)]
pub(crate) enum Version<'a> {
    /// A commit, with the files that git ignores: an env file of secrets has to serve both sides of a diff.
    Beside(&'a str),
    /// A commit, and nothing else.
    Commit(&'a str),
    /// What would be committed, and nothing else.
    Index,
}

#[derive(Default)]
pub(crate) struct Difference {
    /// A rename is two paths. A folder stands for all that is in it.
    pub(crate) changed: Vec<PathBuf>,
    /// What the version has where the disk has something else.
    pub(crate) entries: Vec<(PathBuf, Option<Blob>)>,
    /// What the index has where a sparse checkout has left the disk empty.
    pub(crate) left_out: Vec<(PathBuf, Option<Blob>)>,
    pub(crate) unseen: Vec<Unseen>,
}

/// A folder that has changed in a way that this clone cannot show.
#[derive(Clone)]
pub(crate) struct Unseen {
    pub(crate) folder: PathBuf,
    pub(crate) why: Diagnostic,
}

impl Difference {
    fn hide(&mut self, path: PathBuf) {
        self.changed.push(path.clone());
        self.entries.push((path, None));
    }

    fn append(&mut self, other: Difference) {
        self.changed.extend(other.changed);
        self.entries.extend(other.entries);
        self.left_out.extend(other.left_out);
        self.unseen.extend(other.unseen);
    }

    fn cannot_see(&mut self, folder: PathBuf, why: &str) {
        let why = Diagnostic::error(format_args!("the submodule `{}` has changed, and {why}", display_path(&folder)))
            .hint("run `git submodule update --init --recursive`, without `--depth`, on a commit that has it")
            .hint("if no root reads it, leave it out with `--exclude`");
        self.changed.push(folder.clone());
        self.unseen.push(Unseen { folder, why });
    }
}

impl Repository {
    pub(crate) fn difference(&self, version: Version) -> Result<Difference> {
        let (commit, others) = match version {
            Version::Beside(commit) => (Some(commit), "--exclude-standard"),
            Version::Commit(commit) => (Some(commit), "--directory"),
            Version::Index => (None, "--directory"),
        };
        parallel::start_all();
        let (edited, (index, untracked)) = parallel::join(
            true,
            || self.list_edited(commit, &[]),
            || (self.list_index(), self.ask(&["ls-files", "-z", "--others", others])),
        );
        let (mut edited, index) = (edited?, index?);
        if let Some(conflict) = index.iter().find(|it| it.mark == 'M' && commit.is_none()) {
            let path = display_path(&self.place(&conflict.entry.name));
            return Err(Diagnostic::error(format_args!("`{path}` has a merge conflict, so nothing is staged for it"))
                .hint("resolve it, and `git add` the file"));
        }
        let (sparse, trusted): (Vec<&Indexed>, Vec<&Indexed>) =
            index.iter().filter(|it| it.is_trusted()).partition(|it| self.is_left_out(it));
        if !trusted.is_empty() {
            edited = self.list_edited(commit, &Vec::from_iter(trusted.iter().map(|it| &it.entry)))?;
        }

        let mut difference = Difference { left_out: self.blobs_of(&sparse), ..Difference::default() };
        let (mut stored, mut submodules) = (Vec::new(), HashSet::default());
        for Differing { old, new_mode } in &edited {
            let path = self.place(&old.name);
            if old.mode == SUBMODULE {
                self.submodule(old, new_mode == SUBMODULE, version, &mut difference);
                submodules.insert(path);
            } else if new_mode == SUBMODULE && Repository::at(&path).is_none() {
                difference.cannot_see(path, "is not checked out");
            } else {
                difference.hide(path);
                stored.extend((old.mode != ABSENT).then(|| old.clone()));
            }
        }
        self.paths(&untracked?).filter(|path| !submodules.contains(path)).for_each(|path| difference.hide(path));

        let edited: HashSet<&[u8]> = edited.iter().map(|it| &it.old.name[..]).collect();
        let is_kept = |it: &&Indexed| it.entry.mode != SUBMODULE && !edited.contains(&it.entry.name[..]);
        let mut attributes = Attributes::ON_DISK;
        if difference.changed.iter().any(|path| path.ends_with(".gitattributes")) {
            let kept = Vec::from_iter(index.iter().filter(is_kept).map(|it| &it.entry));
            let files = kept.iter().copied().chain(&stored).filter(|entry| is_attributes_file(entry));
            attributes = Attributes::of(self, &Vec::from_iter(files))?;
            for entry in self.converted_otherwise(&kept, &attributes)? {
                difference.changed.push(self.place(&entry.name));
                stored.push(entry.clone());
            }
        }
        stored.extend(sparse.into_iter().filter(is_kept).map(|it| it.entry.clone()));
        difference.entries.extend(placed(Store::blobs(self, stored, attributes)));
        Ok(difference)
    }

    /// What the index has where a sparse checkout has left the disk empty.
    pub(crate) fn left_out(&self) -> Result<Vec<(PathBuf, Option<Blob>)>> {
        Ok(self.blobs_of(&Vec::from_iter(self.list_index()?.iter().filter(|it| self.is_left_out(it)))))
    }

    fn is_left_out(&self, indexed: &Indexed) -> bool {
        indexed.skips_work_tree() && self.place(&indexed.entry.name).symlink_metadata().is_err()
    }

    fn blobs_of(&self, indexed: &[&Indexed]) -> Vec<(PathBuf, Option<Blob>)> {
        let entries = indexed.iter().map(|it| it.entry.clone()).filter(|entry| entry.mode != SUBMODULE);
        placed(Store::blobs(self, entries.collect(), Attributes::ON_DISK)).collect()
    }

    /// The files that a checkout writes in another way under `attributes` than under those on the disk.
    fn converted_otherwise<'a>(&self, entries: &[&'a Entry], attributes: &Attributes) -> Result<Vec<&'a Entry>> {
        let [old, new] = [attributes, &Attributes::ON_DISK].map(|it| it.conversions(self, entries.iter().copied()));
        let (old, new) = (old?, new?);
        Ok(entries.iter().copied().filter(|entry| old.get(&entry.name) != new.get(&entry.name)).collect())
    }

    fn submodule(&self, old: &Entry, is_kept: bool, version: Version, difference: &mut Difference) {
        let folder = self.place(&old.name);
        let inner = match Repository::at(&folder) {
            Some(submodule) if matches!(version, Version::Beside(_)) => submodule.difference(Version::Beside(&old.id)),
            Some(submodule) => submodule.difference(Version::Commit(&old.id)),
            None if is_kept => return difference.cannot_see(folder, "is not checked out"),
            None => self.removed_submodule(old, &folder),
        };
        match inner {
            Ok(inner) => difference.append(inner),
            Err(_) => difference.cannot_see(folder, &format!("this clone lacks its commit {}", old.id)),
        }
    }

    /// Git keeps the history of a submodule under its name, which is its path unless it has moved.
    fn removed_submodule(&self, old: &Entry, folder: &Path) -> Result<Difference> {
        let git_dir = self.git_dir.join("modules").join(path_of(&old.name));
        let submodule = Repository { top: folder.to_owned(), git_dir };
        let mut difference = Difference::default();
        let (nested, files): (Vec<_>, _) =
            submodule.list_tree(&old.id)?.into_iter().partition(|it| it.mode == SUBMODULE);
        nested.iter().for_each(|inner| submodule.submodule(inner, false, Version::Index, &mut difference));
        let attributes = Attributes::of(&submodule, &Vec::from_iter(files.iter().filter(|it| is_attributes_file(it))))?;
        difference.hide(folder.to_owned());
        for (path, blob) in placed(Store::blobs(&submodule, files, attributes)) {
            difference.changed.push(path.clone());
            difference.entries.push((path, blob));
        }
        Ok(difference)
    }

    /// The paths in which a commit, or else the index, differs from the commit `base`.
    pub(crate) fn committed_since(&self, base: &str, commit: Option<&str>) -> Result<Difference> {
        let mut difference = Difference::default();
        for Differing { old, new_mode } in self.list_committed(commit.map_or(["--cached", base], |to| [base, to]))? {
            let path = self.place(&old.name);
            if new_mode == SUBMODULE && Repository::at(&path).is_none() {
                difference.cannot_see(path, "is not checked out");
            } else if is_attributes_file(&old) {
                // It may change how any file below it is checked out.
                difference.changed.extend(path.parent().map(Path::to_owned));
            } else {
                difference.changed.push(path);
            }
        }
        Ok(difference)
    }
}

fn placed(blobs: Vec<Blob>) -> impl Iterator<Item = (PathBuf, Option<Blob>)> {
    blobs.into_iter().map(|blob| (blob.path(), Some(blob)))
}
