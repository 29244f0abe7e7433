//! One state of the files, with its settings and all that has been made of it.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use foldhash::HashMap;
use indexmap::IndexMap;

use super::installation::{Examination, Installation, Predecessor, PrintedCrds};
use super::schemas::CrdFiles;
use super::settings::Settings;
use crate::diagnostic::{Kind, Result};
use crate::kube::policy_files;
use crate::kustomize::Snapshot;
use crate::system::files::View;
use crate::system::git::Repositories;
use crate::targets::root::{self, Listings};
use crate::targets::{App, AppId, Cluster, ClusterId, Earlier, Expansion, Likeness, SourceTrees, TargetId};
use crate::util::paths::{Paths, relative_path, with_slashes};
use crate::util::{lock, parallel};

pub(crate) struct Workspace {
    pub(crate) snapshot: Arc<Snapshot>,
    pub(crate) settings: Arc<Settings>,
    pub(crate) clusters: IndexMap<ClusterId, RenderedCluster>,
    pub(crate) listings: Listings,
    pub(super) crd_files: CrdFiles,
    /// What the rules have found in each root that has been judged, by its folder.
    pub(super) examined_roots: Mutex<HashMap<PathBuf, Arc<Result<Examination>>>>,
    printed_crds: Arc<PrintedCrds>,
    /// The old side of a comparison, which may be from before a cluster was there.
    is_base: bool,
}

pub(crate) struct RenderedCluster {
    /// With the cluster's own Kubernetes.
    pub(crate) snapshot: Arc<Snapshot>,
    pub(crate) installation: Arc<Installation>,
}

/// Another state of the files, from which a workspace takes over all that the change leaves alone.
#[derive(Clone, Copy)]
pub(crate) struct Heritage<'a> {
    pub(crate) workspace: &'a Workspace,
    pub(crate) changed: &'a Paths,
    pub(crate) likeness: Likeness,
    /// What could not be fetched is tried again.
    pub(crate) retries: bool,
}

impl Workspace {
    pub(crate) fn new(
        mut snapshot: Snapshot,
        settings: Arc<Settings>,
        repositories: Arc<Repositories>,
        heritage: Option<Heritage>,
    ) -> Result<Self> {
        let mut listings = Listings::default();
        let mut crd_files = CrdFiles::default();
        let mut printed_crds = Arc::default();
        if let Some(Heritage { workspace, changed, .. }) = heritage {
            snapshot.loader.take_over(&workspace.snapshot.loader, changed);
            listings = workspace.listings.after(changed, snapshot.view());
            crd_files = workspace.crd_files.after(changed);
            printed_crds = Arc::clone(&workspace.printed_crds);
        }
        let mut workspace = Workspace {
            snapshot: Arc::new(snapshot),
            settings,
            clusters: IndexMap::new(),
            listings,
            crd_files,
            examined_roots: Mutex::default(),
            printed_crds,
            is_base: false,
        };
        workspace.clusters = workspace.render_clusters(&SourceTrees::new(repositories), heritage)?;
        if let Some(heritage) = heritage {
            workspace.take_over_roots(heritage);
        }
        Ok(workspace)
    }

    pub(crate) fn of_base(
        mut snapshot: Snapshot,
        settings: Arc<Settings>,
        repositories: Arc<Repositories>,
        heritage: Heritage,
    ) -> Result<Self> {
        // Policies that were missing or broken then have held nothing back.
        let mut policies = std::mem::take(&mut snapshot.options.policies);
        policies
            .retain(|path| policy_files::load(std::slice::from_ref(path), snapshot.view(), snapshot.sources()).is_ok());
        snapshot.options.policies = policies;
        Ok(Workspace { is_base: true, ..Self::new(snapshot, settings, repositories, Some(heritage))? })
    }

    pub(crate) fn view(&self) -> &View {
        self.snapshot.view()
    }

    /// As output shows it: a root's path from the working directory, `prod`, or `prod:Kustomization/flux-system/apps`.
    pub(crate) fn name_of(&self, id: &TargetId) -> String {
        match id {
            TargetId::Root(folder) => with_slashes(&relative_path(folder, &self.view().here)),
            TargetId::Entry(cluster) => cluster.to_string(),
            TargetId::App(cluster, app) => format!("{cluster}:{app}"),
        }
    }

    /// What the `root` of an ignore is held against.
    pub(crate) fn name_for_ignores(&self, id: &TargetId) -> String {
        match id.folder() {
            Some(folder) => self.snapshot.policy.ignores.name_of(folder),
            None => self.name_of(id),
        }
    }

    pub(crate) fn snapshot_of(&self, id: &TargetId) -> &Snapshot {
        self.cluster_of(id).map_or(&self.snapshot, |cluster| &cluster.snapshot)
    }

    pub(crate) fn cluster_of(&self, id: &TargetId) -> Option<&RenderedCluster> {
        self.clusters.get(id.cluster()?)
    }

    /// An entry or an app, with its cluster. `None` for a root, and for what this state does not have.
    pub(crate) fn app(&self, id: &TargetId) -> Option<(&Installation, &App)> {
        let installation = &self.cluster_of(id)?.installation;
        let expansion = &installation.expansion;
        if self.lacks(expansion.cluster()) {
            return None;
        }
        Some((installation, expansion.apps.get(id.app().unwrap_or(&AppId::default()))?))
    }

    /// Whether a cluster is missing from this state, and that is no mistake.
    pub(crate) fn lacks(&self, cluster: &Cluster) -> bool {
        (self.is_base || cluster.is_borrowed) && !self.view().exists(&cluster.entry)
    }

    /// Fails if the entry of a cluster cannot be rendered, so that nothing is known of its apps.
    pub(crate) fn require_entries(&self) -> Result<()> {
        for cluster in self.clusters.keys() {
            let entry = self.app(&TargetId::Entry(cluster.clone()));
            if let Some(error) = entry.and_then(|(_, entry)| entry.outcome().error()) {
                return Err(error.clone());
            }
        }
        Ok(())
    }

    pub(crate) fn has(&self, id: &TargetId) -> bool {
        match id.folder() {
            Some(folder) => root::has_kustomization(folder, self.view()),
            None => self.app(id).is_some(),
        }
    }

    fn render_clusters(
        &self,
        trees: &Arc<SourceTrees>,
        heritage: Option<Heritage>,
    ) -> Result<IndexMap<ClusterId, RenderedCluster>> {
        let mut chosen: Vec<(&Cluster, Arc<Snapshot>)> = Vec::new();
        for cluster in &self.settings.clusters {
            let twin = chosen.iter().find(|(other, _)| other.runs_same_kubernetes(cluster));
            let snapshot = match twin {
                Some((_, snapshot)) => snapshot.clone(),
                None => self.snapshot_for(cluster)?,
            };
            chosen.push((cluster, snapshot));
        }
        let installations =
            parallel::map(&chosen, true, |(cluster, snapshot)| self.install(cluster, snapshot, trees, heritage));
        let mut clusters = IndexMap::new();
        for ((cluster, snapshot), installation) in chosen.into_iter().zip(installations) {
            clusters.insert(cluster.name.clone(), RenderedCluster { snapshot, installation: installation? });
        }
        Ok(clusters)
    }

    fn snapshot_for(&self, cluster: &Cluster) -> Result<Arc<Snapshot>> {
        let common = &self.snapshot;
        if cluster.kube_version.is_none() && cluster.feature_gates.is_empty() {
            return Ok(common.clone());
        }
        let services = match cluster.kube_version.as_deref() {
            Some(version) => common.services.for_version(Some(version), &common.options)?,
            None => common.services.clone(),
        };
        let mut options = common.options.clone();
        options.feature_gates.extend(cluster.feature_gates.clone());
        Ok(Arc::new(common.part(common.view().again(), options, services)))
    }

    fn install(
        &self,
        cluster: &Cluster,
        snapshot: &Arc<Snapshot>,
        trees: &Arc<SourceTrees>,
        heritage: Option<Heritage>,
    ) -> Result<Arc<Installation>> {
        let twin = heritage.and_then(|heritage| Some((heritage, self.twin(cluster, snapshot, heritage)?)));
        let Some((heritage, twin)) = twin else {
            let expansion = Expansion::new(snapshot, trees, cluster, None)?;
            return Installation::new(expansion, snapshot, &self.printed_crds, None).map(Arc::new);
        };
        let Heritage { changed, likeness, retries, .. } = heritage;
        let earlier = &twin.installation.expansion;
        let judges_alike = !self.are_schemas_changed(heritage)
            && twin.snapshot.options.feature_gates == snapshot.options.feature_gates;
        if judges_alike
            && earlier.cluster().has_surroundings_of(cluster)
            && !earlier.is_touched(changed, self.view())
            && !(retries && earlier.has_skipped_apps())
        {
            return Ok(twin.installation.clone());
        }
        let earlier = Earlier { expansion: earlier, changed, likeness, retries };
        let expansion = Expansion::new(snapshot, trees, cluster, Some(earlier))?;
        let predecessor = Predecessor { installation: &twin.installation, likeness, judges_alike };
        Installation::new(expansion, snapshot, &self.printed_crds, Some(predecessor)).map(Arc::new)
    }

    /// The same cluster in the other state, if its apps render there by the same settings.
    fn twin<'h>(&self, cluster: &Cluster, snapshot: &Snapshot, heritage: Heritage<'h>) -> Option<&'h RenderedCluster> {
        let twin = heritage.workspace.clusters.get(&cluster.name)?;
        let merges_otherwise = snapshot.options.merge_crd_lists && self.are_schemas_changed(heritage);
        let renders_alike = twin.installation.expansion.cluster().renders_as(cluster)
            && twin.snapshot.options.kube_version == snapshot.options.kube_version
            && !merges_otherwise;
        renders_alike.then_some(twin)
    }

    /// Whether `--crds` or `--policies` gives anything else than in the other state.
    fn are_schemas_changed(&self, heritage: Heritage) -> bool {
        self.settings.options.crds != heritage.workspace.settings.options.crds
            || self.settings.options.policies != heritage.workspace.settings.options.policies
            || self.settings.schema_inputs(self.view()).iter().any(|path| heritage.changed.touches(path))
    }

    /// A root that reads no changed path here read the same files there.
    fn take_over_roots(&self, heritage: Heritage) {
        let mut known = lock(&heritage.workspace.examined_roots).clone();
        if known.is_empty() || !Arc::ptr_eq(&self.settings, &heritage.workspace.settings) {
            return;
        }
        if self.are_schemas_changed(heritage) {
            return;
        }
        let folders = Vec::from_iter(known.keys().cloned());
        for folder in root::touched_among(&self.snapshot, &folders, heritage.changed) {
            known.remove::<Path>(folder);
        }
        if heritage.retries {
            known.retain(|_, examined| !matches!(&**examined, Err(error) if error.kind == Kind::Unreachable));
        }
        *lock(&self.examined_roots) = known;
    }
}
