//! A checkout over time: its settings, its unsaved files, and all that has been made of it so far.
//!
//! A [`Session`] is told which paths have changed, and redoes only what read them. [`select`] is the one way to choose
//! targets, [`Renderer`] the one way to render them, and [`judge`] the one way to check them.

pub(crate) mod checkout;
pub(crate) mod config;
mod installation;
mod judge;
mod output;
mod placeholders;
mod renderer;
mod revisions;
pub(crate) mod rulebooks;
mod schemas;
mod selection;
pub(crate) mod settings;
mod untrusted;
mod workspace;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

pub(crate) use installation::Installation;
pub(crate) use judge::{changed_crd_kinds, cluster_findings, judge, judge_file, schema_of, users_of_kinds};
pub(crate) use output::{Format, Output, RootRenderer, render_one};
pub(crate) use renderer::Renderer;
pub(crate) use revisions::Revisions;
pub(crate) use selection::{AppPattern, Reach, Request, Selected, Selection, select};
pub(crate) use workspace::{Heritage, Workspace};

use crate::diagnostic::Result;
use crate::diagnostic::source::Sources;
use crate::kustomize::{Services, Snapshot};
use crate::system::files::{Overlay, View};
use crate::system::git::Repositories;
use crate::targets::Likeness;
use crate::targets::root::Change;
use crate::util::Sides;
use crate::util::cancel::Cancellation;
use crate::util::paths::Paths;
use checkout::{Checkout, Opening, Trust};
use config::Config;
use settings::{Flags, Purpose, Reviewed};

/// How long a fetch that failed is left alone.
const RETRY_PAUSE: Duration = Duration::from_secs(30);
/// Bytes by which the table of texts may always grow before the session starts afresh.
const SPARE_TEXT_BYTES: usize = 1 << 20;

/// All that the user has said, and that no edit changes.
#[derive(Clone)]
pub(crate) struct Launch {
    pub(crate) opening: Opening,
    pub(crate) flags: Flags,
    pub(crate) purpose: Purpose,
}

impl Launch {
    fn open(&self, disk: &View) -> Result<Checkout> {
        let trust = if self.purpose.is_gate() { Trust::Gate } else { Trust::Owner };
        Checkout::open(disk, &self.opening, &self.flags.options, trust)
    }
}

pub(crate) struct Session {
    launch: Launch,
    /// The files of the machine, with no boundary.
    disk: View,
    overlay: Overlay,
    cancellation: Cancellation,
    generation: Generation,
    /// What has changed since the last workspace was made.
    changed: BTreeSet<PathBuf>,
    /// Some of that is on the disk, so git has to be asked again.
    has_disk_changed: bool,
}

/// What holds until the settings change, or the table of texts has too many that are out of date.
struct Generation {
    sources: Arc<Sources>,
    services: Arc<Services>,
    checkout: Checkout,
    repositories: Arc<Repositories>,
    settings: Reviewed,
    workspace: Option<Arc<Workspace>>,
    /// The size of the table of texts after the first run.
    first_size: Option<usize>,
    last_retry: Instant,
}

impl Session {
    pub(crate) fn open(disk: View, launch: Launch, sources: Arc<Sources>) -> Result<Self> {
        Self::with_unsaved(disk, launch, sources, Overlay::default(), Cancellation::default())
    }

    pub(crate) fn with_unsaved(
        disk: View,
        launch: Launch,
        sources: Arc<Sources>,
        overlay: Overlay,
        cancellation: Cancellation,
    ) -> Result<Self> {
        let generation = Generation::start(&disk, &overlay, &launch, sources, &cancellation)?;
        Ok(Session {
            launch,
            disk,
            overlay,
            cancellation,
            generation,
            changed: BTreeSet::new(),
            has_disk_changed: false,
        })
    }

    pub(crate) fn sources(&self) -> &Arc<Sources> {
        &self.generation.sources
    }

    /// Stops the run that is under way, between two targets.
    pub(crate) fn cancellation(&self) -> &Cancellation {
        &self.cancellation
    }

    pub(crate) fn settings(&self) -> &settings::Settings {
        &self.generation.settings.new
    }

    /// Puts a text in the place of a file. `None` goes back to what the disk has.
    pub(crate) fn set_unsaved(&mut self, path: &Path, content: Option<Vec<u8>>) {
        let path = self.disk.destination(path);
        self.overlay.set(path.clone(), content);
        self.changed.insert(path);
    }

    /// Takes note of a file, a link or a folder that has been written, made or removed on the disk.
    pub(crate) fn note_change(&mut self, path: &Path) {
        self.changed.insert(self.disk.place(path));
        self.has_disk_changed = true;
    }

    /// False for what git ignores, and what lies outside the boundary.
    pub(crate) fn may_read(&self, path: &Path) -> bool {
        self.generation.checkout.view().admit(path).is_ok()
    }

    /// The present files, for a command that needs no cluster.
    pub(crate) fn snapshot(&self) -> Result<Snapshot> {
        self.generation.snapshot(&self.overlay)
    }

    /// The present files with all their clusters, and in a comparison those of the other revision too.
    pub(crate) fn revisions(&mut self) -> Result<Revisions> {
        if self.has_to_start_afresh() {
            self.start_afresh()?;
        } else if self.has_disk_changed {
            self.generation.checkout = self.launch.open(&self.disk)?;
            self.generation.repositories = Arc::default();
        }
        self.has_disk_changed = false;
        let changed = Paths::from_iter(self.changed.iter().cloned());
        let new = self.generation.advance(&self.overlay, &changed)?;
        self.changed.clear();
        self.generation.revisions(new, &self.overlay)
    }

    /// The present files, with the whole trail of each resource that may come to have a name.
    pub(crate) fn traced(&self, name: &str) -> Result<Revisions> {
        let Generation { settings, repositories, .. } = &self.generation;
        let snapshot = self.snapshot()?.traced(name);
        let workspace = Workspace::new(snapshot, settings.new.clone(), repositories.clone(), None)?;
        Ok(Revisions::of(Arc::new(workspace)))
    }

    fn start_afresh(&mut self) -> Result<()> {
        let sources = Arc::new(Sources::default());
        // An error in the settings points into the new table.
        self.generation.sources = sources.clone();
        self.generation.workspace = None;
        self.generation = Generation::start(&self.disk, &self.overlay, &self.launch, sources, &self.cancellation)?;
        Ok(())
    }

    fn has_to_start_afresh(&mut self) -> bool {
        let settings_file = &self.generation.settings.new.file;
        let decides_the_rest = |path: &PathBuf| settings_file.starts_with(path) || path.ends_with(".gitignore");
        if self.changed.iter().any(decides_the_rest) {
            return true;
        }
        if self.generation.workspace.is_none() {
            return false;
        }
        // Spans are numbers into one table, which can only grow. Starting afresh whenever it has doubled keeps the
        // memory flat, and costs each edit no more than the texts that it added.
        let size = self.generation.sources.size();
        size > 2 * *self.generation.first_size.get_or_insert(size) + SPARE_TEXT_BYTES
    }
}

impl Generation {
    fn start(
        disk: &View,
        overlay: &Overlay,
        launch: &Launch,
        sources: Arc<Sources>,
        cancellation: &Cancellation,
    ) -> Result<Self> {
        let checkout = launch.open(disk)?;
        let view = checkout.view().overlaid(overlay);
        let config = Config::read(&view, launch.opening.subject(), &sources)?;
        let Launch { flags, purpose, .. } = launch;
        let is_edited = checkout.changes(&config.file) || overlay.has(&config.file);
        let old_view = if is_edited && *purpose != Purpose::Edit { checkout.old_view()? } else { None };
        let settings = match &old_view {
            Some(old) => Reviewed::of_change(flags, *purpose, config, Sides { old, new: &view }, &sources)?,
            None => Reviewed::of(flags, *purpose, &config, &view)?,
        };
        let services = Services::cancelled_by(&settings.new.options, cancellation.clone())?;
        untrusted::restrict_hosts(&services.fetcher, checkout.repository.as_ref(), checkout.base_commit());
        Ok(Generation {
            sources,
            services,
            checkout,
            repositories: Arc::default(),
            settings,
            workspace: None,
            first_size: None,
            last_retry: Instant::now(),
        })
    }

    fn snapshot(&self, overlay: &Overlay) -> Result<Snapshot> {
        let view = self.checkout.view().overlaid(overlay).remembering();
        let settings = &self.settings.new;
        let (options, policy) = (settings.options.clone(), settings.policy.clone());
        if options.runs_plugins() {
            self.checkout.prepare_new_for_plugins(&view)?;
        }
        Ok(Snapshot::new(view, self.sources.clone(), options, policy, self.services.clone()))
    }

    /// The workspace of the present files. It takes over from the last one all that `changed` leaves alone.
    fn advance(&mut self, overlay: &Overlay, changed: &Paths) -> Result<Arc<Workspace>> {
        let retries = self.last_retry.elapsed() >= RETRY_PAUSE;
        if retries {
            self.services.forget_failures();
        }
        self.sources.start_run();
        let heritage = self.workspace.as_deref().map(|workspace| Heritage {
            workspace,
            changed,
            likeness: Likeness::Places,
            retries,
        });
        let settings = self.settings.new.clone();
        let workspace =
            Arc::new(Workspace::new(self.snapshot(overlay)?, settings, self.repositories.clone(), heritage)?);
        if retries {
            self.last_retry = Instant::now();
        }
        self.workspace = Some(workspace.clone());
        Ok(workspace)
    }

    fn revisions(&self, new: Arc<Workspace>, overlay: &Overlay) -> Result<Revisions> {
        let mut revisions = Revisions::of(new);
        revisions.repository.clone_from(&self.checkout.repository);
        revisions.is_staged = self.checkout.is_staged;
        let Some(old_view) = self.checkout.old_view()? else { return Ok(revisions) };

        let change = Change::with(self.checkout.change.as_ref(), overlay.paths());
        let settings = self.settings.old.clone();
        let services = self.old_services()?;
        let (options, policy) = (settings.options.clone(), settings.policy.clone());
        let old_view = old_view.remembering();
        if options.runs_plugins() {
            self.checkout.prepare_old_for_plugins(&old_view)?;
        }
        let snapshot = Snapshot::new(old_view, self.sources.clone(), options, policy, services);
        let heritage =
            Heritage { workspace: &revisions.new, changed: &change.paths, likeness: Likeness::Content, retries: false };
        let old = Workspace::of_base(snapshot, settings, self.repositories.clone(), heritage)?;
        revisions.old = Some(old);
        revisions.change = Some(change);
        revisions.base = self.checkout.base().cloned();
        revisions.former_filter.clone_from(&self.settings.former_filter);
        revisions.remarks.clone_from(&self.settings.remarks);
        Ok(revisions)
    }

    fn old_services(&self) -> Result<Arc<Services>> {
        let old = &self.settings.old.options;
        if old.kube_version == self.settings.new.options.kube_version {
            return Ok(self.services.clone());
        }
        self.services.for_version(old.kube_version.as_deref(), old)
    }
}
