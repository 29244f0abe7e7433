//! The credentials among the values of a release. They are secret whether or not its chart is ever rendered.

use crate::diagnostic::secrets::{Secrets, assigned_in, is_credential};
use crate::diagnostic::source::{SourceName, Sources};
use crate::kube::Object;
use crate::yaml::{Node, parse_fragment};

/// The kinds whose `spec` holds values, or patches for values.
const KINDS: [&str; 7] =
    ["HelmRelease", "Kustomization", "ResourceSet", "Application", "ApplicationSet", "HelmChart", "HelmChartConfig"];
/// The keys whose text is YAML.
const EMBEDDING_KEYS: [&str; 4] = ["values", "valuesContent", "patch", "templatePatch"];
/// Levels of YAML in YAML that are looked into.
const MOST_EMBEDDED: usize = 3;

/// Notes the credentials of an object that defines a release, or that is a ConfigMap of values.
pub(super) fn learn_release(object: &Node, secrets: &Secrets) {
    let kind = Object(object).kind();
    if let Some(spec) = object.get("spec").filter(|_| KINDS.contains(&kind)) {
        learn_chart_values(spec, secrets);
    }
    if kind == "ConfigMap" {
        for entry in object.get("data").map_or(&[][..], Node::entries) {
            if entry.key.text.contains("values") {
                learn_values_file(entry.value.text(), secrets);
            }
        }
    }
}

/// Notes the credentials among a chart's values, which its messages may quote and its objects hold.
pub(crate) fn learn_chart_values(values: &Node, secrets: &Secrets) {
    learn_under("", values, 0, secrets);
}

/// The same for values as text.
pub(crate) fn learn_values_file(text: &str, secrets: &Secrets) {
    learn_text(text, 0, secrets);
}

fn learn_text(text: &str, depth: usize, secrets: &Secrets) {
    let source = Sources::default().add(SourceName::Label(String::new()), text.to_owned());
    let parsed = source.ok().filter(|_| depth < MOST_EMBEDDED).and_then(|source| parse_fragment(&source).ok());
    match parsed {
        Some((values, _)) => learn_under("", &values, depth + 1, secrets),
        // A template for values is seldom YAML.
        None => learn_assigned(text, secrets),
    }
}

fn learn_assigned(text: &str, secrets: &Secrets) {
    for place in assigned_in(text) {
        secrets.add_credential(&text[place]);
    }
}

fn learn_under(key: &str, node: &Node, depth: usize, secrets: &Secrets) {
    if let Some(text) = node.as_scalar() {
        if is_credential(key, text) {
            secrets.add_credential(text);
        } else if EMBEDDING_KEYS.contains(&key) && text.contains(':') {
            learn_text(text, depth, secrets);
        } else {
            learn_assigned(text, secrets);
        }
    }
    for item in node.items() {
        learn_under(key, item, depth, secrets);
    }
    for entry in node.entries() {
        let inner = if entry.key.is("value") { name_of_value(key, node) } else { &entry.key.text };
        learn_under(inner, &entry.value, depth, secrets);
    }
}

/// What the `value` of a parameter, an environment variable or a patch is for.
fn name_of_value<'a>(key: &'a str, holder: &'a Node) -> &'a str {
    let name = holder.get("name").or(holder.get("path")).map_or(key, Node::text);
    name.rsplit(['.', '/']).next().unwrap_or(name)
}
