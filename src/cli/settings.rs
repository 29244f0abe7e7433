//! Flags and `krender.toml` together. Flags win.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::clusters::ClusterFlags;
use super::flags::{BuildFlags, SearchFlags};
use super::terminal;
use crate::diagnostic::source::Sources;
use crate::diagnostic::{Policy, Result};
use crate::kustomize::{Services, Snapshot};
use crate::session::checkout::{Checkout, Opening};
use crate::session::config::Config;
use crate::session::{Project, untrusted};
use crate::system::files::View;

/// What the user has said on the command line of a command that reads the file.
pub(super) struct Given<'a> {
    pub(super) opening: Opening<'a>,
    pub(super) build: &'a BuildFlags,
    pub(super) search: &'a SearchFlags,
    pub(super) clusters: &'a ClusterFlags,
    /// It is told whether the run is strict.
    pub(super) policy: fn(bool) -> Policy,
    /// The run deploys none of its output.
    pub(super) is_gate: bool,
}

pub(super) fn snapshot(
    view: View,
    sources: &Arc<Sources>,
    build: &BuildFlags,
    config: &Config,
    policy: fn(bool) -> Policy,
) -> Result<Snapshot> {
    let options = build.options_over(config);
    let policy = config.shape(policy(options.strict)).allowing(&options.allow)?;
    let services = Services::new(&options)?;
    Ok(Snapshot::new(view, sources.clone(), options, policy, services))
}

/// Runs a command that stays inside its repository, and exits with its status. An error gives `on_error`.
pub(super) fn in_project(
    given: Given,
    on_error: u8,
    command: impl FnOnce(&Snapshot, &Project) -> Result<u8> + Send,
) -> ! {
    let Given { opening, build, search, clusters, policy, is_gate } = given;
    let options = build.options();
    terminal::run(options.jobs, on_error, |sources| {
        let paths: Vec<PathBuf> =
            opening.paths.iter().chain(clusters.entries().map(|(_, entry)| entry)).cloned().collect();
        let allowed: Vec<PathBuf> = opening.allowed.iter().chain(clusters.files()).cloned().collect();
        let anchor = opening.anchor.or(clusters.entries().next().map(|(_, entry)| entry.as_path()));
        let opened = Opening { paths: &paths, allowed: &allowed, anchor, ..opening };
        let (checkout, view) = Checkout::open(opened, &options)?;
        let view = if is_gate { untrusted::without_ignored(view, &checkout, opened, &options) } else { view };
        let is_about_here = opening.base.is_some() || opening.is_staged;
        let first = anchor.or(paths.first().map(PathBuf::as_path).filter(|_| !is_about_here));
        let config = Config::read(&view, first.unwrap_or(Path::new(".")), sources)?;
        let mut project = Project {
            checkout,
            filter: search.filter()?,
            clusters: clusters.choose(&config.clusters, &view)?,
            apps: clusters.app.clone(),
            ignored_fields: config.ignored_fields.clone(),
        };
        (project.filter.declared, project.filter.is_closed) = (config.declared.clone(), clusters.name_any());
        for cluster in project.clusters.iter_mut().filter(|_| options.kube_version.is_some()) {
            cluster.kube_version = None;
        }
        let mut snapshot = snapshot(view, sources, build, &config, policy)?;
        snapshot.options.is_gate = is_gate;
        untrusted::restrict_hosts(&snapshot.services.fetcher, &project.checkout);
        terminal::finish(command(&snapshot, &project), sources, on_error)
    })
}
