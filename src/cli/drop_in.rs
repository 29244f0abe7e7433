//! The rest of kustomize's commands, which the programs that call it rely on, and `verify`.

use std::ffi::OsString;

use clap::CommandFactory;

use super::{create, edit, localize, terminal, verify};
use crate::diagnostic::{Diagnostic, Result};
use crate::kustomize::steps::finish::KUSTOMIZE_VERSION;
use crate::system::write;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub(super) enum Command {
    /// Build every root with krender and with kustomize, and compare
    Verify(Box<verify::Args>),
    /// Change the kustomization in this folder, touching only the lines concerned
    Edit(edit::Args),
    /// Write a new kustomization in this folder
    Create(create::Args),
    /// Copy a kustomization with all that it uses, remote bases and files included
    Localize(localize::Args),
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

pub(super) fn run(command: Command) -> u8 {
    let outcome = match command {
        Command::Verify(args) => return verify::run(*args),
        Command::Edit(args) => return edit::run(args),
        Command::Create(args) => return create::run(args),
        Command::Localize(args) => return localize::run(args),
        Command::Version { output, .. } => print_version(output.as_deref()),
        Command::Completion { shell } => print_completion(shell),
        Command::Cfg { .. } => Err(Diagnostic::error("kustomize's alpha commands `cfg` and `fn` are not supported")
            .hint("to run a function in a build, list it under `transformers` and pass `--enable-alpha-plugins`")),
    };
    terminal::run(None, 1, |_| outcome.map(|()| 0))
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
    let name = if is_called_kustomize() { "kustomize" } else { "krender" };
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut super::Cli::command(), name, &mut script);
    write::to_stdout([&*String::from_utf8_lossy(&script)])
}

pub(super) fn is_called_kustomize() -> bool {
    let program = std::env::args_os().next().map(std::path::PathBuf::from).unwrap_or_default();
    program.file_stem().is_some_and(|stem| stem == "kustomize")
}
