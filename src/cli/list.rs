//! `krender list`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::ValueEnum;

use super::flags::BuildFlags;
use super::{terminal, write};
use crate::diagnostic::Result;
use crate::kustomize::engine::Session;
use crate::project::discover::{Filter, Survey};
use crate::project::{inputs, reach};
use crate::system::git::Repository;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The folders to search [default: `.`, or the whole repository when asking about a change]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Print only the roots that read one of these files
    #[arg(long, value_name = "FILE", num_args = 1..)]
    affected_by: Vec<PathBuf>,
    /// Print only the roots that read a file changed since this git revision, committed or not
    #[arg(long, value_name = "REV")]
    since: Option<String>,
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

// The flags of every command that searches for roots.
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

    pub(super) fn filter(&self) -> Result<Filter> {
        Filter::new(&self.include, &self.exclude)
    }

    pub(super) fn top_level_roots(&self, session: &Session, trees: &[PathBuf]) -> Result<Vec<PathBuf>> {
        Ok(Survey::new(&session.loader, trees)?.roots(&self.filter()?, |_| true))
    }
}

/// The top-level roots that read one of `files`, or a file changed `since`.
fn affected_roots(
    session: &Session,
    trees: &[PathBuf],
    files: &[PathBuf],
    since: Option<&str>,
    filter: &Filter,
) -> Result<Vec<PathBuf>> {
    let start = session.loader.root(trees.first().map_or(Path::new("."), PathBuf::as_path))?;
    let mut changed = files.iter().map(|file| reach::meanings(session, file)).collect::<Result<Vec<_>>>()?.concat();
    let mut around: Vec<PathBuf> =
        changed.iter().chain([&start]).filter_map(|path| Some(Repository::around(path)?.top)).collect();
    around.sort();
    around.dedup();
    if let Some(revision) = since {
        let repository = Repository::for_flag(&start, "--since")?;
        changed.extend(repository.changes_since(&repository.commit(revision)?)?.into_iter().map(|change| change.path));
    }
    let start = [start];
    let trees = [trees, &around].into_iter().find(|trees| !trees.is_empty()).unwrap_or(&start);
    let survey = Survey::new(&session.loader, trees)?;
    let inputs = inputs::of_units(&session.loader, &survey.outline);
    let reached = reach::reached(session, &survey.outline, &inputs, &changed.into_iter().collect());
    Ok(survey.roots(filter, |id| reached[id]))
}

pub(super) fn run(args: Args) -> ExitCode {
    terminal::in_session(args.flags.options(), ExitCode::FAILURE, |session| {
        let roots = match (&args.paths[..], &args.affected_by[..], args.since.as_deref()) {
            ([], [], None) => args.search.top_level_roots(session, &[".".into()])?,
            (trees, [], None) => args.search.top_level_roots(session, trees)?,
            (trees, files, since) => affected_roots(session, trees, files, since, &args.search.filter()?)?,
        };
        let roots = roots.iter().map(|root| root.to_string_lossy());
        let text: String = match args.format {
            Format::Text => roots.map(|root| format!("{root}\n")).collect(),
            Format::Json => format!("{}\n", serde_json::Value::from_iter(roots)),
        };
        write::to_stdout([text.as_str()]).map(|()| ExitCode::SUCCESS)
    })
}
