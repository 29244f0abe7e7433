//! What a role or a binding allows that it did not.

use crate::diagnostic::source::Span;
use crate::diagnostic::suggest;
use crate::kube::Object;
use crate::yaml::Node;

const MOST_NAMED: usize = 3;

pub(super) fn gained(new: Object, old: Option<Object>) -> Option<(Span, String)> {
    if new.group() != "rbac.authorization.k8s.io" {
        return None;
    }
    match (new.kind(), old) {
        // A new role allows nothing until it is bound.
        ("Role" | "ClusterRole", Some(old)) => of_role(new, old),
        ("RoleBinding" | "ClusterRoleBinding", _) => of_binding(new, old),
        _ => None,
    }
}

fn items<'a>(node: &'a Node, key: &str) -> &'a [Node] {
    node.get(key).map_or(&[], Node::items)
}

fn of_role(new: Object, old: Object) -> Option<(Span, String)> {
    let former = items(old.0, "rules");
    for rule in items(new.0, "rules").iter().filter(|rule| !former.iter().any(|it| it.same_content(rule))) {
        let mut gained = Vec::new();
        for verb in items(rule, "verbs").iter().map(Node::text) {
            for field in ["resources", "nonResourceURLs"] {
                for resource in items(rule, field).iter().map(Node::text) {
                    if !is_allowed(former, rule, verb, field, resource) {
                        gained.push(format!("{verb} {resource}"));
                    }
                }
            }
        }
        if !gained.is_empty() {
            return Some((rule.span, format!("now allows {}", suggest::list(&gained, MOST_NAMED))));
        }
    }
    None
}

/// Whether the former rules allow one verb on one resource, in all the groups and for all the names of `rule`.
fn is_allowed(former: &[Node], rule: &Node, verb: &str, field: &str, resource: &str) -> bool {
    let lists = |rule: &Node, key: &str, word: &str| items(rule, key).iter().any(|it| ["*", word].contains(&it.text()));
    let has_names = |old: &Node| {
        let names = items(rule, "resourceNames");
        items(old, "resourceNames").is_empty()
            || (!names.is_empty() && names.iter().all(|name| lists(old, "resourceNames", name.text())))
    };
    let fitting = Vec::from_iter(
        former.iter().filter(|old| lists(old, "verbs", verb) && lists(old, field, resource) && has_names(old)),
    );
    let groups = items(rule, "apiGroups");
    !fitting.is_empty() && groups.iter().all(|group| fitting.iter().any(|old| lists(old, "apiGroups", group.text())))
}

fn of_binding(new: Object, old: Option<Object>) -> Option<(Span, String)> {
    let role = new.0.text_at(&["roleRef", "name"]);
    let old = old.filter(|old| old.0.text_at(&["roleRef", "name"]) == role);
    let identity = |subject: &Node| ["kind", "namespace", "name"].map(|key| subject.text_at(&[key]).to_owned());
    let former: foldhash::HashSet<_> = old.iter().flat_map(|old| items(old.0, "subjects")).map(identity).collect();
    let added = Vec::from_iter(items(new.0, "subjects").iter().filter(|subject| !former.contains(&identity(subject))));
    let names = suggest::list(added.iter().map(|subject| subject.text_at(&["name"])), MOST_NAMED);
    Some((added.first()?.span, format!("gives the role `{role}` to {names}")))
}
