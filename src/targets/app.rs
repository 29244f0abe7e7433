//! One app: where it is defined, what it read and asked for, and what came of it.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::chart_use::ChartUse;
use super::id::AppId;
use super::inputs::Inputs;
use super::outcome::Outcome;
use super::world::{self, Answer, Query};
use crate::diagnostic::source::Span;
use crate::diagnostic::{Diagnostic, code};
use crate::kube::ObjectKey;
use crate::kustomize::resource::Resource;
use crate::yaml::Node;

/// How an app's objects are applied.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct ApplySettings {
    /// The cluster that gets the objects. Empty for the one that runs the controller.
    pub(crate) destination: String,
    /// For objects that name none. Empty if they have to.
    pub(crate) namespace: String,
    pub(crate) creates_namespace: bool,
    pub(crate) method: ApplyMethod,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum ApplyMethod {
    /// A person or a script runs kubectl, with flags that are not known.
    #[default]
    Kubectl,
    /// With the last-applied annotation.
    ClientSide,
    ServerSide,
    /// The whole object is sent, and nothing is merged.
    Replace,
    Helm,
}

/// What came of one definition, with all that it depends on. It holds in any state of the files that leaves those alone.
pub(super) struct Rendering {
    pub(super) definition: Node,
    pub(super) inputs: Inputs,
    pub(super) answers: Vec<(Query, Answer)>,
    pub(super) outcome: Outcome,
    pub(super) charts: Vec<ChartUse>,
    /// The objects that other apps may ask for, as kubectl reads them.
    pub(super) supplies: Vec<Node>,
    /// Objects held back because a dependency of this app is missing.
    pub(super) withheld: Vec<Node>,
    pub(super) missing_dependency: Option<ObjectKey>,
}

#[derive(Clone)]
pub(crate) struct App {
    pub(crate) id: AppId,
    /// The app that renders the definition.
    pub(crate) parent: AppId,
    pub(crate) apply: ApplySettings,
    pub(super) rendering: Arc<Rendering>,
    /// Takes the place of the app's own error, where another app is the cause of that.
    pub(super) excuse: Option<Outcome>,
}

impl App {
    pub(crate) fn definition(&self) -> &Node {
        &self.rendering.definition
    }

    pub(crate) fn inputs(&self) -> &Inputs {
        &self.rendering.inputs
    }

    pub(crate) fn outcome(&self) -> &Outcome {
        self.excuse.as_ref().unwrap_or(&self.rendering.outcome)
    }

    pub(crate) fn resources(&self) -> &[Resource] {
        self.outcome().rendered().map_or(&[], |built| &built.resources)
    }

    pub(crate) fn findings(&self) -> &[Diagnostic] {
        self.outcome().rendered().map_or(&[], |built| &built.findings)
    }

    /// Whether the cluster may get objects from this app that are not known here.
    pub(crate) fn is_incomplete(&self) -> bool {
        self.outcome().error().is_some() || self.findings().iter().any(|it| it.code == Some(code::SKIPPED_APP))
    }

    /// The first object that the app needs, and that no app supplies.
    pub(crate) fn missing_dependency(&self) -> Option<&ObjectKey> {
        self.rendering.missing_dependency.as_ref()
    }

    /// Where to point when a message is about the app as a whole.
    pub(crate) fn span(&self) -> Span {
        name_span(self.definition())
    }

    /// Where the definition has a field of its `spec`, or else its name.
    pub(super) fn field_span(&self, field: &str) -> Span {
        let entry = self.definition().get("spec").and_then(Node::as_map).and_then(|spec| spec.entry(field));
        entry.map_or(Span::NONE, |entry| entry.key.span).or(self.span())
    }

    /// Whether two definitions have the same in some fields of their `spec`.
    pub(super) fn agrees_with(&self, other: &App, fields: &[&str]) -> bool {
        fields.iter().all(|&field| {
            match (self.definition().at(&["spec", field]), other.definition().at(&["spec", field])) {
                (Some(own), Some(others)) => own.same_content(others),
                (own, others) => own.is_none() && others.is_none(),
            }
        })
    }

    /// Flux's variables for the app's objects, each with the place that has the last word on it.
    pub(crate) fn variables(&self) -> Vec<(String, Span)> {
        let Some(post_build) = self.definition().at(&["spec", "postBuild"]) else { return Vec::new() };
        let mut variables = BTreeMap::new();
        for reference in post_build.get("substituteFrom").map_or(&[][..], Node::items) {
            let (kind, name) = (reference.text_at(&["kind"]), reference.text_at(&["name"]));
            for (query, answer) in &self.rendering.answers {
                if matches!(query, Query::Object(key) if key.kind == kind && key.name == name) {
                    let data = answer.objects.iter().flat_map(world::data);
                    variables.extend(data.map(|datum| (datum.key.to_owned(), datum.span)));
                }
            }
        }
        for entry in post_build.get("substitute").map_or(&[][..], Node::entries) {
            variables.insert(entry.key.text.to_string(), entry.value.span);
        }
        variables.into_iter().collect()
    }

    pub(crate) fn charts(&self) -> &[ChartUse] {
        &self.rendering.charts
    }

    /// Whether a chart of the app asks if the cluster serves an API of this group.
    pub(crate) fn asks_about_group(&self, group: &str) -> bool {
        self.rendering
            .answers
            .iter()
            .any(|(query, _)| matches!(query, Query::Api(api) if api.split('/').next() == Some(group)))
    }

    /// Where the definition says in which namespace the objects go.
    pub(crate) fn namespace_span(&self) -> Span {
        let paths: [&[&str]; 3] =
            [&["spec", "targetNamespace"], &["spec", "destination", "namespace"], &["metadata", "namespace"]];
        paths.iter().find_map(|path| self.definition().at(path)).map_or(Span::NONE, |node| node.span)
    }

    /// Whether another state of the files took over this app's rendering, and applies it in the same way.
    pub(crate) fn is_same_as(&self, other: &App) -> bool {
        Arc::ptr_eq(&self.rendering, &other.rendering)
            && self.apply == other.apply
            && self.outcome().status() == other.outcome().status()
    }

    /// Where the definition is written, and each object that the app got from another.
    pub(crate) fn terms(&self) -> impl Iterator<Item = Span> {
        let objects = self.rendering.answers.iter().flat_map(|(_, answer)| &answer.objects);
        objects.map(|object| object.span).chain([self.span()])
    }

    /// The apps that this one takes a variable, a value, a source or a setting from.
    pub(crate) fn suppliers(&self) -> impl Iterator<Item = &AppId> {
        self.rendering.answers.iter().flat_map(|(_, answer)| &answer.suppliers)
    }
}

pub(super) fn name_span(definition: &Node) -> Span {
    definition.at(&["metadata", "name"]).map_or(definition.span, |name| name.span)
}
