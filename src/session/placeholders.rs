//! Keeping a placeholder out of a cluster. Applied, it would replace the real value, such as a password.

use super::output::Output;
use crate::diagnostic::secrets::{Secrets, has_placeholder};
use crate::diagnostic::{Result, code};
use crate::kube::base64;
use crate::kube::crds::is_crd;
use crate::kube::printed::string;
use crate::targets::{App, ApplyMethod};
use crate::yaml::{Entry, Key, Node, emit};

const LABEL: &str = "krender/placeholder";
/// No label may have spaces in its value. The server checks that for every kind, however the object is applied.
const REFUSED_VALUE: &str = "do not apply, only the cluster knows some of these values";

impl Output {
    /// The same output of an app, in which the API server refuses each object that holds a placeholder.
    pub(crate) fn with_placeholders_barred(mut self, app: &App, secrets: &Secrets) -> Result<Self> {
        // Where a whole file of values is a placeholder, the chart's Secrets have its default passwords.
        let mut findings = app.findings().iter();
        let lacks_values =
            app.apply.method == ApplyMethod::Helm && findings.any(|finding| finding.code == Some(code::UNKNOWN_INPUT));
        // Asking the secrets takes a lock, and most runs have changed no placeholder into something else.
        let is_stand_in: &dyn Fn(&str) -> bool =
            if secrets.has_derived_stand_ins() { &|text| secrets.has_stand_in(text) } else { &has_placeholder };
        for (resource, document) in self.resources.iter_mut().zip(&mut self.documents) {
            let object = &mut resource.node;
            let is_barred = if is_crd(object) {
                // Its prose may well have a word that an operator cut out of a placeholder.
                has_placeholder(document)
            } else {
                (lacks_values && object.text_at(&["kind"]) == "Secret") || holds_placeholder(object, is_stand_in)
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

fn holds_placeholder(node: &Node, is_stand_in: &dyn Fn(&str) -> bool) -> bool {
    if let Some(text) = node.as_scalar() {
        return is_stand_in(text) || base64::decode(text).is_some_and(|it| is_stand_in(&String::from_utf8_lossy(&it)));
    }
    let in_entry = |entry: &Entry| is_stand_in(&entry.key.text) || holds_placeholder(&entry.value, is_stand_in);
    node.items().iter().any(|item| holds_placeholder(item, is_stand_in)) || node.entries().iter().any(in_entry)
}
