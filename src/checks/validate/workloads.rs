//! Rules between a workload's selector, its pods and the way that it rolls them out.

use foldhash::HashSet;

use super::Validator;
use crate::checks::faults::invalid;
use crate::checks::read::{integer, integer_or, is_placeholder, items, text, word};
use crate::checks::selector::{self, Requirement};
use crate::kube::Object;
use crate::kube::formats::percent;
use crate::kube::links::pods::containers;
use crate::kube::printed::{present, string};
use crate::yaml::{Key, Node};

/// Whether a count or a percentage is zero. `None` if that cannot be known.
fn is_zero(update: &Node, key: &str, by_default: bool) -> Option<bool> {
    let Some(value) = present(update, key) else { return Some(by_default) };
    integer(value).map(|count| count == 0).or(percent(value.text()).map(|share| share == 0))
}

impl Validator<'_> {
    /// With no pod left, only a metric from outside the pods can bring one back.
    pub(super) fn scale_to_zero(&mut self, spec: &Node) {
        let Some(least) = spec.get("minReplicas").filter(|least| integer(least) == Some(0)) else { return };
        let is_outside = |kind: &str| matches!(kind, "Object" | "External") || is_placeholder(kind);
        let is_unknown = is_placeholder(spec.text_at(&["metrics"]));
        if !is_unknown && !items(spec, "metrics").iter().any(|metric| is_outside(metric.text_at(&["type"]))) {
            let finding = invalid("cannot be 0 without a metric of the type `Object` or `External`");
            self.faults.add(least, finding.note("that holds with the feature gate `HPAScaleToZero` too"));
        }
    }

    pub(super) fn selects_own_pods(&mut self, spec: &Node) {
        let Some(node) = present(spec, "selector") else { return };
        match selector::of_selector(node) {
            Some(requirements) if requirements.is_empty() => {
                self.faults.add(node, invalid("cannot be empty").hint("give it the pod's labels in `matchLabels`"));
            }
            requirements => self.matches_template(spec, &requirements.unwrap_or_default()),
        }
    }

    pub(super) fn replication_controller(&mut self, spec: &Node) {
        self.matches_template(spec, &present(spec, "selector").and_then(selector::of_map).unwrap_or_default());
    }

    fn matches_template(&mut self, spec: &Node, requirements: &[Requirement]) {
        let Some(template) = present(spec, "template") else { return };
        let labels = template.at(&["metadata", "labels"]);
        for unmet in requirements.iter().filter(|requirement| !requirement.may_hold(labels)) {
            let label = labels.and_then(|labels| present(labels, unmet.key));
            let finding = invalid("does not match the labels of the pod template").at(unmet.node.span);
            let finding = match label {
                Some(label) => finding.related(label.span, "the template's label"),
                None => finding.related(labels.unwrap_or(template).span, format_args!("no `{}` here", unmet.key)),
            };
            self.faults.add(unmet.node, finding.hint("a workload's selector has to select its own pods"));
        }
    }

    pub(super) fn deployment(&mut self, spec: &Node) {
        self.selects_own_pods(spec);
        if let (Some(deadline), Some(ready)) =
            (integer_or(spec, "progressDeadlineSeconds", 600), integer_or(spec, "minReadySeconds", 0))
            && deadline <= ready
        {
            match present(spec, "progressDeadlineSeconds") {
                Some(node) => self.faults.add(node, invalid("has to be more than `minReadySeconds`")),
                None => {
                    let fault = "has to be less than `progressDeadlineSeconds`, which is 600 by default";
                    self.faults.add_on_field(spec, "minReadySeconds", invalid(fault));
                }
            }
        }
        if let Some(update) = spec.at(&["strategy", "rollingUpdate"])
            && ["maxUnavailable", "maxSurge"].iter().all(|key| is_zero(update, key, false) == Some(true))
        {
            self.faults.add_on_field(update, "maxUnavailable", invalid("cannot be 0 when `maxSurge` is 0"));
        }
    }

    pub(super) fn daemon_set(&mut self, spec: &Node) {
        self.selects_own_pods(spec);
        let strategy = spec.get("updateStrategy").filter(|it| matches!(text(it, "type"), Some("" | "RollingUpdate")));
        let Some(update) = strategy.and_then(|strategy| present(strategy, "rollingUpdate")) else { return };
        match (is_zero(update, "maxUnavailable", false), is_zero(update, "maxSurge", true)) {
            (Some(true), Some(true)) => {
                self.faults.add_on_field(update, "maxUnavailable", invalid("cannot be 0 when `maxSurge` is 0"));
            }
            (Some(false), Some(false)) => {
                let finding =
                    invalid("has to be 0 unless `maxUnavailable` is 0").note("`maxUnavailable` is 1 by default");
                self.faults.add_on_field(update, "maxSurge", finding);
            }
            _ => {}
        }
    }

    pub(super) fn job_selector(&mut self, job: &Node) {
        let Some(spec) = job.get("spec") else { return };
        let requirements = present(spec, "selector").and_then(selector::of_selector).unwrap_or_default();
        match spec.text_at(&["manualSelector"]) {
            "true" => self.matches_template(spec, &requirements),
            "" | "false" => self.generated_labels(job, spec, &requirements),
            _ => {}
        }
    }

    /// The server labels a Job's pods with its name and with an id that it makes up, and selects by those.
    fn generated_labels(&mut self, job: &Node, spec: &Node, requirements: &[Requirement]) {
        const HINT: &str = "remove it, or set `manualSelector: true`";
        let name = Object(job).name();
        let is_name = |key: &str| matches!(key, "job-name" | "batch.kubernetes.io/job-name");
        let is_id = |key: &str| matches!(key, "controller-uid" | "batch.kubernetes.io/controller-uid");
        for requirement in requirements.iter().filter(|it| !it.is_negated && !is_name(it.key)) {
            if !is_id(requirement.key) || !requirement.values.is_empty() {
                self.faults
                    .add(requirement.node, invalid("cannot be set, as the server makes the selector").hint(HINT));
            }
        }
        for label in spec.at(&["template", "metadata", "labels"]).map_or([].as_slice(), Node::entries) {
            let (key, value) = (label.key.text.as_str(), label.value.text());
            let is_known = !label.value.is_null() && !is_placeholder(value) && !is_placeholder(name);
            if is_known && (is_id(key) || (is_name(key) && value != name)) {
                self.faults.add(&label.value, invalid("differs from the label that the server makes").hint(HINT));
            }
        }
    }

    pub(super) fn job(&mut self, spec: &Node) {
        let Some(pod) = spec.at(&["template", "spec"]) else { return };
        self.failure_policy(spec, pod);
        self.success_policy(spec);
    }

    fn failure_policy(&mut self, spec: &Node, pod: &Node) {
        let names: HashSet<&str> = containers(pod).map(|container| container.text_at(&["name"])).collect();
        let are_known = !names.iter().any(|name| is_placeholder(name));
        let rules = spec.at(&["podFailurePolicy", "rules"]).map_or([].as_slice(), Node::items);
        for codes in rules.iter().filter_map(|rule| rule.get("onExitCodes")) {
            if let Some((node, name)) = word(codes, "containerName")
                && are_known
                && !names.contains(name)
            {
                self.faults.add(node, invalid("names a container that the pod does not have"));
            }
            if !items(codes, "values").iter().filter_map(integer).is_sorted() {
                self.faults.add_on_field(codes, "values", invalid("has to be in rising order"));
            }
        }
    }

    fn success_policy(&mut self, spec: &Node) {
        let Some(completions) = integer_or(spec, "completions", i64::MAX) else { return };
        for rule in spec.at(&["successPolicy", "rules"]).map_or([].as_slice(), Node::items) {
            if integer_or(rule, "succeededCount", 0).is_some_and(|count| count > completions) {
                self.faults.add_on_field(rule, "succeededCount", invalid("is more than `completions`"));
            }
            let last = rule.text_at(&["succeededIndexes"]).rsplit([',', '-']).next().and_then(|it| it.parse().ok());
            if last.is_some_and(|last: i64| last >= completions) {
                self.faults.add_on_field(
                    rule,
                    "succeededIndexes",
                    invalid("has an index that is not below `completions`"),
                );
            }
        }
    }
}

/// A StatefulSet's claim template takes the place of a volume of the same name, which the server then never reads.
pub(super) fn without_shadowed_volumes(mut object: Node) -> Node {
    let claims = object.at(&["spec", "volumeClaimTemplates"]).cloned().unwrap_or_default();
    let names: foldhash::HashSet<&str> = claims.items().iter().map(|claim| Object(claim).name()).collect();
    if names.is_empty() {
        return object;
    }
    let volumes = ["spec", "template", "spec", "volumes"].into_iter().try_fold(&mut object, Node::get_mut);
    for (index, volume) in volumes.and_then(Node::as_list_mut).into_iter().flatten().enumerate() {
        if volume.get("name").is_some_and(|name| names.contains(name.text())) {
            // It keeps its place, so that the paths of the others stay right.
            let name = string(format!("shadowed-{index}"), volume.span);
            *volume = Node::map([(Key::new("name", volume.span), name)].into_iter().collect(), volume.span);
        }
    }
    object
}
