//! The repository: its targets, their inputs, and which of them a change reaches.
//!
//! [`select`] is the one way to choose targets, and [`Renderer`] the one way to render them.

pub(crate) mod checkout;
pub(crate) mod clusters;
pub(crate) mod config;
pub(crate) mod deps;
mod filter;
pub(crate) mod init;
pub(crate) mod installed;
mod ledger;
pub(crate) mod out_dir;
mod placeholders;
pub(crate) mod provenance;
mod reach;
mod render;
mod schemas;
pub(crate) mod search;
mod select;
pub(crate) mod strays;
mod survey;
pub(crate) mod untrusted;

use std::path::{Path, PathBuf};

pub(crate) use filter::Filter;
pub(crate) use reach::meanings;
pub(crate) use render::{Format, Output, Renderer, Verdict, render_one};
pub(crate) use select::{Query, Selection, select};

use crate::kustomize::file::FILE_NAMES;
use crate::system::files::View;
use crate::util::paths::relative_path;

/// What a command is to look at, by its flags and by `krender.toml`.
pub(crate) struct Project {
    pub(crate) checkout: checkout::Checkout,
    pub(crate) filter: Filter,
    pub(crate) clusters: Vec<crate::targets::Cluster>,
    /// The names that `--app` gives. Without any, all apps count.
    pub(crate) apps: Vec<String>,
    /// What `diff` leaves out besides its own list.
    pub(crate) ignored_fields: Vec<String>,
}

/// Something that is deployed as a whole: a root's folder.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Target {
    /// As output shows it: a path from the working directory. Targets sort by it.
    pub(crate) name: String,
    /// What the renderer is given.
    pub(crate) folder: PathBuf,
}

impl Target {
    /// A folder or a URL, as the user typed it.
    pub(crate) fn typed(path: &Path) -> Self {
        Target { name: path.display().to_string(), folder: path.to_owned() }
    }

    /// The root in a folder, by its absolute path.
    pub(crate) fn at(folder: &Path, view: &View) -> Self {
        Target { name: relative_path(folder, &view.here).display().to_string(), folder: folder.to_owned() }
    }

    pub(crate) fn exists(&self, view: &View) -> bool {
        has_kustomization(&self.folder, view)
    }
}

fn has_kustomization(folder: &Path, view: &View) -> bool {
    FILE_NAMES.iter().any(|name| view.kind(&folder.join(name)).is_some())
}

pub(crate) fn is_kustomization(file: &Path) -> bool {
    FILE_NAMES.iter().any(|name| file.ends_with(name))
}
