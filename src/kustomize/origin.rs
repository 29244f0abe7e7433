//! The annotations that `buildMetadata` asks for: where a resource came from, and what transformed it.

use smol_str::SmolStr;

use crate::diagnostic::Result;
use crate::diagnostic::source::{SourceName, Sources, Span};
use crate::fetch::GitUrl;
use crate::go;
use crate::kustomize::resource::Resource;
use crate::kustomize::resource::metadata::{self, ANNOTATIONS};
use crate::yaml::{self, Key, Node, preserve};

pub(crate) const ORIGIN: &str = "config.kubernetes.io/origin";
pub(crate) const TRANSFORMATIONS: &str = "alpha.config.kubernetes.io/transformations";

/// A file or a folder, as a path from the root or within a repository.
#[derive(Clone, Debug, Default)]
pub(crate) struct Origin {
    pub(crate) path: String,
    pub(crate) repo: String,
    pub(crate) reference: String,
}

/// An origin, ready to be put in annotations.
pub(crate) struct Stamp(Node);

fn fields<const N: usize>(fields: [(&'static str, &str); N]) -> yaml::Map {
    let present = fields.into_iter().filter(|(_, value)| !value.is_empty());
    present.map(|(key, value)| (Key::new(key, Span::NONE), Node::string(SmolStr::new(value), Span::NONE))).collect()
}

impl Origin {
    pub(crate) fn join(&self, entry: &str) -> Origin {
        if let Some(url) = GitUrl::parse(entry) {
            // kustomize does this for files on web servers too, and lets a placeholder of its own stand for the top.
            let path = go::path::clean(&url.directory);
            let path = if path == "." { "notCloned".to_owned() } else { path };
            return Origin { path, repo: url.repository, reference: url.reference };
        }
        let joined = if self.path.is_empty() { entry.to_owned() } else { format!("{}/{entry}", self.path) };
        Origin { path: go::path::clean(&joined), ..self.clone() }
    }

    /// For the resources in this file.
    pub(crate) fn stamp(&self) -> Stamp {
        Stamp(Node::map(fields([("path", &self.path), ("repo", &self.repo), ("ref", &self.reference)]), Span::NONE))
    }

    /// For the work of a plugin that this file configures.
    pub(crate) fn stamp_of(&self, [api_version, kind, name, namespace]: [&str; 4]) -> Stamp {
        let mut origin = fields([("repo", &self.repo), ("ref", &self.reference), ("configuredIn", &self.path)]);
        let plugin = fields([("apiVersion", api_version), ("kind", kind), ("name", name), ("namespace", namespace)]);
        origin.push(Key::new("configuredBy", Span::NONE), Node::map(plugin, Span::NONE));
        Stamp(Node::map(origin, Span::NONE))
    }
}

impl Stamp {
    /// For the work of the plugin that a resource configures, if that has an origin.
    pub(crate) fn of_plugin(config: &Resource, sources: &Sources) -> Result<Option<Stamp>> {
        let Some(written) = config.node.at(&["metadata", ANNOTATIONS, ORIGIN]) else { return Ok(None) };
        let text = sources.add(SourceName::Embedded(written.span), written.text().to_owned())?;
        let origin = yaml::parse_config(&text, &mut Vec::new())?;
        let [path, repo, reference] = ["path", "repo", "ref"].map(|field| origin.text_at(&[field]).to_owned());
        let id = config.id();
        Ok(Some(Origin { path, repo, reference }.stamp_of([&id.api_version, &id.kind, &id.name, &id.namespace])))
    }

    /// Marks what was read from a file. Unlike the other marks, this leaves its other annotations as they were written.
    pub(crate) fn mark_read(&self, resource: &mut Resource) {
        let span = resource.span();
        if let Some(annotations) =
            resource.node.get_mut("metadata").and_then(|metadata| metadata.ensure_map(ANNOTATIONS))
        {
            annotations.insert(Key::new(ORIGIN, span), Node::string(preserve::print(&self.0), span));
        }
    }

    fn set_origin(&self, resource: &mut Resource) -> Result<()> {
        let span = resource.span();
        metadata::annotate(&mut resource.node, ORIGIN, &preserve::print(&self.0), span)
    }

    /// Marks what a generator made, unless that says where it came from itself.
    pub(crate) fn mark_generated(&self, resource: &mut Resource) -> Result<()> {
        if metadata::get(&resource.node, ANNOTATIONS, ORIGIN).is_some() { Ok(()) } else { self.set_origin(resource) }
    }

    /// A resource with no origin yet is one that the transformer made.
    pub(crate) fn mark_transformed(&self, resource: &mut Resource) -> Result<()> {
        if metadata::get(&resource.node, ANNOTATIONS, ORIGIN).is_none() {
            return self.set_origin(resource);
        }
        let earlier = metadata::get(&resource.node, ANNOTATIONS, TRANSFORMATIONS).unwrap_or("");
        let list = earlier.to_owned() + &preserve::print(&Node::list(vec![self.0.clone()], Span::NONE));
        let span = resource.span();
        metadata::annotate(&mut resource.node, TRANSFORMATIONS, &list, span)
    }
}
