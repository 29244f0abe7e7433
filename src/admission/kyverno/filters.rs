//! How the older kinds and their exceptions pick resources.

use crate::admission::coverage::{Coverage, EVERYTHING, fits};
use crate::admission::nodes::{items, texts};
use crate::admission::truth::{NEEDS_USER, Truth};
use crate::kube::printed::present;
use crate::yaml::Node;

/// The filters of a `match` or an `exclude`, and whether all of them have to hold.
pub(super) fn filters(block: &Node) -> (&[Node], bool) {
    match (items(block, &["any"]), items(block, &["all"])) {
        ([], []) => (std::slice::from_ref(block), true),
        ([], all) => (all, true),
        (any, _) => (any, false),
    }
}

pub(super) fn names_pods(description: &Node) -> bool {
    items(description, &["kinds"]).iter().any(|kind| kind.text().split('/').any(|part| part == "Pod"))
}

pub(super) fn of_block(block: &Node, for_pods: Option<&Coverage>) -> Coverage {
    let (filters, needs_all) = filters(block);
    let mut each = Vec::new();
    for filter in filters {
        let description = filter.get("resources").filter(|description| !description.is_null_or_empty());
        let mut parts = Vec::from_iter(description.map(|description| of_description(description, for_pods)));
        if ["subjects", "roles", "clusterRoles"].iter().any(|key| !items(filter, &[key]).is_empty()) {
            parts.push(Coverage::Fixed(Truth::Unknown(NEEDS_USER)));
        }
        each.push(if parts.is_empty() { EVERYTHING.negated() } else { Coverage::All(parts) });
    }
    if needs_all { Coverage::All(each) } else { Coverage::Any(each) }
}

pub(super) fn of_description(description: &Node, for_pods: Option<&Coverage>) -> Coverage {
    let mut parts = Vec::new();
    match (items(description, &["kinds"]), for_pods) {
        ([], _) => {}
        (_, Some(kinds)) if names_pods(description) => parts.push(kinds.clone()),
        (kinds, _) => parts.push(Coverage::Any(kinds.iter().map(|kind| of_kind(kind.text())).collect())),
    }
    let listed = |key| Some(texts(description, &[key])).filter(|listed| !listed.is_empty());
    parts.extend(listed("operations").map(Coverage::Verbs));
    parts.extend(listed("names").map(Coverage::Names));
    parts.extend(listed("namespaces").map(Coverage::Namespaces));
    parts.extend(present(description, "name").map(|name| Coverage::Names(vec![name.text().to_owned()])));
    parts.extend(present(description, "annotations").cloned().map(Coverage::Annotations));
    parts.extend(present(description, "selector").cloned().map(Coverage::Labels));
    if let Some(selector) = present(description, "namespaceSelector") {
        parts.extend([Coverage::Namespaced, Coverage::NamespaceLabels(selector.clone())]);
    }
    Coverage::All(parts)
}

/// `Kind`, `version/Kind` or `group/version/Kind`, each perhaps with a subresource, which no manifest is sent to.
pub(super) fn of_kind(written: &str) -> Coverage {
    let is_version =
        |part: &str| part == "*" || part.strip_prefix('v').is_some_and(|it| it.starts_with(char::is_numeric));
    let (group, version, kind, subresource) = match written.split('/').collect::<Vec<_>>()[..] {
        [kind] => ("*", "*", kind, ""),
        ["*", subresource] if subresource == subresource.to_lowercase() => ("*", "*", "*", subresource),
        [version, kind] if is_version(version) => ("*", version, kind, ""),
        [kind, subresource] => ("*", "*", kind, subresource),
        [version, kind, subresource] if is_version(version) && !is_version(kind) => ("*", version, kind, subresource),
        [group, version, kind] => (group, version, kind, ""),
        [group, version, kind, subresource] => (group, version, kind, subresource),
        _ => return EVERYTHING.negated(),
    };
    if !fits(subresource, "") {
        return EVERYTHING.negated();
    }
    Coverage::Kind { group: group.to_owned(), version: version.to_owned(), kind: kind.to_owned() }
}
