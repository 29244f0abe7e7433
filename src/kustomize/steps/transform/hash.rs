//! The hash that a generated ConfigMap or Secret gets after its name.

use sha2::{Digest, Sha256};
use smol_str::format_smolstr;

use crate::diagnostic::{Diagnostic, Result};
use crate::kustomize::set::Set;
use crate::yaml::{Key, Node, Style, Tag, json};

pub(crate) fn apply(set: &mut Set, findings: &mut Vec<Diagnostic>) -> Result<()> {
    let slots: Vec<_> = set.slots().filter(|(_, resource)| resource.books.needs_hash).map(|(slot, _)| slot).collect();
    set.edit(&slots, findings, |resource, editor| {
        let name = format_smolstr!("{}-{}", resource.id().name, hash(&resource.node)?);
        let span = resource.span();
        resource.remember_id(span)?;
        resource
            .node
            .get_mut("metadata")
            .into_iter()
            .for_each(|metadata| editor.set_field(metadata, "name", Node::untyped(name.clone(), span)));
        Ok(())
    })
}

/// Ten hex digits of the content's SHA-256, with letters swapped in so that it cannot spell a word or a number.
fn hash(node: &Node) -> Result<String> {
    let digest = Sha256::digest(hashed_text(node)?);
    Ok(digest[..5]
        .iter()
        .flat_map(|byte| [byte >> 4, byte & 15])
        .map(|digit| char::from(b"gh2k456789mbcdtf"[usize::from(digit)]))
        .collect())
}

fn hashed_text(node: &Node) -> Result<String> {
    let (always, if_map): (&[&str], _) = match node.text_at(&["kind"]) {
        "ConfigMap" => (&["kind", "data"], "binaryData"),
        "Secret" => (&["kind", "data", "type"], "stringData"),
        _ => return json::compact(node),
    };
    let text = |text: &str| Node::scalar(text, Tag::Str, Style::Double, node.span);
    let value = |field: &str| match node.get(field) {
        Some(map) if map.as_map().is_some() => map.clone(),
        Some(list) if list.as_list().is_some() => Node::default(),
        other => text(other.map_or("", Node::text)),
    };
    let fields = always.iter().copied().chain(node.get(if_map).and_then(Node::as_map).map(|_| if_map));
    // The name was meant to count, but kustomize looks it up by a path that finds nothing.
    let fields = fields.map(|field| (field, value(field))).chain([("name", text(""))]);
    json::reread(&Node::map(fields.map(|(field, value)| (Key::new(field, node.span), value)).collect(), node.span))
}
