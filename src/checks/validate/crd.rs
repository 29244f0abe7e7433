//! Rules across the fields of a CustomResourceDefinition, outside its schemas.

use super::{Validator, crd_schema};
use crate::checks::faults::{invalid, missing};
use crate::checks::read::{is_placeholder, items, known, word};
use crate::kube::crds::is_true;
use crate::yaml::Node;

const APPROVAL: &str = "api-approved.kubernetes.io";

impl Validator<'_> {
    pub(super) fn definition(&mut self, crd: &Node) {
        let Some(spec) = crd.get("spec") else { return };
        self.named_after_group(crd, &["spec", "names", "plural"]);
        self.approval(crd, spec);
        if let Some(names) = spec.get("names")
            && let (Some((_, kind)), Some((node, list_kind))) = (word(names, "kind"), word(names, "listKind"))
            && kind == list_kind
        {
            self.faults.add(node, invalid("has to differ from `kind`"));
        }
        let versions = items(spec, "versions");
        let mut stored = versions.iter().filter(|version| is_true(version, "storage"));
        let is_unknown = versions.iter().any(|version| is_placeholder(version.text_at(&["storage"])));
        if stored.next().is_none() && !versions.is_empty() && !is_unknown {
            self.faults.add_on_field(spec, "versions", invalid("needs one version with `storage: true`"));
        }
        for version in stored {
            self.faults.add_on_field(version, "storage", invalid("is true for a second version, and one is stored"));
        }
        for version in versions {
            if let Some(schema) = version.at(&["schema", "openAPIV3Schema"]).filter(|it| it.as_map().is_some()) {
                crd_schema::check(schema, version, &mut self.faults);
            }
        }
    }

    /// The groups of Kubernetes itself take a CRD only with a link to its review.
    fn approval(&mut self, crd: &Node, spec: &Node) {
        let group = format!(".{}", spec.text_at(&["group"]));
        if !group.ends_with(".k8s.io") && !group.ends_with(".kubernetes.io") {
            return;
        }
        let is_approval =
            |text: &str| text.starts_with("unapproved") || url::Url::parse(text).is_ok_and(|it| it.has_host());
        match crd.at(&["metadata", "annotations", APPROVAL]).filter(|value| !value.is_null()) {
            Some(value) if known(value).is_some_and(|text| !is_approval(text)) => {
                self.faults.add(value, invalid("has to be a URL, or start with `unapproved`"));
            }
            Some(_) => {}
            None => {
                let finding = missing("is required in a group under `k8s.io` or `kubernetes.io`");
                self.faults.add_below(crd, &format!("metadata.annotations.[{APPROVAL}]"), finding);
            }
        }
    }
}
