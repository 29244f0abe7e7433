//! A session that follows the editor's texts and the disk. Opening a folder is not consent to fetch or to run anything.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::documents::Documents;
use crate::diagnostic::source::Sources;
use crate::diagnostic::{Diagnostic, Report, Result};
use crate::kustomize::resource::EVERY_NAME;
use crate::session::checkout::{NamedBase, Opening};
use crate::session::settings::{Flags, Purpose};
use crate::session::{Launch, Revisions, Session};
use crate::system::files::{Overlay, View};
use crate::system::git::Repository;
use crate::system::watch::DiskChange;
use crate::util::cancel::Cancellation;

/// Unsaved texts, by their files.
pub(super) type Texts = BTreeMap<PathBuf, Arc<str>>;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Duty {
    /// Every rule, and the plan against the last commit.
    Check,
    /// No rules, and every resource's trail.
    Explore,
    Compare,
    /// The only one that may use the network.
    Fetch,
}

pub(super) struct Follower {
    folder: PathBuf,
    duty: Duty,
    cancellation: Cancellation,
    /// `None` until it is needed, and for as long as the settings cannot be read.
    session: Option<Session>,
    /// What an error of opening points into.
    sources: Arc<Sources>,
    texts: Texts,
}

pub(super) fn texts_of(documents: &Documents) -> Texts {
    documents.open.iter().map(|(file, document)| (file.clone(), document.text.clone())).collect()
}

impl Follower {
    pub(super) fn new(folder: &Path, duty: Duty, cancellation: Cancellation) -> Self {
        let folder = folder.to_owned();
        Follower { folder, duty, cancellation, session: None, sources: Arc::default(), texts: Texts::new() }
    }

    /// Another that starts from nothing, and stops when this one is told to.
    pub(super) fn for_duty(&self, duty: Duty) -> Self {
        Self::new(&self.folder, duty, self.cancellation.clone())
    }

    pub(super) fn start_afresh(&mut self) {
        self.session = None;
    }

    pub(super) fn note(&mut self, change: &DiskChange) {
        match (change, &mut self.session) {
            (DiskChange::Path(path), Some(session)) => session.note_change(path),
            (DiskChange::Everything, _) => self.start_afresh(),
            _ => {}
        }
    }

    pub(super) fn revisions(&mut self, texts: &Texts) -> Result<Revisions> {
        let mut session = match self.session.take() {
            Some(session) => session,
            None => self.open(texts)?,
        };
        for file in self.texts.keys().filter(|file| !texts.contains_key(*file)) {
            session.set_unsaved(file, None);
        }
        for (file, text) in texts.iter().filter(|(file, text)| self.texts.get(*file) != Some(text)) {
            session.set_unsaved(file, Some(text.as_bytes().to_vec()));
        }
        self.texts.clone_from(texts);
        self.session.insert(session).revisions()
    }

    pub(super) fn report(&self, error: Diagnostic) -> Report {
        Report::new(error, self.session.as_ref().map_or(&*self.sources, |session| session.sources()))
    }

    fn open(&mut self, texts: &Texts) -> Result<Session> {
        let mut disk = View::disk();
        disk.here.clone_from(&self.folder);
        let mut overlay = Overlay::default();
        for (file, text) in texts {
            overlay.set(file.clone(), Some(text.as_bytes().to_vec()));
        }
        self.texts.clone_from(texts);
        self.sources = Arc::default();
        Session::with_unsaved(disk, self.launch(), self.sources.clone(), overlay, self.cancellation.clone())
    }

    fn launch(&self) -> Launch {
        let mut flags = Flags::default();
        flags.options.fetch.offline = self.duty != Duty::Fetch;
        flags.options.trace = (self.duty == Duty::Explore).then(|| EVERY_NAME.to_owned());
        let has_commit = || Repository::around(&self.folder).is_some_and(|it| it.commit("HEAD").is_ok());
        let head = NamedBase { revision: "HEAD".to_owned(), flag: "lsp", is_exact: true };
        let opening =
            Opening { base: (self.duty != Duty::Explore && has_commit()).then_some(head), ..Opening::default() };
        let purpose = match self.duty {
            Duty::Check | Duty::Fetch => Purpose::Edit,
            Duty::Explore => Purpose::Inspect,
            Duty::Compare => Purpose::Diff,
        };
        Launch { opening, flags, purpose }
    }
}
