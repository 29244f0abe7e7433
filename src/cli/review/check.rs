//! `krender check`.

mod formats;
mod text;

use std::path::PathBuf;

use clap::ValueEnum;

use crate::cli::clusters::ClusterFlags;
use crate::cli::flags::{BaseFlags, BuildFlags, GateFlags, SearchFlags};
use crate::cli::settings::{Given, in_session};
use crate::cli::terminal;
use crate::review::causes::{self, Cause};
use crate::review::check::{Novelty, check};
use crate::session::checkout::Opening;
use crate::session::settings::Purpose;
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
    base: BaseFlags,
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
    let base = args.base.base(args.since.as_ref(), "--since");
    let opening = Opening { anchor: None, base, is_staged: args.staged, ..args.gate.opening(&args.paths) };
    let given =
        Given { opening, build: &args.flags, search: &args.search, clusters: &args.clusters, purpose: Purpose::Check };
    in_session(given, 1, |session| {
        let revisions = session.revisions()?;
        let checked = check(&revisions, &args.paths, if args.new_only { Novelty::NewOnly } else { Novelty::All })?;
        let view = revisions.new.view();
        if let Some(tree) = &checked.guessed_tree {
            terminal::print_line(&format!(
                "note: there is no git repository, so only `{}` is searched",
                tree.display()
            ));
        }
        let causes = causes::merged(&checked.findings);
        let remarks = checked.remarks.iter().map(|it| Cause { report: it.clone(), roots: Vec::new(), stops: false });
        let annotated = Vec::from_iter(remarks.chain(causes.iter().cloned()));
        match args.format {
            Format::Text => text::print_findings(&checked, &causes),
            Format::Json => terminal::print_json(&formats::json(&checked), false)?,
            Format::Github => write::to_stdout([String::from_iter(
                annotated.iter().map(|it| formats::annotation(it, view)),
            )
            .as_str()])?,
            Format::Gitlab => terminal::print_json(&formats::code_quality(&annotated, view), false)?,
            Format::Sarif => terminal::print_json(&formats::sarif(&annotated, view), false)?,
            Format::Line => {
                terminal::print_text(&String::from_iter(annotated.iter().map(|it| it.report.one_line() + "\n")))?
            }
        }
        if !matches!(args.format, Format::Json) {
            text::print_summary(&checked, &causes);
        }
        Ok(u8::from(checked.fails))
    })
}
