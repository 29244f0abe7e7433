//! The trees that apps are built from: the checkout, one of its commits, or a repository in the cache.

use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use super::cluster::{Branch, Cluster};
use super::outcome::skip;
use crate::diagnostic::{Diagnostic, Result};
use crate::fetch::{GitUrl, Pin, Ref, same_repository};
use crate::helm::{AskedApis, Chart};
use crate::kustomize::Snapshot;
use crate::kustomize::engine::Built;
use crate::kustomize::engine::plan::{Amended, Plan};
use crate::kustomize::inputs;
use crate::kustomize::load::unreadable;
use crate::options::Options;
use crate::system::files::{Found, Revision, View};
use crate::system::git::{KnownRepository, Repositories};
use crate::util::once::{OnceMap, SharedMap};
use crate::util::paths::{clean, under};
use crate::yaml::Node;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Origin {
    Checkout,
    /// A commit of this repository, and the name that it was asked for by.
    Pinned {
        commit: String,
        name: String,
    },
    /// What was fetched into the cache.
    Cached(Pin),
}

/// One origin, with all that has been made of it for any cluster.
pub(super) struct Tree {
    pub(super) origin: Origin,
    /// Nothing outside it can be read.
    pub(super) top: PathBuf,
    pub(super) snapshot: Snapshot,
    pub(super) charts: OnceMap<PathBuf, Arc<PreparedChart>>,
    pub(super) root_inputs: SharedMap<RootKey, Arc<RootInputs>>,
    pub(super) builds: SharedMap<RootKey, Result<Built>>,
    pub(super) manifests: SharedMap<PathBuf, Result<Manifests>>,
}

/// What is known of a chart before any values are given.
pub(super) struct PreparedChart {
    pub(super) chart: Result<Chart>,
    pub(super) inputs: Vec<PathBuf>,
    pub(super) apis: AskedApis,
    /// Its `Chart.yaml`. Null if that cannot be read, which rendering reports.
    pub(super) metadata: Node,
    pub(super) reads_revision: bool,
}

/// What the kustomizations of a root name.
pub(super) struct RootInputs {
    pub(super) paths: Vec<PathBuf>,
    pub(super) has_charts: bool,
}

/// The objects of one file.
#[derive(Clone, Default)]
pub(super) struct Manifests {
    pub(super) objects: Vec<Node>,
    pub(super) findings: Vec<Diagnostic>,
}

/// An amended root. Places count, since the findings of its build point at them.
#[derive(Clone)]
pub(super) struct RootKey {
    folder: PathBuf,
    tree: Node,
}

impl RootKey {
    pub(super) fn of(root: &Amended) -> Self {
        RootKey { folder: root.folder.clone(), tree: root.tree.clone() }
    }
}

impl PartialEq for RootKey {
    fn eq(&self, other: &Self) -> bool {
        self.folder == other.folder && self.tree.same_with_places(&other.tree)
    }
}

impl Eq for RootKey {}

impl Hash for RootKey {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.folder.hash(state);
        self.tree.hash_with_places(state);
    }
}

impl Tree {
    pub(super) fn view(&self) -> &View {
        self.snapshot.view()
    }

    pub(super) fn inputs_of(&self, root: &Amended) -> Arc<RootInputs> {
        self.root_inputs.get_or_compute(RootKey::of(root), || {
            let loader = &self.snapshot.loader;
            let outline = Plan::of_amended(loader, root, false);
            let has_charts =
                outline.units.iter().flat_map(|unit| &unit.content).any(|content| content.file.has_charts());
            let paths = inputs::of_units(loader, &outline).into_iter().flatten().map(|input| input.path).collect();
            Arc::new(RootInputs { paths, has_charts })
        })
    }

    /// A path from the top, above which `..` does not lead.
    pub(super) fn place(&self, path: &str) -> PathBuf {
        under(&self.top, &clean(&Path::new("/").join(path)))
    }

    /// `written` is the path as the user wrote it.
    pub(super) fn folder(&self, path: &Path, written: &str) -> Result<PathBuf> {
        match self.view().find(path).map_err(|error| unreadable(self.view(), path, written, &error))? {
            Found::Folder(folder) => Ok(folder),
            _ => Err(Diagnostic::error(format_args!("`{written}` is not a folder"))),
        }
    }

    pub(super) fn read(&self, path: &Path, written: &str) -> Result<Vec<u8>> {
        self.view().read(path).map_err(|error| unreadable(self.view(), path, written, &error))
    }
}

/// The trees of one state of the files. Its clusters share them, and so read and build a folder once.
pub(crate) struct SourceTrees {
    repositories: Arc<Repositories>,
    trees: SharedMap<TreeKey, Result<Arc<Tree>>>,
    /// How many apps all clusters have.
    pub(super) apps: AtomicUsize,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct TreeKey {
    origin: Origin,
    checkout: PathBuf,
    kube_version: Option<String>,
    variant: String,
}

impl SourceTrees {
    pub(crate) fn new(repositories: Arc<Repositories>) -> Arc<Self> {
        Arc::new(SourceTrees { repositories, trees: SharedMap::default(), apps: AtomicUsize::new(0) })
    }
}

/// All that the apps of one cluster are read from.
pub(super) struct ClusterSources {
    pub(super) settings: Cluster,
    /// With the cluster's own release.
    pub(super) snapshot: Arc<Snapshot>,
    /// The top of the checkout.
    pub(super) top: PathBuf,
    pub(super) repository: Option<Arc<KnownRepository>>,
    trees: Arc<SourceTrees>,
}

impl ClusterSources {
    pub(super) fn new(snapshot: Arc<Snapshot>, trees: Arc<SourceTrees>, settings: Cluster) -> Self {
        let view = snapshot.view();
        let repository = trees.repositories.around(&view.destination(&settings.entry));
        let repository = repository.filter(|repository| view.admit(repository.top()).is_ok());
        let top = repository.as_ref().map_or(&view.here, |repository| repository.top()).clone();
        ClusterSources { settings, snapshot, top, repository, trees }
    }

    pub(super) fn remote_urls(&self) -> &[String] {
        self.repository.as_ref().map_or(&[], |repository| repository.remote_urls())
    }

    pub(super) fn is_checkout(&self, url: &str) -> bool {
        let is_among = |urls: &[String]| urls.iter().any(|own| same_repository(own, url));
        is_among(&self.settings.repo_urls) || is_among(self.remote_urls())
    }

    /// Whether a URL and a revision mean the files that are checked out.
    pub(super) fn is_checked_out(&self, url: &str, revision: &str) -> bool {
        self.is_checkout(url)
            && (matches!(revision, "" | "HEAD") || self.deploys(revision.trim_start_matches("refs/heads/")))
    }

    /// Whether a branch is one that the checkout stands for.
    fn deploys(&self, branch: &str) -> bool {
        let is_listed = self.settings.branches.iter().any(|own| match own {
            Branch::Named(name) => name == branch,
            Branch::Default => match self.repository.as_ref().and_then(|repository| repository.default_branch()) {
                Some(name) => name == branch,
                // A clone in CI seldom knows which is the default.
                None => matches!(branch, "main" | "master"),
            },
        });
        is_listed || self.repository.as_ref().is_some_and(|repository| repository.has_checked_out(branch))
    }

    /// The commit that a revision names in this clone, if it has it.
    pub(super) fn commit(&self, revision: &str) -> Option<String> {
        self.repository.as_ref()?.commit(revision)
    }

    pub(super) fn git_url(&self, url: &str, reference: &str, submodules: bool) -> Result<GitUrl> {
        let Some(git) = GitUrl::of(url, reference, submodules) else {
            return Err(skip(format_args!("`{url}` is no URL of a git repository that krender can fetch")));
        };
        if let Some(path) = git.local_path() {
            let view = self.snapshot.view();
            view.admit_repository(&path).map_err(|error| unreadable(view, &path, url, &error))?;
        }
        Ok(git)
    }

    pub(super) fn fetch(&self, url: &GitUrl) -> Result<Origin> {
        let hint = "if that is this repository, name it with `--repo-url`";
        let pin = self.snapshot.services.fetcher.resolve(Ref::Git(url)).map_err(|error| error.diagnostic.hint(hint))?;
        Ok(Origin::Cached(pin))
    }

    /// `prepare` sets how kustomize builds there, and may hide files. `variant` tells its results apart.
    pub(super) fn tree(
        &self,
        origin: &Origin,
        variant: &str,
        prepare: impl FnOnce(View, &Path, &mut Options) -> View,
    ) -> Result<Arc<Tree>> {
        let key = TreeKey {
            origin: origin.clone(),
            checkout: self.top.clone(),
            kube_version: self.settings.kube_version.clone(),
            variant: variant.to_owned(),
        };
        self.trees.trees.get_or_compute(key, || self.open(origin, prepare))
    }

    fn open(&self, origin: &Origin, prepare: impl FnOnce(View, &Path, &mut Options) -> View) -> Result<Arc<Tree>> {
        let checkout = self.snapshot.view().narrowed_to(&self.top);
        let (view, top) = match (origin, &self.repository) {
            (Origin::Cached(pin), _) => (pin.open(), pin.top()),
            (Origin::Pinned { commit, .. }, Some(repository)) => {
                (checkout.of(Arc::new(Revision::new(repository.entries_at(commit)?, None))), self.top.as_path())
            }
            _ => (checkout, self.top.as_path()),
        };
        let mut options = self.snapshot.options.clone();
        let view = prepare(view, top, &mut options);
        let snapshot = match origin {
            Origin::Checkout => self.snapshot.part(view, options, self.snapshot.services.clone()),
            Origin::Pinned { .. } | Origin::Cached(_) => self.snapshot.elsewhere(view, options),
        };
        Ok(Arc::new(Tree {
            origin: origin.clone(),
            top: top.to_owned(),
            snapshot,
            charts: OnceMap::default(),
            root_inputs: SharedMap::default(),
            builds: SharedMap::default(),
            manifests: SharedMap::default(),
        }))
    }
}
