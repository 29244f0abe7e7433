//! What the files of a repository say of Flux and Argo CD, before anything is rendered.

use std::path::{Path, PathBuf};

use memchr::memmem;

use crate::diagnostic::source::SourceName;
use crate::kustomize::Snapshot;
use crate::kustomize::load::YamlFile;
use crate::util::parallel;
use crate::yaml::Node;

const GROUPS: [&str; 2] = ["fluxcd.", "argoproj.io/v1alpha1"];

/// An object of a file that mentions one of the tools.
pub(super) struct Written {
    pub(super) file: PathBuf,
    pub(super) object: Node,
}

pub(super) fn read_all(snapshot: &Snapshot, manifests: &[PathBuf]) -> Vec<Written> {
    parallel::map(manifests, true, |file| read(snapshot, file).unwrap_or_default()).into_iter().flatten().collect()
}

fn read(snapshot: &Snapshot, file: &Path) -> Option<Vec<Written>> {
    let bytes = snapshot.view().read(file).ok()?;
    GROUPS.iter().find_map(|word| memmem::find(&bytes, word.as_bytes()))?;
    let parsed = YamlFile::decode(bytes, SourceName::File(file.to_owned()), snapshot.sources(), false).ok()?;
    let resources = parsed.resources(&mut Vec::new()).ok()?;
    Some(resources.iter().map(|resource| Written { file: file.to_owned(), object: resource.node.clone() }).collect())
}

/// The first document of a file such as a chart's values.
pub(super) fn settings(snapshot: &Snapshot, file: &Path) -> Option<Node> {
    let bytes = snapshot.view().read(file).ok()?;
    let parsed = YamlFile::decode(bytes, SourceName::File(file.to_owned()), snapshot.sources(), false).ok()?;
    parsed.config(&mut Vec::new()).ok().cloned()
}
