//! `krender localize`.

use std::path::PathBuf;

use super::terminal;
use crate::edit::localize::localize;
use crate::options::Options;
use crate::util::count;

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

pub(super) fn run(args: Args) -> u8 {
    terminal::on_disk(Options::default(), |snapshot| {
        let (folder, files) =
            localize(snapshot, &args.target, args.destination, args.scope.as_deref(), !args.no_verify)?;
        terminal::print_line(&format!("Copied {} to {}", count(files, "file"), folder.display()));
        Ok(0)
    })
}
