//! `krender list`.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::ValueEnum;

use super::flags::BuildFlags;
use super::{terminal, write};
use crate::build::Session;
use crate::diagnostic::Result;
use crate::discover::{self, Filter};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The folders to search
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// One root a line, or a JSON array for a CI matrix
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    flags: BuildFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
}

/// The flags of every command that searches for roots.
#[derive(clap::Args)]
pub(super) struct SearchFlags {
    /// Keep only the roots that match this glob, or lie in a folder that does
    #[arg(long, value_name = "GLOB")]
    include: Vec<String>,
    /// Leave out the roots that match this glob, or lie in a folder that does
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
}

impl SearchFlags {
    pub(super) fn is_given(&self) -> bool {
        !self.include.is_empty() || !self.exclude.is_empty()
    }

    pub(super) fn top_level_roots(&self, session: &Session, trees: &[PathBuf]) -> Result<Vec<PathBuf>> {
        discover::top_level_roots(&session.loader, trees, &Filter::new(&self.include, &self.exclude)?)
    }
}

pub(super) fn run(args: Args) -> ExitCode {
    terminal::in_session(args.flags.options(), ExitCode::FAILURE, |session| {
        let roots = args.search.top_level_roots(session, &args.paths)?;
        let roots = roots.iter().map(|root| root.to_string_lossy());
        let text: String = match args.format {
            Format::Text => roots.map(|root| format!("{root}\n")).collect(),
            Format::Json => format!("{}\n", serde_json::Value::from_iter(roots)),
        };
        write::to_stdout([text.as_str()]).map(|()| ExitCode::SUCCESS)
    })
}
