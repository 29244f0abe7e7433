//! `krender localize`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::terminal;
use crate::diagnostic::source::relative_path;
use crate::diagnostic::{Diagnostic, Result};
use crate::edit::localize::{self, Files};
use crate::kustomize::engine::Session;
use crate::options::Options;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The kustomization's folder, or its URL with a `?ref=`
    #[arg(default_value = ".")]
    target: PathBuf,
    /// The new folder [default: localized-TARGET]
    destination: Option<PathBuf>,
    /// The folder that the copy mirrors, which holds all that a local target uses [default: the target]
    #[arg(long, value_name = "DIR")]
    scope: Option<PathBuf>,
    /// Do not check that the copy builds to the same output
    #[arg(long)]
    no_verify: bool,
}

pub(super) fn run(args: Args) -> ExitCode {
    terminal::in_session(Options::default(), ExitCode::FAILURE, |session| {
        let loader = &session.loader;
        let target = loader.folder(loader.root(&args.target)?);
        let url = target.checkout().map(|_| localize::pinned(&args.target.to_string_lossy())).transpose()?;
        let scope = match (&args.scope, target.checkout()) {
            (Some(_), Some(_)) => return Err(Diagnostic::error("a remote target takes no `--scope`")),
            (Some(scope), None) => loader.root(scope)?,
            (None, top) => top.unwrap_or(&target.path).to_owned(),
        };
        let remote = url.as_ref().map(|url| (url, scope == target.path));
        let destination = args.destination.unwrap_or_else(|| localize::default_destination(&target.path, remote));
        if destination.symlink_metadata().is_ok() {
            let error = Diagnostic::error(format_args!("`{}` exists already", destination.display()));
            return Err(error.hint("name a new folder"));
        }
        let files = localize::localize(loader, &target.path, &scope)?;

        // The copy gets its name only once it is whole and checked.
        let unwritable = |error| Diagnostic::cannot_write(&destination, &error);
        let parent = destination.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let staging = tempfile::Builder::new().prefix(".krender-").tempdir_in(parent).map_err(unwritable)?;
        let copy = staging.path().join("copy");
        write_all(&copy, &files).map_err(unwritable)?;
        if !args.no_verify {
            verify(session, &args.target, &copy.join(relative_path(&target.path, &scope)))
                .map_err(|error| error.hint("`--no-verify` copies without building"))?;
        }
        fs::rename(&copy, &destination).map_err(unwritable)?;
        terminal::print_line(&format!("Copied {} to {}", terminal::count(files.len(), "file"), destination.display()));
        Ok(ExitCode::SUCCESS)
    })
}

fn write_all(folder: &Path, files: &Files) -> std::io::Result<()> {
    files.iter().try_for_each(|(place, content)| {
        let path = folder.join(place);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        fs::write(path, content)
    })
}

fn verify(session: &Session, original: &Path, copy: &Path) -> Result<()> {
    if session.render(original)?.documents == session.render(copy)?.documents {
        return Ok(());
    }
    Err(Diagnostic::error("the copy builds to something else than the target")
        .note("origin annotations differ wherever a remote base or file was copied"))
}
