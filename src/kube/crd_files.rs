//! Reading CRDs from files: those under `--crds`, and those that lie anywhere in a repository.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use aho_corasick::AhoCorasick;
use memchr::memmem;

use super::catalog::{self, Access, Catalog};
use super::crds::{Crds, is_crd};
use super::printed::as_printed;
use crate::diagnostic::source::{self, SourceName, Sources, display_path, has_manifest_extension};
use crate::diagnostic::{Diagnostic, Result};
use crate::fetch::is_http;
use crate::system::files::{Found, View};
use crate::util::parallel;
use crate::util::paths::is_hidden_under;
use crate::yaml::{self, Node};

const KIND: &str = "CustomResourceDefinition";

/// Each of `given` is a file, a folder, a URL or a template.
pub(crate) fn load(given: &[PathBuf], Access { view, sources, fetcher }: Access) -> Result<(Crds, Catalog)> {
    let (mut crds, mut catalog) = (Crds::default(), Catalog::default());
    for path in given {
        let text = path.to_str().unwrap_or_default();
        if text.contains("{{") || (is_http(text) && !has_manifest_extension(path)) {
            if let Some(folder) = on_disk(path).filter(|folder| !view.is_folder(folder)) {
                return Err(unreadable(&folder, "there is no such folder"));
            }
            catalog.add_template(text)?;
            continue;
        }
        let (schemas, found) = if is_http(text) {
            (Vec::new(), vec![parse(SourceName::Answer(text.to_owned()), fetcher.file(text)?.to_vec(), sources)])
        } else {
            let is_schema = |file: &PathBuf| catalog::is_named_as_schema(file) && view.is_file(file);
            let (schemas, others): (Vec<_>, Vec<_>) = files(path, view)?.into_iter().partition(is_schema);
            let read = |file: &PathBuf| {
                let bytes = view.read_given(file).map_err(|error| unreadable(file, error))?;
                parse(SourceName::File(file.clone()), bytes, sources)
            };
            (schemas, parallel::map(&others, true, read))
        };
        let found: Vec<Node> = found.into_iter().collect::<Result<Vec<_>>>()?.concat();
        if found.is_empty() && schemas.is_empty() {
            return Err(Diagnostic::error(format_args!("`--crds` found no {KIND} in `{}`", display_path(path))).hint(
                "name CRDs of `apiextensions.k8s.io/v1`, or JSON Schemas with names such as `certificate_v1.json`",
            ));
        }
        crds.extend(&parallel::map(&found, true, as_printed).into_iter().collect::<Result<Vec<_>>>()?);
        schemas.into_iter().for_each(|file| catalog.add_file(file));
    }
    Ok((crds, catalog))
}

/// The file or folder that a value of `--crds` reads in, unless it is a URL.
pub(crate) fn on_disk(given: &Path) -> Option<PathBuf> {
    let fixed = given.components().take_while(|part| !part.as_os_str().to_string_lossy().contains("{{"));
    (!given.to_str().is_some_and(is_http)).then(|| fixed.collect())
}

/// A file of a repository that may hold CRDs. They are large, so it is parsed only when one of them is wanted.
pub(crate) struct CrdFile {
    real_path: PathBuf,
    bytes: Vec<u8>,
    crds: OnceLock<Vec<Node>>,
}

impl CrdFile {
    pub(crate) fn read(path: &Path, view: &View) -> Option<Self> {
        let Ok(Found::File(real_path, length)) = view.find(path) else { return None };
        let bytes = view.read_found(&real_path, length).ok()?;
        memmem::find(&bytes, KIND.as_bytes())?;
        Some(CrdFile { real_path, bytes, crds: OnceLock::new() })
    }

    pub(crate) fn real_path(&self) -> &Path {
        &self.real_path
    }

    pub(crate) fn mentions(&self, words: &AhoCorasick) -> bool {
        words.is_match(&self.bytes)
    }

    /// What cannot be read, such as a chart's template, has none.
    pub(crate) fn crds(&self, sources: &Sources) -> &[Node] {
        if let Some(known) = self.crds.get() {
            return known;
        }
        // Parsed outside the cell: a job that waits for a cell can deadlock rayon.
        let crds = parse(SourceName::File(self.real_path.clone()), self.bytes.clone(), sources).unwrap_or_default();
        self.crds.get_or_init(|| crds)
    }
}

/// The file itself, or the YAML and JSON files under a directory, in order.
pub(super) fn files(path: &Path, view: &View) -> Result<Vec<PathBuf>> {
    if !view.is_folder(path) {
        return Ok(vec![path.to_owned()]);
    }
    let folder = view.destination(path);
    // Downloaded CRDs are often ignored by git, so only hidden files are left out.
    let files = view.files_under(&folder).into_iter().map(|(file, _)| file);
    Ok(files
        .filter(|file| has_manifest_extension(file) && !is_hidden_under(file, &folder) && view.is_file(file))
        .collect())
}

fn parse(name: SourceName, bytes: Vec<u8>, sources: &Sources) -> Result<Vec<Node>> {
    let (text, ..) = source::decode(bytes);
    // A directory may hold much else, such as a chart's templates, which are not YAML at all.
    if !text.contains(KIND) {
        return Ok(Vec::new());
    }
    let documents = yaml::parse_stream(&*sources.add(name, text)?)?.documents;
    let objects =
        documents.iter().flat_map(|document| document.get("items").map_or(std::slice::from_ref(document), Node::items));
    Ok(objects.filter(|object| is_crd(object)).cloned().collect())
}

fn unreadable(path: &Path, error: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(format_args!("`--crds` cannot read `{}`: {error}", display_path(path)))
}
