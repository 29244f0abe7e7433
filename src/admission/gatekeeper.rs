//! Gatekeeper's constraints, where their templates have CEL, and its mutators.

use foldhash::HashMap;

use super::cel_rule::{CelRule, OnError, Params};
use super::coverage::Coverage;
use super::mutators::{Mutator, PolicySet};
use super::nodes::{items, lists, map_of, set, texts, unwritten};
use super::script::{Assertion, PolicyScript, verbatim};
use super::violation::{Enforcement, RuleTitle};
use crate::checks::as_stored;
use crate::diagnostic::source::Span;
use crate::kube::Object;
use crate::kube::cel::{self, NamedProgram};
use crate::kube::crds::CustomKind;
use crate::kube::printed::present;
use crate::yaml::Node;

/// The variables that Gatekeeper gives every template. `params` itself is the constraint.
const VARIABLES: [(&str, &str); 2] =
    [("anyObject", "object == null ? oldObject : object"), ("params", "params.?spec.?parameters.orValue(null)")];
/// The points at which a scoped action meets a request.
const ON_ADMISSION: [&str; 3] = ["*", "validation.gatekeeper.sh", "vap.k8s.io"];

pub(super) fn read(objects: &[Node], set: &mut PolicySet) {
    let mut templates = HashMap::default();
    for template in
        objects.iter().filter(|it| Object(it).group_and_kind() == ("templates.gatekeeper.sh", "ConstraintTemplate"))
    {
        templates.insert(template.text_at(&["spec", "crd", "spec", "names", "kind"]), template);
    }
    let watched = watched_requests(objects);
    for node in objects {
        let coverage = || Coverage::All(vec![watched.clone(), of_match(node.at(&["spec", "match"]))]);
        match Object(node).group_and_kind() {
            ("constraints.gatekeeper.sh", kind) => {
                set.rules.push(of_constraint(node, templates.get(kind).copied(), coverage()))
            }
            ("mutations.gatekeeper.sh", kind) => {
                let mut changed =
                    Vec::from_iter(["location", "parameters"].iter().filter_map(|key| node.at(&["spec", key])));
                let image = unwritten("image");
                if kind == "AssignImage" {
                    changed.push(&image);
                }
                set.mutators.push(Mutator::of_fields(RuleTitle::of(node), coverage(), changed));
            }
            _ => {}
        }
    }
}

/// What Gatekeeper's webhook gets, and its Config does not exclude.
fn watched_requests(objects: &[Node]) -> Coverage {
    let mut excluded = vec!["gatekeeper-system".to_owned()];
    for config in objects.iter().filter(|it| Object(it).group_and_kind() == ("config.gatekeeper.sh", "Config")) {
        for entry in items(config, &["spec", "match"]) {
            if lists(entry, "processes", "*") || lists(entry, "processes", "webhook") {
                excluded.extend(texts(entry, &["excludedNamespaces"]));
            }
        }
    }
    let ignored = map_of(Span::NONE, [("admission.gatekeeper.sh/ignore", unwritten("*"))]);
    let mut parts = vec![
        Coverage::Verbs(vec!["CREATE".to_owned(), "UPDATE".to_owned()]),
        Coverage::kind("*.gatekeeper.sh", "*").negated(),
        Coverage::Unless(Box::new(Coverage::Namespaces(excluded))),
        Coverage::Unless(Box::new(Coverage::All(vec![
            Coverage::Namespaces(vec!["*".to_owned()]),
            Coverage::NamespaceLabels(map_of(Span::NONE, [("matchLabels", ignored)])),
        ]))),
    ];
    let webhooks = objects.iter().flat_map(|object| items(object, &["webhooks"]));
    for webhook in webhooks.filter(|webhook| webhook.text_at(&["name"]) == "validation.gatekeeper.sh") {
        parts.push(Coverage::Unless(Box::new(Coverage::of_selectors(webhook).negated())));
    }
    Coverage::All(parts)
}

fn of_match(written: Option<&Node>) -> Coverage {
    let mut parts = Vec::new();
    let Some(written) = written else { return Coverage::All(parts) };
    let mut kinds = Vec::new();
    for entry in items(written, &["kinds"]) {
        let any_of = |key, one: fn(&str) -> Coverage| match items(entry, &[key]) {
            [] => one("*"),
            listed => Coverage::Any(listed.iter().map(|item| one(item.text())).collect()),
        };
        let groups = any_of("apiGroups", |group| Coverage::kind(group, "*"));
        kinds.push(Coverage::All(vec![groups, any_of("kinds", |kind| Coverage::kind("*", kind))]));
    }
    if !kinds.is_empty() {
        parts.push(Coverage::Any(kinds));
    }
    match written.text_at(&["scope"]) {
        "Cluster" => parts.push(Coverage::Namespaced.negated()),
        "Namespaced" => parts.push(Coverage::Namespaced),
        _ => {}
    }
    let namespaces = texts(written, &["namespaces"]);
    if !namespaces.is_empty() {
        let has_none = Coverage::All(vec![Coverage::Namespaced.negated(), Coverage::kind("", "Namespace").negated()]);
        parts.push(Coverage::Any(vec![has_none, Coverage::Namespaces(namespaces)]));
    }
    let excluded = texts(written, &["excludedNamespaces"]);
    if !excluded.is_empty() {
        parts.push(Coverage::Namespaces(excluded).negated());
    }
    parts.extend(present(written, "labelSelector").cloned().map(Coverage::Labels));
    parts.extend(present(written, "namespaceSelector").cloned().map(Coverage::NamespaceLabels));
    parts.extend(present(written, "name").map(|name| Coverage::Names(vec![name.text().to_owned()])));
    Coverage::All(parts)
}

fn of_constraint(constraint: &Node, template: Option<&Node>, coverage: Coverage) -> CelRule {
    let targets = template.map_or(&[][..], |template| items(template, &["spec", "targets"]));
    let mut engines = targets.iter().flat_map(|target| items(target, &["code"]));
    let source =
        engines.find(|code| code.text_at(&["engine"]) == "K8sNativeValidation").and_then(|code| code.get("source"));
    let script = match (template, source) {
        (_, Some(source)) => Ok(script_of(source)),
        (Some(_), None) => Err("it needs Rego"),
        (None, None) => Err("its template is not rendered"),
    };
    let mut params = constraint.clone();
    let schema = template.and_then(|it| it.at(&["spec", "crd", "spec", "validation", "openAPIV3Schema"]));
    if let (Some(schema), Some(written)) = (schema, constraint.at(&["spec", "parameters"])) {
        let kind = CustomKind { has_status_subresource: false, ..CustomKind::of_json_schema(schema) };
        set(&mut params, &["spec", "parameters"], as_stored(written, &kind));
    }
    CelRule {
        enforcement: enforcement(constraint),
        on_error: source.map_or(OnError::Fail, OnError::of),
        params: Params::Fixed(params),
        ..CelRule::new(RuleTitle::of(constraint), coverage, script)
    }
}

fn script_of(source: &Node) -> PolicyScript {
    let mut script = PolicyScript::read(source, "validations", &verbatim);
    script.conditions.extend(Assertion::all(items(source, &["matchCondition"]), &verbatim));
    for (name, text) in VARIABLES {
        script.variables.extend(cel::compile(text).ok().map(|program| NamedProgram { name: name.into(), program }));
    }
    script
}

fn enforcement(constraint: &Node) -> Enforcement {
    let named = |action| match action {
        "" | "deny" => Enforcement::Deny,
        "warn" => Enforcement::Warn,
        _ => Enforcement::Audit,
    };
    let action = constraint.text_at(&["spec", "enforcementAction"]);
    if action != "scoped" {
        return named(action);
    }
    let mut strictest = Enforcement::Audit;
    for scoped in items(constraint, &["spec", "scopedEnforcementActions"]) {
        if items(scoped, &["enforcementPoints"]).iter().any(|point| ON_ADMISSION.contains(&point.text_at(&["name"]))) {
            strictest = strictest.max(named(scoped.text_at(&["action"])));
        }
    }
    strictest
}
