//! Which value of a custom resource was which before an update.

use foldhash::HashMap;

use crate::checks::faults::address;
use crate::kube::crds::OpenApiSchema;
use crate::kube::lists::{SchemaPlace, by_key, key_of};
use crate::yaml::Node;

/// The old values, by the addresses of the new ones. Empty for a creation.
#[derive(Default)]
pub(super) struct Past<'a>(HashMap<usize, &'a Node>);

impl<'a> Past<'a> {
    /// The server pairs the entries of maps, and the items of lists of type `map`. Other items have no past.
    pub(super) fn correlate(&mut self, new: &Node, old: &'a Node, schema: OpenApiSchema) {
        if old.is_null() {
            return;
        }
        self.0.insert(address(new), old);
        for entry in new.entries() {
            if let (Some(old), Some(child)) = (old.get(&entry.key.text), schema.child(&entry.key.text)) {
                self.correlate(&entry.value, old, child);
            }
        }
        let keys = SchemaPlace::Custom(schema).identity().filter(|keys| !keys.is_empty());
        let (Some(keys), Some(item_schema)) = (keys, schema.item()) else { return };
        let old_items = by_key(old.items(), &keys);
        for item in new.items() {
            if let Some(old) = old_items.get(&key_of(item, &keys)) {
                self.correlate(item, old, item_schema);
            }
        }
    }

    pub(super) fn of(&self, new: &Node) -> Option<&'a Node> {
        self.0.get(&address(new)).copied()
    }

    pub(super) fn is_unchanged(&self, new: &Node) -> bool {
        self.of(new).is_some_and(|old| old.same_content(new))
    }
}
