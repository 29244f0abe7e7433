//! The engine: `plan` reads the graph of kustomizations, `eval` runs it, and `print` prints a root.

pub(crate) mod builtin;
mod crd_lists;
mod eval;
pub(crate) mod graph;
mod openapi;
pub(crate) mod plan;
mod print;

use std::path::Path;

pub(crate) use eval::{Builder, Built};

use super::Snapshot;
use crate::diagnostic::Result;

/// The documents of one root, with no checks and no rewrites: enough to tell whether an edit changed them.
pub(crate) fn documents(snapshot: &Snapshot, root: &Path) -> Result<Vec<String>> {
    Builder::new(snapshot, &[root]).build(0)?.print()
}
