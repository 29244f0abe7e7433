//! Rules across the fields of webhooks and admission policies.

use foldhash::HashSet;

use super::Validator;
use crate::checks::faults::invalid;
use crate::checks::read::{items, known};
use crate::yaml::Node;

impl Validator<'_> {
    pub(super) fn review_versions(&mut self, holder: &Node, key: &str) {
        let versions = items(holder, key);
        if !versions.is_empty() && versions.iter().all(|it| known(it).is_some_and(|it| !matches!(it, "v1" | "v1beta1")))
        {
            self.faults.add_on_field(holder, key, invalid("has to include `v1` or `v1beta1`"));
        }
    }

    pub(super) fn admission_rule(&mut self, rule: &Node) {
        let resources = items(rule, "resources");
        for key in ["operations", "apiGroups", "apiVersions"] {
            self.wildcard_alone(items(rule, key), "*");
        }
        self.wildcard_alone(resources, "*/*");
        self.overlapping_resources(resources);
    }

    fn wildcard_alone(&mut self, list: &[Node], all: &str) {
        if list.len() > 1
            && let Some(wildcard) = list.iter().find(|item| item.text() == all)
        {
            self.faults.add(wildcard, invalid(format_args!("is `{all}`, and so has to be the only item")));
        }
    }

    fn overlapping_resources(&mut self, resources: &[Node]) {
        // The server sees an overlap only where the wider entry comes first.
        let mut earlier: HashSet<&str> = HashSet::default();
        for (node, name) in resources.iter().filter_map(|node| Some((node, known(node)?))) {
            if let Some((resource, part)) = name.split_once('/')
                && [format!("{resource}/*"), format!("*/{part}")].iter().any(|wider| earlier.contains(wider.as_str()))
            {
                self.faults.add(node, invalid("is covered by an earlier item"));
            }
            earlier.insert(name);
        }
        let last = resources.iter().rfind(|node| !node.text().is_empty() && !node.text().contains('/'));
        if let Some(node) = last.filter(|node| earlier.contains("*") && known(node).is_some_and(|name| name != "*")) {
            self.faults.add(node, invalid("is covered by `*`"));
        }
    }

    pub(super) fn validation_actions(&mut self, binding: &Node) {
        self.not_both(items(binding, "validationActions"), "Deny", "Warn");
    }
}
