//! A root or an app, as it was and as it is, with the program that applies it.

use std::borrow::Cow;
use std::cell::OnceCell;

use indexmap::{IndexMap, IndexSet};

use super::model::Address;
use crate::admission::Rulebook;
use crate::checks::cluster::{settle_namespace, settled_key};
use crate::kube::crds::Crds;
use crate::kube::printed::as_printed;
use crate::kube::{Object, ObjectKey};
use crate::kustomize::Snapshot;
use crate::kustomize::resource::Resource;
use crate::session::{Installation, Workspace, rulebooks};
use crate::targets::{App, AppId, Applier, ClusterId, Kubectl, TargetId};
use crate::util::Sides;
use crate::util::paths::Paths;
use crate::yaml::Node;

pub(super) struct Target<'a> {
    /// A root has the id of an entry.
    pub(super) id: AppId,
    pub(super) old: Option<Side<'a>>,
    pub(super) new: Option<Side<'a>>,
    /// It may render, or be applied, in another way than before.
    pub(super) is_changed: bool,
    /// Its old definition would render the same after the change.
    pub(super) has_only_new_definition: bool,
}

/// A target in one state of the files.
pub(super) struct Side<'a> {
    pub(super) applier: Box<dyn Applier + 'a>,
    pub(super) snapshot: &'a Snapshot,
    pub(super) crds: Cow<'a, Crds>,
    /// What ignores know the target by.
    pub(super) name: String,
    /// `None` for a root.
    pub(super) app: Option<(&'a Installation, &'a App)>,
    resources: &'a [Resource],
    objects: OnceCell<IndexMap<ObjectKey, &'a Node>>,
}

impl<'a> Target<'a> {
    /// In the order of the new state, and then what only the old one has.
    pub(super) fn all_in(workspaces: Sides<&'a Workspace>, cluster: &ClusterId, changed: &Paths) -> Vec<Self> {
        let mut ids = IndexSet::new();
        for rendered in [workspaces.new, workspaces.old].iter().filter_map(|workspace| workspace.clusters.get(cluster))
        {
            ids.extend(rendered.installation.expansion.apps.keys());
        }
        ids.into_iter().map(|id| Target::of_app(workspaces, cluster, id, changed)).collect()
    }

    fn of_app(workspaces: Sides<&'a Workspace>, cluster: &ClusterId, id: &AppId, changed: &Paths) -> Self {
        let target = TargetId::in_cluster(cluster, id);
        let Sides { old, new } = workspaces.map(|workspace| Side::of_app(workspace, &target));
        let mut is_changed = true;
        let mut has_only_new_definition = false;
        if let (Some((old_installation, old_app)), Some((installation, _))) =
            (workspaces.old.app(&target), workspaces.new.app(&target))
        {
            is_changed = !installation.agrees_on(old_installation, id);
            has_only_new_definition =
                is_changed && installation.expansion.would_render_alike(old_app, changed, workspaces.new.view());
        }
        Target { id: id.clone(), old, new, is_changed, has_only_new_definition }
    }

    pub(super) fn of_root(old: Option<Side<'a>>, new: Option<Side<'a>>) -> Self {
        Target { id: AppId::default(), old, new, is_changed: true, has_only_new_definition: false }
    }

    /// The new side, or else the old one.
    pub(super) fn latest(&self) -> Option<&Side<'a>> {
        self.new.as_ref().or(self.old.as_ref())
    }

    pub(super) fn apps(&self) -> Sides<Option<&'a App>> {
        Sides { old: &self.old, new: &self.new }.map(|side| Some(side.as_ref()?.app?.1))
    }

    pub(super) fn is_root(&self) -> bool {
        self.latest().is_some_and(|side| side.app.is_none())
    }

    /// Whether all its objects are known, before and after.
    pub(super) fn is_rendered(&self) -> bool {
        let Sides { old, new } = self.apps();
        old.into_iter().chain(new).all(|app| app.outcome().error().is_none())
    }

    /// The old manifest, if that went to the same address.
    pub(super) fn old_object(&self, address: &Address) -> Option<&'a Node> {
        self.old.as_ref()?.object_at(address)
    }
}

impl<'a> Side<'a> {
    fn of_app(workspace: &'a Workspace, id: &TargetId) -> Option<Self> {
        let (installation, app) = workspace.app(id)?;
        let snapshot = workspace.snapshot_of(id);
        Some(Side {
            applier: installation.expansion.applier(app, snapshot),
            snapshot,
            crds: Cow::Borrowed(installation.crds(app)),
            name: workspace.name_for_ignores(id),
            app: Some((installation, app)),
            resources: app.resources(),
            objects: OnceCell::new(),
        })
    }

    pub(super) fn of_root(workspace: &'a Workspace, id: &TargetId, resources: &'a [Resource], mut crds: Crds) -> Self {
        crds.extend(resources.iter().map(|resource| &resource.node));
        Side {
            applier: Box::new(Kubectl),
            snapshot: &workspace.snapshot,
            crds: Cow::Owned(crds),
            name: workspace.name_for_ignores(id),
            app: None,
            resources,
            objects: OnceCell::new(),
        }
    }

    pub(super) fn destination(&self) -> &'a str {
        self.app.map_or("", |(_, app)| &app.apply.destination)
    }

    /// For objects that name none.
    pub(super) fn namespace(&self) -> &'a str {
        self.app.map_or("", |(_, app)| &app.apply.namespace)
    }

    pub(super) fn objects(&self) -> &IndexMap<ObjectKey, &'a Node> {
        self.objects.get_or_init(|| {
            let mut objects = IndexMap::new();
            for node in self.resources.iter().map(|resource| &resource.node) {
                if self.app.is_none_or(|(installation, app)| installation.is_own(app, node)) {
                    objects.insert(self.key_of(node), node);
                }
            }
            objects
        })
    }

    /// `namespace` is for a manifest that names none, in an app that names none either.
    pub(super) fn as_sent(&self, manifest: &Node, namespace: &str) -> Node {
        // What cannot be printed fails its target, which is reported there.
        let mut node = as_printed(manifest).unwrap_or_else(|_| manifest.clone());
        settle_namespace(&mut node, if namespace.is_empty() { self.namespace() } else { namespace }, &self.crds);
        node
    }

    /// The admission rules of one destination of its cluster, or those of the root.
    pub(super) fn rulebook(&self, destination: &str) -> Rulebook {
        match self.app {
            Some((installation, _)) => rulebooks::of_destination(installation, destination, self.snapshot),
            None => rulebooks::of_root(self.resources, &self.crds, self.snapshot).unwrap_or_default(),
        }
    }

    fn key_of(&self, object: &Node) -> ObjectKey {
        settled_key(Object(object), self.namespace(), &self.crds)
    }

    pub(super) fn address(&self, key: &ObjectKey) -> Address {
        Address { destination: self.destination().to_owned(), key: key.clone() }
    }

    pub(super) fn object_at(&self, address: &Address) -> Option<&'a Node> {
        self.objects().get(&address.key).copied().filter(|_| self.destination() == address.destination)
    }

    /// Whether this is an entry that leaves the object to an app.
    pub(super) fn cedes(&self, object: &Node) -> bool {
        self.app.is_some_and(|(installation, app)| !installation.is_own(app, object))
    }

    /// Where the app's own definition is applied.
    pub(super) fn address_of_definition(&self) -> Option<Address> {
        let (installation, app) = self.app.filter(|(_, app)| !app.id.is_entry())?;
        let parent = installation.expansion.apps.get(&app.parent)?;
        Some(Address { destination: parent.apply.destination.clone(), key: Object(app.definition()).key() })
    }
}
