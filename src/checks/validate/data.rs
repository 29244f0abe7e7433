//! Rules for what holds data: ConfigMaps, Secrets and volumes.

use super::Validator;
use crate::checks::faults::{invalid, missing};
use crate::checks::read::{entries, is_placeholder, items, known, text};
use crate::diagnostic::Diagnostic;
use crate::kube::base64;
use crate::kube::printed::present;
use crate::yaml::Node;
use crate::yaml::path::join_key;

const MOST_BYTES: usize = 1 << 20;

/// The size of what base64 text stands for.
fn decoded_size(value: &Node) -> usize {
    known(value).map_or(0, |text| text.bytes().filter(|byte| !b"=\r\n".contains(byte)).count() * 3 / 4)
}

impl Validator<'_> {
    pub(super) fn config_map(&mut self, map: &Node) {
        for entry in entries(map, "binaryData") {
            if map.get("data").and_then(|data| present(data, &entry.key.text)).is_some() {
                self.faults.add_on_key(entry, invalid("is also a key of `data`"));
            }
        }
        self.total_size(map, "data", "binaryData");
    }

    fn total_size(&mut self, object: &Node, plain: &str, encoded: &str) {
        let is_replaced = |key: &str| object.at(&[plain, key]).is_some();
        let plain = entries(object, plain).map(|entry| known(&entry.value).map_or(0, str::len));
        let encoded =
            entries(object, encoded).filter(|it| !is_replaced(&it.key.text)).map(|it| decoded_size(&it.value));
        if plain.chain(encoded).sum::<usize>() > MOST_BYTES {
            self.faults.add(object, invalid("holds more than 1 MiB").hint("split it, or put the data on a volume"));
        }
    }

    pub(super) fn secret(&mut self, secret: &Node) {
        self.total_size(secret, "stringData", "data");
        let Some(kind) = text(secret, "type") else { return };
        if entries(secret, "data").chain(entries(secret, "stringData")).any(|entry| is_placeholder(&entry.key.text)) {
            return;
        }
        for key in required_keys(secret, kind) {
            self.required_key(secret, kind, key);
        }
        const ACCOUNT: &str = "kubernetes.io/service-account.name";
        if kind == "kubernetes.io/service-account-token"
            && secret.text_at(&["metadata", "annotations", ACCOUNT]).is_empty()
        {
            self.faults.add_below(secret, &format!("metadata.annotations.[{ACCOUNT}]"), required_in(kind));
        }
    }

    fn required_key(&mut self, secret: &Node, kind: &str, key: &str) {
        let Some(node) = secret_value(secret, key) else {
            let list = if present(secret, "stringData").is_some() { "stringData" } else { "data" };
            let place = secret.get("type").unwrap_or(secret).span;
            return self.faults.add_below(secret, &join_key(list, key), required_in(kind).at(place));
        };
        let Some(bytes) = secret_bytes(secret, key) else { return };
        if key == "ssh-privatekey" && bytes.is_empty() {
            self.faults.add(node, required_in(kind));
        } else if key.starts_with(".docker") && !may_be_json_object(&bytes) {
            self.faults.add(node, invalid("has to hold a JSON object"));
        }
    }

    pub(super) fn access_modes(&mut self, spec: &Node) {
        for other in ["ReadWriteOnce", "ReadOnlyMany", "ReadWriteMany"] {
            self.not_both(items(spec, "accessModes"), other, "ReadWriteOncePod");
        }
    }

    pub(super) fn claim(&mut self, spec: &Node) {
        self.access_modes(spec);
        let Some(old) = present(spec, "dataSource") else { return };
        let Some(new) = present(spec, "dataSourceRef") else { return };
        let differs = |key: &&str| text(old, key).zip(text(new, key)).is_some_and(|(old, new)| old != new);
        if let Some(key) = ["apiGroup", "kind", "name"].into_iter().find(differs) {
            self.faults.add_on_field(old, key, invalid("has to be the same as in `dataSourceRef`"));
        }
    }
}

fn required_keys(secret: &Node, kind: &str) -> &'static [&'static str] {
    let mut keys = ["data", "stringData"].into_iter().filter_map(|list| secret.get(list)).flat_map(Node::entries);
    if keys.any(|entry| crate::checks::read::is_placeholder(&entry.key.text)) {
        return &[];
    }
    match kind {
        "kubernetes.io/tls" => &["tls.crt", "tls.key"],
        "kubernetes.io/dockerconfigjson" => &[".dockerconfigjson"],
        "kubernetes.io/dockercfg" => &[".dockercfg"],
        "kubernetes.io/ssh-auth" => &["ssh-privatekey"],
        "kubernetes.io/basic-auth" if secret_value(secret, "username").is_none() => &["password"],
        _ => &[],
    }
}

fn required_in(kind: &str) -> Diagnostic {
    missing(format_args!("is required in a Secret of type `{kind}`"))
}

fn value_in<'a>(secret: &'a Node, list: &str, key: &str) -> Option<&'a Node> {
    present(secret.get(list)?, key)
}

fn secret_value<'a>(secret: &'a Node, key: &str) -> Option<&'a Node> {
    value_in(secret, "stringData", key).or(value_in(secret, "data", key))
}

/// `None` if the value is not known, or is no base64.
fn secret_bytes(secret: &Node, key: &str) -> Option<Vec<u8>> {
    match value_in(secret, "stringData", key) {
        Some(text) => Some(known(text)?.as_bytes().to_vec()),
        None => base64::decode(known(value_in(secret, "data", key)?)?),
    }
}

fn may_be_json_object(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    is_placeholder(&text) || serde_json::from_str::<Option<serde_json::Map<_, _>>>(&text).is_ok()
}
