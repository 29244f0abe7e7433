//! A folder that has a kustomization.

use std::path::{Path, PathBuf};

use crate::kustomize::file::FILE_NAMES;
use crate::system::files::View;
use crate::util::paths::{relative_path, with_slashes};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Root {
    /// As output shows it: a path from the working directory. Roots sort by it.
    pub(crate) name: String,
    /// What the renderer is given.
    pub(crate) folder: PathBuf,
}

impl Root {
    /// A folder or a URL, as the user typed it.
    pub(crate) fn typed(path: &Path) -> Self {
        Root { name: with_slashes(path), folder: path.to_owned() }
    }

    /// The root in a folder, by its absolute path.
    pub(crate) fn at(folder: &Path, view: &View) -> Self {
        Root { name: with_slashes(&relative_path(folder, &view.here)), folder: folder.to_owned() }
    }
}

pub(crate) fn has_kustomization(folder: &Path, view: &View) -> bool {
    FILE_NAMES.iter().any(|name| view.kind(&folder.join(name)).is_some())
}

pub(crate) fn is_kustomization(file: &Path) -> bool {
    FILE_NAMES.iter().any(|name| file.ends_with(name))
}
