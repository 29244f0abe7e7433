//! The command line. Data goes to standard output, and everything else to standard error.

mod argv;
mod build;
mod cache;
mod causes;
mod create;
mod drop_in;
mod edit;
mod external;
mod flags;
mod list;
mod localize;
mod many_roots;
mod review;
mod terminal;
mod verify;
mod write;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

#[derive(Parser)]
#[command(
    name = "krender",
    version,
    about = "A fast drop-in for `kustomize build`, byte for byte",
    args_override_self = true,
    max_term_width = 100
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Render a kustomization to standard output
    Build(build::Args),
    /// Print the top-level roots: the kustomizations that no other includes
    List(list::Args),
    #[command(flatten)]
    Review(review::Command),
    /// Show or empty the cache of remote bases, files and charts
    #[command(subcommand)]
    Cache(cache::Action),
    #[command(flatten)]
    DropIn(drop_in::Command),
}

/// The whole of the binary. It is no part of the library's API.
pub fn run_command_line() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().collect();
    // The usual call needs no parser, and setting one up is a tenth of a small build's time.
    if let [_, subcommand, dir] = &arguments[..]
        && subcommand == "build"
        && dir.as_encoded_bytes().first().is_some_and(|&first| first != b'-')
    {
        return build::run_plainly(dir.as_ref());
    }
    let command = Cli::command();
    let arguments = argv::as_clap_expects(arguments, &command);
    let usage_status = review::usage_status(arguments.get(1).map(AsRef::as_ref));
    match command.try_get_matches_from(arguments).and_then(|mut matches| Cli::from_arg_matches_mut(&mut matches)) {
        Ok(Cli { command }) => match command {
            Command::Build(args) => build::run(args),
            Command::List(args) => list::run(args),
            Command::Review(command) => review::run(command),
            Command::Cache(action) => cache::run(action),
            Command::DropIn(command) => drop_in::run(command),
        },
        Err(usage) => {
            // kustomize exits 1 on a bad flag, where clap would exit 2.
            let _ = usage.print();
            ExitCode::from(if usage.use_stderr() { usage_status } else { 0 })
        }
    }
}
