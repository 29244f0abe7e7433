//! Go's file patterns: `*`, `?` and `[a-z]`, each within one name.

use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};

use crate::diagnostic::{Diagnostic, Result};
use crate::system::files::View;
use crate::util::paths::{clean, with_slashes};

pub(crate) const WILD: [char; 3] = ['*', '?', '['];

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
        let glob = matcher(name)?;
        let names = |folder: &PathBuf| {
            Vec::from_iter(view.list(folder).into_iter().flatten().map(|(name, _)| folder.join(name)))
        };
        paths =
            paths.iter().flat_map(names).filter(|path| glob.is_match(path.file_name().unwrap_or_default())).collect();
    }
    let is_hidden = |path: &Path| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    paths.retain(|path| view.kind(path).is_some() && (!is_hidden(path) || is_hidden(Path::new(pattern))));
    paths.sort();
    Ok(paths.iter().map(|path| with_slashes(&clean(path))).collect())
}
