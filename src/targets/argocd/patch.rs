//! An ApplicationSet's `templatePatch`: a strategic merge patch of each Application.

use serde::de::IgnoredAny;

use crate::diagnostic::source::{SourceName, Sources, Span};
use crate::diagnostic::{Diagnostic, Result};
use crate::targets::tree::{self, Null, items_at, lay_over};
use crate::yaml::{Key, Node};

const DIRECTIVE: &str = "$patch";
const REMOVED_FINALIZERS: &str = "$deleteFromPrimitiveList/finalizers";
/// An Application with it takes its objects along when it goes.
pub(super) const FINALIZER: &str = "resources-finalizer.argocd.argoproj.io";
pub(super) const FINALIZERS: [&str; 2] = ["metadata", "finalizers"];

pub(super) fn read(text: String, span: Span, sources: &Sources) -> Result<Node> {
    if text.trim_start().starts_with('{') && serde_json::from_str::<IgnoredAny>(&text).is_err() {
        return Err(Diagnostic::error("Argo CD reads a patch that starts with `{` as JSON, and this is none").at(span));
    }
    tree::parse(SourceName::Embedded(span), text, sources)
}

/// Finalizers merge, any other list is replaced, and the project stays.
pub(super) fn apply(application: &mut Node, mut patch: Node) -> Result<()> {
    if patch.is_null() {
        return Ok(());
    }
    let project = application.at(&["spec", "project"]).cloned();
    follow_directives(application, &mut patch)?;
    let removed = patch.get_mut("metadata").and_then(|metadata| metadata.as_map_mut()?.remove(REMOVED_FINALIZERS));
    let finalizers = items_at(application, &FINALIZERS).to_vec();
    lay_over(application, &patch, Null::Deletes);
    let merged = application.get_mut("metadata").and_then(|it| it.get_mut("finalizers")?.as_list_mut());
    if let Some((merged, added)) = merged.zip(patch.at(&FINALIZERS).and_then(Node::as_list)) {
        merged.extend(finalizers.into_iter().filter(|old| added.iter().all(|new| new.text() != old.text())));
    }
    let merged = application.get_mut("metadata").and_then(|it| it.get_mut("finalizers")?.as_list_mut());
    if let Some((merged, removed)) = merged.zip(removed) {
        merged.retain(|finalizer| removed.items().iter().all(|gone| gone.text() != finalizer.text()));
    }
    if let Some((spec, project)) = application.ensure_map("spec").zip(project) {
        spec.insert(Key::new("project", project.span), project);
    }
    Ok(())
}

/// Empties each map that the patch replaces or deletes, which leaves a plain merge.
fn follow_directives(target: &mut Node, patch: &mut Node) -> Result<()> {
    let span = patch.span;
    let Some(map) = patch.as_map_mut() else { return Ok(()) };
    if let Some(directive) = map.remove(DIRECTIVE) {
        match directive.text() {
            "replace" => {}
            "delete" => map.retain(|_| false),
            _ => return Err(Diagnostic::error("`$patch` has to be `replace` or `delete`").at(directive.span)),
        }
        *target = Node::empty_map(span);
        return Ok(());
    }
    // A directive for a map that is not there is dropped, with all that is beside it.
    map.retain(|entry| entry.value.get(DIRECTIVE).is_none() || target.get(&entry.key.text).is_some());
    for position in 0..map.len() {
        let key = map.entries()[position].key.text.clone();
        follow_directives(target.get_mut(&key).unwrap_or(&mut Node::default()), map.value_mut(position))?;
    }
    Ok(())
}
