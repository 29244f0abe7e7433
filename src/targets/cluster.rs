//! What the user says of a cluster.

use std::path::PathBuf;

use super::id::ClusterId;
use super::version::ControllerVersion;
use crate::diagnostic::ignore::ObjectPattern;
use crate::options::{FeatureGates, HelmVersion};
use crate::yaml::Node;

/// Paths start at the working directory.
#[derive(Clone)]
pub(crate) struct Cluster {
    pub(crate) name: ClusterId,
    pub(crate) tool: Tool,
    /// The folder that the cluster syncs, or for Argo CD a file too.
    pub(crate) entry: PathBuf,
    /// The values files of an entry that is a chart.
    pub(crate) values: Vec<PathBuf>,
    /// Where an Argo CD entry or a chart is applied, if not in the usual namespace.
    pub(crate) namespace: Option<String>,
    pub(crate) plugins: Vec<Wrapper>,
    pub(crate) charts: ChartSettings,
    /// URLs that mean this checkout, besides those of git's remotes.
    pub(crate) repo_urls: Vec<String>,
    /// Manifests of what only the cluster has.
    pub(crate) files: Vec<PathBuf>,
    /// Objects that something else creates.
    pub(crate) external: Vec<ObjectPattern>,
    pub(crate) kube_version: Option<String>,
    pub(crate) feature_gates: FeatureGates,
    /// Without it, what the cluster renders may tell.
    pub(crate) controller_version: Option<ControllerVersion>,
    /// Takes the place of the helm that the controller has.
    pub(crate) helm_version: Option<HelmVersion>,
    /// The branches that mean this checkout, besides the one that is checked out.
    pub(crate) branches: Vec<Branch>,
    /// Only the other revision's settings name the cluster, so its entry may be missing.
    pub(crate) is_borrowed: bool,
}

/// What `[[chart]]` says. Its paths start at each chart.
#[derive(Clone, PartialEq)]
pub(crate) struct ChartSettings {
    /// A glob of the charts under the entry. Empty if that is the chart.
    pub(crate) pattern: String,
    /// Globs of values files, each of which makes a release.
    pub(crate) environments: Vec<String>,
    /// The values files that come before each environment's.
    pub(crate) values: Vec<String>,
    pub(crate) release: Option<String>,
}

impl Default for ChartSettings {
    fn default() -> Self {
        let environments = ["values-*.{yaml,yml}", "ci/*-values.{yaml,yml}"].map(str::to_owned).into();
        ChartSettings { pattern: String::new(), environments, values: Vec::new(), release: None }
    }
}

/// A config-management plugin that only wraps one of Argo CD's own tools.
#[derive(Clone)]
pub(crate) struct Wrapper {
    /// `*` for any.
    pub(crate) name: String,
    pub(crate) tool: &'static str,
    /// As an Application has them for that tool.
    pub(crate) options: Node,
}

impl PartialEq for Wrapper {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name && self.tool == other.tool && self.options.same_content(&other.options)
    }
}

#[derive(Clone, PartialEq)]
pub(crate) enum Branch {
    /// The one that `origin` checks out.
    Default,
    Named(String),
}

impl Branch {
    /// Without any names, the default branch counts.
    pub(crate) fn list(names: &[String]) -> Vec<Branch> {
        if names.is_empty() { vec![Branch::Default] } else { names.iter().cloned().map(Branch::Named).collect() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Tool {
    Flux,
    ArgoCd,
    /// No controller: charts by themselves.
    Helm,
}

impl Tool {
    /// Those that sync a cluster.
    pub(crate) const ALL: [Tool; 2] = [Tool::Flux, Tool::ArgoCd];

    /// As its flag and its key spell it.
    pub(crate) fn word(self) -> &'static str {
        match self {
            Tool::Flux => "flux",
            Tool::ArgoCd => "argocd",
            Tool::Helm => "chart",
        }
    }
}

impl Cluster {
    pub(crate) fn new(name: ClusterId, tool: Tool, entry: PathBuf) -> Self {
        Cluster {
            name,
            tool,
            entry,
            values: Vec::new(),
            namespace: None,
            plugins: Vec::new(),
            charts: ChartSettings::default(),
            repo_urls: Vec::new(),
            files: Vec::new(),
            external: Vec::new(),
            kube_version: None,
            feature_gates: FeatureGates::new(),
            controller_version: None,
            helm_version: None,
            branches: vec![Branch::Default],
            is_borrowed: false,
        }
    }

    /// Whether an app that gets the same from other apps renders alike in both. `files` and `external` reach an app
    /// only through what it gets.
    pub(crate) fn renders_as(&self, other: &Cluster) -> bool {
        self.tool == other.tool
            && self.entry == other.entry
            && self.values == other.values
            && self.namespace == other.namespace
            && self.charts == other.charts
            && self.plugins == other.plugins
            && self.repo_urls == other.repo_urls
            && self.branches == other.branches
            && self.kube_version == other.kube_version
            && self.runs_same_controller(other)
    }

    pub(crate) fn runs_same_controller(&self, other: &Cluster) -> bool {
        self.controller_version == other.controller_version && self.helm_version == other.helm_version
    }

    /// Whether both are said to hold the same, besides what their apps render.
    pub(crate) fn has_surroundings_of(&self, other: &Cluster) -> bool {
        self.files == other.files && self.external == other.external
    }

    pub(crate) fn runs_same_kubernetes(&self, other: &Cluster) -> bool {
        self.kube_version == other.kube_version && self.feature_gates == other.feature_gates
    }
}
