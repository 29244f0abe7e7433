//! The generated tables of Kubernetes 1.21.2. A line is decoded when it is first needed.

use std::sync::{LazyLock, OnceLock};

use foldhash::HashMap;
use smol_str::SmolStr;

use super::Shape;

fn rows(table: &'static str) -> impl Iterator<Item = (&'static str, &'static str)> {
    table.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once(' '))
}

/// Whether a kind is cluster-scoped, if kustomize knows it.
pub(super) fn scope(api_version: &str, kind: &str) -> Option<bool> {
    static SCOPES: LazyLock<HashMap<(&str, &str), bool>> = LazyLock::new(|| {
        let entry = |(kind, rest): (_, &'static str)| {
            rest.split_once(' ').map(|(version, scope)| ((version, kind), scope == "cluster"))
        };
        rows(include_str!("scopes.txt")).filter_map(entry).collect()
    });
    let scopes: &HashMap<(&str, &str), bool> = &SCOPES;
    scopes.get(&(api_version, kind)).copied()
}

pub(crate) fn is_cluster_scoped(api_version: &str, kind: &str) -> bool {
    scope(api_version, kind) == Some(true)
}

pub(super) fn shape(name: &str) -> Option<&'static Shape> {
    static SHAPES: LazyLock<HashMap<&str, (&str, OnceLock<Shape>)>> = LazyLock::new(|| {
        rows(include_str!("merge-keys.txt")).map(|(name, fields)| (name, (fields, OnceLock::new()))).collect()
    });
    SHAPES.get(name).map(|(fields, shape)| shape.get_or_init(|| decode(fields)))
}

fn decode(fields: &'static str) -> Shape {
    let reference = |name: &'static str| Shape { reference: Some(SmolStr::new_static(name)), ..Shape::default() };
    if let Some(name) = fields.strip_prefix('=') {
        return reference(name);
    }
    let field = |(name, shape): (&'static str, &'static str)| {
        let shape = match shape.strip_prefix('[').and_then(|list| list.split_once(']')) {
            Some((item, keys)) => Shape {
                items: (!item.is_empty()).then(|| Box::new(reference(item))),
                merge_keys: Some(keys.split_terminator(',').map(SmolStr::new_static).collect()),
                ..Shape::default()
            },
            None => reference(shape),
        };
        (SmolStr::new_static(name), shape)
    };
    Shape {
        fields: fields.split(' ').filter_map(|field| field.split_once('=')).map(field).collect(),
        ..Shape::default()
    }
}
