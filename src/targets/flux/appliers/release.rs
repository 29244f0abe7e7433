//! helm-controller: what it adds to helm's own upgrade.

use super::suspension;
use crate::diagnostic::source::Span;
use crate::kube::Object;
use crate::targets::app::{App, ApplyMethod};
use crate::targets::applier::{Applier, Course, Doubt, Phase, Prerequisite, Reason, Removal, Run, Step, Write};
use crate::targets::controller::Settled;
use crate::targets::flux::{order, release};
use crate::targets::helm_hooks;
use crate::targets::helm_upgrade::{HelmUpgrade, action};
use crate::yaml::Node;

pub(in crate::targets::flux) struct HelmController<'a> {
    pub(in crate::targets::flux) app: &'a App,
    pub(in crate::targets::flux) cluster: Settled<'a>,
}

impl HelmController<'_> {
    fn helm(&self) -> HelmUpgrade<'_> {
        HelmUpgrade { app: self.app, sources: self.cluster.sources }
    }

    /// A field of `spec.install` or of `spec.upgrade`.
    fn option(&self, run: Run, field: &str) -> Option<&Node> {
        self.app.definition().at(&["spec", action(run), field])
    }

    fn switch(&self, run: Run, field: &str) -> Option<Span> {
        self.option(run, field).filter(|value| value.text() == "true").map(|value| value.span)
    }

    /// Why the release is another one than before.
    fn new_identity(&self, former: &App) -> Option<Reason> {
        let because = |what: &str, span| {
            let name = &self.app.id.name;
            Some(Reason::new(format_args!("a new {what} makes Flux uninstall `{name}` and install it again")).at(span))
        };
        if storage_namespace(self.app) != storage_namespace(former) {
            return because("`storageNamespace`", self.app.field_span("storageNamespace"));
        }
        if self.app.apply.namespace != former.apply.namespace {
            return because("`targetNamespace`", self.app.field_span("targetNamespace"));
        }
        if release::name_of(self.app) != release::name_of(former) {
            return because("`releaseName`", self.app.field_span("releaseName"));
        }
        let (now, then) = (self.app.charts().first()?, former.charts().first()?);
        let strategy = self.option(Run::Later, "chartNameChangeStrategy").map_or("", Node::text);
        if now.name != then.name && strategy != "InPlaceUpdate" {
            return because("name of the chart", now.entry);
        }
        None
    }

    /// Why source-controller keeps the archive that it has, though the chart's files have changed.
    fn stale_chart(&self, former: &App) -> Option<Reason> {
        let (now, then) = (self.app.charts().first()?, former.charts().first()?);
        let strategy = now.packed_by_version?;
        if now.chart == then.chart
            || now.version != then.version
            || now.terms != then.terms
            || !self.app.agrees_with(former, &["postRenderers", "commonMetadata"])
        {
            return None;
        }
        let text = "the chart keeps its version, and under `reconcileStrategy: ChartVersion` Flux packs no new one";
        Some(Reason::new(text).at(strategy))
    }

    fn write_crd(&self, run: Run) -> Write {
        let policy = self.option(run, "crds");
        let because = |text: &str| Reason::new(text).at(policy.map_or(self.app.span(), |policy| policy.span));
        match policy.map_or("", Node::text) {
            "CreateReplace" => Write::CreateOrUpdate,
            "Skip" => Write::Never(because("the release skips the chart's `crds` folder")),
            // Under server-side apply, the controller's "create" takes effect on a CRD that exists.
            _ => Write::CreateOnly(
                because("only `crds: CreateReplace` is sure to update the chart's `crds` folder")
                    .in_doubt(Doubt::LiveState),
            ),
        }
    }

    fn rolls_back(&self) -> bool {
        let Some(remediation) = self.option(Run::Later, "remediation") else { return false };
        match remediation.text_at(&["remediateLastFailure"]) {
            "" => !matches!(remediation.text_at(&["retries"]), "" | "0"),
            written => written == "true",
        }
    }
}

impl Applier for HelmController<'_> {
    fn method(&self, _: Object) -> ApplyMethod {
        ApplyMethod::Helm
    }

    fn course(&self, former: Option<&App>) -> Course {
        if let Some(reason) = suspension(self.app) {
            return Course::Suspend(reason);
        }
        let Some(former) = former else { return Course::Apply };
        if let Some(reason) = self.new_identity(former) {
            return Course::Reinstall(reason);
        }
        self.stale_chart(former).map_or(Course::Apply, Course::Overlook)
    }

    fn write(&self, new: Object, old: Option<Object>, run: Run) -> Write {
        if self.helm().is_of_crds_folder(new) {
            return self.write_crd(run);
        }
        match self.switch(run, "disableHooks").filter(|_| helm_hooks::is_hook(new)) {
            Some(span) => Write::Never(Reason::new(format_args!("the {} runs no hooks", action(run))).at(span)),
            None => self.helm().write(new, old, run),
        }
    }

    fn forces(&self, new: Object, old: Object) -> Option<Reason> {
        self.helm().forces(new, old)
    }

    fn refuses_to_adopt(&self, object: Object, run: Run) -> Option<Reason> {
        let span = self.switch(run, "disableTakeOwnership").filter(|_| self.tracks(object))?;
        Some(Reason::new("it exists already, and the release has `disableTakeOwnership`").at(span))
    }

    fn tracks(&self, object: Object) -> bool {
        self.helm().tracks(object)
    }

    fn leaves_out(&self, object: Object) -> Option<Reason> {
        HelmUpgrade::leaves_out_hook(self, object)
    }

    fn prune(&self, object: Object) -> Removal {
        self.helm().prune(object)
    }

    fn finalize(&self, object: Object) -> Removal {
        if let Some(reason) = suspension(self.app) {
            return Removal::Kept(reason);
        }
        let reason = Reason::new(format_args!("`{}` is deleted, which uninstalls its release", self.app.id.name));
        self.helm().delete_unless_spared(object, reason.at(self.app.span()))
    }

    fn spares_adopted(&self) -> bool {
        self.helm().spares_adopted()
    }

    fn step(&self, object: Object) -> Step {
        self.helm().step(object)
    }

    fn step_of_unknown_kind(&self, object: Object, has_crd: bool) -> Step {
        self.helm().step_of_unknown_kind(object, has_crd)
    }

    fn holds_back(&self, failed: Step, other: Step) -> bool {
        other > failed || (other == failed && other.phase == Phase::Objects && self.rolls_back())
    }

    fn awaits(&self, object: Object) -> bool {
        if helm_hooks::is_hook(object) {
            return matches!(object.kind(), "Job" | "Pod");
        }
        let waits_for_kind = match object.group_and_kind() {
            ("batch", "Job") => self.switch(Run::First, "disableWaitForJobs").is_none(),
            (group, kind) => group == "apps" || kind == "Pod",
        };
        waits_for_kind && self.switch(Run::First, "disableWait").is_none()
    }

    fn prerequisites(&self) -> Vec<Prerequisite> {
        let mut prerequisites = Vec::new();
        for (entry, other) in order::dependencies(self.app, self.cluster.apps) {
            if entry.get("readyExpr").is_none() {
                prerequisites.push(Prerequisite { app: other.id.clone(), span: entry.span, is_in_lockstep: false });
            }
        }
        prerequisites
    }
}

fn storage_namespace(app: &App) -> &str {
    match app.definition().text_at(&["spec", "storageNamespace"]) {
        "" => &app.id.namespace,
        written => written,
    }
}
