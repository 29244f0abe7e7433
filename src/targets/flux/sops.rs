//! Values that SOPS has encrypted. None is ever decrypted: each becomes a placeholder that changes with its ciphertext.

use std::sync::LazyLock;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use regex::Regex;

use crate::diagnostic::secrets::placeholder;
use crate::diagnostic::source::Span;
use crate::diagnostic::{Diagnostic, Result};
use crate::kube::printed::{as_printed, string, title};
use crate::kustomize::engine::Built;
use crate::targets::app::name_span;
use crate::targets::tree::{has_text, with_strings};
use crate::yaml::Node;

const START: &str = "ENC[AES256_GCM,";

/// `None` if nothing in the text is encrypted.
fn hidden(text: &str) -> Option<String> {
    static VALUE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"ENC\[AES256_GCM,[^\]]*\]").expect("it is valid"));
    text.contains(START).then(|| VALUE.replace_all(text, |found: &regex::Captures| placeholder(&found[0])).into_owned())
}

fn decoded(text: &str) -> Option<String> {
    String::from_utf8(crate::kube::base64::decode(text)?).ok()
}

/// For a Kustomization without `decryption`, which is named at `app`. The controller then applies nothing.
pub(super) fn refuse_encrypted_secrets(built: &Built, app: Span) -> Result<()> {
    for object in built.resources.iter().map(|resource| &resource.node) {
        let is_secret = object.text_at(&["kind"]) == "Secret" && object.text_at(&["apiVersion"]) == "v1";
        let decrypt = object.text_at(&["metadata", "annotations", "kustomize.toolkit.fluxcd.io/decrypt"]);
        if is_secret && object.get("sops").is_some() && !decrypt.eq_ignore_ascii_case("disabled") {
            let message =
                format!("this Kustomization has no `decryption`, and {} is encrypted with SOPS", title(object));
            return Err(Diagnostic::error(message)
                .at(app)
                .related(name_span(object), "Flux refuses this, and applies nothing of the app")
                .hint("add `decryption: {provider: sops}`, with the `secretRef` of its key"));
        }
    }
    Ok(())
}

pub(super) fn with_placeholders(mut built: Built) -> Built {
    for resource in &mut built.resources {
        let is_secret = resource.id().kind == "Secret";
        if resource.node.at(&["sops", "mac"]).is_some() && has_text(&resource.node, &mut |text| text.contains(START)) {
            let mut object = as_printed(&resource.node).unwrap_or_else(|_| resource.node.clone());
            if let Some(data) = object.get_mut("data").filter(|_| is_secret) {
                *data = with_strings(data, &|text| hidden(text).map(|it| STANDARD.encode(it)));
            }
            object.as_map_mut().map(|map| map.remove("sops"));
            resource.node = with_strings(&object, &hidden);
        } else if is_secret {
            // A generator has read an encrypted file.
            let entries = resource.node.get("data").map_or(&[][..], Node::entries).iter();
            let changed = entries.filter_map(|it| Some((it.clone(), hidden(&decoded(it.value.text())?)?)));
            for (entry, text) in Vec::from_iter(changed) {
                let value = string(STANDARD.encode(text), entry.value.span);
                resource
                    .node
                    .ensure_map("data")
                    .into_iter()
                    .for_each(|data| data.insert(entry.key.clone(), value.clone()));
            }
        }
    }
    built
}
