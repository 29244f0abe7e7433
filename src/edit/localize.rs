//! Copying a kustomization with everything that it names, so that the copy builds without a network.

mod copier;
mod places;

use std::path::{Path, PathBuf};

use crate::diagnostic::{Diagnostic, Result};
use crate::kustomize::{Snapshot, engine};
use crate::system::readers::Secrecy;
use crate::system::temporary::Temporary;
use crate::util::paths::relative_path;

/// Copies `typed`, a folder or a URL, and returns the new folder and the number of its files.
pub(crate) fn localize(
    snapshot: &Snapshot,
    typed: &Path,
    destination: Option<PathBuf>,
    scope: Option<&Path>,
    verifies: bool,
) -> Result<(PathBuf, usize)> {
    let loader = &snapshot.loader;
    let target = loader.folder(loader.root(typed)?);
    let url = target.checkout().map(|_| places::pinned(&typed.to_string_lossy())).transpose()?;
    let scope = match (scope, target.checkout()) {
        (Some(_), Some(_)) => return Err(Diagnostic::error("a remote target takes no `--scope`")),
        (Some(scope), None) => loader.root(scope)?,
        (None, top) => top.unwrap_or(&target.path).to_owned(),
    };
    let remote = url.as_ref().map(|url| (url, scope == target.path));
    let destination = destination.unwrap_or_else(|| places::default_destination(&target.path, remote));
    if loader.view.kind(&destination).is_some() {
        let error = Diagnostic::error(format_args!("`{}` exists already", destination.display()));
        return Err(error.hint("name a new folder"));
    }
    let files = copier::files(snapshot, &target.path, &scope)?;

    // The copy gets its name only once it is whole and checked.
    let unwritable = |error| Diagnostic::cannot_write(&destination, &error);
    let parent = destination.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let (staging, copy) = (Temporary::folder_in(parent, ".krender-").map_err(unwritable)?, Path::new("copy"));
    let real_destination = loader.view.destination(&destination);
    for (place, file) in &files {
        let readers = Secrecy::of(&file.source, &real_destination).in_effect();
        staging.write_for(&copy.join(place), &file.content, readers).map_err(unwritable)?;
    }
    if verifies {
        verify(snapshot, typed, &staging.path().join(copy).join(relative_path(&target.path, &scope)))
            .map_err(|error| error.hint("`--no-verify` copies without building"))?;
    }
    staging.move_out(copy, &destination).map_err(unwritable)?;
    Ok((destination, files.len()))
}

fn verify(snapshot: &Snapshot, original: &Path, copy: &Path) -> Result<()> {
    if engine::documents(snapshot, original)? == engine::documents(snapshot, copy)? {
        return Ok(());
    }
    Err(Diagnostic::error("the copy builds to something else than the target")
        .note("origin annotations differ wherever a remote base or file was copied"))
}
