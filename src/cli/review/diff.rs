//! `krender diff`.

mod json;
mod markdown;
mod revision;
mod sections;
mod text;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::ValueEnum;

use crate::cli::flags::BuildFlags;
use crate::cli::list::SearchFlags;
use crate::cli::{causes, terminal, write};
use crate::diagnostic::{Diagnostic, Report, Result, fold};
use crate::kustomize::engine::{Output, Session};
use crate::review::compare::{Action, Change, Rules, compare};

/// As for `kubectl diff`, after 0 for the same and 1 for different.
pub(super) const TROUBLE: u8 = 2;

#[derive(clap::Args)]
pub(in crate::cli) struct Args {
    /// Two overlays to compare. With `--base`, the folders to search [default: the whole repository]
    #[arg(value_name = "DIR")]
    dirs: Vec<PathBuf>,
    /// Compare the working tree with this git revision
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// Text, Markdown for a pull request, or JSON with a patch for each resource
    #[arg(long, default_value = "text")]
    format: Format,
    /// Print the values of Secrets
    #[arg(long)]
    show_secrets: bool,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    flags: BuildFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Markdown,
    Json,
}

/// What becomes of one root.
struct Root {
    name: String,
    status: Status,
    changes: Vec<Change>,
    /// Of the new side.
    findings: Vec<Report>,
}

enum Status {
    Compared,
    Added,
    Removed,
    /// It built before, or is new.
    Broken(Report),
    StillBroken(Report),
    /// It failed before, with this message, so there is nothing to compare with.
    WasBroken(String),
}

impl Root {
    fn differs(&self) -> bool {
        !self.changes.is_empty() || !matches!(self.status, Status::Compared)
    }

    fn error(&self) -> Option<&Report> {
        match &self.status {
            Status::Broken(error) | Status::StillBroken(error) => Some(error),
            _ => None,
        }
    }

    fn count(&self, action: Action) -> usize {
        self.changes.iter().filter(|change| change.action == action).count()
    }

    /// What is special about the root as a whole.
    fn remark(&self) -> Option<&'static str> {
        match self.status {
            Status::Compared => None,
            Status::Added => Some("new root"),
            Status::Removed => Some("root removed"),
            Status::Broken(_) => Some("fails now"),
            Status::StillBroken(_) => Some("still fails"),
            Status::WasBroken(_) => Some("failed before"),
        }
    }

    /// What a reviewer must not miss, each with its code.
    fn hazards(&self) -> impl Iterator<Item = (&'static str, String)> {
        let own = match &self.status {
            Status::Broken(error) => {
                Some(("broken-root", format!("this change breaks the build: {}", error.message())))
            }
            Status::StillBroken(error) => Some(("not-compared", format!("the build still fails: {}", error.message()))),
            Status::WasBroken(message) => Some(("not-compared", format!("nothing to compare with: {message}"))),
            _ => None,
        };
        let hazards = self.changes.iter().flat_map(|change| &change.hazards);
        own.into_iter().chain(hazards.map(|hazard| (hazard.code, hazard.message.clone())))
    }
}

pub(super) fn run(args: Args) -> ExitCode {
    terminal::in_session(args.flags.options(), ExitCode::from(TROUBLE), |session| {
        let rules = Rules { shows_secrets: args.show_secrets, between_overlays: args.base.is_none() };
        let mut roots = match (&args.base, &args.dirs[..]) {
            (Some(base), trees) => revision::compare_with(session, base, trees, &args.search.filter()?, rules)?,
            _ if args.search.is_given() => return Err(Diagnostic::error("`--include` and `--exclude` need `--base`")),
            (None, [old, new]) => vec![compare_overlays(session, old, new, rules)?],
            _ => {
                let error = Diagnostic::error("there is nothing to compare with");
                return Err(error.hint("pass `--base REV`, such as `--base HEAD`, or name two folders"));
            }
        };
        match args.format {
            Format::Text => text::page(&roots)?.print()?,
            Format::Markdown => write::to_stdout([markdown::comment(&roots)?.as_str()])?,
            Format::Json => write::to_stdout([json::document(&roots)?.as_str()])?,
        }
        let failures = roots.iter().filter_map(|root| Some((root.name.as_ref(), root.error()?.clone())));
        let errors = causes::of_failures(failures);
        if !errors.is_empty() {
            terminal::print_line("");
            terminal::print_reports(&errors);
        }
        if session.options.strict {
            let findings = roots.iter_mut().flat_map(|root| std::mem::take(&mut root.findings));
            terminal::print_findings(fold::distinct(findings), &session.options)?;
        }
        Ok(ExitCode::from(if errors.is_empty() { u8::from(roots.iter().any(Root::differs)) } else { TROUBLE }))
    })
}

fn compare_overlays(session: &Session, old: &Path, new: &Path, rules: Rules) -> Result<Root> {
    let [before, after]: [Output; 2] = [session.render(old)?, session.render(new)?];
    Ok(Root {
        name: format!("{} -> {}", old.display(), new.display()),
        status: Status::Compared,
        changes: compare(Some(&before), Some(&after), rules)?,
        findings: [before.reports, after.reports].concat(),
    })
}
