//! Reading the CRDs under `--crds`.

use std::path::{Path, PathBuf};

use crate::diagnostic::source::{self, SourceName, Sources, display_path, has_manifest_extension};
use crate::diagnostic::{Diagnostic, Result};
use crate::kube::crds::{Crds, is_crd};
use crate::kube::printed::as_printed;
use crate::system::files::View;
use crate::util::parallel;
use crate::yaml::{self, Node};

pub(crate) fn load(paths: &[PathBuf], view: &View, sources: &Sources) -> Result<Crds> {
    let mut crds = Crds::default();
    for path in paths {
        let found = parallel::map(&files(path, view)?, true, |file| read(file, view, sources));
        let found: Vec<Vec<Node>> = found.into_iter().collect::<Result<_>>()?;
        if found.iter().all(Vec::is_empty) {
            return Err(Diagnostic::error(format_args!(
                "`--crds` found no CustomResourceDefinition in `{}`",
                display_path(path)
            ))
            .hint("name a file or a directory with CRDs of `apiextensions.k8s.io/v1`"));
        }
        crds.extend(found.iter().flatten());
    }
    Ok(crds)
}

/// The file itself, or the YAML and JSON files under a directory, in order.
fn files(path: &Path, view: &View) -> Result<Vec<PathBuf>> {
    if !view.is_folder(path) {
        return Ok(vec![path.to_owned()]);
    }
    let folder = view.destination(path);
    // Downloaded CRDs are often ignored by git, so only hidden files are left out.
    let is_hidden =
        |file: &Path| file.iter().skip(folder.iter().count()).any(|name| name.as_encoded_bytes()[0] == b'.');
    let files = view.files_under(&folder).into_iter().map(|(file, _)| file);
    Ok(files.filter(|file| has_manifest_extension(file) && !is_hidden(file) && view.is_file(file)).collect())
}

fn read(file: &Path, view: &View, sources: &Sources) -> Result<Vec<Node>> {
    let bytes = view.read_given(file).map_err(|error| unreadable(file, error))?;
    let (text, ..) = source::decode(bytes);
    // A directory may hold much else, such as a chart's templates, which are not YAML at all.
    if !text.contains("CustomResourceDefinition") {
        return Ok(Vec::new());
    }
    let documents = yaml::parse_stream(&*sources.add(SourceName::File(file.to_owned()), text)?)?.documents;
    let objects =
        documents.iter().flat_map(|document| document.get("items").map_or(std::slice::from_ref(document), Node::items));
    objects.filter(|object| is_crd(object)).map(as_printed).collect()
}

fn unreadable(path: &Path, error: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(format_args!("`--crds` cannot read `{}`: {error}", display_path(path)))
}
