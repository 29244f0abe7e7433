//! The problems that the editor has been told of. Only a file whose problems or text have changed is sent again.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::documents::Documents;
use crate::diagnostic::Level;
use crate::editor::Problem;

#[derive(Default)]
pub(super) struct Published {
    files: BTreeMap<PathBuf, Vec<Problem>>,
    /// The files that have been opened or edited since.
    outdated: BTreeSet<PathBuf>,
    /// The messages of the problems that have no place.
    unplaced: Vec<String>,
}

/// What to tell the editor after a check.
pub(super) struct News {
    /// The parameters of each `publishDiagnostics`.
    pub(super) diagnostics: Vec<Value>,
    pub(super) messages: Vec<String>,
}

impl Published {
    pub(super) fn outdate(&mut self, file: &Path) {
        self.outdated.insert(file.to_owned());
    }

    /// None for a file that has been edited since, in which they may have moved.
    pub(super) fn in_file(&self, file: &Path) -> &[Problem] {
        self.files.get(file).filter(|_| !self.outdated.contains(file)).map_or(&[], Vec::as_slice)
    }

    pub(super) fn replace(&mut self, problems: Vec<Problem>, documents: &Documents) -> News {
        let mut files: BTreeMap<PathBuf, Vec<Problem>> = BTreeMap::new();
        let mut unplaced = Vec::new();
        for problem in problems {
            match &problem.place {
                Some(place) => files.entry(place.file.clone()).or_default().push(problem),
                None => unplaced.push(problem.message),
            }
        }
        let mut changed = std::mem::take(&mut self.outdated);
        changed
            .extend(files.keys().chain(self.files.keys()).filter(|it| files.get(*it) != self.files.get(*it)).cloned());
        // The open files come last: once one has its answer, all others have theirs.
        let mut changed = Vec::from_iter(changed);
        changed.sort_by_key(|file| documents.open.contains_key(file));
        let mut diagnostics = Vec::new();
        for file in &changed {
            let found = Vec::from_iter(files.get(file).into_iter().flatten().map(|it| diagnostic(it, documents)));
            let mut parameters = json!({"uri": documents.uri(file), "diagnostics": found});
            if let Some(version) = documents.open.get(file).and_then(|document| document.version) {
                parameters["version"] = version.into();
            }
            diagnostics.push(parameters);
        }
        let messages = unplaced.iter().filter(|message| !self.unplaced.contains(message)).cloned().collect();
        (self.files, self.unplaced) = (files, unplaced);
        News { diagnostics, messages }
    }
}

pub(super) fn diagnostic(problem: &Problem, documents: &Documents) -> Value {
    let severity = match problem.level {
        Level::Error => 1,
        Level::Warning => 2,
        Level::Note => 3,
    };
    let mut related = Vec::new();
    for (place, label) in &problem.related {
        related.push(json!({"location": documents.location(place), "message": label}));
    }
    let mut diagnostic = json!({
        "range": problem.place.as_ref().map(|place| documents.range(place)),
        "severity": severity,
        "source": "krender",
        "message": problem.message,
        "relatedInformation": related,
    });
    if let Some(code) = problem.code {
        diagnostic["code"] = code.into();
    }
    diagnostic
}
