//! `IAMPolicyGenerator`: a ServiceAccount bound to a Google service account.

use super::object;
use crate::diagnostic::source::Span;
use crate::diagnostic::{Diagnostic, Result};
use crate::kustomize::file::settings;
use crate::kustomize::resource::Resource;
use crate::yaml::Node;
use crate::yaml::de::Text;

settings! {
    struct Policy {
        cloud: Text,
        kubernetes_service: Account,
        service_account: Account,
    }

    struct Account {
        name: Text,
        namespace: Text,
        project_id: Text,
    }
}

pub(crate) fn generate(policy: &Policy, span: Span) -> Result<Resource> {
    if &*policy.cloud != "gke" {
        return Err(Diagnostic::error("`cloud` has to be `gke`").at(policy.cloud.span.or(span)));
    }
    let (own, google) = (&policy.kubernetes_service, &policy.service_account);
    let email =
        Node::string(format!("{}@{}.iam.gserviceaccount.com", google.name, google.project_id), google.name.span);
    let plain = |text: &Text| (!text.is_empty()).then(|| Node::plain(text.value.clone(), text.span));
    let annotations = object([("iam.gke.io/gcp-service-account", Some(email))], span);
    let metadata = object(
        [("annotations", Some(annotations)), ("name", plain(&own.name)), ("namespace", plain(&own.namespace))],
        span,
    );
    let word = |text: &'static str| Some(Node::plain(text, span));
    Ok(Resource::new(object(
        [("apiVersion", word("v1")), ("kind", word("ServiceAccount")), ("metadata", Some(metadata))],
        span,
    )))
}
