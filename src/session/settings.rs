//! Flags and `krender.toml` together. Flags win.

mod choice;
mod widening;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use choice::ClusterChoice;

use super::config::Config;
use crate::diagnostic::source::Sources;
use crate::diagnostic::{Diagnostic, Policy, Result};
use crate::kube::crd_files;
use crate::options::{HelmEngine, LoadRestrictor, Options};
use crate::system::files::View;
use crate::targets::root::Filter;
use crate::targets::{Cluster, Tool};
use crate::util::Sides;
use crate::util::paths::Paths;

/// What the user has said on the command line. `None` leaves a choice to the file.
#[derive(Clone, Default)]
pub(crate) struct Flags {
    pub(crate) options: Options,
    pub(crate) strict: Option<bool>,
    pub(crate) enable_helm: Option<bool>,
    pub(crate) helm_engine: Option<HelmEngine>,
    /// `--helm-command` is given.
    pub(crate) names_helm: bool,
    /// `--load-restrictor` is given.
    pub(crate) names_restrictor: bool,
    /// `--include` and `--exclude`.
    pub(crate) filter: Filter,
    pub(crate) clusters: ClusterChoice,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    /// `build --all`, which stands in for kustomize.
    BuildRoots,
    BuildCluster,
    Check,
    /// `check` in an editor. The settings are the user's own, so an edit of them counts at once.
    Edit,
    Diff,
    /// `list`, `deps`, `images` and `explain`, which report only what kept them from looking.
    Inspect,
}

impl Purpose {
    /// Whether the run only judges its output, and deploys none of it.
    pub(crate) fn is_gate(self) -> bool {
        !matches!(self, Purpose::BuildRoots | Purpose::BuildCluster)
    }

    fn default_engine(self, flags: &Flags) -> HelmEngine {
        if self == Purpose::BuildRoots || flags.names_helm { HelmEngine::Helm } else { HelmEngine::Builtin }
    }

    fn policy(self, flags: &Flags, is_strict: bool) -> Policy {
        match self {
            Purpose::BuildRoots => Policy::of_build(is_strict),
            // An app renders as its controller will, and `check` has the error.
            Purpose::BuildCluster => Policy::of_build(is_strict).warning_of_slips(),
            Purpose::Check | Purpose::Edit => Policy::of_check(is_strict),
            // The file's `strict` leaves findings to `check`, which can tell the new from the old.
            Purpose::Diff if flags.strict == Some(true) => Policy::of_check(is_strict),
            Purpose::Diff => Policy::of_diff(is_strict),
            Purpose::Inspect => Policy::without_findings(is_strict),
        }
    }
}

pub(crate) struct Settings {
    pub(crate) options: Options,
    pub(crate) policy: Policy,
    /// `None` where the flags name clusters, so that no root counts.
    pub(crate) roots: Option<Filter>,
    pub(crate) clusters: Vec<Cluster>,
    /// The names that `--app` gives. Without any, all apps count.
    pub(crate) apps: Vec<String>,
    /// What `diff` leaves out besides its own list.
    pub(crate) ignored_fields: Vec<String>,
    /// Where `krender.toml` is, or would be.
    pub(crate) file: PathBuf,
}

impl Settings {
    pub(crate) fn resolve(flags: &Flags, purpose: Purpose, config: &Config, view: &View) -> Result<Self> {
        let mut options = flags.options.clone();
        options.strict = flags.strict.unwrap_or(config.is_strict);
        options.kube_version = options.kube_version.or(config.kube_version.clone());
        options.feature_gates = config.feature_gates.clone();
        options.crds.splice(0..0, config.crds.iter().cloned());
        options.policies.splice(0..0, config.policies.iter().cloned());
        options.helm.enabled = flags.enable_helm.unwrap_or(config.enables_helm);
        options.helm.engine = flags.helm_engine.or(config.helm_engine).unwrap_or(purpose.default_engine(flags));
        options.helm.version = options.helm.version.or(config.helm_version);
        options.fetch.mirrors.splice(0..0, config.mirrors.iter().cloned());
        options.is_gate = purpose.is_gate();

        let mut clusters = flags.clusters.choose(&config.clusters, view)?;
        if flags.options.kube_version.is_some() {
            for cluster in &mut clusters {
                cluster.kube_version = None;
            }
        }
        for cluster in &mut clusters {
            cluster.helm_version = flags.options.helm.version.or(cluster.helm_version).or(config.helm_version);
        }
        // Flux builds with no restriction, and it is what will build a folder that no app uses yet.
        let has = |tool| config.clusters.iter().any(|it| it.tool == tool);
        let is_all_flux = has(Tool::Flux) && !has(Tool::ArgoCd);
        if is_all_flux && purpose.is_gate() && !flags.names_restrictor {
            options.load_restrictor = LoadRestrictor::None;
        }
        let roots = if flags.clusters.names_any() { None } else { Some(flags.filter.with(&config.declared)) };
        Ok(Settings {
            policy: config.shape(purpose.policy(flags, options.strict)).allowing(&options.allow)?,
            options,
            roots,
            clusters,
            apps: flags.clusters.apps.clone(),
            ignored_fields: config.ignored_fields.clone(),
            file: config.file.clone(),
        })
    }

    /// Whether flags leave out some of what the repository has.
    pub(crate) fn is_narrowed(&self) -> bool {
        self.roots.as_ref().is_none_or(Filter::is_narrowed)
    }

    /// What `--crds` and `--policies` read.
    pub(super) fn schema_inputs(&self, view: &View) -> Vec<PathBuf> {
        let paths = self.options.crds.iter().filter_map(|given| crd_files::on_disk(given));
        let paths = paths.chain(self.options.policies.iter().cloned());
        paths.flat_map(|path| view.route(&view.absolute(&path), Path::new(""))).collect()
    }

    /// What has a bearing on every target.
    pub(crate) fn shared_inputs(&self, view: &View) -> Paths {
        self.schema_inputs(view).into_iter().chain(view.route(&self.file, Path::new(""))).collect()
    }
}

/// The settings of both sides of a run.
pub(super) struct Reviewed {
    pub(super) new: Arc<Settings>,
    pub(super) old: Arc<Settings>,
    /// The roots that the other revision's file keeps, where the change edits the file.
    pub(super) former_filter: Option<Filter>,
    /// What the change does to the settings of its own review.
    pub(super) remarks: Vec<Diagnostic>,
}

impl Reviewed {
    pub(super) fn of(flags: &Flags, purpose: Purpose, config: &Config, view: &View) -> Result<Self> {
        let new = Arc::new(Settings::resolve(flags, purpose, config, view)?);
        Ok(Reviewed { old: new.clone(), new, former_filter: None, remarks: Vec::new() })
    }

    /// For a change that edits the file. Each side renders by its own, and both are reviewed by the wider.
    pub(super) fn of_change(
        flags: &Flags,
        purpose: Purpose,
        config: Config,
        views: Sides<&View>,
        sources: &Sources,
    ) -> Result<Self> {
        // A file that cannot be read has held nothing to keep to.
        let Ok(former) = Config::read_at(views.old, config.file.clone(), sources) else {
            return Self::of(flags, purpose, &config, views.new);
        };
        let former_filter = Some(flags.filter.with(&former.declared));
        let mut configs = Sides { old: former, new: config };
        let remarks = widening::widen(&mut configs, views);
        Ok(Reviewed {
            new: Arc::new(Settings::resolve(flags, purpose, &configs.new, views.new)?),
            old: Arc::new(Settings::resolve(flags, purpose, &configs.old, views.old)?),
            former_filter,
            remarks,
        })
    }
}
