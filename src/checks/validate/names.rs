//! Which fields hold names, label keys and label values.

use super::{Path, Validator, is_placeholder};
use crate::diagnostic::code;
use crate::diagnostic::source::Span;
use crate::kube::crds::is_true;
use crate::kube::names::NameRule;
use crate::kube::printed::as_str;
use crate::kube::types::Struct;
use crate::yaml::Node;

const DNS_LABEL: NameRule = NameRule::Label(63);

impl Validator<'_> {
    /// The resource's own name and namespace.
    pub(super) fn identity(&mut self, rule: NameRule, namespaced: bool) {
        let resource = self.resource;
        let Some(metadata) = resource.get("metadata") else { return };
        // The server copies a Job's name into a label, unless the Job brings its own selector.
        let is_job = resource.text_at(&["apiVersion"]) == "batch/v1" && resource.text_at(&["kind"]) == "Job";
        let is_labelled = is_job && !resource.get("spec").is_some_and(|spec| is_true(spec, "manualSelector"));
        let path = Path::Key(&Path::Root, "metadata");
        self.name_in(metadata, "name", if is_labelled { NameRule::Subdomain(63) } else { rule }, path);
        if namespaced {
            self.name_in(metadata, "namespace", DNS_LABEL, path);
        }
    }

    pub(super) fn names(&mut self, node: &Node, structure: &Struct, path: Path) {
        match structure.family() {
            ("meta", "ObjectMeta") if is_checked_metadata(path) => {
                self.labels(node, "labels", path);
                self.keys(node, "annotations", NameRule::AnnotationKey, path);
            }
            ("meta", "LabelSelector") => self.labels(node, "matchLabels", path),
            ("core", "PodSpec") => self.labels(node, "nodeSelector", path),
            ("core", "ServiceSpec") => self.labels(node, "selector", path),
            ("core", "Container" | "Volume" | "ServicePort") => self.name_in(node, "name", DNS_LABEL, path),
            ("core", "ContainerPort") => self.name_in(node, "name", NameRule::PortName, path),
            ("core", "ConfigMap" | "Secret") => {
                ["data", "binaryData", "stringData"]
                    .into_iter()
                    .for_each(|key| self.keys(node, key, NameRule::DataKey, path));
            }
            _ => {}
        }
    }

    fn name_in(&mut self, node: &Node, key: &str, rule: NameRule, path: Path) {
        if let Some(name) = node.get(key).filter(|name| as_str(name).is_some_and(|text| !text.is_empty())) {
            self.name(name.text(), name.span, rule, Path::Key(&path, key), "is not a valid name");
        }
    }

    fn keys(&mut self, node: &Node, key: &str, rule: NameRule, path: Path) {
        let path = Path::Key(&path, key);
        for entry in node.get(key).map_or([].as_slice(), Node::entries).iter().filter(|entry| !entry.value.is_null()) {
            self.name(&entry.key.text, entry.key.span, rule, Path::Key(&path, &entry.key.text), "is not a valid key");
        }
    }

    fn labels(&mut self, node: &Node, key: &str, path: Path) {
        self.keys(node, key, NameRule::LabelKey, path);
        let path = Path::Key(&path, key);
        for entry in node.get(key).map_or([].as_slice(), Node::entries) {
            if as_str(&entry.value).is_some_and(|text| !NameRule::LabelValue.accepts(text) && !is_placeholder(text)) {
                let hint = format!("use {}", NameRule::LabelValue.describe());
                self.invalid_value(&entry.value, Path::Key(&path, &entry.key.text), "a valid label value", hint);
            }
        }
    }

    fn name(&mut self, text: &str, span: Span, rule: NameRule, path: Path, fault: &str) {
        if !rule.accepts(text) && !is_placeholder(text) {
            let finding = self.finding(code::INVALID_NAME, span, path, fault);
            self.findings.push(finding.hint(format_args!("use {}", rule.describe())));
        }
    }
}

/// The server checks the metadata of an object and of a pod template, but not of every other template.
fn is_checked_metadata(path: Path) -> bool {
    matches!(path, Path::Key(Path::Root | Path::Key(_, "template"), _))
}
