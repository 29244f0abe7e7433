//! From a file's documents to its resources, unpacking `List` kinds.

use std::collections::VecDeque;

use super::Resource;
use crate::diagnostic::{Diagnostic, Result};
use crate::yaml::{Node, Stream, retype};

pub(crate) fn read_resources(stream: Stream, findings: &mut Vec<Diagnostic>) -> Result<Vec<Resource>> {
    findings.extend(stream.findings);
    let documents = match &stream.documents[..] {
        [only] if !stream.has_separator && is_wrapper(only) => only.get("items").map_or(&[][..], Node::items).to_vec(),
        _ => stream.documents,
    };
    let mut queue = VecDeque::from(documents);
    let mut resources = Vec::with_capacity(queue.len());
    while let Some(node) = queue.pop_front() {
        if node.is_null_or_empty() {
            continue;
        }
        check_identity(&node)?;
        // The items of any other list go through JSON, and behind the file's other documents.
        match node.get("items").filter(|_| node.text_at(&["kind"]).ends_with("List")) {
            None => resources.push(Resource::new(node)),
            Some(items) if items.is_null() || items.as_list().is_some() => {
                queue.extend(retype::through_list(items, findings)?.items().iter().cloned());
            }
            Some(other) => {
                return Err(Diagnostic::error(format_args!("`items` has to be a list, not {}", other.describe()))
                    .at(other.span));
            }
        }
    }
    Ok(resources)
}

/// A list that stands alone in its file is unwrapped as it is.
pub(crate) fn is_wrapper(node: &Node) -> bool {
    matches!(node.text_at(&["kind"]), "List" | "ResourceList")
        && (node.get("items").is_some() || node.get("functionConfig").is_some())
}

/// Every resource needs a kind and, unless it is a list, a name.
pub(crate) fn check_identity(node: &Node) -> Result<()> {
    let Some(map) = node.as_map() else {
        let error =
            Diagnostic::error(format_args!("a resource has to be a map, not {}", node.describe())).at(node.span);
        return Err(match node.items().first().and_then(|item| item.get("op")) {
            Some(_) => error.hint("this is a JSON patch: list it under `patches`, with a `target`"),
            None => error.hint("give it `apiVersion`, `kind` and `metadata`, or take the file off the list"),
        });
    };
    let lacks = |field: &str, wanted: &str, parent: &Node, hint: &str| {
        let error = Diagnostic::error(format_args!("this resource has no `{field}`"));
        let keys = parent.entries().iter().map(|entry| entry.key.text.as_str());
        match crate::diagnostic::suggest::closest(wanted, keys.filter(|key| *key != "namespace"))
            .and_then(|key| parent.as_map()?.entry(key))
        {
            Some(near) => {
                let error = error.at(near.key.span).corrected_by(&near.key.text, wanted);
                error.hint(format_args!("did you mean `{wanted}` for `{}`?", near.key.text))
            }
            None => error.at(parent.span).hint(hint),
        }
    };
    let kind = node.text_at(&["kind"]);
    if kind.is_empty() {
        return Err(lacks(
            "kind",
            "kind",
            node,
            "add one, or take the file off the list if it is no Kubernetes object",
        ));
    }
    if kind.ends_with("List") || !node.text_at(&["metadata", "name"]).is_empty() {
        return Ok(());
    }
    Err(match map.get("metadata") {
        _ if matches!(kind, "Kustomization" | "Component")
            && node.text_at(&["apiVersion"]).starts_with("kustomize.config") =>
        {
            lacks("metadata.name", "metadata", node, "list the folder of a kustomization, not its file")
        }
        Some(metadata) => {
            lacks("metadata.name", "name", metadata, "add one; kustomize needs it even beside `generateName`")
        }
        None => lacks("metadata.name", "metadata", node, "add one"),
    })
}
