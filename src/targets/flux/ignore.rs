//! What a source leaves out of its artifact.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::diagnostic::source::decode;
use crate::system::files::{Kind, View};
use crate::util::once::OnceMap;
use crate::util::paths::lies_in;

const FILE_NAME: &str = ".sourceignore";
const OF_GIT: [&str; 3] = [".gitignore", ".gitmodules", ".gitattributes"];
const FOLDERS: [&str; 2] = [".github", ".circleci"];
const NAMES: [&str; 10] = [
    ".travis.yml",
    ".gitlab-ci.yml",
    "appveyor.yml",
    ".drone.yml",
    "cloudbuild.yaml",
    "codeship-services.yml",
    "codeship-steps.yml",
    ".goreleaser.yml",
    ".sops.yaml",
    ".flux.yaml",
];
const ENDS: [&str; 8] = [".jpg", ".jpeg", ".gif", ".png", ".wmv", ".flv", ".tar.gz", ".zip"];

/// Whether a source with no rules of its own leaves out a path from its top.
pub(super) fn is_left_out_by_default(inner: &Path) -> bool {
    let name = inner.file_name().unwrap_or_default().to_string_lossy();
    NAMES.contains(&&*name)
        || ENDS.iter().any(|end| name.ends_with(end))
        || inner.iter().any(|part| FOLDERS.iter().any(|folder| part == *folder))
}

/// The files of rules that bear on some paths of the checkout.
pub(super) fn files_above(paths: &[PathBuf], top: &Path) -> Vec<PathBuf> {
    let mut seen = foldhash::HashSet::default();
    let mut files = Vec::new();
    for path in paths {
        for folder in path.ancestors().skip(1) {
            if !lies_in(folder, top) || !seen.insert(folder.as_os_str()) {
                break;
            }
            files.push(folder.join(FILE_NAME));
        }
    }
    files
}

/// Each line stands alone, since the last that matches a path or any folder above it decides.
fn read_rules(folder: &Path, text: &str) -> Vec<Arc<Gitignore>> {
    let rule = |line| GitignoreBuilder::new(folder).add_line(None, line).ok()?.build().ok().filter(|it| !it.is_empty());
    text.lines().filter_map(rule).map(Arc::new).collect()
}

struct Rules {
    view: View,
    top: PathBuf,
    /// Those of `spec.ignore`, which come last.
    own: Vec<Arc<Gitignore>>,
    only: Vec<PathBuf>,
    /// For each folder, those of its file and of the files above.
    by_folder: OnceMap<PathBuf, Arc<Vec<Arc<Gitignore>>>>,
}

impl Rules {
    fn of_folder(&self, folder: &Path) -> Arc<Vec<Arc<Gitignore>>> {
        self.by_folder.get_or_compute(folder.to_owned(), || {
            let outer = folder.parent().filter(|_| folder != self.top).map(|outer| self.of_folder(outer));
            match self.view.read(&folder.join(FILE_NAME)) {
                Ok(content) => {
                    Arc::new([outer.unwrap_or_default().to_vec(), read_rules(folder, &decode(content).0)].concat())
                }
                Err(_) => outer.unwrap_or_default(),
            }
        })
    }

    fn hide(&self, path: &Path, is_folder: bool) -> bool {
        let (Ok(inner), Some(folder)) = (path.strip_prefix(&self.top), path.parent().filter(|_| path != self.top))
        else {
            return false;
        };
        let is_checked_out = |only: &PathBuf| inner.starts_with(only) || only.starts_with(inner);
        if !self.only.is_empty() && !self.only.iter().any(is_checked_out) {
            return true;
        }
        let of_files = self.of_folder(folder);
        let rules = || of_files.iter().chain(&self.own);
        if is_folder && rules().any(|rule| rule.num_whitelists() > 0) {
            return false;
        }
        match rules().rev().map(|rule| rule.matched_path_or_any_parents(path, is_folder)).find(|it| !it.is_none()) {
            Some(verdict) => verdict.is_ignore(),
            // Any rule at all takes the place of the default ones.
            None => {
                OF_GIT.iter().any(|name| path.ends_with(name))
                    || (rules().next().is_none() && is_left_out_by_default(inner))
            }
        }
    }
}

/// `only` holds the folders of a sparse checkout.
pub(super) fn apply(view: View, top: &Path, own: &str, only: &[&str]) -> View {
    let only = only.iter().map(|folder| Path::new(folder.trim_start_matches("./")).components().collect()).collect();
    let rules = Rules {
        view: view.again(),
        top: top.to_owned(),
        own: read_rules(top, own),
        only,
        by_folder: OnceMap::default(),
    };
    view.without(move |path, kind| {
        if kind == Kind::Link && path != rules.top && lies_in(path, &rules.top) {
            Some("Flux leaves symbolic links out of a source's artifact")
        } else if rules.hide(path, kind == Kind::Folder) {
            Some("the ignore rules of its source leave it out")
        } else {
            None
        }
    })
}
