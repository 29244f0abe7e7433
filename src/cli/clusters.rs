//! The flags that name clusters and their apps.

use std::path::{Path, PathBuf};

use crate::diagnostic::source::Sources;
use crate::diagnostic::{Diagnostic, Result};
use crate::session::config::Config;
use crate::system::files::View;
use crate::targets::{Cluster, Tool};
use crate::util::paths::{clean, with_slashes};

#[derive(Default, clap::Args)]
pub(super) struct ClusterFlags {
    /// The Flux cluster that syncs this folder
    #[arg(long, value_name = "ENTRY", help_heading = "Clusters")]
    flux: Vec<PathBuf>,
    /// The Argo CD installation that starts at this file, folder or kustomization
    #[arg(long, value_name = "ENTRY", help_heading = "Clusters")]
    argocd: Vec<PathBuf>,
    /// The cluster of krender.toml that has this name
    #[arg(long, value_name = "NAME", help_heading = "Clusters")]
    cluster: Vec<String>,
    /// Only this app: NAME, NAMESPACE/NAME or KIND/NAMESPACE/NAME, with `*` for any text
    #[arg(long, value_name = "NAME", help_heading = "Clusters")]
    pub(super) app: Vec<String>,
    /// A URL that means this checkout, besides those of git's remotes
    #[arg(long, value_name = "URL", help_heading = "Clusters")]
    repo_url: Vec<String>,
    /// Manifests of what only the cluster has: cluster Secrets, `argocd-cm`, or Flux's variables and values
    #[arg(long, value_name = "FILE", help_heading = "Clusters")]
    clusters: Vec<PathBuf>,
    /// A branch that means this checkout to Argo CD [default: the default branch]
    #[arg(long, value_name = "NAME", help_heading = "Clusters")]
    branch: Vec<String>,
}

impl ClusterFlags {
    /// Whether the run is about clusters alone.
    pub(super) fn name_any(&self) -> bool {
        self.entries().next().is_some() || !self.cluster.is_empty() || !self.app.is_empty()
    }

    pub(super) fn has_details(&self) -> bool {
        !(self.repo_url.is_empty() && self.clusters.is_empty() && self.branch.is_empty())
    }

    pub(super) fn entries(&self) -> impl Iterator<Item = (Tool, &PathBuf)> {
        self.flux.iter().map(|it| (Tool::Flux, it)).chain(self.argocd.iter().map(|it| (Tool::ArgoCd, it)))
    }

    pub(super) fn files(&self) -> &[PathBuf] {
        &self.clusters
    }

    /// Takes from `operands` the names of clusters and apps, as `list` prints them. A file or a folder comes first.
    pub(super) fn claim(&mut self, operands: &mut Vec<PathBuf>) {
        let disk = View::disk();
        if operands.iter().all(|operand| disk.exists(operand)) {
            return;
        }
        // A fault in the file is reported when the command reads it.
        let known =
            Config::read(&disk, Path::new("."), &Sources::default()).map(|config| config.clusters).unwrap_or_default();
        operands.retain(|operand| {
            let word = operand.to_string_lossy();
            let (name, app) = word.split_once(':').map_or((&*word, None), |(name, app)| (name, Some(app)));
            let is_cluster = !disk.exists(operand) && known.iter().any(|cluster| cluster.name == name);
            if is_cluster {
                self.cluster.push(name.to_owned());
                self.app.extend(app.map(str::to_owned));
            }
            !is_cluster
        });
    }

    /// Those that the flags name, or else all that are configured. An entry keeps what the file says of it.
    pub(super) fn choose(&self, configured: &[Cluster], view: &View) -> Result<Vec<Cluster>> {
        let mut chosen: Vec<Cluster> = Vec::new();
        for name in &self.cluster {
            let names = configured.iter().map(|cluster| cluster.name.as_str());
            let unknown =
                || Diagnostic::error(format_args!("krender.toml has no cluster `{name}`")).suggest(name, names);
            chosen.push(configured.iter().find(|cluster| cluster.name == *name).ok_or_else(unknown)?.clone());
        }
        for (tool, entry) in self.entries() {
            let is_it = |it: &&Cluster| it.tool == tool && view.absolute(&it.entry) == view.absolute(entry);
            let name = Some(with_slashes(&clean(entry))).filter(|name| !name.is_empty()).unwrap_or(".".to_owned());
            chosen.push(
                configured.iter().find(is_it).cloned().unwrap_or_else(|| Cluster::new(name, tool, entry.clone())),
            );
        }
        if chosen.is_empty() {
            chosen = configured.to_vec();
        }
        if chosen.is_empty() && (self.name_any() || self.has_details()) {
            let error = Diagnostic::error("these flags are for a cluster, and none is named");
            return Err(error.hint("pass `--flux ENTRY` or `--argocd ENTRY`, or add a `[[cluster]]` to krender.toml"));
        }
        let mut seen = foldhash::HashSet::default();
        chosen.retain(|cluster| seen.insert(cluster.name.clone()));
        for cluster in &mut chosen {
            cluster.repo_urls.extend_from_slice(&self.repo_url);
            // An earlier object wins.
            cluster.files.splice(0..0, self.clusters.iter().cloned());
            if !self.branch.is_empty() {
                cluster.branches.clone_from(&self.branch);
            }
        }
        Ok(chosen)
    }
}
