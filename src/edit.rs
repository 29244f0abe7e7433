//! Changing a kustomization file. Each edit changes the tree, and `yaml::splice` finds the lines to rewrite.

pub(crate) mod detect;
pub(crate) mod fix;
pub(crate) mod generators;
pub(crate) mod glob;
pub(crate) mod localize;
pub(crate) mod metadata;
pub(crate) mod overrides;
pub(crate) mod patches;
pub(crate) mod paths;
mod saved;
pub(crate) mod tree;
pub(crate) mod vars;

use std::path::PathBuf;
use std::sync::Arc;

use crate::diagnostic::source::Span;
use crate::diagnostic::{Diagnostic, Level, Result};
use crate::kustomize::Snapshot;
use crate::kustomize::file::Kustomization;
use crate::kustomize::load::{Folder, Loader, YamlFile};
use crate::system::write::Staged;
use crate::yaml::de::{self, Rules, Text};
use crate::yaml::{Node, splice};

/// A kustomization that is being changed. Only [`save`] writes to the disk.
pub(crate) struct Draft<'a> {
    snapshot: &'a Snapshot,
    pub(crate) loader: &'a Loader,
    pub(crate) folder: &'a Folder,
    pub(crate) name: &'static str,
    pub(crate) root: Node,
    pub(crate) warnings: Vec<Diagnostic>,
    file: Arc<YamlFile>,
}

/// A file's path and new content.
pub(crate) type Rewritten = (PathBuf, Vec<u8>);

impl<'a> Draft<'a> {
    pub(crate) fn open(snapshot: &'a Snapshot, folder: &'a Folder) -> Result<Self> {
        let (name, file) = snapshot.loader.kustomization(folder)?;
        Self::of(snapshot, folder, name, file)
    }

    pub(crate) fn of(
        snapshot: &'a Snapshot,
        folder: &'a Folder,
        name: &'static str,
        file: Arc<YamlFile>,
    ) -> Result<Self> {
        let root = file.config(&mut Vec::new())?.clone();
        // As in kustomize, an unknown field stops an edit, and an empty file does not.
        de::from_node::<Kustomization>(&root, Rules::Kustomization, &mut Vec::new())?;
        Ok(Draft { snapshot, loader: &snapshot.loader, folder, name, root, warnings: Vec::new(), file })
    }

    pub(crate) fn warn(&mut self, message: impl std::fmt::Display) {
        self.warnings.push(warning(message));
    }

    /// The new text, with `\n` for line ends.
    pub(crate) fn text(&self) -> Result<String> {
        splice::splice(&self.file.source, self.file.config(&mut Vec::new())?, &self.root)
    }

    /// The new content, saved as the old one was.
    pub(crate) fn rewritten(&self) -> Result<Rewritten> {
        let (path, bytes) = self.loader.bytes(self.folder, &entry(self.name))?;
        Ok((path, saved::like(bytes, &self.text()?)))
    }

    /// This file and the `others` that an edit rewrote, as far as they differ from what is saved.
    pub(crate) fn changes(&self, mut others: Vec<Rewritten>) -> Result<Vec<Rewritten>> {
        others.push(self.rewritten()?);
        others.retain(|(path, content)| !self.loader.view.read(path).is_ok_and(|old| old == *content));
        Ok(others)
    }
}

/// All files are written before any replaces an old one.
pub(crate) fn save(changes: Vec<Rewritten>) -> Result<()> {
    let staged: Result<Vec<_>> = changes.into_iter().map(|(path, content)| Staged::of_bytes(path, &content)).collect();
    staged?.into_iter().try_for_each(Staged::commit)
}

pub(crate) fn warning(message: impl std::fmt::Display) -> Diagnostic {
    let mut warning = Diagnostic::error(message);
    warning.level = Level::Warning;
    warning
}

/// A path from the command line, as the loader takes it.
fn entry(path: &str) -> Text {
    Text::new(path, Span::NONE)
}
