//! `helm upgrade --install`. Hooks and the `crds` folder are no part of a release.

use super::app::{App, ApplyMethod};
use super::applier::{Applier, Doubt, Phase, Reason, Removal, Run, Step, Write, annotation_items, at_annotation};
use super::chart::is_from_crds_folder;
use super::helm_hooks::{self, DELETE_POLICY, HOOK, Lifetime, RESOURCE_POLICY};
use crate::diagnostic::source::Sources;
use crate::kube::Object;
use crate::kube::crds::is_crd;

pub(super) struct HelmUpgrade<'a> {
    pub(super) app: &'a App,
    pub(super) sources: &'a Sources,
}

pub(super) fn action(run: Run) -> &'static str {
    match run {
        Run::First => "install",
        Run::Later => "upgrade",
    }
}

fn lifetime(hook: Object) -> Lifetime {
    Lifetime::of(annotation_items(hook, DELETE_POLICY))
}

impl HelmUpgrade<'_> {
    pub(super) fn is_of_crds_folder(&self, object: Object) -> bool {
        is_from_crds_folder(object.0, self.sources)
    }

    fn write_hook(hook: Object, run: Run) -> Write {
        let action = action(run);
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

    pub(super) fn delete_unless_spared(&self, object: Object, reason: Reason) -> Removal {
        if self.is_of_crds_folder(object) {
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

    /// `applier` says whether a hook runs.
    pub(super) fn leaves_out_hook(applier: &dyn Applier, object: Object) -> Option<Reason> {
        if !helm_hooks::is_hook(object) {
            return None;
        }
        if [Run::First, Run::Later].into_iter().all(|run| matches!(applier.write(object, None, run), Write::Never(_))) {
            return Some(at_annotation(Reason::new("this hook runs on no install or upgrade"), object, HOOK));
        }
        let is_gone = lifetime(object).ends_on_success && !is_crd(object.0);
        is_gone.then(|| at_annotation(Reason::new("this hook is deleted when it has run"), object, DELETE_POLICY))
    }
}

impl Applier for HelmUpgrade<'_> {
    fn method(&self, _: Object) -> ApplyMethod {
        ApplyMethod::Helm
    }

    fn write(&self, new: Object, _: Option<Object>, run: Run) -> Write {
        match run {
            Run::Later if self.is_of_crds_folder(new) => {
                Write::Never(Reason::new("helm applies a chart's `crds` folder only on an install"))
            }
            _ if helm_hooks::is_hook(new) => Self::write_hook(new, run),
            _ => Write::CreateOrUpdate,
        }
    }

    fn forces(&self, new: Object, _: Object) -> Option<Reason> {
        let may_be_numbered = new.kind() == "Job" && new.name().split('-').any(|part| part == "1");
        let reads_revision = self.app.charts().iter().any(|chart| chart.reads_revision);
        let reason = Reason::new("its name seems to hold the release's revision, which makes it a new Job");
        (may_be_numbered && reads_revision).then(|| reason.in_doubt(Doubt::LiveState))
    }

    fn tracks(&self, object: Object) -> bool {
        !helm_hooks::is_hook(object) && !self.is_of_crds_folder(object)
    }

    fn leaves_out(&self, object: Object) -> Option<Reason> {
        Self::leaves_out_hook(self, object)
    }

    fn prune(&self, object: Object) -> Removal {
        self.delete_unless_spared(object, Reason::new("helm deletes what leaves a release"))
    }

    fn finalize(&self, _: Object) -> Removal {
        Removal::Kept(Reason::new("only `helm uninstall` removes a release").in_doubt(Doubt::LiveState))
    }

    /// helm deletes by the old release's list, whoever has the object by then.
    fn spares_adopted(&self) -> bool {
        false
    }

    fn step(&self, object: Object) -> Step {
        if self.is_of_crds_folder(object) {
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
        other > failed
    }
}
