//! Messages for files that are not where they should be.

use std::io;
use std::path::Path;

use crate::diagnostic::source::display_path;
use crate::diagnostic::{Diagnostic, Kind, suggest};
use crate::kustomize::file::FILE_NAMES;
use crate::system::files::{self, OutOfBounds, View};

/// The first part of a path that does not exist, and the neighbour that it resembles.
fn misspelt_part(view: &View, path: &Path) -> Option<(String, String)> {
    let missing = path.ancestors().take_while(|part| !view.exists(part)).last()?;
    let name = missing.file_name()?.to_string_lossy().into_owned();
    let names = view.names_in(missing.parent()?);
    let closest = suggest::closest(&name, names.iter().map(String::as_str))?.to_owned();
    Some((name, closest))
}

/// Whether a path leads into an empty folder of a repository that has submodules.
fn is_in_empty_submodule(view: &View, path: &Path) -> bool {
    let nearest = path.ancestors().find(|part| view.exists(part));
    nearest.is_some_and(|folder| {
        view.list(folder).is_ok_and(|names| names.is_empty())
            && folder.ancestors().any(|above| view.exists(&above.join(".gitmodules")))
    })
}

fn with_submodule_hint(error: Diagnostic) -> Diagnostic {
    error.note("it seems to be in a submodule that is not checked out").hint("run `git submodule update --init`")
}

/// `written` is the path as the user wrote it.
pub(crate) fn unreadable(view: &View, path: &Path, written: &str, error: &io::Error) -> Diagnostic {
    if let Some(refusal) = OutOfBounds::of(error) {
        let error =
            Diagnostic::error(format_args!("`{written}` is not read, since {refusal}")).of_kind(Kind::NotAllowed);
        return error.hint("if the change can be trusted with it, pass `--allow-read FOLDER`");
    }
    if error.kind() == io::ErrorKind::FileTooLarge {
        return Diagnostic::error(format_args!("`{written}` {}", error.to_string().trim_start_matches("it ")));
    }
    if let Some(why) = error.get_ref().filter(|_| error.kind() == io::ErrorKind::NotFound) {
        return Diagnostic::error(format_args!("`{written}` {why}")).hint("`git add` it");
    }
    if !matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) {
        return Diagnostic::error(format_args!("cannot read `{written}`: {error}"));
    }
    let mut error = Diagnostic::error(format_args!("`{written}` does not exist"));
    if view.misspells(path) {
        error = error.note("git has it in another letter case, which matters in a cluster; `git mv` changes that");
    }
    if is_in_empty_submodule(view, path) {
        return with_submodule_hint(error);
    }
    if view.kind(path) == Some(files::Kind::Link) {
        return error.note("it is a link to nothing");
    }
    if written.contains(['*', '?']) {
        return error.hint("kustomize has no wildcards: list each file");
    }
    if written.contains('\\') && !cfg!(windows) {
        return error.hint("separate folders with `/`");
    }
    match misspelt_part(view, path)
        .and_then(|(wrong, right)| written.rsplit_once(&wrong).map(|(before, after)| format!("{before}{right}{after}")))
    {
        Some(corrected) => error.did_you_mean(written, &corrected),
        None if display_path(path) == written => error,
        None => error.note(format_args!("looked for `{}`", display_path(path))),
    }
}

pub(super) fn no_kustomization(view: &View, folder: &Path) -> Diagnostic {
    let error = Diagnostic::error(format_args!("`{}` has no `kustomization.yaml`", display_path(folder)));
    if is_in_empty_submodule(view, folder) {
        return with_submodule_hint(error);
    }
    for path in FILE_NAMES.map(|name| folder.join(name)) {
        if let Some(cause) = view.find(&path).err().filter(|cause| cause.get_ref().is_some()) {
            return unreadable(view, &path, &display_path(&path), &cause);
        }
    }
    let names = view.names_in(folder);
    if let Some(unusable) = names.iter().find(|name| FILE_NAMES.contains(&name.as_str())) {
        return error
            .note(format_args!("`{unusable}` there is no regular file, or is a link that leads out of the folder"));
    }
    if let Some(near) = FILE_NAMES.iter().find_map(|wanted| suggest::closest(wanted, names.iter().map(String::as_str)))
    {
        return error.hint(format_args!("rename `{near}` to `kustomization.yaml`"));
    }
    let has_one = |name: &&String| FILE_NAMES.iter().any(|file| view.is_file(&folder.join(name).join(file)));
    match suggest::list(names.iter().filter(has_one), 5) {
        below if below.is_empty() => {
            error.hint("add one; `krender create --autodetect` lists the manifests that are there")
        }
        below => error.hint(format_args!("these folders in it have one: {below}")),
    }
}
