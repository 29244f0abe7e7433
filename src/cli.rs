//! The command line. Data goes to standard output, and everything else to standard error.

mod argv;
mod build;
mod cache;
mod clusters;
mod crds;
mod create;
mod drop_in;
mod edit;
mod external;
mod fetch;
mod flags;
mod helm;
mod help;
mod images;
mod init;
mod list;
mod localize;
mod review;
mod settings;
mod terminal;
mod verify;
mod watch;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::system::temporary;

#[derive(Parser)]
#[command(
    name = "krender",
    version,
    about = "A fast drop-in for `kustomize build`, byte for byte",
    args_override_self = true,
    after_help = "`krender help CODE` explains a finding.",
    max_term_width = 100
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Show all that is otherwise counted, and each fetch, program and cache hit with its time
    #[arg(long, short, global = true)]
    verbose: bool,
}

// Deferred, so that a run builds the flags of its own subcommand and no others.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Render a kustomization to standard output
    Build(build::Args),
    /// Write a `krender.toml` for this repository
    Init(init::Args),
    /// Print the top-level roots, which no other kustomization includes, and the apps of clusters
    List(list::Args),
    /// Print each image, with the roots and apps that run it
    Images(images::Args),
    #[command(flatten)]
    Review(review::Command),
    /// Serve an editor as a language server, on standard input and output
    Lsp {
        /// Some editors pass this. There is no other way to talk
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Fill the cache with all that the roots and apps need, for a later run with --offline
    Fetch(fetch::Args),
    /// Show or empty the cache of remote bases, files and charts
    #[command(subcommand)]
    Cache(cache::Action),
    /// Save a cluster's CRDs, for `check` to validate custom resources with
    #[command(subcommand)]
    Crds(crds::Action),
    /// Stand in for helm: `template`, `pull`, `show`, `dependency build` and `version`
    #[command(disable_help_flag = true)]
    Helm {
        #[arg(allow_hyphen_values = true)]
        arguments: Vec<std::ffi::OsString>,
    },
    #[command(flatten)]
    DropIn(drop_in::Command),
}

/// The whole of the binary. It is no part of the library's API.
pub fn run_command_line() -> ExitCode {
    let status = run();
    temporary::remove_all();
    ExitCode::from(status)
}

fn run() -> u8 {
    let arguments = Vec::from_iter(std::env::args_os());
    // helm's flags have habits of their own, which krender's parser must not touch.
    if let Some(arguments) = helm::arguments(&arguments) {
        return helm::run(arguments);
    }
    let command = Cli::command();
    let arguments = argv::as_clap_expects(arguments, &command);
    if let [_, verb, topic] = &arguments[..]
        && verb == "help"
        && command.find_subcommand(topic).is_none()
        && topic != "help"
    {
        return help::run(&topic.to_string_lossy());
    }
    let usage_status = review::usage_status(arguments.get(1).map(AsRef::as_ref));
    match command.try_get_matches_from(arguments).and_then(|mut matches| Cli::from_arg_matches_mut(&mut matches)) {
        Ok(Cli { command, verbose }) => {
            terminal::prepare(verbose);
            match command {
                Command::Build(args) => build::run(args),
                Command::Init(args) => init::run(args),
                Command::List(args) => list::run(args),
                Command::Images(args) => images::run(args),
                Command::Review(command) => review::run(command),
                Command::Lsp { .. } => terminal::run(None, 1, |_| Ok(u8::from(!crate::lsp::serve()?))),
                Command::Fetch(args) => fetch::run(args),
                Command::Cache(action) => cache::run(action),
                Command::Crds(action) => crds::run(action),
                Command::Helm { arguments } => helm::run(&arguments),
                Command::DropIn(command) => drop_in::run(command),
            }
        }
        Err(usage) => {
            // kustomize exits 1 on a bad flag, where clap would exit 2.
            let _ = usage.print();
            if usage.use_stderr() { usage_status } else { 0 }
        }
    }
}
