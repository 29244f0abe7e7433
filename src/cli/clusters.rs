//! The flags that name clusters and their apps.

use std::path::{Path, PathBuf};

use crate::diagnostic::source::Sources;
use crate::session::config::Config;
use crate::session::settings::ClusterChoice;
use crate::system::files::View;
use crate::targets::root::{has_kustomization, is_kustomization};
use crate::targets::{Cluster, Tool};

#[derive(Default, clap::Args)]
pub(super) struct ClusterFlags {
    /// The Flux cluster that syncs this folder
    #[arg(long, value_name = "ENTRY", help_heading = "Clusters")]
    flux: Vec<PathBuf>,
    /// The Argo CD installation that starts at this file, folder or kustomization
    #[arg(long, value_name = "ENTRY", help_heading = "Clusters")]
    argocd: Vec<PathBuf>,
    /// The chart in this folder, once for each of its environments
    #[arg(long, value_name = "DIR", help_heading = "Clusters")]
    chart: Vec<PathBuf>,
    /// Values files that `diff` compares.
    #[arg(skip)]
    environments: Vec<PathBuf>,
    /// A values file for an Argo CD entry that is a chart
    #[arg(long, value_name = "FILE", help_heading = "Clusters")]
    entry_values: Vec<PathBuf>,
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
    /// A branch that means this checkout, besides the one that is checked out [default: the default branch]
    #[arg(long, value_name = "NAME", help_heading = "Clusters")]
    branch: Vec<String>,
}

impl ClusterFlags {
    pub(super) fn choice(&self) -> ClusterChoice {
        let flux = self.flux.iter().map(|entry| (Tool::Flux, entry.clone()));
        let argocd = self.argocd.iter().map(|entry| (Tool::ArgoCd, entry.clone()));
        ClusterChoice {
            entries: flux.chain(argocd).chain(self.chart.iter().map(|folder| (Tool::Helm, folder.clone()))).collect(),
            names: self.cluster.clone(),
            apps: self.app.clone(),
            repo_urls: self.repo_url.clone(),
            files: self.clusters.clone(),
            values: self.entry_values.clone(),
            environments: self.environments.clone(),
            branches: self.branch.clone(),
        }
    }

    /// Takes from `operands` the names of clusters and apps, as `list` prints them. A file or a folder comes first.
    pub(super) fn claim(&mut self, operands: &mut Vec<PathBuf>) {
        let disk = View::disk();
        if operands.iter().all(|operand| disk.exists(operand)) {
            return;
        }
        let known = configured_clusters();
        operands.retain(|operand| disk.exists(operand) || !self.claim_one(&operand.to_string_lossy(), &known));
    }

    /// Takes two operands that are clusters, apps or values files. A folder with a kustomization is an overlay.
    pub(super) fn claim_pair(&mut self, operands: &mut Vec<PathBuf>) -> Option<[String; 2]> {
        let [old, new] = &operands[..] else { return None };
        let disk = View::disk();
        let words = if [old, new].iter().all(|path| disk.is_file(path) && !is_kustomization(path)) {
            self.environments = operands.clone();
            [old, new].map(|path| path.to_string_lossy().into_owned())
        } else {
            let known = configured_clusters();
            let words = [name_in_pair(old, &known, &disk)?, name_in_pair(new, &known, &disk)?];
            let mut named = ClusterFlags::default();
            if !words.iter().all(|word| named.claim_one(word, &known)) {
                return None;
            }
            // An app without its cluster's name may be in any.
            if named.cluster.len() == 2 {
                self.cluster = named.cluster;
            }
            words
        };
        operands.clear();
        Some(words)
    }

    fn claim_one(&mut self, word: &str, known: &[Cluster]) -> bool {
        let (name, app) = word.split_once(':').map_or((word, None), |(name, app)| (name, Some(app)));
        if known.iter().any(|cluster| cluster.name == name) {
            self.cluster.push(name.to_owned());
            self.app.extend(app.map(str::to_owned));
            return true;
        }
        let kind = word.split_once('/').map(|(kind, _)| kind);
        let is_app = known.iter().flat_map(|cluster| cluster.tool.app_kinds()).any(|own| Some(own.word()) == kind);
        if is_app {
            self.app.push(word.to_owned());
        }
        is_app
    }
}

/// The entry of a cluster stands for its name.
fn name_in_pair(operand: &Path, known: &[Cluster], disk: &View) -> Option<String> {
    if has_kustomization(&disk.absolute(operand), disk) {
        return None;
    }
    let of_entry = known.iter().find(|cluster| disk.absolute(&cluster.entry) == disk.absolute(operand));
    Some(of_entry.map_or_else(|| operand.to_string_lossy().into_owned(), |cluster| cluster.name.to_string()))
}

/// A fault in the file is reported when the command reads it.
pub(super) fn configured_clusters() -> Vec<Cluster> {
    let config = Config::read(&View::disk(), Path::new("."), &Sources::default());
    config.map(|config| config.clusters).unwrap_or_default()
}
