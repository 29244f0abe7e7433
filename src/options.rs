//! What a caller can choose about a build.

mod external;

use std::num::NonZeroUsize;
use std::path::PathBuf;

pub use external::{FetchOptions, HelmEngine, HelmOptions, HelmVersion, PluginOptions};
pub(crate) use external::{Mirror, MirrorTarget};

/// Whether each feature gate that the settings name is on.
pub(crate) type FeatureGates = std::collections::BTreeMap<String, bool>;

/// How to build. The default is `kustomize build` with no flags.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Whether a kustomization may read files outside its own folder.
    pub load_restrictor: LoadRestrictor,
    /// The order of the output. A root's own `sortOptions` comes first.
    pub reorder: Reorder,
    /// Adds the `app.kubernetes.io/managed-by` label that kustomize would.
    pub managed_by_label: bool,
    /// Runs every check, and fails on any warning.
    pub strict: bool,
    /// The codes of findings to leave out.
    pub allow: Vec<String>,
    /// The Kubernetes that the output is for: a version such as `1.31`, or `cluster` to ask kubectl's context.
    pub kube_version: Option<String>,
    /// What `krender.toml` says of that Kubernetes' feature gates.
    pub(crate) feature_gates: FeatureGates,
    /// Spells each field as the API server returns it, so that a second apply is `unchanged`.
    pub normalize: bool,
    /// Adds kubectl's last-applied annotation.
    pub save_config: bool,
    /// Lets strategic patches merge the lists whose keys a CRD, or a newer Kubernetes, declares.
    pub merge_crd_lists: bool,
    /// CRDs and JSON Schemas that are not in the build: files, folders, URLs, and templates as kubeconform takes them.
    pub crds: Vec<PathBuf>,
    /// Files and folders with admission policies that are not in the build. A strict build is held to them.
    pub policies: Vec<PathBuf>,
    /// Fetches the schemas that `# yaml-language-server` comments name by URL.
    pub(crate) fetch_schemas: bool,
    /// The most threads, and the most subprocesses and fetches, to run at once. The default is a thread a core, and
    /// 16 fetches.
    pub jobs: Option<NonZeroUsize>,
    /// How remote bases, files and charts are fetched.
    pub fetch: FetchOptions,
    /// Whether and how charts are rendered.
    pub helm: HelmOptions,
    /// Which plugins may run.
    pub plugins: PluginOptions,
    /// Keeps the whole trail of each resource that may come to have this name, for `explain`.
    pub(crate) trace: Option<String>,
    /// The run only judges its output, and deploys none of it.
    pub(crate) is_gate: bool,
}

impl Options {
    /// The most subprocesses and fetches at once. They mostly wait, so by default more run than there are cores.
    pub(crate) fn most_jobs(&self) -> usize {
        self.jobs.map_or(16, usize::from)
    }

    /// Whether a plugin may be a program.
    pub(crate) fn runs_plugins(&self) -> bool {
        self.plugins.enabled
    }
}

/// Which files a kustomization may read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum LoadRestrictor {
    /// Only those in or below its folder.
    #[default]
    RootOnly,
    /// Any.
    None,
}

/// The order of the output.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reorder {
    /// By kind, with namespaces first and webhooks last, and then by name.
    #[default]
    Legacy,
    /// The order in which resources were loaded.
    None,
}
