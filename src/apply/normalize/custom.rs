//! Respelling a custom resource by its CRD. The server keeps its values as written, but drops nulls and adds defaults.

use super::Normalization;
use crate::kube::crds::OpenApiSchema;
use crate::yaml::{Key, Node};

pub(super) fn resource(resource: &mut Node, schema: OpenApiSchema, pass: &mut Normalization) {
    value(resource, schema, false, pass);
}

/// Client-side apply replaces every list of a custom resource whole, so only inside one do these matter.
fn value(node: &mut Node, schema: OpenApiSchema, in_list: bool, pass: &mut Normalization) {
    if let (Some(items), Some(item_schema)) = (node.as_list_mut(), schema.item()) {
        items.iter_mut().for_each(|item| value(item, item_schema, true, pass));
    }
    let span = node.span;
    let Some(map) = node.as_map_mut() else { return };
    map.retain(|entry| {
        let Some(child) = schema.child(&entry.key.text) else { return true };
        value(&mut entry.value, child, in_list, pass);
        let is_dropped = in_list && entry.value.is_null() && !child.has("nullable");
        if is_dropped {
            pass.dropped(&entry.key, None);
        }
        !is_dropped
    });
    for (name, child) in schema.properties().filter(|_| in_list) {
        if let Some(default) = child.default().filter(|_| map.get(name).is_none()) {
            let mut default = default.clone();
            value(&mut default, child, true, &mut Normalization::default());
            map.push(Key::quoted(name, span), default);
            pass.filled(span, name);
        }
    }
}
