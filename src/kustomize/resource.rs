//! One Kubernetes object, with what the build remembers of it.

mod bookkeeping;
mod history;
mod id;
pub(crate) mod metadata;
mod read;
mod slips;
mod trail;

use std::sync::Arc;

use smol_str::SmolStr;

pub(crate) use bookkeeping::{INTERNAL_PREFIX, is_internal_annotation};
pub(crate) use history::{Affixes, History};
pub(crate) use id::{CLUSTER, Gvk, Id, Identity, effective_namespace, kind_order, split_api_version};
pub(crate) use read::{check_identity, is_wrapper, read_resources};
pub(crate) use trail::{EVERY_NAME, Step, Trail, Version};

use crate::diagnostic::Result;
use crate::diagnostic::source::Span;
use crate::kustomize::schema::Schema;
use crate::kustomize::slip::Slip;
use crate::yaml::Node;
use crate::yaml::de::Text;

/// What a generated resource does when the build already has one with its id.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Behavior {
    #[default]
    Unspecified,
    Create,
    Replace,
    Merge,
}

impl Behavior {
    pub(crate) const NAMES: [(&str, Behavior); 4] = [
        ("unspecified", Self::Unspecified),
        ("create", Self::Create),
        ("replace", Self::Replace),
        ("merge", Self::Merge),
    ];

    /// kustomize takes a word that it does not know as no word at all.
    pub(crate) fn parse(word: &str) -> Self {
        Self::NAMES.iter().find(|(name, _)| *name == word).map_or(Self::Unspecified, |&(_, behavior)| behavior)
    }

    pub(crate) fn name(self) -> &'static str {
        Self::NAMES[self as usize].0
    }
}

/// What kustomize keeps in internal annotations.
#[derive(Clone, Debug, Default)]
pub(crate) struct Bookkeeping {
    pub(crate) history: History,
    /// Set on whatever a generator made.
    pub(crate) behavior: Option<Behavior>,
    pub(crate) needs_hash: bool,
    /// `namespace` passes over what helm rendered.
    pub(crate) from_helm: bool,
    /// The namespace that its chart was given, at the place to blame if it ends up with none. kustomize has no such record.
    pub(crate) chart_namespace: Option<Arc<Text>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Resource {
    /// Change it within `Set::edit`, which rereads the id afterwards.
    pub(crate) node: Node,
    id: Id,
    pub(crate) books: Bookkeeping,
    /// The vars that take their value from this resource.
    pub(crate) vars: Vec<SmolStr>,
    pub(crate) trail: Trail,
    /// Those that the root has yet to judge.
    pub(crate) slips: Vec<Slip>,
    links: u16,
}

impl Resource {
    /// Takes over any internal annotations that the node has.
    pub(crate) fn new(node: Node) -> Self {
        let mut resource = Resource {
            id: Id::of(&node),
            node,
            books: Bookkeeping::default(),
            vars: Vec::new(),
            trail: Trail::default(),
            slips: Vec::new(),
            links: 0,
        };
        resource.absorb_bookkeeping();
        resource
    }

    pub(crate) fn id(&self) -> &Id {
        &self.id
    }

    /// Where to point when a message is about the resource as a whole.
    pub(crate) fn span(&self) -> Span {
        self.node.span
    }

    pub(crate) fn gvk(&self) -> Gvk<'_> {
        self.id.gvk()
    }

    /// The kind, name and namespace that it was first known by.
    pub(crate) fn original(&self) -> Identity<'_> {
        self.books.history.first().unwrap_or_else(|| self.id.identity())
    }

    /// The original kind, in today's group and version.
    pub(crate) fn original_gvk(&self) -> Gvk<'_> {
        Gvk { kind: self.original().kind, ..self.gvk() }
    }

    /// The current identity, and then every earlier one.
    pub(crate) fn identities(&self) -> impl Iterator<Item = Identity<'_>> {
        std::iter::once(self.id.identity()).chain(self.books.history.identities())
    }

    /// Whether it has, or ever had, this id.
    pub(crate) fn answers_to(&self, id: &Id) -> bool {
        self.id.api_version == id.api_version && self.identities().any(|identity| identity == id.identity())
    }

    /// Records the current id before the entry at `cause` changes it.
    pub(crate) fn remember_id(&mut self, cause: Span) -> Result<()> {
        self.books.history.push(self.id.identity(), cause);
        self.keep_annotations_map()
    }

    /// Rereads the id from the tree, and says whether it changed.
    pub(crate) fn refresh_id(&mut self, schema: &Schema) -> bool {
        self.id.refresh(&self.node, schema)
    }

    /// Takes the tree out, leaving its position behind.
    pub(crate) fn take_tree(&mut self) -> Node {
        let placeholder = Node::untyped("", self.node.span);
        std::mem::replace(&mut self.node, placeholder)
    }

    pub(crate) fn rescope(&mut self, schema: &Schema) {
        self.id.cluster_scoped = schema.is_cluster_scoped(&self.id.api_version, &self.id.kind);
    }

    /// The first of `count` unused link numbers, if that many are left.
    pub(crate) fn reserve_links(&mut self, count: usize) -> Option<u16> {
        let last = u16::try_from(usize::from(self.links) + count).ok()?;
        Some(std::mem::replace(&mut self.links, last) + 1)
    }
}

impl std::fmt::Display for Resource {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.id.fmt(f)
    }
}
