//! What flags say of clusters and their apps.

use std::path::PathBuf;

use foldhash::HashSet;

use crate::diagnostic::{Diagnostic, Result};
use crate::system::files::View;
use crate::targets::{Branch, Cluster, Tool};
use crate::util::paths::{clean, with_slashes};

#[derive(Clone, Default)]
pub(crate) struct ClusterChoice {
    pub(crate) entries: Vec<(Tool, PathBuf)>,
    /// Of clusters in `krender.toml`.
    pub(crate) names: Vec<String>,
    pub(crate) apps: Vec<String>,
    pub(crate) repo_urls: Vec<String>,
    /// Manifests of what only the cluster has.
    pub(crate) files: Vec<PathBuf>,
    pub(crate) branches: Vec<String>,
    /// For an entry that is a chart.
    pub(crate) values: Vec<PathBuf>,
    /// Values files that are to be compared, whether or not they are among any chart's environments.
    pub(crate) environments: Vec<PathBuf>,
}

impl ClusterChoice {
    /// Whether the run is about clusters alone.
    pub(crate) fn names_any(&self) -> bool {
        !(self.entries.is_empty() && self.names.is_empty() && self.apps.is_empty())
    }

    pub(crate) fn has_details(&self) -> bool {
        !(self.repo_urls.is_empty() && self.files.is_empty() && self.values.is_empty() && self.branches.is_empty())
    }

    /// Those that the flags name, or else all that are configured.
    pub(super) fn choose(&self, configured: &[Cluster], view: &View) -> Result<Vec<Cluster>> {
        let mut chosen = self.named(configured, view)?;
        chosen.extend(self.chart_of_environments(configured, view));
        if chosen.is_empty() {
            chosen = configured.to_vec();
        }
        if chosen.is_empty() && (self.names_any() || self.has_details()) {
            let error = Diagnostic::error("these flags are for a cluster, and none is named");
            return Err(error.hint("pass `--flux ENTRY` or `--argocd ENTRY`, or add a `[[cluster]]` to krender.toml"));
        }
        let mut seen = HashSet::default();
        chosen.retain(|cluster| seen.insert(cluster.name.clone()));
        for cluster in &mut chosen {
            cluster.repo_urls.extend_from_slice(&self.repo_urls);
            cluster.values.extend_from_slice(&self.values);
            // An earlier object wins.
            cluster.files.splice(0..0, self.files.iter().cloned());
            if !self.branches.is_empty() {
                cluster.branches = Branch::list(&self.branches);
            }
        }
        Ok(chosen)
    }

    /// The chart that holds them all, with what the file says of it.
    fn chart_of_environments(&self, configured: &[Cluster], view: &View) -> Option<Cluster> {
        let files = Vec::from_iter(self.environments.iter().map(|file| view.absolute(file)));
        let chart = files.first()?.ancestors().skip(1).find(|folder| view.is_file(&folder.join("Chart.yaml")))?;
        let known = configured.iter().find(|it| it.tool == Tool::Helm && chart.starts_with(view.absolute(&it.entry)));
        let mut cluster = known.cloned().unwrap_or_else(|| Cluster::new("chart".into(), Tool::Helm, PathBuf::new()));
        cluster.entry = chart.to_owned();
        cluster.charts.pattern.clear();
        cluster.charts.environments =
            files.iter().map(|file| Some(with_slashes(file.strip_prefix(chart).ok()?))).collect::<Option<_>>()?;
        Some(cluster)
    }

    /// An entry keeps what the file says of it.
    fn named(&self, configured: &[Cluster], view: &View) -> Result<Vec<Cluster>> {
        let mut named = Vec::new();
        for name in &self.names {
            let Some(cluster) = configured.iter().find(|cluster| cluster.name == name) else {
                let names = configured.iter().map(|cluster| cluster.name.as_str());
                return Err(
                    Diagnostic::error(format_args!("krender.toml has no cluster `{name}`")).suggest(name, names)
                );
            };
            named.push(cluster.clone());
        }
        for (tool, entry) in &self.entries {
            let is_it = |it: &&Cluster| it.tool == *tool && view.absolute(&it.entry) == view.absolute(entry);
            // One chart may start several clusters, each with values of its own.
            if self.values.is_empty() && configured.iter().any(|cluster| is_it(&cluster)) {
                named.extend(configured.iter().filter(is_it).cloned());
                continue;
            }
            let path = with_slashes(&clean(entry));
            let name = if path.is_empty() { "." } else { &path };
            named.push(Cluster::new(name.into(), *tool, entry.clone()));
        }
        Ok(named)
    }
}
