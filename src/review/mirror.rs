//! The files that some roots read, as they were at a commit, in a temporary folder.
//!
//! helm and plugins need real files. What has not changed is copied from the work tree, so that files which git
//! ignores, such as an env file of secrets, serve both sides.

use std::collections::BTreeMap;
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::{fs, io};

use foldhash::HashSet;

use crate::diagnostic::{Diagnostic, Result};
use crate::kustomize::engine::plan::Plan;
use crate::kustomize::load::{Loader, under};
use crate::project::inputs;
use crate::project::reach::Paths;
use crate::system::git::{Blob, Change, Repository};
use crate::system::process::private_temp_dir;
use crate::util::parallel;

pub(crate) struct Mirror {
    _folder: tempfile::TempDir,
    /// Stands for the top of the file system, since a kustomization may lead out of its repository.
    pub(crate) top: PathBuf,
    pub(crate) changed: Paths,
    repository: Repository,
    /// Those that are not written yet.
    blobs: BTreeMap<PathBuf, Blob>,
    asked: HashSet<PathBuf>,
    copied: HashSet<PathBuf>,
}

impl Mirror {
    pub(crate) fn new(repository: Repository, changes: Vec<Change>) -> Result<Self> {
        let folder = private_temp_dir()?;
        Ok(Mirror {
            top: dunce::canonicalize(folder.path()).map_err(|error| cannot_copy(folder.path(), &error))?,
            _folder: folder,
            changed: changes.iter().map(|change| change.path.clone()).collect(),
            repository,
            blobs: changes.into_iter().filter_map(|change| Some((change.path, change.old?))).collect(),
            asked: HashSet::default(),
            copied: HashSet::default(),
        })
    }

    /// Where a path of the work tree lies in the mirror.
    pub(crate) fn place(&self, path: &Path) -> PathBuf {
        under(&self.top, path)
    }

    /// The path of the work tree that one in the mirror stands for.
    pub(crate) fn original(&self, place: &Path) -> PathBuf {
        let drive = self.repository.top.ancestors().last().unwrap_or(Path::new("/"));
        place.strip_prefix(&self.top).map_or_else(|_| place.to_owned(), |inner| drive.join(inner))
    }

    /// Writes all that the kustomizations in `folders` read, starting from what they `likely` do, and outlines them.
    pub(crate) fn fill(&mut self, loader: &Loader, folders: &[PathBuf], likely: Vec<PathBuf>) -> Result<Plan> {
        let places: Vec<PathBuf> = folders.iter().map(|folder| self.place(folder)).collect();
        self.add(likely)?;
        loop {
            let outline = Plan::outline(loader, &places);
            let needed = inputs::of_units(loader, &outline).into_iter().flatten();
            if !self.add(needed.map(|input| self.original(&input.path)).collect())? {
                return Ok(outline);
            }
        }
    }

    /// Writes what the commit has at these paths, and says whether any of it is new.
    fn add(&mut self, mut paths: Vec<PathBuf>) -> Result<bool> {
        paths.retain(|path| self.asked.insert(path.clone()));
        let unchanged = parallel::map(&paths, true, |path| {
            // At a link it stops: the next round follows it within the mirror.
            let first = inputs::route(path, &self.repository.top).swap_remove(0);
            let files = inputs::files_under(&first).filter(|it| it.file_type().is_file() || it.path_is_symlink());
            Vec::from_iter(files.map(|file| file.into_path()).filter(|file| !self.changed.covers(file)))
        });
        let mut files = unchanged.concat();
        files.retain(|file| !file.starts_with(&self.top) && self.copied.insert(file.clone()));
        let blobs: Vec<(PathBuf, Blob)> = paths.iter().flat_map(|path| self.take_blobs(path)).collect();

        let folders: HashSet<&Path> = files.iter().filter_map(|file| file.parent()).collect();
        for folder in folders {
            fs::create_dir_all(self.place(folder)).map_err(|error| cannot_copy(folder, &error))?;
        }
        let copy = |file: &PathBuf| self.copy(file).map_err(|error| cannot_copy(file, &error));
        parallel::map(&files, true, copy).into_iter().collect::<Result<()>>()?;
        let mut by_repository: BTreeMap<&Path, Vec<&Blob>> = BTreeMap::new();
        blobs.iter().for_each(|(_, blob)| by_repository.entry(&blob.repository.top).or_default().push(blob));
        for (top, blobs) in by_repository {
            blobs[0].repository.write(&blobs, &self.place(top))?;
        }
        for (path, _) in &blobs {
            let place = self.place(path);
            if let Ok(target) = fs::read_link(&place) {
                let relinked = fs::remove_file(&place).and_then(|()| self.link(&target, &place));
                relinked.map_err(|error| cannot_copy(path, &error))?;
            }
        }
        Ok(!files.is_empty() || !blobs.is_empty())
    }

    /// The blobs at or under a path, and any link on the way to it.
    fn take_blobs(&mut self, path: &Path) -> Vec<(PathBuf, Blob)> {
        let after = self.blobs.range::<Path, _>((Bound::Excluded(path), Bound::Unbounded));
        let inner = after.map(|(inner, _)| inner.as_path()).take_while(|inner| inner.starts_with(path));
        let outer = path.ancestors().filter(|outer| self.blobs.contains_key(*outer));
        let paths: Vec<PathBuf> = inner.chain(outer).map(Path::to_owned).collect();
        paths.iter().filter_map(|path| self.blobs.remove_entry(path)).collect()
    }

    fn copy(&self, file: &Path) -> io::Result<()> {
        match fs::read_link(file) {
            Ok(target) => self.link(&target, &self.place(file)),
            Err(_) => fs::copy(file, self.place(file)).map(drop),
        }
    }

    /// An absolute link would lead back to the work tree.
    fn link(&self, target: &Path, place: &Path) -> io::Result<()> {
        let target = if target.is_absolute() { self.place(target) } else { target.to_owned() };
        #[cfg(unix)]
        return std::os::unix::fs::symlink(target, place);
        #[cfg(windows)]
        return match self.original(&place.with_file_name(&target)).is_dir() {
            true => std::os::windows::fs::symlink_dir(target, place),
            false => std::os::windows::fs::symlink_file(target, place),
        };
    }

    /// Makes the mirror a repository whose `HEAD` is the commit, for plugins that ask git.
    pub(crate) fn pose_as_clone(&self, commit: &str) -> Result<()> {
        let (git, objects) = (self.place(&self.repository.top).join(".git"), self.repository.own_file("objects")?);
        let made = ["refs", "objects/info"].iter().try_for_each(|folder| fs::create_dir_all(git.join(folder)));
        made.and_then(|()| fs::write(git.join("HEAD"), format!("{commit}\n")))
            .and_then(|()| fs::write(git.join("objects/info/alternates"), objects.as_os_str().as_encoded_bytes()))
            .map_err(|error| cannot_copy(&objects, &error))
    }
}

fn cannot_copy(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::error(format_args!("cannot copy `{}` to a temporary folder: {error}", path.display()))
}
