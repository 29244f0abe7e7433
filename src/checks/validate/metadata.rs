//! An object's own name, and the rest of its metadata.

use super::Validator;
use crate::checks::faults::{bad_name, invalid};
use crate::checks::read::{entries, items, known, text, word};
use crate::kube::Object;
use crate::kube::crds::is_true;
use crate::kube::formats::is_finalizer;
use crate::kube::names::NameRule;
use crate::kube::types::{self, FieldType};
use crate::yaml::Node;

const ANNOTATION_BYTES: usize = 256 << 10;
/// The groups in which a finalizer needs a domain.
const STRICT_ABOUT_FINALIZERS: [&str; 10] = [
    "scheduling.k8s.io/v1",
    "discovery.k8s.io/v1",
    "v1",
    "apps/v1",
    "batch/v1",
    "autoscaling/v1",
    "autoscaling/v2",
    "networking.k8s.io/v1",
    "rbac.authorization.k8s.io/v1",
    "storage.k8s.io/v1",
];

impl Validator<'_> {
    pub(super) fn identity(&mut self, rule: NameRule, namespaced: bool) {
        let object = self.object;
        let Some(metadata) = object.get("metadata") else { return };
        // The server copies a Job's name into a label, unless the Job brings its own selector.
        let is_job = Object(object).api_version() == "batch/v1" && self.kind() == "Job";
        let is_labelled = is_job && !object.get("spec").is_some_and(|spec| is_true(spec, "manualSelector"));
        self.name(metadata, "name", if is_labelled { NameRule::Subdomain(63) } else { rule }, NameRule::accepts);
        self.name(metadata, "generateName", rule, NameRule::accepts_prefix);
        if namespaced {
            self.name(metadata, "namespace", NameRule::Label(63), NameRule::accepts);
        }
    }

    pub(super) fn embedded_identity(&mut self) {
        let object = self.object;
        self.name(object, "kind", NameRule::LetterLabel, |rule, kind| rule.accepts(&kind.to_lowercase()));
        if let Some(metadata) = object.get("metadata") {
            self.name(metadata, "name", NameRule::Segment, NameRule::accepts);
            self.value(metadata, &FieldType::Struct(types::object_meta().id), true);
        }
    }

    fn name(&mut self, metadata: &Node, key: &str, rule: NameRule, accepts: fn(NameRule, &str) -> bool) {
        if let Some((node, _)) = word(metadata, key).filter(|(_, name)| !accepts(rule, name)) {
            self.faults.add(node, bad_name("is not a valid name").hint(format_args!("use {}", rule.describe())));
        }
    }

    pub(super) fn metadata(&mut self, metadata: &Node) {
        let size = entries(metadata, "annotations").map(|entry| entry.key.text.len() + entry.value.text().len());
        if size.sum::<usize>() > ANNOTATION_BYTES {
            self.faults.add_on_field(metadata, "annotations", invalid("holds more than 256 KiB"));
        }
        let finalizers = items(metadata, "finalizers");
        if STRICT_ABOUT_FINALIZERS.contains(&Object(self.object).api_version()) {
            for finalizer in finalizers.iter().filter(|it| known(it).is_some_and(|name| !is_finalizer(name))) {
                let hint = "use a name with a domain, such as `example.com/cleanup`";
                self.faults.add(finalizer, bad_name("is not a valid name").hint(hint));
            }
        }
        self.not_both(finalizers, "orphan", "foregroundDeletion");
        let mut controllers = items(metadata, "ownerReferences").iter().filter(|owner| is_true(owner, "controller"));
        let first = controllers.next();
        // The server drops an owner that repeats another.
        for owner in controllers.filter(|owner| first.is_some_and(|first| !first.same_content(owner))) {
            self.faults.add_on_field(owner, "controller", invalid("names a second controller, and there can be one"));
        }
    }

    /// The labels by which a Namespace chooses its Pod Security Standard.
    pub(super) fn pod_security(&mut self, namespace: &Node) {
        let is_minor = |text: &str| text.parse::<u32>().is_ok_and(|minor| minor.to_string() == text);
        for label in namespace.get("metadata").into_iter().flat_map(|metadata| entries(metadata, "labels")) {
            let mode = label.key.text.strip_prefix("pod-security.kubernetes.io/");
            let (Some(mode), Some(value)) = (mode, known(&label.value)) else { continue };
            let fault = match mode {
                "enforce" | "audit" | "warn" if !matches!(value, "privileged" | "baseline" | "restricted") => {
                    "has to be `privileged`, `baseline` or `restricted`"
                }
                "enforce-version" | "audit-version" | "warn-version"
                    if value != "latest" && !value.strip_prefix("v1.").is_some_and(is_minor) =>
                {
                    "has to be `latest`, or a version such as `v1.33`"
                }
                _ => continue,
            };
            self.faults.add(&label.value, invalid(fault));
        }
    }

    /// Two values that cannot be in one list.
    pub(super) fn not_both<'n>(&mut self, list: impl IntoIterator<Item = &'n Node> + Clone, one: &str, other: &str) {
        let find = |wanted: &str| list.clone().into_iter().find(|item| item.text() == wanted);
        if let (Some(_), Some(second)) = (find(one), find(other)) {
            self.faults.add(second, invalid(format_args!("cannot be `{other}` in a list that has `{one}`")));
        }
    }

    /// The name of a CRD or an APIService is the value at `path`, a dot, and its group.
    pub(super) fn named_after_group(&mut self, object: &Node, path: &[&str]) {
        let Some(name) = object.at(&["metadata", "name"]) else { return };
        let Some(first) = object.at(path).and_then(known) else { return };
        let Some(group) = object.get("spec").and_then(|spec| text(spec, "group")) else { return };
        if known(name).is_some_and(|name| name != format!("{first}.{group}")) {
            let finding = bad_name(format_args!("has to be `{first}.{group}`"));
            self.faults.add(name, finding.note(format_args!("that is `{}`, a dot, and `spec.group`", path.join("."))));
        }
    }
}
