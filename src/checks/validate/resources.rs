//! Rules between amounts: requests and limits, quotas and limit ranges.

use super::Validator;
use crate::checks::faults::{bad_name, invalid, missing};
use crate::checks::read::{amount, entries, is_placeholder, items, known, text};
use crate::kube::printed::{as_quantity_text, present};
use crate::kube::quantity::{self, ONE};
use crate::kube::resources;
use crate::yaml::{Entry, Node};

const MILLI: i128 = ONE / 1000;

/// The server rounds these up to a thousandth before it compares them.
fn millis(node: &Node) -> Option<i128> {
    amount(node).map(|nanos| (nanos.saturating_add(MILLI - 1)).div_euclid(MILLI))
}

fn value_for<'a>(node: &'a Node, list: &str, resource: &str) -> Option<&'a Node> {
    present(node.get(list)?, resource)
}

/// Whether a quota of this scope can limit a resource.
fn tracks(scope: &str, resource: &str) -> bool {
    match scope {
        "BestEffort" => resource == "pods",
        "VolumeAttributesClass" => matches!(resource, "persistentvolumeclaims" | "requests.storage"),
        _ => resource == "pods" || matches!(resource.rsplit('.').next(), Some("cpu" | "memory")),
    }
}

impl Validator<'_> {
    pub(super) fn requests_and_limits(&mut self, node: &Node) {
        for Entry { key, value: request } in entries(node, "requests").filter(|it| !is_placeholder(&it.key.text)) {
            let can_differ = resources::can_overcommit(&key.text);
            match value_for(node, "limits", &key.text) {
                Some(limit) if can_differ => self.at_most(request, limit, "its limit"),
                Some(limit) if millis(request).zip(millis(limit)).is_some_and(|(request, limit)| request != limit) => {
                    let finding = invalid("has to equal its limit, as this resource cannot be overcommitted");
                    self.faults.add(request, finding.at(request.span).related(limit.span, "the limit"));
                }
                None if !can_differ => {
                    self.faults.add(request, missing("needs an equal limit, as this resource cannot be overcommitted"));
                }
                _ => {}
            }
        }
        self.whole_amounts(node);
    }

    fn whole_amounts(&mut self, node: &Node) {
        let all = entries(node, "limits").chain(entries(node, "requests"));
        let has_ordinary = all.clone().any(|entry| matches!(entry.key.text.as_str(), "cpu" | "memory"));
        for entry in all {
            self.whole(entry);
            let Some(page) = entry.key.text.strip_prefix("hugepages-") else { continue };
            let page = quantity::nanos(page).filter(|size| *size > 0);
            if !has_ordinary {
                self.faults.add(&entry.value, missing("needs a request or a limit for `cpu` or `memory` beside it"));
            } else if amount(&entry.value).is_some_and(|size| page.is_none_or(|page| size % page != 0)) {
                self.faults.add(&entry.value, invalid("is not a whole number of pages"));
            }
        }
    }

    fn whole(&mut self, entry: &Entry) {
        if resources::is_whole(&entry.key.text) && millis(&entry.value).is_some_and(|millis| millis % 1000 != 0) {
            self.faults.add(&entry.value, invalid("has to be a whole number"));
        }
    }

    fn at_most(&mut self, value: &Node, limit: &Node, name: &str) {
        if millis(value).zip(millis(limit)).is_some_and(|(value, limit)| value > limit) {
            let finding = invalid(format_args!("is more than {name}")).at(value.span);
            self.faults.add(value, finding.related(limit.span, name));
        }
    }

    /// What a pod asks for as a whole has to cover its containers.
    pub(super) fn pod_resources(&mut self, pod: &Node) {
        let Some(whole) = present(pod, "resources") else { return };
        let parts = || items(pod, "containers").iter().filter_map(|container| container.get("resources"));
        for entry in entries(whole, "limits").chain(entries(whole, "requests")) {
            let name = entry.key.text.as_str();
            if !matches!(name, "cpu" | "memory") && !name.starts_with("hugepages-") && !is_placeholder(name) {
                self.faults.add_on_key(entry, bad_name("cannot be set for a whole pod").hint("set it in a container"));
            }
        }
        for name in ["cpu", "memory"] {
            if let Some(limit) = value_for(whole, "limits", name) {
                for own in parts().filter_map(|part| value_for(part, "limits", name)) {
                    self.at_most(own, limit, "the pod's limit");
                }
            }
            let total = parts().filter_map(|it| millis(value_for(it, "requests", name)?)).fold(0, i128::saturating_add);
            if let Some(request) =
                value_for(whole, "requests", name).filter(|it| millis(it).is_some_and(|it| it < total))
            {
                self.faults.add(request, invalid("is less than what the pod's containers request"));
            }
        }
    }

    pub(super) fn divisor(&mut self, selector: &Node) {
        const SIZES: [&str; 13] = ["1", "1k", "1M", "1G", "1T", "1P", "1E", "1Ki", "1Mi", "1Gi", "1Ti", "1Pi", "1Ei"];
        let Some(node) = present(selector, "divisor") else { return };
        let divisor = as_quantity_text(node).and_then(|text| quantity::as_returned(&text, false));
        let (Some(divisor), Some(resource)) = (divisor, text(selector, "resource")) else { return };
        let allowed = if resource.ends_with(".cpu") { ["1m", "1"].as_slice() } else { &SIZES };
        if divisor != "0" && !allowed.contains(&divisor.as_str()) {
            self.faults.add(node, super::not_among(node, allowed.iter().copied()));
        }
    }

    pub(super) fn quota(&mut self, spec: &Node) {
        let expressions = spec.at(&["scopeSelector", "matchExpressions"]).map_or([].as_slice(), Node::items);
        let selected = expressions.iter().filter_map(|expression| expression.get("scopeName"));
        for (one, other) in [("BestEffort", "NotBestEffort"), ("Terminating", "NotTerminating")] {
            self.not_both(items(spec, "scopes"), one, other);
            self.not_both(selected.clone(), one, other);
        }
        let mut scopes: Vec<&str> = items(spec, "scopes").iter().chain(selected).filter_map(known).take(100).collect();
        scopes.dedup();
        for entry in entries(spec, "hard") {
            self.whole(entry);
            let name = entry.key.text.as_str();
            if resources::is_standard_for_quota(name)
                && let Some(scope) = scopes.iter().find(|scope| !tracks(scope, name))
            {
                self.faults.add_on_key(entry, invalid(format_args!("cannot be limited within the scope `{scope}`")));
            }
        }
    }

    pub(super) fn limit_range(&mut self, item: &Node) {
        const RISING: [&str; 4] = ["min", "defaultRequest", "default", "max"];
        for (index, lower) in RISING.into_iter().enumerate() {
            for Entry { key, value } in entries(item, lower) {
                for upper in &RISING[index + 1..] {
                    if let Some(limit) = value_for(item, upper, &key.text) {
                        self.at_most(value, limit, &format!("`{upper}`"));
                    }
                }
            }
        }
        self.limit_ratios(item);
        self.defaults_without_overcommit(item);
    }

    fn limit_ratios(&mut self, item: &Node) {
        for Entry { key, value } in entries(item, "maxLimitRequestRatio") {
            if let Some(ratio) = millis(value)
                && let Some(least @ 1..) = value_for(item, "min", &key.text).and_then(millis)
                && let Some(most) = value_for(item, "max", &key.text).and_then(millis)
                && ratio as f64 > most as f64 / least as f64 * 1000.0
            {
                self.faults.add(value, invalid("is more than `max` divided by `min`"));
            }
        }
    }

    fn defaults_without_overcommit(&mut self, item: &Node) {
        for Entry { key, value } in
            entries(item, "defaultRequest").filter(|it| !resources::can_overcommit(&it.key.text))
        {
            let limit = value_for(item, "default", &key.text).or(value_for(item, "max", &key.text));
            if millis(value).zip(limit.and_then(millis)).is_some_and(|(request, limit)| request != limit) {
                self.faults.add(value, invalid("has to equal `default`, as this resource cannot be overcommitted"));
            }
        }
    }
}
