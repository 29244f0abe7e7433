//! Messages for files that are not where they should be.

use std::io;
use std::path::Path;

use crate::diagnostic::source::display_path;
use crate::diagnostic::{Diagnostic, suggest};
use crate::kustomize::file::FILE_NAMES;

/// Names read from one folder in search of a near miss.
const MOST_NEIGHBOURS: usize = 2_000;

fn names_in(folder: &Path) -> Vec<String> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten().take(MOST_NEIGHBOURS);
    let mut names: Vec<String> = entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
    names.sort();
    names
}

/// The first part of a path that does not exist, and the neighbour that it resembles.
fn misspelt_part(path: &Path) -> Option<(String, String)> {
    let missing = path.ancestors().take_while(|part| !part.exists()).last()?;
    let name = missing.file_name()?.to_string_lossy().into_owned();
    let names = names_in(missing.parent()?);
    let closest = suggest::closest(&name, names.iter().map(String::as_str))?.to_owned();
    Some((name, closest))
}

pub(super) fn unreadable(path: &Path, error: &io::Error) -> Diagnostic {
    unreadable_entry(path, &display_path(path), error)
}

/// `written` is the path as the user wrote it.
pub(super) fn unreadable_entry(path: &Path, written: &str, error: &io::Error) -> Diagnostic {
    if !matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) {
        return Diagnostic::error(format_args!("cannot read `{written}`: {error}"));
    }
    let error = Diagnostic::error(format_args!("`{written}` does not exist"));
    if path.is_symlink() {
        return error.note("it is a link to nothing");
    }
    if written.contains(['*', '?']) {
        return error.hint("kustomize has no wildcards: list each file");
    }
    if written.contains('\\') && !cfg!(windows) {
        return error.hint("separate folders with `/`");
    }
    match misspelt_part(path)
        .and_then(|(wrong, right)| written.rsplit_once(&wrong).map(|(before, after)| format!("{before}{right}{after}")))
    {
        Some(corrected) => error.hint(format_args!("did you mean `{corrected}`?")),
        None if display_path(path) == written => error,
        None => error.note(format_args!("looked for `{}`", display_path(path))),
    }
}

pub(super) fn no_kustomization(folder: &Path) -> Diagnostic {
    let error = Diagnostic::error(format_args!("`{}` has no `kustomization.yaml`", display_path(folder)));
    let names = names_in(folder);
    if let Some(unusable) = names.iter().find(|name| FILE_NAMES.contains(&name.as_str())) {
        return error
            .note(format_args!("`{unusable}` there is no regular file, or is a link that leads out of the folder"));
    }
    if let Some(near) = FILE_NAMES.iter().find_map(|wanted| suggest::closest(wanted, names.iter().map(String::as_str)))
    {
        return error.hint(format_args!("rename `{near}` to `kustomization.yaml`"));
    }
    let has_one = |name: &&String| FILE_NAMES.iter().any(|file| folder.join(name).join(file).is_file());
    match suggest::list(names.iter().filter(has_one), 5) {
        below if below.is_empty() => {
            error.hint("add one; `krender create --autodetect` lists the manifests that are there")
        }
        below => error.hint(format_args!("these folders in it have one: {below}")),
    }
}
