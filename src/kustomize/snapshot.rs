//! One state of the files with all that has been read from it, and the services that outlive it.

use std::sync::{Arc, OnceLock};

use super::load::Loader;
use crate::diagnostic::source::Sources;
use crate::diagnostic::{Diagnostic, Policy, Report, Result, fold};
use crate::fetch::Fetcher;
use crate::helm::Helm;
use crate::kube::catalog::{Access, Catalog};
use crate::kube::crds::Crds;
use crate::kube::{Release, crd_files, policy_files};
use crate::options::Options;
use crate::system::cache;
use crate::system::files::View;
use crate::system::helm::HelmProgram;
use crate::system::process::Semaphore;
use crate::util::cancel::Cancellation;
use crate::yaml::Node;

/// What does not depend on the files. Snapshots share it, so that a diff fetches nothing twice.
pub(crate) struct Services {
    pub(crate) fetcher: Arc<Fetcher>,
    pub(crate) helm: Arc<Helm>,
    /// Bounds helm, plugins and fetches together.
    pub(crate) processes: Arc<Semaphore>,
    /// The Kubernetes that `--kube-version` names.
    pub(crate) release: Option<Release>,
    pub(crate) cancellation: Cancellation,
}

impl Services {
    pub(crate) fn new(options: &Options) -> Result<Arc<Self>> {
        Self::cancelled_by(options, Cancellation::default())
    }

    pub(crate) fn cancelled_by(options: &Options, cancellation: Cancellation) -> Result<Arc<Self>> {
        let processes = Arc::new(Semaphore::new(options.most_jobs()));
        let program = HelmProgram(options.helm.command.clone());
        let fetcher = Arc::new(Fetcher::new(&options.fetch, program.clone(), processes.clone()));
        let release = options.kube_version.as_deref().map(|version| Release::resolve(version, options.most_jobs()));
        Ok(Arc::new(Services {
            helm: Arc::new(Helm::new(options.helm.engine, program, fetcher.clone())),
            release: release.transpose()?,
            fetcher,
            processes,
            cancellation,
        }))
    }

    /// The same services, for a cluster that runs another Kubernetes.
    pub(crate) fn for_version(&self, version: Option<&str>, options: &Options) -> Result<Arc<Self>> {
        Ok(Arc::new(Services {
            fetcher: self.fetcher.clone(),
            helm: self.helm.clone(),
            processes: self.processes.clone(),
            release: version.map(|version| Release::resolve(version, options.most_jobs())).transpose()?,
            cancellation: self.cancellation.clone(),
        }))
    }

    /// Lets all that has failed be tried again.
    pub(crate) fn forget_failures(&self) {
        self.fetcher.forget_failures();
        self.helm.forget_failures();
    }
}

/// Each file is read at most once. Dropping it frees everything.
pub(crate) struct Snapshot {
    pub(crate) options: Options,
    pub(crate) policy: Policy,
    pub(crate) services: Arc<Services>,
    pub(crate) loader: Loader,
    given: OnceLock<Result<(Crds, Catalog)>>,
    given_policies: OnceLock<Result<Vec<Node>>>,
}

impl Snapshot {
    pub(crate) fn new(
        view: View,
        sources: Arc<Sources>,
        options: Options,
        policy: Policy,
        services: Arc<Services>,
    ) -> Self {
        if let Some(folder) = cache::layout_dir(options.fetch.cache_dir.as_deref()).filter(|_| options.is_gate) {
            sources.cache.get_or_init(|| view.destination(&folder));
        }
        let loader = Loader::new(view, sources, &options, &policy, services.fetcher.clone());
        Snapshot { options, policy, services, loader, given: OnceLock::new(), given_policies: OnceLock::new() }
    }

    /// What `kustomize build` would see: the disk, with no boundary and no settings but the options.
    pub(crate) fn of_disk(options: Options, sources: Arc<Sources>) -> Result<Self> {
        let policy = Policy::of_build(options.strict).allowing(&options.allow)?;
        let services = Services::new(&options)?;
        Ok(Self::new(View::disk(), sources, options, policy, services))
    }

    /// Other files, such as another revision or another repository. Spans hold in both.
    pub(crate) fn elsewhere(&self, view: View, options: Options) -> Self {
        Self::new(view, self.loader.sources.clone(), options, self.policy.clone(), self.services.clone())
    }

    /// A part of the same files, such as one source of a cluster. What either reads is read for both.
    pub(crate) fn part(&self, view: View, options: Options, services: Arc<Services>) -> Self {
        let mut part = Self::new(view, self.loader.sources.clone(), options, self.policy.clone(), services);
        part.loader.share_files(&self.loader);
        part
    }

    /// The same files, built with the whole trail of each resource that may come to have a name.
    pub(crate) fn traced(&self, name: &str) -> Self {
        let options = Options { trace: Some(name.to_owned()), ..self.options.clone() };
        self.part(self.view().again(), options, self.services.clone())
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

    /// What `--policies` names, read on first use.
    pub(crate) fn given_policies(&self) -> Result<&[Node]> {
        if self.given_policies.get().is_none() {
            let _ = self.given_policies.set(policy_files::load(&self.options.policies, self.view(), self.sources()));
        }
        self.given_policies.wait().as_deref().map_err(Clone::clone)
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
        let is_ignored = |report: &Report| report.ignore_target(root).is_some_and(|it| self.policy.ignores.cover(&it));
        fold::distinct(distinct.map(|finding| self.report(finding)).filter(|report| !is_ignored(report)))
    }

    /// Whether the user has turned a finding off, lowered it below an error, or ignored it.
    pub(crate) fn accepts(&self, finding: &Diagnostic, root: &str) -> bool {
        let report = self.report(finding.clone());
        self.policy.lowers(finding)
            || report.ignore_target(root).is_some_and(|target| self.policy.ignores.cover(&target))
    }
}
