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
use crate::limits;
use crate::load::Loader;
use crate::options::Options;
use crate::process::Semaphore;

/// More threads than this cost a small build more to start than they save a large one.
const MOST_THREADS_BY_DEFAULT: usize = 16;

/// Every finding code that there is.
pub(crate) fn codes() -> impl Iterator<Item = &'static Code> {
    code::ALL.iter().copied()
}

/// One run: its options, and every file that it has read.
pub(crate) struct Session {
    pub(crate) options: Options,
    pub(crate) loader: Loader,
    helm: Helm,
    /// Bounds helm and plugins. Fetches, which mostly wait, have a bound of their own.
    processes: Arc<Semaphore>,
    pub(crate) preparer: Preparer,
}

impl Session {
    pub(crate) fn new(options: Options) -> Result<Self> {
        if let Some(unknown) = options.allow.iter().find(|allowed| !codes().any(|code| code.name == *allowed)) {
            let error = Diagnostic::error(format_args!("there is no finding code `{unknown}`"));
            return Err(error.suggest(unknown, codes().map(|code| code.name)));
        }
        let loader = Loader::new(&options);
        let processes = Arc::new(Semaphore::new(options.jobs.map_or(MOST_THREADS_BY_DEFAULT, usize::from)));
        let preparer = Preparer::new(&options)?;
        let mut helm = options.helm.clone();
        if let Some(release) = &preparer.release {
            helm.cluster.version = Some(release.version.clone());
            helm.cluster.api_versions = release.served.iter().cloned().collect();
        }
        let helm = Helm::new(helm, loader.fetcher.clone(), processes.clone());
        Ok(Session { loader, helm, processes, preparer, options })
    }

    /// Builds and prints one root. Call it within [`on_threads`].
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

/// Runs a job on threads of its own, whose stacks have room for the deepest input that the limits allow.
pub(crate) fn on_threads<T: Send>(options: &Options, job: impl FnOnce() -> T + Send) -> Result<T> {
    let cores = || std::thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS_BY_DEFAULT);
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(options.jobs.map_or_else(cores, usize::from))
        .stack_size(limits::STACK_BYTES);
    let pool = pool.build().map_err(|error| {
        Diagnostic::error(format_args!("cannot start threads: {error}")).hint("try a lower `--jobs`")
    })?;
    Ok(pool.install(job))
}
