//! What identifies the items of each list to server-side apply, by a CRD or by the newest built-in types.

use foldhash::HashMap;

use super::crds::{Crds, OpenApiSchema};
use super::types::{self, FieldType, Struct, StructField};
use crate::kube::Object;
use crate::yaml::Node;

/// A place in a resource's schema.
#[derive(Clone, Copy)]
pub(crate) enum SchemaPlace<'a> {
    Struct(&'a Struct),
    /// The field is known for its own value, and not for that value's items.
    BuiltIn(&'a FieldType, Option<&'a StructField>),
    CustomRoot(OpenApiSchema<'a>),
    Custom(OpenApiSchema<'a>),
}

/// The fields that tell the items of a list apart, each with its default. A set has none: its items are their values.
pub(crate) type ItemKeys<'a> = Vec<(&'a str, Option<&'a str>)>;

impl<'a> SchemaPlace<'a> {
    pub(crate) fn of(resource: &Node, crds: &'a Crds) -> Option<Self> {
        match crds.kind_of(resource) {
            Some(kind) => Some(Self::CustomRoot(kind.schema)),
            None => Some(Self::Struct(Object(resource).built_in()?.root())),
        }
    }

    pub(crate) fn field(self, name: &str) -> Option<Self> {
        match self {
            Self::Struct(structure) => structure.field(name).map(|field| Self::BuiltIn(&field.ty, Some(field))),
            Self::BuiltIn(FieldType::Struct(id) | FieldType::StructOrOther(id), _) => {
                Self::Struct(id.get()).field(name)
            }
            Self::BuiltIn(FieldType::Map(inner), _) => Some(Self::BuiltIn(inner, None)),
            Self::BuiltIn(..) => None,
            Self::CustomRoot(_) if name == "metadata" => Some(Self::Struct(types::object_meta())),
            Self::CustomRoot(schema) | Self::Custom(schema) => schema.child(name).map(Self::Custom),
        }
    }

    /// The built-in struct at this place, if it is one.
    pub(crate) fn structure(self) -> Option<&'a Struct> {
        match self {
            Self::Struct(structure) => Some(structure),
            Self::BuiltIn(FieldType::Struct(id), _) => Some(id.get()),
            _ => None,
        }
    }

    pub(crate) fn item(self) -> Option<Self> {
        match self {
            Self::BuiltIn(FieldType::List(inner), _) => Some(Self::BuiltIn(inner, None)),
            Self::Custom(schema) => schema.item().map(Self::Custom),
            _ => None,
        }
    }

    /// `None` for a list that is replaced whole.
    pub(crate) fn identity(self) -> Option<ItemKeys<'a>> {
        let keys: Vec<&str> = match self {
            Self::BuiltIn(_, Some(field)) if field.is_set => return Some(Vec::new()),
            Self::BuiltIn(_, Some(field)) => field.list_keys.clone(),
            Self::Custom(schema) => match schema.text("x-kubernetes-list-type") {
                "set" => return Some(Vec::new()),
                "map" => schema.list("x-kubernetes-list-map-keys").iter().map(Node::text).collect(),
                _ => return None,
            },
            _ => return None,
        };
        let default = |key| match self.item()?.field(key)? {
            Self::Custom(schema) => schema.default().map(Node::text),
            _ => (key == "protocol").then_some("TCP"),
        };
        Some(keys.into_iter().map(|key| (key, default(key))).collect::<Vec<_>>())
            .filter(|identity| !identity.is_empty())
    }
}

/// The items of a list by their keys. Of two with the same keys, the later one counts.
pub(crate) fn by_key<'a>(items: &'a [Node], keys: &ItemKeys) -> HashMap<Vec<String>, &'a Node> {
    items.iter().map(|item| (key_of(item, keys), item)).collect()
}

pub(crate) fn key_of(item: &Node, keys: &ItemKeys) -> Vec<String> {
    let mut values = Vec::new();
    for (name, default) in keys {
        values.push(item.get(name).map(Node::text).or(*default).unwrap_or_default().to_owned());
    }
    values
}
