//! An object as the API server holds it: with its defaults, and without the values that it cannot tell from none.

mod defaults;

use super::base64;
use super::printed::{self, as_str, is_unset};
use super::types::{self, FieldType, Struct};
use crate::yaml::{Key, Node};

/// What a manifest says of these, the server passes over.
const SERVERS_METADATA: [&str; 6] =
    ["creationTimestamp", "generation", "managedFields", "resourceVersion", "selfLink", "uid"];

/// Takes an object in its printed form. Quantities keep their spelling, and have to be compared by value.
pub(crate) fn built_in(object: &Node, root: &Struct) -> Node {
    let mut stored = object.clone();
    complete(&mut stored, root);
    if let Some(map) = stored.as_map_mut() {
        map.remove("status");
    }
    drop_servers_metadata(&mut stored);
    stored
}

/// For a custom resource, of which only `metadata` has a built-in type.
pub(crate) fn complete_metadata(object: &mut Node) {
    if let Some(metadata) = object.get_mut("metadata") {
        complete(metadata, types::object_meta());
    }
    drop_servers_metadata(object);
}

fn drop_servers_metadata(object: &mut Node) {
    if let Some(metadata) = object.get_mut("metadata").and_then(Node::as_map_mut) {
        metadata.retain(|entry| !SERVERS_METADATA.contains(&entry.key.text.as_str()));
    }
}

/// A default may bring a struct that has defaults of its own, and may depend on which fields are unset.
fn complete(node: &mut Node, structure: &Struct) {
    let span = node.span;
    let Some(map) = node.as_map_mut() else { return };
    map.retain(|entry| structure.field(&entry.key.text).is_none_or(|field| !is_unset(&entry.value, field)));
    defaults::fill(node, structure);

    let Some(map) = node.as_map_mut() else { return };
    for field in &structure.fields {
        // Go has such a struct even where the manifest lacks it, and fills in its defaults.
        if is_always_there(field) && map.get(field.name).is_none() {
            map.push(Key::quoted(field.name, span), Node::empty_map(span));
        }
    }
    map.retain(|entry| {
        let Some(field) = structure.field(&entry.key.text) else { return true };
        complete_value(&mut entry.value, &field.ty);
        let is_empty_struct = is_always_there(field) && entry.value.is_null_or_empty();
        !is_empty_struct && !is_unset(&entry.value, field)
    });
}

fn is_always_there(field: &types::StructField) -> bool {
    !field.pointer && matches!(field.ty, FieldType::Struct(_))
}

fn complete_value(node: &mut Node, ty: &FieldType) {
    match ty {
        FieldType::Struct(id) | FieldType::StructOrOther(id) => complete(node, id.get()),
        FieldType::List(item_type) => {
            for item in node.as_list_mut().into_iter().flatten() {
                complete_value(item, item_type);
            }
        }
        FieldType::Map(value_type) => {
            let Some(map) = node.as_map_mut() else { return };
            map.retain(|entry| {
                complete_value(&mut entry.value, value_type);
                !entry.value.is_null()
            });
        }
        FieldType::Bytes => {
            if let Some(bytes) = as_str(node).and_then(base64::decode) {
                *node = printed::string(base64::encode(&bytes), node.span);
            }
        }
        _ => {}
    }
}
