//! Whether a label selector, as objects hold one, takes a set of labels.

use super::read::{is_placeholder, items, known};
use crate::kube::printed::present;
use crate::yaml::Node;

/// One demand on one label.
pub(super) struct Requirement<'a> {
    /// The value, or the expression, that states it.
    pub(super) node: &'a Node,
    pub(super) key: &'a str,
    /// None stands for any value.
    pub(super) values: Vec<&'a str>,
    pub(super) is_negated: bool,
}

/// What a plain map of labels demands. `None` if that cannot be known yet.
pub(super) fn of_map(labels: &Node) -> Option<Vec<Requirement<'_>>> {
    let entries = labels.as_map()?.entries().iter().filter(|entry| !entry.value.is_null());
    entries
        .map(|entry| {
            let key = Some(entry.key.text.as_str()).filter(|key| !is_placeholder(key))?;
            Some(Requirement { node: &entry.value, key, values: vec![known(&entry.value)?], is_negated: false })
        })
        .collect()
}

/// What a selector with `matchLabels` and `matchExpressions` demands. `None` if it is malformed or not yet known.
pub(super) fn of_selector(selector: &Node) -> Option<Vec<Requirement<'_>>> {
    selector.as_map()?;
    let mut requirements = present(selector, "matchLabels").map_or(Some(Vec::new()), of_map)?;
    for node in present(selector, "matchExpressions").map_or(Some([].as_slice()), Node::as_list)? {
        let values: Vec<&str> = items(node, "values").iter().map(known).collect::<Option<_>>()?;
        let is_negated = match (node.text_at(&["operator"]), values.is_empty()) {
            ("In", false) | ("Exists", true) => false,
            ("NotIn", false) | ("DoesNotExist", true) => true,
            _ => return None,
        };
        requirements.push(Requirement { node, key: known(node.get("key")?)?, values, is_negated });
    }
    Some(requirements)
}

impl Requirement<'_> {
    /// Labels that are not yet known may meet it.
    pub(super) fn may_hold(&self, labels: Option<&Node>) -> bool {
        let Some(labels) = labels.filter(|labels| !labels.is_null()) else { return self.is_negated };
        match present(labels, self.key).map(known) {
            Some(Some(value)) => (self.values.is_empty() || self.values.contains(&value)) != self.is_negated,
            Some(None) => true,
            None => self.is_negated || labels.as_map().is_none_or(|map| map.keys().any(is_placeholder)),
        }
    }
}
