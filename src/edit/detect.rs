//! Finding the resources in a folder, for `create --autodetect`.

use std::path::Path;

use super::{Draft, entry};
use crate::diagnostic::{Diagnostic, Result};
use crate::kustomize::file::FILE_NAMES;
use crate::system::files::Kind;
use crate::util::paths::with_slashes;

/// The files in `folder`, below the working directory, that read as resources. A folder with a kustomization counts as one.
pub(crate) fn resources(draft: &Draft, folder: &Path, recursive: bool) -> Result<Vec<String>> {
    let (view, mut found) = (&draft.loader.view, Vec::new());
    let entries =
        view.list(folder).map_err(|error| Diagnostic::error(format_args!("cannot search for resources: {error}")))?;
    for (name, kind) in entries {
        let path = folder.join(&name);
        if kind != Kind::Folder {
            let file = draft.loader.yaml(draft.folder, &entry(&with_slashes(&path)));
            if file.is_ok_and(|file| file.resources(&mut Vec::new()).is_ok()) {
                found.push(with_slashes(&path));
            }
        } else if !recursive || name == ".git" {
            continue;
        } else if FILE_NAMES.iter().any(|name| view.exists(&path.join(name))) {
            found.push(with_slashes(&path));
        } else {
            found.extend(resources(draft, &path, true)?);
        }
    }
    Ok(found)
}
