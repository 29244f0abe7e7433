//! What the generators and transformers of one kustomization work with.

use std::sync::Arc;

use serde::de::DeserializeOwned;

use crate::diagnostic::source::{Sources, Span};
use crate::diagnostic::{Diagnostic, Policy, Result};
use crate::kube::crds::Crds;
use crate::kube::secrets;
use crate::kustomize::load::{Folder, Loader, YamlFile};
use crate::kustomize::resource::{Resource, Step};
use crate::kustomize::set::Set;
use crate::kustomize::{Services, Snapshot};
use crate::options::Options;
use crate::yaml::Node;
use crate::yaml::de::{self, Rules, Text};

pub(crate) struct Context<'a> {
    pub(crate) options: &'a Options,
    pub(crate) policy: &'a Policy,
    pub(crate) services: &'a Services,
    pub(crate) loader: &'a Loader,
    pub(crate) folder: &'a Folder,
    pub(crate) findings: &'a mut Vec<Diagnostic>,
    /// The `openapi` entry of an unrelated kustomization, if its schema is in force here.
    pub(crate) foreign_schema: Span,
    /// The root's CRDs, under `--merge-crd-lists`.
    pub(crate) crds: Option<&'a Crds>,
}

impl<'a> Context<'a> {
    pub(crate) fn new(snapshot: &'a Snapshot, folder: &'a Folder, findings: &'a mut Vec<Diagnostic>) -> Self {
        let Snapshot { options, policy, services, loader, .. } = snapshot;
        Context { options, policy, services, loader, folder, findings, foreign_schema: Span::NONE, crds: None }
    }

    pub(crate) fn sources(&self) -> &'a Sources {
        &self.loader.sources
    }

    /// Ends a step, or one entry of it, if the options ask for a trace.
    pub(crate) fn trace(&self, set: &mut Set, step: impl FnOnce() -> Step, entry: Span) {
        if let Some(name) = &self.options.trace {
            set.record(name, &step(), entry);
        }
    }

    /// Says that a field's value is about to be put elsewhere. One from a Secret stays secret there.
    pub(crate) fn note_copy(&self, source: &Resource, field: &str, value: &Node) {
        if source.id().kind == "Secret" && (field.starts_with("data") || field.starts_with("stringData")) {
            secrets::learn_copied(value, &self.sources().secrets);
        }
    }

    pub(crate) fn yaml(&self, entry: &Text) -> Result<Arc<YamlFile>> {
        self.loader.yaml(self.folder, entry)
    }

    /// The first document of a file of settings.
    pub(crate) fn config(&mut self, entry: &Text) -> Result<Node> {
        self.yaml(entry)?.config(self.findings).cloned()
    }

    /// Reads settings in which kustomize ignores unknown fields.
    pub(crate) fn lenient<T: DeserializeOwned>(&mut self, node: &Node) -> Result<T> {
        de::from_node(node, Rules::Lenient, self.findings)
    }
}
