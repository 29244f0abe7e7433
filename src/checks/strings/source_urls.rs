//! What source-controller demands of a URL, beyond the pattern of its CRD. No message quotes one: it may hold a password.

use super::unusable;
use crate::diagnostic::Diagnostic;
use crate::go::url::Url;

pub(super) fn of_git(text: &str) -> Option<Diagnostic> {
    let is_malformed = text.contains("://") && Url::parse_request(text).is_none();
    is_malformed.then(|| unusable("is no URL").hint("a `/` follows the host, and a `:` only starts a port"))
}

pub(super) fn of_oci(text: &str) -> Option<Diagnostic> {
    let (_, path) = text.strip_prefix("oci://")?.split_once('/')?;
    path.contains([':', '@']).then(|| unusable("cannot hold a tag or a digest").hint("put that under `spec.ref`"))
}

/// `kind` is the repository's `type`.
pub(super) fn of_charts(text: &str, kind: &str) -> Option<Diagnostic> {
    match (text.starts_with("oci://"), kind) {
        (true, "" | "default") => Some(unusable("names a registry, which takes `type: oci`")),
        (false, "oci") => Some(unusable("has to start with `oci://` under `type: oci`")),
        _ => None,
    }
}
