//! A release as `helm template` prints it: whole, in part, or as files.

use indexmap::IndexMap;

use super::builtin::{Listed, cut};
use crate::diagnostic::{Diagnostic, Result};
use crate::go::glob::Glob;
use crate::options::HelmVersion;

const HEADER: &str = "# Source: ";

pub(crate) struct Listing {
    /// In helm's order: CRDs, other objects, hooks.
    pub(super) documents: Vec<Listed>,
    pub(super) helm: HelmVersion,
    pub(crate) release: String,
}

/// One file of `--output-dir`.
#[derive(Default)]
pub(crate) struct ListedFile {
    pub(crate) text: String,
    /// helm adds hooks to the end of a file that is there already, even from an earlier run.
    pub(crate) has_only_hooks: bool,
    pub(crate) is_crd: bool,
}

impl Listed {
    fn add_to(&self, text: &mut String) {
        text.extend(["---\n", HEADER, &self.name, "\n", &self.text]);
    }
}

impl Listing {
    pub(crate) fn text(&self) -> String {
        let mut text = String::with_capacity(self.documents.iter().map(|it| it.text.len() + it.name.len() + 16).sum());
        for document in self.documents.iter().filter(|document| !document.is_hook) {
            document.add_to(&mut text);
        }
        text.truncate(text.trim_end().len());
        text.push('\n');
        for hook in self.documents.iter().filter(|document| document.is_hook) {
            hook.add_to(&mut text);
        }
        text
    }

    /// `--show-only`. helm cuts its own output again, so a CRD file's later documents have no name.
    pub(crate) fn only(&self, patterns: &[String]) -> Result<String> {
        let whole = self.text();
        let documents = Vec::from_iter(cut(&whole, self.helm).into_iter().map(|range| &whole[range]));
        let mut text = String::new();
        for pattern in patterns {
            let glob = Glob::plain(&if cfg!(windows) { pattern.replace('\\', "/") } else { pattern.clone() });
            let is_shown = |document: &&&str| {
                glob.as_ref().zip(path_in_chart(document)).is_some_and(|(glob, path)| glob.matches(path))
            };
            let before = text.len();
            for document in documents.iter().filter(is_shown) {
                text.extend(["---\n", document, "\n"]);
            }
            if text.len() == before {
                // Callers look for these words.
                let error = Diagnostic::error(format_args!("could not find template {pattern} in chart"));
                return Err(error.suggest(pattern, documents.iter().filter_map(|document| path_in_chart(document))));
            }
        }
        Ok(text)
    }

    /// By their paths, which start with the chart's name.
    pub(crate) fn files(&self) -> IndexMap<&str, ListedFile> {
        let mut files = IndexMap::new();
        for document in &self.documents {
            let first = ListedFile { text: String::new(), has_only_hooks: document.is_hook, is_crd: document.is_crd };
            document.add_to(&mut files.entry(document.name.as_str()).or_insert(first).text);
        }
        files
    }

    /// The path of each document's file.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.documents.iter().map(|document| document.name.as_str())
    }
}

fn path_in_chart(document: &str) -> Option<&str> {
    let (_, path) = document.split_once(HEADER)?.1.split_once('/')?;
    path.lines().next()
}
