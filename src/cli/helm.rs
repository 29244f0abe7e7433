//! `krender helm`, and krender under the name `helm`. What is not served here goes to the next helm on `PATH`.

mod charts;
mod dependency;
mod flags;
mod inputs;
mod namespace;
mod pull;
mod template;
mod version;

use std::ffi::OsString;
use std::path::Path;

use clap::error::{ContextKind, ErrorKind};
use clap::{CommandFactory, FromArgMatches};

use super::{argv, terminal};
use crate::diagnostic::{Diagnostic, Result};
use crate::system::helm::NextHelm;
use crate::system::write;
use crate::template::Error;
use charts::Charts;
use flags::{Cli, Command, Dependency};
use inputs::Inputs;

const OWN_FLAG: &str = "--helm-version";

/// helm's arguments, if the command line is for helm.
pub(super) fn arguments(all: &[OsString]) -> Option<&[OsString]> {
    match all {
        [program, rest @ ..] if Path::new(program).file_stem().is_some_and(|stem| stem == "helm") => Some(rest),
        [_, verb, rest @ ..] if verb == "helm" => Some(rest),
        _ => None,
    }
}

pub(super) fn run(arguments: &[OsString]) -> u8 {
    terminal::prepare(false);
    let command = Cli::command();
    let words = argv::as_clap_expects([&["helm".into()], arguments].concat(), &command);
    let cli = match command.try_get_matches_from(words).and_then(|mut matches| Cli::from_arg_matches_mut(&mut matches))
    {
        Ok(cli) => cli,
        Err(usage) => return after_usage_error(&usage, arguments),
    };
    terminal::run(None, 1, |sources| {
        let inputs = Inputs::default();
        let charts = Charts::new(&cli.global, &inputs, sources)?;
        let served = match &cli.command {
            Command::Template(args) => template::run(args, &charts),
            Command::Version(args) => version::run(args, charts.version),
            Command::Pull(args) => pull::run(args, &charts),
            Command::Show(show) => charts.show(show).and_then(|text| Ok(write::to_stdout([text.as_str()])?)),
            Command::Dependency(Dependency::Build(args)) => dependency::build(args, &charts),
            Command::Dependency(Dependency::Update(args)) => dependency::update(args, &charts),
        };
        match served {
            Ok(()) => Ok(0),
            // Only helm prints the text that it could not parse.
            Err(Error::Failed(error)) if cli.global.debug && NextHelm::find().is_some() => {
                hand_over(arguments, inputs.taken_stdin(), error)
            }
            Err(Error::Failed(error)) => Err(error),
            Err(Error::Unsupported(mut lack)) => {
                lack.message = format!("krender needs helm for {}", lack.message);
                hand_over(arguments, inputs.taken_stdin(), lack)
            }
        }
    })
}

fn after_usage_error(usage: &clap::Error, arguments: &[OsString]) -> u8 {
    let word = |kind| usage.get(kind).map(ToString::to_string).unwrap_or_default();
    let what = match usage.kind() {
        ErrorKind::InvalidSubcommand => format!("the command `{}`", word(ContextKind::InvalidSubcommand)),
        // What follows a `=` may be a password.
        ErrorKind::UnknownArgument => {
            format!("`{}`", word(ContextKind::InvalidArg).split('=').next().unwrap_or_default())
        }
        _ => {
            let _ = usage.print();
            return u8::from(usage.use_stderr());
        }
    };
    terminal::run(None, 1, |_| {
        hand_over(arguments, None, Diagnostic::error(format_args!("krender needs helm for {what}")))
    })
}

/// `stdin` is what has been read of standard input. `lack` is the error if there is no other helm.
fn hand_over(arguments: &[OsString], stdin: Option<Vec<u8>>, lack: Diagnostic) -> Result<u8> {
    let Some(helm) = NextHelm::find() else {
        return Err(lack.hint("install helm, and put it on `PATH` after any link to krender"));
    };
    let mut passed = Vec::new();
    let mut words = arguments.iter();
    while let Some(word) = words.next() {
        match word.to_str().and_then(|word| word.strip_prefix(OWN_FLAG)) {
            Some("") => drop(words.next()),
            Some(rest) if rest.starts_with('=') => {}
            _ => passed.push(word),
        }
    }
    helm.take_over(&passed, stdin)
}
