//! One app: where it is defined, what it read and asked for, and what came of it.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::recipe::Mentions;
use super::world::{Answer, Need};
use crate::diagnostic::source::Span;
use crate::diagnostic::{Diagnostic, Kind, Result};
use crate::kustomize::engine::Built;
use crate::kustomize::resource::Resource;
use crate::system::files::View;
use crate::util::glob::Glob;
use crate::util::paths::{Paths, with_slashes};
use crate::yaml::Node;

/// The default is that of a cluster's entry, which is rendered as an app is.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct AppId {
    pub(crate) kind: &'static str,
    pub(crate) namespace: String,
    pub(crate) name: String,
    /// The cluster that holds the definition, if another one has an app of the same name.
    pub(crate) home: String,
}

impl AppId {
    pub(crate) fn is_entry(&self) -> bool {
        self.kind.is_empty()
    }
}

impl fmt::Display for AppId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}/{}", self.kind, self.namespace, self.name)?;
        if self.home.is_empty() { Ok(()) } else { write!(f, "@{}", self.home) }
    }
}

/// How an app's objects are applied.
#[derive(Clone, Default)]
pub(crate) struct Conduct {
    /// The cluster that gets them. Empty for the one that runs the controller.
    pub(crate) destination: String,
    /// For those that name none. Empty if they have to.
    pub(crate) namespace: String,
    pub(crate) creates_namespace: bool,
    /// No last-applied annotation is written.
    pub(crate) is_server_side: bool,
    /// They are those of one chart.
    pub(crate) is_chart: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Status {
    Rendered,
    Failed,
    Skipped,
}

impl Status {
    pub(crate) fn of(error: &Diagnostic) -> Self {
        if error.kind == Kind::Unreachable { Status::Skipped } else { Status::Failed }
    }

    pub(crate) fn word(self) -> &'static str {
        ["rendered", "failed", "skipped"][self as usize]
    }
}

#[derive(Clone, Default)]
pub(crate) struct App {
    pub(crate) id: AppId,
    pub(crate) definition: Node,
    /// The app that renders the definition.
    pub(crate) parent: AppId,
    pub(crate) conduct: Conduct,
    pub(crate) inputs: Arc<Inputs>,
    /// `None` until someone needs its objects.
    pub(crate) outcome: Option<Result<Built>>,
    pub(super) answers: Vec<(Need, Answer)>,
    /// The object for want of which it fails.
    pub(super) lack: Option<Need>,
    pub(super) mentions: Mentions,
    /// Those of its objects that other apps may ask for, as kubectl reads them.
    pub(super) supplies: Vec<Node>,
    /// Those that it would supply, but for its lack.
    pub(super) withheld: Vec<Node>,
    /// How often it has been planned.
    pub(super) visits: usize,
}

impl App {
    pub(crate) fn resources(&self) -> &[Resource] {
        self.outcome.as_ref().and_then(|outcome| outcome.as_ref().ok()).map_or(&[], |built| &built.resources)
    }

    pub(crate) fn error(&self) -> Option<&Diagnostic> {
        self.outcome.as_ref()?.as_ref().err()
    }

    /// One that has not been rendered yet has no fault so far.
    pub(crate) fn status(&self) -> Status {
        self.error().map_or(Status::Rendered, Status::of)
    }

    /// Where to point when a message is about the app as a whole.
    pub(crate) fn span(&self) -> Span {
        self.definition.at(&["metadata", "name"]).map_or(self.definition.span, |name| name.span)
    }

    /// Where its definition says in which namespace its objects go.
    pub(crate) fn namespace_span(&self) -> Span {
        let paths: [&[&str]; 3] =
            [&["spec", "targetNamespace"], &["spec", "destination", "namespace"], &["metadata", "namespace"]];
        paths.iter().find_map(|path| self.definition.at(path)).map_or(Span::NONE, |node| node.span)
    }

    /// Whether both are defined alike, and got the same from other apps.
    pub(crate) fn has_terms_of(&self, other: &App) -> bool {
        let is_same = |(a, b): (&(Need, Answer), &(Need, Answer))| a.0 == b.0 && a.1.is_same(&b.1);
        self.definition.same_content(&other.definition)
            && self.answers.len() == other.answers.len()
            && self.answers.iter().zip(&other.answers).all(is_same)
    }

    /// The other state's app takes over these inputs only if the change leaves them alone.
    pub(crate) fn shares_inputs_with(&self, other: &App) -> bool {
        Arc::ptr_eq(&self.inputs, &other.inputs)
    }

    /// Where its definition is written, and each object that it got from another app.
    pub(crate) fn terms(&self) -> impl Iterator<Item = Span> {
        let objects = self.answers.iter().flat_map(|(_, answer)| &answer.objects);
        objects.map(|object| object.span).chain([self.span()])
    }

    /// The apps that it takes a variable, a value, a source or a setting from.
    pub(crate) fn suppliers(&self) -> impl Iterator<Item = &AppId> {
        self.answers.iter().flat_map(|(_, answer)| &answer.suppliers)
    }
}

/// What an app reads of the checkout, or would if it were there.
#[derive(Default)]
pub(crate) struct Inputs {
    pub(crate) paths: Vec<PathBuf>,
    pub(super) patterns: Vec<Pattern>,
    /// What it reads at a tag or a commit, so that an edit changes nothing.
    pub(crate) pinned: Vec<(String, PathBuf)>,
}

/// The files, or the folders, that a generator matches.
pub(super) struct Pattern {
    pub(super) top: PathBuf,
    pub(super) glob: Glob,
    pub(super) is_of_folders: bool,
}

impl Inputs {
    /// `view` is the state of the files that the app was planned in.
    pub(crate) fn are_touched(&self, changed: &Paths, view: &View) -> bool {
        let matches = |pattern: &Pattern| changed.iter().any(|path| pattern.is_touched(path, view));
        self.paths.iter().any(|path| changed.touches(path)) || self.patterns.iter().any(matches)
    }

    pub(crate) fn matches_pattern(&self, path: &Path, view: &View) -> bool {
        self.patterns.iter().any(|pattern| pattern.is_touched(path, view))
    }
}

impl Pattern {
    fn is_touched(&self, path: &Path, view: &View) -> bool {
        let matches = |path: &Path| path.strip_prefix(&self.top).is_ok_and(|it| self.glob.matches(&with_slashes(it)));
        if !self.is_of_folders {
            return matches(path);
        }
        // A file in a folder that is there already adds no folder. One that takes the folder along shows on the other side.
        path.ancestors().skip(1).any(|folder| matches(folder) && !view.is_folder(folder))
    }
}
