//! The ApplicationSet controller. It writes Applications whole, and owns them, so that they go with their set.

use super::ignored_fields::IgnoredFields;
use crate::kube::Object;
use crate::targets::app::{App, ApplyMethod};
use crate::targets::applier::{Applier, Reason, Removal, Run, Write};
use crate::targets::tree::items_at;
use crate::yaml::Node;

const POLICY: [&str; 3] = ["spec", "syncPolicy", "applicationsSync"];

pub(in crate::targets::argocd) struct SetController<'a>(pub(in crate::targets::argocd) &'a App);

impl SetController<'_> {
    /// Why the set holds back, if it has one of these policies.
    fn policy_among(&self, policies: [&str; 2]) -> Option<Reason> {
        let policy = self.0.definition().text_at(&POLICY);
        let reason = Reason::new(format_args!("the set `{}` is `{policy}`", self.0.id.name));
        policies.contains(&policy).then(|| reason.at_field(self.0.definition(), &POLICY))
    }
}

impl Applier for SetController<'_> {
    fn method(&self, _: Object) -> ApplyMethod {
        ApplyMethod::Replace
    }

    fn write(&self, _: Object, _: Option<Object>, _: Run) -> Write {
        self.policy_among(["create-only", "create-delete"]).map_or(Write::CreateOrUpdate, Write::CreateOnly)
    }

    fn amended(&self, new: Object, old: Object) -> Option<(Node, Reason)> {
        let mut ignored = IgnoredFields::default();
        for rule in items_at(self.0.definition(), &["spec", "ignoreApplicationDifferences"]) {
            if ["", new.name()].contains(&rule.text_at(&["name"])) {
                ignored.add(rule, rule.span);
            }
        }
        let reason = Reason::new("the set's `ignoreApplicationDifferences` covers the change").at(ignored.span);
        Some((ignored.carried_over(new, old)?, reason))
    }

    fn prune(&self, _: Object) -> Removal {
        match self.policy_among(["create-only", "create-update"]) {
            Some(reason) => Removal::Kept(reason),
            None => {
                let reason = Reason::new(format_args!("the set `{}` no longer generates it", self.0.id.name));
                Removal::Deleted(reason.at(self.0.field_span("generators")))
            }
        }
    }

    /// The garbage collector heeds no policy. Only a finalizer lets the controller disown the Applications first.
    fn finalize(&self, _: Object) -> Removal {
        let has_finalizer = !items_at(self.0.definition(), &["metadata", "finalizers"]).is_empty();
        match self.policy_among(["create-only", "create-update"]).filter(|_| has_finalizer) {
            Some(reason) => Removal::Kept(reason),
            None => {
                let reason = Reason::new(format_args!("the set `{}`, which owns it, is deleted", self.0.id.name));
                Removal::Deleted(reason.at(self.0.span()))
            }
        }
    }
}
