//! Go's file patterns: `*`, `?` and `[a-z]`, each within one name.

use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};

use crate::diagnostic::{Diagnostic, Result};
use crate::kustomize::load::clean;

pub(super) fn matcher(pattern: &str) -> Result<GlobMatcher> {
    // Braces and `**` mean nothing special to Go.
    let mut plain = pattern.replace('{', "[{]").replace('}', "[}]");
    while plain.contains("**") {
        plain = plain.replace("**", "*");
    }
    let glob = GlobBuilder::new(&plain).literal_separator(true).build();
    let invalid =
        |error: globset::Error| Diagnostic::error(format_args!("`{pattern}` is no pattern: {}", error.kind()));
    Ok(glob.map_err(invalid)?.compile_matcher())
}

/// The paths that match, in order. Hidden files match only a pattern that starts with a dot.
pub(super) fn expand(pattern: &str) -> Result<Vec<String>> {
    let is_pattern = |text: &str| text.contains(['*', '?', '[']);
    if !is_pattern(pattern) {
        return Ok(Vec::from_iter(std::fs::symlink_metadata(pattern).ok().map(|_| pattern.to_owned())));
    }
    let mut paths = vec![PathBuf::from(".")];
    for part in Path::new(pattern).iter() {
        let Some(name) = part.to_str().filter(|name| is_pattern(name)) else {
            paths.iter_mut().for_each(|path| path.push(part));
            continue;
        };
        let glob = matcher(name)?;
        let entries = paths.iter().flat_map(std::fs::read_dir).flatten().flatten();
        paths = entries.filter(|entry| glob.is_match(entry.file_name())).map(|entry| entry.path()).collect();
    }
    let is_hidden = |path: &Path| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    paths.retain(|path| path.symlink_metadata().is_ok() && (!is_hidden(path) || is_hidden(Path::new(pattern))));
    paths.sort();
    Ok(paths.iter().map(|path| super::paths::with_slashes(&clean(path))).collect())
}
