//! What kustomize knows of each kind: which lists merge and by which keys, and whether it has a namespace.

mod builtin;
mod openapi;

use std::sync::atomic::{AtomicBool, Ordering};

use smol_str::SmolStr;

pub(crate) use builtin::is_cluster_scoped as is_builtin_cluster_scoped;
pub(crate) use openapi::{OpenApi, shape_from_comment};

/// The one version that `openapi: {version: ...}` may name.
pub(crate) const BUILTIN_VERSION: &str = "v1.21.2";

/// References are followed this far, so that a schema cannot loop.
const LONGEST_REFERENCE_CHAIN: usize = 32;

/// The part of a schema that decides how a patch merges.
#[derive(Debug, Default)]
pub(crate) struct Shape {
    /// The name of the shape that stands in for this one.
    reference: Option<SmolStr>,
    fields: Vec<(SmolStr, Shape)>,
    other_fields: Option<Box<Shape>>,
    items: Option<Box<Shape>>,
    /// Present if this is a list that merges. No keys means a set of scalars.
    pub(crate) merge_keys: Option<Vec<SmolStr>>,
}

/// The built-in schema, a kustomization's own, or both.
#[derive(Debug, Default)]
pub(crate) struct Schema {
    custom: Option<(OpenApi, Layering)>,
    /// Kept only in a build where some kustomization has `openapi`.
    usage: Option<Usage>,
}

/// kustomize keeps one global schema and adds to it, so a custom one meets whatever has been loaded before it.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Layering {
    Alone,
    OverBuiltin,
    UnderBuiltin,
}

#[derive(Debug, Default)]
struct Usage {
    merged: AtomicBool,
    met_unknown_kind: AtomicBool,
}

impl Schema {
    /// The built-in schema, remembering how it is used in case a custom one follows.
    pub(crate) fn watched() -> Self {
        Schema { custom: None, usage: Some(Usage::default()) }
    }

    pub(crate) fn is_watched(&self) -> bool {
        self.usage.is_some()
    }

    pub(crate) fn has_been_used(&self) -> bool {
        self.layering() != Layering::Alone
    }

    fn layering(&self) -> Layering {
        match &self.usage {
            Some(usage) if usage.merged.load(Ordering::Relaxed) => Layering::OverBuiltin,
            Some(usage) if usage.met_unknown_kind.load(Ordering::Relaxed) => Layering::UnderBuiltin,
            _ => Layering::Alone,
        }
    }

    /// The schema in force once `custom` is named.
    pub(crate) fn followed_by(&self, custom: OpenApi) -> Self {
        Schema { custom: Some((custom, self.layering())), ..Schema::watched() }
    }

    pub(crate) fn is_cluster_scoped(&self, api_version: &str, kind: &str) -> bool {
        builtin::scope(api_version, kind).unwrap_or_else(|| {
            if let Some(usage) = &self.usage {
                usage.met_unknown_kind.store(true, Ordering::Relaxed);
            }
            self.custom.as_ref().is_some_and(|(custom, _)| custom.is_cluster_scoped(api_version, kind))
        })
    }

    pub(crate) fn of_kind(&self, api_version: &str, kind: &str) -> Option<&Shape> {
        if let Some(usage) = &self.usage {
            usage.merged.store(true, Ordering::Relaxed);
        }
        self.resolve(self.named(&format!("{api_version}/{kind}"))?)
    }

    pub(crate) fn of_field<'a>(&'a self, shape: &'a Shape, name: &str) -> Option<&'a Shape> {
        let field = shape.fields.iter().find(|(field, _)| field == name).map(|(_, shape)| shape);
        self.resolve(field.or(shape.other_fields.as_deref())?)
    }

    pub(crate) fn of_items<'a>(&'a self, shape: &'a Shape) -> Option<&'a Shape> {
        self.resolve(shape.items.as_deref()?)
    }

    pub(crate) fn resolve<'a>(&'a self, mut shape: &'a Shape) -> Option<&'a Shape> {
        for _ in 0..LONGEST_REFERENCE_CHAIN {
            match &shape.reference {
                Some(name) => shape = self.named(name)?,
                None => return Some(shape),
            }
        }
        None
    }

    fn named(&self, name: &str) -> Option<&Shape> {
        match &self.custom {
            None => builtin::shape(name),
            Some((custom, Layering::Alone)) => custom.shape(name),
            Some((custom, Layering::OverBuiltin)) => custom.shape(name).or_else(|| builtin::shape(name)),
            Some((custom, Layering::UnderBuiltin)) => builtin::shape(name).or_else(|| custom.shape(name)),
        }
    }
}
