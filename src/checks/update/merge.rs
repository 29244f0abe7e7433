//! What an apply sends to be stored. It removes what the old manifest set and the new one does not, and leaves what the
//! server itself filled in.

use crate::kube::lists::{ItemKeys, SchemaPlace, by_key, key_of};
use crate::kube::printed::written_at;
use crate::targets::ApplyMethod;
use crate::yaml::{Key, Node};

pub(super) fn applied(live: &Node, old: &Node, new: &Node, declared: SchemaPlace, method: ApplyMethod) -> Node {
    let mut merged = new.clone();
    match method {
        ApplyMethod::Replace => {}
        ApplyMethod::ServerSide => MergeSide::Server.merge(&mut merged, live, Some(old), declared),
        ApplyMethod::Kubectl | ApplyMethod::ClientSide | ApplyMethod::Helm => {
            MergeSide::Client.merge(&mut merged, live, Some(old), declared);
        }
    }
    merged
}

#[derive(Clone, Copy, PartialEq)]
enum MergeSide {
    /// A three-way strategic merge patch.
    Client,
    Server,
}

impl MergeSide {
    /// Adds to `new` what stays of `live`.
    fn merge(self, new: &mut Node, live: &Node, old: Option<&Node>, declared: SchemaPlace) {
        if new.as_map().is_some() {
            self.merge_map(new, live, old, declared);
        } else if let (Some(keys), Some(item)) = (self.item_keys(declared), declared.item()) {
            self.merge_list(new, live, old, &keys, item);
        }
    }

    fn merge_map(self, new: &mut Node, live: &Node, old: Option<&Node>, declared: SchemaPlace) {
        let span = new.span;
        let clears_other_keys = self == MergeSide::Client && retains_only_written_keys(declared);
        let Some(map) = new.as_map_mut() else { return };
        for entry in live.entries() {
            let name = entry.key.text.as_str();
            let written_before = old.and_then(|old| old.get(name));
            if let Some(value) = map.get_mut(name) {
                if let Some(field) = declared.field(name) {
                    self.merge(value, &entry.value, written_before, field);
                }
            } else if written_before.is_none() && !clears_other_keys {
                map.push(Key::quoted(name, span), written_at(&entry.value, span));
            }
        }
    }

    fn merge_list(self, new: &mut Node, live: &Node, old: Option<&Node>, keys: &ItemKeys, declared: SchemaPlace) {
        let live_items = by_key(live.items(), keys);
        let old_items = by_key(old.map_or(&[], Node::items), keys);
        for item in new.as_list_mut().into_iter().flatten() {
            let key = key_of(item, keys);
            if let Some(live_item) = live_items.get(&key) {
                self.merge(item, live_item, old_items.get(&key).copied(), declared);
            }
        }
    }

    /// `None` for a list that is replaced whole, or whose items are plain values.
    fn item_keys(self, declared: SchemaPlace<'_>) -> Option<ItemKeys<'_>> {
        let SchemaPlace::BuiltIn(_, Some(field)) = declared else { return None };
        if self == MergeSide::Client && field.merge_key.is_none() {
            return None;
        }
        declared.identity().filter(|keys| !keys.is_empty())
    }
}

/// Whether a client's patch clears the keys that the manifest lacks, as `$retainKeys` does.
fn retains_only_written_keys(declared: SchemaPlace) -> bool {
    let family = declared.structure().map(|structure| structure.family());
    matches!(family, Some(("apps", "DeploymentStrategy") | ("core", "Volume")))
}
