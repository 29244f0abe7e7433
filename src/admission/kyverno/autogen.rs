//! The rules that Kyverno generates for workloads from a rule for pods. It does so by replacing text.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::admission::cel_rule::OnError;

/// The CEL kinds leave out the one of the core group.
pub(super) const CONTROLLERS: [(&str, &str); 7] = [
    ("apps", "DaemonSet"),
    ("apps", "Deployment"),
    ("apps", "ReplicaSet"),
    ("apps", "StatefulSet"),
    ("batch", "Job"),
    ("batch", "CronJob"),
    ("", "ReplicationController"),
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Autogen {
    ForControllers,
    ForCronJobs,
}

impl Autogen {
    pub(super) const ALL: [Autogen; 2] = [Autogen::ForControllers, Autogen::ForCronJobs];

    pub(super) fn is_for(self, kind: &str) -> bool {
        (kind == "CronJob") == (self == Autogen::ForCronJobs)
    }

    /// What the names of the older kinds' generated rules start with.
    pub(super) fn prefix(self) -> &'static str {
        match self {
            Autogen::ForControllers => "autogen-",
            Autogen::ForCronJobs => "autogen-cronjob-",
        }
    }

    /// A template has no namespace, so that is read where it was.
    pub(super) fn reword(self, expression: &str) -> Cow<'_, str> {
        static PART: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(object|oldObject)\.(metadata\.namespace(?-u:\b)|metadata|spec)").expect("it is valid")
        });
        let template = match self {
            Autogen::ForControllers => "spec.template",
            Autogen::ForCronJobs => "spec.jobTemplate.spec.template",
        };
        PART.replace_all(expression, |found: &Captures| match &found[2] {
            "metadata.namespace" => found[0].to_owned(),
            part => format!("{}.{template}.{part}", &found[1]),
        })
    }
}

pub(super) fn on_error(written: OnError, generation: Option<Autogen>) -> OnError {
    if written == OnError::Fail && generation.is_some() { OnError::Doubt } else { written }
}
