//! The options for helm, plugins and fetching.

use std::collections::BTreeSet;
use std::path::PathBuf;

/// How remote bases, files and charts are fetched.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct FetchOptions {
    /// Whether to use only the cache: `--offline`.
    pub offline: bool,
    /// Where the cache is, if not in `KRENDER_CACHE_DIR` or the user's cache directory.
    pub cache_dir: Option<PathBuf>,
    /// Whether each fetch prints a line on standard error.
    pub progress: bool,
    /// The private hosts that a comparison may fetch from: `--allow-host`.
    pub(crate) allowed_hosts: Vec<String>,
    /// Of two for the same URL, the later one counts.
    pub(crate) mirrors: Vec<Mirror>,
}

/// Where a URL, and all below it, is read from.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Mirror {
    pub(crate) from: String,
    pub(crate) to: MirrorTarget,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum MirrorTarget {
    Url(String),
    /// Only a flag can name one.
    Checkout(PathBuf),
}

/// How charts are rendered.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct HelmOptions {
    /// Whether helm may run: `--enable-helm`.
    pub enabled: bool,
    /// What renders them: `--helm-engine`.
    pub engine: HelmEngine,
    /// Whose rules the builtin engine follows: `--helm-version`. By default helm 3's, or a cluster's controller's.
    pub version: Option<HelmVersion>,
    /// The program: `--helm-command`.
    pub command: PathBuf,
    /// For charts without a `kubeVersion`: `--helm-kube-version`.
    pub kube_version: Option<String>,
    /// For charts without `apiVersions`: `--helm-api-versions`.
    pub api_versions: Vec<String>,
    /// Whether a failure shows helm's debug output, which may hold secrets: `--helm-debug`.
    pub debug: bool,
    /// In a cluster that tells charts what it serves, the APIs of its CRDs.
    pub(crate) cluster_apis: Option<BTreeSet<String>>,
}

impl Default for HelmOptions {
    fn default() -> Self {
        Self {
            enabled: false,
            engine: HelmEngine::Helm,
            version: None,
            command: "helm".into(),
            kube_version: None,
            api_versions: Vec::new(),
            debug: false,
            cluster_apis: None,
        }
    }
}

/// What renders charts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum HelmEngine {
    /// `helm template`, as in kustomize.
    #[default]
    Helm,
    /// krender's own engine, which gives the bytes of helm 3.19 or 4.2. A chart that needs more still goes to helm.
    Builtin,
}

/// The helm whose rules the builtin engine follows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum HelmVersion {
    /// helm 3.19.
    #[default]
    V3,
    /// helm 4.2.
    V4,
}

/// Which plugins may run, and with what.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PluginOptions {
    /// Whether container functions and legacy exec plugins may run: `--enable-alpha-plugins`.
    pub enabled: bool,
    /// Whether exec functions may run as well: `--enable-exec`.
    pub exec: bool,
    /// Whether a container that asks for the network gets it: `--network`.
    pub network: bool,
    /// Mounts for every container, as `type=bind,src=DIR,dst=DIR`: `--mount`.
    pub mounts: Vec<String>,
    /// Variables for every function, as `NAME=VALUE` or `NAME`: `--env`.
    pub env: Vec<String>,
    /// Whether containers run with this user's ids: `--as-current-user`.
    pub as_current_user: bool,
    /// `--network-name`, which kustomize ignores. It only brings a warning.
    pub(crate) network_name: Option<String>,
}
