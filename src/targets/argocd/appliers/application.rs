//! The application controller. A sync goes phase by phase and wave by wave, and ends with the wave that fails.

use std::sync::OnceLock;

use super::exclusions::Exclusions;
use super::hooks::{self, Role};
use super::ignored_fields::IgnoredFields;
use crate::diagnostic::source::Span;
use crate::kube::Object;
use crate::kube::crds::is_crd;
use crate::targets::app::{App, ApplyMethod};
use crate::targets::applier::{Applier, Doubt, Phase, Reason, Removal, Run, Step, Write, at_annotation};
use crate::targets::argocd::patch::FINALIZER;
use crate::targets::argocd::settings;
use crate::targets::argocd::sync_options::SyncOptions;
use crate::targets::controller::Settled;
use crate::targets::helm_hooks::{self, RESOURCE_POLICY};
use crate::targets::tree::items_at;
use crate::yaml::Node;

const AUTOMATED: [&str; 3] = ["spec", "syncPolicy", "automated"];

pub(in crate::targets::argocd) struct ApplicationController<'a> {
    app: &'a App,
    cluster: Settled<'a>,
    options: SyncOptions<'a>,
    exclusions: OnceLock<Exclusions>,
}

impl<'a> ApplicationController<'a> {
    pub(in crate::targets::argocd) fn new(app: &'a App, cluster: Settled<'a>) -> Self {
        ApplicationController { app, cluster, options: SyncOptions::of(app.definition()), exclusions: OnceLock::new() }
    }

    /// `None` if a person starts each sync.
    fn automation(&self) -> Option<&Node> {
        self.app.definition().at(&AUTOMATED).filter(|it| !it.is_null() && it.text_at(&["enabled"]) != "false")
    }

    fn because(&self, clause: &str, span: Span) -> Reason {
        Reason::new(format_args!("`{}` {clause}", self.app.id.name)).at(span)
    }

    fn never_applies(&self, object: Object) -> Option<Reason> {
        if hooks::role(object) == Role::NeverSynced {
            return Some(hooks::because("no sync applies this kind of hook", object));
        }
        self.exclusions.get_or_init(|| Exclusions::of(self.app, self.cluster)).reason(object)
    }

    fn ignored_fields(&self, object: Object) -> IgnoredFields {
        let mut ignored = IgnoredFields::default();
        for rule in items_at(self.app.definition(), &["spec", "ignoreDifferences"]) {
            ignored.add_if_about(rule, object);
        }
        let of_kind = match object.group_and_kind() {
            ("", kind) => kind.to_owned(),
            (group, kind) => format!("{group}_{kind}"),
        };
        for name in ["all", &of_kind] {
            let key = format!("resource.customizations.ignoreDifferences.{name}");
            if let Some((rule, span)) = settings::document(&key, self.cluster) {
                ignored.add(&rule, span);
            }
        }
        ignored
    }

    /// `Force=true` counts only on an object, new or live, and not among an app's options.
    fn force(new: Object, old: Option<Object>) -> Option<Span> {
        SyncOptions::on_object(new, "Force=true").or_else(|| SyncOptions::on_object(old?, "Force=true"))
    }

    fn replaces(&self, new: Object, old: Option<Object>) -> bool {
        self.method(new) == ApplyMethod::Replace || old.is_some_and(|old| self.method(old) == ApplyMethod::Replace)
    }

    /// What `Prune` or `Delete` says of an object that would otherwise be deleted for `reason`.
    fn under_option(&self, name: &str, object: Object, reason: Reason) -> Removal {
        match self.options.value(name, object) {
            Some(("false", span)) => Removal::Kept(Reason::new(format_args!("it has `{name}=false`")).at(span)),
            Some(("confirm", span)) => {
                let text = format!("{}, once somebody confirms it", reason.text);
                Removal::Deleted(Reason::new(text).at(span).in_doubt(Doubt::LiveState))
            }
            _ => Removal::Deleted(reason),
        }
    }

    fn finalizer(&self) -> Option<&Node> {
        let finalizers = items_at(self.app.definition(), &["metadata", "finalizers"]);
        finalizers.iter().find(|finalizer| finalizer.text().starts_with(FINALIZER))
    }

    fn is_empty(&self) -> bool {
        !self.app.resources().iter().any(|resource| hooks::role(Object(&resource.node)) == Role::Member)
    }
}

impl Applier for ApplicationController<'_> {
    fn method(&self, object: Object) -> ApplyMethod {
        self.options.method(Some(object))
    }

    fn write(&self, new: Object, old: Option<Object>, _: Run) -> Write {
        if let Some(reason) = self.never_applies(new) {
            return Write::Never(reason);
        }
        if hooks::role(new) != Role::Member && hooks::lifetime(new).ends_before_next_run {
            return Write::RunAgain(hooks::because("Argo CD makes a hook anew in each sync", new));
        }
        // A CRD and a Namespace are only ever updated, since all that they hold would go with them.
        let is_replaced = self.replaces(new, old) && !is_crd(new.0) && new.kind() != "Namespace";
        let is_in_sync = || old.is_some_and(|old| old.0.same_content(new.0));
        match Self::force(new, old).filter(|_| is_replaced) {
            Some(_) if self.options.has("ApplyOutOfSyncOnly=true") && is_in_sync() => Write::CreateOrUpdate,
            Some(span) => {
                Write::Recreate(Reason::new("`Replace=true` with `Force=true` makes it anew in each sync").at(span))
            }
            None => Write::CreateOrUpdate,
        }
    }

    fn overlooks(&self, new: Object, old: Option<Object>) -> Option<Reason> {
        self.automation()?;
        if let Some(reason) = self.never_applies(new) {
            return Some(reason);
        }
        if hooks::role(new) != Role::Member && old.is_none_or(|old| hooks::role(old) != Role::Member) {
            return Some(hooks::because("a change to hooks alone starts no sync", new));
        }
        let old = old?;
        let ignored = self.ignored_fields(new);
        let is_hidden = ignored.carried_over(new, old)?.same_content(old.0);
        is_hidden.then(|| Reason::new("`ignoreDifferences` hides the change, so no sync starts").at(ignored.span))
    }

    fn resends(&self, object: Object) -> bool {
        self.replaces(object, None) && !self.options.has("ApplyOutOfSyncOnly=true")
    }

    fn amended(&self, new: Object, old: Object) -> Option<(Node, Reason)> {
        if !self.options.has("RespectIgnoreDifferences=true") {
            return None;
        }
        let ignored = self.ignored_fields(new);
        let reason = Reason::new("`RespectIgnoreDifferences` leaves these fields as they are").at(ignored.span);
        Some((ignored.carried_over(new, old)?, reason))
    }

    /// kubectl forces only a client-side apply.
    fn forces(&self, new: Object, old: Object) -> Option<Reason> {
        let span = Self::force(new, Some(old)).filter(|_| self.method(new) == ApplyMethod::ClientSide)?;
        Some(Reason::new("it has `Force=true`").at(span))
    }

    fn leaves_out(&self, object: Object) -> Option<Reason> {
        let is_gone = hooks::role(object) != Role::Member && hooks::lifetime(object).ends_on_success;
        self.never_applies(object)
            .or_else(|| is_gone.then(|| hooks::because("this hook is deleted when it has run", object)))
    }

    fn prune(&self, object: Object) -> Removal {
        if is_crd(object.0) {
            return Removal::Kept(Reason::new("Argo CD does not track a CRD"));
        }
        if hooks::role(object) != Role::Member {
            return Removal::Kept(hooks::because("Argo CD prunes no hook", object));
        }
        let policy = self.app.field_span("syncPolicy");
        let Some(automation) = self.automation() else {
            let reason = self.because("is synced by hand, and only a sync with pruning deletes it", policy);
            return Removal::Kept(reason.in_doubt(Doubt::LiveState));
        };
        let Some(prune) = automation.get("prune").filter(|prune| prune.text() == "true") else {
            return Removal::Kept(self.because("does not prune", policy));
        };
        if self.is_empty() && automation.text_at(&["allowEmpty"]) != "true" {
            return Removal::Kept(self.because("renders nothing now, and lacks `allowEmpty`", policy));
        }
        self.under_option("Prune", object, self.because("prunes", prune.span))
    }

    fn races_with(&self, former: &App) -> bool {
        self.app.agrees_with(former, &["source", "sources"]) && !self.app.agrees_with(former, &["syncPolicy"])
    }

    fn finalize(&self, object: Object) -> Removal {
        let Some(finalizer) = self.finalizer() else {
            return Removal::Kept(self.because("has no finalizer", self.app.span()));
        };
        if is_crd(object.0) {
            return Removal::Kept(Reason::new("an Application's finalizer spares every CRD"));
        }
        if helm_hooks::is_kept(object) {
            let reason = Reason::new(format_args!("it has `{RESOURCE_POLICY}: keep`"));
            return Removal::Kept(at_annotation(reason, object, RESOURCE_POLICY));
        }
        let reason = self.because("is deleted, and its finalizer deletes its objects", finalizer.span);
        self.under_option("Delete", object, reason)
    }

    fn asks_for_cascade(&self) -> bool {
        self.finalizer().is_some()
    }

    fn step(&self, object: Object) -> Step {
        hooks::step(object)
    }

    fn step_of_pruning(&self, object: Object) -> Step {
        match self.options.value("PruneLast", object) {
            Some(("true", _)) => Step::of(Phase::Pruning),
            _ => hooks::step(object),
        }
    }

    /// All kinds are looked up before the sync starts, unless the CRD is part of it or an option says otherwise.
    fn step_of_unknown_kind(&self, object: Object, has_crd: bool) -> Step {
        let is_put_off = matches!(self.options.value("SkipDryRunOnMissingResource", object), Some(("true", _)));
        if has_crd || is_put_off { hooks::step(object) } else { Step::of(Phase::Preparation) }
    }

    fn holds_back(&self, failed: Step, other: Step) -> bool {
        other > failed
    }

    /// An Application has a health only if `argocd-cm` defines one.
    fn awaits(&self, object: Object) -> bool {
        match object.group_and_kind() {
            ("argoproj.io", "Application") => {
                settings::datum("resource.customizations.health.argoproj.io_Application", self.cluster).is_some()
            }
            (group, kind) => group == "apps" || matches!(kind, "Job" | "Pod"),
        }
    }
}
