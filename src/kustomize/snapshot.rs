//! One state of the files with all that has been read from it, and the services that outlive it.

use std::sync::{Arc, OnceLock};

use super::load::Loader;
use crate::diagnostic::source::Sources;
use crate::diagnostic::{Diagnostic, Policy, Report, Result, fold};
use crate::fetch::Fetcher;
use crate::fetch::charts::Charts;
use crate::helm::Helm;
use crate::kube::catalog::{Access, Catalog};
use crate::kube::crds::Crds;
use crate::kube::{Release, crd_files};
use crate::options::Options;
use crate::system::files::View;
use crate::system::helm::HelmProgram;
use crate::system::process::Semaphore;

/// What does not depend on the files. Snapshots share it, so that a diff fetches nothing twice.
pub(crate) struct Services {
    pub(crate) fetcher: Arc<Fetcher>,
    pub(crate) charts: Arc<Charts>,
    pub(crate) helm: Arc<Helm>,
    /// Bounds helm, plugins and fetches together.
    pub(crate) processes: Arc<Semaphore>,
    /// The Kubernetes that `--kube-version` names.
    pub(crate) release: Option<Release>,
}

impl Services {
    pub(crate) fn new(options: &Options) -> Result<Arc<Self>> {
        let processes = Arc::new(Semaphore::new(options.most_jobs()));
        let fetcher = Arc::new(Fetcher::new(&options.fetch, processes.clone()));
        let program = HelmProgram(options.helm.command.clone());
        let release = options.kube_version.as_deref().map(|version| Release::resolve(version, options.most_jobs()));
        Ok(Arc::new(Services {
            charts: Arc::new(Charts::new(fetcher.clone(), program.clone())),
            helm: Arc::new(Helm::new(options.helm.engine, program, fetcher.clone())),
            release: release.transpose()?,
            fetcher,
            processes,
        }))
    }

    /// The same services, for a cluster that runs another Kubernetes.
    pub(crate) fn for_release(&self, release: Release) -> Arc<Self> {
        let (fetcher, processes) = (self.fetcher.clone(), self.processes.clone());
        let (charts, helm) = (self.charts.clone(), self.helm.clone());
        Arc::new(Services { fetcher, charts, helm, processes, release: Some(release) })
    }
}

/// Each file is read at most once. Dropping it frees everything.
pub(crate) struct Snapshot {
    pub(crate) options: Options,
    pub(crate) policy: Policy,
    pub(crate) services: Arc<Services>,
    pub(crate) loader: Loader,
    given: OnceLock<Result<(Crds, Catalog)>>,
}

impl Snapshot {
    pub(crate) fn new(
        view: View,
        sources: Arc<Sources>,
        options: Options,
        policy: Policy,
        services: Arc<Services>,
    ) -> Self {
        let loader = Loader::new(view, sources, &options, &policy, services.fetcher.clone());
        Snapshot { options, policy, services, loader, given: OnceLock::new() }
    }

    /// What `kustomize build` would see: the disk, with no boundary and no settings but the options.
    pub(crate) fn of_disk(options: Options, sources: Arc<Sources>) -> Result<Self> {
        let policy = Policy::of_build(options.strict).allowing(&options.allow)?;
        let services = Services::new(&options)?;
        Ok(Self::new(View::disk(), sources, options, policy, services))
    }

    /// Another state of the files, to be built in the same way.
    pub(crate) fn beside(&self, view: View, policy: Policy) -> Self {
        Self::new(view, Arc::new(self.sources().beside()), self.options.clone(), policy, self.services.clone())
    }

    /// A part of the same state, such as one source of a cluster. Spans hold in both.
    pub(crate) fn part(&self, view: View, options: Options, services: Arc<Services>) -> Self {
        Self::new(view, self.loader.sources.clone(), options, self.policy.clone(), services)
    }

    pub(crate) fn view(&self) -> &View {
        &self.loader.view
    }

    pub(crate) fn sources(&self) -> &Sources {
        &self.loader.sources
    }

    pub(crate) fn access(&self) -> Access<'_> {
        Access { view: self.view(), sources: self.sources(), fetcher: &self.services.fetcher }
    }

    /// What `--crds` names, read on first use.
    fn given(&self) -> Result<&(Crds, Catalog)> {
        if self.given.get().is_none() {
            // Read outside the cell: a job that waits for a cell can deadlock rayon.
            let _ = self.given.set(crd_files::load(&self.options.crds, self.access()));
        }
        self.given.wait().as_ref().map_err(Clone::clone)
    }

    pub(crate) fn given_crds(&self) -> Result<Crds> {
        Ok(self.given()?.0.clone())
    }

    pub(crate) fn catalog(&self) -> Result<&Catalog> {
        Ok(&self.given()?.1)
    }

    pub(crate) fn report(&self, diagnostic: Diagnostic) -> Report {
        Report::new(diagnostic, self.sources())
    }

    /// The findings that the policy wants, at its levels, each once. `root` is the name that ignores know it by.
    pub(crate) fn reports(&self, findings: Vec<Diagnostic>, root: &str) -> Vec<Report> {
        let mut seen = foldhash::HashSet::default();
        let wanted = findings.into_iter().filter_map(|finding| self.policy.judge(finding));
        let distinct = wanted.filter(|finding| seen.insert((finding.span, finding.message.clone())));
        let is_ignored = |report: &Report| report.occasion(root).is_some_and(|it| self.policy.ignores.cover(&it));
        fold::distinct(distinct.map(|finding| self.report(finding)).filter(|report| !is_ignored(report)))
    }
}
