//! Finding the resource that `KIND/NAME` means.

use std::collections::BTreeSet;

use crate::diagnostic::{Diagnostic, Result, suggest};
use crate::kustomize::resource::Resource;
use crate::review::compare::stem;

const MOST_LISTED: usize = 20;

/// The kind may be in any letter case, plural, or followed by its group as in `Deployment.apps`.
pub(super) fn named<'a>(resources: &'a [Resource], wanted: &str, namespace: Option<&str>) -> Result<&'a Resource> {
    let Some((kind, name)) = wanted.split_once('/') else {
        let error = Diagnostic::error(format_args!("`{wanted}` is not of the form `KIND/NAME`"));
        let named = resources.iter().find(|it| has_had_name(it, wanted));
        return Err(error.hint(format_args!("write it as `{}`", named.map_or("Deployment/web".to_owned(), title))));
    };
    let of_kind: Vec<&Resource> = resources.iter().filter(|it| is_of_kind(it, kind)).collect();
    let named: Vec<&Resource> = of_kind.iter().copied().filter(|it| has_had_name(it, name)).collect();
    let mut found = named.clone();
    found.retain(|it| namespace.is_none_or(|namespace| it.id().effective_namespace() == namespace));
    // A final name is the only way to ask for its resource, so it goes before another's earlier name.
    if found.iter().any(|it| it.id().name == name) {
        found.retain(|it| it.id().name == name);
    }
    let missing = || Diagnostic::error(format_args!("this build has no `{wanted}`"));
    match found[..] {
        [only] => Ok(only),
        [] if of_kind.is_empty() => {
            let kinds: BTreeSet<&str> = resources.iter().map(|it| it.id().kind.as_str()).collect();
            let listed = if kinds.is_empty() { "none".to_owned() } else { suggest::list(&kinds, MOST_LISTED) };
            Err(missing().note(format_args!("its kinds are {listed}")).suggest(kind, kinds))
        }
        [] if named.is_empty() => Err(missing()
            .note(format_args!(
                "it has {}",
                suggest::list(BTreeSet::from_iter(of_kind.iter().map(|it| title(it))), MOST_LISTED)
            ))
            .suggest(name, of_kind.iter().flat_map(|it| [stem(it), it.original().name]))),
        [] => Err(candidates(Diagnostic::error(format_args!("`{wanted}` is not in that namespace")), &named)),
        _ => Err(candidates(Diagnostic::error(format_args!("`{wanted}` fits {} resources", found.len())), &found)),
    }
}

fn has_had_name(resource: &Resource, name: &str) -> bool {
    let mut versions = resource.trail.versions().iter();
    versions.any(|version| version.node.text_at(&["metadata", "name"]) == name)
}

fn is_of_kind(resource: &Resource, typed: &str) -> bool {
    let (gvk, typed) = (resource.gvk(), typed.to_lowercase());
    let (kind, group) = typed.split_once('.').map_or((&*typed, None), |(kind, group)| (kind, Some(group)));
    let fits = |own: &str| {
        let own = own.to_lowercase();
        matches!(kind.strip_prefix(&own), Some("" | "s" | "es"))
            || own.strip_suffix('y').is_some_and(|stem| kind.strip_suffix("ies") == Some(stem))
    };
    let versioned = format!("{}.{}", gvk.version, gvk.group);
    (fits(gvk.kind) || fits(resource.original().kind))
        && group.is_none_or(|group| group == gvk.group || group == versioned.trim_end_matches('.'))
}

fn title(resource: &Resource) -> String {
    format!("{}/{}", resource.id().kind, resource.id().name)
}

/// Lists the arguments that would choose each.
fn candidates(error: Diagnostic, found: &[&Resource]) -> Diagnostic {
    let differ = found.iter().any(|it| it.id().api_version != found[0].id().api_version);
    let arguments = |resource: &&Resource| {
        let (id, gvk) = (resource.id(), resource.gvk());
        let group = if differ { format!(".{}.{}", gvk.version, gvk.group) } else { String::new() };
        let namespace = if id.cluster_scoped { String::new() } else { format!(" -n {}", id.effective_namespace()) };
        format!("\n  {}{}/{}{namespace}", id.kind, group.trim_end_matches('.'), id.name)
    };
    match indexmap::IndexSet::<String>::from_iter(found.iter().map(arguments)) {
        // Only apps can have the same object twice.
        choices if choices.len() < found.len() => error.hint("choose its app with `--app NAME`"),
        choices => error.hint(format_args!("name one of these:{}", String::from_iter(choices))),
    }
}
