//! What tells targets apart, in any state of the files.

use std::fmt;
use std::path::PathBuf;

use smol_str::SmolStr;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum TargetId {
    /// A kustomization that is built by itself, by the absolute path of its folder.
    Root(PathBuf),
    /// Where a cluster starts.
    Entry(ClusterId),
    App(ClusterId, AppId),
}

/// A cluster's name.
pub(crate) type ClusterId = SmolStr;

impl TargetId {
    pub(crate) fn in_cluster(cluster: &ClusterId, app: &AppId) -> Self {
        if app.is_entry() { TargetId::Entry(cluster.clone()) } else { TargetId::App(cluster.clone(), app.clone()) }
    }

    pub(crate) fn cluster(&self) -> Option<&ClusterId> {
        match self {
            TargetId::Root(_) => None,
            TargetId::Entry(cluster) | TargetId::App(cluster, _) => Some(cluster),
        }
    }

    pub(crate) fn folder(&self) -> Option<&PathBuf> {
        match self {
            TargetId::Root(folder) => Some(folder),
            TargetId::Entry(_) | TargetId::App(..) => None,
        }
    }

    pub(crate) fn app(&self) -> Option<&AppId> {
        match self {
            TargetId::App(_, app) => Some(app),
            TargetId::Root(_) | TargetId::Entry(_) => None,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum AppKind {
    /// A cluster's entry, which is rendered as an app is.
    #[default]
    Entry,
    Application,
    ApplicationSet,
    FluxInstance,
    HelmRelease,
    Kustomization,
    /// A chart with the values of one environment.
    Release,
    ResourceSet,
}

impl AppKind {
    /// The `kind` of the definition.
    pub(crate) fn word(self) -> &'static str {
        match self {
            AppKind::Entry => "",
            AppKind::Application => "Application",
            AppKind::ApplicationSet => "ApplicationSet",
            AppKind::FluxInstance => "FluxInstance",
            AppKind::Release => "Release",
            AppKind::ResourceSet => "ResourceSet",
            AppKind::HelmRelease => "HelmRelease",
            AppKind::Kustomization => "Kustomization",
        }
    }

    /// Whether its objects are only the definitions of other apps.
    pub(crate) fn is_generator(self) -> bool {
        matches!(self, AppKind::ApplicationSet | AppKind::FluxInstance)
    }
}

impl fmt::Display for AppKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.word())
    }
}

/// The default is the id of a cluster's entry.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct AppId {
    pub(crate) kind: AppKind,
    pub(crate) namespace: String,
    pub(crate) name: String,
    /// The cluster that holds the definition, if another one has an app of the same name.
    pub(crate) home: String,
}

impl AppId {
    pub(crate) fn is_entry(&self) -> bool {
        self.kind == AppKind::Entry
    }
}

impl fmt::Display for AppId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}/{}", self.kind, self.namespace, self.name)?;
        if self.home.is_empty() { Ok(()) } else { write!(f, "@{}", self.home) }
    }
}
