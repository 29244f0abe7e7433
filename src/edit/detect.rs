//! Finding the resources in a folder, for `create --autodetect`.

use std::path::Path;

use super::{Draft, entry, paths};
use crate::diagnostic::{Diagnostic, Result};
use crate::kustomize::file::FILE_NAMES;
use crate::kustomize::load::clean;

/// The files in the working directory that read as resources. A folder with a kustomization counts as one.
pub(crate) fn resources(draft: &Draft, recursive: bool) -> Result<Vec<String>> {
    let mut found = Vec::new();
    let walk = walkdir::WalkDir::new(".").min_depth(1).max_depth(if recursive { usize::MAX } else { 1 });
    let mut walk = walk.sort_by_file_name().into_iter();
    while let Some(next) = walk.next() {
        let next = next.map_err(|error| Diagnostic::error(format_args!("cannot search for resources: {error}")))?;
        let path = paths::with_slashes(&clean(next.path()));
        let has = |name: &&str| Path::new(&path).join(name).exists();
        if !next.file_type().is_dir() {
            let file = draft.loader.yaml(draft.folder, &entry(&path));
            if file.is_ok_and(|file| file.resources(&mut Vec::new()).is_ok()) {
                found.push(path);
            }
        } else if recursive && next.file_name() == ".git" {
            walk.skip_current_dir();
        } else if recursive && FILE_NAMES.iter().any(has) {
            found.push(path);
            walk.skip_current_dir();
        }
    }
    Ok(found)
}
