//! The subcommands for reviewing a change.

mod check;
mod deps;
mod diff;
mod explain;
mod new_findings;

use std::ffi::OsStr;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub(super) enum Command {
    /// Build, and report every finding instead of the manifests
    Check(check::Args),
    /// Show what a change does to the rendered resources, or how two overlays differ
    Diff(diff::Args),
    /// Show which base, patch, generator or transformer set a field
    Explain(explain::Args),
    /// Print the files that a build reads, or draw its overlays, bases and components
    Deps(deps::Args),
}

pub(super) fn run(command: Command) -> u8 {
    match command {
        Command::Check(args) => check::run(args),
        Command::Diff(args) => diff::run(args),
        Command::Explain(args) => explain::run(args),
        Command::Deps(args) => deps::run(args),
    }
}

/// The exit status for a bad flag. From `diff`, 1 would mean that something differs.
pub(super) fn usage_status(subcommand: Option<&OsStr>) -> u8 {
    if subcommand.is_some_and(|name| name == "diff") { diff::TROUBLE } else { 1 }
}
