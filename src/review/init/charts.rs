//! The charts of a repository that no cluster and no kustomization renders.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::candidates::{CHART_FILE, Layout};
use crate::kustomize::Snapshot;
use crate::targets::{Cluster, Expansion, SourceTrees, Status, Tool};
use crate::util::parallel;
use crate::util::paths::Paths;

pub(crate) struct FoundChart {
    pub(crate) folder: PathBuf,
    pub(crate) releases: usize,
}

/// `deployed` is what the clusters read. Beside clusters, a chart that fails by itself waits for an app's values.
pub(super) fn find(snapshot: &Arc<Snapshot>, layout: &Layout, deployed: Option<&Paths>) -> Vec<FoundChart> {
    let of_roots = layout.roots.read_by_any();
    let is_subchart = |folder: &Path| {
        let parent = folder.parent().filter(|parent| parent.ends_with("charts")).and_then(Path::parent);
        parent.is_some_and(|parent| snapshot.view().is_file(&parent.join(CHART_FILE)))
    };
    let mut folders = Vec::new();
    for file in layout.manifests.iter().filter(|file| file.ends_with(CHART_FILE) && !of_roots.covers(file)) {
        let folder = file.parent().unwrap_or(layout.top);
        if !is_subchart(folder) && !deployed.is_some_and(|deployed| deployed.covers(file)) {
            folders.push(folder.to_owned());
        }
    }
    folders.sort();
    let trees = SourceTrees::new(Arc::default());
    let found = parallel::map(&folders, true, |folder| {
        let expansion =
            Expansion::new(snapshot, &trees, &Cluster::new("".into(), Tool::Helm, folder.clone()), None).ok()?;
        let fails = expansion.apps.values().any(|app| app.outcome().status() == Status::Failed);
        let releases = expansion.apps.len() - 1;
        (releases > 0 && !(fails && deployed.is_some())).then(|| FoundChart { folder: folder.clone(), releases })
    });
    found.into_iter().flatten().collect()
}
