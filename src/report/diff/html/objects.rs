//! The objects of a diff in one list, each with the name that a link to it has.

use foldhash::HashMap;

use crate::report::diff::sections::ChangeId;
use crate::review::compare::Change;
use crate::review::diff::TargetDiff;

pub(super) struct Listed<'a> {
    pub(super) id: ChangeId,
    pub(super) target: &'a TargetDiff,
    pub(super) change: &'a Change,
    /// It is made of names, so a link also works in the page of a later push.
    pub(super) anchor: String,
}

impl Listed<'_> {
    /// Its fate. Two overlays have no fates, so there it is the action.
    pub(super) fn word(&self) -> &'static str {
        self.change.fate().map_or(self.change.action.word(), |fate| fate.word())
    }

    /// `Kind/namespace/name`, or `Kind/name`.
    pub(super) fn title(&self) -> String {
        let id = &self.change.id;
        let namespace = self.change.outlook.as_ref().map_or(id.namespace.as_str(), |outlook| &outlook.namespace);
        if namespace.is_empty() {
            format!("{}/{}", id.kind, id.name)
        } else {
            format!("{}/{namespace}/{}", id.kind, id.name)
        }
    }
}

/// In the order of their ids.
pub(super) fn all(targets: &[TargetDiff]) -> Vec<Listed<'_>> {
    let mut objects = Vec::new();
    let mut uses: HashMap<String, usize> = HashMap::default();
    for (target_index, target) in targets.iter().enumerate() {
        for (change_index, change) in target.changes.iter().enumerate() {
            let id = ChangeId { target: target_index, change: change_index };
            let mut object = Listed { id, target, change, anchor: String::new() };
            object.anchor = format!("{}:{}", target.name, object.title());
            // Kinds of two groups may share a name, and so may two names that are masked.
            let used = uses.entry(object.anchor.clone()).or_default();
            *used += 1;
            if *used > 1 {
                object.anchor.push_str(&format!("~{used}"));
            }
            objects.push(object);
        }
    }
    objects
}
