//! `krender check`.

mod formats;
mod text;

use std::path::PathBuf;

use clap::ValueEnum;

use crate::cli::clusters::ClusterFlags;
use crate::cli::flags::{BuildFlags, GateFlags, SearchFlags};
use crate::cli::settings::{Given, in_project};
use crate::cli::terminal;
use crate::diagnostic::{Diagnostic, Policy};
use crate::review::causes::{self, Cause};
use crate::review::check::check;
use crate::session::checkout::Opening;
use crate::system::write;

#[derive(clap::Args)]
pub(in crate::cli) struct Args {
    /// A folder means the top-level roots under it, and a file those that read it [default: .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Check the roots that read any file changed since this git revision
    #[arg(long, value_name = "REV")]
    since: Option<String>,
    /// Check what would be committed: the roots that read any staged file, as the index has them
    #[arg(long)]
    staged: bool,
    /// With --since or --staged, report only the findings that the other revision lacks
    #[arg(long)]
    new_only: bool,
    /// Text goes to standard error, and the others to standard output
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    gate: GateFlags,
    #[command(flatten)]
    clusters: ClusterFlags,
    #[command(flatten)]
    flags: BuildFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
    Github,
    Gitlab,
    Sarif,
    Line,
}

pub(super) fn run(mut args: Args) -> ! {
    args.clusters.claim(&mut args.paths);
    if args.new_only && args.staged && args.since.is_none() {
        // Asked about a range of commits, pre-commit stages nothing, and all would be old to `HEAD`.
        args.since = std::env::var("PRE_COMMIT_FROM_REF").ok();
    }
    let base = args.since.as_deref().map(|revision| (revision, "--since"));
    let opening = Opening { paths: &args.paths, base, is_staged: args.staged, ..args.gate.opening() };
    let given = Given {
        opening,
        build: &args.flags,
        search: &args.search,
        clusters: &args.clusters,
        policy: Policy::of_check,
        is_gate: true,
    };
    in_project(given, 1, |snapshot, project| {
        if args.new_only && project.checkout.change.is_none() {
            return Err(
                Diagnostic::error("`--new-only` needs another revision").hint("pass `--since REV` or `--staged`")
            );
        }
        let (checked, view) = (check(snapshot, project, &args.paths, args.new_only)?, snapshot.view());
        if let Some(tree) = &checked.guessed_tree {
            terminal::print_line(&format!(
                "note: there is no git repository, so only `{}` is searched",
                tree.display()
            ));
        }
        let causes = causes::merged(&checked.findings);
        match args.format {
            Format::Text => text::print_findings(&checked, &causes),
            Format::Json => terminal::print_json(&formats::json(&checked), false)?,
            Format::Github => {
                write::to_stdout([String::from_iter(causes.iter().map(|it| formats::annotation(it, view))).as_str()])?
            }
            Format::Gitlab => terminal::print_json(&formats::code_quality(&causes, view), false)?,
            Format::Sarif => terminal::print_json(&formats::sarif(&causes, view), false)?,
            Format::Line => {
                terminal::print_text(&String::from_iter(causes.iter().map(|it| it.report.one_line() + "\n")))?
            }
        }
        if !matches!(args.format, Format::Json) {
            text::print_summary(&checked, &causes);
        }
        // What stopped a root before stops it from being checked now, so it is never accepted.
        let mut counted = checked.findings.iter().chain(checked.known.iter().filter(|finding| finding.stops));
        Ok(u8::from(counted.any(|Cause { report, .. }| snapshot.policy.fails_on(report))))
    })
}
