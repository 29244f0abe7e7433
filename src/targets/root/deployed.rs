//! What the apps of clusters read, which is checked through them.

use std::path::Path;

use crate::util::paths::Paths;

/// What the apps of clusters read. A kustomization among that is judged as part of its app.
#[derive(Default)]
pub(crate) struct Deployed<'a>(pub(crate) Vec<&'a Paths>);

impl Deployed<'_> {
    pub(crate) fn touches(&self, path: &Path) -> bool {
        self.0.iter().any(|read| read.touches(path))
    }

    /// Whether an app reads a file, or the folder that it lies in. One that scans a whole tree stops at each kustomization.
    pub(super) fn reads(&self, file: &Path) -> bool {
        self.0.iter().any(|read| file.ancestors().take(2).any(|path| read.contains(path)))
    }

    pub(super) fn covers(&self, path: &Path) -> bool {
        self.0.iter().any(|read| read.covers(path))
    }
}
