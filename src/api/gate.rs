//! `check` for a program that stays running, such as an editor's server.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::diagnostic::source::Sources;
use crate::diagnostic::{Diagnostic, Report};
use crate::options::Options;
use crate::review::check::{Novelty, check};
use crate::session::checkout::Opening;
use crate::session::settings::{Flags, Purpose};
use crate::session::{Launch, Session};
use crate::system::files::View;
use crate::util::cancel::Cancellation;
use crate::util::parallel;

/// A repository that is checked again and again. It is told what has changed, and redoes only what read that.
///
/// It reads `krender.toml`, and keeps the promises of `krender check`.
///
/// ```
/// let mut gate = krender::Gate::open("examples/shop", &krender::Options::default())?;
/// assert!(!gate.check()?.fails());
/// gate.set_unsaved("base/kustomization.yaml", "resources: [absent.yaml]");
/// assert!(gate.check()?.fails());
/// # Ok::<(), krender::Report>(())
/// ```
pub struct Gate {
    /// Only `drop` takes it.
    session: Option<Session>,
    cancellation: Cancellation,
    options: Options,
}

/// What `krender check` says.
#[derive(Clone, Debug)]
pub struct Findings {
    reports: Vec<Report>,
    fails: bool,
}

/// Stops a [`Gate::check`] from another thread.
#[derive(Clone, Debug)]
pub struct Canceller(Cancellation);

impl Gate {
    /// Other paths start at `folder`. Of the options, `krender.toml` decides those for helm.
    pub fn open(folder: impl AsRef<Path>, options: &Options) -> Result<Gate, Report> {
        let mut disk = View::disk();
        disk.here = disk.destination(folder.as_ref());
        let flags = Flags { options: options.clone(), strict: options.strict.then_some(true), ..Flags::default() };
        let launch = Launch { opening: Opening::default(), flags, purpose: Purpose::Check };
        let sources = Arc::new(Sources::default());
        let open = || Session::open(disk, launch, sources.clone()).map_err(|error| Report::new(error, &sources));
        let session = on_own_threads(options, open)?;
        Ok(Gate { cancellation: session.cancellation().clone(), session: Some(session), options: options.clone() })
    }

    /// Puts a text in the place of a file, which need not exist.
    pub fn set_unsaved(&mut self, file: impl AsRef<Path>, text: impl Into<Vec<u8>>) {
        if let Some(session) = &mut self.session {
            session.set_unsaved(file.as_ref(), Some(text.into()));
        }
    }

    /// Goes back to what the disk has.
    pub fn drop_unsaved(&mut self, file: impl AsRef<Path>) {
        if let Some(session) = &mut self.session {
            session.set_unsaved(file.as_ref(), None);
        }
    }

    /// Takes note of a file, a link or a folder that has been written, made or removed on the disk.
    pub fn note_change(&mut self, path: impl AsRef<Path>) {
        if let Some(session) = &mut self.session {
            session.note_change(path.as_ref());
        }
    }

    /// A handle for another thread. A check that it stops returns an error, and the next one is as good as any.
    pub fn canceller(&self) -> Canceller {
        Canceller(self.cancellation.clone())
    }

    /// Checks all that is under the folder.
    pub fn check(&mut self) -> Result<Findings, Report> {
        let Some(session) = &mut self.session else { return Ok(Findings { reports: Vec::new(), fails: false }) };
        let findings = on_own_threads(&self.options, || {
            let here = [PathBuf::from(".")];
            let checked = session.revisions().and_then(|revisions| check(&revisions, &here, Novelty::All));
            let checked = checked.map_err(|error| Report::new(error, session.sources()))?;
            let reports = checked.findings.iter().map(|finding| finding.naming_roots()).collect();
            Ok(Findings { reports, fails: checked.fails })
        });
        self.cancellation.reset();
        findings
    }
}

/// Trees may be too deep for the caller's stack.
fn on_own_threads<T: Send>(options: &Options, job: impl FnOnce() -> Result<T, Report> + Send) -> Result<T, Report> {
    parallel::run(options.jobs, job).map_err(|error| Report::new(Diagnostic::from(error), &Sources::default()))?
}

impl Drop for Gate {
    fn drop(&mut self) {
        let session = self.session.take();
        // Without a thread to be had, the session is dropped here.
        let _ = parallel::run(self.options.jobs, move || drop(session));
    }
}

impl Findings {
    /// Each names the roots and apps that have it. Errors come last.
    pub fn reports(&self) -> &[Report] {
        &self.reports
    }

    /// Whether `krender check` would exit 1.
    pub fn fails(&self) -> bool {
        self.fails
    }
}

impl Canceller {
    /// Stops the check that is under way, or else the next one, between two roots or apps.
    pub fn cancel(&self) {
        self.0.cancel();
    }
}
