//! Reading the CRDs under `--crds`.

use std::fs;
use std::path::{Path, PathBuf};

use crate::diagnostic::source::{self, SourceName, Sources, display_path, has_manifest_extension};
use crate::diagnostic::{Diagnostic, Result};
use crate::kube::crds::{Crds, is_crd};
use crate::kube::printed::as_printed;
use crate::util::limits;
use crate::util::parallel;
use crate::yaml::{self, Node};

pub(crate) fn load(paths: &[PathBuf], sources: &Sources) -> Result<Crds> {
    let mut crds = Crds::default();
    for path in paths {
        let found = parallel::map(&files(path)?, true, |file| read(file, sources));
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
fn files(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let is_manifest = |file: &Path| has_manifest_extension(file) && file.is_file();
    let mut files = Vec::new();
    // Downloaded CRDs are often ignored by git, so only hidden files are left out.
    for entry in ignore::WalkBuilder::new(path).standard_filters(false).hidden(true).sort_by_file_name(Ord::cmp).build()
    {
        files
            .extend(Some(entry.map_err(|error| unreadable(path, error))?.into_path()).filter(|file| is_manifest(file)));
    }
    Ok(files)
}

fn read(file: &Path, sources: &Sources) -> Result<Vec<Node>> {
    // A pipe is welcome here, as in `--crds <(kubectl get crds -o yaml)`.
    let stream = fs::File::open(file).map_err(|error| unreadable(file, error))?;
    let bytes = crate::system::process::read_at_most(stream, limits::FILE_BYTES >> 20)
        .map_err(|error| unreadable(file, error))?;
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
