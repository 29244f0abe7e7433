//! Starting a command that stays inside its repository.

use std::path::PathBuf;
use std::sync::Arc;

use super::clusters::ClusterFlags;
use super::flags::{BuildFlags, SearchFlags};
use super::terminal;
use crate::diagnostic::Result;
use crate::diagnostic::source::Sources;
use crate::session::checkout::Opening;
use crate::session::settings::{Flags, Purpose};
use crate::session::{Launch, Session};
use crate::system::files::View;

/// What the user has said on the command line of a command that reads `krender.toml`.
#[derive(Clone)]
pub(super) struct Given<'a> {
    pub(super) opening: Opening,
    pub(super) build: &'a BuildFlags,
    pub(super) search: &'a SearchFlags,
    pub(super) clusters: &'a ClusterFlags,
    pub(super) purpose: Purpose,
}

impl Given<'_> {
    pub(super) fn flags(&self) -> Result<Flags> {
        Ok(Flags { filter: self.search.filter()?, clusters: self.clusters.choice(), ..self.build.flags() })
    }

    pub(super) fn open(self, disk: View, sources: &Arc<Sources>) -> Result<Session> {
        Session::open(disk, self.launch()?, sources.clone())
    }

    pub(super) fn launch(self) -> Result<Launch> {
        let flags = self.flags()?;
        let entries = Vec::<PathBuf>::from_iter(flags.clusters.entries.iter().map(|(_, entry)| entry.clone()));
        let mut opening = self.opening;
        opening.anchor = opening.anchor.or(entries.first().cloned());
        opening.paths.extend(entries);
        opening.allowed.extend_from_slice(&flags.clusters.files);
        Ok(Launch { opening, flags, purpose: self.purpose })
    }
}

/// Returns the command's status. An error gives `on_error`.
pub(super) fn in_session(given: Given, on_error: u8, command: impl FnOnce(&mut Session) -> Result<u8> + Send) -> u8 {
    terminal::run(given.build.options().jobs, on_error, |sources| {
        let mut session = given.open(View::disk(), sources)?;
        let status = command(&mut session);
        terminal::leave_to_exit(session);
        status
    })
}
