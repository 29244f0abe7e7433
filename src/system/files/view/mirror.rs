//! Real files for a plugin, when those of its snapshot are not on the disk.

use std::io;
use std::path::{Path, PathBuf};

use foldhash::HashSet;

use super::{Kind, View};
use crate::diagnostic::{Diagnostic, Result};
use crate::system::git::Repository;
use crate::system::temporary::Temporary;
use crate::util::lock;
use crate::util::paths::under;

/// A temporary folder that stands for the top of the file system, since a path may lead out of its repository.
pub(super) struct Mirror {
    folder: Temporary,
    written: HashSet<PathBuf>,
}

impl View {
    /// Writes out what is at and under some paths, which have no link before their last part.
    pub(crate) fn write_out(&self, paths: impl IntoIterator<Item = PathBuf>) -> Result<()> {
        let mut guard = lock(&self.mirror);
        let mirror = match &mut *guard {
            Some(mirror) => mirror,
            None => guard.insert(Mirror { folder: Temporary::folder()?, written: HashSet::default() }),
        };
        let mut asked = HashSet::default();
        for path in paths.into_iter().filter(|path| asked.insert(path.clone())) {
            for (file, kind) in self.files_under(&path) {
                if !file.starts_with(mirror.folder.path()) && mirror.written.insert(file.clone()) {
                    self.copy(&file, kind, &mirror.folder).map_err(|error| cannot_copy(&file, &error))?;
                }
            }
        }
        Ok(())
    }

    fn copy(&self, file: &Path, kind: Kind, folder: &Temporary) -> io::Result<()> {
        let place = under(Path::new(""), file);
        match kind {
            Kind::File => {
                let stat = self.files.stat(file)?;
                folder.write_with_mode(&place, &self.read_found(file, stat.length)?, stat.is_executable).map(drop)
            }
            Kind::Link => {
                // An absolute link would lead back to the work tree.
                let target = self.files.read_link(file)?;
                let target = if target.is_absolute() { under(folder.path(), &target) } else { target };
                folder.link(&place, &target, self.is_folder(file))
            }
            Kind::Folder | Kind::Special => Ok(()),
        }
    }

    /// Makes the copy of a work tree a repository whose `HEAD` is this commit, for plugins that ask git.
    pub(crate) fn pose_as_clone(&self, repository: &Repository, commit: &str) -> Result<()> {
        self.write_out([])?;
        let (git, objects) = (under(Path::new(""), &repository.top).join(".git"), repository.objects()?);
        let files = [
            ("HEAD", commit.as_bytes()),
            ("refs/.keep", b""),
            ("objects/info/alternates", objects.as_os_str().as_encoded_bytes()),
        ];
        for mirror in lock(&self.mirror).iter() {
            for (name, content) in files {
                mirror.folder.write(&git.join(name), content).map_err(|error| cannot_copy(&objects, &error))?;
            }
        }
        Ok(())
    }

    /// Where another program finds what this view has at an absolute path.
    pub(crate) fn for_programs(&self, path: &Path) -> PathBuf {
        let copy = lock(&self.mirror).as_ref().map(|mirror| under(mirror.folder.path(), path));
        copy.filter(|copy| copy.exists()).unwrap_or_else(|| path.to_owned())
    }
}

fn cannot_copy(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::error(format_args!("cannot copy `{}` to a temporary folder: {error}", path.display()))
}
