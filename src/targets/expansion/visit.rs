//! Rendering one app: plan it, run the plan, and pick out what other apps may ask for.

use crate::diagnostic::{Diagnostic, Level, Result};
use crate::kube::Object;
use crate::kube::apis::group_of;
use crate::kube::printed::{as_printed, string};
use crate::kube::secrets;
use crate::kustomize::engine::Built;
use crate::targets::app::{Rendering, name_span};
use crate::targets::controller::Controller;
use crate::targets::id::AppId;
use crate::targets::inputs::Inputs;
use crate::targets::outcome::Outcome;
use crate::targets::planning::Planning;
use crate::targets::room::AppRoom;
use crate::targets::sources::ClusterSources;
use crate::targets::world::{Answer, Query, World};
use crate::yaml::{Key, Node};

pub(super) struct Visit<'a> {
    pub(super) sources: &'a ClusterSources,
    pub(super) controller: &'a dyn Controller,
    pub(super) world: &'a World,
    pub(super) room: &'a AppRoom<'a>,
    pub(super) id: &'a AppId,
    pub(super) definition: &'a Node,
}

impl Visit<'_> {
    pub(super) fn render(&self) -> Rendering {
        let mut planning = Planning::new(self.sources, self.world, self.id, self.room);
        let recipe = self.controller.plan(self.id, self.definition, &mut planning);
        let Planning { answers, mut inputs, findings, charts, missing_dependency, skipped_for, .. } = planning;
        inputs.paths.extend(self.controller.files_of_rules(&inputs.paths, &self.sources.top));

        let mut supplies = Vec::new();
        let mut result = skipped_for.map_or(recipe, Err).and_then(|recipe| {
            let mut built = recipe.run(self.sources)?;
            built.findings.splice(0..0, findings);
            supplies = self.supplies(&built)?;
            if self.id.is_entry() && !self.controller.has_cluster() {
                built.resources.clear();
            }
            Ok(built)
        });
        let mut withheld = Vec::new();
        if let Some((_, error)) = &missing_dependency {
            // Someone applies such an object once by hand, and the app keeps it up from then on.
            (supplies, withheld) = supplies.into_iter().partition(|object| is_asked_for(object, &answers));
            result = Err(error.clone());
        }
        Rendering {
            definition: self.definition.clone(),
            inputs,
            answers,
            outcome: Outcome::of_app(result.map_err(|error| self.blame(error))),
            charts,
            supplies,
            withheld,
            missing_dependency: missing_dependency.map(|(missing, _)| missing),
        }
    }

    pub(super) fn fail(&self, error: Diagnostic) -> Rendering {
        Rendering {
            definition: self.definition.clone(),
            inputs: Inputs::default(),
            answers: Vec::new(),
            outcome: Outcome::Failed(self.blame(error)),
            charts: Vec::new(),
            supplies: Vec::new(),
            withheld: Vec::new(),
            missing_dependency: None,
        }
    }

    fn blame(&self, mut error: Diagnostic) -> Diagnostic {
        error.level = Level::Error;
        error.at(name_span(self.definition))
    }

    fn supplies(&self, built: &Built) -> Result<Vec<Node>> {
        let namespace = self.controller.apply_settings(self.id, self.definition, self.world).namespace;
        let mut supplies = Vec::new();
        for object in built.resources.iter().map(|resource| &resource.node) {
            secrets::learn(object, &self.sources.snapshot.sources().secrets);
            if World::takes(object)
                || self.controller.reads_group(group_of(object.text_at(&["apiVersion"])))
                || self.controller.version_clue(object).is_some()
            {
                supplies.push(as_supplied(object, &namespace)?);
            }
        }
        Ok(supplies)
    }
}

fn is_asked_for(object: &Node, answers: &[(Query, Answer)]) -> bool {
    let query = Query::Object(Object(object).key_without_group());
    answers.iter().any(|(asked, _)| *asked == query)
}

/// An object as other apps find it in the cluster.
pub(super) fn as_supplied(object: &Node, namespace: &str) -> Result<Node> {
    match object.text_at(&["kind"]) {
        // Only its names are read, and it may be huge.
        "CustomResourceDefinition" => return Ok(object.clone()),
        "Namespace" => return as_printed(object),
        _ => {}
    }
    let span = object.span;
    let mut object = as_printed(object)?;
    if object.text_at(&["metadata", "namespace"]).is_empty()
        && let Some(metadata) = object.ensure_map("metadata")
    {
        let namespace = if namespace.is_empty() { "default" } else { namespace };
        metadata.insert(Key::new("namespace", span), string(namespace, span));
    }
    Ok(object)
}
