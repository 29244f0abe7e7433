//! Rendering charts through the real `helm template`.

mod api_versions;
mod archive;
mod command;
mod files;
mod index;
mod output;
mod pull;
mod values;
mod version;

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::thread;

pub(crate) use api_versions::SharedApiVersions;
use files::ChartFiles;

use crate::diagnostic::{Diagnostic, Result, code};
use crate::fetch::Fetcher;
use crate::kustomize::context::Context;
use crate::kustomize::file::helm::Release;
use crate::kustomize::resource::{Resource, read_resources};
use crate::kustomize::set::Set;
use crate::options::HelmOptions;
use crate::system::cache::Key;
use crate::system::process::{Semaphore, private_temp_dir};
use crate::util::once::OnceMap;

/// All use of helm in one run.
pub(crate) struct Helm {
    options: HelmOptions,
    fetcher: Arc<Fetcher>,
    processes: Arc<Semaphore>,
    version_check: OnceLock<Result<()>>,
    indexes: OnceMap<String, Result<Arc<index::Index>>>,
    pulls: OnceMap<(Key, Option<PathBuf>), Result<PathBuf>>,
}

impl Helm {
    pub(crate) fn new(options: HelmOptions, fetcher: Arc<Fetcher>, processes: Arc<Semaphore>) -> Self {
        let (version_check, indexes, pulls) = Default::default();
        Self { options, fetcher, processes, version_check, indexes, pulls }
    }

    /// Renders `release`. It may read from charts that the `earlier` ones of its kustomization pull.
    pub(crate) fn render(&self, release: &Release, earlier: &[Release], cx: &mut Context) -> Result<Vec<Resource>> {
        let entry = release.span;
        let output = self.run_template(release, earlier, cx).map_err(|error| error.at(entry))?;
        let sources = cx.sources();
        let read = |findings| {
            let mut set = Set::default();
            for mut resource in read_resources(output::parse(&release.chart.name, entry, output, sources)?, findings)? {
                resource.books.from_helm = true;
                resource.keep_annotations_map()?;
                set.push(resource)?;
            }
            Ok(set.into_resources())
        };
        read(cx.findings).map_err(|error: Diagnostic| error.during(entry, "in this chart"))
    }

    fn run_template(&self, release: &Release, earlier: &[Release], cx: &mut Context) -> Result<Vec<u8>> {
        if !self.options.enabled {
            return Err(Diagnostic::error("this chart needs helm, which is not enabled").hint("pass `--enable-helm`"));
        }
        release.check()?;
        let scratch = private_temp_dir()?;
        let configured = &release.globals.config_home;
        let mut config_home = (!configured.is_empty()).then(|| PathBuf::from(&**configured));
        if config_home.take_if(|_| cx.folder.checkout().is_some()).is_some() {
            let finding = Diagnostic::finding(code::IGNORED_SETTING, "`configHome` is ignored in a remote base");
            cx.findings.push(
                finding
                    .at(configured.span)
                    .note("it would let that base use this machine's credentials and helm plugins"),
            );
        }
        let home = config_home.clone().unwrap_or_else(|| scratch.path().join("helm"));
        thread::scope(|scope| {
            // Asking for the version takes as long as rendering a small chart, so the two overlap.
            if self.version_check.get().is_none() {
                scope.spawn(|| self.check_version(&home));
            }
            let mut files = ChartFiles {
                helm: self,
                release,
                earlier,
                config_home: config_home.as_deref(),
                loader: cx.loader,
                folder: cx.folder,
                findings: cx.findings,
            };
            let dir = files.chart_dir()?;
            let values = files.values(scratch.path())?;
            let output = self.template(&release.chart, &dir, &values, &home);
            self.check_version(&home).and(output)
        })
    }
}
