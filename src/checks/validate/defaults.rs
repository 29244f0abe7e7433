//! A custom resource as the server validates it: with its defaults, and without what it discards.

use crate::kube::crds::{CustomKind, OpenApiSchema};
use crate::kube::printed::written_at;
use crate::yaml::{Key, Node};

pub(crate) fn as_stored(object: &Node, kind: &CustomKind) -> Node {
    let mut object = object.clone();
    complete(&mut object, kind.schema);
    if let Some(map) = object.as_map_mut().filter(|_| kind.has_status_subresource) {
        map.remove("status");
    }
    object
}

pub(super) fn complete(node: &mut Node, schema: OpenApiSchema) {
    let span = node.span;
    if let (Some(item_schema), Some(items)) = (schema.item(), node.as_list_mut()) {
        for item in items {
            if let Some(default) = item_schema.default().filter(|_| item.is_null() && !item_schema.has("nullable")) {
                *item = written_at(default, item.span);
            }
            complete(item, item_schema);
        }
    }
    let Some(map) = node.as_map_mut() else { return };
    map.retain(|entry| {
        let Some(child) = schema.child(&entry.key.text) else { return !entry.value.is_null() };
        complete(&mut entry.value, child);
        !entry.value.is_null() || child.has("nullable")
    });
    for (name, child) in schema.properties() {
        if let Some(default) = child.default().filter(|_| map.get(name).is_none()) {
            let mut value = written_at(default, span);
            complete(&mut value, child);
            map.push(Key::quoted(name, span), value);
        }
    }
}
