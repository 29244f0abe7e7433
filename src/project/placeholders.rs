//! Keeping a placeholder out of a cluster. Applied, it would replace the real value, such as a password.

use super::Output;
use crate::diagnostic::Result;
use crate::diagnostic::secrets::Secrets;
use crate::kube::base64;
use crate::kube::crds::is_crd;
use crate::kube::printed::string;
use crate::yaml::{Key, Node, emit};

const LABEL: &str = "krender/placeholder";
/// No label may have spaces in its value. The server checks that for every kind, however the object is applied.
const REFUSED_VALUE: &str = "do not apply, only the cluster knows some of these values";

impl Output {
    /// The same output, in which the API server refuses each object that holds a placeholder.
    pub(crate) fn with_placeholders_barred(mut self, secrets: &Secrets) -> Result<Self> {
        for (resource, document) in self.resources.iter_mut().zip(&mut self.documents) {
            let object = &mut resource.node;
            // The prose of a CRD may well have a word that an operator cut out of a placeholder.
            let is_barred = match is_crd(object) {
                true => crate::diagnostic::secrets::has_placeholder(document),
                false => holds_placeholder(object, secrets),
            };
            if !is_barred {
                continue;
            }
            let span = object.span;
            if let Some(labels) = object.get_mut("metadata").and_then(|metadata| metadata.ensure_map("labels")) {
                labels.insert(Key::new(LABEL, span), string(REFUSED_VALUE, span));
            }
            *document = emit::document(object, &mut Vec::new())?;
        }
        Ok(self)
    }
}

fn holds_placeholder(node: &Node, secrets: &Secrets) -> bool {
    if let Some(text) = node.as_scalar() {
        let decoded = base64::decode(text).unwrap_or_default();
        return secrets.has_stand_in(text) || secrets.has_stand_in(&String::from_utf8_lossy(&decoded));
    }
    let in_entry =
        |entry: &crate::yaml::Entry| secrets.has_stand_in(&entry.key.text) || holds_placeholder(&entry.value, secrets);
    node.items().iter().any(|item| holds_placeholder(item, secrets)) || node.entries().iter().any(in_entry)
}
