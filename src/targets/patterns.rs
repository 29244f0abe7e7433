//! The files that a pattern matches. One that would match is an input before it exists.

use std::path::{Path, PathBuf};

use super::planning::Planning;
use super::sources::Tree;
use crate::go::glob::Glob;
use crate::util::paths::with_slashes;

/// The files of a folder come before those of the folders in it.
pub(super) fn matching(planning: &mut Planning, tree: &Tree, pattern: &Path) -> Vec<PathBuf> {
    let is_fixed =
        |it: &&Path| !it.strip_prefix(&tree.top).unwrap_or(it).to_string_lossy().contains(['*', '?', '[', '{']);
    let folder = pattern.ancestors().skip(1).find(is_fixed).unwrap_or(&tree.top);
    let inner = |path: &Path| with_slashes(path.strip_prefix(folder).unwrap_or(path));
    let pattern = inner(pattern).replace("**/", "{,**/}");
    planning.reads_files(tree, folder, &pattern);
    let Some(glob) = Glob::extended(&pattern) else { return Vec::new() };
    let mut files = Vec::from_iter(
        tree.view().files_under(folder).into_iter().map(|(file, _)| file).filter(|it| glob.matches(&inner(it))),
    );
    files.sort_by(|a, b| (a.parent(), a).cmp(&(b.parent(), b)));
    files
}
