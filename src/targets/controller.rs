//! All that krender knows of one GitOps tool stands behind this trait.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use super::app::{App, ApplySettings};
use super::applier::Applier;
use super::cluster::Cluster;
use super::gaps::{Gap, Gaps};
use super::id::{AppId, AppKind};
use super::planning::Planning;
use super::recipe::Recipe;
use super::version::VersionClue;
use super::world::{Filing, World};
use crate::diagnostic::source::Sources;
use crate::diagnostic::{Diagnostic, Result};
use crate::util::once::OnceMap;
use crate::yaml::Node;

/// A cluster whose apps have settled.
#[derive(Clone, Copy)]
pub(super) struct Settled<'a> {
    pub(super) apps: &'a IndexMap<AppId, App>,
    pub(super) world: &'a World,
    pub(super) gaps: &'a Gaps,
    pub(super) sources: &'a Sources,
    /// The tool's settings that are documents of their own, each parsed once.
    pub(super) settings: &'a OnceMap<String, Option<Node>>,
}

/// Definitions are objects as kubectl reads them.
pub(super) trait Controller: Sync {
    /// The kinds of app that the tool has.
    fn app_kinds(&self) -> &'static [AppKind];

    /// The kind of app that an object defines, if any.
    fn app_kind(&self, object: &Node) -> Option<AppKind>;

    /// Whether a cluster has the CRD of a kind just because it runs this tool.
    fn brings(&self, group: &str, kind: &str) -> bool;

    /// Whether the tool's apps may ask for the objects of an API group.
    fn reads_group(&self, group: &str) -> bool;

    /// How apps find an object, besides by its kind and name.
    fn filing(&self, object: &Node) -> Filing;

    /// What an object says of the tool's own version.
    fn version_clue(&self, object: &Node) -> Option<VersionClue>;

    /// Whether apps of a kind cost so much that they wait until all others have settled.
    fn renders_last(&self, _kind: AppKind) -> bool {
        false
    }

    /// Without a cluster, any object may come from elsewhere, and no definition is applied.
    fn has_cluster(&self) -> bool {
        true
    }

    /// What the settings say of the entry, in the form of a definition.
    fn entry_definition(&self, _cluster: &Cluster) -> Node {
        Node::default()
    }

    fn plan(&self, id: &AppId, definition: &Node, planning: &mut Planning) -> Result<Recipe>;

    /// The files that decide how an app's other inputs are read.
    fn files_of_rules(&self, _inputs: &[PathBuf], _top: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    /// The destination is left empty where that is the cluster that holds the definition.
    fn apply_settings(&self, id: &AppId, definition: &Node, world: &World) -> ApplySettings;

    fn applier<'a>(&self, app: &'a App, cluster: Settled<'a>) -> Box<dyn Applier + 'a>;

    /// Where the objects of an app that could not be rendered would go.
    fn gap(&self, app: &App) -> Gap;

    /// Whether an app applies an object only if it is missing, or only in part, so that another may have it too.
    fn shares(&self, _app: &App, _object: &Node, _sources: &Sources) -> bool {
        false
    }

    /// The findings about how apps relate.
    fn relations<'a>(&self, cluster: Settled<'a>) -> Vec<(&'a App, Diagnostic)>;
}
