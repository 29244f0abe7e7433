//! Charts by themselves: each is released once for each of its environments, by plain helm, to a cluster of which
//! nothing is known.

mod environments;
mod release;

use super::app::{App, ApplyMethod, ApplySettings};
use super::applier::Applier;
use super::controller::{Controller, Settled};
use super::gaps::Gap;
use super::helm_upgrade::HelmUpgrade;
use super::id::{AppId, AppKind};
use super::planning::Planning;
use super::recipe::Recipe;
use super::version::VersionClue;
use super::world::{Filing, World};
use crate::diagnostic::{Diagnostic, Result};
use crate::kube::Object;
use crate::yaml::Node;
use environments::GROUP;
pub(crate) use environments::values_file;

pub(super) struct Charts;

impl Controller for Charts {
    fn app_kinds(&self) -> &'static [AppKind] {
        &[AppKind::Release]
    }

    fn app_kind(&self, object: &Node) -> Option<AppKind> {
        (Object(object).group_and_kind() == (GROUP, AppKind::Release.word())).then_some(AppKind::Release)
    }

    fn brings(&self, _: &str, _: &str) -> bool {
        false
    }

    fn reads_group(&self, group: &str) -> bool {
        group == GROUP
    }

    fn filing(&self, _: &Node) -> Filing {
        Filing::default()
    }

    fn version_clue(&self, _: &Node) -> Option<VersionClue> {
        None
    }

    fn has_cluster(&self) -> bool {
        false
    }

    fn plan(&self, id: &AppId, definition: &Node, planning: &mut Planning) -> Result<Recipe> {
        if id.is_entry() { environments::plan(planning) } else { release::plan(definition, planning) }
    }

    /// Each environment is a world of its own.
    fn apply_settings(&self, id: &AppId, definition: &Node, _: &World) -> ApplySettings {
        ApplySettings {
            destination: if id.is_entry() { String::new() } else { format!("{}/{}", id.namespace, id.name) },
            namespace: definition.text_at(&["spec", "namespace"]).to_owned(),
            creates_namespace: true,
            method: ApplyMethod::Helm,
        }
    }

    fn applier<'a>(&self, app: &'a App, cluster: Settled<'a>) -> Box<dyn Applier + 'a> {
        Box::new(HelmUpgrade { app, sources: cluster.sources })
    }

    fn gap(&self, app: &App) -> Gap {
        Gap { destination: Some(app.apply.destination.clone()), namespace: None, is_chart: true }
    }

    fn relations<'a>(&self, _: Settled<'a>) -> Vec<(&'a App, Diagnostic)> {
        Vec::new()
    }
}
