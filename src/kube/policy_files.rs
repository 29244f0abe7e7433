//! The objects of `--policies`.

use std::path::{Path, PathBuf};

use crate::diagnostic::source::{self, SourceName, Sources, display_path};
use crate::diagnostic::{Diagnostic, Result};
use crate::kube::printed::as_written;
use crate::kube::{Object, crd_files, secrets};
use crate::system::files::View;
use crate::yaml::{self, Node};

/// Each path is a file or a folder. Besides policies they may hold parameters, exceptions and Namespaces.
pub(crate) fn load(paths: &[PathBuf], view: &View, sources: &Sources) -> Result<Vec<Node>> {
    let mut objects = Vec::new();
    for path in paths {
        let known = objects.len();
        for file in crd_files::files(path, view)? {
            objects.extend(read_file(&file, view, sources)?);
        }
        if objects.len() == known {
            let error = Diagnostic::error(format_args!("`--policies` found no object in `{}`", display_path(path)));
            return Err(error.hint("name a file of policies with their bindings, or a folder of such files"));
        }
    }
    Ok(objects)
}

fn read_file(file: &Path, view: &View, sources: &Sources) -> Result<Vec<Node>> {
    let unreadable =
        |error| Diagnostic::error(format_args!("`--policies` cannot read `{}`: {error}", display_path(file)));
    let text = source::decode(view.read_given(file).map_err(unreadable)?).0;
    let mut objects = Vec::new();
    if !text.contains("apiVersion") {
        return Ok(objects);
    }
    for document in yaml::parse_stream(&*sources.add(SourceName::File(file.to_owned()), text)?)?.documents {
        let document = as_written(&document)?;
        let is_list = Object(&document).kind().ends_with("List");
        let listed = document.get("items").filter(|_| is_list).map_or(std::slice::from_ref(&document), Node::items);
        for object in listed.iter().filter(|object| !Object(object).name().is_empty()) {
            secrets::learn(object, &sources.secrets);
            objects.push(object.clone());
        }
    }
    Ok(objects)
}
