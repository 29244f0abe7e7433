//! helm-controller, and helm within it. Hooks and the `crds` folder are no part of a release.

use super::suspension;
use crate::diagnostic::source::{Sources, Span};
use crate::kube::Object;
use crate::kube::crds::is_crd;
use crate::targets::app::{App, ApplyMethod};
use crate::targets::applier::{
    Applier, Course, Doubt, Phase, Prerequisite, Reason, Removal, Run, Step, Write, annotation_items, at_annotation,
};
use crate::targets::chart::is_from_crds_folder;
use crate::targets::controller::Settled;
use crate::targets::flux::{order, release};
use crate::targets::helm_hooks::{self, DELETE_POLICY, HOOK, Lifetime, RESOURCE_POLICY};
use crate::yaml::Node;

pub(in crate::targets::flux) struct HelmController<'a> {
    pub(in crate::targets::flux) app: &'a App,
    pub(in crate::targets::flux) cluster: Settled<'a>,
}

fn action(run: Run) -> &'static str {
    match run {
        Run::First => "install",
        Run::Later => "upgrade",
    }
}

impl HelmController<'_> {
    fn sources(&self) -> &Sources {
        self.cluster.sources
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

    fn write_hook(&self, hook: Object, run: Run) -> Write {
        let action = action(run);
        if let Some(span) = self.switch(run, "disableHooks") {
            return Write::Never(Reason::new(format_args!("the {action} runs no hooks")).at(span));
        }
        if !["pre", "post"].iter().any(|when| helm_hooks::runs_at(hook, &format!("{when}-{action}"))) {
            let reason = Reason::new(format_args!("this hook does not run on an {action}"));
            return Write::Never(at_annotation(reason, hook, HOOK));
        }
        // helm never deletes a hook that is a CRD.
        if lifetime(hook).ends_before_next_run && !is_crd(hook.0) {
            return Write::RunAgain(at_annotation(Reason::new("helm makes a hook anew each time it runs"), hook, HOOK));
        }
        Write::CreateOrUpdate
    }

    fn delete_unless_spared(&self, object: Object, reason: Reason) -> Removal {
        if is_from_crds_folder(object.0, self.sources()) {
            Removal::Kept(Reason::new("helm never deletes what stands in a chart's `crds` folder"))
        } else if helm_hooks::is_hook(object) {
            Removal::Kept(at_annotation(Reason::new("a hook is no part of its release"), object, HOOK))
        } else if helm_hooks::is_kept(object) {
            let reason = Reason::new(format_args!("it has `{RESOURCE_POLICY}: keep`"));
            Removal::Kept(at_annotation(reason, object, RESOURCE_POLICY))
        } else {
            Removal::Deleted(reason)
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

    fn write(&self, new: Object, _: Option<Object>, run: Run) -> Write {
        if is_from_crds_folder(new.0, self.sources()) {
            self.write_crd(run)
        } else if helm_hooks::is_hook(new) {
            self.write_hook(new, run)
        } else {
            Write::CreateOrUpdate
        }
    }

    fn forces(&self, new: Object, _: Object) -> Option<Reason> {
        let may_be_numbered = new.kind() == "Job" && new.name().split('-').any(|part| part == "1");
        let reads_revision = self.app.charts().iter().any(|chart| chart.reads_revision);
        let reason = Reason::new("its name seems to hold the release's revision, which makes it a new Job");
        (may_be_numbered && reads_revision).then(|| reason.in_doubt(Doubt::LiveState))
    }

    fn refuses_to_adopt(&self, object: Object, run: Run) -> Option<Reason> {
        let span = self.switch(run, "disableTakeOwnership").filter(|_| self.tracks(object))?;
        Some(Reason::new("it exists already, and the release has `disableTakeOwnership`").at(span))
    }

    fn tracks(&self, object: Object) -> bool {
        !helm_hooks::is_hook(object) && !is_from_crds_folder(object.0, self.sources())
    }

    fn leaves_out(&self, object: Object) -> Option<Reason> {
        if !helm_hooks::is_hook(object) {
            return None;
        }
        if [Run::First, Run::Later].into_iter().all(|run| matches!(self.write_hook(object, run), Write::Never(_))) {
            return Some(at_annotation(Reason::new("this hook runs on no install or upgrade"), object, HOOK));
        }
        let is_gone = lifetime(object).ends_on_success && !is_crd(object.0);
        is_gone.then(|| at_annotation(Reason::new("this hook is deleted when it has run"), object, DELETE_POLICY))
    }

    fn prune(&self, object: Object) -> Removal {
        self.delete_unless_spared(object, Reason::new("helm deletes what leaves a release"))
    }

    fn finalize(&self, object: Object) -> Removal {
        if let Some(reason) = suspension(self.app) {
            return Removal::Kept(reason);
        }
        let reason = Reason::new(format_args!("`{}` is deleted, which uninstalls its release", self.app.id.name));
        self.delete_unless_spared(object, reason.at(self.app.span()))
    }

    /// helm deletes by the old release's list, whoever has the object by then.
    fn spares_adopted(&self) -> bool {
        false
    }

    fn step(&self, object: Object) -> Step {
        if is_from_crds_folder(object.0, self.sources()) {
            return Step::of(Phase::Preparation);
        }
        if !helm_hooks::is_hook(object) {
            return Step::of(Phase::Objects);
        }
        let is_early = ["pre-install", "pre-upgrade"].iter().any(|event| helm_hooks::runs_at(object, event));
        Step { phase: if is_early { Phase::BeforeHooks } else { Phase::AfterHooks }, wave: helm_hooks::weight(object) }
    }

    /// helm looks up the kinds of the whole release before its first hook runs.
    fn step_of_unknown_kind(&self, object: Object, _: bool) -> Step {
        if helm_hooks::is_hook(object) { self.step(object) } else { Step::of(Phase::Preparation) }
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

fn lifetime(hook: Object) -> Lifetime {
    Lifetime::of(annotation_items(hook, DELETE_POLICY))
}

fn storage_namespace(app: &App) -> &str {
    match app.definition().text_at(&["spec", "storageNamespace"]) {
        "" => &app.id.namespace,
        written => written,
    }
}
