//! Go's file patterns: `*`, `?` and `[a-z]`, each within one name.

use std::path::{Path, PathBuf};

use crate::diagnostic::{Diagnostic, Result};
use crate::go::glob::Glob;
use crate::system::files::View;
use crate::util::paths::{clean, with_slashes};

pub(crate) const WILD: [char; 3] = ['*', '?', '['];

pub(super) fn matcher(pattern: &str) -> Result<Glob> {
    Glob::plain(pattern).ok_or_else(|| {
        Diagnostic::error(format_args!("`{pattern}` is no pattern"))
            .hint("write a class as `[a-z]` or `[^a-z]`, and put `\\` before a `[` that stands for itself")
    })
}

/// The paths that match, in order. Hidden files match only a pattern that starts with a dot.
pub(crate) fn expand(view: &View, pattern: &str) -> Result<Vec<String>> {
    let is_pattern = |text: &str| text.contains(WILD);
    if !is_pattern(pattern) {
        return Ok(Vec::from_iter(
            view.kind(Path::new(pattern)).filter(|_| !pattern.is_empty()).map(|_| pattern.to_owned()),
        ));
    }
    let mut paths = vec![PathBuf::from(".")];
    for part in Path::new(pattern).iter() {
        let Some(name) = part.to_str().filter(|name| is_pattern(name)) else {
            paths.iter_mut().for_each(|path| path.push(part));
            continue;
        };
        paths = matches_in(view, &paths, &matcher(name)?);
    }
    let is_hidden = |path: &Path| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    paths.retain(|path| view.kind(path).is_some() && (!is_hidden(path) || is_hidden(Path::new(pattern))));
    paths.sort();
    Ok(paths.iter().map(|path| with_slashes(&clean(path))).collect())
}

fn matches_in(view: &View, folders: &[PathBuf], glob: &Glob) -> Vec<PathBuf> {
    let mut matches = Vec::new();
    for folder in folders {
        for (name, _) in view.list(folder).unwrap_or_default() {
            if glob.matches(&name.to_string_lossy()) {
                matches.push(folder.join(name));
            }
        }
    }
    matches
}
