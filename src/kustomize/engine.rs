//! The engine: `plan` reads the graph of kustomizations, `eval` runs it, and `output` prints a root.

pub(crate) mod builtin;
mod crd_lists;
mod eval;
mod external;
pub(crate) mod graph;
mod openapi;
mod output;
pub(crate) mod plan;
mod steps;

use std::path::Path;
use std::sync::Arc;

pub(crate) use eval::{Builder, Built};
pub(crate) use output::Output;

use crate::apply::Preparer;
use crate::diagnostic::{Code, Diagnostic, Report, Result, code, fold};
use crate::helm::Helm;
use crate::kustomize::load::Loader;
use crate::options::Options;
use crate::system::process::Semaphore;

/// Every finding code that there is.
pub(crate) fn codes() -> impl Iterator<Item = &'static Code> {
    code::ALL.iter().copied()
}

/// One run: its options, and every file that it has read.
pub(crate) struct Session {
    pub(crate) options: Options,
    pub(crate) loader: Loader,
    helm: Helm,
    /// Bounds helm, plugins and fetches together.
    processes: Arc<Semaphore>,
    pub(crate) preparer: Preparer,
}

impl Session {
    pub(crate) fn new(options: Options) -> Result<Self> {
        if let Some(unknown) = options.allow.iter().find(|allowed| !codes().any(|code| code.name == *allowed)) {
            let error = Diagnostic::error(format_args!("there is no finding code `{unknown}`"));
            return Err(error.suggest(unknown, codes().map(|code| code.name)));
        }
        let processes = Arc::new(Semaphore::new(options.most_jobs()));
        let loader = Loader::new(&options, processes.clone());
        let preparer = Preparer::new(&options)?;
        let mut helm = options.helm.clone();
        if let Some(release) = &preparer.release {
            helm.cluster.version = Some(release.version.clone());
            helm.cluster.api_versions = release.served.iter().cloned().collect();
        }
        let helm = Helm::new(helm, loader.fetcher.clone(), processes.clone());
        Ok(Session { loader, helm, processes, preparer, options })
    }

    /// Builds and prints one root. Call it within [`crate::util::parallel::run`].
    pub(crate) fn render(&self, root: &Path) -> Result<Output> {
        let builder = Builder::new(self, &[root]);
        Output::new(builder.build(0)?, self)
    }

    pub(crate) fn report(&self, diagnostic: Diagnostic) -> Report {
        Report::new(diagnostic, &self.loader.sources)
    }

    /// The findings that the options ask for, each once.
    pub(crate) fn reports(&self, findings: Vec<Diagnostic>) -> Vec<Report> {
        let mut seen = foldhash::HashSet::default();
        let wanted = findings.into_iter().filter(|finding| finding.code.is_none_or(|code| self.options.reports(code)));
        fold::distinct(
            wanted
                .filter(|finding| seen.insert((finding.span, finding.message.clone())))
                .map(|finding| self.report(finding)),
        )
    }
}
