//! Which requests a rule governs. Each tool's way of matching is read into this one tree.

use super::namespaces::NAME_LABEL;
use super::nodes::{entries, items, lists, texts};
use super::request::{ApiRequest, RequestType};
use super::truth::{NEEDS_NAMESPACE, NEEDS_VALUE, Truth};
use crate::kube::cel::TOO_COSTLY;
use crate::kube::printed::{is_placeholder, present};
use crate::util::limits;
use crate::yaml::Node;

#[derive(Clone)]
pub(super) enum Coverage {
    Fixed(Truth),
    All(Vec<Coverage>),
    Any(Vec<Coverage>),
    Not(Box<Coverage>),
    /// An exemption from a whole engine. That is rare, so it counts only where it is known to hold.
    Unless(Box<Coverage>),
    /// One of a webhook's or a policy's rules, less its names. It may also take other versions of what it lists.
    Resources {
        rule: Node,
        takes_equivalents: bool,
    },
    /// Each part is a wildcard.
    Kind {
        group: String,
        version: String,
        kind: String,
    },
    Verbs(Vec<String>),
    Namespaced,
    /// Wildcards. The same holds for `Namespaces`, which takes no object that has none.
    Names(Vec<String>),
    Namespaces(Vec<String>),
    /// A label selector. In an update the old labels count too.
    Labels(Node),
    /// A label selector, which takes every object that has no namespace.
    NamespaceLabels(Node),
    /// A map of wildcards.
    Annotations(Node),
}

pub(super) const EVERYTHING: Coverage = Coverage::Fixed(Truth::Yes);

impl Coverage {
    pub(super) fn kind(group: &str, kind: &str) -> Self {
        Coverage::Kind { group: group.to_owned(), version: "*".to_owned(), kind: kind.to_owned() }
    }

    pub(super) fn negated(self) -> Self {
        Coverage::Not(Box::new(self))
    }

    /// Kubernetes' `MatchResources`. Without `resourceRules` it takes any resource.
    pub(super) fn of_match_resources(written: &Node) -> Self {
        let mut parts = vec![Coverage::of_selectors(written)];
        if !items(written, &["resourceRules"]).is_empty() {
            parts.push(Coverage::of_rules(written, "resourceRules"));
        }
        parts.push(Coverage::of_rules(written, "excludeResourceRules").negated());
        Coverage::All(parts)
    }

    pub(super) fn of_selectors(holder: &Node) -> Self {
        let selector = |key| holder.get(key).filter(|selector| !selector.is_null_or_empty()).cloned();
        let of_namespace = selector("namespaceSelector").map(Coverage::NamespaceLabels);
        Coverage::All(of_namespace.into_iter().chain(selector("objectSelector").map(Coverage::Labels)).collect())
    }

    pub(super) fn of_rules(holder: &Node, key: &str) -> Self {
        let takes_equivalents = holder.text_at(&["matchPolicy"]) != "Exact";
        let mut rules = Vec::new();
        for rule in items(holder, &[key]) {
            let resources = Coverage::Resources { rule: rule.clone(), takes_equivalents };
            let names = texts(rule, &["resourceNames"]);
            rules.push(if names.is_empty() {
                resources
            } else {
                Coverage::All(vec![resources, Coverage::Names(names)])
            });
        }
        Coverage::Any(rules)
    }

    /// The same for requests of one type, with all worked out that the type decides. Most rules come to `Fixed`.
    pub(super) fn for_type(&self, ty: &RequestType) -> Coverage {
        match self {
            Coverage::All(parts) => narrowed(parts, ty, Truth::No, Coverage::All),
            Coverage::Any(parts) => narrowed(parts, ty, Truth::Yes, Coverage::Any),
            Coverage::Not(inner) => match inner.for_type(ty) {
                Coverage::Fixed(truth) => Coverage::Fixed(!truth),
                inner => inner.negated(),
            },
            Coverage::Unless(inner) => match inner.for_type(ty) {
                Coverage::Fixed(truth) => Coverage::Fixed((truth != Truth::Yes).into()),
                inner => Coverage::Unless(Box::new(inner)),
            },
            _ => self.by_type(ty).map_or_else(|| self.clone(), Coverage::Fixed),
        }
    }

    fn by_type(&self, ty: &RequestType) -> Option<Truth> {
        Some(match self {
            Coverage::Fixed(truth) => *truth,
            Coverage::Resources { rule, takes_equivalents } => takes_type(rule, *takes_equivalents, ty),
            Coverage::Kind { group, version, kind } => {
                (fits(kind, &ty.kind) && fits(group, &ty.group) && fits(version, &ty.version)).into()
            }
            Coverage::Verbs(verbs) => verbs.iter().any(|verb| verb == ty.verb.word() || verb == "*").into(),
            Coverage::Namespaced => ty.is_namespaced.into(),
            _ => return None,
        })
    }

    pub(super) fn takes(&self, request: &ApiRequest) -> Truth {
        match self {
            Coverage::All(parts) => Truth::all(parts.iter().map(|part| part.takes(request))),
            Coverage::Any(parts) => Truth::any(parts.iter().map(|part| part.takes(request))),
            Coverage::Not(inner) => !inner.takes(request),
            Coverage::Unless(inner) => (inner.takes(request) != Truth::Yes).into(),
            Coverage::Names(patterns) => fits_any(patterns, request.sent.name()),
            Coverage::Namespaces(patterns) => match request.namespace() {
                Some("") => Truth::Unknown(NEEDS_NAMESPACE),
                Some(name) => fits_any(patterns, name),
                None => Truth::No,
            },
            Coverage::Labels(selector) => Truth::any(
                [request.sent.0].into_iter().chain(request.old).map(|object| selects_object(selector, object)),
            ),
            Coverage::NamespaceLabels(selector) => selects_namespace(selector, request),
            Coverage::Annotations(wanted) => {
                let written = request.sent.0.at(&["metadata", "annotations"]);
                Truth::all(wanted.entries().iter().map(|it| has_entry(written, &it.key.text, it.value.text())))
            }
            _ => self.by_type(request.ty).unwrap_or(Truth::No),
        }
    }
}

fn narrowed(parts: &[Coverage], ty: &RequestType, settling: Truth, join: fn(Vec<Coverage>) -> Coverage) -> Coverage {
    let mut open = Vec::new();
    for part in parts {
        match part.for_type(ty) {
            Coverage::Fixed(truth) if truth == settling => return Coverage::Fixed(settling),
            Coverage::Fixed(truth) if truth == !settling => {}
            part => open.push(part),
        }
    }
    match open.len() {
        0 => Coverage::Fixed(!settling),
        1 => open.remove(0),
        _ => join(open),
    }
}

fn takes_type(rule: &Node, takes_equivalents: bool, ty: &RequestType) -> Truth {
    let has = |key, word| lists(rule, key, word) || lists(rule, key, "*");
    let has_scope = match rule.text_at(&["scope"]) {
        "Cluster" => !ty.is_namespaced,
        "Namespaced" => ty.is_namespaced,
        _ => true,
    };
    let is_resource = |listed: &Node| {
        let resource = listed.text().strip_suffix("/*").unwrap_or(listed.text());
        // A kind that is a plural already, such as `Redis`, is often its own resource.
        resource == "*"
            || resource == ty.resource
            || (!ty.is_known && resource.eq_ignore_ascii_case(&ty.kind) && resource.ends_with('s'))
    };
    let has_resource = items(rule, &["resources"]).iter().any(is_resource);
    if !(has_resource && has_scope && has("operations", ty.verb.word()) && has("apiGroups", &ty.group)) {
        return Truth::No;
    }
    if has("apiVersions", &ty.version) {
        Truth::Yes
    } else if takes_equivalents && ty.other_versions.iter().any(|version| has("apiVersions", version)) {
        Truth::Unknown("it needs the object in another version")
    } else {
        Truth::No
    }
}

/// `*` stands for any text, and `?` for any one character.
pub(super) fn fits(pattern: &str, text: &str) -> bool {
    let (pattern, text) = (pattern.as_bytes(), text.as_bytes());
    let mut position = 0;
    let mut read = 0;
    // Where to go on if what follows the last star does not fit.
    let mut retry = None;
    while read < text.len() {
        match (pattern.get(position), retry) {
            (Some(b'*'), _) => {
                position += 1;
                retry = Some((position, read + 1));
            }
            (Some(&byte), _) if byte == b'?' || byte == text[read] => {
                position += 1;
                read += 1;
            }
            (_, Some((after_star, next))) => {
                position = after_star;
                read = next;
                retry = Some((after_star, next + 1));
            }
            (_, None) => return false,
        }
    }
    pattern[position..].iter().all(|&byte| byte == b'*')
}

fn fits_value(pattern: &str, text: &str) -> Truth {
    if pattern != "*" && pattern != "?*" && (is_placeholder(text) || is_placeholder(pattern)) {
        return Truth::Unknown(NEEDS_VALUE);
    }
    if pattern.len().saturating_mul(text.len()) > limits::CEL_EXPRESSION_STEPS {
        return Truth::Unknown(TOO_COSTLY);
    }
    fits(pattern, text).into()
}

fn fits_any(patterns: &[String], text: &str) -> Truth {
    Truth::any(patterns.iter().map(|pattern| fits_value(pattern, text)))
}

fn has_entry(map: Option<&Node>, key: &str, value: &str) -> Truth {
    let named = map.into_iter().flat_map(Node::entries).filter(|it| !it.value.is_null() && fits(key, &it.key.text));
    Truth::any(named.map(|entry| fits_value(value, entry.value.text())))
}

pub(super) fn selects_object(selector: &Node, object: &Node) -> Truth {
    let labels = object.at(&["metadata", "labels"]);
    selects(selector, &|key, value| has_entry(labels, key, value))
}

fn selects_namespace(selector: &Node, request: &ApiRequest) -> Truth {
    let Some(name) = request.namespace() else { return Truth::Yes };
    if request.ty.is("", "Namespace") {
        return selects_object(selector, request.sent.0);
    }
    match &request.home.namespace {
        Some(namespace) => selects_object(selector, namespace),
        None => selects(selector, &|key, value| match key {
            NAME_LABEL if !name.is_empty() => fits_value(value, name),
            _ => Truth::Unknown(NEEDS_NAMESPACE),
        }),
    }
}

/// Kyverno takes wildcards in `matchLabels`. No valid label has their characters, so the others lose nothing.
fn selects(selector: &Node, has_label: &dyn Fn(&str, &str) -> Truth) -> Truth {
    let labels = entries(selector, &["matchLabels"]).iter().map(|it| has_label(&it.key.text, it.value.text()));
    let expressions = items(selector, &["matchExpressions"]).iter().map(|expression| {
        let key = expression.text_at(&["key"]);
        let values = present(expression, "values").map_or(&[][..], Node::items);
        let has_value = || Truth::any(values.iter().map(|value| has_label(key, value.text())));
        match expression.text_at(&["operator"]) {
            "In" => has_value(),
            "NotIn" => !has_value(),
            "Exists" => has_label(key, "*"),
            "DoesNotExist" => !has_label(key, "*"),
            _ => Truth::Unknown("its selector is malformed"),
        }
    });
    Truth::all(labels.chain(expressions))
}
