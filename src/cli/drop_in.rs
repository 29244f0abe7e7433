//! The rest of kustomize's commands, which the programs that call it rely on, and `verify`.

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{ArgMatches, CommandFactory, FromArgMatches};

use super::{create, edit, localize, terminal, verify, write};
use crate::diagnostic::source::Sources;
use crate::diagnostic::{Diagnostic, Report, Result};
use crate::kustomize::steps::finish::KUSTOMIZE_VERSION;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Build every root with krender and with kustomize, and compare
    Verify(Deferred<verify::Args>),
    /// Change the kustomization in this folder, touching only the lines concerned
    Edit(Deferred<edit::Args>),
    /// Write a new kustomization in this folder
    #[command(alias = "init")]
    Create(Deferred<create::Args>),
    /// Copy a kustomization with all that it uses, remote bases and files included
    Localize(Deferred<localize::Args>),
    /// Print the version of kustomize that krender matches, and then its own
    Version {
        /// The same line, for callers that ask for it
        #[arg(long, conflicts_with = "output")]
        short: bool,
        /// Print it as data
        #[arg(long, short, value_name = "FORMAT", value_parser = ["yaml", "json"])]
        output: Option<String>,
    },
    /// Print a script that completes commands and flags
    Completion {
        /// The shell to write it for
        shell: clap_complete::Shell,
    },
    #[command(hide = true, alias = "fn", disable_help_flag = true)]
    Cfg {
        #[arg(allow_hyphen_values = true)]
        _arguments: Vec<OsString>,
    },
}

pub(super) fn run(command: Command) -> ExitCode {
    let outcome = match command {
        Command::Verify(Deferred(args)) => return verify::run(*args),
        Command::Edit(Deferred(args)) => return edit::run(*args),
        Command::Create(Deferred(args)) => return create::run(*args),
        Command::Localize(Deferred(args)) => return localize::run(*args),
        Command::Version { output, .. } => print_version(output.as_deref()),
        Command::Completion { shell } => print_completion(shell),
        Command::Cfg { .. } => Err(Diagnostic::error("kustomize's alpha commands `cfg` and `fn` are not supported")
            .hint("to run a function in a build, list it under `transformers` and pass `--enable-alpha-plugins`")),
    };
    outcome.map_or_else(
        |error| {
            terminal::print_reports(&[Report::new(error, &Sources::default())]);
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

/// Argo CD and helmfile take the first number that they see for kustomize's version.
fn print_version(format: Option<&str>) -> Result<()> {
    let own = env!("CARGO_PKG_VERSION");
    let text = match format {
        None => format!("{KUSTOMIZE_VERSION} (krender {own})\n"),
        Some("yaml") => format!("version: {KUSTOMIZE_VERSION}\nkrenderVersion: {own}\n"),
        Some(_) => format!("{{\n  \"version\": \"{KUSTOMIZE_VERSION}\",\n  \"krenderVersion\": \"{own}\"\n}}\n"),
    };
    write::to_stdout([text.as_str()])
}

/// The script completes the name that this was run by, which may be `kustomize`.
fn print_completion(shell: clap_complete::Shell) -> Result<()> {
    let program = std::env::args_os().next().map(std::path::PathBuf::from).unwrap_or_default();
    let name = if program.file_stem().is_some_and(|stem| stem == "kustomize") { "kustomize" } else { "krender" };
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut super::Cli::command(), name, &mut script);
    write::to_stdout([&*String::from_utf8_lossy(&script)])
}

/// Arguments that clap declares only if their command is the one given, so that `build` does not pay for them.
pub(super) struct Deferred<T>(Box<T>);

impl<T: clap::Args> clap::Args for Deferred<T> {
    fn augment_args(command: clap::Command) -> clap::Command {
        command.defer(T::augment_args)
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        command.defer(T::augment_args_for_update)
    }
}

impl<T: FromArgMatches> FromArgMatches for Deferred<T> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        T::from_arg_matches(matches).map(Box::new).map(Deferred)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        self.0.update_from_arg_matches(matches)
    }
}
